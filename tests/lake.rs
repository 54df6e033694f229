//! How modules are found, in Lake projects and outside them. These need the pinned Lean.

#[path = "lake/action.rs"]
mod action;
mod common;
#[path = "lake/discovery.rs"]
mod discovery;
#[path = "lake/origins.rs"]
mod origins;
#[path = "lake/project_run.rs"]
mod project_run;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use common::lean::get_path_with_toolchain;
use common::{RunOutput, Sandbox};

/// Declarations for `prelude` modules that import nothing. The kernels accept the first, and the
/// axiom policy rejects the second.
const ACCEPTED: &str = "def accepted := Prop";
const REJECTED: &str = "axiom hole : Prop\nnoncomputable def rejected := hole";

/// A directory tree in which programs run with the pinned Lean first on `PATH`.
struct Fixture {
    sandbox: Sandbox,
}

impl Fixture {
    fn new() -> Fixture {
        Fixture { sandbox: Sandbox::new() }
    }

    /// Writes the lakefile of the package in the directory `name`, with `settings` after its name.
    fn write_package(&self, name: &str, settings: &str) -> &Fixture {
        self.sandbox
            .write_file(&format!("{name}/lakefile.toml"), format!("name = '{name}'\n{settings}"));
        self
    }

    fn write_module(&self, path: &str, body: &str) -> &Fixture {
        self.sandbox.write_file(path, format!("prelude\n{body}\n"));
        self
    }

    fn configure_command(&self, mut command: Command, directory: &str) -> Command {
        let path = get_path_with_toolchain();
        command.current_dir(self.sandbox.get_path(directory)).env("PATH", path);
        command.env("VERUM_CACHE_DIR", self.sandbox.get_path("results"));
        command.env("LAKE_CACHE_DIR", self.sandbox.get_path("cache")).env_remove("LEAN_PATH");
        command
    }

    /// Runs the shell command `script` in `directory`.
    #[track_caller]
    fn run_script(&self, directory: &str, script: &str) -> &Fixture {
        let mut command = self.configure_command(Command::new("sh"), directory);
        RunOutput::from(command.args(["-ec", script])).assert_exit_code(0);
        self
    }

    fn create_check_command(&self, directory: &str, modules: &str) -> Command {
        let mut command =
            self.configure_command(self.sandbox.create_command("check-proof"), directory);
        command.args(modules.split(' ').map(|name| format!("--lean-module={name}")));
        command
    }

    /// Checks the space-separated `modules` from `directory`.
    fn check_modules(&self, directory: &str, modules: &str) -> RunOutput {
        RunOutput::from(&mut self.create_check_command(directory, modules))
    }
}

const REQUIRE_DEPENDENCY: &str = "require = [{name = 'dep', path = '../dep'}]\n";

/// The built package `app`, in which `App` imports `App.Base`, which imports `Dep` of `dep`.
fn create_import_chain() -> Fixture {
    let fixture = Fixture::new();
    fixture
        .write_package("dep", "lean_lib = [{name = 'Dep'}]")
        .write_module("dep/Dep.lean", "def leaf := Prop")
        .write_package("app", &format!("{REQUIRE_DEPENDENCY}lean_lib = [{{name = 'App'}}]"))
        .write_module("app/App/Base.lean", "import Dep\ndef base := leaf")
        .write_module("app/App.lean", "import App.Base\ndef top := base")
        .run_script("app", "lake build App");
    fixture
}

fn collect_modification_times(path: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let mut times =
        BTreeMap::from([(path.to_owned(), path.symlink_metadata().unwrap().modified().unwrap())]);
    for entry in path.read_dir().into_iter().flatten() {
        times.extend(collect_modification_times(&entry.unwrap().path()));
    }
    times
}

#[test]
fn a_name_means_the_module_of_the_root_package() {
    let fixture = Fixture::new();
    fixture
        .write_package("dep", "lean_lib = [{name = 'Main'}]")
        .write_module("dep/Main.lean", ACCEPTED)
        .run_script("dep", "lake build Main")
        .write_package("app", &format!("{REQUIRE_DEPENDENCY}lean_lib = [{{name = 'Main'}}]"))
        .write_module("app/Main.lean", REJECTED);
    fixture
        .check_modules("app", "Main")
        .assert_exit_code(2)
        .assert_contains("out of date: Main; run `lake build +Main`");
    fixture
        .run_script("app", "lake build Main")
        .check_modules("app", "Main")
        .assert_exit_code(1)
        .assert_contains("hole");
}

