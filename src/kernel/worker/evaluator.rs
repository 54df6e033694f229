//! A small call-by-name evaluator for the worker search. It checks nothing, and erases proofs.

use rustc_hash::FxHashMap;

use crate::syntax::{
    Constant, Constructor, Environment, Kind, Level, LevelId, NameId, Natural, Recursor, Store,
    Term, TermId, descend,
};

/// The operands, which `Term::Local(0)` and `Term::Local(1)` denote. They differ by more than a
/// fuel's offset from each other, from their sum, and from the constants of a definition.
pub const SAMPLES: [u64; 2] = [17, 11];

/// Reduction steps and rebuilt nodes for one search.
const STEP_BUDGET: u32 = 500_000;
/// The nodes of one constant's levels that are instantiated.
const MAX_LEVEL_NODES: u32 = 256;

pub struct Evaluator<'a> {
    pub store: &'a mut Store,
    environment: &'a Environment,
    /// The position of the operation.
    operation: usize,
    nat: TermId,
    zero: NameId,
    successor: NameId,
    remaining_steps: u32,
    normal_forms: FxHashMap<TermId, TermId>,
}

pub fn split_application(store: &Store, mut term: TermId) -> (TermId, Vec<TermId>) {
    let mut arguments = Vec::new();
    while let Term::App(function, argument) = store.term(term) {
        arguments.push(argument);
        term = function;
    }
    arguments.reverse();
    (term, arguments)
}

pub fn build_application(store: &mut Store, head: TermId, arguments: &[TermId]) -> TermId {
    arguments.iter().fold(head, |function, &argument| store.add(Term::App(function, argument)))
}

impl<'a> Evaluator<'a> {
    /// An evaluator for the constant at position `operation`. `None` if `Nat` is not named.
    pub fn new(
        store: &'a mut Store,
        environment: &'a Environment,
        operation: usize,
    ) -> Option<Self> {
        let zero = store.find_path("Nat.zero")?;
        let successor = store.find_path("Nat.succ")?;
        let nat = Term::Const(store.find_path("Nat")?, store.add_levels(&[]));
        Some(Evaluator {
            nat: store.add(nat),
            store,
            environment,
            operation,
            zero,
            successor,
            remaining_steps: STEP_BUDGET,
            normal_forms: FxHashMap::default(),
        })
    }

    /// The operation applied to the first `arity` samples.
    pub fn build_sample_call(&mut self, arity: usize) -> TermId {
        let head = self.build_constant(self.environment.constants()[self.operation].name);
        let operands = [0, 1].map(|index| self.store.add(Term::Local(index)));
        build_application(self.store, head, &operands[..arity])
    }

    pub fn is_operation(&self, name: NameId) -> bool {
        self.environment.position(name) == Some(self.operation)
    }

    fn build_constant(&mut self, name: NameId) -> TermId {
        let levels = self.store.add_levels(&[]);
        self.store.add(Term::Const(name, levels))
    }

