//! The environment in which code is evaluated.

use rustc_hash::FxHashMap;

use super::code::{Code, CodeId, Codes, FreeVarRepr, Key, KeySlots};
use super::heap::Heap;
use super::level::LevelSubst;
use super::value::Value;

/// Each de Bruijn index below this is the number of its own slot.
pub const NEAR_INDEX_COUNT: u32 = u64::BITS;
const NEAR_END: usize = NEAR_INDEX_COUNT as usize;
/// So many far slots outlive their generation, so that entering a closure need not initialise any.
const MAX_STALE_COUNT: usize = 1 << 13;

/// The slots after those, which identify the environment as a whole.
pub const ZERO_SLOT: u8 = 64;
pub const LEVELS_SLOT: u8 = 65;
pub const SHIFT_SLOT: u8 = 66;
pub const GENERATION_SLOTS: [u8; 2] = [67, 68];

/// One entry of a whole environment, which is what wide code captures. `jump` skips ahead as
/// in a skew-binary list, so a look-up is logarithmic.
#[derive(Clone, Copy, Default)]
pub struct Link {
    value: Value,
    rest: u32,
    jump: u32,
    len: u32,
    pub depth: u32,
}

/// There is only one, since evaluation opens no closure.
///
/// Invariant: within one generation, a slot that code has read keeps its value. So the generation
/// and the shift, which counts the bindings pushed since its start, determine the value of code.
pub struct Frame {
    /// The value of each near index that the code uses. Those of other indices are stale. A `u8`
    /// indexes the array without a bounds check.
    slots: [u32; 256],
    /// The same for the other indices, as a stack with the innermost on top.
    far_values: Vec<u32>,
    /// Differs from that of each earlier environment.
    generation: u64,
    /// The environment at the shift 0, if the code is wide.
    pub chain: Option<u32>,
    /// Chain `n` is `links[n - 1]`, and 0 is empty. Equal chains have equal numbers.
    links: Vec<Link>,
    /// The chain of a value before a shorter chain. Regression tests:
    /// `caches-nbe-long-environment`.
    chains: FxHashMap<(Value, u32), u32>,
    /// Under this generation, the value of code at a shift other than the one that it caches.
    /// Regression tests: `caches-nbe-shifts`, `caches-nbe-shifts-by-term` and
    /// `caches-nbe-shifts-by-frame`.
    pub shifted: FxHashMap<(CodeId, u32), Value>,
}

impl Frame {
    pub fn new() -> Frame {
        Frame {
            slots: [0; _],
            far_values: Vec::new(),
            generation: 0,
            chain: None,
            links: Vec::new(),
            chains: FxHashMap::default(),
            shifted: FxHashMap::default(),
        }
    }

    pub fn count_bytes(&self) -> usize {
        self.links.len() * 48 + self.shifted.len() * 24 + self.far_values.len() * 4
    }

    #[inline(always)]
    fn start_generation(&mut self, subst: LevelSubst, chain: Option<u32>) {
        if !self.shifted.is_empty() {
            self.drop_shifted_values();
        }
        self.far_values.truncate(MAX_STALE_COUNT);
        (self.chain, self.generation) = (chain, self.generation.wrapping_add(1));
        let (low, high) = (self.generation as u32, (self.generation >> 32) as u32);
        self.slots[LEVELS_SLOT.into()..][..4].copy_from_slice(&[subst.0, 0, low, high]);
    }

    #[cold]
    fn drop_shifted_values(&mut self) {
        self.shifted = FxHashMap::default();
    }

    /// Starts a generation in the environment `chain`, for code that uses `range` indices.
    pub fn enter_chain(&mut self, subst: LevelSubst, chain: u32, range: u64) {
        self.start_generation(subst, Some(chain));
        let mut link = self.get_link(chain);
        for index in 0..range.min(NEAR_INDEX_COUNT.into()) as usize {
            self.slots[index] = link.value.0;
            link = self.get_link(link.rest);
        }
    }

    /// Starts a generation in the environment of `closure`, under binders for `arguments`, which
    /// are innermost first. `body` is the code that is then evaluated.
    #[inline(always)]
    pub fn enter_closure(
        &mut self,
        (codes, heap): (&Codes, &Heap),
        closure: Value,
        arguments: &[Value],
        body: CodeId,
    ) {
        let node = &heap[closure];
        let (code, captures) = (&codes[CodeId(node.a)], &heap.captures[node.b as usize..]);
        let (subst, captures) = (LevelSubst(captures[0]), &captures[1..]);
        if code.span != FreeVarRepr::Mask
            || codes[body].span == FreeVarRepr::Wide
            || arguments.len() > code.free.leading_zeros() as usize
        {
            return self.enter_large_closure((codes, heap), code, subst, captures, arguments, body);
        }
        self.start_generation(subst, None);
        // The loop is short, so a call of `memcpy` would take longer.
        for (index, argument) in (0..u8::MAX).zip(arguments) {
            self.slots[usize::from(index)] = argument.0;
        }
        for (index, &word) in code.iter_near_indices().zip(captures) {
            self.slots[usize::from(index.wrapping_add(arguments.len() as u8))] = word;
        }
    }

