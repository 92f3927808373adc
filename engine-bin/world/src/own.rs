//! What a file holds for the game, and the engine has no use for.

use std::sync::Arc;

use ninegrid::Value;

/// A file's own values, by their names as it spells them. Tiled's numbers are [`Value::Number`] and its flags
/// [`Value::Flag`]. All else, and every cell of a table, is [`Value::Word`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(Arc<[(String, Value)]>);

impl Properties {
    pub(crate) fn new(all: Vec<(String, Value)>) -> Self {
        if all.is_empty() { Self::default() } else { Self(all.into()) }
    }

    /// In the order of the file.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The value with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|&(own, _)| own == name).map(|(_, value)| value)
    }

    /// The value, if it is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        if let Value::Word(text) = self.get(name)? { Some(text) } else { None }
    }

    /// The value, if it is a number or text that spells one.
    pub fn number(&self, name: &str) -> Option<f64> {
        match self.get(name)? {
            Value::Number(number) => Some(*number),
            Value::Word(text) => text.parse().ok(),
            _ => None,
        }
    }
}

/// An object of a Tiled map that is no spawn: a warp, a start, a region. An obstacle is one too, if it has a name or a
/// class. Its places are the map's, so in tiles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marker {
    /// Tiled's number for it, which is the value of a property that refers to it.
    pub id: u32,
    /// Empty if it has none.
    pub name: String,
    /// Its class, which older versions of Tiled call its type. Empty if it has none.
    pub kind: String,
    /// The name of its layer.
    pub layer: String,
    /// The middle of its area.
    pub at: [f32; 2],
    /// The rectangle `[x0, y0, x1, y1]` around it.
    pub area: [f32; 4],
    /// The corners of a polygon or a polyline.
    pub points: Vec<[f32; 2]>,
    /// Its custom properties, with those of its template and its tile.
    pub properties: Properties,
}
