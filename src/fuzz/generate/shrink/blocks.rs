//! Edits that remove a part of an inductive block, and update its recursors and all their uses.

use super::editor::{Declarations, Editor};
use crate::fuzz::generate::editable::list_terms_mut;
use crate::syntax::{Constant, Kind, NameId, Recursor, Term, TermId};

/// A constructor of the block at `declaration`, by its index among the block's constructors.
#[derive(Clone, Copy)]
pub struct ConstructorId {
    pub declaration: usize,
    pub name: NameId,
    pub minor_index: usize,
}

impl Editor {
    /// Removes a constructor, with its minor premises and rules in its block and in each nested one.
    pub fn remove_constructor(
        &mut self,
        declarations: &mut Declarations,
        constructor: ConstructorId,
    ) -> Option<()> {
        let block = &mut declarations[constructor.declaration];
        let removed = block.remove(block.iter().position(|other| other.name == constructor.name)?);
        let Kind::Constructor(removed) = removed.kind else { return None };
        for constant in block {
            match &mut constant.kind {
                Kind::Inductive(info) => remove_name(&mut info.constructors, constructor.name),
                Kind::Constructor(info) if info.inductive == removed.inductive => {
                    info.index -= u32::from(info.index > removed.index);
                }
                _ => {}
            }
        }
        (constructor.declaration..declarations.len())
            .try_for_each(|index| self.remove_minors(declarations, index, constructor.name))
    }

    /// Removes the minor premises and the rules for `constructor` from the declaration at `index`.
    fn remove_minors(
        &mut self,
        declarations: &mut Declarations,
        index: usize,
        constructor: NameId,
    ) -> Option<()> {
        let Some((recursor, info)) = find_recursor(&declarations[index]) else { return Some(()) };
        let concludes_constructor = |&(_, ty): &(usize, TermId)| {
            let major = self.split_app(self.split_binders(ty).1).1.pop();
            major.and_then(|major| self.find_head(major)).is_some_and(|head| head.0 == constructor)
        };
        let minors = self.list_minors(recursor, info).into_iter();
        let positions = Vec::from_iter(minors.filter(concludes_constructor).map(|minor| minor.0));
        for constant in &mut declarations[index] {
            if let Kind::Recursor(info) = &mut constant.kind {
                let rules = info.rules.iter().copied();
                info.rules = rules.filter(|rule| rule.constructor != constructor).collect();
            }
        }
        let mut positions = positions.into_iter().rev();
        positions.try_for_each(|position| self.remove_premise(declarations, index, position))
    }

    /// The position and type of each minor premise of `recursor`.
    fn list_minors(&self, recursor: &Constant, info: &Recursor) -> Vec<(usize, TermId)> {
        let binders = self.split_binders(recursor.ty).0.into_iter().enumerate();
        binders
            .skip(info.params as usize + info.motives as usize)
            .take(info.minors as usize)
            .collect()
    }

    /// The recursors of the block at `index`, and the undeclared constants that their rules call. A
    /// block that lacks a recursor, or misnames it, has those.
    fn list_recursor_names(&self, declarations: &Declarations, index: usize) -> Vec<NameId> {
        let recursors = declarations[index].iter().filter(|c| as_recursor(c).is_some());
        let mut names = Vec::from_iter(recursors.clone().map(|constant| constant.name));
        self.store.walk(recursors.flat_map(Constant::terms), |id| {
            if let Term::Const(name, _) = self.store.term(id)
                && self.store.path(name).contains(".rec")
                && declarations.iter().flatten().all(|constant| constant.name != name)
            {
                names.push(name);
            }
        });
        names
    }

    /// Removes the motive or minor premise at `position` from the recursors of the block at `index`.
    fn remove_premise(
        &mut self,
        declarations: &mut Declarations,
        index: usize,
        position: usize,
    ) -> Option<()> {
        let recursors = self.list_recursor_names(declarations, index);
        self.remove_arguments(declarations, &recursors, position);
        for constant in &mut declarations[index] {
            let Kind::Recursor(info) = &mut constant.kind else { continue };
            let is_motive = position < info.params as usize + info.motives as usize;
            let count = if is_motive { &mut info.motives } else { &mut info.minors };
            *count = count.checked_sub(1)?;
            for id in list_terms_mut(constant) {
                *id = self.remove_binder(*id, position, self.hole)?;
            }
        }
        Some(())
    }

