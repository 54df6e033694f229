//! K-Nested. One pass quotes each constructor's type as code, and replaces each occurrence as it
//! finds it. An auxiliary type is a local constant, so no file can name it.

use rustc_hash::FxHashMap;

use super::block::{Block, ConstructorInfo, Member};
use super::check::Subject;
use super::checker::{NbeChecker, Result};
use super::code::CodeId;
use super::error::CheckError;
use super::level::LevelSubst;
use super::value::{Args, Tag, Value};
use crate::kernel::Rule;
use crate::syntax::{Kind, TermId};

struct Rewriter<'b> {
    block: &'b mut Block,
    /// The bound on the number of members.
    recursor_count: usize,
    /// The term that new code is attributed to.
    term: TermId,
    /// Each `I D…` that has an auxiliary type, with that type.
    /// Regression tests: `caches-nbe-occurrences`.
    auxiliary_types: Vec<(Value, Value)>,
    /// The cache of `is_syntactically_equal`. Regression tests: `caches-nbe-occurrences-identical`.
    equalities: FxHashMap<(Value, Value), bool>,
    /// Regression tests: `caches-nbe-occurrence-binders` and `caches-nbe-occurrences-captured`.
    codes: FxHashMap<(Value, Context), CodeId>,
}

/// All that the code of a value depends on, apart from the value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    /// The variable numbered `n` belongs to the `n`th of the enclosing binders.
    binder_count: u32,
    /// False inside an occurrence.
    is_searched: bool,
}

