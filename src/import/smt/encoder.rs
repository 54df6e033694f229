//! A problem as a type: `Π (m : Model). Holds a₁ × … × Holds aₙ → False`.
//!
//! The only bound variable is `m`, so no cost grows with the length of a telescope. Sorts, symbols
//! and large subterms are definitions that take `m`.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::printer;
use super::script::Script;
use super::term_pool::{BOOL, Head, Node, Sort, TermPool};
use crate::import::builder::{Builder, Claim, compute_factor_depths};
use crate::import::prelude;
use crate::syntax::{Term, TermId, descend};

/// A subterm whose tree has more nodes than this becomes a definition. So each reference to a term
/// is small, whatever its depth or sharing, and a kernel unfolds one layer at a time.
const MAX_INLINE_SIZE: usize = 32;

/// Encodes terms in which `m` has the de Bruijn index `depth`.
pub struct Encoder<'a> {
    pub builder: &'a mut Builder,
    /// The constants for the uninterpreted sorts, and for the symbols.
    sorts: Vec<TermId>,
    symbols: Vec<TermId>,
    /// For each visited node, the size of a reference to it, and its constant if it has one.
    definitions: FxHashMap<Node, (usize, Option<TermId>)>,
    cache: FxHashMap<(Node, u32), TermId>,
}

pub fn encode_claim<'a>(builder: &'a mut Builder, script: &Script) -> (Encoder<'a>, Claim) {
    let (pool, assertions) = (&script.context.pool, &script.assertions);
    let (sorts, symbols, definitions, cache) = Default::default();
    let mut encoder = Encoder { builder, sorts, symbols, definitions, cache };
    encoder.builder.add_declarations(prelude::BASE);
    encoder.builder.add_declarations(prelude::SEMANTICS);
    encoder.declare_model(pool);
    let with_depths = assertions.iter().zip(compute_factor_depths(assertions.len()));
    let factors: Vec<_> =
        with_depths.map(|(&node, depth)| encoder.encode_holds(pool, node, depth)).collect();
    let claim = Claim {
        model_name: "m",
        model_type: encoder.builder.add_constant("Model"),
        assertions: encoder.builder.build_product(&factors),
        lines: printer::format_claim(pool, assertions),
        constant_count: encoder.builder.environment.constants().len(),
    };
    (encoder, claim)
}

