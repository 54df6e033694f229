//! K-Recursor: the recursors are derived, and the declared ones are compared with them.

use rustc_hash::FxHashMap;

use super::Result;
use super::block::{Block, ConstructorInfo, FieldInfo};
use super::checker::{Checker, Terms};
use super::error::{TypeError, check_premise};
use super::explain::Locate;
use super::infer::InferMode;
use super::instantiate::Substitution;
use crate::syntax::{Constant, Kind, Level, LevelId, Name, NameId, Recursor, Term, TermId};

/// What the recursors of a block have in common. The motives and minor premises are locals.
struct RecursorScheme {
    motives: Vec<TermId>,
    minors: Vec<TermId>,
    /// The motives, and then the minor premises.
    motives_and_minors: Vec<TermId>,
    /// `rec params motives minors`, for each member.
    calls: Vec<TermId>,
}

fn collect_field_variables(constructor: &ConstructorInfo) -> Terms {
    constructor.fields.iter().map(|field| field.variable).collect()
}

impl<'a> Checker<'a> {
    pub fn check_recursors(&mut self, block: &Block, declared: &'a [Constant]) -> Result<()> {
        let recursors = self.match_recursors(block, declared)?;
        let (levels, v) = self.derive_recursor_levels(block, declared)?;
        let mut scheme = self.build_scheme(block, v)?;
        for (member, &(constant, recursor)) in recursors.iter().enumerate() {
            self.check_recursor_metadata(block, &scheme, member, constant.name, recursor)?;
            self.check_declared_type(constant)?;
            let derived = self.build_recursor_type(block, &scheme, member)?;
            let head = self.mk_const(constant.name, &levels);
            let ty = self.instantiate_constant(head, constant, constant.ty)?;
            let is_same = self.is_def_eq(ty, derived)?;
            check_premise(is_same, || TypeError::RecursorTypeMismatch {
                name: self.store.label(constant.name),
            })
            .locate_at(constant.ty)?;
            let head = self.mk_app(head, &block.params);
            scheme.calls.push(self.mk_app(head, &scheme.motives_and_minors));
        }
        self.scope.visible += declared.len();
        let rules = recursors.iter().flat_map(|&(constant, recursor)| {
            recursor.rules.iter().map(move |rule| (constant, rule.rhs))
        });
        for (((constant, rhs), constructor), &minor) in
            rules.zip(block.iter_constructors()).zip(&scheme.minors)
        {
            self.infer_type_core(rhs, InferMode::Check)?;
            let head = self.mk_const(constant.name, &levels);
            let renamed = self.instantiate_constant(head, constant, rhs)?;
            let derived = self.build_recursor_rule(block, &scheme, constructor, minor)?;
            let is_same = self.is_same_rule(
                renamed,
                derived,
                block.params.len() + scheme.motives_and_minors.len(),
            )?;
            check_premise(is_same, || TypeError::RuleMismatch {
                name: self.store.label(constant.name),
                constructor: self.store.label(constructor.name),
            })
            .locate_at(rhs)?;
        }
        Ok(())
    }

    /// Exactly one recursor for each member: `T.rec`, then `T₁.rec_1`, `T₁.rec_2`, ….
    fn match_recursors(
        &mut self,
        block: &Block,
        declared: &'a [Constant],
    ) -> Result<Vec<(&'a Constant, &'a Recursor)>> {
        let has_one_per_type = declared.len() == block.members.len();
        check_premise(has_one_per_type, || TypeError::RecursorsMissingOrExtra {
            declared: declared.len(),
            expected: block.members.len(),
        })?;
        let main = block.types.iter().map(|ty| (ty.name, "rec".to_owned()));
        let auxiliary = (1..).map(|number| (block.types[0].name, format!("rec_{number}")));
        let mut by_name = FxHashMap::default();
        for constant in declared {
            if let Name::Str(Some(prefix), last) = self.store.name(constant.name)
                && let Kind::Recursor(recursor) = &constant.kind
            {
                by_name.insert((prefix, self.store.text(last)), (constant, &**recursor));
            }
        }
        let find_recursor = |(prefix, last): (_, String)| {
            let found = by_name.get(&(prefix, &*last)).copied();
            found.ok_or_else(|| {
                let name = format!("{}.{last}", self.store.label(prefix));
                TypeError::MissingRecursor { name }.into()
            })
        };
        main.chain(auxiliary).take(declared.len()).map(find_recursor).collect()
    }

