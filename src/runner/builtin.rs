//! The data under `battery/`, as embedded in the binary.

use include_dir::{Dir, File, include_dir};

use crate::format::{Battery, Bounds};
use crate::policy::{Policy, Registry};
use crate::report::model::{InputDigest, Role};

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/battery");

/// Each file and directory of `battery/` with its digest, computed by the build script.
const DIGESTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/digests.rs"));

/// The SHA-256 of the sources, the dependencies' versions and the compiler of this build.
pub const BUILD_ID: &str = env!("VERUM_BUILD_ID");

const IS_TESTED: &str = "the tests read all embedded data";

/// A part of the built-in battery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Canonical,
    Rules,
    Regressions,
}

impl Part {
    /// Its file or directory under `battery/`.
    pub fn get_path(self) -> &'static str {
        match self {
            Part::Canonical => "canonical.json",
            Part::Rules => "rules",
            Part::Regressions => "regressions",
        }
    }

    pub fn list_files(self) -> impl Iterator<Item = &'static File<'static>> {
        let directory_files = DATA.get_dir(self.get_path()).into_iter().flat_map(Dir::files);
        DATA.get_file(self.get_path()).into_iter().chain(directory_files)
    }
}

/// The digest of the file or directory `path` directly under `battery/`.
pub fn get_digest(role: Role, path: &str) -> InputDigest {
    let (_, sha256) = DIGESTS.iter().find(|entry| entry.0 == path).expect(IS_TESTED);
    InputDigest { role, name: format!("battery/{path}"), builtin: true, sha256: (*sha256).into() }
}

pub fn parse_files(files: impl IntoIterator<Item = &'static File<'static>>) -> Battery {
    let mut battery = Battery::default();
    for file in files {
        let (name, text) = (file.path().to_string_lossy(), file.contents_utf8().expect(IS_TESTED));
        let result = battery.add_document(&name, text.into(), Bounds::default());
        result.map_err(|error| error.in_file(&name)).expect(IS_TESTED);
    }
    battery.store.freeze();
    set_default_rejecting_rules(&mut battery);
    battery
}

pub fn load_battery(parts: &[Part]) -> Battery {
    parse_files(parts.iter().flat_map(|part| part.list_files()))
}

/// In the built-in battery and in probes, a rejection must name the rule under test unless the
/// certificate has `rejected_by`.
pub(super) fn set_default_rejecting_rules(battery: &mut Battery) {
    for entry in &mut battery.entries {
        if entry.expected == Some(false) && entry.rejected_by.is_none() {
            entry.rejected_by.clone_from(&entry.rule);
        }
    }
}

pub(super) fn parse_json<T: serde::de::DeserializeOwned>(path: &str) -> T {
    serde_json::from_slice(DATA.get_file(path).expect(IS_TESTED).contents()).expect(IS_TESTED)
}

/// The policy that permits the default registry, and nothing else.
pub fn load_policy() -> Policy {
    Policy { registry_entries: parse_json::<Registry>("axioms.json").axioms, ..Policy::default() }
}
