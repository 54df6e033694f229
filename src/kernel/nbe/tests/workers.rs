//! Forms, the tables of cases, and proposals that the search would never make.

use super::super::cases::{Alternative, Linear, list_cases};
use super::super::form::Form;
use super::super::native::Operation::{self, *};
use super::super::value::Value;
use super::{NbeChecker, ProofCheckerNbe, Scope};
use crate::format::notation::{parse_declarations, parse_term};
use crate::kernel::driver::run_tasks;
use crate::kernel::{
    InitialFuel, Limits, Problem, Task, Verdict, Worker, WorkerArgument, WorkerProposals,
};
use crate::syntax::{Environment, Store, TermId};

pub const DECLARATIONS: &str = "
inductive Nat : Sort 1 with all [Nat], constructors [Nat.zero, Nat.succ], recursive
constructor Nat.zero : Nat with inductive Nat
constructor Nat.succ : Nat → Nat with inductive Nat, index 1, fields 1
recursor Nat.rec.{v} : Π (C : Nat → Sort v) (z : C Nat.zero) (s : Π (n : Nat). C n → C (Nat.succ n))
    (n : Nat). C n
  with all [Nat], motives 1, minors 2
  | Nat.zero 0 := λ (C : Nat → Sort v) (z : C Nat.zero) (s : Π (n : Nat). C n → C (Nat.succ n)). z
  | Nat.succ 1 := λ (C : Nat → Sort v) (z : C Nat.zero) (s : Π (n : Nat). C n → C (Nat.succ n))
      (n : Nat). s n (Nat.rec.{v} C z s n)
inductive Bool : Sort 1 with all [Bool], constructors [Bool.false, Bool.true]
constructor Bool.false : Bool with inductive Bool
constructor Bool.true : Bool with inductive Bool, index 1
recursor Bool.rec.{v} : Π (C : Bool → Sort v) (f : C Bool.false) (t : C Bool.true) (b : Bool). C b
  with all [Bool], motives 1, minors 2
  | Bool.false 0 := λ (C : Bool → Sort v) (f : C Bool.false) (t : C Bool.true). f
  | Bool.true 0 := λ (C : Bool → Sort v) (f : C Bool.false) (t : C Bool.true). t
def fold : Π (A : Sort 1). A → (Nat → A → A) → Nat → A := λ (A : Sort 1). Nat.rec.{1} (λ (_ : Nat). A)
def Nat.pred : Nat → Nat := fold Nat 0 (λ (n _ : Nat). n)
def Nat.add : Nat → Nat → Nat := λ (a : Nat). fold Nat a (λ (_ r : Nat). Nat.succ r)
def Nat.sub : Nat → Nat → Nat := λ (a : Nat). fold Nat a (λ (_ r : Nat). Nat.pred r)
def Nat.mul : Nat → Nat → Nat := λ (a : Nat). fold Nat 0 (λ (_ r : Nat). Nat.add r a)
def compare : Bool → Nat → Nat → Bool := λ (less : Bool). fold (Nat → Bool)
  (fold Bool Bool.true (λ (_ : Nat) (_ : Bool). less))
  (λ (_ : Nat) (r : Nat → Bool). fold Bool Bool.false (λ (b : Nat) (_ : Bool). r b))
def Nat.ble : Nat → Nat → Bool := compare Bool.true
def Nat.beq : Nat → Nat → Bool := compare Bool.false
def loop : Nat → Nat → Nat → Nat := fold (Nat → Nat → Nat) (λ (x y : Nat). 0)
  (λ (_ : Nat) (r : Nat → Nat → Nat) (x y : Nat).
    Bool.rec.{1} (λ (_ : Bool). Nat) 0 (Nat.succ (r (Nat.sub x y) y)) (Nat.ble y x))
def unused_loop : Nat → Nat → Nat → Nat := loop
def Nat.div : Nat → Nat → Nat := λ (x y : Nat). fold Nat 0 (λ (_ _ : Nat). loop x x y) y
def Nat.mod : Nat → Nat → Nat := λ (a b : Nat). Nat.sub a (Nat.mul b (Nat.div a b))
def Nat.shiftRight : Nat → Nat → Nat := λ (a : Nat). fold Nat a (λ (_ r : Nat). Nat.div r 2)
def Nat.gcd : Nat → Nat → Nat := λ (a b : Nat). fold Nat 0 (λ (_ r : Nat). r) a
";

struct Fixture {
    store: Store,
    environment: Environment,
}

impl Fixture {
    fn new() -> Fixture {
        let mut store = Store::default();
        let environment = parse_declarations(&mut store, DECLARATIONS).unwrap();
        Fixture { store, environment }
    }

    fn add_term(&mut self, text: &str) -> TermId {
        parse_term(&mut self.store, text, []).unwrap()
    }

