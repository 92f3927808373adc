//! The settings of an entity.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Domain::{Coordinate, Flag, Length, Points, Reach, Seconds, Set, UpTo, Waypoints, Whole};
use super::pace::Pace::{Evades, Plain, Shapes, Unread};
use super::value::{Factions, Layers, Own, Stored};
use super::{Setting, Value, index_of, settings};
use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityKind::{self, Monster, Object, Player};
use crate::geometry::{Goal, Point};
use crate::pose::IntoPose;

/// Settings for a player, monster or object.
///
/// A def holds only what was named on it. Spawning takes the defaults for the rest, and
/// [`Engine::set`](crate::Engine::set) leaves the rest alone. Those calls check the values, and
/// refuse a setting that is not for the entity's kind.
///
/// Lengths are in map units, from 0 to 1,048,576, and their defaults in [metres](crate::MapDef::units_per_metre).
/// Layers are numbers from 0 to 63.
///
/// ```
/// use ninegrid::{EntityDef, Value};
///
/// let guard = EntityDef::new().radius(12.0).fov(90.0).chase(true);
/// let north_guard = guard.clone().facing(90.0).tag(7);
/// assert_eq!(north_guard.get("radius"), Some(&Value::Number(12.0)));
///
/// let leaves_its_pack = EntityDef::new().with("pack", Value::Unset)?;
/// # Ok::<(), ninegrid::Error>(())
/// ```
#[derive(Clone, Default, PartialEq)]
#[must_use]
pub struct EntityDef {
    /// In order of their index in the table.
    named: SmallVec<[(usize, Value); 3]>,
}

const ANY: &[EntityKind] = &[Player, Monster, Object];
const PLAYERS: &[EntityKind] = &[Player];
const MONSTERS: &[EntityKind] = &[Monster];
const OBJECTS: &[EntityKind] = &[Object];
const WATCHERS: &[EntityKind] = &[Monster, Object];

