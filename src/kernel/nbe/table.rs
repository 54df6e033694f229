//! Interning tables, which give equal items equal handles.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::value::Value;
use crate::syntax::TermId;

/// Enough capacity for a small certificate, so that its tables need not grow.
pub const INITIAL_CAPACITY: usize = 112;

/// A set that assigns consecutive handles from 0.
pub struct Interner<T> {
    items: Vec<T>,
    handles: FxHashMap<T, u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { items: Vec::new(), handles: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn with_capacity(capacity_left: usize) -> Self {
        let handles = FxHashMap::with_capacity_and_hasher(capacity_left, Default::default());
        Interner { items: Vec::with_capacity(capacity_left), handles }
    }

    pub fn find_handle<K: Eq + Hash + ?Sized>(&self, key: &K) -> Option<u32>
    where
        T: Borrow<K>,
    {
        self.handles.get(key).copied()
    }

    pub fn intern_item(&mut self, item: T) -> u32 {
        *self.handles.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            (self.items.len() - 1) as u32
        })
    }

    #[inline]
    pub fn get(&self, number: u32) -> &T {
        &self.items[number as usize]
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }
}

#[inline(always)]
pub fn mix_hash(state: u64, word: u64) -> u64 {
    (state.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A slot of a [`Shard`] without a handle.
const VACANT: (u32, u32) = (1, 0);

/// How many consecutive handles share a shard of an [`HashIndex`].
const SHARD_SIZE: u32 = 1024;

/// A set of non-zero handles, sharded by the newest child of each. Most look-ups have a recent
/// part, so they meet a small table that is still in the processor's cache.
#[derive(Default)]
pub struct HashIndex {
    shards: Vec<Shard>,
    slots: usize,
}

/// Open addressing, with each handle beside its hash. Growing the table, or missing in it,
/// therefore never reads the nodes, which is what a general table would do.
struct Shard {
    slots: Box<[(u32, u32)]>,
    /// How many more handles it takes before it grows.
    capacity_left: usize,
}

impl HashIndex {
    /// The handle with this hash that `matches`, or else none after inserting `new`. Equal items
    /// must give the same `newest`.
    #[inline(always)]
    pub fn find_or_insert(
        &mut self,
        newest: u32,
        hash: u64,
        new: u32,
        matches: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let number = (newest / SHARD_SIZE) as usize;
        if number >= self.shards.len() {
            self.add_shards(number);
        }
        let shard = &mut self.shards[number];
        // The high bits of a product depend on all bits of its factors.
        let hash = hash.swap_bytes() as u32;
        let mask = shard.slots.len().wrapping_sub(1);
        let mut slot = hash as usize & mask;
        loop {
            let (stored, handle) = shard.slots[slot];
            if handle == 0 {
                shard.slots[slot] = (hash, new);
                shard.capacity_left = shard.capacity_left.wrapping_sub(1);
                if shard.capacity_left == 0 {
                    self.grow_shard(number);
                }
                return None;
            }
            if stored == hash && matches(handle) {
                return Some(handle);
            }
            slot = (slot + 1) & mask;
        }
    }

    #[cold]
    fn add_shards(&mut self, last: usize) {
        let size =
            if last == 0 { INITIAL_CAPACITY.next_power_of_two() } else { SHARD_SIZE as usize };
        let empty = || Shard { slots: vec![VACANT; size].into(), capacity_left: size / 2 };
        self.slots += size * (last + 1 - self.shards.len());
        self.shards.resize_with(last + 1, empty);
    }

    #[cold]
    #[inline(never)]
    fn grow_shard(&mut self, number: usize) {
        self.slots += self.shards[number].slots.len();
        self.shards[number].double_capacity();
    }

    pub fn count_bytes(&self) -> usize {
        self.slots * 8
    }
}

impl Shard {
    #[cold]
    fn double_capacity(&mut self) {
        let size = self.slots.len() * 2;
        let old = std::mem::replace(&mut self.slots, vec![VACANT; size].into());
        for entry in old.into_iter().filter(|entry| entry.1 != 0) {
            let mut slot = entry.0 as usize & (size - 1);
            while self.slots[slot].1 != 0 {
                slot = (slot + 1) & (size - 1);
            }
            self.slots[slot] = entry;
        }
        self.capacity_left = size / 4;
    }
}

/// A map from terms to numbers, by double hashing. The first probe is the handle itself, so the
/// terms of one declaration share cache lines.
pub struct TermTable {
    /// A power of two of them, at most half of which are in use.
    slots: Vec<Option<(TermId, u32)>>,
    len: usize,
}

impl TermTable {
    pub fn new() -> TermTable {
        TermTable { slots: vec![None; 2 * INITIAL_CAPACITY.next_power_of_two()], len: 0 }
    }

    /// The slot that has `term`, or else a vacant one for it.
    #[inline(always)]
    fn find_slot(&self, term: TermId) -> usize {
        let (mask, mut slot) = (self.slots.len().wrapping_sub(1), term.index());
        while self.slots[slot & mask].is_some_and(|entry| entry.0 != term) {
            slot = slot.wrapping_add((mix_hash(0, term.index() as u64) >> 32) as usize | 1);
        }
        slot & mask
    }

    #[inline(always)]
    pub fn get(&self, term: TermId) -> Option<u32> {
        self.slots[self.find_slot(term)].map(|entry| entry.1)
    }

    #[inline(always)]
    pub fn insert(&mut self, term: TermId, number: u32) {
        let slot = self.find_slot(term);
        self.slots[slot] = Some((term, number));
        self.len = self.len.wrapping_add(1);
        if self.len > self.slots.len() / 2 {
            self.double_capacity();
        }
    }

    #[cold]
    fn double_capacity(&mut self) {
        let slots = vec![None; 2 * self.slots.len()];
        for entry in std::mem::replace(&mut self.slots, slots).into_iter().flatten() {
            let slot = self.find_slot(entry.0);
            self.slots[slot] = Some(entry);
        }
    }

    /// Keeps the capacity that the entries needed, so the time is linear in their number.
    pub fn clear(&mut self) {
        self.slots.truncate((4 * self.len.max(INITIAL_CAPACITY)).next_power_of_two());
        self.slots.fill(None);
        self.len = 0;
    }

    pub fn count_bytes(&self) -> usize {
        self.len * 24
    }
}

/// A map from ordered pairs of values. Like an [`HashIndex`], it is sharded by the newer value.
pub struct PairMap<T> {
    shards: Vec<FxHashMap<(Value, Value), T>>,
    len: usize,
}

impl<T> Default for PairMap<T> {
    fn default() -> Self {
        PairMap { shards: Vec::new(), len: 0 }
    }
}

impl<T: Copy> PairMap<T> {
    fn get_shard_index(a: Value, b: Value) -> usize {
        (a.max(b).0 / (4 * SHARD_SIZE)) as usize
    }

    #[inline]
    pub fn get(&self, a: Value, b: Value) -> Option<T> {
        self.shards.get(Self::get_shard_index(a, b))?.get(&(a, b)).copied()
    }

    #[inline]
    pub fn insert(&mut self, a: Value, b: Value, item: T) {
        let number = Self::get_shard_index(a, b);
        if number >= self.shards.len() {
            let capacity = if number == 0 { 0 } else { SHARD_SIZE as usize / 8 };
            let create_shard = || FxHashMap::with_capacity_and_hasher(capacity, Default::default());
            self.shards.resize_with(number + 1, create_shard);
        }
        self.shards[number].insert((a, b), item);
        self.len += 1;
    }

    pub fn iter(&self) -> impl Iterator<Item = (Value, Value, T)> {
        self.shards.iter().flatten().map(|(&(a, b), &item)| (a, b, item))
    }

    pub fn len(&self) -> usize {
        self.len
    }
}
