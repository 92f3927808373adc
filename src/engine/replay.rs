//! Playing a host's recording, or opening its save, for the `ninegrid` command.

use std::collections::VecDeque;
use std::io::sink;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Engine;
use super::recording::counts_of;
use crate::command::{Added, Command};
use crate::error::{Error, ErrorKind, Result};
use crate::ids::{EntityId, MapId, Slot};
use crate::mirror::Mirror;
use crate::pose::Pose;
use crate::recording::{load_command, load_moves};
use crate::settings::Config;
use crate::snapshot::Tick;
use crate::stored::{self, GroundAnswer, Step, Stretch, open, seal};
use crate::terrain::{Ground, RecordedGround};

/// What is left to play of a recording. A save is one with no ticks.
#[doc(hidden)]
pub struct Replay {
    pub tick_rate: f64,
    pub seed: u64,
    /// None for a save.
    pub last_tick: Option<u64>,
    /// Those that were given settings for the latest tick, and whether any walls or maps changed for it.
    pub edited: Vec<EntityId>,
    pub has_built: bool,
    /// How long the latest tick took the host. Recordings of release 0.2 do not say.
    pub host_time: Option<Duration>,
    /// It was made under the rules of an earlier release, so its commands may lead to other events.
    is_of_earlier_rules: bool,
    has_differed: bool,
    stretches: VecDeque<Stretch>,
    grounds: FxHashMap<u64, Arc<RecordedGround>>,
    /// By the host's slots.
    entities: FxHashMap<Slot, EntityId>,
    maps: FxHashMap<Slot, MapId>,
}

impl std::fmt::Debug for Replay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Replay").field("last_tick", &self.last_tick).finish_non_exhaustive()
    }
}

type Retag<'a> = &'a mut dyn FnMut(u64) -> u64;

/// One that is between two maps has a row on each.
fn retag_maps<'a>(maps: impl Iterator<Item = &'a mut stored::Map>, retag: Retag) -> Result<()> {
    let mut tags = FxHashMap::default();
    for stored::Map { entities, .. } in maps {
        let bodies = entities.bodies.unpack().map_err(Error::damaged_save)?.into_iter();
        let retagged = |body: stored::Body| stored::Body {
            tag: *tags.entry(body.slot).or_insert_with(|| retag(body.tag)),
            ..body
        };
        entities.bodies = bodies.map(retagged).collect();
    }
    Ok(())
}

#[inline]
fn retag_step(step: &mut Step, retag: Retag) -> Result<()> {
    match step {
        Step::Command(stored::Command::Spawn { tag, .. }, _) => *tag = retag(*tag),
        Step::Put { save, at: Some(_), .. } => *save = super::retag(save, retag)?,
        Step::Put { save, at: None, .. } => {
            let mut lone: stored::LoneMap = open(&save[..])?;
            retag_maps([&mut lone.map].into_iter(), retag)?;
            *save = seal(&lone);
        }
        _ => {}
    }
    Ok(())
}

fn find<T: Copy>(ids: &FxHashMap<Slot, T>, slot: Slot) -> Result<T> {
    ids.get(&slot).copied().ok_or_else(|| Error::damaged_save("it names what is not in its world"))
}

impl Replay {
    /// `retag` is given the tag of each entity that there will ever be, and `unpack` each [packed](Ground::pack)
    /// ground. A ground that `config` has is used in place of its recorded answers.
    ///
    /// # Errors
    /// Those of [`Engine::restore`].
    pub fn open(
        file: &[u8],
        mut config: Config,
        mut retag: impl FnMut(u64) -> u64,
        mut unpack: impl FnMut(&[u8]) -> std::result::Result<Arc<dyn Ground>, String>,
    ) -> Result<(Engine, Self)> {
        let is_recording = stored::holds::<stored::Recording>(file);
        let stored::Recording { world, has_updates, rules, stretches, grounds: packed } = if is_recording {
            open(file)?
        } else {
            stored::Recording {
                world: Arc::new(open(file)?),
                has_updates: false,
                rules: stored::RULES,
                stretches: Vec::new(),
                grounds: Vec::new(),
            }
        };
        let mut world = Arc::into_inner(world).expect("it has just been read");
        let mut stretches = VecDeque::from_iter(stretches.into_iter().filter_map(Arc::into_inner));
        retag_maps(world.maps.iter_mut().map(|(_, map)| map), &mut retag)?;
        for step in stretches.iter_mut().flat_map(|it| &mut it.steps) {
            retag_step(step, &mut retag)?;
        }

        for ground in packed {
            config = config.ground(unpack(ground.bytes()).map_err(Error::damaged_save)?);
        }
        let mut grounds = FxHashMap::default();
        for (fingerprint, answer) in stretches.iter().flat_map(|stretch| &stretch.answers) {
            if matches!(answer, GroundAnswer::Nature { .. }) && !grounds.contains_key(fingerprint) {
                let ground = Arc::new(RecordedGround::new(*fingerprint));
                ground.learn(answer);
                config = config.ground(ground.clone());
                grounds.insert(*fingerprint, ground);
            }
        }
        config.updates |= has_updates;
        let tick_rate = world.tick_rate;
        let seed = world.seed;
        let ticks = stretches.iter().filter(|it| it.tick.is_some()).count();
        let engine = Engine::from_stored(world, config)?;
        let replay = Self {
            last_tick: is_recording.then_some(engine.world.tick - 1 + ticks as u64),
            entities: engine.snapshots().latest().entities().map(|it| (it.id.slot, it.id)).collect(),
            maps: engine.maps().map(|map| (map.slot.into(), map)).collect(),
            edited: Vec::new(),
            has_built: false,
            host_time: None,
            is_of_earlier_rules: rules < stored::RULES,
            has_differed: false,
            tick_rate,
            seed,
            stretches,
            grounds,
        };
        Ok((engine, replay))
    }

