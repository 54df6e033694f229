//! The dependency graph of declarations.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{
    Certificate, Constant, Environment, Kind, NameId, Store, Term, TermId, TermMap, descend,
};

/// The constants that a `Nat` literal references.
pub const NAT_LITERAL_DEPENDENCIES: &[&str] = &["Nat"];
/// The constants that a string literal references.
pub const STRING_LITERAL_DEPENDENCIES: &[&str] =
    &["Nat", "String", "Char", "Char.ofNat", "String.ofList", "List", "List.nil", "List.cons"];
/// The constants that a byte literal references.
pub const BYTE_LITERAL_DEPENDENCIES: &[&str] = &[
    "Nat",
    "ByteArray",
    "ByteArray.mk",
    "UInt8",
    "UInt8.ofNat",
    "Array",
    "Array.mk",
    "List",
    "List.nil",
    "List.cons",
];

/// Finds the declarations that one node references. A literal references the constants of its type.
struct ReferenceResolver<'a> {
    environment: &'a Environment,
    nat_dependencies: Vec<NameId>,
    string_dependencies: Vec<NameId>,
    byte_dependencies: Vec<NameId>,
}

impl<'a> ReferenceResolver<'a> {
    fn new(store: &Store, environment: &'a Environment) -> Self {
        let find_names =
            |paths: &[&str]| paths.iter().filter_map(|path| store.find_path(path)).collect();
        ReferenceResolver {
            environment,
            nat_dependencies: find_names(NAT_LITERAL_DEPENDENCIES),
            string_dependencies: find_names(STRING_LITERAL_DEPENDENCIES),
            byte_dependencies: find_names(BYTE_LITERAL_DEPENDENCIES),
        }
    }

    #[inline]
    fn for_each_reference(&self, term: Term, mut visit: impl FnMut(usize)) {
        let names = match &term {
            Term::Const(name, _) | Term::Proj { structure: name, .. } => std::slice::from_ref(name),
            Term::Nat(_) => &self.nat_dependencies,
            Term::Str(_) => &self.string_dependencies,
            Term::Bytes(_) => &self.byte_dependencies,
            _ => return,
        };
        let positions = names.iter().filter_map(|&name| self.environment.position(name));
        positions.for_each(|position| visit(self.environment.owner(position)));
    }
}

fn iter_declaration_terms(
    environment: &Environment,
    declaration: usize,
) -> impl Iterator<Item = TermId> {
    environment.declaration(declaration).iter().flat_map(Constant::terms)
}

/// The declarations `roots` and their transitive dependencies, in order.
pub fn compute_closure(store: &Store, environment: &Environment, roots: &[usize]) -> Vec<usize> {
    let resolver = ReferenceResolver::new(store, environment);
    let mut is_required = vec![false; environment.len()];
    roots.iter().for_each(|&root| is_required[root] = true);
    // Later declarations go first, so a term that is visited again has nothing to add.
    let mut is_visited = vec![false; store.term_count()];
    for index in (0..environment.len()).rev() {
        if is_required[index] {
            let mut pending: Vec<_> = iter_declaration_terms(environment, index).collect();
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut is_visited[id.index()], true) {
                    resolver.for_each_reference(store.term(id), |earlier| {
                        is_required[earlier] |= earlier < index
                    });
                    store.children(store.term(id), |child, _| pending.push(child));
                }
            }
        }
    }
    (0..environment.len()).filter(|&index| is_required[index]).collect()
}

/// Whether the declaration `target` is `source` or one of its dependencies. It takes time linear
/// in the size of the dependencies of `source` that are declared after `target`.
pub fn depends_on(store: &Store, environment: &Environment, source: usize, target: usize) -> bool {
    let resolver = ReferenceResolver::new(store, environment);
    let (mut pending, mut visited) = (BTreeSet::from([source]), TermMap::default());
    // Later declarations go first, so a term that is visited again has nothing to add.
    while let Some(index) = pending.pop_last().filter(|&index| index >= target) {
        if index == target || pending.contains(&target) {
            return true;
        }
        let mut terms: Vec<_> = iter_declaration_terms(environment, index).collect();
        while let Some(id) = terms.pop() {
            if !std::mem::replace(visited.get_mut(id), true) {
                let term = store.term(id);
                resolver.for_each_reference(term, |other| {
                    pending.extend((other < index).then_some(other))
                });
                store.children(term, |child, _| terms.push(child));
            }
        }
    }
    false
}

