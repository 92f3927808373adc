//! `move_many` and `advance_many`: many moves in one command, as columns.

use ninegrid::Pose;
use serde::Deserialize;

use super::fields::Fields;
use super::model::{ByName, Name};
use super::node::{Node, narrow};
use crate::text::counted;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Moves<'a> {
    r#do: &'a str,
    #[serde(borrow)]
    names: Vec<&'a str>,
    to: Vec<f64>,
    #[serde(default, deserialize_with = "present")]
    facings: Option<Vec<f64>>,
}

/// As with any other key, null is no way to leave it out.
fn present<'a, D: serde::Deserializer<'a>>(from: D) -> Result<Option<Vec<f64>>, D::Error> {
    Vec::deserialize(from).map(Some)
}

/// Reads a line of the pipe without a tree of its values. Nothing, unless it is a plain and sound one of these: the reader
/// of all commands then has the words for it.
pub fn read_moves_quickly(line: &str) -> Option<ByName> {
    if !line.starts_with('{') || !line.contains("_many\"") {
        return None;
    }
    let moves: Moves = serde_json::from_str(line).ok()?;
    if !matches!(moves.r#do, "move_many" | "advance_many") || moves.names.contains(&"") {
        return None;
    }
    moves.command().ok()
}

impl<'a> Moves<'a> {
    pub fn of(verb: &'a str, fields: &Fields<'a>) -> Self {
        let numbers = |list: &Node| list.items().iter().filter_map(Node::number).collect();
        Self {
            r#do: verb,
            names: fields.items("names").iter().filter_map(Node::text).collect(),
            to: fields.get("to").map(numbers).unwrap_or_default(),
            facings: fields.get("facings").map(numbers),
        }
    }

    /// An error has the key that it is about.
    pub fn command(self) -> Result<ByName, (&'static str, String)> {
        let count = self.names.len();
        let names = || counted(count as u64, "name");
        let has_heights = self.to.len() != 2 * count;
        if has_heights && self.to.len() != 3 * count {
            let [flat, high, found] = [2 * count, 3 * count, self.to.len()];
            return Err((
                "to",
                format!("`to` must have {flat} or {high} numbers for {}, not {found}", names()),
            ));
        }
        if let Some(found) = self.facings.as_ref().map(Vec::len).filter(|&found| found != count) {
            return Err((
                "facings",
                format!("`facings` must have as many numbers as there are names: {count}, not {found}"),
            ));
        }
        let mut moves = Vec::with_capacity(count);
        for (index, name) in self.names.into_iter().enumerate() {
            let mut pose = if has_heights {
                Pose::new(self.to.as_chunks::<3>().0[index].map(narrow))
            } else {
                Pose::new(self.to.as_chunks::<2>().0[index].map(narrow))
            };
            pose.facing = self.facings.as_ref().map(|facings| narrow(facings[index]));
            moves.push((Name::from(name), pose));
        }
        Ok(if self.r#do == "move_many" { ByName::MoveMany { moves } } else { ByName::AdvanceMany { moves } })
    }
}
