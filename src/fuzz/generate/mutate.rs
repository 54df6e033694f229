//! Edits to a complete certificate: mutations, meaning-preserving rewrites and injected errors.

use super::Oracle;
use super::builder::Builder;
use super::editable::{EditableCertificate, Occurrence, get_claim_occurrences};
use super::level::{MAX_LEVEL, evaluate_level};
use super::premises::Goal;
use super::transform::{lift_term, map_free_variables, map_level_leaves, map_levels};
use crate::kernel::Rule;
use crate::syntax::{Fragment, Kind, Level, Term, TermId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mutation {
    UniverseLift(u8),
    TermReplace,
    TypeReplace,
    FreeVariable,
    AppToNonFunction,
    LambdaWrap,
    TermSwap,
    TypeSwap,
    PiBinder,
    LambdaBinder,
    BetaExpand,
    EtaExpand,
    LetExpand,
    Unshare,
}

/// Each mutation with its recipe name in reports.
const MUTATIONS: [(Mutation, &str); 16] = [
    (Mutation::UniverseLift(1), "universe-lift-1"),
    (Mutation::UniverseLift(2), "universe-lift-2"),
    (Mutation::UniverseLift(3), "universe-lift-3"),
    (Mutation::TermReplace, "term-replace"),
    (Mutation::TypeReplace, "type-replace"),
    (Mutation::FreeVariable, "free-variable-inject"),
    (Mutation::AppToNonFunction, "app-to-non-function"),
    (Mutation::LambdaWrap, "lambda-wrap"),
    (Mutation::TermSwap, "term-swap"),
    (Mutation::TypeSwap, "type-swap"),
    (Mutation::PiBinder, "pi-binder-rewrite"),
    (Mutation::LambdaBinder, "lambda-binder-rewrite"),
    (Mutation::BetaExpand, "beta-expand"),
    (Mutation::EtaExpand, "eta-expand"),
    (Mutation::Unshare, "unshare"),
    (Mutation::LetExpand, "let-expand"),
];

impl Mutation {
    /// The mutations whose results stay in `fragment`.
    pub fn list_for_fragment(fragment: Fragment) -> impl Iterator<Item = Mutation> + Clone {
        let mutations = MUTATIONS.iter().map(|entry| entry.0);
        mutations.filter(move |&mutation| match mutation {
            Mutation::LetExpand => fragment != Fragment::Core,
            Mutation::Unshare => fragment != Fragment::Lean,
            _ => true,
        })
    }

    pub fn name(self) -> &'static str {
        MUTATIONS.iter().find(|entry| entry.0 == self).expect("`MUTATIONS` is complete").1
    }

    fn preserves_meaning(self) -> bool {
        self >= Mutation::PiBinder
    }
}

/// A store holds 32-bit indices, so `WIDE_INDEX_BASE + i` represents 2³² + `i`. Both are unbound.
const WIDE_INDEX_BASE: u32 = 4_294_967_000;

/// The de Bruijn index that the stored `index` represents, for writing a case out.
pub fn widen_index(index: u32) -> u64 {
    index.checked_sub(WIDE_INDEX_BASE).map_or(index.into(), |low| (1 << 32) + u64::from(low))
}

impl Builder {
    fn choose_occurrence(
        &mut self,
        occurrences: &[Occurrence],
        predicate: impl Fn(&Self, &Occurrence) -> bool,
    ) -> Option<Occurrence> {
        let candidates: Vec<_> =
            occurrences.iter().filter(|occurrence| predicate(self, occurrence)).collect();
        self.rng.choose_from_iter(candidates.into_iter()).copied()
    }

