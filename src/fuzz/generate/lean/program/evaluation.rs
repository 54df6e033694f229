//! The model evaluator: normal-order reduction by substitution, with limits on steps and size.
//!
//! A normal form has `Nat` literals for closed numbers, no string literal, and one level for each
//! class of equal levels. It is not η-expanded.

use rustc_hash::FxHashMap;

use super::{Attempt, Discarded, ProgramBuilder};
use crate::fuzz::generate::builder::Locals;
use crate::fuzz::generate::full::{compute_operation, is_native_operation, is_predicate};
use crate::fuzz::generate::level::evaluate_level;
use crate::fuzz::generate::transform::substitute_telescope;
use crate::syntax::natural::Natural;
use crate::syntax::{
    Inductive, Kind, Level, LevelId, LevelsId, NameId, QuotientPart, Recursor, Term, TermId,
    descend,
};

const MAX_REDUCT_NODES: u32 = 6000;
const MAX_NORMAL_NODES: u32 = 500;

/// A kernel may compute in unary if an operand has a free variable, so results stay small.
const MAX_NUMBER: u8 = 40;

#[derive(Default)]
pub struct Cache {
    head_forms: FxHashMap<TermId, TermId>,
    normal_forms: FxHashMap<TermId, TermId>,
    /// The type, value or rule of a constant at a list of levels.
    instances: FxHashMap<(TermId, NameId, LevelsId), TermId>,
    /// By term index, and 0 where it is not computed.
    node_counts: Vec<u32>,
}

