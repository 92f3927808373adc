//! `ninegrid pipe`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};

use clap::Args;
use ninegrid::ErrorKind;
use serde_json::json;

use super::world::{EngineArgs, WorldArgs, show_refusals, unless_refused};
use super::{Outcome, interrupt};
use crate::input::{Line, Problem, read_line};
use crate::output::{Sink, check_outputs, write_events};
use crate::session::{Refused, Session, with_keys};

/// Drive the engine from any language, with JSON Lines on standard input and output
#[derive(Args)]
#[command(after_help = r#"Example:
  printf '%s\n' '{"do":"move","name":"scout","to":[55,30]}' '{"do":"tick"}' | ninegrid pipe camp.toml"#)]
pub struct Pipe {
    /// Write a log that `run --commands` replays to the same events; an older one becomes FILE.prev
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    world: WorldArgs,
}

/// Standard input by lines, from a thread so that Ctrl-C is noticed while it is silent.
fn input_lines() -> Receiver<std::io::Result<Vec<u8>>> {
    let (sender, lines) = sync_channel(64);
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        loop {
            let line = read_line(&mut input);
            let failed = line.is_err();
            if line.as_ref().is_ok_and(Vec::is_empty) || sender.send(line).is_err() || failed {
                return;
            }
        }
    });
    lines
}

struct Conversation {
    session: Session,
    out: Sink,
    record: Option<Sink>,
    /// What a save must not overwrite.
    files: Vec<PathBuf>,
    refused: u64,
}

fn begin_log(path: &Path, session: &mut Session) -> Result<Sink, String> {
    if path.is_file() || !path.exists() {
        return session.begin_log_file(path).and_then(|()| Sink::append(path));
    }
    let mut device = Sink::create(path)?;
    device.write(|out| session.begin_log(out)).map(|()| device)
}

impl Pipe {
    pub fn execute(self) -> Outcome {
        let config = self.engine.config();
        let logs: Vec<PathBuf> =
            self.record.iter().flat_map(|log| [log.clone(), log.with_added_extension("prev")]).collect();
        let (mut session, mut inputs) = self.world.open(config, self.engine.resume.as_deref(), &[])?;
        if session.is_recording() {
            return Err(Problem::general(
                "a recording takes no commands; `run --ticks N --save FILE` makes a save of it",
            )
            .into());
        }
        let outputs: Vec<_> = [Path::new("-")].into_iter().chain(logs.iter().map(PathBuf::as_path)).collect();
        // A log that is being resumed is put aside, and not overwritten.
        let is_log = |input: &PathBuf| session.recorded_logs.iter().any(|log| Path::new(&log.name) == input);
        let others = inputs.iter().filter(|input| !is_log(input)).cloned().chain(self.engine.resume.clone());
        check_outputs(&outputs, &Vec::from_iter(others))?;
        inputs.extend(logs);
        let record = self.record.as_ref().map(|log| begin_log(log, &mut session)).transpose()?;
        let mut conversation =
            Conversation { session, out: Sink::standard_output(), record, files: inputs, refused: 0 };
        interrupt::catch();
        let (lines, mut number) = (input_lines(), 0);
        while !interrupt::requested() {
            match lines.recv_timeout(interrupt::POLL) {
                Ok(line) => {
                    number += 1;
                    conversation.take(
                        number,
                        line.map_err(|error| format!("cannot read standard input: {error}"))?,
                    )?;
                }
                Err(RecvTimeoutError::Timeout) => conversation.record.iter_mut().try_for_each(Sink::flush)?,
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        conversation.record.iter_mut().try_for_each(Sink::flush)?;
        unless_refused(conversation.refused)
    }
}

impl Conversation {
    /// An error ends the stream; a bad line does not.
    fn take(&mut self, number: u64, bytes: Vec<u8>) -> Result<(), String> {
        let refusal = match Session::parse(&self.session.catalog, &bytes) {
            Ok(None | Some((Line::Begin { .. }, _))) => return Ok(()),
            Ok(Some((Line::Tick { .. }, json))) => return self.tick(json),
            Ok(Some((Line::Command(command), json))) => match self.session.apply(&command) {
                Ok(()) => return self.log(json),
                Err(cause) => cause,
            },
            Ok(Some((Line::Save(file), _))) => match self.save(Path::new(&*file)) {
                Ok(()) => {
                    let tick = self.session.next_tick - 1;
                    return self
                        .out
                        .say(&format!("{}\n", json!({ "tick": tick, "event": "saved", "line": number })));
                }
                Err(cause) => Refused::new(ErrorKind::Io, cause),
            },
            Ok(Some((Line::Query(query), _))) => match self.session.answer(&query) {
                Ok(keys) => {
                    let line =
                        json!({ "tick": self.session.next_tick - 1, "event": "answer", "line": number });
                    let line = with_keys(line, keys);
                    return self.out.say(&format!("{line}\n"));
                }
                Err(cause) => cause,
            },
            Err(cause) => cause,
        };
        self.refused += 1;
        let Refused { kind, reason } = refusal;
        self.out.say(&format!(
            "{}\n",
            json!({ "event": "refused", "line": number, "kind": kind, "reason": reason })
        ))
    }

    fn save(&mut self, path: &Path) -> Result<(), String> {
        check_outputs(&[path], &self.files).map_err(|problem| problem.message)?;
        self.record.iter_mut().try_for_each(Sink::flush)?;
        self.session.save(path)
    }

    /// `command` is a JSON object with at least one key.
    fn log(&mut self, command: &str) -> Result<(), String> {
        let line = format!("{{\"tick\":{},{}", self.session.next_tick, &command[1..]);
        // In JSON that is only ever space, but a reader of logs may take it for an end of line.
        let line =
            self.session.given.push_mut(if line.contains('\r') { line.replace('\r', " ") } else { line });
        self.record.iter_mut().try_for_each(|record| record.write(|out| writeln!(out, "{line}")))
    }

    fn tick(&mut self, command: &str) -> Result<(), String> {
        // Logged first, so that a tick which fails can be replayed.
        self.log(command)?;
        self.record.iter_mut().try_for_each(Sink::flush)?;
        let tick = self.session.tick();
        self.refused += show_refusals(&mut self.session);
        let tick = match tick {
            Ok(tick) => tick,
            Err(Refused { kind, reason }) => {
                let line = json!({ "tick": self.session.next_tick, "event": "failed", "kind": kind, "reason": reason });
                return self.out.say(&format!("{line}\n")).and(Err(reason));
            }
        };
        self.out.write(|out| write_events(out, &tick, &self.session.names))?;
        self.out.say(&format!("{{\"tick\":{},\"event\":\"tick\"}}\n", tick.number()))
    }
}
