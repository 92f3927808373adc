//! Ctrl-C or SIGTERM as a request to stop between ticks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How often a wait looks whether it has been interrupted.
pub const POLL: Duration = Duration::from_millis(50);

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// A second one ends the process at once, in case an output is blocked.
pub fn catch() {
    let caught = ctrlc::set_handler(|| {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
    if let Err(error) = caught {
        log::warn!("Ctrl-C will not end the run cleanly: {error}");
    }
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

pub fn sleep_until(deadline: Instant) {
    while let Some(rest) = deadline.checked_duration_since(Instant::now())
        && !requested()
    {
        std::thread::sleep(rest.min(POLL));
    }
}
