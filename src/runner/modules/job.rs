//! What a run over compiled modules is to check.

use crate::format::module::{ModuleLocator, ModuleName};
use crate::report::model::Shard;
use crate::runner::cache::ResultCache;

/// The declarations that have a row even if they pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowFilter<'a> {
    All,
    /// Those of the root package, which has no name if lake was not run.
    Package(Option<&'a str>),
}

/// The modules to check, with their transitive imports.
#[derive(Clone, Copy)]
pub struct ModuleJob<'a> {
    pub locator: &'a dyn ModuleLocator,
    pub roots: &'a [ModuleName],
    pub row_filter: RowFilter<'a>,
    /// If it has names, just these declarations and their dependencies are checked, with no cache.
    pub only: &'a [String],
    pub cache: Option<&'a ResultCache>,
    /// The part of the modules to check. No policy is applied to a part.
    pub shard: Option<Shard>,
    /// Whether the digest and the declaration count of each module are needed.
    pub describes_modules: bool,
}
