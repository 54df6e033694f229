//! The package and the source file that a locator gives each module.

use std::path::Path;

use verum::format::module::{ModuleName, ModuleOrigin};
use verum::lean::project::{Project, compute_file_hash, load_lean_path, load_project};

use crate::{ACCEPTED, Fixture, create_import_chain};

/// The origin of the last of `names`, each of which imports the next.
fn find_origin(project: &Project, names: &[&str]) -> ModuleOrigin {
    let module = names.iter().fold(None, |importer, name| {
        Some(project.locator.locate_module(&ModuleName::parse(name), importer.as_ref()).unwrap())
    });
    project.locator.describe_module(&module.unwrap())
}

fn list_names(project: &Project) -> Vec<String> {
    project.modules.iter().map(ModuleName::to_string).collect()
}

#[test]
fn each_module_of_a_project_has_its_package_and_source() {
    let fixture = create_import_chain();
    // In the root package's source directory, but in none of its libraries.
    fixture.write_module("app/Dep.lean", ACCEPTED);
    let root = fixture.sandbox.get_path("").canonicalize().unwrap();
    let project = load_project(&root.join("app"), Box::new(compute_file_hash)).unwrap();
    assert_eq!(project.root_package.as_deref(), Some("app"));
    assert_eq!(list_names(&project), ["App", "App.Base"]);
    for (names, package, source) in [
        (&["App"][..], "app", "App.lean".into()),
        (&["App", "App.Base"], "app", "App/Base.lean".into()),
        (&["App.Base", "Dep"], "dep", root.join("dep/Dep.lean")),
    ] {
        let expected = ModuleOrigin { package: Some(package.into()), source_file: Some(source) };
        assert_eq!(find_origin(&project, names), expected);
    }
    for (name, source) in [("Init.Core", "lean/Init/Core.lean"), ("Lake", "lake/Lake.lean")] {
        let origin = find_origin(&project, &["App", name]);
        assert_eq!(origin.package.as_deref(), Some("lean4"));
        assert!(origin.source_file.unwrap().ends_with(Path::new(source)));
    }
}

#[test]
fn a_lean_lakefile_gives_the_package_name_without_escapes() {
    let fixture = Fixture::new();
    let lakefile = "import Lake\nopen Lake DSL\npackage «my-book»\nlean_lib Book\n";
    fixture.sandbox.write_file("book/lakefile.lean", lakefile);
    fixture.write_module("book/Book.lean", ACCEPTED).run_script("book", "lake build Book");
    let project = load_project(&fixture.sandbox.get_path("book"), Box::new(compute_file_hash));
    assert_eq!(find_origin(&project.unwrap(), &["Book"]).package.as_deref(), Some("my-book"));
}

#[test]
fn a_directory_of_compiled_modules_has_no_package_and_imports_the_toolchain() {
    let fixture = Fixture::new();
    fixture.write_module("out/Lib/A.B.lean", ACCEPTED);
    fixture.run_script("out", "lean Lib/A.B.lean -o Lib/A.B.olean");
    let project = load_lean_path(&[fixture.sandbox.get_path("out")]).unwrap();
    assert_eq!(list_names(&project), ["Lib.«A.B»"]);
    assert_eq!(find_origin(&project, &["Lib.«A.B»"]), ModuleOrigin::default());
    assert_eq!(find_origin(&project, &["Lib.«A.B»", "Init"]).package.as_deref(), Some("lean4"));
}
