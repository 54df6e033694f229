//! Σ, `Refine` and `Id` as inductive types.
//!
//! A term refers to each type through a definition that unfolds to it. Lean would otherwise treat
//! `Σ T. T` in a constructor of `T` as a nested occurrence, which it is not in the calculus.

use std::sync::LazyLock;

use crate::format::notation::parse_declarations;
use crate::syntax::{Environment, NameId, Store, Theory};

/// The first component of each name that the translation adds.
pub const NAMESPACE: &str = "_verum";

/// The dependent pairs over `A : Sort u` and `B : A → FAMILY`. `%` is the name of the type.
const PAIR_TEMPLATE: &str = "
inductive %.Type.{LEVELS} : Π (A : Sort u) (B : A → FAMILY). SORT
  with all [%.Type], constructors [%.Type.mk], params 2 PAIR_FLAGS
constructor %.Type.mk.{LEVELS}
  : Π (A : Sort u) (B : A → FAMILY) (a : A) (b : B a). %.Type.{LEVELS} A B
  with inductive %.Type, params 2, fields 2
recursor %.Type.rec.{u_1, LEVELS}
  : Π (A : Sort u) (B : A → FAMILY) (C : %.Type.{LEVELS} A B → Sort u_1)
    (c : Π (a : A) (b : B a). C (%.Type.mk.{LEVELS} A B a b)) (p : %.Type.{LEVELS} A B). C p
  with all [%.Type], params 2, motives 1, minors 1
  | %.Type.mk 2 := λ (A : Sort u) (B : A → FAMILY) (C : %.Type.{LEVELS} A B → Sort u_1)
    (c : Π (a : A) (b : B a). C (%.Type.mk.{LEVELS} A B a b)) (a : A) (b : B a). c a b
def %.{LEVELS} : Π (A : Sort u) (B : A → FAMILY). SORT := %.Type.{LEVELS} with hint abbrev";

/// `Id`, and `J` by its recursor with a motive that ignores the proof.
const IDENTITY_TEMPLATE: &str = "
inductive %.Type.{u} : Π (A : Sort u) (a b : A). Sort (max 1 u)
  with all [%.Type], constructors [%.Type.mk], params 2, indices 1 IDENTITY_FLAGS
constructor %.Type.mk.{u} : Π (A : Sort u) (a : A). %.Type.{u} A a a with inductive %.Type, params 2
recursor %.Type.rec.{u_1, u}
  : Π (A : Sort u) (a : A) (C : Π (b : A). %.Type.{u} A a b → Sort u_1)
    (c : C a (%.Type.mk.{u} A a)) (b : A) (p : %.Type.{u} A a b). C b p
  with all [%.Type], params 2, indices 1, motives 1, minors 1
  | %.Type.mk 0 := λ (A : Sort u) (a : A) (C : Π (b : A). %.Type.{u} A a b → Sort u_1)
    (c : C a (%.Type.mk.{u} A a)). c
def %.{u} : Π (A : Sort u) (a b : A). Sort (max 1 u) := %.Type.{u} with hint abbrev
def %.J.{u, v} : Π (A : Sort u) (m : A → Sort v) (a b : A) (d : m a) (p : %.Type.{u} A a b). m b
  := λ (A : Sort u) (m : A → Sort v) (a b : A) (d : m a) (p : %.Type.{u} A a b).
    %.Type.rec.{v, u} A a (λ (x : A) (q : %.Type.{u} A a x). m x) d b p
  with hint abbrev";

/// The constants of one inductive type.
#[derive(Clone, Copy)]
pub struct TypeNames {
    pub alias: NameId,
    pub inductive: NameId,
    pub constructor: NameId,
}

pub struct Prelude {
    /// Frozen.
    pub store: Store,
    pub environment: Environment,
    pub sigma: TypeNames,
    pub refine: TypeNames,
    pub identity: TypeNames,
    pub transport: NameId,
    pub claim: NameId,
}

impl Prelude {
    pub fn get(theory: Theory) -> &'static Prelude {
        static WITHOUT_FLAGS: LazyLock<Prelude> =
            LazyLock::new(|| Prelude::build(Theory::Lean426, "", ""));
        static WITH_FLAGS: LazyLock<Prelude> = LazyLock::new(|| {
            Prelude::build(
                Theory::Lean438,
                ", projections, eta, large_elimination",
                ", large_elimination",
            )
        });
        if theory == Theory::Lean438 { &WITH_FLAGS } else { &WITHOUT_FLAGS }
    }

    fn build(theory: Theory, pair_flags: &str, identity_flags: &str) -> Prelude {
        let qualify_name = |name: &str| format!("{NAMESPACE}.{name}");
        let format_pair = |name, levels, family, sort| {
            let text = PAIR_TEMPLATE.replace('%', &qualify_name(name)).replace("LEVELS", levels);
            text.replace("FAMILY", family).replace("SORT", sort).replace("PAIR_FLAGS", pair_flags)
        };
        let text = [
            format!("theory {:?}", theory.name()),
            format_pair("Sigma", "u, v", "Sort v", "Sort (max 1 (max u v))"),
            format_pair("Refine", "u", "Prop", "Sort (max 1 u)"),
            IDENTITY_TEMPLATE
                .replace('%', &qualify_name("Id"))
                .replace("IDENTITY_FLAGS", identity_flags),
        ];
        let mut store = Store::default();
        let environment = parse_declarations(&mut store, &text.concat()).expect("a test reads it");
        let mut add_name = |name: &str| store.add_path(&qualify_name(name));
        let [sigma, refine, identity] = ["Sigma", "Refine", "Id"].map(|name| TypeNames {
            alias: add_name(name),
            inductive: add_name(&format!("{name}.Type")),
            constructor: add_name(&format!("{name}.Type.mk")),
        });
        let [transport, claim] = ["Id.J", "claim"].map(add_name);
        store.freeze();
        Prelude { store, environment, sigma, refine, identity, transport, claim }
    }
}
