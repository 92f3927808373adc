//! One map, with everything on it. Nothing here refers to another map.

use rustc_hash::FxHashMap;

use super::advances::Advances;
use super::chaser::{Order, Stance};
use super::data::Data;
use super::directives::Directives;
use super::duty::Duty;
use super::entities::{Body, Entities, Facing, Presence};
use super::families::Families;
use super::fights::Fights;
use super::holds::Holds;
use super::known::Known;
use super::profile::Appearance;
use super::trail::Trail;
use super::walkers::{Errand, Trip, Walkers};
use crate::each::Each;
use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityKind;
use crate::geometry::{Goal, Point, Rect, direction, floor, heading, turned, with_z};
use crate::ids::{Pair, Row, Time};
use crate::inspect::State;
use crate::limits;
use crate::pose::{Pose, Up};
use crate::settings::{Config, EntityDef, MapSettings, Paces, Settings, ViewMode};
use crate::store::{BitSet, rows_in};
use crate::terrain::{Aspect, SharedGround, Terrain, USUAL_EYE_HEIGHT, Walls};

/// A map that names no `view_limit` has the first, or less if its players would then know more pairs than the second.
const USUAL_VIEW_LIMIT: u64 = 1000;
const MOST_VIEW_PAIRS: u64 = 20_000_000;

/// The record of a monster or trigger, and one subject.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sighting {
    /// With the first of the ticks in a row in which the subject has not been sensed.
    Spotted(Option<Time>),
    /// With the tick in which it is spotted, if it is seen until then.
    Suspected(Time),
    Inside,
}

#[repr(C)] // What every move reads comes first.
pub(crate) struct Map {
    pub bounds: Rect,
    /// Is in the world's list of maps that the coming tick visits.
    pub(super) awake: bool,
    /// Entities that may be walking, fighting, attached or on a ground, so that a `move` takes more than a new place.
    pub(super) driven: BitSet,
    pub entities: Entities,
    pub version: u32,
    /// Its pairs end in the coming tick, and then it goes.
    pub removed: bool,
    /// Lower for the earlier added.
    pub serial: u64,
    /// How far its clock is ahead of the engine's.
    pub(super) clock: Time,
    pub def: MapSettings,
    pub paces: Paces,
    pub terrain: Terrain,
    /// Where what bars sight changed in this tick.
    rewalled: Vec<Rect>,
    /// On a map with zones, the column and row of each entity's zone.
    pub zones: Trail<Point>,
    pub known: Known,
    pub sightings: FxHashMap<Pair, Sighting>,

    pub directives: Directives,
    pub families: Families,
    pub walkers: Walkers,
    pub fights: Fights,
    pub holds: Holds,
    pub advances: Advances,
    pub data: Data,
}

impl Map {
    pub(super) fn new(mut def: MapSettings, ground: Option<SharedGround>, config: &Config) -> Result<Self> {
        def.check()?;
        let mut terrain = Terrain::new(Walls::new(def.origin, def.size, def.tile_size)?);
        if let Some(mut ground) = ground {
            if let Some(log) = &config.ground_log {
                ground = log.watch(ground, config.up);
            }
            terrain.lay(
                ground,
                config.up,
                def.eye_height.unwrap_or(USUAL_EYE_HEIGHT * def.units_per_metre),
            )?;
        }
        for (key, areas, only) in [
            ("walls", &mut def.walls, None),
            ("barriers", &mut def.barriers, Some(Aspect::Walking)),
            ("screens", &mut def.screens, Some(Aspect::Sight)),
        ] {
            for area in std::mem::take(areas) {
                terrain.set(area, only, true).map_err(|error| error.about(key))?;
            }
        }
        Ok(Self {
            bounds: def.bounds(),
            awake: false,
            driven: BitSet::default(),
            entities: Entities::default(),
            version: 0,
            removed: false,
            serial: 0,
            clock: 0,
            paces: def.paces(),
            rewalled: Vec::new(),
            zones: Trail::default(),
            known: Known::default(),
            sightings: FxHashMap::default(),

            directives: Directives::default(),
            walkers: Walkers { streams: (config.seed, 0), ..Walkers::default() },
            fights: Fights::default(),
            holds: Holds::default(),
            advances: Advances::default(),
            data: Data::default(),
            families: Families::default(),
            def,
            terrain,
        })
    }