settings! {
    EntityDef, Settings;

    /// The host's own number for the entity, carried by its events. Fixed at spawn. Default 0.
    tag(u64): Own<u64> = Own(None), Whole(u64::MAX), ANY, Plain;
    /// Its height. Default 0; on a map with ground, that of the nearest floor.
    z(f32): Own<f32> = Own(None), Coordinate, ANY, Unread;
    /// Where it looks, in degrees: 0 is along the first axis of the ground, and 90 along the second. Walking sets
    /// it. Default 0.
    facing(f32): Own<f32> = Own(None), Coordinate, ANY, Unread;
    /// The radius of its body, which keeps out of walls, and counts in `reach`, `spacing` and the area queries.
    /// Default 0.
    size(f32): f32 = 0.0, Length, ANY, Plain;
    /// Walking speed in units a second. Default 5.
    speed(f32): f32 = 5.0, Length, ANY, Unread;
    /// Seconds for which it stands at each waypoint, and between strolls. Default 0.
    pause(f64): f64 = 0.0, Seconds, ANY, Unread;
    /// Waypoints to walk, each of two numbers or three, in place of any wander. An empty path stops it.
    /// Default none.
    path: Own<Arc<[Goal]>> = Own(None), Waypoints, ANY, Unread;
    /// Whether a path goes on from its last waypoint to its first. Default off.
    looped as "loop"(bool): bool = false, Flag, ANY, Unread;
    /// Strolls between points within this distance of where the entity now stands, and drops
    /// any path. 0 stops it. Default 0.
    wander(f32): Own<f32> = Own(None), Length, ANY, Unread;
    /// The layers it is on. Default: layer 0.
    layers(impl IntoIterator<Item = u8> => Value::set): Layers = Layers(1), Set(63), ANY, Plain;
    /// Layers that an observer must all see, besides one of those it is on. Default none.
    requires(impl IntoIterator<Item = u8> => Value::set): Layers = Layers(0), Set(63), ANY, Plain;
    /// Whether nobody can see or spot it. Default off.
    hidden(bool): bool = false, Flag, ANY, Plain;
    /// Above 0, makes it visible to players within this distance too. Default 0.
    visible_from(f32): f32 = 0.0, Length, ANY, Plain;
    /// Above 0, players without true sight see it only within this distance. Default 0.
    visible_within(f32): f32 = 0.0, Length, ANY, Plain;
    /// Its level, from 0 to 65,535, for `radius_per_level`. Default 0.
    level(u16): u16 = 0, Whole(65_535), ANY, Plain;
    /// From 0 to 1: the share of a monster's radius that it evades. Default 0.
    stealth(f32): f32 = 0.0, UpTo(1.0), ANY, Evades;
    /// Its faction, from 0 to 65,535, for `ignores`, `hunts` and calls for help. Default 0.
    faction(u16): u16 = 0, Whole(65_535), ANY, Plain;
    /// The layers that it, or its trigger, sees. Default: those it is on.
    sees(impl IntoIterator<Item = u8> => Value::set): Option<Layers> = None, Set(63), ANY, Plain;
    /// How far it sees, on a map with zones too; with 0, nothing. A monster or object that has one sees for its `team`.
    /// Default: a player sees as the map's `view` says, and any other not at all.
    view_radius(f32): Option<f32> = None, Length, ANY, Plain;
    /// Its team; 0 is none. A player also knows its team's members on its map, and whatever they see. Default 0.
    team(u32): u32 = 0, Whole(u32::MAX as u64), ANY, Plain;
    /// Players: the most creates that its client gets in a tick; 0 for no limit. Default: the map's.
    create_limit(u32): Option<u32> = None, Whole(u32::MAX as u64), PLAYERS, Plain;
    /// Players: the most updates that its client gets in a tick; 0 for no limit. Default: the map's.
    update_limit(u32): Option<u32> = None, Whole(u32::MAX as u64), PLAYERS, Plain;
    /// Players: the most entities its client knows; 0 for no limit. Default: the map's.
    view_limit(u32): Option<u32> = None, Whole(u32::MAX as u64), PLAYERS, Plain;
    /// From 0 to 255. Under a limit, a higher one is kept and created before any lower, and updated more often.
    /// Default 0.
    priority(u8): u8 = 0, Whole(255), ANY, Plain;
    /// Monsters: how far it spots. Default 10.
    radius(f32): f32 = 10.0, Length, MONSTERS, Plain;
    /// Monsters: above 0, what its radius gains for each level that a subject is below it, and loses
    /// for each above. Default 0.
    radius_per_level(f32): f32 = 0.0, Length, MONSTERS, Shapes;
    /// Monsters: the least radius that levels leave. Default 0.
    min_radius(f32): f32 = 0.0, Length, MONSTERS, Shapes;
    /// Monsters: the most radius that levels give. Default: twice its `radius`.
    max_radius(f32): Option<f32> = None, Length, MONSTERS, Shapes;
    /// Monsters and triggers: how far above or below it a subject may be. Default: any height.
    vertical(f32): Option<f32> = None, Length, WATCHERS, Shapes;
    /// Monsters and triggers: whether its radii leave height out, so that only `vertical` bounds that. Default off.
    column(bool): bool = false, Flag, WATCHERS, Shapes;
    /// Monsters: how far it keeps what it has spotted, if that is more than `radius`. Default: a tenth more than
    /// its radius for that subject.
    lose_radius(f32): Option<f32> = None, Length, MONSTERS, Plain;
    /// Monsters: within this, neither cone nor stealth helps the subject. Default 0.
    near_radius(f32): f32 = 0.0, Length, MONSTERS, Shapes;
    /// Monsters: the width of its view cone, from 0 to 360 degrees. Default 360.
    fov(f32): f32 = 360.0, UpTo(360.0), MONSTERS, Shapes;

    /// Monsters: seconds for which it keeps a subject it no longer senses; may be infinite.
    /// Default 0, or unlimited for a chaser.
    memory(f64): Option<f64> = None, Seconds, MONSTERS, Plain;
    /// Monsters: seconds after its spawn in which it spots nobody by sight. Default 0.
    grace(f64): f64 = 0.0, Seconds, MONSTERS, Plain;
    /// Monsters: the most subjects that it has spotted or suspects; 0 for no limit. Default: the map's.
    sight_limit(u32): Option<u32> = None, Whole(u32::MAX as u64), MONSTERS, Plain;
    /// Monsters: seconds for which it only suspects what it sees, before it spots it. Default 0.
    notice_time(f64): f64 = 0.0, Seconds, MONSTERS, Plain;
    /// Monsters: whether a host that embeds the engine is asked if its line of sight is clear. Default off.
    ask_host(bool): bool = false, Flag, MONSTERS, Plain;
    /// Monsters: seconds for which the host's answer is kept, while neither moves by over a metre. Default 0: it is
    /// asked in every tick.
    ask_every(f64): f64 = 0.0, Seconds, MONSTERS, Plain;
    /// Whether a monster sees through `stealth`, and whoever has a view through `visible_within`. Default off.
    true_sight(bool): bool = false, Flag, ANY, Plain;
    /// Monsters and triggers: factions of players that it does not watch for. Default none.
    ignores(impl IntoIterator<Item = u16> => Value::set): Factions = Factions::default(), Set(65_535), WATCHERS, Plain;
    /// Monsters and triggers: factions of other monsters that it watches for. Default none.
    hunts(impl IntoIterator<Item = u16> => Value::set): Factions = Factions::default(), Set(65_535), WATCHERS, Plain;
    /// Objects: above 0, makes it a trigger that reports who is within this distance: a sphere, or with
    /// `vertical` a cylinder. Default 0.
    trigger_radius(f32): f32 = 0.0, Length, OBJECTS, Shapes;
    /// Objects: three or more corners, relative to its place, make it a trigger of that shape. Default none.
    trigger_polygon(impl IntoIterator<Item = [f32; 2]> => Value::points): Arc<[Point]> = Arc::default(), Points, OBJECTS, Shapes;
    /// Triggers: how far outside its shape a subject goes before it has left. Default 0.
    trigger_margin(f32): f32 = 0.0, Length, OBJECTS, Shapes;
    /// Monsters: whether the engine has it chase what it spots. Default off: it only reports.
    chase(bool): bool = false, Flag, MONSTERS, Plain;
    /// Chasers: how far from where a fight began it gives up; may be infinite. No monster flees further. Default 40.
    leash(f32): f32 = 40.0, Reach, MONSTERS, Plain;
    /// Chasers: the gap between its body and its target's, in space, at which it stops. Default 1.
    reach(f32): f32 = 1.0, Length, MONSTERS, Plain;
    /// Chasers: it backs off from a target whose body is nearer than this, where it can. Default 0.
    min_reach(f32): f32 = 0.0, Length, MONSTERS, Plain;
    /// Chasers: whether it goes on spotting others while it has a target. Default off.
    watches_in_fight(bool): bool = false, Flag, MONSTERS, Plain;
    /// Chasers: how far it calls idle chasers of its faction. Default 0: it calls none.
    help_radius(f32): f32 = 0.0, Length, MONSTERS, Plain;
    /// Chasers: above 0, seconds after which it calls for help again while it fights. Default 0.
    help_every(f64): f64 = 0.0, Seconds, MONSTERS, Plain;
    /// Monsters: its speed for chasing, going home, fleeing and catching up with a leader. Default: its `speed`.
    chase_speed(f32): Option<f32> = None, Length, MONSTERS, Unread;
    /// Chasers: above 0, the gap that the bodies of those of one target keep at rest. Default 0.
    spacing(f32): f32 = 0.0, Length, MONSTERS, Plain;
    /// Chasers: seconds for which it waits when it has no route to anyone that it has spotted. Above 0, it also
    /// follows a route that leaves its leash. A follower waits as long for a route to its place. Default 3.
    patience(f64): f64 = 3.0, Seconds, MONSTERS, Plain;
    /// Chasers: seconds after which it gives up on a target that stays beyond its leash, out of its reach, and
    /// does not provoke it; may be infinite. Default 5.
    leash_time(f64): f64 = 5.0, Seconds, MONSTERS, Plain;
    /// Chasers: how many times its target's threat another must pass to become the target. Default 1.1.
    threat_switch(f32): f32 = 1.1, Length, MONSTERS, Plain;
    /// Chasers: whether the host moves it, while the engine only runs its fight. Default off.
    host_moves(bool): bool = false, Flag, MONSTERS, Plain;
    /// Chasers: whether each provocation in a fight centres its leash where it stands. Default off.
    leash_renews(bool): bool = false, Flag, MONSTERS, Plain;
    /// Chasers: above 0, seconds for which it searches where it last sensed its target, in place of
    /// `memory`, or where it heard a noise. Default 0.
    search(f64): f64 = 0.0, Seconds, MONSTERS, Plain;
    /// Monsters: whether it hears noises. Default off.
    hears(bool): bool = false, Flag, MONSTERS, Plain;
    /// Chasers: those of one pack on one map fight together. Default none.
    pack(u64): Option<u64> = None, Whole(u64::MAX), MONSTERS, Plain;
}

