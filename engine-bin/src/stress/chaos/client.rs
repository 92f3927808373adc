//! Every client, as one that is fed creates, deletes and updates alone.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use ninegrid::{Entity, EntityId, Tick};

use super::Finding;
use super::leaks::Fog;
use super::model::{Member, Model, Pair};

/// A place, a height and a facing.
type Stance = ([f32; 2], f32, f32);

/// A client's idea of one entity.
#[derive(Clone, Copy)]
pub struct Belief {
    at: Stance,
    /// The last tick in which a move that it has not been told of may be.
    deadline: Option<u64>,
    /// The latest update that a ring timed.
    timed_in: Option<u64>,
    /// The shortest period of the pair's ring since the latest update, and since the one before.
    periods: [u64; 2],
    /// Its client has been at its `update_limit`, or a wall has been in the way. So its updates may be late, and then close together.
    is_rationed: bool,
}

#[derive(Default)]
pub struct Clients {
    pub known: BTreeMap<Pair, Belief>,
    /// The players whose clients have reconnected since the previous tick.
    pub reconnected: Vec<EntityId>,
    /// By tag, at the end of the previous tick.
    earlier: HashMap<u64, Entity>,
}

fn is_within(a: [f32; 2], b: [f32; 2], radius: f32) -> bool {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) <= radius * radius
}

impl Clients {
    /// Whether each has been told of every move.
    pub fn are_right(&self) -> bool {
        self.known.values().all(|belief| belief.deadline.is_none())
    }

    pub fn is_behind(&self, pair: Pair) -> bool {
        self.known[&pair].deadline.is_some()
    }

    pub fn known_to(&self, viewer: EntityId) -> impl Iterator<Item = EntityId> {
        self.known.keys().filter(move |pair| pair.0 == viewer).map(|pair| pair.1)
    }

    /// `fog` says of which pairs a wall may be holding the updates back.
    pub fn follow(&mut self, tick: &Tick, model: &Model, fog: &Fog) -> Result<(), Finding> {
        // Such a client knows nothing. One whose player has been removed is told as if it had not reconnected.
        for player in self.reconnected.drain(..).filter(|&player| tick.snapshot().get(player).is_some()) {
            self.known.retain(|pair, _| pair.0 != player);
        }
        let mut viewers = BTreeSet::new();
        require!(
            tick.views().map(|batch| tick.snapshot().get(batch.viewer().id()).is_some()).is_sorted(),
            "client: the batch of a viewer that is gone comes after another's"
        );
        for batch in tick.views() {
            let (viewer, mut deleted) = (batch.viewer().id(), HashSet::new());
            require!(viewers.insert(viewer), "client: {viewer:?} got two batches");
            for subject in batch.disappeared().iter().map(|change| change.subject()) {
                require!(
                    self.known.remove(&(viewer, subject.id())).is_some(),
                    "client: {viewer:?} must delete {subject:?}, which it does not know"
                );
                require!(
                    self.earlier[&subject.tag()].parent.is_none_or(|parent| !deleted.contains(&parent.tag())),
                    "client: {viewer:?} must delete {subject:?} after its parent"
                );
                deleted.insert(subject.tag());
            }
        }
        let members = HashMap::from_iter(model.entities.iter().map(|member| (member.id, member)));
        self.follow_updates(tick, model, &members, fog)?;
        for batch in tick.views().filter(|batch| !batch.appeared().is_empty()) {
            let viewer = batch.viewer().id();
            require!(
                batch.appeared().len() <= budgets(members[&viewer], model)[0],
                "budget: {viewer:?} got too many creates"
            );
            for create in batch.creates() {
                let (subject, at) = (create.subject.id(), (create.position, create.z, create.facing));
                let belief =
                    Belief { at, deadline: None, timed_in: None, periods: [u64::MAX; 2], is_rationed: false };
                require!(at == stance_of(subject, tick)?, "client: {create:?} is not as the snapshot has it");
                require!(
                    self.known.insert((viewer, subject), belief).is_none(),
                    "client: {viewer:?} must create {subject:?} a second time"
                );
            }
        }
        self.earlier = tick.snapshot().entities().map(|entity| (entity.tag, entity)).collect();
        Ok(())
    }

