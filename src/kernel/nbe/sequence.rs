//! K-String-Literal and K-Byte-Literal: what these literals need, and the lists that they stand for.

use super::checker::{NbeChecker, Result};
use super::error::CheckError;
use super::machine::Delta;
use super::value::{Tag, Value};
use crate::kernel::{Dependant, Rule};
use crate::syntax::Term;

/// `List.{0}` and its constructors at the type `element`, and the function from `Nat` to that type.
#[derive(Clone, Copy)]
pub struct ListConstants {
    pub element: Value,
    pub of_nat: Value,
    pub ty: Value,
    pub nil: Value,
    pub cons: Value,
}

#[derive(Clone, Copy)]
pub struct StringConstants {
    pub ty: Value,
    of_list: Value,
    list: ListConstants,
}

#[derive(Clone, Copy)]
pub struct ByteConstants {
    pub ty: Value,
    /// `ByteArray.mk`, and `Array.mk.{0} UInt8`.
    of_array: Value,
    of_list: Value,
    pub list: ListConstants,
}

impl<'a> NbeChecker<'a> {
    pub fn get_string_constants(&mut self) -> Result<Option<StringConstants>> {
        if self.literals.strings.is_none() {
            self.literals.strings = self.call_nested(Self::validate_string_constants)?;
        }
        Ok(self.literals.strings)
    }

    pub fn get_byte_constants(&mut self) -> Result<Option<ByteConstants>> {
        if self.literals.byte_arrays.is_none() && self.is_lean_438() {
            self.literals.byte_arrays = self.call_nested(Self::validate_byte_constants)?;
        }
        Ok(self.literals.byte_arrays)
    }

    fn validate_string_constants(&mut self) -> Result<Option<StringConstants>> {
        let dependant = Dependant::StringLiteral;
        let list = self.validate_list_constants(dependant, ["Char", "Char.ofNat"])?;
        let found = ["String", "String.ofList"].map(|path| self.find_constant(dependant, path, 0));
        let (Some(list), [Some(ty), Some(of_list)]) = (list, found) else { return Ok(None) };
        let holds = self.is_in_sort_one(ty)? && self.has_arrow_type(of_list, list.ty, ty)?;
        Ok(holds.then_some(StringConstants { ty, of_list, list }))
    }

    fn validate_byte_constants(&mut self) -> Result<Option<ByteConstants>> {
        let dependant = Dependant::ByteLiteral;
        let list = self.validate_list_constants(dependant, ["UInt8", "UInt8.ofNat"])?;
        let found =
            ["ByteArray", "ByteArray.mk"].map(|path| self.find_constant(dependant, path, 0));
        let (Some(list), [Some(ty), Some(of_array)]) = (list, found) else { return Ok(None) };
        let applied = self.apply_constants(dependant, ["Array", "Array.mk"], list.element)?;
        let Some([array, of_list]) = applied else { return Ok(None) };
        let holds = self.is_in_sort_one(ty)?
            && self.is_in_sort_one(array)?
            && self.has_arrow_type(of_list, list.ty, array)?
            && self.has_arrow_type(of_array, array, ty)?;
        Ok(holds.then_some(ByteConstants { ty, of_array, of_list, list }))
    }

    /// `paths` names the type of the elements, and the function from `Nat` to it.
    fn validate_list_constants(
        &mut self,
        dependant: Dependant,
        paths: [&str; 2],
    ) -> Result<Option<ListConstants>> {
        let Some(naturals) = self.get_nat_constants()? else { return Ok(None) };
        let found = paths.map(|path| self.find_constant(dependant, path, 0));
        let [Some(element), Some(of_nat)] = found else { return Ok(None) };
        if !self.is_in_sort_one(element)? {
            return Ok(None);
        }
        let applied =
            self.apply_constants(dependant, ["List", "List.nil", "List.cons"], element)?;
        let Some([ty, nil, cons]) = applied else { return Ok(None) };
        let endomorphism = self.heap.mk_binary(Tag::Arrow, ty, ty);
        let holds = self.infer_sort_level(ty)?.is_some()
            && self.has_arrow_type(of_nat, naturals.ty, element)?
            && self.has_type(nil, ty)?
            && self.has_arrow_type(cons, element, endomorphism)?;
        Ok(holds.then_some(ListConstants { element, of_nat, ty, nil, cons }))
    }

