//! Settings, stored once for all the entities of a map that share them.

use std::hash::BuildHasher;
use std::ops::{Deref, Index};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::event::EntityKind;
use crate::fault::Fault;
use crate::ids::Time;
use crate::settings::{Config, Pace, Paces, Settings, ticks};

/// All that view reads of an entity's settings. An edit that leaves it alone costs view nothing.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Appearance {
    /// The layers it sees.
    pub looks_at: u64,
    pub layers: u64,
    pub requires: u64,
    pub hidden: bool,
    pub true_sight: bool,
    pub priority: u8,
    pub visible_from: f32,
    pub visible_within: f32,
    pub view_radius: Option<f32>,
    pub view_limit: Option<u32>,
    pub create_limit: Option<u32>,
    pub update_limit: Option<u32>,
    pub team: u32,
}

impl Appearance {
    /// The layers it can be seen on.
    #[inline(always)]
    pub fn shows_on(&self) -> u64 {
        if self.hidden { 0 } else { self.layers }
    }
}

/// Settings, and what the rules derive from them.
#[repr(C)] // What every pair reads comes first.
pub(crate) struct Profile {
    pub appearance: Appearance,
    pub kind: EntityKind,
    pub is_trigger: bool,
    pub memory_ticks: Time,
    pub grace_ticks: Time,
    pub notice_ticks: Time,
    pub answer_ticks: Time,
    pub pause_ticks: Time,
    pub patience_ticks: Time,
    pub leash_ticks: Time,
    /// Each None if the setting is off, or the monster is no chaser.
    pub search_ticks: Option<Time>,
    pub help_ticks: Option<Time>,
    /// Sine and cosine of half the cone, unless it is a full circle.
    pub half_cone: Option<(f64, f64)>,
    pub paces: Paces,
    pub settings: Settings,
    pub users: u32,
}

impl Deref for Profile {
    type Target = Settings;

    #[inline(always)]
    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl Profile {
    /// Whether it sees nothing by itself, and nobody sees it. Its place then bears on nothing.
    pub fn is_spectator(&self) -> bool {
        self.appearance.hidden && self.appearance.view_radius == Some(0.0)
    }
    fn new(kind: EntityKind, settings: Settings, &Config { tick_rate, planted, .. }: &Config) -> Self {
        let mut paces = settings.paces();
        if planted.is(Fault::AllPairs) && (settings.fov < 360.0 || settings.stealth > 0.0) {
            paces = Paces::default().with(Pace::AllPairs);
        }
        let unset_memory = if settings.chase { f64::INFINITY } else { 0.0 };
        let of_chaser = |seconds: f64| (settings.chase && seconds > 0.0).then(|| ticks(seconds, tick_rate));
        Self {
            appearance: Appearance {
                looks_at: settings.sees.unwrap_or(settings.layers).0,
                layers: settings.layers.0,
                requires: settings.requires.0,
                hidden: settings.hidden,
                true_sight: settings.true_sight,
                visible_within: settings.visible_within,
                priority: settings.priority,
                visible_from: settings.visible_from,
                view_radius: settings.view_radius,
                view_limit: settings.view_limit,
                create_limit: settings.create_limit,
                update_limit: settings.update_limit,
                team: settings.team,
            },
            is_trigger: kind == EntityKind::Object
                && (settings.trigger_radius > 0.0 || !settings.trigger_polygon.is_empty()),
            notice_ticks: ticks(settings.notice_time, tick_rate),
            answer_ticks: ticks(settings.ask_every, tick_rate).max(1),
            memory_ticks: of_chaser(settings.search)
                .unwrap_or(ticks(settings.memory.unwrap_or(unset_memory), tick_rate)),
            pause_ticks: ticks(settings.pause, tick_rate),
            search_ticks: of_chaser(settings.search),
            patience_ticks: ticks(settings.patience, tick_rate),
            leash_ticks: ticks(settings.leash_time, tick_rate),
            help_ticks: of_chaser(settings.help_every),
            grace_ticks: ticks(settings.grace, tick_rate),
            half_cone: (settings.fov < 360.0)
                .then(|| libm::sincos((f64::from(settings.fov) / 2.0).to_radians())),
            paces,
            users: 0,
            kind,
            settings,
        }
    }

    /// How far it keeps a subject that it spots within `radius`.
    #[inline(always)]
    pub fn keeps_within(&self, radius: f32) -> f32 {
        radius.max(self.lose_radius.unwrap_or(radius + radius / 10.0))
    }

    #[inline(always)]
    pub fn is_host_moved(&self) -> bool {
        self.chase & self.host_moves
    }

    /// Whether it has sight pairs as an observer.
    #[inline(always)]
    pub fn watches(&self) -> bool {
        (self.kind == EntityKind::Monster) | self.is_trigger
    }
}

pub(crate) type ProfileId = u32;

#[derive(Default)]
pub(crate) struct Profiles {
    all: Vec<Profile>,
    by_hash: FxHashMap<u64, SmallVec<[ProfileId; 1]>>,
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
    pub fn in_use(&self) -> impl Iterator<Item = &Profile> + Clone {
        self.all.iter().filter(|profile| profile.users > 0)
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub(super) fn acquire(&mut self, kind: EntityKind, settings: Settings, config: &Config) -> ProfileId {
        let hash = FxBuildHasher.hash_one((kind, &settings));
        let same = |&id: &ProfileId| self[id].kind == kind && self[id].settings == settings;
        let id =
            self.by_hash.get(&hash).and_then(|ids| ids.iter().copied().find(same)).unwrap_or_else(|| {
                let id = self.free.pop().unwrap_or(self.all.len() as ProfileId);
                crate::store::put(&mut self.all, id as usize, Profile::new(kind, settings, config));
                self.by_hash.entry(hash).or_default().push(id);
                id
            });
        self.share(id)
    }

    /// Adds a user to one that has some.
    pub(super) fn share(&mut self, id: ProfileId) -> ProfileId {
        self.all[id as usize].users += 1;
        id
    }

    pub(super) fn release(&mut self, id: ProfileId) {
        let profile = &mut self.all[id as usize];
        debug_assert!(profile.users > 0, "a profile is released once for each user");
        profile.users -= 1;
        if profile.users == 0 {
            let hash = FxBuildHasher.hash_one((profile.kind, &profile.settings));
            let sharers = self.by_hash.entry(hash).or_default();
            sharers.retain(|other| *other != id);
            if sharers.is_empty() {
                self.by_hash.remove(&hash);
            }
            self.free.push(id);
        }
    }
}
