//! `ninegrid run`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use ninegrid::Tick;

use super::world::{EngineArgs, WorldArgs, show_refusals, unless_refused};
use super::{Outcome, interrupt, show};
use crate::draw::{Plan, Recorder};
use crate::input::Problem;
use crate::output::{Account, PositionLog, Sink, check_outputs, is_standard_output, write_events};
use crate::session::{Session, begin_save};
use crate::text::{counted, grouped};

const PROGRESS_AFTER: Duration = Duration::from_secs(1);

/// Run a scenario, and print the first alerts and a summary
#[derive(Args)]
#[command(after_help = "Examples:
  ninegrid run camp.toml
  ninegrid run camp.toml --events - | grep spotted
  ninegrid run camp.toml --replay camp.html
  ninegrid run server.recording --replay server.html
  ninegrid run spawns.csv --players 2000 --view-radius 30 --verify")]
pub struct Run {
    /// In place of the scenario's number of ticks
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    #[command(flatten)]
    engine: EngineArgs,
    /// Pace the ticks at the tick rate
    #[arg(long)]
    realtime: bool,
    /// Write every event as JSON Lines; - is standard output
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    events: Option<PathBuf>,
    /// Write each change of place as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    positions: Option<PathBuf>,
    /// Add a column for the height to that
    #[arg(long, requires = "positions", help_heading = "Output")]
    with_z: bool,
    /// Save the world after the last tick, for --resume
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    save: Option<PathBuf>,
    /// Write a page that plays the run in a browser
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    replay: Option<PathBuf>,
    /// Start the replay at this tick
    #[arg(long, value_name = "TICK", default_value_t = 1, requires = "replay", help_heading = "Output")]
    replay_from: u64,
    /// Keep only this map in the replay
    #[arg(long, value_name = "NAME", requires = "replay", help_heading = "Output")]
    replay_map: Option<String>,
    #[command(flatten)]
    world: WorldArgs,
}

struct Outputs {
    account: Sink,
    events: Option<Sink>,
    positions: Option<(Sink, PositionLog)>,
    replay: Option<(Sink, Recorder)>,
}

impl Outputs {
    fn take(&mut self, tick: &Tick, session: &Session) -> Result<(), String> {
        if let Some(sink) = &mut self.events {
            sink.write(|out| write_events(out, tick, &session.names))?;
        }
        if let Some((sink, log)) = &mut self.positions {
            sink.write(|out| log.write(out, tick, &session.names))?;
        }
        if let Some((_, recorder)) = &mut self.replay {
            recorder.record(tick, session).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), String> {
        self.events
            .iter_mut()
            .chain(self.positions.iter_mut().map(|(sink, _)| sink))
            .map(Sink::flush)
            .fold(Ok(()), Result::and)
    }

    fn finish(&mut self) -> Result<(), String> {
        let flushed = self.flush();
        if let Some((sink, recorder)) = &mut self.replay {
            recorder.shortfall().into_iter().for_each(|advice| show(&Problem::general(advice).warning()));
            sink.write(|out| recorder.write_page(out))?;
            sink.flush()?;
        }
        flushed
    }
}

/// Paces ticks. Time lost to a late tick is not made up.
struct Pacer {
    period: Duration,
    due: Instant,
    overruns: u64,
}

impl Pacer {
    fn wait(&mut self) {
        self.due += self.period;
        if self.due < Instant::now() {
            (self.due, self.overruns) = (Instant::now(), self.overruns + 1);
        }
        interrupt::sleep_until(self.due);
    }
}

impl Run {
    fn create_outputs(&self, account_gives_way: bool, session: &Session) -> Result<Outputs, String> {
        let create = |path: &Option<PathBuf>| path.as_deref().map(Sink::create).transpose();
        let plan = Plan {
            file: &self.world.file,
            flags: self.world.flags(self.engine.resume.as_deref()),
            ticks: self.replay_from.max(session.next_tick)..=self.ticks.unwrap_or(session.ticks),
            only_map: self.replay_map.clone(),
        };
        let recorder = self
            .replay
            .as_ref()
            .map(|_| Recorder::new(plan, session))
            .transpose()
            .map_err(|error| error.to_string())?;
        let mut positions = create(&self.positions)?.map(|sink| (sink, PositionLog::new(self.with_z)));
        positions.iter_mut().try_for_each(|(sink, log)| sink.say(log.header()))?;
        Ok(Outputs {
            account: if account_gives_way { Sink::standard_error() } else { Sink::standard_output() },
            events: create(&self.events)?,
            positions,
            replay: create(&self.replay)?.zip(recorder),
        })
    }

