//! Shrink candidates for declarations of any size, in passes from coarse to fine. Each edit is
//! generated on demand, and yields a few candidates.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::CandidateSearch;
use super::blocks::{ConstructorId, list_flag_variants};
use super::editor::{Declarations, Editor, MAX_TREE_NODES};
use super::sample::{Candidate, Sample};
use crate::fuzz::generate::editable::{EditableCertificate, list_terms_mut};
use crate::fuzz::generate::is_expressible;
use crate::syntax::{Constant, Kind, Level, NameId, Term, TermId, Theory};

/// The number of chunks of declarations that one edit tries.
const CHUNKS_PER_EDIT: usize = 8;
/// The largest sample in which similar subterms are edited together.
const MAX_PARALLEL_EDIT_NODES: u64 = 400;
/// The numerals that replace a level parameter.
const LEVEL_NUMERALS: [u64; 3] = [0, 1, 2];

#[derive(Clone, Copy)]
pub enum Pass {
    /// Removes chunks of this many declarations on which the subject does not depend.
    RemoveUnreferenced(usize),
    /// Replaces all theorems by axioms.
    AxiomatizeTheorems,
    /// Replaces chunks of this many declarations by axioms.
    Axiomatize(usize),
    Subterms,
    Signatures,
    Syntax,
}

type EditFunction = dyn Fn(&mut Editor, &Declarations) -> Vec<Declarations>;

pub struct Edit(Box<EditFunction>);

impl Edit {
    fn new(apply: impl Fn(&mut Editor, &Declarations) -> Vec<Declarations> + 'static) -> Edit {
        Edit(Box::new(apply))
    }

    /// An edit with at most one candidate, which `apply` makes from a copy.
    fn from_mutation(
        apply: impl Fn(&mut Editor, &mut Declarations) -> Option<()> + 'static,
    ) -> Edit {
        Edit::new(move |editor, original| {
            let mut edited = original.clone();
            Vec::from_iter(apply(editor, &mut edited).map(|()| edited))
        })
    }

    /// Adds the variants of each candidate in which the block at `index` has fewer auxiliary types
    /// or other flags.
    fn with_block_variants(self, index: usize) -> Edit {
        let edit = self.with_fewer_auxiliary_types(index);
        Edit::new(move |editor, original| {
            let candidates = edit.0(editor, original).into_iter();
            candidates.flat_map(|edited| list_flag_variants(edited, index)).collect()
        })
    }

    fn with_fewer_auxiliary_types(self, index: usize) -> Edit {
        Edit::new(move |editor, original| {
            let mut candidates = self.0(editor, original);
            while let Some(mut edited) = candidates.last().cloned()
                && editor.remove_auxiliary_type(&mut edited, index).is_some()
            {
                candidates.push(edited);
            }
            candidates
        })
    }
}

/// The edits of one sample.
pub struct Shrinker {
    pub current: Candidate,
    /// The declarations on which the subject does not depend. They may matter to a faulty kernel,
    /// so only [`Pass::RemoveUnreferenced`] removes them.
    unreferenced: Vec<NameId>,
}

impl Shrinker {
    pub fn new(current: Candidate) -> Shrinker {
        let required = current.sample.list_required(&FxHashSet::default());
        let declarations = current.sample.declarations.iter().enumerate().rev();
        let unreferenced = declarations.filter(|(index, _)| required.binary_search(index).is_err());
        Shrinker {
            unreferenced: unreferenced.map(|(_, constants)| constants[0].name).collect(),
            current,
        }
    }

    pub fn list_passes(&self) -> Vec<Pass> {
        let halve = |count: usize| {
            std::iter::successors(Some(count.max(1)), |&size| (size > 1).then(|| size.div_ceil(2)))
        };
        (halve(self.unreferenced.len()).map(Pass::RemoveUnreferenced))
            .chain([Pass::AxiomatizeTheorems])
            .chain(halve(self.current.sample.declarations.len()).map(Pass::Axiomatize))
            .chain([Pass::Subterms, Pass::Signatures, Pass::Syntax])
            .collect()
    }

    pub fn list_edits(&self, pass: Pass) -> Vec<Edit> {
        let Sample { store, declarations, .. } = &self.current.sample;
        // The subject's value is all that it has to check, so it is left to the later passes.
        let list_dependencies = |is_selected: fn(&Kind) -> bool| {
            let constants = declarations.iter().rev().skip(1).map(|constants| &constants[0]);
            Vec::from_iter(constants.filter(|c| is_selected(&c.kind)).map(|constant| constant.name))
        };
        match pass {
            Pass::RemoveUnreferenced(size) => {
                list_chunk_edits(&self.unreferenced, size, remove_declarations)
            }
            Pass::AxiomatizeTheorems => {
                let names = list_dependencies(|kind| matches!(kind, Kind::Theorem(_)));
                list_chunk_edits(&names, names.len().max(1), axiomatize_declarations)
            }
            Pass::Axiomatize(size) => {
                let names = list_dependencies(|kind| *kind != Kind::Axiom);
                list_chunk_edits(&names, size, axiomatize_declarations)
            }
            Pass::Subterms => {
                let subterms = Editor::new(store.clone()).list_subterms(declarations).into_iter();
                let create_edit = |subterm| {
                    Edit::new(move |editor, original| editor.list_subterm_edits(original, &subterm))
                };
                subterms.map(create_edit).collect()
            }
            Pass::Signatures => (0..declarations.len())
                .rev()
                .flat_map(|index| self.list_signature_edits(index))
                .collect(),
            Pass::Syntax if self.current.size.nodes > MAX_TREE_NODES => Vec::new(),
            Pass::Syntax => self.list_syntax_edits(),
        }
    }

