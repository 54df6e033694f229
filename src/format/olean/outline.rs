//! Opening the files of a module, and the little that must be known of every module of a library.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::error::{self, FormatError, LinkError};
use super::header::Layout;
use super::region::{Field, Region};
use super::stamp::FileStamp;
use super::value::ValueDecoder;
use crate::format::module::{ModuleFiles, ModuleName};
use crate::format::{Bounds, InputError, ParseError};
use crate::syntax::{Name, NameId, Store, Theory, descend};

/// The fields of `Lean.ModuleData` that are read.
#[derive(Clone, Copy)]
pub struct ModuleData {
    is_module: bool,
    imports: Field,
    pub constant_names: Field,
    pub constants: Field,
    /// The states of the environment extensions.
    pub entries: Field,
    /// `constTrie?`, in the layouts that have it.
    pub trie: Option<Field>,
}

/// `Lean.Import`. `meta` is omitted, since it affects only compiled code.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Import<T> {
    pub module: T,
    pub is_all: bool,
    pub is_public: bool,
}

/// The files of a module. Dropping this releases their pages.
pub struct MappedModule {
    pub region: Region,
    /// All that the module declares.
    pub private: ModuleData,
    /// What it exports, if it has a `module` header.
    pub public: Option<ModuleData>,
}

/// A module's header, imports and names. Reading it touches only the first pages of each file.
#[derive(Serialize, Deserialize)]
pub struct Outline {
    pub(super) stamps: Vec<FileStamp>,
    pub lean_version: String,
    pub(super) theory: Theory,
    pub(super) is_module: bool,
    /// Whether Lean might import a name from it that `name_hashes` lacks.
    pub(super) may_export_other_names: bool,
    pub(super) imports: Vec<Import<ModuleName>>,
    /// The [`hash_name`] of each of its constants.
    pub(super) name_hashes: Vec<u64>,
    /// Of its concatenated files, in hexadecimal, once that is computed.
    pub sha256: Option<String>,
}

/// The bits of a name's hash that depend only on the text of its last component.
pub const COMPONENT_MASK: u64 = 0xffff << 32;