/// For each declaration, whether any term of the store references it.
pub fn find_mentioned_declarations(store: &Store, environment: &Environment) -> Vec<bool> {
    let (resolver, mut is_referenced) =
        (ReferenceResolver::new(store, environment), vec![false; environment.len()]);
    for term in store.iter_references() {
        resolver.for_each_reference(term, |index| is_referenced[index] = true);
    }
    is_referenced
}

/// Propagates marks from declarations to the terms that reference them, in one pass over the DAG.
pub struct MarkPropagator<'a> {
    store: &'a Store,
    resolver: ReferenceResolver<'a>,
    /// The mark of each declaration so far: 0 for no mark, and always below `u32::MAX`.
    marks: Vec<u32>,
    /// By term index, one more than the joined marks under each term that references only marked
    /// declarations, and 0 for the other terms. It ends at the greatest root so far.
    final_marks: Vec<u32>,
    /// The same for the other terms, valid only until the next declaration is marked.
    provisional_marks: FxHashMap<TermId, u32>,
    /// No traversal is needed while every mark is 0.
    has_mark: bool,
}

impl<'a> MarkPropagator<'a> {
    pub fn new(store: &'a Store, environment: &'a Environment) -> Self {
        MarkPropagator {
            store,
            resolver: ReferenceResolver::new(store, environment),
            marks: Vec::new(),
            final_marks: Vec::new(),
            provisional_marks: FxHashMap::default(),
            has_mark: false,
        }
    }

    /// Marks the declaration last passed to [`MarkPropagator::compute_inherited_mark`].
    pub fn push_mark(&mut self, mark: u32) {
        if mark != 0 && !std::mem::replace(&mut self.has_mark, true) {
            self.final_marks.reserve(self.store.term_count());
        }
        self.marks.push(mark);
        if !self.provisional_marks.is_empty() {
            self.provisional_marks = FxHashMap::default();
        }
    }

    /// The marks of the declarations that `declaration` references, combined by `join`, which is
    /// idempotent and has the identity 0. Call it in increasing order; a skipped declaration has no mark.
    pub fn compute_inherited_mark(
        &mut self,
        declaration: usize,
        mut join: impl FnMut(u32, u32) -> u32,
    ) -> u32 {
        while self.marks.len() < declaration {
            self.push_mark(0);
        }
        if !self.has_mark {
            return 0;
        }
        iter_declaration_terms(self.resolver.environment, declaration).fold(0, |mark, root| {
            self.scan_terms(root, &mut join);
            let (root_mark, _) = self.get_mark(root, 0, &mut join);
            join(mark, root_mark)
        })
    }

    /// Visits the terms up to `last` in handle order, which reads memory in sequence, and gives a
    /// final mark to each whose children and references have one. Other terms are left to
    /// [`MarkPropagator::get_mark`]. In an export they are few, since a declaration's terms
    /// directly precede it.
    #[inline(never)]
    fn scan_terms(&mut self, last: TermId, join: &mut impl FnMut(u32, u32) -> u32) {
        let (start, end) = (self.final_marks.len(), last.index() + 1);
        if end <= start {
            return;
        }
        self.final_marks.resize(end, 0);
        let nodes = self.store.get_frozen_nodes().get(start..end).unwrap_or_default();
        let final_marks = &mut self.final_marks[..];
        let mut join_final = |left: u32, right: u32| match left.min(right) {
            0 => 0,
            1 => left.max(right),
            _ => join(left - 1, right - 1) + 1,
        };
        for (index, node) in (start..end).zip(nodes) {
            final_marks[index] = match node.term {
                Term::App(a, b) | Term::Lam(a, b) | Term::Pi(a, b) => {
                    let (left, right) = (final_marks[a.index()], final_marks[b.index()]);
                    if left == right { left } else { join_final(left, right) }
                }
                _ => join_other_marks(
                    self.store,
                    &self.resolver,
                    &node.term,
                    (&self.marks, final_marks),
                    &mut join_final,
                ),
            };
        }
    }

