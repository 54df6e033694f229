//! Compiling, forging and checking modules in a sandbox.

use std::path::PathBuf;

use verum::format::module::ModuleName;
use verum::format::olean::{ModuleRequest, read_modules};
use verum::format::{Bounds, Export};
use verum::lean::project::SearchPath;

use crate::common::{Sandbox, get_crate_root};

/// Runs a script of `tests/data/modules`.
pub fn run_lean_script(sandbox: &Sandbox, script: &str, arguments: &[&str]) -> String {
    let path = get_crate_root().join("tests/data/modules").join(script);
    sandbox.run_lean(&[&["--run", path.to_str().unwrap()], arguments].concat())
}

/// Compiles each source in order, with an import of `Init.Prelude` in place of `Init`.
pub fn compile_modules(sources: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, source) in sources {
        let source = match source.strip_prefix("module\n") {
            Some(body) => format!("module\nprelude\npublic import Init.Prelude\n{body}\n"),
            None => format!("prelude\nimport Init.Prelude\n{source}\n"),
        };
        sandbox.compile_module(name, &source);
    }
    sandbox
}

pub fn read_module(directories: &[PathBuf], name: &str, bounds: Bounds) -> Result<Export, String> {
    let roots = &[ModuleName::parse(name)];
    let request = ModuleRequest { roots, only: &[], bounds, computes_digests: false };
    read_modules(&SearchPath(directories.into()), request).map_err(|error| error.to_string())
}

pub const HEADER_SIZE: usize = 88;

pub fn get_word(bytes: &[u8], offset: usize) -> u64 {
    u64::from_le_bytes(*bytes[offset..].first_chunk().unwrap())
}

pub fn set_word(bytes: &mut [u8], offset: usize, word: u64) {
    bytes[offset..offset + 8].copy_from_slice(&word.to_le_bytes());
}

/// The offset of the first object whose header ends with this field count and tag.
pub fn find_object(bytes: &[u8], field_count: u8, tag: u8) -> usize {
    let is_match = |&offset: &usize| {
        bytes[offset..offset + 4] == [0; 4] && bytes[offset + 6..offset + 8] == [field_count, tag]
    };
    (HEADER_SIZE..bytes.len()).step_by(8).find(is_match).unwrap()
}
