//! Injective contexts: two terms are convertible if and only if a context's results on them are.

use crate::fuzz::generate::builder::Builder;
use crate::syntax::{Kind, TermId};

/// The function `$3 : Prop → Prop → Prop` of a context.
#[derive(Clone, Copy)]
enum Head {
    Unused,
    Variable,
    Definition(&'static str),
    Opaque,
}

const FIRST: &str = "λ (x _ : Prop), x";
const SECOND: &str = "λ (_ y : Prop), y";
const IMPLIES: &str = "λ (x y : Prop), x → y";

const UNARY: &str = "$0 → Prop";
const BINARY: &str = "Prop → $0 → Prop";
const TERNARY: &str = "Prop → $0 → Prop → Prop";

/// The type of the hypothesis `$1`, the head `$3`, a term with the hole `$0`, and its type. `$2` is
/// a proposition. In the two types, `$0` is the type of the hole.
#[rustfmt::skip]
const CONTEXTS: [(&str, Head, &str, &str); 26] = [
    (UNARY, Head::Unused, "$1 $0", "Prop"),
    ("$0 → Prop → Prop", Head::Unused, "$1 $0 $2", "Prop"),
    (BINARY, Head::Unused, "$1 $2 $0", "Prop"),
    (TERNARY, Head::Unused, "$1 $2 $0 $2", "Prop"),
    (UNARY, Head::Unused, "λ (_ : Prop), $0", "Prop → $0"),
    (TERNARY, Head::Unused, "λ (x y : Prop), $1 x $0 y", "Prop → Prop → Prop"),
    (UNARY, Head::Unused, "$1 $0 → $2", "Prop"),
    (UNARY, Head::Unused, "$2 → $1 $0", "Prop"),
    (UNARY, Head::Unused, "$2 → $1 $0 → $2", "Prop"),
    (BINARY, Head::Unused, "Π (x : Prop), $1 x $0 → x", "Prop"),
    (TERNARY, Head::Unused, "Π (x y : Prop), $1 y $0 x", "Prop"),
    (UNARY, Head::Unused, "let x : Prop := $1 $0; x → $2", "Prop"),
    (BINARY, Head::Unused, "let x : Prop := $2; $1 x $0", "Prop"),
    (UNARY, Head::Definition(FIRST), "$3 ($1 $0) $2", "Prop"),
    (UNARY, Head::Definition(SECOND), "$3 $2 ($1 $0)", "Prop"),
    (UNARY, Head::Definition(IMPLIES), "$3 ($1 $0) $2", "Prop"),
    (UNARY, Head::Definition(IMPLIES), "$3 $2 ($1 $0)", "Prop"),
    (UNARY, Head::Opaque, "$3 $2 ($1 $0)", "Prop"),
    (UNARY, Head::Variable, "$3 ($3 $2 ($1 $0)) $2", "Prop"),
    (UNARY, Head::Unused, "Both.mk.{1} Prop Prop $2 ($1 $0)", "Both.{1} Prop Prop"),
    ("$0 → Both.{1} Prop Prop", Head::Unused, "proj Both 1 ($1 $0)", "Prop"),
    ("$0 → Bool", Head::Unused, "Bool.rec.{1} (λ (_ : Bool), Prop) $2 $2 ($1 $0)", "Prop"),
    (UNARY, Head::Unused, "Bool.rec.{1} (λ (_ : Bool), Prop) ($1 $0) $2", "Bool → Prop"),
    (UNARY, Head::Unused, "Bool.rec.{1} (λ (_ : Bool), Prop) $2 ($1 $0) Bool.true", "Prop"),
    // The same comparison is made twice, once where its result does not matter.
    (UNARY, Head::Definition(SECOND), "$3 ($1 $0) $2 → $1 $0", "Prop"),
    (UNARY, Head::Definition(SECOND), "$1 $0 → $3 ($1 $0) $2", "Prop"),
];

impl Builder {
    /// The `sides` of type `ty` in a random context, and their new type.
    pub(super) fn embed_in_lean_context(
        &mut self,
        sides: [TermId; 2],
        ty: TermId,
    ) -> ([TermId; 2], TermId) {
        let (function_type, head, context, context_type) = self.rng.choose(&CONTEXTS);
        let (function_type, prop) = (self.build_term(function_type, &[ty]), self.make_prop());
        let [function, proposition] = [function_type, prop].map(|ty| self.add_hypothesis(ty));
        let head = self.build_head(head).unwrap_or(proposition);
        let sides =
            sides.map(|side| self.build_term(context, &[side, function, proposition, head]));
        (sides, self.build_term(context_type, &[ty]))
    }

    fn build_head(&mut self, head: Head) -> Option<TermId> {
        let ty = self.build_term("Prop → Prop → Prop", &[]);
        Some(match head {
            Head::Unused => return None,
            Head::Variable => self.add_hypothesis(ty),
            Head::Definition(template) => {
                let value = self.build_term(template, &[]);
                self.extract_definition(value, ty)
            }
            Head::Opaque => {
                let value = self.build_term(FIRST, &[]);
                self.extract_constant(value, ty, Kind::Opaque)
            }
        })
    }
}
