//! Resolving the lines of an export into syntax.

use super::Export;
use super::id_table::IdTable;
use super::line::{App, Binder, LevelLine, Line, NameLine, TermLine};
use super::parse::LineSink;
use super::record::{Block, ConstantRecord, Declaration, TypeFlags};
use super::scan::{ScannedLine, TermTag};
use crate::format::binders::{Annotated, Annotation, BinderInfo, BinderTable};
use crate::format::error::{ErrorKind, NdjsonError};
use crate::format::{Bounds, ParseError, parse_bytes, saturate_to_u32};
use crate::syntax::{
    Constant, Constructor, Environment, Inductive, Kind, Level, LevelId, Name, NameId, Recursor,
    RecursorRule, Store, Term, TermId, Theory,
};

/// A little less than in a typical export: that of `Init` has 58.
const BYTES_PER_TERM: u64 = 50;

pub struct Builder {
    store: Store,
    environment: Environment,
    skipped_count: usize,
    /// The first line since the last declaration.
    first_undeclared_line: Option<usize>,
    bounds: Bounds,
    names: IdTable<NameId>,
    levels: IdTable<LevelId>,
    terms: IdTable<Annotated>,
    binders: BinderTable,
}

impl LineSink for Builder {
    #[inline(always)]
    fn add_scanned_lines(
        &mut self,
        first_line_number: usize,
        lines: impl Iterator<Item = ScannedLine>,
    ) -> Result<usize, ParseError> {
        let mut line_count = 0usize;
        for ScannedLine { tag, id, children: [a, b], name, info } in lines {
            self.add_binary_term(tag, [a.into(), b.into()], (name.into(), info))
                .and_then(
                    #[inline(always)]
                    |term| self.terms.define_id(id.into(), term),
                )
                .map_err(|error| error.at_line(first_line_number + line_count))?;
            line_count = line_count.wrapping_add(1);
        }
        if line_count > 0 {
            self.first_undeclared_line.get_or_insert(first_line_number);
        }
        Ok(line_count)
    }

    fn add_parsed_line(&mut self, line_number: usize, line: Line) -> Result<(), ParseError> {
        self.first_undeclared_line.get_or_insert(line_number);
        self.add_line(line).map_err(|error| error.at_line(line_number))
    }
}

impl Builder {
    pub fn new(bounds: Bounds) -> Builder {
        let mut store = Store::default();
        Builder {
            names: IdTable::new("name", vec![store.add_name(Name::Anonymous)]),
            levels: IdTable::new("level", vec![store.add_level(Level::Concrete(0))]),
            terms: IdTable::new("term", Vec::new()),
            binders: BinderTable::default(),
            store,
            environment: Environment::default(),
            skipped_count: 0,
            first_undeclared_line: None,
            bounds,
        }
    }

    /// Allocates the largest tables for a text of `byte_count` bytes, since growing one copies it.
    pub fn reserve_for_text(&mut self, byte_count: u64) {
        let term_count = usize::try_from(byte_count / BYTES_PER_TERM).unwrap_or(0);
        self.store.reserve_terms(term_count);
        self.terms.reserve_ids(term_count);
    }

    pub fn finish(self, theory: Theory) -> Result<Export, ParseError> {
        let Builder { mut store, mut environment, skipped_count, first_undeclared_line, .. } = self;
        if environment.is_empty() {
            return Err(ParseError::from_kind(NdjsonError::NoDeclarations));
        }
        if let Some(line) = first_undeclared_line {
            return Err(ParseError::from_kind(NdjsonError::Truncated).at_line(line));
        }
        store.freeze();
        environment.set_theory(theory);
        Ok(Export {
            skipped_count,
            binders: Box::new(self.binders),
            ..Export::new(store, environment)
        })
    }

    #[inline(always)]
    fn add_binary_term(
        &mut self,
        tag: TermTag,
        [a, b]: [u64; 2],
        (name, info): (u64, BinderInfo),
    ) -> Result<Annotated, ParseError> {
        let (a, b) = (self.terms.get(a)?, self.terms.get(b)?);
        let children = [a.annotation, b.annotation, None];
        let Builder { store, names, binders, .. } = self;
        let annotate = |name| Annotation { name, info, children };
        // Each arm has its own call, which is then specialised for the term constructor.
        Ok(match tag {
            TermTag::App if a.annotation.is_none() && b.annotation.is_none() => {
                store.add_inline(Term::App(a.term, b.term)).into()
            }
            TermTag::App => binders.add_term(store, Term::App(a.term, b.term), annotate(None)),
            TermTag::Lam => {
                binders.add_term(store, Term::Lam(a.term, b.term), annotate(Some(names.get(name)?)))
            }
            TermTag::Pi => {
                binders.add_term(store, Term::Pi(a.term, b.term), annotate(Some(names.get(name)?)))
            }
        })
    }

