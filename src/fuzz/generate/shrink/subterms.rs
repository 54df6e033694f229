//! Edits that bisect a large term: a subterm becomes an axiom, or replaces the whole declaration.
//! Both need its type. That is only guessed here, and the kernels reject a wrong guess.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::editor::{Declarations, Editor};
use crate::fuzz::generate::transform::lift_term;
use crate::syntax::{Constant, Hint, Kind, Level, NameId, Term, TermId, descend};

/// The maximum number of reductions that may expose a Π.
const MAX_HEAD_STEPS: usize = 32;

/// The innermost binder around a subterm.
struct Binder {
    ty: TermId,
    /// The value of a `let`.
    value: Option<TermId>,
    outer: Context,
}

type Context = Option<Rc<Binder>>;

impl Drop for Binder {
    fn drop(&mut self) {
        descend(|| drop(self.outer.take()));
    }
}

fn iter_binders(context: &Context) -> impl Iterator<Item = &Binder> {
    std::iter::successors(context.as_deref(), |binder| binder.outer.as_deref())
}

/// The context under `node`'s binder, if it has one.
fn extend_context(context: &Context, node: Term) -> Context {
    let (ty, value) = match node {
        Term::Pi(ty, _) | Term::Lam(ty, _) | Term::Sigma(ty, _) | Term::Refine(ty, _) => (ty, None),
        Term::Let { ty, value, .. } => (ty, Some(value)),
        _ => return None,
    };
    Some(Rc::new(Binder { ty, value, outer: context.clone() }))
}

/// A subterm of the declaration at `declaration`, in the context of its first occurrence.
pub struct Subterm {
    declaration: usize,
    term: TermId,
    context: Context,
}

impl Editor {
    /// The distinct compound subterms outside blocks. Those nearest to half of the largest are first.
    pub fn list_subterms(&mut self, declarations: &Declarations) -> Vec<Subterm> {
        let mut subterms = Vec::new();
        for (declaration, constants) in declarations.iter().enumerate().rev() {
            let [constant] = &constants[..] else { continue };
            let mut pending = Vec::from_iter(constant.terms().map(|term| (term, None)));
            let mut seen = FxHashSet::default();
            while let Some((term, context)) = pending.pop() {
                if seen.insert(term) && self.count_nodes(term) > 1 {
                    let node = self.store.term(term);
                    let contexts = [context.clone(), extend_context(&context, node)];
                    self.store.children(node, |child, binders| {
                        pending.push((child, contexts[binders as usize].clone()))
                    });
                    subterms.push(Subterm { declaration, term, context });
                }
            }
        }
        let largest = subterms.iter().map(|subterm| self.count_nodes(subterm.term)).max();
        let half = largest.unwrap_or(0) / 2;
        subterms.sort_by_cached_key(|subterm| self.count_nodes(subterm.term).abs_diff(half));
        subterms
    }

    pub fn list_subterm_edits(
        &mut self,
        original: &Declarations,
        subterm: &Subterm,
    ) -> Vec<Declarations> {
        let Subterm { declaration, term, ref context } = *subterm;
        let ty = self.guess_type(original, context, term).filter(|&ty| !self.store.has_local(ty));
        let mut candidates =
            Vec::from_iter(ty.map(|ty| self.replace_by_axiom(original, subterm, ty)));
        if declaration + 1 == original.len() {
            let mut add_target = |ty, kind| {
                let target = Constant { ty, kind, ..original[declaration][0].clone() };
                candidates.push([&original[..declaration], &[vec![target]]].concat());
            };
            if let Some(ty) = ty {
                let (ty, value, _) = self.close_over_context(context, ty, Some(term));
                value
                    .into_iter()
                    .for_each(|value| add_target(ty, Kind::Definition(value, Hint::Opaque)));
            }
            add_target(self.close_over_context(context, term, None).0, Kind::Axiom);
        }
        candidates
    }

    fn replace_by_axiom(
        &mut self,
        original: &Declarations,
        subterm: &Subterm,
        ty: TermId,
    ) -> Declarations {
        let (ty, _, arguments) = self.close_over_context(&subterm.context, ty, None);
        let level_params = original[subterm.declaration][0].level_params.clone();
        let mut paths = (1..).map(|number| format!("aux{number}"));
        let path = paths.find(|path| self.store.find_path(path).is_none()).unwrap_or_default();
        let name = self.store.add_path(&path);
        let levels = level_params.iter().map(|&param| self.store.add_level(Level::Var(param)));
        let levels = Vec::from_iter(levels);
        let levels = self.store.add_levels(&levels);
        let head = self.store.add(Term::Const(name, levels));
        let (replacement, mut edited) = (self.make_app(head, &arguments), original.clone());
        self.rewrite_constants(&mut edited[subterm.declaration], |_, original, rebuilt| {
            if original == subterm.term { replacement } else { rebuilt }
        });
        edited.insert(
            subterm.declaration,
            vec![Constant { name, level_params, ty, kind: Kind::Axiom }],
        );
        edited
    }

