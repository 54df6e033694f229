//! K-Pi-Intro where no type is given.
//!
//! The core writes a chain of `let`s as `(λ x y. (λ x' y'. …) a' b') a b`. Putting the arguments
//! of each redex into its body would type the rest of the chain again at every redex. So a λ
//! reports the type of its body to its redex, which usually determines the type of the enclosing λ.
//!
//! A λ whose type is a plain arrow must still get one, or each use of a shared λ would type its
//! body anew. A type is therefore left unconstructed only where it is known to be dependent.

use super::check::Subject;
use super::checker::{NbeChecker, Result};
use super::value::{Args, CHECKED, Tag, Value};
use crate::kernel::Rule;

/// What is known of the type of the body under some leading λs.
#[derive(Clone, Copy)]
enum BodyType {
    /// It is this, which mentions none of their variables.
    Is(Value),
    /// It mentions the free variable of this depth. Neither it nor the whole type is made.
    Free(u32),
    /// It mentions the variable of the λ at this position.
    Bound(usize),
}

/// A term that has passed every premise of inference.
struct Checked {
    /// Its type, unless `body_type` is `Free`.
    ty: Option<Value>,
    binders: usize,
    body_type: BodyType,
}

impl NbeChecker<'_> {
    /// K-Pi-Intro: from `Γ, A ⊢ b ⇒ B`, conclude `λ A. b ⇒ Π A. B`.
    pub fn infer_lambda(&mut self, lambda: Subject) -> Result<Value> {
        self.check_binders(lambda, u32::MAX)?;
        self.infer_type(lambda.1)
    }

    /// A variable deeper than `outer_depth` is bound by one of the λs directly around this one.
    fn check_binders(&mut self, lambda: Subject, outer_depth: u32) -> Result<Checked> {
        let node = self.heap[lambda.1];
        if node.has_flag(CHECKED) {
            let dependent = self.heap[node.ty].tag == Tag::TypeOfLam;
            let body_type = if dependent { BodyType::Bound(0) } else { BodyType::Is(node.ty) };
            return Ok(Checked { ty: Some(node.ty), binders: dependent.into(), body_type });
        }
        let domain = self.get_binder_domain(lambda)?;
        self.check_is_type(domain, Rule::PiIntro)?;
        let fresh = self.heap.mk_var(domain.1, node.depth);
        let (body, outer_depth) =
            (self.instantiate_closure(lambda.1, fresh)?, outer_depth.min(node.depth));
        let inner = self
            .with_binder(lambda, (fresh, body), |this, body| this.check_body(body, outer_depth))?;
        let (variable_depth, binders) = (self.heap[fresh].depth, inner.binders + 1);
        let body_type = match inner.body_type {
            BodyType::Is(end) if self.heap[end].depth < variable_depth => BodyType::Is(end),
            BodyType::Free(depth) if depth < variable_depth => {
                return Ok(Checked { binders, ..inner });
            }
            BodyType::Is(_) | BodyType::Free(_) => BodyType::Bound(0),
            BodyType::Bound(position) => BodyType::Bound(position + 1),
        };
        let ty = match inner.ty.filter(|&result| self.heap[result].depth < variable_depth) {
            Some(result) => self.heap.mk_binary(Tag::Arrow, domain.1, result),
            None => self.infer_type(lambda.1)?,
        };
        self.mark_checked(lambda.1, ty);
        Ok(Checked { ty: Some(ty), binders, body_type })
    }

    #[inline(always)]
    fn check_body(&mut self, body: Subject, outer_depth: u32) -> Result<Checked> {
        if self.codes[body.0].tag == Tag::Lam {
            return self.call_nested(|this| this.check_binders(body, outer_depth));
        }
        Ok(match self.check_tail(body, outer_depth)? {
            Some(depth) => Checked { ty: None, binders: 0, body_type: BodyType::Free(depth) },
            None => {
                let ty = self.infer_checked(body)?;
                Checked { ty: Some(ty), binders: 0, body_type: BodyType::Is(ty) }
            }
        })
    }

    /// [`NbeChecker::check_redex`], for a redex under any number of `let`s. Each of those has the
    /// type of its body. Regression tests: the unit test
    /// `a_chain_of_lets_and_dependent_redexes_takes_linear_fuel`.
    fn check_tail(&mut self, body: Subject, outer_depth: u32) -> Result<Option<u32>> {
        if self.codes[body.0].tag == Tag::App
            && self.heap[self.heap.get_head(body.1)].tag == Tag::Lam
        {
            return self.check_redex(body, outer_depth);
        } else if self.codes[body.0].tag != Tag::Let || self.heap[body.1].has_flag(CHECKED) {
            return Ok(None);
        }
        self.with_let(body, |this, inner| {
            let depth = this.call_nested(|this| this.check_tail(inner, outer_depth))?;
            if depth.is_none() {
                let ty = this.infer_checked(inner)?;
                this.mark_checked(body.1, ty);
            }
            Ok(depth)
        })
    }

    /// If the type of a redex is known to mention a variable deeper than `outer_depth`, checks the
    /// redex and gives that depth. Otherwise it leaves the rest to [`NbeChecker::infer_checked`].
    /// Regression tests: `caches-nbe-redex-ending`, `caches-nbe-redex-ending-bound`,
    /// `caches-nbe-redex-ending-argument` and `caches-nbe-redex-argument`.
    fn check_redex(&mut self, redex: Subject, outer_depth: u32) -> Result<Option<u32>> {
        let (mut head, mut arguments) = (redex, Args::new());
        while self.codes[head.0].tag == Tag::App && !self.heap[head.1].has_flag(CHECKED) {
            let (function, argument) = self.split_subject(head);
            arguments.push(argument.1);
            head = function;
        }
        if self.codes[head.0].tag != Tag::Lam {
            return Ok(None);
        }
        arguments.reverse();
        let Checked { binders, body_type, .. } =
            self.call_nested(|this| this.check_binders(head, u32::MAX))?;
        match body_type {
            BodyType::Is(ty) if arguments.len() == binders => {
                self.check_app_premises(redex)?;
                self.mark_checked(redex.1, ty);
            }
            BodyType::Bound(position)
                if position < arguments.len() && arguments.len() <= binders =>
            {
                let depth = self.heap[arguments[position]].depth;
                if depth > outer_depth {
                    self.check_app_premises(redex)?;
                    return Ok(Some(depth));
                }
            }
            _ => {}
        }
        Ok(None)
    }
}
