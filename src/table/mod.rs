//! Every command and question, declared once.
//!
//! Each table is a macro that hands its entries to another, so it imports nothing. Whoever reads a table says
//! what its sorts and its logic stand for: `command`, `engine`, `recording`, `stored` and `calls`.
//!
//! A **field** is `name [as "key"]: Sort [= default]`, under its doc.
//!
//! - The key is its name in scenarios and the pipe, where that differs.
//! - The sorts are those of [`Sort`](crate::calls::Sort).
//! - An `Option<Sort>` may be left out. So may a field with `= default`, which is then 0 or false.
//!
//! The first paragraph of an entry's doc is shown in every language, so it names nothing of Rust's.

mod commands;
mod questions;

pub(crate) use commands::commands;
pub(crate) use questions::questions;
