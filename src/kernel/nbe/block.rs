//! What is derived about an inductive block, and the helpers that its rules share.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::checker::{NbeChecker, Result};
use super::heap::Heap;
use super::level::LevelValue;
use super::value::{Args, Tag, Value};
use crate::syntax::NameId;

pub struct Block {
    /// The positions and the names of the declared types.
    pub types: Range<usize>,
    pub names: Vec<NameId>,
    /// The handle of the list of its level parameters.
    pub level_list: u32,
    /// A local constant for each parameter.
    pub params: Vec<Value>,
    /// The level of the result sort.
    pub level: LevelValue,
    /// The declared types, then the auxiliary types.
    pub members: Vec<Member>,
    /// The index in `members` of the local constant of each auxiliary type.
    /// Regression tests: `caches-nbe-occurrences`.
    pub auxiliary_members: FxHashMap<Value, usize>,
    /// Whether a value mentions the block. No value contains an auxiliary type before it is added.
    /// Regression tests: `caches-nbe-mentions-argument` and `caches-nbe-mentions-captured`.
    mention_cache: FxHashMap<Value, bool>,
    pub is_recursive: bool,
    pub is_reflexive: bool,
    /// Whether some field is neither a proof nor an index of its constructor's result.
    pub has_hidden_data: bool,
}

/// A type of the block: `T params`, or `I D…` for an auxiliary type.
pub struct Member {
    /// The position of `T` or `I`, its levels and its parameters.
    pub position: u32,
    pub level_list: u32,
    pub params: Vec<Value>,
    /// Its type, `Π indices. Sort l`, and a local constant for each index.
    pub arity: Value,
    pub indices: Vec<Value>,
    pub constructors: Vec<ConstructorInfo>,
}

pub struct ConstructorInfo {
    pub position: u32,
    /// Its type after the parameters.
    pub ty: Value,
    /// The same, with each nested occurrence replaced by its auxiliary type.
    pub unnested_type: Value,
    /// For each field, `Some` if it is recursive.
    pub fields: Vec<Option<Recursion>>,
}

/// The type `Π xs. T' params is` of a recursive field: the length of `xs`, and the index of `T'`.
#[derive(Clone, Copy)]
pub struct Recursion {
    pub argument_count: usize,
    pub member: usize,
}

/// `Π binders. motive indices target`, for the motive of `member`.
pub struct MotiveApp {
    pub binders: Vec<Value>,
    pub member: usize,
    pub indices: Args,
    pub target: Value,
}

/// A constructor. The binders of `conclusion` are its fields, and each recursive field gives a
/// hypothesis.
pub struct Case {
    pub conclusion: MotiveApp,
    pub hypotheses: Vec<MotiveApp>,
}

/// What all the recursors of a block share.
pub struct Schema<'b> {
    pub block: &'b Block,
    /// For each member: the position of its recursor, and `Π indices x. motive indices x`.
    pub positions: Vec<u32>,
    pub conclusions: Vec<MotiveApp>,
    /// One for each minor premise.
    pub cases: Vec<Case>,
}

/// One recursor's local constants for the parameters, motives and minor premises, and its levels.
pub struct Prefix {
    pub locals: Vec<Value>,
    pub level_list: u32,
}

impl Block {
    pub fn new(level_list: u32, level: LevelValue) -> Block {
        Block {
            types: 0..0,
            names: Vec::new(),
            level_list,
            params: Vec::new(),
            level,
            members: Vec::new(),
            auxiliary_members: FxHashMap::default(),
            mention_cache: FxHashMap::default(),
            is_recursive: false,
            is_reflexive: false,
            has_hidden_data: false,
        }
    }
}

impl Member {
    pub fn new(position: u32, level_list: u32, params: &[Value], arity: Value) -> Member {
        let (params, indices, constructors) = (params.to_vec(), Vec::new(), Vec::new());
        Member { position, level_list, params, arity, indices, constructors }
    }
}

impl ConstructorInfo {
    pub fn new(position: u32, ty: Value) -> ConstructorInfo {
        ConstructorInfo { position, ty, unnested_type: ty, fields: Vec::new() }
    }
}

impl NbeChecker<'_> {
    /// Whether `value`, without reduction, contains a declared or auxiliary type of `block`.
    pub fn mentions_block(&mut self, block: &mut Block, value: Value) -> Result<bool> {
        let Block { types, auxiliary_members, mention_cache, .. } = block;
        let is_member = |heap: &Heap, value: Value| match heap[value].tag {
            Tag::Const => types.contains(&(heap[value].a as usize)),
            Tag::Local => auxiliary_members.contains_key(&value),
            _ => false,
        };
        self.has_subterm(value, &is_member, mention_cache)
    }

    /// The constant at `position` with the levels `level_list`, applied to `params`.
    pub fn mk_const_app(
        &mut self,
        position: u32,
        level_list: u32,
        params: &[Value],
    ) -> Result<Value> {
        self.consume_fuel(1 + params.len())?;
        let constant = self.mk_const(position, level_list);
        Ok(self.heap.mk_apps(constant, params))
    }

    /// Whether the domain of `binder` is convertible with the type of `local`. If so, `binder`
    /// becomes its body at `local`.
    pub fn match_binder(&mut self, binder: &mut Value, local: Value) -> Result<bool> {
        self.consume_step()?;
        let domain = self.force_domain(*binder)?;
        if !self.is_def_eq(domain, self.heap[local].ty)? {
            return Ok(false);
        }
        *binder = self.instantiate_codomain(*binder, local)?;
        Ok(true)
    }

    /// [`NbeChecker::match_binder`], where `ty` must be a Π without reduction.
    pub fn match_pi(&mut self, ty: &mut Value, local: Value) -> Result<bool> {
        Ok(self.heap[*ty].tag.is_pi() && self.match_binder(ty, local)?)
    }

    /// [`NbeChecker::match_binder`], where `ty` must reduce to a Π.
    pub fn match_pi_whnf(&mut self, ty: &mut Value, local: Value) -> Result<bool> {
        *ty = self.whnf(*ty)?;
        self.match_pi(ty, local)
    }
}
