//! Expanding a normal form into a convertible term of the same type.

use super::builder::{Binder, Builder};
use crate::syntax::{Term, TermId};

impl Builder {
    /// A term that is convertible with the normal form `id`, and checks against `ty`.
    pub fn expand_term(&mut self, id: TermId, ty: TermId) -> TermId {
        if self.expansion_rate == 0 || self.rng.draw_below(4) == 0 {
            return id;
        }
        let mut expanded = self.expand_children(id, ty);
        for _ in 0..2 {
            if !self.rng.draw_one_in(12 / self.expansion_rate) {
                break;
            }
            expanded = self.wrap_in_redex(expanded, ty);
        }
        expanded
    }

    pub fn expand_type(&mut self, ty: TermId) -> TermId {
        if self.expansion_rate == 0 { ty } else { self.expand_inferred(ty).0 }
    }

    /// Expands `id` for a position where its type is inferred, and also returns that type.
    fn expand_inferred(&mut self, id: TermId) -> (TermId, TermId) {
        let ty = self.infer_type(id);
        let expanded = self.expand_term(id, ty);
        let denominator = if matches!(self.get_term(ty), Term::Sort(_)) { 40 } else { 5 };
        if self.expansion_rate > 1 && self.rng.draw_one_in(denominator) {
            return (self.ascribe_redex_type(expanded, ty), ty);
        }
        (self.make_inferable(expanded, ty), ty)
    }

    /// Whether inference is certain to give the type that term `id` checks against. Only a pair can
    /// check against a type other than its inferred one.
    pub fn is_inferable(&self, id: TermId) -> bool {
        match self.get_term(id) {
            Term::Pair(..) => false,
            Term::Lam(_, inner) | Term::Refl(inner) => self.is_inferable(inner),
            _ => true,
        }
    }

    /// Whether `term` is a pair of inferable components and `ty` a non-dependent Σ, so that
    /// inference gives `ty`.
    pub fn is_inferable_pair(&self, term: TermId, ty: TermId) -> bool {
        let (Term::Pair(a, b), Term::Sigma(_, body)) = (self.get_term(term), self.get_term(ty))
        else {
            return false;
        };
        self.is_inferable(a) && self.is_inferable(b) && self.store.loose_range(body) == 0
    }

    /// `term`, with an ascription if its type `ty` cannot be inferred.
    pub fn make_inferable(&mut self, term: TermId, ty: TermId) -> TermId {
        if self.is_inferable(term) { term } else { self.ascribe_type(term, ty) }
    }

    /// `term` as the scrutinee of an eliminator: inferable, and often inside a redex.
    pub fn expand_scrutinee(&mut self, term: TermId, ty: TermId) -> TermId {
        let term = if self.rng.draw_one_in(3) { self.wrap_in_redex(term, ty) } else { term };
        self.make_inferable(term, ty)
    }

    /// `term`, ascribed a type that must be reduced to `ty`.
    pub fn ascribe_redex_type(&mut self, term: TermId, ty: TermId) -> TermId {
        let sort = self.infer_type(ty);
        let redex_type = self.wrap_in_redex(ty, sort);
        self.ascribe_type(term, redex_type)
    }

    pub fn ascribe_type(&mut self, term: TermId, ty: TermId) -> TermId {
        let variable = self.make_var(0);
        let identity = self.make_lambda(ty, variable);
        self.add_term(Term::App(identity, term))
    }

