//! Reading the table files.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::text::list_variants;
use crate::fuzz::generate::Oracle;
use crate::kernel::Rule;
use crate::syntax::Theory;

/// Each file with the recipe name that a report gives its cases.
const FILES: [(&str, &str); 11] = [
    (
        "inductive",
        concat!(include_str!("tables/inductive.txt"), include_str!("tables/positivity.txt")),
    ),
    ("nested", include_str!("tables/nested.txt")),
    ("recursor", include_str!("tables/recursor.txt")),
    ("flags", include_str!("tables/flags.txt")),
    ("iota", include_str!("tables/iota.txt")),
    ("eta", include_str!("tables/eta.txt")),
    ("projection", include_str!("tables/projection.txt")),
    ("quotient", include_str!("tables/quotient.txt")),
    ("literal", include_str!("tables/literal.txt")),
    ("subterms", include_str!("tables/subterms.txt")),
    (
        "terms",
        concat!(
            include_str!("tables/terms/library.txt"),
            include_str!("tables/terms/declarations.txt"),
            include_str!("tables/terms/typing.txt"),
            include_str!("tables/terms/conversion.txt"),
            include_str!("tables/terms/caches.txt"),
        ),
    ),
];

#[derive(Default)]
pub struct Table {
    pub name: String,
    /// The statements that its rows share.
    pub body: Vec<String>,
    /// Whether a row is a list of arguments for `body`. Otherwise it is a list of statements.
    pub is_template: bool,
    /// Whether a valid row's case includes other valid rows.
    pub has_companions: bool,
    pub pass_count: u32,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub rule: Rule,
    /// By edition.
    pub oracles: [Option<Oracle>; 3],
    pub text: String,
}

impl Table {
    /// The table that the heading `recipe TEXT` starts after this one, and the rule that it tests.
    fn parse_recipe(&self, text: &str) -> Option<(Table, Rule)> {
        let [name, rule, pass_count] = text.split(' ').collect::<Vec<_>>()[..] else { return None };
        let (name, body, pass_count) = (name.into(), self.body.clone(), pass_count.parse().ok()?);
        Some((Table { name, body, pass_count, ..Table::default() }, Rule::from_name(rule)?))
    }
}

impl Row {
    /// From the first to the last edition in which it has an oracle.
    pub fn get_editions(&self) -> RangeInclusive<Theory> {
        let editions =
            Theory::ALL.into_iter().filter(|&theory| self.oracles[theory as usize].is_some());
        let (first, last) =
            editions.clone().min().zip(editions.max()).expect("a row has an oracle");
        first..=last
    }
}

pub fn get_tables() -> &'static [Table] {
    static TABLES: LazyLock<Vec<Table>> =
        LazyLock::new(|| FILES.into_iter().flat_map(parse_tables).collect());
    &TABLES
}

/// The lines of `file` without comments, each joined with the indented lines after it.
fn join_lines(file: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match lines.last_mut() {
            Some(last) if line.starts_with(' ') => last.extend([" ", line.trim_start()]),
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

/// One symbol for all editions, or one for each.
fn parse_oracles(word: &str) -> Option<[Option<Oracle>; 3]> {
    let parse_symbol = |symbol| match symbol {
        '+' => Some(Some(Oracle::Accept)),
        '-' => Some(Some(Oracle::Reject)),
        '⊕' => Some(Some(Oracle::Either { is_valid: true })),
        '⊖' => Some(Some(Oracle::Either { is_valid: false })),
        '.' => Some(None),
        _ => None,
    };
    match word.chars().map(parse_symbol).collect::<Option<Vec<_>>>()?[..] {
        [oracle] => Some([oracle; 3]),
        [first, second, third] => Some([first, second, third]),
        _ => None,
    }
}

fn parse_tables((name, file): (&'static str, &str)) -> Vec<Table> {
    let (mut tables, mut rule) = (Vec::new(), Rule::Claim);
    for line in join_lines(file) {
        let (word, text) = line.split_once(' ').unwrap_or((&line, ""));
        if word == "table" {
            let name = name.to_owned();
            tables.push(Table { name, has_companions: true, pass_count: 3, ..Table::default() });
        }
        let table: &mut Table = tables.last_mut().expect("a file begins with `table`");
        if matches!(word, "table" | "rule") {
            rule = Rule::from_name(text).unwrap_or_else(|| panic!("no rule is named `{text}`"));
        } else if word == "recipe" {
            let next;
            (next, rule) = (table.parse_recipe(text))
                .unwrap_or_else(|| panic!("`recipe {text}` is not `recipe NAME RULE PASS_COUNT`"));
            tables.push(next);
        } else if let Some(oracles) = parse_oracles(word) {
            table.rows.extend(list_variants(text).into_iter().map(|(is_near_miss, text)| {
                let mark = |oracle| if is_near_miss { Oracle::Reject } else { oracle };
                Row { rule, oracles: oracles.map(|oracle| oracle.map(mark)), text }
            }));
        } else {
            table.is_template |= line.contains("$1");
            table.body.push(line);
        }
    }
    tables
}
