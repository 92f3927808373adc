//! The vector code that goes through viewers' lists. One distance for each subject gives exits, entries, updates,
//! their rings and ranks.
//!
//! The blocks of many viewers go through one flat loop, in which nothing branches on a distance or on the length of
//! a list. It gives the bits that the rules get: no fused multiply-add, and the same order of operations.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i16x16, i32x8, mask32x8, u32x4, u32x8};

use crate::each::Each;
use crate::geometry::{PAD, Point};
use crate::ids::{Row, Time};
use crate::index::{Packed, Rim, ViewRange};
use crate::scatter::GOLDEN_32;
use crate::state::{ASK, BLOCK, DUE, KNOWN, RIM_BLOCK};
use crate::store::{Buffer, append};

/// The key of an entry that holds no place, or that is in doubt.
pub(super) const NO_KEY: i32 = -1;

/// So many jobs go through each loop together.
const BATCH: usize = 32;

/// What the scans of one map in one tick share.
pub(super) struct Scene<'a> {
    pub packed: &'a [Packed],
    /// Each a distance and a period. None if no updates are sent.
    pub rings: &'a [Point],
    pub now: Time,
    pub sends_updates: bool,
    pub has_vertical: bool,
    pub needs_rule: bool,
    pub has_families: bool,
}

/// A viewer that is being served.
#[derive(Clone, Copy, Default)]
pub(super) struct Served {
    pub row: Row,
    pub at: [f32; 3],
    pub range: ViewRange,
    pub has_moved: bool,

    /// Where its updates end, if it watches anything.
    pub updates_end: u32,
    pub is_owed: bool,
}

/// One block of a viewer's watched entries.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub(super) struct Job {
    first_word: u32,
    viewer: u16,
    /// The lanes that are no padding.
    lanes: u16,
}

impl Job {
    #[inline(always)]
    fn block<'a>(&self, words: &'a mut [u32]) -> &'a mut [u32; BLOCK] {
        words[self.first_word as usize..].first_chunk_mut().expect("lists are padded")
    }
}

/// What is passed from one loop of a scan to the next, and the doubts that it leaves.
#[derive(Default)]
pub(super) struct Room {
    subjects: [[[u32; BLOCK]; 4]; BATCH],
    lanes: [[u8; 3]; BATCH],
    pub doubts: Buffer<Doubts>,
}

/// The entries of one block that are in doubt.
#[derive(Clone, Copy, Default)]
pub(super) struct Doubts {
    /// Which of those being served.
    pub viewer: u32,
    /// Among the words of the chunk.
    pub first_word: u32,
    pub lanes: u32,
    /// Those of them that are at a bound, and about which nothing else has a say.
    pub crossing: u32,
}

/// What the scan of a crowded viewer needs besides.
pub(super) struct Ranking<'a> {
    /// The [`Packed::FAMILY`] whose parent it is sure to see.
    pub family: Option<u32>,
    /// For each job.
    pub keys: &'a mut [[i32; BLOCK]],
}

#[inline(always)]
fn bound<S: Simd>(known: mask32x8<S>, &[begins, lasts]: &[f32; 2]) -> f32x8<S> {
    known.select(f32x8::splat(known.token(), lasts), f32x8::splat(known.token(), begins))
}

#[inline(always)]
fn has<S: Simd>(values: u32x8<S>, flag: u32) -> mask32x8<S> {
    (values & flag).simd_eq(flag)
}

/// Looks up eight subjects: their x, y, z and flags.
#[inline(always)]
fn gather<S: Simd>(simd: S, packed: &[Packed], entries: &[u32; BLOCK]) -> [u32x8<S>; 4] {
    let mut pairs = [u32x8::splat(simd, 0); 4];
    for (lane, pair) in pairs.iter_mut().enumerate() {
        let [low, high] = [entries[lane], entries[lane + 4]].each(|entry| &packed[entry as usize >> 8].0);
        *pair = u32x4::load_array_ref(simd, low).combine(u32x4::load_array_ref(simd, high));
    }
    transpose(simd, pairs)
}

