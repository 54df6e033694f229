//! Code: the terms that a checker has compiled, with the free variables of each.

use smallvec::SmallVec;

use super::Tuning;
use super::frame::{GENERATION_SLOTS, LEVELS_SLOT, NEAR_INDEX_COUNT, SHIFT_SLOT, ZERO_SLOT};
use super::table::{INITIAL_CAPACITY, Interner, TermTable};
use super::value::{HeadKind, Tag, Value};
use crate::syntax::{ReplayId, TermId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CodeId(pub u32);

/// Past these, a set of free variables is not tracked, so that code stays linear in size.
const MAX_LISTED_COUNT: usize = 96;
const MAX_LISTED_INDEX: u32 = 1 << 12;

/// How [`Code::free`] gives a set that holds every free index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FreeVarRepr {
    /// As bits.
    Mask,
    /// As the start (high half) and length of an increasing list in [`Codes::lists`].
    List,
    /// As a bound: any index below it.
    Wide,
}

/// The slots of the frame that determine the value of a piece of code.
pub type KeySlots = [u8; 3];

/// The contents of those slots. Invariant: two evaluations of one piece of code with equal keys
/// have equal values.
pub type Key = [u32; 3];

/// The key of no evaluation.
pub const UNEVALUATED: Key = [u32::MAX; 3];

/// The slots for code with too many variables to be keyed by their values.
pub const FRAME_KEY_SLOTS: KeySlots = [GENERATION_SLOTS[0], GENERATION_SLOTS[1], SHIFT_SLOT];

#[derive(Clone, Copy)]
pub struct Code {
    pub tag: Tag,
    pub span: FreeVarRepr,
    /// False only if no level variable occurs. Regression tests: `caches-nbe-open-levels`.
    pub polymorphic: bool,
    /// The likely kind of the head of its value. It only selects between two ways to one result.
    pub head_hint: HeadKind,
    pub key_slots: KeySlots,
    /// For a λ or a Π, how many nested binders of its kind may be entered at once, itself included.
    /// If there are several, none of them and none of their bodies is wide.
    pub binder_count: u8,
    /// For a λ, bit `n` is set only if it has `n + 1` nested binders, and nothing under the last
    /// of those mentions its variable.
    pub unused_binders: u32,
    /// For a closure, how often it has been entered without a program, up to the tuning's bound.
    entry_count: u8,
    /// For a closure, the number of its newest program, counting from 1, or 0.
    pub first_program: u32,
    /// The last evaluation had this key, and gave `value`.
    pub key: Key,
    pub value: Value,
    pub a: u32,
    pub b: u32,
    /// The term as written, or one nearby for code that no file wrote.
    pub term: TermId,
    /// Holds every free index, as `span` says. Regression tests: `caches-nbe-far-variable`.
    pub free: u64,
}

/// The slots of the free variables and of the levels, if they fit in a key.
#[inline(always)]
fn select_key_slots(span: FreeVarRepr, free: u64, polymorphic: bool) -> KeySlots {
    let levels_slot = if polymorphic { LEVELS_SLOT } else { ZERO_SLOT };
    if span != FreeVarRepr::Mask {
        return FRAME_KEY_SLOTS;
    } else if free == 0 {
        return [levels_slot; 3];
    }
    let (lowest, highest) = (free.trailing_zeros(), free.ilog2());
    let rest = free & free.wrapping_sub(1);
    let last = rest & rest.wrapping_sub(1);
    if last == 0 {
        [lowest as u8, highest as u8, levels_slot]
    } else if last & last.wrapping_sub(1) == 0 && !polymorphic {
        [lowest as u8, highest as u8, rest.trailing_zeros() as u8]
    } else {
        FRAME_KEY_SLOTS
    }
}

impl Code {
    /// Code that is not a binder, and has not been evaluated.
    #[inline(always)]
    fn new(
        (tag, a, b): (Tag, u32, u32),
        term: TermId,
        (span, free): (FreeVarRepr, u64),
        polymorphic: bool,
    ) -> Code {
        Code {
            tag,
            span,
            polymorphic,
            head_hint: HeadKind::Rigid,
            key_slots: select_key_slots(span, free, polymorphic),
            binder_count: 0,
            unused_binders: 0,
            entry_count: 0,
            first_program: 0,
            key: UNEVALUATED,
            value: Value::NONE,
            a,
            b,
            term,
            free,
        }
    }

    /// The free indices of code whose span is a mask, in increasing order.
    #[inline(always)]
    pub fn iter_near_indices(&self) -> impl Iterator<Item = u8> + Clone + use<> {
        let mut mask = self.free;
        std::iter::from_fn(move || {
            let index = mask.lowest_one()?;
            mask &= mask - 1;
            Some(index as u8)
        })
    }

