//! A map from the positions of a module's objects to what was decoded from them.

use super::region::{Region, WORD_SIZE};

/// The number of words of the module that one page covers.
const PAGE_SIZE: usize = 32;

/// Only the pages that are written exist, so decoding a few declarations of a large module is
/// cheap, and decoding all of them is nearly as fast as with an array.
pub struct PositionMap<T> {
    /// The index in `pages` for each part of the module. Page 0 is always empty.
    page_indices: Vec<u32>,
    pages: Vec<[Option<T>; PAGE_SIZE]>,
}

impl<T: Copy> PositionMap<T> {
    pub fn new(region: &Region) -> Self {
        let page_indices = vec![0; region.get_size().div_ceil(WORD_SIZE * PAGE_SIZE)];
        PositionMap { page_indices, pages: vec![[None; PAGE_SIZE]] }
    }

    #[inline(always)]
    pub fn get(&self, position: usize) -> Option<T> {
        let word = position / WORD_SIZE;
        self.pages[self.page_indices[word / PAGE_SIZE] as usize][word % PAGE_SIZE]
    }

    /// Returns `value`.
    #[inline(always)]
    pub fn insert(&mut self, position: usize, value: T) -> T {
        let word = position / WORD_SIZE;
        let page_index = &mut self.page_indices[word / PAGE_SIZE];
        if *page_index == 0 {
            *page_index = self.pages.len().try_into().expect("a module is smaller than 1 TiB");
            self.pages.push([None; PAGE_SIZE]);
        }
        *self.pages[*page_index as usize][word % PAGE_SIZE].insert(value)
    }
}
