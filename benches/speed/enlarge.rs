//! A valid export of any size, streamed from a real one.
//!
//! The real export comes first. Each copy after it declares every constant that a base export
//! lacks again, under a prefix of its own, which keeps `T.rec` the recursor of `T`. A copy has only
//! the terms that mention such a constant, so interning can fold none of them into an earlier one.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::BenchResult;
use super::export_lines::{Line, LineReader, Role};

/// The names of an export, by id.
struct NameTable {
    parents: Vec<usize>,
    /// A hash of the whole name, which is the same in every export.
    hashes: Vec<u64>,
    declared: Vec<usize>,
}

impl NameTable {
    fn read_export(export: &Path) -> BenchResult<NameTable> {
        let mut names = NameTable { parents: vec![0], hashes: vec![0], declared: Vec::new() };
        let (mut lines, hasher) =
            (LineReader::open(export)?, BuildHasherDefault::<DefaultHasher>::new());
        while let Some(line) = lines.read_line()? {
            if let Some(parent) = line.iter_ids(Role::Parent).next() {
                let name: Value = serde_json::from_slice(&line.text)?;
                let full_name = (names.hashes[parent], &name["str"]["str"], &name["num"]["i"]);
                names.hashes.push(hasher.hash_one(full_name));
                names.parents.push(parent);
            } else if line.is_declaration() {
                names.declared.extend(line.iter_ids(Role::Constant));
            }
        }
        Ok(names)
    }
}

pub struct SourceExport {
    export: PathBuf,
    /// For each name, whether it is a constant that each copy declares again.
    is_renamed: Vec<bool>,
    /// For each name, whether it is such a constant or a prefix of one.
    is_needed: Vec<bool>,
}

impl SourceExport {
    pub fn new(base: &Path, export: PathBuf) -> BenchResult<SourceExport> {
        let (base, names) = (NameTable::read_export(base)?, NameTable::read_export(&export)?);
        let base_hashes: HashSet<u64> =
            base.declared.iter().map(|&name| base.hashes[name]).collect();
        let mut is_renamed = vec![false; names.hashes.len()];
        for &name in &names.declared {
            is_renamed[name] = !base_hashes.contains(&names.hashes[name]);
        }
        if !is_renamed.contains(&true) {
            return Err("the export has nothing to repeat".into());
        }
        let mut is_needed = is_renamed.clone();
        for name in (1..is_needed.len()).rev() {
            is_needed[names.parents[name]] |= is_needed[name];
        }
        Ok(SourceExport { export, is_renamed, is_needed })
    }

    /// Writes an export that ends with the first declaration to reach `bytes`.
    pub fn write_enlarged(&self, target: &Path, bytes: usize) -> BenchResult {
        let file = BufWriter::with_capacity(1 << 20, File::create(target)?);
        let mut output = Output {
            file,
            remaining_bytes: bytes,
            next_name_id: 1,
            next_term_id: 0,
            is_done: false,
        };
        let mut lines = LineReader::open(&self.export)?;
        while let (false, Some(line)) = (output.is_done, lines.read_line()?) {
            output.write_line(line, &line.text)?;
        }
        while !output.is_done {
            self.write_copy(&mut output)?;
        }
        // The system would otherwise be writing the file while it is timed.
        Ok(output.file.into_inner()?.sync_all()?)
    }

    fn write_copy(&self, output: &mut Output) -> BenchResult {
        // The id in this copy of each name and term so far. The empty name becomes the prefix.
        let (mut names, mut terms) = (vec![output.next_name_id], Vec::new());
        writeln!(
            output.file,
            r#"{{"in":{0},"str":{{"pre":0,"str":"Copy{0}"}}}}"#,
            output.next_name_id
        )?;
        output.next_name_id += 1;
        let (mut lines, mut text) = (LineReader::open(&self.export)?, Vec::new());
        while let (false, Some(line)) = (output.is_done, lines.read_line()?) {
            let mut is_copied = line.iter_ids(Role::Constant).any(|name| self.is_renamed[name]);
            if let Some(name) = line.iter_ids(Role::NewName).next() {
                is_copied = self.is_needed[name];
                names.push(if is_copied { output.next_name_id } else { name });
            } else if let Some(term) = line.iter_ids(Role::NewTerm).next() {
                is_copied |= line.iter_ids(Role::Term).any(|child| terms[child] != child);
                terms.push(if is_copied { output.next_term_id } else { term });
            }
            if is_copied {
                line.renumber_ids(&mut text, |role, id| match role {
                    Role::Constant if !self.is_renamed[id] => id,
                    Role::Constant | Role::NewName | Role::Parent => names[id],
                    Role::NewTerm | Role::Term => terms[id],
                })?;
                output.write_line(line, &text)?;
            }
        }
        Ok(())
    }
}

struct Output {
    file: BufWriter<File>,
    remaining_bytes: usize,
    /// Like the exporter's ids, these are consecutive.
    next_name_id: usize,
    next_term_id: usize,
    is_done: bool,
}

impl Output {
    /// Writes `text`, which is `line` or a copy of it.
    fn write_line(&mut self, line: &Line, text: &[u8]) -> BenchResult {
        self.next_name_id += line.iter_ids(Role::NewName).count();
        self.next_term_id += line.iter_ids(Role::NewTerm).count();
        self.remaining_bytes = self.remaining_bytes.saturating_sub(text.len());
        self.is_done = self.remaining_bytes == 0 && line.is_declaration();
        Ok(self.file.write_all(text)?)
    }
}
