//! The cache entries of a module: its outline, its links, and each column's failures.

use std::os::unix::ffi::OsStrExt;
use std::time::SystemTime;

use super::check::Checker;
use super::job::ModuleJob;
use super::results::{Failures, ModuleResult};
use crate::format::InputError;
use crate::format::module::ModuleFiles;
use crate::format::olean::{Library, ModuleGraph, Outline};
use crate::parallel::map_indices;
use crate::runner::cache::{ResultCache, encode_value};
use crate::runner::panel::Panel;
use crate::syntax::Digest;

fn compute_outline_key(cache: &ResultCache, panel: &Panel, files: &ModuleFiles) -> Digest {
    let paths: Vec<_> = files.parts.iter().map(|path| path.as_os_str().as_bytes()).collect();
    cache.compute_key("outline", (panel.bounds, paths))
}

/// Opens the job's modules. With a cache, each gets its digest, and one whose files have the same
/// stamps as in an earlier run is not opened at all.
pub fn open_library(
    panel: &Panel,
    job: ModuleJob,
    cache: Option<&ResultCache>,
) -> Result<Library, InputError> {
    let start_time = SystemTime::now();
    let read_outline = |files: &ModuleFiles| {
        let bytes =
            cache.and_then(|cache| cache.read_entry(&compute_outline_key(cache, panel, files)));
        let outline = bytes.and_then(|bytes| postcard::from_bytes::<Outline>(&bytes).ok());
        let outline = outline.filter(|outline| outline.is_current(files));
        outline.map_or_else(|| Outline::read(files, panel.bounds), Ok)
    };
    let mut graph = ModuleGraph::open(job.locator, job.roots, &read_outline)?;
    let needs_digests = cache.is_some() || job.describes_modules;
    let modules = graph.modules.iter_mut();
    let modules: Vec<_> =
        modules.filter(|module| needs_digests && module.outline.sha256.is_none()).collect();
    let digests =
        map_indices(panel.jobs, modules.len(), |i| modules[i].compute_digest(panel.bounds));
    for (module, digest) in modules.into_iter().zip(digests) {
        module.outline.sha256 = Some(digest?);
        if let Some(cache) = cache.filter(|_| module.outline.has_stable_stamps(start_time)) {
            let key = compute_outline_key(cache, panel, &module.files);
            cache.write_entry(&key, &encode_value(&module.outline));
        }
    }
    Ok(Library::new(graph, panel.bounds))
}

pub struct EntryStore<'a> {
    cache: &'a ResultCache,
    checker: &'a Checker<'a>,
    /// By module. Each is the key of its links.
    module_keys: Vec<Digest>,
    /// The message of a failure may show a renamed theorem, so it is valid only with this digest.
    namesakes_digest: Digest,
}

impl<'a> EntryStore<'a> {
    pub fn new(cache: &'a ResultCache, checker: &'a Checker<'a>) -> Result<Self, InputError> {
        let Checker { library, panel, .. } = *checker;
        let (renamed_symbols, mut module_keys) = (library.list_renamed_symbols()?, Vec::new());
        let mut renamed_symbols = renamed_symbols.into_iter().peekable();
        for (index, module) in library.modules().iter().enumerate() {
            let symbols = library.get_symbols(index);
            let renamed = std::iter::from_fn(|| renamed_symbols.next_if(|id| symbols.contains(id)));
            let renamed: Vec<_> = renamed.map(|symbol| symbol - symbols.start).collect();
            let imports: Vec<Digest> = module.list_imports().map(|i| module_keys[i]).collect();
            let contents = (&module.label, &module.outline.sha256, renamed, imports);
            module_keys.push(cache.compute_key("links", (panel.bounds, contents)));
        }
        let namesakes_digest = cache.compute_key("namesakes", library.list_namesakes());
        Ok(EntryStore { cache, checker, module_keys, namesakes_digest })
    }

    /// The key of each checking column's entry. A kernel that a library user adds has none, since
    /// the build does not identify it.
    fn list_column_keys(&self, module: usize) -> impl Iterator<Item = Option<Digest>> {
        self.checker.iter_checking_columns().map(move |column| {
            let inputs = (self.module_keys[module], &column.name, self.checker.panel.limits);
            column.is_builtin().then(|| self.cache.compute_key("failures", inputs))
        })
    }

    /// The result of each of `modules` that has all its entries.
    pub fn read_all(&self, modules: &[usize]) -> Vec<Option<ModuleResult>> {
        map_indices(self.checker.panel.jobs, modules.len(), |i| self.read_result(modules[i]))
    }

    fn read_result(&self, module: usize) -> Option<ModuleResult> {
        let read_failures = |key: Option<Digest>| {
            let bytes = self.cache.read_entry(&key?)?;
            let (digest, failures) = postcard::from_bytes::<(Digest, Failures)>(&bytes).ok()?;
            (failures.is_empty() || digest == self.namesakes_digest).then_some(failures)
        };
        let failures = self.list_column_keys(module).map(read_failures).collect::<Option<_>>()?;
        let encoded_links = self.cache.read_entry(&self.module_keys[module])?;
        Some(ModuleResult { encoded_links, failures, is_cached: true })
    }

    pub fn write_result(&self, module: usize, result: &ModuleResult) {
        self.cache.write_entry(&self.module_keys[module], &result.encoded_links);
        for (key, failures) in self.list_column_keys(module).zip(&result.failures) {
            if let Some(key) = key
                && failures.values().all(|(failure, _)| failure.is_reproducible())
            {
                self.cache.write_entry(&key, &encode_value(&(self.namesakes_digest, failures)));
            }
        }
    }
}
