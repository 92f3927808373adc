//! The pairs that are live, for those that begin or end with no event.
//!
//! That is so of all that began before the recording, of those on a map that comes or goes whole, and of what a client
//! forgets in a resend.

use std::collections::BTreeMap;

use ninegrid::{Engine, EntityKind, Result, Snapshot, Tick};

use crate::output::events;

/// The page's word for an end that has no event.
pub const FORGETS: &str = "forgets";

/// The tags of an observer and of its subject.
type Pair = (u64, u64);

#[derive(Default)]
pub struct LivePairs {
    /// Each with the event that began it.
    live: BTreeMap<Pair, &'static str>,
    /// How many of them are of view.
    in_view: u64,
}

impl LivePairs {
    pub fn follow(&mut self, tick: &Tick) {
        for event in events(tick) {
            let Some(subject) = event.subject else { continue };
            let pair = (event.observer, subject);
            match event.name {
                "appear" => self.in_view += u64::from(self.live.insert(pair, event.name).is_none()),
                "disappear" => self.in_view -= u64::from(self.live.remove(&pair).is_some()),
                "spotted" | "suspects" | "entered" => _ = self.live.insert(pair, event.name),
                "lost" | "dismissed" | "exited" => _ = self.live.remove(&pair),
                _ => {}
            }
        }
    }

    pub fn agrees_with(&self, tick: &Tick) -> bool {
        self.in_view == tick.counters().view_pairs
    }

    /// Takes the engine's word for it. Returns the pairs that this has changed, each with an event that says how.
    pub fn read(&mut self, engine: &Engine, snapshot: &Snapshot) -> Result<Vec<(Pair, &'static str)>> {
        let mut live = BTreeMap::new();
        for observer in snapshot.entities() {
            let (subjects, event) = match observer.kind {
                EntityKind::Player => (Vec::from_iter(snapshot.view_of(observer.id)?), "appear"),
                EntityKind::Monster => (Vec::from_iter(snapshot.spotted_by(observer.id)?), "spotted"),
                _ => (Vec::from_iter(snapshot.spotted_by(observer.id)?), "entered"),
            };
            live.extend(subjects.iter().map(|subject| ((observer.tag, subject.tag), event)));
        }
        for [monster, subject] in engine.suspicions() {
            live.insert((monster.tag(), subject.tag()), "suspects");
        }
        let mut changes = Vec::new();
        for &pair in self.live.keys() {
            if !live.contains_key(&pair) {
                changes.push((pair, FORGETS));
            }
        }
        for (&pair, &event) in &live {
            if self.live.get(&pair) != Some(&event) {
                changes.push((pair, event));
            }
        }
        self.in_view = live.values().filter(|&&event| event == "appear").count() as u64;
        self.live = live;
        Ok(changes)
    }
}
