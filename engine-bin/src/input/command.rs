//! Commands and queries, from scenario tables and from JSON Lines.

use ninegrid::{Aspect, EntityDef, EntityKind, ErrorKind, Force, Pose};

use super::entity::Catalog;
use super::fields::Fields;
use super::keys::{self, COMMANDS, QUERIES};
use super::model::{ByName, Command, Name, pose};
use super::node::Node;
use super::problem::{Place, Problems};

use super::map;
use crate::text::{lookalike_in, quoted, suggestion};

/// The most bytes in one line of commands.
pub const MAX_LINE: usize = 1 << 20;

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

/// A question in a pipe. Each uses the fields that its keys fill.
pub struct Query {
    pub what: &'static str,
    pub name: Option<Name>,
    pub map: Option<Name>,
    pub from: Pose,
    pub to: Pose,
    pub radius: f32,
    pub area: [f32; 4],
    pub only: Option<Name>,
    pub layer: Option<u8>,
}

impl Line {
    /// Reads one line of JSON. Returns it as parsed too, to be recorded.
    pub fn from_json(
        text: &str,
        place: &Place,
        timed: bool,
        catalog: &Catalog,
        problems: &mut Problems,
    ) -> Option<(u64, Self, serde_json::Value)> {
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
            _ => Err("the line passes the limit of 1 MiB".into()),
        };
        let json = problems.ok(parsed.map_err(|message| place.error(message)))?;
        let (tick, line) = Self::read(&Node::from_json(place, &json), timed, catalog, problems)?;
        Some((tick, line, json))
    }

    /// A `timed` line has a tick, and cannot be a query.
    pub(super) fn read(
        node: &Node,
        timed: bool,
        catalog: &Catalog,
        problems: &mut Problems,
    ) -> Option<(u64, Self)> {
        let verbs = COMMANDS
            .iter()
            .chain(&["tick"])
            .chain(timed.then_some(&"begin"))
            .chain(QUERIES.iter().chain(&["save"]).filter(|_| !timed))
            .copied();
        let verb = match node.get("do").and_then(|verb| Some((verb.text()?, &verb.place))) {
            Some((verb, place)) => {
                let unknown = || {
                    place.error(format!(
                        "unknown command {}{}",
                        quoted(verb),
                        suggestion(verb, verbs.clone())
                    ))
                };
                verbs.clone().find(|&known| known == verb).ok_or_else(unknown)
            }
            None => Err(node.place.error("a command is a table of keys with `do`, such as \"move\"")),
        };
        let verb = problems.ok(verb)?;
        let mut keys = keys::of_command(verb)?;
        keys.extend([keys::DO].into_iter().chain(timed.then_some(keys::TICK)));
        keys.extend((timed && ["tick", "begin"].contains(&verb)).then_some(keys::SEED));
        let fields = Fields::read(node, &keys, &format!("`{verb}`"), problems);
        if fields.whole("tick") == Some(0) {
            problems.push(fields.place_of("tick").error("ticks count from 1, so there is no tick 0"));
            return None;
        }
        let line = match verb {
            "tick" => Self::Tick { seed: fields.whole("seed") },
            "begin" => Self::Begin { seed: fields.whole("seed") },
            "save" => Self::Save(fields.name("file")?),
            _ if QUERIES.contains(&verb) => Self::Query(Query {
                what: verb,
                name: fields.name("name").or(fields.name("except")),
                map: fields.name("map"),
                from: pose(
                    fields.floats("from").or(fields.floats("at")).unwrap_or_default(),
                    fields.length("from_z").or(fields.length("z")),
                ),
                to: pose(fields.floats("to").unwrap_or_default(), fields.length("to_z")),
                radius: fields.length("radius").unwrap_or_default(),
                area: fields.floats("area").unwrap_or_default(),
                only: fields.name("only"),
                layer: fields.whole("layer").map(|layer| layer as u8),
            }),
            _ => Self::Command(command(verb, &fields, catalog, problems)?),
        };
        fields.sound.then(|| (fields.whole("tick").unwrap_or_default(), line))
    }
}

