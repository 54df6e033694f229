//! K-Nat-Literal: what number literals need, and what they stand for.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use num_traits::ToPrimitive;
use rustc_hash::FxBuildHasher;

use super::checker::{NbeChecker, Result};
use super::sequence::{ByteConstants, StringConstants};
use super::table::Interner;
use super::value::{HeadKind, Node, Tag, Value};
use crate::kernel::Dependant;
use crate::syntax::natural::count_bits;
use crate::syntax::{Kind, Natural};

/// A number with its hash, so that its digits are hashed once, however often a table grows.
#[derive(Clone, PartialEq, Eq)]
struct HashedNumber {
    hash: u64,
    number: Rc<Natural>,
}

impl Hash for HashedNumber {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

#[derive(Clone, Copy)]
pub struct NatConstants {
    pub ty: Value,
    pub zero: Value,
    pub succ: Value,
}

/// Only premises that hold are kept, since those go on holding as the scope grows. They have no
/// key to get wrong.
#[derive(Default)]
pub struct Literals {
    naturals: Option<NatConstants>,
    pub strings: Option<StringConstants>,
    pub byte_arrays: Option<ByteConstants>,
    pub falsum: Value,
    /// Equal handles mean equal numbers. Regression tests: `literals-high-digit`.
    large: Interner<HashedNumber>,
    bytes: usize,
}

impl Literals {
    pub fn count_bytes(&self) -> usize {
        self.bytes
    }

    fn intern_hashed_number(&mut self, number: HashedNumber) -> u32 {
        let (size, count) = ((count_bits(&number.number) / 8) as usize, self.large.len());
        let handle = self.large.intern_item(number);
        self.bytes += if handle as usize == count { size + 96 } else { 0 };
        handle
    }

    /// The handle here of the number that has `handle` in `source`.
    pub fn copy_number(&mut self, source: &Literals, handle: u32) -> u32 {
        self.intern_hashed_number(source.large.get(handle).clone())
    }
}

impl NbeChecker<'_> {
    /// The dependency named `path`, at the level 0 for each of its `levels` parameters.
    pub fn find_constant(
        &mut self,
        dependant: Dependant,
        path: &str,
        levels: usize,
    ) -> Option<Value> {
        let position = self.find_dependency(dependant, path)?;
        let zero = self.levels.mk_numeral(0);
        let list = self.levels.intern_list(&vec![zero; levels]);
        let has_level_count = self.get_constant(position).level_params.len() == levels;
        has_level_count.then(|| self.mk_const(position, list))
    }

    /// Whether the type of `value` is written as `ty`, up to equal levels.
    pub fn has_written_type(&mut self, value: Value, ty: Value) -> Result<bool> {
        let stated = self.infer_type(value)?;
        self.is_structurally_equal(stated, ty)
    }

    pub fn mk_sort_one(&mut self) -> Value {
        let one = self.levels.mk_numeral(1);
        self.mk_sort(one)
    }

    /// Whether `ty` is an inductive type, alone in its block, with just these constructors.
    pub fn has_constructors(&self, ty: Value, constructors: &[Value]) -> bool {
        let constant = |value: Value| self.get_constant(self.heap[value].a);
        let Kind::Inductive(inductive) = &constant(ty).kind else { return false };
        *inductive.all == [constant(ty).name]
            && constructors.iter().map(|&c| &constant(c).name).eq(&inductive.constructors)
            && constructors.iter().all(|&c| self.heap[c].head_kind == HeadKind::Constructor)
    }

    /// The caller has met a literal, or a constant that is known to depend on `Nat`.
    #[inline]
    pub fn get_nat_constants(&mut self) -> Result<Option<NatConstants>> {
        if self.literals.naturals.is_none() {
            self.literals.naturals = self.validate_nat_constants()?;
        }
        Ok(self.literals.naturals)
    }

    fn validate_nat_constants(&mut self) -> Result<Option<NatConstants>> {
        let found = ["Nat", "Nat.zero", "Nat.succ"]
            .map(|path| self.find_constant(Dependant::NatLiteral, path, 0));
        let [Some(ty), Some(zero), Some(succ)] = found else { return Ok(None) };
        let (sort, step) = (self.mk_sort_one(), self.heap.mk_binary(Tag::Arrow, ty, ty));
        let holds = self.has_constructors(ty, &[zero, succ])
            && self.has_written_type(ty, sort)?
            && self.has_written_type(zero, ty)?
            && self.has_written_type(succ, step)?;
        Ok(holds.then_some(NatConstants { ty, zero, succ }))
    }

    pub fn has_type(&mut self, value: Value, ty: Value) -> Result<bool> {
        let found = self.infer_type(value)?;
        self.is_def_eq(found, ty)
    }

    /// The domain of the Π that the type of `function` reduces to.
    pub fn infer_domain(&mut self, function: Value) -> Result<Option<Value>> {
        let (pi, tag) = self.infer_type_whnf(function)?;
        tag.is_pi().then(|| self.force_domain(pi)).transpose()
    }

    /// The application of `function` to `arguments`, all well typed, if it is well typed too.
    pub fn mk_checked_apps(
        &mut self,
        mut function: Value,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        for &argument in arguments {
            match self.infer_domain(function)? {
                Some(domain) if self.has_type(argument, domain)? => {
                    function = self.heap.mk_app(function, argument)
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(function))
    }

    pub fn mk_small_nat(&mut self, number: u64) -> Value {
        self.heap.mk_leaf(Node::new(
            Tag::Nat,
            HeadKind::Rigid,
            number as u32,
            (number >> 32) as u32,
        ))
    }

    pub fn mk_nat(&mut self, number: Natural) -> Result<Value> {
        self.consume_fuel((count_bits(&number) / 512) as usize)?;
        Ok(self.intern_number(number))
    }

    /// The literal for `number`. The caller spends fuel for hashing it.
    pub fn intern_number(&mut self, number: Natural) -> Value {
        if let Some(number) = number.to_u64() {
            return self.mk_small_nat(number);
        }
        let hash = FxBuildHasher.hash_one(&number);
        let number = HashedNumber { hash, number: Rc::new(number) };
        let handle = self.literals.intern_hashed_number(number);
        self.heap.mk_leaf(Node::new(Tag::BigNat, HeadKind::Rigid, handle, 0))
    }

    /// The number of a literal that fits in a word.
    pub fn as_word(&self, literal: Value) -> Option<u64> {
        let node = &self.heap[literal];
        (node.tag == Tag::Nat).then(|| u64::from(node.b) << 32 | u64::from(node.a))
    }

    pub fn get_natural(&self, literal: Value) -> Rc<Natural> {
        match self.as_word(literal) {
            Some(word) => Rc::new(word.into()),
            None => self.literals.large.get(self.heap[literal].a).number.clone(),
        }
    }

    /// A number literal as a constructor. So is a form, if its constant is positive.
    pub fn nat_to_constructor(&mut self, literal: Value) -> Result<Value> {
        let Some(naturals) = self.get_nat_constants()? else { return Ok(literal) };
        let below = match self.as_word(literal) {
            Some(0) => return Ok(naturals.zero),
            Some(word) => self.mk_small_nat(word - 1),
            None if self.heap[literal].tag == Tag::Form => {
                match self.mk_form_predecessor(literal)? {
                    Some(predecessor) => predecessor,
                    None => return Ok(literal),
                }
            }
            None => self.mk_nat(&*self.get_natural(literal) - 1u32)?,
        };
        Ok(self.heap.mk_app(naturals.succ, below))
    }
}