    pub fn execute(self) -> Outcome {
        let paths: Vec<_> = [&self.events, &self.positions, &self.replay]
            .into_iter()
            .filter_map(|path| path.as_deref())
            .collect();
        // A replay has to learn from these which pairs a save holds.
        let config = self.engine.config();
        let (mut session, inputs) = self.world.open(config, self.engine.resume.as_deref(), &paths)?;
        if let Some(save) = &self.save {
            // It may replace the save that this run resumes.
            check_outputs(&[&paths[..], &[save]].concat(), &inputs)?;
            begin_save(save)?;
        }
        let account_gives_way = paths.into_iter().any(is_standard_output);
        let ticks = self.ticks.unwrap_or(session.ticks);
        if let Some(map) = &self.replay_map
            && !session.has_commands()
            && !session.is_recording()
            && let Err(cause) = session.names.map(Some(map))
        {
            return Err(Problem::general(format!("--replay-map: {cause}")).into());
        }
        let mut outputs = self.create_outputs(account_gives_way, &session)?;
        interrupt::catch();

        let (mut account, mut refused, started) = (Account::default(), 0, Instant::now());
        let period = Duration::from_secs_f64((1.0 / session.tick_rate).min(1e9));
        let mut pacer = self.realtime.then_some(Pacer { period, due: started, overruns: 0 });
        let progress = ProgressBar::hidden();
        let mut ran = Ok(());
        while ran.is_ok() && session.next_tick <= ticks && !interrupt::requested() {
            let tick = session.tick();
            if !session.refusals.is_empty() {
                refused += progress.suspend(|| show_refusals(&mut session));
            }
            ran = tick.map_err(|failure| failure.reason).and_then(|tick| {
                let timeline = account.take(&tick, &session);
                if !timeline.is_empty() {
                    progress.suspend(|| outputs.account.say(&timeline))?;
                }
                outputs.take(&tick, &session)
            });
            if let Some(pacer) = &mut pacer {
                ran = ran.and(outputs.flush());
                pacer.wait();
            }
            if progress.length().is_none() && started.elapsed() > PROGRESS_AFTER {
                reveal(&progress, ticks);
            }
            progress.set_position(account.ticks);
        }
        progress.finish_and_clear();

        let finished = outputs.finish();
        match &self.save {
            Some(save) => ran = ran.and_then(|()| session.save(save)),
            None if ran.is_ok() && !interrupt::requested() => note_what_is_left(&mut session, ticks),
            None => {}
        }
        if let Some(note) = account.note_on_rest() {
            show(&Problem::general(note).note());
        }
        let threads = counted(self.engine.threads.into(), "thread");
        let rows = [
            Some(("engine", format!("{threads}, {} kernel", session.engine.kernel()))),
            pacer.map(|pacer| ("overruns", grouped(pacer.overruns))),
            (self.engine.verify && ran.is_ok())
                .then(|| ("verified", "every tick equals the all-pairs reference".into())),
            (refused > 0).then(|| ("refused", counted(refused, "command"))),
            interrupt::requested().then(|| {
                ("stopped", format!("by Ctrl-C or SIGTERM after tick {} of {ticks}", account.ticks))
            }),
        ];
        let said =
            outputs.account.say(&account.summary(&session, &rows.into_iter().flatten().collect::<Vec<_>>()));
        ran.and(finished).and(said)?;

        unless_refused(refused)
    }
}

/// The bar draws only on a terminal.
fn reveal(progress: &ProgressBar, ticks: u64) {
    progress.set_length(ticks);
    progress.set_style(
        ProgressStyle::with_template("{wide_bar} tick {human_pos} of {human_len}, {eta} left")
            .expect("the template is valid"),
    );
    progress.set_draw_target(indicatif::ProgressDrawTarget::stderr());
}

fn note_what_is_left(session: &mut Session, ticks: u64) {
    if let Some(first) = session.take_pending() {
        let commands = counted(1 + std::iter::from_fn(|| session.take_pending()).count() as u64, "command");
        show(
            &first
                .place
                .error(format!("the run ended at tick {ticks}, before {commands}, the first of them here"))
                .note(),
        );
    }
    if let Some(last) = session.recorded().map(|(_, last)| last).max() {
        show(
            &Problem::general(format!("the run ended at tick {ticks}, and the traces go on to tick {last}"))
                .note(),
        );
    }
}
