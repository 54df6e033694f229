//! Copying a certificate to another store, and computing its metrics.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::editable::{EditableCertificate, list_terms_mut};
use super::rng::mix_hash;
use super::transform::map_operands;
use crate::kernel::Rule;
use crate::syntax::{
    Certificate, Constant, Environment, Features, Kind, Level, LevelId, Name, NameId, Refutation,
    Step, Store, Term, TermId, descend,
};

/// The size, hash and rules of a term or certificate, independent of its store.
#[derive(Clone, Copy, Debug, Default)]
pub struct Metrics {
    /// Term nodes, with shared ones counted at each use.
    pub nodes: u64,
    /// The tie-breaker for equal `nodes`: lower for simpler levels and smaller indices.
    pub complexity: u64,
    pub hash: u64,
    /// The rules that type its nodes and declarations, as a bit set.
    rules: u64,
}

impl Metrics {
    pub fn uses_rule(&self, rule: Rule) -> bool {
        self.rules & 1 << rule as u8 != 0
    }

    fn add_rule(&mut self, rule: Rule) {
        self.rules |= 1 << rule as u8;
    }

    fn add_child(&mut self, child: Metrics) {
        self.nodes = self.nodes.saturating_add(child.nodes);
        self.complexity = self.complexity.saturating_add(child.complexity);
        self.hash = mix_hash(self.hash, child.hash);
        self.rules |= child.rules;
    }
}

/// Its caches are cleared for each copy, and kept only to reuse their allocations.
#[derive(Default)]
pub struct Copier {
    terms: FxHashMap<TermId, (TermId, Metrics)>,
    levels: FxHashMap<LevelId, (LevelId, u64)>,
    names: FxHashMap<NameId, (NameId, u64)>,
}

struct CopyPass<'a> {
    cache: &'a mut Copier,
    from: &'a Store,
    to: &'a mut Store,
}

impl Copier {
    pub fn copy_editable(
        &mut self,
        from: &Store,
        mut certificate: EditableCertificate,
        to: &mut Store,
    ) -> (EditableCertificate, Metrics) {
        self.terms.clear();
        self.levels.clear();
        self.names.clear();
        let mut pass = CopyPass { cache: self, from, to };
        let mut total = Metrics { hash: certificate.theory as u64, ..Metrics::default() };
        total.add_rule(Rule::Claim);
        for root in [&mut certificate.term, &mut certificate.claim] {
            pass.copy_root(root, &mut total);
        }
        for constant in certificate.declarations.iter_mut().flatten() {
            pass.copy_constant(constant, &mut total);
        }
        (certificate, total)
    }

    pub fn copy_certificate(
        &mut self,
        from: &Store,
        certificate: EditableCertificate,
        to: &mut Store,
    ) -> (Certificate, Metrics) {
        let (EditableCertificate { theory, declarations, term, claim }, metrics) =
            self.copy_editable(from, certificate, to);
        let mut environment = Environment::new(theory);
        declarations.into_iter().for_each(|constants| environment.declare(constants));
        (Certificate { environment, term, claimed_type: claim }, metrics)
    }
}

