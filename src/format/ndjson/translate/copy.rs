//! Copying a certificate to a store of its own, in which two nodes differ only if their lines in an
//! export do. lean4export never repeats a node, and some readers rely on that.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::prelude::NAMESPACE;
use super::{MAX_LEVEL_NUMERAL, Result, TranslationError};
use crate::syntax::{
    Certificate, Constant, Environment, Hint, Kind, Level, LevelId, Name, NameId, Store, Term,
    TermId, Theory, descend,
};

pub struct Copier<'a> {
    source: &'a Store,
    pub target: Store,
    theory: Theory,
    terms: FxHashMap<TermId, TermId>,
    levels: FxHashMap<LevelId, LevelId>,
    /// The level variables that were copied, in order.
    level_variables: IndexSet<NameId>,
    /// Transpositions of level variables, which are applied in order.
    level_swaps: Vec<[NameId; 2]>,
    pub needs_elaboration: bool,
}

/// Whether Lean lacks this term constructor, and the prelude provides it.
pub fn needs_prelude(term: Term) -> bool {
    use Term::{Fst, Id, J, Pair, Refine, Refl, Sigma, Snd};
    matches!(
        term,
        Sigma(..) | Refine(..) | Pair(..) | Fst(_) | Snd(_) | Id { .. } | Refl(_) | J { .. }
    )
}

/// Adds `level`. The successor of a numeral is a numeral.
pub fn add_canonical_level(store: &mut Store, level: Level) -> Result<LevelId> {
    match level {
        Level::Succ(operand) if let Level::Concrete(numeral) = store.level(operand) => {
            add_canonical_level(store, Level::Concrete(numeral + 1))
        }
        Level::Concrete(numeral) if numeral > MAX_LEVEL_NUMERAL => {
            Err(TranslationError::LevelTooLarge(numeral))
        }
        _ => Ok(store.add_level(level)),
    }
}

/// Adds `term`, with `name` if it is a binder that has one.
pub fn add_with_name(store: &mut Store, term: Term, name: Option<NameId>) -> TermId {
    match name {
        Some(name) => store.add_named(term, name),
        None => store.add(term),
    }
}

impl<'a> Copier<'a> {
    pub fn new(source: &'a Store, target: Store, theory: Theory) -> Self {
        let (terms, levels, level_variables, level_swaps) = Default::default();
        Copier {
            source,
            target,
            theory,
            terms,
            levels,
            level_variables,
            level_swaps,
            needs_elaboration: false,
        }
    }

    /// The declarations, then the claim as the definition `name` over its level variables.
    pub fn copy_certificate(
        &mut self,
        certificate: &Certificate,
        name: NameId,
    ) -> Result<Environment> {
        let ty = self.copy_term(certificate.claimed_type)?;
        let kind = Kind::Definition(self.copy_term(certificate.term)?, Hint::Opaque);
        let level_params = self.level_variables.iter().copied().collect();
        let mut environment = Environment::new(self.theory);
        for constants in certificate.environment.declarations() {
            let copies =
                constants.iter().map(|constant| self.copy_renamed(constant, &constants[0]));
            environment.declare(copies.collect::<Result<Vec<_>>>()?);
        }
        environment.declare([Constant { name, level_params, ty, kind }]);
        Ok(environment)
    }

    /// Copies a constant whose declaration begins with `first`. The level parameters that Lean's
    /// kernel names itself get those names, since kernels compare them. Exchanging two names
    /// throughout a constant changes no verdict.
    fn copy_renamed(&mut self, constant: &Constant, first: &Constant) -> Result<Constant> {
        let params = Vec::from_iter(constant.level_params.iter().map(|&name| self.copy_name(name)));
        for (&param, expected) in params.iter().zip(self.list_generated_params(constant, first)) {
            let actual = self.swap_level_name(param);
            self.level_swaps.extend((actual != expected).then_some([actual, expected]));
        }
        if self.level_swaps.is_empty() {
            return self.copy_constant(constant);
        }
        let memo_tables = (std::mem::take(&mut self.terms), std::mem::take(&mut self.levels));
        let mut copy = self.copy_constant(constant)?;
        copy.level_params.iter_mut().for_each(|name| *name = self.swap_level_name(*name));
        (self.terms, self.levels) = memo_tables;
        self.level_swaps.clear();
        Ok(copy)
    }

    /// Lean's names for the leading level parameters of a quotient constant or a recursor.
    fn list_generated_params(&mut self, constant: &Constant, first: &Constant) -> Vec<NameId> {
        match (&constant.kind, &constant.level_params[..]) {
            (Kind::Quotient(_), _) => Vec::from(["u", "v"].map(|name| self.target.add_path(name))),
            (Kind::Recursor(_), [motive_level, ..])
                if !first.level_params.contains(motive_level) =>
            {
                let block_params = IndexSet::<_>::from_iter(
                    first.level_params.iter().map(|&name| self.copy_name(name)),
                );
                let candidates = std::iter::once("u".into()).chain((1..).map(|n| format!("u_{n}")));
                let mut names = candidates.map(|name: String| self.target.add_path(&name));
                Vec::from_iter(names.find(|name| !block_params.contains(name)))
            }
            _ => Vec::new(),
        }
    }

