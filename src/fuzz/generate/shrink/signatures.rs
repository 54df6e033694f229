//! Edits that change a declaration together with all its uses.

use super::editor::{Declarations, Editor};
use crate::fuzz::generate::editable::list_terms_mut;
use crate::syntax::{Constant, Kind, Level, NameId, Term, TermId};

impl Editor {
    /// Replaces each use of the constant at `index` by `value`, and reduces the new redexes.
    pub fn inline_constant(
        &mut self,
        declarations: &mut Declarations,
        index: usize,
        value: TermId,
    ) -> Option<()> {
        let inlined = declarations[index][0].clone();
        let value = self.require_small(value)?;
        self.rewrite_constants(declarations.iter_mut().flatten(), |editor, original, id| {
            match editor.store.term(id) {
                _ if editor.find_head(original).is_none_or(|head| head.0 != inlined.name) => id,
                Term::Const(_, levels) => {
                    let levels = editor.store.levels(levels).to_vec();
                    editor.instantiate_levels(value, &inlined.level_params, &levels)
                }
                Term::App(function, argument) => match editor.store.term(function) {
                    Term::Lam(_, body) => editor.substitute_body(body, argument).unwrap_or(id),
                    _ => id,
                },
                _ => id,
            }
        });
        Some(())
    }

    /// Replaces the level parameter `param` of the declaration at `index` by `numeral`.
    pub fn remove_level_param(
        &mut self,
        declarations: &mut Declarations,
        index: usize,
        (param, numeral): (NameId, u64),
    ) -> Option<()> {
        let mut positions = Vec::new();
        for constant in &declarations[index] {
            positions
                .push((constant.name, constant.level_params.iter().position(|&p| p == param)?));
        }
        self.rewrite_constants(declarations.iter_mut().flatten(), |editor, _, id| {
            let Term::Const(name, levels) = editor.store.term(id) else { return id };
            let Some(&(_, position)) = positions.iter().find(|p| p.0 == name) else { return id };
            let mut levels = editor.store.levels(levels).to_vec();
            if position < levels.len() {
                levels.remove(position);
            }
            let levels = editor.store.add_levels(&levels);
            editor.store.add(Term::Const(name, levels))
        });
        let level = self.store.add_level(Level::Concrete(numeral));
        let block_param_count = declarations[index][0].level_params.len();
        for constant in &mut declarations[index] {
            let mut params = constant.level_params.to_vec();
            let (mut names, mut levels) = (vec![param], vec![level]);
            let has_motive_level = params.len() > block_param_count;
            params.retain(|&other| other != param);
            // Lean names a motive's level by the first of `u`, `u_1`, … that the block lacks, and
            // other kernels compare that name.
            if has_motive_level && self.precedes_level_name(param, params[0]) {
                names.push(std::mem::replace(&mut params[0], param));
                levels.push(self.store.add_level(Level::Var(param)));
            }
            constant.level_params = params.into();
            list_terms_mut(constant)
                .for_each(|id| *id = self.instantiate_levels(*id, &names, &levels));
        }
        Some(())
    }

    fn precedes_level_name(&self, first: NameId, second: NameId) -> bool {
        let parse_suffix = |name| match &*self.store.path(name) {
            "u" => Some(0u32),
            path => path.strip_prefix("u_")?.parse().ok(),
        };
        parse_suffix(first).zip(parse_suffix(second)).is_some_and(|(first, second)| first < second)
    }

    /// Removes the parameter at `position` from each constant of the declaration at `index`. If
    /// some use passes a closed term for it, that term replaces it.
    pub fn remove_param(
        &mut self,
        declarations: &mut Declarations,
        index: usize,
        position: usize,
    ) -> Option<()> {
        let names = Vec::from_iter(declarations[index].iter().map(|constant| constant.name));
        let mut value = None;
        self.store.walk(declarations.iter().flatten().flat_map(Constant::terms), |id| {
            if let Term::App(_, argument) = self.store.term(id)
                && self.store.loose_range(argument) == 0
                && self.is_application_of(id, &names, position)
            {
                value = Some(argument);
            }
        });
        self.remove_arguments(declarations, &names, position);
        for constant in &mut declarations[index] {
            for id in list_terms_mut(constant) {
                *id = self.remove_binder(*id, position, value.unwrap_or(self.hole))?;
            }
            let count = match &mut constant.kind {
                Kind::Inductive(info) => &mut info.params,
                Kind::Constructor(info) => &mut info.params,
                Kind::Recursor(info) => &mut info.params,
                _ => continue,
            };
            *count = count.checked_sub(1)?;
        }
        Some(())
    }

    /// Whether term `id` applies one of `names` to arguments of which the last is at `position`.
    pub(super) fn is_application_of(&self, id: TermId, names: &[NameId], position: usize) -> bool {
        self.find_head(id)
            .is_some_and(|(name, count)| count == position + 1 && names.contains(&name))
    }

    pub(super) fn remove_arguments(
        &mut self,
        declarations: &mut Declarations,
        names: &[NameId],
        position: usize,
    ) {
        self.rewrite_constants(declarations.iter_mut().flatten(), |editor, original, id| {
            match editor.store.term(id) {
                Term::App(function, _) if editor.is_application_of(original, names, position) => {
                    function
                }
                _ => id,
            }
        });
    }
}
