//! One map in a save.

use super::row_set;
use crate::error::{Error, Result, ensure};
use crate::event::EntityKind;
use crate::ids::{Row, Time};
use crate::mirror::{Mirror, mirror};
use crate::settings::{MapSettings, ViewMode};
use crate::state::data::Data;
use crate::state::families::Mount;
use crate::state::{
    Answer, DUE, Directives, Entry, Fights, Hold, KNOWN, Map, Shun, Sighting, Unsent, Walkers, World,
    subject_of,
};
use crate::stored;

mirror! {
    enum Sighting { Spotted(since), Suspected(due), Inside }
    struct Answer { is_clear, given, ends }
    struct Mount { parent, offset }
}

impl Map {
    /// `now` is the time of its coming tick.
    pub(super) fn store(&self, now: Time) -> stored::Map {
        let (sight_walls, walking_walls) = self.terrain.store();
        let Directives { nudged, blind, shunned, answers, threat, resent, provoked: _, reforced: _ } =
            &self.directives;
        // A map that no tick visits keeps what has run out.
        let mut blind = Vec::from_iter(blind.iter().map(|(&row, ticks)| (row, ticks.start, ticks.end)));
        blind.retain(|&(row, _, end)| end > now && self.entities.is_taken(row));
        blind.sort_unstable();
        let mut answers = answers.store();
        answers.retain(|(pair, answer)| now - answer.given < self.entities.profile(pair.0).answer_ticks);
        let mut former = Vec::from_iter(self.families.former.iter().map(|(&child, &parent)| (child, parent)));
        former.sort_unstable();
        let mut holds =
            Vec::from_iter(self.holds.by_row.iter().map(|(&row, hold)| (row, hold.until, hold.is_stun)));
        holds.sort_unstable();
        let mut spent = Vec::from_iter((0..).zip(self.advances.spent.iter().copied()));
        spent.retain(|(_, until)| until.is_finite());
        stored::Map {
            version: self.version,
            serial: self.serial,
            clock: self.clock,
            removed: self.removed,
            settings: self.def.store(),
            ground: self.terrain.ground().map(|ground| ground.fingerprint()),
            sight_walls,
            walking_walls,
            gates: self.terrain.store_gates(),
            entities: self.store_entities(),
            views: self.store_views(),
            sightings: self.sightings.store(),
            overloaded: false,
            nudged: nudged.store(),
            blind,
            shunned: shunned.iter().map(|(&pair, shun)| (pair, shun.walls)).collect(),
            searched: shunned.iter().filter_map(|(&pair, shun)| Some((pair, shun.searched?))).collect(),
            threat: threat.store(),
            answers,
            mounts: self.families.mounts().map(|(child, mount)| (child, mount.store())).collect(),
            parted: former.iter().filter_map(|&(child, parent)| Some((parent?, child))).collect(),
            mounted: former.iter().filter(|(_, parent)| parent.is_none()).map(|&(child, _)| child).collect(),
            resent: resent.iter().collect(),
            holds,
            spent,
            cut_short: self.advances.cut_short.iter().collect(),
            data: self.data.store(self.entities.taken(), Some),
            walkers: self.walkers.store(),
            fights: self.fights.store(),
        }
    }

    /// `now` is the time of its coming tick.
    pub(super) fn load(stored: stored::Map, world: &World, now: Time) -> Result<Box<Self>> {
        let def = MapSettings::load(stored.settings)?;
        let config = &world.config;
        let ground = stored.ground.map(|fingerprint| world.find_ground(fingerprint)).transpose()?;
        let mut map = Box::new(Self::new(def, ground, config).map_err(Error::damaged_save)?);
        map.version = stored.version;
        map.serial = stored.serial;
        map.clock = stored.clock;
        map.removed = stored.removed;
        if stored.overloaded {
            map.def.view_limit.take_if(|limit| *limit == 0);
        }
        map.terrain.load(stored.sight_walls, stored.walking_walls)?;
        map.terrain.load_gates(stored.gates)?;
        map.load_entities(stored.entities, config)?;
        map.load_views(stored.views, config.frames)?;
        let former = stored.parted.into_iter().map(|(parent, child)| (child, Some(parent)));
        map.load_families(
            Mirror::load(stored.mounts),
            former.chain(stored.mounted.into_iter().map(|child| (child, None))).collect(),
        )?;
        map.sightings = Mirror::load(stored.sightings);
        let searched = rustc_hash::FxHashMap::from_iter(stored.searched);
        map.directives = Directives {
            nudged: Mirror::load(stored.nudged),
            blind: stored.blind.into_iter().map(|(row, start, end)| (row, start..end)).collect(),
            shunned: stored
                .shunned
                .into_iter()
                .map(|(pair, walls)| (pair, Shun { walls, searched: searched.get(&pair).copied() }))
                .collect(),
            threat: Mirror::load(stored.threat),
            answers: Mirror::load(stored.answers),
            resent: row_set(&stored.resent, |row| map.is_player(row), "the resends")?,
            ..Directives::default()
        };
        map.walkers = Walkers::load(stored.walkers, &map.entities, now)?;
        map.fights = Fights::load(stored.fights, &map.entities, &map.walkers)?;
        for (row, until, is_stun) in stored.holds {
            ensure(map.entities.is_taken(row), "the holds")?;
            map.holds.set(row, Some(Hold { until, is_stun }));
        }
        for (row, until) in stored.spent {
            ensure(map.entities.is_taken(row) && until.is_finite(), "the advances")?;
            map.advances.spend(row, until);
        }
        map.advances.cut_short =
            row_set(&stored.cut_short, |row| map.entities.is_taken(row), "the advances")?;
        Data::check(&stored.data, |row| map.entities.is_taken(row))?;
        map.data.load(stored.data, |row| row);
        map.check_loaded(now)?;
        for row in 0..map.entities.rows() {
            if map.entities.is_here(row) {
                map.review_driven(row);
            }
        }
        Ok(map)
    }

