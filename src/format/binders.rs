//! The names and binder info of each occurrence of a term.
//!
//! The store identifies terms that differ only in these, and remembers the first name of each binder.
//! An annotation is a DAG with the shape of a term, which overrides that for one occurrence.

use std::borrow::Cow;
use std::num::NonZeroU32;

use rustc_hash::FxHashMap;

use crate::syntax::{Constant, Environment, NameId, Store, Term, TermId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BinderInfo {
    #[default]
    Explicit,
    Implicit,
    StrictImplicit,
    Instance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnnotationId(NonZeroU32);

#[derive(Clone, Copy, Debug, Default)]
pub struct Annotation {
    pub name: Option<NameId>,
    pub info: BinderInfo,
    /// In the order of [`Term::map`]. `None` stands for the first occurrence of the child.
    pub children: [Option<AnnotationId>; 3],
}

#[derive(Clone, Debug, Default)]
pub struct BinderTable {
    annotations: Vec<Annotation>,
    /// The annotation of the first occurrence of a term, in handle order.
    first_occurrences: Vec<(TermId, AnnotationId)>,
    /// The annotation of a type, value or rule, by the name of its constant.
    roots: FxHashMap<(NameId, TermId), AnnotationId>,
}

/// An occurrence of a term.
#[derive(Clone, Copy)]
pub struct Annotated {
    pub term: TermId,
    pub annotation: Option<AnnotationId>,
}

/// The binders of the constants of an export. Where a source has none, all parameters are explicit.
pub trait BinderSource: Send + Sync {
    /// A table that covers the type of `constant` and, if `with_values`, its other terms.
    fn load_table(
        &self,
        store: &Store,
        environment: &Environment,
        constant: &Constant,
        with_values: bool,
    ) -> Cow<'_, BinderTable>;
}

impl BinderSource for BinderTable {
    fn load_table(
        &self,
        _: &Store,
        _: &Environment,
        _: &Constant,
        _: bool,
    ) -> Cow<'_, BinderTable> {
        Cow::Borrowed(self)
    }
}

impl Default for Box<dyn BinderSource> {
    fn default() -> Self {
        Box::new(BinderTable::default())
    }
}

impl From<TermId> for Annotated {
    #[inline]
    fn from(term: TermId) -> Self {
        Annotated { term, annotation: None }
    }
}

impl Annotation {
    #[inline]
    pub fn has_annotated_child(&self) -> bool {
        self.children.iter().any(Option::is_some)
    }
}

impl BinderTable {
    /// Returns `None` if the table is full.
    #[inline]
    pub fn add_annotation(&mut self, annotation: Annotation) -> Option<AnnotationId> {
        self.annotations.push(annotation);
        NonZeroU32::new(self.annotations.len().try_into().ok()?).map(AnnotationId)
    }

    /// Adds an occurrence of `term` to `store`. A new term absorbs the annotations of its children,
    /// unless it is an application: one without annotated children can then go straight to the store.
    #[inline(always)]
    pub fn add_term(&mut self, store: &mut Store, term: Term, annotation: Annotation) -> Annotated {
        let term_count = store.term_count();
        let id = match annotation.name {
            Some(name) => store.add_named(term, name),
            None => store.add_inline(term),
        };
        if id.index() < term_count || matches!(term, Term::App(..)) {
            return Annotated { term: id, annotation: self.add_annotation(annotation) };
        }
        if annotation.has_annotated_child() || annotation.info != BinderInfo::Explicit {
            let annotation = self.add_annotation(annotation);
            self.first_occurrences.extend(annotation.map(|annotation| (id, annotation)));
        }
        id.into()
    }

    pub fn add_root(&mut self, constant: NameId, term: TermId, annotation: Option<AnnotationId>) {
        self.roots.extend(annotation.map(|id| ((constant, term), id)));
    }

    pub fn get_root(&self, constant: NameId, term: TermId) -> Annotated {
        Annotated { term, annotation: self.roots.get(&(constant, term)).copied() }
    }

    pub fn get_annotation(&self, Annotated { term, annotation }: Annotated) -> Annotation {
        let find_first = || {
            let index = self.first_occurrences.binary_search_by_key(&term, |entry| entry.0);
            index.ok().map(|index| self.first_occurrences[index].1)
        };
        let id = annotation.or_else(find_first);
        id.map_or_default(|AnnotationId(id)| self.annotations[id.get() as usize - 1])
    }

    /// The occurrences of `children`, which are those of `parent`.
    pub fn get_children<const COUNT: usize>(
        &self,
        parent: Annotated,
        children: [TermId; COUNT],
    ) -> [Annotated; COUNT] {
        let annotations = self.get_annotation(parent).children;
        std::array::from_fn(|i| Annotated { term: children[i], annotation: annotations[i] })
    }

    /// The binder info of each leading Π of `ty`.
    pub fn iter_parameters(
        &self,
        store: &Store,
        mut ty: Annotated,
    ) -> impl Iterator<Item = BinderInfo> {
        std::iter::from_fn(move || {
            let Term::Pi(_, body) = store.term(ty.term) else { return None };
            let Annotation { info, children: [_, annotation, _], .. } = self.get_annotation(ty);
            ty = Annotated { term: body, annotation };
            Some(info)
        })
    }
}
