//! Writes a seeded workload for the other languages to replay, and replays it from Rust as they do.
//!
//! `replay FILE WORKLOAD TICKS` writes it. `replay FILE` prints the checksum of the serving job's events, and
//! the median tick in microseconds.
//!
//! ```text
//! | players, entities, ticks: u32 | side: f32 | x, y for each entity | for each tick: count, then number, x, y |
//! ```

use std::time::Instant;

use ninegrid::{AlertKind, Config, Engine, EntityDef, MapDef, Tick, ViewMode};
use ninegrid_cli::stress::workload::{Spec, Workload};

type Failure = Box<dyn std::error::Error>;

fn write(spec: Spec, ticks: u32) -> Vec<u32> {
    let mut workload = Workload::new(spec, 1);
    let mut words = vec![spec.players as u32, workload.start.len() as u32, ticks, spec.side.to_bits()];
    words.extend(workload.start.as_flattened().iter().map(|along| along.to_bits()));
    for _ in 0..ticks {
        workload.advance();
        words.push(workload.moves.len() as u32);
        words.extend(workload.moves.iter().flat_map(|&(number, [x, y])| [number, x.to_bits(), y.to_bits()]));
    }
    words
}

/// The order of the events counts too.
fn digest(mut sum: u64, tick: &Tick) -> ninegrid::Result<u64> {
    let mut add = |observer: u64, subject: u64, detail: u32| {
        sum = sum.wrapping_mul(31).wrapping_add((observer << 40) ^ (subject << 20) ^ u64::from(detail));
    };
    for alert in tick.alerts() {
        add(
            alert.observer().tag(),
            alert.subject().map_or(0, |it| it.tag()),
            (alert.kind() == AlertKind::Spotted).into(),
        );
    }
    for view in tick.views() {
        view.disappeared().iter().for_each(|change| add(view.viewer().tag(), change.subject().tag(), 2));
        view.appeared().iter().for_each(|change| add(view.viewer().tag(), change.subject().tag(), 3));
    }
    for batch in tick.updates()? {
        let viewer = batch.viewer().tag();
        batch.moves().for_each(|it| {
            add(viewer, it.subject.tag(), (it.position[0] * 64.0 + it.position[1] * 128.0) as u32)
        });
    }
    Ok(sum)
}

fn replay(words: &[u32]) -> Result<(), Failure> {
    let (&[players, entities, ticks, side], rest) =
        words.split_first_chunk().ok_or("the file is cut short")?;
    let (start, mut rest) = rest.split_at(2 * entities as usize);
    let mut engine = Engine::new(Config::new().threads(1).updates(true))?;
    let map = engine.add_map(MapDef::new([f32::from_bits(side); 2]).view(ViewMode::Radius))?;
    let mut ids = Vec::new();
    for (tag, at) in (0..).zip(start.as_chunks::<2>().0) {
        let spawn = if tag < players { Engine::spawn_player } else { Engine::spawn_monster };
        ids.push(spawn(&mut engine, map, at.map(f32::from_bits), EntityDef::new().tag(tag.into()))?);
    }
    let (mut sum, mut steps, mut times) = (0, Vec::new(), Vec::new());
    for _ in 0..ticks {
        let moves;
        (moves, rest) = rest[1..].split_at(3 * rest[0] as usize);
        let started = Instant::now();
        steps.clear();
        steps.extend(
            moves
                .as_chunks()
                .0
                .iter()
                .map(|&[number, x, y]| (ids[number as usize], [x, y].map(f32::from_bits))),
        );
        engine.move_many(&steps)?;
        sum = digest(sum, &engine.tick()?)?;
        times.push(started.elapsed());
    }
    times.sort();
    println!("{sum} {}", times[times.len() / 2].as_micros());
    Ok(())
}

fn main() -> Result<(), Failure> {
    match &Vec::from_iter(std::env::args().skip(1))[..] {
        [file] => replay(&Vec::from_iter(
            std::fs::read(file)?.as_chunks().0.iter().copied().map(u32::from_ne_bytes),
        )),
        [file, workload, ticks] => {
            let words = write(Spec::named(workload).ok_or("there is no such workload")?, ticks.parse()?);
            Ok(std::fs::write(file, Vec::from_iter(words.into_iter().flat_map(u32::to_ne_bytes)))?)
        }
        _ => Err("usage: replay FILE [WORKLOAD TICKS]".into()),
    }
}
