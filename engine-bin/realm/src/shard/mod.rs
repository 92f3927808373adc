//! One map of a realm, as a function of its inputs. It knows no broker and no clock.

mod border;
mod senders;
mod stored;
mod v1;

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use ninegrid::ErrorKind;
use ninegrid_cli::input::{ByName, Command, Line, Name};
use ninegrid_cli::output::{events_beside_frames, write_frames};
use ninegrid_cli::session::{Refused, Session, Travellers, with_keys};
use serde_json::{Value, json};

pub use border::PIECE_BYTES;
pub use stored::{Cursor, Cursors, Input, bundle, unbundle};

use crate::cores::{in_ranges, next_round};
use crate::setup::{LONGEST_NAME, RealmSetup};
use border::Border;
use stored::{Checkpoint, Parcel, Sender};

/// Past this many bytes of replies in one tick, queries are refused, and a batch gets one refusal for all
/// its bad lines.
const MOST_REPLIES: usize = 16 << 20;
const TOO_MANY_REPLIES: &str = "this tick's replies have passed the limit of 16 MiB";

/// What a tick has to send, in the order in which it must be.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    /// By the map that they are for.
    pub pieces: BTreeMap<Name, Vec<Vec<u8>>>,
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

pub struct Shard {
    pub name: Name,
    pub session: Session,
    pub cursors: Cursors,
    border: Border,
    senders: BTreeMap<String, Sender>,
    setup: Arc<RealmSetup>,
}

pub fn log_entry(inputs: &[Input]) -> Vec<u8> {
    stored::write(&inputs)
}

impl Shard {
    pub fn begin(setup: &Arc<RealmSetup>, name: &Name) -> Result<Self> {
        let (cursors, border, senders) = Default::default();
        Ok(Self {
            session: setup.begin(name)?,
            name: name.clone(),
            cursors,
            border,
            senders,
            setup: setup.clone(),
        })
    }

    pub fn checkpoint(&self) -> Result<Vec<u8>> {
        let (Cursors { commands, arrivals }, Border { sent, received, received_at, now, waiting, handovers }) =
            (self.cursors, self.border.clone());
        let (times, senders) = ([commands.time, arrivals.time, now], self.senders.clone());
        let [commands, arrivals] = [commands.sequence, arrivals.sequence];
        let checkpoint = Checkpoint {
            commands,
            arrivals,
            sent,
            received,
            waiting,
            handovers,
            times,
            received_at,
            senders,
        };
        let mut bytes = stored::write(&checkpoint);
        self.session.save_to(&mut bytes).map_err(anyhow::Error::from_boxed)?;
        Ok(bytes)
    }

    pub fn restore(setup: &Arc<RealmSetup>, name: &Name, checkpoint: &[u8]) -> Result<Self> {
        let (
            Checkpoint {
                commands,
                arrivals,
                sent,
                received,
                waiting,
                handovers,
                times,
                received_at,
                senders,
            },
            save,
        ) = stored::read::<_, v1::Checkpoint>(checkpoint)?;
        let cursors = Cursors {
            commands: Cursor { sequence: commands, time: times[0] },
            arrivals: Cursor { sequence: arrivals, time: times[1] },
        };
        let border = Border { sent, received, received_at, now: times[2], waiting, handovers };
        Ok(Self {
            session: setup.resume(name, save)?,
            name: name.clone(),
            cursors,
            border,
            senders,
            setup: setup.clone(),
        })
    }

