//! Writing a compiled module in the layout of Lean 4.33, without Lean. The tests use this too.

use std::collections::HashMap;
use std::path::Path;

const BASE_ADDRESS: u64 = 1 << 40;
const ROOT_OFFSET: usize = 88;
/// The scalar 0: `Name.anonymous`, `Level.zero` or `List.nil`.
const ZERO: u64 = 1;
/// The hash that Lean caches in a name or an expression. The reader ignores it.
const HASH: [u8; 8] = [0; 8];

/// The address of a `Lean.Expr`.
#[derive(Clone, Copy)]
pub struct Expr(u64);

pub enum Body {
    Axiom,
    Definition(Expr),
    UnsafeDefinition(Expr),
    Theorem(Expr),
}

pub struct ModuleWriter {
    bytes: Vec<u8>,
    names: HashMap<String, u64>,
    constant_terms: HashMap<String, Expr>,
    /// The name and the `ConstantInfo` of each.
    constants: Vec<(u64, u64)>,
}

impl Default for ModuleWriter {
    fn default() -> Self {
        let mut bytes = b"olean\x02\x014.33.0".to_vec();
        bytes.resize(ROOT_OFFSET - 8, 0);
        bytes.extend([BASE_ADDRESS, 0].into_iter().flat_map(u64::to_le_bytes));
        let (names, constant_terms, constants) = Default::default();
        ModuleWriter { bytes, names, constant_terms, constants }
    }
}

impl ModuleWriter {
    fn add_raw_object(&mut self, tag: u8, field_count: u8, words: &[u64], tail: &[u8]) -> u64 {
        let start = self.bytes.len();
        let size = (8 + 8 * words.len() + tail.len()).next_multiple_of(8);
        self.bytes.extend([0, 0, 0, 0, size as u8, (size >> 8) as u8, field_count, tag]);
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        self.bytes.extend(tail);
        self.bytes.resize(start + size, 0);
        BASE_ADDRESS + start as u64
    }

    fn add_object(&mut self, tag: u8, fields: &[u64], scalars: &[u8]) -> u64 {
        self.add_raw_object(tag, fields.len() as u8, fields, scalars)
    }

    fn add_array(&mut self, elements: &[u64]) -> u64 {
        self.add_raw_object(246, 0, &[&[elements.len() as u64; 2], elements].concat(), &[])
    }

    /// `path` is ASCII.
    fn add_name(&mut self, path: &str) -> u64 {
        if let Some(&name) = self.names.get(path) {
            return name;
        }
        let (prefix, text) = match path.rsplit_once('.') {
            Some((prefix, text)) => (self.add_name(prefix), text),
            None => (ZERO, path),
        };
        let size = text.len() as u64 + 1;
        let text =
            self.add_raw_object(249, 0, &[size, size, size - 1], &[text.as_bytes(), &[0]].concat());
        let name = self.add_object(1, &[prefix, text], &HASH);
        *self.names.entry(path.to_owned()).or_insert(name)
    }

    pub fn add_prop(&mut self) -> Expr {
        Expr(self.add_object(3, &[ZERO], &HASH))
    }

    pub fn add_variable(&mut self, index: u64) -> Expr {
        Expr(self.add_object(0, &[index << 1 | 1], &HASH))
    }

    pub fn add_constant(&mut self, path: &str) -> Expr {
        if let Some(&term) = self.constant_terms.get(path) {
            return term;
        }
        let name = self.add_name(path);
        let term = Expr(self.add_object(4, &[name, ZERO], &HASH));
        *self.constant_terms.entry(path.to_owned()).or_insert(term)
    }

    pub fn add_application(&mut self, function: Expr, arguments: &[Expr]) -> Expr {
        let apply =
            |head: Expr, argument: &Expr| Expr(self.add_object(5, &[head.0, argument.0], &HASH));
        arguments.iter().fold(function, apply)
    }

    fn add_binders(&mut self, tag: u8, domains: &[Expr], body: Expr) -> Expr {
        let name = self.add_name("x");
        let bind = |body: Expr, domain: &Expr| {
            Expr(self.add_object(tag, &[name, domain.0, body.0], &[0; 9]))
        };
        domains.iter().rfold(body, bind)
    }

    pub fn add_lambda(&mut self, domains: &[Expr], body: Expr) -> Expr {
        self.add_binders(6, domains, body)
    }

    pub fn add_pi(&mut self, domains: &[Expr], body: Expr) -> Expr {
        self.add_binders(7, domains, body)
    }

    pub fn declare_constant(&mut self, path: &str, ty: Expr, body: Body) {
        let name = self.add_name(path);
        let header = self.add_object(0, &[name, ZERO, ty.0], &[]);
        let (tag, fields, scalars): (_, &[_], &[_]) = match body {
            Body::Axiom => (0, &[header], &[0]),
            Body::Definition(value) => (1, &[header, value.0, ZERO, ZERO], &[1]),
            Body::UnsafeDefinition(value) => (1, &[header, value.0, ZERO, ZERO], &[0]),
            Body::Theorem(value) => (2, &[header, value.0, ZERO], &[]),
        };
        let payload = self.add_object(0, fields, scalars);
        let info = self.add_object(tag, &[payload], &[]);
        self.constants.push((name, info));
    }

    /// Declares `keep : ∀ a b : Prop, b → a → a`, by which a proof can mention any other.
    pub fn declare_keep(&mut self) {
        let prop = self.add_prop();
        let [v0, v2, v3] = [0, 2, 3].map(|index| self.add_variable(index));
        let domains = [prop, prop, v0, v2];
        let (ty, value) = (self.add_pi(&domains, v3), self.add_lambda(&domains, v0));
        self.declare_constant("keep", ty, Body::Theorem(value));
    }

    /// Writes `NAME.olean` in `directory`. The name has one component.
    pub fn save_module(
        mut self,
        directory: &Path,
        name: &str,
        imports: &[String],
    ) -> std::io::Result<()> {
        let mut add_import = |module: &String| {
            let module = self.add_name(module);
            self.add_object(0, &[module], &[0, 1, 0])
        };
        let imports: Vec<_> = imports.iter().map(&mut add_import).collect();
        let (names, constants): (Vec<_>, Vec<_>) = self.constants.iter().copied().unzip();
        let fields =
            [&imports[..], &names, &constants, &[], &[]].map(|array| self.add_array(array));
        let root = self.add_object(0, &fields, &[0]);
        self.bytes[ROOT_OFFSET..][..8].copy_from_slice(&root.to_le_bytes());
        std::fs::write(directory.join(format!("{name}.olean")), self.bytes)
    }
}
