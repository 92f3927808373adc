//! Peak memory.

use ninegrid::Config;
use ninegrid_cli::stress::host::{Host, Job};

use crate::Report;
use crate::hosts::{strollers, workload};

/// Memory is measured in a process of its own, which this argument starts.
pub const MEMORY_CHILD: &str = "--peak-memory-of";

pub fn peak_memory(world: &str, figure: &str, report: Report) {
    let program = std::env::current_exe().expect("the benchmark has a path");
    let child = std::process::Command::new(program).args([MEMORY_CHILD, world]).output();
    match child.ok().and_then(|child| String::from_utf8_lossy(&child.stdout).trim().parse().ok()) {
        Some(megabytes) => report(figure, megabytes, "MB"),
        None => eprintln!("peak memory cannot be measured here"),
    }
}

pub fn print_peak_memory(is_of_large: bool) {
    if is_of_large {
        let mut large = workload("large");
        let mut host = Host::new(&large, Job::Both, Config::new()).expect("the workload is valid");
        for _ in 0..300 {
            host.tick(&large).expect("the workload is valid");
            large.advance();
        }
    } else {
        strollers().time(40);
    }
    if let Some(bytes) = ninegrid_cli::stress::memory::peak() {
        println!("{}", bytes as f64 / 1e6);
    }
}