    /// The joined marks under a term, and whether they are final.
    #[inline(always)]
    fn get_mark(
        &mut self,
        id: TermId,
        depth: u32,
        join: &mut impl FnMut(u32, u32) -> u32,
    ) -> (u32, bool) {
        match self.final_marks[id.index()].checked_sub(1) {
            Some(mark) => (mark, true),
            None if depth % 32 == 31 => descend(|| self.compute_mark(id, depth, join)),
            None => self.compute_mark(id, depth, join),
        }
    }

    fn compute_mark(
        &mut self,
        id: TermId,
        depth: u32,
        join: &mut impl FnMut(u32, u32) -> u32,
    ) -> (u32, bool) {
        if !self.provisional_marks.is_empty()
            && let Some(&mark) = self.provisional_marks.get(&id)
        {
            return (mark, false);
        }
        let (mark, is_final) = match self.store.term(id) {
            Term::App(function, argument) => {
                let (left, is_left_final) = self.get_mark(function, depth + 1, join);
                let (right, is_right_final) = self.get_mark(argument, depth + 1, join);
                let mark = if left == right { left } else { join(left, right) };
                (mark, is_left_final && is_right_final)
            }
            term => self.compute_other_mark(term, depth, join),
        };
        if is_final {
            self.final_marks[id.index()] = mark + 1;
        } else {
            self.provisional_marks.insert(id, mark);
        }
        (mark, is_final)
    }

    #[inline(never)]
    fn compute_other_mark(
        &mut self,
        term: Term,
        depth: u32,
        join: &mut impl FnMut(u32, u32) -> u32,
    ) -> (u32, bool) {
        let (store, mut mark, mut is_final) = (self.store, 0, true);
        self.resolver.for_each_reference(term, |declaration| match self.marks.get(declaration) {
            Some(&other) => mark = join(mark, other),
            None => is_final = false,
        });
        store.children(term, |child, _| {
            let (child_mark, is_child_final) = self.get_mark(child, depth + 1, join);
            (mark, is_final) = (join(mark, child_mark), is_final && is_child_final);
        });
        (mark, is_final)
    }
}

/// The element of `final_marks` for `term`, from those of its children and the `marks` of the
/// declarations that it references.
#[cold]
fn join_other_marks(
    store: &Store,
    resolver: &ReferenceResolver,
    &term: &Term,
    (marks, final_marks): (&[u32], &[u32]),
    join_final: &mut impl FnMut(u32, u32) -> u32,
) -> u32 {
    let mut result = 1;
    resolver.for_each_reference(term, |declaration| {
        result = join_final(result, marks.get(declaration).map_or(0, |mark| mark + 1))
    });
    store.children(term, |child, _| result = join_final(result, final_marks[child.index()]));
    result
}

/// The axioms of `certificate` that any of its terms references, in order.
pub fn find_used_axioms<'a>(store: &Store, certificate: &'a Certificate) -> Vec<&'a Constant> {
    let environment = &certificate.environment;
    let mut axioms: Vec<_> =
        environment.constants().iter().filter(|constant| constant.kind == Kind::Axiom).collect();
    if !axioms.is_empty() {
        let (resolver, mut is_used) =
            (ReferenceResolver::new(store, environment), vec![false; environment.len()]);
        store.walk(certificate.terms(), |id| {
            resolver.for_each_reference(store.term(id), |index| is_used[index] = true)
        });
        axioms.retain(|axiom| {
            environment
                .position(axiom.name)
                .is_some_and(|position| is_used[environment.owner(position)])
        });
    }
    axioms
}

#[cfg(test)]
mod tests;