fn compute_hash(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Unlike `Hash` for `Refutation`, this reads every clause and hint.
fn hash_refutation(refutation: &Refutation) -> u64 {
    let hash_step = |step: &Step| match step {
        Step::Derive { clause, hints } => compute_hash((clause, hints)),
        Step::Delete(clauses) => compute_hash(clauses),
        Step::Rat(step) => {
            let candidates = step.candidates.iter().map(|c| compute_hash((c.clause, &c.hints)));
            candidates.fold(!compute_hash((&step.clause, &step.hints)), mix_hash)
        }
    };
    refutation.steps.iter().map(hash_step).fold(compute_hash(&refutation.inputs), mix_hash)
}

fn compute_level_weight(store: &Store, level: LevelId) -> u64 {
    match store.level(level) {
        Level::Concrete(n) => n.min(2),
        Level::Var(_) => 3,
        Level::Succ(a) => 2 + compute_level_weight(store, a),
        Level::Max(a, b) | Level::IMax(a, b) => {
            2 + compute_level_weight(store, a) + compute_level_weight(store, b)
        }
    }
}

impl CopyPass<'_> {
    fn copy_root(&mut self, root: &mut TermId, total: &mut Metrics) {
        let (id, metrics) = self.copy_term(*root, 0);
        *root = id;
        total.add_child(metrics);
    }

    fn copy_constant(&mut self, constant: &mut Constant, total: &mut Metrics) {
        list_terms_mut(constant).for_each(|root| self.copy_root(root, total));
        total.add_rule(Rule::Declaration);
        let mut names: Vec<&mut NameId> = vec![&mut constant.name];
        names.extend(&mut constant.level_params);
        let kind_hash = match &mut constant.kind {
            Kind::Inductive(info) => {
                total.add_rule(Rule::Inductive);
                names.extend(info.all.iter_mut().chain(&mut info.constructors));
                if info.features != Features::default() {
                    total.add_rule(Rule::FeatureFlags);
                }
                let flags = (info.recursive, info.reflexive, info.features);
                compute_hash((info.params, info.indices, info.nested, flags))
            }
            Kind::Constructor(info) => {
                names.push(&mut info.inductive);
                compute_hash((info.index, info.params, info.fields))
            }
            Kind::Recursor(info) => {
                total.add_rule(Rule::Recursor);
                names.extend(&mut info.all);
                names.extend(info.rules.iter_mut().map(|rule| &mut rule.constructor));
                compute_hash((info.params, info.indices, info.motives, info.minors, info.k))
            }
            other => compute_hash(std::mem::discriminant(other)),
        };
        total.hash = mix_hash(total.hash, kind_hash);
        for name in names {
            *name = self.copy_name(*name, &mut total.hash);
        }
    }

    fn copy_term(&mut self, id: TermId, depth: u32) -> (TermId, Metrics) {
        if let Some(&cached) = self.cache.terms.get(&id) {
            return cached;
        }
        let term = self.from.term(id);
        let complexity = match term {
            Term::Var(index) => index.into(),
            Term::Sort(level) => compute_level_weight(self.from, level),
            _ => 0,
        };
        let mut node_metrics =
            Metrics { nodes: 1, complexity, hash: Rule::of(term) as u64, rules: 0 };
        node_metrics.add_rule(Rule::of(term));
        let term = self.copy_payload(term, &mut node_metrics.hash);
        let mut copy_child = |pass: &mut Self, id| {
            let mut visit = || pass.copy_term(id, depth + 1);
            let (id, metrics) = if depth % 32 == 31 { descend(visit) } else { visit() };
            node_metrics.add_child(metrics);
            id
        };
        let term = match term {
            Term::Replay(replay) => {
                let mut replay = self.from.replay(replay).clone();
                for id in replay.atoms.iter_mut().chain(&mut replay.proofs) {
                    *id = copy_child(self, *id);
                }
                Term::Replay(self.to.add_replay(&replay))
            }
            _ => term.map(|id, _| copy_child(self, id)),
        };
        let copied = (self.to.add(term), node_metrics);
        self.cache.terms.insert(id, copied);
        copied
    }

    /// Copies the fields of `term` that are not terms, and mixes them into `hash`.
    fn copy_payload(&mut self, term: Term, hash: &mut u64) -> Term {
        let from = self.from;
        let (term, payload_hash) = match term {
            Term::Var(index) => (term, index.into()),
            // Only a declaration with an injected error has an unbound local.
            Term::Local(_) => (Term::Var(1 << 16), 0),
            Term::Sort(level) => (Term::Sort(self.copy_level(level, hash)), 0),
            Term::Const(name, levels) => {
                let levels: Vec<_> =
                    from.levels(levels).iter().map(|&l| self.copy_level(l, hash)).collect();
                (Term::Const(self.copy_name(name, hash), self.to.add_levels(&levels)), 0)
            }
            Term::Proj { structure, field, value } => (
                Term::Proj { structure: self.copy_name(structure, hash), field, value },
                field.into(),
            ),
            Term::Nat(nat) => {
                (Term::Nat(self.to.add_nat(from.nat(nat))), compute_hash(from.nat(nat)))
            }
            Term::Str(text) => {
                (Term::Str(self.to.add_text(from.text(text))), compute_hash(from.text(text)))
            }
            Term::Bytes(bytes) => {
                (Term::Bytes(self.to.add_bytes(from.bytes(bytes))), compute_hash(from.bytes(bytes)))
            }
            Term::Replay(replay) => (term, hash_refutation(&from.replay(replay).refutation)),
            _ => return term,
        };
        *hash = mix_hash(*hash, payload_hash);
        term
    }

    fn copy_level(&mut self, id: LevelId, hash: &mut u64) -> LevelId {
        let (copy, level_hash) = self.cache.levels.get(&id).copied().unwrap_or_else(|| {
            let level = self.from.level(id);
            let mut level_hash = compute_hash(std::mem::discriminant(&level));
            let level = match level {
                Level::Var(name) => Level::Var(self.copy_name(name, &mut level_hash)),
                Level::Concrete(n) => {
                    level_hash = mix_hash(level_hash, n);
                    level
                }
                _ => map_operands(level, |id| descend(|| self.copy_level(id, &mut level_hash))),
            };
            let copied = (self.to.add_level(level), level_hash);
            self.cache.levels.insert(id, copied);
            copied
        });
        *hash = mix_hash(*hash, level_hash);
        copy
    }

    fn copy_name(&mut self, id: NameId, hash: &mut u64) -> NameId {
        let (copy, name_hash) = self.cache.names.get(&id).copied().unwrap_or_else(|| {
            let (from, mut name_hash) = (self.from, 0);
            let mut copy_prefix = |pass: &mut Self, id: Option<_>| {
                descend(|| id.map(|id| pass.copy_name(id, &mut name_hash)))
            };
            let (name, component_hash) = match from.name(id) {
                Name::Anonymous => (Name::Anonymous, 0),
                Name::Scope(text) => (Name::Scope(self.to.add_text(from.text(text))), 0),
                Name::Num(prefix, number) => (Name::Num(copy_prefix(self, prefix), number), number),
                Name::Str(prefix, text) => {
                    let (prefix, text) = (copy_prefix(self, prefix), from.text(text));
                    (Name::Str(prefix, self.to.add_text(text)), compute_hash(text))
                }
            };
            let copied = (self.to.add_name(name), mix_hash(name_hash, component_hash));
            self.cache.names.insert(id, copied);
            copied
        });
        *hash = mix_hash(*hash, name_hash);
        copy
    }
}
