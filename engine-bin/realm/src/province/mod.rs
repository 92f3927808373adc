//! One map of a realm, as a function of its inputs. It knows no broker and no clock.

mod border;
mod stored;
mod v1;

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use ninegrid::ErrorKind;
use ninegrid_cli::input::{ByName, Command, Line, Name};
use ninegrid_cli::output::write_events;
use ninegrid_cli::session::{Refused, Session, Travellers};
use serde_json::{Value, json};

pub use border::PIECE_BYTES;
pub use stored::Input;

use crate::atlas::{Atlas, LONGEST_NAME};
use border::Border;
use stored::{Checkpoint, Parcel};

/// Past this many bytes of replies in one tick, queries are refused, and a batch gets one refusal for all
/// its bad lines.
const MOST_REPLIES: usize = 16 << 20;
const TOO_MANY_REPLIES: &str = "this tick's replies have passed the limit of 16 MiB";

/// What a tick has to send, in the order in which it must be.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub pieces: Vec<(Name, Vec<u8>)>,
    /// By sender.
    pub replies: BTreeMap<String, Vec<u8>>,
    pub events: Vec<u8>,
    /// They follow the deletes.
    departures: Vec<Value>,
    reply_bytes: usize,
}

impl Outcome {
    /// One that has no sender to go to counts too, since a refusal is also an event.
    fn reply(&mut self, sender: Option<&str>, reply: &Value) {
        let reply = format!("{reply}\n");
        self.reply_bytes += reply.len();
        if let Some(sender) = sender {
            self.replies.entry(sender.into()).or_default().extend(reply.as_bytes());
        }
    }
}

/// The numbers of the latest inputs.
#[derive(Clone, Copy, Default)]
pub struct Cursors {
    pub commands: u64,
    pub arrivals: u64,
}

pub struct Province {
    pub name: Name,
    pub session: Session,
    pub cursors: Cursors,
    border: Border,
    atlas: Arc<Atlas>,
}

pub fn log_entry(inputs: &[Input]) -> Vec<u8> {
    stored::write(&inputs)
}

impl Province {
    pub fn begin(atlas: &Arc<Atlas>, name: &Name) -> Result<Self> {
        let (cursors, border) = Default::default();
        Ok(Self { session: atlas.begin(name)?, name: name.clone(), cursors, border, atlas: atlas.clone() })
    }

    pub fn checkpoint(&self) -> Result<Vec<u8>> {
        let (Cursors { commands, arrivals }, Border { sent, received, waiting, handovers }) =
            (self.cursors, self.border.clone());
        let mut bytes = stored::write(&Checkpoint { commands, arrivals, sent, received, waiting, handovers });
        self.session.save_to(&mut bytes).map_err(anyhow::Error::from_boxed)?;
        Ok(bytes)
    }

    pub fn restore(atlas: &Arc<Atlas>, name: &Name, checkpoint: &[u8]) -> Result<Self> {
        let (Checkpoint { commands, arrivals, sent, received, waiting, handovers }, save) =
            stored::read::<_, v1::Checkpoint>(checkpoint)?;
        let (cursors, border) =
            (Cursors { commands, arrivals }, Border { sent, received, waiting, handovers });
        Ok(Self { session: atlas.resume(save)?, name: name.clone(), cursors, border, atlas: atlas.clone() })
    }

