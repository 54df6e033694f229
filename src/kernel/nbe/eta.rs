//! The η rules that go by type. They apply to weak head normal forms after congruence has failed,
//! and K-Nested-Unit-Eta also applies before it.

use super::checker::{NbeChecker, Result};
use super::iota::get_major_index;
use super::value::{Args, HeadKind, NEVER_UNIT_LIKE, NOT_UNIT_LIKE, Tag, UNIT_LIKE, Value};
use crate::syntax::{Constructor, Kind};

/// Whether a type is unit-like.
#[derive(Clone, Copy, PartialEq, Eq)]
enum UnitLike {
    Yes,
    /// It is not, but a substitution for its variables may make it so.
    No,
    /// It is not, under any substitution for its variables.
    Never,
    /// It is not in this scope, which lacks a type's constructors. This result is not cached.
    OutOfScope,
}

impl<'a> NbeChecker<'a> {
    /// K-Nested-Unit-Eta, before unfolding and congruence: either can take time exponential in the
    /// size of the type. The cached class of the type of `a`'s head excludes most applications
    /// without inferring their types.
    /// Regression tests: `nested-unit-eta-exponential-constructors`.
    #[inline(never)]
    pub fn is_def_eq_by_unit_eta(&mut self, a: Value, b: Value) -> Result<bool> {
        Ok(self.are_eta_candidates(a, b)
            && self.classify_unit_like_value(self.heap.get_head(a))? != Some(UnitLike::Never)
            && self.has_unit_like_type(a)?
            && self.have_def_eq_types(a, b)?)
    }

    /// Whether a structure may be in scope, and the heads of `a` and `b` may have one as a result.
    #[inline]
    fn are_eta_candidates(&self, a: Value, b: Value) -> bool {
        use Tag::*;
        self.scope.inductive_end != 0
            && [a, b].into_iter().all(|side| {
                let tag = self.heap[self.heap.get_head(side)].tag;
                matches!(tag, Var | Local | Const | Proj | Fst | Snd | J)
            })
    }

    /// K-Struct-Eta, K-Unit-Eta, K-Nested-Unit-Eta and K-Partial-Eta.
    pub fn is_def_eq_by_eta(&mut self, a: Value, b: Value) -> Result<bool> {
        if !self.are_eta_candidates(a, b) {
            return Ok(false);
        }
        let expansion = match (self.as_constructor(a), self.as_constructor(b)) {
            // Congruence has compared the arguments, each of them with these rules.
            (Some(_), Some(_)) => return Ok(false),
            (Some(_), None) => Some((b, a)),
            (None, Some(_)) => Some((a, b)),
            (None, None) => None,
        };
        // Expanding a nested structure could take time exponential in the size of its type.
        if (self.is_lean_438() || expansion.is_none()) && self.has_unit_like_type(a)? {
            return self.have_def_eq_types(a, b);
        }
        if self.has_extended_eta() {
            for side in [a, b] {
                if self.is_partial_application(side)? {
                    return self.is_def_eq_at_variable(a, b, side);
                }
            }
        }
        expansion
            .map_or(Ok(false), |(value, application)| self.is_struct_expansion(value, application))
    }

    fn have_def_eq_types(&mut self, a: Value, b: Value) -> Result<bool> {
        let types = self.try_infer_type(a)?.zip(self.try_infer_type(b)?);
        types.map_or(Ok(false), |(a, b)| self.is_def_eq(a, b))
    }

    /// Whether the type of `value` is a structure without fields, or in `lean-4.38` is unit-like.
    fn has_unit_like_type(&mut self, value: Value) -> Result<bool> {
        if self.is_lean_438() {
            return Ok(self.classify_unit_like_value(value)? == Some(UnitLike::Yes));
        }
        let Some(ty) = self.try_infer_type(value)? else { return Ok(false) };
        let ty = self.whnf(ty)?;
        let head = &self.heap[self.heap.get_head(ty)];
        Ok(head.tag == Tag::Const
            && self.get_structure_constructor(head.a).is_some_and(|c| c.fields == 0))
    }

    /// The class of the type of `value`, or `None` if the query meets a value without a type.
    fn classify_unit_like_value(&mut self, value: Value) -> Result<Option<UnitLike>> {
        self.query_type(|this| {
            this.infer_type(value).and_then(|ty| this.classify_unit_like(ty)).map(Some)
        })
    }

