//! K-Inductive.
//!
//! The block's parameters are opened once, and every type here is taken at those locals. Each
//! local stays open to the end of the block, so all are distinct.

use super::Result;
use super::block::{Block, ConstructorInfo, FieldId, FieldInfo, InductiveInfo};
use super::checker::{Cache, Checker, Terms};
use super::error::{Subject, TypeError, check_premise};
use super::explain::Locate;
use super::infer::InferMode;
use super::instantiate::Telescope;
use crate::syntax::{Constant, Constructor, Inductive, Kind, LevelId, NameId, Term, TermId};

pub fn as_inductive(constant: &Constant) -> Option<&Inductive> {
    if let Kind::Inductive(declared) = &constant.kind { Some(declared) } else { None }
}

fn as_constructor(constant: &Constant) -> Option<&Constructor> {
    if let Kind::Constructor(declared) = &constant.kind { Some(declared) } else { None }
}

impl<'a> Checker<'a> {
    /// K-Inductive: a block has types, then their constructors in order, then recursors.
    pub fn check_block(&mut self, constants: &'a [Constant]) -> Result<()> {
        // The parameters and motives stay open below, where a free index would capture one.
        for term in constants.iter().flat_map(Constant::terms) {
            if let Some(index) = self.store.loose_range(term).checked_sub(1) {
                return Err(TypeError::UnboundVariable { index }.into()).locate_at(term);
            }
        }
        let (types, rest) = constants.split_at(constants.iter().map_while(as_inductive).count());
        let (constructors, recursors) =
            rest.split_at(rest.iter().map_while(as_constructor).count());
        for constant in recursors {
            check_premise(matches!(constant.kind, Kind::Recursor(_)), || {
                TypeError::MisplacedConstant { name: self.store.label(constant.name) }
            })?;
        }
        let mut block = self.check_types(types, constructors, recursors.len())?;

        self.scope.visible += types.len();
        self.collect_constructors(&mut block, constructors)?;
        self.add_auxiliary_types(&mut block)?;
        for member in 0..block.members.len() {
            let mut infos = std::mem::take(&mut block.members[member].constructors);
            for info in &mut infos {
                self.check_constructor(&mut block, member, info)?;
            }
            block.members[member].constructors = infos;
        }
        self.check_metadata(&mut block, constructors)?;
        if self.is_lean_438() {
            self.check_feature_flags(&block)?;
        }

        self.scope.visible += constructors.len();
        self.scope.reducible = self.scope.visible;
        self.cache = Cache::default();
        self.check_recursors(&block, recursors)
    }

