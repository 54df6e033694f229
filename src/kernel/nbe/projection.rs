//! K-Projection.

use rustc_hash::FxHashMap;

use super::check::Subject;
use super::checker::{NbeChecker, Result};
use super::error::CheckError;
use super::value::{CHECKED, Tag, Value};
use crate::kernel::Rule;

impl NbeChecker<'_> {
    /// K-Projection: `t ⇒↠ S params indices`, and a proof exposes no data. In `lean-4.38`, `S` has
    /// `projections` instead.
    pub fn infer_proj(&mut self, projection: Subject) -> Result<Value> {
        let (operand, _) = self.split_subject(projection);
        let operand_type = self.infer_checked(operand)?;
        let Some(field_type) = self.infer_field_type(projection.1)? else {
            return self.reject_projection(projection, None);
        };
        if self.is_lean_438() {
            return self.check_projections_flag(projection).map(|()| field_type);
        }
        let operand_type = self.whnf(operand_type)?;
        if self.query_type(|this| this.classify_proposition(operand_type))? != Some(false)
            && let Some(data) = self.find_exposed_data(projection.1, field_type)?
        {
            return self.reject_projection(projection, Some(data));
        }
        Ok(field_type)
    }

    fn check_projections_flag(&mut self, projection: Subject) -> Result<()> {
        let (structure, _) = *self.codes.projections.get(self.heap[projection.1].b);
        if self.get_features(structure).projections {
            return Ok(());
        }
        let error = CheckError::ProjectionsDisabled { structure: self.get_label(structure) };
        self.reject_at(projection, Rule::Projection, error)
    }

    /// A projection that is not a proof, and is `projection` or an earlier field that the rest of
    /// the constructor's type mentions. The scan starts after the last checked field and marks
    /// each proof as checked, so that all the fields of a structure take linear time.
    /// Regression tests: `caches-nbe-fields-of-proof`, `caches-nbe-fields-of-proof-data` and
    /// `caches-nbe-fields-of-proof-passed`.
    fn find_exposed_data(&mut self, projection: Value, field_type: Value) -> Result<Option<Value>> {
        let unchecked = self.collect_earlier_fields(projection, |node| node.has_flag(CHECKED))?;
        for &field in unchecked.iter().rev() {
            let (pi, _) = self.infer_type_whnf(self.heap[field].aux)?;
            let ty = self.force_domain(pi)?;
            if self.is_proposition(ty)? {
                self.mark_checked(field, ty);
            } else if self.is_dependent_pi(pi)? {
                return Ok(Some(field));
            }
        }
        Ok((!self.is_proposition(field_type)?).then_some(projection))
    }

    /// Whether the codomain of `pi` mentions its variable. A local constant replaces that, since
    /// an inner binder may reuse the number of a variable that it does not capture.
    fn is_dependent_pi(&mut self, mut pi: Value) -> Result<bool> {
        if self.heap[pi].tag == Tag::Arrow {
            return Ok(false);
        }
        let local = self.open_pi(&mut pi)?;
        self.has_subterm(pi, &|_, value| Some(value) == local, &mut FxHashMap::default())
    }
}