    /// The map's own time in a tick of the engine.
    #[inline]
    pub fn time(&self, tick: u64) -> Time {
        tick as Time + self.clock
    }

    /// Whether nothing bars the line of sight between two.
    #[inline(always)]
    pub fn is_clear(&self, (one, other): Pair) -> bool {
        self.terrain.is_clear(self.entities.point(one), self.entities.point(other))
    }

    /// On a ground, a pose without a height gets that of the floor nearest to `z`.
    pub fn on_floor(&self, pose: Pose, z: f32) -> Pose {
        Pose { z: pose.z.or_else(|| self.terrain.floor_beside(pose.at, z)), ..pose }
    }

    pub fn rewalled(&self) -> &[Rect] {
        &self.rewalled
    }

    #[inline(always)]
    pub fn check_holds(&self, setting: &'static str, point: Point) -> Result<()> {
        if self.bounds.contains(point) { Ok(()) } else { Err(self.off_map(setting, point)) }
    }

    #[cold]
    fn off_map(&self, setting: &'static str, point: Point) -> Error {
        let Rect { min, max } = self.bounds;
        let message = format!("{point:?} is off the map, which covers {min:?} to {max:?}");
        limits::point(setting, point)
            .err()
            .unwrap_or_else(|| Error::new(ErrorKind::OffMap, message).about(setting))
    }

    pub(super) fn check_room(&self, more: usize) -> Result<()> {
        let message = "the map has no room for more entities until a tick has cleared those that left";
        if self.entities.has_room(more) { Ok(()) } else { Err(Error::new(ErrorKind::Limit, message)) }
    }

    /// Monster and player pairs, and viewer and entity pairs.
    pub fn pairs_possible(&self) -> u64 {
        let seen =
            if self.def.view == ViewMode::Off { 0 } else { self.entities.population().saturating_sub(1) };
        self.entities.count(EntityKind::Player) * (self.entities.watchers() + seen)
    }

    /// The limit of a player without one of its own.
    pub fn usual_view_limit(&self) -> u32 {
        let shared_out = MOST_VIEW_PAIRS / self.entities.count(EntityKind::Player).max(1);
        limits::or_endless(self.def.view_limit.unwrap_or(shared_out.clamp(1, USUAL_VIEW_LIMIT) as u32))
    }

    /// The most creates, and the most updates, that a player's client gets in a tick.
    pub fn budgets(&self, player: &Appearance) -> [u32; 2] {
        [player.create_limit.or(self.def.create_limit), player.update_limit.or(self.def.update_limit)]
            .each(|limit| limits::or_endless(limit.unwrap_or(0)))
    }

    /// Entities to a unit of area, were they spread evenly.
    pub fn density(&self) -> f32 {
        self.entities.population() as f32 / self.def.size[0] / self.def.size[1]
    }

    /// How many zones there are along each axis.
    pub fn zones_across(&self) -> [i32; 2] {
        self.def.size.each(|size| -floor(-f64::from(size) / f64::from(self.def.zone_size)))
    }

    /// The column and row of the zone that an entity had in the latest tick.
    pub fn zone_of(&self, row: Row) -> Option<[u32; 2]> {
        if self.entities.is_newcomer(row) {
            return None;
        }
        Some(self.zones.at().get(row as usize)?.each(|along| along as u32))
    }

    pub fn state_of(&self, row: Row) -> State {
        match self.fights.chasers.get(row).map(|chaser| chaser.stance) {
            _ if self.walkers.is_fleeing(row) => State::Fleeing,
            Some(Stance::Fighting(_) | Stance::Between | Stance::Obeying) => State::Fighting,
            Some(Stance::Returning(_)) => State::Returning,
            Some(Stance::Idle | Stance::Curious(_)) | None => State::Idle,
        }
    }

