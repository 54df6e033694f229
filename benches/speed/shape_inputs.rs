//! Certificates, in notation, whose size is linear in `n` and on which a checker easily takes
//! quadratic time.

const PRELUDE: &str = "axiom A : Universe 0
axiom a : A
axiom f : A → A
axiom g : A → A → A
axiom P : A → Prop
";

/// `build_item(i)` for each `i` in `1..=n`, concatenated.
fn concat_items(n: usize, build_item: impl Fn(usize) -> String) -> String {
    (1..=n).map(build_item).collect()
}

/// `operator x₁ (operator x₂ (… last))`, where `xᵢ` is `build_operand(i)`.
fn fold_right(
    operator: &str,
    n: usize,
    build_operand: impl Fn(usize) -> String,
    last: &str,
) -> String {
    let operands = concat_items(n, |i| format!("({operator} {} ", build_operand(i)));
    format!("{operands}{last}{}", ")".repeat(n))
}

/// A term of type `A` that mentions the variables `prefix1` to `prefixN`.
fn use_variables(prefix: &str, n: usize) -> String {
    fold_right("g", n, |i| format!("{prefix}{i}"), "a")
}

/// The result of substituting `a` for each variable of `use_variables`.
fn use_constants(n: usize) -> String {
    fold_right("g", n, |_| "a".to_owned(), "a")
}

fn build_claim(declarations: &str, term: &str, ty: &str) -> String {
    format!("{PRELUDE}{declarations}claim {term} : {ty}\n")
}

fn build_equation(declarations: &str, left: &str, right: &str) -> String {
    build_claim(declarations, &format!("refl {right}"), &format!("Id A ({left}) {right}"))
}

/// `let v₁ := f v₀; λ x. (λ y z. …) a`, whose type mentions the last value.
fn generate_lets_between_lambdas(n: usize) -> String {
    let links =
        concat_items(n, |i| format!("let v{i} : A := f v{}; λ (x : A). (λ (y z : A). ", i - 1));
    let value = fold_right("f", n, |_| String::new(), "a");
    let term = format!("let v0 : A := a; {links}refl v{n}{}", ") a".repeat(n));
    build_claim("", &term, &format!("{}Id A {value} {value}", "A → A → ".repeat(n)))
}

/// `λ x₁. let v₁ := f x₁; λ x₂. …`, whose type mentions every value, and has the same `let`s.
fn generate_lets_of_lambda_variables(n: usize) -> String {
    let build_links =
        |binder| concat_items(n, |i| format!("{binder} (x : A). let v{i} : A := f x; "));
    let value = use_variables("v", n);
    let term = format!("{}refl {value}", build_links("λ"));
    build_claim("", &term, &format!("{}Id A {value} {value}", build_links("Π")))
}

/// Like `generate_lets_of_lambda_variables`, with each value in the type of the next binder.
fn generate_lets_in_binder_types(n: usize) -> String {
    let build_links = |binder| {
        concat_items(n, |i| {
            format!("{binder} (x : A). let v{i} : A := g x v{}; {binder} (h : P v{i}). ", i - 1)
        })
    };
    let term = format!("λ (v0 : A). {}a", build_links("λ"));
    build_claim("", &term, &format!("Π (v0 : A). {}A", build_links("Π")))
}

/// `let v₁ := f y₀; (λ y₁. …) v₁`, whose type mentions the last variable.
fn generate_lets_between_redexes(n: usize) -> String {
    let links = concat_items(n, |i| format!("let v : A := f y{}; (λ (y{i} : A). ", i - 1));
    let value = fold_right("f", n, |_| String::new(), "a");
    let term = format!("let y0 : A := a; {links}refl y{n}{}", ") v".repeat(n));
    build_claim("", &term, &format!("Id A {value} {value}"))
}

fn generate_nested_redexes(n: usize) -> String {
    let binders = concat_items(n, |i| format!("(λ (x{i} : A). "));
    let term = format!("{binders}{}{}", use_variables("x", n), ") a".repeat(n));
    build_equation("", &term, &use_constants(n))
}

/// `bind (λ x₁. bind (λ x₂. …))`, where the innermost body mentions every variable.
fn build_continuations(n: usize) -> String {
    let binders = concat_items(n, |i| format!("bind (λ (x{i} : A). "));
    format!("{binders}{}{}", use_variables("x", n), ")".repeat(n))
}

const BIND: &str = "def bind : (A → A) → A := λ (k : A → A). k a\n";

fn generate_checked_continuations(n: usize) -> String {
    build_claim(BIND, &build_continuations(n), "A")
}

fn generate_called_continuations(n: usize) -> String {
    build_equation(BIND, &build_continuations(n), &use_constants(n))
}

/// The structure `S : sort`, with the binders `fields`, whose variables are `names`.
fn declare_structure(sort: &str, fields: &str, names: &str) -> String {
    let count = names.split_whitespace().count();
    let minor = format!("Π {fields}. C (S.mk {names})");
    format!(
        "inductive S : {sort} with all [S], constructors [S.mk]
constructor S.mk : Π {fields}. S with inductive S, fields {count}
recursor S.rec.{{v}} : Π (C : S → Sort v) (m : {minor}) (s : S). C s
  with all [S], motives 1, minors 1
  | S.mk {count} := λ (C : S → Sort v) (m : {minor}) {fields}. m {names}\n"
    )
}

