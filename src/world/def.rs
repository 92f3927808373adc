//! The settings of an entity, as a host gives them.

use std::sync::Arc;

use super::profile::Settings;
use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityKind::{self, Monster, Object, Player};
use crate::geometry::Point;
use crate::limits;

/// Settings for a player, monster or object.
///
/// A def holds only what was named on it. Spawning takes the defaults for the rest, and
/// [`Engine::set`](crate::Engine::set) leaves the rest alone. Those calls check the values, and
/// refuse a setting that is not for the entity's kind. Once named, `sees`, `view_radius`, `memory`
/// and `pack` keep a value of their own; to leave a pack, take a number that no other has.
///
/// Lengths are in map units, from 0 to 1,048,576. Layers and factions are numbers from 0 to 63.
///
/// ```
/// use ninegrid::EntityDef;
///
/// let guard = EntityDef::new().radius(12.0).fov(90.0).chase(true);
/// let north_guard = guard.clone().facing(90.0).tag(7);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct EntityDef {
    pub(crate) tag: Option<u64>,
    pub(crate) path: Option<Arc<[Point]>>,
    pub(crate) wander: Option<f32>,
    pub(crate) facing: Option<f32>,
    speed: Option<f32>,
    looped: Option<bool>,
    layers: Option<Numbers>,
    hidden: Option<bool>,
    visible_from: Option<f32>,
    stealth: Option<f32>,
    faction: Option<u8>,
    sees: Option<Numbers>,
    view_radius: Option<f32>,
    radius: Option<f32>,
    lose_radius: Option<f32>,
    near_radius: Option<f32>,
    fov: Option<f32>,
    memory: Option<f64>,
    grace: Option<f64>,
    true_sight: Option<bool>,
    ignores: Option<Numbers>,
    hunts: Option<Numbers>,
    chase: Option<bool>,
    leash: Option<f32>,
    reach: Option<f32>,
    help_radius: Option<f32>,
    pack: Option<u64>,
}

/// A set of layers or factions as bits, or the first number that is out of range.
type Numbers = std::result::Result<u64, u8>;

fn numbers(members: impl IntoIterator<Item = u8>) -> Numbers {
    members
        .into_iter()
        .try_fold(0, |set, member| if member < 64 { Ok(set | 1 << member) } else { Err(member) })
}

macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty $(=> $convert:ident)?,)*) => {$(
        $(#[$doc])*
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = Some($($convert)?($field));
            self
        }
    )*};
}

