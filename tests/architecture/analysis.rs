//! The paths and identifiers that each source file uses outside its `#[cfg(test)]` items.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, UseTree};

/// The text of each file, by its path from the crate root.
pub type Sources = BTreeMap<String, String>;

/// The segments of a path from the crate root, without `crate`.
pub type ItemPath = Vec<String>;

#[derive(Default)]
pub struct SourceFile {
    pub path: String,
    pub module: ItemPath,
    /// Each path as written, and after each `use` declaration that it resolves through. A path
    /// into another crate has `module` as its prefix.
    pub references: BTreeSet<ItemPath>,
    pub identifiers: BTreeSet<String>,
    /// Whether the file is a `mod.rs` that only declares modules and re-exports items.
    pub is_facade: bool,
}

pub fn has_prefix(path: &[String], prefix: &str) -> bool {
    prefix.split("::").enumerate().all(|(index, name)| path.get(index).is_some_and(|s| s == name))
}

/// Analyzes each file of `sources`, except those in `#[cfg(test)]` modules.
pub fn analyze_sources(sources: &Sources) -> Vec<SourceFile> {
    let mut collector = Collector::default();
    let mut files: Vec<_> =
        sources.iter().map(|(path, text)| collector.analyze_file(path, text)).collect();
    let Collector { mut bindings, test_modules, .. } = collector;
    files.retain(|file| !test_modules.iter().any(|module| file.module.starts_with(module)));
    // In `mod check; use check::check;` the prefix `check` of a longer path is the module.
    bindings.retain(|name, _| files.iter().all(|file| file.module != *name));
    for file in &mut files {
        for reference in file.references.clone() {
            resolve_path(&reference, &bindings, &mut file.references);
        }
    }
    files
}

/// Adds to `references` each path that `path` becomes when an imported name in it is expanded.
fn resolve_path(path: &[String], bindings: &Bindings, references: &mut BTreeSet<ItemPath>) {
    for (prefix, suffix) in (1..=path.len()).map(|length| path.split_at(length)) {
        for target in bindings.get(prefix).into_iter().flatten() {
            let expanded = [target, suffix].concat();
            // `use name::name` from another crate would expand forever.
            if !target.starts_with(prefix) && references.insert(expanded.clone()) {
                resolve_path(&expanded, bindings, references);
            }
        }
    }
}

/// The identifiers and keywords of `text`, including those in tests.
pub fn list_words(text: &str) -> Vec<String> {
    fn flatten_tokens(tokens: TokenStream) -> Vec<String> {
        let flatten_token = |token| match token {
            TokenTree::Group(group) => flatten_tokens(group.stream()),
            TokenTree::Ident(identifier) => vec![identifier.to_string()],
            _ => Vec::new(),
        };
        tokens.into_iter().flat_map(flatten_token).collect()
    }
    flatten_tokens(text.parse().unwrap())
}

/// The targets of each name that a `use` declaration binds.
type Bindings = BTreeMap<ItemPath, Vec<ItemPath>>;

#[derive(Default)]
struct Collector {
    file: SourceFile,
    current_module: ItemPath,
    bindings: Bindings,
    test_modules: Vec<ItemPath>,
}

impl Collector {
    fn analyze_file(&mut self, path: &str, text: &str) -> SourceFile {
        let segments = path.trim_end_matches(".rs").split('/').skip(1);
        self.current_module =
            segments.filter(|name| !["mod", "lib"].contains(name)).map(str::to_owned).collect();
        let syntax = syn::parse_file(text).unwrap_or_else(|error| panic!("{path}: {error}"));
        self.visit_file(&syntax);
        let is_declaration = |item: &Item| match item {
            Item::Mod(module) => module.content.is_none(),
            other => matches!(other, Item::Use(_)),
        };
        SourceFile {
            path: path.to_owned(),
            module: self.current_module.clone(),
            is_facade: path.ends_with("/mod.rs") && syntax.items.iter().all(is_declaration),
            ..std::mem::take(&mut self.file)
        }
    }

    fn make_absolute(&self, segments: &[String]) -> ItemPath {
        let mut path = self.current_module.clone();
        for segment in segments {
            match segment.as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                _ => path.push(segment.clone()),
            }
        }
        path
    }

    /// A path of one segment is local, or its `use` declaration is already a reference.
    fn add_inline_path(&mut self, segments: &[String]) {
        if segments.len() > 1 {
            self.file.references.insert(self.make_absolute(segments));
        }
    }

    fn add_use_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let extend_prefix = |segment: String| [prefix, &[segment]].concat();
        let (segment, alias) = match tree {
            UseTree::Path(path) => {
                return self.add_use_tree(&extend_prefix(path.ident.to_string()), &path.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_use_tree(prefix, item));
            }
            UseTree::Name(name) => (name.ident.to_string(), None),
            UseTree::Rename(rename) => (rename.ident.to_string(), Some(rename.rename.to_string())),
            UseTree::Glob(_) => ("*".to_owned(), None),
        };
        let target = self.make_absolute(&extend_prefix(segment));
        if let Some(name) = alias.or(target.last().cloned()).filter(|name| name != "*") {
            self.bindings.entry(self.make_absolute(&[name])).or_default().push(target.clone());
        }
        self.file.references.insert(target);
    }

    /// Finds the paths in the unparsed `tokens` of a macro or an attribute. `prefix` is the path
    /// before the braces of a `use` group.
    fn add_tokens(&mut self, prefix: &[String], tokens: TokenStream) {
        let (mut path, mut colon_count) = (prefix.to_vec(), 2);
        for token in tokens {
            if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') {
                colon_count += 1;
                continue;
            }
            if std::mem::take(&mut colon_count) != 2 {
                self.add_inline_path(&std::mem::replace(&mut path, prefix.to_vec()));
            }
            match token {
                TokenTree::Ident(identifier) => {
                    self.visit_ident(&identifier);
                    path.push(identifier.to_string());
                }
                TokenTree::Group(group) => {
                    self.add_tokens(&std::mem::replace(&mut path, prefix.to_vec()), group.stream());
                }
                TokenTree::Punct(punct) if punct.as_char() == ',' => colon_count = 2,
                _ => {}
            }
        }
        self.add_inline_path(&path);
    }
}

fn is_test_only(attributes: &[Attribute]) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.into_iter().any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

fn get_attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}

impl Visit<'_> for Collector {
    fn visit_item(&mut self, item: &Item) {
        if !is_test_only(get_attributes(item)) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if !matches!(item, ImplItem::Fn(function) if is_test_only(&function.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.current_module.push(module.ident.to_string());
        if is_test_only(&module.attrs) {
            self.test_modules.push(self.current_module.clone());
        } else {
            visit::visit_item_mod(self, module);
        }
        self.current_module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use_tree(&[], &item.tree);
        visit::visit_item_use(self, item);
    }

    /// `pub(in crate::module)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Vec<_> = path.segments.iter().map(|part| part.ident.to_string()).collect();
        self.add_inline_path(&segments);
        visit::visit_path(self, path);
    }

    fn visit_ident(&mut self, identifier: &Ident) {
        self.file.identifiers.insert(identifier.to_string());
    }

    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        self.add_tokens(&[], tokens.clone());
    }
}
