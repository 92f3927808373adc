//! What must hold of a realm's tape, whatever was done to its nodes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use ninegrid::Value::Whole;
use ninegrid_cli::dice::Dice;
use ninegrid_cli::input::Name;
use ninegrid_realm::parts::Part;
use ninegrid_realm::setup::RealmSetup;
use ninegrid_realm::shard::Shard;
use serde_json::Value;

use crate::gateway::{PLAYERS, SHY, baggage};
use crate::tape::{Tape, Track, lines};

fn ticks(log: &Track) -> impl Iterator<Item = &Part> {
    log.entries.iter().map(|(_, entry)| entry).filter(|entry| entry.text("Entry") == Some("tick"))
}

/// Each has every tick once, in order.
pub fn check_logs(tape: &Tape) -> Result<()> {
    for ((_, map), log) in tape.lock().unwrap().iter().filter(|((topic, _), _)| *topic == "log") {
        for (due, entry) in (1..).zip(ticks(log)) {
            let tick = entry.number("Tick")?;
            ensure!(tick == due, "the log of {map} has tick {tick} where tick {due} belongs");
        }
    }
    Ok(())
}

/// Replays the map's whole log on one engine, with no checkpoint, beside what was published.
fn replay(setup: &Arc<RealmSetup>, map: &Name, log: &Track, events: &Track) -> Result<Shard> {
    log.fault.iter().chain(&events.fault).try_for_each(|fault| bail!("{fault}"))?;
    let (mut shard, mut published) = (Shard::begin(setup, map)?, events.entries.iter());
    for entry in ticks(log) {
        let tick = shard.session.next_tick;
        let (_, heard) = published.next().with_context(|| format!("tick {tick} was not published"))?;
        let replayed = shard.tick(&entry.payload)?.events;
        if replayed != heard.payload {
            let first =
                lines(&heard.payload).zip(lines(&replayed)).find(|(heard, replayed)| heard != replayed);
            let (heard, replayed) = first.unwrap_or_default();
            bail!("tick {tick} has {heard} where its replay has {replayed}");
        }
    }
    let whole: usize = events.entries.iter().map(|(_, tick)| tick.payload.len()).sum();
    ensure!(published.next().is_none() && whole == events.bytes, "it published more than its log holds");
    Ok(shard)
}

fn check_population(shards: &[Shard]) -> Result<()> {
    let only = |name: &str| match Vec::from_iter(shards.iter().filter(|it| it.session.names.is_taken(name)))[..]
    {
        [shard] => Ok((shard, shard.session.names.entity(name)?)),
        ref several => bail!("{name} is on {} maps", several.len()),
    };
    let mut names = shards.iter().flat_map(|it| it.session.names.entities());
    names.try_for_each(
        |(name, _)| if name.starts_with("ghost") { bail!("{name} is still there") } else { Ok(()) },
    )?;
    for player in 0..PLAYERS {
        let (home, id) = only(&format!("p{player}"))?;
        let engine = &home.session.engine;
        ensure!(
            engine.entity_def(id)?.get("level") == Some(&Whole(player as u64)),
            "p{player} has lost its level"
        );
        for item in baggage(player) {
            let parent = engine.entity_info(only(&item)?.1).ok().and_then(|info| info.parent);
            ensure!(parent.is_some_and(|parent| parent.id() == id), "{item} has come off");
        }
    }
    Ok(())
}

/// One player's client, behind a gateway that holds each stay's events until the stay before has ended.
#[derive(Default)]
struct Client {
    known: BTreeMap<String, Value>,
    stay: u64,
    /// By stay: an event, and the place of its subject.
    held: BTreeMap<u64, VecDeque<(Value, Value)>>,
}

impl Client {
    fn take(&mut self, stay: u64, event: &Value, place: Value) -> Result<()> {
        ensure!(stay >= self.stay, "{event} comes after its stay has ended");
        self.held.entry(stay).or_default().push_back((event.clone(), place));
        while let Some((event, place)) = self.held.get_mut(&self.stay).and_then(VecDeque::pop_front) {
            let subject = event["subject"].as_str().unwrap_or_default().to_owned();
            let is_sound = match event["event"].as_str() {
                Some("appear") => self.known.insert(subject, place).is_none(),
                Some("moved") => self.known.insert(subject, place).is_some(),
                Some("disappear") => self.known.remove(&subject).is_some(),
                _ => {
                    self.stay += 1;
                    self.known.is_empty() && event["handover"] == self.stay
                }
            };
            ensure!(is_sound, "{event} makes no sense to the client");
        }
        Ok(())
    }
}

