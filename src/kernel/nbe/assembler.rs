//! Assembly: from the code of a closure to a [`Program`].

use rustc_hash::FxHashMap;

use super::checker::{NbeChecker, Result};
use super::code::{CodeId, Codes, FreeVarRepr};
use super::level::LevelSubst;
use super::machine::Delta;
use super::program::{ARGUMENTS_END, CHUNK_LENGTH, Goal, Instruction, Program, REGISTER_COUNT};
use super::value::Tag;

/// Code gets no program if, read as a tree, it has more open subterms or a greater depth.
const MAX_VISIT_COUNT: usize = 1024;
const MAX_DEPTH: u32 = 96;

/// The register of the level substitution.
const LEVELS_REGISTER: u8 = ARGUMENTS_END;

/// What a register holds. Equal contents share a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Content {
    Word(u32),
    Closed(CodeId),
    /// A closure under this many binders.
    Closure(CodeId, u32),
    Node(Tag, [u8; 2]),
}

struct Assembler<'c> {
    codes: &'c Codes,
    program: Program,
    register_count: usize,
    /// The closed code without level variables, each with its register.
    constants: Vec<(u8, CodeId)>,
    /// The register of each variable that the code uses, innermost last.
    scope: Vec<u8>,
    registers: FxHashMap<Content, u8>,
    visit_count: usize,
}

impl NbeChecker<'_> {
    /// The program for `goal` under `argument_count` binders of the closure `id`.
    pub fn assemble_program(
        &mut self,
        id: CodeId,
        argument_count: usize,
        goal: Goal,
    ) -> Result<Program> {
        let program = Program {
            goals: goal.to_bit(),
            argument_count,
            next: self.codes[id].first_program,
            is_complete: false,
            closure_word_count: 0,
            instructions: Vec::with_capacity(8),
            function_length: None,
            captures: Vec::new(),
            result: 0,
            outputs: Vec::new(),
            polymorphic_constants: Vec::new(),
            subst: LevelSubst::INVALID,
            case_split: None,
            registers: Box::new([0; _]),
        };
        let mut assembler = Assembler {
            codes: &self.codes,
            program,
            register_count: 0,
            constants: Vec::new(),
            scope: Vec::with_capacity(REGISTER_COUNT),
            registers: FxHashMap::with_capacity_and_hasher(56, Default::default()),
            visit_count: 0,
        };
        let body = assembler.emit_closure_body(id, goal);
        let Assembler { mut program, constants, visit_count, .. } = assembler;
        self.consume_fuel(1 + visit_count)?;
        let Some(body) = body else { return Ok(program) };
        for (register, code) in constants {
            program.registers[usize::from(register)] = self.eval_closed(code, LevelSubst::FREE)?.0;
        }
        assign_users(&mut program);
        if program.goals & Goal::Body.to_bit() == 0 && goal != Goal::Telescope {
            program.case_split = self.analyze_case_split(body, argument_count)?.map(Box::new);
        }
        Ok(Program { is_complete: true, ..program })
    }
}

