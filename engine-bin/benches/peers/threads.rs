//! What a second thread gives, and the most that further ones could.

use ninegrid::{Config, Engine, Result, Tick};
use ninegrid_cli::stress::digest::Checksum;
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{OPEN, Spec, Workload};

use crate::dungeon::dungeon;
use crate::fights::hunt;
use crate::race::{Runner, percentile, race};
use crate::{Contender, Report, SEED, town};

const VALID: &str = "the world is valid";

/// A world that moves by itself.
impl Contender for Engine {
    fn tick(&mut self, _: &Workload, checksum: &mut Checksum) {
        checksum.read(&Engine::tick(self).expect(VALID));
    }
}

/// On one thread, where no task is held up by another.
fn report_chain(name: &str, mut tick: impl FnMut() -> Result<Tick>, report: Report) {
    let timings = std::iter::repeat_with(|| *tick().expect(VALID).timings()).skip(20).take(40);
    let shares = timings.map(|it| 100.0 * it.chain.as_secs_f64() / it.work.as_secs_f64());
    report(&format!("{name}: the longest chain is"), percentile(shares.collect(), 0.5), "% of the work");
}

fn moved_at_once(host: &mut Host, workload: &mut Workload) -> Result<Tick> {
    workload.advance();
    let moves = Vec::from_iter(workload.moves.iter().map(|&(id, to)| (host.ids[id as usize], to)));
    host.engine.move_many(&moves)?;
    host.engine.tick()
}

pub fn run(report: Report) {
    let [open, large] = ["open", "large"].map(|name| Workload::new(Spec::named(name).expect(VALID), SEED));
    let [open, large] = [open, large].map(|it| (it.spec.name, Job::Serve.map([it.spec.side; 2]), it));
    for (name, map, mut workload) in [open, large, ("the town", town::map(), town::town(5000))] {
        let mut host =
            Host::with(&workload, Job::Serve, Config::new().threads(1), &[map], |_, def| def).expect(VALID);
        report_chain(name, || moved_at_once(&mut host, &mut workload), report);
    }
    let instances = |threads| {
        hunt(Config::new().threads(threads), vec![dungeon(60); 100], ([1, 20], 0.0)).expect(VALID).0
    };
    let mut engine = instances(1);
    report_chain("100 instances of 20 chasers", || engine.tick(), report);
    let nothing = Workload::new(Spec { players: 0, monsters: 0, ..OPEN }, SEED);
    let runners = [1, 2].map(|threads| Runner::new("ninegrid", &nothing, instances(threads)));
    let runners = race(runners.into(), 2, 100);
    report("  on two threads, as fast as on one", runners[1].ratio_to(&runners[0]), "x");
}
