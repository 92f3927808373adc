//! The entities of one map, row by row, and what has happened to them in this tick.

use std::collections::BTreeSet;

use super::free_rows::FreeRows;
use super::profile::{Profile, ProfileId, Profiles};
use super::trail::Trail;
use crate::event::{EntityKind, EntityRef, Reason};
use crate::geometry::{Point, degrees, direction, distance_squared, facing_byte, wrapped};
use crate::ids::{EntityId, Pair, Row, Slot, Time};
use crate::limits::MAX_ROWS;
use crate::pose::Pose;
use crate::settings::{Config, Pace, Settings};
use crate::store::{BitSet, Paged, bits, put};

/// A row that is left stays until the tick has ended its pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Presence {
    Here,
    /// To another map.
    Departed,
    Despawned,
    Vacant,
}

/// What every event needs of an entity, in half a cache line.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Body {
    pub tag: u64,
    /// Lower for the earlier spawned.
    pub serial: u64,
    pub slot: Slot,
    pub version: u32,
    pub profile: ProfileId,
    pub kind: EntityKind,
    pub presence: Presence,
    /// Spawned in this tick.
    pub is_new: bool,
}

/// A unit vector.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Facing(pub [f64; 2]);

impl Facing {
    pub(super) fn is_unit(self) -> bool {
        (self.0[0] * self.0[0] + self.0[1] * self.0[1] - 1.0).abs() < 1e-3
    }
}

#[derive(Default)]
pub(crate) struct Entities {
    bodies: Vec<Body>,
    born: Vec<Time>,
    pub places: Trail<Point>,
    /// Empty until something on the map leaves the ground.
    pub heights: Trail<f32>,
    /// In degrees. Empty until something on the map turns.
    angles: Vec<f32>,
    /// The same more finely, unless a move gave the angle.
    pub(super) headings: Paged<Option<Facing>>,
    /// Turned in this tick. A turn of the engine's that no frame would show does not count.
    pub(super) turned: BitSet,
    pub profiles: Profiles,
    pub(super) free: FreeRows,
    /// Came, went or was given settings in this tick.
    edited: BitSet,
    /// Those of them that came.
    pub(super) newcomers: BitSet,
    /// Those that view has to look at again.
    view_changed: BitSet,
    /// Those that sight has to look at again: the edited, and monsters that gave up or forgot.
    sight_changed: BitSet,
    /// By [`EntityKind`].
    census: [u32; 3],
    packs: BTreeSet<(u64, Row)>,
    teams: BTreeSet<(u32, Row)>,
    /// Those that have a size, by its bits.
    sized: BTreeSet<(u32, Row)>,
    triggers: u32,
    /// Monsters with `ask_host`.
    pub askers: BitSet,
    /// Those with a setting of [`Pace::AllPairs`].
    pub all_pairs: BitSet,
}

impl Entities {
    /// One more than the highest row.
    pub fn rows(&self) -> Row {
        self.bodies.len() as Row
    }

    pub fn present(&self) -> impl Iterator<Item = Row> {
        (0..self.rows()).filter(|&row| self.is_here(row))
    }

    #[inline(always)]
    pub fn body(&self, row: Row) -> &Body {
        &self.bodies[row as usize]
    }

    #[inline(always)]
    pub fn is_here(&self, row: Row) -> bool {
        self.body(row).presence == Presence::Here
    }

    #[inline(always)]
    pub fn profile(&self, row: Row) -> &Profile {
        &self.profiles[self.body(row).profile]
    }

    #[inline(always)]
    pub fn at(&self, row: Row) -> Point {
        self.places.at()[row as usize]
    }

    #[inline(always)]
    pub fn is_tall(&self) -> bool {
        !self.heights.at().is_empty()
    }

    #[inline(always)]
    pub fn z(&self, row: Row) -> f32 {
        self.heights.at().get(row as usize).copied().unwrap_or(0.0)
    }

    pub fn point(&self, row: Row) -> [f32; 3] {
        let [x, y] = self.at(row);
        [x, y, self.z(row)]
    }

    /// In space.
    #[inline(always)]
    pub fn squared_apart(&self, (one, other): Pair) -> f32 {
        let dz = self.z(one) - self.z(other);
        distance_squared(self.at(one), self.at(other)) + dz * dz
    }

