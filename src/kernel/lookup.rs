//! The only way for a kernel to get from the spelling of a name to a constant.
//!
//! Declarations are checked in parallel, and `--only` leaves some unchecked, so a verdict may use
//! only declarations whose failure would propagate to it. A name that a kernel reads from a term
//! or from a dependency's block meets that by construction. A name that the kernel spells itself,
//! such as `Nat.pred`, does not, so it is resolved here. `tests/architecture.rs` forbids the
//! kernels to use the store's own lookups by spelling.

use rustc_hash::FxHashMap;

use super::Problem;
use crate::syntax::dependencies::{
    BYTE_LITERAL_DEPENDENCIES, NAT_LITERAL_DEPENDENCIES, STRING_LITERAL_DEPENDENCIES, depends_on,
};
use crate::syntax::{NameId, Store};

/// The subject of a rule that needs a constant by name.
#[derive(Clone, Copy, Debug)]
pub enum Dependant {
    /// The constant at this position, which is the task's own or one of its dependencies.
    Constant(usize),
    /// A `Nat` literal in the task or in one of its dependencies.
    NatLiteral,
    /// A string literal in the task or in one of its dependencies.
    StringLiteral,
    /// A byte literal in the task or in one of its dependencies.
    ByteLiteral,
}

impl Problem<'_> {
    /// The position of the constant named `path`, if it is in the declaration of `dependant` or in
    /// one of its dependencies. For a literal, the caller checks that the position is in scope.
    ///
    /// For [`Dependant::Constant`] this traverses the dependencies, so cache the result.
    pub fn find_dependency(&self, dependant: Dependant, path: &str) -> Option<usize> {
        let Problem { store, environment, .. } = *self;
        let find_position = |path| environment.position(store.find_path(path)?);
        let position = find_position(path)?;
        let target = environment.owner(position);
        let declares_any = |paths: &[&'static str]| {
            let mut positions = paths.iter().filter_map(|path| find_position(path));
            positions.any(|position| environment.owner(position) == target)
        };
        let is_dependency = match dependant {
            Dependant::Constant(source) => {
                depends_on(store, environment, environment.owner(source), target)
            }
            Dependant::NatLiteral => declares_any(NAT_LITERAL_DEPENDENCIES),
            Dependant::StringLiteral => declares_any(STRING_LITERAL_DEPENDENCIES),
            Dependant::ByteLiteral => declares_any(BYTE_LITERAL_DEPENDENCIES),
        };
        is_dependency.then_some(position)
    }

    /// Whether `name` is spelled `path`.
    pub fn is_spelled(&self, name: NameId, path: &str) -> bool {
        self.store.find_path(path) == Some(name)
    }
}

/// Classifies the names that a kernel encounters in terms. It never yields a name.
pub struct NameRecognizer<T>(FxHashMap<NameId, T>);

impl<T> Default for NameRecognizer<T> {
    fn default() -> Self {
        NameRecognizer(FxHashMap::default())
    }
}

impl<T> NameRecognizer<T> {
    pub fn new<'a>(store: &Store, entries: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let resolve = |(path, value)| Some((store.find_path(path)?, value));
        NameRecognizer(entries.into_iter().filter_map(resolve).collect())
    }

    #[inline]
    pub fn get(&self, name: NameId) -> Option<&T> {
        self.0.get(&name)
    }
}
