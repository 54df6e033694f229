//! Reduction to weak head normal form, by need: each result is kept in the value's node.

use smallvec::SmallVec;

use super::checker::{NbeChecker, Result};
use super::machine::Delta;
use super::suspension::Job;
use super::value::{
    Args, HeadKind, NORMAL, SKIPPED_STEPS, STUCK, SUSPENDED, Tag, Value, WHNF_CACHED,
};
use crate::syntax::{Constructor, Inductive, Kind};

/// With more fields than this, a constructor's arguments are listed once for all its projections.
const MAX_UNCACHED_FIELDS: u32 = 32;
/// A weak head normal form that takes more unfoldings than this is cached for its starting value.
pub const MAX_UNCACHED_STEPS: u64 = 4;

impl<'a> NbeChecker<'a> {
    /// Reduces until the head is stuck, or is a definition, or is a projection from one.
    #[inline(always)]
    pub fn whnf_core(&mut self, value: Value) -> Result<Value> {
        match self.get_cached_whnf_core(value) {
            Some(normal) => Ok(normal),
            None => self.whnf_core_uncached(value),
        }
    }

    #[inline(always)]
    pub fn get_cached_whnf_core(&self, value: Value) -> Option<Value> {
        let node = &self.heap[value];
        if node.has_flag(NORMAL) {
            return Some(value);
        }
        (node.reduct != Value::NONE).then_some(node.reduct)
    }

    #[inline(never)]
    fn whnf_core_uncached(&mut self, start: Value) -> Result<Value> {
        self.call_nested(|this| {
            let mut visited = SmallVec::<Value, 8>::new();
            let mut value = start;
            if let Some(state) = this.take_state(Job::WhnfCore(start)) {
                visited.push(start);
                value = state[0];
            }
            let normal = loop {
                if let Some(normal) = this.get_cached_whnf_core(value) {
                    break normal;
                }
                this.consume_step()?;
                let next = this.reduce_head(value);
                let save = |_: &_| this.save_state(Job::WhnfCore(start), &[value]);
                let Some(next) = next.inspect_err(save)? else {
                    this.heap[value].flags |= NORMAL;
                    break value;
                };
                // A term that reduces to itself makes no new value, but must still hit a limit.
                if visited.len() < 1 << 20 {
                    visited.push(value);
                    this.track_buffer(&visited);
                }
                value = next;
            };
            visited.into_iter().for_each(|value| this.heap[value].reduct = normal);
            Ok(normal)
        })
    }

    /// At least one step at the head, other than unfolding it.
    #[inline(always)]
    fn reduce_head(&mut self, value: Value) -> Result<Option<Value>> {
        let node = self.heap[value];
        if node.has_flag(SUSPENDED)
            && let Some(reduct) = self.resume_application(value, Delta::Nothing)?
        {
            return Ok(Some(reduct));
        }
        match node.tag {
            Tag::App => self.with_stack(|this, base| {
                let function = this.whnf_core(node.aux)?;
                if node.head_kind != HeadKind::Recursor
                    && function == node.aux
                    && this.heap[function].tag != Tag::Lam
                {
                    return Ok(None);
                }
                this.push_arguments(value)?;
                let function = match node.head_kind {
                    HeadKind::Recursor => this.reduce_eliminator(function, base)?,
                    _ => Some(function),
                };
                function
                    .map(|function| this.reduce_application(value, function, base, Delta::Nothing))
                    .transpose()
            }),
            Tag::Ascribed => Ok(Some(node.left())),
            Tag::Let => {
                let definition = self.force_domain(value)?;
                self.instantiate_closure(value, self.heap[definition].right()).map(Some)
            }
            Tag::Proj => {
                let structure = self.whnf_core(node.left())?;
                self.reduce_proj(structure, node.b)
            }
            Tag::Fst | Tag::Snd => {
                let pair = self.whnf(node.left())?;
                let (first, second) = self.heap.get_children(pair);
                let component = if node.tag == Tag::Fst { first } else { second };
                Ok((self.heap[pair].tag == Tag::Pair).then_some(component))
            }
            Tag::J => {
                let path = self.whnf(node.left())?;
                Ok((self.heap[path].tag == Tag::Refl).then(|| self.heap[node.right()].right()))
            }
            _ => Ok(None),
        }
    }

    /// K-Delta on a reduced value: unfolds its head, or what its head projects from.
    #[inline(always)]
    pub fn unfold_definition(&mut self, value: Value, delta: Delta) -> Result<Option<Value>> {
        let node = &self.heap[value];
        if node.has_flag(STUCK) {
            Ok(None)
        } else if node.reduct != Value::NONE
            && (delta == Delta::Abbreviations || !node.has_flag(SKIPPED_STEPS))
        {
            Ok(Some(node.reduct))
        } else {
            self.unfold_uncached(value, delta)
        }
    }

    #[inline(never)]
    fn unfold_uncached(&mut self, value: Value, delta: Delta) -> Result<Option<Value>> {
        let unfolded = self.call_nested(
            #[inline(always)]
            |this| this.unfold_head(value, delta),
        )?;
        let Some(unfolded) = unfolded else {
            self.heap[value].flags |= STUCK;
            return Ok(None);
        };
        let reduced = self
            .whnf_core(unfolded)
            .inspect_err(|_| self.save_state(Job::Application(value, delta), &[unfolded]))?;
        let node = &mut self.heap[value];
        (node.reduct, node.flags) = (reduced, node.flags & !SKIPPED_STEPS);
        if delta == Delta::Abbreviations && node.tag == Tag::App {
            node.flags |= SKIPPED_STEPS;
        }
        Ok(Some(reduced))
    }

