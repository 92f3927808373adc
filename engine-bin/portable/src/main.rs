//! Prints the hashes of some runs of chaos, which `.ci/portable` compares between processors.
//!
//! It borrows the command line's modules, since the rest of that does not build for WebAssembly.

#![allow(dead_code, unused_imports, reason = "the borrowed modules have more than chaos needs")]

#[path = "../../world/src/dice.rs"]
mod dice;
#[path = "../../src/output/event.rs"]
mod output;
#[path = "../../src/stress"]
mod stress {
    pub mod chaos;
    pub mod digest;
}

use ninegrid::Config;
use stress::chaos::{Chaos, ChaosSpec};
use stress::digest::EventHash;

const SEEDS: u64 = 4;
const TICKS: u64 = 40;

#[cfg(not(target_family = "wasm"))]
fn print(line: &str) {
    println!("{line}");
}

#[cfg(target_family = "wasm")]
fn print(line: &str) {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn print_line(start: *const u8, length: usize);
    }
    print_line(line.as_ptr(), line.len());
}

/// Of the events and frames, and of the save at the end.
fn hashes(seed: u64) -> Result<String, String> {
    let mut chaos = Chaos::new(ChaosSpec::new(seed), Config::new())?;
    let mut events = EventHash::default();
    for _ in 0..TICKS {
        events.read(&chaos.step()?);
    }
    let mut save = Vec::new();
    chaos.engine.save(&mut save).map_err(|error| error.to_string())?;
    Ok(format!(
        "{} events, hash {:016x}, save {:08x}",
        events.events,
        events.hash,
        crc32fast::hash(&save[..save.len() - 4])
    ))
}

fn main() {
    std::panic::set_hook(Box::new(|panic| print(&panic.to_string())));
    for seed in 1..=SEEDS {
        match hashes(seed) {
            Ok(hashes) => print(&format!("seed {seed}: {hashes}")),
            Err(finding) => panic!("seed {seed}: {finding}"),
        }
    }
}
