//! Random inductive blocks. Each hypothesis that the fields need becomes a parameter.

use super::block::{Block, Derivation, Family};
use super::flags::FlagChoice;
use crate::fuzz::generate::builder::{Builder, Locals};
use crate::syntax::{LevelId, Term, TermId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockShape {
    /// Mutual, nested, indexed or reflexive, in any sort.
    Any,
    /// Like `Any`, but never a proposition.
    Data,
    /// With a recursive field.
    Recursive,
    Nested,
    /// One constructor with fields, and no indices or recursion.
    Structure,
    /// One constructor without fields.
    Unit,
    /// Like `Structure`, but a proposition whose fields are proofs.
    ProofStructure,
    /// Like `Unit`, but a proposition.
    ProofUnit,
}

impl BlockShape {
    fn is_proposition(self) -> bool {
        matches!(self, BlockShape::ProofStructure | BlockShape::ProofUnit)
    }
}

/// One error to inject into the first constructor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockError {
    /// A field is in a sort above the block's.
    LargeField,
    /// The result has the wrong parameter.
    ResultParameter,
    /// A recursive field has the wrong parameter.
    FieldParameter,
    /// A field has the block to the left of an arrow, or under a variable.
    Negative,
    /// The parameter of a nested occurrence mentions a field.
    OpenNesting,
    /// The recursors eliminate from a proposition that may not eliminate into every sort.
    LargeElimination,
    /// A proposition has a field that is data. It is an error only in `lean-4.38`, and only
    /// without the flag `impredicative`.
    DataField,
}

enum Field {
    NonRecursive(TermId),
    /// `Π binders. container (family indices)`.
    Recursive {
        binders: Locals,
        family: usize,
        indices: Locals,
        is_nested: bool,
    },
}

struct ConstructorSpec {
    family: usize,
    fields: Vec<Field>,
    indices: Locals,
}

const NAMES: [&str; 3] = ["T", "S", "R"];

const CONTAINERS: [&str; 6] = [
    "Seq.{l} $0",
    "Both.{l} $0 $0",
    "Seq.{l} (Seq.{l} $0)",
    "Vec.{l} $0 Nat.zero",
    "Forest.{l} $0",
    "Both.{l} (Seq.{l} $0) (Prop → $0)",
];

impl Builder {
    /// Random arguments for the first `count` Πs of `ty`.
    pub fn generate_arguments(&mut self, ty: TermId, count: usize) -> Locals {
        self.build_arguments(ty, count, |this, domain| this.generate_term(domain, 0)).0
    }

    /// Arguments from `build` for the first `count` Πs of `ty`, and the remaining type.
    pub fn build_arguments(
        &mut self,
        mut ty: TermId,
        count: usize,
        build: fn(&mut Self, TermId) -> TermId,
    ) -> (Locals, TermId) {
        let mut arguments = Locals::new();
        while arguments.len() < count {
            ty = self.reduce_head(ty);
            let argument = build(self, self.split_binder(ty).0);
            ty = self.apply_type(ty, &[argument]);
            arguments.push(argument);
        }
        (arguments, ty)
    }

    /// Opens `count` variables of random types. The caller closes them.
    fn open_telescope(&mut self, count: u32, fuel: u32) -> Locals {
        let open_local = |_| {
            let ty = self.generate_type(fuel);
            self.open_local(ty)
        };
        (0..count).map(open_local).collect()
    }

    fn open_local(&mut self, ty: TermId) -> TermId {
        let local = self.make_local(ty);
        self.scope.push(local);
        local
    }

    fn generate_indices(&mut self, indices: &[TermId]) -> Locals {
        let end = self.make_prop();
        let ty = self.bind_locals(Term::Pi, indices, end);
        self.generate_arguments(ty, indices.len())
    }

    fn generate_recursive_field(&mut self, families: &[Locals], is_nested: bool) -> Field {
        let (depth, family) = (self.scope.len(), self.rng.draw_index(families.len()));
        let count = self.rng.choose(&[0, 0, 0, 1, 2]);
        let binders = self.open_telescope(count, 0);
        let saved_scope =
            if is_nested { std::mem::take(&mut self.scope) } else { self.scope.clone() };
        let indices = self.generate_indices(&families[family]);
        self.scope = saved_scope;
        self.scope.truncate(depth);
        Field::Recursive { binders, family, indices, is_nested }
    }

