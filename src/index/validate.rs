//! Each index, held against the state it was made from.
//!
//! A wrong entry may change no event for a long time, or ever, so the reference cannot stand in for this.

use std::collections::BTreeSet;

use super::grid::{Grid, Listing, Space};
use super::group::{Member, Stay};
use super::kernel::LANES;
use super::layer_mask::LayerMask;
use super::sight::{SightIndex, hunter_sight_range, listing, player_sight_range, space};
use super::visitors::{SightRange, Visitors};
use crate::each::Each;
use crate::geometry::{Point, Rect};
use crate::ids::Row;
use crate::state::Map;

macro_rules! require {
    ($condition:expr, $($complaint:tt)*) => {
        if !$condition {
            return Err(format!($($complaint)*));
        }
    };
}

impl Grid {
    fn validate(&self, space: Space, listing: impl Fn(Row) -> Option<Listing>) -> Result<(), String> {
        for (row, &place) in (0..).zip(space.places.at()) {
            let listing = listing(row);
            require!(
                listing.is_some() == self.seated.contains(row),
                "row {row} is wrongly in or out of the grid"
            );
            let Some(Listing { layer_mask, bounds }) = listing else { continue };
            let seat = self.seats.value(row);
            let key = self.shape.key(self.shape.level_for(bounds.outer), place);
            let group = &self.groups[seat.group as usize];
            require!(
                group.key == key && [layer_mask, LayerMask::ANY].contains(&group.layer_mask),
                "row {row} is in the wrong group"
            );
            let listed = if self.roaming.contains(row) {
                (
                    Member { stay: Stay::Whole, ..self.lists.movers.of(group.movers)[seat.index as usize] },
                    space.point(row),
                )
            } else {
                self.lists.still(group, seat.index)
            };
            require!(
                listed == (Member::new(row, bounds), space.point(row)),
                "row {row} is listed as {listed:?}"
            );
            if group.extents.len > 0 && !self.roaming.contains(row) {
                let block = seat.index as usize / LANES;
                let extent = self.lists.extents.of(group.extents)[block / LANES].of(block % LANES);
                require!(
                    extent.union(Rect::around(place, bounds.outer)) == extent,
                    "row {row} reaches out of its block's extent"
                );
            }
        }
        let mut members = 0;
        for group in self.ids().map(|id| &self.groups[id as usize]) {
            let listings = self
                .lists
                .stills(group)
                .map(|(member, _)| member)
                .chain(self.lists.movers.of(group.movers).iter().copied());
            let counted =
                [self.lists.rows(group).count(), listings.filter(|member| !group.is_regular(member)).count()];
            require!(
                counted == [group.population, group.irregular].each(|it| it as usize),
                "a group has miscounted"
            );
            members += counted[0];
        }
        require!(members == self.seated.len(), "the groups hold {members} of {} members", self.seated.len());
        Ok(())
    }
}

impl Visitors {
    fn validate(
        &self,
        grid: &Grid,
        at: &[Point],
        sight_range: impl Fn(Row) -> Option<SightRange>,
    ) -> Result<(), String> {
        let mut expected = BTreeSet::new();
        for (row, &place) in (0..).zip(at) {
            let sight_range = sight_range(row);
            require!(
                sight_range == self.sight_ranges.value(row)
                    && sight_range.is_some() == self.all.contains(row),
                "row {row} visits wrongly"
            );
            if let Some(sight_range) = sight_range.filter(|sight_range| !sight_range.is_wide(grid)) {
                for level in grid.each_level() {
                    grid.groups_in(level, grid.shape.footprint(level, place, sight_range.reach), |id| {
                        expected.extend(
                            sight_range
                                .looks_at
                                .meets(grid.groups[id as usize].layer_mask)
                                .then_some((id, row)),
                        );
                    });
                }
            }
        }
        require!(self.check.marks >= expected.len() as u64, "a visitor is missing from a cell");
        let cells = self.cells.read();
        for id in 0..cells.count() {
            for row in cells.intruders(id) {
                require!(expected.remove(&(id, row)), "row {row} has a live mark in a cell that it has left");
                require!(self.check.occupied.contains(id), "a cell with a mark counts as empty");
            }
        }
        require!(expected.is_empty(), "a visitor is missing from a cell");
        Ok(())
    }
}

impl SightIndex {
    pub fn validate(&self, map: &Map) -> Result<(), String> {
        let entities = &map.entities;
        let at = map.entities.places.at();
        self.grid.validate(space(entities), |row| listing(map, &self.grid.shape, row))?;
        self.players.validate(&self.grid, at, |row| player_sight_range(entities, &self.grid.shape, row))?;
        match &self.hunters {
            Some(hunters) => hunters.validate(&self.grid, at, |row| hunter_sight_range(map, row))?,
            None => require!(
                entities.present().all(|row| hunter_sight_range(map, row).is_none()),
                "a hunter visits nothing"
            ),
        }
        let unaware = self.grid.ids().map(|id| &self.grid.groups[id as usize]).find(|group| {
            !group.walled
                && map
                    .terrain
                    .may_screen(self.grid.shape.alert_area(group.key).widened(-2.0 * map.def.tile_size))
                && 4.0 * map.def.tile_size < self.grid.shape.side
        });
        require!(unaware.is_none(), "a group does not know of a wall within its reach");
        Ok(())
    }
}
