//! Recipes for universe levels. They enumerate the shapes of a level, and draw its leaves so that
//! a comparison only just holds or only just fails.

use super::disjunction::{Equation, MAX_EQUATION_COUNT};
use super::{LeanGoal, LeanRecipe};
use crate::fuzz::generate::Oracle;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::level::evaluate_level;
use crate::kernel::Rule;
use crate::syntax::{Hint, Kind, Level, LevelId, NameId, Term, Theory};

/// Levels in prefix notation: `s` is `succ`, `m` is `max`, `i` is `imax`, and `_` is any leaf.
const SHAPES: [&str; 13] = [
    "_", "m__", "i__", "sm__", "si__", "i_m__", "i_i__", "mi___", "m_i__", "ii___", "im___",
    "si_m__", "i_si__",
];

/// The number of pairs of levels from which the closest is taken.
const CANDIDATE_COUNT: usize = 12;

/// For each set of variables that are zero, the indices of its assignments in `LevelValues`.
const ZERO_SETS: [&[usize]; 4] = [&[0], &[1, 2], &[3, 6], &[4, 5, 7, 8]];

pub fn list_recipes() -> [LeanRecipe; 7] {
    let (rule, count) = (Rule::Level, SHAPES.len());
    [
        LeanRecipe::from_function("level-order", rule, count, Builder::build_ordered_levels)
            .with_pass_count(3),
        LeanRecipe::from_function(
            "level-excess",
            rule,
            2 * ZERO_SETS.len() * count,
            Builder::build_level_excess,
        )
        .with_pass_count(1),
        LeanRecipe::from_function("level-commutation", rule, count, Builder::build_commuted_levels),
        LeanRecipe::from_function("level-rewrite", rule, count, Builder::build_rewritten_levels),
        LeanRecipe::from_function("level-edit", rule, count, Builder::build_edited_level)
            .with_pass_count(5),
        LeanRecipe::from_function("level-zero", Rule::Prop, 4 * count, Builder::build_zero_test)
            .with_pass_count(1),
        LeanRecipe::from_function(
            "level-instance",
            Rule::UniverseAscent,
            4 * count,
            Builder::build_level_instance,
        )
        .with_pass_count(1),
    ]
}

impl Builder {
    fn generate_shaped_level(&mut self, symbols: &mut std::str::Chars) -> LevelId {
        let symbol = symbols.next();
        let mut operand = || self.generate_shaped_level(symbols);
        let level = match symbol {
            Some('s') => Level::Succ(operand()),
            Some('m') => Level::Max(operand(), operand()),
            Some('i') => Level::IMax(operand(), operand()),
            _ if self.rng.draw_one_in(4) => Level::Concrete(self.rng.draw_below(4).into()),
            _ => {
                let variable = Level::Var(self.rng.choose(&self.level_names));
                let offset = self.rng.choose(&[0, 0, 0, 0, 0, 1, 1, 2]);
                return self.add_successors(variable, offset);
            }
        };
        self.add_level(level)
    }

    fn generate_level_of_shape(&mut self, shape_index: usize) -> LevelId {
        self.generate_shaped_level(&mut SHAPES[shape_index].chars())
    }

    /// Levels `[a, b]` of the two shapes, where `a` exceeds `b` at one of the assignments
    /// `witnesses`, or `a ≤ b` if there are none. They are equal at as many assignments as possible.
    fn generate_close_levels(&mut self, shapes: [usize; 2], witnesses: &[usize]) -> [LevelId; 2] {
        let (mut candidates, is_ordered) = (Vec::new(), witnesses.is_empty());
        for _ in 0..CANDIDATE_COUNT {
            let [a, b] = shapes.map(|shape| self.generate_level_of_shape(shape));
            let [left, right] = [a, b].map(|level| evaluate_level(&self.store, level));
            let is_suitable = match is_ordered {
                true => a != b && self.is_level_leq(a, b),
                false => witnesses.iter().any(|&index| left[index] > right[index]),
            };
            let values = left.into_iter().zip(right);
            let weigh =
                |(a, b): (u64, u64)| if a > b { 3 * (a - b).min(2) } else { (b - a).min(1) };
            if is_suitable {
                candidates.push((values.map(weigh).sum::<u64>(), [a, b]));
            }
        }
        let closest = candidates.into_iter().min_by_key(|candidate| candidate.0);
        closest.map(|candidate| candidate.1).unwrap_or_else(|| {
            let level = self.generate_level_of_shape(shapes[0]);
            let successor = self.add_level(Level::Succ(level));
            if is_ordered { [level, successor] } else { [successor, level] }
        })
    }

