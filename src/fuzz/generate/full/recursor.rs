//! The recursors of an inductive block.

use crate::fuzz::generate::builder::{Builder, Locals};
use crate::syntax::{Constant, Kind, Level, NameId, Recursor, RecursorRule, Term, TermId};

/// A type of the block, or an auxiliary one, applied to its parameters.
pub struct Member {
    pub head: TermId,
    pub indices: Locals,
    pub constructors: Vec<ConstructorInfo>,
}

pub struct ConstructorInfo {
    pub name: NameId,
    /// The constructor applied to its parameters and fields.
    pub value: TermId,
    pub fields: Locals,
    /// The index of the member in its result type. In a valid block that is its own.
    pub result_member: usize,
    pub indices: Locals,
    pub recursive_fields: Vec<RecursiveField>,
}

/// A recursive field `Π binders. member indices`.
pub struct RecursiveField {
    pub binders: Locals,
    pub member: usize,
    /// The indices, then the field applied to the binders.
    pub arguments: Locals,
}

/// What the recursors of a block state.
#[derive(Clone, Copy)]
pub struct Elimination {
    pub is_large: bool,
    pub has_rules: bool,
}

/// The data that the recursors of a block share.
pub struct RecursorContext {
    params: Locals,
    members: Vec<Member>,
    names: Vec<NameId>,
    level_params: Box<[NameId]>,
    motives: Locals,
    minors: Locals,
    has_rules: bool,
}

impl Builder {
    pub fn make_recursor_context(
        &mut self,
        type_names: &[NameId],
        level_count: usize,
        params: Locals,
        members: Vec<Member>,
        Elimination { is_large, has_rules }: Elimination,
    ) -> RecursorContext {
        // Lean's name for it. A kernel may compare the recursors without renaming.
        let motive_level = self.store.add_path(if level_count == 0 { "u" } else { "u_1" });
        let level =
            self.add_level(if is_large { Level::Var(motive_level) } else { Level::Concrete(0) });
        let sort = self.make_sort(level);
        let mut make_motive = |Member { head, indices, .. }: &Member| {
            let major = self.make_app(*head, indices);
            let ty = self.make_pi(major, sort);
            let ty = self.bind_locals(Term::Pi, indices, ty);
            self.make_local(ty)
        };
        let motives: Locals = members.iter().map(&mut make_motive).collect();
        let mut minors = Locals::new();
        for member in &members {
            for constructor in &member.constructors {
                let family =
                    self.make_app(motives[constructor.result_member], &constructor.indices);
                let mut ty = self.make_app(family, &[constructor.value]);
                for field in constructor.recursive_fields.iter().rev() {
                    let result = self.make_app(motives[field.member], &field.arguments);
                    let hypothesis = self.bind_locals(Term::Pi, &field.binders, result);
                    ty = self.make_pi(hypothesis, ty);
                }
                let ty = self.bind_locals(Term::Pi, &constructor.fields, ty);
                minors.push(self.make_local(ty));
            }
        }
        let make_name = |index: usize| match index.checked_sub(type_names.len()) {
            None => self.store.add_component(Some(type_names[index]), "rec"),
            Some(n) => self.store.add_component(Some(type_names[0]), &format!("rec_{}", n + 1)),
        };
        let names = (0..members.len()).map(make_name).collect();
        let block_levels = self.level_names[..level_count].iter().copied();
        let level_params =
            is_large.then_some(motive_level).into_iter().chain(block_levels).collect();
        RecursorContext { params, members, names, level_params, motives, minors, has_rules }
    }

    pub fn make_recursor(
        &mut self,
        type_names: &[NameId],
        context: &RecursorContext,
        index: usize,
        k: bool,
    ) -> Constant {
        let RecursorContext { params, members, names, level_params, motives, minors, has_rules } =
            context;
        let prefix = [&params[..], motives, minors].concat();
        let levels: Vec<_> =
            level_params.iter().map(|&name| self.add_level(Level::Var(name))).collect();
        let Member { head, indices, constructors } = &members[index];
        let first_minor: usize =
            members[..index].iter().map(|member| member.constructors.len()).sum();
        let make_rule = |(constructor, &minor): (&ConstructorInfo, _)| {
            let mut body = self.make_app(minor, &constructor.fields);
            for field in &constructor.recursive_fields {
                let arguments = [&prefix[..], &field.arguments].concat();
                let result = self.apply_constant(names[field.member], &levels, &arguments);
                let hypothesis = self.bind_locals(Term::Lam, &field.binders, result);
                body = self.make_app(body, &[hypothesis]);
            }
            let rhs =
                self.bind_locals(Term::Lam, &[&prefix[..], &constructor.fields].concat(), body);
            RecursorRule {
                constructor: constructor.name,
                fields: constructor.fields.len() as u32,
                rhs,
            }
        };
        let rules = constructors.iter().zip(&minors[first_minor..]);
        let rules = rules.filter(|_| *has_rules).map(make_rule).collect();
        let major = self.make_app(*head, indices);
        let indices_and_major = [&indices[..], &[self.make_local(major)]].concat();
        let result = self.make_app(motives[index], &indices_and_major);
        let ty = self.bind_locals(Term::Pi, &[prefix, indices_and_major].concat(), result);
        let [params, indices, motives, minors] =
            [params, indices, motives, minors].map(|list| list.len() as u32);
        let all = type_names.into();
        let recursor = Recursor { all, params, indices, motives, minors, k, rules };
        Constant {
            name: names[index],
            level_params: level_params.clone(),
            ty,
            kind: Kind::Recursor(Box::new(recursor)),
        }
    }
}