    fn get_position(&self, operation: Operation) -> u32 {
        let name = self.store.find_path(operation.get_path()).unwrap();
        self.environment.position(name).unwrap() as u32
    }

    fn create_checker(&self, limits: Limits) -> NbeChecker<'_> {
        let Fixture { store, environment } = self;
        let problem = Problem { store, environment, limits, explain: false };
        let mut checker = NbeChecker::new(problem, Default::default());
        checker.scope = Scope::from_position(environment.constants().len());
        checker
    }

    /// The verdicts of one checker with `fuel` on each claim, given as a term and its type.
    fn check_claims(&mut self, fuel: u64, claims: &[[&str; 2]]) -> Vec<Verdict> {
        let add_task = |claim: &[&str; 2]| {
            let [term, claimed_type] = claim.map(|text| self.add_term(text));
            Task::Claim { term, claimed_type }
        };
        let tasks: Vec<_> = claims.iter().map(add_task).collect();
        self.run_tasks(fuel, tasks)
    }

    fn run_tasks(&self, fuel: u64, tasks: Vec<Task>) -> Vec<Verdict> {
        let problem = self.create_checker(Limits { fuel, ..Limits::default() }).to_problem();
        let mut verdicts = Vec::new();
        run_tasks(&ProofCheckerNbe, problem, tasks.into_iter(), |_, verdict| {
            verdicts.push(verdict);
            true
        });
        verdicts
    }
}

#[test]
fn the_fixture_is_well_formed() {
    let fixture = Fixture::new();
    let tasks = (0..fixture.environment.len()).map(Task::Declaration).collect();
    let verdicts = fixture.run_tasks(1 << 20, tasks);
    assert!(verdicts.iter().all(|verdict| matches!(verdict, Verdict::Accept)), "{verdicts:?}");
}

/// Whether `Nat.div` is validated by the worker `path`, at the fuel `x` and then `functions`.
fn check_proposal(path: &str, functions: &[&str]) -> bool {
    let mut fixture = Fixture::new();
    let fuel = WorkerArgument::Fuel(InitialFuel { x_coefficient: 1, y_coefficient: 0, offset: 0 });
    let functions = functions.iter().map(|text| WorkerArgument::Function(fixture.add_term(text)));
    let arguments = [fuel].into_iter().chain(functions).collect();
    let (name, levels) = (fixture.store.add_path(path), fixture.store.add_levels(&[]));
    let workers = vec![Worker { name, levels, arguments }];
    let proposals = WorkerProposals { store: fixture.store.clone(), workers };
    let checker = fixture.create_checker(Limits::default());
    // As during any validation, the operation itself must unfold.
    checker.natives.is_validated[Div as usize].set(Some(false));
    checker.check_proposals(Div, fixture.get_position(Div), &proposals)
}

#[test]
fn every_part_of_a_proposal_is_checked() {
    let [x, y] = ["λ (x y : @Nat). x", "λ (x y : @Nat). y"];
    assert!(check_proposal("loop", &[x, y]));
    assert!(check_proposal("loop", &["λ (x y : @Nat). (λ (_ : @Bool). x) @Bool.true", y]));
    for path in ["unused_loop", "undeclared", "Nat.rec", "Nat.sub"] {
        assert!(!check_proposal(path, &[x, y]), "{path}");
    }
    for functions in [&[x][..], &[x, y, y], &[y, x]] {
        assert!(!check_proposal("loop", functions), "{functions:?}");
    }
    // Each of these reduces to `x`, but is ill typed or mentions a constant that is no dependency.
    for function in [
        "λ (x y : @Nat). (λ (_ : @Bool). x) 0",
        "λ (x : @Nat) (y : @Bool). x",
        "λ (x y : @Nat). (λ (_ : @Nat). x) #7",
        "λ (x y : @Nat). (λ (_ : @Nat). x) (@Nat.mul 0 0)",
    ] {
        assert!(!check_proposal("loop", &[function, y]), "{function}");
    }
}

#[test]
fn validation_spends_no_fuel_of_the_task_and_leaves_no_form_arithmetic() {
    let verdicts = Fixture::new().check_claims(
        2000,
        &[
            ["refl 12", "Id @Nat (@Nat.mod 123456789012 1000) 12"],
            ["λ (a : @Nat). refl 0", "Π (a : @Nat). Id @Nat (@Nat.sub a a) 0"],
        ],
    );
    assert!(matches!(verdicts[..], [Verdict::Accept, Verdict::Reject(_)]), "{verdicts:?}");
}

#[test]
fn each_task_that_unfolds_an_unvalidated_operation_names_it() {
    let claim = ["refl 0", "Id @Nat (@Nat.gcd 1000000 1) 0"];
    let verdicts = Fixture::new().check_claims(5000, &[claim, claim]);
    let names_operation = |verdict: &Verdict| matches!(verdict, Verdict::GaveUp(reason) if reason.contains("Nat.gcd"));
    assert_eq!(verdicts.iter().map(names_operation).collect::<Vec<_>>(), [true, true]);
}