fn generate_structure_projections(n: usize) -> String {
    let names = concat_items(n, |i| format!("x{i} "));
    let structure = declare_structure("Universe 0", &format!("({names}: A)"), &names);
    let body = fold_right("g", n, |i| format!("(proj S {} s)", i - 1), "a");
    build_claim(&structure, &format!("λ (s : S). {body}"), "S → A")
}

/// Every second field of the proposition is mentioned by the next.
fn generate_proof_projections(n: usize) -> String {
    let fields = concat_items(n / 2, |i| format!("(x{i} : P a) (y{i} : Q x{i}) "));
    let structure =
        declare_structure("Prop", &fields, &concat_items(n / 2, |i| format!("x{i} y{i} ")));
    let axioms = "axiom Q : P a → Prop\naxiom r : P a → A → A\n";
    let body = fold_right("r", n / 2, |i| format!("(proj S {} s)", 2 * i - 2), "a");
    build_claim(&format!("{axioms}{structure}"), &format!("λ (s : S). {body}"), "S → A")
}

/// The type of the last component mentions all the others.
fn generate_tuple_projections(n: usize) -> String {
    let binders = concat_items(n, |i| format!("(x{i} : A) "));
    let tuple = format!("def T : Universe 0 := Σ {binders}. P {}\n", use_variables("x", n));
    let suffixes = concat_items(n, |i| format!("abbrev $s{} := snd $s{i}\n", i + 1));
    let body = fold_right("g", n, |i| format!("(fst $s{i})"), "a");
    let declarations = format!("{tuple}abbrev $s1 := #0\n{suffixes}");
    build_claim(&declarations, &format!("λ (t : T). {body}"), "T → A")
}

/// `dᵢ := dᵢ₋₁`, each with a proof that it is `d₀`.
fn generate_definition_chain(n: usize) -> String {
    let links = concat_items(n, |i| {
        let definition = format!("def d{i} : A := d{} with hint {i}", i - 1);
        format!("{definition}\ndef e{i} : Id A d{i} d0 := refl d0\n")
    });
    build_claim(&format!("axiom d0 : A\n{links}"), "a", "A")
}

fn build_level_equation(left: &str, right: &str) -> String {
    format!("Sort {left} : Sort (succ {right})\n")
}

/// `max u₁ (max u₂ (… last))`
fn build_max(n: usize, last: &str) -> String {
    fold_right("max", n, |i| format!("u{i}"), last)
}

fn generate_equal_guards(n: usize) -> String {
    let reversed = fold_right("max", n, |i| format!("u{}", n + 1 - i), "0");
    let [left, right] = [build_max(n, "0"), reversed].map(|guard| format!("(imax w {guard})"));
    build_level_equation(&left, &right)
}

/// The levels differ only if `z` alone is positive among the variables of the guard.
fn generate_unequal_guards(n: usize) -> String {
    let left = format!("(imax w {})", build_max(n, "z"));
    build_level_equation(&left, &format!("(max (imax w {}) z)", build_max(n, "0")))
}

/// `imax 1 l` is `l`.
fn generate_guarded_constant(n: usize) -> String {
    let guard = build_max(n, "0");
    build_level_equation(&format!("(imax 1 {guard})"), &guard)
}

/// `imax (imax (… first) u₁) u₂ …`
fn nest_imax(n: usize, first: &str) -> String {
    format!("{}{first}{}", "(imax ".repeat(n), concat_items(n, |i| format!(" u{i})")))
}

fn generate_nested_imax(n: usize) -> String {
    build_level_equation(&nest_imax(n, "(max v w)"), &nest_imax(n, "(max w v)"))
}

pub struct Shape {
    pub name: &'static str,
    /// The greater of the two values of `n` that are timed.
    pub size: usize,
    pub is_accepted: bool,
    pub generate: fn(usize) -> String,
}

const LARGE_SIZE: usize = 20_000;
/// For a shape on which a kernel is known to take quadratic time.
const SMALL_SIZE: usize = 1000;

impl Shape {
    const fn new(name: &'static str, size: usize, generate: fn(usize) -> String) -> Shape {
        Shape { name, size, is_accepted: true, generate }
    }
}

pub const SHAPES: [Shape; 15] = [
    Shape::new("lets between λs", LARGE_SIZE, generate_lets_between_lambdas),
    Shape::new("lets of λ variables", LARGE_SIZE, generate_lets_of_lambda_variables),
    Shape::new("lets in binder types", SMALL_SIZE, generate_lets_in_binder_types),
    Shape::new("lets between redexes", LARGE_SIZE, generate_lets_between_redexes),
    Shape::new("nested redexes", LARGE_SIZE, generate_nested_redexes),
    Shape::new("checked continuations", LARGE_SIZE, generate_checked_continuations),
    Shape::new("called continuations", SMALL_SIZE, generate_called_continuations),
    Shape::new("structure projections", LARGE_SIZE, generate_structure_projections),
    Shape::new("proof projections", LARGE_SIZE, generate_proof_projections),
    Shape::new("tuple projections", LARGE_SIZE, generate_tuple_projections),
    Shape::new("definition chain", LARGE_SIZE, generate_definition_chain),
    Shape::new("equal wide guards", LARGE_SIZE, generate_equal_guards),
    Shape {
        is_accepted: false,
        ..Shape::new("unequal wide guards", SMALL_SIZE, generate_unequal_guards)
    },
    Shape::new("guarded constant", LARGE_SIZE, generate_guarded_constant),
    Shape::new("left nested imax", LARGE_SIZE, generate_nested_imax),
];
