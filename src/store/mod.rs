//! Containers whose memory follows what they hold, and that stop allocating once warm.

mod arena;
mod paged;
mod slot_set;
mod sparse;

pub(crate) use arena::{Arena, Block, Single, Span};
pub(crate) use paged::Paged;
pub(crate) use slot_set::{SlotSet, bits};
pub(crate) use sparse::{Levels, Sparse, levels_of, side_for, square_at};

/// Empties a per-tick buffer. It keeps room for a tick twice as busy, so that a steady world stops
/// allocating, and gives back memory that only a burst needed.
#[inline]
pub(crate) fn recycle<T>(buffer: &mut Vec<T>) {
    let (len, capacity) = (buffer.len(), buffer.capacity());
    let is_large = capacity * size_of::<T>() > 1 << 18;
    let misfits = if is_large { len < capacity / 16 } else { len > capacity / 2 };
    if misfits {
        *buffer = Vec::with_capacity(4 * len + 256);
    }
    buffer.clear();
}

/// For buffers that filling a world makes huge: those are given back before the tick goes on.
pub(crate) fn recycle_unless_huge<T>(buffer: &mut Vec<T>) {
    if buffer.len() > 1 << 16 {
        *buffer = Vec::new();
    }
    recycle(buffer);
}

/// The element at `index`, after growing the vector to hold it.
#[inline]
pub(crate) fn grown<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if index >= items.len() {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}

/// How many items a loop takes through each of its stages at a time. A stage only starts loading
/// what the next will read, so the cache misses of a batch overlap instead of following each other.
pub(crate) const BATCH: usize = 32;

/// Asks the processor to start loading `value`.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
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
            hint(token, std::ptr::from_ref(value).cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
