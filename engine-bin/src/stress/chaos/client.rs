//! Every client, as one that is fed creates, deletes and updates alone.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use ninegrid::{EntityId, Tick};

use super::Finding;
use super::checkers::Pair;
use super::model::Model;

/// A client's idea of one entity.
#[derive(Clone, Copy)]
pub struct Belief {
    at: ([f32; 2], f32),
    /// The last tick in which a move that it has not been told of may be.
    deadline: Option<u64>,
    /// The latest update that a ring timed.
    timed_in: Option<u64>,
    /// The shortest period of the pair's ring since the latest update, and since the one before.
    periods: [u64; 2],
}

#[derive(Default)]
pub struct Clients {
    pub known: BTreeMap<Pair, Belief>,
    /// By tag, at the end of the previous tick.
    places: HashMap<u64, [f32; 2]>,
}

fn is_within(a: [f32; 2], b: [f32; 2], radius: f32) -> bool {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) <= radius * radius
}

impl Clients {
    pub fn follow(&mut self, tick: &Tick, model: &Model) -> Result<(), Finding> {
        let mut viewers = BTreeSet::new();
        for batch in tick.views() {
            let viewer = batch.viewer().id();
            require!(viewers.insert(viewer), "client: {viewer:?} got two batches");
            for subject in batch.disappeared().iter().map(|change| change.subject().id()) {
                require!(
                    self.known.remove(&(viewer, subject)).is_some(),
                    "client: {viewer:?} must delete {subject:?}, which it does not know"
                );
            }
        }
        self.follow_updates(tick, model)?;
        for batch in tick.views() {
            for subject in batch.appeared().iter().map(|change| change.subject().id()) {
                let (viewer, at) = (batch.viewer().id(), place_of(subject, tick)?);
                let belief = Belief { at, deadline: None, timed_in: None, periods: [u64::MAX; 2] };
                require!(
                    self.known.insert((viewer, subject), belief).is_none(),
                    "client: {viewer:?} must create {subject:?} a second time"
                );
            }
        }
        self.places = tick.snapshot().entities().map(|entity| (entity.tag, entity.position)).collect();
        Ok(())
    }

    fn follow_updates(&mut self, tick: &Tick, model: &Model) -> Result<(), Finding> {
        let (now, mut sent) = (tick.number(), HashMap::new());
        for batch in tick.updates().map_err(|error| format!("updates: {error}"))? {
            for update in batch.moves() {
                let pair = (batch.viewer().id(), update.subject.id());
                require!(
                    sent.insert(pair, (update.position, update.z)).is_none(),
                    "updates: {pair:?} got two"
                );
            }
        }
        let moved: HashSet<EntityId> = tick.snapshot().moved().map(|entity| entity.id).collect();
        for (pair, belief) in &mut self.known {
            let subject = tick
                .snapshot()
                .get(pair.1)
                .ok_or_else(|| format!("client: {pair:?} outlives its subject"))?;
            let (rings, here, there) =
                (model.place(subject.map).rings, place_of(pair.0, tick)?.0, subject.position);
            let ring = rings.iter().find(|ring| is_within(here, there, ring.0)).or(rings.last());
            let jumped =
                rings.first().is_some_and(|ring| !is_within(self.places[&subject.tag], there, ring.0));
            let period = ring.map_or(1, |ring| u64::from(ring.1));
            belief.periods = belief.periods.map(|shortest| shortest.min(period));
            if moved.contains(&pair.1) || belief.deadline.is_some() {
                let due = if jumped { now } else { now + period - 1 };
                belief.deadline = Some(belief.deadline.map_or(due, |earlier| earlier.min(due)));
            }
            if let Some(at) = sent.remove(pair) {
                require!(belief.deadline.is_some(), "updates: {pair:?} got one for a subject that stands");
                let is_early = belief.timed_in.is_some_and(|last| now - last < belief.periods[1]);
                require!(jumped || !is_early, "updates: {pair:?} got two in one period");
                *belief = Belief {
                    at,
                    deadline: None,
                    timed_in: (!jumped).then_some(now),
                    periods: [u64::MAX, belief.periods[0]],
                };
            }
            require!(
                belief.deadline.map_or(belief.at == (there, subject.z), |due| due > now),
                "updates: {pair:?} is left at {:?}, not {there:?}",
                belief.at
            );
        }
        require!(sent.is_empty(), "updates: {sent:?} are for pairs that did not last");
        Ok(())
    }
}

fn place_of(id: EntityId, tick: &Tick) -> Result<([f32; 2], f32), Finding> {
    tick.snapshot()
        .get(id)
        .map(|entity| (entity.position, entity.z))
        .ok_or_else(|| format!("client: {id:?} is not in the world"))
}
