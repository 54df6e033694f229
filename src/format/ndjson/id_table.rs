//! The ids by which the lines of an export reference each other.

use rustc_hash::FxHashMap;

use crate::format::ParseError;
use crate::format::error::NdjsonError;

/// Maps the file's ids of one kind to handles. Ids that count up from 0 cost four bytes each.
pub struct IdTable<T> {
    table: &'static str,
    dense: Vec<T>,
    sparse: FxHashMap<u64, T>,
}

impl<T: Copy> IdTable<T> {
    pub fn new(table: &'static str, dense: Vec<T>) -> Self {
        IdTable { table, dense, sparse: FxHashMap::default() }
    }

    /// If the allocation fails, the table grows on demand.
    pub fn reserve_ids(&mut self, id_count: usize) {
        let _ = self.dense.try_reserve(id_count);
    }

    #[inline(always)]
    pub fn get(&self, id: u64) -> Result<T, ParseError> {
        match usize::try_from(id).ok().and_then(|index| self.dense.get(index)) {
            Some(&value) => Ok(value),
            None => self.get_sparse(id),
        }
    }

    #[cold]
    fn get_sparse(&self, id: u64) -> Result<T, ParseError> {
        self.sparse.get(&id).copied().ok_or_else(|| {
            ParseError::from_kind(NdjsonError::UndefinedId { table: self.table, id })
        })
    }

    pub fn get_all(&self, ids: &[u64]) -> Result<Box<[T]>, ParseError> {
        let mut values = Vec::with_capacity(ids.len());
        for &id in ids {
            values.push(self.get(id)?);
        }
        Ok(values.into())
    }

    #[inline(always)]
    pub fn define_id(&mut self, id: u64, value: T) -> Result<(), ParseError> {
        if id == self.dense.len() as u64 && self.sparse.is_empty() {
            self.dense.push(value);
            return Ok(());
        }
        self.define_unordered_id(id, value)
    }

    #[cold]
    fn define_unordered_id(&mut self, id: u64, value: T) -> Result<(), ParseError> {
        if id < self.dense.len() as u64 || self.sparse.contains_key(&id) {
            return Err(ParseError::from_kind(NdjsonError::DuplicateId { table: self.table, id }));
        }
        if id == self.dense.len() as u64 {
            self.dense.push(value);
        } else {
            self.sparse.insert(id, value);
        }
        Ok(())
    }
}
