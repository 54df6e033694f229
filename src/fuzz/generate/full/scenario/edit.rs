//! The `edit` statement.

use super::interpreter::Interpreter;
use super::text::split_word;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::editable::list_terms_mut;
use crate::fuzz::generate::full::stated::Change;
use crate::syntax::{Constant, Kind, Level, NameId, TermId};

impl Interpreter<'_> {
    /// Runs `edit NAME KEY ARGUMENT` on the last constant of that name.
    pub fn edit_constant(&mut self, text: &str) {
        let (path, text) = split_word(text);
        let (key, argument) = split_word(text);
        let (mut index, offset) = self.builder.locate_constant(path);
        let term = matches!(key, "type" | "rule").then(|| {
            let (term, old_length) = (self.parse_text(argument), self.builder.declarations.len());
            let term = self.complete_term(term);
            // The declarations that `term` added must precede the edited one.
            let added_count = self.builder.declarations.len() - old_length;
            self.builder.declarations[index..].rotate_right(added_count);
            index += added_count;
            term
        });
        let builder = &mut *self.builder;
        let mut constant = builder.declarations[index][offset].clone();
        match key {
            "remove" => {
                builder.declarations[index].remove(offset);
                builder.declarations.retain(|block| !block.is_empty());
            }
            "copy" => {
                constant.name = builder.store.add_path(argument);
                builder.declarations[index].push(constant);
            }
            _ => {
                builder.apply_edit(&mut constant, key, argument, term);
                builder.declarations[index][offset] = constant;
            }
        }
    }
}

impl Builder {
    /// The index of the last declaration with a constant `path`, and that constant's offset in it.
    fn locate_constant(&mut self, path: &str) -> (usize, usize) {
        let name = self.store.add_path(path);
        let find_position = |(index, block): (usize, &Vec<Constant>)| {
            Some((index, block.iter().position(|constant| constant.name == name)?))
        };
        let position = self.declarations.iter().enumerate().rev().find_map(find_position);
        position.unwrap_or_else(|| panic!("`{path}` is not declared"))
    }

    fn parse_names(&mut self, text: &str) -> Box<[NameId]> {
        text.split_whitespace().map(|name| self.store.add_path(name)).collect()
    }

    /// `term` is the parsed `argument`, if `key` takes a term.
    fn apply_edit(
        &mut self,
        constant: &mut Constant,
        key: &str,
        argument: &str,
        term: Option<TermId>,
    ) {
        match (key, term, &mut constant.kind) {
            ("name", ..) => constant.name = self.store.add_path(argument),
            ("levels", ..) => constant.level_params = self.parse_names(argument),
            ("rename-levels", ..) => self.rename_level_params(constant, argument),
            ("type", Some(ty), _) => constant.ty = ty,
            ("rule", Some(rhs), Kind::Recursor(info)) => {
                info.rules.last_mut().expect("the recursor has a rule").rhs = rhs
            }
            _ => {
                let change = match argument {
                    "grow" => Change::Grow,
                    "shrink" => Change::Shrink,
                    "reorder" => Change::Reorder,
                    _ => self.rng.choose(&Change::ALL),
                };
                self.corrupt_constant(constant, key, change);
            }
        }
    }

    /// Renames the level parameters of `constant` to the words of `text`, in its terms too.
    fn rename_level_params(&mut self, constant: &mut Constant, text: &str) {
        let names = self.parse_names(text);
        let levels: Vec<_> = names.iter().map(|&name| self.add_level(Level::Var(name))).collect();
        let old_names = std::mem::replace(&mut constant.level_params, names);
        for term in list_terms_mut(constant) {
            *term = self.instantiate_levels(*term, &old_names, &levels);
        }
    }
}
