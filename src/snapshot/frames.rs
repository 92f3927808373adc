//! The bytes that clients must be sent.

use std::ops::Range;

use super::Tick;
use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityRef;
use crate::store::{Buffer, recycle_for};

/// All that one player's client must be told in a tick. Send the bytes as they are, over any ordered, reliable channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The player.
    pub viewer: EntityRef,
    /// Never empty.
    pub bytes: &'a [u8],
}

/// The frames that one thread wrote in a tick.
#[derive(Default)]
pub(crate) struct FrameBox {
    pub bytes: Buffer<u8>,
    /// Those of players that were removed, and the others.
    lists: [Vec<(EntityRef, Range<usize>)>; 2],
}

impl FrameBox {
    /// For the frame that the bytes end with.
    #[inline(always)]
    pub fn add(&mut self, viewer: EntityRef, start: usize, is_in_world: bool) {
        self.lists[usize::from(is_in_world)].push((viewer, start..self.bytes.len()));
    }

    pub(super) fn counts(&self) -> [usize; 2] {
        [self.lists[0].len(), self.lists[1].len()]
    }

    pub(super) fn recycle(&mut self, frames: usize, bytes: usize) {
        recycle_for(&mut self.lists[0], 0);
        recycle_for(&mut self.lists[1], frames);
        self.bytes.recycle_for(bytes);
    }

    #[inline]
    pub(super) fn frames(&self, list: usize, run: Range<usize>) -> impl Iterator<Item = Frame<'_>> {
        self.lists[list][run]
            .iter()
            .map(|(viewer, run)| Frame { viewer: *viewer, bytes: &self.bytes[run.clone()] })
    }
}

impl Tick {
    /// One frame for each player whose client has news. Those of players that were removed come first, so a client can
    /// go on with a new player in the same tick.
    ///
    /// # Errors
    /// `NotEnabled` without [`Config::frames`](crate::Config::frames).
    #[inline]
    pub fn frames(&self) -> Result<impl Iterator<Item = Frame<'_>>> {
        let published = &*self.0.0;
        if !published.has_frames {
            return Err(Error::new(
                ErrorKind::NotEnabled,
                "this needs the engine's setting `frames` to be on",
            ));
        }
        Ok(published.report.views.frames())
    }
}