    /// Where it was at the end of the previous tick, unless it has come since.
    pub fn earlier_point(&self, row: Row) -> [f32; 3] {
        let [x, y] = self.places.was()[row as usize];
        [x, y, self.heights.was().get(row as usize).copied().unwrap_or(0.0)]
    }

    #[inline]
    pub fn facing(&self, row: Row) -> [f64; 2] {
        self.headings.value(row).map_or_else(|| direction(self.angle(row)), |heading| heading.0)
    }

    /// Its facing, from -180 to 180 degrees.
    #[inline(always)]
    pub fn angle(&self, row: Row) -> f32 {
        self.angles.get(row as usize).copied().unwrap_or(0.0)
    }

    /// By row, or empty if all are 0.
    pub fn angles(&self) -> &[f32] {
        &self.angles
    }

    pub fn born(&self, row: Row) -> Time {
        self.born[row as usize]
    }

    #[inline(always)]
    pub fn entity_ref(&self, row: Row, engine: u32) -> EntityRef {
        let &Body { tag, slot, version, .. } = self.body(row);
        EntityRef { tag, id: EntityId { slot, version, engine } }
    }

    /// Starts loading what a rule reads of an entity.
    #[inline(always)]
    pub fn prefetch(&self, row: Row) {
        crate::store::prefetch(self.body(row));
        crate::store::prefetch(&self.places.at()[row as usize]);
    }

    /// Why a pair that was live cannot last, whatever the senses say.
    #[inline(always)]
    pub fn parted(&self, (observer, subject): Pair) -> Option<Reason> {
        match self.body(observer).presence.max(self.body(subject).presence) {
            Presence::Here => None,
            Presence::Departed => Some(Reason::Map),
            _ => Some(Reason::Despawn),
        }
    }

    pub fn count(&self, kind: EntityKind) -> u64 {
        self.census[kind as usize].into()
    }

    /// Monsters and triggers.
    pub fn watchers(&self) -> u64 {
        self.count(EntityKind::Monster) + u64::from(self.triggers)
    }

    pub fn population(&self) -> u64 {
        self.census.iter().copied().map(u64::from).sum()
    }

    /// The chasers of a pack.
    pub fn pack(&self, pack: u64) -> impl Iterator<Item = Row> {
        self.packs.range((pack, 0)..=(pack, Row::MAX)).map(|&(_, row)| row)
    }

    pub fn largest_size(&self) -> f32 {
        self.sized.last().map_or(0.0, |&(bits, _)| f32::from_bits(bits))
    }

    /// The members of a team, in order of row.
    pub fn team(&self, team: u32) -> impl Iterator<Item = Row> {
        self.teams.range((team, 0)..=(team, Row::MAX)).map(|&(_, row)| row)
    }

    pub fn edited(&self) -> &BitSet {
        &self.edited
    }

    pub fn turned(&self) -> &BitSet {
        &self.turned
    }

    pub fn view_changed(&self) -> &BitSet {
        &self.view_changed
    }

    pub fn sight_changed(&self) -> &BitSet {
        &self.sight_changed
    }

    /// Whether it came to the map in this tick.
    pub fn is_newcomer(&self, row: Row) -> bool {
        self.newcomers.contains(row)
    }

    /// Has view judge every pair of an entity again.
    pub(super) fn review(&mut self, row: Row) {
        self.view_changed.insert(row);
    }

    /// Has sight judge every pair of a monster again.
    pub fn note_sight_change(&mut self, row: Row) {
        self.sight_changed.insert(row);
    }

    /// Puts an entity at a point of the map.
    #[inline(always)]
    pub fn place(&mut self, row: Row, to: Point) {
        debug_assert!(to.iter().all(|it| it.is_finite()), "the indexes take every place for finite");
        self.places.set(row, to);
    }

    #[inline(always)]
    pub fn raise(&mut self, row: Row, z: f32) {
        debug_assert!(z.is_finite(), "the indexes take every height for finite");
        if self.z(row) != z {
            self.leave_the_ground();
            self.heights.set(row, z);
            self.places.touch(row);
        }
    }

