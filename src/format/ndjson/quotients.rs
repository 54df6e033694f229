//! Completing the quotient package. The calculus declares each of its constants alone, but
//! lean4export always writes `Eq` and all four, and kernels rely on that.

use rustc_hash::FxHashSet;

use crate::format::notation::parse_declarations;
use crate::syntax::{Constant, Environment, Kind, Store, Term, Theory};

const PACKAGE: &str = "
inductive Eq.{u} : Π (α : Sort u) (a b : α). Prop
  with all [Eq], constructors [Eq.refl], params 2, indices 1 FLAGS
constructor Eq.refl.{u} : Π (α : Sort u) (a : α). Eq.{u} α a a with inductive Eq, params 2
recursor Eq.rec.{u_1, u} : Π (α : Sort u) (a : α) (C : Π (b : α). Eq.{u} α a b → Sort u_1)
    (c : C a (Eq.refl.{u} α a)) (b : α) (h : Eq.{u} α a b). C b h
  with all [Eq], params 2, indices 1, motives 1, minors 1, k
  | Eq.refl 0 := λ (α : Sort u) (a : α) (C : Π (b : α). Eq.{u} α a b → Sort u_1)
    (c : C a (Eq.refl.{u} α a)). c
quotient Quot.{u} : Π (α : Sort u) (r : α → α → Prop). Sort LEVEL with part type
quotient Quot.mk.{u} : Π (α : Sort u) (r : α → α → Prop) (a : α). Quot.{u} α r with part ctor
quotient Quot.lift.{u, v} : Π (α : Sort u) (r : α → α → Prop) (β : Sort v) (f : α → β).
    (Π (a b : α). r a b → Eq.{v} β (f a) (f b)) → Quot.{u} α r → β
  with part lift
quotient Quot.ind.{u} : Π (α : Sort u) (r : α → α → Prop) (β : Quot.{u} α r → Prop).
    (Π (a : α). β (Quot.mk.{u} α r a)) → Π (q : Quot.{u} α r). β q
  with part ind";

fn is_quotient(constant: &Constant) -> bool {
    matches!(constant.kind, Kind::Quotient(_))
}

/// Whether `constants` have some of the four constants of the package, but not all.
pub fn has_partial_quotients<'a>(constants: impl IntoIterator<Item = &'a Constant>) -> bool {
    (1..4).contains(&constants.into_iter().filter(|constant| is_quotient(constant)).count())
}

/// The declarations `indices`, with the rest of the package if they have a part of it. A name that
/// they declare or mention is not added, so a mention of an undeclared constant stays one.
pub fn complete_quotients(
    store: &mut Store,
    environment: &Environment,
    indices: &[usize],
) -> Option<Environment> {
    let mut declarations =
        Vec::from_iter(indices.iter().map(|&index| environment.declaration(index)));
    let constants = declarations.iter().copied().flatten();
    if !has_partial_quotients(constants.clone()) {
        return None;
    }
    let mut used_names = FxHashSet::from_iter(constants.clone().map(|constant| constant.name));
    store.walk(constants.flat_map(Constant::terms), |term| {
        if let Term::Const(name, _) = store.term(term) {
            used_names.insert(name);
        }
    });
    let (flags, level) = match environment.theory() {
        Theory::Lean426 | Theory::Lean437 => ("", "u"),
        Theory::Lean438 => (", k, large_elimination", "(max 1 u)"),
    };
    let text = format!("theory {:?}{PACKAGE}", environment.theory().name());
    let text = text.replace("FLAGS", flags).replace("LEVEL", level);
    let package = parse_declarations(store, &text).expect("a test reads it");
    let is_unused =
        |part: &&[Constant]| part.iter().all(|constant| !used_names.contains(&constant.name));
    let has_quotient = |part: &&[Constant]| part.iter().any(is_quotient);
    let end = declarations.iter().rposition(has_quotient)? + 1;
    declarations.splice(end..end, package.declarations().skip(1).filter(is_unused));
    let start = declarations.iter().position(has_quotient)?;
    declarations.splice(start..start, package.declarations().take(1).filter(is_unused));
    let mut completed = Environment::new(environment.theory());
    declarations.into_iter().for_each(|constants| completed.declare(constants.iter().cloned()));
    Some(completed)
}
