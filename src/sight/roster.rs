//! The manager's record of where it last checked each player, by slot and by place.

use crate::geometry::{Point, Rect};
use crate::ids::{MapSlot, Slot};
use crate::store::{Arena, Levels, Paged, Single, Span, grown, levels_of, prefetch};

#[derive(Clone, Copy)]
pub(super) struct Whereabouts {
    pub map: MapSlot,
    pub anchor: Point,
    /// Of the squares it is filed in.
    pub side: f32,
}

#[derive(Clone, Copy)]
struct Listed {
    slot: Slot,
    anchor: Point,
}

impl Single for Listed {
    const VACANT: Self = Self { slot: 0, anchor: [0.0; 2] };
}

#[derive(Default)]
pub(super) struct Roster {
    maps: Vec<Levels<Span>>,
    arena: Arena<Listed>,
    /// With each one's index in its square.
    players: Paged<(Option<Whereabouts>, u32)>,
}

impl Roster {
    #[inline]
    pub fn whereabouts(&self, slot: Slot) -> Option<Whereabouts> {
        self.players.value(slot).0
    }

    /// Files a player anew, or nowhere. Returns where it was.
    #[inline]
    pub fn refile(&mut self, slot: Slot, now: Option<Whereabouts>) -> Option<Whereabouts> {
        let (filed, index) = self.players.entry(slot);
        let (before, index) = (std::mem::replace(filed, now), *index);
        if let Some(was) = before {
            let levels = &mut self.maps[usize::from(was.map)];
            let level = levels.entry(was.side);
            let square = level.square(was.anchor);
            let stays =
                now.filter(|is| (is.map, is.side, level.square(is.anchor)) == (was.map, was.side, square));
            let span = level.squares.entry(square);
            if let Some(is) = stays {
                self.arena.set(*span, index, Listed { slot, anchor: is.anchor });
                return before;
            }
            if let Some(swapped) = self.arena.swap_remove(span, index) {
                self.players.entry(swapped.slot).1 = index;
            }
            if span.len == 0 {
                levels.remove(was.side, square);
            }
        }
        if let Some(Whereabouts { map, anchor, side }) = now {
            let level = grown(&mut self.maps, map.into()).entry(side);
            let span = level.squares.entry(level.square(anchor));
            self.players.entry(slot).1 = self.arena.push(span, Listed { slot, anchor });
        }
        before
    }

    /// The first stage of loading what [`refile`](Self::refile) reads.
    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        self.players.prefetch(slot);
    }

    /// The second stage; with `deep`, the third.
    #[inline]
    pub fn prefetch_square(&self, map: MapSlot, anchor: Point, deep: bool) {
        for level in levels_of(&self.maps, map) {
            match level.squares.get(level.square(anchor)) {
                Some(span) if deep => self.arena.prefetch(*span),
                Some(span) => prefetch(span),
                None => {}
            }
        }
    }

    /// Visits the players anchored inside `area`, and perhaps some more.
    pub fn visit(&self, map: MapSlot, area: Rect, mut visit: impl FnMut(Slot, Point)) {
        for level in levels_of(&self.maps, map) {
            level.squares.visit(level.range(area), |_, span| {
                self.arena.of(*span).iter().for_each(|listed| visit(listed.slot, listed.anchor));
            });
        }
    }
}
