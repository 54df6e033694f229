//! Arbitrary certificates for the round-trip property.

use std::sync::Arc;

use verum::syntax::*;

/// Builds syntax from a list of choices, with no regard for scope or types.
pub struct SyntaxGenerator {
    pub store: Store,
    choices: std::vec::IntoIter<u8>,
    terms: Vec<TermId>,
    theory: Theory,
}

const WORDS: [&str; 27] = [
    "theory",
    "rat",
    "eta",
    "x",
    "y",
    "x1",
    "A0",
    "f1",
    "x2'",
    "x_1",
    "Nat",
    "Id",
    "fun",
    "succ",
    "max",
    "by",
    "delete",
    "_",
    "",
    "a.b",
    "a b",
    "7",
    "λ",
    "»`\"\\",
    "\u{1b}[2J\r\n\u{202e}",
    "α₁",
    "--",
];

impl SyntaxGenerator {
    pub fn new(choices: Vec<u8>) -> Self {
        SyntaxGenerator {
            store: Store::default(),
            choices: choices.into_iter(),
            terms: Vec::new(),
            theory: Theory::default(),
        }
    }

    fn choose_below(&mut self, bound: usize) -> usize {
        usize::from(self.choices.next().unwrap_or(0)) % bound
    }

    fn generate_count(&mut self) -> u32 {
        [0, 1, 2, 0, 1, 3, 9, u32::MAX][self.choose_below(8)]
    }

    fn generate_list<T>(&mut self, mut generate_item: impl FnMut(&mut Self) -> T) -> Box<[T]> {
        (0..self.choose_below(3)).map(|_| generate_item(self)).collect()
    }

    fn generate_name(&mut self) -> NameId {
        let mut name = None;
        for _ in 0..[1, 1, 1, 1, 1, 2, 3, 0][self.choose_below(8)] {
            name = Some(match WORDS.get(self.choose_below(WORDS.len() + 2)) {
                Some(word) => self.store.add_component(name, word),
                None => self.store.add_name(Name::Num(name, u64::MAX)),
            });
        }
        name.unwrap_or_else(|| self.store.add_name(Name::Anonymous))
    }

    fn generate_level(&mut self, depth: u32) -> LevelId {
        let level = match self.choose_below(if depth == 0 { 2 } else { 5 }) {
            0 => Level::Concrete([0, 1, u64::MAX][self.choose_below(3)]),
            1 => Level::Var(self.generate_name()),
            2 => Level::Succ(self.generate_level(depth - 1)),
            3 => Level::Max(self.generate_level(depth - 1), self.generate_level(depth - 1)),
            _ => Level::IMax(self.generate_level(depth - 1), self.generate_level(depth - 1)),
        };
        self.store.add_level(level)
    }

    /// One of the last few terms, so that they nest and are shared.
    fn choose_term(&mut self) -> TermId {
        let distance = self.choose_below(6).min(self.terms.len() - 1);
        self.terms[self.terms.len() - 1 - distance]
    }

    fn add_term(&mut self) {
        let [a, b, c] = [(); 3].map(|()| self.choose_term());
        let term = match self.choose_below(24) {
            0..3 => Term::Var(self.generate_count()),
            3 => Term::Sort(self.generate_level(3)),
            4 | 5 => Term::Pi(a, b),
            6 => Term::Lam(a, b),
            7 | 8 => Term::App(a, b),
            9 => Term::Sigma(a, b),
            10 => Term::Pair(a, b),
            11 => [Term::Fst, Term::Snd, Term::Refl][self.choose_below(3)](a),
            12 => Term::Id { ty: a, lhs: b, rhs: c },
            13 => Term::J { motive: a, base: b, scrutinee: c },
            14 => Term::Refine(a, b),
            15 => Term::Let { ty: a, value: b, body: c },
            16 => Term::Proj {
                structure: self.generate_name(),
                field: self.generate_count(),
                value: a,
            },
            17 => {
                let number = verum::syntax::Natural::from(self.generate_count()).pow(5);
                Term::Nat(self.store.add_nat(&number))
            }
            18 => {
                let word = WORDS[self.choose_below(WORDS.len())];
                Term::Str(self.store.add_text(word))
            }
            19 => self.generate_replay(),
            20 => {
                let bytes = self.generate_list(|generator| generator.choose_below(256) as u8);
                Term::Bytes(self.store.add_bytes(&bytes))
            }
            _ => {
                let levels = self.generate_list(|generator| generator.generate_level(2));
                Term::Const(self.generate_name(), self.store.add_levels(&levels))
            }
        };
        let name = self.generate_name();
        self.terms.push(self.store.add_named(term, name));
    }

