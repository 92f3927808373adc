//! The workloads and hosts that several sections time.

use ninegrid::{Config, EntityDef, MapDef};
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{OPEN, Spec, Workload};

use crate::race::{Runner, cost};
use crate::{Contender, SEED};

pub fn workload(name: &str) -> Workload {
    Workload::new(Spec::named(name).expect("it is a workload"), SEED)
}

pub fn roomy() -> MapDef {
    Job::Serve.map([20_000.0; 2])
}

pub fn host(workload: &Workload, maps: &[MapDef], dress: impl Fn(u32, EntityDef) -> EntityDef) -> Host {
    Host::with(workload, Job::Serve, Config::new().threads(1), maps, dress).expect("the workload is valid")
}

pub fn plain(workload: &Workload) -> Host {
    host(workload, &[roomy()], |_, def| def)
}

pub fn beside(workload: &Workload, usual: impl Contender + 'static, other: impl Contender + 'static) -> f64 {
    cost(Runner::new("usual", workload, usual), Runner::new("other", workload, other), 60)
}

pub fn strollers() -> Runner {
    let spot = Workload::new(Spec { side: 10.0, players: 5000, monsters: 0, step: 0.1, ..OPEN }, SEED);
    let host = Host::with(&spot, Job::Serve, Config::new(), &[MapDef::new([200.0; 2])], |_, def| def);
    Runner::new("strollers", &spot, host.expect("the workload is valid"))
}
