//! The state of one thread: its scope, its scratch terms and its caches.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Result;
use super::budget::Budget;
use super::context::Context;
use super::def_eq::{DeltaResult, Sides};
use super::direct_map::DirectMap;
use super::infer::InferMode;
use super::instantiate::{ListId, SubstitutionMemo};
use super::literal::NatConstants;
use super::observer::Observer;
use super::projection::ConstructorBinders;
use super::sequence_literal::SequenceConstants;
use super::tuple::PairType;
use super::validation::{Operation, Operations};
use super::whnf::WhnfMode;
use crate::kernel::{Dependant, Problem, Stop, Task};
use crate::syntax::{Constant, Kind, LevelId, LevelsId, NameId, NatId, Store, Term, TermId};

/// Scratch terms and caches are kept between tasks until they exceed this many bytes.
const MAX_RETAINED_BYTES: u64 = 32 << 20;

pub const POSITION_SLOTS: usize = 512;

pub type Terms = SmallVec<TermId, 12>;

pub struct Checker<'a> {
    pub problem: Problem<'a>,
    pub store: Store,
    pub scope: Scope,
    pub budget: Budget,
    pub context: Context,
    pub cache: Cache,
    pub memo: SubstitutionMemo,
    pub operations: Operations,
    /// The first operation that this task unfolded on a large literal, since it is not validated.
    pub unvalidated_operation: Option<Operation>,
    /// The local that builds forms. Present only in a checker that validates a worker.
    pub sum_local: Option<TermId>,
    pub observer: Option<Observer<'a>>,
    /// The declarations that this thread rejected. They never reduce, since reduction might not
    /// terminate. This affects only a task that depends on one, whose verdict is discarded.
    pub rejected: FxHashSet<usize>,
    /// Recent results of `Environment::position`, each in the slot that its name selects.
    /// Regression test: `names_that_share_a_cache_slot_keep_their_constants`.
    recent_positions: [Cell<Option<(NameId, u32)>>; POSITION_SLOTS],
}

/// Bounds on the positions of constants: `earlier ≤ reducible ≤ visible`. They differ only while an
/// inductive block is checked.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// Constants below this belong to earlier declarations.
    pub earlier: usize,
    /// Constants from here on count as axioms.
    pub reducible: usize,
    /// Constants from here on may not be mentioned.
    pub visible: usize,
}

impl Scope {
    pub fn from_position(position: usize) -> Scope {
        Scope { earlier: position, reducible: position, visible: position }
    }
}