    /// Each of the dependencies `paths` at the level 0, applied to `argument`, if all are well typed.
    fn apply_constants<const N: usize>(
        &mut self,
        dependant: Dependant,
        paths: [&str; N],
        argument: Value,
    ) -> Result<Option<[Value; N]>> {
        let mut applications = [Value::NONE; N];
        for (slot, path) in applications.iter_mut().zip(paths) {
            let Some(function) = self.find_constant(dependant, path, 1) else { return Ok(None) };
            let Some(application) = self.mk_checked_apps(function, &[argument])? else {
                return Ok(None);
            };
            *slot = application;
        }
        Ok(Some(applications))
    }

    fn is_in_sort_one(&mut self, ty: Value) -> Result<bool> {
        let sort = self.mk_sort_one();
        self.has_type(ty, sort)
    }

    fn has_arrow_type(&mut self, function: Value, domain: Value, codomain: Value) -> Result<bool> {
        let arrow = self.heap.mk_binary(Tag::Arrow, domain, codomain);
        self.has_type(function, arrow)
    }

    /// Whether `head` is the constant that a string literal unfolds to.
    pub fn is_string_constructor(&mut self, head: Value) -> Result<bool> {
        Ok(self.get_string_constants()?.is_some_and(|strings| strings.of_list == head))
    }

    fn get_literal_term(&self, literal: Value) -> Term {
        self.store.term(self.codes.all[self.heap[literal].a as usize].term)
    }

    /// A string literal as `String.ofList` of its code points, or a byte literal as `ByteArray.mk`.
    pub fn expand_literal(&mut self, literal: Value) -> Result<Value> {
        let (store, term) = (self.store, self.get_literal_term(literal));
        if let Term::Str(text) = term
            && let Some(strings) = self.get_string_constants()?
        {
            let list = self.mk_list(strings.list, store.text(text).chars())?;
            Ok(self.heap.mk_app(strings.of_list, list))
        } else if let Term::Bytes(bytes) = term
            && let Some(constants) = self.get_byte_constants()?
        {
            let list = self.mk_list(constants.list, store.bytes(bytes).iter().copied())?;
            Ok(self.mk_byte_array(constants, list))
        } else {
            self.reject_task(Rule::of(term), CheckError::UntypedValue, None)
        }
    }

    fn mk_list(
        &mut self,
        constants: ListConstants,
        numbers: impl DoubleEndedIterator<Item: Into<u64>>,
    ) -> Result<Value> {
        numbers.rev().try_fold(constants.nil, |list, number| {
            self.consume_fuel(4)?;
            let number = self.mk_small_nat(number.into());
            let element = self.heap.mk_app(constants.of_nat, number);
            Ok(self.heap.mk_apps(constants.cons, &[element, list]))
        })
    }

    /// `ByteArray.mk (Array.mk list)`
    pub fn mk_byte_array(&mut self, constants: ByteConstants, list: Value) -> Value {
        let array = self.heap.mk_app(constants.of_list, list);
        self.heap.mk_app(constants.of_array, array)
    }

    /// The bytes of the literal that `value` reduces to.
    pub fn as_byte_literal(&mut self, value: Value) -> Result<Option<&'a [u8]>> {
        let mut value = self.whnf_core(value)?;
        while self.heap[value].tag != Tag::Bytes {
            self.consume_step()?;
            let Some(unfolded) = self.unfold_definition(value, Delta::Nothing)? else {
                return Ok(None);
            };
            value = unfolded;
        }
        let Term::Bytes(bytes) = self.get_literal_term(value) else { return Ok(None) };
        Ok(Some(self.store.bytes(bytes)))
    }
}
