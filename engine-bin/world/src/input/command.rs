//! Commands and queries, from scenario tables and from JSON Lines.

use ninegrid::{EntityDef, EntityKind, ErrorKind, MapDef};

use super::calls::{self, NamedArgument, Verb};
use super::entity::Catalog;
use super::fields::Fields;
use super::model::{ByName, Command, Name};
use super::moves::Moves;
use super::node::Node;
use super::problem::{Place, Problem, Problems};
use super::{keys, map};
use crate::text::{lookalike_in, quoted, suggestion};

/// The most bytes in one line of commands.
pub const MAX_LINE: usize = 1 << 20;

pub const TOO_LONG: &str = "the line passes the limit of 1 MiB";

pub enum Line {
    Command(Command),
    Query(Query),
    /// In a pipe, saves the world to this file.
    Save(Name),
    /// In a pipe, runs a tick. In a log, says that the recorded run got this far, and perhaps its seed.
    Tick {
        seed: Option<u64>,
    },
    /// The first line of a recorded log, which holds all that came from its tick on.
    Begin {
        seed: Option<u64>,
    },
}

/// A question in a pipe.
pub struct Query {
    pub verb: &'static Verb,
    /// One for each of its fields.
    pub arguments: Vec<Option<NamedArgument>>,
}

impl Line {
    /// Reads one line of JSON, with its tick if it is `timed`.
    pub fn from_json(
        text: &str,
        place: &Place,
        timed: bool,
        catalog: &Catalog,
        problems: &mut Problems,
    ) -> Option<(u64, Self)> {
        let parsed = match text.len() {
            ..=MAX_LINE => serde_json::from_str(text).map_err(|error| {
                let cause = error.to_string();
                format!(
                    "not valid JSON: {} at column {}{}",
                    cause.split(" at line ").next().unwrap_or_default(),
                    error.column(),
                    lookalike_in(text)
                )
            }),
            _ => Err(TOO_LONG.into()),
        };
        let json = problems.ok(parsed.map_err(|message| place.error(message)))?;
        Self::read(&Node::from_json(place, &json), timed, catalog, problems)
    }

    /// A `timed` line has a tick, and cannot be a query.
    pub(super) fn read(
        node: &Node,
        timed: bool,
        catalog: &Catalog,
        problems: &mut Problems,
    ) -> Option<(u64, Self)> {
        let name = problems.ok(verb_of(node, timed))?;
        let mut keys = calls::keys_of_verb(name)?;
        keys.push(keys::DO);
        if timed {
            keys.push(keys::TICK);
            if ["tick", "begin"].contains(&name) {
                keys.push(keys::SEED);
            }
        }
        let fields = Fields::read(node, &keys, &format!("`{name}`"), problems);
        if fields.whole("tick") == Some(0) {
            problems.push(fields.place_of("tick").error("ticks count from 1, so there is no tick 0"));
            return None;
        }
        let line = match (name, Verb::find(name)) {
            (_, Some(verb)) if verb.answer_key.is_some() => {
                Self::Query(Query { verb, arguments: verb.arguments(&fields).collect() })
            }
            (_, Some(verb)) => {
                Self::Command(Command::Other(ninegrid::calls::command(verb.call, verb.arguments(&fields))?))
            }
            ("tick", _) => Self::Tick { seed: fields.whole("seed") },
            ("begin", _) => Self::Begin { seed: fields.whole("seed") },
            ("save", _) => Self::Save(fields.name("file")?),
            ("set", _) => Self::Command(set(&fields, catalog, problems)?),
            ("move_many" | "advance_many", _) if !fields.sound => return None,
            (verb @ ("move_many" | "advance_many"), _) => {
                let moves = Moves::of(verb, &fields).command();
                Self::Command(Command::Other(
                    problems.ok(moves.map_err(|(key, cause)| fields.place_of(key).error(cause)))?,
                ))
            }
            ("add_map", _) => Self::Command(add_map(&fields, catalog, problems)?),
            _ => {
                let kind =
                    EntityKind::ALL.iter().find(|kind| name.strip_prefix("spawn_") == Some(kind.name()))?;
                Self::Command(Command::Spawn(catalog.spawn(*kind, &fields, problems)?.into()))
            }
        };
        fields.sound.then(|| (fields.whole("tick").unwrap_or_default(), line))
    }
}

/// The line's `do`, if such a line may have it.
fn verb_of(node: &Node, timed: bool) -> Result<&'static str, Problem> {
    let Some((verb, place)) = node.get("do").and_then(|verb| Some((verb.text()?, &verb.place))) else {
        return Err(node.place.error("a command is a table of keys with `do`, such as \"move\""));
    };
    let mut verbs = Vec::from_iter(calls::commands());
    if timed {
        verbs.extend(["tick", "begin"]);
    } else {
        verbs.extend(["tick", "save"]);
        verbs.extend(calls::queries());
    }
    match verbs.iter().find(|&&known| known == verb) {
        Some(known) => Ok(known),
        None => Err(place.error(format!("unknown command {}{}", quoted(verb), suggestion(verb, verbs)))),
    }
}

fn set(fields: &Fields, catalog: &Catalog, problems: &mut Problems) -> Option<Command> {
    let mut def = catalog.settings(EntityDef::new(), fields);
    for key in fields.items("unset").iter().filter_map(Node::text) {
        if let Some(value) = fields.get(key) {
            problems.push(value.place.error(format!("`{key}` is both set and unset")));
            return None;
        }
        def = def.with(key, ninegrid::Value::Unset).expect("the keys are the engine's own");
    }
    for &kind in EntityKind::ALL {
        // Whether the keys suit the entity is only known when the command is applied.
        if let Err(error) = def.check(kind)
            && error.kind() != ErrorKind::WrongKind
        {
            problems.push(fields.blame(&error));
            return None;
        }
    }
    Some(Command::Other(ByName::Set { entity: fields.name("name")?, def }))
}

fn add_map(fields: &Fields, catalog: &Catalog, problems: &mut Problems) -> Option<Command> {
    let mut base = None;
    if let Some(name) = fields.text("ground") {
        base = Some(problems.ok(shared_ground(name, fields, catalog))?);
    }
    if !fields.sound {
        return None;
    }
    Some(Command::AddMap(problems.ok(map::spec(fields, base))?.into()))
}

/// The size, units and ground of a declared map.
fn shared_ground(name: &str, fields: &Fields, catalog: &Catalog) -> Result<MapDef, Problem> {
    for key in ["size", "origin"] {
        if fields.get(key).is_some() {
            return Err(fields.place_of(key).error(format!("`{key}` comes with the ground; leave it out")));
        }
    }
    let Some(landscape) = catalog.landscapes.get(name) else {
        let hint = suggestion(name, catalog.landscapes.keys().map(|name| &**name));
        let message = format!("unknown map {} among those that are declared with ground{hint}", quoted(name));
        return Err(fields.place_of("ground").error(message));
    };
    Ok(landscape.def.clone().units_per_metre(catalog.units_per_metre.get(name).copied().unwrap_or(1.0)))
}
