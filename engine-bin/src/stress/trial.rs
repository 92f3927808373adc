//! One measured and checked run of a workload.

use std::time::{Duration, Instant};

use ninegrid::{Config, Tick};

use super::chaos::{Chaos, ChaosSpec};
use super::digest::EventHash;
use super::host::{Host, Job};
use super::workload::{Spec, Workload};
use crate::output::Times;

/// About how many pairs the reference may try in a tick.
const PAIRS_CHECKED_PER_TICK: usize = 2_000_000;

pub const PHASES: [&str; 8] =
    ["tick", "commands", "movement", "publish", "sight", "marking", "view", "behaviour"];

#[derive(Clone, Copy)]
pub enum World {
    Workload(Spec),
    Chaos(ChaosSpec),
}

#[derive(Clone, Copy)]
pub struct Trial {
    pub world: World,
    pub seed: u64,
    pub threads: u8,
    pub ticks: u64,
    pub time: Duration,
}

#[derive(Default)]
pub struct Findings {
    pub ticks: u64,
    /// By [`PHASES`], without the first two ticks, in which everything is indexed.
    pub times: [Times; PHASES.len()],
    pub busy: Duration,
    pub timed_events: u64,
    pub events: EventHash,
    pub peak_memory: Option<u64>,
    /// The reference followed one observer in this many.
    pub one_in: u32,
    pub checked_ticks: u64,

    pub failure: Option<String>,
}

impl Findings {
    fn take(&mut self, tick: &Tick, commands: Duration) {
        let (timings, events_before) = (tick.timings(), self.events.events);
        self.events.read(tick);
        self.ticks = tick.number();

        if self.ticks > 2 {
            let phases = [
                timings.total + commands,
                timings.commands + commands,
                timings.movement,
                timings.publish,
                timings.sight,
                timings.marking,
                timings.view,
                timings.behaviour,
            ];
            self.times.iter_mut().zip(phases).for_each(|(times, time)| times.record(time));
            self.busy += phases[0];
            self.timed_events += self.events.events - events_before;
        }
    }
}

impl Trial {
    fn config(&self) -> Config {
        Config::new().threads(self.threads)
    }

    /// Times the run, and checks it. `stop` is asked between ticks.
    pub fn run(&self, stop: impl Fn() -> bool) -> Findings {
        let (mut findings, started) = (Findings { one_in: 1, ..Findings::default() }, Instant::now());
        let outcome = match self.world {
            World::Chaos(spec) => Chaos::new(spec, self.config()).and_then(|mut chaos| {
                while findings.ticks < self.ticks && started.elapsed() < self.time && !stop() {
                    findings.take(&chaos.step()?, Duration::ZERO);
                }
                (findings.peak_memory, findings.checked_ticks) = (super::memory::peak(), findings.ticks);
                chaos.finish()
            }),
            World::Workload(spec) => self
                .time_workload(spec, &mut findings, &stop)
                .and_then(|hashes| self.check_workload(spec, &hashes, &mut findings, &stop)),
        };
        findings.failure = outcome.err();
        findings
    }

    /// Returns the hash of the events after each tick.
    pub fn time_workload(
        &self,
        spec: Spec,
        findings: &mut Findings,
        stop: impl Fn() -> bool,
    ) -> Result<Vec<u32>, String> {
        let (mut workload, mut hashes) = (Workload::new(spec, self.seed), Vec::new());
        let mut host = Host::new(&workload, Job::Serve, self.config()).map_err(|error| error.to_string())?;
        let started = Instant::now();
        while findings.ticks < self.ticks && started.elapsed() < self.time && !stop() {
            let handed_over = Instant::now();
            let tick = host.tick(&workload).map_err(|error| error.to_string())?;
            findings.take(&tick, handed_over.elapsed().saturating_sub(tick.timings().total));
            hashes.push(findings.events.hash as u32);
            workload.advance();
        }
        findings.peak_memory = super::memory::peak();
        Ok(hashes)
    }

    /// The reference would spoil the timings and the peak memory, so it follows a second run, whose
    /// events must be those of the first in every tick.
    fn check_workload(
        &self,
        spec: Spec,
        hashes: &[u32],
        findings: &mut Findings,
        stop: impl Fn() -> bool,
    ) -> Result<(), String> {
        findings.one_in = (spec.players * (spec.players + 2 * spec.monsters))
            .div_ceil(PAIRS_CHECKED_PER_TICK)
            .clamp(1, spec.players.max(8) / 8) as u32;
        let (mut workload, mut events, started) =
            (Workload::new(spec, self.seed), EventHash::default(), Instant::now());
        let config = self.config().verify(true).verify_one_in(findings.one_in);
        let mut host = Host::new(&workload, Job::Serve, config).map_err(|error| error.to_string())?;
        for (number, &hash) in (1..).zip(hashes) {
            if started.elapsed() >= self.time || stop() {
                break;
            }
            let tick = host.tick(&workload).map_err(|error| format!("reference: {error}"))?;
            events.read(&tick);
            if events.hash as u32 != hash {
                return Err(format!("determinism: a second run gave other events in tick {number}"));
            }
            findings.checked_ticks = number;
            workload.advance();
        }
        Ok(())
    }
}