/// Within each half of the vectors.
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: [u32x8<S>; 4]) -> [u32x8<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = simd.level().as_avx2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(token: Avx2, rows: [[u32; 8]; 4]) -> [[u32; 8]; 4] {
                use std::arch::x86_64::*;
                let load = |row: usize| -> __m256i { u32x8::load_array(token, rows[row]).into() };
                let (low, high) =
                    (_mm256_unpacklo_epi32(load(0), load(1)), _mm256_unpackhi_epi32(load(0), load(1)));
                let (next_low, next_high) =
                    (_mm256_unpacklo_epi32(load(2), load(3)), _mm256_unpackhi_epi32(load(2), load(3)));
                let store = |vector: __m256i| u32x8::simd_from(token, vector).to_array();
                [
                    store(_mm256_unpacklo_epi64(low, next_low)),
                    store(_mm256_unpackhi_epi64(low, next_low)),
                    store(_mm256_unpacklo_epi64(high, next_high)),
                    store(_mm256_unpackhi_epi64(high, next_high)),
                ]
            }
        );
        let [x, y, z, flags] =
            unpack(token, [rows[0].to_array(), rows[1].to_array(), rows[2].to_array(), rows[3].to_array()]);
        return [
            u32x8::load_array(simd, x),
            u32x8::load_array(simd, y),
            u32x8::load_array(simd, z),
            u32x8::load_array(simd, flags),
        ];
    }
    let mut columns = rows;
    for (field, column) in columns.iter_mut().enumerate() {
        *column = u32x8::from_fn(simd, |lane| rows[lane % 4][lane / 4 * 4 + field]);
    }
    columns
}

/// Notes the entries of a viewer's rim that are in doubt.
#[inline(always)]
pub(super) fn scan_rim<S: Simd>(
    simd: S,
    viewer: usize,
    at: Point,
    rim: &Rim,
    (start, words): (usize, &[u32]),
    doubts: &mut Buffer<Doubts>,
) {
    let here = u32x8::splat(simd, rim.word(at)).bitcast::<i16x16<S>>();
    let [begins, lasts] = rim.bounds;
    for (number, block) in words.as_chunks::<RIM_BLOCK>().0.iter().enumerate() {
        let mut lanes = 0;
        for (part, words) in block.as_chunks().0.iter().enumerate() {
            let words = u32x8::load_array_ref(simd, words);
            let apart = words.bitcast::<i16x16<S>>() - here;
            let squared = apart.pairwise_dot_product(apart);
            let known = has(words, 1);
            let is_inside =
                squared.simd_lt(known.select(i32x8::splat(simd, lasts), i32x8::splat(simd, begins)));
            lanes |= ((is_inside ^ known).to_bitmask() as u32) << (part * BLOCK);
        }
        doubts.room(1)[0] = Doubts {
            viewer: viewer as u32,
            first_word: (start + number * RIM_BLOCK) as u32,
            lanes,
            crossing: lanes,
        };
        doubts.keep(usize::from(lanes != 0));
    }
}

/// Adds a job for each block of the `len` entries from `start` on.
#[inline(always)]
pub(super) fn add_jobs(jobs: &mut Buffer<Job>, viewer: usize, (start, len): (usize, usize)) {
    let count = len.div_ceil(BLOCK);
    let room = jobs.room(count);
    let job = |number: usize| Job {
        first_word: (start + number * BLOCK) as u32,
        viewer: viewer as u16,
        lanes: 0xFF,
    };
    // Most lists are short, and writing too many costs less than a branch on how many.
    for (number, place) in room[..4].iter_mut().enumerate() {
        *place = job(number);
    }
    for (number, place) in room[..count].iter_mut().enumerate().skip(4) {
        *place = job(number);
    }
    room[count.saturating_sub(1)].lanes = 0xFF >> (count * BLOCK - len);
    jobs.keep(count);
}

