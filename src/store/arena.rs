//! Many short lists in one flat array, so that lists made one after the other are read that way.

/// One list of an [`Arena`]. The default is empty and owns nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
    capacity: u32,
}

#[derive(Default)]
pub(crate) struct Arena<T> {
    items: Vec<T>,
    /// The starts of unused runs, by size class.
    free: Vec<Vec<u32>>,
    unused: usize,
}

/// Rounds up to 1, 2, 3, 4, 6, 8, 12, 16, ... and numbers those sizes.
fn size_class(len: u32) -> (u32, usize) {
    debug_assert!(len > 0, "an empty list owns no room");
    let shift = (len - 1).max(2).ilog2() - 1;
    let steps = len.div_ceil(1 << shift);
    (steps << shift, (2 * shift + steps) as usize)
}

impl<T: Copy + Default> Arena<T> {
    /// Every list, and what lies between them.
    #[inline(always)]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    #[inline(always)]
    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    #[inline(always)]
    pub fn of(&self, span: Span) -> &[T] {
        &self.items[span.start as usize..][..span.len as usize]
    }

    #[inline(always)]
    pub fn of_mut(&mut self, span: Span) -> &mut [T] {
        &mut self.items[span.start as usize..][..span.len as usize]
    }

    /// Starts loading the head of a list.
    #[inline(always)]
    pub fn prefetch(&self, span: Span, lines: usize) {
        let step = (64 / size_of::<T>()).max(1);
        for line in 0..lines {
            if let Some(item) = self.items.get(span.start as usize + line * step) {
                super::prefetch(item);
            }
        }
    }

    #[inline]
    pub fn push(&mut self, span: &mut Span, item: T) {
        if span.len == span.capacity {
            // No list is shorter than a cache line.
            self.relocate(span, (span.len + 1).max(64 / size_of::<T>() as u32));
        }
        self.items[(span.start + span.len) as usize] = item;
        span.len += 1;
    }

    /// Makes room for `len` items in all.
    pub fn reserve(&mut self, span: &mut Span, len: u32) {
        if len > span.capacity {
            self.relocate(span, len);
        }
    }

    /// What it adds holds anything.
    #[inline]
    pub fn resize(&mut self, span: &mut Span, len: u32) {
        self.reserve(span, len);
        self.truncate(span, len);
    }

    /// Gives back all unused room. These must be all its lists.
    pub fn compact<'a>(&mut self, spans: impl Iterator<Item = &'a mut Span>) {
        let old = std::mem::take(self);
        for span in spans {
            let items = old.of(std::mem::take(span));
            self.resize(span, items.len() as u32);
            self.of_mut(*span).copy_from_slice(items);
        }
    }

    #[inline]
    pub fn truncate(&mut self, span: &mut Span, len: u32) {
        debug_assert!(len <= span.capacity, "a list never reaches into the next");
        span.len = len;
        if span.capacity > 8 * len + 64 || len == 0 && span.capacity > 0 {
            self.relocate(span, 2 * len);
        }
    }

    #[inline]
    pub fn swap_remove(&mut self, span: &mut Span, index: u32) -> T {
        let list = self.of_mut(*span);
        let last = list[list.len() - 1];
        let item = std::mem::replace(&mut list[index as usize], last);
        self.truncate(span, span.len - 1);
        item
    }

    #[inline]
    pub fn retain(&mut self, span: &mut Span, mut keeps: impl FnMut(T) -> bool) {
        let list = self.of_mut(*span);
        let mut kept = 0;
        for index in 0..list.len() {
            list[kept] = list[index];
            kept += usize::from(keeps(list[index]));
        }
        self.truncate(span, kept as u32);
    }

    /// Whether it is mostly runs that a crowd has left behind.
    pub fn is_wasteful(&self) -> bool {
        self.unused * size_of::<T>() > 1 << 20 && self.unused > 7 * (self.items.len() - self.unused)
    }

    fn relocate(&mut self, span: &mut Span, room: u32) {
        debug_assert!(room >= span.len, "a list is moved whole");
        let old = *span;
        (span.start, span.capacity) = if room == 0 { (0, 0) } else { self.allocate(room) };
        self.items.copy_within(old.start as usize..(old.start + old.len) as usize, span.start as usize);
        if old.capacity > 0 {
            self.unused += old.capacity as usize;
            let runs = super::grown(&mut self.free, size_class(old.capacity).1);
            if runs.len() == runs.capacity() {
                runs.reserve(self.items.len() / old.capacity as usize / 4);
            }
            runs.push(old.start);
        }
    }

    fn allocate(&mut self, room: u32) -> (u32, u32) {
        let (capacity, class) = size_class(room);
        if let Some(start) = self.free.get_mut(class).and_then(Vec::pop) {
            self.unused -= capacity as usize;
            return (start, capacity);
        }
        let start = self.items.len();
        self.items.resize(start + capacity as usize, T::default());
        (start as u32, capacity)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn lists_behave_as_vectors_and_all_room_is_accounted_for(edits in prop::collection::vec((0..4usize, 0..4, 0u32..200), 0..200)) {
            let (mut arena, mut spans, mut model) = (Arena::default(), [Span::default(); 4], [const { Vec::new() }; 4]);
            for (list, edit, number) in edits {
                let (span, items) = (&mut spans[list], &mut model[list]);
                match edit {
                    0 if !items.is_empty() => {
                        let index = number % span.len;
                        prop_assert_eq!(arena.swap_remove(span, index), items.swap_remove(index as usize));
                    }
                    1 => {
                        arena.retain(span, |item| item < number);
                        items.retain(|&item| item < number);
                    }
                    _ => {
                        for item in 0..number {
                            arena.push(span, item);
                            items.push(item);
                        }
                    }
                }
                prop_assert!(spans.iter().zip(&model).all(|(&span, items)| arena.of(span) == items));
                prop_assert_eq!(spans.iter().map(|span| span.capacity as usize).sum::<usize>() + arena.unused, arena.items.len());
            }
        }
    }
}
