//! Every client, as one that is fed frames alone. Its world is held against what the events say that its player knows.

use std::collections::{BTreeMap, BTreeSet};

use ninegrid::{Entity, EntityId, EntityKind, ErrorKind, Tick};
use ninegrid_client::{self as client, Event, FrameReader};

use super::client::Clients;
use super::commands::{accepted, refused};
use super::leaks::Fog;
use super::model::Pair;
use super::{Chaos, Finding};

/// Half a second.
const TICKS_AHEAD: f64 = 10.0;

/// Entities go by their tags here, which last through saves and journeys.
#[derive(Default)]
pub struct Frames {
    readers: BTreeMap<u64, FrameReader>,
    data: BTreeMap<u64, [Vec<u8>; 8]>,
    /// Since the latest tick: who said what. No two messages are alike.
    said: Vec<(u64, Vec<u8>)>,
    /// Each viewer and subject, as of the previous tick.
    knew: BTreeSet<(u64, u64)>,
    messages: u64,
}

/// What one client's frames of a tick brought.
#[derive(Default)]
struct Received {
    messages: Vec<Vec<u8>>,
    /// The ids of those whose place it was told.
    placed: BTreeSet<u32>,
    has_started_over: bool,
}

impl Chaos {
    pub(super) fn talk(&mut self) -> Result<(), Finding> {
        let dice = &mut self.talk_dice;
        if self.model.entities.is_empty() || !dice.chance(0.4) {
            return Ok(());
        }
        let id = dice.pick(&self.model.entities).id;
        let tag = accepted(self.engine.entity_info(id))?.tag;
        let frames = &mut self.checkers.frames;
        let slot = dice.pick(&[0, 0, 1, 7]);
        match dice.below(20) {
            0 => refused(self.engine.set_data(id, 8, [1]), ErrorKind::InvalidValue),
            1 => refused(self.engine.set_data(id, slot, [1; 1025]), ErrorKind::Limit),
            2 => refused(self.engine.say(id, [1; 4097]), ErrorKind::Limit),
            3..10 => {
                frames.messages += 1;
                let bytes = frames.messages.to_le_bytes().repeat(dice.pick(&[1, 1, 30]));
                frames.said.push((tag, bytes.clone()));
                accepted(self.engine.say(id, bytes))
            }
            _ => {
                let bytes = vec![dice.below(3) as u8; dice.pick(&[0, 1, 1, 5, 200])];
                frames.data.entry(tag).or_default()[usize::from(slot)] = bytes.clone();
                accepted(self.engine.set_data(id, slot, bytes))
            }
        }
    }
}

impl Frames {
    /// Returns the pairs whose client was told a place.
    pub fn follow(&mut self, fog: &Fog, clients: &Clients) -> Result<Vec<Pair>, Finding> {
        let tick = fog.tick;
        let mut received = self.read(tick)?;
        let mut updated = BTreeSet::new();
        for batch in accepted(tick.updates())? {
            updated.extend(batch.moves().map(|update| (batch.viewer().id(), update.subject.id())));
        }
        let everyone = BTreeMap::from_iter(tick.snapshot().entities().map(|it| (it.id, it)));
        let living = BTreeSet::from_iter(everyone.values().map(|it| it.tag));
        let mut knows = BTreeSet::new();
        let mut placed = Vec::new();
        for player in everyone.values().filter(|it| it.kind == EntityKind::Player) {
            let reader =
                self.readers.get(&player.tag).ok_or_else(|| format!("frames: {player:?} has had none"))?;
            let received = received.remove(&player.tag).unwrap_or_default();
            let mut known = BTreeMap::from_iter(clients.known_to(player.id).map(|id| (id, everyone[&id])));
            known.insert(player.id, *player);
            require!(
                reader.entities().len() == known.len()
                    && reader.player().map(client::Entity::id) == tick.snapshot().frame_id(player.id),
                "frames: {player:?} knows {:?}, and its client {reader:?}",
                known.keys()
            );
            for subject in known.values() {
                let pair = (player.id, subject.id);
                let id = accepted(fog.engine.frame_id(subject.id))?;
                let theirs =
                    reader.get(id).ok_or_else(|| format!("frames: the client of {pair:?} lacks it"))?;
                require!(
                    fog.engine.known_as(player.id, id) == Some(*subject),
                    "frames: {pair:?} is not known as {id}"
                );
                self.check_identity(tick, subject, theirs, &known)?;
                // A leg is never late but for a wall, and any other place only while an update is.
                let is_on_leg = tick.snapshot().leg_of(subject.id).is_some();
                let may_be_late = player.id != subject.id
                    && !(updated.contains(&pair) || received.placed.contains(&id))
                    && (fog.may_hide(pair)? || !is_on_leg && clients.is_behind(pair));
                if !may_be_late {
                    check_place(fog, subject, theirs)
                        .map_err(|cause| format!("frames: for {pair:?}, {cause}"))?;
                }
                if received.placed.contains(&id) {
                    placed.push(pair);
                }
                knows.insert((player.tag, subject.tag));
            }
            self.check_messages(player.tag, received, &knows, &living)?;
        }
        for (tag, reader) in self.readers.extract_if(.., |tag, _| !living.contains(tag)) {
            require!(reader.entities().len() == 0, "frames: the client of the removed {tag} has {reader:?}");
        }
        self.data.retain(|tag, _| living.contains(tag));
        self.said.clear();
        self.knew = knows;
        Ok(placed)
    }

