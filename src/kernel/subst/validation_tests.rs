//! Tests of proposals that the search never makes, and of the isolation of a validation.

use super::checker::{Checker, Scope};
use super::validation::Operation::Div;
use super::worker_cases::{Case, Linear, list_cases};
use crate::format::Bounds;
use crate::format::json::Battery;
use crate::kernel::{InitialFuel, Limits, Problem, Worker, WorkerArgument};
use crate::syntax::dependencies::compute_closure;
use crate::syntax::{Term, TermId};

/// `divide` has the worker `Nat.div.go`, and always unfolds, as an operation does while it is
/// validated. Each `Proposed` constant holds a function to propose.
const DIVISION: &str = "
inductive Nat : Sort 1 with all [Nat], constructors [Nat.zero, Nat.succ], recursive
constructor Nat.zero : Nat with inductive Nat
constructor Nat.succ : Nat → Nat with inductive Nat, index 1, fields 1
recursor Nat.rec.{v} :
    Π (C : Nat → Sort v). C Nat.zero → (Π (n : Nat). C n → C (Nat.succ n)) → Π (n : Nat). C n
  with all [Nat], motives 1, minors 2
  | Nat.zero 0 := λ (C : Nat → Sort v) (z : C Nat.zero) (s : Π (n : Nat). C n → C (Nat.succ n)). z
  | Nat.succ 1 :=
    λ (C : Nat → Sort v) (z : C Nat.zero) (s : Π (n : Nat). C n → C (Nat.succ n)) (n : Nat).
      s n (Nat.rec.{v} C z s n)
abbrev $number := Nat.rec.{1} (λ (_ : Nat). Nat)
def Nat.pred : Nat → Nat := $number 0 (λ (n _ : Nat). n)
def Nat.sub : Nat → Nat → Nat := λ (x : Nat). $number x (λ (_ r : Nat). Nat.pred r)
def unrelated : Nat → Nat := λ (x : Nat). x
def Nat.div.go : Nat → Nat → Nat → Nat :=
  Nat.rec.{1} (λ (_ : Nat). Nat → Nat → Nat) (λ (_ _ : Nat). 0)
    (λ (_ : Nat) (loop : Nat → Nat → Nat) (x y : Nat).
      $number (Nat.succ (loop (Nat.sub x y) y)) (λ (_ _ : Nat). 0) (Nat.sub y x))
def divide : Nat → Nat → Nat := λ (x y : Nat). $number 0 (λ (_ _ : Nat). Nat.div.go x x y) y
def Nat.div : Nat → Nat → Nat := divide
def Proposed.x : Nat → Nat → Nat := λ (x y : Nat). x
def Proposed.y : Nat → Nat → Nat := λ (x y : Nat). y
def Proposed.unrelated : Nat → Nat → Nat := λ (x y : Nat). unrelated x
def Proposed.ill_typed : Nat → Nat → Nat := λ (x y : Nat). (λ (_ : Prop). x) y
def Proposed.wrong_domain : Nat → Nat → Nat := λ (x : Nat) (y : Prop). x
claim refl 0 : Id Nat 0 0";

fn with_division<T>(limits: Limits, body: impl FnOnce(&mut Checker) -> T) -> T {
    let mut battery = Battery::default();
    battery.add_document("division", DIVISION.into(), Bounds::default()).unwrap();
    battery.store.freeze();
    let environment = &battery.entries[0].certificate.environment;
    let problem = Problem { store: &battery.store, environment, limits, explain: false };
    let mut checker = Checker::new(problem);
    checker.scope = Scope::from_position(environment.constants().len());
    body(&mut checker)
}

fn find_position(checker: &Checker, path: &str) -> usize {
    checker.problem.environment.position(checker.store.find_path(path).unwrap()).unwrap()
}

fn build_constant(checker: &mut Checker, path: &str) -> TermId {
    checker.mk_const(checker.store.find_path(path).unwrap(), &[])
}

