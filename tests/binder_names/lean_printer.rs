//! The Lean printer on exports that no Lean source could produce.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use verum::format::lean_printer::{LeanPrinter, PrintMode};
use verum::format::{self, Input};

/// Writes a new line for each node, even for an equal one.
#[derive(Default)]
struct ExportWriter {
    text: String,
    name_count: u64,
    term_count: u64,
}

impl ExportWriter {
    fn add_line(&mut self, line: Value) {
        self.text += &format!("{line}\n");
    }

    fn add_name(&mut self, components: &[&str]) -> u64 {
        components.iter().fold(0, |prefix, text| {
            self.name_count += 1;
            self.add_line(json!({"in": self.name_count, "str": {"pre": prefix, "str": text}}));
            self.name_count
        })
    }

    fn add_term(&mut self, tag: &str, fields: Value) -> u64 {
        self.add_line(json!({"ie": self.term_count, tag: fields}));
        self.term_count += 1;
        self.term_count - 1
    }

    fn add_constant(&mut self, components: &[&str]) -> u64 {
        let name = self.add_name(components);
        self.add_term("const", json!({"name": name, "us": []}))
    }

    fn add_application(&mut self, head: u64, arguments: &[u64]) -> u64 {
        let apply = |head, arg| self.add_term("app", json!({"fn": head, "arg": arg}));
        arguments.iter().fold(head, apply)
    }

    fn add_binder(&mut self, tag: &str, name: &str, info: &str, [ty, body]: [u64; 2]) -> u64 {
        let name = self.add_name(&[name]);
        self.add_term(tag, json!({"binderInfo": info, "body": body, "name": name, "type": ty}))
    }

    fn add_axiom(&mut self, name: &str, ty: u64) {
        let name = self.add_name(&[name]);
        self.add_line(json!({"axiom": {"name": name, "levelParams": [], "type": ty}}));
    }

    /// The type of each axiom.
    fn print_types(&self, max_bytes: usize) -> Vec<String> {
        let text = format!("{}\n{}", json!({"meta": {"format": {"version": "3.1.0"}}}), self.text);
        let input = format::read_input("e", text.as_bytes(), Default::default()).unwrap();
        let Input::Export(export) = input else { panic!("the input has a meta line") };
        let mut printer = LeanPrinter::new(&export, PrintMode::Readable, max_bytes);
        export.environment.constants().iter().map(|axiom| printer.print_type(axiom)).collect()
    }

    fn print_term(&mut self, term: u64, max_bytes: usize) -> String {
        self.add_axiom("subject", term);
        self.print_types(max_bytes).pop().unwrap()
    }
}

#[test]
fn an_operator_needs_its_exact_name_arity_and_hidden_arguments() {
    for (first_info, components, argument_count, expected) in [
        ("implicit", &["Eq"][..], 3, "a = a"),
        ("strictImplicit", &["Eq"], 3, "a = a"),
        ("default", &["Eq"], 3, "Eq a a a"),
        ("unknown", &["Eq"], 3, "Eq a a a"),
        ("implicit", &["Eq"], 0, "@Eq"),
        ("implicit", &["Eq"], 2, "Eq a"),
        ("implicit", &["Eq"], 4, "Eq a a a"),
        ("implicit", &["Other", "Eq"], 3, "Other.Eq a a a"),
        ("implicit", &["Bool.and"], 2, "«Bool.and» a a"),
    ] {
        let mut writer = ExportWriter::default();
        let argument = writer.add_constant(&["a"]);
        let ty = writer.add_binder("forallE", "x", first_info, [argument; 2]);
        writer.add_axiom("Eq", ty);
        let head = writer.add_constant(components);
        let term = writer.add_application(head, &vec![argument; argument_count]);
        assert_eq!(writer.print_term(term, 100), expected);
    }
}

#[test]
fn names_that_could_be_confused_are_escaped() {
    for (components, expected) in [
        (&["Nat", "α₁'"][..], "Nat.α₁'"),
        (&["a", "1"], "a.«1»"),
        (&["a».«b"], r"«a\u{bb}.\u{ab}b»"),
        (&["True\u{202e}\n\u{200b}"], r"«True\u{202e}\u{a}\u{200b}»"),
        (&[r"\u{a}"], r"«\\u{a}»"),
        (&["F\u{430}lse"], r"«F\u{430}lse»"),
        (&["\u{3a4}rue"], r"«\u{3a4}rue»"),
        (&["Prop"], "«Prop»"),
        (&["true"], "«true»"),
        (&["_root_", "a"], "«_root_».a"),
    ] {
        let mut writer = ExportWriter::default();
        let term = writer.add_constant(components);
        assert_eq!(writer.print_term(term, 100), expected);
    }
}

