//! The lists behind a snapshot's queries, kept up from the events for hosts that ask for them.

use smallvec::SmallVec;

use crate::event::{AlertKind, EntityKind, Happening};
use crate::geometry::{Point, Square, floor};
use crate::ids::{Pair, Row};
use crate::settings::ViewMode;
use crate::state::{Map, Sighting};
use crate::store::{BitSet, Paged, recycle};

/// Sorted lists of rows, by key.
#[derive(Clone, Default)]
pub(super) struct Lists(Paged<SmallVec<[Row; 4]>>);

impl Lists {
    #[inline(always)]
    pub fn get(&self, key: u32) -> &[Row] {
        self.0.get(key).map_or(&[], |list| list)
    }

    /// Empties a list to be written again, and gives back what a crowd made it take.
    #[inline]
    fn rewrite(&mut self, key: u32, len: usize) -> &mut SmallVec<[Row; 4]> {
        let list = self.0.entry(key);
        if list.capacity() > 8 * len + 64 {
            *list = SmallVec::new();
        }
        list.clear();
        list
    }
}

/// Lists, and which of them changed in this tick.
#[derive(Default)]
struct Tracked {
    lists: Lists,
    changed: BitSet,
    /// Keys in the high half, rows in the low. Taken out together, so that a long list is gone through once.
    leaving: Vec<u64>,
}

impl Tracked {
    #[inline]
    fn set(&mut self, key: u32, row: Row, is_in: bool) {
        self.changed.insert(key);
        if is_in {
            self.lists.0.entry(key).push(row)
        } else {
            self.leaving.push(u64::from(key) << 32 | u64::from(row))
        }
    }

    fn settle(&mut self) {
        self.leaving.sort_unstable();
        for leaving in self.leaving.chunk_by(|a, b| a >> 32 == b >> 32) {
            let list = self.lists.0.entry((leaving[0] >> 32) as u32);
            list.retain(|&mut row| leaving.binary_search_by_key(&row, |&it| it as Row).is_err());
            if list.capacity() > 8 * list.len() + 64 {
                list.shrink_to_fit();
            }
        }
        recycle(&mut self.leaving);
        self.changed.iter().for_each(|key| self.lists.0.entry(key).sort_unstable());
    }
}

/// Which of a snapshot's lists is which.
pub(super) const VIEWERS_OF: usize = 0;
pub(super) const SPOTTED_BY: usize = 1;
/// Entities by a hash of their square.
pub(super) const BUCKETS: usize = 2;
/// Copied from what the clients know.
pub(super) const VIEW_OF: usize = 3;

/// How entities are dealt into buckets.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Buckets {
    pub side: f32,
    /// A power of two.
    count: u32,
}

impl Buckets {
    #[inline]
    pub fn square(&self, point: Point) -> Square {
        point.map(|along| floor(f64::from(along) / f64::from(self.side)))
    }

