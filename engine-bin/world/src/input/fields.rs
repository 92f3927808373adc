//! A table checked against its keys.

use std::sync::Arc;

use ninegrid::Pose;

use super::keys::{Key, RETIRED, Shape};
use super::node::{Node, Value, narrow};
use super::problem::{Place, Problem, Problems};
use crate::text::{quoted, suggestion};

/// JSON has no `inf`, so a length from this on is infinite.
pub const ENDLESS: f64 = 1e99;

impl Shape {
    fn fits(self, node: &Node) -> bool {
        match self {
            Self::Flag => node.flag().is_some(),
            Self::Number => node.number().is_some_and(f64::is_finite),
            Self::Seconds | Self::Reach => node.number().is_some_and(|number| !number.is_nan()),
            Self::Whole => node.whole().is_some(),
            Self::UpTo(most) => node.whole().is_some_and(|whole| whole <= most),
            Self::Name => node.text().is_some_and(|name| !name.is_empty()),
            Self::Point => node.floats::<2>().is_some(),
            Self::Place => Self::Point.fits(node) || node.floats::<3>().is_some(),
            Self::Grid => Self::Name.fits(node) || Self::ListOf(&Self::ListOf(&Self::Number)).fits(node),
            Self::Area => node.floats::<4>().is_some(),
            Self::Bytes => node.text().is_some() || Self::ListOf(&Self::UpTo(255)).fits(node),
            Self::OneOf(words) => node.text().is_some_and(|word| words.contains(&word)),
            Self::ListOf(item) => {
                matches!(&node.value, Value::List(items) if items.iter().all(|node| item.fits(node)))
            }
            Self::Table | Self::Columns => matches!(node.value, Value::Table(_)),
        }
    }

    /// The node, which must fit, as the engine takes it.
    pub(super) fn value(self, node: &Node) -> ninegrid::Value {
        use ninegrid::Value::{Areas, Point, Points, Set, Waypoints, Word};
        let items = node.items().iter();
        match self {
            Self::Flag => node.flag().unwrap_or_default().into(),
            Self::Seconds => node.number().unwrap_or_default().into(),
            Self::Reach if node.number() >= Some(ENDLESS) => f64::INFINITY.into(),
            Self::Whole | Self::UpTo(_) => node.whole().unwrap_or_default().into(),
            Self::Point => Point(node.floats().unwrap_or_default()),
            Self::OneOf(_) => Word(node.text().unwrap_or_default().into()),
            Self::ListOf(Self::Point) => Points(items.filter_map(Node::floats).collect()),
            Self::ListOf(Self::Place) => Waypoints(
                items
                    .filter_map(|it| it.floats::<2>().map(Pose::new).or(it.floats::<3>().map(Pose::new)))
                    .collect(),
            ),
            Self::ListOf(Self::Area) => Areas(items.filter_map(Node::floats).collect()),
            Self::ListOf(_) => Set(items.filter_map(|item| Some(item.whole()? as u16)).collect()),
            _ => narrow(node.number().unwrap_or_default()).into(),
        }
    }

    fn describe(self, name: &str) -> String {
        match self {
            Self::Flag => "true or false".into(),
            Self::Number => "a finite number".into(),
            Self::Seconds => "a number of seconds".into(),
            Self::Reach => "a number, or inf".into(),
            Self::Whole => "a whole number, 0 or more".into(),
            Self::UpTo(most) => format!("a whole number from 0 to {most}"),
            Self::Name => "a name of one character or more, in quotes".into(),
            Self::Point => "two finite numbers, [x, y]".into(),
            Self::Place => "two finite numbers or three, [x, y] or [x, y, z]".into(),
            Self::Bytes => "text in quotes, or a list of whole numbers from 0 to 255".into(),
            Self::Grid => "the name of a file, or a list of rows of numbers".into(),
            Self::Area => "four finite numbers, [x0, y0, x1, y1]".into(),
            Self::OneOf(words) => format!(
                "one of {}",
                words.iter().map(|word| format!("{word:?}")).collect::<Vec<_>>().join(", ")
            ),
            Self::ListOf(Self::Table) => format!("tables headed [[{name}]]"),
            Self::ListOf(item) => format!("a list, each item {}", item.describe(name)),
            Self::Table => format!("tables headed [{name}.NAME]"),
            Self::Columns => "a table such as { map = \"zone\" }".into(),
        }
    }
}