    /// Premises 1 and 2: each type is `Π params. Π indices. Sort l`, with the same level
    /// parameters, parameters and `l`.
    fn check_types(
        &mut self,
        types: &'a [Constant],
        constructors: &[Constant],
        recursor_count: usize,
    ) -> Result<Block<'a>> {
        let first = types.first().ok_or(TypeError::EmptyBlock)?;
        let get_param_count =
            |c| as_inductive(c).map(|t| t.params).or(as_constructor(c).map(|c| c.params));
        for constant in types.iter().chain(constructors) {
            let is_same = constant.level_params == first.level_params;
            check_premise(is_same, || TypeError::LevelParametersDiffer {
                name: self.store.label(constant.name),
            })?;
            let [declared, expected] = [constant, first].map(|c| get_param_count(c).unwrap_or(0));
            self.check_count(constant.name, "numParams", declared, expected as usize)?;
        }
        let levels = self.mk_level_params(&first.level_params);
        let (mut params, mut sort, mut members) = (Terms::new(), None, Vec::new());
        for ty in types {
            self.check_declared_type(ty)?;
            let mut telescope = Telescope::new(ty.ty);
            for index in 0..get_param_count(first).unwrap_or(0) as usize {
                self.consume_parameter(ty.name, &mut telescope, &mut params, index)
                    .locate_at(ty.ty)?;
            }
            let indices = self.open_indices(ty.name, telescope, &mut sort).locate_at(ty.ty)?;
            let head = self.mk_const(ty.name, &levels);
            let family = self.mk_app(head, &params);
            members.push(InductiveInfo {
                family,
                original: family,
                indices,
                constructors: Vec::new(),
            });
        }
        let sort = sort.ok_or(TypeError::EmptyBlock)?;
        let declared_indices = types.iter().map(|ty| ty.name).zip(0..).collect();
        let (auxiliary, occurrences) = Default::default();
        Ok(Block {
            types,
            levels,
            params,
            sort,
            members,
            recursor_count,
            declared_indices,
            auxiliary,
            occurrences,
        })
    }

    /// Consumes parameter `index` of the type of `name`. The first type pushes its local for the
    /// block.
    fn consume_parameter(
        &mut self,
        name: NameId,
        ty: &mut Telescope,
        params: &mut Terms,
        index: usize,
    ) -> Result<()> {
        let domain = self
            .consume_domain(ty)?
            .ok_or_else(|| TypeError::MissingParameter { name: self.store.label(name), index })?;
        if index == params.len() {
            params.push(self.push_local(domain)?);
        }
        let is_same = self.is_def_eq(domain, self.get_local_decl(params[index])?.ty)?;
        check_premise(is_same, || TypeError::ParameterTypeMismatch {
            name: self.store.label(name),
            index,
        })?;
        ty.values.push(params[index]);
        Ok(())
    }

    /// Opens `Π indices. Sort l`, where `l` must equal `sort` if that is known.
    pub fn open_indices(
        &mut self,
        name: NameId,
        mut ty: Telescope,
        sort: &mut Option<LevelId>,
    ) -> Result<Terms> {
        let mut indices = Terms::new();
        while let Some(domain) = self.consume_domain(&mut ty)? {
            let index = self.push_local(domain)?;
            indices.push(index);
            ty.values.push(index);
        }
        let Term::Sort(level) = self.get_term(ty.rest) else {
            return Err(TypeError::ResultNotASort { name: self.store.label(name) }.into());
        };
        let is_same = self.is_level_equiv(level, *sort.get_or_insert(level))?;
        check_premise(is_same, || TypeError::ResultSortMismatch { name: self.store.label(name) })?;
        Ok(indices)
    }

    /// Premise 3, up to the fields: each constructor is well typed and starts with the parameters.
    fn collect_constructors(&mut self, block: &mut Block, constructors: &[Constant]) -> Result<()> {
        let mut previous = 0;
        for constant in constructors {
            self.check_declared_type(constant)?;
            let owner =
                as_constructor(constant).and_then(|c| block.declared_indices.get(&c.inductive));
            previous = *owner.filter(|&&owner| owner >= previous).ok_or_else(|| {
                TypeError::MisplacedConstant { name: self.store.label(constant.name) }
            })?;
            let mut ty = Telescope::new(constant.ty);
            for index in 0..block.params.len() {
                let is_pi = matches!(self.get_term(ty.rest), Term::Pi(..));
                check_premise(is_pi, || TypeError::MissingParameter {
                    name: self.store.label(constant.name),
                    index,
                })
                .locate_at(constant.ty)?;
                self.consume_parameter(constant.name, &mut ty, &mut block.params, index)
                    .locate_at(constant.ty)?;
            }
            let head = self.mk_const(constant.name, &block.levels);
            let (applied, ty) = (self.mk_app(head, &block.params), self.instantiate_rest(&mut ty)?);
            let info = ConstructorInfo::new(constant.name, applied, ty);
            block.members[previous].constructors.push(info);
        }
        Ok(())
    }

    /// Premises 3 and 4: a constructor is written `Π fields. T params indices` for its own `T`,
    /// and each field is positive and in a sort at most `l`.
    fn check_constructor(
        &mut self,
        block: &mut Block,
        member: usize,
        constructor: &mut ConstructorInfo,
    ) -> Result<()> {
        let declared = self.problem.environment.get(constructor.name);
        let location = declared.map_or(constructor.ty, |declared| declared.ty);
        let mut ty = Telescope::new(constructor.ty);
        while let Term::Pi(domain, rest) = self.get_term(ty.rest) {
            let domain = self.instantiate(domain, &mut ty.values)?;
            ty.values.push(self.push_local(domain)?);
            ty.rest = rest;
        }
        let result = self.instantiate_rest(&mut ty)?;
        let Some((_, indices)) =
            self.as_member(block, result)?.filter(|&(found, _)| found == member)
        else {
            let name = self.store.label(constructor.name);
            return Err(TypeError::InvalidConstructorResult { name }.into()).locate_at(location);
        };
        constructor.indices = indices;
        for (field, variable) in ty.values.iter().enumerate() {
            let info = self.check_field(block, (constructor.name, field), variable);
            constructor.fields.push(info.locate_at(location)?);
        }
        Ok(())
    }

    fn check_field(
        &mut self,
        block: &mut Block,
        (name, field): FieldId,
        variable: TermId,
    ) -> Result<FieldInfo> {
        let ty = self.get_local_decl(variable)?.ty;
        let sort = self.infer_sort_level(ty, InferMode::InferOnly, Subject::FieldType)?;
        let may_be_impredicative = !self.is_lean_438() || block.get_features().impredicative;
        let is_in_bounds = (may_be_impredicative && self.is_always_zero(block.sort)?)
            || self.is_level_leq(sort, block.sort)?;
        check_premise(is_in_bounds, || TypeError::FieldSortTooLarge {
            name: self.store.label(name),
            field,
        })?;
        let recursion = self.check_positivity(block, (name, field), ty)?;
        Ok(FieldInfo { variable, is_proof: self.is_always_zero(sort)?, recursion })
    }

    /// Premise 5: the declared metadata of types and constructors equals the derived metadata.
    fn check_metadata(&mut self, block: &mut Block, constructors: &[Constant]) -> Result<()> {
        let fields = block.iter_constructors().flat_map(|constructor| &constructor.fields);
        let mut types = fields
            .map(|field| Ok(self.get_local_decl(field.variable)?.ty))
            .collect::<Result<Vec<_>>>()?;
        for mut rest in constructors.iter().map(|constructor| constructor.ty) {
            for _ in 0..block.params.len() {
                let Term::Pi(param, after) = self.get_term(rest) else { break };
                types.push(param);
                rest = after;
            }
        }
        let (mut recursive, mut reflexive) = (false, false);
        for ty in types {
            if self.has_occurrence(block, ty)? {
                recursive = true;
                reflexive |= matches!(self.get_term(ty), Term::Pi(..));
            }
        }
        let mut constructors = constructors.iter().map_while(as_constructor);
        for (constant, member) in block.types.iter().zip(&block.members) {
            let (name, Some(declared)) = (constant.name, as_inductive(constant)) else { continue };
            let names = member.constructors.iter().map(|constructor| &constructor.name);
            for (key, matches) in [
                ("all", block.has_type_names(&declared.all)),
                ("ctors", names.eq(&declared.constructors)),
            ] {
                check_premise(matches, || TypeError::InductiveListMismatch {
                    name: self.store.label(name),
                    key,
                })?;
            }
            self.check_count(name, "numIndices", declared.indices, member.indices.len())?;
            self.check_count(name, "numNested", declared.nested, block.auxiliary.len())?;
            for (key, declared, expected) in [
                ("isRec", declared.recursive, recursive),
                ("isReflexive", declared.reflexive, reflexive),
            ] {
                let is_read = key == "isRec" || !self.is_lean_438();
                check_premise(!is_read || declared == expected, || {
                    TypeError::InductiveFlagMismatch { name: self.store.label(name), key, declared }
                })?;
            }
            for ((index, info), declared) in
                member.constructors.iter().enumerate().zip(&mut constructors)
            {
                self.check_count(info.name, "cidx", declared.index, index)?;
                self.check_count(info.name, "numFields", declared.fields, info.fields.len())?;
            }
        }
        Ok(())
    }

    /// `key` is the name that an export gives the count.
    fn check_count(
        &self,
        name: NameId,
        key: &'static str,
        declared: u32,
        expected: usize,
    ) -> Result<()> {
        check_premise(declared as usize == expected, || TypeError::InductiveCountMismatch {
            name: self.store.label(name),
            key,
            declared,
            expected,
        })
    }
}
