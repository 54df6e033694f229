//! Completing an inductive block: its counts, flags and recursors.

use super::flags::{BlockProperties, FamilyProperties, FlagChoice};
use super::recursor::{ConstructorInfo, Elimination, Member, RecursiveField};
use crate::fuzz::generate::builder::{Builder, Locals};
use crate::fuzz::generate::transform::substitute_body;
use crate::syntax::{
    Constant, Constructor, Features, Inductive, Kind, LevelId, NameId, Term, TermId,
};

pub struct Family {
    pub name: NameId,
    pub ty: TermId,
    pub constructors: Vec<(NameId, TermId)>,
}

/// How the recursors of a block are derived. All but `Standard` model a kernel with one bug.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Derivation {
    Standard,
    /// They exceed what a block that eliminates only into `Prop` may state.
    LargeElimination,
    /// They eliminate only into `Prop`.
    SmallElimination,
    /// A field that fails K-Positivity is not recursive. In `Standard` it is, if it ends in a type
    /// that mentions the block.
    ValidOccurrencesOnly,
    /// No field is recursive.
    NoHypotheses,
}

/// Types and constructors.
pub struct Block {
    /// The number of the builder's level variables that are its level parameters.
    pub level_count: usize,
    pub param_count: usize,
    pub families: Vec<Family>,
    pub flags: FlagChoice,
    pub derivation: Derivation,
}

impl Block {
    fn list_names(&self) -> Box<[NameId]> {
        self.families.iter().map(|family| family.name).collect()
    }
}

impl Builder {
    /// A local for each leading Π of `ty`, reduced binder by binder, and the remaining type.
    fn open_pis(&mut self, ty: TermId) -> (Locals, TermId) {
        let (mut locals, mut ty) = (Locals::new(), self.reduce_head(ty));
        while let Term::Pi(domain, body) = self.get_term(ty) {
            let local = self.make_local(domain);
            let body = substitute_body(&mut self.store, body, local);
            ty = self.reduce_head(body);
            locals.push(local);
        }
        (locals, ty)
    }

    /// The type of the constant `name` at `levels` and `params`. It keeps its redexes, as in Lean,
    /// since a kernel may compare a stated recursor with the derived one node for node.
    fn instantiate_signature(
        &mut self,
        name: NameId,
        levels: &[LevelId],
        params: &[TermId],
    ) -> TermId {
        let constant = self.apply_constant(name, levels, &[]);
        let ty = self.infer_type(constant);
        params.iter().fold(ty, |ty, &param| {
            let ty = self.reduce_head(ty);
            let (_, body) = self.split_binder(ty);
            substitute_body(&mut self.store, body, param)
        })
    }

    fn mentions_block(&self, block: &Block, term: TermId) -> bool {
        let (mut found, names) = (false, block.list_names());
        self.store.walk([term], |id| {
            found |= matches!(self.get_term(id), Term::Const(name, _) if names.contains(&name));
        });
        found
    }

    /// The types and constructors, with the counts that need no analysis of the fields.
    fn make_block_constants(&mut self, block: &Block) -> Vec<Constant> {
        let level_params: Box<[_]> = self.level_names[..block.level_count].into();
        let make_constant =
            |name, ty, kind| Constant { name, level_params: level_params.clone(), ty, kind };
        let params = block.param_count as u32;
        let (mut types, mut constructors) = (Vec::new(), Vec::new());
        for family in &block.families {
            let inductive = Inductive {
                features: Features::default(),
                params,
                indices: self.open_pis(family.ty).0.len() as u32 - params,
                all: block.list_names(),
                constructors: family.constructors.iter().map(|constructor| constructor.0).collect(),
                nested: 0,
                recursive: false,
                reflexive: false,
            };
            types.push(make_constant(family.name, family.ty, Kind::Inductive(Box::new(inductive))));
            for (&(name, ty), index) in family.constructors.iter().zip(0..) {
                let fields = self.open_pis(ty).0.len() as u32 - params;
                let info = Constructor { inductive: family.name, index, params, fields };
                constructors.push(make_constant(name, ty, Kind::Constructor(info)));
            }
        }
        types.into_iter().chain(constructors).collect()
    }

    pub fn count_pis(&self, ty: TermId) -> u32 {
        if let Term::Pi(_, body) = self.get_term(ty) { 1 + self.count_pis(body) } else { 0 }
    }

    /// The inductive type at the head of `ty`, with its levels and arguments.
    pub fn find_inductive(&self, ty: TermId) -> Option<(Inductive, Vec<LevelId>, Locals)> {
        let (head, arguments) = self.split_app(ty);
        let Term::Const(name, levels) = self.get_term(head) else { return None };
        let Kind::Inductive(inductive) = &self.find_constant(name)?.kind else { return None };
        Some(((**inductive).clone(), self.store.levels(levels).to_vec(), arguments))
    }

