//! Writing declarations.

use super::write::Writer;
use crate::syntax::{Constant, Features, Kind, NameId};

impl Writer<'_> {
    fn write_names(&mut self, key: &str, names: &[NameId]) {
        self.write_key(key).write_array(names.iter().copied(), Self::write_name);
    }

    pub fn write_declaration(&mut self, constants: &[Constant]) {
        let get_key = |constant: &Constant| match constant.kind {
            Kind::Axiom => "Axiom",
            Kind::Definition(..) => "Definition",
            Kind::Theorem(_) => "Theorem",
            Kind::Opaque(_) => "Opaque",
            Kind::Quotient(_) => "Quotient",
            Kind::Inductive(_) => "types",
            Kind::Constructor(_) => "constructors",
            Kind::Recursor(_) => "recursors",
        };
        let parts = ["types", "constructors", "recursors"];
        self.write_object(|writer| match constants {
            [single] if !parts.contains(&get_key(single)) => {
                writer.write_key(get_key(single)).write_constant(single)
            }
            _ => writer.write_key("Inductive").write_object(|writer| {
                for part in parts {
                    writer.write_key(part).write_array(
                        constants.iter().filter(|constant| get_key(constant) == part),
                        Self::write_constant,
                    );
                }
            }),
        });
    }

    fn write_constant(&mut self, constant: &Constant) {
        self.write_object(|writer| {
            writer.write_key("name").write_name(constant.name);
            if !constant.level_params.is_empty() {
                writer.write_names("levels", &constant.level_params);
            }
            writer.write_key("type").write_term(constant.ty);
            if let Some(value) = constant.value() {
                writer.write_key("value").write_term(value);
            }
            writer.write_kind(&constant.kind);
        });
    }

    fn write_kind(&mut self, kind: &Kind) {
        match kind {
            Kind::Axiom | Kind::Theorem(_) | Kind::Opaque(_) => {}
            Kind::Definition(_, hint) => self.write_key("hint").write_json(hint),
            Kind::Quotient(part) => self.write_key("part").write_json(part),
            Kind::Inductive(info) => {
                self.write_non_default(&[
                    ("params", info.params),
                    ("indices", info.indices),
                    ("nested", info.nested),
                ]);
                self.write_non_default(&[
                    ("recursive", info.recursive),
                    ("reflexive", info.reflexive),
                ]);
                let flags = Features::KEYS.into_iter().zip(info.features.to_array());
                self.write_non_default(&flags.collect::<Vec<_>>());
                self.write_names("all", &info.all);
                self.write_names("constructors", &info.constructors);
            }
            Kind::Constructor(info) => {
                self.write_key("inductive").write_name(info.inductive);
                self.write_non_default(&[
                    ("index", info.index),
                    ("params", info.params),
                    ("fields", info.fields),
                ]);
            }
            Kind::Recursor(info) => {
                self.write_names("all", &info.all);
                self.write_non_default(&[("params", info.params), ("indices", info.indices)]);
                self.write_non_default(&[("motives", info.motives), ("minors", info.minors)]);
                self.write_non_default(&[("k", info.k)]);
                self.write_key("rules").write_array(&info.rules, |writer, rule| {
                    writer.write_object(|writer| {
                        writer.write_key("constructor").write_name(rule.constructor);
                        writer.write_non_default(&[("fields", rule.fields)]);
                        writer.write_key("rhs").write_term(rule.rhs);
                    });
                });
            }
        }
    }
}
