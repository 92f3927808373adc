//! The library's commands and questions as keys, and those keys read as their arguments.

use std::sync::LazyLock;

use ninegrid::calls::{Argument, COMMANDS, Call, Field, Filter, Presence, QUESTIONS, Sort};
use ninegrid::{Aspect, EntityKind, Force};

use super::fields::Fields;
use super::keys::{Key, Shape, key};
use super::model::{Name, pose};
use super::node::Node;

/// By names. A map without a name is the only one.
pub type NamedArgument = Argument<Name, Option<Name>>;

/// An entry of the library's tables that has a `do`.
pub struct Verb {
    pub name: &'static str,
    pub call: &'static Call,
    /// For a query, the key of its answer.
    pub answer_key: Option<&'static str>,
    pub keys: Vec<Key>,
    /// For each field, the key that its height has if it is a place.
    height_keys: Vec<&'static str>,
}

/// The commands, and then the queries.
pub static VERBS: LazyLock<Vec<Verb>> = LazyLock::new(|| {
    let commands = COMMANDS.iter().filter_map(|call| Verb::new(call, None));
    commands.chain(QUESTIONS.iter().filter_map(|(call, _, key)| Verb::new(call, *key))).collect()
});

fn one_of<T: Copy>(all: &[T], name: fn(T) -> &'static str) -> Shape {
    Shape::OneOf(Vec::from_iter(all.iter().copied().map(name)).leak())
}

fn chosen<T: Copy>(word: &str, all: &[T], name: fn(T) -> &'static str) -> Option<T> {
    all.iter().copied().find(|&it| name(it) == word)
}

/// The key `map` may be left out where there is only one.
fn is_usual_map(field: &Field) -> bool {
    field.sort == Sort::Map && field.key == "map" && field.presence == Presence::Required
}

fn height_key(call: &Call, field: &Field) -> &'static str {
    let is_place = |field: &Field| matches!(field.sort, Sort::Pose | Sort::Place);
    if is_place(field) && call.fields.iter().filter(|field| is_place(field)).count() == 1 {
        "z"
    } else {
        format!("{}_z", field.key).leak()
    }
}

fn keys_of(field: &Field, height_key: &'static str) -> Vec<Key> {
    let default = match (field.presence, field.sort) {
        _ if is_usual_map(field) => " Default: the only one.",
        (Presence::Defaulted, Sort::Flag) => " Default off.",
        (Presence::Defaulted, Sort::Point | Sort::Point3) => " Default [0, 0].",
        (Presence::Defaulted, _) => " Default 0.",
        _ => "",
    };
    let own = |shape| Key {
        required: field.presence == Presence::Required && !is_usual_map(field),
        ..key(field.key, shape, format!("{}{default}", field.doc).leak())
    };
    let height = || key(height_key, Shape::Number, format!("The height of `{}`.", field.key).leak());
    match field.sort {
        Sort::Entity | Sort::Map => vec![own(Shape::Name)],
        Sort::Pose => vec![own(Shape::Point), height(), key("facing", Shape::Number, "In degrees.")],
        Sort::Place | Sort::Point3 => vec![own(Shape::Point), height()],
        Sort::Point => vec![own(Shape::Point)],
        Sort::Area => vec![own(Shape::Area)],
        Sort::Length | Sort::Number => vec![own(Shape::Number)],
        Sort::Seconds => vec![own(Shape::Seconds)],
        Sort::Flag => vec![own(Shape::Flag)],
        Sort::Byte => vec![own(Shape::UpTo(255))],
        Sort::Whole => vec![own(Shape::UpTo(u32::MAX.into()))],
        Sort::Bytes => vec![own(Shape::Bytes)],
        Sort::Force => vec![own(one_of(Force::ALL, Force::name))],
        Sort::Aspect => vec![own(one_of(Aspect::ALL, Aspect::name))],
        Sort::Filter => vec![
            key("only", one_of(EntityKind::ALL, EntityKind::name), "Leave out the other kinds of entity."),
            key("layer", Shape::UpTo(63), "Leave out those that are not on this layer."),
            key("except", Shape::Name, "An entity to leave out."),
        ],
    }
}