    /// Applies `mutation` at any depth, and returns the oracle for a certificate that was valid.
    /// `None` if it applies to no subterm.
    pub fn apply_mutation(
        &mut self,
        certificate: &mut EditableCertificate,
        mutation: Mutation,
    ) -> Option<Oracle> {
        let all_occurrences = certificate.list_occurrences(&self.store);
        let claim_occurrences = get_claim_occurrences(&all_occurrences);
        if mutation.preserves_meaning() {
            let edit = self.rewrite_subterm(certificate, claim_occurrences, mutation)?;
            certificate.apply_edits(&mut self.store, &all_occurrences, &[edit]);
            return Some(Oracle::Accept);
        }
        // Declarations may be much larger than the claim, so half of the mutations exclude them.
        let occurrences =
            if self.rng.draw_one_in(2) { &all_occurrences[..] } else { claim_occurrences };
        let is_type_mutation = matches!(mutation, Mutation::TypeReplace | Mutation::TypeSwap);
        let target = self.choose_occurrence(occurrences, |this, node| match mutation {
            Mutation::UniverseLift(_) => match this.get_term(node.term) {
                Term::Const(_, levels) => !this.store.levels(levels).is_empty(),
                term => matches!(term, Term::Sort(_)),
            },
            Mutation::TermReplace | Mutation::TermSwap => !node.is_type_position,
            _ => node.is_type_position || !is_type_mutation,
        })?;
        let (mut oracle, mut edits) = (Oracle::Agree, Vec::new());
        let replacement = match mutation {
            Mutation::UniverseLift(amount) => {
                map_levels(&mut self.store, target.term, &|store, level| {
                    (0..amount).fold(level, |level, _| store.add_level(Level::Succ(level)))
                })
            }
            Mutation::TermReplace | Mutation::TypeReplace => self.generate_replacement(target),
            Mutation::FreeVariable => {
                oracle = Oracle::Reject;
                self.generate_ill_typed_term(Rule::Var, target.depth)
            }
            Mutation::AppToNonFunction => {
                oracle = Oracle::Reject;
                let head = self.generate_sort();
                self.add_term(Term::App(head, target.term))
            }
            Mutation::LambdaWrap => {
                let (domain, body) =
                    (self.generate_sort(), lift_term(&mut self.store, target.term, 1, 0));
                self.make_lambda(domain, body)
            }
            _ => {
                let other = self.choose_occurrence(occurrences, |_, other| {
                    let is_disjoint = other.end <= target.index || target.end <= other.index;
                    is_disjoint
                        && other.term != target.term
                        && other.is_type_position == is_type_mutation
                })?;
                edits.push((other.index, self.move_to_depth(target, other.depth)));
                self.move_to_depth(other, target.depth)
            }
        };
        edits.push((target.index, replacement));
        certificate.apply_edits(&mut self.store, &all_occurrences, &edits);
        Some(oracle)
    }

    /// The term at `source`, re-indexed for `depth` binders with as many variables in scope as
    /// possible.
    fn move_to_depth(&mut self, source: Occurrence, depth: u32) -> TermId {
        let amount = depth.saturating_sub(source.depth);
        map_free_variables(&mut self.store, source.term, 0, &|store, index, inner| {
            let outer = (index - inner).saturating_add(amount).min(depth.saturating_sub(1));
            store.add(Term::Var(inner + outer))
        })
    }

    /// A variable in scope, or a closed well-typed term or type.
    fn generate_replacement(&mut self, occurrence: Occurrence) -> TermId {
        if occurrence.depth > 0 && self.rng.draw_below(3) < 2 {
            let index = self.rng.draw_below(occurrence.depth.min(6));
            return self.make_var(index);
        }
        self.hypotheses.clear();
        self.normal_hypotheses.clear();
        self.expansion_rate = 0;
        let ty = self.generate_type(1);
        let term = if occurrence.is_type_position { ty } else { self.generate_term(ty, 1) };
        self.bind_hypotheses(if occurrence.is_type_position { Term::Pi } else { Term::Lam }, term)
    }

    /// The index of one of `candidates`, and a convertible replacement for its term.
    fn rewrite_subterm(
        &mut self,
        certificate: &mut EditableCertificate,
        candidates: &[Occurrence],
        mutation: Mutation,
    ) -> Option<(usize, TermId)> {
        let occurrence = self.choose_occurrence(candidates, |this, occurrence| {
            let node = this.get_term(occurrence.term);
            // A claim that is a bare universe is not typed, so it must not be wrapped.
            let is_bare_claim = occurrence.parent.is_none()
                && occurrence.is_type_position
                && matches!(node, Term::Sort(_));
            let mut earlier = candidates[..occurrence.index].iter().take(200);
            let is_applicable = match mutation {
                Mutation::PiBinder => matches!(node, Term::Pi(..)),
                Mutation::LambdaBinder | Mutation::EtaExpand => matches!(node, Term::Lam(..)),
                Mutation::Unshare => earlier.any(|other| other.term == occurrence.term),
                _ => true,
            };
            is_applicable && !is_bare_claim && this.is_inferable(occurrence.term)
        })?;
        let (universe0, universe1) = (self.get_universe(0), self.get_universe(1));
        let (lifted, variable) =
            (lift_term(&mut self.store, occurrence.term, 1, 0), self.make_var(0));
        let replacement = match (mutation, self.get_term(occurrence.term)) {
            (Mutation::PiBinder, Term::Pi(a, body)) => Term::Pi(a, self.rebind_variable(a, body)),
            (Mutation::LambdaBinder, Term::Lam(a, body)) => {
                Term::Lam(a, self.rebind_variable(a, body))
            }
            (Mutation::EtaExpand, Term::Lam(a, _)) => {
                Term::Lam(a, self.make_app(lifted, &[variable]))
            }
            (Mutation::LetExpand, Term::App(f, value))
                if let Term::Lam(ty, body) = self.get_term(f) =>
            {
                Term::Let { ty, value, body }
            }
            (Mutation::LetExpand, _) => Term::Let { ty: universe1, value: universe0, body: lifted },
            (Mutation::Unshare, Term::Const(name, levels))
                if let Some(original) =
                    certificate.declarations.iter().flatten().find(|c| c.name == name)
                    && let Kind::Definition(..) = original.kind =>
            {
                let mut copy = original.clone();
                copy.name = self.store.add_component(Some(name), "unshared");
                certificate.declarations.push(vec![copy.clone()]);
                Term::Const(copy.name, levels)
            }
            (Mutation::Unshare, _) => Term::Snd(self.make_pair(universe0, occurrence.term)),
            _ => Term::App(self.make_lambda(universe1, lifted), universe0),
        };
        Some((occurrence.index, self.add_term(replacement)))
    }

