//! The import graph, and what each module sees of the others.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::error::{LinkError, ModuleEdition};
use super::outline::{Import, MappedModule, Outline};
use crate::format::module::{ModuleFiles, ModuleLocator, ModuleName};
use crate::format::{Bounds, InputError, ParseError};
use crate::syntax::{Theory, descend};

pub struct Module {
    pub files: ModuleFiles,
    /// Its name, with a number if an earlier module has the same name.
    pub label: String,
    pub outline: Outline,
    imports: Vec<Import<usize>>,
}

impl Module {
    /// The indices of its direct imports.
    pub fn list_imports(&self) -> impl Iterator<Item = usize> {
        self.imports.iter().map(|import| import.module)
    }

    /// Fails if the files have changed since the outline was read.
    pub(super) fn map_files(&self, bounds: Bounds) -> Result<MappedModule, InputError> {
        MappedModule::open(&self.files, bounds, &self.outline.stamps)
    }

    /// The SHA-256 of the concatenated files, in hexadecimal.
    pub fn compute_digest(&self, bounds: Bounds) -> Result<String, InputError> {
        Ok(self.map_files(bounds)?.region.compute_digest())
    }
}

/// Modules, each after its imports.
#[derive(Default)]
pub struct ModuleGraph {
    pub modules: Vec<Module>,
    /// The indices of the requested modules.
    pub roots: Vec<usize>,
    /// The edition of every module.
    pub theory: Theory,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    #[default]
    Hidden,
    Public,
    Private,
}

/// How one module sees another.
#[derive(Clone, Copy, Default)]
pub struct Visibility {
    pub access: Access,
    /// Lean adds the constants of modules to the environment in increasing rank.
    pub rank: usize,
}

/// One module's [`Access`] to each module, in two bits.
pub struct AccessTable(Box<[u8]>);

impl AccessTable {
    pub fn get_access(&self, module: usize) -> Access {
        match self.0.get(module / 4).map_or(0, |byte| byte >> (module % 4 * 2) & 3) {
            0 => Access::Hidden,
            1 => Access::Public,
            _ => Access::Private,
        }
    }
}

/// Reads the outline of a module, or recalls it.
pub type OutlineReader<'a> = &'a dyn Fn(&ModuleFiles) -> Result<Outline, InputError>;

/// Opens modules in depth-first order.
struct GraphBuilder<'a> {
    locator: &'a dyn ModuleLocator,
    read_outline: OutlineReader<'a>,
    modules: Vec<Module>,
    /// The index of each module, or `None` while its imports are being opened.
    indices: FxHashMap<Vec<PathBuf>, Option<usize>>,
    name_counts: FxHashMap<String, usize>,
    /// The first module that was opened.
    edition: Option<ModuleEdition>,
}

impl GraphBuilder<'_> {
    fn add_module(
        &mut self,
        name: &ModuleName,
        importer: Option<&ModuleFiles>,
    ) -> Result<usize, InputError> {
        let context = importer.map_or(name, |files| &files.name);
        let files =
            self.locator.locate_module(name, importer).map_err(|error| error.in_file(context))?;
        if let Some(&index) = self.indices.get(&files.parts) {
            let cycle = || ParseError::new(LinkError::ImportCycle(name.clone())).in_file(context);
            return index.ok_or_else(cycle);
        }
        self.indices.insert(files.parts.clone(), None);
        let outline = (self.read_outline)(&files)?;
        self.check_edition(name, &outline)
            .map_err(|error| ParseError::new(error).in_file(context))?;
        let mut imports = Vec::new();
        for &Import { module: ref imported, is_all, is_public } in &outline.imports {
            let module = descend(|| self.add_module(imported, Some(&files)))?;
            if outline.is_module && !self.modules[module].outline.is_module {
                let imported = imported.clone();
                let error = LinkError::NonModuleImport { importer: name.clone(), imported };
                return Err(ParseError::new(error).in_file(name));
            }
            imports.push(Import { module, is_all, is_public });
        }
        let count =
            self.name_counts.entry(name.to_string()).and_modify(|count| *count += 1).or_insert(1);
        // No module name has a slash, so labels are unique.
        let label = if *count == 1 { name.to_string() } else { format!("{name}/{count}") };
        self.indices.insert(files.parts.clone(), Some(self.modules.len()));
        self.modules.push(Module { files, label, outline, imports });
        Ok(self.modules.len() - 1)
    }

    fn check_edition(&mut self, name: &ModuleName, outline: &Outline) -> Result<(), LinkError> {
        let (name, lean_version) = (name.clone(), outline.lean_version.clone());
        let edition = ModuleEdition { name, lean_version, theory: outline.theory };
        let first = self.edition.get_or_insert_with(|| edition.clone());
        if first.theory == edition.theory {
            return Ok(());
        }
        Err(LinkError::MixedEditions { first: first.clone().into(), second: edition.into() })
    }
}

impl ModuleGraph {
    /// Opens `roots` and their transitive imports.
    pub fn open(
        locator: &dyn ModuleLocator,
        roots: &[ModuleName],
        read_outline: OutlineReader,
    ) -> Result<ModuleGraph, InputError> {
        let (modules, indices, name_counts, edition) = Default::default();
        let mut builder =
            GraphBuilder { locator, read_outline, modules, indices, name_counts, edition };
        let roots = roots.iter().map(|name| builder.add_module(name, None));
        let roots = roots.collect::<Result<_, _>>()?;
        let theory = builder.edition.map(|edition| edition.theory).unwrap_or_default();
        Ok(ModuleGraph { modules: builder.modules, roots, theory })
    }

    pub(super) fn compute_access_table(&self, importer: usize) -> AccessTable {
        let pack = |scope: &[Visibility]| {
            scope.iter().rfold(0, |byte, visibility| byte << 2 | visibility.access as u8)
        };
        AccessTable(self.compute_scope(importer).chunks(4).map(pack).collect())
    }

    /// How the module `importer` sees each module up to itself, by the rules of `Lean.importModulesCore`.
    ///
    /// A file without a `module` header has private access to all its transitive imports. A
    /// module has private access to itself and along `import all`. It has public access to every
    /// other import of those modules, and from there along `public import`.
    pub(super) fn compute_scope(&self, importer: usize) -> Vec<Visibility> {
        let sees_everything = !self.modules[importer].outline.is_module;
        let mut scope = vec![Visibility::default(); importer + 1];
        scope[importer].access = Access::Private;
        let mut stack = vec![(importer, self.modules[importer].imports.iter())];
        let mut ranks = 1..;
        while let Some((current, imports)) = stack.last_mut() {
            let Some(import) = imports.next() else {
                // A second visit, with more access, keeps the rank of the first.
                if scope[*current].rank == 0 {
                    scope[*current].rank = ranks.next().unwrap_or_default();
                }
                stack.pop();
                continue;
            };
            let access = match scope[*current].access {
                Access::Private if sees_everything || import.is_all => Access::Private,
                Access::Public if !import.is_public => Access::Hidden,
                _ => Access::Public,
            };
            if access > scope[import.module].access {
                scope[import.module].access = access;
                stack.push((import.module, self.modules[import.module].imports.iter()));
            }
        }
        scope
    }
}
