//! Percentiles of durations, in constant memory.

use std::time::Duration;

use hdrhistogram::Histogram;

/// In nanoseconds, to three digits.
pub struct Times(Histogram<u64>);

impl Default for Times {
    fn default() -> Self {
        Self(Histogram::new_with_max(3600 * 1_000_000_000, 3).expect("the bounds are valid"))
    }
}

impl Times {
    pub fn record(&mut self, time: Duration) {
        self.0.saturating_record(time.as_nanos() as u64);
    }

    /// The median, the 99th percentile and the maximum, in milliseconds.
    pub fn percentiles(&self) -> [f64; 3] {
        [0.5, 0.99, 1.0].map(|share| self.0.value_at_quantile(share) as f64 / 1e6)
    }
}
