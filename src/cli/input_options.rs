//! The operands of `show`, `explain` and `reduce`.

use std::ffi::OsString;
use std::path::Path;

use clap::Args;

use crate::runner::Panel;
use crate::runner::input::{InputSource, LoadError, LoadedInput, ModuleSource};

#[derive(Args)]
pub struct InputOptions {
    /// A certificate, a battery or a Lean export; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "lean_module")]
    file: Option<OsString>,
    /// A certificate's id, or a declaration's name
    #[arg(value_name = "ID|DECL")]
    names: Vec<String>,
    /// Read a compiled module instead of FILE, found as lake finds it; may be repeated
    #[arg(long, value_name = "NAME")]
    lean_module: Vec<String>,
}

impl InputOptions {
    /// With modules there is no file, so the first operand is a name too.
    pub fn list_names(&self) -> Vec<String> {
        let first = self.file.iter().filter(|_| !self.lean_module.is_empty());
        first.map(|name| name.to_string_lossy().into()).chain(self.names.clone()).collect()
    }

    pub fn get_file(&self) -> Option<&Path> {
        self.file.as_ref().filter(|_| self.lean_module.is_empty()).map(Path::new)
    }

    pub fn load_input(&self, panel: &Panel) -> Result<LoadedInput, LoadError> {
        let only = &self.list_names();
        let source = match self.get_file() {
            Some(file) => InputSource::File(file),
            None => InputSource::Modules { source: ModuleSource::Named(&self.lean_module), only },
        };
        LoadedInput::load_source(source, panel, false)
    }
}
