//! Generated core certificates, as JSON.

use verum::format::json::format_battery;

fn build_node(constructor: &str, a: &str, b: &str) -> String {
    format!(r#"{{"{constructor}":[{a},{b}]}}"#)
}

fn build_var(index: usize) -> String {
    format!(r#"{{"Var":{index}}}"#)
}

fn build_universe(level: usize) -> String {
    format!(r#"{{"Universe":{level}}}"#)
}

/// `body` under a binder for each of `domains`, outermost first.
fn build_binders(constructor: &str, domains: &[String], body: &str) -> String {
    let open: String =
        domains.iter().map(|domain| format!(r#"{{"{constructor}":[{domain},"#)).collect();
    format!("{open}{body}{}", "]}".repeat(domains.len()))
}

fn build_application(head: &str, arguments: &[String]) -> String {
    arguments
        .iter()
        .fold(head.to_owned(), |function, argument| build_node("App", &function, argument))
}

fn build_certificate(id: usize, term: &str, claimed_type: &str) -> String {
    format!(
        r#"{{"id":"{id}","term":{term},"claimed_type":{claimed_type},"expected_outcome":true}}"#
    )
}

fn build_refl(a: &str) -> String {
    format!(r#"{{"Refl":{a}}}"#)
}

fn build_id_type(ty: &str, a: &str, b: &str) -> String {
    format!(r#"{{"Id":{{"ty":{ty},"lhs":{a},"rhs":{b}}}}}"#)
}

/// A certificate that `a` and `b` of type `ty` are definitionally equal.
fn build_equation(ty: &str, a: &str, b: &str) -> String {
    build_certificate(0, &build_refl(a), &build_id_type(ty, a, b))
}

/// A Church numeral's binders: a type, a successor and a zero.
fn list_church_binders() -> Vec<String> {
    vec![build_universe(0), build_node("Pi", &build_var(0), &build_var(1)), build_var(1)]
}

fn build_natural_type() -> String {
    build_binders("Pi", &list_church_binders(), &build_var(2))
}

fn build_numeral(n: usize) -> String {
    build_binders(
        "Lam",
        &list_church_binders(),
        &build_binders("App", &vec![build_var(1); n], &build_var(0)),
    )
}

fn build_product(a: String, b: String) -> String {
    let body = build_application(
        &build_var(4),
        &[
            build_var(2),
            build_application(&build_var(3), &[build_var(2), build_var(1)]),
            build_var(0),
        ],
    );
    build_application(
        &build_binders(
            "Lam",
            &[vec![build_natural_type(), build_natural_type()], list_church_binders()].concat(),
            &body,
        ),
        &[a, b],
    )
}

/// A power of ten, computed in two ways.
fn generate_numerals(size: usize) -> String {
    let power = |ten: String| {
        (1..size.ilog10()).fold(ten.clone(), |product, _| build_product(ten.clone(), product))
    };
    build_equation(
        &build_natural_type(),
        &power(build_numeral(10)),
        &power(build_product(build_numeral(2), build_numeral(5))),
    )
}

/// Two complete binary trees, whose depths are written differently.
fn generate_trees(depth: usize) -> String {
    let binders = [
        build_universe(0),
        build_var(0),
        build_binders("Pi", &[build_var(1), build_var(2)], &build_var(3)),
    ];
    let double = build_node(
        "Lam",
        &build_var(2),
        &build_application(&build_var(1), &[build_var(0), build_var(0)]),
    );
    let grow = build_binders(
        "Lam",
        &[&[build_natural_type()], &binders[..]].concat(),
        &build_application(&build_var(3), &[build_var(2), double, build_var(1)]),
    );
    let tree = |depth: String| build_node("App", &grow, &depth);
    build_equation(
        &build_binders("Pi", &binders, &build_var(2)),
        &tree(build_numeral(depth)),
        &tree(build_product(build_numeral(2), build_numeral(depth / 2))),
    )
}

fn generate_telescope(length: usize) -> String {
    let binders: Vec<_> =
        [build_universe(0)].into_iter().chain((0..length).map(build_var)).collect();
    build_certificate(
        0,
        &build_binders("Lam", &binders, &build_var(length - 1)),
        &build_binders("Pi", &binders, &build_var(length)),
    )
}

/// `body` under `length` definitions of functions on types, each written as a redex.
fn build_lets(length: usize, value: impl Fn(usize) -> String, body: &str) -> String {
    let open = format!(r#"{{"App":[{{"Lam":[{},"#, build_operator_type());
    let close: String = (0..length).rev().map(|index| format!("]}},{}]}}", value(index))).collect();
    format!("{}{body}{close}", open.repeat(length))
}

fn build_operator_type() -> String {
    build_node("Pi", &build_universe(0), &build_universe(0))
}

fn build_identity() -> String {
    build_node("Lam", &build_universe(0), &build_var(0))
}

/// A claim under definitions that nothing uses.
fn generate_unused_lets(length: usize) -> String {
    build_certificate(
        0,
        &build_universe(0),
        &build_lets(length, |_| build_identity(), &build_universe(1)),
    )
}

/// Claims that the last definition is the identity, where each composes the first with its
/// predecessor.
fn generate_chained_lets(length: usize) -> String {
    let value = |index| match index {
        0 => build_identity(),
        _ => build_node(
            "Lam",
            &build_universe(0),
            &build_node("App", &build_var(index), &build_node("App", &build_var(1), &build_var(0))),
        ),
    };
    build_equation(
        &build_operator_type(),
        &build_identity(),
        &build_lets(length, value, &build_var(0)),
    )
}

/// A proof about the last definition, so that each one before it enters the type in turn.
fn generate_dependent_lets(length: usize) -> String {
    let value = |index| match index {
        0 => build_identity(),
        _ => {
            build_node("Lam", &build_universe(0), &build_node("App", &build_var(1), &build_var(0)))
        }
    };
    let claim = build_id_type(&build_operator_type(), &build_identity(), &build_identity());
    build_certificate(0, &build_lets(length, value, &build_refl(&build_var(0))), &claim)
}

/// Expensive certificates of one shape.
pub struct Family {
    pub name: &'static str,
    /// Each is ten times the one before.
    pub sizes: &'static [usize],
    generate: fn(usize) -> String,
}

impl Family {
    pub fn generate_battery(&self, size: usize) -> String {
        format_battery([(self.generate)(size)])
    }
}

pub const FAMILIES: [Family; 6] = [
    Family {
        name: "Church numerals",
        sizes: &[10_000, 100_000, 1_000_000],
        generate: generate_numerals,
    },
    Family { name: "trees, by depth", sizes: &[20, 200], generate: generate_trees },
    Family { name: "telescopes", sizes: &[5000, 50_000], generate: generate_telescope },
    Family { name: "unused lets", sizes: &[25, 250, 2500, 25_000], generate: generate_unused_lets },
    Family {
        name: "chained lets",
        sizes: &[25, 250, 2500, 25_000],
        generate: generate_chained_lets,
    },
    Family {
        name: "dependent lets",
        sizes: &[25, 250, 2500, 25_000],
        generate: generate_dependent_lets,
    },
];

/// Distinct small certificates.
pub fn generate_small_certificates(count: usize) -> String {
    format_battery((0..count).map(|id| {
        let binders = [
            build_universe(id % 300),
            build_node("Pi", &build_var(0), &build_universe(id / 300)),
            build_var(1),
        ];
        let pair =
            build_node("Pair", &build_var(0), &build_node("App", &build_var(1), &build_var(0)));
        build_certificate(
            id,
            &build_binders("Lam", &binders, &pair),
            &build_binders(
                "Pi",
                &binders,
                &build_node("Sigma", &build_var(2), &build_universe(id / 300)),
            ),
        )
    }))
}