    fn generate_constructor(
        &mut self,
        shape: BlockShape,
        families: &[Locals],
        family: usize,
        is_first: bool,
        fuel: u32,
    ) -> ConstructorSpec {
        let count = match shape {
            BlockShape::Unit | BlockShape::ProofUnit => 0,
            BlockShape::Structure | BlockShape::ProofStructure => 1 + self.rng.draw_below(3),
            _ => self.rng.choose(&[0, 1, 1, 2, 2, 3]),
        };
        let mut fields = Vec::new();
        for _ in 0..count {
            fields.push(match self.rng.draw_below(6) {
                _ if shape.is_proposition() => {
                    let prop = self.make_prop();
                    let ty = self.generate_term(prop, fuel);
                    Field::NonRecursive(self.open_local(ty))
                }
                choice @ 4.. if shape != BlockShape::Structure => {
                    let is_nested = choice == 5 && self.rng.draw_one_in(3);
                    self.generate_recursive_field(families, is_nested)
                }
                _ => Field::NonRecursive(self.open_telescope(1, fuel)[0]),
            });
        }
        if is_first && matches!(shape, BlockShape::Recursive | BlockShape::Nested) {
            fields.push(self.generate_recursive_field(families, shape == BlockShape::Nested));
        }
        let indices = self.generate_indices(&families[family]);
        self.scope.clear();
        ConstructorSpec { family, fields, indices }
    }

    /// `Prop`, or the least level that the fields allow, usually made positive. It is always
    /// positive if `is_data`.
    fn choose_block_level(&mut self, specs: &[ConstructorSpec], is_data: bool) -> LevelId {
        let (mut level, mut needs_positive) =
            (self.make_numeral(0), is_data || self.rng.draw_below(4) < 3);
        if !is_data && self.rng.draw_one_in(3) {
            return level;
        }
        for field in specs.iter().flat_map(|spec| &spec.fields) {
            let locals = match field {
                Field::NonRecursive(local) => std::slice::from_ref(local),
                Field::Recursive { binders, is_nested, .. } => {
                    needs_positive |= is_nested;
                    binders
                }
            };
            for &local in locals {
                let field_level = self.infer_level(self.get_local_type(local));
                level = self.make_max(level, field_level);
            }
        }
        if needs_positive { self.make_positive(level) } else { level }
    }

    /// Declares a random block, and returns its first type applied to its parameters. The
    /// parameters are the builder's hypotheses, so there must be none on entry.
    pub fn generate_block(
        &mut self,
        shape: BlockShape,
        flags: FlagChoice,
        error: Option<BlockError>,
        fuel: u32,
    ) -> TermId {
        let (expansion_rate, fuel) = (std::mem::take(&mut self.expansion_rate), fuel.min(1));
        let is_structure =
            shape.is_proposition() || matches!(shape, BlockShape::Structure | BlockShape::Unit);
        let count = if is_structure { 1 } else { self.rng.choose(&[1, 1, 1, 2, 2, 3]) };
        let generate_family_indices = |_| {
            let count = if is_structure { 0 } else { self.rng.choose(&[0, 0, 1, 1, 2]) };
            let indices = self.open_telescope(count, 0);
            self.scope.clear();
            indices
        };
        let families: Vec<_> = (0..count).map(generate_family_indices).collect();
        let mut specs = Vec::new();
        for family in 0..count {
            let count = if is_structure { 1 } else { self.rng.choose(&[1, 1, 2, 2, 3, 0]) };
            let needs_constructor = family == 0 && (shape != BlockShape::Any || error.is_some());
            for _ in 0..count.max(u32::from(needs_constructor)) {
                let is_first = specs.is_empty();
                specs.push(self.generate_constructor(shape, &families, family, is_first, fuel));
            }
        }
        let is_data = is_structure || shape == BlockShape::Data || error.is_some();
        let level = match error {
            Some(BlockError::LargeElimination | BlockError::DataField) => self.make_numeral(0),
            _ if shape.is_proposition() => self.make_numeral(0),
            _ => self.choose_block_level(&specs, is_data),
        };
        if error.is_some() {
            // This last parameter is unused, so any other value for it is well typed.
            let unused_param = self.build_term_at(level, "Sort l → Sort l", &[]);
            self.add_neutral_hypothesis(unused_param);
        }
        let head = self.assemble_block(&families, &specs, level, flags, error);
        self.expansion_rate = expansion_rate;
        head
    }