#[test]
fn a_renamed_variable_captures_no_other() {
    let mut writer = ExportWriter::default();
    let prop = writer.add_term("sort", json!(0));
    let variables = [2, 1, 0, 3].map(|index| writer.add_term("bvar", json!(index)));
    let head = writer.add_constant(&["a_1", "b"]);
    let body = writer.add_application(head, &variables);
    let bind = |body, name| writer.add_binder("lam", name, "default", [prop, body]);
    let term = ["a_1", "a", "a"].into_iter().fold(body, bind);
    let expected = "fun (a a_1 a_1_1 : Prop) => _root_.a_1.b a a_1 a_1_1 #3";
    assert_eq!(writer.print_term(term, 100), expected);
}

#[test]
fn an_exponential_term_is_truncated() {
    let mut writer = ExportWriter::default();
    let (prop, variable) = (writer.add_term("sort", json!(0)), writer.add_term("bvar", json!(1)));
    let body = (0..200).fold(variable, |term, _| writer.add_application(term, &[term]));
    let arrow = writer.add_binder("forallE", "h", "default", [prop, body]);
    let term = writer.add_binder("forallE", "f", "default", [prop, arrow]);
    assert_eq!(writer.print_term(term, 44), "∀ (f : Prop), Prop → f f (f f) (f f (f f…");
}

#[test]
fn a_deep_term_does_not_overflow_the_stack() {
    let mut writer = ExportWriter::default();
    let head = writer.add_constant(&["f"]);
    let term = (0..20_000).fold(head, |term, _| writer.add_application(head, &[term]));
    let expected = format!("{}f f{}", "f (".repeat(19_999), ")".repeat(19_999));
    assert_eq!(writer.print_term(term, usize::MAX), expected);
}

/// Adds the term that `opcodes` encode, and appends the opening of each binder to `expected`.
fn add_tree(writer: &mut ExportWriter, opcodes: &mut Vec<u8>, expected: &mut Vec<String>) -> u64 {
    let mut add_children = |writer: &mut _, opcodes: &mut _, opening: Option<String>| {
        expected.extend(opening);
        [(); 2].map(|()| add_tree(writer, opcodes, expected))
    };
    match opcodes.pop() {
        Some(0) => {
            let [function, argument] = add_children(writer, opcodes, None);
            writer.add_application(function, &[argument])
        }
        Some(1) => {
            let value = add_tree(writer, opcodes, expected);
            writer.add_term("proj", json!({"typeName": 0, "idx": 0, "struct": value}))
        }
        Some(opcode @ (2 | 3)) => {
            let name = format!("x{}_{}", writer.term_count, opcodes.len());
            let (info, bracket) = if opcode == 2 { ("default", '(') } else { ("implicit", '{') };
            let [domain, body] = add_children(writer, opcodes, Some(format!("{bracket}{name}")));
            // Adjacent binders with equal domains would form a group, which has one domain.
            let head = writer.add_term("sort", json!(0));
            let body = writer.add_application(head, &[body]);
            writer.add_binder("lam", &name, info, [domain, body])
        }
        _ => writer.add_term("sort", json!(0)),
    }
}

/// Each variable of `text`, after the bracket of its group.
fn list_binders(text: &str) -> Vec<String> {
    let format_binder = |(offset, _)| {
        let bracket = text[..offset].chars().rfind(|c| "({".contains(*c)).unwrap();
        format!("{bracket}{}", text[offset..].split(' ').next().unwrap())
    };
    text.match_indices('x').map(format_binder).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// The trees are small, so most of their subterms are equal up to names and binder info.
    #[test]
    fn each_occurrence_has_its_own_binders(
        trees in prop::collection::vec(prop::collection::vec(0..6u8, 0..8), 20),
    ) {
        let (mut writer, mut expected) = (ExportWriter::default(), Vec::new());
        for (index, mut opcodes) in trees.into_iter().enumerate() {
            let ty = add_tree(&mut writer, &mut opcodes, expected.push_mut(Vec::new()));
            writer.add_axiom(&format!("a{index}"), ty);
        }
        let actual: Vec<_> = writer.print_types(1000).iter().map(|text| list_binders(text)).collect();
        prop_assert_eq!(actual, expected);
    }
}