impl ProgramBuilder<'_> {
    /// The size of `id` as a tree.
    pub(super) fn count_nodes(&mut self, id: TermId) -> u32 {
        if let Some(&count @ 1..) = self.cache.node_counts.get(id.index()) {
            return count;
        }
        let (mut children, mut count) = (Locals::new(), 1u32);
        self.builder.store.children(self.builder.get_term(id), |child, _| children.push(child));
        for child in children {
            count = count.saturating_add(self.count_nodes(child));
        }
        self.cache.node_counts.resize(self.builder.store.term_count(), 0);
        self.cache.node_counts[id.index()] = count;
        count
    }

    /// `term`, if it has at most `max_nodes` nodes.
    pub(super) fn limit_size(&mut self, term: TermId, max_nodes: u32) -> Attempt<TermId> {
        if self.count_nodes(term) <= max_nodes { Ok(term) } else { Err(Discarded) }
    }

    /// `body` with `values` for the variables of as many enclosing binders, outermost first.
    pub(super) fn substitute_values(&mut self, body: TermId, values: &[TermId]) -> Attempt<TermId> {
        let term = substitute_telescope(&mut self.builder.store, body, values);
        self.limit_size(term, MAX_REDUCT_NODES)
    }

    /// The number of leading λs of `term`, up to `max_count`, and the term under them.
    pub(super) fn strip_lambdas(&self, mut term: TermId, max_count: usize) -> (usize, TermId) {
        for count in 0..max_count {
            let Term::Lam(_, body) = self.builder.get_term(term) else { return (count, term) };
            term = body;
        }
        (max_count, term)
    }

    /// `term`, which is part of the declaration of `name`, at `levels`.
    pub(super) fn instantiate_constant(
        &mut self,
        term: TermId,
        name: NameId,
        levels: LevelsId,
    ) -> TermId {
        *self.cache.instances.entry((term, name, levels)).or_insert_with(|| {
            let names = self.builder.get_constant(name).level_params.clone();
            let levels = self.builder.store.levels(levels).to_vec();
            self.builder.instantiate_levels(term, &names, &levels)
        })
    }

    /// `imax a b`, if no kernel of the edition needs it written as it is.
    pub(super) fn simplify_imax(&mut self, a: LevelId, b: LevelId) -> Attempt<LevelId> {
        let is_decided = self.builder.is_imax_decided(a, b);
        is_decided.then(|| self.builder.make_imax(a, b)).ok_or(Discarded)
    }

    fn normalize_level(&mut self, level: LevelId) -> LevelId {
        let values = evaluate_level(&self.builder.store, level);
        if values[0] == values[8] {
            return self.builder.make_numeral(values[0]);
        }
        let is_equal = |other: &&LevelId| self.builder.is_level_equal(level, **other);
        if let Some(&representative) = self.levels.iter().find(is_equal) {
            return representative;
        }
        let simplified = match self.builder.store.level(level) {
            Level::Concrete(_) | Level::Var(_) => level,
            Level::Succ(a) => {
                let a = self.normalize_level(a);
                self.builder.make_succ(a)
            }
            node @ (Level::Max(a, b) | Level::IMax(a, b)) => {
                let (a, b) = (self.normalize_level(a), self.normalize_level(b));
                match node {
                    Level::Max(..) => self.builder.make_max(a, b),
                    _ => self.builder.make_imax(a, b),
                }
            }
        };
        *self.levels.push_mut(simplified)
    }

    pub(super) fn normalize_term(&mut self, id: TermId) -> Attempt<TermId> {
        if let Some(&normal) = self.cache.normal_forms.get(&id) {
            return Ok(normal);
        }
        let head_form = self.reduce_head(id)?;
        let normal = descend(|| self.normalize_children(head_form))?;
        self.limit_size(normal, MAX_NORMAL_NODES)?;
        self.cache.normal_forms.extend([(id, normal), (normal, normal)]);
        Ok(normal)
    }

    fn normalize_children(&mut self, head_form: TermId) -> Attempt<TermId> {
        let term = match self.builder.get_term(head_form) {
            Term::Sort(level) => Term::Sort(self.normalize_level(level)),
            Term::Const(..) if self.is_constant(head_form, "Nat.zero") => {
                return Ok(self.builder.make_nat_literal(0));
            }
            Term::Const(name, levels) => {
                let mut levels = self.builder.store.levels(levels).to_vec();
                levels.iter_mut().for_each(|level| *level = self.normalize_level(*level));
                Term::Const(name, self.builder.store.add_levels(&levels))
            }
            term => term.try_map(|child, _| self.normalize_term(child))?,
        };
        Ok(match term {
            Term::App(function, argument)
                if let Some(number) = self.get_number(argument)
                    && self.is_constant(function, "Nat.succ") =>
            {
                self.make_number(&(number + 1u8))
            }
            _ => self.builder.add_term(term),
        })
    }

    pub(super) fn is_constant(&self, term: TermId, path: &str) -> bool {
        matches!(self.builder.get_term(term), Term::Const(name, _)
            if self.builder.store.find_path(path) == Some(name))
    }

    fn get_number(&self, term: TermId) -> Option<Natural> {
        let Term::Nat(id) = self.builder.get_term(term) else { return None };
        Some(self.builder.store.nat(id).clone())
    }

    fn make_number(&mut self, number: &Natural) -> TermId {
        let id = self.builder.store.add_nat(number);
        self.builder.add_term(Term::Nat(id))
    }

    /// `term` as an application of a constructor, if it is a `Nat` literal.
    pub(super) fn expand_number(&mut self, term: TermId) -> TermId {
        match self.get_number(term) {
            None => term,
            Some(number) if number.is_zero() => self.builder.build_term("Nat.zero", &[]),
            Some(number) => {
                let predecessor = self.make_number(&(number - 1u8));
                self.builder.build_term("Nat.succ $0", &[predecessor])
            }
        }
    }

    fn reduce_head(&mut self, id: TermId) -> Attempt<TermId> {
        let mut term = id;
        while !self.cache.head_forms.contains_key(&term)
            && let Some(reduct) = descend(|| self.step_head(term))?
        {
            self.fuel = self.fuel.checked_sub(1).ok_or(Discarded)?;
            term = reduct;
        }
        let head_form = *self.cache.head_forms.entry(term).or_insert(term);
        self.cache.head_forms.insert(id, head_form);
        Ok(head_form)
    }

    fn step_head(&mut self, term: TermId) -> Attempt<Option<TermId>> {
        let (head, arguments) = self.builder.split_app(term);
        let step = match self.builder.get_term(head) {
            Term::Lam(..) if !arguments.is_empty() => {
                let (count, body) = self.strip_lambdas(head, arguments.len());
                Some((self.substitute_values(body, &arguments[..count])?, count))
            }
            Term::Let { value, body, .. } => Some((self.substitute_values(body, &[value])?, 0)),
            Term::Local(_) => self.let_values.get(&head).map(|&value| (value, 0)),
            Term::Str(text) => {
                let code_points =
                    Vec::from_iter(self.builder.store.text(text).chars().map(u32::from));
                let list = self.builder.make_char_list(&code_points);
                Some((self.builder.build_term("String.ofList $0", &[list]), 0))
            }
            Term::Proj { field, value, .. } => {
                self.reduce_to_constructor(value)?.map(|(_, fields)| (fields[field as usize], 0))
            }
            Term::Const(name, levels) => self.step_constant(name, levels, &arguments)?,
            _ => None,
        };
        Ok(step.map(|(reduct, count)| self.builder.make_app(reduct, &arguments[count..])))
    }

    /// The reduct of a constant with some of its `arguments`, and their number.
    fn step_constant(
        &mut self,
        name: NameId,
        levels: LevelsId,
        arguments: &[TermId],
    ) -> Attempt<Option<(TermId, usize)>> {
        match &self.builder.get_constant(name).kind {
            &Kind::Definition(value, _) => {
                Ok(Some(match self.compute_natively(name, arguments)? {
                    Some(result) => (result, arguments.len()),
                    None => (self.instantiate_constant(value, name, levels), 0),
                }))
            }
            Kind::Quotient(QuotientPart::Lift) if arguments.len() > 5 => {
                let major = self.reduce_head(arguments[5])?;
                let (head, operands) = self.builder.split_app(major);
                let is_class = self.is_constant(head, "Quot.mk");
                Ok(is_class.then(|| (self.builder.make_app(arguments[3], &operands[2..]), 6)))
            }
            Kind::Recursor(info) => {
                let info = info.clone();
                let prefix_length = (info.params + info.motives + info.minors) as usize;
                let count = prefix_length + info.indices as usize + 1;
                let Some(arguments) = arguments.get(..count) else { return Ok(None) };
                Ok(self.select_rule(&info, arguments)?.map(|(rhs, fields)| {
                    let rhs = self.instantiate_constant(rhs, name, levels);
                    let operands = [&arguments[..prefix_length], &fields].concat();
                    (self.builder.make_app(rhs, &operands), count)
                }))
            }
            _ => Ok(None),
        }
    }

    /// The value of `name`, if it is a native operation and `arguments` are all its operands.
    fn compute_natively(&mut self, name: NameId, arguments: &[TermId]) -> Attempt<Option<TermId>> {
        let path = self.builder.store.path(name);
        if !is_native_operation(&path) || arguments.len() != 2 - usize::from(path == "Nat.log2") {
            return Ok(None);
        }
        let mut operands = [Natural::ZERO; 2];
        for (operand, &argument) in operands.iter_mut().zip(arguments) {
            let normal = self.normalize_term(argument)?;
            let Some(number) = self.get_number(normal) else { return Ok(None) };
            *operand = number;
        }
        let result = compute_operation(&path, &operands[0], &operands[1]);
        Ok(Some(match is_predicate(&path) {
            true if result.is_one() => self.builder.build_term("Bool.true", &[]),
            true => self.builder.build_term("Bool.false", &[]),
            false if result > MAX_NUMBER.into() => return Err(Discarded),
            false => self.make_number(&result),
        }))
    }

    /// The rule for the last of `arguments`, which is the major premise, and its fields.
    fn select_rule(
        &mut self,
        info: &Recursor,
        arguments: &[TermId],
    ) -> Attempt<Option<(TermId, Locals)>> {
        let (major, first_rule) = (arguments[arguments.len() - 1], info.rules[0]);
        if info.k {
            return Ok(self.is_reflexive(arguments)?.then(|| (first_rule.rhs, Locals::new())));
        }
        if let Some((constructor, fields)) = self.reduce_to_constructor(major)? {
            let rule = info.rules.iter().find(|rule| rule.constructor == constructor);
            return Ok(rule.map(|rule| (rule.rhs, fields)));
        }
        let structure = info.all[0];
        Ok(self.is_structure(structure).then(|| {
            let project = |field| self.builder.make_proj(structure, field, major);
            (first_rule.rhs, (0..first_rule.fields).map(project).collect())
        }))
    }

    /// Whether K-Axiom-K applies to `Eq.rec` with `arguments`. Unequal normal forms can be
    /// convertible, so they are accepted only as atoms of type `Nat`.
    fn is_reflexive(&mut self, arguments: &[TermId]) -> Attempt<bool> {
        let [ty, left, right] = [0, 1, 4].map(|index| self.normalize_term(arguments[index]));
        let (ty, sides) = (ty?, [left?, right?]);
        let are_atoms = sides.iter().all(|&side| self.count_nodes(side) == 1);
        let is_decided = sides[0] == sides[1] || are_atoms && self.is_constant(ty, "Nat");
        if is_decided { Ok(sides[0] == sides[1]) } else { Err(Discarded) }
    }

    /// The constructor that `term` reduces to, and its fields.
    fn reduce_to_constructor(&mut self, term: TermId) -> Attempt<Option<(NameId, Locals)>> {
        let term = self.reduce_head(term)?;
        let term = self.expand_number(term);
        Ok(self.builder.split_constructor(term))
    }

    pub(super) fn find_inductive(&self, name: NameId) -> Option<&Inductive> {
        match &self.builder.get_constant(name).kind {
            Kind::Inductive(info) => Some(info),
            _ => None,
        }
    }

    pub(super) fn has_projections(&self, name: NameId) -> bool {
        self.find_inductive(name)
            .is_some_and(|info| info.constructors.len() == 1 && info.indices == 0)
    }

    /// Whether K-Struct-Eta applies to the type `name`.
    pub(super) fn is_structure(&self, name: NameId) -> bool {
        self.has_projections(name) && self.find_inductive(name).is_some_and(|info| !info.recursive)
    }
}