    fn generate_replay(&mut self) -> Term {
        let generate_literal =
            |generator: &mut Self| [1, -2, 0, i32::MIN, i32::MAX][generator.choose_below(5)];
        let (atoms, proofs) =
            (self.generate_list(Self::choose_term), self.generate_list(Self::choose_term));
        let inputs = proofs.iter().map(|_| self.generate_list(generate_literal)).collect();
        let steps = self.generate_list(|generator| match generator.choose_below(3) {
            0 => Step::Delete(generator.generate_list(Self::generate_count)),
            1 => Step::Rat(Box::new(RatStep {
                clause: generator.generate_list(generate_literal),
                hints: generator.generate_list(Self::generate_count),
                candidates: generator.generate_list(|generator| Candidate {
                    clause: generator.generate_count(),
                    hints: generator.generate_list(Self::generate_count),
                }),
            })),
            _ => Step::Derive {
                clause: generator.generate_list(generate_literal),
                hints: generator.generate_list(Self::generate_count),
            },
        });
        let refutation = Arc::new(Refutation { inputs, steps: steps.into() });
        Term::Replay(self.store.add_replay(&Replay { atoms, proofs, refutation }))
    }

    fn generate_features(&mut self) -> Features {
        Features::from_array(
            [(); 5].map(|()| self.theory == Theory::Lean438 && self.choose_below(2) == 0),
        )
    }

    fn generate_constant(&mut self, kind: usize) -> Constant {
        let [params, indices, third_count, fourth_count] = [(); 4].map(|()| self.generate_count());
        let [first_flag, second_flag] = [(); 2].map(|()| self.choose_below(2) == 0);
        let (all, value) = (self.generate_list(Self::generate_name), self.choose_term());
        let kind = match kind {
            0 => Kind::Axiom,
            1 => Kind::Definition(
                value,
                [Hint::Opaque, Hint::Abbrev, Hint::Regular(third_count)][self.choose_below(3)],
            ),
            2 => Kind::Theorem(value),
            3 => Kind::Opaque(value),
            4 => Kind::Quotient(
                [QuotientPart::Type, QuotientPart::Ctor, QuotientPart::Lift, QuotientPart::Ind]
                    [self.choose_below(4)],
            ),
            5 => {
                let constructors = self.generate_list(Self::generate_name);
                let (nested, recursive, reflexive) = (third_count, first_flag, second_flag);
                Kind::Inductive(Box::new(Inductive {
                    features: self.generate_features(),
                    params,
                    indices,
                    all,
                    constructors,
                    nested,
                    recursive,
                    reflexive,
                }))
            }
            6 => Kind::Constructor(Constructor {
                inductive: self.generate_name(),
                index: indices,
                params,
                fields: third_count,
            }),
            _ => {
                let rules = self.generate_list(|generator| RecursorRule {
                    constructor: generator.generate_name(),
                    fields: generator.generate_count(),
                    rhs: generator.choose_term(),
                });
                Kind::Recursor(Box::new(Recursor {
                    all,
                    params,
                    indices,
                    motives: third_count,
                    minors: fourth_count,
                    k: first_flag,
                    rules,
                }))
            }
        };
        Constant {
            name: self.generate_name(),
            level_params: self.generate_list(Self::generate_name),
            ty: self.choose_term(),
            kind,
        }
    }

    pub fn generate_certificate(&mut self) -> Certificate {
        self.terms.push(self.store.add(Term::Var(0)));
        self.theory = Theory::ALL[self.choose_below(Theory::ALL.len())];
        let mut environment = Environment::new(self.theory);
        for _ in 0..self.choose_below(4) {
            (0..self.choose_below(12)).for_each(|_| self.add_term());
            let kind = self.choose_below(7).min(5);
            let mut constants = vec![self.generate_constant(kind)];
            for kind in (5..8).filter(|_| kind == 5) {
                constants.extend(self.generate_list(|generator| generator.generate_constant(kind)));
            }
            environment.declare(constants);
        }
        (0..self.choose_below(60)).for_each(|_| self.add_term());
        Certificate { environment, term: self.choose_term(), claimed_type: self.choose_term() }
    }
}