impl Assembler<'_> {
    /// Returns the code of the body, unless it is too large.
    fn emit_closure_body(&mut self, mut id: CodeId, goal: Goal) -> Option<CodeId> {
        let code = Some(&self.codes[id]).filter(|code| code.span == FreeVarRepr::Mask)?;
        self.scope.resize(self.codes.get_loose_range(code) as usize, 0);
        for (register, index) in (LEVELS_REGISTER + 1..).zip(code.iter_near_indices()) {
            *self.scope.iter_mut().nth_back(index.into())? = register;
        }
        let word_count = 1 + code.free.count_ones() as u8;
        self.program.closure_word_count = word_count;
        self.register_count = usize::from(ARGUMENTS_END) + CHUNK_LENGTH.max(word_count.into());
        let first_argument =
            ARGUMENTS_END.checked_sub(self.program.argument_count.try_into().ok()?)?;
        for argument in (first_argument..ARGUMENTS_END).rev() {
            if goal == Goal::Telescope {
                let domain = self.emit_code(self.codes[id].left(), 0)?;
                self.program.outputs.insert(0, domain);
            }
            self.scope.push(argument);
            id = self.codes[id].right();
        }
        let body = &self.codes[id];
        let is_call_site = |goal| matches!(goal, Goal::Reduct(delta) if delta.is_call_site(body));
        for other in [Goal::Body, Goal::Reduct(Delta::Nothing), Goal::Reduct(Delta::Abbreviations)]
        {
            if goal != Goal::Telescope && is_call_site(other) == is_call_site(goal) {
                self.program.goals |= other.to_bit();
            }
        }
        if is_call_site(goal) {
            self.emit_call_site(id)?;
        } else {
            self.program.result = self.emit_code(id, 0)?;
        }
        Some(id)
    }

    fn emit_call_site(&mut self, mut id: CodeId) -> Option<()> {
        let mut arguments = Vec::new();
        while let Some((function, argument)) = self.codes[id].as_open_application() {
            arguments.push(argument);
            id = function;
            if arguments.len() > u32::BITS as usize {
                return None;
            }
        }
        self.program.result = self.emit_code(id, 0)?;
        if self.codes[id].tag != Tag::Const {
            self.program.function_length = Some(self.program.instructions.len() as u8);
        }
        let outputs = arguments.into_iter().map(|argument| self.emit_code(argument, 0));
        self.program.outputs = outputs.collect::<Option<_>>()?;
        Some(())
    }

    /// The register that receives the value of `id`.
    fn emit_code(&mut self, id: CodeId, depth: u32) -> Option<u8> {
        let code = &self.codes[id];
        if code.span != FreeVarRepr::Mask {
            return None;
        } else if code.tag == Tag::Var {
            return self.get_variable(code.a as usize);
        } else if code.free == 0 {
            return self.emit_content(Content::Closed(id));
        }
        self.visit_count += 1;
        if self.visit_count > MAX_VISIT_COUNT || depth > MAX_DEPTH {
            return None;
        } else if code.tag.is_closure() {
            return self.emit_content(Content::Closure(id, self.scope.len() as u32));
        }
        let left = self.emit_code(code.left(), depth + 1)?;
        let right = match code.tag {
            Tag::Arrow | Tag::Product => {
                // The codomain does not use this variable.
                self.scope.push(0);
                let codomain = self.emit_code(code.right(), depth + 1);
                self.scope.pop();
                codomain?
            }
            tag if tag.child_count() == 2 => self.emit_code(code.right(), depth + 1)?,
            _ => self.emit_content(Content::Word(code.b))?,
        };
        self.emit_content(Content::Node(code.tag, [left, right]))
    }

    fn get_variable(&self, index: usize) -> Option<u8> {
        self.scope.iter().nth_back(index).copied()
    }

    fn emit_content(&mut self, content: Content) -> Option<u8> {
        let next = u8::try_from(self.register_count).ok()?;
        let target = *self.registers.entry(content).or_insert(next);
        if target != next {
            return Some(target);
        }
        self.register_count += 1;
        let (tag, sources, operands) = match content {
            Content::Word(word) => {
                self.program.registers[usize::from(target)] = word;
                return Some(target);
            }
            Content::Closed(id) => {
                match self.codes[id].polymorphic {
                    true => self.program.polymorphic_constants.push((target, id)),
                    false => self.constants.push((target, id)),
                }
                return Some(target);
            }
            Content::Closure(id, _) => {
                let (code, offset) = (&self.codes[id], self.program.captures.len() as u32);
                for index in code.iter_near_indices() {
                    self.program.captures.push(self.get_variable(index.into())?);
                }
                let levels = match code.polymorphic {
                    true => LEVELS_REGISTER,
                    false => self.emit_content(Content::Word(LevelSubst::FREE.0))?,
                };
                (code.tag, [levels, code.free.count_ones() as u8], [id.0, offset])
            }
            // No value has this handle, so the first run executes the instruction.
            Content::Node(tag, sources) => (tag, sources, [u32::MAX; 2]),
        };
        self.program.instructions.push(Instruction { tag, target, sources, users: 0, operands });
        Some(target)
    }
}

/// Sets [`Instruction::users`]. The operands of a closure are inputs, which need no instruction.
fn assign_users(program: &mut Program) {
    let mut users = [0; REGISTER_COUNT];
    users[usize::from(program.result)] = u32::MAX;
    for (bit, &output) in program.outputs.iter().rev().enumerate() {
        users[usize::from(output)] |= 1u32.rotate_left(bit as u32);
    }
    for instruction in program.instructions.iter_mut().rev() {
        instruction.users = users[usize::from(instruction.target)];
        if !instruction.tag.is_closure() {
            for source in instruction.sources {
                users[usize::from(source)] |= instruction.users;
            }
        }
    }
}
