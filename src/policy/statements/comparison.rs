//! Comparing a constant with a locked statement, and locating the first difference.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lock::{Lock, LockedDeclaration, LockedStatement};
use super::meaning::Meanings;
use super::text::{DeclarationPrinter, DeclarationText};
use crate::format::lean_printer::PrintMode;
use crate::syntax::{Fingerprinter, NameId, Theory};

/// Why a constant does not have the locked meaning.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Mismatch {
    #[error("no safe declaration is called {name}{}", format_hint(name, similar_names))]
    Missing { name: String, similar_names: Vec<String> },
    #[error("{name} is {found}, but Lean's kernel reserves that name for a quotient primitive")]
    Reserved { name: String, found: &'static str },
    #[error("{count} declarations are called {name}")]
    Repeated { name: String, count: usize },
    #[error("it is in the edition {}, expected {}", found.name(), expected.name())]
    Edition { expected: Theory, found: Theory },
    #[error("{name} is {found}, expected {expected}")]
    Kind { name: String, expected: &'static str, found: &'static str },
    #[error("{name} does not state `¬ P` or `P → False`, with Lean's `Not` and `False`")]
    NotNegation { name: String },
    #[error("{}", .0.format_reason())]
    Declaration(Difference),
    #[error("its fingerprint is {found}, expected {expected}")]
    Fingerprint { expected: String, found: String },
}

/// `similar_names` has `name` itself if the input declares it, but not as a safe constant.
fn format_hint(name: &String, similar_names: &[String]) -> String {
    match similar_names {
        [] => String::new(),
        _ if similar_names.contains(name) => "; it is unsafe or partial".into(),
        _ => format!("; the name must be exact, and the input has {}", similar_names.join(", ")),
    }
}

/// The declaration nearest to a statement that is not the locked one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    /// From the statement to that declaration. Each name is mentioned by the previous declaration.
    pub path: Vec<String>,
    /// One line for each constant. It is empty if the lock has no declaration of that name.
    pub expected: Vec<String>,
    /// It is empty if the input has no safe declaration of that name.
    pub found: Vec<String>,
    /// `expected` with every implicit argument and level. It is absent if that changes neither version.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expected_explicit: Vec<String>,
    /// The same for `found`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found_explicit: Vec<String>,
}

impl Difference {
    /// If the readable texts are equal, it has only the explicit ones. Otherwise it has both, since
    /// the readable ones may differ only in what does not count, such as the name of a binder.
    fn new(path: Vec<String>, versions: [DeclarationText; 2]) -> Difference {
        let mode = PrintMode::from_flag(versions[0].text == versions[1].text);
        let texts = versions.clone().map(|version| version.into_lines(mode));
        let explicit = versions.map(|version| version.into_lines(PrintMode::Explicit));
        let is_redundant = explicit == texts || texts.iter().any(Vec::is_empty);
        let [expected_explicit, found_explicit] =
            if is_redundant { Default::default() } else { explicit };
        let [expected, found] = texts;
        Difference { path, expected, found, expected_explicit, found_explicit }
    }

    fn format_reason(&self) -> String {
        match &self.path[..] {
            [.., _, name] if self.found.is_empty() => {
                format!("the statement depends on {name}, which is unsafe, partial or not declared")
            }
            [.., _, name] => format!("the statement depends on {name}, which differs"),
            _ => "the statement differs".to_owned(),
        }
    }
}

/// Compares the constants of one environment with one lock.
pub struct Comparator<'a> {
    theory: Theory,
    meanings: &'a Meanings<'a>,
    fingerprinter: Fingerprinter<'a>,
    locked_digests: FxHashSet<&'a str>,
    locked_declarations: FxHashMap<&'a str, &'a LockedDeclaration>,
    /// The results of [`Comparator::is_locked`] so far.
    locked_flags: FxHashMap<usize, bool>,
}