/// Nothing, if the field is left out.
fn argument(field: &Field, height_key: &str, fields: &Fields) -> Option<NamedArgument> {
    let key = field.key;
    let place = || Some(pose(fields.floats(key)?, fields.length(height_key)));
    Some(match field.sort {
        Sort::Entity => Argument::Entity(fields.name(key)?),
        Sort::Map if is_usual_map(field) => Argument::Map(fields.name(key)),
        Sort::Map => Argument::Map(Some(fields.name(key)?)),
        Sort::Pose => {
            let mut pose = place()?;
            pose.facing = fields.length("facing");
            Argument::Pose(pose)
        }
        Sort::Place => Argument::Place(place()?),
        Sort::Point => Argument::Point(fields.floats(key)?),
        Sort::Point3 => {
            let ground = fields.floats(key);
            let height = fields.length(height_key);
            if ground.is_none() && height.is_none() {
                return None;
            }
            let [x, y] = ground.unwrap_or_default();
            Argument::Point3([x, y, height.unwrap_or_default()])
        }
        Sort::Area => Argument::Area(fields.floats(key)?),
        Sort::Length => Argument::Length(fields.length(key)?),
        Sort::Number => Argument::Number(fields.get(key)?.number()?),
        Sort::Seconds => Argument::Seconds(fields.get(key)?.number()?),
        Sort::Flag => Argument::Flag(fields.get(key)?.flag()?),
        Sort::Byte => Argument::Byte(fields.whole(key)? as u8),
        Sort::Whole => Argument::Whole(fields.whole(key)? as u32),
        Sort::Bytes => Argument::Bytes(match fields.text(key) {
            Some(text) => text.into(),
            None => fields.get(key)?.items().iter().filter_map(Node::whole).map(|it| it as u8).collect(),
        }),
        Sort::Force => Argument::Force(chosen(fields.text(key)?, Force::ALL, Force::name)?),
        Sort::Aspect => Argument::Aspect(chosen(fields.text(key)?, Aspect::ALL, Aspect::name)?),
        Sort::Filter => Argument::Filter(Filter {
            kind: fields.text("only").and_then(|word| chosen(word, EntityKind::ALL, EntityKind::name)),
            layers: fields.whole("layer").map_or(0, |layer| 1 << layer),
            except: fields.name("except"),
        }),
    })
}

impl Verb {
    fn new(call: &'static Call, answer_key: Option<&'static str>) -> Option<Self> {
        let mut verb = Self { name: call.verb?, call, answer_key, keys: Vec::new(), height_keys: Vec::new() };
        for field in call.fields {
            let height_key = height_key(call, field);
            verb.keys.extend(keys_of(field, height_key));
            verb.height_keys.push(height_key);
        }
        Some(verb)
    }

    pub fn find(name: &str) -> Option<&'static Self> {
        VERBS.iter().find(|verb| verb.name == name)
    }

    pub(super) fn arguments(&self, fields: &Fields) -> impl Iterator<Item = Option<NamedArgument>> {
        self.call.fields.iter().zip(&self.height_keys).map(|(field, height)| argument(field, height, fields))
    }
}

/// The commands that carry settings or many moves, whose keys are not in the library's table.
const OUR_OWN: [&str; 7] =
    ["spawn_player", "spawn_monster", "spawn_object", "set", "add_map", "move_many", "advance_many"];

pub fn commands() -> impl Iterator<Item = &'static str> + Clone {
    let of_table = VERBS.iter().filter(|verb| verb.answer_key.is_none());
    OUR_OWN.into_iter().chain(of_table.map(|verb| verb.name))
}

pub fn queries() -> impl Iterator<Item = &'static str> + Clone {
    VERBS.iter().filter(|verb| verb.answer_key.is_some()).map(|verb| verb.name)
}

/// The keys of a command or query, besides `tick` and `do`.
pub fn keys_of_verb(name: &str) -> Option<Vec<Key>> {
    match Verb::find(name) {
        Some(verb) => Some(verb.keys.clone()),
        None => super::keys::of_own_command(name),
    }
}
