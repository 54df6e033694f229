//! The binary embeds `battery` and `lean`, so a file added to either must rebuild it. The digests
//! of `battery` are computed here, since hashing would dominate a gate that runs in milliseconds.
//! So is the identity of the build, which is part of each key of the result cache.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use sha2::{Digest, Sha256};

/// All that the binary is built from.
const SOURCES: &str = "src battery lean build.rs Cargo.toml Cargo.lock lakefile.lean lake-manifest.json lean-toolchain";

fn main() -> io::Result<()> {
    println!("cargo::rustc-env=VERUM_BUILD_ID={}", compute_build_id()?);
    let mut table = String::new();
    for entry in list_sorted_entries(Path::new("battery"))? {
        let mut hasher = Sha256::new();
        for file in if entry.is_dir() { list_sorted_entries(&entry)? } else { vec![entry.clone()] }
        {
            hasher.update(fs::read(file)?);
        }
        let digest = format_digest(hasher);
        table += &format!("({:?}, {digest:?}),", entry.file_name().unwrap_or_default());
    }
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(output_directory.join("digests.rs"), format!("&[{table}]"))
}

fn format_digest(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn compute_build_id() -> io::Result<String> {
    let mut hasher = Sha256::new();
    // A package that is vendored may have no lock file.
    for path in SOURCES.split(' ').map(Path::new).filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        hash_tree(path, &mut hasher)?;
    }
    let compiler = env::var_os("RUSTC").expect("cargo sets it");
    hasher.update(Command::new(compiler).arg("-vV").output()?.stdout);
    for name in ["TARGET", "PROFILE", "OPT_LEVEL", "CARGO_ENCODED_RUSTFLAGS"] {
        hasher.update(format!("{name}={:?}", env::var_os(name)));
    }
    Ok(format_digest(hasher))
}

fn hash_tree(path: &Path, hasher: &mut Sha256) -> io::Result<()> {
    if path.is_dir() {
        return list_sorted_entries(path)?.iter().try_for_each(|entry| hash_tree(entry, hasher));
    }
    let contents = fs::read(path)?;
    hasher.update(format!("{path:?} {}", contents.len()));
    hasher.update(contents);
    Ok(())
}

fn list_sorted_entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let paths: io::Result<Vec<_>> = directory.read_dir()?.map(|entry| Ok(entry?.path())).collect();
    let mut paths = paths?;
    paths.sort();
    Ok(paths)
}
