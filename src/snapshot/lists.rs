//! Sorted lists of rows, by key.

use smallvec::SmallVec;

use crate::ids::Row;
use crate::store::Paged;

#[derive(Default)]
pub(super) struct Lists(Paged<SmallVec<[Row; 4]>>);

impl Lists {
    #[inline(always)]
    pub fn get(&self, key: u32) -> &[Row] {
        self.0.get(key).map_or(&[], |list| list)
    }

    /// Adds a row to a list, or takes it out if it is there.
    #[inline]
    pub fn flip(&mut self, key: u32, row: Row) {
        let list = self.0.entry(key);
        match list.binary_search(&row) {
            Err(place) => list.insert(place, row),
            Ok(place) => {
                list.remove(place);
                // Gives back what a crowd made it take.
                if list.capacity() > 8 * list.len() + 64 {
                    list.shrink_to_fit();
                }
            }
        }
    }

    pub fn clear(&mut self) {
        for list in self.0.values_mut() {
            list.clear();
        }
    }
}
