//! η for functions, pairs and structures, and proof irrelevance.

use super::Result;
use super::checker::{Checker, Terms};
use super::def_eq::Sides;
use super::full_rules::StructureInfo;
use super::instantiate::Telescope;
use crate::kernel::Rule;
use crate::syntax::{Kind, NameId, Term, TermId};

impl<'a> Checker<'a> {
    /// K-Proof-Irrelevance: both sides are proofs, in the `original` or the `reduced` form. Their
    /// propositions are not compared.
    pub fn is_def_eq_proof_irrel(&mut self, original: Sides, reduced: Sides) -> Result<bool> {
        let (mut first, mut second) = ((original.0, reduced.0), (original.1, reduced.1));
        // The type of a λ is the more expensive one to infer.
        if matches!(self.get_term(reduced.0), Term::Lam(..)) {
            (first, second) = (second, first);
        }
        let applies = self.is_proof(first.0, first.1)? && self.is_proof(second.0, second.1)?;
        if applies {
            self.emit_rule(Rule::ProofIrrelevance);
        }
        Ok(applies)
    }

    /// Reduction preserves the sort of the type of a term, but can make it undetermined. So the
    /// result comes from the first form of the term for which that sort is determined.
    #[inline]
    fn is_proof(&mut self, original: TermId, reduced: TermId) -> Result<bool> {
        for term in [reduced, original] {
            if let Some(result) = self.classify_proof(term)? {
                return Ok(result);
            }
        }
        let normal_form = self.whnf(reduced)?;
        Ok(self.classify_proof(normal_form)? == Some(true))
    }

    /// `Π A. B` is a proposition if `B` is, so an application is not a proof if its head is not.
    pub fn classify_proof(&mut self, term: TermId) -> Result<Option<bool>> {
        use Term::*;
        let head = self.get_app_head(term);
        match self.get_term(head) {
            Sort(_) | Pi(..) | Sigma(..) | Refine(..) | Id { .. } | Pair(..) | Refl(_) => {
                Ok(Some(false))
            }
            _ if self.classify_proof_by_type(head)? == Some(false) => Ok(Some(false)),
            _ => self.classify_proof_by_type(term),
        }
    }

    #[inline]
    fn classify_proof_by_type(&mut self, term: TermId) -> Result<Option<bool>> {
        if let Some(&cached) = self.cache.is_proof.get(&term) {
            return Ok(cached);
        }
        let result = match self.try_infer_type(term)? {
            Some(ty) => self.classify_proposition(ty)?,
            None => None,
        };
        self.cache.is_proof.insert(term, result);
        Ok(result)
    }

    /// Whether the type inferred for `term` is convertible with `expected`.
    pub fn has_type(&mut self, term: TermId, expected: TermId) -> Result<bool> {
        self.try_infer_type(term)?.map_or(Ok(false), |ty| self.is_def_eq(expected, ty))
    }

    /// Whether two weak head normal forms that are not congruent are equal by η.
    #[inline(never)]
    pub fn try_eta(&mut self, a: TermId, b: TermId) -> Result<bool> {
        if let Some(are_equal) = self.compare_sums(a, b)? {
            return Ok(are_equal);
        }
        for (introduced, other) in [(a, b), (b, a)] {
            match self.get_term(introduced) {
                Term::Lam(..) => return self.try_eta_function(introduced, other),
                Term::Pair(x, y) => return self.try_eta_pair(x, y, other),
                _ => {}
            }
        }
        let are_constructors = self.find_applied_constructor(a).is_some()
            && self.find_applied_constructor(b).is_some();
        Ok(!are_constructors
            && (self.try_eta_struct(a, b)?
                || self.try_eta_struct(b, a)?
                || self.is_def_eq_unit_like(a, b)?
                || self.try_eta_partial(a, b)?))
    }

    /// K-Nested-Unit-Eta, if the head of `a` or `b` is a structure's constructor. It must precede
    /// congruence and K-Struct-Eta, which can take time exponential in the depth of the type.
    pub fn try_eta_unit_constructor(&mut self, a: TermId, b: TermId) -> Result<bool> {
        for (introduced, other) in [(a, b), (b, a)] {
            let head = self.get_app_head(introduced);
            if let Term::Const(name, _) = self.get_term(head)
                && self.is_structure_constructor(name)
            {
                return self.is_def_eq_unit_like(introduced, other);
            }
        }
        Ok(false)
    }