    #[inline(always)]
    fn unfold_head(&mut self, value: Value, delta: Delta) -> Result<Option<Value>> {
        let node = self.heap[value];
        if !(HeadKind::Defined..=HeadKind::Projection).contains(&node.head_kind) {
            return Ok(None);
        } else if node.has_flag(SUSPENDED)
            && let Some(unfolded) = self.resume_application(value, delta)?
        {
            return Ok(Some(unfolded));
        }
        match node.tag {
            Tag::App => {
                let Some(function) = self.unfold_definition(node.aux, delta)? else {
                    return Ok(None);
                };
                self.with_stack(
                    #[inline(always)]
                    |this, base| {
                        this.push_arguments(value)?;
                        this.reduce_application(value, function, base, delta).map(Some)
                    },
                )
            }
            Tag::Proj => {
                let structure = self.whnf(node.left())?;
                self.reduce_proj(structure, node.b)
            }
            Tag::Str | Tag::Bytes => self.expand_literal(value).map(Some),
            _ => self
                .get_constant(node.a)
                .value()
                .map(|body| self.instantiate_levels(value, body))
                .transpose(),
        }
    }

    #[inline(always)]
    pub fn whnf(&mut self, value: Value) -> Result<Value> {
        if self.heap[value].has_flag(STUCK) { Ok(value) } else { self.whnf_uncached(value) }
    }

    fn whnf_uncached(&mut self, start: Value) -> Result<Value> {
        let first = self.whnf_core(start)?;
        let (mut value, mut step_count) = match self.take_state(Job::Whnf(first)) {
            Some(state) => (state[0], MAX_UNCACHED_STEPS + 1),
            None => (first, 0),
        };
        loop {
            self.consume_step()?;
            if self.heap[value].has_flag(WHNF_CACHED) {
                value = self.memo.normal_forms[&value];
                break;
            }
            let next = self.compute_or_unfold(value);
            let save = |_: &_| self.save_state(Job::Whnf(first), &[value]);
            let Some(next) = next.inspect_err(save)? else { break };
            (value, step_count) = (next, step_count + 1);
        }
        if step_count > MAX_UNCACHED_STEPS {
            self.cache_whnf(first, value);
        }
        Ok(value)
    }

    #[inline(always)]
    fn compute_or_unfold(&mut self, value: Value) -> Result<Option<Value>> {
        if self.heap[value].head_kind == HeadKind::Arithmetic
            && let Some(result) = self.reduce_nat(value)?
        {
            return Ok(Some(result));
        }
        self.unfold_definition(value, Delta::Abbreviations)
    }

    pub fn cache_whnf(&mut self, reduced: Value, normal_form: Value) {
        self.heap[reduced].flags |= WHNF_CACHED;
        self.memo.normal_forms.insert(reduced, normal_form);
    }

    /// The constructor at the head of a value, and its position.
    #[inline]
    pub fn as_constructor(&self, value: Value) -> Option<(u32, &'a Constructor)> {
        if self.heap[value].head_kind != HeadKind::Constructor {
            return None;
        }
        let position = self.heap[self.heap.get_head(value)].a;
        match &self.get_constant(position).kind {
            Kind::Constructor(constructor) => Some((position, constructor)),
            _ => None,
        }
    }

    /// The inductive type at `position`, if its constructors are known.
    pub fn get_inductive(&self, position: u32) -> Option<&'a Inductive> {
        let constant =
            self.environment.constants()[..self.scope.inductive_end].get(position as usize)?;
        match &constant.kind {
            Kind::Inductive(inductive) => Some(inductive),
            _ => None,
        }
    }

    /// The position and counts of the only constructor of the type at `position`.
    pub fn get_only_constructor(&self, position: u32) -> Option<(u32, &'a Constructor)> {
        let [name] = *self.get_inductive(position)?.constructors else { return None };
        let index =
            self.environment.position(name).filter(|&index| index < self.scope.visible_end)? as u32;
        match &self.get_constant(index).kind {
            Kind::Constructor(constructor) => Some((index, constructor)),
            _ => None,
        }
    }

    /// The constructor of the type at `position`, if that is a structure.
    pub fn get_structure_constructor(&self, position: u32) -> Option<&'a Constructor> {
        self.get_inductive(position).filter(|ty| {
            if self.is_lean_438() { ty.features.eta } else { ty.indices == 0 && !ty.recursive }
        })?;
        self.get_only_constructor(position).map(|(_, constructor)| constructor)
    }

    /// The position of a constructor's type.
    pub fn get_inductive_position(&self, constructor: &Constructor) -> Option<u32> {
        self.environment.position(constructor.inductive).map(|index| index as u32)
    }

    pub fn mk_proj(&mut self, value: Value, structure: u32, field: u32) -> Value {
        let projection = self.codes.projections.intern_item((structure, field));
        self.heap.mk_node(Tag::Proj, value, projection)
    }

    /// K-Iota for a projection, if `structure` is a constructor with all its arguments.
    fn reduce_proj(&mut self, structure: Value, projection: u32) -> Result<Option<Value>> {
        let Some((_, constructor)) = self.as_constructor(structure) else { return Ok(None) };
        let field = self.codes.projections.get(projection).1 as usize;
        let select_field = |arguments: &[Value]| {
            let fields = arguments.get(constructor.params as usize..).unwrap_or(&[]);
            fields.get(field).copied().filter(|_| fields.len() == constructor.fields as usize)
        };
        let wide = constructor.fields > MAX_UNCACHED_FIELDS;
        if wide && let Some(arguments) = self.memo.spines.get(&structure) {
            return Ok(select_field(arguments));
        }
        let mut arguments = Args::new();
        self.split_spine(structure, &mut arguments)?;
        if wide {
            self.memo.spine_words += arguments.len();
            self.memo.spines.insert(structure, arguments[..].into());
        }
        Ok(select_field(&arguments))
    }
}
