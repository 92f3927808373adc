//! Containers whose memory follows what they hold, and that stop allocating once warm.

mod arena;
mod bit_set;
mod box_tree;
mod buffer;
mod chunked;
mod discs;
mod paged;
mod sparse;

pub(crate) use arena::{Arena, Span};
pub(crate) use bit_set::{BitSet, bits, rows_in};
pub(crate) use box_tree::{Branch, grow_tree};
pub(crate) use buffer::{Buffer, append};
pub(crate) use chunked::{CHUNK_ROWS, Chunks, Few};
pub(crate) use discs::Discs;
pub(crate) use paged::Paged;
pub(crate) use sparse::Sparse;

/// Empties a per-tick buffer. It keeps room for a tick twice as busy, so that a steady world stops
/// allocating, and gives back memory that only a burst needed.
#[inline]
pub(crate) fn recycle<T>(buffer: &mut Vec<T>) {
    recycle_for(buffer, buffer.len());
}

/// The same, for a buffer that might have had to hold `len` items.
#[inline]
pub(crate) fn recycle_for<T>(buffer: &mut Vec<T>, len: usize) {
    let capacity = buffer.capacity();
    let is_large = capacity * size_of::<T>() > 1 << 18;
    let misfits = if is_large { len < capacity / 16 || len > capacity } else { len > capacity / 2 };
    if misfits {
        *buffer = Vec::with_capacity(if len > 1 << 16 { len + len / 2 } else { 4 * len + 64 });
    }
    buffer.clear();
}

/// The element at `index`, after growing the vector to hold it.
#[inline]
pub(crate) fn grown<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if index >= items.len() {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}

/// Writes the element at `index`, which may be one past the last.
#[inline]
pub(crate) fn put<T>(items: &mut Vec<T>, index: usize, item: T) {
    if index == items.len() { items.push(item) } else { items[index] = item }
}

/// Copies the elements at these indexes, and perhaps others.
pub(crate) fn copy_members<T: Copy>(to: &mut [T], from: &[T], members: &BitSet) {
    for (index, word) in members.words() {
        let start = index as usize * 64;
        if word.count_ones() > 4 {
            let end = from.len().min(start + 64);
            to[start..end].copy_from_slice(&from[start..end]);
        } else {
            for bit in bits(word) {
                to[start + bit as usize] = from[start + bit as usize];
            }
        }
    }
}

/// Asks the processor to start loading each cache line of a value that takes several.
#[inline(always)]
pub(crate) fn prefetch_all<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<i8>();
    for offset in (0..size_of::<T>()).step_by(64) {
        prefetch_address(start.wrapping_add(offset));
    }
    prefetch_address(start.wrapping_add(size_of::<T>() - 1));
}

/// Asks the processor to start loading `value`.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    prefetch_address(std::ptr::from_ref(value).cast());
}

#[inline(always)]
fn prefetch_address(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    {
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(_token: Sse2, address: *const i8) {
                use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        if let Some(token) = fearless_simd::Level::baseline().as_sse2() {
            hint(token, address);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