    /// Where an entity is going, or would if the engine moved it.
    pub fn goal_of(&self, row: Row) -> Option<[f32; 3]> {
        let walker = self.walkers.get(row)?;
        let profile = self.entities.profile(row);
        let [x, y, z] = self.entities.point(row);
        match (walker.errand(), &walker.duty, &walker.trip) {
            _ if self.holds.has(row) => None,
            (Some(Errand::Pursue { target, spot, .. }), ..) => {
                Some(spot.unwrap_or(self.entities.point(target)))
            }
            (Some(Errand::Look { at: goal, .. } | Errand::Return(goal, _) | Errand::Walk(goal)), ..) => {
                Some(self.height_for(goal, z))
            }
            (Some(Errand::Flee { source, .. }), ..) if profile.is_host_moved() => {
                let away = heading(source, [x, y]).unwrap_or([1.0, 0.0]);
                let [dx, dy] = turned([profile.chase_speed.unwrap_or(profile.speed), 0.0], away);
                Some(with_z(self.bounds.clamp([x + dx, y + dy]), z))
            }
            (None, Duty::Follow(it), _) => Some(self.place_by(it.leader, it.offset, profile.size)),
            (Some(Errand::Flee { .. }), _, Trip::Going) | (None, Duty::Wander { .. }, Trip::Going) => {
                walker.ahead().last().map(|goal| self.height_for(goal, z))
            }
            (None, duty, _) => duty.next_goal().map(|goal| self.height_for(goal, z)),
            _ => None,
        }
    }

    /// With its own height, or else that of the floor nearest to `z`.
    #[inline]
    pub fn height_for(&self, goal: Goal, z: f32) -> [f32; 3] {
        if goal.z.is_some() || !self.terrain.has_ground() {
            return goal.or_at(z);
        }
        goal.or_at(self.terrain.floor_beside(goal.at, z).unwrap_or(z))
    }

    /// A def that names every setting of an entity.
    pub fn def_of(&self, row: Row, up: Up) -> EntityDef {
        let profile = self.entities.profile(row);
        let mut settings = profile.settings.clone();
        settings.tag.0 = Some(self.entities.body(row).tag);
        settings.z.0 = Some(self.entities.z(row));
        settings.facing.0 = Some(self.entities.angle(row));
        match self.walkers.get(row).map(|walker| &walker.duty) {
            Some(Duty::Path { waypoints, .. }) => settings.path.0 = Some(up.level_path(waypoints)),
            Some(&Duty::Wander { radius, .. }) => settings.wander.0 = Some(radius),
            _ => {}
        }
        settings.def(profile.kind)
    }

    pub fn zone_at(&self, point: Point) -> Point {
        let across = self.zones_across();
        [0, 1].each(|axis| {
            let offset = f64::from(point[axis]) - f64::from(self.def.origin[axis]);
            floor(offset / f64::from(self.def.zone_size)).clamp(0, across[axis] - 1) as f32
        })
    }

    /// Gives those that moved out of their zone, and its margin, the zone they stand in.
    pub fn settle_zones(&mut self) {
        if self.def.view != ViewMode::Zones {
            return;
        }

        let side = f64::from(self.def.zone_size);
        let margin = f64::from(self.def.usual_margin());
        let origin = self.def.origin.each(f64::from);
        for (index, word) in self.entities.places.moved().words() {
            let places = self.entities.places.at();
            let zones = self.zones.at();
            let mut left = 0;
            for bit in crate::store::bits(word) {
                let row = (index * 64 + bit) as usize;
                let keeps = |axis: usize| {
                    let zone = f64::from(zones[row][axis]);
                    let at = f64::from(places[row][axis]);
                    (origin[axis] + zone * side - margin <= at)
                        & (at < origin[axis] + (zone + 1.0) * side + margin)
                };
                left |= u64::from(!(keeps(0) & keeps(1))) << bit;
            }
            for row in rows_in(index, left) {
                self.zones.set(row, self.zone_at(self.entities.at(row)));
            }
        }
    }

    #[inline(always)]
    pub(super) fn is_step(&self, row: Row, to: Point) -> bool {
        self.bounds.contains(to) & !self.driven.contains(row)
    }

    /// Makes the common move, that of an entity which only the host moves, unless it is off the map.
    #[inline(always)]
    pub(super) fn try_step(&mut self, row: Row, to: Pose) -> bool {
        let steps = self.awake & self.is_step(row, to.at);
        if steps {
            self.entities.pose(row, to);
        }
        steps
    }

