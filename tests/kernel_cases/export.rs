//! Translates declarations in notation to a Lean export, in which each has a verdict of its own.

use serde_json::{Value, json};

use crate::common::{Sandbox, as_array, format_ndjson};

pub fn format_export(declarations: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write_file("input", format!("{declarations} claim Prop : Sort 1"));
    let output = sandbox.run_verum("show input --format json").assert_exit_code(0).parse_json();
    let certificate = output.get("certificates").map_or(&output, |all| &all[0]);
    let header = json!({"meta": {"format": {"version": "3.1.0"}, "lean": {"version": "4.33.0"}}});
    let mut writer =
        ExportWriter { shared: &certificate["shared"], lines: vec![header], names: Vec::new() };
    for declaration in as_array(&certificate["declarations"]) {
        writer.write_declaration(declaration);
    }
    format_ndjson(&writer.lines)
}

struct ExportWriter<'a> {
    shared: &'a Value,
    /// The id of a name, level or term is the index of its line.
    lines: Vec<Value>,
    names: Vec<(String, usize)>,
}

fn get_variant(node: &Value) -> (&str, &Value) {
    node.as_object().unwrap().iter().map(|(tag, body)| (&**tag, body)).next().unwrap()
}

fn get_items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

impl ExportWriter<'_> {
    fn write_node(&mut self, id_key: &str, tag: &str, body: Value) -> usize {
        self.lines.push(json!({id_key: self.lines.len(), tag: body}));
        self.lines.len() - 1
    }

    fn write_name(&mut self, path: &str) -> usize {
        if let Some(&(_, id)) = self.names.iter().find(|(known, _)| known == path) {
            return id;
        }
        let (prefix, last) = path
            .rsplit_once('.')
            .map_or((0, path), |(prefix, last)| (self.write_name(prefix), last));
        let id = self.write_node("in", "str", json!({"pre": prefix, "str": last}));
        self.names.push((path.to_owned(), id));
        id
    }

    fn write_names(&mut self, names: &Value) -> Value {
        get_items(names).iter().map(|name| self.write_name(name.as_str().unwrap())).collect()
    }

    fn write_level(&mut self, level: &Value) -> usize {
        if let Some(number) = level.as_u64() {
            return (0..number).fold(0, |operand, _| self.write_node("il", "succ", json!(operand)));
        }
        let (tag, id) = match get_variant(level) {
            ("Concrete", number) => return self.write_level(number),
            ("Var", name) => ("param", self.write_name(name.as_str().unwrap())),
            ("Succ", operand) => ("succ", self.write_level(operand)),
            _ => panic!("unsupported level {level}"),
        };
        self.write_node("il", tag, json!(id))
    }

    fn write_term(&mut self, term: &Value) -> usize {
        let (tag, body) = match get_variant(term) {
            ("Shared", index) => {
                return self.write_term(&self.shared[index.as_u64().unwrap() as usize]);
            }
            ("Var", index) => ("bvar", index.clone()),
            ("Nat", digits) => ("natVal", digits.clone()),
            ("Sort", level) => ("sort", json!(self.write_level(level))),
            ("Universe", level) => ("sort", json!(self.write_level(&json!({"Succ": level})))),
            ("Const", constant) => {
                let name =
                    self.write_name(constant.get("name").unwrap_or(constant).as_str().unwrap());
                let levels = get_items(&constant["levels"]).iter();
                let levels: Value = levels.map(|level| self.write_level(level)).collect();
                ("const", json!({"name": name, "us": levels}))
            }
            ("App", pair) => {
                ("app", json!({"fn": self.write_term(&pair[0]), "arg": self.write_term(&pair[1])}))
            }
            (binder @ ("Pi" | "Lam"), pair) => {
                let [ty, body] = [0, 1].map(|index| self.write_term(&pair[index]));
                let tag = if binder == "Pi" { "forallE" } else { "lam" };
                (tag, json!({"name": 0, "binderInfo": "default", "type": ty, "body": body}))
            }
            _ => panic!("unsupported term {term}"),
        };
        self.write_node("ie", tag, body)
    }

    /// The fields of every constant, and `fields`: pairs of a key in the export and in `constant`.
    fn write_constant(&mut self, constant: &Value, fields: &[(&str, &str)]) -> Value {
        let mut record = json!({"isUnsafe": false});
        let common = [("name", "name"), ("levelParams", "levels"), ("type", "type")];
        for &(target, source) in common.iter().chain(fields) {
            let value = &constant[source];
            record[target] = match source {
                "name" | "inductive" => json!(self.write_name(value.as_str().unwrap())),
                "levels" | "all" | "constructors" => self.write_names(value),
                "type" | "value" => json!(self.write_term(value)),
                "recursive" | "reflexive" | "k" => json!(value == true),
                "rules" => get_items(value).iter().map(|rule| self.write_rule(rule)).collect(),
                _ => json!(value.as_u64().unwrap_or(0)),
            };
        }
        record
    }

    fn write_rule(&mut self, rule: &Value) -> Value {
        json!({
            "ctor": self.write_name(rule["constructor"].as_str().unwrap()),
            "nfields": rule["fields"].as_u64().unwrap_or(0),
            "rhs": self.write_term(&rule["rhs"]),
        })
    }

    fn write_declaration(&mut self, declaration: &Value) {
        let line = match get_variant(declaration) {
            ("Inductive", block) => json!({"inductive": self.write_block(block)}),
            ("Definition", constant) => {
                let mut record =
                    self.write_constant(constant, &[("value", "value"), ("all", "all")]);
                (record["hints"], record["safety"]) = (json!({"regular": 1}), json!("safe"));
                json!({"def": record})
            }
            ("Theorem", constant) => {
                json!({"thm": self.write_constant(constant, &[("value", "value"), ("all", "all")])})
            }
            _ => panic!("unsupported declaration {declaration}"),
        };
        self.lines.push(line);
    }

    fn write_block(&mut self, block: &Value) -> Value {
        let mut write_all = |key: &str, fields: &[(&str, &str)]| -> Value {
            let fields = [fields, &[("numParams", "params")]].concat();
            get_items(&block[key])
                .iter()
                .map(|constant| self.write_constant(constant, &fields))
                .collect()
        };
        json!({
            "types": write_all("types", &[
                ("all", "all"), ("numIndices", "indices"), ("ctors", "constructors"),
                ("numNested", "nested"), ("isRec", "recursive"), ("isReflexive", "reflexive"),
            ]),
            "ctors": write_all("constructors", &[
                ("induct", "inductive"), ("cidx", "index"), ("numFields", "fields"),
            ]),
            "recs": write_all("recursors", &[
                ("all", "all"), ("numIndices", "indices"), ("numMotives", "motives"),
                ("numMinors", "minors"), ("k", "k"), ("rules", "rules"),
            ]),
        })
    }
}
