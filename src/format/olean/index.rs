//! The constants of one module, grouped into declarations. No term is decoded here.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::constant::{RawConstant, RawKind, Safety};
use super::error::{FormatError, Result};
use super::outline::{MappedModule, ModuleData};
use super::region::Field;
use super::trie::check_trie;
use super::value::ValueDecoder;
use crate::syntax::NameId;

/// What matters about a constant's kind when two modules declare its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    Other,
    Axiom,
    Theorem,
}

/// A constant as one part of a module states it.
#[derive(Clone, Copy)]
pub struct View {
    /// Its index in that part's `constants`.
    pub position: u32,
    pub category: Category,
    pub safety: Safety,
}

/// A constant of the module.
#[derive(Clone, Copy)]
pub struct Symbol {
    pub private: View,
    pub public: Option<View>,
    /// The position of the first constant of its declaration. `None` for an unsafe or partial
    /// constant, and for one that no inductive type lists.
    pub declaration: Option<u32>,
    /// Whether its name in an environment is under a scope, since an earlier module has taken it.
    pub is_renamed: bool,
}

/// It refers to no store and to no mapped file.
#[derive(Default)]
pub struct ModuleIndex {
    /// By position.
    pub symbols: Vec<Symbol>,
    /// The members of each inductive block, by the position of the first.
    blocks: FxHashMap<u32, Vec<u32>>,
    /// The constants that the module exports without declaring them.
    pub undeclared_exports: Vec<String>,
}

impl ModuleIndex {
    pub fn decode(module: &MappedModule, values: &mut ValueDecoder) -> Result<ModuleIndex> {
        let (index, positions) = Default::default();
        let mut builder = IndexBuilder { index, positions, data: module.private };
        let entries = read_views(values, module.private)?;
        builder.add_private_views(values, &entries)?;
        if let Some(public) = module.public {
            builder.add_public_views(values, public)?;
        }
        for (name, view, _) in entries {
            builder.add_declaration(values, name, view)?;
        }
        Ok(builder.index)
    }

    /// The position of the first constant of each declaration.
    pub fn list_declarations(&self) -> impl Iterator<Item = u32> {
        let symbols = (0..).zip(&self.symbols);
        symbols.filter_map(|(position, symbol)| symbol.declaration.filter(|&head| head == position))
    }

    /// The positions of the constants that are declared together with that at `position`.
    pub fn list_members(&self, position: u32) -> SmallVec<u32, 1> {
        let head = self.symbols[position as usize].declaration;
        let block = head.and_then(|head| self.blocks.get(&head));
        block.map_or(&[position][..], Vec::as_slice).iter().copied().collect()
    }

    /// An inductive block is renamed as a whole, since the kernels derive the names of recursors
    /// from those of types.
    pub fn rename_declaration(&mut self, position: u32) {
        if !self.symbols[position as usize].is_renamed {
            for member in self.list_members(position) {
                self.symbols[member as usize].is_renamed = true;
            }
        }
    }
}

/// The name of a constant, and the pointer to its `ConstantInfo`.
type NamedView = (NameId, View, Field);

fn read_views(values: &mut ValueDecoder, data: ModuleData) -> Result<Vec<NamedView>> {
    let region = values.region;
    let names = region.get_object(data.constant_names)?.get_elements()?;
    let constants = region.get_object(data.constants)?.get_elements()?;
    if names.len() != constants.len() {
        return Err(FormatError::NameListMismatch.at_position(data.constants.owner));
    }
    let read_view = |(position, (listed_name, info)): (u32, (Field, Field))| {
        let raw = RawConstant::read(region, info)?;
        let name = values.decode_name(raw.name)?;
        if name != values.decode_name(listed_name)? {
            return Err(FormatError::NameListMismatch.at_position(listed_name.owner));
        }
        let category = match raw.kind {
            RawKind::Theorem(_) => Category::Theorem,
            RawKind::Axiom => Category::Axiom,
            _ => Category::Other,
        };
        Ok((name, View { position, category, safety: raw.safety }, info))
    };
    let views = (0..).zip(names.zip(constants)).map(read_view).collect::<Result<Vec<_>>>()?;
    if let Some(trie) = data.trie {
        check_trie(values, trie, views.iter().map(|&(name, _, info)| (name, info)).collect())?;
    }
    Ok(views)
}

fn report_duplicate(values: &ValueDecoder, name: NameId, info: Field) -> Result<()> {
    Err(FormatError::DuplicateConstant(values.store.label(name)).at_position(info.owner))
}

