//! Runs contenders over one workload in interleaved rounds.

use std::time::Instant;

use ninegrid_cli::stress::digest::Checksum;
use ninegrid_cli::stress::workload::Workload;

use crate::Contender;

pub const ROUNDS: usize = 5;
const WARM_UP_TICKS: usize = 40;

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

/// Exits unless all runners produce the same events.
pub fn race(runners: &mut [Runner], ticks: usize) {
    runners.iter_mut().for_each(|runner| drop(runner.time(WARM_UP_TICKS)));
    for _ in 0..ROUNDS {
        for runner in runners.iter_mut() {
            let round = runner.time(ticks);
            runner.rounds.push(round);
        }
    }
    for pair in runners.windows(2) {
        assert_eq!(
            pair[0].checksum, pair[1].checksum,
            "{} and {} disagree on the events",
            pair[0].name, pair[1].name
        );
    }
}
