//! The client's world, and its clock.

use std::collections::BTreeMap;

use crate::entity::Entity;
use crate::parse::{Damaged, Frame, Map, Record, What, parse};

/// How much of its error the clock makes up with each frame.
const CATCHING_UP: f64 = 0.05;

/// What a frame tells, besides places.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// It comes with its data and its parent. The client's own player is the first on each map.
    Create(&'a Entity),
    /// On a change of map, after a `resend` and when the player is removed, that comes for all.
    Delete(&'a Entity),
    /// The bytes in this slot have changed.
    Data(&'a Entity, u8),
    /// It has said this.
    Message(&'a Entity, &'a [u8]),
}

/// All that one client knows.
#[derive(Clone, Debug)]
pub struct FrameReader {
    entities: BTreeMap<u32, Entity>,
    /// With the id of the client's own player.
    map: Option<(Map, u32)>,
    tick: u64,
    /// The server's time when the client's was 0, in ticks.
    offset: f64,
    /// How many ticks [`time`](Self::time) stays behind the latest frame, so that a late one causes no stutter. Default 2.
    pub delay: f64,
}

impl Default for FrameReader {
    fn default() -> Self {
        Self { entities: BTreeMap::new(), map: None, tick: 0, offset: 0.0, delay: 2.0 }
    }
}

impl FrameReader {
    /// One that has had no frame.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes in one frame, which came at `now`, in seconds by any steady clock.
    ///
    /// # Errors
    /// If it is damaged, or does not follow from the frames before it.
    pub fn read(&mut self, frame: &[u8], now: f64, mut tell: impl FnMut(Event)) -> Result<(), Damaged> {
        let frame = parse(frame)?;
        self.check(&frame)?;
        let enters = matches!(frame.records[0].what, What::Enter(_));
        self.tick = frame.tick;
        for record in frame.records {
            self.apply(record, frame.is_crowded, &mut tell);
        }
        if let Some((Map { tick_rate, .. }, _)) = self.map {
            let error = self.tick as f64 - now * tick_rate - self.offset;
            self.offset += if enters || error.abs() > tick_rate { error } else { CATCHING_UP * error };
        }
        Ok(())
    }

    /// Tries the records on the ids alone.
    fn check(&self, Frame { tick, records, .. }: &Frame) -> Result<(), Damaged> {
        let enters = matches!(records[0].what, What::Enter(_));
        if !enters && (self.map.is_none() || *tick <= self.tick) {
            return Err(Damaged {
                byte: 0,
                cause: "it does not follow the frame before it; a new reader needs a resend",
            });
        }
        let mut changed = BTreeMap::new();
        for (index, &Record { byte, id, ref what }) in records.iter().enumerate() {
            let is_known =
                |id| changed.get(&id).copied().unwrap_or(!enters && self.entities.contains_key(&id));
            let fits = match *what {
                What::Enter(_) => index == 0,
                What::Leave => index == records.len() - 1,
                What::Create { parent, .. } => !is_known(id) && parent.is_none_or(is_known),
                What::Parent(parent) => is_known(id) && parent.is_none_or(is_known),
                _ => is_known(id),
            };
            if !fits {
                return Err(Damaged { byte, cause: "a record does not fit what the client knows" });
            }
            if matches!(what, What::Create { .. } | What::Delete) {
                changed.insert(id, !matches!(what, What::Delete));
            }
        }
        Ok(())
    }

    fn apply(&mut self, Record { id, what, .. }: Record, is_crowded: bool, tell: &mut impl FnMut(Event)) {
        let tick = self.tick as f64;
        match what {
            What::Enter(map) => self.start_over(Some((map, id)), tell),
            What::Leave => self.start_over(None, tell),
            What::Delete => self.delete(id, tell),
            What::Create { kind, parent, place, data } => {
                let (map, _) = self.map.as_ref().expect("it was checked");
                let mut entity = Entity::new(id, kind, map, tick, &place);
                entity.data = data.map(Box::from);
                self.entities.insert(id, entity);
                self.attach(id, parent);
                tell(Event::Create(&self.entities[&id]));
            }
            What::Place(place) => {
                let (map, own) = self.map.as_ref().expect("it was checked");
                let viewer = self.entities.get(own).map(|it| it.cell(tick));
                let period = |at| match viewer {
                    Some(viewer) if id != *own => period_of(map, [viewer, at], is_crowded),
                    _ => 1.0,
                };
                self.entities.get_mut(&id).expect("it was checked").move_to(tick, &place, map, period);
            }
            What::Parent(parent) => self.attach(id, parent),
            What::Data(slot, bytes) => {
                self.known(id).data[usize::from(slot)] = bytes.into();
                tell(Event::Data(&self.entities[&id], slot));
            }
            What::Message(bytes) => tell(Event::Message(&self.entities[&id], bytes)),
        }
    }

    fn known(&mut self, id: u32) -> &mut Entity {
        self.entities.get_mut(&id).expect("it was checked")
    }

    fn attach(&mut self, id: u32, parent: Option<u32>) {
        self.known(id).parent = parent;
        if let Some(parent) = parent {
            self.known(parent).was_parent = true;
        }
    }

    fn delete(&mut self, id: u32, tell: &mut impl FnMut(Event)) {
        let entity = self.entities.remove(&id).expect("it was checked");
        if entity.was_parent {
            for child in self.entities.values_mut().filter(|it| it.parent == Some(id)) {
                child.parent = None;
            }
        }
        tell(Event::Delete(&entity));
    }

    fn start_over(&mut self, map: Option<(Map, u32)>, tell: &mut impl FnMut(Event)) {
        for entity in std::mem::take(&mut self.entities).values() {
            tell(Event::Delete(entity));
        }
        self.map = map;
    }

    /// That of the latest frame.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The time to draw, in ticks, when the clock that [`read`](Self::read) was given says `now`.
    pub fn time(&self, now: f64) -> f64 {
        self.map.as_ref().map_or(0.0, |(map, _)| now * map.tick_rate + self.offset - self.delay)
    }

    /// The client's own player, while that is in the world.
    pub fn player(&self) -> Option<&Entity> {
        self.get(self.map.as_ref()?.1)
    }

    /// The entity with this id.
    pub fn get(&self, id: u32) -> Option<&Entity> {
        self.entities.get(&id)
    }

    /// All that the client knows, and its own player, in order of id.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.entities.values()
    }
}

/// How many ticks apart the updates of one may be, by its distance from the viewer.
fn period_of(map: &Map, [viewer, subject]: [[f64; 3]; 2], is_crowded: bool) -> f64 {
    let [dx, dy] = [0, 1].map(|axis| (subject[axis] - viewer[axis]) * map.precision);
    let ring = map.rings.iter().find(|ring| dx * dx + dy * dy <= ring.0 * ring.0).or(map.rings.last());
    let period = ring.map_or(1.0, |ring| ring.1);
    if is_crowded { period.max(map.tick_rate) } else { period }
}
