//! Decoding names, strings, numbers and lists into a store.

use super::error::{FormatError, NOT_VISIBLE_SCOPE, RENAMED_SCOPE, Result};
use super::position_map::PositionMap;
use super::region::{Field, Object, Region};
use crate::format::{Bounds, LimitError, saturate_to_u32};
use crate::syntax::natural::count_bits;
use crate::syntax::{BytesId, Name, NameId, Natural, Store, TextId, descend};

/// The number of list elements, trie nodes and bytes of literals that may be decoded per byte of
/// the module. Objects may share or overlap, so without a limit the total could be
/// quadratic, or exponential in a trie.
const EXPANSION_FACTOR: usize = 4;

/// The size of the hash that Lean caches in a name, a level or an expression.
pub const HASH_SIZE: usize = 8;

pub struct ValueDecoder<'a> {
    pub region: &'a Region,
    pub store: &'a mut Store,
    bounds: Bounds,
    remaining_budget: usize,
    names: PositionMap<NameId>,
    texts: PositionMap<TextId>,
}

/// Runs `decode`, the step at `depth` of a recursion, with enough stack for the next steps.
#[inline(always)]
pub fn grow_stack<T>(depth: u32, decode: impl FnOnce() -> T) -> T {
    if depth % 32 == 31 { descend(decode) } else { decode() }
}

impl<'a> ValueDecoder<'a> {
    pub fn new(region: &'a Region, store: &'a mut Store, bounds: Bounds) -> Self {
        let remaining_budget = region.get_size().saturating_mul(EXPANSION_FACTOR);
        let (names, texts) = (PositionMap::new(region), PositionMap::new(region));
        ValueDecoder { region, store, bounds, remaining_budget, names, texts }
    }

    pub fn spend_budget(&mut self, amount: usize, position: usize) -> Result<()> {
        let limit = || self.region.get_size().saturating_mul(EXPANSION_FACTOR);
        let remaining = self.remaining_budget.checked_sub(amount);
        self.remaining_budget = remaining
            .ok_or_else(|| FormatError::ExcessiveSharing(limit()).at_position(position))?;
        Ok(())
    }

    /// The depth of the children of `object`, which is at `depth`.
    #[inline(always)]
    pub fn increment_depth(&self, depth: u32, object: Object) -> Result<u32> {
        if depth >= self.bounds.nesting {
            return Err(FormatError::LimitExceeded(self.bounds.build_nesting_error())
                .at_position(object.position));
        }
        Ok(depth + 1)
    }

    pub fn decode_text(&mut self, field: Field) -> Result<TextId> {
        let object = self.region.get_object(field)?;
        if let Some(text) = self.texts.get(object.position) {
            return Ok(text);
        }
        let text = object.get_text()?;
        self.spend_budget(text.len(), object.position)?;
        Ok(self.texts.insert(object.position, self.store.add_text(text)))
    }

    pub fn decode_bytes(&mut self, field: Field) -> Result<BytesId> {
        let bytes = self.region.get_object(field)?.get_byte_array("a ByteArray")?;
        self.spend_budget(bytes.len(), field.owner)?;
        Ok(self.store.add_bytes(bytes))
    }

    fn decode_natural(&mut self, field: Field) -> Result<Natural> {
        if let Some(value) = field.as_scalar() {
            return Ok(value.into());
        }
        let bytes = self.region.get_big_number(field)?;
        self.spend_budget(bytes.len(), field.owner)?;
        Ok(Natural::from_le_bytes(bytes))
    }

    /// The value of a `Nat` literal.
    pub fn decode_literal(&mut self, field: Field) -> Result<Natural> {
        let (number, digit_limit) = (self.decode_natural(field)?, self.bounds.digits);
        // 2^(3n) < 10^n, so the power is computed only for a number of about its size or more.
        if count_bits(&number).div_ceil(3) > digit_limit as u64
            && number >= Natural::from(10u8).pow(digit_limit)
        {
            return Err(FormatError::LimitExceeded(LimitError::Digits(digit_limit))
                .at_position(field.owner));
        }
        Ok(number)
    }

    /// An index or a count.
    pub fn decode_count(&mut self, field: Field) -> Result<u32> {
        Ok(saturate_to_u32(self.decode_natural(field)?.try_into().unwrap_or(u64::MAX)))
    }

    #[inline]
    pub fn decode_name(&mut self, field: Field) -> Result<NameId> {
        Ok(self.decode_prefix(field, 0)?.unwrap_or_else(|| self.store.add_name(Name::Anonymous)))
    }

    /// A name, or `None` for the anonymous one.
    #[inline(always)]
    fn decode_prefix(&mut self, field: Field, depth: u32) -> Result<Option<NameId>> {
        if field.as_scalar() == Some(0) {
            return Ok(None);
        }
        let object = self.region.get_object(field)?;
        let name = self.names.get(object.position);
        name.map_or_else(|| self.decode_new_name(object, depth), Ok).map(Some)
    }

    fn decode_new_name(&mut self, object: Object, depth: u32) -> Result<NameId> {
        let ([prefix, component], _) = object.get_layout::<2, HASH_SIZE>("a name")?;
        let depth = self.increment_depth(depth, object)?;
        // A name starts its own recursion, on top of that of a term.
        let prefix = descend(|| self.decode_prefix(prefix, depth))?;
        let name = match object.get_tag() {
            1 => Name::Str(prefix, self.decode_text(component)?),
            2 => {
                let number = self.decode_natural(component)?.try_into();
                let overflow = |_| FormatError::NameComponentOverflow.at_position(object.position);
                Name::Num(prefix, number.map_err(overflow)?)
            }
            _ => return Err(object.report_mismatch("a name")),
        };
        // Written as text, a scope is an ordinary component, which must not capture another name.
        if let Name::Str(None, text) = name
            && let text = self.store.text(text)
            && (text.starts_with(RENAMED_SCOPE) || text.starts_with(NOT_VISIBLE_SCOPE))
        {
            return Err(FormatError::ReservedName(text.to_owned()).at_position(object.position));
        }
        Ok(self.names.insert(object.position, self.store.add_name(name)))
    }

    /// The elements of a `List`.
    pub fn decode_list(&mut self, mut field: Field) -> Result<Vec<Field>> {
        let mut elements = Vec::new();
        while field.as_scalar() != Some(0) {
            let cell = self.region.get_object(field)?.expect_tag(1, "a list")?;
            let ([head, tail], []) = cell.get_layout("a list")?;
            self.spend_budget(1, cell.position)?;
            elements.push(head);
            field = tail;
        }
        Ok(elements)
    }

    pub fn decode_names(&mut self, list: Field) -> Result<Box<[NameId]>> {
        self.decode_list(list)?.into_iter().map(|name| self.decode_name(name)).collect()
    }
}