    fn expand_children(&mut self, id: TermId, ty: TermId) -> TermId {
        let term = match (self.get_term(id), self.get_term(ty)) {
            (Term::Sort(level), _) if self.rng.draw_one_in(3) => {
                Term::Sort(self.rewrite_level(level))
            }
            (Term::Pi(a, b), _) => return self.expand_binder(Term::Pi, a, b, None),
            (Term::Sigma(a, b), _) => return self.expand_binder(Term::Sigma, a, b, None),
            (Term::Refine(a, b), _) => return self.expand_binder(Term::Refine, a, b, None),
            (Term::Lam(a, b), Term::Pi(..)) => {
                return self.expand_binder(Term::Lam, a, b, Some(ty));
            }
            (Term::Pair(a, b), Term::Sigma(first, _) | Term::Refine(first, _)) => {
                let second = self.apply_type(ty, &[a]);
                Term::Pair(self.expand_term(a, first), self.expand_term(b, second))
            }
            (Term::Refl(a), Term::Id { ty, .. }) => Term::Refl(self.expand_term(a, ty)),
            (Term::Id { ty, lhs, rhs }, _) => Term::Id {
                ty: self.expand_type(ty),
                lhs: self.expand_term(lhs, ty),
                rhs: self.expand_term(rhs, ty),
            },
            (Term::App(f, a), _) => {
                let (f, function) = self.expand_inferred(f);
                Term::App(f, self.expand_term(a, self.split_binder(function).0))
            }
            (Term::Fst(p), _) => Term::Fst(self.expand_inferred(p).0),
            (Term::Snd(p), _) => Term::Snd(self.expand_inferred(p).0),
            (Term::J { motive, base, scrutinee }, _) => {
                let (lhs, _) = self.get_endpoints(scrutinee);
                let base_type = self.reduce_node(Term::App(motive, lhs));
                Term::J {
                    motive: self.expand_inferred(motive).0,
                    base: self.expand_term(base, base_type),
                    scrutinee: self.expand_inferred(scrutinee).0,
                }
            }
            _ => return id,
        };
        self.add_term(term)
    }

    /// `ty` is the type of a λ, and `None` for the binders whose body is a type.
    fn expand_binder(
        &mut self,
        binder: Binder,
        a: TermId,
        body: TermId,
        ty: Option<TermId>,
    ) -> TermId {
        let domain = self.expand_type(a);
        self.with_local(a, |this, x| {
            let body = this.instantiate_body(body, x);
            let body = match ty {
                Some(ty) => {
                    let codomain = this.apply_type(ty, &[x]);
                    this.expand_term(body, codomain)
                }
                None => this.expand_type(body),
            };
            this.bind_annotated(binder, &[(x, domain)], body)
        })
    }

    /// A small term that is in scope, with its type.
    pub fn choose_small_term(&mut self) -> (TermId, TermId) {
        match if self.rng.draw_one_in(2) { self.choose_variable(|_, _| true) } else { None } {
            Some(variable) => (variable, self.get_local_type(variable)),
            None => (self.get_universe(0), self.get_universe(1)),
        }
    }

    /// A redex that reduces to `term`, or an η-expansion of `term`.
    pub fn wrap_in_redex(&mut self, term: TermId, ty: TermId) -> TermId {
        let choice = match self.is_lean {
            true => self.rng.choose(&[2, 3, 5, 7, 8, 9, 10]),
            false => self.rng.draw_below(if self.is_full { 11 } else { 8 }),
        };
        let inner = self.make_inferable(term, ty);
        let (other, other_type) = self.choose_small_term();
        let wrapped = match (choice, self.get_term(ty)) {
            (0, _) => Term::Fst(self.make_pair(inner, other)),
            (1, _) => Term::Snd(self.make_pair(other, inner)),
            (2, _) => Term::App(self.make_lambda(other_type, inner), other),
            (3, _) => return self.ascribe_type(term, ty),
            (4, _) => Term::J {
                motive: self.make_lambda(other_type, ty),
                base: term,
                scrutinee: self.add_term(Term::Refl(other)),
            },
            (5 | 6, Term::Pi(a, _)) => {
                return self
                    .make_binder(Term::Lam, a, |this, x| this.add_term(Term::App(inner, x)));
            }
            (5 | 6, Term::Sigma(..) | Term::Refine(..)) => {
                Term::Pair(self.add_term(Term::Fst(inner)), self.add_term(Term::Snd(inner)))
            }
            (8, _) => Term::Let { ty, value: term, body: self.make_var(0) },
            (9, _) => {
                Term::Let { ty: other_type, value: other, body: self.abstract_local(inner, other) }
            }
            (10, _) => return self.extract_definition(term, ty),
            _ => {
                // No other local of the term has the newest one in its type.
                let Some(&newest) = self.collect_locals(&[inner], None).last() else {
                    return term;
                };
                Term::App(self.bind_locals(Term::Lam, &[newest], inner), newest)
            }
        };
        self.add_term(wrapped)
    }
}
