//! Random dependently typed programs, against the normal forms that a model evaluator computes.
//!
//! A program is built from its type, so it is well typed by construction. Every type that the
//! builder keeps is a normal form, and every type that it writes may be a program in turn.

mod applications;
mod evaluation;
mod goals;
mod productions;
mod restatement;
mod terms;
mod typing;

use rustc_hash::FxHashMap;

use super::LeanRecipe;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::full::Template;
use crate::kernel::Rule;
use crate::syntax::{LevelId, NameId, Term, TermId};

/// The reduction steps for each subterm or goal.
const FUEL: u32 = 600;

pub fn list_recipes() -> [LeanRecipe; 4] {
    [
        LeanRecipe::from_function("program", Rule::Iota, 300, goals::build_valid_case),
        LeanRecipe::from_function("program-edit", Rule::NormalForm, 160, goals::build_near_miss),
        LeanRecipe::from_function("program-edits", Rule::NormalForm, 80, goals::build_near_misses),
        LeanRecipe::from_function("program-block", Rule::Inductive, 40, goals::build_block_case),
    ]
    .map(|recipe| recipe.with_pass_count(1))
}

/// A term was too large, too slow to evaluate or not of the needed form. Another is drawn.
struct Discarded;

type Attempt<T> = Result<T, Discarded>;

/// A term, and the normal form of its type.
#[derive(Clone, Copy)]
struct Typed {
    term: TermId,
    ty: TermId,
}

/// The value to which each new term of its type should evaluate.
#[derive(Clone, Copy)]
struct Target {
    value: Typed,
    /// The length of the scope when it was set. The variables before that may have other values.
    scope_length: usize,
}

struct ProgramBuilder<'a> {
    builder: &'a mut Builder,
    cache: evaluation::Cache,
    fuel: u32,
    /// The variables of the open λs, Πs and `let`s, outermost first.
    scope: Vec<TermId>,
    let_values: FxHashMap<TermId, TermId>,
    /// The variables that all goals share. Their types mention nothing in `scope`.
    hypotheses: Vec<TermId>,
    /// The types that this case prefers, so that its variables often have a needed type.
    common_types: Vec<TermId>,
    /// The terms that can be used again, each with the length of the scope that it needs.
    history: Vec<(Typed, usize)>,
    /// The definitions that were extracted from terms.
    definitions: Vec<NameId>,
    /// Each production that was used, as a closed term with its type.
    productions: FxHashMap<Template, Typed>,
    /// One representative for each class of equal levels.
    levels: Vec<LevelId>,
    target: Option<Target>,
}

impl<'a> ProgramBuilder<'a> {
    fn new(builder: &'a mut Builder) -> Self {
        builder.is_polymorphic = true;
        ProgramBuilder {
            builder,
            cache: evaluation::Cache::default(),
            fuel: FUEL,
            scope: Vec::new(),
            let_values: FxHashMap::default(),
            hypotheses: Vec::new(),
            common_types: Vec::new(),
            history: Vec::new(),
            definitions: Vec::new(),
            productions: FxHashMap::default(),
            levels: Vec::new(),
            target: None,
        }
    }

    /// Adds a variable of type `ty` to the scope.
    fn push_local(&mut self, ty: TermId) -> TermId {
        let local = self.builder.make_local(ty);
        self.scope.push(local);
        local
    }

    fn truncate_scope(&mut self, length: usize) {
        self.scope.truncate(length);
        while self.history.pop_if(|entry| entry.1 > length).is_some() {}
    }

    /// Runs `body` with fresh fuel, and then restores the scope and the target.
    fn run_scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        let (length, target) = (self.scope.len(), self.target);
        self.fuel = FUEL;
        let result = body(self);
        self.truncate_scope(length);
        (self.fuel, self.target) = (FUEL, target);
        result
    }

    /// A new or existing hypothesis, applied to the variables in scope that `ty` needs.
    fn draw_hypothesis(&mut self, ty: TermId) -> TermId {
        let mut locals = self.builder.collect_locals(&[ty], None);
        locals.retain(|local| self.scope.contains(local));
        let closed_type = self.builder.bind_locals(Term::Pi, &locals, ty);
        let mut candidates = self.hypotheses.clone();
        candidates.retain(|&local| self.builder.get_local_type(local) == closed_type);
        let index = self.builder.rng.draw_index(candidates.len() + 1);
        let hypothesis = candidates
            .get(index)
            .copied()
            .unwrap_or_else(|| *self.hypotheses.push_mut(self.builder.make_local(closed_type)));
        self.builder.make_app(hypothesis, &locals)
    }
}