#[test]
fn a_dependency_imports_its_own_module_and_not_the_root_of_an_executable() {
    let fixture = Fixture::new();
    let executable = "lean_exe = [{name = 'app', root = 'Main'}]";
    fixture
        .write_package("dep", "lean_lib = [{name = 'Main'}, {name = 'Dep'}]")
        .write_module("dep/Main.lean", "def leaf := Prop")
        .write_module("dep/Dep.lean", "import Main\ndef user := leaf")
        .write_package("app", &format!("{REQUIRE_DEPENDENCY}{executable}"))
        .write_module("app/Main.lean", REJECTED)
        .run_script("app", "lake build +Dep");
    fixture.check_modules("app", "Dep").assert_exit_code(0);
    fixture.run_script("app", "lake build +Main");
    fixture.check_modules("app", "Dep").assert_exit_code(0);
    fixture.check_modules("app", "Dep Main").assert_exit_code(1).assert_contains("hole");
}

#[test]
fn a_changed_source_at_any_depth_gives_no_verdict() {
    let fixture = create_import_chain();
    for (path, name) in [("app/App", "App"), ("app/App/Base", "App.Base"), ("dep/Dep", "Dep")] {
        fixture.run_script(
            "",
            &format!("cp {path}.lean saved; echo 'axiom added : Prop' >> {path}.lean"),
        );
        let expected = format!("out of date: {name}; run `lake build +App`");
        fixture.check_modules("app", "App").assert_exit_code(2).assert_contains(&expected);
        fixture.run_script("", &format!("cp saved {path}.lean"));
    }
    fixture.check_modules("app", "App").assert_exit_code(0);
    fixture
        .write_module("dep/Dep.lean", "def leaf := Prop → Prop")
        .run_script("app", "lake build Dep");
    fixture
        .check_modules("app", "App")
        .assert_exit_code(2)
        .assert_contains("out of date: App.Base;");
}

#[test]
fn a_copied_build_is_up_to_date_and_a_check_writes_nothing() {
    let fixture = create_import_chain();
    fixture.run_script("", "mkdir copy; cp -R app dep copy; rm -r app dep");
    fixture.run_script(
        "copy",
        "touch app/.lake/build/lib/lean/App.olean; touch app/App.lean dep/Dep.lean",
    );
    let expected = collect_modification_times(&fixture.sandbox.get_path("copy"));
    fixture.check_modules("copy/app/App", "App.Base App").assert_exit_code(0);
    assert_eq!(collect_modification_times(&fixture.sandbox.get_path("copy")), expected);
}

#[test]
fn a_failed_build_a_deleted_source_and_a_broken_lakefile_give_no_verdict() {
    let fixture = create_import_chain();
    fixture
        .write_module("app/App.lean", "def top := missing")
        .run_script("app", "! lake build App");
    fixture.check_modules("app", "App").assert_exit_code(2).assert_contains("out of date: App;");
    fixture.run_script("app", "rm App/Base.lean");
    fixture
        .check_modules("app", "App.Base")
        .assert_exit_code(2)
        .assert_contains("lake build +App.Base")
        .assert_contains("Base.lean");
    fixture.write_package("app", "lean_lib = [");
    fixture.check_modules("app", "Dep").assert_exit_code(2).assert_contains("lakefile.toml");
}

#[test]
fn a_replaced_output_gives_no_verdict() {
    let fixture = Fixture::new();
    let output = ".lake/build/lib/lean/App/Base.olean";
    fixture
        .write_package("app", "lean_lib = [{name = 'App'}]")
        .write_module("app/App/Base.lean", ACCEPTED)
        .run_script("app", &format!("lake build +App.Base; cp {output} saved"))
        .write_module("app/App/Base.lean", REJECTED)
        .write_module("app/App.lean", "import App.Base")
        .run_script("app", &format!("lake build App; cp saved {output}"));
    for module in ["App", "App.Base"] {
        fixture
            .check_modules("app", module)
            .assert_exit_code(2)
            .assert_contains("App.Base changed after it was built");
    }
    fixture.run_script("app", &format!("rm {output}; lake build App"));
    fixture.check_modules("app", "App").assert_exit_code(1).assert_contains("hole");
}

#[test]
fn a_stray_file_in_a_build_directory_is_never_checked() {
    let fixture = create_import_chain();
    let compile = "lean Stray.lean -o .lake/build/lib/lean";
    fixture
        .write_module("dep/Stray.lean", REJECTED)
        .run_script(
            "dep",
            &format!("{compile}/App.olean; {compile}/Stray.olean; {compile}/Std.olean"),
        )
        .write_module("app/App/User.lean", "import Stray")
        .run_script("app", "lake build +App.User");
    fixture.check_modules("app", "App").assert_exit_code(0);
    for module in ["Stray", "App.User", "Std"] {
        fixture
            .check_modules("app", module)
            .assert_exit_code(2)
            .assert_contains("no target of the Lake project builds");
    }
}

