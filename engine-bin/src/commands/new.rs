//! `ninegrid new`

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Outcome, print};
use crate::input::Problem;
use crate::output::Sink;
use crate::text::printable;

const STARTER: &str = include_str!("../../scenarios/starter.toml");

/// Write a commented scenario to start from
#[derive(Args)]
#[command(after_help = "Example:\n  ninegrid new camp.toml")]
pub struct New {
    /// The file to create; - is standard output
    #[arg(default_value = "scenario.toml")]
    file: PathBuf,
}

impl New {
    pub fn execute(self) -> Outcome {
        if self.file == Path::new("-") {
            return print(STARTER);
        }
        if self.file.symlink_metadata().is_ok() {
            return Err(Problem::of_file(&self.file, "this file exists already; name another").into());
        }
        Sink::create(&self.file)?.say(STARTER)?;
        let file = self.file.to_string_lossy();
        print(&format!("Wrote {file}. Run it with: ninegrid run {file}\n", file = printable(&file)))
    }
}
