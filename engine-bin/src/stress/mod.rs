//! Workloads and checks for sizing a server and for trusting the engine.

pub mod chaos;
pub mod digest;
pub mod host;
pub mod memory;
pub mod trial;
pub mod workload;
