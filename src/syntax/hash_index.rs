//! A hash index of handles, with linear probing.

const MIN_SLOTS: usize = 16;

/// Handles with their hashes, so that growing reads no item. The number of slots is 0 or a power of
/// two, and at most 5/8 of them are occupied.
#[derive(Clone, Debug)]
pub(super) struct HashIndex<Id> {
    slots: Vec<Option<(Id, u32)>>,
    len: usize,
}

impl<Id: Copy> HashIndex<Id> {
    /// `slot_count` is 0 or a power of two.
    pub fn with_slot_count(slot_count: usize) -> Self {
        HashIndex { slots: vec![None; slot_count], len: 0 }
    }

    /// The handle with this `hash` for which `is_match` holds.
    #[inline(always)]
    pub fn find_id(&self, hash: u32, is_match: impl Fn(Id) -> bool) -> Option<Id> {
        let mut index = hash as usize;
        loop {
            index &= self.slots.len().wrapping_sub(1);
            let (id, stored_hash) = (*self.slots.get(index)?)?;
            if stored_hash == hash && is_match(id) {
                return Some(id);
            }
            index += 1;
        }
    }

    /// Adds a handle that the index does not contain.
    #[inline(always)]
    pub fn insert_id(&mut self, hash: u32, id: Id) {
        if self.len >= self.slots.len() / 8 * 5 {
            self.grow_slots();
        }
        self.len += 1;
        fill_vacant_slot(&mut self.slots, hash, id);
    }

    #[cold]
    fn grow_slots(&mut self) {
        let mut slots = vec![None; MIN_SLOTS.max(2 * self.slots.len())];
        for &(id, hash) in self.slots.iter().flatten() {
            fill_vacant_slot(&mut slots, hash, id);
        }
        self.slots = slots;
    }

    /// Clearing is linear in the capacity, so an oversized index is deallocated.
    pub fn clear(&mut self) {
        if self.slots.len() > 8 * self.len.max(64) {
            self.slots = Vec::new();
        }
        self.slots.fill(None);
        self.len = 0;
    }
}

#[inline(always)]
fn fill_vacant_slot<Id>(slots: &mut [Option<(Id, u32)>], hash: u32, id: Id) {
    let mask = slots.len() - 1;
    let mut index = hash as usize & mask;
    while slots[index].is_some() {
        index = (index + 1) & mask;
    }
    slots[index] = Some((id, hash));
}