    /// Two levels that are equal if and only if `a ≤ b`.
    fn express_order(&mut self, [a, b]: [LevelId; 2]) -> [LevelId; 2] {
        let (first, second) = self.rng.shuffle_pair(a, b);
        [self.add_level(Level::Max(first, second)), b]
    }

    /// A goal that holds if and only if the levels of each of `pairs` are equal.
    fn compare_levels(&mut self, pairs: &[[LevelId; 2]]) -> LeanGoal {
        let (prop, universe) = (self.make_prop(), self.get_universe(0));
        let template = self.rng.choose(&[
            "Sort l → $0",
            "Sort l → $0",
            "Sort l → $0",
            "constant.{l, u} → $0",
            "constant.{v, l} → $0",
            "function.{l} Prop → $0",
        ]);
        if !template.starts_with("Sort") {
            self.declare_constant("constant", 2, universe, Kind::Opaque(prop));
            let ty = self.build_term("Universe 0 → Universe 0", &[]);
            let value = self.build_term("λ (α : Universe 0), α → constant.{u, u}", &[]);
            self.declare_constant("function", 1, ty, Kind::Definition(value, Hint::Regular(1)));
        }
        let mut sides = [prop; 2];
        for &[a, b] in pairs {
            let (a, b) = self.rng.shuffle_pair(a, b);
            sides = [(a, sides[0]), (b, sides[1])]
                .map(|(level, rest)| self.build_term_at(level, template, &[rest]));
        }
        LeanGoal::Typing { term: self.add_hypothesis(sides[0]), ty: sides[1] }
    }

    fn has_imax(&self, level: LevelId) -> bool {
        match self.store.level(level) {
            Level::IMax(..) => true,
            Level::Max(left, right) => self.has_imax(left) || self.has_imax(right),
            Level::Succ(predecessor) => self.has_imax(predecessor),
            Level::Concrete(_) | Level::Var(_) => false,
        }
    }

    /// Before `lean-4.38`, Lean's own kernel finds some equal levels with `imax` unequal.
    fn get_equality_oracle(&self, pair: [LevelId; 2]) -> Oracle {
        match self.theory < Theory::Lean438 && pair.iter().any(|&level| self.has_imax(level)) {
            true => Oracle::Either { is_valid: true },
            false => Oracle::Accept,
        }
    }

    /// Half of the goals keep only the pairs that every kernel must find equal, if there are any.
    fn compare_equal_levels(&mut self, pairs: Vec<[LevelId; 2]>) -> (LeanGoal, Oracle) {
        let mut required = pairs.clone();
        required.retain(|&pair| self.get_equality_oracle(pair) == Oracle::Accept);
        if required.len() == pairs.len() || !required.is_empty() && self.rng.draw_one_in(2) {
            return (self.compare_levels(&required), Oracle::Accept);
        }
        (self.compare_levels(&pairs), Oracle::Either { is_valid: true })
    }

    fn build_ordered_levels(&mut self, shape: usize) -> (LeanGoal, Oracle) {
        let generate_pair = |other_shape| {
            let levels = self.generate_close_levels([shape, other_shape], &[]);
            self.express_order(levels)
        };
        let pairs: Vec<_> = (0..SHAPES.len()).map(generate_pair).collect();
        self.compare_equal_levels(pairs)
    }

    /// Several pairs of levels, in each of which the first just exceeds the second. They all do so
    /// with one set of variables at zero, so a kernel that splits a case by those still rejects it.
    fn build_level_excess(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let (shape, part) = (variant % SHAPES.len(), variant / SHAPES.len());
        let witnesses = ZERO_SETS[part / 2];
        let generate_equation = |offset| {
            let other_shape = (part * MAX_EQUATION_COUNT + offset) % SHAPES.len();
            let levels = self.generate_close_levels([shape, other_shape], witnesses);
            let (template, ty) = match self.rng.draw_one_in(3) {
                true => ("Marker.{l}", self.get_universe(0)),
                false => ("Sort l → True", self.make_prop()),
            };
            let pair = self.express_order(levels);
            Equation { sides: pair.map(|level| self.build_term_at(level, template, &[])), ty }
        };
        let equations: Vec<_> = (0..MAX_EQUATION_COUNT).map(generate_equation).collect();
        (self.join_equations(&equations), Oracle::Reject)
    }

