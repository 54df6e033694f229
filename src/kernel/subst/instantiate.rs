//! Substitution for de Bruijn indices.

use smallvec::SmallVec;

use super::Result;
use super::checker::Checker;
use super::direct_map::{DirectMap, compute_hash};
use super::error::reject_unbound;
use crate::kernel::{Limit, Stop};
use crate::syntax::{Term, TermId};

/// Identifies one list of closed terms. A list may get several identifiers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ListId(u32);

#[derive(Clone, Copy)]
struct Binding {
    value: TermId,
    is_open: bool,
    /// The closed forms of the values up to and including this one.
    prefix: ListId,
}

/// Values for the free indices of a term. The last value is for index 0. A value may be open in Γ:
/// it is closed only if a term uses it.
#[derive(Default)]
pub struct Substitution {
    bindings: SmallVec<Binding, 12>,
    /// Only this many leading bindings have their `is_open` and `prefix` computed.
    identified_count: usize,
}

impl Substitution {
    #[inline]
    pub fn len(&self) -> usize {
        self.bindings.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bindings.is_empty()
    }

    #[inline]
    pub fn push(&mut self, value: TermId) {
        self.bindings.push(Binding { value, is_open: true, prefix: ListId::default() });
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.bindings.truncate(len);
        self.identified_count = self.identified_count.min(len);
    }

    pub fn iter(&self) -> impl Iterator<Item = TermId> {
        self.bindings.iter().map(|binding| binding.value)
    }

    /// The value for de Bruijn index `index`.
    #[inline]
    pub fn get_value(&self, index: u32) -> Result<TermId> {
        let binding = self.bindings.iter().rev().nth(index as usize);
        Ok(binding.ok_or_else(|| reject_unbound(index))?.value)
    }
}

impl<const N: usize> From<[TermId; N]> for Substitution {
    fn from(values: [TermId; N]) -> Self {
        let mut substitution = Substitution::default();
        values.into_iter().for_each(|value| substitution.push(value));
        substitution
    }
}

/// The result of a substitution in a term, which used only the first `used_count` values.
#[derive(Clone, Copy)]
struct Image {
    term: TermId,
    used_count: u32,
}

/// The memo table that all substitutions share. A function's parameters precede its other
/// arguments and seldom change, so the subterms that use only them are built once for many calls.
#[derive(Default)]
pub struct SubstitutionMemo {
    /// `(t, d, n) ↦ (image, p)`: the image of `t`, under `d` binders, by any `n` values whose first
    /// `image.used_count` are the list `p`.
    /// Regression tests: `caches-subst-memo-binders`, `caches-subst-memo-first-value-reused`,
    /// `caches-subst-closed-form-inner`, `caches-subst-closed-form-sibling`,
    /// `substitution_agrees_with_an_unmemoised_model`.
    images: DirectMap<(TermId, u32, u32), (Image, ListId)>,
    /// `(p, v) ↦` the list `p` followed by the closed term `v`.
    lists: DirectMap<(ListId, TermId), ListId>,
    /// The default identifier is that of the empty list.
    last_list: ListId,
}

impl SubstitutionMemo {
    pub fn count_bytes(&self) -> usize {
        self.images.count_bytes() + self.lists.count_bytes()
    }

    #[inline]
    fn create_list(&mut self) -> Result<ListId> {
        let Some(number) = self.last_list.0.checked_add(1) else {
            return Err(Stop::GaveUp(Limit::Memory));
        };
        self.last_list = ListId(number);
        Ok(self.last_list)
    }
}

/// `rest[values]`, with the substitution deferred so that a long type is traversed once.
pub struct Telescope {
    pub rest: TermId,
    pub values: Substitution,
}

impl Telescope {
    #[inline]
    pub fn new(ty: TermId) -> Self {
        Telescope { rest: ty, values: Substitution::default() }
    }
}

