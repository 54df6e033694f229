//! The polymorphic functions and the types from which programs are built.
//!
//! A production is a λ in which `$0 : Sort u` and `$1 : Sort v` are types. It ends in a pair of its
//! result and that result's type, or else its result has the type `$0`.

use super::{Attempt, Discarded, ProgramBuilder, Typed};
use crate::fuzz::generate::full::Template;
use crate::fuzz::generate::transform::substitute_body;
use crate::syntax::{Hint, Kind, LevelId, Term, TermId};

/// Productions whose result has the type `$0`.
#[rustfmt::skip]
pub const COMBINATORS: &[Template] = &[
    "λ (x : $0), x",
    "λ (x : $0) (_ : $1), x",
    "λ (_ : $1) (x : $0), x",
    "λ (f : $1 → $0) (x : $1), f x",
    "λ (f : $0 → $0) (x : $0), f (f x)",
    "λ (x : $1) (g : $1 → $1) (f : $1 → $0), f (g (g x))",
    "λ (f : $1 → $1 → $0) (x y : $1), f y x",
    "λ (x : $1) (f : $1 → $1 → $0), f x x",
    // One body or closure in two environments.
    "λ (k : $0 → $0 → $0) (f : $1 → $0) (x y : $1), k (f x) (f y)",
    "λ (k : ($1 → $0) → ($1 → $0) → $0) (f : $1 → $1 → $0) (x y : $1), k (f x) (f y)",
    "λ (k : ($1 → $0) → $0) (f : $1 → $1 → $0) (x : $1), k (λ (y : $1), f y x)",
    "λ (f : $1 → $1 → $0) (x y : $1) (k : $0 → $0 → $0), let g : $1 → $0 := f x; k (g y) (g x)",
    "λ (f : Π (R : Sort u), R → R → R) (x y : $0), f ($0 → $0) (λ (_ : $0), x) (λ (z : $0), z) (f $0 y x)",
    "λ (x : $0), let R : Sort u := $0; (λ (y : R), y) x",
    // Binders whose types, and so the rules for their variables, depend on a level or an argument.
    "λ (k : (Π (R : Sort v), R → R → $0) → $0) (f : Π (R : Sort v), R → $0), k (λ (R : Sort v) (x _ : R), f R x)",
    "λ (k : (Π (F : Bool → Sort v), F Bool.true → $0) → $0) (f : Π (R : Sort v), R → $0), \
        k (λ (F : Bool → Sort v) (x : F Bool.true), f (F Bool.true) x)",
    "λ (k : (Π (F : $1 → Sort v) (x : $1), F x → $0) → $0) (f : Π (R : Sort v), R → $0), \
        k (λ (F : $1 → Sort v) (x : $1) (y : F x), f (F x) y)",
    "λ (k : (Both.{v} $1 $1 → $0) → $0) (f : Both.{v} $1 $1 → $0), k (λ (d : Both.{v} $1 $1), f d)",
    // Recursors with extra arguments, with a shared major premise, and under a projection.
    "λ (b : Bool) (x y : $0), Bool.rec.{u} (λ (_ : Bool), $0) x y b",
    "λ (f g : Bool → $1 → $0) (b c : Bool) (x : $1), Bool.rec.{imax v u} (λ (_ : Bool), $1 → $0) (f c) (g b) b x",
    "λ (b : Bool) (k : $0 → $0 → $0) (x y : $0), \
        k (Bool.rec.{u} (λ (_ : Bool), $0) x y b) (Bool.rec.{u} (λ (_ : Bool), $0) y x b)",
    "λ (x y : $0) (k : (Bool → $0) → $0), k (Bool.rec.{u} (λ (_ : Bool), $0) x y)",
    "λ (n : Nat) (f : $1 → $0) (g : Nat → $1 → $0) (x : $1), \
        Nat.rec.{imax v u} (λ (_ : Nat), $1 → $0) f (λ (m : Nat) (_ : $1 → $0), g m) n x",
    "λ (n : Nat) (x : $0) (f : Nat → $0 → $0), Nat.rec.{u} (λ (_ : Nat), $0) x f n",
    "λ (n : Nat) (x y : $0) (k : $0 → $0 → $0), \
        proj Both 0 (Nat.rec.{max u 1} (λ (_ : Nat), Both.{u} $0 $0) (Both.mk.{u} $0 $0 x y) \
            (λ (_ : Nat) (r : Both.{u} $0 $0), Both.mk.{u} $0 $0 (proj Both 1 r) (k (proj Both 0 r) y)) n)",
    // Structures with functions and types as fields.
    "λ (d : Both.{u} $0 $0) (k : $0 → $0 → $0), k (proj Both 1 d) (proj Both 0 d)",
    "λ (d : Sigma'.{v, imax v u} $1 (λ (_ : $1), $1 → $0)), proj Sigma' 1 d (proj Sigma' 0 d)",
    "λ (d : Package.{u} $0), proj Package 2 d (proj Package 1 d)",
    // K, also where it may be stuck, and quotients.
    "λ (x : $1) (h : Eq.{v} $1 x x) (y : $0), Eq.rec.{u, v} $1 x (λ (z : $1) (_ : Eq.{v} $1 x z), $0) y x h",
    "λ (n m : Nat) (h : Eq.{1} Nat n m) (y : $0), Eq.rec.{u, 1} Nat n (λ (z : Nat) (_ : Eq.{1} Nat n z), $0) y m h",
    "λ (h : Eq.{succ u} (Sort u) $0 $0) (y : $0), \
        Eq.rec.{u, succ u} (Sort u) $0 (λ (R : Sort u) (_ : Eq.{succ u} (Sort u) $0 R), R) y $0 h",
    LIFT,
    LIFT,
];