#[test]
fn every_part_of_a_module_is_found_in_the_artifact_cache() {
    let fixture = Fixture::new();
    fixture.write_package("app", "enableArtifactCache = true\nlean_lib = [{name = 'App'}]");
    fixture.sandbox.write_file("app/App/Base.lean", format!("module\nprelude\n{REJECTED}\n"));
    fixture.sandbox.write_file("app/App/Middle.lean", "module\nprelude\nimport App.Base\n");
    fixture.write_module("app/App.lean", "import App.Middle");
    fixture.run_script("app", "lake build App; lake clean; lake build App");
    assert!(!fixture.sandbox.get_path("app/.lake/build/lib/lean/App/Base.olean").exists());
    for module in ["App", "App.Base"] {
        fixture.check_modules("app", module).assert_exit_code(1).assert_contains("hole");
    }
    let corrupt = "for file in *.olean.private; do chmod u+w $file; echo >> $file; done";
    fixture.run_script("cache/artifacts", corrupt);
    fixture
        .check_modules("app", "App.Base")
        .assert_exit_code(2)
        .assert_contains("changed after it was built");
}

#[test]
fn a_lean_lakefile_may_choose_directories_and_a_component_may_have_a_dot() {
    let fixture = Fixture::new();
    let lakefile = "import Lake\nopen Lake DSL\n\
        package book where\n  srcDir := \"text files\"\n  buildDir := \"out\"\nlean_lib Book\n";
    fixture.sandbox.write_file("book/lakefile.lean", lakefile);
    fixture
        .write_module("book/text files/Book/Ex1.A.lean", REJECTED)
        .write_module("book/text files/Book/Ex1/A.lean", ACCEPTED)
        .write_module("book/text files/Book.lean", "import Book.«Ex1.A»")
        .run_script("book", "lake build Book +Book.Ex1.A");
    fixture.check_modules("book/text files", "Book.Ex1.A").assert_exit_code(0);
    for module in ["Book", "Book.«Ex1.A»"] {
        fixture
            .check_modules("book/text files", module)
            .assert_exit_code(1)
            .assert_contains("hole");
    }
}

#[test]
fn a_project_sees_the_toolchain_and_lean_path() {
    let fixture = create_import_chain();
    fixture.write_module("extra/Extra.lean", &format!("import App\n{REJECTED}")).run_script(
        "app",
        "lake env lean --root ../extra ../extra/Extra.lean -o ../extra/Extra.olean",
    );
    let check_extra = || {
        RunOutput::from(
            fixture.create_check_command("app/App", "Extra").env("LEAN_PATH", "../../extra"),
        )
    };
    check_extra().assert_exit_code(1).assert_contains("hole");
    fixture.write_module("dep/Dep.lean", ACCEPTED);
    check_extra().assert_exit_code(2).assert_contains("out of date: Dep;");
    RunOutput::from(fixture.create_check_command("app", "Init.Core").args(["--only", "Nat.add"]))
        .assert_exit_code(0);
    fixture
        .check_modules("app", "Init.Prelude Dep")
        .assert_exit_code(2)
        .assert_contains("out of date: Dep;");
    fixture
        .check_modules("app", "Absent")
        .assert_exit_code(2)
        .assert_contains("module Absent was not found");
}

#[test]
fn outside_a_project_the_first_directory_with_the_prefix_decides() {
    let fixture = Fixture::new();
    for (directory, name, body) in
        [("a", "One", ACCEPTED), ("b", "One", REJECTED), ("b", "Two", ACCEPTED)]
    {
        fixture.write_module(&format!("{directory}/Lib/{name}.lean"), body);
        fixture.run_script(directory, &format!("lean Lib/{name}.lean -o Lib/{name}.olean"));
    }
    fs::copy(fixture.sandbox.get_path("a/Lib/One.olean"), fixture.sandbox.get_path("Init.olean"))
        .unwrap();
    let check_module = |lean_path, name| {
        RunOutput::from(fixture.create_check_command("", name).env("LEAN_PATH", lean_path))
    };
    check_module("a:b", "Lib.One").assert_exit_code(0);
    check_module("b:a", "Lib.One").assert_exit_code(1);
    check_module("a:b", "Lib.Two")
        .assert_exit_code(2)
        .assert_contains("a/Lib/Two.olean does not exist");
    check_module(".", "Init").assert_exit_code(0).assert_contains("1 row");
    for name in ["Lib.«..».«..».b.Lib.Two", "«../b/Lib/Two»"] {
        check_module("a", name).assert_exit_code(2).assert_contains("is invalid");
    }
}
