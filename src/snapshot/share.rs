//! A tick's clients, dealt out for reading on several threads.

use super::{Frame, Tick, UpdateBatch, ViewBatch};
use crate::error::Result;
use crate::event::EntityRef;
use crate::scatter::GOLDEN_64;

/// Some of the clients of a [`Tick`]. See [`Tick::shares`].
#[derive(Clone, Debug)]
pub struct Share {
    tick: Tick,
    index: u64,
    count: u64,
}

impl Tick {
    /// Deals the clients out into so many shares, at least one, each of which can go to a thread of its own.
    ///
    /// Clients are dealt by [tag](crate::EntityDef::tag), or by id if that is 0. So one client is always in the same
    /// share, with its batches in order, even when it goes on with a new player.
    ///
    /// ```
    /// # let tick = ninegrid::Engine::new(ninegrid::Config::new())?.tick()?;
    /// std::thread::scope(|scope| {
    ///     for share in tick.shares(4) {
    ///         scope.spawn(move || share.views().for_each(|batch| println!("to {}", batch.viewer().tag())));
    ///     }
    /// });
    /// # Ok::<(), ninegrid::Error>(())
    /// ```
    pub fn shares(&self, count: usize) -> impl ExactSizeIterator<Item = Share> {
        let count = count.clamp(1, u32::MAX as usize);
        (0..count).map(move |index| Share { tick: self.clone(), index: index as u64, count: count as u64 })
    }
}

impl Share {
    #[inline]
    fn has(&self, viewer: EntityRef) -> bool {
        let key = if viewer.tag == 0 { viewer.id.to_bits() } else { viewer.tag };
        // Tags are often addresses, whose low bits are all alike.
        ((key.wrapping_mul(GOLDEN_64) >> 32) * self.count) >> 32 == self.index
    }

    /// Those of [`Tick::views`] that are for its clients.
    #[inline]
    pub fn views(&self) -> impl Iterator<Item = ViewBatch<'_>> {
        self.tick.views().filter(|batch| self.has(batch.viewer()))
    }

    /// Those of [`Tick::frames`] that are for its clients.
    ///
    /// # Errors
    /// As for that.
    #[inline]
    pub fn frames(&self) -> Result<impl Iterator<Item = Frame<'_>>> {
        Ok(self.tick.frames()?.filter(|frame| self.has(frame.viewer)))
    }

    /// Those of [`Tick::updates`] that are for its clients.
    ///
    /// # Errors
    /// As for that.
    #[inline]
    pub fn updates(&self) -> Result<impl Iterator<Item = UpdateBatch<'_>>> {
        Ok(self.tick.updates()?.filter(|batch| self.has(batch.viewer())))
    }
}