fn hash_value(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The bits under [`COMPONENT_MASK`] of each name whose last component is written `text`.
pub fn hash_component(text: &str) -> u64 {
    hash_value(text) & COMPONENT_MASK
}

/// A hash of `name` that is the same in every store. It only proposes candidates: names that
/// matter are compared as well. The hash that Lean stores in a name is never read.
pub fn hash_name(store: &Store, name: NameId, memo: &mut FxHashMap<NameId, u64>) -> u64 {
    if let Some(&hash) = memo.get(&name) {
        return hash;
    }
    let prefix = store.name(name).get_prefix();
    let prefix = prefix.map_or(0, |prefix| descend(|| hash_name(store, prefix, memo)));
    let (component, is_number) = match store.name(name) {
        Name::Str(_, text) => (hash_value(store.text(text)), false),
        Name::Num(_, number) => (hash_value(number.to_string()), true),
        Name::Anonymous | Name::Scope(_) => (0, false),
    };
    let whole = hash_value((prefix, component, is_number));
    *memo.entry(name).or_insert(whole & !COMPONENT_MASK | component & COMPONENT_MASK)
}

impl ModuleData {
    fn read(region: &Region, root: Field) -> error::Result<ModuleData> {
        let (object, expected) = (region.get_object(root)?, "a ModuleData");
        let (fields, trie, flags) = match region.get_header().layout {
            Layout::Lean426 => {
                let (fields, flags) = object.get_structure::<5, 1>(expected)?;
                (fields, None, flags)
            }
            Layout::Lean437 | Layout::Lean438 => {
                let ([fields @ .., trie, _extra_trie], flags) =
                    object.get_structure::<7, 1>(expected)?;
                (fields, Some(trie), flags)
            }
        };
        let [imports, constant_names, constants, _extra_names, entries] = fields;
        let [is_module] = object.decode_flags(flags)?;
        Ok(ModuleData { is_module, imports, constant_names, constants, entries, trie })
    }

    fn decode_imports(&self, values: &mut ValueDecoder) -> error::Result<Vec<Import<ModuleName>>> {
        let region = values.region;
        let decode_import = |field| {
            let object = region.get_object(field)?;
            let ([name], flags) = object.get_structure("an Import")?;
            let [is_all, is_public, _is_meta] = object.decode_flags(flags)?;
            Ok(Import { module: decode_module_name(values, name)?, is_all, is_public })
        };
        region.get_object(self.imports)?.get_elements()?.map(decode_import).collect()
    }

    /// The name of the constant at `position`.
    pub fn decode_name(&self, values: &mut ValueDecoder, position: u32) -> error::Result<NameId> {
        values.decode_name(values.region.get_object(self.constant_names)?.get_element(position)?)
    }

    pub fn decode_names(&self, values: &mut ValueDecoder) -> error::Result<Vec<NameId>> {
        let fields = values.region.get_object(self.constant_names)?.get_elements()?;
        fields.map(|field| values.decode_name(field)).collect()
    }

    /// The pointer to the `ConstantInfo` at `position`.
    pub fn get_constant(&self, region: &Region, position: u32) -> error::Result<Field> {
        region.get_object(self.constants)?.get_element(position)
    }
}

fn decode_module_name(values: &mut ValueDecoder, field: Field) -> error::Result<ModuleName> {
    let (mut next, mut components) = (Some(values.decode_name(field)?), Vec::new());
    while let Some(name) = next {
        let Name::Str(prefix, text) = values.store.name(name) else {
            return Err(values.region.get_object(field)?.report_mismatch("a module name"));
        };
        values.spend_budget(1 + values.store.text(text).len(), field.owner)?;
        components.push(values.store.text(text).to_owned());
        next = prefix;
    }
    components.reverse();
    Ok(ModuleName(components))
}

impl MappedModule {
    /// If `stamps` are given, it fails unless the files still have them.
    pub fn open(
        files: &ModuleFiles,
        bounds: Bounds,
        stamps: &[FileStamp],
    ) -> Result<MappedModule, InputError> {
        let (mut region, mut paths) = (Region::default(), files.parts.iter());
        let mut stamps = stamps.iter();
        let mut open_next_part = || {
            let missing = || ParseError::new(LinkError::MissingParts(files.name.clone()));
            let path = paths.next().ok_or_else(|| missing().in_file(&files.name))?;
            let root = region.add_part(path, bounds, stamps.next())?;
            ModuleData::read(&region, root).map_err(|error| region.describe_error(error))
        };
        let first = open_next_part()?;
        if !first.is_module {
            return Ok(MappedModule { region, private: first, public: None });
        }
        let (_server, private) = (open_next_part()?, open_next_part()?);
        Ok(MappedModule { region, private, public: Some(first) })
    }

    /// Runs `decode` with a decoder into `store`, and adds the file and offset to its error.
    pub fn decode_values<T>(
        &self,
        store: &mut Store,
        bounds: Bounds,
        decode: impl FnOnce(ValueDecoder) -> error::Result<T>,
    ) -> Result<T, InputError> {
        decode(ValueDecoder::new(&self.region, store, bounds))
            .map_err(|error| self.region.describe_error(error))
    }
}

impl Outline {
    pub fn read(files: &ModuleFiles, bounds: Bounds) -> Result<Outline, InputError> {
        let module = MappedModule::open(files, bounds, &[])?;
        module.decode_values(&mut Store::default(), bounds, |mut values| {
            Outline::decode(&module, &mut values)
        })
    }

    fn decode(module: &MappedModule, values: &mut ValueDecoder) -> error::Result<Outline> {
        let MappedModule { region, private, public } = module;
        let (imports, names) = (private.decode_imports(values)?, private.decode_names(values)?);
        let mut may_export_other_names = private.trie.is_some();
        if let Some(public) = public {
            if public.decode_imports(values)? != imports {
                return Err(FormatError::ImportMismatch.at_position(private.imports.owner));
            }
            let declared = FxHashSet::from_iter(&names);
            let exported = public.decode_names(values)?;
            may_export_other_names |= !exported.iter().all(|name| declared.contains(name));
        }
        let (header, mut memo) = (region.get_header(), FxHashMap::default());
        let compute_hash = |&name| hash_name(values.store, name, &mut memo);
        Ok(Outline {
            stamps: region.list_stamps(),
            lean_version: header.lean_version.clone(),
            theory: header.layout.get_theory(),
            is_module: public.is_some(),
            may_export_other_names,
            imports,
            name_hashes: names.iter().map(compute_hash).collect(),
            sha256: None,
        })
    }

    /// The size of the module's files in bytes.
    pub fn get_size(&self) -> u64 {
        self.stamps.iter().map(|stamp| stamp.size).sum()
    }

    /// Whether `files` still have the stamps that they had when this was read.
    pub fn is_current(&self, files: &ModuleFiles) -> bool {
        let stamps = files.parts.iter().map_while(|path| path.metadata().ok());
        let stamps = stamps.take(self.stamps.len()).map(|metadata| FileStamp::new(&metadata));
        stamps.eq(self.stamps.iter().copied())
    }

    /// Whether every change to the module's files after `time` changes their stamps.
    pub fn has_stable_stamps(&self, time: std::time::SystemTime) -> bool {
        self.stamps.iter().all(|stamp| !stamp.is_racy(time))
    }
}