    /// The levels of the recursors, and the level `v` that the motives return. Each recursor may
    /// have its own name for `v`, so its terms are instantiated at these before they are compared.
    fn derive_recursor_levels(
        &mut self,
        block: &Block,
        declared: &[Constant],
    ) -> Result<(Vec<LevelId>, LevelId)> {
        let has_large_elimination = self.eliminates_into_any_sort(block)?;
        for recursor in declared {
            let shared = recursor.level_params.get(usize::from(has_large_elimination)..);
            check_premise(shared == Some(&block.types[0].level_params), || {
                TypeError::RecursorLevelsMismatch {
                    name: self.store.label(recursor.name),
                    eliminates_into: if has_large_elimination { "any sort" } else { "Prop only" },
                }
            })?;
        }
        let levels = self.mk_level_params(&declared[0].level_params);
        let v = if has_large_elimination { levels[0] } else { self.add_level(Level::Concrete(0)) };
        Ok((levels, v))
    }

    /// In `lean-4.38`, the flag. Before, `l` is never 0; or there is one type in all, with no
    /// constructor, or with one whose every field is a proof or one of the result's indices.
    fn eliminates_into_any_sort(&mut self, block: &Block) -> Result<bool> {
        if self.is_lean_438() {
            return Ok(block.get_features().large_elimination);
        }
        if self.is_never_zero(block.sort)? {
            return Ok(true);
        }
        let [member] = &*block.members else { return Ok(false) };
        let [only] = &*member.constructors else { return Ok(member.constructors.is_empty()) };
        self.spend_steps(only.fields.len().saturating_mul(only.indices.len()) / 8)?;
        Ok(only.fields.iter().all(|field| field.is_proof || only.indices.contains(&field.variable)))
    }

    /// Each declared count, flag and list equals the derived one.
    fn check_recursor_metadata(
        &mut self,
        block: &Block,
        scheme: &RecursorScheme,
        member: usize,
        name: NameId,
        declared: &Recursor,
    ) -> Result<()> {
        let member = &block.members[member];
        check_premise(block.has_type_names(&declared.all), || TypeError::RecursorListMismatch {
            name: self.store.label(name),
            key: "all",
        })?;
        for (key, declared, expected) in [
            ("numParams", declared.params, block.params.len()),
            ("numMotives", declared.motives, scheme.motives.len()),
            ("numMinors", declared.minors, scheme.minors.len()),
            ("numIndices", declared.indices, member.indices.len()),
        ] {
            check_premise(declared as usize == expected, || TypeError::RecursorCountMismatch {
                name: self.store.label(name),
                key,
                declared,
                expected,
            })?;
        }
        let (k, has_rules) = match self.is_lean_438() {
            true => (block.get_features().k, block.get_features().large_elimination),
            false => {
                (block.has_single_constant_constructor() && self.is_always_zero(block.sort)?, true)
            }
        };
        check_premise(declared.k == k, || TypeError::KFlagMismatch {
            name: self.store.label(name),
            declared: declared.k,
        })?;
        let rules = declared.rules.iter().map(|rule| (rule.constructor, rule.fields as usize));
        let constructors = if has_rules { &*member.constructors } else { &[] };
        let rules_match = rules.eq(constructors.iter().map(|v| (v.name, v.fields.len())));
        check_premise(rules_match, || TypeError::RecursorListMismatch {
            name: self.store.label(name),
            key: "rules",
        })
    }

    /// A motive `Π indices. T params indices → Sort v` for each member, and a minor premise for
    /// each constructor.
    fn build_scheme(&mut self, block: &Block, v: LevelId) -> Result<RecursorScheme> {
        let sort = self.add_term(Term::Sort(v));
        let (mut motives, mut minors) = (Vec::new(), Vec::new());
        for member in &block.members {
            let major = self.mk_app(member.family, &member.indices);
            let ty = self.mk_arrows(&[major], sort);
            let ty = self.abstract_locals(Term::Pi, &member.indices, ty)?;
            motives.push(self.push_local(ty)?);
        }
        for (member, &motive) in block.members.iter().zip(&motives) {
            for constructor in &member.constructors {
                let ty = self.build_minor_premise(constructor, motive, &motives)?;
                minors.push(self.push_local(ty)?);
            }
        }
        Ok(RecursorScheme {
            motives_and_minors: [&motives[..], &minors].concat(),
            motives,
            minors,
            calls: Vec::new(),
        })
    }

    /// `Π fields. Π hypotheses. motive indices (c params fields)`
    fn build_minor_premise(
        &mut self,
        constructor: &ConstructorInfo,
        motive: TermId,
        motives: &[TermId],
    ) -> Result<TermId> {
        let fields = collect_field_variables(constructor);
        let hypotheses = self.map_recursive_fields(&constructor.fields, Term::Pi, motives)?;
        let (motive, value) =
            (self.mk_app(motive, &constructor.indices), self.mk_app(constructor.applied, &fields));
        let conclusion = self.mk_app(motive, &[value]);
        let ty = self.mk_arrows(&hypotheses, conclusion);
        self.abstract_locals(Term::Pi, &fields, ty)
    }

