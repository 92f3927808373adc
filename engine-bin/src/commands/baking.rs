//! Showing that a level is being baked.

use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::input::Progress;
use crate::text::printable;

/// Baking says nothing until it has taken so long.
const QUIET_FOR: Duration = Duration::from_secs(1);

/// A bar on a terminal; elsewhere, a line for each quarter. Either comes after `hint`.
pub fn show_progress(path: &Path, mut hint: Option<&'static str>) -> Progress {
    let started = Instant::now();
    let name = printable(&path.to_string_lossy()).into_owned();
    let style =
        ProgressStyle::with_template("baking {msg} {wide_bar} {eta} left").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style).with_message(name.clone());
    let mut next_quarter = 0;
    Box::new(move |done, tiles| {
        if done == tiles {
            return bar.finish_and_clear();
        }
        if started.elapsed() < QUIET_FOR {
            return;
        }
        if let Some(hint) = hint.take() {
            eprintln!("baking {name}: {hint}");
        }
        if std::io::stderr().is_terminal() {
            bar.set_length(tiles as u64);
            bar.set_position(done as u64);
        } else if done * 4 / tiles >= next_quarter {
            next_quarter = done * 4 / tiles + 1;
            eprintln!("baking {name}: {done} of {tiles} tiles");
        }
    })
}