    /// `ty` and `value` under the binders of `context` that they need, and the variables of those.
    fn close_over_context(
        &mut self,
        context: &Context,
        mut ty: TermId,
        mut value: Option<TermId>,
    ) -> (TermId, Option<TermId>, Vec<TermId>) {
        let mut variables = Vec::new();
        for (binder, index) in iter_binders(context).zip(0..) {
            let mut strengthen =
                |id| self.substitute_body(id, self.hole).filter(|&id| !self.store.has_local(id));
            if let (Some(closed_type), closed_value @ (None | Some(Some(_)))) =
                (strengthen(ty), value.map(&mut strengthen))
            {
                (ty, value) = (closed_type, closed_value.flatten());
                continue;
            }
            let mut bind = |constructor: fn(TermId, TermId) -> Term, body| {
                let bind_value = |value| Term::Let { ty: binder.ty, value, body };
                self.store.add(binder.value.map_or(constructor(binder.ty, body), bind_value))
            };
            (ty, value) = (bind(Term::Pi, ty), value.map(|value| bind(Term::Lam, value)));
            variables.extend(binder.value.is_none().then(|| self.store.add(Term::Var(index))));
        }
        variables.reverse();
        (ty, value, variables)
    }

    fn guess_type(
        &mut self,
        declarations: &Declarations,
        context: &Context,
        id: TermId,
    ) -> Option<TermId> {
        let node = self.store.term(id);
        let mut guess_child =
            |context: &Context, child| descend(|| self.guess_type(declarations, context, child));
        match node {
            Term::Var(index) => {
                let ty = self.require_small(iter_binders(context).nth(index as usize)?.ty)?;
                Some(lift_term(&mut self.store, ty, index + 1, 0))
            }
            Term::Const(..) => {
                self.instantiate_constant(declarations, id, |constant| Some(constant.ty))
            }
            Term::Lam(domain, body) => {
                let codomain = guess_child(&extend_context(context, node), body)?;
                Some(self.store.add(Term::Pi(domain, codomain)))
            }
            Term::Let { value, body, .. } => {
                let ty = guess_child(&extend_context(context, node), body)?;
                self.substitute_body(ty, value)
            }
            Term::App(function, argument) => {
                let mut ty = guess_child(context, function)?;
                for _ in 0..MAX_HEAD_STEPS {
                    match self.store.term(ty) {
                        Term::Pi(_, codomain) => return self.substitute_body(codomain, argument),
                        _ => ty = self.reduce_head_once(declarations, ty)?,
                    }
                }
                None
            }
            Term::Proj { structure, field, value } => {
                let value_type = guess_child(context, value)?;
                self.guess_field_type(declarations, value_type, (structure, field, value))
            }
            _ => None,
        }
    }

    /// The type of a projection of `value`, from the first constructor of its type `value_type`.
    fn guess_field_type(
        &mut self,
        declarations: &Declarations,
        value_type: TermId,
        (structure, field, value): (NameId, u32, TermId),
    ) -> Option<TermId> {
        let (head, arguments) = self.split_app(value_type);
        let Term::Const(name, levels) = self.store.term(head) else { return None };
        let constant = declarations.iter().flatten().find(|constant| constant.name == name)?;
        let Kind::Inductive(info) = &constant.kind else { return None };
        let constructor = self.store.add(Term::Const(*info.constructors.first()?, levels));
        let mut ty = self.instantiate_constant(declarations, constructor, |c| Some(c.ty))?;
        for &argument in arguments.get(..info.params as usize)? {
            ty = self.remove_binder(ty, 0, argument)?;
        }
        for field in 0..field {
            let earlier = self.store.add(Term::Proj { structure, field, value });
            ty = self.remove_binder(ty, 0, earlier)?;
        }
        self.split_binders(ty).0.first().copied()
    }

    /// The part that `select` returns of the constant `id`, at the levels of `id`.
    fn instantiate_constant(
        &mut self,
        declarations: &Declarations,
        id: TermId,
        select: fn(&Constant) -> Option<TermId>,
    ) -> Option<TermId> {
        let Term::Const(name, levels) = self.store.term(id) else { return None };
        let constant = declarations.iter().flatten().find(|constant| constant.name == name)?;
        let levels = self.store.levels(levels).to_vec();
        Some(self.instantiate_levels(select(constant)?, &constant.level_params, &levels))
    }

    /// One step of β, ζ or δ.
    fn reduce_head_once(&mut self, declarations: &Declarations, id: TermId) -> Option<TermId> {
        let (head, arguments) = self.split_app(id);
        let (reduct, used_count) = match self.store.term(head) {
            Term::Lam(_, body) => (self.substitute_body(body, *arguments.first()?)?, 1),
            Term::Let { value, body, .. } => (self.substitute_body(body, value)?, 0),
            _ => (self.instantiate_constant(declarations, head, Constant::value)?, 0),
        };
        Some(self.make_app(reduct, &arguments[used_count..]))
    }
}
