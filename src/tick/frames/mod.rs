//! Writing each client's frame. The manual's page on the format is the contract, and [records] has its bytes.
//!
//! What is new of each entity is encoded once in a tick, as its [news]. A [client's](writer) frame is then mostly copies of
//! that, made by the thread that has just served its viewer.
//!
//! Invariant: a short record is sent only to a client that has the entity less than half the range of its numbers from
//! there. Where an update is put off, and something happens that a later short record would not make good, the pair is
//! listed as *unsent*, and gets a whole one.

mod news;
mod records;
mod writer;

pub(super) use news::News;
pub(super) use writer::{Client, Writer};
