//! Settings of a whole engine.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::fault::Planted;
use crate::ids::Time;
use crate::pose::Up;
use crate::terrain::{Ground, GroundLog, SharedGround};

/// Settings of an [`Engine`](crate::Engine), checked by [`Engine::new`](crate::Engine::new).
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    pub(crate) tick_rate: f64,
    pub(crate) seed: u64,
    pub(crate) salt: u64,
    pub(crate) threads: u8,
    pub(crate) up: Up,
    pub(crate) updates: bool,
    pub(crate) frames: bool,
    pub(crate) verify: bool,
    pub(crate) verify_one_in: u32,
    pub(crate) vector_kernel: bool,
    pub(crate) command_queue: usize,
    pub(crate) tick_queue: usize,
    pub(crate) grounds: Option<Arc<[SharedGround]>>,
    pub(crate) record: f64,
    /// Each engine that records has its own.
    pub(crate) ground_log: Option<GroundLog>,
    pub(crate) planted: Planted,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            tick_rate: 20.0,
            seed: 1,
            salt: 0,
            threads: 2,
            up: Up::Z,
            updates: false,
            frames: false,
            verify: false,
            verify_one_in: 1,
            vector_kernel: true,
            command_queue: 1024,
            tick_queue: 4,
            grounds: None,
            record: 0.0,
            ground_log: None,
            planted: Planted::from_environment(),
        }
    }
}

impl Config {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ticks a second: above 0, at most 1,000. Default 20.
    pub fn tick_rate(self, tick_rate: f64) -> Self {
        Self { tick_rate, ..self }
    }

    /// Seeds wandering. Default 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// From 1 to 64, the heartbeat included. The second (the default is 2) is the map manager, and any more help those
    /// two. A tick wakes only as many as it has work for. The events are identical for any number. On WebAssembly there is only the one.
    pub fn threads(self, threads: u8) -> Self {
        Self { threads, ..self }
    }

    /// Which number is the height wherever a place is three numbers, in commands and in answers. Default z.
    ///
    /// A `position` is always the two numbers of the ground, and a `z` beside it the height.
    pub fn up(self, up: Up) -> Self {
        Self { up, ..self }
    }

    /// Has each tick list, for each viewer, whose new place it must be sent:
    /// [`Tick::updates`](crate::Tick::updates). Default off.
    pub fn updates(self, updates: bool) -> Self {
        Self { updates, ..self }
    }

    /// Has each tick write, for each client, the bytes that it must be sent:
    /// [`Tick::frames`](crate::Tick::frames). Default off.
    pub fn frames(self, frames: bool) -> Self {
        Self { frames, ..self }
    }

    /// Keeps a flight recording of at least the last so many seconds, and at most twice as many, for
    /// [`Engine::save_recording`](crate::Engine::save_recording). From 0, the default, which keeps none, to 86,400.
    ///
    /// Once in that time, a tick also copies the world. The time is cut short where its commands would pass 256 MiB.
    pub fn record(self, seconds: f64) -> Self {
        Self { record: seconds, ..self }
    }

    /// Compares every tick with the all-pairs reference and audits the marks. A difference fails
    /// the engine with [`ErrorKind::Mismatch`](crate::ErrorKind::Mismatch). Slow. Default off.
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Makes [`verify`](Self::verify) follow about one observer in `n`, for worlds where all pairs
    /// are too many. At least 1, the default.
    pub fn verify_one_in(self, n: u32) -> Self {
        Self { verify_one_in: n, ..self }
    }

    /// Uses the widest vector instructions that the processor has (the default), or only what every processor of its
    /// kind has. The events are identical.
    pub fn vector_kernel(self, vector_kernel: bool) -> Self {
        Self { vector_kernel, ..self }
    }

    /// How many batches may wait for a [started](crate::Engine::start) engine before
    /// [`Handle::send`](crate::Handle::send) answers "full": 1 to 2^20. Default 1,024.
    pub fn command_queue(self, batches: usize) -> Self {
        Self { command_queue: batches, ..self }
    }

    /// How many unread ticks a [started](crate::Engine::start) engine queues before it waits for
    /// the reader: 1 to 2^20. Each holds a snapshot. Default 4.
    pub fn tick_queue(self, ticks: usize) -> Self {
        Self { tick_queue: ticks, ..self }
    }

    /// Adds a ground that saved maps may stand on. A save holds only the ground's fingerprint, and
    /// [`restore`](crate::Engine::restore) and [`put_map`](crate::Engine::put_map) refuse it without the ground.
    pub fn ground(self, ground: Arc<dyn Ground>) -> Self {
        let grounds =
            self.grounds.iter().flat_map(|grounds| grounds.iter().cloned()).chain([SharedGround(ground)]);
        Self { grounds: Some(grounds.collect()), ..self }
    }

    /// Tells apart engines whose entities have the same tags, for the forces between those that travel.
    #[doc(hidden)]
    pub fn salt(self, salt: u64) -> Self {
        Self { salt, ..self }
    }

    #[cfg(feature = "_planted-faults")]
    #[doc(hidden)]
    pub fn plant(self, fault: &str) -> Self {
        Self { planted: Planted::named(fault), ..self }
    }

    /// As one engine has it.
    pub(crate) fn checked(self) -> Result<Self> {
        self.check()?;
        Ok(Self { ground_log: (self.record > 0.0).then(GroundLog::default), ..self })
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !(0.0..=86_400.0).contains(&self.record) {
            return Err(Error::invalid(
                "record",
                format_args!("must be from 0 to 86400 seconds, not {}", self.record),
            ));
        }
        if !(self.tick_rate > 0.0 && self.tick_rate <= 1000.0) {
            let rate = self.tick_rate;
            return Err(Error::invalid(
                "tick_rate",
                format_args!("must be above 0 and at most 1000, not {rate}"),
            ));
        }
        for (setting, value, most) in [
            ("threads", usize::from(self.threads), 64),
            ("verify_one_in", self.verify_one_in as usize, u32::MAX as usize),
            ("command_queue", self.command_queue, 1 << 20),
            ("tick_queue", self.tick_queue, 1 << 20),
        ] {
            if !(1..=most).contains(&value) {
                return Err(Error::invalid(setting, format_args!("must be from 1 to {most}, not {value}")));
            }
        }
        Ok(())
    }
}

/// Seconds as ticks, halves rounded up.
pub(crate) fn ticks(seconds: f64, tick_rate: f64) -> Time {
    (seconds * tick_rate).round() as Time
}