fn command(verb: &str, fields: &Fields, catalog: &Catalog, problems: &mut Problems) -> Option<Command> {
    let kinds = [EntityKind::Player, EntityKind::Monster, EntityKind::Object];
    let (name, map) = (fields.name("name"), fields.name("map"));
    let number = |key| fields.get(key).and_then(Node::number).unwrap_or_default();
    let place = |key| {
        Some(
            fields
                .length("facing")
                .into_iter()
                .fold(pose(fields.floats(key)?, fields.length("z")), Pose::facing),
        )
    };
    Some(Command::Other(match verb {
        "despawn" => ByName::Despawn { entity: name? },
        "move" => ByName::Move { entity: name?, map: map.map(Some), to: place("to")? },
        "attach" => {
            let ([x, y], z) =
                (fields.floats("offset").unwrap_or_default(), fields.length("offset_z").unwrap_or_default());
            ByName::Attach { child: name?, parent: fields.name("to")?, offset: [x, y, z] }
        }
        "push" => ByName::Push { entity: name?, to: place("to")? },
        "noise" => {
            ByName::Noise { map, at: place("at")?, radius: fields.length("radius")?, by: fields.name("by") }
        }
        "resend" => ByName::Resend { player: name? },
        "detach" => ByName::Detach { child: name? },
        "forget" => {
            ByName::Forget { monster: name?, subject: fields.name("subject")?, seconds: number("seconds") }
        }
        "set" => {
            // Whether the keys suit the entity is only known when the command is applied.
            let mut def = catalog.settings(EntityDef::new(), fields);
            for key in fields.items("unset").iter().filter_map(Node::text) {
                if let Some(value) = fields.get(key) {
                    problems.push(value.place.error(format!("`{key}` is both set and unset")));
                    return None;
                }
                def = def.with(key, ninegrid::Value::Unset).expect("the keys are the engine's own");
            }
            let bad_value = kinds
                .into_iter()
                .filter_map(|kind| def.check(kind).err())
                .find(|error| error.kind() != ErrorKind::WrongKind);
            problems.ok(bad_value.map_or(Ok(()), |error| Err(fields.blame(&error))))?;
            ByName::Set { entity: name?, def }
        }
        "force" => ByName::Force {
            viewer: fields.name("observer")?,
            subject: fields.name("subject")?,
            force: *Force::ALL.iter().find(|force| Some(force.name()) == fields.text("view"))?,
        },
        "provoke" => ByName::Provoke { monster: name?, by: fields.name("by")?, threat: number("threat") },
        "wall" => ByName::Wall {
            map,
            area: fields.floats("area")?,
            only: Aspect::ALL.iter().copied().find(|only| Some(only.name()) == fields.text("only")),
            blocked: fields.get("blocked")?.flag()?,
        },
        "walk" => ByName::Walk { entity: name?, to: place("to")? },
        "target" => {
            ByName::Target { chaser: name?, subject: fields.name("subject")?, seconds: number("seconds") }
        }
        "remove_map" => ByName::RemoveMap { map: Some(name?) },
        "add_map" => {
            let shared =
                |name: &str| match ["size", "origin"].into_iter().find(|key| fields.get(key).is_some()) {
                    Some(key) => Err(fields
                        .place_of(key)
                        .error(format!("`{key}` comes with the ground; leave it out"))),
                    None => catalog.landscapes.get(name).map(|it| it.def.clone()).ok_or_else(|| {
                        let hint = suggestion(name, catalog.landscapes.keys().map(|name| &**name));
                        fields.place_of("ground").error(format!(
                            "unknown map {} among those that are declared with ground{hint}",
                            quoted(name)
                        ))
                    }),
                };
            let base = problems.ok(fields.text("ground").map(shared).transpose())?;
            return Some(Command::AddMap(
                problems.ok(fields.sound.then(|| map::spec(fields, base))?)?.into(),
            ));
        }
        _ => {
            let kind = kinds.into_iter().find(|kind| verb.strip_prefix("spawn_") == Some(kind.name()))?;
            return Some(Command::Spawn(catalog.spawn(kind, fields, problems)?.into()));
        }
    }))
}
