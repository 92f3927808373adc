//! Settings, stored once for all the entities that share them.

use std::ops::{Deref, Index};

use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::event::EntityKind;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub kind: EntityKind,
    pub speed: f32,
    pub looped: bool,
    pub layers: u64,
    pub hidden: bool,
    pub visible_from: f32,
    pub stealth: f32,
    pub faction: u8,
    pub sees: Option<u64>,
    pub view_radius: Option<f32>,
    pub radius: f32,
    pub lose_radius: f32,
    pub near_radius: f32,
    pub fov: f32,
    pub memory: Option<f64>,
    pub grace: f64,
    pub true_sight: bool,
    pub ignores: u64,
    pub hunts: u64,
    pub chase: bool,
    pub leash: f32,
    pub reach: f32,
    pub help_radius: f32,
    pub pack: Option<u64>,
}

impl Settings {
    pub fn defaults(kind: EntityKind) -> Self {
        Self {
            kind,
            speed: 5.0,
            looped: false,
            layers: 1,
            hidden: false,
            visible_from: 0.0,
            stealth: 0.0,
            faction: 0,
            sees: None,
            view_radius: None,
            radius: 10.0,
            lose_radius: 0.0,
            near_radius: 0.0,
            fov: 360.0,
            memory: None,
            grace: 0.0,
            true_sight: false,
            ignores: 0,
            hunts: 0,
            chase: false,
            leash: 40.0,
            reach: 1.0,
            help_radius: 0.0,
            pack: None,
        }
    }

    /// Destructures without `..`, so that a new field cannot be forgotten here.
    fn key(&self) -> Key {
        let Self {
            kind,
            speed,
            looped,
            layers,
            hidden,
            visible_from,
            stealth,
            faction,
            sees,
            view_radius,
            radius,
            lose_radius,
            near_radius,
            fov,
            memory,
            grace,
            true_sight,
            ignores,
            hunts,
            chase,
            leash,
            reach,
            help_radius,
            pack,
        } = *self;
        let lengths =
            [speed, visible_from, stealth, radius, lose_radius, near_radius, fov, leash, reach, help_radius];
        (
            (kind, faction, [looped, hidden, true_sight, chase]),
            (lengths.map(f32::to_bits), view_radius.map(f32::to_bits)),
            ([layers, ignores, hunts, grace.to_bits()], [sees, pack, memory.map(f64::to_bits)]),
        )
    }
}

type Key = ((EntityKind, u8, [bool; 4]), ([u32; 10], Option<u32>), ([u64; 4], [Option<u64>; 3]));

/// Settings, and what the rules derive from them.
pub(crate) struct Profile {
    pub settings: Settings,
    /// The layers it sees.
    pub looks_at: u64,
    /// The layers it can be seen on: none while hidden.
    pub shows_on: u64,
    /// How far a spotted subject stays sensed.
    pub outer_radius: f32,
    pub memory_ticks: u64,
    pub grace_ticks: u64,
    /// Sine and cosine of half the cone, unless it is a full circle.
    pub half_cone: Option<(f64, f64)>,
    users: u32,
}

impl Deref for Profile {
    type Target = Settings;

    #[inline(always)]
    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl Profile {
    #[inline(always)]
    pub fn can_see(&self, subject: &Self) -> bool {
        self.looks_at & subject.shows_on != 0
    }

    #[inline(always)]
    pub fn watches_for(&self, subject: &Self) -> bool {
        match subject.kind {
            EntityKind::Player => self.ignores >> subject.faction & 1 == 0,
            EntityKind::Monster => self.hunts >> subject.faction & 1 == 1,
            EntityKind::Object => false,
        }
    }
}

pub(crate) type ProfileId = u32;

#[derive(Default)]
pub(crate) struct Profiles {
    all: Vec<Profile>,
    by_key: FxHashMap<Key, ProfileId>,
    free: Vec<ProfileId>,
}

impl Index<ProfileId> for Profiles {
    type Output = Profile;

    #[inline(always)]
    fn index(&self, id: ProfileId) -> &Profile {
        &self.all[id as usize]
    }
}

impl Profiles {
    pub fn acquire(&mut self, settings: Settings, config: &Config) -> ProfileId {
        let id = *self.by_key.entry(settings.key()).or_insert_with(|| {
            let unset_memory = if settings.chase { u64::MAX } else { 0 };
            let profile = Profile {
                settings,
                looks_at: settings.sees.unwrap_or(settings.layers),
                shows_on: if settings.hidden { 0 } else { settings.layers },
                outer_radius: settings.radius.max(settings.lose_radius),
                memory_ticks: settings.memory.map_or(unset_memory, |seconds| config.ticks(seconds)),
                grace_ticks: config.ticks(settings.grace),
                half_cone: (settings.fov < 360.0)
                    .then(|| libm::sincos((f64::from(settings.fov) / 2.0).to_radians())),
                users: 0,
            };
            match self.free.pop() {
                Some(id) => {
                    self.all[id as usize] = profile;
                    id
                }
                None => {
                    self.all.push(profile);
                    self.all.len() as ProfileId - 1
                }
            }
        });
        self.retain(id);
        id
    }

    pub fn retain(&mut self, id: ProfileId) {
        self.all[id as usize].users += 1;
    }

    pub fn release(&mut self, id: ProfileId) {
        let profile = &mut self.all[id as usize];
        profile.users -= 1;
        if profile.users == 0 {
            self.by_key.remove(&profile.key());
            self.free.push(id);
        }
    }
}