    fn swap_level_name(&self, name: NameId) -> NameId {
        self.level_swaps.iter().fold(name, |name, &[a, b]| match name {
            _ if name == a => b,
            _ if name == b => a,
            _ => name,
        })
    }

    fn copy_constant(&mut self, constant: &Constant) -> Result<Constant> {
        let mut copy = constant.clone();
        let mut names = vec![&mut copy.name];
        names.extend(&mut copy.level_params);
        copy.ty = self.copy_term(copy.ty)?;
        match &mut copy.kind {
            Kind::Axiom | Kind::Quotient(_) => {}
            Kind::Definition(value, _) | Kind::Theorem(value) | Kind::Opaque(value) => {
                *value = self.copy_term(*value)?
            }
            Kind::Inductive(info) => {
                names.extend(info.all.iter_mut().chain(&mut info.constructors))
            }
            Kind::Constructor(info) => names.push(&mut info.inductive),
            Kind::Recursor(info) => {
                names.extend(&mut info.all);
                for rule in &mut info.rules {
                    rule.rhs = self.copy_term(rule.rhs)?;
                    names.push(&mut rule.constructor);
                }
            }
        }
        names.into_iter().for_each(|name| *name = self.copy_name(*name));
        Ok(copy)
    }

    /// A first component that is [`NAMESPACE`], with any number of primes, gets one more prime.
    fn copy_name(&mut self, id: NameId) -> NameId {
        let name = self.source.name(id);
        let prefix = name.get_prefix().filter(|&id| self.source.name(id) != Name::Anonymous);
        let prefix = prefix.map(|prefix| descend(|| self.copy_name(prefix)));
        match name {
            Name::Anonymous => self.target.add_name(name),
            Name::Num(_, number) => self.target.add_name(Name::Num(prefix, number)),
            Name::Str(_, text) | Name::Scope(text) => match self.source.text(text) {
                text if prefix.is_none() && text.trim_end_matches('\'') == NAMESPACE => {
                    self.target.add_component(None, &format!("{text}'"))
                }
                text => self.target.add_component(prefix, text),
            },
        }
    }

    fn copy_level(&mut self, id: LevelId) -> Result<LevelId> {
        if let Some(&copy) = self.levels.get(&id) {
            return Ok(copy);
        }
        let level = descend(|| {
            Ok(match self.source.level(id) {
                level @ Level::Concrete(_) => level,
                Level::Var(name) => {
                    let name = self.copy_name(name);
                    self.level_variables.insert(name);
                    Level::Var(self.swap_level_name(name))
                }
                Level::Succ(operand) => Level::Succ(self.copy_level(operand)?),
                Level::Max(a, b) => Level::Max(self.copy_level(a)?, self.copy_level(b)?),
                Level::IMax(a, b) => Level::IMax(self.copy_level(a)?, self.copy_level(b)?),
            })
        })?;
        let copy = add_canonical_level(&mut self.target, level)?;
        self.levels.insert(id, copy);
        Ok(copy)
    }

    fn copy_term(&mut self, id: TermId) -> Result<TermId> {
        if let Some(&copy) = self.terms.get(&id) {
            return Ok(copy);
        }
        let term = self.source.term(id).try_map(|child, _| descend(|| self.copy_term(child)))?;
        self.needs_elaboration |= needs_prelude(term);
        let term = self.copy_attributes(term)?;
        let name = self.source.binder_name(id).map(|name| self.copy_name(name));
        let copy = add_with_name(&mut self.target, term, name);
        self.terms.insert(id, copy);
        Ok(copy)
    }

    /// Copies the parts of `term` that are not terms.
    fn copy_attributes(&mut self, term: Term) -> Result<Term> {
        let source = self.source;
        Ok(match term {
            Term::Sort(level) => Term::Sort(self.copy_level(level)?),
            Term::Const(name, levels) => {
                let levels = source.levels(levels).iter().map(|&level| self.copy_level(level));
                let levels = levels.collect::<Result<Vec<_>>>()?;
                Term::Const(self.copy_name(name), self.target.add_levels(&levels))
            }
            Term::Proj { structure, field, value } => {
                Term::Proj { structure: self.copy_name(structure), field, value }
            }
            Term::Nat(number) => Term::Nat(self.target.add_nat(source.nat(number))),
            Term::Str(text) => Term::Str(self.target.add_text(source.text(text))),
            Term::Bytes(bytes) if self.theory == Theory::Lean438 => {
                Term::Bytes(self.target.add_bytes(source.bytes(bytes)))
            }
            Term::Bytes(_) => return Err(TranslationError::ByteLiteral),
            Term::Replay(_) => return Err(TranslationError::Replay),
            Term::Local(_) => return Err(TranslationError::Local),
            _ => term,
        })
    }
}
