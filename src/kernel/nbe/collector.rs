//! The collector: it copies what a suspended task still needs to a new heap.
//!
//! Invariant: the surviving values are closed under their parts and their types, and a cache entry
//! survives only with all its values. Any such set is a valid state, so the choice of roots affects
//! only the time. Regression tests: the unit tests in `tests::collection`, and the integration test
//! `tuning_kernel_b_changes_no_verdict`.

use smallvec::SmallVec;

use super::checker::{NbeChecker, Result};
use super::code::{CodeId, FreeVarRepr, UNEVALUATED};
use super::heap::Heap;
use super::literal::Literals;
use super::memo::Memo;
use super::reduce::MAX_UNCACHED_STEPS;
use super::suspension::Job;
use super::value::{CHECKED, Node, SUSPENDED, Tag, Value, WHNF_CACHED};

/// How much of a value survives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Liveness {
    Dead,
    /// The term that it stands for.
    Term,
    /// That, and the result of reducing it. If it has no result, those of its parts.
    Result,
}

struct Marks {
    liveness: Vec<Liveness>,
    /// Whether a suspended loop started at the value. Its state stands for the value's reducts.
    is_superseded: Vec<bool>,
    pending: Vec<Value>,
}

impl Marks {
    #[inline]
    fn mark_value(&mut self, value: Value, liveness: Liveness) {
        let slot = &mut self.liveness[value.0 as usize];
        if *slot < liveness {
            *slot = liveness;
            self.pending.push(value);
        }
    }
}

/// The new handle of each old value, or [`Value::NONE`] if it is dead.
struct Forwarding(Vec<Value>);

impl Forwarding {
    #[inline]
    fn get_handle(&self, old: Value) -> Value {
        self.0[old.0 as usize]
    }

    fn get_pair(&self, a: Value, b: Value) -> Option<(Value, Value)> {
        Some((self.get_handle(a), self.get_handle(b))).filter(|&(a, b)| a.min(b) != Value::NONE)
    }
}

