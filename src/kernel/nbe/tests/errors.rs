//! Each rejection has the error variant, and the values, of the premise that failed.

use std::sync::Arc;

use super::{NbeChecker, Scope, add_level_variable, add_universe, check_claim};
use crate::kernel::{Limits, Problem, Stop};
use crate::syntax::{
    Candidate, Constant, Constructor, Environment, Inductive, Kind, Level, QuotientPart, RatStep,
    Refutation, Replay, Step, Store, Term, TermId,
};

use super::super::error::CheckError::{self, *};

#[derive(Default)]
struct Fixture {
    store: Store,
    environment: Environment,
}

impl Fixture {
    fn add_const(&mut self, path: &str) -> TermId {
        let (name, levels) = (self.store.add_path(path), self.store.add_levels(&[]));
        self.store.add(Term::Const(name, levels))
    }

    fn build_constant(&mut self, path: &str, params: &[&str], ty: TermId, kind: Kind) -> Constant {
        let level_params = params.iter().map(|param| self.store.add_path(param)).collect();
        Constant { name: self.store.add_path(path), level_params, ty, kind }
    }

    fn declare_constant(&mut self, path: &str, params: &[&str], ty: TermId, kind: Kind) {
        let constant = self.build_constant(path, params, ty, kind);
        self.environment.declare([constant]);
    }

    /// Declares `T : U0` with `mk : field → T` and no recursor. `mk` declares `field_count` fields.
    fn declare_block(&mut self, field: TermId, field_count: u32) {
        let (ty, sort) = (self.add_const("T"), add_universe(&mut self.store, 0));
        let [name, mk] = ["T", "mk"].map(|path| self.store.add_path(path));
        let inductive = Kind::Inductive(Box::new(Inductive {
            features: Default::default(),
            params: 0,
            indices: 0,
            all: [name].into(),
            constructors: [mk].into(),
            nested: 0,
            recursive: true,
            reflexive: false,
        }));
        let constructor = Constructor { inductive: name, index: 0, params: 0, fields: field_count };
        let mk_type = self.store.add(Term::Pi(field, ty));
        let block = [
            self.build_constant("T", &[], sort, inductive),
            self.build_constant("mk", &[], mk_type, Kind::Constructor(constructor)),
        ];
        self.environment.declare(block);
    }

    /// The error of the last declaration.
    #[track_caller]
    fn get_error(&self) -> CheckError {
        let Fixture { store, environment } = self;
        let problem = Problem { store, environment, limits: Limits::default(), explain: false };
        let positions = environment.positions(environment.len() - 1);
        let mut checker = NbeChecker::new(problem, Default::default());
        checker.scope = Scope::from_position(positions.start);
        let result = checker.run_task(|checker| checker.check_declaration(positions));
        assert!(matches!(result, Err(Stop::Reject(_))), "{result:?}");
        checker.last_error.unwrap()
    }

    /// The error of a new axiom `path` of type `ty`.
    #[track_caller]
    fn get_type_error(&mut self, path: &str, ty: TermId) -> CheckError {
        self.declare_constant(path, &[], ty, Kind::Axiom);
        self.get_error()
    }
}

#[test]
fn application_errors_name_the_constant_and_the_argument() {
    let mut fixture = Fixture::default();
    let [u0, u1] = [0, 1].map(|number| add_universe(&mut fixture.store, number));
    let binary = (0..2).fold(u0, |result, _| fixture.store.add(Term::Pi(u1, result)));
    fixture.declare_constant("f", &[], binary, Kind::Axiom);
    fixture.declare_constant("g", &["u"], u0, Kind::Axiom);
    let [f, g, h] = ["f", "g", "h"].map(|path| fixture.add_const(path));
    let call =
        [u0, u1].into_iter().fold(f, |f, argument| fixture.store.add(Term::App(f, argument)));
    assert_eq!(
        fixture.get_type_error("a", call),
        ArgumentMismatch { function: "f".into(), index: 1 }
    );
    assert_eq!(
        fixture.get_type_error("b", g),
        LevelCountMismatch { name: "g".into(), found: 0, expected: 1 }
    );
    assert_eq!(fixture.get_type_error("c", h), UnknownConstant { name: "h".into() });
    assert_eq!(fixture.get_type_error("d", f), UnexpectedTypeHead { expected: "a sort" });
}

#[test]
fn declaration_errors_name_the_constant_or_the_level() {
    let mut fixture = Fixture::default();
    let u0 = add_universe(&mut fixture.store, 0);
    fixture.declare_constant("a", &["u", "u"], u0, Kind::Axiom);
    assert_eq!(
        fixture.get_error(),
        DuplicateLevelParam { name: "a".into(), parameter: "u".into() }
    );
    assert_eq!(fixture.get_type_error("a", u0), DuplicateName { name: "a".into() });
    fixture.declare_constant("Quot", &["u"], u0, Kind::Quotient(QuotientPart::Type));
    assert_eq!(fixture.get_error(), QuotientTypeMismatch { name: "Quot".into() });
}