    #[inline(always)]
    fn add_line(&mut self, line: Line) -> Result<(), ParseError> {
        match line {
            Line::Term(id, term) => {
                self.build_term(term).and_then(|term| self.terms.define_id(id, term))
            }
            Line::Name(id, name) => {
                self.build_name(name).and_then(|name| self.names.define_id(id, name))
            }
            Line::Level(id, level) => {
                self.build_level(level).and_then(|level| self.levels.define_id(id, level))
            }
            Line::Declarations(declarations) => {
                self.first_undeclared_line = None;
                declarations.iter().try_for_each(|declaration| self.add_declaration(declaration))
            }
        }
    }

    fn build_name(&mut self, line: NameLine) -> Result<NameId, ParseError> {
        let prefix = |id| if id == 0 { Ok(None) } else { self.names.get(id).map(Some) };
        Ok(match line {
            NameLine::Str(name) => self.store.add_component(prefix(name.pre)?, &name.str),
            NameLine::Num(name) => self.store.add_name(Name::Num(prefix(name.pre)?, name.i)),
        })
    }

    fn build_level(&mut self, line: LevelLine) -> Result<LevelId, ParseError> {
        let get_level = |id| self.levels.get(id);
        let level = match line {
            LevelLine::Succ(level) => Level::Succ(get_level(level)?),
            LevelLine::Max([a, b]) => Level::Max(get_level(a)?, get_level(b)?),
            LevelLine::IMax([a, b]) => Level::IMax(get_level(a)?, get_level(b)?),
            LevelLine::Param(name) => Level::Var(self.names.get(name)?),
        };
        Ok(self.store.add_level(level))
    }

