//! K-Iota for a recursor, with the rules by which a major premise counts as a constructor.

use super::checker::{NbeChecker, Result};
use super::value::{Args, Tag, Value};
use crate::syntax::{Kind, QuotientPart, Recursor};

/// The index of the major premise among the arguments of `recursor`.
#[inline]
pub fn get_major_index(recursor: &Recursor) -> usize {
    let Recursor { params, motives, minors, indices, .. } = *recursor;
    params as usize + motives as usize + minors as usize + indices as usize
}

impl NbeChecker<'_> {
    /// K-Iota for the eliminator `head`, applied to the stack above `base`. Returns the function
    /// that is applied to the stack instead. If there is none, the stack is unchanged.
    pub fn reduce_eliminator(&mut self, head: Value, base: usize) -> Result<Option<Value>> {
        match &self.get_constant(self.heap[head].a).kind {
            Kind::Recursor(recursor) => self.reduce_recursor(head, recursor, base),
            Kind::Quotient(QuotientPart::Lift) => self.reduce_quotient(5, base),
            Kind::Quotient(QuotientPart::Ind) => self.reduce_quotient(4, base),
            _ => Ok(None),
        }
    }

    /// `Quot.lift` and `Quot.ind` both take their function as argument 3.
    fn reduce_quotient(&mut self, major_index: usize, base: usize) -> Result<Option<Value>> {
        let Some(quotient) = self.get_argument(base, major_index) else { return Ok(None) };
        let (quotient, mut parts) = (self.whnf(quotient)?, Args::new());
        let constructor = self.split_spine(quotient, &mut parts)?;
        let constructor = &self.heap[constructor];
        let is_quot_mk = constructor.tag == Tag::Const
            && (constructor.a as usize) < self.scope.declared_end
            && matches!(self.get_constant(constructor.a).kind, Kind::Quotient(QuotientPart::Ctor));
        let (true, &[_, _, representative]) = (is_quot_mk, &parts[..]) else { return Ok(None) };
        let function = self.get_argument(base, 3);
        self.stack.truncate(self.stack.len() - 1 - major_index);
        self.stack.push(representative);
        Ok(function)
    }

    /// Replaces the indices and the major premise with the fields, and returns the rule.
    #[inline(always)]
    fn reduce_recursor(
        &mut self,
        head: Value,
        recursor: &Recursor,
        base: usize,
    ) -> Result<Option<Value>> {
        let (major_index, height) = (get_major_index(recursor), self.stack.len());
        let Some(major) = self.get_argument(base, major_index) else { return Ok(None) };
        let Some(index) = self.match_major(head, recursor, major)? else {
            self.stack.truncate(height);
            return Ok(None);
        };
        let prefix_length = major_index - recursor.indices as usize;
        self.stack.extend_from_within(height - prefix_length..height);
        self.stack.drain(height - 1 - major_index..height);
        let rule = match self.memo.rules.get(&(head, index)) {
            Some(&cached) => cached,
            None => {
                let rule = self.instantiate_levels(head, recursor.rules[index as usize].rhs)?;
                self.memo.rules.insert((head, index), rule);
                rule
            }
        };
        Ok(Some(rule))
    }

    /// The index of the rule that the major premise takes. Its fields are pushed on the stack.
    pub fn match_major(
        &mut self,
        head: Value,
        recursor: &Recursor,
        major: Value,
    ) -> Result<Option<u32>> {
        if recursor.rules.is_empty() {
            return Ok(None);
        }
        // K-Axiom-K tries the type of the major premise as it stands, then after each reduction.
        let has_k = recursor.k;
        if has_k && self.is_k_applicable(major)? {
            return Ok(Some(0));
        }
        // K-Major-Eta: a proof need not have a normal form.
        if self.has_extended_eta() && self.has_unreduced_major(head, recursor)? {
            return self.expand_major(recursor, major, true);
        }
        let folded = self.whnf_core(major)?;
        if has_k && folded != major && self.is_k_applicable(folded)? {
            return Ok(Some(0));
        }
        let mut major = self.whnf(folded)?;
        if matches!(self.heap[major].tag, Tag::Nat | Tag::BigNat | Tag::Form) {
            major = self.nat_to_constructor(major)?;
        }
        let Some((position, constructor)) = self.as_constructor(major) else {
            if has_k && major != folded && self.is_k_applicable(major)? {
                return Ok(Some(0));
            }
            return self.expand_major(recursor, major, self.is_lean_438());
        };
        let Some(rule) = recursor.rules.get(constructor.index as usize) else { return Ok(None) };
        let fields_end = self.stack.len() + rule.fields as usize;
        self.push_arguments(major)?;
        let is_matching = rule.constructor == self.get_constant(position).name
            && self.stack.len() == fields_end + constructor.params as usize;
        self.stack.truncate(fields_end);
        Ok(is_matching.then_some(constructor.index))
    }

    /// Whether the major premise of `recursor`, at the levels of `head`, is a proof that is never
    /// reduced. Its type is then alone in its block, eliminates into any sort, and has one
    /// constructor, whose levels are those of `head` after the first.
    fn has_unreduced_major(&mut self, head: Value, recursor: &Recursor) -> Result<bool> {
        let ([rule], 1) = (&*recursor.rules, recursor.motives) else { return Ok(false) };
        if let Some(&cached) = self.memo.unreduced_majors.get(&head) {
            return Ok(cached);
        }
        let levels = self.levels.get_list(self.heap[head].b).clone();
        let mut is_unreduced = false;
        if let Some(position) = self.environment.position(rule.constructor)
            && levels.len() == self.get_constant(position as u32).level_params.len() + 1
            && (self.is_lean_438() || self.find_major_structure(recursor).is_some())
        {
            let levels = self.levels.intern_list(&levels[1..]);
            let constructor = self.mk_const(position as u32, levels);
            is_unreduced = self.classify_proof(constructor)? == Some(true);
        }
        self.memo.unreduced_majors.insert(head, is_unreduced);
        Ok(is_unreduced)
    }

    /// The position of the type that `recursor` eliminates, if that is a structure.
    pub fn find_major_structure(&self, recursor: &Recursor) -> Option<u32> {
        let [rule] = &*recursor.rules else { return None };
        let Kind::Constructor(constructor) = &self.environment.get(rule.constructor)?.kind else {
            return None;
        };
        let owner = self.get_inductive_position(constructor)?;
        self.get_structure_constructor(owner).map(|_| owner)
    }

    /// K-Struct-Eta and K-Major-Eta for a major premise.
    fn expand_major(
        &mut self,
        recursor: &Recursor,
        major: Value,
        may_be_proof: bool,
    ) -> Result<Option<u32>> {
        let Some(owner) = self.find_major_structure(recursor) else { return Ok(None) };
        let Some(ty) = self.try_infer_type(major)? else { return Ok(None) };
        let reduced = self.whnf(ty)?;
        let family = &self.heap[self.heap.get_head(reduced)];
        if (family.tag, family.a) != (Tag::Const, owner)
            || (!may_be_proof
                && self.query_type(|this| this.classify_proposition(ty))? != Some(false))
        {
            return Ok(None);
        }
        for field in (0..recursor.rules[0].fields).rev() {
            self.consume_step()?;
            let projection = self.mk_proj(major, owner, field);
            self.stack.push(projection);
        }
        Ok(Some(0))
    }

    /// K-Axiom-K: whether the type of `major` is that of its family's only constructor.
    fn is_k_applicable(&mut self, major: Value) -> Result<bool> {
        let Some(ty) = self.try_infer_type(major)? else { return Ok(false) };
        let (ty, mut arguments) = (self.whnf(ty)?, Args::new());
        let family = self.split_spine(ty, &mut arguments)?;
        let family = self.heap[family];
        let only = self.get_only_constructor(family.a).filter(|_| family.tag == Tag::Const);
        let Some((position, constructor)) = only else { return Ok(false) };
        let Some(params) = arguments.get(..constructor.params as usize) else { return Ok(false) };
        let canonical = self.mk_const(position, family.b);
        let canonical = self.heap.mk_apps(canonical, params);
        let expected = self.infer_type(canonical)?;
        self.is_def_eq(ty, expected)
    }
}
