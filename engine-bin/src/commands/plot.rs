//! `ninegrid plot`

use std::path::PathBuf;

use clap::Args;
use ninegrid::Config;

use super::world::{WorldArgs, run_to, unless_refused, usual_tick};
use super::{Outcome, show};
use crate::draw::still;
use crate::input::Problem;
use crate::output::Sink;
use crate::text::quoted;

/// Draw one map in one tick as SVG: floors, walls, routes, pieces and monster groups
#[derive(Args)]
#[command(after_help = "Example:\n  ninegrid plot camp.toml -o camp.svg --tick 40")]
pub struct Plot {
    /// The SVG file to write; - is standard output
    #[arg(short, long, value_name = "MAP.svg")]
    output: PathBuf,
    /// The tick to draw [default: the last of a recording, that of a save, or else 1]
    #[arg(long, value_name = "N", value_parser = super::from_one)]
    tick: Option<u64>,
    /// Go on from a save, as `run` does
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// The map to draw [default: the one with the most entities]
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
    #[command(flatten)]
    world: WorldArgs,
}

impl Plot {
    pub fn execute(self) -> Outcome {
        let (mut session, _) = self.world.open(Config::new(), self.resume.as_deref(), &[&self.output])?;
        let tick = self.tick.unwrap_or(usual_tick(&session));
        let refused = run_to(&mut session, tick)?;
        let (snapshot, names) = (session.engine.snapshots().latest(), &session.names);
        let mut census = std::collections::BTreeMap::from_iter(names.maps().map(|(_, map)| (map, 0)));
        snapshot.entities().for_each(|entity| *census.entry(entity.map).or_default() += 1);
        let fullest = census.iter().rev().max_by_key(|&(_, count)| count).map(|(&map, _)| names.of_map(map));
        let map =
            names.map(self.map.as_deref().or(fullest)).map_err(|refused| Problem::general(refused.reason))?;
        if self.map.is_none() && census.len() > 1 {
            show(
                &Problem::general(format!(
                    "drawing {}, the fullest of {} maps; --map chooses another",
                    quoted(names.of_map(map)),
                    census.len()
                ))
                .note(),
            );
        }
        let svg = still(&session, &snapshot, map).map_err(|error| error.to_string())?;
        Sink::create(&self.output)?.say(&svg)?;
        unless_refused(refused)
    }
}