/// `operation` on numbers, with 1 for true.
fn compute_expected(operation: Operation, x: u64, y: u64) -> u64 {
    match operation {
        Add => x + y,
        Sub => x.saturating_sub(y),
        Mul => x * y,
        Ble => (x <= y).into(),
        Beq => (x == y).into(),
        Div => x.checked_div(y).unwrap_or(0),
        Mod => x.checked_rem(y).unwrap_or(x),
        ShiftRight => x >> y,
        Gcd => (1..=x.max(y)).rfind(|&d| x.is_multiple_of(d) && y.is_multiple_of(d)).unwrap_or(0),
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        Log2 => x.checked_ilog2().unwrap_or(0).into(),
        _ => panic!("no test uses {operation:?}"),
    }
}

fn eval_linear([m, n, constant]: Linear, [a, b]: [u64; 2]) -> u64 {
    m * a + n * b + constant
}

fn list_pairs(bound: u64) -> impl Iterator<Item = [u64; 2]> {
    (0..bound * bound).map(move |index| [index / bound, index % bound])
}

#[test]
fn the_cases_cover_all_operands_and_each_alternative_is_true_at_a_smaller_measure() {
    for operation in [Div, Mod, Gcd, And, Or, Xor, Log2] {
        let mut uncovered: Vec<_> =
            list_pairs(12).filter(|&[_, y]| operation != Log2 || y == 0).collect();
        for case in list_cases(operation).unwrap() {
            for variables in list_pairs(12) {
                let eval = |linear| eval_linear(linear, variables);
                let [x, y] = case.operands.map(eval);
                uncovered.retain(|&operands| operands != [x, y]);
                let recurse = |[measure, other]: [u64; 2]| {
                    assert!(measure < x && (other > 0 || !matches!(operation, Div | Mod)));
                    compute_expected(operation, measure, other)
                };
                for &alternative in &case.alternatives {
                    let result = match alternative {
                        Alternative::Base(linear) => eval(linear),
                        Alternative::Euclidean => recurse([y % x, x]),
                        Alternative::Recursive { factor, operands, offset } => {
                            factor * recurse(operands.map(eval)) + offset
                        }
                    };
                    assert_eq!(result, compute_expected(operation, x, y), "{operation:?} {x} {y}");
                }
            }
        }
        assert!(uncovered.is_empty(), "{operation:?} {uncovered:?}");
    }
}

/// The coefficients of the result `value` over `atoms`. A `Bool` is the constant 0 or 1.
fn read_coefficients(checker: &mut NbeChecker, value: Value, atoms: [Value; 2]) -> Linear {
    if let Some((_, constructor)) = checker.as_constructor(value) {
        return [0, 0, constructor.index.into()];
    }
    let Form { constant, terms } = checker.reduce_to_form(value).unwrap();
    let [m, n] = atoms.map(|atom| terms.iter().find(|term| term.0 == atom).map(|term| &term.1));
    [m, n, Some(&constant)].map(|number| number.map_or(0, |number| number.try_into().unwrap()))
}

#[test]
fn each_result_on_forms_is_true_at_all_values_of_the_atoms() {
    let fixture = Fixture::new();
    let mut checker = fixture.create_checker(Limits::default());
    checker.forms = Some(Box::default());
    let nat = checker.get_nat_constants().unwrap().unwrap().ty;
    let atoms = [(); 2].map(|()| checker.heap.mk_local(nat));
    let forms: Vec<(Linear, Value)> = (0..27)
        .map(|index| {
            let [m, n, constant] = [index / 9, index / 3 % 3, index % 3];
            let terms = vec![(atoms[0], m.into()), (atoms[1], n.into())];
            ([m, n, constant], checker.mk_form(Form { constant: constant.into(), terms }).unwrap())
        })
        .collect();
    // With each operation, the number of pairs of these forms to which a line applies.
    for (operation, expected_count) in [
        (Add, 729),
        (Mul, 153),
        (Sub, 405),
        (Ble, 324),
        (Beq, 243),
        (Div, 39),
        (Mod, 39),
        (ShiftRight, 42),
    ] {
        let (subject, mut count) = ((operation, fixture.get_position(operation)), 0);
        for [(p, a), (q, b)] in list_pairs(27).map(|pair| pair.map(|index| forms[index as usize])) {
            let Some(result) = checker.compute_on_forms(subject, a, b).unwrap() else { continue };
            let result = read_coefficients(&mut checker, result, atoms);
            for values in list_pairs(5) {
                let [x, y, found] = [p, q, result].map(|linear| eval_linear(linear, values));
                assert_eq!(found, compute_expected(operation, x, y), "{operation:?} {p:?} {q:?}");
            }
            count += 1;
        }
        assert_eq!(count, expected_count, "{operation:?}");
    }
}
