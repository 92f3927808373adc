//! A value for each row, now and at the end of the previous tick.

use crate::ids::Row;
use crate::store::{BitSet, copy_members, grown};

#[derive(Default)]
pub(crate) struct Trail<T> {
    at: Vec<T>,
    /// Equal to `at`, except in the rows that moved.
    was: Vec<T>,
    moved: BitSet,
}

impl<T: Copy + Default + PartialEq> Trail<T> {
    #[inline(always)]
    pub fn at(&self) -> &[T] {
        &self.at
    }

    #[inline(always)]
    pub fn was(&self) -> &[T] {
        &self.was
    }

    #[inline(always)]
    pub fn moved(&self) -> &BitSet {
        &self.moved
    }

    pub(super) fn of_defaults(rows: usize) -> Self {
        Self { at: vec![T::default(); rows], was: vec![T::default(); rows], moved: BitSet::default() }
    }

    /// For a row that has [started](Self::start) with its value of now.
    pub(super) fn moved_from(&mut self, row: Row, was: T) {
        self.was[row as usize] = was;
        self.moved.insert(row);
    }

    /// Gives a new row its first value.
    pub(super) fn start(&mut self, row: Row, value: T) {
        *grown(&mut self.at, row as usize) = value;
        *grown(&mut self.was, row as usize) = value;
        self.moved.make_room(row);
    }

    #[inline(always)]
    pub(super) fn set(&mut self, row: Row, value: T) {
        if std::mem::replace(&mut self.at[row as usize], value) != value {
            self.moved.insert(row);
        }
    }

    /// Rows mostly come in order, so those of one word are noted together.
    #[inline]
    pub(super) fn set_many(&mut self, values: impl Iterator<Item = (Row, T)>) {
        let at = &mut self.at[..];
        let mut index = 0;
        let mut word = 0;
        for (row, value) in values {
            if row / 64 != index {
                self.moved.insert_word(index, std::mem::take(&mut word));
                index = row / 64;
            }
            word |= u64::from(std::mem::replace(&mut at[row as usize], value) != value) << (row % 64);
        }
        self.moved.insert_word(index, word);
    }

    /// Returns whether the value is another. The row must then be [touched](Self::touch_word).
    #[inline(always)]
    pub(super) fn write(&mut self, row: Row, value: T) -> bool {
        std::mem::replace(&mut self.at[row as usize], value) != value
    }

    #[inline(always)]
    pub(super) fn touch_word(&mut self, index: u32, rows: u64) {
        self.moved.insert_word(index, rows);
    }

    /// Counts a row as having moved, whatever its value.
    pub(super) fn touch(&mut self, row: Row) {
        self.moved.insert(row);
    }

    pub(super) fn end_tick(&mut self) {
        copy_members(&mut self.was, &self.at, &self.moved);
        self.moved.clear();
    }
}
