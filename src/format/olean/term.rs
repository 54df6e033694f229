//! Decoding `Lean.Level` and `Lean.Expr` into a store.

use super::error::Result;
use super::header::Layout;
use super::link::Linker;
use super::position_map::PositionMap;
use super::region::{Field, Object};
use super::value::{HASH_SIZE, ValueDecoder, grow_stack};
use crate::syntax::dependencies::{
    BYTE_LITERAL_DEPENDENCIES, NAT_LITERAL_DEPENDENCIES, STRING_LITERAL_DEPENDENCIES,
};
use crate::syntax::{Level, LevelId, NameId, Term, TermId};

const LEVEL: &str = "a level without metavariables";
const EXPRESSION: &str = "an expression without free variables or metavariables";

/// The scalar bytes of a binder: the hash, then the binder info or the `nondep` flag.
const BINDER_SCALAR_SIZE: usize = HASH_SIZE + 1;

/// Decodes the terms of one module, each object once.
pub struct TermDecoder<'a> {
    pub values: ValueDecoder<'a>,
    /// Without one, names are left as the module writes them.
    pub linker: Option<Linker<'a>>,
    levels: PositionMap<LevelId>,
    terms: PositionMap<TermId>,
}

impl<'a> TermDecoder<'a> {
    pub fn new(values: ValueDecoder<'a>, linker: Option<Linker<'a>>) -> Self {
        let (levels, terms) = (PositionMap::new(values.region), PositionMap::new(values.region));
        TermDecoder { values, linker, levels, terms }
    }

    /// The internal name of the constant that a name means in this module.
    pub fn decode_reference(&mut self, field: Field) -> Result<NameId> {
        let name = self.values.decode_name(field)?;
        let Some(linker) = &mut self.linker else { return Ok(name) };
        linker.resolve_name(self.values.store, name).map_err(|error| error.at_position(field.owner))
    }

    fn decode_level(&mut self, field: Field, depth: u32) -> Result<LevelId> {
        if field.as_scalar() == Some(0) {
            return Ok(self.values.store.add_level(Level::Concrete(0)));
        }
        let object = self.values.region.get_object(field)?;
        if let Some(level) = self.levels.get(object.position) {
            return Ok(level);
        }
        let depth = self.values.increment_depth(depth, object)?;
        let level = grow_stack(depth, || self.decode_level_object(object, depth))?;
        Ok(self.levels.insert(object.position, self.values.store.add_level(level)))
    }

    fn decode_level_object(&mut self, object: Object, depth: u32) -> Result<Level> {
        let get_operand = || object.get_layout::<1, HASH_SIZE>(LEVEL).map(|([field], _)| field);
        Ok(match object.get_tag() {
            1 => Level::Succ(self.decode_level(get_operand()?, depth)?),
            tag @ (2 | 3) => {
                let ([left, right], _) = object.get_layout::<2, HASH_SIZE>(LEVEL)?;
                let construct = if tag == 2 { Level::Max } else { Level::IMax };
                construct(self.decode_level(left, depth)?, self.decode_level(right, depth)?)
            }
            4 => Level::Var(self.values.decode_name(get_operand()?)?),
            _ => return Err(object.report_mismatch(LEVEL)),
        })
    }

    #[inline(always)]
    pub fn decode_term(&mut self, field: Field, depth: u32) -> Result<TermId> {
        let object = self.values.region.get_object(field)?;
        match self.terms.get(object.position) {
            Some(term) => Ok(term),
            None => self.decode_new_term(object, depth),
        }
    }

    fn decode_new_term(&mut self, object: Object, depth: u32) -> Result<TermId> {
        let depth = self.values.increment_depth(depth, object)?;
        let term = grow_stack(depth, || match object.get_tag() {
            5 => {
                let ([function, argument], _) = object.get_layout::<2, HASH_SIZE>(EXPRESSION)?;
                let function = self.decode_term(function, depth)?;
                let argument = self.decode_term(argument, depth)?;
                Ok(self.values.store.add(Term::App(function, argument)))
            }
            6 | 7 => self.decode_binder(object, depth),
            _ => self.decode_other_term(object, depth),
        })?;
        Ok(self.terms.insert(object.position, term))
    }