    /// Adds the types `names`, applied to `levels` and `params`, to `members`.
    fn add_members(
        &mut self,
        names: &[NameId],
        levels: &[LevelId],
        params: &[TermId],
        members: &mut Vec<Member>,
    ) {
        for &name in names {
            let head = self.apply_constant(name, levels, params);
            let ty = self.instantiate_signature(name, levels, params);
            members.push(Member { head, indices: self.open_pis(ty).0, constructors: Vec::new() });
        }
    }

    /// The type at the head of `ty` applied to its parameters, and the remaining arguments. `None`
    /// unless that mentions the block.
    fn split_occurrence(&mut self, block: &Block, ty: TermId) -> Option<(TermId, Locals)> {
        let (inductive, _, arguments) = self.find_inductive(ty)?;
        let (params, indices) = arguments.split_at_checked(inductive.params as usize)?;
        let head = self.make_app(self.split_app(ty).0, params);
        self.mentions_block(block, head).then(|| (head, indices.into()))
    }

    /// The index of the member for `head`, which adds auxiliary types if `head` is a new nested
    /// occurrence. A type of the block matches at any parameters and levels.
    fn find_or_add_member(
        &mut self,
        block: &Block,
        head: TermId,
        members: &mut Vec<Member>,
    ) -> Option<usize> {
        let Term::Const(name, _) = self.get_term(self.split_app(head).0) else { return None };
        let find = |members: &[Member]| members.iter().position(|member| member.head == head);
        block.families.iter().position(|family| family.name == name).or(find(members)).or_else(
            || {
                let (inductive, levels, params) = self.find_inductive(head)?;
                self.add_members(&inductive.all, &levels, &params, members);
                find(members)
            },
        )
    }

    /// Adds the auxiliary types for the closed nested occurrences in `id`, in the order of K-Nested.
    fn collect_nested(&mut self, block: &Block, id: TermId, members: &mut Vec<Member>) {
        if let Some((head, _)) = self.split_occurrence(block, id)
            && self.store.loose_range(head) == 0
        {
            self.find_or_add_member(block, head, members);
            return;
        }
        let mut children = Locals::new();
        self.store.children(self.get_term(id), |child, _| children.push(child));
        children.into_iter().for_each(|child| self.collect_nested(block, child, members));
    }

    fn analyze_field(
        &mut self,
        block: &Block,
        field: TermId,
        members: &mut Vec<Member>,
    ) -> Option<RecursiveField> {
        let (binders, result) = self.open_pis(self.get_local_type(field));
        let (head, mut arguments) = self.split_occurrence(block, result)?;
        let is_recursive = match block.derivation {
            Derivation::NoHypotheses => false,
            Derivation::ValidOccurrencesOnly => {
                let domains = binders.iter().map(|&binder| self.get_local_type(binder));
                members.iter().any(|member| member.head == head)
                    && domains.chain(arguments.clone()).all(|id| !self.mentions_block(block, id))
            }
            _ => true,
        };
        let member = is_recursive.then(|| self.find_or_add_member(block, head, members))??;
        arguments.push(self.make_app(field, &binders));
        Some(RecursiveField { binders, member, arguments })
    }

    /// Analyzes the constructor `name` of the member at `index`.
    fn analyze_constructor(
        &mut self,
        block: &Block,
        name: NameId,
        index: usize,
        members: &mut Vec<Member>,
    ) -> ConstructorInfo {
        let (_, levels, params) =
            self.find_inductive(members[index].head).expect("a member is an inductive type");
        let head = self.apply_constant(name, &levels, &params);
        let ty = self.instantiate_signature(name, &levels, &params);
        self.collect_nested(block, ty, members);
        let (fields, result) = self.open_pis(ty);
        let recursive_fields =
            fields.iter().filter_map(|&field| self.analyze_field(block, field, members)).collect();
        let (result_head, indices) =
            self.split_occurrence(block, result).unwrap_or((members[index].head, Locals::new()));
        let result_member = self.find_or_add_member(block, result_head, members).unwrap_or(index);
        let value = self.make_app(head, &fields);
        ConstructorInfo { name, value, fields, result_member, indices, recursive_fields }
    }

    fn collect_members(&mut self, block: &Block, params: &[TermId]) -> Vec<Member> {
        let (mut members, levels) = (Vec::new(), self.make_level_params(block.level_count));
        self.add_members(&block.list_names(), &levels, params, &mut members);
        let mut index = 0;
        while let Some((inductive, ..)) =
            members.get(index).and_then(|member| self.find_inductive(member.head))
        {
            for name in inductive.constructors {
                let info = self.analyze_constructor(block, name, index, &mut members);
                members[index].constructors.push(info);
            }
            index += 1;
        }
        members
    }

