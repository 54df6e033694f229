//! K-Nested. An auxiliary type is a local, so it has no name that a file could mention.

use std::ops::ControlFlow::{Break, Continue};

use rustc_hash::FxHashMap;

use super::Result;
use super::block::{Block, ConstructorInfo, InductiveInfo};
use super::checker::Checker;
use super::error::{Subject, TypeError, check_premise};
use super::infer::InferMode;
use super::instantiate::Telescope;
use super::traversal::VisitResult;
use crate::syntax::{Kind, LevelsId, NameId, Term, TermId};

/// `I D… ↦` the local of its auxiliary type, in this block and with `D…` as written.
/// Regression tests: `nested-inductives-twice`, `nested-inductives-as-written`.
type AuxiliaryLocals = FxHashMap<TermId, TermId>;

impl Checker<'_> {
    /// Replaces each nested occurrence by its auxiliary type, whose constructors are searched in
    /// turn. The larger block must be well typed.
    pub fn add_auxiliary_types(&mut self, block: &mut Block) -> Result<()> {
        let mut found = AuxiliaryLocals::default();
        let mut member = 0;
        while member < block.members.len() {
            for constructor in 0..block.members[member].constructors.len() {
                let original = block.members[member].constructors[constructor].ty;
                let ty = self.map_subterms(original, |this, term, _| {
                    this.replace_occurrence(block, &mut found, term)
                })?;
                block.members[member].constructors[constructor].ty = ty;
            }
            member += 1;
        }
        if !found.is_empty() {
            for constructor in block.iter_constructors() {
                self.infer_sort_level(
                    constructor.ty,
                    InferMode::Check,
                    Subject::NestedConstructorType,
                )?;
            }
        }
        Ok(())
    }

    /// Replaces `term` if it is a nested occurrence: `I D… is…`, where `I` is an earlier
    /// inductive type and some parameter `D` mentions the block.
    fn replace_occurrence(
        &mut self,
        block: &mut Block,
        found: &mut AuxiliaryLocals,
        term: TermId,
    ) -> VisitResult {
        if !self.has_occurrence(block, term)? {
            return Ok(Break(term));
        }
        let (head, args) = self.get_app_spine(term);
        if let Term::Const(name, levels) = self.get_term(head)
            && let Some(Kind::Inductive(inductive)) = self.get_kind(head)
            && let Some((params, indices)) = args.split_at_checked(inductive.params as usize)
            && self.has_any_occurrence(block, params)?
        {
            let are_closed = params.iter().all(|&param| self.is_closed(param));
            check_premise(are_closed, || TypeError::OpenNestedParameter {
                name: self.store.label(name),
            })?;
            let original = self.mk_app(head, params);
            if !found.contains_key(&original) {
                for &name in &inductive.all {
                    let is_in_bounds = block.members.len() < block.recursor_count;
                    check_premise(is_in_bounds, || TypeError::TooManyAuxiliaryTypes {
                        name: self.store.label(name),
                        recursor_count: block.recursor_count,
                    })?;
                    let member = self.build_auxiliary_type(block, name, levels, params)?;
                    found.insert(member.original, member.family);
                    block.auxiliary.insert(member.family, block.members.len());
                    block.members.push(member);
                }
            }
            let family = *found
                .get(&original)
                .ok_or_else(|| TypeError::MalformedNestedType { name: self.store.label(name) })?;
            return Ok(Break(self.mk_app(family, indices)));
        }
        Ok(Continue(term))
    }

    /// The auxiliary type `name.{levels} params`, with its constructors at those parameters.
    fn build_auxiliary_type(
        &mut self,
        block: &mut Block,
        name: NameId,
        levels: LevelsId,
        params: &[TermId],
    ) -> Result<InductiveInfo> {
        let Some(Kind::Inductive(inductive)) = self.get_reducible_constant(name).map(|c| &c.kind)
        else {
            return Err(TypeError::MalformedNestedType { name: self.store.label(name) }.into());
        };
        let (original, ty) = self.specialise_constant(name, levels, params)?;
        let is_independent = !self.has_occurrence(block, ty)?;
        check_premise(is_independent, || TypeError::BlockInNestedIndices {
            name: self.store.label(name),
        })?;
        let indices = self.open_indices(name, Telescope::new(ty), &mut Some(block.sort))?;
        let mut constructors = Vec::new();
        for &constructor in &inductive.constructors {
            let (applied, ty) = self.specialise_constant(constructor, levels, params)?;
            constructors.push(ConstructorInfo::new(constructor, applied, ty));
        }
        Ok(InductiveInfo { family: self.push_local(ty)?, original, indices, constructors })
    }

    /// `name.{levels} params`, and its type.
    fn specialise_constant(
        &mut self,
        name: NameId,
        levels: LevelsId,
        params: &[TermId],
    ) -> Result<(TermId, TermId)> {
        let head = self.add_term(Term::Const(name, levels));
        let mut ty = self
            .consume_arguments(head, params)?
            .ok_or_else(|| TypeError::MalformedNestedType { name: self.store.label(name) })?;
        Ok((self.mk_app(head, params), self.instantiate_rest(&mut ty)?))
    }

    /// `term` with each auxiliary type replaced by the occurrence that it represents.
    pub fn restore_nested(&mut self, block: &Block, term: TermId) -> Result<TermId> {
        self.map_subterms(term, |this, term, _| {
            Ok(match block.auxiliary.get(&term) {
                Some(&member) => Break(block.members[member].original),
                None if this.store.has_local(term) && !block.auxiliary.is_empty() => Continue(term),
                None => Break(term),
            })
        })
    }
}