    /// The constant at the head `term`, unless it is declared after the operation.
    pub fn find_constant(&self, term: TermId) -> Option<&'a Constant> {
        let Term::Const(name, _) = self.store.term(term) else { return None };
        let position = self.environment.position(name)?;
        (position <= self.operation).then(|| &self.environment.constants()[position])
    }

    pub fn find_constructor(&self, term: TermId) -> Option<Constructor> {
        match self.find_constant(term)?.kind {
            Kind::Constructor(constructor) => Some(constructor),
            _ => None,
        }
    }

    fn spend_step(&mut self) -> Option<()> {
        self.remaining_steps = self.remaining_steps.checked_sub(1)?;
        Some(())
    }

    /// One step of β, δ, ι or `let` at the head of the closed `term`.
    pub fn reduce_head(&mut self, term: TermId) -> Option<TermId> {
        self.spend_step()?;
        let (head, arguments) = split_application(self.store, term);
        let (reduct, consumed) = match self.store.term(head) {
            Term::Lam(..) if !arguments.is_empty() => self.apply_lambda(head, &arguments)?,
            Term::Let { value, body, .. } => (self.instantiate(body, &[value])?, 0),
            Term::Proj { field, value, .. } => {
                (*self.evaluate_fields(value)?.1.get(field as usize)?, 0)
            }
            Term::Const(..) => match &self.find_constant(head)?.kind {
                Kind::Definition(value, _) => (self.instantiate_levels(*value, head)?, 0),
                Kind::Recursor(recursor) => self.apply_recursor(head, recursor, &arguments)?,
                _ => return None,
            },
            _ => return None,
        };
        Some(build_application(self.store, reduct, &arguments[consumed..]))
    }

    /// The reduct, and the number of `arguments` that it consumed.
    fn apply_lambda(&mut self, mut body: TermId, arguments: &[TermId]) -> Option<(TermId, usize)> {
        let mut count = 0;
        while let Term::Lam(_, inner) = self.store.term(body)
            && count < arguments.len()
        {
            (body, count) = (inner, count + 1);
        }
        Some((self.instantiate(body, &arguments[..count])?, count))
    }

    /// The reduct, and the number of `arguments` that it consumed.
    fn apply_recursor(
        &mut self,
        head: TermId,
        recursor: &Recursor,
        arguments: &[TermId],
    ) -> Option<(TermId, usize)> {
        let counts = [recursor.params, recursor.motives, recursor.minors];
        let prefix_length = counts.iter().map(|&count| count as usize).sum::<usize>();
        let major_index = prefix_length + recursor.indices as usize;
        let major = *arguments.get(major_index)?;
        let (index, fields) = match recursor.k {
            true => (0, Vec::new()),
            false if is_accessibility_recursor(recursor) => return None,
            false => self.evaluate_fields(major)?,
        };
        let rule = self.instantiate_levels(recursor.rules.get(index)?.rhs, head)?;
        let rule = build_application(self.store, rule, &arguments[..prefix_length]);
        Some((build_application(self.store, rule, &fields), major_index + 1))
    }

    fn evaluate(&mut self, term: TermId) -> TermId {
        if let Some(&normal_form) = self.normal_forms.get(&term) {
            return normal_form;
        }
        let mut current = term;
        while let Some(reduct) = descend(|| self.reduce_head(current)) {
            current = reduct;
        }
        self.normal_forms.insert(term, current);
        current
    }

    /// The number that a sample or a small literal denotes.
    fn get_number(&self, term: TermId) -> Option<u64> {
        match self.store.term(term) {
            Term::Local(index) => SAMPLES.get(index as usize).copied(),
            Term::Nat(literal) => self.store.nat(literal).try_into().ok(),
            _ => None,
        }
    }

    /// The index of the constructor that `term` evaluates to, and its fields.
    fn evaluate_fields(&mut self, term: TermId) -> Option<(usize, Vec<TermId>)> {
        let value = self.evaluate(term);
        if let Some(number) = self.get_number(value) {
            let Some(predecessor) = number.checked_sub(1) else { return Some((0, Vec::new())) };
            let literal = Term::Nat(self.store.add_nat(&Natural::from(predecessor)));
            return Some((1, vec![self.store.add(literal)]));
        }
        let (head, arguments) = split_application(self.store, value);
        let constructor = self.find_constructor(head)?;
        Some((constructor.index as usize, arguments.get(constructor.params as usize..)?.to_vec()))
    }

    /// The value of `term`, if it is a `Nat`.
    pub fn evaluate_number(&mut self, mut term: TermId) -> Option<u64> {
        let (zero, successor) =
            (self.build_constant(self.zero), self.build_constant(self.successor));
        for successor_count in 0.. {
            self.spend_step()?;
            let value = self.evaluate(term);
            match self.store.term(value) {
                Term::App(head, predecessor) if head == successor => term = predecessor,
                _ if value == zero => return Some(successor_count),
                _ => return self.get_number(value)?.checked_add(successor_count),
            }
        }
        None
    }

    /// `body` with the closed `values` for its loose variables, the last for index 0.
    fn instantiate(&mut self, body: TermId, values: &[TermId]) -> Option<TermId> {
        self.rewrite(body, 0, &mut FxHashMap::default(), &|store, term, depth| match store
            .term(term)
        {
            _ if store.loose_range(term) <= depth => Some(term),
            Term::Var(index) => values.iter().rev().nth((index - depth) as usize).copied(),
            _ => None,
        })
    }

    /// `term`, which belongs to the constant `head`, at the levels of `head`.
    fn instantiate_levels(&mut self, term: TermId, head: TermId) -> Option<TermId> {
        let Term::Const(_, levels) = self.store.term(head) else { return None };
        let params = self.find_constant(head)?.level_params.iter().copied();
        let substitution: FxHashMap<_, _> =
            params.zip(self.store.levels(levels).iter().copied()).collect();
        self.rewrite(term, 0, &mut FxHashMap::default(), &|store, term, _| {
            let mut remaining_nodes = MAX_LEVEL_NODES;
            let mut substitute = |store: &mut Store, level| {
                substitute_level(store, level, &substitution, &mut remaining_nodes)
            };
            let node = match store.term(term) {
                _ if !store.may_have_level_var(term) => return Some(term),
                Term::Sort(level) => Term::Sort(substitute(store, level)),
                Term::Const(name, levels) => {
                    let mut levels = store.levels(levels).to_vec();
                    levels.iter_mut().for_each(|level| *level = substitute(store, *level));
                    Term::Const(name, store.add_levels(&levels))
                }
                _ => return None,
            };
            Some(store.add(node))
        })
    }

    /// `λ (x y : Nat). body`, with those variables for the samples.
    pub fn abstract_samples(&mut self, body: TermId) -> Option<TermId> {
        let body =
            self.rewrite(body, 0, &mut FxHashMap::default(), &|store, term, depth| match store
                .term(term)
            {
                _ if !store.has_local(term) => Some(term),
                Term::Local(index) => Some(store.add(Term::Var((depth + 1).checked_sub(index)?))),
                _ => None,
            })?;
        Some((0..2).fold(body, |body, _| self.store.add(Term::Lam(self.nat, body))))
    }

    /// Replaces each outermost subterm for which `replace` returns a term. `depth` counts binders.
    fn rewrite(
        &mut self,
        term: TermId,
        depth: u32,
        cache: &mut FxHashMap<(TermId, u32), TermId>,
        replace: &impl Fn(&mut Store, TermId, u32) -> Option<TermId>,
    ) -> Option<TermId> {
        self.spend_step()?;
        let cached = cache.get(&(term, depth)).copied();
        if let Some(result) = cached.or_else(|| replace(self.store, term, depth)) {
            return Some(result);
        }
        let node = self.store.term(term).try_map(|child, binders| {
            descend(|| self.rewrite(child, depth + binders, cache, replace)).ok_or(())
        });
        let result = self.store.add(node.ok()?);
        cache.insert((term, depth), result);
        Some(result)
    }
}

/// Whether `recursor` has the shape of `Acc.rec`: one index, and one rule with two fields.
pub fn is_accessibility_recursor(recursor: &Recursor) -> bool {
    recursor.indices == 1 && matches!(*recursor.rules, [rule] if rule.fields == 2)
}

/// Applies `substitution` to the first `remaining_nodes` nodes of `level`.
fn substitute_level(
    store: &mut Store,
    level: LevelId,
    substitution: &FxHashMap<NameId, LevelId>,
    remaining_nodes: &mut u32,
) -> LevelId {
    let Some(remainder) = remaining_nodes.checked_sub(1) else { return level };
    *remaining_nodes = remainder;
    let node = store.level(level);
    let mut substitute = |child| substitute_level(store, child, substitution, remaining_nodes);
    let node = match node {
        Level::Concrete(_) => return level,
        Level::Var(name) => return substitution.get(&name).copied().unwrap_or(level),
        Level::Succ(child) => Level::Succ(substitute(child)),
        Level::Max(left, right) => Level::Max(substitute(left), substitute(right)),
        Level::IMax(left, right) => Level::IMax(substitute(left), substitute(right)),
    };
    store.add_level(node)
}
