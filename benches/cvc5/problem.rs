//! Random `QF_UF` problems.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

const DECLARATIONS: &str = "(set-logic QF_UF)
(declare-sort U 0)
(declare-const a U) (declare-const b U) (declare-const c U)
(declare-const p Bool) (declare-const q Bool)
(declare-fun f (U) U) (declare-fun g (Bool U) U) (declare-fun P (U) Bool)
";

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Bool,
    U,
}

impl Sort {
    fn as_str(self) -> &'static str {
        if self == Sort::Bool { "Bool" } else { "U" }
    }
}

#[derive(Clone)]
pub struct Problem {
    definitions: String,
    /// Each formula, with its label if it has one.
    assertions: Vec<(String, Option<String>)>,
    /// Whether the last assertion is passed to `check-sat-assuming`.
    uses_check_sat_assuming: bool,
}

impl Problem {
    pub fn new(seed: u64) -> Problem {
        let runner = TestRunner::new(Config {
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            ..Config::default()
        });
        let mut generator = Generator { runner, functions: Vec::new() };
        let definitions =
            (0..generator.draw_below(4)).map(|_| generator.generate_definition()).collect();
        let count = 5 + generator.draw_below(8);
        let generate_assertion = |index| {
            // Labels like the ids that cvc5 gives to other assumptions and to steps.
            let label = generator.choose(&[Some("a"), Some("t"), None, None]);
            (
                generator.generate_term(Sort::Bool, 3),
                label.map(|letter| format!("{letter}{}", index + 1)),
            )
        };
        let assertions = (0..count).map(generate_assertion).collect();
        Problem { definitions, assertions, uses_check_sat_assuming: generator.draw_below(5) == 0 }
    }

    /// For each assertion from the last, the prefix of the problem that ends in its negation. If
    /// the problem is unsatisfiable, one of these is satisfiable.
    pub fn list_variants(&self) -> impl Iterator<Item = Problem> {
        (0..self.assertions.len()).rev().map(|last| {
            let mut variant = self.clone();
            variant.assertions.truncate(last + 1);
            variant.assertions[last].0 = format!("(not {})", self.assertions[last].0);
            variant
        })
    }

    pub fn render_script(&self) -> String {
        let render_assertion = |(formula, label): &(String, Option<String>)| match label {
            Some(label) => format!("(! {formula} :named {label})"),
            None => formula.clone(),
        };
        let mut formulas: Vec<_> = self.assertions.iter().map(render_assertion).collect();
        let check = match formulas.pop_if(|_| self.uses_check_sat_assuming) {
            Some(last) => format!("(check-sat-assuming ({last}))"),
            None => "(check-sat)".to_owned(),
        };
        let asserted: String =
            formulas.iter().map(|formula| format!("(assert {formula})\n")).collect();
        format!("{DECLARATIONS}{}{asserted}{check}\n(get-proof)\n", self.definitions)
    }
}

struct Generator {
    runner: TestRunner,
    /// The name, domain and range of each definition so far.
    functions: Vec<(String, Vec<Sort>, Sort)>,
}

impl Generator {
    fn draw_below(&mut self, bound: usize) -> usize {
        (0..bound).new_tree(&mut self.runner).expect("a range has values").current()
    }

    fn choose<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.draw_below(choices.len())].clone()
    }

    /// A variable shadows the constant of its name and sort, so every leaf is always in scope.
    fn choose_variable(&mut self) -> (&'static str, Sort) {
        self.choose(&[("a", Sort::U), ("b", Sort::U), ("p", Sort::Bool)])
    }

    fn generate_definition(&mut self) -> String {
        let mut parameters: Vec<_> =
            (0..self.draw_below(3)).map(|_| self.choose_variable()).collect();
        parameters.dedup();
        let list: String =
            parameters.iter().map(|(name, sort)| format!("({name} {})", sort.as_str())).collect();
        let (name, range) =
            (format!("d{}", self.functions.len()), self.choose(&[Sort::Bool, Sort::U]));
        let text = format!(
            "(define-fun {name} ({list}) {} {})\n",
            range.as_str(),
            self.generate_term(range, 2)
        );
        self.functions.push((
            name,
            parameters.iter().map(|parameter| parameter.1).collect(),
            range,
        ));
        text
    }

    fn generate_term(&mut self, sort: Sort, depth: u32) -> String {
        use Sort::{Bool, U};
        if depth == 0 || self.draw_below(8) == 0 {
            let leaf = match (sort, self.draw_below(10)) {
                (Bool, 0) => self.choose(&["true", "false"]),
                (Bool, _) => self.choose(&["p", "q"]),
                (U, _) => self.choose(&["a", "b", "c", "a", "b", "(as c U)"]),
            };
            return leaf.to_owned();
        }
        let defined: Vec<_> =
            self.functions.iter().filter(|function| function.2 == sort).cloned().collect();
        let count = self.choose(&[2, 2, 3]);
        let (head, domain) = match (self.draw_below(12), sort) {
            (0, _) => {
                let (name, variable_sort) = self.choose_variable();
                let (value, body) = (
                    self.generate_term(variable_sort, depth - 1),
                    self.generate_term(sort, depth - 1),
                );
                return format!("(let (({name} {value})) {body})");
            }
            (1 | 2, _) if !defined.is_empty() => {
                let (name, domain, _) = self.choose(&defined);
                (name, domain)
            }
            (3, _) => ("ite".into(), vec![Bool, sort, sort]),
            (..8, U) => ("f".into(), vec![U]),
            (_, U) => ("g".into(), vec![Bool, U]),
            (4, Bool) => ("not".into(), vec![Bool]),
            (5, Bool) => ("P".into(), vec![U]),
            (6..9, Bool) => (self.choose(&["=", "=", "distinct"]).into(), vec![U; count]),
            _ => (self.choose(&["and", "or", "or", "=>", "xor", "="]).into(), vec![Bool; count]),
        };
        let operands: Vec<_> =
            domain.iter().map(|&sort| self.generate_term(sort, depth - 1)).collect();
        if operands.is_empty() { head } else { format!("({head} {})", operands.join(" ")) }
    }
}