    /// Puts some of the entities of one word of rows, each by its bit. Any that leaves the ground must have
    /// [made room](Self::make_room_for_height).
    #[inline(always)]
    pub fn place_word(&mut self, index: u32, members: u64, place_of: impl Fn(usize) -> [f32; 3]) {
        let is_tall = self.is_tall();
        let mut moved = 0;
        let mut raised = 0;
        for bit in bits(members) {
            let [x, y, z] = place_of(bit as usize % 64);
            moved |= u64::from(self.places.write(index * 64 + bit, [x, y])) << bit;
            if is_tall {
                raised |= u64::from(self.heights.write(index * 64 + bit, z)) << bit;
            }
        }
        self.places.touch_word(index, moved | raised);
        self.heights.touch_word(index, raised);
    }

    #[inline]
    pub fn make_room_for_height(&mut self, z: f32) {
        if z != 0.0 {
            self.leave_the_ground();
        }
    }

    /// Starts loading its height too.
    #[inline]
    pub fn prefetch_point(&self, row: Row) {
        self.prefetch(row);
        if let Some(z) = self.heights.at().get(row as usize) {
            crate::store::prefetch(z);
        }
    }

    /// And its facing.
    #[inline]
    pub fn prefetch_pose(&self, row: Row) {
        self.prefetch_point(row);
        if let Some(angle) = self.angles.get(row as usize) {
            crate::store::prefetch(angle);
        }
    }

    /// Starts loading what a walker's turn reads and writes of it.
    #[inline]
    pub fn prefetch_stance(&self, row: Row) {
        self.prefetch_pose(row);
        if let Some(heading) = self.headings.get(row) {
            crate::store::prefetch(heading);
        }
    }

    #[inline(always)]
    pub(super) fn leave_the_ground(&mut self) {
        if !self.is_tall() {
            self.heights = Trail::of_defaults(self.bodies.len());
        }
    }

    pub fn face(&mut self, row: Row, facing: Facing) {
        if self.headings.value(row) != Some(facing) && self.facing(row) != facing.0 {
            let angle = degrees(facing.0) as f32;
            if facing_byte(angle) != facing_byte(self.angle(row)) {
                self.turned.insert(row);
            }
            self.load_facing(row, angle, Some(facing));
            self.note_turn(row);
        }
    }

    /// Works out no direction, since few are ever needed.
    #[inline(always)]
    pub(super) fn turn(&mut self, row: Row, degrees: f32) {
        if self.angle(row) != wrapped(degrees) {
            self.turned.insert(row);
            self.load_facing(row, wrapped(degrees), None);
            self.note_turn(row);
        }
    }

    /// Turning counts as a move, for cones and for clients.
    #[inline(always)]
    fn note_turn(&mut self, row: Row) {
        if !self.is_newcomer(row) {
            self.places.touch(row);
        }
    }

    #[inline(always)]
    pub(super) fn load_facing(&mut self, row: Row, angle: f32, heading: Option<Facing>) {
        if self.angles.is_empty() {
            self.angles = vec![0.0; self.bodies.len()];
        }
        self.angles[row as usize] = angle;
        self.headings.set(row, heading);
    }

    /// Puts an entity as a pose says.
    #[inline(always)]
    pub(super) fn pose(&mut self, row: Row, Pose { at, z, facing }: Pose) {
        self.place(row, at);
        if let Some(z) = z {
            self.raise(row, z);
        }
        if let Some(degrees) = facing {
            self.turn(row, degrees);
        }
    }

    /// The body's profile must have been acquired.
    pub(super) fn add(&mut self, body: Body, born: Time, [x, y, z]: [f32; 3], now: Time) -> Row {
        let row = self.free.take(now).unwrap_or(self.rows());
        self.put(row, body, born, [x, y, z]);
        self.newcomers.insert(row);
        self.note_edit(row, true);
        row
    }

    /// Fills a row that is free, or one past the last.
    pub(super) fn put(&mut self, row: Row, body: Body, born: Time, [x, y, z]: [f32; 3]) {
        debug_assert!(!self.is_taken(row), "a row names one entity until its tick is over");
        put(&mut self.bodies, row as usize, body);
        put(&mut self.born, row as usize, born);
        self.places.start(row, [x, y]);
        if !self.angles.is_empty() {
            put(&mut self.angles, row as usize, 0.0);
        }
        if self.is_tall() || z != 0.0 {
            self.leave_the_ground();
            self.heights.start(row, z);
        }
        if body.presence == Presence::Here {
            self.enrol(row, true);
        }
    }