    fn build_term(&mut self, line: TermLine) -> Result<Annotated, ParseError> {
        let Builder { store, names, levels, terms, binders, .. } = self;
        let term = match line {
            TermLine::App(App { r#fn, arg }) => {
                return self.add_binary_term(TermTag::App, [r#fn, arg], Default::default());
            }
            TermLine::Lam(Binder { name, info, r#type, body }) => {
                return self.add_binary_term(TermTag::Lam, [r#type, body], (name, info));
            }
            TermLine::Pi(Binder { name, info, r#type, body }) => {
                return self.add_binary_term(TermTag::Pi, [r#type, body], (name, info));
            }
            TermLine::Var(index) => Term::Var(saturate_to_u32(index)),
            TermLine::Sort(level) => Term::Sort(levels.get(level)?),
            TermLine::Const(fields) => {
                Term::Const(names.get(fields.name)?, store.add_levels(&levels.get_all(&fields.us)?))
            }
            TermLine::Let(fields) => {
                let (ty, value) = (terms.get(fields.r#type)?, terms.get(fields.value)?);
                let (body, name) = (terms.get(fields.body)?, Some(names.get(fields.name)?));
                let term = Term::Let { ty: ty.term, value: value.term, body: body.term };
                let children = [ty, value, body].map(|child| child.annotation);
                let annotation = Annotation { name, children, ..Annotation::default() };
                return Ok(binders.add_term(store, term, annotation));
            }
            TermLine::Proj(fields) => {
                let (structure, value) =
                    (names.get(fields.type_name)?, terms.get(fields.r#struct)?);
                let field = saturate_to_u32(fields.idx);
                let term = Term::Proj { structure, field, value: value.term };
                let children = [value.annotation, None, None];
                return Ok(binders.add_term(
                    store,
                    term,
                    Annotation { children, ..Annotation::default() },
                ));
            }
            TermLine::Nat(digits) => Term::Nat(
                store.add_nat(&self.bounds.parse_natural(&digits).map_err(ParseError::from_kind)?),
            ),
            TermLine::Str(text) => Term::Str(store.add_text(&text)),
            TermLine::Bytes(digits) => {
                Term::Bytes(store.add_bytes(&parse_bytes(&digits).map_err(ParseError::from_kind)?))
            }
            TermLine::Annotated(fields) => return terms.get(fields.expr),
        };
        Ok(store.add(term).into())
    }

    fn add_declaration(&mut self, declaration: &Declaration) -> Result<(), ParseError> {
        let constants = match declaration {
            Declaration::Axiom(fields) => vec![self.build_constant(fields, Kind::Axiom)?],
            Declaration::Definition(fields) => {
                let value = self.resolve_root(fields.name, fields.rest.value)?;
                vec![self.build_constant(fields, Kind::Definition(value, fields.rest.hints))?]
            }
            Declaration::Theorem(fields) if !fields.is_safe() => {
                let name = self.store.path(self.names.get(fields.name)?);
                return Err(ParseError::from_kind(NdjsonError::UnsafeTheorem { name }));
            }
            Declaration::Theorem(fields) => {
                let value = self.resolve_root(fields.name, fields.rest.value)?;
                vec![self.build_constant(fields, Kind::Theorem(value))?]
            }
            Declaration::Opaque(fields) => {
                let value = self.resolve_root(fields.name, fields.rest.value)?;
                vec![self.build_constant(fields, Kind::Opaque(value))?]
            }
            Declaration::Quotient(fields) => {
                vec![self.build_constant(fields, Kind::Quotient(fields.rest.kind))?]
            }
            Declaration::Inductive(block) => self.build_block(block)?,
            Declaration::InductiveWithFlags(block) => self.build_block(block)?,
        };
        if constants.iter().all(Option::is_some) {
            self.environment.declare(constants.into_iter().flatten());
        } else if constants.iter().all(Option::is_none) {
            self.skipped_count += 1;
        } else {
            return Err(ParseError::from_kind(NdjsonError::PartlyUnsafeBlock));
        }
        Ok(())
    }

    /// The type, value or rule `term_id` of the constant `name_id`, whose annotation is recorded.
    fn resolve_root(&mut self, name_id: u64, term_id: u64) -> Result<TermId, ParseError> {
        let Annotated { term, annotation } = self.terms.get(term_id)?;
        if annotation.is_some() {
            self.binders.add_root(self.names.get(name_id)?, term, annotation);
        }
        Ok(term)
    }

    /// The constant, or `None` if it is unsafe or partial.
    fn build_constant<T>(
        &mut self,
        record: &ConstantRecord<T>,
        kind: Kind,
    ) -> Result<Option<Constant>, ParseError> {
        let name = self.names.get(record.name)?;
        let level_params = self.names.get_all(&record.level_params)?;
        let ty = self.resolve_root(record.name, record.r#type)?;
        Ok(record.is_safe().then_some(Constant { name, level_params, ty, kind }))
    }

    fn build_block(
        &mut self,
        block: &Block<impl TypeFlags>,
    ) -> Result<Vec<Option<Constant>>, ParseError> {
        if block.types.is_empty() {
            return Err(ParseError::from_kind(ErrorKind::EmptyInductiveBlock));
        }
        let mut constants = Vec::new();
        for record @ ConstantRecord { rest: fields, .. } in &block.types {
            let inductive = Inductive {
                params: saturate_to_u32(fields.num_params),
                indices: saturate_to_u32(fields.num_indices),
                all: self.names.get_all(&fields.all)?,
                constructors: self.names.get_all(&fields.ctors)?,
                nested: saturate_to_u32(fields.num_nested),
                recursive: fields.is_rec,
                reflexive: fields.flags.is_reflexive(),
                features: fields.flags.get_features(),
            };
            constants.push(self.build_constant(record, Kind::Inductive(Box::new(inductive)))?);
        }
        for record @ ConstantRecord { rest: fields, .. } in &block.ctors {
            let constructor = Constructor {
                inductive: self.names.get(fields.induct)?,
                index: saturate_to_u32(fields.cidx),
                params: saturate_to_u32(fields.num_params),
                fields: saturate_to_u32(fields.num_fields),
            };
            constants.push(self.build_constant(record, Kind::Constructor(constructor))?);
        }
        for record @ ConstantRecord { rest: fields, .. } in &block.recs {
            let rules = fields.rules.iter().map(|rule| {
                let constructor = self.names.get(rule.ctor)?;
                let rhs = self.resolve_root(record.name, rule.rhs)?;
                Ok(RecursorRule { constructor, fields: saturate_to_u32(rule.nfields), rhs })
            });
            let rules = rules.collect::<Result<_, ParseError>>()?;
            let recursor = Recursor {
                all: self.names.get_all(&fields.all)?,
                params: saturate_to_u32(fields.num_params),
                indices: saturate_to_u32(fields.num_indices),
                motives: saturate_to_u32(fields.num_motives),
                minors: saturate_to_u32(fields.num_minors),
                k: fields.k,
                rules,
            };
            constants.push(self.build_constant(record, Kind::Recursor(Box::new(recursor)))?);
        }
        Ok(constants)
    }
}
