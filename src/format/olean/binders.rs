//! Reading the names and binder info of one constant again, when it is printed.

use std::borrow::Cow;
use std::ops::Deref;

use rustc_hash::FxHashMap;

use super::constant::RawConstant;
use super::error::Result;
use super::library::{Library, SymbolId};
use super::region::{Field, Object};
use super::value::{HASH_SIZE, ValueDecoder, grow_stack};
use crate::format::binders::{Annotation, AnnotationId, BinderInfo, BinderSource, BinderTable};
use crate::syntax::{Constant, Environment, Store};

const EXPRESSION: &str = "an expression";

/// The binders of an export that a loader of `library` built from the declarations `order`.
pub struct ModuleBinders<'a, L> {
    pub library: L,
    pub order: Cow<'a, [SymbolId]>,
}

impl<L: Deref<Target = Library> + Send + Sync> BinderSource for ModuleBinders<'_, L> {
    /// The loader has already decoded the same objects, so reading fails only if a file has changed
    /// since. The table is then empty, which hides no argument.
    fn load_table(
        &self,
        store: &Store,
        environment: &Environment,
        constant: &Constant,
        with_values: bool,
    ) -> Cow<'_, BinderTable> {
        let read_table = || {
            let position = environment.position(constant.name)?;
            let index = environment.owner(position);
            let (module, head) = self.library.locate_symbol(*self.order.get(index)?);
            let members = self.library.get_index(module).ok()?.list_members(head);
            let member = *members.get(position - environment.positions(index).start)?;
            let mapped = self.library.map_module(module).ok()?;
            let decode = |values: ValueDecoder| {
                let info = mapped.private.get_constant(values.region, member)?;
                let raw = RawConstant::read(values.region, info)?;
                let (table, annotations) = Default::default();
                let decoder = AnnotationDecoder { values, store, table, annotations };
                decoder.decode_table(if with_values { raw } else { raw.into_axiom() }, constant)
            };
            mapped.decode_values(&mut store.clone(), self.library.bounds, decode).ok()
        };
        Cow::Owned(read_table().unwrap_or_default())
    }
}

struct AnnotationDecoder<'a> {
    /// It decodes into a clone of `store`.
    values: ValueDecoder<'a>,
    store: &'a Store,
    table: BinderTable,
    /// By position.
    annotations: FxHashMap<usize, Option<AnnotationId>>,
}

impl AnnotationDecoder<'_> {
    fn decode_table(mut self, raw: RawConstant, constant: &Constant) -> Result<BinderTable> {
        for (field, term) in raw.list_terms(&mut self.values)?.into_iter().zip(constant.terms()) {
            let annotation = self.decode_annotation(field, 0)?;
            self.table.add_root(constant.name, term, annotation);
        }
        Ok(self.table)
    }

    fn decode_annotation(&mut self, field: Field, depth: u32) -> Result<Option<AnnotationId>> {
        let object = self.values.region.get_object(field)?;
        if let Some(&annotation) = self.annotations.get(&object.position) {
            return Ok(annotation);
        }
        let depth = self.values.increment_depth(depth, object)?;
        let annotation = grow_stack(depth, || self.decode_object(object, depth))?;
        self.annotations.insert(object.position, annotation);
        Ok(annotation)
    }

    /// `None` if the expression has no binder.
    fn decode_object(&mut self, object: Object, depth: u32) -> Result<Option<AnnotationId>> {
        let mut annotation = Annotation::default();
        let (name, children): (_, &[Field]) = match object.get_tag() {
            5 => (None, &object.get_layout::<2, HASH_SIZE>(EXPRESSION)?.0),
            6 | 7 => {
                let ([name, domain, body], [.., info]) =
                    object.get_layout::<3, { HASH_SIZE + 1 }>(EXPRESSION)?;
                annotation.info = decode_binder_info(info);
                (Some(name), &[domain, body])
            }
            8 => {
                let ([name, ty, value, body], _) =
                    object.get_layout::<4, { HASH_SIZE + 1 }>(EXPRESSION)?;
                (Some(name), &[ty, value, body])
            }
            10 => {
                let ([_metadata, inner], _) = object.get_layout::<2, HASH_SIZE>(EXPRESSION)?;
                return self.decode_annotation(inner, depth);
            }
            11 => (None, &[object.get_layout::<3, HASH_SIZE>(EXPRESSION)?.0[2]]),
            _ => return Ok(None),
        };
        for (slot, &child) in annotation.children.iter_mut().zip(children) {
            *slot = self.decode_annotation(child, depth)?;
        }
        if let Some(name) = name {
            let name = self.values.decode_name(name)?;
            annotation.name = self.store.find_name(self.values.store.name(name));
        }
        let is_needed = name.is_some() || annotation.has_annotated_child();
        Ok(is_needed.then(|| self.table.add_annotation(annotation)).flatten())
    }
}

fn decode_binder_info(index: u8) -> BinderInfo {
    match index {
        1 => BinderInfo::Implicit,
        2 => BinderInfo::StrictImplicit,
        3 => BinderInfo::Instance,
        _ => BinderInfo::Explicit,
    }
}
