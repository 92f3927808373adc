//! A set of small integers that iterates in order, in time that follows its members.

/// The positions of the ones in `word`, lowest first.
#[inline(always)]
pub(crate) fn bits(word: u64) -> Bits {
    Bits(word)
}

#[derive(Clone)]
pub(crate) struct Bits(u64);

impl Iterator for Bits {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        if self.0 == 0 {
            return None;
        }
        let lowest = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lowest)
    }
}

/// The rows that word `index` of a set stands for.
#[inline(always)]
pub(crate) fn rows_in(index: u32, word: u64) -> impl Iterator<Item = u32> + Clone {
    bits(word).map(move |bit| index * 64 + bit)
}

#[derive(Clone, Default)]
pub(crate) struct BitSet {
    words: Vec<u64>,
    /// One bit for each word that is not zero.
    summary: Vec<u64>,
}

impl BitSet {
    pub const EMPTY: Self = Self { words: Vec::new(), summary: Vec::new() };

    #[inline(always)]
    pub fn insert(&mut self, member: u32) {
        self.insert_word(member / 64, 1 << (member % 64));
    }

    /// Adds members to word `index`.
    #[inline(always)]
    pub fn insert_word(&mut self, index: u32, members: u64) {
        match self.words.get_mut(index as usize) {
            Some(word) if *word != 0 => *word |= members,
            _ if members == 0 => {}
            _ => self.start_word(index as usize, members),
        }
    }

    #[inline]
    fn start_word(&mut self, index: usize, members: u64) {
        debug_assert!(members != 0, "the summary lists only words that have members");
        if index >= self.words.len() {
            self.grow(index);
        }
        self.words[index] = members;
        self.summary[index / 64] |= 1 << (index % 64);
    }

    /// After this, asking for any number up to `last` takes the same branch.
    pub fn make_room(&mut self, last: u32) {
        if last as usize / 64 >= self.words.len() {
            self.grow(last as usize / 64);
        }
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.summary.resize(index / 64 + 1, 0);
        self.words.resize(index + 1, 0);
    }

    #[inline]
    pub fn remove(&mut self, member: u32) {
        self.remove_word(member / 64, 1 << (member % 64));
    }

    #[inline]
    pub fn remove_word(&mut self, index: u32, members: u64) {
        if let Some(word) = self.words.get_mut(index as usize) {
            *word &= !members;
            if *word == 0 {
                self.summary[index as usize / 64] &= !(1 << (index % 64));
            }
        }
    }

    #[inline]
    pub fn set(&mut self, member: u32, is_in: bool) {
        if is_in { self.insert(member) } else { self.remove(member) }
    }

    #[inline(always)]
    pub fn contains(&self, member: u32) -> bool {
        self.word(member / 64) >> (member % 64) & 1 == 1
    }

    /// Members `64 * index` to `64 * index + 63`, one bit each.
    #[inline(always)]
    pub fn word(&self, index: u32) -> u64 {
        self.words.get(index as usize).copied().unwrap_or(0)
    }

    /// The words that have members, and their indexes.
    #[inline]
    pub fn words(&self) -> Words<'_> {
        Words { set: self, next_summary: 0, left: bits(0) }
    }

    #[inline]
    pub fn iter(&self) -> Members<'_> {
        Members { words: self.words(), first: 0, left: bits(0) }
    }

    /// The lowest member from `start` on. Lets a loop change the set as it goes.
    pub fn first_from(&self, start: u32) -> Option<u32> {
        let rest = self.word(start / 64) >> (start % 64);
        if rest != 0 {
            return Some(start + rest.trailing_zeros());
        }
        let next = start / 64 + 1;
        let mut mask = u64::MAX << (next % 64);
        for high in next / 64..self.summary.len() as u32 {
            if let Some(low) = bits(self.summary[high as usize] & mask).next() {
                let index = high * 64 + low;
                return Some(index * 64 + self.word(index).trailing_zeros());
            }
            mask = u64::MAX;
        }
        None
    }

    #[inline(never)]
    pub fn extend(&mut self, other: &Self) {
        for (index, word) in other.words() {
            self.insert_word(index, word);
        }
    }

    /// Keeps, of each word, the members that `kept` gives for its index.
    pub fn retain_words(&mut self, kept: impl Fn(u32) -> u64) {
        for high in 0..self.summary.len() as u32 {
            for low in bits(self.summary[high as usize]) {
                self.remove_word(high * 64 + low, !kept(high * 64 + low));
            }
        }
    }

    pub fn len(&self) -> usize {
        self.words().map(|(_, word)| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.summary.iter().all(|&summary| summary == 0)
    }

    #[inline(never)]
    pub fn clear(&mut self) {
        for (high, summary) in self.summary.iter_mut().enumerate() {
            for low in bits(std::mem::take(summary)) {
                self.words[high * 64 + low as usize] = 0;
            }
        }
    }
}

#[derive(Clone)]
pub(crate) struct Words<'a> {
    set: &'a BitSet,
    next_summary: u32,
    /// Of the summary before that.
    left: Bits,
}

impl Iterator for Words<'_> {
    type Item = (u32, u64);

    #[inline]
    fn next(&mut self) -> Option<(u32, u64)> {
        loop {
            if let Some(low) = self.left.next() {
                let index = (self.next_summary - 1) * 64 + low;
                return Some((index, self.set.word(index)));
            }
            self.left = bits(*self.set.summary.get(self.next_summary as usize)?);
            self.next_summary += 1;
        }
    }
}

#[derive(Clone)]
pub(crate) struct Members<'a> {
    words: Words<'a>,
    /// What the lowest bit of the current word stands for, and the bits of it that are left.
    first: u32,
    left: Bits,
}

impl Iterator for Members<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        loop {
            if let Some(bit) = self.left.next() {
                return Some(self.first + bit);
            }
            let (index, word) = self.words.next()?;
            self.first = index * 64;
            self.left = bits(word);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn behaves_as_an_ordered_set(edits in prop::collection::vec((0u32..20_000, any::<bool>()), 0..200), start in 0u32..21_000) {
            let (mut set, mut model) = (BitSet::default(), BTreeSet::new());
            for (member, is_in) in edits {
                let member = member / 50 * 50;
                set.set(member, is_in);
                if is_in { model.insert(member) } else { model.remove(&member) };
            }
            prop_assert!(set.iter().eq(model.iter().copied()));
            prop_assert_eq!(set.first_from(start), model.range(start..).next().copied());
            prop_assert_eq!((set.len(), set.is_empty()), (model.len(), model.is_empty()));
        }
    }
}