impl EntityDef {
    /// A def that names nothing.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// The host's own number for the entity, carried by its events. Fixed at spawn. Default 0.
        tag: u64,
        /// Walking speed in units a second. Default 5.
        speed: f32,
        /// Whether a path goes on from its last waypoint to its first. Default off.
        looped: bool,
        /// Strolls between points within this distance of where the entity now stands, and drops
        /// any path. 0 stops it.
        wander: f32,
        /// The layers it is on. Default `[0]`.
        layers: impl IntoIterator<Item = u8> => numbers,
        /// Whether nobody can see or spot it. Default off.
        hidden: bool,
        /// Above 0, makes it visible to players within this distance too. Default 0.
        visible_from: f32,
        /// From 0 to 1: the share of a monster's radius that it evades. Default 0.
        stealth: f32,
        /// Its faction, for `ignores`, `hunts` and calls for help. Default 0.
        faction: u8,
        /// Players and monsters: the layers it sees. Default: those it is on.
        sees: impl IntoIterator<Item = u8> => numbers,
        /// Players: how far it sees on a map with radius view. Default: the map's.
        view_radius: f32,
        /// Monsters: how far it spots. Default 10.
        radius: f32,
        /// Monsters: how far it keeps what it has spotted, if that is more than `radius`. Default 0.
        lose_radius: f32,
        /// Monsters: within this, neither cone nor stealth helps the subject. Default 0.
        near_radius: f32,
        /// Monsters: the width of its view cone, from 0 to 360 degrees. Default 360.
        fov: f32,
        /// Monsters: where it looks, in degrees; 0 is +x and 90 is +y. Walking sets it. Default 0.
        facing: f32,
        /// Monsters: seconds for which it keeps a subject it no longer senses; may be infinite.
        /// Default 0, or unlimited for a chaser.
        memory: f64,
        /// Monsters: seconds after its spawn in which it spots nobody by sight. Default 0.
        grace: f64,
        /// Monsters: whether it sees through stealth. Default off.
        true_sight: bool,
        /// Monsters: factions of players that it does not watch for. Default none.
        ignores: impl IntoIterator<Item = u8> => numbers,
        /// Monsters: factions of other monsters that it watches for. Default none.
        hunts: impl IntoIterator<Item = u8> => numbers,
        /// Monsters: whether the engine has it chase what it spots. Default off: it only reports.
        chase: bool,
        /// Chasers: how far from where a fight began it gives up. Default 40.
        leash: f32,
        /// Chasers: how near its target it stops. Default 1.
        reach: f32,
        /// Chasers: how far it calls idle chasers of its faction. Default 0: it calls none.
        help_radius: f32,
        /// Chasers: those with one pack number on one map fight together. Default none.
        pack: u64,
    }

    /// Walks these waypoints, starting now, and drops any wander. An empty path stops it.
    pub fn path<P: Into<[f32; 2]>>(mut self, waypoints: impl IntoIterator<Item = P>) -> Self {
        self.path = Some(waypoints.into_iter().map(Into::into).collect());
        self
    }

    /// Checks every value, and that each setting is one for this kind of entity. Waypoints are
    /// checked against their map only when the def is used.
    ///
    /// # Errors
    /// `InvalidValue`, `Limit` or `WrongKind`, with the [setting](Error::setting) at fault.
    pub fn check(&self, kind: EntityKind) -> Result<()> {
        const ANY: &[EntityKind] = &[Player, Monster, Object];
        const MONSTERS: &[EntityKind] = &[Monster];
        let length = |name, value: Option<f32>, kinds| (name, value.map(|v| limits::length(name, v)), kinds);
        let set = |name, value: Option<Numbers>, kinds| (name, value.map(|v| in_range(name, v)), kinds);
        let named = |name, is_named: bool| (name, is_named.then_some(Ok(())), MONSTERS);
        let findings = [
            length("speed", self.speed, ANY),
            length("wander", self.wander, ANY),
            length("visible_from", self.visible_from, ANY),
            length("view_radius", self.view_radius, &[Player]),
            length("radius", self.radius, MONSTERS),
            length("lose_radius", self.lose_radius, MONSTERS),
            length("near_radius", self.near_radius, MONSTERS),
            length("leash", self.leash, MONSTERS),
            length("reach", self.reach, MONSTERS),
            length("help_radius", self.help_radius, MONSTERS),
            set("layers", self.layers, ANY),
            set("faction", self.faction.map(|faction| numbers([faction])), ANY),
            set("sees", self.sees, &[Player, Monster]),
            set("ignores", self.ignores, MONSTERS),
            set("hunts", self.hunts, MONSTERS),
            ("stealth", self.stealth.map(|v| limits::up_to("stealth", v, 1.0)), ANY),
            ("fov", self.fov.map(|v| limits::up_to("fov", v, 360.0)), MONSTERS),
            ("facing", self.facing.map(|v| limits::point("facing", [v, 0.0])), MONSTERS),
            ("memory", self.memory.map(|v| seconds("memory", v)), MONSTERS),
            ("grace", self.grace.map(|v| seconds("grace", v)), MONSTERS),
            named("true_sight", self.true_sight.is_some()),
            named("chase", self.chase.is_some()),
            named("pack", self.pack.is_some()),
        ];
        for (name, finding, kinds) in findings {
            let Some(finding) = finding else { continue };
            if !kinds.contains(&kind) {
                return Err(Error::new(ErrorKind::WrongKind, format!("{name} is not a setting of {kind}s"))
                    .about(name));
            }
            finding?;
        }
        let waypoints = self.path.as_deref().unwrap_or_default();
        if !waypoints.is_empty() && self.wander.is_some_and(|radius| radius > 0.0) {
            return Err(Error::invalid("wander", "cannot be combined with a path; keep one of the two"));
        }
        waypoints.iter().try_for_each(|&waypoint| limits::point("path", waypoint))
    }

    /// `settings` with everything named here. The def must have been checked.
    pub(super) fn over(&self, mut settings: Settings) -> Settings {
        macro_rules! overlay {
            ($($plain:ident)*; $($optional:ident)*; $($set:ident)*) => {
                $(settings.$plain = self.$plain.unwrap_or(settings.$plain);)*
                $(settings.$optional = self.$optional.or(settings.$optional);)*
                $(settings.$set = self.$set.and_then(Numbers::ok).unwrap_or(settings.$set);)*
            };
        }
        overlay! {
            speed looped hidden visible_from stealth faction radius lose_radius near_radius fov
            grace true_sight chase leash reach help_radius;
            view_radius memory pack;
            layers ignores hunts
        }
        settings.sees = self.sees.and_then(Numbers::ok).or(settings.sees);
        settings
    }
}

fn in_range(setting: &'static str, set: Numbers) -> Result<()> {
    set.map(drop)
        .map_err(|number| Error::invalid(setting, format_args!("takes numbers from 0 to 63, not {number}")))
}

fn seconds(setting: &'static str, value: f64) -> Result<()> {
    if value >= 0.0 {
        return Ok(());
    }
    Err(Error::invalid(setting, format_args!("must be 0 or more seconds, not {value}")))
}
