//! A crowd under a view limit, beside a grid with a partial sort for each viewer.

use std::hint::black_box;

use ninegrid::{Config, MapDef};
use ninegrid_cli::stress::digest::{Change, Checksum};
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{OPEN, Spec, VIEW_RADIUS, Workload};

use crate::indexes::{HandGrid, Index};
use crate::peer::{Diff, Fate};
use crate::race::{Runner, cost, race};
use crate::{Contender, Report, SEED};

const LIMIT: usize = 100;
pub const RINGS: [(f32, u8); 3] = [(3.0, 1), (6.0, 2), (60.0, 8)];

/// Which tick of a period an update falls in is each one's own affair, so updates are read and not summed.
struct Served(Host);

impl Contender for Served {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        let tick = self.0.tick(workload).expect("the workload is valid");
        for batch in tick.views() {
            for (change, list) in
                [(Change::Disappear, batch.disappeared()), (Change::Appear, batch.appeared())]
            {
                list.iter().for_each(|it| checksum.add(change, batch.viewer().tag(), it.subject().tag()));
            }
        }
        let updates = tick.updates().expect("they are on").flat_map(|batch| batch.moves());
        updates.for_each(|update| _ = black_box((update.subject.tag(), update.position)));
    }
}

struct Sorter {
    grid: HandGrid,
    positions: Vec<[f32; 2]>,
    view: Diff,
    is_known: Vec<bool>,
    ranks: Vec<u64>,
    tick: u32,
}

impl Sorter {
    fn new(workload: &Workload) -> Self {
        let (count, entries) = (workload.ids(), Vec::from_iter((0..).zip(workload.start.iter().copied())));
        Self {
            grid: HandGrid::new(&entries, count, 10),
            positions: workload.start.clone(),
            view: Diff::new(count, count),
            is_known: vec![false; count],
            ranks: Vec::new(),
            tick: 0,
        }
    }
}

impl Contender for Sorter {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        self.tick += 1;
        workload.moves.iter().for_each(|&(id, to)| self.positions[id as usize] = to);
        self.grid.move_all(workload.moves.iter().copied());
        for (viewer, &at) in (0..).zip(&self.positions) {
            let known = &self.view.lists[viewer as usize];
            known.iter().for_each(|&id| self.is_known[id as usize] = true);
            self.grid.around(at, VIEW_RADIUS, |id, squared| {
                let squared = if self.is_known[id as usize] { squared / 2.0 } else { squared };
                self.ranks
                    .extend((id != viewer).then_some(u64::from(squared.to_bits()) << 32 | u64::from(id)));
            });
            known.iter().for_each(|&id| self.is_known[id as usize] = false);
            if self.ranks.len() > LIMIT {
                self.ranks.select_nth_unstable(LIMIT);
            }
            self.view.found.extend(self.ranks.drain(..).take(LIMIT).map(|rank| rank as u32));
            self.view.finish(viewer, |fate, subject| match fate {
                Fate::Begins => checksum.add(Change::Appear, viewer.into(), subject.into()),
                Fate::Ends => checksum.add(Change::Disappear, viewer.into(), subject.into()),
                Fate::Lasts => {
                    let there = self.positions[subject as usize];
                    let squared = (there[0] - at[0]).powi(2) + (there[1] - at[1]).powi(2);
                    let ring = RINGS.iter().find(|ring| squared <= ring.0 * ring.0).unwrap_or(&RINGS[2]);
                    if (self.tick + subject) & (u32::from(ring.1) - 1) == 0 {
                        black_box((subject, there));
                    }
                }
            });
        }
    }
}

pub fn town(players: usize) -> Workload {
    Workload::new(Spec { side: 60.0, players, monsters: 0, step: 0.1, ..OPEN }, SEED)
}

pub fn map() -> MapDef {
    Job::Serve.map([60.0; 2]).view_limit(LIMIT as u32).update_rings(RINGS)
}

pub fn served(town: &Workload, threads: u8, map: MapDef) -> Runner {
    let host = Host::with(town, Job::Serve, Config::new().threads(threads), &[map], |_, def| def);
    Runner::new("ninegrid", town, Served(host.expect("the workload is valid")))
}

pub fn run(report: Report) {
    let served = |town: &Workload, threads| served(town, threads, map());
    let (usual, double) = (town(5000), town(10_000));
    let runners = race(
        vec![served(&usual, 1), served(&usual, 2), Runner::new("grid", &usual, Sorter::new(&usual))],
        2,
        20,
    );
    for (runner, threads) in runners.iter().zip(["one thread", "two threads"]) {
        report(&format!("a tick of the town on {threads}"), runner.ms(), "ms");
        report("  as fast as the grid with a partial sort", runner.ratio_to(&runners[2]), "x");
    }
    report("twice the crowd costs", cost(served(&usual, 1), served(&double, 1), 10), "x");
}
