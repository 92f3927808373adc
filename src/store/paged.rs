//! A per-row array that takes memory only near the rows in use.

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
    pub fn get(&self, row: u32) -> Option<&T> {
        Some(&self.page(row / 64)?[row as usize % 64])
    }

    #[inline(always)]
    pub fn get_mut(&mut self, row: u32) -> Option<&mut T> {
        Some(&mut self.pages.get_mut(row as usize / 64)?.as_deref_mut()?[row as usize % 64])
    }

    /// The values of rows `64 * index` and on.
    #[inline(always)]
    pub fn page(&self, index: u32) -> Option<&[T; 64]> {
        self.pages.get(index as usize)?.as_deref()
    }

    #[inline(always)]
    pub fn value(&self, row: u32) -> T
    where
        T: Copy,
    {
        self.get(row).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn entry(&mut self, row: u32) -> &mut T {
        let page = grown(&mut self.pages, row as usize / 64);
        &mut page.get_or_insert_with(Self::new_page)[row as usize % 64]
    }

    /// Every row that has a page.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let pages = (0..).zip(&self.pages).filter_map(|(index, page)| Some((index, page.as_deref()?)));
        pages.flat_map(|(index, page)| (index * 64..).zip(page))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.pages.iter_mut().flatten().flat_map(|page| page.iter_mut())
    }

    /// Resets a value without making its page.
    #[inline]
    pub fn take(&mut self, row: u32) -> T {
        match self.pages.get_mut(row as usize / 64) {
            Some(Some(page)) => std::mem::take(&mut page[row as usize % 64]),
            _ => T::default(),
        }
    }

    /// Sets a value. The default makes no page.
    #[inline]
    pub fn set(&mut self, row: u32, value: T)
    where
        T: PartialEq,
    {
        if value == T::default() {
            self.take(row);
        } else {
            *self.entry(row) = value;
        }
    }

    #[cold]
    fn new_page() -> Box<[T; 64]> {
        Box::new(std::array::from_fn(|_| T::default()))
    }
}
