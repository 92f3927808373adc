//! What crowds, ships and mounts cost, each beside the world that it should cost no more than.

use std::time::Instant;

use ninegrid::{EntityDef, EntityId};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::stress::digest::Checksum;
use ninegrid_cli::stress::host::Host;
use ninegrid_cli::stress::workload::{OPEN, Spec, VIEW_RADIUS, Workload};

use crate::hosts::{beside, host, plain, roomy, strollers, workload};
use crate::memory::peak_memory;
use crate::race::percentile;
use crate::{Contender, Report, SEED};

const VALID: &str = "the workload is valid";

pub fn run(report: Report) {
    let open = workload("open");
    for (words, limit) in [("at a limit of 100", 100), ("with no limit", 0)] {
        let (mut crowded, mut dice) = (plain(&open), Dice::new(SEED));
        for _ in 0..3000 {
            let (at, def) = (dice.near([9000.0; 2], 5.0), EntityDef::new().view_limit(limit));
            crowded.engine.spawn_player(crowded.maps[0], at, def).expect(VALID);
        }
        report(
            &format!("open with 3,000 who stand on one spot, {words}"),
            beside(&open, plain(&open), crowded),
            "x",
        );
    }
    let times = strollers().time(40);
    report("a tick of 5,000 who stroll on one spot, by default on two threads", percentile(times, 0.5), "ms");
    peak_memory("stroll", "  peak memory", report);

    let town = Workload::new(Spec { side: 40.0, players: 2000, monsters: 0, step: 0.1, ..OPEN }, SEED);
    let limited = || host(&town, &[roomy().view_limit(100)], |_, def| def);
    let ship = Carrier::new(limited(), [100.0; 2], (0..).zip(town.start.iter().copied()));
    report(
        "a ship with 2,000 passengers and a limit of 100, beside a town of 2,000",
        beside(&town, limited(), ship),
        "x",
    );
    let [alone, ridden] = [0, 1]
        .map(|riders| Carrier::new(plain(&open), [2000.0; 2], [(0, [0.0; 2])].into_iter().take(riders)));
    report(
        "one mount that moves in a world that stands, with a rider beside without",
        beside(&open, alone, ridden),
        "x",
    );

    report("the tick of open in which the first entity gets a height", first_height_cost(open.clone()), "x");
    for world in ["open", "siege"].map(workload) {
        let mixed = host(&world, &[roomy().view_limit(500)], |id, def| {
            let def = def.priority((id % 3) as u8).layers([0, 1 + (id % 4) as u8]).z((id % 7) as f32);
            if (id as usize) < world.spec.players {
                def.view_radius(VIEW_RADIUS - 6.0 + (id % 13) as f32)
            } else {
                def
            }
        });
        let figure =
            format!("{} with heights, layers, priorities, mixed radii and a high limit", world.spec.name);
        report(&figure, beside(&world, plain(&world), mixed), "x");
    }
}

/// A world in which nothing moves but one object, and those attached to it.
struct Carrier {
    host: Host,
    carrier: EntityId,
    at: [f32; 2],
}

impl Carrier {
    fn new(mut host: Host, at: [f32; 2], riders: impl Iterator<Item = (usize, [f32; 2])>) -> Self {
        let carrier = host.engine.spawn_object(host.maps[0], at, EntityDef::new()).expect(VALID);
        riders.for_each(|(id, [x, y])| host.engine.attach(host.ids[id], carrier, [x, y, 0.0]).expect(VALID));
        Self { host, carrier, at }
    }
}

impl Contender for Carrier {
    fn tick(&mut self, _: &Workload, checksum: &mut Checksum) {
        self.at[0] += OPEN.step;
        self.host.engine.move_to(self.carrier, self.at).expect(VALID);
        checksum.read(&self.host.engine.tick().expect(VALID));
    }
}

/// Over the median tick before it.
fn first_height_cost(mut open: Workload) -> f64 {
    let (mut host, mut times) = (plain(&open), Vec::new());
    for tick in 0..=100 {
        open.advance();
        let started = Instant::now();
        if tick == 100 {
            host.spawn_monster(0, [5.0; 2], EntityDef::new().z(1.0)).expect(VALID);
        }
        host.tick(&open).expect(VALID);
        times.push(started.elapsed().as_secs_f64());
    }
    times[100] / percentile(times, 0.5)
}