/// The maps' ticks are heard in a random order, as by a gateway that lags behind some.
fn play_clients(mut maps: Vec<&[(std::time::Instant, Part)]>) -> Result<BTreeMap<String, Client>> {
    let (mut clients, mut dice) = (BTreeMap::<String, Client>::new(), Dice::new(2));
    let (mut stays, mut joined) = (vec![BTreeMap::new(); maps.len()], BTreeSet::new());
    while maps.iter().any(|ticks| !ticks.is_empty()) {
        let map = dice.below(maps.len());
        let Some((_, tick)) = maps[map].split_off_first() else { continue };
        let events = Vec::from_iter(lines(&tick.payload));

        for event in &events {
            let name = event["observer"].as_str().or(event["name"].as_str()).unwrap_or_default().to_owned();
            let handover = event["handover"].as_u64().unwrap_or_default();
            match event["event"].as_str().unwrap_or_default() {
                "joined" => {
                    ensure!(joined.insert((name.clone(), handover)), "{event} comes twice");
                    stays[map].insert(name, handover);
                }
                "left" => clients.entry(name).or_default().take(handover - 1, event, Value::Null)?,
                "appear" | "moved" | "disappear" => {
                    let number = |key: &str| event[key].as_str()?.strip_prefix('p')?.parse::<usize>().ok();
                    let shunned =
                        number("observer").filter(|&player| player < SHY).map(|player| player + SHY);
                    ensure!(shunned.is_none() || shunned != number("subject"), "{event} is against a force");
                    let place = event["at"].clone();
                    let stay = stays[map].get(&name).copied().unwrap_or(0);
                    clients.entry(name).or_default().take(stay, event, place)?;
                }
                "held" | "damaged" => bail!("{event}"),
                "refused" => ensure!(event["kind"] == "malformed" || event["kind"] == "duplicate", "{event}"),
                _ => {}
            }
        }
    }
    Ok(clients)
}

fn check_clients(shards: &[Shard], clients: &BTreeMap<String, Client>) -> Result<()> {
    for Shard { session, .. } in shards {
        let world = session.engine.snapshots().latest();
        for player in world.entities().filter(|entity| entity.kind == ninegrid::EntityKind::Player) {
            let name = session.names.of(player.tag);
            let truth = BTreeMap::from_iter(
                world.view_of(player.id)?.map(|it| (session.names.of(it.tag), Some(it.position))),
            );
            let client = &clients[name];
            let known = client
                .known
                .iter()
                .map(|(name, at)| (name.as_str(), serde_json::from_value(at.clone()).ok()));
            ensure!(BTreeMap::from_iter(known) == truth, "the client of {name} differs from the world");
            ensure!(client.held.values().all(VecDeque::is_empty), "the client of {name} still waits");
        }
    }
    Ok(())
}

/// Returns what was checked.
pub fn judge(setup: &Arc<RealmSetup>, tape: &Tape) -> Result<String> {
    check_logs(tape)?;
    let tape = tape.lock().unwrap();
    let [logs, events] = ["log", "events"]
        .map(|topic| Vec::from_iter(setup.maps.keys().map(|map| &tape[&(topic, map.clone())])));
    let replays = setup.maps.keys().zip(logs.iter().zip(&events));
    let replays = replays
        .map(|(map, (log, events))| replay(setup, map, log, events).with_context(|| format!("map {map}")));
    let shards = replays.collect::<Result<Vec<_>>>()?;
    let clients = play_clients(events.iter().map(|track| &track.entries[..]).collect())?;
    check_population(&shards)?;
    check_clients(&shards, &clients)?;

    let count = |text| {
        events
            .iter()
            .flat_map(|track| &track.entries)
            .flat_map(|(_, tick)| crate::tape::lines_with(&tick.payload, text))
            .count()
    };
    let (ticks, fights, handovers) =
        (count(r#""event":"tick""#), count(r#""engaged""#), count(r#""joined","name":"p"#));
    let were_split = |tracks: &[&Track]| tracks.iter().any(|track| track.messages > track.entries.len());
    ensure!(
        fights > 100 && handovers > 100 && were_split(&logs) && were_split(&events),
        "the drill was too tame"
    );
    Ok(format!("{ticks} ticks, {fights} fights and {handovers} hand-overs of players"))
}