    /// A closure with a wide body is wide too, or has captured its whole range.
    #[cold]
    fn enter_large_closure(
        &mut self,
        (codes, heap): (&Codes, &Heap),
        code: &Code,
        subst: LevelSubst,
        captures: &[u32],
        arguments: &[Value],
        body: CodeId,
    ) {
        let (range, body) = (codes.get_loose_range(code) as usize, &codes[body]);
        let arguments = arguments.iter().map(|argument| argument.0);
        if code.span == FreeVarRepr::Wide || body.span == FreeVarRepr::Wide {
            let (chain, outer) = match code.span {
                FreeVarRepr::Wide => (captures[0], &[][..]),
                _ => (0, &captures[..range]),
            };
            let values = arguments.chain(outer.iter().copied()).map(Value);
            let chain = values
                .rfold(chain, |rest, value| self.extend_chain(value, heap[value].depth, rest));
            return self.enter_chain(subst, chain, codes.get_loose_range(body));
        }
        self.start_generation(subst, None);
        let count = arguments.len();
        let far_count = self.far_values.len().max(count + range);
        self.far_values.resize(far_count, 0);
        let outer = codes.iter_free_indices(code).map(|index| count + index as usize);
        for (index, word) in (0..count).chain(outer).zip(arguments.chain(captures.iter().copied()))
        {
            match index.checked_sub(NEAR_END) {
                None => self.slots[index] = word,
                Some(offset) => self.far_values[far_count - 1 - offset] = word,
            }
        }
    }

    /// Goes under a binder whose variable has this value.
    #[inline(always)]
    pub fn push_binding(&mut self, value: Value) {
        self.far_values.push(self.slots[NEAR_END - 1]);
        self.slots.copy_within(..NEAR_END - 1, 1);
        self.slots[0] = value.0;
        self.slots[usize::from(SHIFT_SLOT)] += 1;
    }

    #[inline(always)]
    pub fn pop_binding(&mut self) {
        self.slots.copy_within(1..NEAR_END, 0);
        self.slots[NEAR_END - 1] = self.far_values.pop().unwrap_or(0);
        self.slots[usize::from(SHIFT_SLOT)] -= 1;
    }

    #[inline(always)]
    pub fn get_slot(&self, slot: u8) -> u32 {
        self.slots[usize::from(slot)]
    }

    /// Regression tests: `caches-nbe-inner-variable`, `caches-nbe-outer-variable`,
    /// `caches-nbe-middle-variable`, `caches-nbe-open-levels`, `caches-nbe-closed-levels`,
    /// `caches-nbe-shifts` and `caches-nbe-shifts-by-frame`.
    #[inline(always)]
    pub fn compute_key(&self, slots: &KeySlots) -> Key {
        [self.get_slot(slots[0]), self.get_slot(slots[1]), self.get_slot(slots[2])]
    }

    /// Whether the last evaluation of `code` had the key that it has now.
    #[inline(always)]
    pub fn has_key(&self, code: &Code) -> bool {
        (0..3).all(|index| self.get_slot(code.key_slots[index]) == code.key[index])
    }

    /// The value of any variable that the code uses.
    pub fn get_value(&self, index: u32) -> Value {
        match (index.checked_sub(NEAR_INDEX_COUNT), self.chain) {
            (None, _) => Value(self.slots[index as usize]),
            (Some(offset), None) => {
                Value(self.far_values[self.far_values.len() - 1 - offset as usize])
            }
            // Only arrows shift a chain, and code does not use their variables.
            (_, Some(chain)) => self.lookup_chain(chain, index - self.get_slot(SHIFT_SLOT)),
        }
    }

    pub fn iter_chain_values(&self) -> impl Iterator<Item = Value> {
        self.links.iter().map(|link| link.value)
    }

    /// Replaces each value in the chains, which keep their numbers.
    pub fn forward_chains(&mut self, forward: impl Fn(Value) -> Value) {
        self.chains.clear();
        for (chain, link) in (1..).zip(&mut self.links) {
            link.value = forward(link.value);
            self.chains.insert((link.value, link.rest), chain);
        }
    }

    pub fn get_link(&self, chain: u32) -> Link {
        chain.checked_sub(1).map_or(Link::default(), |offset| self.links[offset as usize])
    }

    /// The chain of `value`, which has this `depth`, before the chain `rest`.
    fn extend_chain(&mut self, value: Value, depth: u32, rest: u32) -> u32 {
        let next = self.get_link(rest);
        let target = self.get_link(next.jump);
        let even = next.len - target.len == target.len - self.get_link(target.jump).len;
        let jump = if even && rest != 0 { target.jump } else { rest };
        *self.chains.entry((value, rest)).or_insert_with(|| {
            let (len, depth) = (next.len + 1, depth.max(next.depth));
            self.links.push(Link { value, rest, jump, len, depth });
            self.links.len() as u32
        })
    }

    fn lookup_chain(&self, chain: u32, index: u32) -> Value {
        let mut link = self.get_link(chain);
        let Some(len) = link.len.checked_sub(index) else { return Value::NONE };
        while link.len > len {
            let target = self.get_link(link.jump);
            link = if target.len >= len { target } else { self.get_link(link.rest) };
        }
        link.value
    }
}
