//! A direct-mapped cache.

/// The number of slots in a new table. It is a power of two.
const INITIAL_SLOTS: usize = 64;

/// A table doubles after this many insertions for each slot. So evictions that repeat work make
/// it grow, and its size is at most proportional to the work done.
const INSERTIONS_PER_SLOT: usize = 32;

/// A map that may lose any entry. It never returns the value of another key, whatever the hashes.
pub struct DirectMap<K, V> {
    slots: Vec<Option<(K, V)>>,
    remaining_insertions: usize,
}

impl<K, V> Default for DirectMap<K, V> {
    fn default() -> Self {
        DirectMap { slots: Vec::new(), remaining_insertions: 0 }
    }
}

/// Neighbouring values of `index` get neighbouring slots, which share lines of the CPU cache.
#[inline]
pub fn compute_hash(index: usize, salt: u32) -> usize {
    index.wrapping_add(salt.wrapping_mul(0x9e37_79b9) as usize)
}

impl<K: Copy + Eq, V: Copy> DirectMap<K, V> {
    #[inline(always)]
    pub fn get(&self, hash: usize, key: K) -> Option<V> {
        match self.slots.get(hash & self.slots.len().wrapping_sub(1)) {
            Some(&Some((stored, value))) if stored == key => Some(value),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, hash: usize, key: K, value: V) {
        if self.remaining_insertions == 0 {
            self.double_slots();
        }
        self.remaining_insertions -= 1;
        let index = hash & self.slots.len().wrapping_sub(1);
        self.slots[index] = Some((key, value));
    }

    /// Each entry is copied to both of the slots that its hash may now select.
    #[cold]
    fn double_slots(&mut self) {
        self.slots.extend_from_within(..);
        self.slots.resize(self.slots.len().max(INITIAL_SLOTS), None);
        self.remaining_insertions = INSERTIONS_PER_SLOT * self.slots.len();
    }

    pub fn count_bytes(&self) -> usize {
        size_of_val(&*self.slots)
    }
}
