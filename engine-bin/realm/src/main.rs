use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use ninegrid_cli::commands::interrupt;
use ninegrid_cli::input::Problems;

use ninegrid_realm::address::{Address, plain_name};
use ninegrid_realm::broker::{Broker, described};
use ninegrid_realm::map_log::Log;
use ninegrid_realm::setup::{Output, RealmSetup};
use ninegrid_realm::status::Status;
use ninegrid_realm::streams::StreamOptions;

/// A ninegrid world across machines, on NATS JetStream
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  ninegrid-realm node world.toml --nats nats://127.0.0.1:4222 --moves
  ninegrid-realm status --nats nats://127.0.0.1:4222

Exit status: 0 all well; 1 the broker failed or refused; 2 the input is unusable."
)]
enum Action {
    /// Run a share of the scenario's maps, until Ctrl-C or SIGTERM hands them over
    Node {
        /// The same for every node: a scenario, spawn table or Tiled map
        scenario: PathBuf,
        /// What the log and `status` call this node; a few letters are added
        #[arg(long, value_name = "NAME", default_value = "node", value_parser = plain_name)]
        name: String,
        /// How often a map is saved, which bounds what its next owner has to replay
        #[arg(long, value_name = "TICKS", default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..))]
        checkpoint_every: u64,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        address: Address,
        #[command(flatten)]
        streams: StreamOptions,
    },
    /// Let a damaged map go on from what its log still holds; travellers may then be lost or doubled
    Resume {
        map: String,
        #[command(flatten)]
        address: Address,
    },
    /// Show who owns what, and how far behind each map is
    Status {
        /// As one JSON object
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        address: Address,
    },
}

async fn act(action: Action) -> Result<ExitCode> {
    match action {
        Action::Node { scenario, name, checkpoint_every, output, address, streams } => {
            let mut problems = Problems::default();
            let setup = RealmSetup::load(&scenario, output, &mut problems);
            problems
                .drain()
                .try_for_each(|problem| writeln!(std::io::stderr(), "{}", problem.render(false)))?;
            if problems.errors > 0 {
                return Ok(2.into());
            }
            let broker = Broker::connect(address).await?;
            interrupt::catch();
            let limits = streams.set_up(&broker, &setup).await?;
            ninegrid_realm::node::run(broker, setup, &name, limits, checkpoint_every).await?;
        }
        Action::Resume { map, address } => Log::resume(&Broker::connect(address).await?, &map).await?,
        Action::Status { json, address } => {
            let status = Status::read(&Broker::connect(address).await?).await?;
            let text = if json { serde_json::to_string(&status)? + "\n" } else { status.table() };
            std::io::stdout().write_all(text.as_bytes())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

#[tokio::main]
async fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("ninegrid_realm=info")).init();
    act(Action::parse()).await.unwrap_or_else(|error| {
        _ = writeln!(std::io::stderr(), "error: {}", described(&error));
        ExitCode::FAILURE
    })
}
