//! Programs: straight-line instructions for the body of a closure that is entered often.
//!
//! Invariant: a program returns the values that [`super::eval`] gives its code, handle for handle.
//! So whether one is used changes only the time. Regression tests: the unit tests in
//! `tests::evaluation`, and the integration test `tuning_kernel_b_changes_no_verdict`.

use super::case_split::CaseSplit;
use super::checker::{NbeChecker, Result};
use super::code::{CodeId, Codes};
use super::heap::Heap;
use super::level::LevelSubst;
use super::machine::Delta;
use super::value::{Tag, Value};

/// A `u8` indexes the registers without a bounds check.
pub const REGISTER_COUNT: usize = 1 << u8::BITS;
pub type Registers = [u32; REGISTER_COUNT];

/// The arguments end at this register, and the level substitution and the captures follow.
pub const ARGUMENTS_END: u8 = 32;
/// So many arguments, and so many words of a closure, are loaded by a copy of a fixed size.
pub const CHUNK_LENGTH: usize = 8;

/// What the caller needs from under the binders of a closure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// The value of the body.
    Body,
    /// The same, or else its function, with the arguments on the stack.
    Reduct(Delta),
    /// The value of the body, with the domain of each binder on the stack, the first on top.
    Telescope,
}

impl Goal {
    #[inline(always)]
    pub fn to_bit(self) -> u8 {
        match self {
            Goal::Reduct(delta) => 1 << delta as u8,
            Goal::Body => 4,
            Goal::Telescope => 8,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Instruction {
    /// Of the value that it constructs.
    pub tag: Tag,
    pub target: u8,
    /// The registers of the operands. For a closure: that of its levels, and how many it captures.
    pub sources: [u8; 2],
    /// Bit `n` is set if the entry `n` from the top of the resulting stack depends on it.
    pub users: u32,
    /// The operands of its last execution, whose result is still in `target`. For a closure: its
    /// code, and the offset in [`Program::captures`] of the registers that it captures.
    pub operands: [u32; 2],
}

pub struct Program {
    /// The goals that it computes, as bits, and its number of arguments.
    pub goals: u8,
    pub argument_count: usize,
    /// The number of an older program of the same code, or 0.
    pub next: u32,
    /// False if the code is too large. The program then only records that.
    pub is_complete: bool,
    /// The level substitution and the captures are so many words.
    pub closure_word_count: u8,
    pub instructions: Vec<Instruction>,
    /// So many instructions suffice for `result`, if that is a function that may ignore arguments.
    pub function_length: Option<u8>,
    pub captures: Vec<u8>,
    pub result: u8,
    /// The registers to push on the stack.
    pub outputs: Vec<u8>,
    /// The closed code that mentions a level variable, each with its register.
    pub polymorphic_constants: Vec<(u8, CodeId)>,
    /// The substitution under which those registers hold the values of that code.
    pub subst: LevelSubst,
    pub case_split: Option<Box<CaseSplit>>,
    /// Those that are not inputs keep their values from one run to the next.
    pub registers: Box<Registers>,
}

/// An estimate of the memory of a program.
pub const PROGRAM_BYTES: usize = 1536;

impl NbeChecker<'_> {
    /// Pops `count` arguments for the binders of `closure`, and computes `goal` by a program. If
    /// there is none, the stack is unchanged.
    #[inline(always)]
    pub fn try_run_program(
        &mut self,
        closure: Value,
        count: usize,
        goal: Goal,
    ) -> Result<Option<Value>> {
        let node = &self.heap[closure];
        let (id, words_start) = (CodeId(node.a), node.b as usize);
        let mut number = self.codes[id].first_program;
        let program = loop {
            let Some(program) = self.programs.get_mut(number.wrapping_sub(1) as usize) else {
                if !self.codes.all[id.0 as usize].count_entry(self.tuning) {
                    return Ok(None);
                }
                number = self.add_program(id, count, goal)?;
                continue;
            };
            if program.goals & goal.to_bit() == 0 || program.argument_count != count {
                number = program.next;
            } else if program.subst.0 == self.heap.captures[words_start] {
                break program;
            } else if program.is_complete {
                let subst = LevelSubst(self.heap.captures[words_start]);
                self.load_polymorphic_constants(number as usize - 1, subst)?;
            } else {
                return Ok(None);
            }
        };
        if matches!(goal, Goal::Reduct(_)) && program.case_split.is_some() {
            return self.run_case_split(number as usize - 1, closure).map(Some);
        }
        let step_count = program.instructions.len() / 2;
        program.load_inputs(&self.heap.captures[words_start..], &mut self.stack, count);
        let result = program.execute_instructions((&self.codes, &mut self.heap), &mut self.stack);
        self.consume_fuel(step_count)?;
        Ok(Some(result))
    }

    #[cold]
    fn add_program(&mut self, id: CodeId, argument_count: usize, goal: Goal) -> Result<u32> {
        let program = self.assemble_program(id, argument_count, goal)?;
        self.programs.push(program);
        self.codes.all[id.0 as usize].first_program = self.programs.len() as u32;
        Ok(self.programs.len() as u32)
    }

    /// Regression tests: the unit test `a_key_of_three_variables_has_the_levels_too`.
    #[inline(never)]
    pub fn load_polymorphic_constants(&mut self, index: usize, subst: LevelSubst) -> Result<()> {
        self.programs[index].subst = LevelSubst::INVALID;
        for position in 0..self.programs[index].polymorphic_constants.len() {
            let (register, code) = self.programs[index].polymorphic_constants[position];
            self.programs[index].registers[usize::from(register)] =
                self.eval_closed(code, subst)?.0;
        }
        self.programs[index].subst = subst;
        Ok(())
    }
}

impl Program {
    /// Loads the `words` of a closure, and pops `count` arguments. A chunk may hold other values
    /// too, which go to registers that no instruction reads.
    #[inline(always)]
    pub fn load_inputs(&mut self, words: &[u32], stack: &mut Vec<Value>, count: usize) {
        let is_small = count.max(self.closure_word_count.into()) <= CHUNK_LENGTH;
        match (stack.last_chunk::<CHUNK_LENGTH>(), words.first_chunk::<CHUNK_LENGTH>()) {
            (Some(arguments), Some(words)) if is_small => {
                let inputs = &mut self.registers[usize::from(ARGUMENTS_END) - CHUNK_LENGTH..];
                inputs[..CHUNK_LENGTH].copy_from_slice(&arguments.map(|value| value.0));
                inputs[CHUNK_LENGTH..2 * CHUNK_LENGTH].copy_from_slice(words);
            }
            _ => self.load_large_inputs(words, &stack[stack.len() - count..]),
        }
        stack.truncate(stack.len().wrapping_sub(count));
    }

    #[inline(never)]
    fn load_large_inputs(&mut self, words: &[u32], arguments: &[Value]) {
        let (first, second) = self.registers.split_at_mut(ARGUMENTS_END.into());
        let word_count = usize::from(self.closure_word_count);
        second[..word_count].copy_from_slice(&words[..word_count]);
        for (register, argument) in first.iter_mut().rev().zip(arguments.iter().rev()) {
            *register = argument.0;
        }
    }

    /// Pushes the outputs, and returns the result.
    #[inline(always)]
    pub fn execute_instructions(
        &mut self,
        (codes, heap): (&Codes, &mut Heap),
        stack: &mut Vec<Value>,
    ) -> Value {
        let (registers, captures) = (&mut *self.registers, &self.captures);
        let (mut instructions, mut needed) = (&mut self.instructions[..], u32::MAX);
        if let Some(length) = self.function_length {
            let for_function;
            (for_function, instructions) = instructions.split_at_mut(length.into());
            for instruction in for_function {
                execute_instruction(instruction, registers, captures, heap);
            }
            // An argument that the function never reads keeps the value of an earlier run.
            let function = &heap[Value(registers[usize::from(self.result)])];
            if function.tag == Tag::Lam {
                needed = !codes[CodeId(function.a)].unused_binders;
            }
        }
        for instruction in instructions {
            if instruction.users & needed != 0 {
                execute_instruction(instruction, registers, captures, heap);
            }
        }
        for &output in &self.outputs {
            stack.push(Value(registers[usize::from(output)]));
        }
        Value(registers[usize::from(self.result)])
    }
}

#[inline(always)]
fn execute_instruction(
    instruction: &mut Instruction,
    registers: &mut Registers,
    captures: &[u8],
    heap: &mut Heap,
) {
    let [function, argument] = &instruction.sources;
    let function = registers[usize::from(*function)];
    let value = if instruction.tag == Tag::App {
        let argument = registers[usize::from(*argument)];
        if argument == instruction.operands[1] && function == instruction.operands[0] {
            return;
        }
        instruction.operands = [function, argument];
        heap.mk_app(Value(function), Value(argument))
    } else {
        execute_non_app(instruction, registers, captures, heap)
    };
    registers[usize::from(instruction.target)] = value.0;
}

#[inline(never)]
fn execute_non_app(
    instruction: &mut Instruction,
    registers: &Registers,
    captures: &[u8],
    heap: &mut Heap,
) -> Value {
    let read = |&register: &u8| registers[usize::from(register)];
    let Instruction { tag, target, sources, operands: [code, offset], .. } = *instruction;
    if tag.is_closure() {
        let words = captures[offset as usize..][..sources[1].into()].iter().map(read);
        let header = (tag, code, read(&sources[0]));
        return heap.mk_closure(header, words, |heap, word| heap[Value(word)].depth);
    }
    let operands = sources.each_ref().map(read);
    if std::mem::replace(&mut instruction.operands, operands) == operands {
        return Value(read(&target));
    }
    heap.mk_node(tag, Value(operands[0]), operands[1])
}