    #[inline]
    pub fn of(&self, [x, y]: Square) -> u32 {
        ((u64::from(y as u32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32).wrapping_add(x as u32)
            & (self.count - 1)
    }
}

/// One map's lists, as a snapshot holds them.
#[derive(Default)]
pub(super) struct MapLists {
    pub lists: [Lists; 4],
    pub buckets: Buckets,
}

/// One map's lists, as the heartbeat keeps them up.
#[derive(Default)]
pub(super) struct Ledger {
    tracked: [Tracked; 4],
    buckets: Buckets,
    bucket_of: Paged<Option<u32>>,
}

impl Ledger {
    pub fn begin_tick(&mut self) {
        self.tracked.iter_mut().for_each(|tracked| tracked.changed.clear());
    }

    pub fn changes(&self) -> [&BitSet; 4] {
        self.tracked.each_ref().map(|tracked| &tracked.changed)
    }

    /// Takes in every live pair, in place of following the events.
    pub fn read_pairs(&mut self, map: &Map) {
        for viewer in map.entities.present().filter(|&row| map.entities.body(row).kind == EntityKind::Player)
        {
            map.known.read(viewer, |view| self.follow_views(view.subjects().map(|it| ((viewer, it), true))));
        }
        map.sightings
            .iter()
            .filter(|(_, record)| !matches!(record, Sighting::Suspected(_)))
            .for_each(|(&(monster, subject), _)| self.tracked[SPOTTED_BY].set(monster, subject, true));
    }

    pub fn follow_views(&mut self, changes: impl Iterator<Item = (Pair, bool)>) {
        for ((viewer, subject), begins) in changes {
            self.tracked[VIEWERS_OF].set(subject, viewer, begins);
            self.tracked[VIEW_OF].changed.insert(viewer);
        }
    }

    pub fn follow_sight(&mut self, happenings: &[Happening]) {
        for happening in happenings {
            if let (
                kind @ (AlertKind::Spotted | AlertKind::Lost | AlertKind::Entered | AlertKind::Exited),
                Some(subject),
            ) = (happening.kind(), happening.subject())
            {
                self.tracked[SPOTTED_BY].set(happening.observer(), subject, kind.is_begin());
            }
        }
    }

    /// The squares are fitted anew whenever the map has doubled. They decide the order of answers, so they
    /// follow from nothing that a save leaves out.
    pub fn follow_moves(&mut self, map: &Map) {
        let (entities, count) = (&map.entities, (map.entities.rows() / 2).next_power_of_two());
        if count > self.buckets.count {
            let (def, even) = (&map.def, (4.0 * map.def.size[0] * map.def.size[1] / count as f32).sqrt());
            // Entities gather, so on a wide map the view distance says more than the area.
            let view = if def.view == ViewMode::Off { even } else { def.zone_size.max(def.view_radius) };
            let side = def.piece_size.map_or(even.min(2.0 * view), |piece| piece / 2.0);
            self.buckets = Buckets { side: side.max(1.0 / 32.0), count };
            return (0..entities.rows()).for_each(|row| self.refile(map, row));
        }
        entities.places.moved().iter().chain(entities.edited().iter()).for_each(|row| self.refile(map, row));
    }

    #[inline]
    fn refile(&mut self, Map { entities, .. }: &Map, row: Row) {
        let new = entities.is_here(row).then(|| self.buckets.of(self.buckets.square(entities.at(row))));
        let old = std::mem::replace(self.bucket_of.entry(row), new);
        if old != new {
            old.inspect(|&key| self.tracked[BUCKETS].set(key, row, false));
            new.inspect(|&key| self.tracked[BUCKETS].set(key, row, true));
        }
    }

    pub fn settle(&mut self) {
        self.tracked.iter_mut().for_each(Tracked::settle);
    }

    /// Brings a snapshot's copy up to date: the lists that are `stale` in it, or else all.
    pub fn write(&self, map: &Map, copy: &mut MapLists, stale: Option<&[BitSet; 4]>) {
        copy.buckets = self.buckets;
        for index in [VIEWERS_OF, SPOTTED_BY, BUCKETS] {
            let (from, to) = (&self.tracked[index].lists, &mut copy.lists[index]);
            let Some(stale) = stale else {
                to.clone_from(from);
                continue;
            };
            stale[index]
                .iter()
                .for_each(|key| to.rewrite(key, from.get(key).len()).extend_from_slice(from.get(key)));
        }
        let is_player = |row: &Row| map.entities.body(*row).kind == EntityKind::Player;
        let mut copy_view = |viewer| {
            let lists = &mut copy.lists[VIEW_OF];
            map.known
                .read(viewer, |view| lists.rewrite(viewer, view.entries().len()).extend(view.subjects()));
        };
        match stale {
            Some(stale) => stale[VIEW_OF].iter().for_each(copy_view),
            None => map.entities.present().filter(is_player).for_each(&mut copy_view),
        }
    }
}
