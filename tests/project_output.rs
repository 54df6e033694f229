//! What a maintainer sees when a Lake project fails. These need the pinned Lean.

mod common;

use common::Sandbox;
use verum::lean::toolchain::{PINNED_TOOLCHAIN, Toolchain};

const SOURCE: &str = "prelude
import Init.Prelude
theorem fine : True := True.intro
theorem «gap%0A::error::» : True := sorryAx True false
theorem helper : True := «gap%0A::error::»
theorem main_result : True := helper
unsafe def risky : Type := Prop
";

#[test]
fn a_root_cause_is_printed_once_with_its_location_and_its_dependants() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file("project/lakefile.toml", "name = \"demo\"\n[[lean_lib]]\nname = \"Demo\"\n")
        .write_file("project/lean-toolchain", PINNED_TOOLCHAIN)
        .write_file("project/Demo.lean", SOURCE);
    let lake = Toolchain::find().unwrap().create_command("lake", ["build", "Demo"]);
    lake.dir(sandbox.get_path("project")).stdout_null().stderr_null().run().unwrap();
    let check_project = |options| {
        sandbox.run_verum(&format!("check-proof project --no-cache {options}")).assert_exit_code(1)
    };

    let plain = check_project("--verbose")
        .assert_contains("\nDemo.lean:4: error: gap%0A::error::: rejected\n")
        .assert_contains("  used by 2 other declarations\n")
        .assert_contains("  main_result → helper → gap%0A::error:: → sorryAx\n")
        .assert_contains(
            "package demo: 1 module (0 cached), 4 declarations: 1 accepted, 3 rejected",
        )
        .assert_contains("skipped as unsafe or partial: risky\n")
        .assert_contains("slowest declaration");
    assert_eq!(plain.stdout.matches(": error: ").count(), 1);

    check_project("--format html")
        .assert_contains(r#"<p class="input">package demo (project)</p>"#)
        .assert_contains(r#"<code class="location">Demo.lean:4</code>"#)
        .assert_contains("main_result → helper")
        .assert_contains(r#"<section id="packages">"#);

    let github = check_project("--format github").stdout;
    let [error, problem, notice] = Vec::from_iter(github.lines())[..] else { panic!("{github}") };
    assert!(
        error.starts_with("::error title=verum,file=Demo.lean,line=4::gap%250A::error::"),
        "{error}"
    );
    assert!(error.contains("%0Aused by 2 other declarations%0A"), "{error}");
    assert_eq!(problem, "::error title=verum::the axiom sorryAx is in use but not permitted");
    assert!(notice.starts_with("::notice ") && notice.ends_with("verdict: rejected"), "{notice}");
}