/// The carrier is never a proposition, for a quotient of one would make `≡` not transitive.
const LIFT: Template = "λ (q : Quot.{max v 1} (Box.{v} $1) (λ (_ _ : Box.{v} $1), Π (p : Prop), p)) (f : Box.{v} $1 → $0), \
    Quot.lift.{max v 1, u} (Box.{v} $1) (λ (_ _ : Box.{v} $1), Π (p : Prop), p) $0 f \
        (λ (a b : Box.{v} $1) (h : Π (p : Prop), p), h (Eq.{u} $0 (f a) (f b))) q";

/// Productions whose result has a type that depends on their arguments.
#[rustfmt::skip]
pub const DEPENDENT_FUNCTIONS: &[Template] = &[
    "λ (x : $0), (Eq.refl.{u} $0 x, Eq.{u} $0 x x)",
    "λ (F : $0 → Universe 0) (s : Π (x : $0), F x) (x : $0), (s x, F x)",
    "λ (F : $0 → $1 → Prop) (s : Π (x : $0) (y : $1), F x y) (x : $0), (λ (y : $1), s x y, Π (y : $1), F x y)",
    "λ (F : $0 → Universe 0) (d : Sigma'.{u, 1} $0 F), (proj Sigma' 1 d, F (proj Sigma' 0 d))",
    "λ (d : Package.{u} $0), (proj Package 2 d, proj Package 0 d → $0)",
    "λ (x : $0) (f : $0 → $0) (b : Bool), \
        (Bool.rec.{u} (Bool.rec.{succ u} (λ (_ : Bool), Sort u) $0 ($0 → $0)) x f b, \
            Bool.rec.{succ u} (λ (_ : Bool), Sort u) $0 ($0 → $0) b)",
    "λ (n : Nat) (x : $0), \
        (Nat.rec.{u} (Nat.rec.{succ u} (λ (_ : Nat), Sort u) $0 (λ (_ : Nat) (R : Sort u), $0 → R)) x \
            (λ (m : Nat) (r : Nat.rec.{succ u} (λ (_ : Nat), Sort u) $0 (λ (_ : Nat) (R : Sort u), $0 → R) m) (_ : $0), r) n, \
            Nat.rec.{succ u} (λ (_ : Nat), Sort u) $0 (λ (_ : Nat) (R : Sort u), $0 → R) n)",
];

