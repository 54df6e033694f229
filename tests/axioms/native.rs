//! `--allow-native-axioms`.

use verum::policy::native::NativeAxiomError;
use verum::policy::{Classifier, ForbiddenAxiom, Policy};
use verum::runner::is_accepted_quickly;
use verum::syntax::Kind;

use crate::common::{Sandbox, as_array};
use crate::inputs::{INPUTS, compile_main, list_rejections, read_main, run_check};

const GENUINE: &str = "
theorem plain : Nat.le 10 20 := show 10 ≤ 20 by native_decide
private theorem hidden : 1 < 2 ∧ 2 < 3 := ⟨by decide +native, by native_decide⟩
instance : Inhabited (Fin 30) := ⟨⟨3, by native_decide⟩⟩
theorem polymorphic.{u} : (List.cons PUnit.unit.{u + 1} .nil).length = 1 := by native_decide
macro \"generate\" : command => `(theorem hygienic : 3 < 4 := by native_decide)
generate
def countDown : Nat → Nat → Bool
  | 0, _ => true
  | depth + 1, seed => countDown depth (seed + 1) && countDown depth (seed + seed + 2)
theorem expensive : countDown 16 0 = true := by native_decide
theorem main : True :=
  have := plain; have := hidden; have : Fin 30 := default; have := polymorphic.{0}
  have := expensive; trivial
";

#[test]
fn the_option_permits_the_axioms_that_lean_generates() {
    let sandbox = Sandbox::new();
    let headers =
        ["prelude\nimport Init.Core", "module\nprelude\npublic import Init.Core\npublic section"];
    for header in headers {
        compile_main(&sandbox, &format!("{header}\n{GENUINE}"));
        let export = read_main(&sandbox, &[]);
        let mut names = export.environment.constants().iter().map(|c| export.store.path(c.name));
        let hygienic = names.rfind(|name| name.starts_with("hygienic._@")).unwrap();
        for input in INPUTS {
            let arguments = format!("{input} --only main --only {hygienic}");
            sandbox.check_modules(&arguments).assert_exit_code(1).assert_contains(
                "which trusts compiled code (to permit such axioms: --allow-native-axioms)",
            );
            let report = run_check(&sandbox, &format!("{arguments} --allow-native-axioms"), 0);
            let axioms = as_array(&report["axioms"]).iter();
            assert_eq!(axioms.filter(|axiom| axiom["permitted_by"] == "native").count(), 7);
            assert_eq!(report["axiom_flags"]["allow_native_axioms"], true);
        }
    }
}

#[test]
fn the_option_permits_the_axiom_of_bv_decide() {
    let sandbox = Sandbox::new();
    let source = "import Std.Tactic.BVDecide
        theorem main (x y : BitVec 2) : x &&& y = (x + y) - (x ||| y) := by bv_decide";
    let export = read_main(sandbox.compile_module("Main", source), &["main".into()]);
    let policy = Policy { native_checker: Some(is_accepted_quickly), ..Policy::default() };
    let mut classifier = Classifier::new(&policy, &export.store, &export.environment);
    let axioms = export.environment.constants().iter().filter(|c| c.kind == Kind::Axiom);
    let permitted = axioms.filter(|axiom| classifier.check_axiom(axiom.name).is_ok());
    let names: Vec<_> = permitted.map(|axiom| export.store.path(axiom.name)).collect();
    assert!(matches!(&names[..], [name] if name.starts_with("main._native.bv_decide.ax_")));
}

#[test]
fn the_option_permits_no_other_name_or_statement() {
    let (form, unregistered, refuted) = ("not of the form", "not in the registry", "is false");
    let cases = [
        ("a._native.native_decide.ax_1", "False", form),
        ("b._native.native_decide.ax_1", "decide True = false", form),
        ("c._native.bv_decide.ax_1", "decide True = true", form),
        ("d._native.native_decide.ax_1", "decide False = true", refuted),
        ("e._native.decide.ax_1_2", "decide (2 + 2 = 5) = true", refuted),
        ("f._native.other.ax_1", "decide True = true", unregistered),
        ("g._native.native_decide.ax_", "decide True = true", unregistered),
        ("«h._native.native_decide.ax_1»", "decide True = true", unregistered),
    ];
    let mut source = "prelude\nimport Init.Core
        axiom level._native.decide.ax_1.{u} : decide ((List.cons PUnit.unit.{u + 1} .nil).length = 0) = true
        def use8 := level._native.decide.ax_1.{0}\n"
        .to_owned();
    for (index, (name, statement, _)) in cases.iter().enumerate() {
        source += &format!("axiom {name} : {statement}\ndef use{index} := {name}\n");
    }
    let sandbox = Sandbox::new();
    compile_main(&sandbox, &source);
    let only: String = (0..=cases.len()).map(|index| format!(" --only use{index}")).collect();
    for input in INPUTS {
        let report = run_check(&sandbox, &format!("{input} --allow-native-axioms{only}"), 1);
        let rejections = list_rejections(&report);
        assert_eq!(rejections.len(), cases.len() + 1);
        let expected = cases.iter().map(|case| case.2).chain([refuted]);
        for ((id, error), expected) in rejections.into_iter().zip(expected) {
            assert!(error.contains(expected), "{id}: {error}");
        }
    }
}

#[test]
fn each_constant_of_the_statement_must_be_leans() {
    let eq = "inductive Eq.{u} {α : Sort u} : α → α → Prop | refl (a : α) : Eq a a";
    let bool_type = "inductive Bool : Type | false | true";
    let cases = [
        ("Eq", "def Eq.{u} {α : Sort u} (_ _ : α) : Prop := ∀ p : Prop, p", bool_type),
        ("Bool", eq, "inductive Bool : Type | true"),
        ("Decidable.decide", eq, bool_type),
    ];
    let (sandbox, policy) =
        (Sandbox::new(), Policy { native_checker: Some(is_accepted_quickly), ..Policy::default() });
    for (name, eq, bool_type) in cases {
        let source = format!(
            "prelude\nset_option genCtorIdx false\n{eq}\n{bool_type}
            noncomputable def Decidable.decide (_ b : Bool) : Bool := b
            axiom a._native.decide.ax_1 : Eq (Decidable.decide .true .true) Bool.true"
        );
        let export = read_main(sandbox.compile_module("Main", &source), &[]);
        let axiom = export.store.find_path("a._native.decide.ax_1").unwrap();
        let result =
            Classifier::new(&policy, &export.store, &export.environment).check_axiom(axiom);
        let Err(ForbiddenAxiom::InvalidNative { cause, .. }) = result else { panic!("{result:?}") };
        assert_eq!(cause, NativeAxiomError::UnknownDefinition { name });
    }
}
