//! Which lists a tick joins, in tasks that both threads take.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::join::{Changed, Join};
use super::list::List;
use super::{HEIGHT_PER_REACH, LONGEST_STRIDE, Role, Strip, StripId, Strips};
use crate::error::{Error, Result};
use crate::geometry::PAD;
use crate::lanes::Kernel;
use crate::store::prefetch;
use crate::view::rule::Crossing;
use crate::view::{SHARDS, shard_of};
use crate::world::World;

/// How many moving entries a thread takes at a time.
const TASK_SIZE: usize = 256;
/// A thread that has found this many pairs in a tick counts the rest before it stores more.
const SUSPICIOUSLY_MANY: usize = 1 << 20;
/// The subjects of this many pairs are loaded as they are found, and are still there when judged.
const FIT_IN_CACHE: usize = 2048;
/// Squares of distances below this round to nothing, and count as within any reach.
const NEGLIGIBLE: f32 = 1e-9;

/// What one thread has found in this tick.
#[derive(Default)]
pub(in crate::view) struct Finds {
    pub by_shard: [Vec<Crossing>; SHARDS],
    pub count: usize,
    pub tested: u64,
    pub failure: Option<Error>,
}

/// This tick's work, in tasks that the threads take in any order.
#[derive(Default)]
pub(in crate::view) struct Sweep {
    /// Parts of moving lists.
    tasks: Vec<(StripId, Range<usize>)>,
    next_task: AtomicUsize,
    crowding: OnceLock<Result<()>>,
}

impl Sweep {
    pub fn plan(&mut self, strips: &Strips) {
        (*self.next_task.get_mut(), self.crowding) = (0, OnceLock::new());
        self.tasks.clear();
        for id in strips.active.iter() {
            let len = strips.all[id as usize].moving.len();
            let size = len.div_ceil(len.div_ceil(TASK_SIZE));
            self.tasks.extend((0..len).step_by(size).map(|start| (id, start..len.min(start + size))));
        }
    }

    /// Runs one task that no thread has taken yet, if there is one.
    pub fn run_next(&self, kernel: Kernel, strips: &Strips, world: &World, finds: &mut Finds) -> bool {
        let Some(task) = self.tasks.get(self.next_task.fetch_add(1, Ordering::Relaxed)) else { return false };
        let outcome = strips.joins(world, task, |join| {
            finds.tested += join.run(kernel, &mut |changed| {
                join.crossings(changed, |crossing| {
                    finds.by_shard[shard_of(crossing.pair().0)].push(crossing);
                    finds.count += 1;
                    if finds.count < FIT_IN_CACHE {
                        prefetch(world.body(crossing.pair().1));
                    }
                });
                if finds.count < SUSPICIOUSLY_MANY {
                    return Ok(());
                }
                self.crowding.get_or_init(|| self.check_crowding(kernel, strips, world)).clone()
            })?;
            Ok(())
        });
        if let Err(error) = outcome {
            self.next_task.store(self.tasks.len(), Ordering::Relaxed);
            finds.failure = Some(error);
        }
        true
    }

    /// Refuses a vast crowd before memory is spent on its pairs.
    #[cold]
    fn check_crowding(&self, kernel: Kernel, strips: &Strips, world: &World) -> Result<()> {
        let mut pairs = 0;
        let mut count = |changed: &[Changed]| {
            pairs += changed.iter().map(|changed| changed.lanes.count_ones() as usize).sum::<usize>();
            world.config.pair_limit().check_candidates(pairs)
        };
        (self.tasks.iter())
            .try_for_each(|task| strips.joins(world, task, |join| join.run(kernel, &mut count).map(drop)))
    }
}

impl Strips {
    /// Visits the joins of part of a moving list. Those of two moving lists are the viewers'.
    fn joins<'a>(
        &'a self,
        world: &World,
        (id, part): &(StripId, Range<usize>),
        mut visit: impl FnMut(&Join) -> Result<()>,
    ) -> Result<()> {
        let strip = &self.all[*id as usize];
        let (margin, views) = (world.map(strip.cut.map).def.view_margin, strip.cut.role == Role::Viewer);
        let movers = strip.moving.columns();
        let window = |reach: f32, stride: f32| {
            (strip.reaches[1].max(reach) + margin + strip.stride + stride) * PAD + NEGLIGIBLE
        };
        for layer in
            self.layers[usize::from(strip.cut.map)].iter().filter(|layer| layer.cut.role != strip.cut.role)
        {
            let widest = window(layer.cut.height / HEIGHT_PER_REACH, layer.cut.height * LONGEST_STRIDE);
            let [first, last] =
                [strip.edges[0] - widest, strip.edges[1] + widest].map(|y| layer.cut.row(y.into()));
            let rows = &layer.rows[layer.rows.partition_point(|&(row, _)| row < first.saturating_sub(1))..];
            for &(_, other) in rows.iter().take_while(|&&(row, _)| row <= last.saturating_add(1)) {
                let Strip { edges, reaches: [least, reach], stride, still, moving, .. } =
                    &self.all[other as usize];
                let apart = (edges[0] - strip.edges[1]).max(strip.edges[0] - edges[1]);
                let with_still = Join {
                    outer: movers.slice(part.start, part.len()),
                    inner: still.columns(),
                    inner_len: still.len(),
                    outer_len: strip.moving.len(),
                    inner_moves: false,
                    outer_views: views,
                    reach: Some(reach.max(strip.reaches[1]))
                        .filter(|&most| most == least.max(strip.reaches[0])),
                    window: window(*reach, 0.0),
                    margin,
                };
                let with_moving = |list: &'a List<true>| Join {
                    inner: list.columns(),
                    inner_len: list.len(),
                    inner_moves: true,
                    ..with_still
                };
                if !still.is_empty() && apart <= with_still.window {
                    if 2 * still.len() >= strip.moving.len() {
                        visit(&with_still)?;
                    } else if part.start == 0 {
                        let outer = still.columns().slice(0, still.len());
                        visit(&Join {
                            outer,
                            outer_len: still.len(),
                            outer_views: !views,
                            ..with_moving(&strip.moving)
                        })?;
                    }
                }
                if views && !moving.is_empty() && apart <= window(*reach, *stride) {
                    visit(&Join { window: window(*reach, *stride), ..with_moving(moving) })?;
                }
            }
        }
        Ok(())
    }
}