    /// Removes a type of the mutual block at `index`, with its constructors and its recursor.
    pub fn remove_type(
        &mut self,
        declarations: &mut Declarations,
        index: usize,
        type_index: usize,
    ) -> Option<()> {
        let name = declarations[index].get(type_index)?.name;
        self.remove_motive(declarations, index, type_index)?;
        declarations[index].retain_mut(|constant| {
            match &mut constant.kind {
                Kind::Inductive(info) => remove_name(&mut info.all, name),
                Kind::Recursor(info) => remove_name(&mut info.all, name),
                Kind::Constructor(info) => return info.inductive != name,
                _ => {}
            }
            constant.name != name
        });
        (!declarations[index].is_empty()).then_some(())
    }

    /// Removes the last auxiliary type of the block at `index`. No field may need it.
    pub fn remove_auxiliary_type(
        &mut self,
        declarations: &mut Declarations,
        index: usize,
    ) -> Option<()> {
        for constant in &mut declarations[index] {
            if let Kind::Inductive(info) = &mut constant.kind {
                info.nested = info.nested.checked_sub(1)?;
            }
        }
        let motive_count = find_recursor(&declarations[index])?.1.motives as usize;
        self.remove_motive(declarations, index, motive_count.checked_sub(1)?)
    }

    /// Removes a motive of the block at `index`, with the minor premises and the recursor that
    /// conclude it.
    fn remove_motive(
        &mut self,
        declarations: &mut Declarations,
        index: usize,
        motive_index: usize,
    ) -> Option<()> {
        let (recursor, info) = find_recursor(&declarations[index])?;
        let motive_position = info.params as usize + motive_index;
        let minors = self.list_minors(recursor, info).into_iter();
        let concludes_motive = |&(depth, ty): &(usize, TermId)| {
            self.find_head_binder(ty, depth) == Some(motive_position)
        };
        let positions = Vec::from_iter(minors.filter(concludes_motive).map(|minor| minor.0));
        declarations[index].retain(|constant| {
            !matches!(constant.kind, Kind::Recursor(_)) || !concludes_motive(&(0, constant.ty))
        });
        let mut positions = positions.into_iter().rev().chain([motive_position]);
        positions.try_for_each(|position| self.remove_premise(declarations, index, position))
    }

    /// The position, from the outermost, of the variable at the head of the body of term `id`,
    /// which is under `depth` binders.
    fn find_head_binder(&self, id: TermId, depth: usize) -> Option<usize> {
        let (binders, body) = self.split_binders(id);
        let Term::Var(index) = self.store.term(self.split_app(body).0) else { return None };
        (depth + binders.len()).checked_sub(index as usize + 1)
    }

    /// Removes a field on which nothing depends, with its hypothesis if it is recursive.
    pub fn remove_field(
        &mut self,
        declarations: &mut Declarations,
        constructor: ConstructorId,
        field: usize,
    ) -> Option<()> {
        let minor_position = find_minor_position(declarations, constructor)?;
        let recursors = self.list_recursor_names(declarations, constructor.declaration);
        let block = &mut declarations[constructor.declaration];
        let hypothesis = self.find_hypothesis(block, constructor.name, field);
        // The binders that the minor premise loses, the last first.
        let positions = &Vec::from_iter(hypothesis.into_iter().chain([field]));
        let constant = block.iter_mut().find(|other| other.name == constructor.name)?;
        let Kind::Constructor(info) = &mut constant.kind else { return None };
        info.fields = info.fields.checked_sub(1)?;
        let (inductive, position) = (info.inductive, info.params as usize + field);
        constant.ty = self.remove_binder(constant.ty, position, self.hole)?;
        self.remove_arguments(declarations, &[constructor.name], position);
        self.rewrite_constants(declarations.iter_mut().flatten(), |editor, original, id| {
            let node = match editor.store.term(id) {
                Term::Proj { structure, field: later, value }
                    if structure == inductive && later as usize > field =>
                {
                    Term::Proj { structure, field: later - 1, value }
                }
                Term::App(function, minor)
                    if editor.is_application_of(original, &recursors, minor_position) =>
                {
                    Term::App(function, editor.remove_binders(minor, positions).unwrap_or(minor))
                }
                node => node,
            };
            editor.store.add(node)
        });
        for recursor in &mut declarations[constructor.declaration] {
            if recursors.contains(&recursor.name) {
                self.remove_recursor_field(recursor, constructor.name, minor_position, positions)?;
            }
        }
        Some(())
    }

