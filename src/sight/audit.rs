//! Looking into the groups and their cells, to draw them and to check them.

use super::Sight;
use crate::geometry::Rect;
use crate::ids::Slot;
use crate::inspect::GroupInfo;
use crate::world::World;

impl Sight {
    pub fn describe_groups(&self, world: &World) -> Vec<GroupInfo> {
        let describe = |group| {
            let members: Vec<Slot> = self.groups.members(group).map(|lane| lane.slot()).collect();
            let bounds = members
                .iter()
                .fold(Rect::NOTHING, |bounds, &slot| bounds.union(Rect::around(world.position(slot), 0.0)));
            let marks = &group.cell.lock().intruders;
            let live = marks.iter().filter(|mark| !mark.is_stale());
            GroupInfo {
                map: world.map_id(group.area.map),
                members: members.into_iter().map(|slot| world.entity_ref(slot)).collect(),
                bounds: bounds.corners(),
                alert_area: group.area.rect.corners(),
                piece_size: group.area.piece_size,
                intruders: live.map(|mark| world.entity_ref(mark.slot())).collect(),
                stale_marks: marks.iter().filter(|mark| mark.is_stale()).count(),
            }
        };
        self.groups.iter().map(describe).collect()
    }

    /// Finds a live mark that should be stale. Such a mark changes no event, so the reference
    /// cannot see it, but it is never pruned.
    pub fn wrong_mark(&self, world: &World) -> Option<String> {
        self.groups.iter().find_map(|group| {
            let belongs = |slot| {
                self.quarry.contains(slot) && group.area.covers(world.body(slot).map, world.anchor(slot))
            };
            let cell = group.cell.lock();
            let wrong = cell.intruders.iter().find(|mark| !mark.is_stale() && !belongs(mark.slot()))?;
            Some(format!("{:?} has a live mark in a cell that it has left", world.entity_ref(wrong.slot())))
        })
    }
}