impl EntityDef {
    /// A def that names nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Walks these waypoints, starting now, and drops any wander. An empty path stops it.
    /// Default none.
    pub fn path<const N: usize>(self, waypoints: impl IntoIterator<Item: IntoPose<N>>) -> Self {
        let goals: Arc<[Goal]> = waypoints.into_iter().map(|it| it.into_pose().into()).collect();
        self.name(Index::path as usize, goals.to_value())
    }

    /// Names any [setting](Self::SETTINGS) by its key. As with the builders, the value is checked
    /// when the def is used.
    ///
    /// # Errors
    /// `InvalidValue` if there is no such setting.
    pub fn with(self, key: &str, value: impl Into<Value>) -> Result<Self> {
        Ok(self.name(index_of(Self::SETTINGS, key)?, value.into()))
    }

    /// The value of a setting, if the def names it.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.settings().find(|(setting, _)| setting.key == key).map(|(_, value)| value)
    }

    /// The settings that the def names, with their values.
    pub fn settings(&self) -> impl Iterator<Item = (&'static Setting, &Value)> {
        self.named.iter().map(|(index, value)| (&Self::SETTINGS[*index], value))
    }

    /// Checks every value, and that each setting is one for this kind of entity. Waypoints are
    /// checked against their map only when the def is used.
    ///
    /// # Errors
    /// `InvalidValue`, `Limit` or `WrongKind`, with the [setting](Error::setting) at fault.
    pub fn check(&self, kind: EntityKind) -> Result<()> {
        for (setting @ Setting { key, .. }, value) in self.settings() {
            if !setting.is_for(kind) {
                let message = format!("{key} is not a setting of {kind}s");
                return Err(Error::new(ErrorKind::WrongKind, message).about(key));
            }
            setting.check(value)?;
        }
        if let (Some(path), Some(Value::Number(wander))) = (self.get("path"), self.get("wander"))
            && !<Arc<[Goal]>>::from_value(path).is_empty()
            && *wander > 0.0
        {
            return Err(Error::invalid("wander", "cannot be combined with a path; keep one of the two"));
        }
        if let Some(&Value::Number(switch)) = self.get("threat_switch")
            && switch < 1.0
        {
            return Err(Error::invalid(
                "threat_switch",
                format_args!("must be at least 1, not {}", switch as f32),
            ));
        }
        if let Some(Value::Points(corners)) = self.get("trigger_polygon")
            && matches!(corners.len(), 1 | 2)
        {
            return Err(Error::invalid(
                "trigger_polygon",
                format_args!("needs three corners or more, not {}", corners.len()),
            ));
        }
        Ok(())
    }

    /// `settings` with everything named here. The def must have been checked.
    pub(crate) fn over(&self, mut settings: Settings) -> Settings {
        for (index, value) in self.named.iter() {
            settings.set(*index, value);
        }
        settings
    }

    /// Whether it names a setting that bears on sight, view or a fight.
    pub(crate) fn bears_on_pairs(&self) -> bool {
        self.settings().any(|(setting, _)| setting.pace != Unread)
    }

    fn name(mut self, index: usize, value: Value) -> Self {
        match self.named.binary_search_by_key(&index, |&(index, _)| index) {
            Ok(found) => self.named[found].1 = value,
            Err(place) => self.named.insert(place, (index, value)),
        }
        self
    }
}

impl fmt::Debug for EntityDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("EntityDef");
        for (setting, value) in self.settings() {
            fields.field(setting.key, value);
        }
        fields.finish()
    }
}

impl Settings {
    /// On a map with this unit.
    pub fn defaults(units_per_metre: f32) -> Self {
        let mut defaults = Self::default();
        for length in [&mut defaults.speed, &mut defaults.radius, &mut defaults.leash, &mut defaults.reach] {
            *length *= units_per_metre;
        }
        defaults
    }
    /// Without what is one entity's own.
    pub fn shared(&self) -> Self {
        Self {
            tag: Own(None),
            z: Own(None),
            path: Own(None),
            wander: Own(None),
            facing: Own(None),
            ..self.clone()
        }
    }

    /// A def that names every setting of this kind of entity.
    pub fn def(&self, kind: EntityKind) -> EntityDef {
        let is_named = |(index, value): &(usize, Value)| {
            let setting = &EntityDef::SETTINGS[*index];
            setting.is_for(kind) && (setting.may_be_unset || *value != Value::Unset)
        };
        EntityDef { named: self.values().enumerate().filter(is_named).collect() }
    }
}