    /// Runs the tick of a [`log_entry`]. Arrivals come first, then the scenario's commands, then the batches.
    pub fn tick(&mut self, entry: &[u8]) -> Result<Outcome> {
        let ((inputs, _), mut out) = (stored::read::<Vec<Input>, Vec<v1::Input>>(entry)?, Outcome::default());
        let (atlas, tick) = (self.atlas.clone(), self.session.next_tick);
        self.let_in(&inputs, &mut out)?;
        for timed in atlas.commands(&self.name, tick) {
            if let Err(Refused { kind, reason }) = self.command(&timed.command, &mut out) {
                let line = timed.place.line();
                writeln!(
                    out.events,
                    "{}",
                    json!({ "tick": tick, "event": "refused", "line": line, "kind": kind, "reason": reason })
                )?;
            }
        }
        for input in &inputs {
            if let &Input::Batch { sequence, ref sender, ref lines } = input {
                self.cursors.commands = sequence;
                self.take_batch(sequence, sender.as_deref(), lines, &mut out)?;
            }
        }

        let ticked = self.session.tick()?;
        write_events(&mut out.events, &ticked, &self.session.names)?;

        out.departures.drain(..).try_for_each(|line| writeln!(out.events, "{line}"))?;
        writeln!(out.events, r#"{{"tick":{tick},"event":"tick"}}"#)?;
        Ok(out)
    }

    fn let_in(&mut self, inputs: &[Input], out: &mut Outcome) -> Result<()> {
        let tick = self.session.next_tick;
        for input in inputs {
            let &Input::Arrival { sequence, ref piece } = input else { continue };
            self.cursors.arrivals = sequence;
            if let Err(error) = self.border.receive(piece) {
                let reason = format!("arrival {sequence}: {error}");
                writeln!(out.events, "{}", json!({ "tick": tick, "event": "damaged", "reason": reason }))?;
            }
        }
        for mut parcel in std::mem::take(&mut self.border.waiting) {
            let Parcel { ref from, ref names, ref saved, to, z, .. } = parcel;
            let travellers = Travellers { names: names.clone(), saved: saved.to_vec(), to, z };
            let Err(Refused { kind, reason }) = self.session.receive(&travellers) else {
                for (name, &handover) in names.iter().zip(&parcel.handovers) {
                    self.border.handovers.insert(name.clone(), handover);
                    let line = json!({ "tick": tick, "event": "joined", "name": name, "from": from, "handover": handover });
                    writeln!(out.events, "{line}")?;
                }
                continue;
            };
            if !std::mem::replace(&mut parcel.is_announced, true) {
                let line = json!({ "tick": tick, "event": "held", "name": names.first(), "from": from, "kind": kind, "reason": reason });
                writeln!(out.events, "{line}")?;
            }
            self.border.waiting.push(parcel);
        }
        Ok(())
    }

    fn take_batch(
        &mut self,
        batch: u64,
        sender: Option<&str>,
        lines: &[u8],
        out: &mut Outcome,
    ) -> Result<()> {
        let (tick, sender) =
            (self.session.next_tick, sender.filter(|name| (1..=LONGEST_NAME).contains(&name.len())));
        let refuse = |map: &str, number, Refused { kind, reason }, out: &mut Outcome| {
            let refusal = json!({
                "tick": tick, "event": "refused", "map": map, "batch": batch, "line": number,
                "kind": kind, "reason": reason,
            });
            out.reply(sender, &refusal);
            writeln!(out.events, "{refusal}")
        };
        let mut unlisted = None;
        for (number, line) in (1u64..).zip(lines.split(|&byte| byte == b'\n')) {
            match self.take_line(line, sender.is_some(), out) {
                Ok(None) => {}
                Ok(Some((key, answer))) => out.reply(
                    sender,
                    &json!({ "tick": tick - 1, "event": "answer", "map": self.name, "batch": batch, "line": number, key: answer }),
                ),
                Err(_) if out.reply_bytes > MOST_REPLIES => unlisted.get_or_insert((number, 0)).1 += 1,
                Err(refused) => refuse(&self.name, number, refused, out)?,
            }
        }
        if let Some((first, count)) = unlisted {
            let reason = format!("{count} lines from this one on are refused, and {TOO_MANY_REPLIES}");
            refuse(&self.name, first, Refused::new(ErrorKind::Limit, reason), out)?;
        }
        Ok(())
    }

    fn take_line(
        &mut self,
        line: &[u8],
        has_sender: bool,
        out: &mut Outcome,
    ) -> Result<Option<(&'static str, Value)>, Refused> {
        match self.session.parse(line)?.map(|(line, _)| line) {
            None => Ok(None),
            Some(
                Line::Tick { .. }
                | Line::Save(_)
                | Line::Command(Command::AddMap(_) | Command::Other(ByName::RemoveMap { .. })),
            ) => Err(Refused::new(
                ErrorKind::NotEnabled,
                "a realm ticks and saves by itself, and has the maps of its scenario",
            )),
            Some(Line::Command(command)) => self.command(&command, out).map(|()| None),
            Some(Line::Query(_)) if !has_sender => Err(Refused::malformed(format!(
                "a query needs a Sender header, of at most {LONGEST_NAME} bytes"
            ))),
            Some(Line::Query(_)) if out.reply_bytes > MOST_REPLIES => {
                Err(Refused::new(ErrorKind::Limit, TOO_MANY_REPLIES))
            }
            Some(Line::Query(query)) => self.session.answer(&query).map(Some),
        }
    }

    fn command(&mut self, command: &Command, out: &mut Outcome) -> Result<(), Refused> {
        match command {
            &Command::Other(ByName::Move { entity: ref name, map: Some(Some(ref map)), to })
                if *map != self.name =>
            {
                self.atlas.check_place(map, to.at)?;
                let (tick, travellers) = (self.session.next_tick, self.session.send_away(name, to)?);
                let mut handovers = Vec::new();
                for name in &travellers.names {
                    let handover = *handovers.push_mut(self.border.handovers.remove(name).unwrap_or(0) + 1);
                    out.departures.push(json!({ "tick": tick, "event": "left", "name": name, "to": map, "handover": handover }));
                }
                let (from, Travellers { names, saved, to, z }) = (self.name.clone(), travellers);
                let parcel =
                    Parcel { from, names, saved: saved.into(), to, z, handovers, is_announced: false };
                out.pieces
                    .extend(self.border.send(map, &parcel).into_iter().map(|piece| (map.clone(), piece)));
                Ok(())
            }
            Command::Other(ByName::Despawn { entity: name }) => {
                self.session.apply(command).inspect(|()| _ = self.border.handovers.remove(name))
            }
            _ => self.session.apply(command),
        }
    }
}