    fn classify_unit_like(&mut self, ty: Value) -> Result<UnitLike> {
        let ty = self.whnf(ty)?;
        let node = self.heap[ty];
        match node.flags & (UNIT_LIKE | NOT_UNIT_LIKE | NEVER_UNIT_LIKE) {
            UNIT_LIKE => return Ok(UnitLike::Yes),
            NOT_UNIT_LIKE => return Ok(UnitLike::No),
            NEVER_UNIT_LIKE => return Ok(UnitLike::Never),
            _ => {}
        }
        let class = self.call_nested(|this| {
            let head = this.heap[this.heap.get_head(ty)];
            match head.tag {
                _ if node.tag.is_pi() => {
                    let codomain = this.open_codomain(ty)?;
                    this.classify_unit_like(codomain)
                }
                Tag::Const if head.head_kind == HeadKind::Rigid => {
                    this.classify_unit_like_structure(ty)
                }
                Tag::Sort | Tag::Id | Tag::Sigma | Tag::Product | Tag::Refine => {
                    Ok(UnitLike::Never)
                }
                _ => Ok(UnitLike::No),
            }
        })?;
        self.heap[ty].flags |= match class {
            UnitLike::Yes => UNIT_LIKE,
            UnitLike::No => NOT_UNIT_LIKE,
            UnitLike::Never => NEVER_UNIT_LIKE,
            UnitLike::OutOfScope => 0,
        };
        Ok(class)
    }

    /// The class of `ty`, whose head is a rigid constant. A structure has the class of its first
    /// field that is not a proof and has no unit-like type, if there is one.
    fn classify_unit_like_structure(&mut self, ty: Value) -> Result<UnitLike> {
        let family = self.heap[self.heap.get_head(ty)];
        if family.a as usize >= self.scope.inductive_end {
            return Ok(UnitLike::OutOfScope);
        }
        let is_structure = self.get_structure_constructor(family.a).is_some();
        let Some((position, constructor)) =
            self.get_only_constructor(family.a).filter(|_| is_structure)
        else {
            return Ok(UnitLike::Never);
        };
        let mut params = Args::new();
        self.split_spine(ty, &mut params)?;
        let application = self.mk_const_app(position, family.b, &params)?;
        let mut rest = self.infer_type(application)?;
        for _ in 0..constructor.fields {
            let pi = self.whnf(rest)?;
            if !self.heap[pi].tag.is_pi() {
                return Ok(UnitLike::No);
            }
            let field_type = self.force_domain(pi)?;
            if !self.is_proposition(field_type)? {
                let class = self.classify_unit_like(field_type)?;
                if class != UnitLike::Yes {
                    return Ok(class);
                }
            }
            self.consume_step()?;
            rest = self.open_codomain(pi)?;
        }
        Ok(UnitLike::Yes)
    }

    /// The position and the constructor of the structure whose constructor is the head of `value`.
    fn as_structure_constructor(&self, value: Value) -> Option<(u32, &'a Constructor)> {
        let owner = self.get_inductive_position(self.as_constructor(value)?.1)?;
        Some((owner, self.get_structure_constructor(owner)?))
    }

    /// Whether `value` is a partial application in the sense of K-Partial-Eta.
    fn is_partial_application(&mut self, value: Value) -> Result<bool> {
        let head = self.heap[self.heap.get_head(value)];
        let arity = if let Some((_, constructor)) = self.as_structure_constructor(value) {
            constructor.params as usize + constructor.fields as usize
        } else if self.is_lean_438()
            && head.head_kind == HeadKind::Recursor
            && let Kind::Recursor(recursor) = &self.get_constant(head.a).kind
            && !recursor.rules.is_empty()
            && (recursor.k || self.find_major_structure(recursor).is_some())
        {
            get_major_index(recursor) + 1
        } else {
            return Ok(false);
        };
        let mut arguments = Args::new();
        self.split_spine(value, &mut arguments)?;
        Ok(arguments.len() < arity)
    }

    /// K-Partial-Eta: compares `a` and `b` at a fresh variable for the domain of `function`.
    fn is_def_eq_at_variable(&mut self, a: Value, b: Value, function: Value) -> Result<bool> {
        let Some(ty) = self.try_infer_type(function)? else { return Ok(false) };
        let pi = self.whnf(ty)?;
        if !self.heap[pi].tag.is_pi() {
            return Ok(false);
        }
        let fresh = self.mk_bound_variable(pi, self.heap[a].depth.max(self.heap[b].depth))?;
        let (a, b) = (self.heap.mk_app(a, fresh), self.heap.mk_app(b, fresh));
        self.is_def_eq(a, b)
    }

    /// K-Struct-Eta: whether `application`, a constructor's application, is the expansion of
    /// `value`.
    fn is_struct_expansion(&mut self, value: Value, application: Value) -> Result<bool> {
        let Some((owner, constructor)) = self.as_structure_constructor(application) else {
            return Ok(false);
        };
        let mut arguments = Args::new();
        self.split_spine(application, &mut arguments)?;
        let (params, fields) = (constructor.params as usize, constructor.fields as usize);
        if arguments.len() != params + fields || !self.have_def_eq_types(value, application)? {
            return Ok(false);
        }
        for (index, &field) in (0..).zip(&arguments[params..]) {
            let projected = self.mk_proj(value, owner, index);
            if !self.is_def_eq(projected, field)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
