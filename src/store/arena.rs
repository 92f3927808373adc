//! Many short lists in one flat array of blocks.
//!
//! Invariant: in a list's last block, the lanes past its length hold [`Block::VACANT`], so a
//! kernel may run over whole blocks.

/// A fixed number of items, laid out as their kernel wants them.
pub(crate) trait Block: Copy {
    type Item: Copy;
    const LANES: u32;
    const VACANT: Self;
    fn get(&self, lane: usize) -> Self::Item;
    fn set(&mut self, lane: usize, item: Self::Item);

    #[inline(always)]
    fn prefetch(&self) {
        super::prefetch(self);
    }
}

/// An item that no kernel reads, and so is a block by itself.
pub(crate) trait Single: Copy {
    const VACANT: Self;
}

impl<T: Single> Block for T {
    type Item = Self;
    const LANES: u32 = 1;
    const VACANT: Self = <T as Single>::VACANT;

    #[inline(always)]
    fn get(&self, _: usize) -> Self {
        *self
    }

    #[inline(always)]
    fn set(&mut self, _: usize, item: Self) {
        *self = item;
    }
}

/// One list of an [`Arena`]. The default is empty and owns nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    /// Its first block.
    pub start: u32,
    /// In items.
    pub len: u32,
    /// In blocks.
    capacity: u32,
}

impl Span {
    /// The blocks in use, for blocks of `lanes` items.
    #[inline(always)]
    pub fn blocks(self, lanes: u32) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len.div_ceil(lanes)) as usize
    }
}

pub(crate) struct Arena<B> {
    pub blocks: Vec<B>,
    /// For the first block of a free run: the next free run of its size.
    next_free: Vec<u32>,
    first_free: [u32; 128],
    free_blocks: usize,
}

const NONE: u32 = u32::MAX;

/// Rounds up to 1, 2, ... 8, 10, 12, 14, 16, 20, ... blocks, and numbers those sizes.
fn size_class(blocks: u32) -> (u32, usize) {
    let shift = (blocks - 1).max(4).ilog2() - 2;
    let steps = blocks.div_ceil(1 << shift);
    (steps << shift, (4 * shift + steps) as usize)
}

impl<B> Default for Arena<B> {
    fn default() -> Self {
        Self { blocks: Vec::new(), next_free: Vec::new(), first_free: [NONE; 128], free_blocks: 0 }
    }
}

impl<B: Block> Arena<B> {
    #[inline(always)]
    pub fn of(&self, span: Span) -> &[B] {
        &self.blocks[span.blocks(B::LANES)]
    }

    #[inline(always)]
    pub fn get(&self, span: Span, index: u32) -> B::Item {
        self.blocks[(span.start + index / B::LANES) as usize].get((index % B::LANES) as usize)
    }

    #[inline(always)]
    pub fn set(&mut self, span: Span, index: u32, item: B::Item) {
        self.blocks[(span.start + index / B::LANES) as usize].set((index % B::LANES) as usize, item);
    }

    /// Starts loading the head of a list.
    #[inline(always)]
    pub fn prefetch(&self, span: Span) {
        for block in self.of(span).iter().take(512 / size_of::<B>()).step_by((64 / size_of::<B>()).max(1)) {
            block.prefetch();
        }
        if size_of::<B>() < 64 {
            // Small blocks straddle cache lines, so the list may end in one more.
            self.blocks.get(span.blocks(B::LANES).end).map(B::prefetch);
        }
    }

    #[inline]
    pub fn items(&self, span: Span) -> impl Iterator<Item = B::Item> + '_ {
        (0..span.len).map(move |index| self.get(span, index))
    }

    /// Appends `item`, and returns its index.
    #[inline]
    pub fn push(&mut self, span: &mut Span, item: B::Item) -> u32 {
        let index = span.len;
        if index.is_multiple_of(B::LANES) {
            let used = index / B::LANES;
            if used == span.capacity {
                self.relocate(span, used + 1);
            }
            self.blocks[(span.start + used) as usize] = B::VACANT;
        }
        span.len += 1;
        self.set(*span, index, item);
        index
    }

    /// Removes the item at `index`, and returns the one that took its place.
    #[inline]
    pub fn swap_remove(&mut self, span: &mut Span, index: u32) -> Option<B::Item> {
        span.len -= 1;
        let last = self.get(*span, span.len);
        self.set(*span, index, last);
        self.set(*span, span.len, B::VACANT.get(0));
        let used = span.len.div_ceil(B::LANES);
        if used * 4 <= span.capacity {
            self.relocate(span, used * 2);
        }
        (index < span.len).then_some(last)
    }

    /// Makes the list `len` items long and returns its blocks, which the caller must fill.
    #[inline]
    pub fn overwrite(&mut self, span: &mut Span, len: u32) -> &mut [B] {
        let needed = len.div_ceil(B::LANES);
        if needed > span.capacity || needed + needed / 4 + 1 < span.capacity || needed == 0 {
            span.len = 0;
            self.relocate(span, needed);
        }
        span.len = len;
        &mut self.blocks[span.start as usize..][..needed as usize]
    }

    /// Lists that all grow at once, as when a world is filled, leave their smaller runs behind unused.
    /// Only a tick of that many `edits` is worth a repack; in others it would be a spike.
    pub fn is_fragmented(&self, edits: usize) -> bool {
        self.free_blocks > 64 && 16 * self.free_blocks > self.blocks.len() && 4 * edits > self.blocks.len()
    }

    /// Moves the lists into a new array without gaps. `spans` must be all of them.
    pub fn repack<'a>(&mut self, spans: impl Iterator<Item = &'a mut Span>) {
        let old = std::mem::take(self);
        self.blocks.reserve(old.blocks.len());
        for span in spans.filter(|span| span.capacity > 0) {
            let (blocks, len) = (old.of(*span), std::mem::take(span).len);
            self.overwrite(span, len).copy_from_slice(blocks);
        }
    }

    fn relocate(&mut self, span: &mut Span, blocks: u32) {
        let old = *span;
        (span.start, span.capacity) = if blocks == 0 { (0, 0) } else { self.allocate(blocks) };
        let used = old.len.div_ceil(B::LANES) as usize;
        self.blocks.copy_within(old.start as usize..old.start as usize + used, span.start as usize);
        if old.capacity > 0 {
            self.free_blocks += old.capacity as usize;
            let head = &mut self.first_free[size_class(old.capacity).1];
            self.next_free[old.start as usize] = std::mem::replace(head, old.start);
        }
    }

    fn allocate(&mut self, blocks: u32) -> (u32, u32) {
        let (capacity, class) = size_class(blocks);
        let start = self.first_free[class];
        if start != NONE {
            self.first_free[class] = self.next_free[start as usize];
            self.free_blocks -= capacity as usize;
            return (start, capacity);
        }
        let start = self.blocks.len();
        self.blocks.resize(start + capacity as usize, B::VACANT);
        self.next_free.resize(self.blocks.len(), NONE);
        (start as u32, capacity)
    }
}
