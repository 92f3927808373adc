//! The legs that the engine's walkers are on.

use super::places::MapPlaces;
use super::{Snapshot, Tick};
use crate::event::EntityRef;
use crate::ids::{EntityId, Row};
use crate::state;

/// A straight line that the engine walks an entity along, at an even pace. A client that is told of it needs no
/// updates of that entity's place until its next leg.
///
/// Times are in ticks: tick 7 runs from the time 6 to the time 7, and its snapshot is of the time 7. Places are in
/// the [host's order](crate::Config::up).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// Who walks it.
    pub walker: EntityRef,
    /// Where it starts.
    pub from: [f32; 3],
    /// Where it ends. For a stop, that is the same.
    pub to: [f32; 3],
    /// When it starts.
    pub starts: f64,
    /// When it gets to its end.
    pub arrives: f64,
    /// Whether it crosses an off-mesh link: a jump, a ladder, a rope.
    pub is_link: bool,
}

impl Leg {
    /// Where the walker is at a time, unless a later leg or a command has come by then.
    pub fn at(&self, time: f64) -> [f32; 3] {
        let Self { from, to, starts, arrives, is_link, .. } = *self;
        state::Leg { from, to, starts, arrives, is_link }.at(time.max(starts))
    }

    /// Whether it says that the walker stands.
    pub fn is_stop(&self) -> bool {
        self.from == self.to
    }
}

impl MapPlaces {
    fn leg(&self, row: Row, state::Leg { from, to, starts, arrives, is_link }: state::Leg) -> Leg {
        let ahead = self.clock as f64;
        Leg {
            walker: self.entity_ref(row),
            from: self.up.reorder(from),
            to: self.up.reorder(to),
            starts: starts - ahead,
            arrives: arrives - ahead,
            is_link,
        }
    }
}

impl Tick {
    /// The legs that began in this tick. A walker's stand in order, and its last says where it is. Whenever it comes to
    /// stand, or is stopped by a command, it gets a [stop](Leg::is_stop).
    pub fn legs(&self) -> impl Iterator<Item = Leg> {
        self.0.legs()
    }
}

impl Snapshot {
    pub(crate) fn legs(&self) -> impl Iterator<Item = Leg> {
        let maps = self.0.places.maps.iter().flatten().filter(|map| map.tick == self.tick());
        maps.flat_map(|map| map.begun.iter().map(|&(row, leg)| map.leg(row, leg)))
    }
    /// The leg that an entity is on, for a client that has only now come to know it. None while it stands.
    pub fn leg_of(&self, entity: EntityId) -> Option<Leg> {
        let (map, address) = self.0.places.find(entity)?;
        Some(map.leg(address.row, map.legs.value(address.row)?))
    }
}
