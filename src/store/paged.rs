//! A per-slot array that takes memory only near the slots in use.

use super::grown;

#[derive(Clone)]
pub(crate) struct Paged<T> {
    pages: Vec<Option<Box<[T; 64]>>>,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { pages: Vec::new() }
    }
}

impl<T: Default> Paged<T> {
    #[inline(always)]
    pub fn get(&self, slot: u32) -> Option<&T> {
        Some(&self.page(slot / 64)?[slot as usize % 64])
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        self.get(slot).map(super::prefetch);
    }

    /// The values of slots `64 * index` and on.
    #[inline(always)]
    pub fn page(&self, index: u32) -> Option<&[T; 64]> {
        self.pages.get(index as usize)?.as_deref()
    }

    #[inline(always)]
    pub fn value(&self, slot: u32) -> T
    where
        T: Copy,
    {
        self.get(slot).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn entry(&mut self, slot: u32) -> &mut T {
        let page = grown(&mut self.pages, slot as usize / 64);
        &mut page.get_or_insert_with(Self::new_page)[slot as usize % 64]
    }

    /// Resets a value without making its page.
    #[inline]
    pub fn take(&mut self, slot: u32) -> T {
        match self.pages.get_mut(slot as usize / 64) {
            Some(Some(page)) => std::mem::take(&mut page[slot as usize % 64]),
            _ => T::default(),
        }
    }

    #[cold]
    fn new_page() -> Box<[T; 64]> {
        Box::new(std::array::from_fn(|_| T::default()))
    }
}