    fn read(&mut self, tick: &Tick) -> Result<BTreeMap<u64, Received>, Finding> {
        let now = tick.number() as f64;
        let mut all = BTreeMap::<_, Received>::new();
        for frame in accepted(tick.frames())? {
            let reader = self.readers.entry(frame.viewer.tag()).or_default();
            let received = all.entry(frame.viewer.tag()).or_default();
            let story = |it: &client::Entity| (it.id(), (it.told_place(now), it.told_facing(), it.leg(now)));
            let before = BTreeMap::from_iter(reader.entities().map(story));
            let own = reader.player().map(client::Entity::id);
            let read = reader.read(frame.bytes, now / 20.0, |event| match event {
                Event::Message(_, bytes) => received.messages.push(bytes.into()),
                Event::Delete(entity) => received.has_started_over |= Some(entity.id()) == own,
                _ => {}
            });
            read.map_err(|damage| format!("frames: for {:?}, {damage}: {:?}", frame.viewer, frame.bytes))?;
            require!(reader.tick() == tick.number(), "frames: one says that it is of tick {}", reader.tick());
            let changed = reader.entities().map(story).filter(|(id, now)| before.get(id) != Some(now));
            received.placed.extend(changed.map(|(id, _)| id));
        }
        Ok(all)
    }

    fn check_identity(
        &self,
        tick: &Tick,
        ours: &Entity,
        theirs: &client::Entity,
        known: &BTreeMap<EntityId, Entity>,
    ) -> Result<(), Finding> {
        let parent = ours.parent.map(|it| it.id()).filter(|id| known.contains_key(id));
        let data = self.data.get(&ours.tag);
        require!(
            format!("{:?}", theirs.kind()) == format!("{:?}", ours.kind)
                && theirs.parent() == parent.and_then(|id| tick.snapshot().frame_id(id))
                && (0..8).all(|slot| theirs.data(slot) == data.map_or(&[][..], |it| &it[usize::from(slot)])),
            "frames: {ours:?} with {data:?} has become {theirs:?}"
        );
        Ok(())
    }

    fn check_messages(
        &self,
        viewer: u64,
        mut received: Received,
        knows: &BTreeSet<(u64, u64)>,
        living: &BTreeSet<u64>,
    ) -> Result<(), Finding> {
        for (speaker, bytes) in &self.said {
            let times = received.messages.extract_if(.., |heard| heard == bytes).count();
            let knew = self.knew.contains(&(viewer, *speaker));
            let are_last_words = knew && !living.contains(speaker) && !received.has_started_over;
            let least = usize::from(knows.contains(&(viewer, *speaker)) || are_last_words);
            // One that is taken out and put back is two entities to a client.
            let most = least + usize::from(knew && viewer != *speaker && !are_last_words);
            require!((least..=most).contains(&times), "frames: {viewer} heard {speaker} {times} times");
        }
        require!(
            received.messages.is_empty(),
            "frames: {viewer} heard {:?}, which nobody said",
            received.messages
        );
        Ok(())
    }
}

fn check_place(Fog { tick, model, .. }: &Fog, ours: &Entity, theirs: &client::Entity) -> Result<(), Finding> {
    let now = tick.number() as f64;
    let map = model.place(ours.map);
    let leg = tick.snapshot().leg_of(ours.id);
    let told = theirs.told_place(now);
    for axis in 0..3 {
        let mut leeway = f64::from(map.precision) / 2.0 + 1e-6;
        if let Some(leg) = leg {
            let [from, to] = [leg.from[axis], leg.to[axis]].map(f64::from);
            // The leg's time is rounded, and so are the engine's own places along it.
            leeway += (to - from).abs() / (leg.arrives - leg.starts) / 256.0;
            leeway += 4.0 * f64::from(f32::EPSILON) * from.abs().max(to.abs());
        }
        require!(
            (told[axis] - f64::from(ours.point[axis])).abs() <= leeway,
            "{ours:?} on {leg:?} is at {told:?}"
        );
    }
    let turn = (theirs.told_facing() - f64::from(ours.facing) + 180.0).rem_euclid(360.0) - 180.0;
    require!(turn.abs() <= 180.0 / 256.0 + 1e-3, "{ours:?} faces {}", theirs.told_facing());
    if let Some(told) = theirs.leg(now) {
        require!(leg.is_some_and(|leg| leg.is_link == told.is_link), "{ours:?} on {leg:?} walks {told:?}");
        require!(!map.has_fog || told.arrives <= now + TICKS_AHEAD, "{told:?} tells too much");
    }
    Ok(())
}
