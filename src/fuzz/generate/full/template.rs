//! Fixed terms, written in the notation of `docs/notation.md`.
//!
//! In a template, `$0` to `$4` are term holes and the level variable `l` is a level hole. The level
//! variables `u` and `v` are the builder's.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::format::notation::parse_term;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::transform::map_operands;
use crate::syntax::{Level, LevelId, NameId, Store, Term, TermId};

pub type Template = &'static str;

const TERM_HOLES: [&str; 5] = ["$0", "$1", "$2", "$3", "$4"];

/// A template in a store of its own, in which the hole `$n` is `Term::Local(n)`.
struct ParsedTemplate {
    store: Store,
    root: TermId,
    /// The dotted path of each constant and structure.
    paths: FxHashMap<NameId, String>,
    /// `u`, `v` and `l`.
    level_names: [NameId; 3],
}

impl ParsedTemplate {
    fn parse(template: Template) -> ParsedTemplate {
        let (mut store, mut paths) = (Store::default(), FxHashMap::default());
        let holes = TERM_HOLES.into_iter().zip((0..).map(Term::Local));
        let root = parse_term(&mut store, template, holes)
            .unwrap_or_else(|error| panic!("{}", error.in_file(template)));
        store.walk([root], |id| {
            if let Term::Const(name, _) | Term::Proj { structure: name, .. } = store.term(id) {
                paths.insert(name, store.path(name));
            }
        });
        let level_names = ["u", "v", "l"].map(|name| store.add_path(name));
        ParsedTemplate { store, root, paths, level_names }
    }

    /// `template`, which is parsed on its first use in the process.
    fn get_cached(template: Template) -> Arc<ParsedTemplate> {
        static CACHE: LazyLock<RwLock<FxHashMap<Template, Arc<ParsedTemplate>>>> =
            LazyLock::new(RwLock::default);
        if let Some(parsed) = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(template) {
            return parsed.clone();
        }
        let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
        cache.entry(template).or_insert_with(|| Arc::new(Self::parse(template))).clone()
    }
}

/// A template with the values of its holes.
struct Instance<'a> {
    template: &'a ParsedTemplate,
    terms: &'a [TermId],
    level: Option<LevelId>,
}

impl Builder {
    /// Instantiates `template` with `terms`, and declares the prelude constants that it mentions.
    pub fn build_term(&mut self, template: Template, terms: &[TermId]) -> TermId {
        self.build_term_at(None, template, terms)
    }

    /// Like [`Self::build_term`], with `level` for the level hole.
    pub fn build_term_at(
        &mut self,
        level: impl Into<Option<LevelId>>,
        template: Template,
        terms: &[TermId],
    ) -> TermId {
        let template = &ParsedTemplate::get_cached(template);
        Instance { template, terms, level: level.into() }.copy_term(self, template.root)
    }
}

impl Instance<'_> {
    fn copy_term(&self, builder: &mut Builder, id: TermId) -> TermId {
        let ParsedTemplate { store, paths, .. } = self.template;
        let term = match store.term(id) {
            Term::Local(hole) => return self.terms[hole as usize],
            Term::Sort(level) => Term::Sort(self.copy_level(builder, level)),
            Term::Const(name, levels) => {
                let levels = store.levels(levels).iter();
                let levels: Vec<_> = levels.map(|&level| self.copy_level(builder, level)).collect();
                builder.declare_from_prelude(&paths[&name]);
                Term::Const(
                    builder.store.add_path(&paths[&name]),
                    builder.store.add_levels(&levels),
                )
            }
            Term::Proj { structure, field, value } => {
                let structure = builder.store.add_path(&paths[&structure]);
                Term::Proj { structure, field, value: self.copy_term(builder, value) }
            }
            Term::Nat(nat) => {
                builder.declare_from_prelude("Nat");
                Term::Nat(builder.store.add_nat(store.nat(nat)))
            }
            Term::Str(_) | Term::Bytes(_) | Term::Replay(_) => {
                unreachable!("templates have no strings, byte literals or replays")
            }
            term => term.map(|child, _| self.copy_term(builder, child)),
        };
        builder.add_term(term)
    }

    fn copy_level(&self, builder: &mut Builder, id: LevelId) -> LevelId {
        let level = match self.template.store.level(id) {
            Level::Concrete(n) => return builder.make_numeral(n),
            Level::Var(name) => match self.template.level_names.iter().position(|&n| n == name) {
                Some(index @ 0..2) => Level::Var(builder.level_names[index]),
                Some(_) => return self.level.expect("a template with `l` is given a level"),
                None => unreachable!("the level variables of a template are `u`, `v` and `l`"),
            },
            level => map_operands(level, |operand| self.copy_level(builder, operand)),
        };
        builder.add_level(level)
    }
}