    fn assemble_block(
        &mut self,
        indices: &[Locals],
        specs: &[ConstructorSpec],
        level: LevelId,
        flags: FlagChoice,
        error: Option<BlockError>,
    ) -> TermId {
        let (params, level_count) =
            (self.normal_hypotheses.clone(), if self.is_polymorphic { 2 } else { 0 });
        let (levels, sort) = (self.make_level_params(level_count), self.make_sort(level));
        let (mut families, mut heads) = (Vec::new(), Vec::new());
        for (indices, name) in indices.iter().zip(NAMES) {
            let name = self.store.add_path(name);
            let ty = self.bind_locals(Term::Pi, &[&params[..], indices].concat(), sort);
            heads.push(self.apply_constant(name, &levels, &params));
            families.push(Family { name, ty, constructors: Vec::new() });
        }
        for (index, spec) in specs.iter().enumerate() {
            let mut ty = self.make_app(heads[spec.family], &spec.indices);
            if let Some(error) = error.filter(|_| index == 0) {
                ty = self.make_invalid_result(error, heads[0], &spec.indices, level);
            }
            for field in spec.fields.iter().rev() {
                ty = self.prepend_field(field, &heads, level, ty);
            }
            let family = &mut families[spec.family];
            let name = self.store.add_component(Some(family.name), &format!("c{index}"));
            family.constructors.push((name, self.bind_locals(Term::Pi, &params, ty)));
        }
        let derivation = match error {
            Some(BlockError::LargeElimination) => Derivation::LargeElimination,
            _ => Derivation::Standard,
        };
        let param_count = params.len();
        self.declare_block(&Block { level_count, param_count, families, flags, derivation });
        heads[0]
    }

    fn prepend_field(
        &mut self,
        field: &Field,
        heads: &[TermId],
        level: LevelId,
        rest: TermId,
    ) -> TermId {
        match field {
            Field::NonRecursive(local) => self.bind_locals(Term::Pi, &[*local], rest),
            Field::Recursive { binders, family, indices, is_nested } => {
                let mut ty = self.make_app(heads[*family], indices);
                if *is_nested {
                    let container = self.rng.choose(&CONTAINERS);
                    let container = if self.is_always_zero(level) { "Or $0 $0" } else { container };
                    ty = self.build_term_at(level, container, &[ty]);
                }
                let domain = self.bind_locals(Term::Pi, binders, ty);
                self.make_pi(domain, rest)
            }
        }
    }

    /// The result type of a constructor, with `error` injected.
    fn make_invalid_result(
        &mut self,
        error: BlockError,
        head: TermId,
        indices: &[TermId],
        level: LevelId,
    ) -> TermId {
        let Term::App(partial_head, unused_param) = self.get_term(head) else {
            unreachable!("`head` ends in the unused parameter")
        };
        let wrong_result = self.build_term_at(level, "$0 (λ (X : Sort l), X)", &[partial_head]);
        let [result, wrong_result] = [head, wrong_result].map(|head| self.make_app(head, indices));
        let template = match error {
            BlockError::LargeField => "Sort l → $0",
            BlockError::ResultParameter => "$1",
            BlockError::FieldParameter => "$1 → $0",
            BlockError::Negative => self.rng.choose(&[
                "($0 → $0) → $0",
                "(($0 → Prop) → $0) → $0",
                "(Prop → $0 → $0) → $0",
                "$2 $0 → $0",
            ]),
            BlockError::OpenNesting => "Π (p : Prop), Seq.{l} (p → $0) → $0",
            BlockError::LargeElimination | BlockError::DataField => "Prop → $0",
        };
        // An index may mention a field, which a container's parameter may not.
        let is_nested =
            error == BlockError::Negative && indices.is_empty() && self.rng.draw_one_in(4);
        let template = if is_nested { "Endo.{l} $0 → $0" } else { template };
        self.build_term_at(level, template, &[result, wrong_result, unused_param])
    }
}
