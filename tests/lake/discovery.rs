//! Which modules `check-proof DIRECTORY` and `--lean-path` check.

use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::common::{RunOutput, as_array};
use crate::{ACCEPTED, Fixture, REJECTED, collect_modification_times, create_import_chain};

impl Fixture {
    /// Runs `check-proof` with `arguments` from the root of the fixture.
    fn check_project(&self, arguments: &str) -> RunOutput {
        let command = self.sandbox.create_command(&format!("check-proof {arguments}"));
        RunOutput::from(&mut self.configure_command(command, ""))
    }

    /// Asserts that `project` is not built, and runs the command that the error names, which must
    /// be `expected`.
    #[track_caller]
    fn run_suggested_build(&self, project: &str, expected: &str) -> &Fixture {
        self.check_project(project).assert_exit_code(2).assert_contains(&format!("`{expected}`"));
        self.run_script(project, expected)
    }

    /// The sorted `package/name` of each module that is read.
    #[track_caller]
    fn list_checked_modules(&self, arguments: &str, exit_code: i32) -> Vec<String> {
        let output = self.check_project(&format!("{arguments} --format json"));
        let report = output.assert_exit_code(exit_code).parse_json();
        let format_module = |module: &Value| {
            let [package, name] = ["package", "name"].map(|key| module[key].as_str());
            format!("{}/{}", package.unwrap_or_default(), name.unwrap())
        };
        let mut modules = Vec::from_iter(as_array(&report["modules"]).iter().map(format_module));
        modules.sort();
        modules
    }
}

#[test]
fn a_module_that_nothing_imports_must_be_built_and_is_checked() {
    let fixture = create_import_chain();
    assert_eq!(fixture.list_checked_modules("app", 0), ["app/App", "app/App.Base", "dep/Dep"]);
    fixture
        .write_module("app/App/Deep/Helper.lean", ACCEPTED)
        .write_module("app/App/Orphan.lean", &format!("import App.Deep.Helper\n{REJECTED}"))
        .run_suggested_build("app", "lake build App +App.Orphan");
    fixture.check_project("app").assert_exit_code(1).assert_contains("hole");
    // The `.olean` file that remains is no module of the project.
    fixture.run_script("app", "rm App/Orphan.lean").check_project("app").assert_exit_code(0);
}

#[test]
fn a_stale_or_replaced_module_gives_no_verdict() {
    let fixture = create_import_chain();
    fixture.check_project("app").assert_exit_code(0);
    for (path, name) in [("app/App", "App"), ("dep/Dep", "Dep")] {
        fixture.run_script("", &format!("echo 'def added{name} := Prop' >> {path}.lean"));
        let expected = format!("out of date: {name}; run `lake build App`");
        fixture.check_project("app").assert_exit_code(2).assert_contains(&expected);
        fixture.run_script("app", "lake build App").check_project("app").assert_exit_code(0);
    }
    let replace = "cd .lake/build/lib/lean; cp App/Base.olean App.olean";
    fixture
        .run_script("app", replace)
        .check_project("app")
        .assert_exit_code(2)
        .assert_contains("App changed after it was built");
}

#[test]
fn files_outside_the_libraries_do_not_count_and_nothing_is_written() {
    let fixture = create_import_chain();
    for path in ["app/scripts/Run", "app/AppExtra", "app/App/Demo/Demo", "dep/Dep/Unused"] {
        fixture.write_module(&format!("{path}.lean"), REJECTED);
    }
    fixture.write_package("app/App/Demo", "").sandbox.write_file("app/App/notes.md", "");
    symlink("user@host.1", fixture.sandbox.get_path("app/App/.#Base.lean")).unwrap();
    let collect_times =
        || ["app", "dep"].map(|name| collect_modification_times(&fixture.sandbox.get_path(name)));
    let expected = collect_times();
    assert_eq!(fixture.list_checked_modules("app", 0), ["app/App", "app/App.Base", "dep/Dep"]);
    assert_eq!(collect_times(), expected);
}

#[test]
fn a_file_of_a_nested_package_counts_once_it_is_imported() {
    let fixture = Fixture::new();
    fixture
        .write_package("app", "lean_lib = [{name = 'App'}]")
        .write_package("app/App/Demo", "")
        .write_module("app/App/Demo/Used.lean", REJECTED)
        .write_module("app/App.lean", "import App.Demo.Used")
        .run_script("app", "lake build App");
    assert_eq!(fixture.list_checked_modules("app", 1), ["app/App", "app/App.Demo.Used"]);
}