    /// Gives the host's commands for the next tick, and runs that.
    ///
    /// # Errors
    /// `NotNow` past its end; `Mismatch` if it does not go as it did for the host; `BadSave`.
    #[inline]
    pub fn tick(&mut self, engine: &mut Engine) -> Result<Tick> {
        self.edited.clear();
        self.has_built = false;
        while let Some(Stretch { answers, steps, tick }) = self.stretches.pop_front() {
            for (fingerprint, answer) in &answers {
                if let Some(ground) = self.grounds.get(fingerprint) {
                    ground.learn(answer);
                }
            }
            for step in steps {
                if let Err(error) = self.take(step, engine) {
                    self.note_difference(engine.world.tick, &error)?;
                }
            }
            let Some(record) = tick else { continue };
            for map in record.rebuilt.iter().filter_map(|&slot| self.maps.get(&slot.into())) {
                if engine.world.map_slot(*map).is_ok() {
                    engine.ticker.forget_map(map.slot);
                    engine.world.map_mut(map.slot);
                }
            }
            self.host_time = record.micros.map(Duration::from_micros);
            let mut vetoes = record.vetoes.into_iter();
            let tick = engine.tick_with(|_| vetoes.next().unwrap_or(true))?;
            if record.counts.is_some_and(|counts| counts != counts_of(&tick)) {
                self.note_difference(tick.number(), &"it has other events")?;
            }
            return Ok(tick);
        }
        Err(Error::new(ErrorKind::NotNow, format!("the recording ends with tick {}", engine.world.tick - 1)))
    }

    /// Under today's rules that is a failure. A recording of an earlier release plays on to its end.
    fn note_difference(&mut self, tick: u64, how: &dyn std::fmt::Display) -> Result<()> {
        if !self.is_of_earlier_rules {
            let message =
                format!("the replay differs from the host's run ({how}); is it of a later release?");
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        if !std::mem::replace(&mut self.has_differed, true) {
            log::warn!(
                "from tick {tick} on, the replay differs from the host's run ({how}): the recording is of an \
                 earlier release, and its commands are played by today's rules"
            );
        }
        Ok(())
    }

    #[inline]
    fn take(&mut self, step: Step, engine: &mut Engine) -> Result<()> {
        self.has_built |= matches!(step, Step::TakeMap(..) | Step::Put { at: None, .. });
        let left_behind = match step {
            Step::Moves(words) => return self.apply(&load_moves(&words)?, None, engine),
            Step::Command(command, added) => {
                let command =
                    load_command(command, |fingerprint| Ok(engine.world.find_ground(fingerprint)?.0))?;
                return self.apply(&command, added, engine);
            }
            Step::Put { save, map, at, entities } => {
                let arrival = match at {
                    Some(at) => engine.put_entity(&save[..], find(&self.maps, map)?, Pose::load(at))?,
                    None => engine.put_map(&save[..])?,
                };
                self.maps.insert(map, arrival.map);
                self.entities
                    .extend(entities.into_iter().zip(arrival.entities.into_iter().map(|(_, id)| id)));
                return Ok(());
            }
            Step::TakeMap(map, ties) => {
                engine.take_map(find(&self.maps, map)?, sink())?;
                ties
            }
            Step::TakeEntity(entity, ties) => {
                engine.take_entity(find(&self.entities, entity)?, sink())?;
                ties
            }
        };
        // The links that this engine has made are of other tags than those that the host will bring back.
        let mut slots = FxHashMap::default();
        for holder in left_behind.holders() {
            if let Some(&id) = self.entities.get(&holder)
                && engine.world.address(id).is_ok()
            {
                slots.insert(holder, id.slot);
            }
        }
        engine.world.load_ties(left_behind, |slot| slots.get(&slot).copied());
        Ok(())
    }

    fn apply(
        &mut self,
        command: &Command<Slot, Slot>,
        added: Option<Slot>,
        engine: &mut Engine,
    ) -> Result<()> {
        let command = command.rename(|&slot| find(&self.entities, slot), |&slot| find(&self.maps, slot))?;
        match command {
            Command::Set { entity, .. } | Command::Walk { entity, .. } => self.edited.push(entity),
            Command::AddMap { .. } | Command::RemoveMap { .. } | Command::Wall { .. } => {
                self.has_built = true
            }
            _ => {}
        }
        match (engine.apply(command)?, added) {
            (Added::Map(map), Some(slot)) => {
                self.maps.insert(slot, map);
            }
            (Added::Entity(entity), Some(slot)) => {
                self.entities.insert(slot, entity);
            }
            _ => {}
        }
        Ok(())
    }
}