impl NbeChecker<'_> {
    /// Adds the auxiliary types to `block`, sets each `unnested_type`, and checks that the larger
    /// block is well typed.
    pub fn eliminate_nesting(&mut self, block: &mut Block, recursor_count: usize) -> Result<()> {
        let mut rewriter = Rewriter {
            term: self.get_constant(block.types.start as u32).ty,
            block,
            recursor_count,
            auxiliary_types: Vec::new(),
            equalities: FxHashMap::default(),
            codes: FxHashMap::default(),
        };
        let (mut rewritten, mut member) = (Vec::new(), 0);
        while member < rewriter.block.members.len() {
            for index in 0..rewriter.block.members[member].constructors.len() {
                let ConstructorInfo { position, ty, .. } =
                    rewriter.block.members[member].constructors[index];
                rewriter.term = self.get_constant(position).ty;
                let context = Context { binder_count: 0, is_searched: true };
                rewritten.push((member, index, self.rewrite_value(&mut rewriter, ty, context)?));
            }
            member += 1;
        }
        if block.auxiliary_members.is_empty() {
            return Ok(());
        }
        for (member, index, code) in rewritten {
            let ty = self.eval_closed(code, LevelSubst::FREE)?;
            self.check_is_type(Subject(code, ty), Rule::Nested)?;
            block.members[member].constructors[index].unnested_type = ty;
        }
        Ok(())
    }

    fn rewrite_value(
        &mut self,
        rewriter: &mut Rewriter,
        value: Value,
        mut context: Context,
    ) -> Result<CodeId> {
        if self.heap[value].depth == 0 {
            context.binder_count = 0;
        }
        if let Some(&cached) = rewriter.codes.get(&(value, context)) {
            return Ok(cached);
        }
        let code = self.call_nested(|this| this.rewrite_uncached(rewriter, value, context))?;
        rewriter.codes.insert((value, context), code);
        Ok(code)
    }

    fn rewrite_uncached(
        &mut self,
        rewriter: &mut Rewriter,
        value: Value,
        context: Context,
    ) -> Result<CodeId> {
        let (node, term) = (self.heap[value], rewriter.term);
        if node.tag == Tag::Var {
            return Ok(self
                .codes
                .push_variable(context.binder_count.saturating_sub(node.b + 1), term));
        }
        if self.is_embeddable(rewriter.block, value)? {
            return Ok(self.codes.push_leaf(Tag::Embedded, value.0, 0, term));
        }
        let (left, right) = match node.tag {
            Tag::App => return self.rewrite_app(rewriter, value, context),
            Tag::J => {
                let operands = self.rewrite_value(rewriter, node.right(), context)?;
                (self.rewrite_value(rewriter, node.left(), context)?, operands)
            }
            tag if tag.is_closure() || tag.is_pi() || tag.is_sigma() => {
                return self.rewrite_binder(rewriter, value, context);
            }
            tag if tag.child_count() == 1 => {
                let operand = self.rewrite_value(rewriter, node.left(), context)?;
                return Ok(self.codes.push_unary(tag, operand, node.b, term));
            }
            _ => (
                self.rewrite_value(rewriter, node.left(), context)?,
                self.rewrite_value(rewriter, node.right(), context)?,
            ),
        };
        Ok(self.codes.push_binary(node.tag, left, right, term))
    }

    /// Whether code can refer to `value` as a constant, whose type is inferred without checking.
    /// That is not so for a form that may need an expected type.
    fn is_embeddable(&mut self, block: &mut Block, value: Value) -> Result<bool> {
        let node = self.heap[value];
        if node.tag.child_count() == 0 && !node.tag.is_closure() {
            return Ok(true);
        }
        Ok(node.depth == 0
            && !matches!(node.tag, Tag::Lam | Tag::Pair | Tag::Refl | Tag::Group)
            && !self.mentions_block(block, value)?)
    }

    fn rewrite_binder(
        &mut self,
        rewriter: &mut Rewriter,
        binder: Value,
        context: Context,
    ) -> Result<CodeId> {
        let domain = self.force_domain(binder)?;
        let domain = self.rewrite_value(rewriter, domain, context)?;
        let variable = self.mk_bound_variable(binder, context.binder_count)?;
        let body = self.instantiate_codomain(binder, variable)?;
        let inner = Context { binder_count: context.binder_count + 1, ..context };
        let body = self.rewrite_value(rewriter, body, inner)?;
        let tag = match self.heap[binder].tag {
            tag if tag.is_pi() => Tag::Pi,
            tag if tag.is_sigma() => Tag::Sigma,
            tag => tag,
        };
        Ok(self.codes.push_binary(tag, domain, body, rewriter.term))
    }

    fn rewrite_app(
        &mut self,
        rewriter: &mut Rewriter,
        application: Value,
        mut context: Context,
    ) -> Result<CodeId> {
        let mut arguments = Args::new();
        let mut head = self.split_spine(application, &mut arguments)?;
        let mut remaining = &arguments[..];
        if context.is_searched
            && let Some(param_count) = self.match_occurrence(rewriter.block, head, &arguments)?
        {
            context.is_searched = false;
            let params = self.close_params(rewriter, head, &arguments[..param_count], context)?;
            head = self.get_auxiliary_type(rewriter, head, &params)?;
            remaining = &arguments[param_count..];
        }
        let mut code = self.rewrite_value(rewriter, head, context)?;
        for &argument in remaining {
            self.consume_step()?;
            let argument = self.rewrite_value(rewriter, argument, context)?;
            code = self.codes.push_binary(Tag::App, code, argument, rewriter.term);
        }
        Ok(code)
    }

    /// The number of parameters of `head`, if applying it to `arguments` is a nested occurrence.
    fn match_occurrence(
        &mut self,
        block: &mut Block,
        head: Value,
        arguments: &[Value],
    ) -> Result<Option<usize>> {
        let node = self.heap[head];
        let inductive = self.get_inductive(node.a).filter(|_| node.tag == Tag::Const);
        let params = inductive.and_then(|inductive| arguments.get(..inductive.params as usize));
        let params = params.unwrap_or_default();
        for &param in params {
            if self.mentions_block(block, param)? {
                return Ok(Some(params.len()));
            }
        }
        Ok(None)
    }

    /// `params` as closed values: none may mention a bound variable. A closure can capture more
    /// variables than it uses, so its code decides.
    fn close_params(
        &mut self,
        rewriter: &mut Rewriter,
        head: Value,
        params: &[Value],
        context: Context,
    ) -> Result<Args> {
        let mut closed = Args::from(params);
        for (index, param) in closed.iter_mut().enumerate() {
            if self.heap[*param].depth > 0 {
                let code = self.rewrite_value(rewriter, *param, context)?;
                self.require_premise(
                    self.codes.get_loose_range(&self.codes[code]) == 0,
                    Rule::Nested,
                    |this| CheckError::OpenNestedParameter {
                        inductive: this.get_label(this.heap[head].a),
                        index,
                    },
                )?;
                *param = self.eval_closed(code, LevelSubst::FREE)?;
            }
        }
        Ok(closed)
    }

    /// The auxiliary type for `head params`. If it is new, the whole block of `head` is added.
    fn get_auxiliary_type(
        &mut self,
        rewriter: &mut Rewriter,
        head: Value,
        params: &[Value],
    ) -> Result<Value> {
        let occurrence = self.heap.mk_apps(head, params);
        self.consume_fuel(params.len() + rewriter.auxiliary_types.len())?;
        for &(known, local) in &rewriter.auxiliary_types {
            if self.is_syntactically_equal(known, occurrence, &mut rewriter.equalities)? {
                return Ok(local);
            }
        }
        let (position, level_list) = (self.heap[head].a, self.heap[head].b);
        let mut result = None;
        for &name in self.get_inductive(position).map_or(&[][..], |inductive| &inductive.all) {
            let Some(sibling) = self.environment.position(name) else { continue };
            let local = self.add_auxiliary_type(rewriter, sibling as u32, level_list, params)?;
            result = result.or((sibling as u32 == position).then_some(local));
        }
        result.map_or_else(|| self.reject_nested_type(position), Ok)
    }

    /// Adds the inductive type at `position`, applied to `params`, with its constructors.
    fn add_auxiliary_type(
        &mut self,
        rewriter: &mut Rewriter,
        position: u32,
        level_list: u32,
        params: &[Value],
    ) -> Result<Value> {
        let Some(inductive) = self.get_inductive(position) else {
            return self.reject_nested_type(position);
        };
        let (block, recursor_count) = (&mut *rewriter.block, rewriter.recursor_count);
        self.require_premise(block.members.len() < recursor_count, Rule::Nested, |this| {
            CheckError::TooManyAuxiliaryTypes {
                inductive: this.get_label(position),
                recursor_count,
            }
        })?;
        let family = self.mk_const_app(position, level_list, params)?;
        let arity = self.infer_type(family)?;
        let is_recursive = self.mentions_block(block, arity)?;
        self.require_premise(!is_recursive, Rule::Inductive, |this| CheckError::RecursiveArity {
            name: this.get_label(position),
        })?;
        let mut member = Member::new(position, level_list, params, arity);
        self.check_arity(block, &mut member)?;
        for &name in &inductive.constructors {
            let constructor = self.environment.position(name).filter(|&found| {
                found < self.scope.declared_end
                    && matches!(self.get_constant(found as u32).kind, Kind::Constructor(_))
            });
            let Some(constructor) = constructor else { return self.reject_nested_type(position) };
            let applied = self.mk_const_app(constructor as u32, level_list, params)?;
            member
                .constructors
                .push(ConstructorInfo::new(constructor as u32, self.infer_type(applied)?));
        }
        let local = self.heap.mk_local(arity);
        block.auxiliary_members.insert(local, block.members.len());
        block.members.push(member);
        rewriter.auxiliary_types.push((family, local));
        Ok(local)
    }

    fn reject_nested_type<T>(&mut self, position: u32) -> Result<T> {
        let error = CheckError::MalformedNestedType { inductive: self.get_label(position) };
        self.reject_task(Rule::Nested, error, None)
    }
}
