//! The judgements `t ⇒ A` and `t ⇐ A`.
//!
//! A rule dispatches on the code of its subject, which also locates an error, and caches its
//! conclusion on the value.

use super::checker::{NbeChecker, Result};
use super::code::CodeId;
use super::error::CheckError;
use super::level::{IsZero, LevelValue};
use super::value::{CHECKED, Tag, Value};
use crate::kernel::Rule;
use crate::syntax::TermId;

/// The subject of a judgement: its code, and the value of that code in the current context.
#[derive(Clone, Copy)]
pub struct Subject(pub CodeId, pub Value);

/// A premise of the form `t ⇐ T`. It determines the rule and the error if conversion fails.
#[derive(Clone, Copy)]
pub enum Premise {
    Claim,
    Value(Rule),
    /// The last argument of this application.
    Argument(CodeId),
    LambdaBody,
    Component(Rule, u32),
    Endpoint(u32),
    ReflArgument,
    BaseCase,
    Atom(u32),
    ClauseProof(u32),
}

impl NbeChecker<'_> {
    /// Evaluates a term of the task under no binder.
    pub fn eval_subject(&mut self, term: TermId) -> Result<Subject> {
        self.eval_term(term, self.task_levels).map(|(code, value)| Subject(code, value))
    }

    /// The children of a subject that is not a closure.
    #[inline(always)]
    pub fn split_subject(&self, Subject(code, value): Subject) -> (Subject, Subject) {
        let (code, node) = (&self.codes[code], &self.heap[value]);
        (Subject(code.left(), node.left()), Subject(code.right(), node.right()))
    }

    #[inline(always)]
    pub fn get_binder_domain(&mut self, Subject(code, binder): Subject) -> Result<Subject> {
        Ok(Subject(self.codes[code].left(), self.force_domain(binder)?))
    }

    /// Runs `check_body` on `body`, the value of the body of `binder` at `variable`.
    #[inline(always)]
    pub fn with_binder<T>(
        &mut self,
        binder: Subject,
        (variable, body): (Value, Value),
        check_body: impl FnOnce(&mut Self, Subject) -> Result<T>,
    ) -> Result<T> {
        self.binders.push(variable);
        let result = check_body(self, Subject(self.codes[binder.0].right(), body));
        self.binders.pop();
        result
    }

    /// Caches the conclusion `value ⇒ ty`. All its premises must hold.
    #[inline(always)]
    pub fn mark_checked(&mut self, value: Value, ty: Value) {
        let node = &mut self.heap[value];
        (node.ty, node.flags) = (ty, node.flags | CHECKED);
    }

    /// `t ⇒ A`
    #[inline(always)]
    pub fn infer_checked(&mut self, subject: Subject) -> Result<Value> {
        let node = &self.heap[subject.1];
        match node.has_flag(CHECKED) {
            true => self.infer_type(subject.1),
            false => self.infer_checked_uncached(subject),
        }
    }

    #[inline(never)]
    fn infer_checked_uncached(&mut self, subject: Subject) -> Result<Value> {
        let ty = self.call_nested(
            #[inline(always)]
            |this| match this.codes[subject.0].tag {
                Tag::App => this.infer_app(subject),
                Tag::Lam => this.infer_lambda(subject),
                _ => this.infer_other(subject),
            },
        )?;
        self.mark_checked(subject.1, ty);
        Ok(ty)
    }

    #[inline(never)]
    fn infer_other(&mut self, subject: Subject) -> Result<Value> {
        match self.codes[subject.0].tag {
            Tag::Pi | Tag::Arrow => return self.infer_formation(subject, Rule::PiForm),
            Tag::Sigma | Tag::Product => return self.infer_formation(subject, Rule::SigmaForm),
            Tag::Refine => return self.infer_formation(subject, Rule::Refine),
            Tag::Let => return self.infer_let(subject),
            Tag::Proj => return self.infer_proj(subject),
            // The other rules conclude with the type that `infer_type` computes.
            Tag::Sort => self.check_sort_premises(subject)?,
            Tag::Const => self.check_const_premises(subject)?,
            Tag::Nat => self.check_nat_premises(subject)?,
            Tag::Str => self.check_string_premises(subject)?,
            Tag::Bytes => self.check_byte_premises(subject)?,
            Tag::Pair | Tag::Refl => self.infer_operands(subject)?,
            Tag::Fst => self.check_sigma_operand(subject, Rule::Fst)?,
            Tag::Snd => self.check_sigma_operand(subject, Rule::Snd)?,
            Tag::Id => self.check_id_premises(subject)?,
            Tag::J => self.check_j_premises(subject)?,
            Tag::Replay => self.check_replay_premises(subject)?,
            _ => self.check_var_premises(subject)?,
        }
        self.infer_type(subject.1)
    }

    /// `t ⇒↠ A`, as a premise of `rule`, where the tag of `A` must satisfy `is_expected`.
    #[inline(always)]
    pub fn infer_whnf(
        &mut self,
        subject: Subject,
        rule: Rule,
        expected: &'static str,
        is_expected: impl FnOnce(Tag) -> bool,
    ) -> Result<Value> {
        let ty = self.infer_checked(subject)?;
        self.expect_head(subject, ty, rule, expected, is_expected)
    }

    /// `ty ↠ A`, where `ty` is the type of `subject`, and the tag of `A` must satisfy `is_expected`.
    #[inline(always)]
    pub fn expect_head(
        &mut self,
        subject: Subject,
        ty: Value,
        rule: Rule,
        expected: &'static str,
        is_expected: impl FnOnce(Tag) -> bool,
    ) -> Result<Value> {
        let ty = self.whnf(ty)?;
        if is_expected(self.heap[ty].tag) {
            return Ok(ty);
        }
        self.reject_type_head(subject, rule, expected)
    }

    /// `A ⇒↠ Sort l`, as a premise of `rule`. Returns `l`.
    pub fn check_is_type(&mut self, ty: Subject, rule: Rule) -> Result<LevelValue> {
        let sort = self.infer_whnf(ty, rule, "a sort", |tag| tag == Tag::Sort)?;
        Ok(LevelValue(self.heap[sort].a))
    }

    /// K-Var: the context has an entry for the variable.
    fn check_var_premises(&mut self, variable: Subject) -> Result<()> {
        if variable.1 == Value::NONE {
            return self.reject_at(variable, Rule::Var, CheckError::UnboundVariable);
        }
        Ok(())
    }

    /// K-Universe: the level mentions a variable, or is below 2³².
    fn check_sort_premises(&mut self, sort: Subject) -> Result<()> {
        if self.heap[sort.1].b != 0 {
            return self.reject_at(sort, Rule::Universe, CheckError::UniverseOverflow);
        }
        Ok(())
    }

    /// K-Universe-Ascent: the constant is in scope, with one level for each parameter.
    fn check_const_premises(&mut self, constant: Subject) -> Result<()> {
        let node = self.heap[constant.1];
        if self.is_valid_const(&node) {
            return Ok(());
        }
        let name = self.describe_head(constant.0);
        let error = if (node.a as usize) < self.scope.visible_end {
            let expected = self.get_constant(node.a).level_params.len();
            let found = self.levels.get_list(node.b).len();
            CheckError::LevelCountMismatch { name, found, expected }
        } else {
            CheckError::UnknownConstant { name }
        };
        self.reject_at(constant, Rule::UniverseAscent, error)
    }

    /// K-Nat-Literal: `Nat` is the standard inductive type.
    fn check_nat_premises(&mut self, literal: Subject) -> Result<()> {
        if self.get_nat_constants()?.is_some() {
            return Ok(());
        }
        let error = CheckError::LiteralUnsupported { literal: "a number", constants: "Nat" };
        self.reject_at(literal, Rule::NatLiteral, error)
    }

    /// K-String-Literal: the constants of its expansion have their standard types.
    fn check_string_premises(&mut self, literal: Subject) -> Result<()> {
        if self.get_string_constants()?.is_some() {
            return Ok(());
        }
        let constants = "Nat, Char, Char.ofNat, List, String and String.ofList";
        let error = CheckError::LiteralUnsupported { literal: "a string", constants };
        self.reject_at(literal, Rule::StringLiteral, error)
    }

    /// K-Byte-Literal: the edition has it, and the constants of its expansion have their standard
    /// types.
    fn check_byte_premises(&mut self, literal: Subject) -> Result<()> {
        if self.get_byte_constants()?.is_some() {
            return Ok(());
        }
        let constants = "Nat, UInt8, UInt8.ofNat, List, Array and ByteArray";
        let error = if self.is_lean_438() {
            CheckError::LiteralUnsupported { literal: "a byte", constants }
        } else {
            CheckError::ByteLiteralEdition
        };
        self.reject_at(literal, Rule::ByteLiteral, error)
    }

    /// K-Pi-Form, K-Sigma-Form and K-Refine: `A ⇒↠ Sort k` and `Γ, A ⊢ B ⇒↠ Sort l`.
    fn infer_formation(&mut self, binder: Subject, rule: Rule) -> Result<Value> {
        let (domain, node) = (self.get_binder_domain(binder)?, self.heap[binder.1]);
        let domain_level = self.check_is_type(domain, rule)?;
        let variable = if node.tag.is_closure() {
            self.heap.mk_var(domain.1, node.depth)
        } else {
            Value::NONE
        };
        let body = self.instantiate_codomain(binder.1, variable)?;
        let body_level = self.with_binder(binder, (variable, body), |this, body| {
            let level = this.check_is_type(body, rule)?;
            if rule == Rule::Refine && this.levels.is_zero(level) != IsZero::Always {
                return this.reject_type_head(body, rule, "Prop");
            }
            Ok(level)
        })?;
        Ok(self.mk_formation_sort(node.tag, domain_level, body_level))
    }

    /// K-Let: from `A ⇒↠ Sort l`, `v ⇐ A` and `b ⇒ B`, conclude `let A := v; b ⇒ B[v]`.
    fn infer_let(&mut self, binding: Subject) -> Result<Value> {
        self.with_let(binding, Self::infer_checked)
    }

    /// Checks `A ⇒↠ Sort l` and `v ⇐ A`, and then runs `check_body` on the body of `binding`.
    pub fn with_let<T>(
        &mut self,
        binding: Subject,
        check_body: impl FnOnce(&mut Self, Subject) -> Result<T>,
    ) -> Result<T> {
        let definition = self.get_binder_domain(binding)?;
        let (ty, value) = self.split_subject(definition);
        self.check_is_type(ty, Rule::Let)?;
        self.check_type(value, ty.1, Premise::Value(Rule::Let))?;
        let body = self.instantiate_let(binding.1)?;
        self.let_depth += 1;
        let result = self.with_binder(binding, (Value::NONE, body), check_body);
        self.let_depth -= 1;
        result
    }

    /// K-Pair and K-Refl without an expected type: each operand has a type.
    fn infer_operands(&mut self, subject: Subject) -> Result<()> {
        let (first, second) = self.split_subject(subject);
        for operand in [first, second].into_iter().take(self.codes[subject.0].tag.child_count()) {
            self.infer_checked(operand)?;
        }
        Ok(())
    }

    /// K-Fst and K-Snd: `p ⇒↠ Σ A. B`, or a refinement.
    fn check_sigma_operand(&mut self, projection: Subject, rule: Rule) -> Result<()> {
        let (pair, _) = self.split_subject(projection);
        self.infer_whnf(pair, rule, "a Σ", is_pair_type).map(drop)
    }

    /// K-Path-Form: `A ⇒↠ Sort l`, `a ⇐ A` and `b ⇐ A`.
    fn check_id_premises(&mut self, identity: Subject) -> Result<()> {
        let (carrier, endpoints) = self.split_subject(identity);
        let (left, right) = self.split_subject(endpoints);
        self.check_is_type(carrier, Rule::PathForm)?;
        self.check_type(left, carrier.1, Premise::Endpoint(0))?;
        self.check_type(right, carrier.1, Premise::Endpoint(1))
    }

    /// K-J: `p ⇒↠ Id A a b`, `m ⇒↠ Π D. C`, `D ≡ A`, `C ↠ Sort l` and `d ⇐ m a`.
    fn check_j_premises(&mut self, elimination: Subject) -> Result<()> {
        let (scrutinee, operands) = self.split_subject(elimination);
        let (motive, base) = self.split_subject(operands);
        let identity = self.infer_whnf(scrutinee, Rule::J, "an Id", |tag| tag == Tag::Id)?;
        let (carrier, endpoints) = self.heap.get_children(identity);
        let pi = self.infer_whnf(motive, Rule::J, "a Π", Tag::is_pi)?;
        let domain = self.force_domain(pi)?;
        self.require_def_eq(motive, domain, carrier, |_| {
            (Rule::J, CheckError::MotiveDomainMismatch)
        })?;
        let variable = self.heap.mk_var(domain, self.heap[pi].depth);
        let codomain = self.instantiate_codomain(pi, variable)?;
        let codomain = self.whnf(codomain)?;
        if self.heap[codomain].tag != Tag::Sort {
            return self.reject_type_head(motive, Rule::J, "a Π into a sort");
        }
        let base_type = self.heap.mk_app(motive.1, self.heap[endpoints].left());
        self.check_type(base, base_type, Premise::BaseCase)
    }

    /// `t ⇐ T`. K-NormalForm applies unless `t` is an introduction form for the head of `T`.
    #[inline(always)]
    pub fn check_type(
        &mut self,
        subject: Subject,
        expected: Value,
        premise: Premise,
    ) -> Result<()> {
        if self.codes[subject.0].tag.is_introduction()
            && self.try_check_introduction(subject, expected)?
        {
            return Ok(());
        }
        let found = self.infer_checked(subject)?;
        self.require_def_eq(subject, found, expected, |this| this.describe_premise(premise))
    }

    /// Whether a checking rule applies to `subject` and `expected`. If so, its premises hold.
    #[inline(never)]
    fn try_check_introduction(&mut self, subject: Subject, expected: Value) -> Result<bool> {
        if self.memo.checks.get(subject.1, expected).is_some() {
            return Ok(true);
        }
        let ty = self.whnf(expected)?;
        match (self.codes[subject.0].tag, self.heap[ty].tag) {
            (Tag::Lam, tag) if tag.is_pi() => {
                self.call_nested(|this| this.check_lambda(subject, ty))?
            }
            (Tag::Pair, tag) if is_pair_type(tag) => {
                self.call_nested(|this| this.check_pair(subject, ty))?
            }
            (Tag::Refl, Tag::Id) => self.call_nested(|this| this.check_refl(subject, ty))?,
            _ => return Ok(false),
        }
        self.memo.checks.insert(subject.1, expected, ());
        Ok(true)
    }

    /// K-Pi-Intro: from `A ⇒↠ Sort k`, `A ≡ D` and `Γ, A ⊢ b ⇐ B`, conclude `λ A. b ⇐ Π D. B`.
    fn check_lambda(&mut self, lambda: Subject, pi: Value) -> Result<()> {
        let domain = self.get_binder_domain(lambda)?;
        self.check_is_type(domain, Rule::PiIntro)?;
        let expected_domain = self.force_domain(pi)?;
        self.require_def_eq(domain, domain.1, expected_domain, |_| {
            (Rule::PiIntro, CheckError::BinderMismatch)
        })?;
        let depth = self.heap[lambda.1].depth.max(self.heap[pi].depth);
        let variable = self.heap.mk_var(domain.1, depth);
        let body = self.instantiate_closure(lambda.1, variable)?;
        let codomain = self.instantiate_codomain(pi, variable)?;
        self.with_binder(lambda, (variable, body), |this, body| {
            this.check_type(body, codomain, Premise::LambdaBody)
        })
    }

    /// K-Pair and K-Refine: from `a ⇐ A` and `b ⇐ B[a]`, conclude `(a, b) ⇐ Σ A. B`.
    #[inline(never)]
    fn check_pair(&mut self, pair: Subject, sigma: Value) -> Result<()> {
        let rule = if self.heap[sigma].tag == Tag::Refine { Rule::Refine } else { Rule::Pair };
        let (first, second) = self.split_subject(pair);
        let first_type = self.force_domain(sigma)?;
        self.check_type(first, first_type, Premise::Component(rule, 0))?;
        let second_type = self.instantiate_codomain(sigma, first.1)?;
        self.check_type(second, second_type, Premise::Component(rule, 1))
    }

    /// K-Refl: from `a ⇐ A`, `a ≡ x` and `a ≡ y`, conclude `refl a ⇐ Id A x y`.
    #[inline(never)]
    fn check_refl(&mut self, refl: Subject, identity: Value) -> Result<()> {
        let (argument, _) = self.split_subject(refl);
        let (carrier, endpoints) = self.heap.get_children(identity);
        self.check_type(argument, carrier, Premise::ReflArgument)?;
        let (left, right) = self.heap.get_children(endpoints);
        for (index, endpoint) in [(0, left), (1, right)] {
            self.require_def_eq(argument, argument.1, endpoint, |_| {
                (Rule::Refl, CheckError::ReflEndpointMismatch { index })
            })?;
        }
        Ok(())
    }
}

fn is_pair_type(tag: Tag) -> bool {
    tag.is_sigma() || tag == Tag::Refine
}