impl Key {
    pub(super) fn check(&self, node: &Node) -> Result<(), Problem> {
        let culprit = match self.shape {
            _ if self.shape.fits(node) => return Ok(()),
            Shape::ListOf(item) => node.items().iter().find(|node| !item.fits(node)).unwrap_or(node),
            _ => node,
        };
        let hint = match (self.shape, node.text()) {
            (Shape::OneOf(words), Some(word)) => suggestion(word, words.iter().copied()),
            _ => String::new(),
        };
        Err(culprit.place.error(format!(
            "`{}` must be {}, not {}{hint}",
            self.name,
            self.shape.describe(self.name),
            culprit.describe()
        )))
    }
}

/// The keys of a table that are known and of the right shape.
pub struct Fields<'a> {
    pub place: &'a Place,
    good: Vec<(&'a str, &'a Node)>,
    /// No key was unknown, misshapen or missing.
    pub sound: bool,
}

impl<'a> Fields<'a> {
    /// `what` names the table in messages, such as "a monster".
    pub fn read(node: &'a Node, keys: &[Key], what: &str, problems: &mut Problems) -> Self {
        let (mut good, errors_before) = (Vec::new(), problems.errors);
        if !Shape::Table.fits(node) {
            problems
                .push(node.place.error(format!("{what} must be a table of keys, not {}", node.describe())));
            return Self { place: &node.place, good, sound: false };
        }
        for (name, place, value) in node.entries() {
            if let Some((key, instead)) = RETIRED.iter().find(|(key, _)| key == name) {
                problems.push(place.error(format!("`{key}` is no longer used: {instead}")).note());
                continue;
            }
            let checked =
                keys.iter().find(|key| key.name == name).map(|key| key.check(value)).unwrap_or_else(|| {
                    Err(place.error(format!(
                        "unknown key {} for {what}{}",
                        quoted(name),
                        suggestion(name, keys.iter().map(|key| key.name))
                    )))
                });
            good.extend(problems.ok(checked).map(|()| (name.as_str(), value)));
        }
        // A misspelt key explains a missing one.
        if problems.errors == errors_before {
            for key in keys.iter().filter(|key| key.required && node.get(key.name).is_none()) {
                problems.push(node.place.error(format!("{what} needs `{}`", key.name)));
            }
        }
        Self { place: &node.place, good, sound: problems.errors == errors_before }
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.good.iter().find(|&&(name, _)| name == key).map(|&(_, node)| node)
    }

    /// Where the key's value stands, or else the table.
    pub fn place_of(&self, key: &str) -> &'a Place {
        self.get(key).map_or(self.place, |node| &node.place)
    }

    /// The engine's complaint, at the key it is about.
    pub fn blame(&self, error: &ninegrid::Error) -> Problem {
        self.place_of(error.setting().unwrap_or_default()).error(error.to_string())
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.get(key)?.text()
    }

    pub fn name(&self, key: &str) -> Option<Arc<str>> {
        self.text(key).map(Arc::from)
    }

    pub fn length(&self, key: &str) -> Option<f32> {
        self.get(key)?.number().map(narrow)
    }

    pub fn whole(&self, key: &str) -> Option<u64> {
        self.get(key)?.whole()
    }

    pub fn floats<const N: usize>(&self, key: &str) -> Option<[f32; N]> {
        self.get(key)?.floats()
    }

    pub fn items(&self, key: &str) -> &'a [Node] {
        self.get(key).map_or(&[], Node::items)
    }

    /// Where each value stands, for errors that only the engine can find.
    pub fn places(&self) -> Vec<(String, Place)> {
        self.good.iter().map(|&(name, node)| (name.into(), node.place.clone())).collect()
    }
}