struct IndexBuilder {
    index: ModuleIndex,
    positions: FxHashMap<NameId, u32>,
    data: ModuleData,
}

impl IndexBuilder {
    fn add_private_views(&mut self, values: &ValueDecoder, views: &[NamedView]) -> Result<()> {
        self.index.symbols.reserve_exact(views.len());
        for &(name, private, info) in views {
            if self.positions.insert(name, private.position).is_some() {
                return report_duplicate(values, name, info);
            }
            let symbol = Symbol { private, public: None, declaration: None, is_renamed: false };
            self.index.symbols.push(symbol);
        }
        Ok(())
    }

    fn add_public_views(&mut self, values: &mut ValueDecoder, public: ModuleData) -> Result<()> {
        for (name, view, info) in read_views(values, public)? {
            let Some(&position) = self.positions.get(&name) else {
                self.index.undeclared_exports.push(values.store.path(name));
                continue;
            };
            if self.index.symbols[position as usize].public.replace(view).is_some() {
                return report_duplicate(values, name, info);
            }
        }
        Ok(())
    }

    /// The kind of the constant at `position`, if it is safe and in no declaration yet.
    fn read_unclaimed_kind(&self, values: &ValueDecoder, position: u32) -> Result<Option<RawKind>> {
        let Symbol { private, declaration, .. } = self.index.symbols[position as usize];
        if declaration.is_some() || private.safety != Safety::Safe {
            return Ok(None);
        }
        let info = self.data.get_constant(values.region, position)?;
        Ok(Some(RawConstant::read(values.region, info)?.kind))
    }

    /// Adds the constant `name` to `block`, if it is unclaimed and of the expected kind. Returns
    /// its kind in that case.
    fn claim_symbol(
        &mut self,
        values: &ValueDecoder,
        block: &mut Vec<u32>,
        name: Option<NameId>,
        is_expected: fn(&RawKind) -> bool,
    ) -> Result<Option<RawKind>> {
        let Some(&position) = name.and_then(|name| self.positions.get(&name)) else {
            return Ok(None);
        };
        let kind = self.read_unclaimed_kind(values, position)?.filter(is_expected);
        if kind.is_some() {
            block.push(position);
            self.index.symbols[position as usize].declaration = Some(block[0]);
        }
        Ok(kind)
    }

    /// Adds the declaration that the constant `name` starts, if there is one.
    fn add_declaration(
        &mut self,
        values: &mut ValueDecoder,
        name: NameId,
        view: View,
    ) -> Result<()> {
        match self.read_unclaimed_kind(values, view.position)? {
            None | Some(RawKind::Constructor { .. } | RawKind::Recursor { .. }) => Ok(()),
            Some(RawKind::Inductive { all, .. }) => {
                let type_names = values.decode_names(all)?.into_iter().chain([name]);
                self.add_block(type_names, values)
            }
            Some(_) => {
                self.index.symbols[view.position as usize].declaration = Some(view.position);
                Ok(())
            }
        }
    }

    /// Adds an inductive block: its types, their constructors, then their recursors. A member
    /// that is missing is omitted, and the kernels reject the block.
    fn add_block(
        &mut self,
        type_names: impl Iterator<Item = NameId>,
        values: &mut ValueDecoder,
    ) -> Result<()> {
        let is_type = |kind: &RawKind| matches!(kind, RawKind::Inductive { .. });
        let is_constructor = |kind: &RawKind| matches!(kind, RawKind::Constructor { .. });
        let is_recursor = |kind: &RawKind| matches!(kind, RawKind::Recursor { .. });
        let (mut block, mut types) = (Vec::new(), Vec::new());
        for name in type_names {
            let kind = self.claim_symbol(values, &mut block, Some(name), is_type)?;
            if let Some(RawKind::Inductive { constructors, .. }) = kind {
                types.push((name, constructors));
            }
        }
        for &(_, constructors) in &types {
            for name in values.decode_names(constructors)? {
                self.claim_symbol(values, &mut block, Some(name), is_constructor)?;
            }
        }
        for &(name, _) in &types {
            let name = values.store.find_component(Some(name), "rec");
            self.claim_symbol(values, &mut block, name, is_recursor)?;
        }
        // The recursors of nested occurrences are numbered under the first type.
        let first_type = types.first().map(|&(name, _)| name);
        for number in 1.. {
            let name = values.store.find_component(first_type, &format!("rec_{number}"));
            if self.claim_symbol(values, &mut block, name, is_recursor)?.is_none() {
                break;
            }
        }
        self.index.blocks.insert(block[0], block);
        Ok(())
    }
}