    /// The results of `edit` that are smaller than the current sample, smallest first.
    pub fn apply_edit(&self, edit: &Edit) -> Vec<Candidate> {
        let Sample { store, theory, declarations } = &self.current.sample;
        let mut editor = Editor::new(store.clone());
        let mut results = edit.0(&mut editor, declarations);
        results
            .iter_mut()
            .for_each(|edited| editor.rename_changed_operations(declarations, edited));
        let (mut store, root_names) = (editor.store, self.unreferenced.iter().copied().collect());
        store.freeze();
        let is_lean = |declarations: &Declarations| {
            is_expressible(&store, declarations.iter().flatten().flat_map(Constant::terms))
        };
        // A pair would cost an export a whole block.
        if self.current.size.nodes <= MAX_TREE_NODES && is_lean(declarations) {
            results.retain(is_lean);
        }
        let create_candidate = |declarations| {
            let mut sample = Sample { store: store.clone(), theory: *theory, declarations };
            let required = sample.list_required(&root_names).into_iter();
            sample.declarations =
                required.map(|index| std::mem::take(&mut sample.declarations[index])).collect();
            let has_hole = sample
                .declarations
                .iter()
                .flatten()
                .flat_map(Constant::terms)
                .any(|id| store.has_local(id));
            (!has_hole).then(|| sample.into_candidate())
        };
        let (mut candidates, mut hashes) = (
            Vec::from_iter(results.into_iter().filter_map(create_candidate)),
            FxHashSet::default(),
        );
        candidates.retain(|candidate| {
            candidate.size < self.current.size && hashes.insert(candidate.hash)
        });
        candidates.sort_by_key(|candidate| candidate.size);
        candidates
    }

    fn list_signature_edits(&self, index: usize) -> Vec<Edit> {
        let Sample { store, declarations, .. } = &self.current.sample;
        let (first, mut edits) = (&declarations[index][0], Vec::new());
        let get_codomain = |&ty: &TermId| match store.term(ty) {
            Term::Pi(_, codomain) => Some(codomain),
            _ => None,
        };
        let count_binders = |ty| std::iter::successors(Some(ty), get_codomain).count() - 1;
        let param_count = match &first.kind {
            Kind::Quotient(_) => return edits,
            Kind::Inductive(info) => count_binders(first.ty).min(info.params as usize),
            _ => count_binders(first.ty),
        };
        // An axiom that is a type may be replaced by `Prop` or `Sort 1`.
        let replacement_count =
            if first.kind == Kind::Axiom { 2 } else { first.value().iter().len() as u64 };
        for numeral in 0..replacement_count {
            edits.push(Edit::from_mutation(move |editor, edited| {
                let level = editor.store.add_level(Level::Concrete(numeral));
                let value = edited[index][0].value().unwrap_or(editor.store.add(Term::Sort(level)));
                editor.inline_constant(edited, index, value)
            }));
        }
        let type_count =
            declarations[index].iter().take_while(|c| matches!(c.kind, Kind::Inductive(_))).count();
        for type_index in (0..type_count).rev().filter(|_| type_count > 1) {
            let edit = Edit::from_mutation(move |editor, edited| {
                editor.remove_type(edited, index, type_index)
            });
            edits.push(edit.with_block_variants(index));
        }
        let constructors =
            declarations[index].iter().filter(|c| matches!(c.kind, Kind::Constructor(_)));
        for (minor_index, constant) in constructors.enumerate() {
            let id = ConstructorId { declaration: index, name: constant.name, minor_index };
            let edit =
                Edit::from_mutation(move |editor, edited| editor.remove_constructor(edited, id));
            // The subject may have auxiliary types that only this constructor's fields need.
            let subject = declarations.len() - 1;
            let edit =
                if index < subject { edit.with_fewer_auxiliary_types(subject) } else { edit };
            edits.push(edit.with_block_variants(index));
            for field in (0..count_binders(constant.ty).saturating_sub(param_count)).rev() {
                let edit = Edit::from_mutation(move |editor, edited| {
                    editor.remove_field(edited, id, field)
                });
                edits.push(edit.with_block_variants(index));
            }
        }
        for binding in first.level_params.iter().flat_map(|&name| LEVEL_NUMERALS.map(|n| (name, n)))
        {
            edits.push(Edit::from_mutation(move |editor, edited| {
                editor.remove_level_param(edited, index, binding)
            }));
        }
        for position in (0..param_count).rev() {
            edits.push(Edit::from_mutation(move |editor, edited| {
                editor.remove_param(edited, index, position)
            }));
        }
        edits
    }