    fn is_player(&self, row: Row) -> bool {
        self.entities.is_taken(row) && self.entities.body(row).kind == EntityKind::Player
    }

    fn store_views(&self) -> Vec<stored::View> {
        let view_of = |viewer| {
            let entries = self.known.entries(viewer);
            let owed = entries
                .iter()
                .filter(|&entry| entry & DUE != 0)
                .map(|&it| (subject_of(it), (it & DUE) as u8));
            let chunk = self.known.chunk_of(viewer);
            let unsent = chunk.unsent.get(viewer).into_iter().flatten();
            stored::View {
                viewer,
                knows: entries.iter().copied().map(subject_of).collect(),
                owed: owed.collect(),
                waiting: chunk.waiting.get(viewer).cloned().unwrap_or_default(),
                lingering: chunk.lingering.get(viewer).cloned().unwrap_or_default(),
                unsent: unsent.map(|it| (it.subject, it.has_walked, it.has_teleported)).collect(),
            }
        };
        let players = (0..self.entities.rows()).filter(|&row| self.is_player(row));
        players.map(view_of).filter(|view| !view.knows.is_empty()).collect()
    }

    fn load_views(&mut self, mut views: Vec<stored::View>, has_frames: bool) -> Result<()> {
        for row in 0..self.entities.rows() {
            if self.is_player(row) {
                self.known.make_room(row);
            }
        }
        views.sort_unstable_by_key(|view| view.viewer);
        ensure(views.is_sorted_by(|a, b| a.viewer < b.viewer), "the views")?;
        for stored::View { viewer, knows, owed, waiting, lingering, unsent } in views {
            ensure(
                self.def.view != ViewMode::Off
                    && self.is_player(viewer)
                    && knows.is_sorted_by(|a, b| a < b)
                    && waiting.is_sorted_by(|a, b| a.0 < b.0)
                    && waiting.iter().all(|(row, _)| knows.binary_search(row).is_ok())
                    && lingering.is_sorted_by(|a, b| a.0 < b.0)
                    && lingering
                        .iter()
                        .all(|(row, _)| self.def.view_walls && knows.binary_search(row).is_ok())
                    && unsent.is_sorted_by(|a, b| a.0 < b.0)
                    && unsent.iter().all(|(row, ..)| knows.binary_search(row).is_ok())
                    && owed.iter().all(|&(_, due_in)| Entry::from(due_in) <= DUE)
                    && knows.iter().all(|&row| row != viewer && self.entities.is_taken(row)),
                "the views",
            )?;
            let due_in = |row| owed.binary_search_by_key(&row, |it| it.0).map_or(0, |found| owed[found].1);
            self.known.load(
                viewer,
                &Vec::from_iter(knows.iter().map(|&row| row << 8 | KNOWN | Entry::from(due_in(row)))),
                waiting,
                lingering,
            );
            // Without frames nothing would keep them up.
            if has_frames && !unsent.is_empty() {
                let load =
                    |(subject, has_walked, has_teleported)| Unsent { subject, has_walked, has_teleported };
                *self.known.chunk_of(viewer).unsent.entry(viewer) = unsent.into_iter().map(load).collect();
            }
        }
        Ok(())
    }

    fn load_families(&mut self, mounts: Vec<(Row, Mount)>, former: Vec<(Row, Option<Row>)>) -> Result<()> {
        let is_taken = |row| self.entities.is_taken(row);
        let is_sound = mounts.is_sorted_by(|a, b| a.0 < b.0)
            && mounts.iter().all(|(child, mount)| is_taken(*child) && is_taken(mount.parent))
            && former.iter().all(|&(child, parent)| parent.is_none_or(is_taken) && is_taken(child));
        ensure(is_sound, "the attachments")?;
        for (child, mount) in mounts {
            self.families.link(&self.entities, child, mount);
        }
        self.families.former.extend(former);
        Ok(())
    }
}