    /// `lam` or `forallE`.
    #[inline(never)]
    fn decode_binder(&mut self, object: Object, depth: u32) -> Result<TermId> {
        let ([name, domain, body], _) = object.get_layout::<3, BINDER_SCALAR_SIZE>(EXPRESSION)?;
        let (domain, body) = (self.decode_term(domain, depth)?, self.decode_term(body, depth)?);
        let construct = if object.get_tag() == 6 { Term::Lam } else { Term::Pi };
        self.add_binder(construct(domain, body), name)
    }

    fn add_binder(&mut self, binder: Term, name: Field) -> Result<TermId> {
        let name = self.values.decode_name(name)?;
        Ok(self.values.store.add_named(binder, name))
    }

    #[inline(never)]
    fn decode_other_term(&mut self, object: Object, depth: u32) -> Result<TermId> {
        let get_operand =
            || object.get_layout::<1, HASH_SIZE>(EXPRESSION).map(|([field], _)| field);
        let term = match object.get_tag() {
            0 => Term::Var(self.values.decode_count(get_operand()?)?),
            3 => Term::Sort(self.decode_level(get_operand()?, depth)?),
            4 => {
                let ([name, levels], _) = object.get_layout::<2, HASH_SIZE>(EXPRESSION)?;
                let levels = self.values.decode_list(levels)?.into_iter();
                let levels = levels.map(|level| self.decode_level(level, depth));
                let levels = levels.collect::<Result<Vec<_>>>()?;
                Term::Const(self.decode_reference(name)?, self.values.store.add_levels(&levels))
            }
            8 => {
                let ([name, ty, value, body], _) =
                    object.get_layout::<4, BINDER_SCALAR_SIZE>(EXPRESSION)?;
                let term = Term::Let {
                    ty: self.decode_term(ty, depth)?,
                    value: self.decode_term(value, depth)?,
                    body: self.decode_term(body, depth)?,
                };
                return self.add_binder(term, name);
            }
            9 => self.decode_literal(get_operand()?)?,
            10 => {
                let ([_metadata, inner], _) = object.get_layout::<2, HASH_SIZE>(EXPRESSION)?;
                return self.decode_term(inner, depth);
            }
            11 => {
                let ([structure, index, value], _) =
                    object.get_layout::<3, HASH_SIZE>(EXPRESSION)?;
                Term::Proj {
                    structure: self.decode_reference(structure)?,
                    field: self.values.decode_count(index)?,
                    value: self.decode_term(value, depth)?,
                }
            }
            _ => return Err(object.report_mismatch(EXPRESSION)),
        };
        Ok(self.values.store.add(term))
    }

    /// A literal mentions the constants that give it a type. If one is out of scope, the result
    /// is a mention of that constant, which every kernel rejects.
    fn decode_literal(&mut self, field: Field) -> Result<Term> {
        let object = self.values.region.get_object(field)?;
        let ([value], []) = object.get_layout("a literal")?;
        let (literal, dependencies) = match object.get_tag() {
            0 => {
                let number = self.values.decode_literal(value)?;
                (Term::Nat(self.values.store.add_nat(&number)), NAT_LITERAL_DEPENDENCIES)
            }
            1 => (Term::Str(self.values.decode_text(value)?), STRING_LITERAL_DEPENDENCIES),
            2 if self.values.region.get_header().layout >= Layout::Lean438 => {
                (Term::Bytes(self.values.decode_bytes(value)?), BYTE_LITERAL_DEPENDENCIES)
            }
            _ => return Err(object.report_mismatch("a literal")),
        };
        let Some(linker) = &mut self.linker else { return Ok(literal) };
        let store = &mut *self.values.store;
        for path in dependencies {
            let name = store.add_path(path);
            let resolved =
                linker.check_builtin(store, name).and_then(|()| linker.resolve_name(store, name));
            let resolved = resolved.map_err(|error| error.at_position(object.position))?;
            if resolved != name {
                return Ok(Term::Const(resolved, store.add_levels(&[])));
            }
        }
        Ok(literal)
    }
}
