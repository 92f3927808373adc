//! `ninegrid bake`

use std::path::PathBuf;

use clap::Args;
use ninegrid::Config;

use super::world::WorldArgs;
use super::{Outcome, print};
use crate::input::{Problem, is_baked};
use crate::output::Sink;
use crate::text::{printable, quoted};

/// Write a map's 3D level to a file that loads without baking
#[derive(Args)]
#[command(after_help = "Example:\n  ninegrid bake keep.obj -o keep.level")]
pub struct Bake {
    /// The file to write
    #[arg(short, long, value_name = "FILE.level")]
    output: PathBuf,
    /// The map whose level to write [default: the only one]
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
    #[command(flatten)]
    world: WorldArgs,
}

impl Bake {
    pub fn execute(self) -> Outcome {
        if !is_baked(&self.output) {
            return Err(Problem::of_file(&self.output, "the name of a baked level must end in .level").into());
        }
        let (session, _) = self.world.open(Config::new().threads(1), None, &[&self.output])?;
        let map =
            session.names.map(self.map.as_deref()).map_err(|refused| Problem::general(refused.reason))?;
        let Some(level) = session.landscape(map).and_then(|landscape| landscape.level.as_ref()) else {
            let name = quoted(session.names.of_map(map));
            return Err(Problem::general(format!("the map {name} has no mesh and no navmesh")).into());
        };
        let mut sink = Sink::create(&self.output)?;
        sink.write(|out| std::io::Write::write_all(out, &level.to_bytes()))?;
        sink.flush()?;
        let file = self.output.to_string_lossy();
        print(&format!("Wrote {}. Name it as a map's `file`.\n", printable(&file)))
    }
}
