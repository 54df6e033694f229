//! Type-directed generation of normal forms. It never fails: a term that cannot be built from the
//! variables in scope becomes a new hypothesis.

use super::builder::{Binder, Builder, Locals};
use crate::syntax::{LevelId, Term, TermId};

impl Builder {
    /// A variable in scope whose type satisfies `predicate`. Bound variables have twice the weight
    /// of hypotheses.
    pub fn choose_variable(&mut self, predicate: impl Fn(&Self, TermId) -> bool) -> Option<TermId> {
        let is_candidate = |&x: &TermId| predicate(self, self.get_local_type(x));
        let inner: Locals = self.scope.iter().rev().copied().filter(is_candidate).collect();
        let outer: Locals = self.normal_hypotheses.iter().copied().filter(is_candidate).collect();
        self.rng.choose_from_iter(inner.iter().chain(&inner).chain(&outer).copied())
    }

    /// A stuck term of type `ty`, with a new hypothesis at its head. Its arguments are the bound
    /// variables that `ty` depends on, and sometimes one more.
    pub fn add_neutral_hypothesis(&mut self, ty: TermId) -> TermId {
        let mut arguments = Locals::new();
        if let (Some(&first), Some(&last)) = (self.scope.first(), self.scope.last()) {
            let extra = if self.rng.draw_one_in(4) { last } else { ty };
            arguments = self.collect_locals(&[ty, extra], Some(first));
            arguments.retain(|local| self.scope.contains(local));
        }
        let ty = self.bind_locals(Term::Pi, &arguments, ty);
        let scope = std::mem::take(&mut self.scope);
        let annotation = if self.expansion_rate > 0 && self.rng.draw_one_in(3) {
            self.expand_type(ty)
        } else {
            ty
        };
        self.scope = scope;
        let head = self.make_local(ty);
        self.hypotheses.push((head, annotation));
        self.normal_hypotheses.push(head);
        self.make_app(head, &arguments)
    }

    /// Adds a hypothesis whose `annotation` need not be normal. No binder may be open.
    pub fn add_hypothesis(&mut self, annotation: TermId) -> TermId {
        let local = self.make_local(annotation);
        self.hypotheses.push((local, annotation));
        local
    }

    /// A variable of type `ty` if there is one, or else a new hypothesis.
    pub fn find_or_add_hypothesis(&mut self, ty: TermId) -> TermId {
        self.choose_variable(|_, found| found == ty)
            .unwrap_or_else(|| self.add_neutral_hypothesis(ty))
    }

    /// Π or Σ.
    pub fn choose_binder(&mut self) -> Binder {
        if self.is_lean { Term::Pi } else { self.rng.choose(&[Term::Pi, Term::Sigma]) }
    }

    pub fn generate_sort(&mut self) -> TermId {
        let level = self.generate_level();
        self.make_sort(level)
    }

    pub fn generate_type(&mut self, fuel: u32) -> TermId {
        match if fuel == 0 { self.rng.draw_below(2) } else { self.rng.draw_below(8) } {
            0 => self.generate_sort(),
            1 | 2 => {
                match self.choose_variable(|this, ty| matches!(this.get_term(ty), Term::Sort(_))) {
                    Some(variable) => variable,
                    None => {
                        let sort = self.generate_sort();
                        if self.rng.draw_one_in(2) {
                            self.add_neutral_hypothesis(sort)
                        } else {
                            sort
                        }
                    }
                }
            }
            3 | 4 => self.generate_binder_type(Term::Pi, fuel - 1),
            5 if self.is_lean => self.generate_binder_type(Term::Pi, fuel - 1),
            5 if self.is_full && self.rng.draw_one_in(3) => self.generate_refinement(fuel - 1),
            5 => self.generate_binder_type(Term::Sigma, fuel - 1),
            6 if !self.is_lean => self.generate_path_type(fuel - 1),
            _ => {
                let sort = self.generate_sort();
                self.generate_neutral(sort, fuel)
            }
        }
    }

    /// A type for which no equation makes two distinct variables, or their η-expansions,
    /// convertible.
    pub fn generate_data_type(&mut self, fuel: u32) -> TermId {
        let ty = self.generate_type(fuel);
        if !self.is_full || self.is_data_type(ty) { ty } else { self.get_universe(0) }
    }

    fn is_data_type(&mut self, ty: TermId) -> bool {
        match self.get_term(ty) {
            Term::Pi(a, _) => {
                let local = self.make_local(a);
                let codomain = self.apply_type(ty, &[local]);
                self.is_data_type(codomain)
            }
            Term::Sigma(a, _) | Term::Refine(a, _) => self.is_data_type(a),
            _ if matches!(self.get_term(self.split_app(ty).0), Term::Const(..)) => false,
            _ => {
                let level = self.infer_level(ty);
                !self.is_always_zero(level)
            }
        }
    }

    pub fn generate_binder_type(&mut self, binder: Binder, fuel: u32) -> TermId {
        let domain = self.generate_type(fuel);
        self.make_binder(binder, domain, |this, x| this.generate_family(x, fuel))
    }

    pub fn generate_refinement(&mut self, fuel: u32) -> TermId {
        let (domain, prop) = (self.generate_type(fuel), self.make_prop());
        self.make_binder(Term::Refine, domain, |this, x| {
            let predicate = this.make_pi(domain, prop);
            let predicate = this.find_or_add_hypothesis(predicate);
            this.add_term(Term::App(predicate, x))
        })
    }

    pub fn generate_path_type(&mut self, fuel: u32) -> TermId {
        let ty = self.generate_type(fuel);
        self.generate_path_type_over(ty, fuel)
    }