    /// `max a b` against `max b a`. Every edition of Lean finds these equal, whatever `imax` they have.
    fn build_commuted_levels(&mut self, shape: usize) -> (LeanGoal, Oracle) {
        let generate_pair = |index| {
            let [a, b] = [shape, index % SHAPES.len()].map(|i| self.generate_level_of_shape(i));
            [Level::Max(a, b), Level::Max(b, a)].map(|level| self.add_level(level))
        };
        let pairs: Vec<_> = (0..2 * SHAPES.len()).map(generate_pair).collect();
        (self.compare_levels(&pairs), Oracle::Accept)
    }

    fn build_rewritten_levels(&mut self, shape: usize) -> (LeanGoal, Oracle) {
        let pairs = [(); 12].map(|()| {
            let level = self.generate_level_of_shape(shape);
            [level, self.rewrite_level(level)]
        });
        self.compare_equal_levels(pairs.into())
    }

    fn build_edited_level(&mut self, shape: usize) -> (LeanGoal, Oracle) {
        let level = self.generate_level_of_shape(shape);
        let pair = [level, self.generate_unequal_level(level)];
        (self.compare_levels(&[pair]), Oracle::Reject)
    }

    /// Proof irrelevance, or a theorem, at a level that is always zero or only sometimes.
    fn build_zero_test(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let level = self.generate_level_of_shape(variant / 4);
        let zeroed_count = if variant.is_multiple_of(2) { 2 } else { self.rng.draw_index(2) };
        let (names, zero) = (self.level_names, self.make_numeral(0));
        let level = match self.is_never_zero(level) && zeroed_count == 2 {
            true => self.add_level(Level::IMax(level, zero)),
            false => level,
        };
        let level = self.substitute_levels(level, &names[..zeroed_count], &[zero; 2]);
        let oracle = Oracle::from_validity(self.is_always_zero(level));
        if variant % 4 < 2 {
            let sort = self.make_sort(level);
            let ty = self.add_hypothesis(sort);
            let [left, right] = [(); 2].map(|()| self.add_hypothesis(ty));
            return (LeanGoal::Equation { left, right, ty }, oracle);
        }
        let ty = self.build_term_at(level, "Π (α : Sort l), α → α", &[]);
        let value = self.build_term_at(level, "λ (α : Sort l) (a : α), a", &[]);
        self.declare_constant("identity", 2, ty, Kind::Theorem(value));
        (LeanGoal::Declarations, oracle)
    }

    /// The type or the value of a constant at some levels, against a sort that may differ from it.
    fn build_level_instance(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let level = self.generate_level_of_shape(variant / 4);
        let [value, ty] =
            ["Sort l", "Sort (succ l)"].map(|template| self.build_term_at(level, template, &[]));
        self.declare_constant("alias", 2, ty, Kind::Definition(value, Hint::Regular(1)));
        let arguments = [(); 2].map(|()| {
            let shape = self.rng.choose(&[0, 0, 0, 1, 2]);
            self.generate_level_of_shape(shape)
        });
        let names = self.level_names;
        let actual = self.substitute_levels(level, &names, &arguments);
        let claimed = match (variant % 2, self.rng.draw_below(3)) {
            (0, _) => self.rewrite_level(actual),
            (_, 0) => self.substitute_levels(level, &names, &[arguments[1], arguments[0]]),
            (_, 1) => self.substitute_levels(level, &names[..1], &arguments),
            _ => self.substitute_levels(level, &names[1..], &arguments[1..]),
        };
        let name = self.store.add_path("alias");
        let instance = self.apply_constant(name, &arguments, &[]);
        let (term, template) = match variant % 4 < 2 {
            true => (instance, "Sort (succ l)"),
            false => (self.add_hypothesis(instance), "Sort l"),
        };
        let goal = LeanGoal::Typing { term, ty: self.build_term_at(claimed, template, &[]) };
        match self.is_level_equal(actual, claimed) {
            // Lean simplifies an `imax` as it instantiates it, so even `actual` itself may fail.
            true => (goal, self.get_equality_oracle([actual, claimed])),
            false => (goal, Oracle::Reject),
        }
    }

    fn substitute_levels(
        &mut self,
        level: LevelId,
        names: &[NameId],
        values: &[LevelId],
    ) -> LevelId {
        let sort = self.make_sort(level);
        let sort = self.instantiate_levels(sort, names, values);
        let Term::Sort(level) = self.get_term(sort) else { unreachable!("`sort` is a sort") };
        level
    }
}
