//! `ninegrid explain`

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use ninegrid::Config;

use super::world::{WorldArgs, run_to, unless_refused};
use super::{Outcome, print};
use crate::input::Problem;
use crate::output::explanation::{answer, question, verdict};
use crate::text::printable;

/// Say why a monster has or has not spotted someone, or a player does or does not see something
#[derive(Args)]
#[command(
    after_help = "Examples:\n  ninegrid explain camp.toml --tick 40 guard scout\n  ninegrid explain server.recording 9001 4711"
)]
pub struct Explain {
    /// The tick to explain [default: that of a save, or else the last]
    #[arg(long, value_name = "N", value_parser = super::from_one)]
    tick: Option<u64>,
    /// Go on from a save, as `run` does
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    #[command(flatten)]
    world: WorldArgs,
    /// A monster or a trigger, for sight; or a player, for view
    #[arg(help_heading = None::<&str>)]
    observer: String,
    /// Whom it might spot or see
    #[arg(help_heading = None::<&str>)]
    subject: String,
}

impl Explain {
    pub fn execute(self) -> Outcome {
        let (mut session, _) = self.world.open(Config::new(), self.resume.as_deref(), &[])?;
        let is_of_save = session.next_tick > 1 && !session.is_recording();
        let tick = self.tick.unwrap_or(if is_of_save { session.next_tick - 1 } else { session.ticks.max(1) });
        let refused = run_to(&mut session, tick)?;
        let unusable = |cause: String| Problem::general(format!("in tick {tick}, {cause}"));
        let (engine, names) = (&session.engine, &session.names);
        let id = |name| names.entity(name).map_err(|refused| unusable(refused.reason));
        let ids = [id(&self.observer)?, id(&self.subject)?];
        let explanation = engine.explain(ids[0], ids[1]).map_err(|error| unusable(error.to_string()))?;

        let (mut text, [observer, subject]) =
            (format!("tick {tick}\n"), [&self.observer, &self.subject].map(|name| printable(name)));
        let mut kinds = Vec::new();
        for (role, name, id) in [("observer", &observer, ids[0]), ("subject", &subject, ids[1])] {
            let entity = engine.entity_info(id).map_err(|error| error.to_string())?;
            _ = writeln!(
                text,
                "{role:<10}{} {name} at {:?}{} on {}",
                entity.kind,
                entity.position,
                if entity.z == 0.0 { String::new() } else { format!(", z {},", entity.z) },
                printable(names.of_map(entity.map))
            );
            kinds.push(entity.kind);
        }
        _ = writeln!(text, "\n{}", question(&explanation));
        for finding in &explanation.findings {
            _ = writeln!(text, "  {:<5}{:<14}{}", answer(finding), finding.rule, finding.detail);
        }
        let verb = verdict(kinds[0], &explanation);
        print(&format!("{text}\nverdict: {observer} {verb} {subject}\n"))?;
        unless_refused(refused)
    }
}