impl Scene<'_> {
    /// Notes the watched entries that are in doubt, and lists the updates of all that did not cross a bound.
    ///
    /// It takes three short loops, since the processor overlaps the rounds of those and not of one long one.
    #[inline(always)]
    pub fn scan_watched<S: Simd>(
        &self,
        simd: S,
        (jobs, served, words): (&[Job], &mut [Served], &mut [u32]),
        Room { subjects, lanes, doubts }: &mut Room,
        updates: &mut Buffer,
        mut ranking: Option<Ranking>,
    ) {
        doubts.clear();
        for (batch, jobs) in jobs.chunks(BATCH).enumerate() {
            for (job, subjects) in jobs.iter().zip(&mut *subjects) {
                let [xs, ys, zs, flags] = gather(simd, self.packed, job.block(words));
                *subjects = [xs.to_array(), ys.to_array(), zs.to_array(), flags.to_array()];
            }
            for (number, (job, (subjects, lanes))) in
                jobs.iter().zip(subjects.iter().zip(&mut *lanes)).enumerate()
            {
                let key = ranking.as_mut().map(|it| (it.family, &mut it.keys[batch * BATCH + number]));
                *lanes =
                    self.measure(simd, &mut served[usize::from(job.viewer)], job.block(words), subjects, key);
            }
            let room = doubts.room(BATCH);
            let mut count = 0;
            for (job, &[in_doubt, crossing, _]) in jobs.iter().zip(&*lanes) {
                let viewer = job.viewer.into();
                let lanes = (u16::from(in_doubt) & job.lanes).into();
                room[count] = Doubts { viewer, first_word: job.first_word, lanes, crossing: crossing.into() };
                count += usize::from(lanes != 0);
            }
            doubts.keep(count);
            if self.sends_updates {
                let first = updates.len();
                let room = updates.room(BATCH * BLOCK);
                let mut count = 0;
                for (job, &[_, _, due]) in jobs.iter().zip(&*lanes) {
                    let rows = u32x8::load_array_ref(simd, job.block(words)) >> 8;
                    count = append(room, count, rows, mask32x8::from_bitmask(simd, due.into()));
                    served[usize::from(job.viewer)].updates_end = (first + count) as u32;
                }
                updates.keep(count);
            }
        }
    }

    /// The lanes of one block that are in doubt, that crossed a bound, and whose update is due.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        viewer: &mut Served,
        block: &mut [u32; BLOCK],
        [xs, ys, zs, flags]: &[[u32; BLOCK]; 4],
        key: Option<(Option<u32>, &mut [i32; BLOCK])>,
    ) -> [u8; 3] {
        let entries = u32x8::load_array_ref(simd, block);
        let flags = u32x8::load_array_ref(simd, flags);
        let dx = f32x8::from_bits(u32x8::load_array_ref(simd, xs)) - viewer.at[0];
        let dy = f32x8::from_bits(u32x8::load_array_ref(simd, ys)) - viewer.at[1];
        let dz = f32x8::from_bits(u32x8::load_array_ref(simd, zs)) - viewer.at[2];
        let squared = dx * dx + dy * dy;
        let known = has(entries, KNOWN);
        let is_child = has(flags, Packed::CHILD);
        let mut is_inside = squared.simd_le(bound(known, &viewer.range.squared));
        if self.has_vertical {
            is_inside &= dz.abs().simd_le(bound(known, &viewer.range.vertical));
        }
        let mut asked = (entries & ASK | flags & Packed::ASK).simd_ne(0);
        if self.needs_rule {
            asked |= known & has(flags | u32::from(viewer.has_moved), Packed::MOVED);
        }
        if self.has_families {
            // A parent that is just out of range may carry one who is not.
            let extent = f32x8::from_bits((flags & Packed::FAMILY) << 8);
            let reach = (bound(known, &viewer.range.squared).sqrt() + extent) * PAD;
            asked |= extent.simd_gt(0.0) & squared.simd_le(reach * reach) & !(is_inside | is_child);
        }
        if let Some((family, _)) = key {
            // The rank of a child that takes a place depends on its parent's.
            let is_sibling = (flags & Packed::FAMILY).simd_eq(family.unwrap_or(u32::MAX));
            asked |= is_child & !(has(flags, Packed::FREE) | is_sibling);
        }
        let crossed = (is_inside ^ known) & !(is_child | asked);
        let stays = known & !crossed;
        if let Some((_, keys)) = key {
            let key = flags & Packed::CLASS | ((squared + dz * dz) * 0.5).to_bits() >> 8;
            let holds_place = stays & !(asked | has(flags, Packed::FREE));
            *keys = holds_place.select(key, u32x8::splat(simd, NO_KEY as u32)).cast_signed().to_array();
        }
        let is_behind = stays & (flags & Packed::MOVED | entries & DUE).simd_ne(0);
        let mut is_due = is_behind;
        if !self.rings.is_empty() {
            let wait =
                is_behind.select(self.wait(simd, viewer.row, entries, flags, squared), u32x8::splat(simd, 0));
            (entries & !DUE | wait).store_array(block);
            is_due = is_behind & wait.simd_eq(0);
            viewer.is_owed |= (is_behind ^ is_due).any_true();
        }
        [(crossed | asked).to_bitmask() as u8, crossed.to_bitmask() as u8, is_due.to_bitmask() as u8]
    }

    /// In how many ticks each subject's place is sent; 0 is now.
    ///
    /// Each pair has its own ticks in every period, and those of a longer period are among those of a
    /// shorter. So updates are spread evenly, and a steady mover gets just one in a period.
    #[inline(always)]
    pub fn wait<S: Simd>(
        &self,
        simd: S,
        viewer: Row,
        entries: u32x8<S>,
        flags: u32x8<S>,
        squared: f32x8<S>,
    ) -> u32x8<S> {
        let mut period = f32x8::splat(simd, self.rings[0][1]);
        for rings in self.rings.windows(2) {
            period =
                squared.simd_gt(rings[0][0] * rings[0][0]).select(f32x8::splat(simd, rings[1][1]), period);
        }
        let phase = (((entries >> 8) + viewer.wrapping_mul(GOLDEN_32)) * GOLDEN_32) >> 26;
        let by_ring = (phase - self.now as u32) & (period.to_int::<i32x8<S>>().cast_unsigned() - 1);
        has(flags, Packed::JUMPED).select(u32x8::splat(simd, 0), by_ring.min((entries & DUE) - 1))
    }
}
