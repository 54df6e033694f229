//! The types of values that are known to be well typed. Nothing here checks a premise.

use super::checker::{Aborted, NbeChecker, Result};
use super::error::CheckError;
use super::level::{IsZero, LevelValue};
use super::value::{Args, NOT_PROOF, NOT_PROPOSITION, Node, PROOF, PROPOSITION, Tag, Value};
use crate::kernel::{Rule, Stop};

impl NbeChecker<'_> {
    #[inline(always)]
    pub fn infer_type(&mut self, value: Value) -> Result<Value> {
        match self.heap[value].ty {
            Value::NONE => self.infer_type_uncached(value),
            cached => Ok(cached),
        }
    }

    #[inline(never)]
    fn infer_type_uncached(&mut self, value: Value) -> Result<Value> {
        let Some(ty) = self.call_nested(|this| this.compute_type(value))? else {
            return self.reject_task(Rule::NormalForm, CheckError::UntypedValue, None);
        };
        self.heap[value].ty = ty;
        Ok(ty)
    }

    pub fn infer_type_whnf(&mut self, value: Value) -> Result<(Value, Tag)> {
        let ty = self.infer_type(value)?;
        let ty = self.whnf(ty)?;
        Ok((ty, self.heap[ty].tag))
    }

    fn compute_type(&mut self, value: Value) -> Result<Option<Value>> {
        let node = self.heap[value];
        let (a, b) = (node.left(), node.right());
        Ok(Some(match node.tag {
            Tag::App => match self.infer_type_whnf(a)? {
                (pi, tag) if tag.is_pi() => self.instantiate_codomain(pi, b)?,
                _ => return Ok(None),
            },
            Tag::Const if self.is_valid_const(&node) => {
                self.instantiate_levels(value, self.get_constant(node.a).ty)?
            }
            Tag::Sort => {
                let successor = self.mk_level_succ(LevelValue(node.a))?;
                self.mk_sort(successor)
            }
            Tag::Lam => self.heap.mk_node(Tag::TypeOfLam, value, 0),
            Tag::Let => {
                let body = self.instantiate_let(value)?;
                self.infer_type(body)?
            }
            Tag::Pair => {
                let (first, second) = (self.infer_type(a)?, self.infer_type(b)?);
                self.heap.mk_binary(Tag::Product, first, second)
            }
            Tag::Fst | Tag::Snd => match self.infer_type_whnf(a)? {
                (_, tag) if !tag.is_sigma() && tag != Tag::Refine => return Ok(None),
                (sigma, _) if node.tag == Tag::Fst => self.force_domain(sigma)?,
                (sigma, _) => {
                    let first = self.heap.mk_node(Tag::Fst, a, 0);
                    self.instantiate_codomain(sigma, first)?
                }
            },
            Tag::Refl => {
                let (carrier, ends) = (self.infer_type(a)?, self.heap.mk_binary(Tag::Group, a, a));
                self.heap.mk_binary(Tag::Id, carrier, ends)
            }
            Tag::J => match self.infer_type_whnf(a)? {
                (path, Tag::Id) => {
                    let end = self.heap[self.heap[path].right()].right();
                    self.heap.mk_app(self.heap[b].left(), end)
                }
                _ => return Ok(None),
            },
            Tag::Proj => return self.infer_field_type(value),
            Tag::Nat | Tag::BigNat => {
                return Ok(self.get_nat_constants()?.map(|naturals| naturals.ty));
            }
            Tag::Str => return Ok(self.get_string_constants()?.map(|strings| strings.ty)),
            Tag::Bytes => return Ok(self.get_byte_constants()?.map(|bytes| bytes.ty)),
            Tag::Replay => self.mk_falsum(node.b)?,
            _ => return self.infer_formation_type(value),
        }))
    }

    fn infer_formation_type(&mut self, value: Value) -> Result<Option<Value>> {
        let Node { tag, depth, .. } = self.heap[value];
        let (first, second) = if tag == Tag::Id {
            (self.heap[value].left(), None)
        } else if tag == Tag::Refine {
            (self.force_domain(value)?, None)
        } else if tag.is_pi() || tag.is_sigma() {
            let fresh = self.mk_bound_variable(value, depth)?;
            (self.force_domain(value)?, Some(self.instantiate_codomain(value, fresh)?))
        } else {
            return Ok(None);
        };
        let (k, l) =
            (self.infer_sort_level(first)?, self.infer_sort_level(second.unwrap_or(first))?);
        Ok(k.zip(l).map(|(k, l)| self.mk_formation_sort(tag, k, l)))
    }

    /// K-Prop: the sort of a type constructor whose parts are in the sorts `k` and `l`.
    pub fn mk_formation_sort(&mut self, tag: Tag, k: LevelValue, l: LevelValue) -> Value {
        let level = if tag.is_pi() {
            self.levels.mk_imax(k, l)
        } else {
            let (one, parts) = (self.levels.mk_numeral(1), self.levels.mk_max(k, l));
            self.levels.mk_max(one, parts)
        };
        self.mk_sort(level)
    }

    /// The level of the sort that `ty` is in.
    pub fn infer_sort_level(&mut self, ty: Value) -> Result<Option<LevelValue>> {
        let (sort, tag) = self.infer_type_whnf(ty)?;
        Ok((tag == Tag::Sort).then(|| LevelValue(self.heap[sort].a)))
    }

    /// K-Universe-Ascent: whether `constant` is in scope, with one level for each parameter.
    pub fn is_valid_const(&self, constant: &Node) -> bool {
        (constant.a as usize) < self.scope.visible_end
            && self.get_constant(constant.a).level_params.len()
                == self.levels.get_list(constant.b).len()
    }

    /// The second part of a Π, a Σ or a refinement, at `argument`.
    #[inline]
    pub fn instantiate_codomain(&mut self, binder: Value, argument: Value) -> Result<Value> {
        let node = &self.heap[binder];
        match node.tag {
            Tag::Arrow | Tag::Product => Ok(node.right()),
            Tag::TypeOfLam => self.infer_body_type(node.left(), argument),
            _ => self.instantiate_closure(binder, argument),
        }
    }

    /// The codomain of `pi` at a fresh variable.
    #[inline]
    pub fn open_codomain(&mut self, pi: Value) -> Result<Value> {
        let node = &self.heap[pi];
        if node.tag == Tag::Arrow {
            return Ok(node.right());
        }
        let fresh = self.mk_bound_variable(pi, node.depth)?;
        self.instantiate_codomain(pi, fresh)
    }

    fn infer_body_type(&mut self, lambda: Value, argument: Value) -> Result<Value> {
        let domain = self.force_domain(lambda)?;
        let argument = self.ascribe_type(argument, domain)?;
        let body = self.instantiate_closure(lambda, argument)?;
        self.infer_type(body)
    }

    /// A variable for any binder, fresh for values of at most this depth.
    pub fn mk_bound_variable(&mut self, binder: Value, depth: u32) -> Result<Value> {
        let domain = self.force_domain(binder)?;
        let ty = if self.heap[binder].tag == Tag::Let { self.heap[domain].left() } else { domain };
        Ok(self.heap.mk_var(ty, depth))
    }

    /// `value` as it stands in for a variable of type `ty`: like the variable, the result
    /// infers `ty` itself, and no type is pushed into it.
    fn ascribe_type(&mut self, value: Value, ty: Value) -> Result<Value> {
        if !self.heap[value].tag.is_introduction() && self.infer_type(value)? == ty {
            return Ok(value);
        }
        Ok(self.heap.mk_binary(Tag::Ascribed, value, ty))
    }

    /// The body of a `let`, where the variable has the stated type and unfolds to the value.
    pub fn instantiate_let(&mut self, binding: Value) -> Result<Value> {
        let definition = self.force_domain(binding)?;
        let (ty, value) = self.heap.get_children(definition);
        let value = self.ascribe_type(value, ty)?;
        self.instantiate_closure(binding, value)
    }

    /// The type of a projection, if it fits the type of what it projects from. It then has its
    /// [`Node::aux`], and so has each earlier field.
    pub fn infer_field_type(&mut self, projection: Value) -> Result<Option<Value>> {
        let value = self.heap[projection].left();
        let (structure, field) = *self.codes.projections.get(self.heap[projection].b);
        let (ty, _) = self.infer_type_whnf(value)?;
        let mut arguments = Args::new();
        let family = self.split_spine(ty, &mut arguments)?;
        let family = self.heap[family];
        let found = self.get_inductive(structure).zip(self.get_only_constructor(structure));
        let Some((inductive, (position, constructor))) = found else { return Ok(None) };
        let params = inductive.params as usize;
        if (family.tag, family.a) != (Tag::Const, structure)
            || arguments.len() != params + inductive.indices as usize
            || field >= constructor.fields
        {
            return Ok(None);
        }
        if self.heap[projection].aux == Value::NONE {
            let mut pending =
                self.collect_earlier_fields(projection, |node| node.aux != Value::NONE)?;
            let mut partial_application = match (field - pending.len() as u32).checked_sub(1) {
                Some(index) => {
                    let previous = self.mk_proj(value, structure, index);
                    self.heap.mk_app(self.heap[previous].aux, previous)
                }
                None => {
                    let constructor = self.mk_const(position, family.b);
                    self.heap.mk_apps(constructor, &arguments[..params])
                }
            };
            pending.insert(0, projection);
            while let Some(next) = pending.pop() {
                if !self.infer_type_whnf(partial_application)?.1.is_pi() {
                    return Ok(None);
                }
                self.heap[next].aux = partial_application;
                if next != projection {
                    partial_application = self.heap.mk_app(partial_application, next);
                }
            }
        }
        let (rest, _) = self.infer_type_whnf(self.heap[projection].aux)?;
        self.force_domain(rest).map(Some)
    }

    /// The projections of the earlier fields, nearest first, stopping before one that `is_last`.
    #[inline]
    pub fn collect_earlier_fields(
        &mut self,
        projection: Value,
        is_last: impl Fn(&Node) -> bool,
    ) -> Result<Args> {
        let (value, mut fields) = (self.heap[projection].left(), Args::new());
        let (structure, field) = *self.codes.projections.get(self.heap[projection].b);
        for earlier in (0..field).rev() {
            self.consume_step()?;
            let earlier = self.mk_proj(value, structure, earlier);
            if is_last(&self.heap[earlier]) {
                break;
            }
            fields.push(earlier);
        }
        Ok(fields)
    }

    /// The result of `query`, or `None` if it meets a value without a type. Reduction can produce
    /// one from a well-typed value, since conversion is not transitive.
    #[inline]
    pub fn query_type<T>(
        &mut self,
        query: impl FnOnce(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        query(self).or_else(|Aborted| {
            self.stop.take_if(|stop| matches!(stop, Stop::Reject(_))).map(|_| None).ok_or(Aborted)
        })
    }

    pub fn try_infer_type(&mut self, value: Value) -> Result<Option<Value>> {
        self.query_type(|this| this.infer_type(value).map(Some))
    }

    /// Whether `value` is a proof, or `None` if the sort of its type is unknown. An application is
    /// a proof only if its head is: `imax k l` is zero only when `l` is.
    #[inline]
    pub fn classify_proof(&mut self, value: Value) -> Result<Option<bool>> {
        let head = self.heap.get_head(value);
        if self.heap[head].has_flag(NOT_PROOF) || self.classify_by_type(head)? == Some(false) {
            return Ok(Some(false));
        }
        self.classify_by_type(value)
    }

    fn classify_by_type(&mut self, value: Value) -> Result<Option<bool>> {
        let Node { tag, flags, .. } = self.heap[value];
        if flags & (PROOF | NOT_PROOF) != 0 {
            return Ok(Some(flags & PROOF != 0));
        }
        use Tag::*;
        let is_proof = match tag {
            Var | Local | Const | App | Proj | Fst | Snd | J | Ascribed | Lam | Let | Replay => {
                self.query_type(|this| {
                    this.infer_type(value).and_then(|ty| this.classify_proposition(ty))
                })?
            }
            _ => Some(false),
        };
        self.heap[value].flags |=
            is_proof.map_or(0, |answer| if answer { PROOF } else { NOT_PROOF });
        Ok(is_proof)
    }

    pub fn is_proposition(&mut self, ty: Value) -> Result<bool> {
        Ok(self.classify_proposition(ty)? == Some(true))
    }

    /// Whether `ty` is a proposition, or `None` if its own type does not reduce to a sort.
    pub fn classify_proposition(&mut self, ty: Value) -> Result<Option<bool>> {
        let Node { tag, flags, .. } = self.heap[ty];
        if flags & (PROPOSITION | NOT_PROPOSITION) != 0 {
            return Ok(Some(flags & PROPOSITION != 0));
        }
        let is_proposition = if tag.is_pi() {
            let result = self.open_codomain(ty)?;
            self.call_nested(|this| this.classify_proposition(result))?
        } else if tag.is_sigma() || matches!(tag, Tag::Sort | Tag::Id | Tag::Refine) {
            Some(false)
        } else {
            self.infer_sort_level(ty)?.map(|level| self.levels.is_zero(level) == IsZero::Always)
        };
        self.heap[ty].flags |=
            is_proposition.map_or(0, |answer| if answer { PROPOSITION } else { NOT_PROPOSITION });
        Ok(is_proposition)
    }
}