#[test]
fn both_lakefiles_may_set_directories_roots_globs_and_executables() {
    let toml = "name = 'my-app'\nsrcDir = 'my src'\n\
        [[lean_lib]]\nname = 'Core'\nsrcDir = 'core'\nroots = ['A.«b.c»', 'D']\n\
        [[lean_lib]]\nname = 'Tests'\nglobs = 'Test.+'\n\
        [[lean_exe]]\nname = 'run-it'\nsrcDir = 'bin'\n\
        [[lean_exe]]\nname = 'other'\nroot = 'Main'\n\
        [[lean_exe]]\nname = 'deleted'\n";
    let lean = "import Lake\nopen Lake DSL\npackage «my-app» where srcDir := \"my src\"\n\
        lean_lib Core where\n  srcDir := \"core\"\n  roots := #[`A.«b.c», `D]\n\
        lean_lib Tests where globs := #[.submodules `Test]\n\
        lean_exe «run-it» where srcDir := \"bin\"\n\
        lean_exe other where root := `Main\n\
        lean_exe deleted\n";
    for (lakefile, text) in [("app/lakefile.toml", toml), ("app/lakefile.lean", lean)] {
        let fixture = Fixture::new();
        fixture.sandbox.write_file(lakefile, text);
        for path in ["core/A/b.c", "core/D", "core/D/é 1", "Test/One", "core/A/Other", "Test"] {
            fixture.write_module(&format!("app/my src/{path}.lean"), ACCEPTED);
        }
        fixture
            .write_module("app/my src/bin/run-it.lean", "import D\ndef main := accepted")
            .write_module("app/my src/Main.lean", "def main := Prop → Prop")
            .run_script("app", "lake build +D")
            .run_suggested_build("app", "lake build Core Tests '+D.«é 1»' +Main +«run-it»");
        let expected = ["A.«b.c»", "D", "D.é 1", "Main", "Test.One", "run-it"];
        assert_eq!(
            fixture.list_checked_modules("app", 0),
            expected.map(|name| format!("my-app/{name}"))
        );
    }
}

#[test]
fn an_executable_in_a_library_may_be_built_with_the_options_of_either() {
    let fixture = Fixture::new();
    let targets = "lean_exe = [{name = 'tool', root = 'App.Main'}]\n\
        lean_lib = [{name = 'App', globs = 'App.+', leanOptions = {autoImplicit = false}}]";
    fixture.write_package("app", targets).write_module("app/App/Main.lean", ACCEPTED);
    for target in ["App", "+App.Main"] {
        fixture.run_script("app", &format!("lake build {target}"));
        fixture.check_project("app").assert_exit_code(0);
    }
    fixture
        .write_module("app/App/Main.lean", REJECTED)
        .run_suggested_build("app", "lake build +App.Main");
    fixture.check_project("app").assert_exit_code(1).assert_contains("hole");
}

#[test]
fn symbolic_links_are_followed_and_a_broken_one_gives_no_verdict() {
    let fixture = Fixture::new();
    fixture
        .write_package("app", "lean_lib = [{name = 'App'}]")
        .write_module("outside/Inner.lean", ACCEPTED)
        .write_module("Single.lean", REJECTED)
        .run_script("", "ln -s app link; mkdir app/App; cd app/App; ln -s ../../outside Linked")
        .run_script("app", "ln -s ../../Single.lean App/File.lean; lake build +App.File")
        .run_suggested_build("link", "lake build +App.File +App.Linked.Inner");
    assert_eq!(fixture.list_checked_modules("link", 1), ["app/App.File", "app/App.Linked.Inner"]);
    for target in ["absent", "."] {
        fixture.run_script("app/App", &format!("rm -f Broken; ln -s {target} Broken"));
        fixture.check_project("app").assert_exit_code(2).assert_contains("App/Broken");
    }
}

#[test]
fn a_source_file_that_lake_cannot_build_gives_no_verdict() {
    let fixture = Fixture::new();
    fixture
        .write_package("app", "lean_lib = [{name = 'App', globs = ['App.Listed']}]")
        .write_module("app/App/Listed.lean", ACCEPTED)
        .write_module("app/App/Unlisted.lean", REJECTED)
        .run_script("app", "lake build App");
    let expected = "App/Unlisted.lean is under a root of the library App";
    fixture.check_project("app").assert_exit_code(2).assert_contains(expected);
    let targets = "lean_lib = [{name = 'App'}]\n\
        lean_exe = [{name = 'tool', root = 'App.Listed', srcDir = 'bin'}]";
    fixture.write_package("app", targets).write_module("app/bin/App/Listed.lean", ACCEPTED);
    let expected = "module App.Listed has two source files";
    fixture.check_project("app").assert_exit_code(2).assert_contains(expected);
}

