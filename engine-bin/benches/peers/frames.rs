//! What frames cost in time, beside the loop that a server would write; and in bytes.

use std::hint::black_box;
use std::time::Instant;

use ninegrid::{Config, EntityDef, EntityId, Pose, Tick};
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{OPEN, Spec, Workload};

use crate::race::percentile;
use crate::{Report, SEED};

const VALID: &str = "the workload is valid";
const WARM: usize = 20;

pub fn run(report: Report) {
    for (name, spec, stroll) in [
        ("open", OPEN, false),
        ("open, where a third stroll", OPEN, true),
        ("siege", Spec { side: 200.0, players: 2000, monsters: 2000, ..OPEN }, false),
        ("2,000 players in a square of 60", Spec { side: 60.0, players: 2000, monsters: 0, ..OPEN }, false),
    ] {
        let [updates, by_hand, frames] = times(spec, stroll);
        report(&format!("{name}: a tick with every client's frame"), frames, "ms");
        report(
            "  as fast as a tick with updates, and a loop that encodes them",
            (updates + by_hand) / frames,
            "x",
        );
        report("  what frames add to that tick, beside that loop", (frames - updates) / by_hand, "x");
    }
    let [nobody, legs, steps] = [None, Some(true), Some(false)].map(bytes_among_strollers);
    report("300 players among 3,000 who stroll: the players' bytes, a client and tick", nobody, "B");
    report("  the monsters' bytes", legs - nobody, "B");
    report("  beside those of their steps", (legs - nobody) / (steps - nobody), "x");
}

/// Only the job of serving has updates.
fn host(workload: &Workload, job: Job, config: Config, strolls: impl Fn(u32) -> bool) -> Host {
    let Spec { side, players, .. } = workload.spec;
    let def =
        |id: u32, def: EntityDef| if id as usize >= players && strolls(id) { def.wander(8.0) } else { def };
    Host::with(workload, job, config.threads(1), &[Job::Serve.map([side; 2])], def).expect(VALID)
}

/// Each with a height and a facing.
fn poses(workload: &Workload, ids: &[EntityId]) -> Vec<(EntityId, Pose)> {
    let pose =
        |&(id, [x, y]): &(u32, [f32; 2])| (ids[id as usize], Pose::new([x, y, x * 0.01]).facing(y % 180.0));
    workload.moves.iter().map(pose).collect()
}

/// The median milliseconds of a tick with updates, of the loop after it, and of a tick with frames.
fn times(spec: Spec, stroll: bool) -> [f64; 3] {
    let mut workload = Workload::new(spec, SEED);
    let strolls = |id| stroll && id % 3 == 0;
    let mut hosts = [(Job::Serve, false), (Job::Both, true)]
        .map(|(job, frames)| host(&workload, job, Config::new().frames(frames), strolls));
    let mut sockets = vec![Vec::new(); spec.players];
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..WARM + 100 {
        workload.advance();
        for Host { engine, ids, .. } in &mut hosts {
            let moves = poses(&workload, ids);
            let started = Instant::now();
            engine.move_many(&moves).expect(VALID);
            let tick = engine.tick().expect(VALID);
            if let Ok(frames) = tick.frames() {
                black_box(frames.map(|frame| frame.bytes.len()).sum::<usize>());
                times[2].push(started.elapsed());
            } else {
                let ticked = Instant::now();
                encode_by_hand(&tick, &mut sockets);
                times[0].push(ticked - started);
                times[1].push(ticked.elapsed());
            }
        }
    }
    times.map(|times| {
        percentile(times[WARM..].iter().map(|time| time.as_secs_f64() * 1e3).collect::<Vec<_>>(), 0.5)
    })
}

/// Twelve bytes for a create or an update, and four for a delete. It tells no client of its own player.
#[inline(never)]
fn encode_by_hand(tick: &Tick, sockets: &mut [Vec<u8>]) {
    let record = |tag: u64, [x, y, z]: [f32; 3], facing: f32| {
        let mut bytes = [0; 12];
        bytes[..4].copy_from_slice(&(tag as u32).to_le_bytes());
        bytes[4..6].copy_from_slice(&((x * 16.0) as u16).to_le_bytes());
        bytes[6..8].copy_from_slice(&((y * 16.0) as u16).to_le_bytes());
        bytes[8..10].copy_from_slice(&((z * 16.0) as i16).to_le_bytes());
        bytes[10..].copy_from_slice(&((facing * 182.0) as i16).to_le_bytes());
        bytes
    };
    for socket in sockets.iter_mut() {
        socket.clear();
    }
    for batch in tick.views() {
        let socket = &mut sockets[batch.viewer().tag() as usize];
        for delete in batch.disappeared() {
            socket.extend_from_slice(&(delete.subject().tag() as u32).to_le_bytes());
        }
        for create in batch.creates() {
            socket.extend_from_slice(&record(create.subject.tag(), create.point, create.facing));
        }
    }
    for batch in tick.updates().expect(VALID) {
        let socket = &mut sockets[batch.viewer().tag() as usize];
        for update in batch.moves() {
            socket.extend_from_slice(&record(update.subject.tag(), update.point, update.facing));
        }
    }
    black_box(sockets);
}

/// For one client in one tick: with no monsters, with those that the engine walks, or with the host taking their steps.
fn bytes_among_strollers(are_walked: Option<bool>) -> f64 {
    const TICKS: usize = 400;
    let spec = Spec { side: 700.0, players: 300, monsters: 3000, ..OPEN };
    let mut workload = Workload::new(spec, SEED);
    let mut walking = host(&workload, Job::Both, Config::new(), |_| true);
    let mut framing = host(&workload, Job::Both, Config::new().frames(true), |_| are_walked == Some(true));
    if are_walked.is_none() {
        for &monster in &framing.ids[spec.players..] {
            framing.engine.despawn(monster).expect(VALID);
        }
    }
    let mut bytes = 0;
    for number in 0..WARM + TICKS {
        workload.advance();
        if are_walked == Some(false) {
            for it in walking.tick(&workload).expect(VALID).snapshot().moved() {
                let id = framing.ids[it.tag as usize];
                if it.tag as usize >= spec.players {
                    framing.engine.move_to(id, Pose::new(it.position).facing(it.facing)).expect(VALID);
                }
            }
        }
        let tick = framing.tick(&workload).expect(VALID);
        if number >= WARM {
            bytes += tick.frames().expect(VALID).map(|frame| frame.bytes.len()).sum::<usize>();
        }
    }
    bytes as f64 / (TICKS * spec.players) as f64
}