    /// The position of the hypothesis for `field` in the minor premise of `constructor`. The rule
    /// passes it as `λ xs. rec … (field xs)`.
    fn find_hypothesis(
        &self,
        block: &[Constant],
        constructor: NameId,
        field: usize,
    ) -> Option<usize> {
        let mut rules = block.iter().filter_map(as_recursor).flat_map(|info| &info.rules);
        let rule = rules.find(|rule| rule.constructor == constructor)?;
        let (field_count, body) = (rule.fields as usize, self.split_binders(rule.rhs).1);
        let is_call_on_field = |&call: &TermId| {
            let (binders, call) = self.split_binders(call);
            let Term::App(_, major) = self.store.term(call) else { return false };
            self.find_head_binder(major, field_count + binders.len()) == Some(field)
        };
        Some(
            field_count
                + self.split_app(body).1.get(field_count..)?.iter().position(is_call_on_field)?,
        )
    }

    /// Term `id` without its binders at `positions`, which decrease.
    fn remove_binders(&mut self, id: TermId, positions: &[usize]) -> Option<TermId> {
        positions.iter().try_fold(id, |id, &position| self.remove_binder(id, position, self.hole))
    }

    /// Removes the binders at `positions` from a minor premise. The last position is a field's.
    fn remove_recursor_field(
        &mut self,
        recursor: &mut Constant,
        constructor: NameId,
        minor_position: usize,
        positions: &[usize],
    ) -> Option<()> {
        for id in list_terms_mut(recursor) {
            *id = self.edit_under_binders(*id, minor_position, |editor, binder| {
                let node = editor.store.term(binder).try_map(|child, binders| match binders {
                    0 => editor.remove_binders(child, positions).ok_or(()),
                    _ => Ok(child),
                });
                Some(editor.store.add(node.ok()?))
            })?;
        }
        let Kind::Recursor(info) = &mut recursor.kind else { return None };
        let prefix_length = info.params as usize + info.motives as usize + info.minors as usize;
        for rule in info.rules.iter_mut().filter(|rule| rule.constructor == constructor) {
            let depth = prefix_length + rule.fields as usize;
            let rhs = self.edit_under_binders(rule.rhs, depth, |editor, body| {
                let (minor, mut arguments) = editor.split_app(body);
                for &position in positions {
                    (position < arguments.len()).then(|| arguments.remove(position))?;
                }
                Some(editor.make_app(minor, &arguments))
            })?;
            rule.rhs = self.remove_binder(rhs, prefix_length + positions.last()?, self.hole)?;
            rule.fields = rule.fields.checked_sub(1)?;
        }
        Some(())
    }
}

fn remove_name(names: &mut Box<[NameId]>, removed: NameId) {
    *names = names.iter().copied().filter(|&name| name != removed).collect();
}

fn as_recursor(constant: &Constant) -> Option<&Recursor> {
    if let Kind::Recursor(info) = &constant.kind { Some(info) } else { None }
}

/// The last recursor of `block`. All have the same parameters, motives and minor premises.
fn find_recursor(block: &[Constant]) -> Option<(&Constant, &Recursor)> {
    block.iter().rev().find_map(|constant| Some((constant, as_recursor(constant)?)))
}

/// The position of the minor premise of `constructor` in the recursors of its block.
fn find_minor_position(declarations: &Declarations, constructor: ConstructorId) -> Option<usize> {
    let (_, info) = find_recursor(&declarations[constructor.declaration])?;
    Some(info.params as usize + info.motives as usize + constructor.minor_index)
}

/// `declarations`, then copies in which the block at `index` has the flags of ever simpler types.
/// The kernels decide which is right.
pub fn list_flag_variants(declarations: Declarations, index: usize) -> Vec<Declarations> {
    let create_variant = |simplicity| {
        let mut variant = declarations.clone();
        for constant in &mut variant[index] {
            match &mut constant.kind {
                Kind::Inductive(info) => {
                    info.reflexive &= simplicity < 1;
                    info.recursive &= simplicity < 2;
                }
                Kind::Recursor(info) if simplicity == 3 => info.k = !info.k,
                _ => {}
            }
        }
        variant
    };
    (0..4).map(create_variant).collect()
}