/// Whether `Nat.div.go` validates `divide`, applied to the words of `arguments`: a `Proposed`
/// constant's value, a local, or a fuel with its three coefficients as digits.
fn is_valid_proposal(arguments: &str) -> bool {
    with_division(Limits::default(), |checker| {
        let environment = checker.problem.environment;
        let position = find_position(checker, "divide");
        let parse_argument = |word: &str| match word.parse::<u64>() {
            Ok(digits) => WorkerArgument::Fuel(InitialFuel {
                x_coefficient: digits / 100,
                y_coefficient: digits / 10 % 10,
                offset: digits % 10,
            }),
            _ if word == "local" => WorkerArgument::Function(checker.add_term(Term::Local(0))),
            _ => {
                let position = find_position(checker, &format!("Proposed.{word}"));
                WorkerArgument::Function(environment.constants()[position].value().unwrap())
            }
        };
        let arguments = arguments.split(' ').map(parse_argument).collect();
        let name = checker.store.find_path("Nat.div.go").unwrap();
        let worker = Worker { name, levels: checker.store.add_levels(&[]), arguments };
        let dependencies =
            compute_closure(checker.problem.store, environment, &[environment.owner(position)]);
        let cases = list_cases(Div).unwrap();
        checker.is_worker_in_scope(&worker, position, &dependencies)
            && checker.check_worker(position, Div, &worker, false, &cases).unwrap_or(false)
    })
}

#[test]
fn each_part_of_a_proposal_is_checked() {
    assert!(is_valid_proposal("100 x y"));
    for arguments in [
        "100 unrelated y",
        "100 ill_typed y",
        "100 wrong_domain y",
        "100 local y",
        "100 y x",
        "100 x",
        "100 x y y",
        "100 100 y",
        "010 x y",
        "x x y",
    ] {
        assert!(!is_valid_proposal(arguments), "{arguments}");
    }
}

#[test]
fn validation_uses_neither_the_limits_nor_the_state_of_the_task() {
    let limits = Limits { fuel: 0, depth: 0, memory: 0, literal_bits: 0 };
    with_division(limits, |checker| {
        let div = build_constant(checker, "Nat.div");
        let term_count = checker.store.term_count();
        assert!(checker.find_operation(div).is_some_and(|found| found.operation == Div));
        assert_eq!(checker.store.term_count(), term_count);
        assert_eq!((checker.cache.count_entries(), checker.context.count_locals()), (0, 0));
        assert_eq!(checker.sum_local, None);
    });
}

/// The table of cases is trusted, so it is compared with machine arithmetic.
#[test]
fn the_cases_cover_all_operands_with_true_results_and_smaller_measures() {
    use super::validation::Operation::*;
    type Reference = fn(u32, u32) -> u32;
    let references: [(_, Reference); 7] = [
        (Div, |x, y| x.checked_div(y).unwrap_or(0)),
        (Mod, |x, y| x.checked_rem(y).unwrap_or(x)),
        (Gcd, |x, y| (1..=x.max(y)).rfind(|d| x % d == 0 && y % d == 0).unwrap_or(0)),
        (And, |x, y| x & y),
        (Or, |x, y| x | y),
        (Xor, |x, y| x ^ y),
        (Log2, |x, _| x.checked_ilog2().unwrap_or(0)),
    ];
    let iter_pairs = |bound| (0..bound).flat_map(move |a| (0..bound).map(move |b| [a, b]));
    for (operation, compute) in references {
        let (mut entered, mut stepped, mut called) = (Vec::new(), Vec::new(), Vec::new());
        for Case { operands, is_entry_only, value, recurrence } in list_cases(operation).unwrap() {
            for [a, b] in iter_pairs(12) {
                let evaluate = |[c, d, offset]: Linear| c * a + d * b + offset;
                let [x, y] = operands.map(evaluate);
                entered.push([x, y]);
                stepped.extend((!is_entry_only).then_some([x, y]));
                assert!(value.is_none_or(|value| evaluate(value) == compute(x, y)));
                let Some(result) = recurrence else { continue };
                let [first, second] = result.operands.map(evaluate);
                let first = if operation == Gcd { first % second } else { first };
                assert!(first < x, "{} {x} {y}", operation.get_path());
                assert_eq!(result.factor * compute(first, second) + result.offset, compute(x, y));
                called.push([first, second]);
            }
        }
        let is_checked = |&[x, y]: &[u32; 2]| x.max(y) < 12 && (operation != Log2 || y == 0);
        assert!(iter_pairs(12).filter(is_checked).all(|pair| entered.contains(&pair)));
        assert!(called.into_iter().filter(is_checked).all(|pair| stepped.contains(&pair)));
    }
}