    /// Runs the tick of a [`log_entry`]. Arrivals come first, then the scenario's commands, then the batches.
    pub fn tick(&mut self, entry: &[u8]) -> Result<Outcome> {
        let ((inputs, _), mut out) = (stored::read::<Vec<Input>, Vec<v1::Input>>(entry)?, Outcome::default());
        let (setup, tick) = (self.setup.clone(), self.session.next_tick);
        self.take_stock(&inputs, &mut out)?;
        self.let_in(&mut out)?;
        for timed in setup.commands(&self.name, tick) {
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
            if let &Input::Batch { sequence, ref sender, ref number, ref lines } = input {
                let admitted = senders::admit(&mut self.senders, tick, sender.as_deref(), number.as_deref());
                self.take_batch(sequence, sender.as_deref(), admitted.map(|()| &lines[..]), &mut out)?;
            }
        }

        let (ticked, names) = (self.session.tick()?, &self.session.names);
        let mut events = events_beside_frames(&ticked);
        while let Some(round) = next_round(&mut events) {
            let texts = in_ranges(&round, |events| {
                let mut text = Vec::new();
                events.iter().try_for_each(|event| event.write(&mut text, tick, names)).map(|()| text)
            });
            texts.into_iter().try_for_each(|text| out.events.write_all(&text?))?;
        }
        write_frames(&mut out.events, &ticked, names)?;
        out.departures.drain(..).try_for_each(|line| writeln!(out.events, "{line}"))?;
        writeln!(out.events, r#"{{"tick":{tick},"event":"tick"}}"#)?;
        Ok(out)
    }

    /// Notes how far the streams have been read, takes in the pieces, and announces what has been lost.
    fn take_stock(&mut self, inputs: &[Input], out: &mut Outcome) -> Result<()> {
        for input in inputs {
            let mut loss = None;
            match *input {
                Input::Batch { sequence, .. } => self.cursors.commands.sequence = sequence,
                Input::Arrival { sequence, ref piece } => {
                    self.cursors.arrivals.sequence = sequence;
                    loss =
                        self.border.receive(piece).err().map(|error| format!("arrival {sequence}: {error}"));
                }
                Input::Loss { ref reason } => loss = Some(reason.clone()),
                Input::Stamp { cursors, time } => {
                    (self.cursors, self.border.now) = (cursors, time.max(self.border.now + 1))
                }
            }
            if let Some(reason) = loss {
                writeln!(
                    out.events,
                    "{}",
                    json!({ "tick": self.session.next_tick, "event": "damaged", "reason": reason })
                )?;
            }
        }
        Ok(())
    }

    fn let_in(&mut self, out: &mut Outcome) -> Result<()> {
        let tick = self.session.next_tick;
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
        lines: Result<&[u8], Refused>,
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
        let mut lines = match lines {
            Ok(lines) => lines.split(|&byte| byte == b'\n'),
            Err(refused) => return Ok(refuse(&self.name, 0, refused, out)?),
        };
        let (setup, mut unlisted) = (self.setup.clone(), None);
        let parse = |line: &&[u8]| Ok(Session::parse(&setup.catalog, line)?.map(|(line, _)| line));
        let rounds = std::iter::from_fn(|| next_round(&mut lines));
        let parsed =
            rounds.flat_map(|round| in_ranges(&round, |lines| Vec::from_iter(lines.iter().map(parse))));
        for (number, line) in (1u64..).zip(parsed.flatten()) {
            match line.and_then(|line| self.take_line(line, sender.is_some(), out)) {
                Ok(None) => {}
                Ok(Some(keys)) => out.reply(
                    sender,
                    &with_keys(json!({ "tick": tick - 1, "event": "answer", "map": self.name, "batch": batch, "line": number }), keys),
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
        line: Option<Line>,
        has_sender: bool,
        out: &mut Outcome,
    ) -> Result<Option<Vec<(&'static str, Value)>>, Refused> {
        match line {
            None => Ok(None),
            Some(
                Line::Tick { .. }
                | Line::Begin { .. }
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
                self.setup.check_place(map, to.at)?;
                let (tick, travellers) = (self.session.next_tick, self.session.send_away(name, to)?);
                let mut handovers = Vec::new();
                for name in &travellers.names {
                    let handover = *handovers.push_mut(self.border.handovers.remove(name).unwrap_or(0) + 1);
                    out.departures.push(json!({ "tick": tick, "event": "left", "name": name, "to": map, "handover": handover }));
                }
                let (from, Travellers { names, saved, to, z }) = (self.name.clone(), travellers);
                let parcel =
                    Parcel { from, names, saved: saved.into(), to, z, handovers, is_announced: false };
                out.pieces.entry(map.clone()).or_default().extend(self.border.send(map, &parcel));
                Ok(())
            }
            Command::Other(ByName::Despawn { entity: name }) => {
                self.session.apply(command).inspect(|()| _ = self.border.handovers.remove(name))
            }
            _ => self.session.apply(command),
        }
    }
}