    /// Counts an entry into the closure, and returns whether its code should have programs.
    #[inline(always)]
    pub fn count_entry(&mut self, tuning: Tuning) -> bool {
        let is_hot = self.entry_count >= tuning.interpreted_entry_count;
        self.entry_count += u8::from(!is_hot);
        is_hot
    }

    /// The function and the argument of an application that has a free variable.
    #[inline(always)]
    pub fn as_open_application(&self) -> Option<(CodeId, CodeId)> {
        (self.tag == Tag::App && self.free != 0).then(|| (self.left(), self.right()))
    }

    pub fn set_polymorphic(&mut self) {
        (self.polymorphic, self.key_slots) = (true, select_key_slots(self.span, self.free, true));
    }

    #[inline(always)]
    pub fn left(&self) -> CodeId {
        CodeId(self.a)
    }

    #[inline(always)]
    pub fn right(&self) -> CodeId {
        CodeId(self.b)
    }
}

pub struct Codes {
    pub all: Vec<Code>,
    lists: Vec<u32>,
    /// The code of each term, which depends on nothing else.
    /// Regression tests: `caches-nbe-inner-variable`. That it is cleared with the code is
    /// covered by the unit test `a_checker_that_forgets_compiles_each_term_again`.
    pub compiled: TermTable,
    /// The position of a structure, and a field. Regression tests: `caches-nbe-structure` and
    /// `caches-nbe-field`.
    pub projections: Interner<(u32, u32)>,
    /// A replay with all its clauses and steps, and its term. Regression tests:
    /// `caches-nbe-replay-steps`.
    pub replays: Interner<(ReplayId, TermId)>,
}

impl std::ops::Index<CodeId> for Codes {
    type Output = Code;

    #[inline(always)]
    fn index(&self, code: CodeId) -> &Code {
        &self.all[code.0 as usize]
    }
}

impl Codes {
    pub fn new() -> Codes {
        Codes {
            all: Vec::with_capacity(INITIAL_CAPACITY),
            lists: Vec::new(),
            compiled: TermTable::new(),
            projections: Interner::default(),
            replays: Interner::default(),
        }
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.lists.clear();
        self.compiled.clear();
        self.projections = Interner::default();
        self.replays = Interner::default();
    }

    pub fn count_bytes(&self) -> usize {
        self.all.len() * size_of::<Code>() + self.lists.len() * 4 + self.compiled.count_bytes()
    }

    /// The free indices of code that is not wide, in increasing order.
    pub fn iter_free_indices(&self, code: &Code) -> impl Iterator<Item = u32> + Clone {
        let is_mask = code.span == FreeVarRepr::Mask;
        let listed = if is_mask { &[] } else { self.get_listed_indices(code) };
        let near = code.iter_near_indices().take(if is_mask { usize::MAX } else { 0 });
        near.map(u32::from).chain(listed.iter().copied())
    }

    fn get_listed_indices(&self, code: &Code) -> &[u32] {
        &self.lists[(code.free >> 32) as usize..][..code.free as u32 as usize]
    }

    /// One more than the largest free index.
    #[inline]
    pub fn get_loose_range(&self, code: &Code) -> u64 {
        match code.span {
            FreeVarRepr::Mask => (u64::BITS - code.free.leading_zeros()).into(),
            FreeVarRepr::List => {
                self.get_listed_indices(code).last().map_or(0, |&last| u64::from(last) + 1)
            }
            FreeVarRepr::Wide => code.free,
        }
    }

    fn may_use_index_zero(&self, code: &Code) -> bool {
        match code.span {
            FreeVarRepr::Mask => code.free & 1 != 0,
            FreeVarRepr::List => self.get_listed_indices(code).first() == Some(&0),
            FreeVarRepr::Wide => true,
        }
    }

    pub fn push_leaf(&mut self, tag: Tag, a: u32, b: u32, term: TermId) -> CodeId {
        self.push_code(Code::new((tag, a, b), term, (FreeVarRepr::Mask, 0), false))
    }

    #[inline(always)]
    fn push_code(&mut self, code: Code) -> CodeId {
        let id = CodeId(self.all.len() as u32);
        self.all.push(code);
        id
    }

    pub fn push_variable(&mut self, index: u32, term: TermId) -> CodeId {
        let set = if index < MAX_LISTED_INDEX {
            self.encode_index_set(&[index])
        } else {
            (FreeVarRepr::Wide, u64::from(index) + 1)
        };
        let tag = if index < NEAR_INDEX_COUNT { Tag::Var } else { Tag::FarVar };
        self.push_code(Code {
            head_hint: HeadKind::Redex,
            ..Code::new((tag, index, 0), term, set, false)
        })
    }