#[test]
fn module_names_that_exceed_one_command_line_are_queried_in_batches() {
    let fixture = Fixture::new();
    fixture
        .write_package("app", "lean_lib = [{name = 'App'}]")
        .run_script("app", "lake resolve-deps");
    // Together they exceed the 2 MiB that Linux usually allows.
    let prefix = format!("App.{}", vec!["D".repeat(200); 4].join("."));
    let mut imports = String::new();
    for index in 0..2700 {
        fixture.write_module(&format!("app/{}/M{index}.lean", prefix.replace('.', "/")), "");
        imports += &format!("import {prefix}.M{index}\n");
    }
    fixture.write_module("app/App.lean", &imports).write_module("app/App/Orphan.lean", "");
    let expected = "and 2680 more; run `lake build App +App.Orphan`";
    fixture.check_project("app").assert_exit_code(2).assert_contains(expected);
}

#[test]
fn an_empty_unconfigured_or_missing_project_gives_no_verdict() {
    let fixture = Fixture::new();
    fixture.write_package("app", "lean_lib = [{name = 'App'}]");
    let assert_error = |expected| {
        let times = collect_modification_times(&fixture.sandbox.get_path("app"));
        fixture.check_project("app").assert_exit_code(2).assert_contains(expected);
        assert_eq!(collect_modification_times(&fixture.sandbox.get_path("app")), times);
    };
    assert_error("lake-manifest.json is missing or out of date; run `lake build`");
    fixture.run_script("app", "lake resolve-deps");
    assert_error("there is no module to check");
    fixture.write_package("app", "lean_lib = 1");
    assert_error("lakefile.toml: TOML parse error at line 2");
    // Lake would clone this dependency, or check out its revision.
    let manifest = r#"{"packages": [{"name": "dep", "type": "git", "rev": "0123"}]}"#;
    fixture.sandbox.write_file("app/lake-manifest.json", manifest);
    assert_error("packages/dep is missing or out of date");
    fixture.sandbox.write_file("app/.lake/packages/dep/.git/HEAD", "4567\n");
    assert_error("packages/dep is missing or out of date");
    fixture.check_project("").assert_exit_code(2).assert_contains("is not a Lake project");
}

#[test]
fn a_project_in_the_artifact_cache_is_checked_with_its_private_parts() {
    let fixture = Fixture::new();
    fixture.write_package("app", "enableArtifactCache = true\nlean_lib = [{name = 'App'}]");
    fixture.sandbox.write_file("app/App.lean", format!("module\nprelude\n{REJECTED}\n"));
    fixture.run_script("app", "lake build App; lake clean; lake build App");
    assert!(!fixture.sandbox.get_path("app/.lake/build/lib/lean/App.olean").exists());
    fixture.check_project("app").assert_exit_code(1).assert_contains("hole");
}

#[test]
fn lean_path_checks_every_compiled_module_without_lake() {
    let fixture = create_import_chain();
    let script =
        "mkdir bin empty; printf '#!/bin/sh\\ntouch \"$0.ran\"' >bin/lake; chmod +x bin/lake";
    fixture.run_script("", script);
    let check_directories = |directories: &[&str]| {
        let mut command =
            fixture.configure_command(fixture.sandbox.create_command("check-proof"), "app");
        command.args(directories.iter().map(|directory| format!("--lean-path={directory}")));
        RunOutput::from(command.env("PATH", fixture.sandbox.get_path("bin")))
    };
    let directories = [".lake/build/lib/lean", "../dep/.lake/build/lib/lean"];
    check_directories(&directories).assert_exit_code(0);
    check_directories(&directories[..1]).assert_exit_code(2).assert_contains("Dep was not found");
    check_directories(&["../empty"]).assert_exit_code(2).assert_contains("no module to check");
    fixture
        .write_module("app/App/Orphan.lean", REJECTED)
        .run_script("app", "lake build +App.Orphan");
    check_directories(&directories).assert_exit_code(1).assert_contains("hole");
    assert!(!fixture.sandbox.get_path("bin/lake.ran").exists());
}
