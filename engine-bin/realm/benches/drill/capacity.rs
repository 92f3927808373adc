//! How many moving players one node serves at the tick rate, beside the embedded engine.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use async_nats::HeaderMap;
use futures_util::StreamExt;
use ninegrid::{Config, EntityDef};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::input::{self, Name, Options, Problems, Spot};
use ninegrid_cli::session::Session;
use ninegrid_cli::stress::digest::Checksum;
use ninegrid_realm::setup::RealmSetup;

use crate::rig::{POLL, Rig};

const TICKS: u64 = 100;

/// Each starts by a monster, and walks a circle at 0.35 a tick.
struct Crowd(Vec<(Name, [f32; 2], f32)>);

impl Crowd {
    fn new(setup: &RealmSetup, count: usize) -> Result<Self> {
        let posts = setup
            .maps
            .iter()
            .flat_map(|(map, map_setup)| map_setup.spawns.iter().map(move |spawn| (map, &spawn.spot)));
        let posts = Vec::from_iter(
            posts.filter_map(|(map, spot)| if let Spot::At(at) = spot { Some((map, *at)) } else { None }),
        );
        let mut dice = Dice::new(1);
        let player = |_| {
            posts.get(dice.below(posts.len())).map(|&(map, at)| (map.clone(), at, dice.unit() as f32 * 7.0))
        };
        Ok(Self(
            (0..count)
                .map(player)
                .collect::<Option<_>>()
                .context("the world has no monster at a fixed place")?,
        ))
    }

    fn places(&self, tick: u64) -> impl Iterator<Item = (&Name, [f32; 2])> {
        self.0.iter().map(move |(map, [x, y], phase)| {
            let (sin, cos) = (phase + tick as f32 * 0.35 / 20.0).sin_cos();
            (map, [x + 20.0 * cos, y + 20.0 * sin])
        })
    }
}

/// The median tick, in milliseconds.
fn embedded(scenario: &Path, crowd: &Crowd) -> Result<f64> {
    let problems = &mut Problems::default();
    let session = Session::new(
        input::load(scenario, &Options::default(), problems),
        Config::new().updates(true),
        problems,
        |_, _| {},
    );
    let Session { mut engine, names, .. } = session.context("the world is unusable")?;
    let mut moves = Vec::new();
    for (map, at) in crowd.places(0) {
        moves.push((engine.spawn_player(names.map(Some(map))?, at, EntityDef::new())?, at));
    }
    let (mut times, mut checksum) = (Vec::new(), Checksum::default());
    for tick in 1..=TICKS / 4 {
        moves.iter_mut().zip(crowd.places(tick)).for_each(|(step, (_, to))| step.1 = to);
        let began = Instant::now();
        engine.move_many(&moves)?;
        checksum.read(&engine.tick()?);
        times.push(began.elapsed());
    }
    std::hint::black_box(checksum);
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1e3)
}

/// The share of its ticks that the slowest map got, and the megabytes of events a second.
async fn on_a_node(scenario: &Path, setup: &RealmSetup, crowd: &Crowd) -> Result<(f64, f64)> {
    let mut rig = Rig::cluster().await?;
    let (broker, bytes) = (rig.gateway().await?, Arc::new(AtomicU64::new(0)));
    rig.start_node("a", scenario, "--moves", &[])?;
    let mut ticks = Vec::new();
    for map in setup.maps.keys() {
        let (mut events, bytes) =
            (broker.client.subscribe(broker.subject("events", map)).await?, bytes.clone());
        let count = ticks.push_mut(Arc::new(AtomicU64::new(0))).clone();
        tokio::spawn(async move {
            while let Some(part) = events.next().await {
                bytes.fetch_add(part.payload.len() as u64, Ordering::Relaxed);
                count.fetch_add(part.payload.ends_with(b"\"tick\"}\n").into(), Ordering::Relaxed);
            }
        });
    }
    while ticks.iter().any(|count| count.load(Ordering::Relaxed) == 0) && !rig.has_ended("a")? {
        tokio::time::sleep(POLL).await;
    }
    let (mut clock, mut began) =
        (tokio::time::interval(Duration::from_secs_f64(1.0 / setup.tick_rate)), Instant::now());
    for tick in 0..TICKS + 40 {
        clock.tick().await;
        if tick == 40 {
            ticks.iter().chain([&bytes]).for_each(|count| count.store(0, Ordering::Relaxed));
            began = Instant::now();
        }
        let mut batches = std::collections::BTreeMap::<_, String>::new();
        let (verb, key) = if tick == 0 { ("spawn_player", "at") } else { ("move", "to") };
        for (number, (map, [x, y])) in crowd.places(tick).enumerate() {
            writeln!(
                batches.entry((map, number / 8192)).or_default(),
                r#"{{"do":"{verb}","name":"p{number}","{key}":[{x},{y}]}}"#
            )?;
        }
        let sends = batches
            .into_iter()
            .map(|((map, _), lines)| broker.store("commands", map, HeaderMap::new(), lines));
        for sent in futures_util::future::join_all(sends).await {
            sent?;
        }
    }
    let (slowest, seconds) =
        (ticks.iter().map(|count| count.load(Ordering::Relaxed)).min(), began.elapsed().as_secs_f64());
    Ok((
        slowest.unwrap_or(0) as f64 / seconds / setup.tick_rate,
        bytes.load(Ordering::Relaxed) as f64 / seconds / 1e6,
    ))
}

pub async fn measure(scenario: &Path, setup: &RealmSetup) -> Result<()> {
    let counts = || (0..).flat_map(|doubling| [500 << doubling, 750 << doubling]);
    for count in counts() {
        let (share, megabytes) = on_a_node(scenario, setup, &Crowd::new(setup, count)?).await?;
        println!(
            "a node, {count} players: the slowest map gets {:.0}% of its ticks; {megabytes:.1} MB of events a second",
            share * 100.0
        );
        if share < 0.95 {
            break;
        }
    }
    for count in counts() {
        let ms = embedded(scenario, &Crowd::new(setup, count)?)?;
        println!("embedded, {count} players: {ms:.1} ms a tick");
        if ms > 1e3 / setup.tick_rate {
            break;
        }
    }
    Ok(())
}
