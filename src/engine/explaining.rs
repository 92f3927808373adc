//! Explaining a pair in the latest tick, whatever has been commanded since.

use super::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityKind;
use crate::explain::{Explanation, LatestView};
use crate::ids::{EntityId, MapSlot};
use crate::snapshot::Tick;
use crate::state::{Address, World};

impl Engine {
    /// Why, in the latest tick, a monster had or had not spotted the subject, a trigger did or did not hold
    /// it, or a player's client did or did not know it.
    ///
    /// It can be asked at any time. Once commands have come since that tick, it takes as long as copying the map.
    ///
    /// # Errors
    /// `NotNow` if one of the two has come since that tick; `WrongKind` if the observer is an object that is no
    /// trigger; `UnknownEntity`.
    pub fn explain(&self, observer: EntityId, subject: EntityId) -> Result<Explanation> {
        self.check_sound()?;
        let latest = self.ticker.publisher.reader.latest_tick();
        let find = |id| {
            let was_there = |then: &Address| {
                self.world.find_map(then.map).is_some_and(|map| {
                    let entities = &map.entities;
                    entities.is_taken(then.row)
                        && !entities.is_newcomer(then.row)
                        && entities.entity_ref(then.row, self.world.engine).id == id
                })
            };
            let then = latest.snapshot().address(id).filter(was_there).or(self.world.origin_of(id));
            then.ok_or_else(|| {
                let newcomer = id.error(
                    ErrorKind::NotNow,
                    format!("{id:?} has come since the latest tick; ask after the next"),
                );
                self.world.address(id).err().unwrap_or(newcomer)
            })
        };
        let ours = find(observer)?;
        let theirs = find(subject)?;
        let rewound = self.rewound(ours.map, &latest)?;
        let world = rewound.as_ref().unwrap_or(&self.world);
        let pair = (ours.row, theirs.row);
        match world.body(ours).kind {
            EntityKind::Object if !world.map(ours.map).entities.profile(ours.row).is_trigger => {
                Err(Error::new(
                    ErrorKind::WrongKind,
                    "an object sees nothing; name a monster, a trigger or a player first",
                ))
            }
            _ if ours.map != theirs.map || ours == theirs => Ok(Explanation::of_strangers(ours == theirs)),
            EntityKind::Player => {
                let chasers = self.ticker.latest_chasers(world, ours.map);
                Ok(LatestView::new((world, ours.map), ours.row, &latest, &chasers).explain(theirs.row))
            }
            _ => Ok(self.ticker.with_latest_sight(world, ours.map, ours.row, |sight, before| {
                Explanation::of_sight(sight, pair, before(theirs.row))
            })),
        }
    }

    /// A copy of one map as the latest tick left it. None, if no command has come since.
    pub(super) fn rewound(&self, slot: MapSlot, latest: &Tick) -> Result<Option<World>> {
        if !self.world.has_changes() {
            return Ok(None);
        }
        let entities = &self.world.map(slot).entities;
        let angle_then =
            |row| Some(latest.snapshot().get(entities.entity_ref(row, self.world.engine).id)?.facing);
        self.world.rewound(slot, angle_then).map(Some)
    }
}