    pub(super) fn admit(&mut self, body: Body, born: Time, at: [f32; 3], tick: u64) -> Row {
        let row = self.entities.add(body, born, at, self.time(tick));
        if self.def.view == ViewMode::Zones {
            self.zones.start(row, self.zone_at([at[0], at[1]]));
        }
        if body.kind == EntityKind::Player {
            self.known.make_room(row);
        }
        self.review_driven(row);
        row
    }

    pub(super) fn dismiss(&mut self, row: Row, presence: Presence) {
        if !self.families.is_empty() {
            while let Some(&child) = self.families.children_of(row).last() {
                self.detach(child);
            }
            self.detach(row);
        }
        self.walkers.stop(row);
        self.dismiss_followers(row);
        self.holds.set(row, None);
        self.advances.forget(row);
        self.driven.remove(row);
        self.entities.set_presence(row, presence);
    }

    /// Applies the settings that are an entity's own, and leaves those that it can share.
    pub(super) fn take_own(&mut self, row: Row, own: Settings) {
        if let Some(degrees) = own.facing.0 {
            self.entities.face(row, Facing(direction(degrees)));
        }
        if let Some(z) = own.z.0 {
            self.entities.raise(row, z);
        }
        self.walkers.assign(row, self.entities.at(row), own.path.0, own.wander.0);
        self.review_driven(row);
    }

    pub(super) fn review_driven(&mut self, row: Row) {
        let profile = self.entities.profile(row);
        let is_busy =
            profile.chase || self.fights.chasers.get(row).is_some() || self.walkers.get(row).is_some();
        self.driven.set(
            row,
            is_busy && !profile.is_host_moved() || self.families.is_child(row) || self.terrain.has_ground(),
        );
    }

    /// The host has taken the entity over, with a move or a walk.
    pub(super) fn release(&mut self, row: Row) {
        let Some(chaser) = self.fights.wake(row) else { return };
        if chaser.is_evading() {
            self.directives.blind.remove(&row);
        }
        chaser.pending.order = Some(Order::Release);
        chaser.pending.target = None;
        chaser.forget_home();
    }

    pub(super) fn set_wall(
        &mut self,
        area: [f32; 4],
        z_range: Option<[f32; 2]>,
        only: Option<Aspect>,
        blocked: bool,
    ) -> Result<()> {
        let [sight, walking] = [self.terrain.sight().version, self.terrain.walking().version];
        match z_range {
            Some(z_range) => self.terrain.set_gate(area, z_range, only, blocked)?,
            None => self.terrain.set(area, only, blocked)?,
        }
        let changed = Rect::from_corners(area).widened(self.def.tile_size);
        if self.terrain.sight().version != sight {
            self.rewalled.push(changed);
        }
        if self.terrain.walking().version != walking {
            // One that is leaving a wall must not go on into it from a tile that has been opened.
            self.walkers.note_walls(Some(changed));
            if blocked && z_range.is_some() {
                self.walkers.reroute(changed, self.entities.places.at());
            }
        }
        Ok(())
    }

    pub(super) fn note_ground_changed(&mut self, area: [f32; 4]) -> Result<()> {
        for &edge in area.iter() {
            limits::coordinate("area", edge)?;
        }
        if !self.terrain.has_ground() {
            return Err(Error::new(ErrorKind::NotNow, "the map has no ground"));
        }
        let Rect { min, max } = Rect::from_corners(area);
        self.rewalled.push(Rect { min: self.bounds.clamp(min), max: self.bounds.clamp(max) });
        self.terrain.note_ground_changed();
        self.walkers.note_walls(None);
        self.walkers.reroute(Rect { min, max }, self.entities.places.at());
        Ok(())
    }

    /// Makes now the new before.
    pub fn end_tick(&mut self, tick: u64, tick_rate: f64, stays_awake: bool) {
        self.awake = stays_awake;
        self.data.end_tick(&self.entities);
        self.entities.end_tick(self.time(tick), tick_rate);
        self.zones.end_tick();
        self.families.end_tick();
        self.walkers.end_tick();
        self.rewalled.clear();
        self.advances.cut_short.clear();
        self.terrain.end_tick();
        self.directives.reforced.clear();
        self.directives.resent.clear();
        if self.sightings.capacity() > 16 * self.sightings.len() + 1024 {
            self.sightings.shrink_to(4 * self.sightings.len());
        }
    }
}