    /// `binder xs. head' is (f xs)` for each recursive field `f : Π xs. T' params is`.
    fn map_recursive_fields(
        &mut self,
        fields: &[FieldInfo],
        make_binder: fn(TermId, TermId) -> Term,
        heads: &[TermId],
    ) -> Result<Terms> {
        let mut results = Terms::new();
        for field in fields {
            let Some(recursion) = &field.recursion else { continue };
            let head = self.mk_app(heads[recursion.member], &recursion.indices);
            let value = self.mk_app(field.variable, &recursion.binders);
            let body = self.mk_app(head, &[value]);
            results.push(self.abstract_locals(make_binder, &recursion.binders, body)?);
        }
        Ok(results)
    }

    /// `Π params. Π motives. Π minors. Π indices. Π (x : T params indices). motive indices x`
    fn build_recursor_type(
        &mut self,
        block: &Block,
        scheme: &RecursorScheme,
        index: usize,
    ) -> Result<TermId> {
        let member = &block.members[index];
        let major = self.mk_app(member.family, &member.indices);
        let mut targets = member.indices.clone();
        targets.push(self.push_local(major)?);
        let conclusion = self.mk_app(scheme.motives[index], &targets);
        self.abstract_scheme(block, scheme, Term::Pi, &targets, conclusion)
    }

    /// `λ params motives minors fields. minor fields calls`
    fn build_recursor_rule(
        &mut self,
        block: &Block,
        scheme: &RecursorScheme,
        constructor: &ConstructorInfo,
        minor: TermId,
    ) -> Result<TermId> {
        let fields = collect_field_variables(constructor);
        let calls = self.map_recursive_fields(&constructor.fields, Term::Lam, &scheme.calls)?;
        let body = self.mk_app(minor, &fields);
        let body = self.mk_app(body, &calls);
        self.abstract_scheme(block, scheme, Term::Lam, &fields, body)
    }

    /// `binder params motives minors rest. body`, without auxiliary types.
    fn abstract_scheme(
        &mut self,
        block: &Block,
        scheme: &RecursorScheme,
        make_binder: fn(TermId, TermId) -> Term,
        rest: &[TermId],
        body: TermId,
    ) -> Result<TermId> {
        let term =
            self.abstract_locals(make_binder, &[&scheme.motives_and_minors, rest].concat(), body)?;
        let term = self.restore_nested(block, term)?;
        self.abstract_locals(make_binder, &block.params, term)
    }

    /// Whether `declared` is `derived` node for node, except that binder types and the indices of
    /// a call need only be convertible, and levels equal. Those follow `prefix_len` arguments.
    fn is_same_rule(
        &mut self,
        mut declared: TermId,
        mut derived: TermId,
        prefix_len: usize,
    ) -> Result<bool> {
        self.with_scope(|this| {
            let mut bound = Substitution::default();
            while declared != derived
                && let (Term::Lam(a, s), Term::Lam(b, d)) =
                    (this.get_term(declared), this.get_term(derived))
            {
                let (a, b) = (this.instantiate(a, &mut bound)?, this.instantiate(b, &mut bound)?);
                if !this.is_def_eq(a, b)? {
                    return Ok(false);
                }
                bound.push(this.push_local(a)?);
                (declared, derived) = (s, d);
            }
            if declared == derived {
                return Ok(true);
            }
            let declared = this.instantiate(declared, &mut bound)?;
            let derived = this.instantiate(derived, &mut bound)?;
            this.run_nested(|this| this.is_same_rule_body(declared, derived, prefix_len))
        })
    }

    fn is_same_rule_body(
        &mut self,
        declared: TermId,
        derived: TermId,
        prefix_len: usize,
    ) -> Result<bool> {
        let ((f, xs), (g, ys)) = (self.get_app_spine(declared), self.get_app_spine(derived));
        let is_call = self.is_def_eq_const(f, g)?;
        if xs.len() != ys.len() || (f != g && !is_call) {
            return Ok(false);
        }
        for (index, (&x, &y)) in xs.iter().zip(&ys).enumerate() {
            let is_index = is_call && (prefix_len..xs.len() - 1).contains(&index);
            if !if is_index { self.is_def_eq(x, y)? } else { self.is_same_rule(x, y, prefix_len)? }
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