impl Checker<'_> {
    /// `body[values]`
    #[inline(always)]
    pub fn instantiate(&mut self, body: TermId, values: &mut Substitution) -> Result<TermId> {
        match self.get_term(body) {
            _ if self.is_closed(body) => Ok(body),
            Term::Var(index) => self.close_term(values.get_value(index)?),
            _ => self.instantiate_compound(body, values),
        }
    }

    #[inline]
    fn instantiate_compound(&mut self, body: TermId, values: &mut Substitution) -> Result<TermId> {
        if values.identified_count < values.len() {
            self.identify_values(values)?;
        }
        Ok(self.substitute_compound(body, 0, &values.bindings)?.term)
    }

    /// `term` with the locals of Γ for its free indices.
    #[inline(always)]
    pub fn close_term(&mut self, term: TermId) -> Result<TermId> {
        if self.is_closed(term) { Ok(term) } else { self.close_open_term(term) }
    }

    #[inline(never)]
    fn close_open_term(&mut self, term: TermId) -> Result<TermId> {
        if let Term::Var(index) = self.get_term(term) {
            return self.context.variables.get_value(index);
        }
        self.with_variables(|this, variables| this.instantiate_compound(term, variables))
    }

    /// The list of the locals of Γ.
    pub fn identify_context(&mut self) -> Result<ListId> {
        self.with_variables(Self::identify_values)
    }

    /// Lends the locals of Γ to `body`, which must not use Γ.
    #[inline]
    fn with_variables<T>(&mut self, body: impl FnOnce(&mut Self, &mut Substitution) -> T) -> T {
        let mut variables = std::mem::take(&mut self.context.variables);
        let result = body(self, &mut variables);
        self.context.variables = variables;
        result
    }

    /// Identifies each prefix of `values`, and returns the whole list. An open value depends on Γ,
    /// so a prefix that ends in one gets a new identifier.
    #[inline]
    fn identify_values(&mut self, values: &mut Substitution) -> Result<ListId> {
        let (identified, rest) = values.bindings.split_at_mut(values.identified_count);
        let mut prefix = identified.last().map_or_default(|binding| binding.prefix);
        for binding in rest {
            let (hash, key) =
                (compute_hash(binding.value.index(), prefix.0), (prefix, binding.value));
            let cached = self.memo.lists.get(hash, key);
            binding.is_open = cached.is_none() && !self.is_closed(binding.value);
            prefix = cached.map_or_else(|| self.memo.create_list(), Ok)?;
            if cached.is_none() && !binding.is_open {
                self.memo.lists.insert(hash, key, prefix);
            }
            binding.prefix = prefix;
        }
        values.identified_count = values.len();
        Ok(prefix)
    }

    /// Substitutes in `term`, which is under `depth` binders.
    #[inline(always)]
    fn substitute_term(&mut self, term: TermId, depth: u32, bindings: &[Binding]) -> Result<Image> {
        if self.store.loose_range(term) <= depth {
            return Ok(Image { term, used_count: 0 });
        }
        let Term::Var(index) = self.get_term(term) else {
            return self.substitute_compound(term, depth, bindings);
        };
        let index = index.wrapping_sub(depth);
        let Some(position) = bindings.len().checked_sub(index as usize + 1) else {
            return Err(reject_unbound(index));
        };
        let binding = bindings[position];
        let term =
            if binding.is_open { self.close_open_term(binding.value)? } else { binding.value };
        Ok(Image { term, used_count: (position + 1) as u32 })
    }

    /// `substitute_term`, for a `term` that has a free index and is not a variable.
    #[inline(never)]
    fn substitute_compound(
        &mut self,
        term: TermId,
        depth: u32,
        bindings: &[Binding],
    ) -> Result<Image> {
        let get_prefix = |count: u32| {
            bindings.get((count as usize).wrapping_sub(1)).map_or_default(|binding| binding.prefix)
        };
        let key = (term, depth, bindings.len() as u32);
        let hash = compute_hash(
            term.index(),
            get_prefix(1).0.wrapping_add(depth).wrapping_add(key.2 << 5),
        );
        if let Some((image, prefix)) = self.memo.images.get(hash, key)
            && prefix == get_prefix(image.used_count)
        {
            return Ok(image);
        }
        let image = self.run_nested(
            #[inline(always)]
            move |this| this.substitute_children(term, depth, bindings),
        )?;
        self.memo.images.insert(hash, key, (image, get_prefix(image.used_count)));
        Ok(image)
    }

    #[inline(always)]
    fn substitute_children(
        &mut self,
        term: TermId,
        depth: u32,
        bindings: &[Binding],
    ) -> Result<Image> {
        let Term::App(function, arg) = self.get_term(term) else {
            return self.substitute_other_children(term, depth, bindings);
        };
        let function = self.substitute_term(function, depth, bindings)?;
        let arg = self.substitute_term(arg, depth, bindings)?;
        let term = self.add_term(Term::App(function.term, arg.term));
        Ok(Image { term, used_count: function.used_count.max(arg.used_count) })
    }

    #[inline(never)]
    fn substitute_other_children(
        &mut self,
        term: TermId,
        depth: u32,
        bindings: &[Binding],
    ) -> Result<Image> {
        let mut used_count = 0;
        let node = self.map_node(
            term,
            #[inline(always)]
            |this, child, binders| {
                let image = this.substitute_term(child, depth + binders, bindings)?;
                used_count = image.used_count.max(used_count);
                Ok(image.term)
            },
        )?;
        Ok(Image { term: node, used_count })
    }

    /// Consumes the next Π binder, reducing to find one, and returns its domain before
    /// substitution. The caller then pushes a value for its variable.
    #[inline(always)]
    pub fn consume_binder(&mut self, telescope: &mut Telescope) -> Result<Option<TermId>> {
        self.spend_step()?;
        if !matches!(self.get_term(telescope.rest), Term::Pi(..)) {
            self.reduce_rest(telescope)?;
        }
        let Term::Pi(domain, rest) = self.get_term(telescope.rest) else { return Ok(None) };
        telescope.rest = rest;
        Ok(Some(domain))
    }

    #[cold]
    fn reduce_rest(&mut self, telescope: &mut Telescope) -> Result<()> {
        let rest = self.instantiate_rest(telescope)?;
        *telescope = Telescope::new(self.whnf(rest)?);
        Ok(())
    }

    /// Like `consume_binder`, with the domain closed.
    #[inline]
    pub fn consume_domain(&mut self, telescope: &mut Telescope) -> Result<Option<TermId>> {
        let Some(domain) = self.consume_binder(telescope)? else { return Ok(None) };
        self.instantiate(domain, &mut telescope.values).map(Some)
    }

    #[inline]
    pub fn instantiate_rest(&mut self, telescope: &mut Telescope) -> Result<TermId> {
        self.instantiate(telescope.rest, &mut telescope.values)
    }
}