impl Encoder<'_> {
    /// `Model` is `Σ (domains : Nat → Domain). (Nat → T₁) × … × (Nat → Tₖ)`, with a factor for each
    /// distinct signature. Each sort and each symbol has a distinct index.
    fn declare_model(&mut self, pool: &TermPool) {
        let mut families: IndexMap<Vec<Sort>, Vec<usize>> = IndexMap::new();
        for (index, symbol) in pool.symbols.iter().enumerate() {
            let signature = [&symbol.domain[..], &[symbol.range]].concat();
            families.entry(signature).or_default().push(index);
        }
        let (nat, domain) = (self.builder.add_constant("Nat"), self.builder.add_constant("Domain"));
        let mut factors = Vec::new();
        for (sorts, depth) in families.keys().zip(compute_factor_depths(families.len())) {
            let ty = self.encode_arrow_type(sorts, depth + 1, |this, sort, depth| {
                let (domains, number) = (this.add_variable(depth), this.builder.add_nat(sort));
                this.builder.apply(domains, &[number])
            });
            factors.push(self.builder.add(Term::Pi(nat, ty)));
        }
        let (domains, tuple) = (Term::Pi(nat, domain), self.builder.build_product(&factors));
        let sigma = Term::Sigma(self.builder.add(domains), tuple);
        let model_type = self.builder.add_named_binder(sigma, "domains");
        let (name, universe) = (self.builder.store.add_path("Model"), self.builder.add_sort(2));
        self.builder.add_definition(name, universe, model_type);

        let model = self.add_variable(0);
        let (domains, tuple) =
            (self.builder.add(Term::Fst(model)), self.builder.add(Term::Snd(model)));
        for (sort, name) in pool.sorts.iter().enumerate().skip(1) {
            let number = self.builder.add_nat(sort);
            let value = self.builder.apply(domains, &[number]);
            let constant = self.add_definition("sort", name, domain, value);
            self.sorts.push(constant);
        }
        self.symbols = vec![model; pool.symbols.len()];
        let components = self.builder.project_components(tuple, families.len());
        for (index, ((sorts, members), component)) in families.iter().zip(components).enumerate() {
            let ty = self.encode_function_type(sorts, 1);
            let ty = self.builder.add(Term::Pi(nat, ty));
            let family = self.add_definition("family", &index.to_string(), ty, component);
            let ty = self.encode_function_type(sorts, 0);
            for &symbol in members {
                let number = self.builder.add_nat(symbol);
                let value = self.builder.apply(family, &[model, number]);
                let name = &pool.symbols[symbol].name;
                self.symbols[symbol] = self.add_definition("symbol", name, ty, value);
            }
        }
    }

    /// Defines `group.name : Π (m : Model). ty`. `name` is one component, even if it contains dots.
    fn add_definition(&mut self, group: &str, name: &str, ty: TermId, value: TermId) -> TermId {
        let group = self.builder.store.add_path(group);
        let name = self.builder.store.add_component(Some(group), name);
        let model = self.builder.add_constant("Model");
        let ty = self.builder.add_named_binder(Term::Pi(model, ty), "m");
        let value = self.builder.add_named_binder(Term::Lam(model, value), "m");
        self.builder.add_definition(name, ty, value)
    }

    pub fn add_variable(&mut self, index: u32) -> TermId {
        self.builder.add(Term::Var(index))
    }

    fn apply_to_model(&mut self, constant: TermId, depth: u32) -> TermId {
        let model = self.add_variable(depth);
        self.builder.apply(constant, &[model])
    }

    pub fn encode_domain(&mut self, sort: Sort, depth: u32) -> TermId {
        match sort {
            BOOL => self.builder.add_constant("Booleans"),
            _ => self.apply_to_model(self.sorts[sort - 1], depth),
        }
    }

    pub fn encode_symbol(&mut self, symbol: usize, depth: u32) -> TermId {
        self.apply_to_model(self.symbols[symbol], depth)
    }

    /// The type of functions from all but the last of `sorts` to the last.
    pub fn encode_function_type(&mut self, sorts: &[Sort], depth: u32) -> TermId {
        self.encode_arrow_type(sorts, depth, Self::encode_domain)
    }

    fn encode_arrow_type(
        &mut self,
        sorts: &[Sort],
        depth: u32,
        encode_domain: fn(&mut Self, Sort, u32) -> TermId,
    ) -> TermId {
        let mut types = Vec::new();
        for (&sort, depth) in sorts.iter().zip(depth..) {
            types.push(if sort == BOOL {
                self.builder.add_constant("Bool")
            } else {
                let domain = encode_domain(self, sort, depth);
                self.builder.apply_constant("Carrier", &[domain])
            });
        }
        let ty = types.into_iter().rev().reduce(|rest, ty| self.builder.add(Term::Pi(ty, rest)));
        ty.expect("a signature has a range")
    }

    pub fn encode_holds(&mut self, pool: &TermPool, node: Node, depth: u32) -> TermId {
        let term = self.encode_term(pool, node, depth);
        self.builder.apply_constant("Holds", &[term])
    }

    pub fn encode_term(&mut self, pool: &TermPool, node: Node, depth: u32) -> TermId {
        if let Some(&term) = self.cache.get(&(node, depth)) {
            return term;
        }
        let term = match self.define_subterms(pool, node) {
            (_, Some(constant)) => self.apply_to_model(constant, depth),
            (_, None) => self.encode_application(pool, node, depth),
        };
        self.cache.insert((node, depth), term);
        term
    }

    /// Declares the definitions that a reference to `node` depends on.
    fn define_subterms(&mut self, pool: &TermPool, node: Node) -> (usize, Option<TermId>) {
        if let Some(&entry) = self.definitions.get(&node) {
            return entry;
        }
        let child_sizes = pool
            .arguments(node)
            .iter()
            .map(|&child| descend(|| self.define_subterms(pool, child).0));
        let mut entry = (1 + child_sizes.sum::<usize>(), None);
        if entry.0 > MAX_INLINE_SIZE {
            let ty = self.encode_function_type(&[pool.sort(node)], 0);
            let value = self.encode_application(pool, node, 0);
            entry = (1, Some(self.add_definition("term", &node.0.to_string(), ty, value)));
        }
        self.definitions.insert(node, entry);
        entry
    }

    fn encode_application(&mut self, pool: &TermPool, node: Node, depth: u32) -> TermId {
        let operands = pool.arguments(node);
        let head = match pool.head(node) {
            Head::True => self.builder.add_constant("Bool.true"),
            Head::False => self.builder.add_constant("Bool.false"),
            Head::Not => self.builder.add_constant("not"),
            Head::And => self.builder.add_constant("and"),
            Head::Or => self.builder.add_constant("or"),
            Head::Implies => self.builder.add_constant("implies"),
            Head::Xor => self.builder.add_constant("xor"),
            Head::Equal => {
                let domain = self.encode_domain(pool.sort(operands[0]), depth);
                self.builder.apply_constant("equal", &[domain])
            }
            Head::Ite => {
                let ty = self.encode_function_type(&[pool.sort(node)], depth);
                self.builder.apply_constant("ite", &[ty])
            }
            Head::Symbol(symbol) => self.encode_symbol(symbol, depth),
            Head::Parameter(..) => unreachable!("definitions are expanded"),
        };
        let arguments: Vec<_> =
            operands.iter().map(|&child| self.encode_term(pool, child, depth)).collect();
        self.builder.apply(head, &arguments)
    }
}
