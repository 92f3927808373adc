//! `ninegrid stress`

use std::fmt::Write;
use std::time::Duration;

use clap::Args;
use serde_json::{Map, json};

use super::{Outcome, interrupt, print};
use crate::input::{Problem, check_count};
use crate::stress::chaos::ChaosSpec;
use crate::stress::trial::{Findings, PHASES, Trial, World};
use crate::stress::workload::Spec;
use crate::text::{counted, grouped};

const WORKLOADS: [&str; 9] =
    ["open", "patrol", "idle", "errands", "mounted", "churn", "siege", "large", "chaos"];
const TOUR: [(&str, u64); 6] =
    [("open", 60), ("patrol", 60), ("idle", 60), ("churn", 60), ("siege", 60), ("chaos", 2000)];
/// The chaos checkers try all pairs in every tick.
const MOST_IN_CHAOS: usize = 5000;
const TICKS_PER_CAPACITY_TRIAL: u64 = 60;

/// Time and check the engine on a workload; with no arguments, a short tour of them
#[derive(Args)]
#[command(after_help = "Examples:
  ninegrid stress
  ninegrid stress --workload siege --players 4000 --seconds 10
  ninegrid stress --workload chaos --seed 7 --ticks 100000
  ninegrid stress --workload open --capacity --budget 10")]
pub struct Stress {
    /// A benchmark workload, or chaos: a simulator of every feature
    #[arg(long, value_name = "NAME", value_parser = WORKLOADS)]
    workload: Option<String>,
    /// Seeds the world
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many ticks to run [default: 200, or 2000 of chaos]
    #[arg(long, value_name = "N", value_parser = super::from_one)]
    ticks: Option<u64>,
    /// Run for this long instead, and check for as long again
    #[arg(long, value_name = "S", conflicts_with = "ticks", value_parser = positive)]
    seconds: Option<f64>,
    /// In place of the workload's number of players
    #[arg(long, value_name = "N", value_parser = population)]
    players: Option<usize>,
    /// In place of the workload's number of monsters
    #[arg(long, value_name = "N", value_parser = population)]
    monsters: Option<usize>,
    /// From 1 to 64: the heartbeat, the map manager, and helpers
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=64))]
    threads: u8,
    /// Find how many players the workload's map holds within the tick budget
    #[arg(long, conflicts_with_all = ["players", "seconds"])]
    capacity: bool,
    /// With --capacity: the milliseconds that 99 ticks in 100 may take
    #[arg(long, value_name = "MS", default_value_t = 50.0, requires = "capacity", value_parser = positive)]
    budget: f64,
    /// Print one JSON object for each run
    #[arg(long)]
    json: bool,
}

fn positive(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|&number| number > 0.0 && number <= 1e9)
        .ok_or_else(|| "it must be a number above 0".into())
}

fn population(text: &str) -> Result<usize, String> {
    check_count(text.parse().map_err(|_| "it must be a whole number")?).map(|count| count as usize)
}

impl Stress {
    pub fn execute(self) -> Outcome {
        interrupt::catch();
        match self.workload.as_deref() {
            name if self.capacity => self.find_capacity(name.unwrap_or("open")),
            Some(name) => self.run(name, if name == "chaos" { 2000 } else { 200 }),
            None => TOUR
                .into_iter()
                .take_while(|_| !interrupt::requested())
                .try_for_each(|(name, ticks)| self.run(name, ticks)),
        }
    }

    /// The trial, and its players and monsters.
    fn trial(
        &self,
        name: &str,
        players: Option<usize>,
        ticks: u64,
    ) -> Result<(Trial, usize, usize), Problem> {
        let (spec, chaos) = (Spec::named(name), ChaosSpec::new(self.seed));
        let players = players.or(spec.map(|spec| spec.players)).unwrap_or(chaos.players);
        let monsters = self.monsters.or(spec.map(|spec| spec.monsters)).unwrap_or(chaos.monsters);
        check_count((players + monsters) as u64).map_err(Problem::general)?;
        let world = match spec {
            Some(spec) => World::Workload(Spec { players, monsters, ..spec }),
            None if players + monsters <= MOST_IN_CHAOS => {
                World::Chaos(ChaosSpec { players, monsters, ..chaos })
            }
            None => {
                return Err(Problem::general(format!(
                    "chaos checks all pairs, so it takes at most {MOST_IN_CHAOS} players and monsters together"
                )));
            }
        };
        let ticks = self.ticks.unwrap_or(if self.seconds.is_some() { u64::MAX } else { ticks });
        let time = self.seconds.map_or(Duration::MAX, Duration::from_secs_f64);
        Ok((Trial { world, seed: self.seed, threads: self.threads, ticks, time }, players, monsters))
    }

