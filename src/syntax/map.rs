//! A map from terms to values.

use rustc_hash::FxHashMap;

use super::TermId;

const PAGE_SIZE: usize = 64;

/// Every term has the default value until it is assigned another.
///
/// The values are stored in pages. A certificate may be a small part of a large store, but its
/// handles are clustered, so this is as small as a hash map and nearly as fast as an array.
#[derive(Default)]
pub struct TermMap<T>(FxHashMap<usize, Box<[T; PAGE_SIZE]>>);

impl<T: Copy + Default> TermMap<T> {
    #[inline]
    pub fn get(&self, id: TermId) -> T {
        self.0
            .get(&(id.index() / PAGE_SIZE))
            .map_or_else(T::default, |page| page[id.index() % PAGE_SIZE])
    }

    #[inline]
    pub fn get_mut(&mut self, id: TermId) -> &mut T {
        let create_page = || Box::new([T::default(); PAGE_SIZE]);
        &mut self.0.entry(id.index() / PAGE_SIZE).or_insert_with(create_page)
            [id.index() % PAGE_SIZE]
    }
}
