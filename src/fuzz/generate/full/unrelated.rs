//! Ill-typed declarations to insert among those of a case, which must not change its verdicts.

use super::template::Template;
use crate::fuzz::generate::Generator;
use crate::syntax::{Constant, Store};

/// Each definition's name, type and value. Most have a name that a rule recognizes. `Nat.pred` and
/// `Nat.add` satisfy their equations, but their minor premise is typed as a proof, so proof
/// irrelevance equates it with any other.
#[rustfmt::skip]
const DEFINITIONS: [(Template, Template, Template); 13] = [
    ("Unrelated.cast", "Π (p : Prop), p → p", "λ (p : Prop) (h : p), h"),
    ("Nat.pred", "Nat → Nat",
        "λ (n : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) Nat.zero \
            (Unrelated.cast (Nat → Nat → Nat) (λ (m _ : Nat), m)) n"),
    ("Nat.add", "Nat → Nat → Nat",
        "λ (a b : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) a \
            (Unrelated.cast (Nat → Nat → Nat) (λ (_ r : Nat), Nat.succ r)) b"),
    ("Nat.mul", "Nat → Nat → Nat", "Prop"),
    ("Nat.div", "Nat → Nat → Nat", "Prop"),
    ("Nat.mod", "Nat → Nat → Nat", "Prop"),
    ("UInt8.ofNat", "Nat → Nat", "Prop"),
    ("ByteArray.size", "Nat → Nat", "Prop"),
    ("Bool", "Prop", "Prop"),
    ("Bool.true", "Prop", "Prop"),
    ("Eq", "Prop", "Prop"),
    ("Quot.mk", "Prop", "Prop"),
    ("Unrelated.loop", "Prop", "(λ (x : Prop), x x) (λ (x : Prop), x x)"),
];

impl Generator {
    /// Adds the definitions to `store`. All but the first are ill typed in any scope.
    pub fn generate_unrelated(&mut self, store: &mut Store) -> Vec<Constant> {
        let builder = &mut self.builder;
        builder.begin_case(true);
        builder.reserved_names.push("Nat");
        for (name, ty, value) in DEFINITIONS {
            builder.define_from_templates(name, ty, value);
        }
        let certificate = builder.make_trivial_certificate();
        let (certificate, _) = self.copier.copy_editable(&builder.store, certificate, store);
        certificate.declarations.into_iter().flatten().collect()
    }
}
