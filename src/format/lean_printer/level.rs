//! Printing sorts and levels.

use super::operators::{APPLICATION, Position};
use super::writer::Writer;
use crate::syntax::{Level, LevelId, NameId, descend};

/// A level as `base + offset`, where `base` is neither a successor nor a numeral.
#[derive(Clone, Copy)]
struct OffsetLevel {
    base: Option<Level>,
    offset: u128,
}

impl Writer<'_, '_> {
    fn split_offset(&mut self, mut id: LevelId) -> OffsetLevel {
        let mut offset = 0;
        loop {
            match self.store.level(id) {
                Level::Succ(predecessor) if self.consume_fuel(1) => id = predecessor,
                Level::Concrete(number) => {
                    return OffsetLevel { base: None, offset: offset + u128::from(number) };
                }
                base => return OffsetLevel { base: Some(base), offset },
            }
            offset += 1;
        }
    }

    pub fn write_sort(&mut self, id: LevelId, position: Position) {
        let (keyword, level) = match self.split_offset(id) {
            OffsetLevel { base: None, offset: 0 } => return self.write_text("Prop"),
            OffsetLevel { base: None, offset: 1 } => return self.write_text("Type"),
            level @ OffsetLevel { offset: 0, .. } => ("Sort ", level),
            OffsetLevel { base, offset } => ("Type ", OffsetLevel { base, offset: offset - 1 }),
        };
        self.write_parenthesized(position.min_precedence > APPLICATION, |writer| {
            writer.write_text(keyword);
            writer.write_offset_level(level, true);
        });
    }

    pub fn write_level(&mut self, id: LevelId, is_operand: bool) {
        let level = self.split_offset(id);
        descend(|| self.write_offset_level(level, is_operand));
    }

    pub fn write_level_name(&mut self, name: NameId) {
        let is_keyword = |keyword: &&str| self.store.find_path(keyword) == Some(name);
        match ["max", "imax"].into_iter().find(is_keyword) {
            Some(keyword) => self.write_text(format_args!("«{keyword}»")),
            None => self.write_name(name),
        }
    }

    fn write_offset_level(&mut self, OffsetLevel { base, offset }: OffsetLevel, is_operand: bool) {
        match base {
            _ if self.is_truncated() => {}
            Some(_) if offset > 0 => self.write_parenthesized(is_operand, |writer| {
                writer.write_offset_level(OffsetLevel { base, offset: 0 }, true);
                writer.write_text(format_args!(" + {offset}"));
            }),
            Some(Level::Var(name)) => self.write_level_name(name),
            Some(level @ (Level::Max(left, right) | Level::IMax(left, right))) => self
                .write_parenthesized(is_operand, |writer| {
                    writer.write_text(if let Level::Max(..) = level { "max " } else { "imax " });
                    writer.write_level(left, true);
                    writer.write_text(' ');
                    writer.write_level(right, true);
                }),
            _ => self.write_text(offset),
        }
    }
}