    pub fn generate_path_type_over(&mut self, ty: TermId, fuel: u32) -> TermId {
        let lhs = self.generate_term(ty, fuel);
        let rhs = match self.rng.draw_below(3) {
            0 => lhs,
            1 => self.generate_term(ty, fuel),
            _ => self.add_neutral_hypothesis(ty),
        };
        self.make_id(ty, lhs, rhs)
    }

    /// A type that usually depends on the bound variable `x`.
    pub fn generate_family(&mut self, x: TermId, fuel: u32) -> TermId {
        if self.rng.draw_below(3) == 0 {
            return self.generate_type(fuel);
        }
        let ty = self.get_local_type(x);
        let eliminated =
            if self.rng.draw_one_in(2) { self.apply_eliminator(x, ty, 0) } else { None };
        let (term, ty) = eliminated.unwrap_or((x, ty));
        self.generate_type_around(term, ty, fuel)
    }

    pub fn generate_term(&mut self, ty: TermId, fuel: u32) -> TermId {
        if (fuel == 0 || self.rng.draw_below(3) == 0)
            && let Some(variable) = self.choose_variable(|_, found| found == ty)
        {
            return variable;
        }
        let child_fuel = fuel.saturating_sub(1);
        match self.get_term(ty) {
            _ if self.rng.draw_one_in(4) => self.generate_neutral(ty, fuel),
            Term::Pi(a, _) => self.make_binder(Term::Lam, a, |this, x| {
                let codomain = this.apply_type(ty, &[x]);
                this.generate_term(codomain, child_fuel)
            }),
            Term::Sigma(a, _) | Term::Refine(a, _) => {
                let first = self.generate_term(a, child_fuel);
                let codomain = self.apply_type(ty, &[first]);
                let second = self.generate_term(codomain, child_fuel);
                self.make_pair(first, second)
            }
            Term::Id { lhs, rhs, .. } if lhs == rhs => self.add_term(Term::Refl(lhs)),
            Term::Sort(level) => self
                .generate_type_at_level(level, fuel)
                .unwrap_or_else(|| self.generate_neutral(ty, fuel)),
            _ => self.generate_neutral(ty, fuel),
        }
    }

    fn generate_type_at_level(&mut self, level: LevelId, fuel: u32) -> Option<TermId> {
        if fuel == 0 || self.rng.draw_below(3) == 0 {
            return self.get_predecessor(level).map(|predecessor| self.make_sort(predecessor));
        }
        let sort = self.make_sort(level);
        let child = self.generate_term(sort, fuel - 1);
        let binder: Binder = match self.rng.draw_below(3) {
            _ if self.is_lean => Term::Pi,
            1 if self.is_never_zero(level) => {
                return Some(self.generate_path_type_over(child, fuel - 1));
            }
            2 if self.is_never_zero(level) => Term::Sigma,
            _ => Term::Pi,
        };
        Some(self.make_binder(binder, child, |this, _| this.generate_term(sort, fuel - 1)))
    }

    /// A term of type `ty` that is a variable under eliminators.
    pub fn generate_neutral(&mut self, ty: TermId, fuel: u32) -> TermId {
        if fuel == 0 || self.rng.draw_below(2) == 0 {
            return self.find_or_add_hypothesis(ty);
        }
        let other = self.generate_type(0);
        let term = match self.rng.draw_below(if self.is_lean { 1 } else { 4 }) {
            0 => {
                let function = self.make_pi(other, ty);
                Term::App(
                    self.generate_neutral(function, fuel - 1),
                    self.generate_term(other, fuel - 1),
                )
            }
            1 => {
                let pair = self.make_binder(Term::Sigma, ty, |this, _| this.generate_type(0));
                Term::Fst(self.generate_neutral(pair, fuel - 1))
            }
            2 => {
                let pair = self.make_sigma(other, ty);
                Term::Snd(self.generate_neutral(pair, fuel - 1))
            }
            _ => {
                let path = self.generate_path_type_over(other, 0);
                let (motive, base) =
                    (self.make_lambda(other, ty), self.generate_term(ty, fuel - 1));
                Term::J { motive, base, scrutinee: self.generate_neutral(path, fuel - 1) }
            }
        };
        self.add_term(term)
    }

    /// Applies one eliminator to the stuck `term : ty`, and returns the result with its type.
    pub fn apply_eliminator(
        &mut self,
        term: TermId,
        ty: TermId,
        fuel: u32,
    ) -> Option<(TermId, TermId)> {
        let (term, ty) = match self.get_term(ty) {
            Term::Pi(a, _) => {
                let argument = self.generate_term(a, fuel);
                (Term::App(term, argument), self.apply_type(ty, &[argument]))
            }
            Term::Sigma(a, _) | Term::Refine(a, _) if self.rng.draw_below(3) == 0 => {
                (Term::Fst(term), a)
            }
            Term::Sigma(..) | Term::Refine(..) => {
                let first = self.add_term(Term::Fst(term));
                (Term::Snd(term), self.apply_type(ty, &[first]))
            }
            Term::Id { ty, lhs, rhs } => {
                let motive = self.generate_motive(ty, fuel);
                let base_type = self.reduce_node(Term::App(motive, lhs));
                let base = self.generate_term(base_type, 0);
                (
                    Term::J { motive, base, scrutinee: term },
                    self.reduce_node(Term::App(motive, rhs)),
                )
            }
            _ => return None,
        };
        Some((self.add_term(term), ty))
    }

    fn generate_motive(&mut self, carrier: TermId, fuel: u32) -> TermId {
        if self.rng.draw_below(2) == 0 {
            let sort = self.generate_sort();
            let ty = self.make_pi(carrier, sort);
            return self.find_or_add_hypothesis(ty);
        }
        self.make_binder(Term::Lam, carrier, |this, x| this.generate_type_around(x, carrier, fuel))
    }
}
