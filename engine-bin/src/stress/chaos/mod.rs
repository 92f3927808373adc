//! A seeded simulator that throws every feature at an engine, while independent checkers watch.
//!
//! What it does depends on the seed and the events alone, so a seed reproduces any failure, and
//! runs with other threads, kernels or piece sizes must give identical events.
//!
//! Beside the engine's all-pairs reference and each index's own validation, these checkers see only the public API:
//!
//! - `checkers`: every begin gets one end, and nobody walks into a wall or too fast.
//! - `client`, `frames` and `legs`: clients that are fed only events, only frames or only legs have the world right.
//! - `leaks`: no client is told of a place behind a wall.
//! - `referee` and `calm`: every provocation ends in a fight or an `evades`, every fight ends, and nobody is stuck.
//! - `control`: holds, flights, followers and reach are as they are told.
//! - `cheats` and `ground`: no client gets through a wall or past its speed, and nobody leaves the floor.
//! - `families` and `queries`: children are carried, and queries equal a look at everyone.
//! - `afterwards`: the flight recording plays, and `explain` holds after commands have come.

macro_rules! require {
    ($condition:expr, $($finding:tt)*) => {{
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($finding)*));
        }
    }};
}

mod adversary;
mod afterwards;
mod calm;
mod cheats;
mod checkers;
mod client;
mod commands;
mod control;
mod families;
mod frames;
mod ground;
mod leaks;
mod legs;
mod model;
mod queries;
mod referee;
mod settings;
mod upheavals;

use std::collections::VecDeque;

use ninegrid::{Config, Engine, EntityKind, Sightline, Tick};

pub use ground::with_grounds;

use crate::dice::Dice;
use crate::stress::digest::EventHash;
use checkers::Checkers;
use model::Model;

/// Why a run failed, starting with the name of the checker.
pub type Finding = String;

#[derive(Clone, Copy, Debug)]
pub struct ChaosSpec {
    pub seed: u64,
    /// The numbers that the population keeps returning to.
    pub players: usize,
    pub monsters: usize,
    /// In place of the engine's choice.
    pub piece_size: Option<f32>,
}

impl ChaosSpec {
    pub fn new(seed: u64) -> Self {
        Self { seed, players: 20, monsters: 50, piece_size: None }
    }
}

pub struct Chaos {
    pub engine: Engine,
    /// Now and then every index is rebuilt, or the engine is saved and restored. No event may change.
    pub upheavals: bool,
    spec: ChaosSpec,
    config: Config,
    dice: Dice,
    /// The checkers' own, so that what they sample changes nothing.
    checker_dice: Dice,
    /// For data, messages and the like, which change no event.
    talk_dice: Dice,
    model: Model,
    checkers: Checkers,
    /// How often each optional setting is used. Worlds with few show the engine's short cuts.
    exoticism: f64,
    /// Ticks left in which nothing is commanded.
    lull: u32,
    /// Of the latest ticks, which a recording must give again.
    hashes: VecDeque<EventHash>,
}

impl Chaos {
    pub fn new(spec: ChaosSpec, config: Config) -> Result<Self, Finding> {
        let config = config.seed(spec.seed).verify(true).updates(true).frames(true);
        // Half of the worlds keep a recording.
        let config = config.record((spec.seed % 2) as f64);
        let (config, mut dice) = (with_grounds(config), Dice::new(spec.seed));
        let mut chaos = Self {
            engine: Engine::new(config.clone()).map_err(|error| error.to_string())?,
            exoticism: dice.pick(&[0.0, 0.05, 0.2, 0.4]),
            checker_dice: Dice::new(!spec.seed),
            talk_dice: Dice::new(spec.seed ^ 1 << 63),
            model: Model::default(),
            checkers: Checkers::default(),
            lull: 0,
            hashes: VecDeque::new(),
            upheavals: true,
            config,
            spec,
            dice,
        };
        (0..2).try_for_each(|_| chaos.add_map())?;
        (0..spec.players).try_for_each(|_| chaos.spawn(EntityKind::Player))?;
        (0..spec.monsters).try_for_each(|_| chaos.spawn(EntityKind::Monster))?;
        Ok(chaos)
    }

    /// Gives a round of commands, and runs and checks one tick.
    pub fn step(&mut self) -> Result<Tick, Finding> {
        if self.lull > 0 {
            self.lull -= 1;
        } else if self.dice.chance(0.004) {
            self.lull = self.dice.pick(&[5, 40, 140]);
        } else {
            let asked = self.explain_some();
            self.command()?;
            self.check_explained_alike(asked)?;
        }
        self.checked_tick()
    }

    /// Lets the fights settle. Then removes everything, and checks that every pair ends and all storage is
    /// given back.
    pub fn finish(mut self) -> Result<(), Finding> {
        self.calm_down()?;
        while !self.model.entities.is_empty() {
            self.despawn(0)?;
        }
        let mut last = self.checked_tick()?;
        for _ in 0..64 {
            last = self.checked_tick()?;
        }
        self.checkers.check_nothing_left(last.counters())
    }

    fn checked_tick(&mut self) -> Result<Tick, Finding> {
        self.upheave()?;
        self.settle()?;
        self.model.note_places(&self.engine)?;
        self.checkers.control.foretell(&self.engine, &self.checkers.referee.provocations);
        // A host whose mesh comes and goes, and whose answers depend on the order of the questions.
        let (mut asked, screened) = (Vec::new(), &mut self.checkers.referee.screened);
        let is_clear = |line: &Sightline| {
            asked.push((line.observer.id(), line.subject.id()));
            let is_clear = !(line.observer.tag()
                + line.subject.tag()
                + (line.from[0] + line.to[2]).abs() as u64 / 4
                + asked.len() as u64 / 8)
                .is_multiple_of(3);
            screened.extend(asked.last().filter(|_| !is_clear));
            is_clear
        };
        let tick = self.engine.tick_with(is_clear).map_err(|error| format!("reference: {error}"))?;
        asked.sort_unstable();
        require!(
            asked.is_sorted_by(|a, b| a < b),
            "veto: a pair was asked about twice in tick {}",
            tick.number()
        );
        let checked = self.checkers.check(&tick, &self.engine, &self.model, &mut self.checker_dice);
        checked.map_err(|finding| format!("{finding} (tick {})", tick.number()))?;
        self.check_recording(&tick)?;
        for member in &mut self.model.entities {
            member.held_for = (member.held_for - 1.0).max(0.0);
            member.save_time();
        }
        Ok(tick)
    }
}
