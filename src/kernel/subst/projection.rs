//! K-Projection.

use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use super::Result;
use super::checker::Checker;
use super::error::{TypeError, check_premise, reject_unbound};
use super::full_rules::StructureInfo;
use super::infer::InferMode;
use crate::syntax::{NameId, Term, TermId};

/// The binders of a constructor's type, which K-Inductive requires to be written out: its
/// parameters, then its fields.
pub struct ConstructorBinders {
    /// Each domain is open in the earlier binders.
    domains: Vec<TermId>,
    /// The positions of the binders that the rest of the type mentions, in increasing order.
    used_positions: Vec<usize>,
}

impl ConstructorBinders {
    /// The used positions among the `count` from `start`.
    fn get_used_positions(&self, start: usize, count: usize) -> &[usize] {
        let find_index = |bound| self.used_positions.partition_point(|&used| used < bound);
        &self.used_positions[find_index(start)..find_index(start + count)]
    }
}

impl Checker<'_> {
    /// K-Projection: from `t ⇒↠ S params indices`, `t.i of S ⇒` the type of field `i`, with
    /// `t.j` for each earlier field. In `lean-4.38`, `S` has `projections`. Before, only a proof
    /// may be projected out of a proof.
    pub fn infer_projection(
        &mut self,
        structure: NameId,
        field: u32,
        value: TermId,
        mode: InferMode,
    ) -> Result<TermId> {
        let ty = self.infer_type_core(value, mode)?;
        let Some(info) = self.as_structure_like(ty)?.filter(|info| info.name == structure) else {
            return Err(TypeError::StructureExpected { name: self.store.label(structure) }.into());
        };
        let store = self.problem.store;
        let has_projections = !self.is_lean_438() || info.inductive.features.projections;
        check_premise(has_projections, || TypeError::NoProjections {
            name: store.label(structure),
        })?;
        let binders = self.get_constructor_binders(info.constructor)?;
        let position = info.params.len() + field as usize;
        let exists = field < info.fields && position < binders.domains.len();
        check_premise(exists, || TypeError::NoSuchField { name: store.label(structure), field })?;
        // If the sort of `ty` is undetermined, the restrictions on proofs apply.
        let may_be_proof = mode == InferMode::Check
            && !self.is_lean_438()
            && self.classify_proposition(ty)? != Some(false);
        if may_be_proof {
            self.check_proof_projection(&info, &binders, field, (value, ty))?;
        }
        self.instantiate_field_type(&info, &binders, field, value)
    }

    /// K-Projection out of a proof: `field` is a proof, and so is each earlier field that the rest
    /// of the constructor's type mentions.
    fn check_proof_projection(
        &mut self,
        info: &StructureInfo,
        binders: &ConstructorBinders,
        field: u32,
        (value, ty): (TermId, TermId),
    ) -> Result<()> {
        let store = self.problem.store;
        let is_proof = |this: &mut Self, field| {
            let ty = this.instantiate_field_type(info, binders, field, value)?;
            Result::Ok(this.classify_proposition(ty)? == Some(true))
        };
        let used_fields = binders.get_used_positions(info.params.len(), field as usize);
        if !used_fields.is_empty() {
            let key = (self.close_term(value)?, ty);
            let checked_count = self.cache.proof_field_counts.get(&key).map_or(0, |&count| count);
            for position in used_fields.iter().skip(checked_count) {
                let earlier = (position - info.params.len()) as u32;
                check_premise(is_proof(self, earlier)?, || TypeError::DependentDataInProof {
                    name: store.label(info.name),
                    field,
                    earlier,
                })?;
            }
            self.cache.proof_field_counts.insert(key, checked_count.max(used_fields.len()));
        }
        check_premise(is_proof(self, field)?, || TypeError::DataFromProof {
            name: store.label(info.name),
            field,
        })
    }

    /// The type of `field`, at the parameters in `info` and with `value.j` for each earlier field
    /// `j`. Only the projections that it mentions are built.
    fn instantiate_field_type(
        &mut self,
        info: &StructureInfo,
        binders: &ConstructorBinders,
        field: u32,
        value: TermId,
    ) -> Result<TermId> {
        self.spend_step()?;
        let position = info.params.len() + field as usize;
        self.replace_binders(binders.domains[position], position, |this, used| {
            let Some(earlier) = used.checked_sub(info.params.len()) else {
                return Ok(info.params[used]);
            };
            let value = this.close_term(value)?;
            Ok(this.add_term(Term::Proj { structure: info.name, field: earlier as u32, value }))
        })
    }

    fn get_constructor_binders(&mut self, constructor: TermId) -> Result<Rc<ConstructorBinders>> {
        if let Some(cached) = self.cache.constructor_binders.get(&constructor) {
            return Ok(Rc::clone(cached));
        }
        let (mut rest, mut domains) = (self.infer_type(constructor)?, Vec::new());
        while let Term::Pi(domain, codomain) = self.get_term(rest) {
            self.spend_step()?;
            self.budget.charge_bytes(4 * size_of::<usize>());
            domains.push(domain);
            rest = codomain;
        }
        let mut is_used = vec![false; domains.len()];
        for (position, &part) in domains.iter().chain([&rest]).enumerate() {
            self.replace_binders(part, position, |_, used| {
                is_used[used] = true;
                Ok(constructor)
            })?;
        }
        let used_positions = (0..domains.len()).filter(|&position| is_used[position]).collect();
        let binders = Rc::new(ConstructorBinders { domains, used_positions });
        self.cache.constructor_binders.insert(constructor, Rc::clone(&binders));
        Ok(binders)
    }

    /// `term`, which is under `binder_count` binders, with the closed term `get_value(p)` for the
    /// variable of the binder at position `p` from the outermost.
    pub fn replace_binders(
        &mut self,
        term: TermId,
        binder_count: usize,
        mut get_value: impl FnMut(&mut Self, usize) -> Result<TermId>,
    ) -> Result<TermId> {
        self.map_subterms(term, |this, term, depth| match this.get_term(term) {
            _ if this.store.loose_range(term) <= depth => Ok(Break(term)),
            Term::Var(index) => {
                let position = binder_count.checked_sub(index.saturating_sub(depth) as usize + 1);
                get_value(this, position.ok_or_else(|| reject_unbound(index))?).map(Break)
            }
            _ => Ok(Continue(term)),
        })
    }
}