#[test]
fn undeclared_level_takes_precedence_over_an_earlier_type_error() {
    let mut fixture = Fixture::default();
    let level = add_level_variable(&mut fixture.store, "v");
    let (unknown, sort) = (fixture.add_const("unknown"), fixture.store.add(Term::Sort(level)));
    let lambda = fixture.store.add(Term::Lam(unknown, sort));
    assert_eq!(fixture.get_type_error("a", lambda), UndeclaredLevel { variable: "v".into() });
}

#[test]
fn block_errors_name_the_field_or_the_counts() {
    let get_error = |build_field: fn(&mut Store, TermId) -> TermId, field_count| {
        let mut fixture = Fixture::default();
        let ty = fixture.add_const("T");
        let field = build_field(&mut fixture.store, ty);
        fixture.declare_block(field, field_count);
        fixture.get_error()
    };
    let build_mismatch = |name: &str, field, declared: &str| MetadataMismatch {
        name: name.into(),
        field,
        declared: declared.into(),
        expected: "1".into(),
    };
    assert_eq!(
        get_error(|store, ty| store.add(Term::Pi(ty, ty)), 1),
        NegativeOccurrence { constructor: "mk".into(), field: 0 }
    );
    assert_eq!(
        get_error(|store, _| add_universe(store, 0), 1),
        FieldSortTooLarge { constructor: "mk".into(), field: 0 }
    );
    assert_eq!(get_error(|_, ty| ty, 2), build_mismatch("mk", "fields", "2"));
    assert_eq!(get_error(|_, ty| ty, 1), build_mismatch("T", "recursor count", "0"));
}

#[test]
fn replay_errors_name_the_step_and_the_clause() {
    let derive =
        |clause: &[i32], hints: &[u32]| Step::Derive { clause: clause.into(), hints: hints.into() };
    let rat = |clause: &[i32], candidates: &[u32]| {
        let candidates = candidates.iter().map(|&clause| Candidate { clause, hints: [].into() });
        let (clause, hints, candidates) = (clause.into(), [].into(), candidates.collect());
        Step::Rat(Box::new(RatStep { clause, hints, candidates }))
    };
    for (steps, expected) in [
        (vec![rat(&[], &[])], MissingPivot { step: 1 }),
        (
            vec![rat(&[-1, -1], &[]), rat(&[1], &[])],
            CandidateCountMismatch { step: 2, literal: -1, found: 0, expected: 1 },
        ),
        (
            vec![rat(&[1], &[]), derive(&[1, -1], &[]), rat(&[1], &[1])],
            InvalidCandidate { step: 3, clause: 1, literal: -1 },
        ),
        (vec![rat(&[-1], &[]), rat(&[1], &[1])], NoCandidateConflict { step: 2, clause: 1 }),
        (vec![derive(&[2], &[])], LiteralOutOfRange { literal: 2, atom_count: 1 }),
        (vec![derive(&[1], &[])], NoConflict { step: 1 }),
        (vec![derive(&[1, -1], &[]), derive(&[], &[1])], HintNotUnit { step: 2, clause: 1 }),
        (vec![Step::Delete([3].into())], MissingClause { step: 1, clause: 3 }),
        (vec![derive(&[1, -1], &[])], NoEmptyClause),
    ] {
        let mut fixture = Fixture::default();
        let zero = fixture.store.add_level(Level::Concrete(0));
        let prop = fixture.store.add(Term::Sort(zero));
        fixture.declare_constant("p", &[], prop, Kind::Axiom);
        let refutation = Arc::new(Refutation { inputs: Vec::new(), steps });
        let replay =
            Replay { atoms: [fixture.add_const("p")].into(), proofs: [].into(), refutation };
        let replay = fixture.store.add_replay(&replay);
        let term = fixture.store.add(Term::Replay(replay));
        assert_eq!(fixture.get_type_error("a", term), expected);
    }
}

#[test]
fn mismatch_keeps_the_binder_names_of_the_input() {
    let mut store = Store::default();
    let (u0, x0, name) =
        (add_universe(&mut store, 0), store.add(Term::Var(0)), store.add_path("A"));
    let claimed_type = store.add_named(Term::Pi(u0, x0), name);
    // `family` has a free variable, so it is quoted as a term that the input lacks.
    let x1 = store.add(Term::Var(1));
    let body = store.add(Term::Sigma(x1, x1));
    let family = store.add_named(Term::Pi(u0, body), name);
    let function = store.add(Term::Lam(family, x0));
    let application = store.add(Term::App(function, u0));
    let abstraction = store.add(Term::Lam(u0, application));
    let term = store.add(Term::App(abstraction, u0));
    let Err(Stop::Reject(rejection)) = check_claim(&store, Limits::default(), term, claimed_type)
    else {
        panic!("the argument is ill typed");
    };
    let mismatch = rejection.mismatch.unwrap();
    assert_ne!(mismatch.expected, family);
    assert_eq!(mismatch.store.binder_name(mismatch.expected), Some(name));
}