    pub fn push_unary(&mut self, tag: Tag, a: CodeId, b: u32, term: TermId) -> CodeId {
        let Code { span, free, polymorphic, .. } = self[a];
        let head_hint = if tag == Tag::Proj { HeadKind::Projection } else { HeadKind::Rigid };
        self.push_code(Code {
            head_hint,
            ..Code::new((tag, a.0, b), term, (span, free), polymorphic)
        })
    }

    /// Code with two children. For a binder or an arrow, the second is under the binder.
    #[inline(always)]
    pub fn push_binary(&mut self, tag: Tag, a: CodeId, b: CodeId, term: TermId) -> CodeId {
        let (left, right) = (&self[a], &self[b]);
        let binders = u32::from(tag.is_closure() || matches!(tag, Tag::Arrow | Tag::Product));
        let (polymorphic, head_hint) = (left.polymorphic | right.polymorphic, left.head_hint);
        let set = if left.span == FreeVarRepr::Mask && right.span == FreeVarRepr::Mask {
            (FreeVarRepr::Mask, left.free | right.free >> binders)
        } else {
            self.union_free_indices(a, b, binders)
        };
        let mut code = Code::new((tag, a.0, b.0), term, set, polymorphic);
        if tag == Tag::App {
            code.head_hint = head_hint;
        } else if binders != 0 {
            self.analyze_binder(&mut code);
        }
        self.push_code(code)
    }

    /// Sets the fields of `binder` that depend on its body.
    #[inline(always)]
    fn analyze_binder(&self, binder: &mut Code) {
        let body = &self[binder.right()];
        let is_unused = !self.may_use_index_zero(body);
        let is_nested = body.tag == binder.tag || (binder.tag, body.tag) == (Tag::Pi, Tag::Arrow);
        let is_fused = is_nested
            && [binder, body, &self[body.right()]]
                .iter()
                .all(|code| code.span != FreeVarRepr::Wide);
        binder.binder_count = if is_fused { body.binder_count.saturating_add(1) } else { 1 };
        match binder.tag {
            Tag::Pi if is_unused => binder.tag = Tag::Arrow,
            Tag::Sigma if is_unused => binder.tag = Tag::Product,
            Tag::Lam => {
                binder.head_hint = HeadKind::Redex;
                binder.unused_binders = body.unused_binders << 1 | u32::from(is_unused);
            }
            _ => {}
        }
    }

    /// Invariant: code with a wide child is wide, or is a mask of its whole range.
    #[inline(never)]
    fn union_free_indices(&mut self, a: CodeId, b: CodeId, binders: u32) -> (FreeVarRepr, u64) {
        let (left, right) = (&self[a], &self[b]);
        if left.span != FreeVarRepr::Wide && right.span != FreeVarRepr::Wide {
            let mut indices: SmallVec<u32, 32> = self.iter_free_indices(left).collect();
            let left_count = indices.len();
            indices.extend(
                self.iter_free_indices(right).filter_map(|index| index.checked_sub(binders)),
            );
            indices.sort_unstable();
            indices.dedup();
            if indices.len() == left_count {
                return (left.span, left.free);
            } else if indices.len() <= MAX_LISTED_COUNT {
                return self.encode_index_set(&indices);
            }
        }
        match self
            .get_loose_range(left)
            .max(self.get_loose_range(right).saturating_sub(binders.into()))
        {
            range @ 0..=64 => (FreeVarRepr::Mask, ((1u128 << range) - 1) as u64),
            range => (FreeVarRepr::Wide, range),
        }
    }

    fn encode_index_set(&mut self, increasing: &[u32]) -> (FreeVarRepr, u64) {
        if increasing.last().is_none_or(|&last| last < u64::BITS) {
            return (FreeVarRepr::Mask, increasing.iter().fold(0, |mask, index| mask | 1 << index));
        }
        let start = self.lists.len() as u64;
        self.lists.extend(increasing);
        (FreeVarRepr::List, start << 32 | increasing.len() as u64)
    }

    /// A balanced tree over the children, in order.
    pub fn push_tree(&mut self, children: &[CodeId], term: TermId) -> CodeId {
        match children {
            [] => self.push_leaf(Tag::Unbound, 0, 0, term),
            [only] => *only,
            _ => {
                let (left, right) = children.split_at(children.len() / 2);
                let (left, right) = (self.push_tree(left, term), self.push_tree(right, term));
                self.push_binary(Tag::Group, left, right, term)
            }
        }
    }
}