    /// K-Eta: `f ≡ λ A. f #0`, for all the leading binders of `lambda`.
    fn try_eta_function(&mut self, lambda: TermId, f: TermId) -> Result<bool> {
        let (mut rest, mut binders) = (lambda, Vec::new());
        while let Term::Lam(domain, body) = self.get_term(rest) {
            self.spend_step()?;
            binders.push((rest, domain));
            rest = body;
        }
        let indices = (0..binders.len() as u32).rev();
        let variables: Terms = indices.map(|index| self.add_term(Term::Var(index))).collect();
        let mut expanded = self.mk_app(f, &variables);
        for &(origin, domain) in binders.iter().rev() {
            expanded = self.add_term(Term::Lam(domain, expanded));
            self.inherit_name(origin, expanded);
        }
        self.emit_rule(Rule::Eta).is_def_eq(lambda, expanded)
    }

    /// K-Pair-Eta: `p ≡ (fst p, snd p)`.
    fn try_eta_pair(&mut self, x: TermId, y: TermId, p: TermId) -> Result<bool> {
        let components = [self.add_term(Term::Fst(p)), self.add_term(Term::Snd(p))];
        self.emit_rule(Rule::PairEta).is_def_eq_list(&[x, y], &components)
    }

    /// K-Struct-Eta: `mk params fields ≡ t` when their types are convertible and each field `i`
    /// is `≡ t.i`.
    fn try_eta_struct(&mut self, introduced: TermId, value: TermId) -> Result<bool> {
        let Some(application) = self.as_constructor_app(introduced) else { return Ok(false) };
        let Some(ty) = self.try_infer_type(introduced)? else { return Ok(false) };
        let Some(info) = self.as_structure(ty)? else { return Ok(false) };
        if !self.emit_rule(Rule::StructEta).has_type(value, ty)? {
            return Ok(false);
        }
        for (&argument, field) in application.fields.iter().zip(0..) {
            let projected = self.add_term(Term::Proj { structure: info.name, field, value });
            if !self.is_def_eq(argument, projected)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// K-Partial-Eta: if either side is a partial application, both are compared at a fresh
    /// variable.
    fn try_eta_partial(&mut self, a: TermId, b: TermId) -> Result<bool> {
        if self.is_after_lean_426()
            && let Some(partial) = [a, b].into_iter().find(|&side| self.is_partial_app(side))
            && let Some(ty) = self.try_infer_type(partial)?
            && let Some(domain) = self.consume_domain(&mut Telescope::new(ty))?
        {
            return self.emit_rule(Rule::PartialEta).with_scope(|this| {
                let variable = this.push_local(domain)?;
                let [a, b] = [a, b].map(|side| this.add_term(Term::App(side, variable)));
                this.is_def_eq(a, b)
            });
        }
        Ok(false)
    }

    /// Whether `term` is a structure's constructor that lacks an argument; or, in `lean-4.38`, a
    /// recursor that has rules and lacks its major premise, with the K flag or on a structure.
    pub fn is_partial_app(&mut self, term: TermId) -> bool {
        let (head, args) = self.get_app_spine(term);
        let lacks = |counts: &[u32]| args.len() < counts.iter().map(|&n| n as usize).sum();
        match (self.get_term(head), self.get_kind(head)) {
            (Term::Const(name, _), Some(Kind::Constructor(c))) => {
                lacks(&[c.params, c.fields]) && self.is_structure_constructor(name)
            }
            (_, Some(Kind::Recursor(r)))
                if self.is_lean_438()
                    && let [rule] = *r.rules =>
            {
                lacks(&[r.params, r.motives, r.minors, r.indices, 1])
                    && (r.k || self.is_structure_constructor(rule.constructor))
            }
            _ => false,
        }
    }

    fn is_structure_constructor(&self, name: NameId) -> bool {
        let get_kind = |name| self.get_reducible_constant(name).map(|constant| &constant.kind);
        let Some(Kind::Constructor(constructor)) = get_kind(name) else { return false };
        matches!(get_kind(constructor.inductive), Some(Kind::Inductive(ty)) if self.has_eta(ty))
    }

    /// `ty ↠` a structure.
    pub fn as_structure(&mut self, ty: TermId) -> Result<Option<StructureInfo<'a>>> {
        Ok(self.as_structure_like(ty)?.filter(|info| self.has_eta(info.inductive)))
    }
}