/// Productions whose result is a type with values of type `$0` inside. Its sort is not stated.
#[rustfmt::skip]
pub const CONTAINERS: &[Template] = &[
    "$1 → $0", "$1 → $0", "$0 → $0", "$1 → $1 → $0", "($1 → $0) → $0",
    "Box.{u} $0", "Both.{u} $0 $0", "Both.{u} $0 $0", "Seq.{u} $0", "Seq.{u} $0", "Branch.{u} $0", "Package.{u} $0",
    "Sigma'.{u, v} $0 (λ (_ : $0), $1)", "Sigma'.{v, u} $1 (λ (_ : $1), $0)",
    "λ (n : Nat), Vec.{u} $0 n",
    "λ (F : $0 → Universe 0), Sigma'.{u, 1} $0 F",
];

/// More productions whose result is a type.
#[rustfmt::skip]
pub const DEPENDENT_TYPES: &[Template] = &[
    "λ (F : $0 → Universe 0), Π (x : $0), F x",
    "λ (F : $0 → Universe 0) (x : $0), F x",
    "λ (F : $0 → Prop), Π (x : $0), F x → $1",
    "λ (x : $0), Eq.{u} $0 x x",
    "Π (R : Sort u), ($0 → R) → R",
    "Quot.{max v 1} (Box.{v} $1) (λ (_ _ : Box.{v} $1), Π (p : Prop), p)",
];

