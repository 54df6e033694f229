//! K-Recursor. The derived types and rules are never built: each declared one is matched, binder
//! by binder, against local constants that are opened once for the whole block.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::block::{Block, Case, ConstructorInfo, Member, MotiveApp, Prefix, Recursion, Schema};
use super::checker::{NbeChecker, Result};
use super::error::CheckError;
use super::level::LevelValue;
use super::value::{Args, Value};
use crate::kernel::Rule;
use crate::syntax::{Constant, Kind, Name, Recursor};

impl NbeChecker<'_> {
    /// K-Recursor, for the recursors at `declared`.
    pub fn check_recursors(&mut self, block: &Block, declared: Range<usize>) -> Result<()> {
        let positions = self.find_recursors(block, declared.clone())?;
        let schema = self.derive_schema(block, positions)?;
        let mut prefixes = Vec::new();
        for member in 0..block.members.len() {
            prefixes.push(self.check_recursor_type(&schema, member)?);
        }
        self.scope.visible_end = declared.end;
        let mut first_case = 0;
        for (member, prefix) in prefixes.iter().enumerate() {
            self.check_rules(&schema, member, prefix, first_case)?;
            first_case += block.members[member].constructors.len();
        }
        Ok(())
    }

    /// The position of each member's recursor: `T.rec`, or `T₁.rec_n` for an auxiliary type.
    fn find_recursors(&mut self, block: &Block, declared: Range<usize>) -> Result<Vec<u32>> {
        let (store, source) = (self.store, (Rule::Recursor, block.names[0]));
        self.require_metadata(source, "recursor count", declared.len(), block.members.len())?;
        let mut by_name = FxHashMap::default();
        for position in declared.map(|position| position as u32) {
            if let Name::Str(Some(prefix), suffix) = store.name(self.get_constant(position).name) {
                by_name.insert((prefix, store.text(suffix).to_owned()), position);
            }
        }
        let declared_names = block.names.iter().map(|&name| (name, "rec".to_owned()));
        let auxiliary_names = (1usize..).map(|number| (block.names[0], format!("rec_{number}")));
        let names = declared_names.chain(auxiliary_names).take(block.members.len());
        names
            .map(|key| match by_name.get(&key) {
                Some(&position) => Ok(position),
                None => {
                    let name = format!("{}.{}", store.label(key.0), key.1);
                    self.reject_task(Rule::Recursor, CheckError::MissingRecursor { name }, None)
                }
            })
            .collect()
    }

    fn derive_schema<'b>(&mut self, block: &'b Block, positions: Vec<u32>) -> Result<Schema<'b>> {
        let (mut conclusions, mut cases) = (Vec::new(), Vec::new());
        for (member, info) in block.members.iter().enumerate() {
            let family = self.mk_const_app(info.position, info.level_list, &info.params)?;
            let major_type = self.heap.mk_apps(family, &info.indices);
            let target = self.heap.mk_local(major_type);
            let binders = info.indices.iter().copied().chain([target]).collect();
            conclusions.push(MotiveApp {
                binders,
                member,
                indices: info.indices[..].into(),
                target,
            });
            for constructor in &info.constructors {
                cases.push(self.derive_case(block, member, constructor)?);
            }
        }
        Ok(Schema { block, positions, conclusions, cases })
    }

    fn derive_case(
        &mut self,
        block: &Block,
        member: usize,
        constructor: &ConstructorInfo,
    ) -> Result<Case> {
        let Member { level_list, params, .. } = &block.members[member];
        let head = self.mk_const_app(constructor.position, *level_list, params)?;
        let shape = Recursion { argument_count: constructor.fields.len(), member };
        let conclusion = self.derive_motive_app(block, head, constructor.ty, shape)?;
        let mut hypotheses = Vec::new();
        for (&field, recursion) in conclusion.binders.iter().zip(&constructor.fields) {
            if let Some(shape) = *recursion {
                hypotheses.push(self.derive_motive_app(
                    block,
                    field,
                    self.heap[field].ty,
                    shape,
                )?);
            }
        }
        Ok(Case { conclusion, hypotheses })
    }

    /// From `function : Π xs. T' params is`, derives `Π xs. motive' is (function xs)`.
    fn derive_motive_app(
        &mut self,
        block: &Block,
        function: Value,
        mut ty: Value,
        shape: Recursion,
    ) -> Result<MotiveApp> {
        let Recursion { argument_count, member } = shape;
        let mut binders = Vec::new();
        for _ in 0..argument_count {
            binders.extend(self.open_pi_whnf(&mut ty)?);
        }
        let (result, mut arguments) = (self.whnf(ty)?, Args::new());
        self.split_spine(result, &mut arguments)?;
        let indices =
            arguments.get(block.members[member].params.len()..).unwrap_or_default().into();
        let target = self.heap.mk_apps(function, &binders);
        Ok(MotiveApp { binders, member, indices, target })
    }

    /// The level of the motives. It is a new first parameter of `recursor` if the block eliminates
    /// into any sort, and otherwise 0.
    fn check_motive_level(&mut self, schema: &Schema, recursor: &Constant) -> Result<LevelValue> {
        let block = schema.block;
        let is_large = self.has_large_elimination(block);
        let expected = &self.get_constant(block.types.start as u32).level_params;
        self.require_premise(
            !is_large || recursor.level_params.len() == expected.len() + 1,
            Rule::Recursor,
            |this| CheckError::MissingMotiveLevel { name: this.store.label(recursor.name) },
        )?;
        let (motive_params, block_params) = recursor.level_params.split_at(is_large.into());
        self.require_names(
            (Rule::Recursor, recursor.name),
            "the block's level_params",
            block_params,
            expected,
        )?;
        let list = self.levels.intern_parameters(motive_params);
        let level = self.levels.get_list(list).first().copied();
        Ok(level.unwrap_or_else(|| self.levels.mk_numeral(0)))
    }

    /// Each count, flag and list that the recursor of `member` declares is the derived one.
    fn check_recursor_metadata(
        &mut self,
        schema: &Schema,
        member: usize,
        declared: &Recursor,
    ) -> Result<()> {
        let (block, info) = (schema.block, &schema.block.members[member]);
        let source = (Rule::Recursor, self.get_constant(schema.positions[member]).name);
        self.require_names(source, "all", &declared.all, &block.names)?;
        let has_rules = !self.is_lean_438() || self.has_large_elimination(block);
        for (field, declared, expected) in [
            ("params", declared.params as usize, block.params.len()),
            ("indices", declared.indices as usize, info.indices.len()),
            ("motives", declared.motives as usize, block.members.len()),
            ("minors", declared.minors as usize, schema.cases.len()),
            (
                "rule count",
                declared.rules.len(),
                if has_rules { info.constructors.len() } else { 0 },
            ),
        ] {
            self.require_metadata(source, field, declared, expected)?;
        }
        self.require_metadata(source, "k", declared.k, self.has_k_flag(block))?;
        for (rule, constructor) in declared.rules.iter().zip(&info.constructors) {
            let name = self.get_constant(constructor.position).name;
            self.require_names(source, "a rule's constructor", &[rule.constructor], &[name])?;
            self.require_metadata(
                source,
                "a rule's fields",
                rule.fields as usize,
                constructor.fields.len(),
            )?;
        }
        Ok(())
    }

    /// The type is `Π params. Π motives. Π minors. Π indices. Π x. motive indices x`.
    fn check_recursor_type(&mut self, schema: &Schema, member: usize) -> Result<Prefix> {
        let (block, constant) = (schema.block, self.get_constant(schema.positions[member]));
        let (mut ty, _) = self.check_signature(constant)?;
        if let Kind::Recursor(declared) = &constant.kind {
            self.check_recursor_metadata(schema, member, declared)?;
        }
        let level = self.check_motive_level(schema, constant)?;
        let (sort, mut locals) = (self.mk_sort(level), block.params.clone());
        let require_part = |this: &mut Self, is_match, part, index| {
            this.require_premise(is_match, Rule::Recursor, |this| {
                CheckError::RecursorTypeMismatch {
                    name: this.store.label(constant.name),
                    part,
                    index,
                }
            })
        };
        for (index, &param) in block.params.iter().enumerate() {
            let is_match = self.match_pi_whnf(&mut ty, param)?;
            require_part(self, is_match, "parameter", index)?;
        }
        for (index, conclusion) in schema.conclusions.iter().enumerate() {
            let motive = self.open_pi_if(&mut ty, |this, ty| {
                this.match_telescope(ty, &conclusion.binders, sort)
            })?;
            require_part(self, motive.is_some(), "motive", index)?;
            locals.extend(motive);
        }
        let motives = locals[block.params.len()..].to_vec();
        for (index, case) in schema.cases.iter().enumerate() {
            let minor =
                self.open_pi_if(&mut ty, |this, ty| this.match_minor_premise(ty, case, &motives))?;
            require_part(self, minor.is_some(), "minor premise", index)?;
            locals.extend(minor);
        }
        let is_match = self.match_motive_app(ty, &schema.conclusions[member], &motives)?;
        require_part(self, is_match, "the conclusion for motive", member)?;
        Ok(Prefix { locals, level_list: self.levels.intern_parameters(&constant.level_params) })
    }

    /// Opens the Π that `ty` reduces to. Returns its local constant if the domain `is_expected`.
    fn open_pi_if(
        &mut self,
        ty: &mut Value,
        is_expected: impl FnOnce(&mut Self, Value) -> Result<bool>,
    ) -> Result<Option<Value>> {
        let Some(local) = self.open_pi_whnf(ty)? else { return Ok(None) };
        let domain = self.heap[local].ty;
        Ok(is_expected(self, domain)?.then_some(local))
    }

    /// The `B` such that `ty ≡ Π binders. B`.
    fn strip_pis(&mut self, mut ty: Value, binders: &[Value]) -> Result<Option<Value>> {
        for &local in binders {
            if !self.match_pi_whnf(&mut ty, local)? {
                return Ok(None);
            }
        }
        Ok(Some(ty))
    }

    /// `ty ≡ Π binders. result`
    fn match_telescope(&mut self, ty: Value, binders: &[Value], result: Value) -> Result<bool> {
        self.strip_pis(ty, binders)?.map_or(Ok(false), |found| self.is_def_eq(found, result))
    }

    /// `motive indices target`
    fn apply_motive(&mut self, expected: &MotiveApp, motives: &[Value]) -> Result<Value> {
        self.consume_fuel(expected.indices.len())?;
        let family = self.heap.mk_apps(motives[expected.member], &expected.indices);
        Ok(self.heap.mk_app(family, expected.target))
    }

    /// `ty ≡ Π binders. motive indices target`
    fn match_motive_app(
        &mut self,
        ty: Value,
        expected: &MotiveApp,
        motives: &[Value],
    ) -> Result<bool> {
        let result = self.apply_motive(expected, motives)?;
        self.match_telescope(ty, &expected.binders, result)
    }

    /// `ty ≡ Π fields. Π hypotheses. motive indices (c params fields)`
    fn match_minor_premise(&mut self, ty: Value, case: &Case, motives: &[Value]) -> Result<bool> {
        let Some(mut ty) = self.strip_pis(ty, &case.conclusion.binders)? else { return Ok(false) };
        for hypothesis in &case.hypotheses {
            if self
                .open_pi_if(&mut ty, |this, ty| this.match_motive_app(ty, hypothesis, motives))?
                .is_none()
            {
                return Ok(false);
            }
        }
        let result = self.apply_motive(&case.conclusion, motives)?;
        self.is_def_eq(ty, result)
    }
}