    fn run(&self, name: &str, ticks: u64) -> Outcome {
        let (trial, players, monsters) = self.trial(name, self.players, ticks)?;
        crate::stress::memory::reset_peak();
        let findings = trial.run(interrupt::requested);
        let Findings { ticks, one_in, checked_ticks, peak_memory, ref failure, .. } = findings;
        let (seed, threads, hash) = (self.seed, self.threads, format!("{:016x}", findings.events.hash));
        let per_second = (findings.timed_events as f64 / findings.busy.as_secs_f64().max(1e-9)) as u64;
        // The tick that failed was not counted.
        let up_to = trial.ticks.min(ticks + u64::from(checked_ticks == 0));
        let again = format!(
            "ninegrid stress --workload {name} --seed {seed} --players {players} --monsters {monsters} --threads {threads} --ticks {up_to}"
        );
        let phases =
            PHASES.into_iter().zip(&findings.times).map(|(phase, times)| (phase, times.percentiles()));
        if self.json {
            let phases: Map<_, _> = phases
                .map(|(phase, [p50, p99, max])| {
                    (phase.into(), json!({ "p50_ms": p50, "p99_ms": p99, "max_ms": max }))
                })
                .collect();
            let line = json!({
                "workload": name, "seed": seed, "players": players, "monsters": monsters, "threads": threads, "ticks": ticks,
                "phases": phases, "events": findings.events.events, "events_per_second": per_second, "hash": hash,
                "peak_memory_bytes": peak_memory, "checked_ticks": checked_ticks, "checked_one_in": one_in,
                "ok": failure.is_none(), "failure": failure, "reproduce": failure.as_ref().map(|_| &again),
            });
            print(&format!("{line}\n"))?;
        } else {
            let world = [
                (players as u64, "player"),
                (monsters as u64, "monster"),
                (ticks, "tick"),
                (threads.into(), "thread"),
            ];
            let mut text = format!(
                "{name}: {}, seed {seed}\n  ms              p50      p99      max\n",
                world.map(|(count, noun)| counted(count, noun)).join(", ")
            );
            for (phase, [p50, p99, max]) in phases.filter(|(_, [.., max])| *max > 0.0) {
                _ = writeln!(text, "  {phase:<10}{p50:>9.3}{p99:>9.3}{max:>9.3}");
            }
            _ = writeln!(
                text,
                "  events    {} ({} a second), hash {hash}",
                grouped(findings.events.events),
                grouped(per_second)
            );
            _ = peak_memory
                .map(|bytes| writeln!(text, "  memory    {:.0} MB at its peak", bytes as f64 / 1e6));
            let sample = if one_in == 1 {
                "every observer".into()
            } else {
                format!("one observer in {}", grouped(one_in.into()))
            };
            _ = failure.is_none().then(|| {
                writeln!(text, "  checked   {}, {sample}: all well", counted(checked_ticks, "tick"))
            });
            print(&(text + "\n"))?;
        }
        failure.as_ref().map_or(Ok(()), |failure| Err(format!("{failure}; reproduce with: {again}").into()))
    }

    /// Doubles the players until the budget is passed, then bisects to within 5%.
    fn find_capacity(&self, name: &str) -> Outcome {
        let (mut holds, mut fails, mut limit) = (0, None::<usize>, "the tick budget");
        while fails.is_none_or(|fails| fails - holds > (holds / 20).max(1)) && !interrupt::requested() {
            let players = fails.map_or((2 * holds).max(1000), |fails| holds.midpoint(fails));
            let Ok((trial @ Trial { world: World::Workload(spec), .. }, ..)) =
                self.trial(name, Some(players), TICKS_PER_CAPACITY_TRIAL)
            else {
                return Err(Problem::general(
                    "--capacity needs a benchmark workload, and room below the limit of entities",
                )
                .into());
            };
            let mut findings = Findings::default();
            trial.time_workload(spec, &mut findings, interrupt::requested)?;
            let [_, p99, _] = findings.times[0].percentiles();
            if interrupt::requested() {
                break;
            }
            if !self.json {
                print(&format!("  {:>10} players: p99 {p99:.2} ms\n", grouped(players as u64)))?;
            }
            if p99 <= self.budget {
                holds = players
            } else {
                (fails, limit) = (Some(players), "the tick budget");
            }
        }
        let (budget, threads) = (self.budget, self.threads);
        if self.json {
            let line = json!({ "workload": name, "threads": threads, "budget_ms": budget, "capacity": holds, "limited_by": limit, "finished": !interrupt::requested() });
            return print(&format!("{line}\n"));
        }
        let about = if interrupt::requested() { "at least" } else { "about" };
        print(&format!(
            "{name} holds {about} {} within {budget} ms a tick on {}, limited by {limit}\n",
            counted(holds as u64, "player"),
            counted(threads.into(), "thread")
        ))
    }
}