impl ProgramBuilder<'_> {
    /// The production `template` under binders for `$0` and `$1`. Its type is not normalized.
    fn load_production(&mut self, template: Template) -> Typed {
        if let Some(&production) = self.productions.get(template) {
            return production;
        }
        let mut locals = Vec::from(["Sort u", "Sort v"].map(|sort| {
            let sort = self.builder.build_term(sort, &[]);
            self.builder.make_local(sort)
        }));
        let mut body = self.builder.build_term(template, &locals);
        while let Term::Lam(domain, rest) = self.builder.get_term(body) {
            let local = *locals.push_mut(self.builder.make_local(domain));
            body = substitute_body(&mut self.builder.store, rest, local);
        }
        let (body, ty) = match self.builder.get_term(body) {
            Term::Pair(result, ty) => (result, ty),
            _ => (body, locals[0]),
        };
        let (term, ty) = self.builder.bind_typed(&locals, body, ty);
        *self.productions.entry(template).or_insert(Typed { term, ty })
    }

    /// A random one of `templates` at the levels of `types`, and its number of parameters. If
    /// `is_constant`, it is a definition that all its uses share.
    fn instantiate_production(
        &mut self,
        templates: &[Template],
        types: [TermId; 2],
        is_constant: bool,
    ) -> Attempt<(Typed, usize)> {
        let template = self.builder.rng.choose(templates);
        let Typed { term, ty } = self.load_production(template);
        let (names, count) = (self.builder.level_names, self.builder.count_pis(ty) as usize);
        let count = count.min(self.strip_lambdas(term, count).0);
        let levels = [self.infer_level(types[0])?, self.infer_level(types[1])?];
        if template.contains("imax v u") {
            self.simplify_imax(levels[1], levels[0])?;
        }
        if !is_constant {
            let [term, ty] =
                [term, ty].map(|id| self.builder.instantiate_levels(id, &names, &levels));
            return Ok((Typed { term, ty }, count));
        }
        let path = format!("shared{}", term.index());
        let name = self.builder.store.add_path(&path);
        if self.builder.find_constant(name).is_none() {
            let height = self.builder.declarations.len() as u32;
            let hint =
                self.builder.rng.choose(&[Hint::Abbrev, Hint::Regular(1), Hint::Regular(height)]);
            self.builder.declare_constant(&path, 2, ty, Kind::Definition(term, hint));
        }
        let levels = self.builder.store.add_levels(&levels);
        Ok((self.make_constant(name, levels), count))
    }

    /// A random one of `templates`, with `first` for `$0`, applied to random arguments.
    pub(super) fn apply_production(
        &mut self,
        templates: &[Template],
        first: TermId,
        size: usize,
    ) -> Attempt<Typed> {
        let types = [first, self.generate_type(size.min(4) / 2)?];
        let is_constant = self.builder.rng.draw_one_in(2);
        let (head, count) = self.instantiate_production(templates, types, is_constant)?;
        let prefix = types.map(|ty| self.write_type(ty, size));
        self.apply_head(head, &prefix, count - 2, size)
    }

    /// The normal form of a random one of the type productions `templates`, with `first` for `$0`.
    pub(super) fn build_type(
        &mut self,
        templates: &[Template],
        first: TermId,
        size: usize,
    ) -> Attempt<TermId> {
        let types = [first, self.generate_type(0)?];
        let (head, count) = self.instantiate_production(templates, types, false)?;
        let arguments = self.generate_arguments(head.ty, &types, count - 2, size)?;
        let ty = self.builder.make_app(head.term, &arguments);
        let ty = self.normalize_term(ty)?;
        self.limit_size(ty, 60)
    }

    /// A random normal type.
    pub(super) fn generate_type(&mut self, size: usize) -> Attempt<TermId> {
        let Some(size) = size.checked_sub(1) else {
            return match self.builder.rng.draw_below(8) {
                0..6 if !self.common_types.is_empty() => {
                    Ok(self.builder.rng.choose(&self.common_types))
                }
                6 if let Some(local) = self.builder.rng.choose_from_iter(self.scope.iter()) => {
                    Ok(self.builder.get_local_type(*local))
                }
                _ => self.generate_base_type(),
            };
        };
        let element = self.generate_type(size / 2)?;
        match self.builder.rng.draw_below(8) {
            0..4 => Ok(element),
            4..7 => self.build_type(CONTAINERS, element, size),
            _ => self.build_type(DEPENDENT_TYPES, element, size + 1),
        }
    }

    pub(super) fn generate_base_type(&mut self) -> Attempt<TermId> {
        // `true` marks a sort that stands for a variable of that sort.
        #[rustfmt::skip]
        const BASE_TYPES: &[(Template, bool)] = &[
            ("Universe 0", true), ("Universe 0", true), ("Universe 0", true), ("Sort l", true), ("Prop", true),
            ("Nat", false), ("Nat", false), ("Nat", false), ("Nat", false), ("Bool", false), ("Bool", false),
            ("Prop", false), ("Prop", false), ("Universe 0", false), ("Universe 0", false), ("Sort l", false),
            ("Unit", false), ("Unit", false), ("Prop", true), ("Marker.{l}", false), ("Bramble", false), ("Zig", false), ("Zag", false), ("String", false),
        ];
        let ((template, is_variable), level) =
            (self.builder.rng.choose(BASE_TYPES), self.draw_level());
        let ty = self.builder.build_term_at(level, template, &[]);
        let ty = self.normalize_term(ty)?;
        Ok(if is_variable { self.draw_hypothesis(ty) } else { ty })
    }

    pub(super) fn draw_level(&mut self) -> LevelId {
        let sorts = [
            "Sort u",
            "Sort v",
            "Sort u",
            "Sort v",
            "Prop",
            "Sort 1",
            "Sort (succ u)",
            "Sort (max u v)",
        ];
        let sort = self.builder.rng.choose(&sorts);
        let sort = self.builder.build_term(sort, &[]);
        let Term::Sort(level) = self.builder.get_term(sort) else {
            unreachable!("`sort` is a sort")
        };
        level
    }

    /// A native operation, or another constant, whose result has the type `ty`.
    pub(super) fn apply_operation(&mut self, ty: TermId, size: usize) -> Attempt<TermId> {
        #[rustfmt::skip]
        const OPERATIONS: &[Template] = &[
            "Nat.add", "Nat.add", "Nat.add", "Nat.sub", "Nat.sub", "Nat.mul", "Nat.mul", "Nat.pow", "Nat.succ", "Nat.succ", "Nat.pred",
            "Nat.div", "Nat.mod", "Nat.gcd", "Nat.land", "Nat.lor", "Nat.xor", "Nat.shiftLeft", "Nat.shiftRight", "Nat.log2",
        ];
        let names = match () {
            _ if self.is_constant(ty, "Nat") => OPERATIONS,
            _ if self.is_constant(ty, "Bool") => &["Nat.beq", "Nat.ble"],
            _ => return Err(Discarded),
        };
        let name = self.builder.rng.choose(names);
        let term = self.builder.build_term(name, &[]);
        let ty = self.infer_type(term)?;
        let count = self.builder.count_pis(ty) as usize;
        let result = self.apply_head(Typed { term, ty }, &[], count, size)?.term;
        self.normalize_term(result).map(|_| result)
    }
}