    pub(super) fn set_presence(&mut self, row: Row, presence: Presence) {
        if self.is_here(row) != (presence == Presence::Here) {
            self.enrol(row, presence == Presence::Here);
        }
        self.bodies[row as usize].presence = presence;
        self.note_edit(row, true);
    }

    pub(super) fn set(&mut self, row: Row, settings: Settings, config: &Config) {
        let Body { profile: old, kind, .. } = *self.body(row);
        let new = self.profiles.acquire(kind, settings, config);
        self.note_edit(row, self.profiles[old].appearance != self.profiles[new].appearance);
        self.enrol(row, false);
        self.bodies[row as usize].profile = new;
        self.enrol(row, true);
        self.profiles.release(old);
    }

    /// For settings that differ only in what no pair depends on.
    pub(super) fn set_unread(&mut self, row: Row, settings: Settings, config: &Config) {
        let body = &mut self.bodies[row as usize];
        let old = std::mem::replace(&mut body.profile, self.profiles.acquire(body.kind, settings, config));
        self.profiles.release(old);
    }

    pub(super) fn note_edit(&mut self, row: Row, matters_to_view: bool) {
        self.edited.insert(row);
        self.sight_changed.insert(row);
        if matters_to_view {
            self.view_changed.insert(row);
        }
    }

    /// Adds an entity to the census, its pack and its team, or takes it out of them.
    fn enrol(&mut self, row: Row, joins: bool) {
        let profile = &self.profiles[self.bodies[row as usize].profile];
        let count = &mut self.census[profile.kind as usize];
        *count = if joins { *count + 1 } else { *count - 1 };
        if profile.is_trigger {
            self.triggers = if joins { self.triggers + 1 } else { self.triggers - 1 };
        }
        self.all_pairs.set(row, joins && profile.paces.has(Pace::AllPairs));
        self.askers.set(row, joins && profile.ask_host);
        if profile.size > 0.0 {
            set_member(&mut self.sized, (profile.size.to_bits(), row), joins);
        }
        if profile.team != 0 {
            set_member(&mut self.teams, (profile.team, row), joins);
        }
        if profile.chase
            && let Some(pack) = profile.pack
        {
            set_member(&mut self.packs, (pack, row), joins);
        }
    }

    /// The rows that have a body, if only until the end of this tick.
    pub fn taken(&self) -> impl Iterator<Item = Row> + Clone {
        (0..self.rows()).filter(|&row| self.body(row).presence != Presence::Vacant)
    }

    pub fn is_taken(&self, row: Row) -> bool {
        row < self.rows() && self.body(row).presence != Presence::Vacant
    }

    /// Gives an entity its id and seniority in another engine.
    pub(super) fn rename(&mut self, row: Row, id: EntityId, serial: u64) {
        let body = &mut self.bodies[row as usize];
        body.slot = id.slot;
        body.version = id.version;
        body.serial = serial;
    }

    /// Whether so many more can be given a row in this tick.
    pub(super) fn has_room(&self, more: usize) -> bool {
        self.bodies.len() - self.free.ready.len() + more <= MAX_ROWS
    }

    /// Makes now the new before, and frees the rows that were left.
    pub(super) fn end_tick(&mut self, now: Time, tick_rate: f64) {
        for row in self.edited.iter() {
            let body = &mut self.bodies[row as usize];
            body.is_new = false;
            if body.presence != Presence::Here {
                body.presence = Presence::Vacant;
                self.profiles.release(body.profile);
                self.headings.take(row);
                self.free.put(row, now, tick_rate);
            }
        }
        self.places.end_tick();
        self.heights.end_tick();
        self.turned.clear();
        self.edited.clear();
        self.newcomers.clear();
        self.view_changed.clear();
        self.sight_changed.clear();
    }
}

fn set_member<T: Ord>(set: &mut BTreeSet<T>, member: T, is_in: bool) {
    if is_in {
        set.insert(member);
    } else {
        set.remove(&member);
    }
}
