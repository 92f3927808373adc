//! Values for some of a map's rows, in chunks that threads can work on side by side.

use parking_lot::{Mutex, MutexGuard};

use super::grown;

pub(crate) const CHUNK_ROWS: u32 = 256;

/// Values for some rows of one chunk. It takes room only for those that have had one.
pub(crate) struct Few<T> {
    /// By row: 0, or one more than its index in `values`.
    places: [u16; CHUNK_ROWS as usize],
    values: Vec<T>,
}

impl<T> Default for Few<T> {
    fn default() -> Self {
        Self { places: [0; CHUNK_ROWS as usize], values: Vec::new() }
    }
}

impl<T: Default> Few<T> {
    #[inline(always)]
    pub fn get(&self, row: u32) -> Option<&T> {
        self.values.get(usize::from(self.places[(row % CHUNK_ROWS) as usize]).wrapping_sub(1))
    }

    #[inline(always)]
    pub fn get_mut(&mut self, row: u32) -> Option<&mut T> {
        self.values.get_mut(usize::from(self.places[(row % CHUNK_ROWS) as usize]).wrapping_sub(1))
    }

    #[inline(always)]
    pub fn entry(&mut self, row: u32) -> &mut T {
        let place = &mut self.places[(row % CHUNK_ROWS) as usize];
        if *place == 0 {
            self.values.push(T::default());
            *place = self.values.len() as u16;
        }
        &mut self.values[usize::from(*place) - 1]
    }

    /// Whether no row has had a value.
    pub fn is_unused(&self) -> bool {
        self.values.is_empty()
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}

/// A `T` for each chunk in which a row has asked for it.
#[derive(Default)]
pub(crate) struct Chunks<T>(Vec<Option<Box<Mutex<T>>>>);

impl<T: Default> Chunks<T> {
    #[inline]
    pub fn entry(&mut self, row: u32) -> &mut T {
        grown(&mut self.0, (row / CHUNK_ROWS) as usize).get_or_insert_default().get_mut()
    }

    /// The row's chunk must have been made.
    #[inline]
    pub fn lock(&self, row: u32) -> MutexGuard<'_, T> {
        self.0[(row / CHUNK_ROWS) as usize].as_ref().expect("every viewer has a chunk").lock()
    }
}
