//! A list that a loop can add to without a branch.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

/// Writes some lanes to a buffer's [room](Buffer::room) from `count` on, and returns the new count.
#[inline(always)]
pub(crate) fn append<S: Simd>(room: &mut [u32], count: usize, values: u32x8<S>, lanes: mask32x8<S>) -> usize {
    values.compress(lanes).store_slice(&mut room[count..count + 8]);
    count + lanes.to_bitmask().count_ones() as usize
}

/// It is longer than what is in use, so that each candidate can be written before it is known whether it stays.
#[derive(Default)]
pub(crate) struct Buffer<T = u32> {
    items: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> Buffer<T> {
    /// Room for so many more, and a vector to spare. What is written there counts once it is [kept](Self::keep).
    #[inline(always)]
    pub fn room(&mut self, more: usize) -> &mut [T] {
        let end = self.len + more + 8;
        if end > self.items.len() {
            self.grow(end);
        }
        &mut self.items[self.len..end]
    }

    #[inline(always)]
    pub fn keep(&mut self, count: usize) {
        self.len += count;
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.room(1)[0] = value;
        self.keep(1);
    }

    #[inline(always)]
    pub fn extend(&mut self, items: &[T]) {
        self.room(items.len())[..items.len()].copy_from_slice(items);
        self.keep(items.len());
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Empties it. It keeps room for twice as many as `len`, and gives back what only a burst needed.
    pub fn recycle_for(&mut self, len: usize) {
        self.clear();
        if self.items.len() > 16 * len + (1 << 16) {
            self.items = Vec::new();
        }
        self.items.reserve((2 * len).saturating_sub(self.items.len()));
    }

    #[cold]
    fn grow(&mut self, least: usize) {
        let doubled = 2 * least + 256;
        let len = if least <= self.items.capacity() { doubled.min(self.items.capacity()) } else { doubled };
        self.items.resize(len, T::default());
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}
