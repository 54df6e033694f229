//! A small library of compiled modules that a test can edit.

use std::path::PathBuf;
use std::time::Instant;

use proptest::prelude::*;
use serde_json::Value;
use verum::Panel;
use verum::audit::modules::check_job;
use verum::format::ParseError;
use verum::format::module::{ModuleFiles, ModuleLocator, ModuleName, ModuleOrigin};
use verum::lean::project::SearchPath;
use verum::runner::ReportBuilder;
use verum::runner::cache::ResultCache;
use verum::runner::modules::{ModuleJob, RowFilter};

use crate::common::{RunOutput, Sandbox, as_array};
use crate::olean_writer::{Body, ModuleWriter};

/// A declaration of the proposition `Truth`, by a proof that mentions other such declarations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Theorem,
    Definition,
    Axiom,
    IllTyped,
    Unsafe,
}

/// A name, a kind, and the names that its value mentions.
pub type Declaration<'a> = (&'a str, Kind, &'a [&'a str]);

pub fn generate_kind() -> impl Strategy<Value = Kind> {
    use Kind::{Axiom, Definition, IllTyped, Theorem, Unsafe};
    prop_oneof![
        12 => Just(Theorem), 4 => Just(Definition), 1 => Just(Axiom), 1 => Just(IllTyped), 1 => Just(Unsafe)
    ]
}

pub struct Library(pub Sandbox);

/// It puts the modules whose names start with `Dep`, and `Base`, in a package of their own.
struct PackageLocator(SearchPath);

impl ModuleLocator for PackageLocator {
    fn locate_module(
        &self,
        name: &ModuleName,
        importer: Option<&ModuleFiles>,
    ) -> Result<ModuleFiles, ParseError> {
        self.0.locate_module(name, importer)
    }

    fn describe_module(&self, files: &ModuleFiles) -> ModuleOrigin {
        let name = files.name.to_string();
        let package = if name == "Base" || name.starts_with("Dep") { "dependency" } else { "root" };
        ModuleOrigin {
            package: Some(package.into()),
            source_file: Some(format!("src/{name}.lean").into()),
        }
    }
}

impl Library {
    /// It has the module `Base`, with `keep` and `Truth`.
    pub fn new() -> Library {
        let (sandbox, mut writer) = (Sandbox::new(), ModuleWriter::default());
        let (prop, [v0, v1]) = (writer.add_prop(), [0, 1].map(|index| writer.add_variable(index)));
        let truth = writer.add_pi(&[prop, v0], v1);
        writer.declare_constant("Truth", prop, Body::Definition(truth));
        writer.declare_keep();
        writer.save_module(&sandbox.get_path(""), "Base", &[]).unwrap();
        Library(sandbox)
    }

    /// Writes the module `name`, which imports `Base` and `imports`.
    pub fn write_module(
        &self,
        name: &str,
        imports: &[&str],
        declarations: &[Declaration],
    ) -> &Self {
        let mut writer = ModuleWriter::default();
        let (prop, variable) = (writer.add_prop(), writer.add_variable(0));
        let [truth, keep] = ["Truth", "keep"].map(|name| writer.add_constant(name));
        for &(name, kind, mentions) in declarations {
            let mut proof = writer.add_lambda(&[prop, variable], variable);
            for mention in mentions {
                let mention = writer.add_constant(mention);
                proof = writer.add_application(keep, &[truth, truth, mention, proof]);
            }
            let body = match kind {
                Kind::Theorem => Body::Theorem(proof),
                Kind::Definition => Body::Definition(proof),
                Kind::Axiom => Body::Axiom,
                Kind::IllTyped => Body::Theorem(writer.add_application(proof, &[truth])),
                Kind::Unsafe => Body::UnsafeDefinition(proof),
            };
            writer.declare_constant(name, truth, body);
        }
        let imports: Vec<_> = ["Base"].iter().chain(imports).map(|&name| name.into()).collect();
        writer.save_module(&self.0.get_path(""), name, &imports).unwrap();
        self
    }

    /// Runs `check-proof`, with the cache in `cache`. There is no toolchain in `LEAN_SYSROOT`.
    pub fn run_check(&self, cache: &str, arguments: &str) -> RunOutput {
        let mut command = self.0.create_command(&format!("check-proof {arguments}"));
        command.env("LEAN_PATH", ".").env("LEAN_SYSROOT", "none").env("VERUM_CACHE_DIR", cache);
        RunOutput::from(&mut command)
    }

    /// The report on the module `Main`.
    pub fn check_main(&self, options: &str) -> Value {
        self.run_check("cache", &format!("--lean-module Main --format json {options}")).parse_json()
    }

    /// The report on the project whose only root is `Main`.
    pub fn check_project(&self, cache: Option<&ResultCache>) -> Value {
        let locator = &PackageLocator(SearchPath(vec![self.0.get_path("")]));
        let (panel, roots, row_filter) =
            (Panel::default(), &[ModuleName::parse("Main")], RowFilter::Package(Some("root")));
        let job = ModuleJob {
            locator,
            roots,
            row_filter,
            only: &[],
            cache,
            shard: None,
            describes_modules: true,
        };
        let mut report = ReportBuilder::new("check-proof", &panel, Instant::now());
        report.require_acceptance();
        check_job("project", job, &mut report).unwrap();
        serde_json::to_value(report.finish()).unwrap()
    }

    /// The entries of the cache in `cache`.
    pub fn list_entries(&self) -> Vec<PathBuf> {
        let list_children = |path: PathBuf| {
            path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path())
        };
        let mut entries: Vec<_> =
            list_children(self.0.get_path("cache/results")).flat_map(list_children).collect();
        entries.sort();
        entries
    }
}

pub fn list_cached_modules(report: &Value) -> Vec<&str> {
    let modules = as_array(&report["modules"]).iter().filter(|module| module["cached"] == true);
    modules.map(|module| module["name"].as_str().unwrap()).collect()
}

/// `report` without its times and without what it says about the cache.
pub fn strip_report(report: &Value) -> Value {
    let mut report = report.clone();
    for key in ["timings", "duration_ms"] {
        report[key].take();
    }
    for (list, key) in [("modules", "cached"), ("packages", "cached_module_count")] {
        let items = report.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        items.for_each(|item| drop(item[key].take()));
    }
    let is_about_cache = |note: &Value| note.as_str().unwrap().contains("cache");
    report["notes"].as_array_mut().unwrap().retain(|note| !is_about_cache(note));
    report
}