    fn follow_updates(
        &mut self,
        tick: &Tick,
        model: &Model,
        members: &HashMap<EntityId, &Member>,
        fog: &Fog,
    ) -> Result<(), Finding> {
        let (now, mut sent, mut full) = (tick.number(), HashMap::new(), HashSet::new());
        for batch in tick.updates().map_err(|error| format!("updates: {error}"))? {
            let (viewer, count) = (batch.viewer().id(), batch.moves().len());
            let [_, limit] = budgets(members[&viewer], model);
            require!(count <= limit, "budget: {viewer:?} got {count} updates");
            full.extend((count == limit).then_some(viewer));
            for update in batch.moves() {
                let pair = (viewer, update.subject.id());
                require!(
                    sent.insert(pair, (update.position, update.z, update.facing)).is_none(),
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
            let (rings, viewer, there) = (model.place(subject.map).rings, members[&pair.0], subject.position);
            let team = if viewer.team == 0 { std::slice::from_ref(viewer) } else { &model.entities };
            let team = team.iter().filter(|it| (it.team, it.map) == (viewer.team, viewer.map));
            let team = team.filter(|it| it.team == 0 || !it.is_spectator());
            let team = team.filter_map(|it| tick.snapshot().get(it.id));
            let ring = rings
                .iter()
                .find(|ring| team.clone().any(|it| is_within(it.position, there, ring.0)))
                .or(rings.last());
            let may_wait = full.contains(&pair.0) || fog.may_hide(*pair)?;
            belief.is_rationed |= may_wait;
            let jumped = rings
                .first()
                .is_some_and(|ring| !is_within(self.earlier[&subject.tag].position, there, ring.0));
            let period = ring.map_or(1, |ring| u64::from(ring.1));
            belief.periods = belief.periods.map(|shortest| shortest.min(period));
            if moved.contains(&pair.1) || belief.deadline.is_some() {
                let due = if jumped { now } else { now + period - 1 };
                belief.deadline = Some(belief.deadline.map_or(due, |earlier| earlier.min(due)));
            }
            if let Some(at) = sent.remove(pair) {
                require!(
                    belief.deadline.is_some() || belief.is_rationed,
                    "updates: {pair:?} got one for a subject that stands"
                );
                let is_early = belief.timed_in.is_some_and(|last| now - last < belief.periods[1]);
                require!(
                    jumped || belief.is_rationed || !is_early,
                    "updates: {pair:?} got two in one period"
                );
                *belief = Belief {
                    at,
                    deadline: None,
                    timed_in: (!jumped).then_some(now),
                    periods: [u64::MAX, belief.periods[0]],
                    ..*belief
                };
            }
            require!(
                belief
                    .deadline
                    .map_or(belief.at == (there, subject.z, subject.facing), |due| due > now || may_wait),
                "updates: {pair:?} is left at {:?}, not {there:?}",
                belief.at
            );
        }
        require!(sent.is_empty(), "updates: {sent:?} are for pairs that did not last");
        Ok(())
    }
}

/// The most creates and updates in a tick.
fn budgets(player: &Member, model: &Model) -> [usize; 2] {
    [0, 1].map(|sort| {
        let limit = player.budgets[sort].or(model.place(player.map).budgets[sort]);
        limit.filter(|&limit| limit > 0).map_or(usize::MAX, |limit| limit as usize)
    })
}

fn stance_of(id: EntityId, tick: &Tick) -> Result<Stance, Finding> {
    tick.snapshot()
        .get(id)
        .map(|entity| (entity.position, entity.z, entity.facing))
        .ok_or_else(|| format!("client: {id:?} is not in the world"))
}
