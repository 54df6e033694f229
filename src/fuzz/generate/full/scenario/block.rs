//! The `inductive` statement.

use super::interpreter::Interpreter;
use super::text::{split_once_outside, split_outside, split_word};
use crate::fuzz::generate::full::block::{Block, Derivation, Family};
use crate::fuzz::generate::full::flags::FlagChoice;
use crate::syntax::{Constant, Features, Kind, NameId, TermId};

/// `NAME.{LEVELS} BINDERS : TYPE`.
struct Signature<'a> {
    name: &'a str,
    level_count: usize,
    binders: &'a str,
    ty: &'a str,
}

impl<'a> Signature<'a> {
    fn parse(text: &'a str) -> Self {
        let (header, ty) =
            split_once_outside(text, ':').unwrap_or_else(|| panic!("`{text}` has no type"));
        let (name, rest) = header.split_at(header.find(['{', ' ']).unwrap_or(header.len()));
        let (level_count, binders) =
            match rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
                Some((levels, binders)) => (levels.split(',').count(), binders),
                None => (0, rest),
            };
        Signature { name: name.trim_end_matches('.'), level_count, binders: binders.trim(), ty }
    }
}

fn split_nonempty(text: &str, separator: char) -> Vec<&str> {
    split_outside(text, separator).into_iter().filter(|part| !part.is_empty()).collect()
}

/// The name of each type of the block `text`, or the name of the definition `text`.
pub fn list_type_names(text: &str) -> Vec<String> {
    split_nonempty(text, '&').into_iter().map(|text| Signature::parse(text).name.into()).collect()
}

fn parse_features(text: &str) -> Features {
    Features::from_array(Features::KEYS.map(|key| text.split_whitespace().any(|word| word == key)))
}

/// Applies one option that follows `with`.
fn apply_option(block: &mut Block, option: &str) {
    match split_word(option) {
        ("large", _) => block.derivation = Derivation::LargeElimination,
        ("small", _) => block.derivation = Derivation::SmallElimination,
        ("strict", _) => block.derivation = Derivation::ValidOccurrencesOnly,
        ("no-hypotheses", _) => block.derivation = Derivation::NoHypotheses,
        ("random-flags", _) => block.flags = FlagChoice::Random,
        ("flags", text) => {
            let (first, others) = text.split_once('/').unwrap_or((text, text));
            block.flags = FlagChoice::Stated([first, others].map(parse_features));
        }
        _ => unreachable!("`{option}` is not an option of a block"),
    }
}

impl Interpreter<'_> {
    /// The type of `signature`, under its own binders or else under `default_binders`.
    fn build_type(&mut self, signature: &Signature, default_binders: &str) -> TermId {
        let ty = match (signature.binders, default_binders) {
            ("", "") => self.parse_text(signature.ty),
            ("", binders) | (binders, _) => {
                self.parse_text(&format!("Π {binders}, {}", signature.ty))
            }
        };
        self.complete_term(ty)
    }

    fn build_constructor(&mut self, family: NameId, text: &str, binders: &str) -> (NameId, TermId) {
        let (signature, store) = (Signature::parse(text), &mut self.builder.store);
        let name = match signature.name.strip_prefix('@') {
            Some(path) => store.add_path(path),
            None => store.add_component(Some(family), signature.name),
        };
        (name, self.build_type(&signature, binders))
    }

    pub fn declare_block(&mut self, text: &str) {
        let (text, options) = text.split_once(" with").unwrap_or((text, ""));
        let parts: Vec<_> =
            split_nonempty(text, '&').into_iter().map(|text| split_nonempty(text, '|')).collect();
        let Signature { level_count, binders, .. } = Signature::parse(parts[0][0]);
        let mut families = Vec::new();
        for signature in parts.iter().map(|part| Signature::parse(part[0])) {
            self.builder.reserve_prelude_name(signature.name);
            let (name, ty) =
                (self.builder.store.add_path(signature.name), self.build_type(&signature, binders));
            families.push(Family { name, ty, constructors: Vec::new() });
        }
        // A marker in a constructor needs the block's types in scope.
        let level_params: Box<[_]> = self.builder.level_names[..level_count].into();
        let make_axiom = |&Family { name, ty, .. }: &Family| Constant {
            name,
            level_params: level_params.clone(),
            ty,
            kind: Kind::Axiom,
        };
        let axioms_index = self.builder.declarations.len();
        self.builder.declarations.push(families.iter().map(make_axiom).collect());
        for (family, part) in families.iter_mut().zip(&parts) {
            let build = |text: &&str| self.build_constructor(family.name, text, binders);
            family.constructors = part[1..].iter().map(build).collect();
        }
        self.builder.declarations.remove(axioms_index);
        let telescope = self.parse_text(&format!("Π (_ : Prop) {binders}, Prop"));
        let param_count = self.builder.count_pis(telescope) as usize - 1;
        let (flags, derivation) = (FlagChoice::All, Derivation::Standard);
        let mut block = Block { level_count, param_count, families, flags, derivation };
        split_nonempty(options, ',').into_iter().for_each(|text| apply_option(&mut block, text));
        self.builder.declare_block(&block);
    }
}
