//! Entities by anchor, in squares at least as wide as their reach.

use super::block::{Lane, Placed};
use crate::geometry::{Point, Rect};
use crate::ids::{MapSlot, Slot};
use crate::store::{Arena, Block, Levels, Paged, Span, grown};

/// Where a lane is filed: its map, and the side of that map's finest squares.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct GridKey {
    pub map: MapSlot,
    pub side: f32,
}

#[derive(Default)]
pub(crate) struct Grid {
    maps: Vec<Levels<Span>>,
    pub arena: Arena<Placed>,
    index_in_square: Paged<u32>,
}

impl Grid {
    /// Files an entity anew. `old` must be exactly what was filed for it last.
    #[inline]
    pub fn refile(&mut self, old: Option<(GridKey, Lane)>, new: Option<(GridKey, Lane)>) {
        if let Some((key, lane)) = old {
            let levels = &mut self.maps[usize::from(key.map)];
            let level = levels.entry(Levels::<Span>::side_for(key.side, lane.bound));
            let (side, square) = (level.side, level.square(lane.at));
            let stays = new
                .filter(|(to, new)| *to == key && new.bound == lane.bound && level.square(new.at) == square);
            let (span, index) = (level.squares.entry(square), self.index_in_square.value(lane.slot()));
            if let Some((_, lane)) = stays {
                return self.arena.set(*span, index, lane);
            }
            if let Some(moved) = self.arena.swap_remove(span, index) {
                *self.index_in_square.entry(moved.slot()) = index;
            }
            if span.len == 0 {
                levels.remove(side, square);
            }
        }
        if let Some((key, lane)) = new {
            let level =
                grown(&mut self.maps, key.map.into()).entry(Levels::<Span>::side_for(key.side, lane.bound));
            level.longest = level.longest.max(lane.bound);
            let span = level.squares.entry(level.square(lane.at));
            *self.index_in_square.entry(lane.slot()) = self.arena.push(span, lane);
        }
    }

    /// The first stage of loading what [`refile`](Self::refile) reads; with `deep`, the second.
    #[inline]
    pub fn prefetch(&self, map: MapSlot, slot: Slot, anchor: Point, deep: bool) {
        let Some(levels) = self.maps.get(usize::from(map)) else { return };
        if !deep {
            self.index_in_square.prefetch(slot);
            return levels.prefetch(anchor);
        }
        for span in levels.0.iter().filter_map(|level| level.squares.get(level.square(anchor))) {
            let blocks = self.arena.of(*span);
            blocks
                .get(self.index_in_square.value(slot) as usize / 8)
                .into_iter()
                .chain(blocks.last())
                .for_each(Placed::prefetch);
        }
    }

    /// Visits the entities filed inside `area`, and perhaps some more.
    pub fn visit(&self, map: MapSlot, area: Rect, mut visit: impl FnMut(Slot, Point)) {
        for level in self.maps.get(usize::from(map)).map_or(&[][..], |levels| &levels.0) {
            level.squares.visit(level.range(area), |_, span| {
                self.arena.items(*span).for_each(|lane| visit(lane.slot(), lane.at));
            });
        }
    }
}