    /// The edits with which the fuzzer shrinks a certificate. The subject's value and type, if it
    /// has both, are the certificate's term and claim.
    fn list_syntax_edits(&self) -> Vec<Edit> {
        let Sample { store, theory, declarations } = &self.current.sample;
        let Some((subject, dependencies)) = declarations.split_last() else { return Vec::new() };
        let (claim, value) = (subject[0].ty, subject[0].value());
        let declarations = if value.is_some() { dependencies } else { declarations }.to_vec();
        let original = EditableCertificate {
            theory: *theory,
            declarations,
            term: value.unwrap_or(claim),
            claim,
        };
        let occurrences = original.list_occurrences(store);
        // A recursor is determined by its block, so it changes only together with that.
        let constants = original.declarations.iter().flatten();
        let is_editable =
            constants.flat_map(|c| c.terms().map(|_| !matches!(c.kind, Kind::Recursor(_))));
        let (mut indices, mut start) = (Vec::from_iter(value.map(|_| None)), 0);
        for is_editable in [value.is_some(); 2].into_iter().chain(is_editable) {
            indices.extend((start..occurrences[start].end).filter(|_| is_editable).map(Some));
            start = occurrences[start].end;
        }
        let has_parallel_edits = self.current.size.nodes <= MAX_PARALLEL_EDIT_NODES;
        let shared = Rc::new((original, occurrences, value.map(|_| subject[0].clone())));
        let create_edit = |index: Option<usize>| {
            let shared = Rc::clone(&shared);
            Edit::new(move |editor, _| {
                let (original, occurrences, subject) = &*shared;
                let store = std::mem::take(&mut editor.store);
                let mut search =
                    CandidateSearch { store, original, occurrences, candidates: Vec::new() };
                match index.map(|index| &occurrences[index]) {
                    None => search.add_global_edits(),
                    Some(occurrence) => {
                        let is_first = occurrences[..occurrence.index]
                            .iter()
                            .all(|other| other.term != occurrence.term);
                        search.add_replacements(occurrence, is_first);
                        if is_first && has_parallel_edits {
                            search.add_parallel_edits(occurrence);
                        }
                    }
                }
                editor.store = search.store;
                search
                    .candidates
                    .into_iter()
                    .map(|edited| restore_subject(edited, subject.clone()))
                    .collect()
            })
        };
        indices.into_iter().map(create_edit).collect()
    }
}

/// The declarations of `certificate`, then `subject` with the certificate's claim and term.
fn restore_subject(certificate: EditableCertificate, subject: Option<Constant>) -> Declarations {
    let EditableCertificate { mut declarations, term, claim, .. } = certificate;
    if let Some(mut subject) = subject {
        list_terms_mut(&mut subject).zip([claim, term]).for_each(|(root, edited)| *root = edited);
        declarations.push(vec![subject]);
    }
    declarations
}

type ChunkEdit = fn(&Editor, &Declarations, &FxHashSet<NameId>) -> Declarations;

/// Edits that call `apply` on each chunk of `size` of `names`.
fn list_chunk_edits(names: &[NameId], size: usize, apply: ChunkEdit) -> Vec<Edit> {
    let create_edit = |group: &[NameId]| {
        let chunks =
            Vec::from_iter(group.chunks(size).map(|chunk| chunk.iter().copied().collect()));
        Edit::new(move |editor, original| {
            chunks.iter().map(|chunk| apply(editor, original, chunk)).collect()
        })
    };
    names.chunks(size * CHUNKS_PER_EDIT).map(create_edit).collect()
}

/// Removes the declarations `names`, unless another depends on them.
fn remove_declarations(
    editor: &Editor,
    original: &Declarations,
    names: &FxHashSet<NameId>,
) -> Declarations {
    let (store, declarations) = (editor.store.clone(), original.clone());
    let others =
        original.iter().map(|constants| constants[0].name).filter(|name| !names.contains(name));
    let required =
        Sample { store, theory: Theory::default(), declarations }.list_required(&others.collect());
    required.into_iter().map(|index| original[index].clone()).collect()
}

/// Replaces each constant of the declarations `names` by an axiom.
fn axiomatize_declarations(
    _: &Editor,
    original: &Declarations,
    names: &FxHashSet<NameId>,
) -> Declarations {
    let mut edited = Vec::new();
    for (index, constants) in original.iter().enumerate() {
        if index + 1 < original.len() && names.contains(&constants[0].name) {
            edited.extend(
                constants
                    .iter()
                    .map(|constant| vec![Constant { kind: Kind::Axiom, ..constant.clone() }]),
            );
        } else {
            edited.push(constants.clone());
        }
    }
    edited
}