    /// The binder types that mention the block, as the stated and auxiliary constructors write them.
    fn list_recursive_types(&self, block: &Block, members: &[Member]) -> Vec<TermId> {
        let auxiliary =
            members[block.families.len()..].iter().flat_map(|member| &member.constructors);
        let fields = auxiliary.flat_map(|constructor| &constructor.fields);
        let mut types: Vec<_> = fields.map(|&field| self.get_local_type(field)).collect();
        for &(_, mut ty) in block.families.iter().flat_map(|family| &family.constructors) {
            while let Term::Pi(domain, body) = self.get_term(ty) {
                types.push(domain);
                ty = body;
            }
        }
        types.retain(|&ty| self.mentions_block(block, ty));
        types
    }

    fn is_proof(&mut self, local: TermId) -> bool {
        let level = self.infer_level(self.get_local_type(local));
        self.is_always_zero(level)
    }

    fn compute_properties(
        &mut self,
        block: &Block,
        level: LevelId,
        members: &[Member],
        is_recursive: bool,
    ) -> BlockProperties {
        let describe_family = |Member { indices, constructors, .. }: &Member| FamilyProperties {
            constructor_count: constructors.len(),
            has_fields: constructors.iter().any(|constructor| !constructor.fields.is_empty()),
            has_indices: !indices.is_empty(),
        };
        let constructors = members.iter().flat_map(|member| &member.constructors);
        let mut fields = constructors.flat_map(|constructor| &constructor.fields);
        let is_always_zero = self.is_always_zero(level);
        BlockProperties {
            families: members[..block.families.len()].iter().map(describe_family).collect(),
            has_one_type: members.len() == 1,
            is_recursive,
            is_always_zero,
            is_never_zero: self.is_never_zero(level),
            needs_impredicative: is_always_zero && !fields.all(|&field| self.is_proof(field)),
        }
    }

    fn choose_elimination(
        &mut self,
        block: &Block,
        level: LevelId,
        members: &[Member],
        features: Features,
    ) -> Elimination {
        let (is_large, has_rules) = match (self.has_flags(), block.derivation) {
            (false, Derivation::LargeElimination) => (true, true),
            (false, Derivation::SmallElimination) => (false, true),
            (false, _) => (self.has_large_elimination(level, members), true),
            (true, Derivation::LargeElimination) => {
                self.rng.choose(&[(true, true), (true, false), (false, true)])
            }
            (true, Derivation::SmallElimination) => (false, features.large_elimination),
            (true, _) => (features.large_elimination, features.large_elimination),
        };
        Elimination { is_large, has_rules }
    }

    /// K-Recursor's condition in an edition without flags.
    fn has_large_elimination(&mut self, level: LevelId, members: &[Member]) -> bool {
        match members {
            _ if self.is_never_zero(level) => true,
            [Member { constructors, .. }] if constructors.len() < 2 => {
                constructors.iter().all(|constructor| {
                    let mut fields = constructor.fields.iter();
                    fields.all(|field| self.is_proof(*field) || constructor.indices.contains(field))
                })
            }
            _ => false,
        }
    }

    pub fn declare_block(&mut self, block: &Block) {
        let constants = self.make_block_constants(block);
        self.declarations.push(constants);
        let (mut params, sort) = self.open_pis(block.families[0].ty);
        params.truncate(block.param_count);
        let Term::Sort(level) = self.get_term(sort) else {
            unreachable!("a family's type ends in a sort")
        };
        let members = self.collect_members(block, &params);
        let recursive_types = self.list_recursive_types(block, &members);
        let reflexive = recursive_types.iter().any(|&ty| matches!(self.get_term(ty), Term::Pi(..)));
        let nested = (members.len() - block.families.len()) as u32;
        let is_recursive = !recursive_types.is_empty();
        let properties = self.compute_properties(block, level, &members, is_recursive);
        let features = match self.has_flags() {
            false => vec![Features::default(); block.families.len()],
            true => self.choose_features(&properties, block.flags),
        };
        // `lean-4.38` does not read `reflexive`, so any value is right.
        let reflexive = reflexive ^ (self.has_flags() && self.rng.draw_one_in(4));
        let elimination = self.choose_elimination(block, level, &members, features[0]);
        let (type_names, member_count) = (block.list_names(), members.len());
        let context = self.make_recursor_context(
            &type_names,
            block.level_count,
            params,
            members,
            elimination,
        );
        let make_recursor = |index: usize| {
            let k = match self.has_flags() {
                false => properties.allows_k(),
                true => features.get(index).is_some_and(|flags| flags.k),
            };
            self.make_recursor(&type_names, &context, index, k)
        };
        let recursors: Vec<_> = (0..member_count).map(make_recursor).collect();
        let constants =
            self.declarations.last_mut().expect("the block's constants were pushed above");
        for (constant, features) in constants.iter_mut().zip(features) {
            if let Kind::Inductive(info) = &mut constant.kind {
                (info.nested, info.recursive) = (nested, is_recursive);
                (info.reflexive, info.features) = (reflexive, features);
            }
        }
        constants.extend(recursors);
    }
}
