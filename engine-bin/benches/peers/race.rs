//! Runs contenders over one workload in interleaved rounds.

use std::time::Instant;

use ninegrid_cli::stress::digest::Checksum;
use ninegrid_cli::stress::workload::Workload;

use crate::Contender;

const ROUNDS: usize = 5;
/// A peer that takes this many times as long as the best one to warm up cannot be the fastest.
const OUTCLASSED: f64 = 1.5;

/// A contender with its own copy of the workload.
pub struct Runner {
    pub name: String,
    contender: Box<dyn Contender>,
    workload: Workload,
    checksum: Checksum,
    /// Each round's tick times, in milliseconds.
    rounds: Vec<Vec<f64>>,
}

pub fn percentile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() as f64 * share) as usize).min(values.len() - 1)]
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

impl Runner {
    /// Runs the first tick, in which everything appears.
    pub fn new(name: impl Into<String>, workload: &Workload, contender: impl Contender + 'static) -> Self {
        let mut runner = Self {
            name: name.into(),
            contender: Box::new(contender),
            workload: workload.clone(),
            checksum: Checksum::default(),
            rounds: Vec::new(),
        };
        runner.contender.tick(&runner.workload, &mut runner.checksum);
        runner
    }

    pub fn time(&mut self, ticks: usize) -> Vec<f64> {
        let tick = |_| {
            self.workload.advance();
            let started = Instant::now();
            self.contender.tick(&self.workload, &mut self.checksum);
            started.elapsed().as_secs_f64() * 1e3
        };
        (0..ticks).map(tick).collect()
    }

    /// The median of the rounds' means.
    pub fn ms(&self) -> f64 {
        percentile(self.rounds.iter().map(|round| mean(round)).collect(), 0.5)
    }

    pub fn tick_percentile(&self, share: f64) -> f64 {
        percentile(self.rounds.concat(), share)
    }

    /// How many times faster than `other`: the median over the rounds.
    pub fn ratio_to(&self, other: &Self) -> f64 {
        percentile(
            self.rounds.iter().zip(&other.rounds).map(|(ours, theirs)| mean(theirs) / mean(ours)).collect(),
            0.5,
        )
    }
}

fn check_agreement(runners: &[Runner]) {
    for pair in runners.windows(2) {
        assert_eq!(
            pair[0].checksum, pair[1].checksum,
            "{} and {} disagree on the events",
            pair[0].name, pair[1].name
        );
    }
}

/// Panics unless all produce the same events. Those from `first_peer` on drop out after the warm-up
/// if they are far behind the best of them.
pub fn race(mut runners: Vec<Runner>, first_peer: usize, ticks: usize) -> Vec<Runner> {
    let warm_ups: Vec<f64> =
        runners.iter_mut().map(|runner| percentile(runner.time(ticks / 5), 0.5)).collect();
    check_agreement(&runners);
    let best = warm_ups[first_peer..].iter().copied().fold(f64::INFINITY, f64::min);
    let mut stays =
        warm_ups.iter().enumerate().map(|(index, &ms)| index < first_peer || ms < OUTCLASSED * best);
    runners.retain(|_| stays.next().unwrap_or(true));
    take_turns(&mut runners, ticks);
    check_agreement(&runners);
    runners
}

pub fn take_turns(runners: &mut [Runner], ticks: usize) {
    for _ in 0..ROUNDS {
        for runner in &mut *runners {
            let round = runner.time(ticks);
            runner.rounds.push(round);
        }
    }
}

/// How many times as long as `usual` the other takes, for two that need not give the same events.
pub fn cost(usual: Runner, other: Runner, ticks: usize) -> f64 {
    let mut runners = [usual, other];
    runners.iter_mut().for_each(|runner| _ = runner.time(ticks));
    take_turns(&mut runners, ticks);
    runners[0].ratio_to(&runners[1])
}
