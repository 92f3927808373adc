//! Settings, stored once for all the entities that share them.

use std::ops::{Deref, Index};

use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::event::EntityKind;

use crate::settings::Settings;

/// Settings, and what the rules derive from them.
pub(crate) struct Profile {
    pub settings: Settings,
    pub kind: EntityKind,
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
            EntityKind::Player => !self.ignores.has(subject.faction),
            EntityKind::Monster => self.hunts.has(subject.faction),
            EntityKind::Object => false,
        }
    }
}

pub(crate) type ProfileId = u32;

impl Eq for Settings {}

#[derive(Default)]
pub(crate) struct Profiles {
    all: Vec<Profile>,
    by_key: FxHashMap<(EntityKind, Settings), ProfileId>,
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
    pub fn acquire(&mut self, kind: EntityKind, mut settings: Settings, config: &Config) -> ProfileId {
        (settings.tag.0, settings.path.0, settings.wander.0, settings.facing.0) = (None, None, None, None);
        let id = *self.by_key.entry((kind, settings.clone())).or_insert_with(|| {
            let unset_memory = if settings.chase { u64::MAX } else { 0 };
            let profile = Profile {
                kind,
                looks_at: settings.sees.unwrap_or(settings.layers).0,
                shows_on: if settings.hidden { 0 } else { settings.layers.0 },
                outer_radius: settings.radius.max(settings.lose_radius),
                memory_ticks: settings.memory.map_or(unset_memory, |seconds| config.ticks(seconds)),
                grace_ticks: config.ticks(settings.grace),
                half_cone: (settings.fov < 360.0)
                    .then(|| libm::sincos((f64::from(settings.fov) / 2.0).to_radians())),
                users: 0,
                settings,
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
            self.by_key.remove(&(profile.kind, profile.settings.clone()));
            self.free.push(id);
        }
    }
}