    /// The body of a binder, with its variable bound again by a redex.
    fn rebind_variable(&mut self, domain: TermId, body: TermId) -> TermId {
        let (domain, body) =
            (lift_term(&mut self.store, domain, 1, 0), lift_term(&mut self.store, body, 1, 1));
        let (function, variable) = (self.make_lambda(domain, body), self.make_var(0));
        self.add_term(Term::App(function, variable))
    }

    /// A certificate with one unbound index, which a kernel that truncates indices accepts.
    pub fn generate_large_index_case(&mut self) -> EditableCertificate {
        let ty = self.generate_type(0);
        let bound = self.make_local(ty);
        let offset = self.rng.choose(&[1 << 8, 1 << 16, 1 << 31, WIDE_INDEX_BASE, WIDE_INDEX_BASE]);
        let mut locals = vec![bound];
        for _ in 0..self.rng.draw_below(3) {
            let other = self.generate_sort();
            locals.push(self.make_local(other));
        }
        let unbound = self.make_var(offset + locals.len() as u32 - 1);
        let (term, ty) = self.bind_typed(&locals, unbound, ty);
        self.close_goal(Goal(term, Some(ty)))
    }

    /// A small term that `rule` rejects under `depth` binders.
    fn generate_ill_typed_term(&mut self, rule: Rule, depth: u32) -> TermId {
        let universe0 = self.get_universe(0);
        let term = match rule {
            Rule::Var => Term::Var(depth + self.rng.choose(&[0, 0, 0, 1, 2, 256, 65536])),
            Rule::Universe => {
                let excess = self.rng.choose(&[0, 0, 1]);
                return self.generate_large_universe(MAX_LEVEL + excess);
            }
            Rule::Fst => Term::Fst(universe0),
            _ => Term::App(universe0, universe0),
        };
        self.add_term(term)
    }

    /// Injects a term that `rejecting_rule` rejects where reduction discards it, so that only
    /// typing finds it. Its parent is a node that `parent_rule` types, if there is one.
    pub fn inject_error(
        &mut self,
        certificate: &mut EditableCertificate,
        rejecting_rule: Rule,
        parent_rule: Option<Rule>,
    ) {
        let occurrences = certificate.list_occurrences(&self.store);
        let has_parent_rule = |_: &Self, occurrence: &Occurrence| {
            parent_rule == occurrence.parent.map(|(node, _)| Rule::of(node))
        };
        let occurrence =
            parent_rule.and_then(|_| self.choose_occurrence(&occurrences, has_parent_rule));
        let occurrence =
            occurrence.unwrap_or_else(|| self.rng.choose(get_claim_occurrences(&occurrences)));
        let error = self.generate_ill_typed_term(rejecting_rule, occurrence.depth);
        let (pair, project): (_, fn(TermId) -> Term) = match self.rng.draw_one_in(2) {
            true => (Term::Pair(error, occurrence.term), Term::Snd),
            false => (Term::Pair(occurrence.term, error), Term::Fst),
        };
        let pair = self.add_term(pair);
        let replacement = self.add_term(project(pair));
        certificate.apply_edits(&mut self.store, &occurrences, &[(occurrence.index, replacement)]);
    }

    /// Raises every level of a core certificate without level variables by the same amount, which
    /// preserves its verdict, so that the highest typed universe is the last that has a type.
    pub fn raise_levels_to_max(&mut self, certificate: &mut EditableCertificate) {
        let is_bare_claim = matches!(self.get_term(certificate.claim), Term::Sort(_));
        let mut highest = 1;
        let typed_claim = (!is_bare_claim).then_some(certificate.claim);
        self.store.walk([certificate.term].into_iter().chain(typed_claim), |id| {
            if let Term::Sort(level) = self.get_term(id) {
                highest = highest.max(evaluate_level(&self.store, level)[0]);
            }
        });
        for root in certificate.list_roots_mut() {
            *root = map_levels(&mut self.store, *root, &|store, level| {
                map_level_leaves(store, level, &|store, leaf| match store.level(leaf) {
                    Level::Concrete(n) => store.add_level(Level::Concrete(n + MAX_LEVEL - highest)),
                    _ => leaf,
                })
            });
        }
    }
}