/// Memoised results.
///
/// Each term in a key is closed or has a fixed context, the type and value of a local never change, and the scope only
/// grows. So an entry stays valid in later tasks. The cache is cleared when a constant that it may
/// mention becomes reducible (`caches-subst-standing-of-recursor`), and with the scratch terms
/// (`caches-subst-scratch-forgotten`).
#[derive(Default)]
pub struct Cache {
    /// A lookup found a constant that is not in scope yet, as an ill-formed dependency can cause.
    /// Entries may treat that constant as undeclared, so they must not outlive the task.
    /// Regression test: `a_forward_reference_does_not_affect_later_declarations`.
    has_forward_reference: Cell<bool>,
    /// `t ↦ (A, mode)`: `t ⇒ A`. The premises were checked only if `mode` is `Check`.
    /// Regression tests: `caches-subst-types-arguments`, `caches-subst-many-binders`,
    /// `caches-subst-trusted-then-written`.
    pub inferred_types: FxHashMap<TermId, (TermId, InferMode)>,
    /// `(t, A)`: `t ⇐ A`, with every premise checked.
    /// Regression tests: `caches-subst-checked-another-term`,
    /// `caches-subst-checked-against-another`, `caches-subst-checked-open`.
    pub checked: FxHashSet<(TermId, TermId)>,
    /// `t ↦` the locals of Γ at the first visit to the open term `t`. In the two tables above, `t`
    /// stands for its closed form in that context.
    /// Regression tests: `caches-subst-many-binders-repeated`,
    /// `an_open_term_is_cached_only_for_its_context`.
    pub first_contexts: FxHashMap<TermId, ListId>,
    /// `t ↦ ls`: each level variable of `t` is in the list `ls`.
    /// Regression tests: `caches-level-scope`,
    /// `a_level_scope_is_cached_only_for_its_parameters_and_on_success`.
    pub level_scopes: DirectMap<TermId, LevelsId>,
    /// `t ↦` whether `t` is a proof, or `None` if the sort of its type is undetermined.
    /// Regression tests: `caches-subst-proof-at-one-level`, `caches-subst-proof-in-one-component`.
    pub is_proof: FxHashMap<TermId, Option<bool>>,
    /// `A ↦` whether `A`, in weak head normal form, is unit-like.
    /// Regression test: `unit_like_types_are_cached_by_their_parameters`.
    pub unit_like: FxHashMap<TermId, bool>,
    /// `(t, mode) ↦` the weak head normal form of `t` in that mode.
    /// Regression tests: `caches-subst-reduced-head`, `caches-subst-reduced-effort`,
    /// `caches-subst-reduced-under-projection`.
    pub whnf: FxHashMap<(TermId, WhnfMode), TermId>,
    /// `t ↦` the result of `unfold_definition(t)`.
    /// Regression test: `caches-subst-unfolded-arguments`.
    pub unfolded: FxHashMap<TermId, TermId>,
    /// `t ↦` the literal that `t` computes to, if one was found.
    /// Regression test: `caches-subst-number-arguments`.
    pub nat_values: FxHashMap<TermId, Option<NatId>>,
    /// `(operation, m, n) ↦` the resulting literal, for expensive operations only.
    /// Regression test: `expensive_results_are_cached_by_operation_and_operands`.
    pub arithmetic: FxHashMap<(Operation, NatId, NatId), TermId>,
    /// `(a, b) ↦` whether `a ≡ b`. Entries are not combined, since the test is not transitive.
    /// Regression tests: `caches-subst-convertible-left`, `caches-subst-convertible-right`,
    /// `caches-subst-convertible-waiting-inner`.
    pub def_eq: FxHashMap<(TermId, TermId), bool>,
    /// `(a, b) ↦` the result of `reduce_lazy_delta(a, b)`, for some pairs in long reductions.
    /// Regression test: `a_chain_of_definitions_is_unfolded_once`.
    pub lazy_delta: FxHashMap<Sides, DeltaResult>,
    /// `(c.{l…}, t) ↦` the term `t` of `c`'s declaration, with `l…` for its level parameters.
    /// Regression tests: `caches-subst-instance-levels`, `caches-subst-instance-type-and-value`.
    pub instances: FxHashMap<(TermId, TermId), TermId>,
    /// `c.{l…} ↦` the binders of the type of the constructor `c`, at those levels.
    /// Regression test: `projections_take_linear_fuel_and_are_cached_by_their_levels`.
    pub constructor_binders: FxHashMap<TermId, Rc<ConstructorBinders>>,
    /// `(t, S params indices) ↦ n`: the first `n` used fields of the closed term `t`, at that type,
    /// are proofs.
    /// Regression test: `used_fields_of_a_proof_are_checked_once_for_each_value`.
    pub proof_field_counts: FxHashMap<(TermId, TermId), usize>,
    /// `(snd p, mode) ↦` the result of `find_deferred_type`. The term is a key as in
    /// `inferred_types`.
    /// Regression test: `a_deferred_pair_type_is_cached_only_for_its_context_and_mode`.
    pub pair_types: FxHashMap<(TermId, InferMode), Option<PairType>>,
    /// `(t, n) ↦ sndⁿ t`
    /// Regression test: `each_component_of_a_tuple_has_its_own_type`.
    pub tuple_suffixes: FxHashMap<(TermId, usize), TermId>,
    /// `(k, l) ↦` whether `k ≤ l` under every assignment.
    /// Regression tests: `caches-subst-level-order-left`, `caches-subst-level-order-reversed`.
    pub level_order: FxHashMap<(LevelId, LevelId), bool>,
    /// `l ↦` its value, if it mentions no variable.
    /// Regression test: `caches-subst-level-value-parts`.
    pub level_values: FxHashMap<LevelId, Option<u128>>,
    /// Present only if K-Nat-Literal's premise holds of the earlier declarations.
    /// Regression tests: `literals-nat-later`, `literals-nat-succ-field`.
    pub nat_constants: Option<NatConstants>,
    /// By `SequenceKind`. Present only if that literal's premise holds of the earlier declarations.
    /// Regression tests: `literals-string-later`, `literals-string-nil-levels`.
    pub sequence_constants: [Option<SequenceConstants>; 2],
}

