//! Weak head reduction, with which the builder reads a type that only reduces to the needed form.

use crate::fuzz::generate::builder::{Builder, Locals};
use crate::syntax::{Constant, Kind, NameId, Term, TermId};

impl Builder {
    /// `term` after β, ζ, δ and ι at its head. Literals, K, η and quotients do not reduce.
    pub fn reduce_head(&mut self, mut term: TermId) -> TermId {
        while let Some(reduct) = self.step_head(term) {
            term = reduct;
        }
        term
    }

    fn step_head(&mut self, term: TermId) -> Option<TermId> {
        if matches!(self.get_term(term), Term::Pi(..) | Term::Sort(_) | Term::Sigma(..)) {
            return None;
        }
        let (head, arguments) = self.split_app(term);
        let (reduct, used_count) = match self.get_term(head) {
            Term::Lam(_, body) => (self.instantiate_body(body, *arguments.first()?), 1),
            Term::Let { value, body, .. } => (self.instantiate_body(body, value), 0),
            Term::Proj { field, value, .. } => {
                (*self.reduce_to_constructor(value)?.1.get(field as usize)?, 0)
            }
            Term::Const(name, levels) => {
                let constant = self.find_constant(name)?;
                if !matches!(constant.kind, Kind::Definition(..) | Kind::Recursor(_)) {
                    return None;
                }
                let (constant, levels) = (constant.clone(), self.store.levels(levels).to_vec());
                let (value, operands, used_count) = self.select_value(&constant, &arguments)?;
                let value = self.instantiate_levels(value, &constant.level_params, &levels);
                (self.make_app(value, &operands), used_count)
            }
            _ => return None,
        };
        Some(self.make_app(reduct, &arguments[used_count..]))
    }

    /// The value of a definition or the rule of a recursor, the terms to apply it to, and the
    /// number of `arguments` that this consumes.
    fn select_value(
        &mut self,
        constant: &Constant,
        arguments: &[TermId],
    ) -> Option<(TermId, Locals, usize)> {
        let Kind::Recursor(info) = &constant.kind else {
            return Some((constant.value()?, Locals::new(), 0));
        };
        let prefix_length = (info.params + info.motives + info.minors) as usize;
        let major_index = prefix_length + info.indices as usize;
        let (constructor, fields) = self.reduce_to_constructor(*arguments.get(major_index)?)?;
        let rule = info.rules.iter().find(|rule| rule.constructor == constructor)?;
        let operands = arguments[..prefix_length].iter().copied().chain(fields).collect();
        Some((rule.rhs, operands, major_index + 1))
    }

    /// The constructor that `term` reduces to, and its fields.
    fn reduce_to_constructor(&mut self, term: TermId) -> Option<(NameId, Locals)> {
        let term = self.reduce_head(term);
        self.split_constructor(term)
    }

    /// The constructor that `term` applies, and its fields.
    pub fn split_constructor(&self, term: TermId) -> Option<(NameId, Locals)> {
        let (head, arguments) = self.split_app(term);
        let Term::Const(name, _) = self.get_term(head) else { return None };
        let Kind::Constructor(info) = self.find_constant(name)?.kind else { return None };
        Some((name, arguments.get(info.params as usize..)?.into()))
    }
}
