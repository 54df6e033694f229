//! The data that checking an inductive block derives, and from which its recursors are built.

use rustc_hash::FxHashMap;

use super::checker::Terms;
use super::inductive::as_inductive;
use crate::syntax::{Constant, Features, LevelId, NameId, TermId};

/// A block of mutually inductive types.
pub struct Block<'a> {
    pub types: &'a [Constant],
    pub levels: Vec<LevelId>,
    pub params: Terms,
    /// The level `l` of the result sort `Sort l` of all its types.
    pub sort: LevelId,
    /// Its types, and then the auxiliary types.
    pub members: Vec<InductiveInfo>,
    /// The number of declared recursors, which bounds the search for auxiliary types.
    pub recursor_count: usize,
    /// The index in `members` of each declared type.
    pub declared_indices: FxHashMap<NameId, usize>,
    /// The index in `members` of each auxiliary type, by its local.
    pub auxiliary: FxHashMap<TermId, usize>,
    /// `t ↦` whether `t` mentions this block. A new auxiliary type is fresh, so it is in no key.
    /// Regression tests: `caches-subst-mentions-arguments`, `caches-subst-mentions-next-block`.
    pub occurrences: FxHashMap<TermId, bool>,
}

/// A declared or auxiliary type of the block.
pub struct InductiveInfo {
    /// `T params`, or the local that represents an auxiliary type.
    pub family: TermId,
    /// `T params`, or the `I D…` that an auxiliary type represents.
    pub original: TermId,
    pub indices: Terms,
    pub constructors: Vec<ConstructorInfo>,
}

/// A constructor, applied to the block's parameters.
pub struct ConstructorInfo {
    pub name: NameId,
    /// `c params`, or `c D…` in an auxiliary type.
    pub applied: TermId,
    /// `Π fields. T params indices`
    pub ty: TermId,
    pub fields: Vec<FieldInfo>,
    pub indices: Terms,
}

impl ConstructorInfo {
    pub fn new(name: NameId, applied: TermId, ty: TermId) -> Self {
        ConstructorInfo { name, applied, ty, fields: Vec::new(), indices: Terms::new() }
    }
}

/// A constructor and the index of one of its fields, for error messages.
pub type FieldId = (NameId, usize);

pub struct FieldInfo {
    pub variable: TermId,
    pub is_proof: bool,
    pub recursion: Option<RecursiveField>,
}

/// The type `Π binders. T params indices` of a recursive field.
pub struct RecursiveField {
    pub binders: Terms,
    pub member: usize,
    pub indices: Terms,
}

impl Block<'_> {
    pub fn iter_constructors(&self) -> impl Iterator<Item = &ConstructorInfo> {
        self.members.iter().flat_map(|member| &member.constructors)
    }

    /// Whether there is one type in all, whose one constructor has no fields.
    pub fn has_single_constant_constructor(&self) -> bool {
        matches!(&*self.members, [member]
            if matches!(&*member.constructors, [only] if only.fields.is_empty()))
    }

    /// The flags that the first type states. Only `lean-4.38` reads them.
    pub fn get_features(&self) -> Features {
        self.types.first().and_then(as_inductive).map(|ty| ty.features).unwrap_or_default()
    }

    pub fn has_type_names(&self, declared: &[NameId]) -> bool {
        declared.iter().eq(self.types.iter().map(|ty| &ty.name))
    }
}
