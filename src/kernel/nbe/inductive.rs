//! K-Inductive and K-Positivity. Binders are opened with local constants, so every value is closed.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::block::{Block, ConstructorInfo, Member, Recursion};
use super::checker::{NbeChecker, Result};
use super::error::CheckError;
use super::level::{IsZero, LevelValue};
use super::value::{Args, Tag, Value};
use crate::kernel::Rule;
use crate::syntax::{Constant, Kind, NameId};

impl NbeChecker<'_> {
    /// K-Inductive, K-Positivity, K-Nested, K-Feature-Flags and K-Recursor, for the constants at
    /// `positions`.
    pub fn check_block(&mut self, positions: Range<usize>) -> Result<()> {
        let (types, constructors) = self.split_block(positions.clone())?;
        let recursors = constructors.end..positions.end;
        let mut block = self.check_block_header(types.start..constructors.end)?;
        block.types = types.clone();
        self.check_inductive_types(&mut block)?;
        self.scope.visible_end = types.end;
        self.check_constructor_types(&mut block, constructors.clone())?;
        self.eliminate_nesting(&mut block, recursors.len())?;
        for member in 0..block.members.len() {
            for index in 0..block.members[member].constructors.len() {
                self.check_constructor(&mut block, member, index)?;
            }
        }
        self.check_block_metadata(&block)?;
        if self.is_lean_438() {
            self.check_feature_flags(&block)?;
        }
        // Cached conversions stay valid. One can have met an element of the block's types only if
        // the block is recursive, and then no type of it is a structure.
        (self.scope.visible_end, self.scope.inductive_end) = (constructors.end, constructors.end);
        self.check_recursors(&block, recursors)
    }

    /// The positions of the types and of the constructors. Only recursors may follow them.
    fn split_block(&mut self, positions: Range<usize>) -> Result<(Range<usize>, Range<usize>)> {
        let constants = &self.environment.constants()[..positions.end];
        let skip = |start: usize, is_skipped: fn(&Kind) -> bool| {
            start + constants[start..].iter().take_while(|c| is_skipped(&c.kind)).count()
        };
        let types_end = skip(positions.start, |kind| matches!(kind, Kind::Inductive(_)));
        let constructors_end = skip(types_end, |kind| matches!(kind, Kind::Constructor(_)));
        let end = skip(constructors_end, |kind| matches!(kind, Kind::Recursor(_)));
        let has_types = types_end > positions.start;
        self.require_premise(has_types && end == positions.end, Rule::Inductive, |_| {
            CheckError::MalformedBlock { index: if has_types { end - positions.start } else { 0 } }
        })?;
        Ok((positions.start..types_end, types_end..constructors_end))
    }

    /// Premise 1: the types and constructors at `positions` agree on level parameters and `params`.
    fn check_block_header(&mut self, positions: Range<usize>) -> Result<Block> {
        let first = self.get_constant(positions.start as u32);
        for constant in &self.environment.constants()[positions] {
            let source = (Rule::Inductive, constant.name);
            self.require_names(
                source,
                "level_params",
                &constant.level_params,
                &first.level_params,
            )?;
            self.require_metadata(
                source,
                "params",
                get_param_count(constant),
                get_param_count(first),
            )?;
        }
        let level_list = self.levels.intern_parameters(&first.level_params);
        Ok(Block::new(level_list, self.levels.mk_numeral(0)))
    }

    /// Premise 2. The first type determines the parameters and the result level.
    fn check_inductive_types(&mut self, block: &mut Block) -> Result<()> {
        for position in block.types.clone() {
            let constant = self.get_constant(position as u32);
            let (mut ty, _) = self.check_signature(constant)?;
            for index in 0..get_param_count(constant) {
                let is_parameter = match block.params.get(index) {
                    Some(&param) => self.match_pi_whnf(&mut ty, param)?,
                    None => {
                        self.open_pi_whnf(&mut ty)?.map(|param| block.params.push(param)).is_some()
                    }
                };
                self.require_parameter(is_parameter, constant, index)?;
            }
            let mut member = Member::new(position as u32, block.level_list, &block.params, ty);
            self.check_arity(block, &mut member)?;
            block.names.push(constant.name);
            block.members.push(member);
        }
        Ok(())
    }

    fn require_parameter(
        &mut self,
        condition: bool,
        constant: &Constant,
        index: usize,
    ) -> Result<()> {
        self.require_premise(condition, Rule::Inductive, |this| CheckError::ParameterMismatch {
            name: this.store.label(constant.name),
            index,
        })
    }

    /// The rest of premise 2: after its parameters, the type of `member` is `Π indices. Sort l`.
    pub fn check_arity(&mut self, block: &mut Block, member: &mut Member) -> Result<()> {
        let (position, mut result) = (member.position, member.arity);
        member.indices = self.open_telescope(&mut result)?;
        self.require_premise(self.heap[result].tag == Tag::Sort, Rule::Inductive, |this| {
            CheckError::InvalidArity { name: this.get_label(position) }
        })?;
        let level = LevelValue(self.heap[result].a);
        if block.members.is_empty() {
            block.level = level;
        }
        let is_equal = self.is_level_eq(level, block.level)?;
        self.require_premise(is_equal, Rule::Inductive, |this| CheckError::ResultSortMismatch {
            name: this.get_label(position),
            first: this.get_label(block.types.start as u32),
        })
    }

    /// Assigns the constructors at `positions` to the types that list them, in order.
    fn check_constructor_types(
        &mut self,
        block: &mut Block,
        mut positions: Range<usize>,
    ) -> Result<()> {
        let constants = self.environment.constants();
        for (member, position) in block.types.clone().enumerate() {
            let Constant { name, kind: Kind::Inductive(inductive), .. } = &constants[position]
            else {
                continue;
            };
            let is_last = position + 1 == block.types.end;
            let count = if is_last { positions.len() } else { inductive.constructors.len() };
            let owned: Vec<usize> = positions.by_ref().take(count).collect();
            for &position in &owned {
                let ty = self.check_constructor_params(block, &constants[position])?;
                block.members[member].constructors.push(ConstructorInfo::new(position as u32, ty));
            }
            let names: Vec<NameId> =
                owned.iter().map(|&position| constants[position].name).collect();
            self.require_names(
                (Rule::Inductive, *name),
                "constructors",
                &inductive.constructors,
                &names,
            )?;
        }
        Ok(())
    }

    /// Premise 3: the type of `constructor` is a type over the parameters. Returns the rest.
    fn check_constructor_params(
        &mut self,
        block: &mut Block,
        constructor: &Constant,
    ) -> Result<Value> {
        let (mut ty, _) = self.check_signature(constructor)?;
        for index in 0..block.params.len() {
            let pi = ty;
            let is_parameter = self.match_pi(&mut ty, block.params[index])?;
            self.require_parameter(is_parameter, constructor, index)?;
            let domain = self.force_domain(pi)?;
            self.update_recursion_flags(block, domain)?;
        }
        Ok(ty)
    }

    /// Premise 5: accounts for a parameter or field of type `ty` in `recursive` and `reflexive`.
    fn update_recursion_flags(&mut self, block: &mut Block, ty: Value) -> Result<()> {
        if self.mentions_block(block, ty)? {
            block.is_recursive = true;
            block.is_reflexive |= self.heap[ty].tag.is_pi();
        }
        Ok(())
    }

    /// The rest of premise 3, then premise 4 and K-Positivity for each field.
    fn check_constructor(&mut self, block: &mut Block, member: usize, index: usize) -> Result<()> {
        let ConstructorInfo { position, unnested_type: mut result, .. } =
            block.members[member].constructors[index];
        let mut fields = Vec::new();
        while let Some(field) = self.open_pi(&mut result)? {
            fields.push(field);
        }
        let Some((_, indices)) =
            self.match_member(block, result)?.filter(|found| found.0 == member)
        else {
            let (constructor, inductive) =
                (self.get_label(position), self.get_label(block.members[member].position));
            let error = CheckError::InvalidConstructorResult { constructor, inductive };
            return self.reject_task(Rule::Inductive, error, None);
        };
        let indices: FxHashSet<Value> = indices.into_iter().collect();
        for (field_index, field) in fields.into_iter().enumerate() {
            let ty = self.heap[field].ty;
            let is_proof = self.check_field_sort(block, ty, (position, field_index))?;
            block.has_hidden_data |= !is_proof && !indices.contains(&field);
            self.update_recursion_flags(block, ty)?;
            let recursion = self.check_positivity(block, ty, (position, field_index))?;
            block.members[member].constructors[index].fields.push(recursion);
        }
        Ok(())
    }

    /// Premise 4, for the `field` of type `ty` of the constructor at `position`. Returns whether
    /// the field is a proof.
    fn check_field_sort(
        &mut self,
        block: &Block,
        ty: Value,
        (position, field): (u32, usize),
    ) -> Result<bool> {
        if let Some(level) = self.infer_sort_level(ty)?
            && (self.is_impredicative(block) || self.is_level_le(level, block.level)?)
        {
            return Ok(self.levels.is_zero(level) == IsZero::Always);
        }
        let error = CheckError::FieldSortTooLarge { constructor: self.get_label(position), field };
        self.reject_task(Rule::Inductive, error, None)
    }

    /// K-Positivity, for the `field` of type `ty` of the constructor at `position`.
    fn check_positivity(
        &mut self,
        block: &mut Block,
        mut ty: Value,
        (position, field): (u32, usize),
    ) -> Result<Option<Recursion>> {
        let mut argument_count = 0;
        loop {
            ty = self.whnf(ty)?;
            if !self.mentions_block(block, ty)? {
                return Ok(None);
            }
            let Some(argument) = self.open_pi(&mut ty)? else { break };
            let is_negative = self.mentions_block(block, self.heap[argument].ty)?;
            self.require_premise(!is_negative, Rule::Positivity, |this| {
                CheckError::NegativeOccurrence { constructor: this.get_label(position), field }
            })?;
            argument_count += 1;
        }
        let found = self.match_member(block, ty)?;
        self.require_premise(found.is_some(), Rule::Positivity, |this| {
            CheckError::InvalidOccurrence { constructor: this.get_label(position), field }
        })?;
        Ok(found.map(|(member, _)| Recursion { argument_count, member }))
    }

    /// The member and its indices, if `ty` is a type of the block at the block's levels, applied
    /// to exactly the parameters and to indices that do not mention the block.
    fn match_member(&mut self, block: &mut Block, ty: Value) -> Result<Option<(usize, Args)>> {
        let mut arguments = Args::new();
        let head = self.split_spine(ty, &mut arguments)?;
        let node = self.heap[head];
        let (member, params) = if let Some(&member) = block.auxiliary_members.get(&head) {
            (member, &[][..])
        } else if node.tag == Tag::Const
            && block.types.contains(&(node.a as usize))
            && self.are_level_lists_eq(node.b, block.level_list)?
        {
            (node.a as usize - block.types.start, &block.params[..])
        } else {
            return Ok(None);
        };
        let index_count = block.members[member].indices.len();
        let Some(indices) = arguments.strip_prefix(params).filter(|rest| rest.len() == index_count)
        else {
            return Ok(None);
        };
        for &index in indices {
            if self.mentions_block(block, index)? {
                return Ok(None);
            }
        }
        Ok(Some((member, Args::from(indices))))
    }

    /// Premise 5: what the types and constructors declare is what was derived.
    fn check_block_metadata(&mut self, block: &Block) -> Result<()> {
        let auxiliary_count = block.members.len() - block.types.len();
        for member in &block.members[..block.types.len()] {
            let constant = self.get_constant(member.position);
            let Kind::Inductive(declared) = &constant.kind else { continue };
            let source = (Rule::Inductive, constant.name);
            self.require_names(source, "all", &declared.all, &block.names)?;
            self.require_metadata(
                source,
                "indices",
                declared.indices as usize,
                member.indices.len(),
            )?;
            self.require_metadata(source, "nested", declared.nested as usize, auxiliary_count)?;
            self.require_metadata(source, "recursive", declared.recursive, block.is_recursive)?;
            if !self.is_lean_438() {
                self.require_metadata(source, "reflexive", declared.reflexive, block.is_reflexive)?;
            }
            for (index, derived) in member.constructors.iter().enumerate() {
                let constructor = self.get_constant(derived.position);
                let Kind::Constructor(declared) = &constructor.kind else { continue };
                let source = (Rule::Inductive, constructor.name);
                self.require_names(source, "inductive", &[declared.inductive], &[constant.name])?;
                self.require_metadata(source, "index", declared.index as usize, index)?;
                self.require_metadata(
                    source,
                    "fields",
                    declared.fields as usize,
                    derived.fields.len(),
                )?;
            }
        }
        Ok(())
    }
}

fn get_param_count(constant: &Constant) -> usize {
    match &constant.kind {
        Kind::Inductive(inductive) => inductive.params as usize,
        Kind::Constructor(constructor) => constructor.params as usize,
        _ => 0,
    }
}