impl Cache {
    pub fn count_entries(&self) -> usize {
        let typing = self.inferred_types.len()
            + self.checked.len()
            + self.first_contexts.len()
            + self.is_proof.len()
            + self.unit_like.len();
        let projections = self.constructor_binders.len()
            + self.proof_field_counts.len()
            + 2 * self.pair_types.len()
            + self.tuple_suffixes.len();
        let reduction = self.whnf.len() + self.unfolded.len() + self.nat_values.len();
        let levels = self.instances.len() + self.level_order.len() + self.level_values.len();
        typing
            + projections
            + reduction
            + levels
            + self.arithmetic.len()
            + self.def_eq.len()
            + self.lazy_delta.len()
    }
}

impl<'a> Checker<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        Checker::with_operations(problem, Operations::new(problem))
    }

    pub fn with_operations(problem: Problem<'a>, operations: Operations) -> Self {
        Checker {
            problem,
            store: problem.store.clone(),
            scope: Scope::default(),
            budget: Budget::default(),
            context: Context::default(),
            cache: Cache::default(),
            memo: SubstitutionMemo::default(),
            operations,
            unvalidated_operation: None,
            sum_local: None,
            observer: None,
            rejected: FxHashSet::default(),
            recent_positions: [const { Cell::new(None) }; POSITION_SLOTS],
        }
    }

    pub fn run_task(&mut self, task: Task) -> Result<()> {
        let environment = self.problem.environment;
        self.scope = Scope::from_position(match task {
            Task::Declaration(index) => environment.positions(index).start,
            Task::Claim { .. } => environment.constants().len(),
        });
        if self.estimate_memory() > MAX_RETAINED_BYTES.min(self.problem.limits.memory / 16) {
            self.reset_state();
        } else if self.cache.has_forward_reference.get() {
            self.cache = Cache::default();
        }
        self.budget.reset_fuel();
        let result = self.with_scope(|this| match task {
            Task::Declaration(index) => this.check_declaration(environment.declaration(index)),
            Task::Claim { term, claimed_type } => this.check_claim(term, claimed_type),
        });
        result.map_err(|stop| {
            let stop = self.recover_binder_names(task, self.drop_scratch_location(stop));
            if let (Task::Declaration(index), Stop::Reject(_)) = (task, &stop) {
                self.rejected.insert(index);
            }
            stop
        })
    }

    fn reset_state(&mut self) {
        self.store = self.problem.store.clone();
        self.budget = Budget::default();
        self.context = Context::default();
        self.memo = SubstitutionMemo::default();
        self.cache = Cache::default();
    }

    /// The constant named `name`, if it is in scope.
    pub fn get_constant(&self, name: NameId) -> Option<&'a Constant> {
        self.get_constant_below(self.scope.visible, self.find_position(name)?)
    }

    /// The constant named `name`, if it may take part in reduction.
    #[inline(always)]
    pub fn get_reducible_constant(&self, name: NameId) -> Option<&'a Constant> {
        let position = self.find_position(name)?;
        let is_accepted = self.rejected.is_empty() || !self.is_rejected(position);
        self.get_constant_below(self.scope.reducible, position).filter(|_| is_accepted)
    }

    #[cold]
    fn is_rejected(&self, position: usize) -> bool {
        self.rejected.contains(&self.problem.environment.owner(position))
    }

    #[inline(always)]
    fn find_position(&self, name: NameId) -> Option<usize> {
        match self.recent_positions[name.index() % POSITION_SLOTS].get() {
            Some((cached, position)) if cached == name => Some(position as usize),
            _ => self.find_uncached_position(name),
        }
    }

    #[cold]
    fn find_uncached_position(&self, name: NameId) -> Option<usize> {
        let position = self.problem.environment.position(name)?;
        let entry = u32::try_from(position).ok().map(|position| (name, position));
        self.recent_positions[name.index() % POSITION_SLOTS].set(entry);
        Some(position)
    }

    /// The constant named `path`, if it is in an earlier declaration that `dependant` depends on.
    pub fn find_dependency(&self, dependant: Dependant, path: &str) -> Option<&'a Constant> {
        self.get_constant_below(self.scope.earlier, self.problem.find_dependency(dependant, path)?)
    }

    #[inline]
    fn get_constant_below(&self, bound: usize, position: usize) -> Option<&'a Constant> {
        if position >= bound {
            self.cache.has_forward_reference.set(true);
            return None;
        }
        Some(&self.problem.environment.constants()[position])
    }

    /// The kind of `term`, if it is a constant that may take part in reduction.
    #[inline(always)]
    pub fn get_kind(&self, term: TermId) -> Option<&'a Kind> {
        let Term::Const(name, _) = self.get_term(term) else { return None };
        self.get_reducible_constant(name).map(|constant| &constant.kind)
    }

    #[inline(always)]
    pub fn get_term(&self, id: TermId) -> Term {
        self.store.term(id)
    }

    #[inline(always)]
    pub fn add_term(&mut self, term: Term) -> TermId {
        self.store.add(term)
    }

    #[inline(always)]
    pub fn is_closed(&self, term: TermId) -> bool {
        self.store.loose_range(term) == 0
    }

    /// `name.{levels}`
    pub fn mk_const(&mut self, name: NameId, levels: &[LevelId]) -> TermId {
        self.budget.add_steps(levels.len());
        let levels = self.store.add_levels(levels);
        self.add_term(Term::Const(name, levels))
    }

    /// `head args…`
    pub fn mk_app(&mut self, head: TermId, args: &[TermId]) -> TermId {
        self.budget.add_steps(args.len());
        args.iter().fold(head, |function, &arg| self.add_term(Term::App(function, arg)))
    }

    /// The head of an application, and its arguments in order.
    #[inline]
    pub fn get_app_spine(&mut self, mut term: TermId) -> (TermId, Terms) {
        let mut args = Terms::new();
        while let Term::App(function, arg) = self.get_term(term) {
            args.push(arg);
            term = function;
        }
        args.reverse();
        self.budget.add_steps(args.len());
        (term, args)
    }

    #[inline(always)]
    pub fn get_app_head(&mut self, term: TermId) -> TermId {
        self.count_arguments(term).0
    }

    /// The head of an application, and the number of its arguments.
    #[inline(always)]
    pub fn count_arguments(&mut self, mut term: TermId) -> (TermId, usize) {
        let mut argument_count = 0;
        while let Term::App(function, _) = self.get_term(term) {
            (term, argument_count) = (function, argument_count + 1);
        }
        self.budget.add_steps(argument_count);
        (term, argument_count)
    }

    /// The arguments of an application, from the last. The caller charges the fuel.
    #[inline]
    pub fn iter_arguments_reversed(&self, mut term: TermId) -> impl Iterator<Item = TermId> {
        std::iter::from_fn(move || {
            let Term::App(function, arg) = self.get_term(term) else { return None };
            term = function;
            Some(arg)
        })
    }
}
