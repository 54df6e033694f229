//! A certificate under construction.

use crate::format::notation;
use crate::syntax::{
    Certificate, Constant, Environment, Hint, Kind, Level, NameId, Replay, Store, Term, TermId,
};

/// A certificate that a problem's assertions are contradictory.
pub struct ImportedProof {
    pub store: Store,
    pub certificate: Certificate,
    /// The pretty-printed claim, in the problem's names. The names may contain any character.
    pub lines: Vec<String>,
    /// The length of the prefix of the environment's constants that the claimed type depends on.
    pub constant_count: usize,
}

pub struct Builder {
    pub store: Store,
    pub environment: Environment,
}

/// `Π (model_name : model_type). assertions → False`
pub struct Claim {
    pub model_name: &'static str,
    pub model_type: TermId,
    /// The model has de Bruijn index 0 in this term.
    pub assertions: TermId,
    pub lines: Vec<String>,
    pub constant_count: usize,
}

impl Claim {
    pub fn into_imported(self, store: Store, certificate: Certificate) -> ImportedProof {
        ImportedProof { store, certificate, lines: self.lines, constant_count: self.constant_count }
    }
}

impl Builder {
    pub fn new(store: Store) -> Builder {
        Builder { store, environment: Environment::default() }
    }

    pub fn add(&mut self, term: Term) -> TermId {
        self.store.add(term)
    }

    pub fn add_named_binder(&mut self, binder: Term, name: &str) -> TermId {
        let name = self.store.add_component(None, name);
        self.store.add_named(binder, name)
    }

    pub fn add_sort(&mut self, level: u64) -> TermId {
        let level = self.store.add_level(Level::Concrete(level));
        self.add(Term::Sort(level))
    }

    pub fn add_nat(&mut self, number: usize) -> TermId {
        let number = self.store.add_nat(&number.into());
        self.add(Term::Nat(number))
    }

    pub fn add_constant(&mut self, path: &str) -> TermId {
        let name = self.store.add_path(path);
        self.add_reference(name)
    }

    fn add_reference(&mut self, name: NameId) -> TermId {
        let levels = self.store.add_levels(&[]);
        self.add(Term::Const(name, levels))
    }

    pub fn apply(&mut self, head: TermId, arguments: &[TermId]) -> TermId {
        arguments.iter().fold(head, |head, &argument| self.add(Term::App(head, argument)))
    }

    pub fn apply_constant(&mut self, path: &str, arguments: &[TermId]) -> TermId {
        let head = self.add_constant(path);
        self.apply(head, arguments)
    }

    /// Declares a definition that unfolds before every earlier one, and returns its constant.
    pub fn add_definition(&mut self, name: NameId, ty: TermId, value: TermId) -> TermId {
        let kind = Kind::Definition(value, Hint::Regular(self.environment.len() as u32 + 1));
        self.environment.declare([Constant { name, level_params: [].into(), ty, kind }]);
        self.add_reference(name)
    }

    /// Adds declarations in notation, whose definitions unfold as those of [`Self::add_definition`] do.
    pub fn add_declarations(&mut self, text: &str) {
        let parsed =
            notation::parse_declarations(&mut self.store, text).expect("the prelude parses");
        for declaration in parsed.declarations() {
            if let [Constant { name, ty, kind: Kind::Definition(value, _), .. }] = *declaration {
                self.add_definition(name, ty, value);
            } else {
                self.environment.declare(declaration.iter().cloned());
            }
        }
    }

    /// The balanced product of `factors`, whose binder depths are those of
    /// [`compute_factor_depths`]. A telescope would cost a kernel time quadratic in the factor
    /// count.
    pub fn build_product(&mut self, factors: &[TermId]) -> TermId {
        match factors {
            [] => self.add_constant("True"),
            [only] => *only,
            _ => {
                let (left, right) = factors.split_at(factors.len() / 2);
                let sigma = Term::Sigma(self.build_product(left), self.build_product(right));
                self.add(sigma)
            }
        }
    }

    /// The components of `tuple`, whose type is a product of `count` factors.
    pub fn project_components(&mut self, tuple: TermId, count: usize) -> Vec<TermId> {
        label_leaves(tuple, count, |pair| (self.add(Term::Fst(pair)), self.add(Term::Snd(pair))))
    }

    /// The claim's two binders, as Π or as λ, over `body`.
    fn bind_claim(
        &mut self,
        claim: &Claim,
        binder: fn(TermId, TermId) -> Term,
        body: TermId,
    ) -> TermId {
        let inner = self.add(binder(claim.assertions, body));
        self.add_named_binder(binder(claim.model_type, inner), claim.model_name)
    }

    pub fn build_claimed_type(&mut self, claim: &Claim) -> TermId {
        let false_type = self.add_constant("False");
        self.bind_claim(claim, Term::Pi, false_type)
    }

    /// Proves `claim` by a replay, whose terms have the assertions at index 0.
    pub fn prove_claim(mut self, claim: Claim, replay: &Replay) -> ImportedProof {
        let replay = self.store.add_replay(replay);
        let replay = self.add(Term::Replay(replay));
        let (term, claimed_type) =
            (self.bind_claim(&claim, Term::Lam, replay), self.build_claimed_type(&claim));

        let certificate = Certificate { environment: self.environment, term, claimed_type };
        claim.into_imported(self.store, certificate)
    }
}

/// The binder depth of each factor in a product of `count` factors.
pub fn compute_factor_depths(count: usize) -> Vec<u32> {
    label_leaves(0, count, |depth| (depth, depth + 1))
}

/// Labels the leaves of a balanced tree, left to right, by splitting the label of its root.
fn label_leaves<T>(root: T, count: usize, mut split: impl FnMut(T) -> (T, T)) -> Vec<T> {
    let mut leaves = Vec::with_capacity(count);
    let mut pending = vec![(root, count)];
    while let Some((label, count)) = pending.pop() {
        match count {
            0 => {}
            1 => leaves.push(label),
            _ => {
                let (left, right) = split(label);
                pending.extend([(right, count - count / 2), (left, count / 2)]);
            }
        }
    }
    leaves
}
