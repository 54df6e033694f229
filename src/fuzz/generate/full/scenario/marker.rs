//! Markers, each of which stands for a term that only reduces to its operand.
//!
//! No scenario has Σ or `Id`, so `⟪t⟫` is parsed as `refl t`, and the optional `‹t›` as `fst t`.

use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::full::template::Template;
use crate::fuzz::generate::transform::substitute_body;
use crate::syntax::{Term, TermId};

/// Terms that reduce to `$1 : $0` by δ, β, ζ, a projection and ι.
const REDEXES: [Template; 6] = [
    "id.{l} $0 $1",
    "id.{l} $0 $1",
    "(λ (x : $0), x) $1",
    "let x : $0 := $1; x",
    "proj Box 0 (Box.mk.{l} $0 $1)",
    "Bool.rec.{l} (λ (_ : Bool), $0) $1 $1 Bool.true",
];

/// `text` in the syntax of `docs/notation.md`.
pub fn translate_markers(text: &str) -> String {
    let replacements = [("⟪", "(refl ("), ("‹", "(fst ("), ("Type", "(Universe 0)")];
    let replace = |text: String, (from, to)| text.replace(from, to);
    replacements.into_iter().fold(text.replace(['⟫', '›'], "))"), replace)
}

impl Builder {
    fn has_marker(&self, id: TermId) -> bool {
        let term = self.get_term(id);
        let mut is_found = matches!(term, Term::Refl(_) | Term::Fst(_));
        self.store.children(term, |child, _| is_found = is_found || self.has_marker(child));
        is_found
    }

    /// Replaces the markers in `id`, which has no free index. Each operand must be well typed.
    pub fn expand_markers(&mut self, id: TermId) -> TermId {
        match self.get_term(id) {
            _ if !self.has_marker(id) => id,
            Term::Fst(operand) if self.rng.draw_below(2) == 0 => self.expand_markers(operand),
            Term::Fst(operand) | Term::Refl(operand) => {
                let operand = self.expand_markers(operand);
                let ty = self.infer_type(operand);
                let (level, template) = (self.infer_level(ty), self.rng.choose(&REDEXES));
                self.build_term_at(level, template, &[ty, operand])
            }
            term => {
                // The first child of a binder is the type of its variable.
                let mut first_child = None;
                let term = term.map(|child, binder_count| match first_child {
                    Some(ty) if binder_count > 0 => self.expand_body_markers(ty, child),
                    Some(_) => self.expand_markers(child),
                    None => *first_child.insert(self.expand_markers(child)),
                });
                self.add_term(term)
            }
        }
    }

    fn expand_body_markers(&mut self, ty: TermId, body: TermId) -> TermId {
        let local = self.make_local(ty);
        let body = substitute_body(&mut self.store, body, local);
        let body = self.expand_markers(body);
        self.abstract_local(body, local)
    }
}
