//! What a flight recording costs, with its copies of the world.

use ninegrid::{Config, Up};
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{OPEN, Spec, Workload};
use ninegrid_level::{Agent, Level, Mesh};

use crate::fights::hunt;
use crate::race::{Runner, cost};
use crate::{Report, SEED};

const VALID: &str = "the world is valid";
const SECONDS: f64 = 30.0;
/// So that each round has one copy.
const TICKS: usize = 20 * SECONDS as usize;

pub fn run(report: Report) {
    let (open, configs) =
        (Workload::new(OPEN, SEED), [0.0, SECONDS].map(|it| Config::new().threads(1).record(it)));
    let host = |config| Runner::new("ninegrid", &open, Host::new(&open, Job::Serve, config).expect(VALID));
    let [plain, recorded] = configs.clone().map(host);
    report("open with a recording of 30 s", cost(plain, recorded, TICKS), "x");

    let mesh = Mesh::from_obj(include_bytes!("../../scenarios/keep.obj"), Up::Y).expect(VALID);
    let level = Level::bake(mesh, Agent::default(), |_, _| {}).expect(VALID);
    let nothing = Workload::new(Spec { players: 0, monsters: 0, ..OPEN }, SEED);
    let chase = |config| {
        Runner::new("ninegrid", &nothing, hunt(config, vec![level.map()], ([20, 50], 0.0)).expect(VALID).0)
    };
    let [plain, recorded] = configs.map(chase);
    report("1,000 chasers on keep.obj, with the same", cost(plain, recorded, TICKS), "x");
}