impl<'a> Comparator<'a> {
    pub fn new(lock: &'a Lock, meanings: &'a Meanings) -> Self {
        let index_names = |declaration: &'a LockedDeclaration| {
            declaration.names.iter().map(move |name| (&**name, declaration))
        };
        Comparator {
            theory: lock.theory,
            meanings,
            fingerprinter: meanings.create_fingerprinter(),
            locked_digests: lock.declarations.iter().map(|locked| &*locked.digest).collect(),
            locked_declarations: lock.declarations.iter().flat_map(index_names).collect(),
            locked_flags: FxHashMap::default(),
        }
    }

    /// Succeeds if there is a constant with the name of `statement`, and each such one matches it.
    pub fn compare_statement(&mut self, statement: &LockedStatement) -> Result<(), Mismatch> {
        self.compare_constants(statement, self.meanings.find_positions(&statement.name))
    }

    /// Succeeds if `positions` is not empty, and the constant at each matches `statement`.
    pub fn compare_constants(
        &mut self,
        statement: &LockedStatement,
        positions: &[usize],
    ) -> Result<(), Mismatch> {
        let (environment, name) = (&self.meanings.environment, statement.name.clone());
        if environment.theory() != self.theory {
            return Err(Mismatch::Edition { expected: self.theory, found: environment.theory() });
        }
        if positions.is_empty() {
            return Err(Mismatch::Missing { name, similar_names: Vec::new() });
        }
        for &position in positions {
            let id = self.meanings.get_constant(position).name;
            // A fingerprint is that of the first constant with an internal name.
            if environment.position(id) != Some(position) {
                return Err(Mismatch::Repeated { name, count: positions.len() });
            }
            let found = self.fingerprinter.get_fingerprint(id).map(hex::encode);
            if found.as_ref() != Some(&statement.fingerprint) {
                let (expected, found) =
                    (statement.fingerprint.clone(), found.unwrap_or("undefined".into()));
                let fallback = Mismatch::Fingerprint { expected, found };
                return Err(self.find_difference(id).map_or(fallback, Mismatch::Declaration));
            }
        }
        Ok(())
    }

    /// Whether the lock has `declaration`, whatever the meanings of the names in it.
    fn is_locked(&mut self, declaration: usize) -> bool {
        *self.locked_flags.entry(declaration).or_insert_with(|| {
            self.locked_digests.contains(&*self.meanings.compute_own_digest(declaration))
        })
    }

    /// Whether `name` is not as locked: its declaration differs, or only the lock has one.
    fn is_changed(&mut self, name: NameId) -> bool {
        match self.meanings.find_declaration(name) {
            Some(declaration) => !self.is_locked(declaration),
            None => self.locked_declarations.contains_key(&*self.meanings.format_name(name)),
        }
    }

    /// The earliest theorem that the digest of `name` covers and that differs from the locked
    /// declaration of the same name. It may be a theorem in just one of the two versions.
    fn find_changed_theorem(&mut self, name: NameId) -> Option<NameId> {
        let meanings = self.meanings;
        let dependencies = meanings.list_digest_dependencies(meanings.find_declaration(name)?);
        dependencies.into_iter().find(|&dependency| {
            let locked = self.locked_declarations.get(&*meanings.format_name(dependency));
            locked.is_some_and(|locked| {
                meanings.find_theorem(dependency).is_some()
                    || locked.text.iter().any(|line| line.starts_with("theorem "))
            }) && self.is_changed(dependency)
        })
    }

    fn find_difference(&mut self, root: NameId) -> Option<Difference> {
        let (meanings, predecessors) = (self.meanings, self.meanings.find_predecessors([root]));
        // Another theorem may have any name, and the digest of its dependant covers its statement.
        let name = *predecessors.keys().find(|&&name| {
            (name == root || meanings.find_theorem(name).is_none()) && self.is_changed(name)
        })?;
        let theorem = self.find_changed_theorem(name);
        let name = theorem.filter(|theorem| predecessors.contains_key(theorem)).unwrap_or(name);
        let path = std::iter::successors(Some(name), |name| predecessors[name]);
        let mut path: Vec<_> = path.map(|name| meanings.format_name(name)).collect();
        let expected = self.locked_declarations.get(&*path[0]).map_or_default(|locked| {
            DeclarationText { text: locked.text.clone(), explicit: locked.explicit.clone() }
        });
        let mut printer = DeclarationPrinter::new(meanings.export);
        let found = meanings
            .find_declaration(name)
            .map_or_default(|i| meanings.format_text(i, &mut printer));
        path.reverse();
        Some(Difference::new(path, [expected, found]))
    }
}