impl NbeChecker<'_> {
    pub fn collect_garbage(&mut self) -> Result<()> {
        let mut marks = self.mark_roots();
        while let Some(value) = marks.pending.pop() {
            self.mark_successors(value, &mut marks);
        }
        let forwarding = self.copy_values(&marks.liveness);
        self.forward_memo(&forwarding);
        self.forward_suspension(&forwarding);
        self.frame.forward_chains(|value| forwarding.get_handle(value));
        self.programs.clear();
        for code in &mut self.codes.all {
            (code.key, code.first_program) = (UNEVALUATED, 0);
            if code.tag == Tag::Embedded {
                code.a = forwarding.get_handle(Value(code.a)).0;
            }
        }
        self.consume_fuel(self.heap.len())
    }

    /// What has been checked is a root, so that the task gets back to its state without repeating it.
    fn mark_roots(&self) -> Marks {
        let mut marks = Marks {
            liveness: vec![Liveness::Dead; self.heap.len()],
            is_superseded: vec![false; self.heap.len()],
            pending: Vec::new(),
        };
        for (job, state) in &self.suspension.states {
            for (index, value) in job.get_values().into_iter().enumerate() {
                marks.mark_value(value, Liveness::Term);
                marks.is_superseded[value.0 as usize] |=
                    !matches!(job, Job::LazyDelta(..)) || state[index] != value;
            }
        }
        let states = self.suspension.states.values().flatten();
        let attempt = self.suspension.attempt.iter().flat_map(|attempt| &attempt.sides);
        for &value in states.chain(attempt).chain(&self.suspension.roots) {
            marks.mark_value(value, Liveness::Result);
        }
        self.frame.iter_chain_values().for_each(|value| marks.mark_value(value, Liveness::Result));
        for value in (0..self.heap.len() as u32).map(Value) {
            if self.heap[value].tag == Tag::Const {
                marks.mark_value(value, Liveness::Result);
            } else if self.heap[value].has_flag(CHECKED) {
                marks.mark_value(value, Liveness::Term);
            }
        }
        let checks = self.memo.checks.iter().flat_map(|(term, ty, ())| [term, ty]);
        let embedded = self.codes.all.iter().filter(|code| code.tag == Tag::Embedded);
        for value in checks.chain(embedded.map(|code| Value(code.a))) {
            marks.mark_value(value, Liveness::Term);
        }
        marks
    }

    fn mark_successors(&self, value: Value, marks: &mut Marks) {
        let node = &self.heap[value];
        let is_pending =
            marks.liveness[value.0 as usize] == Liveness::Result && !self.mark_result(value, marks);
        let liveness = if is_pending { Liveness::Result } else { Liveness::Term };
        for &part in &[node.left(), node.right()][..node.tag.child_count()] {
            marks.mark_value(part, liveness);
        }
        if node.tag.is_closure() && self.codes[CodeId(node.a)].span != FreeVarRepr::Wide {
            for &word in self.get_captured_words(&self.heap, node) {
                marks.mark_value(Value(word), liveness);
            }
        }
        marks.mark_value(node.ty, Liveness::Term);
        marks.mark_value(node.aux, Liveness::Term);
    }

    /// Marks the cached steps from `value` to its weak head normal form or to a suspended loop, and
    /// returns whether there are such. A longer chain of steps is not kept for a value in its middle.
    fn mark_result(&self, mut value: Value, marks: &mut Marks) -> bool {
        let mut steps = SmallVec::<Value, 8>::new();
        let result = loop {
            let node = &self.heap[value];
            if marks.is_superseded[value.0 as usize] {
                break value;
            } else if node.has_flag(WHNF_CACHED) {
                break self.memo.normal_forms[&value];
            } else if node.reduct == Value::NONE {
                if steps.is_empty() {
                    return false;
                }
                break value;
            } else if steps.len() as u64 > MAX_UNCACHED_STEPS {
                return false;
            }
            value = node.reduct;
            steps.push(value);
        };
        steps.into_iter().for_each(|step| marks.mark_value(step, Liveness::Term));
        marks.mark_value(result, Liveness::Result);
        true
    }

    /// What the closure `node` of `heap` captures: values, or the number of a chain if it is wide.
    fn get_captured_words<'h>(&self, heap: &'h Heap, node: &Node) -> &'h [u32] {
        let code = &self.codes[CodeId(node.a)];
        let count = match code.span {
            FreeVarRepr::Wide => 1,
            _ => self.codes.iter_free_indices(code).count(),
        };
        &heap.captures[node.b as usize + 1..][..count]
    }

    /// Replaces the heap and the literals. The parts of a value precede it, in both heaps.
    fn copy_values(&mut self, liveness: &[Liveness]) -> Forwarding {
        let successor = self.heap.new_successor();
        let old_heap = std::mem::replace(&mut self.heap, successor);
        let old_literals = std::mem::take(&mut self.literals);
        let mut forwarding = Forwarding(vec![Value::NONE; liveness.len()]);
        let survivors = (1..liveness.len()).filter(|&index| liveness[index] != Liveness::Dead);
        let survivors = survivors.map(|index| Value(index as u32));
        for old in survivors.clone() {
            let new = self.copy_node(&old_heap[old], (&old_heap, &old_literals), &forwarding);
            forwarding.0[old.0 as usize] = new;
        }
        for old in survivors {
            let (node, copy) = (&old_heap[old], &mut self.heap[forwarding.get_handle(old)]);
            [copy.ty, copy.aux, copy.reduct] =
                [node.ty, node.aux, node.reduct].map(|value| forwarding.get_handle(value));
            (copy.flags, copy.depth) = (node.flags & !(WHNF_CACHED | SUSPENDED), node.depth);
        }
        forwarding
    }

    /// Constructs `node` anew, which enters it in the index of the new heap.
    fn copy_node(
        &mut self,
        node: &Node,
        (heap, literals): (&Heap, &Literals),
        forwarding: &Forwarding,
    ) -> Value {
        let bare = |a| Node::new(node.tag, node.head_kind, a, node.b);
        match node.tag {
            Tag::Var | Tag::Local => {
                let ty = forwarding.get_handle(node.left());
                self.heap.mk_leaf(Node { ty, ..bare(ty.0) })
            }
            Tag::BigNat => {
                let handle = self.literals.copy_number(literals, node.a);
                self.heap.mk_leaf(bare(handle))
            }
            tag if tag.is_closure() => {
                let is_wide = self.codes[CodeId(node.a)].span == FreeVarRepr::Wide;
                let words = self.get_captured_words(heap, node).iter();
                let words = words
                    .map(|&word| if is_wide { word } else { forwarding.get_handle(Value(word)).0 });
                self.heap.mk_closure((tag, node.a, heap.captures[node.b as usize]), words, |_, _| 0)
            }
            tag => match tag.child_count() {
                0 => self.heap.mk_leaf(bare(node.a)),
                1 => self.heap.mk_node(tag, forwarding.get_handle(node.left()), node.b),
                _ => {
                    let (a, b) =
                        (forwarding.get_handle(node.left()), forwarding.get_handle(node.right()));
                    self.heap.mk_binary(tag, a, b)
                }
            },
        }
    }

    /// Keeps the entries that may have taken long to compute.
    fn forward_memo(&mut self, forwarding: &Forwarding) {
        let Memo { conversions, checks, normal_forms, .. } = std::mem::take(&mut self.memo);
        for (a, b, is_equal) in conversions.iter() {
            if let Some((a, b)) = forwarding.get_pair(a, b) {
                self.memo.conversions.insert(a, b, is_equal);
            }
        }
        for (term, ty, ()) in checks.iter() {
            self.memo.checks.insert(forwarding.get_handle(term), forwarding.get_handle(ty), ());
        }
        for (value, normal_form) in normal_forms {
            if let Some((value, normal_form)) = forwarding.get_pair(value, normal_form) {
                self.cache_whnf(value, normal_form);
            }
        }
    }

    fn forward_suspension(&mut self, forwarding: &Forwarding) {
        let forward = |value| forwarding.get_handle(value);
        let suspension = &mut self.suspension;
        for (job, state) in std::mem::take(&mut suspension.states) {
            let job = job.map_values(forward);
            self.heap[job.get_values()[0]].flags |= SUSPENDED;
            suspension.states.insert(job, state.into_iter().map(forward).collect());
        }
        suspension.roots = Vec::new();
        suspension.innermost =
            suspension.innermost.map(|(job, depth)| (job.map_values(forward), depth));
        if let Some(attempt) = &mut suspension.attempt {
            attempt.sides = attempt.sides.map(forward);
        }
    }
}
