//! What teams, fog, budgets and facings cost, each beside the world that it should cost little more than.

use std::hint::black_box;

use ninegrid::{Config, EntityDef, EntityId, Pose};
use ninegrid_cli::stress::digest::Checksum;
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{OPEN, Spec, Workload};

use crate::hosts::{beside, host, plain, roomy, workload};
use crate::race::{Runner, cost, percentile};
use crate::{Contender, Report, SEED, town};

const VALID: &str = "the workload is valid";
const PARTY: u32 = 5;

/// A host that hands over all its moves at once, as `pose` makes them from an id and the workload's moves.
struct Poser<F>(Host, F, Vec<(EntityId, Pose)>);

impl<F: Fn(usize, &[(u32, [f32; 2])]) -> Pose> Contender for Poser<F> {
    fn tick(&mut self, Workload { moves, .. }: &Workload, checksum: &mut Checksum) {
        let Self(Host { engine, ids, .. }, pose, poses) = self;
        poses.clear();
        poses.extend((0..moves.len()).map(|at| (ids[moves[at].0 as usize], pose(at, moves))));
        checksum.read(&engine.move_many(poses).and_then(|()| engine.tick()).expect(VALID));
    }
}

pub fn run(report: Report) {
    let open = workload("open");
    let [alone, teamed] = [0, 1].map(|has_teams| {
        let team =
            |id, def: EntityDef| if id < 10_000 { def.team(has_teams * (1 + id / PARTY)) } else { def };
        let in_file = |at: usize, moves: &[(u32, [f32; 2])]| {
            let (place, [x, y]) = (at % PARTY as usize, moves[at - at % PARTY as usize].1);
            Pose::new([x + 1.5 * place as f32, y])
        };
        Poser(host(&open, &[roomy()], team), in_file, Vec::new())
    });
    report("open with players who walk in fives, in teams beside alone", beside(&open, alone, teamed), "x");

    let patrol = workload("patrol");
    let [straight, turning] = [false, true].map(|turns| {
        let cones = |id, def: EntityDef| if id < 10_000 { def } else { def.fov(120.0) };
        let pose = move |at: usize, moves: &[(u32, [f32; 2])]| {
            let place @ [x, _] = moves[at].1;
            if turns { Pose::new(place).facing(x * (180.0 / OPEN.side)) } else { Pose::new(place) }
        };
        Poser(host(&patrol, &[roomy()], cones), pose, Vec::new())
    });
    report("patrol with cones, and a facing in every move", beside(&patrol, straight, turning), "x");

    for (words, teams) in [("in two teams", 1), ("each for itself", 0)] {
        report(
            &format!("a tick of 100 against 100 among rooms with view_walls, {words}"),
            battle(teams),
            "ms",
        );
    }
    let [unlimited, limited] = [0, 1000].map(two_sides);
    report("a tick of two teams of 250 among 5,000 monsters, with no view limit", unlimited, "ms");
    report("  at the default limit", limited, "ms");
    for name in ["open", "siege"] {
        let world = workload(name);
        let figure = format!("{name} with 100 swings and 100 broadcasts a tick");
        report(&figure, beside(&world, plain(&world), Asker(plain(&world))), "x");
    }
    let usual = town::town(5000);
    let [free, rationed] = [0, 1].map(|limits| {
        town::served(&usual, 1, town::map().create_limit(10 * limits).update_limit(20 * limits))
    });
    report("the town with at most 10 creates and 20 updates a tick", cost(free, rationed, 20), "x");
}

/// A host that asks after each tick who is hit, and who must be told.
struct Asker(Host);

impl Contender for Asker {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        Contender::tick(&mut self.0, workload, checksum);
        let Host { engine, ids, maps, .. } = &self.0;
        for &(id, at) in workload.moves.iter().take(100) {
            black_box(engine.within_cone(maps[0], at, 0.0, 90.0, 5.0).expect(VALID).count());
            black_box(engine.viewers_of(ids[id as usize]).expect(VALID).count());
        }
    }
}

fn two_sides(view_limit: u32) -> f64 {
    let field = Workload::new(Spec { side: 1000.0, players: 500, monsters: 5000, ..OPEN }, SEED);
    let map = Job::Serve.map([1000.0; 2]).view_limit(view_limit);
    let sides = |id: u32, def: EntityDef| if id < 500 { def.team(1 + id % 2) } else { def };
    let host = Host::with(&field, Job::Serve, Config::new().threads(1), &[map], sides).expect(VALID);
    percentile(Runner::new("sides", &field, host).time(60), 0.5)
}

/// In rooms of 12 by 12, with a door of 3 in each wall.
fn battle(teams: u32) -> f64 {
    let field = Workload::new(Spec { side: 96.0, players: 200, monsters: 0, ..OPEN }, SEED);
    let corners = (0..64).map(|room| [room % 8, room / 8].map(|along| 12.0 * along as f32));
    let walls = corners.flat_map(|[x, y]| [[x, y, x + 9.0, y + 1.0], [x, y, x + 1.0, y + 9.0]]);
    let map = Job::Serve.map([96.0; 2]).view_walls(true).walls(walls);
    let sides = |id: u32, def: EntityDef| def.team(teams * (1 + id % 2));
    let host = Host::with(&field, Job::Serve, Config::new().threads(1), &[map], sides).expect(VALID);
    percentile(Runner::new("battle", &field, host).time(400), 0.5)
}
