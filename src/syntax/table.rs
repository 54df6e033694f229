//! An append-only interner, which assigns consecutive ids to its items.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;

use rustc_hash::FxBuildHasher;

use super::hash_index::HashIndex;

#[derive(Clone, Debug)]
pub(super) struct Table<T> {
    items: Vec<T>,
    /// One more than the position of each item.
    index: HashIndex<NonZeroU32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), index: HashIndex::with_slot_count(0) }
    }
}

#[inline]
fn compute_hash(key: impl Hash) -> u32 {
    FxBuildHasher.hash_one(key) as u32
}

impl<T: Hash> Table<T> {
    /// The item with this `id`, where the ids of `self` follow those of `base`.
    #[inline]
    pub fn get<'a>(&'a self, base: &'a Self, id: usize) -> &'a T {
        match base.items.get(id) {
            Some(item) => item,
            None => &self.items[id - base.items.len()],
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// The id of `key`, whose hash is `hash`.
    #[inline(always)]
    fn find_hashed<K>(&self, base: &Self, key: &K, hash: u32) -> Option<usize>
    where
        K: Eq + ?Sized,
        T: Borrow<K>,
    {
        let get_position = |number: NonZeroU32| number.get() as usize - 1;
        let find_position = |table: &Self| {
            let is_match = |number| table.items[get_position(number)].borrow() == key;
            table.index.find_id(hash, is_match).map(get_position)
        };
        find_position(self).map(|position| position + base.len()).or_else(|| find_position(base))
    }

    #[inline]
    pub fn find_id<K>(&self, base: &Self, key: &K) -> Option<usize>
    where
        K: Hash + Eq + ?Sized,
        T: Borrow<K>,
    {
        self.find_hashed(base, key, compute_hash(key))
    }

    /// The id of `key`, which is added as `create_item()` if it is new.
    #[inline]
    pub fn intern_key<K>(&mut self, base: &Self, key: &K, create_item: impl FnOnce() -> T) -> usize
    where
        K: Hash + Eq + ?Sized,
        T: Borrow<K>,
    {
        let hash = compute_hash(key);
        self.find_hashed(base, key, hash)
            .unwrap_or_else(|| base.len() + self.push_item(create_item(), hash))
    }

    /// Adds an item that the table does not contain, and returns its position.
    fn push_item(&mut self, item: T, hash: u32) -> usize {
        self.items.push(item);
        let number = u32::try_from(self.items.len()).ok().and_then(NonZeroU32::new);
        self.index.insert_id(hash, number.expect("a table holds fewer than 2^32 items"));
        self.items.len() - 1
    }

    pub fn append_items(&mut self, other: Self) {
        if self.items.is_empty() {
            *self = other;
        } else {
            for item in other.items {
                let hash = compute_hash(&item);
                self.push_item(item, hash);
            }
        }
    }

    pub fn clear(&mut self) {
        if !self.items.is_empty() {
            self.index.clear();
            self.items.clear();
        }
    }
}
