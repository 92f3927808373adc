//! The command line.

mod bake;
mod baking;
mod check;
mod explain;
pub mod interrupt;
mod new;
mod pipe;
mod plot;
mod run;
mod schema;
mod stress;
mod world;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::input::{Problem, Problems};
use crate::output::Sink;
use crate::session::Refused;

const EXAMPLES: &str = "\
Examples:
  ninegrid new camp.toml                        Write a commented scenario to start from
  ninegrid run camp.toml                        Run it, and read what happened
  ninegrid run camp.toml --replay camp.html     Watch it in a browser
  ninegrid explain camp.toml --tick 40 guard scout
  ninegrid run spawns.csv --players 2000 --verify
  ninegrid stress --workload open --capacity

Exit status: 0 all well; 1 a command was refused, a check failed or output could not be written;
2 the input is unusable. Set RUST_LOG=debug to see the engine's log.";

/// Exact, deterministic monster sight and player view for game servers
#[derive(Parser)]
#[command(name = "ninegrid", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Action,
}

#[derive(Subcommand)]
enum Action {
    Run(run::Run),
    Check(check::Check),
    Explain(explain::Explain),
    Plot(plot::Plot),
    Bake(bake::Bake),
    Pipe(pipe::Pipe),
    Stress(stress::Stress),
    New(new::New),
    /// Print a JSON Schema of scenario files, for editors
    #[command(after_help = "Example:\n  ninegrid schema > ninegrid.schema.json")]
    Schema,
    /// Print completions for a shell
    #[command(after_help = "Example:\n  ninegrid completions bash > ninegrid.bash")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Why a command does not exit with 0.
enum Failure {
    /// Status 2, with the cause unless it has been shown.
    Unusable(Option<Problem>),
    /// Status 1, likewise.
    Failed(Option<String>),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Unusable(Some(problem))
    }
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Self::Failed(Some(cause))
    }
}

impl From<Refused> for Failure {
    fn from(refused: Refused) -> Self {
        refused.reason.into()
    }
}

type Outcome = Result<(), Failure>;

/// If standard error is closed, there is nobody left to tell.
fn show(problem: &Problem) {
    let coloured = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    _ = writeln!(std::io::stderr(), "{}", problem.render(coloured));
}

/// Shows the problems so far, and stops at an error among them.
fn show_all(problems: &mut Problems) -> Outcome {
    problems.drain().for_each(|problem| show(&problem));
    if problems.errors > 0 { Err(Failure::Unusable(None)) } else { Ok(()) }
}

fn print(text: &str) -> Outcome {
    Ok(Sink::standard_output().say(text)?)
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Action::Run(run) => run.execute(),
        Action::Check(check) => check.execute(),
        Action::Explain(explain) => explain.execute(),
        Action::Plot(plot) => plot.execute(),
        Action::Bake(bake) => bake.execute(),
        Action::Pipe(pipe) => pipe.execute(),
        Action::Stress(stress) => stress.execute(),
        Action::New(new) => new.execute(),
        Action::Schema => print(&format!("{:#}\n", schema::schema())),
        Action::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ninegrid", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    };
    let (status, problem) = match outcome {
        Ok(()) => (0, None),
        Err(Failure::Failed(cause)) => (1, cause.map(Problem::general)),
        Err(Failure::Unusable(problem)) => (2, problem),
    };
    problem.iter().for_each(show);
    ExitCode::from(status)
}

/// Clap's own range check names the largest `u64` in its complaint.
fn from_one(text: &str) -> Result<u64, &'static str> {
    text.parse().ok().filter(|&number| number > 0).ok_or("it must be a whole number from 1")
}
