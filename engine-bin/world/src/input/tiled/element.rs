//! Tiled's XML and JSON as one tree, in the shape of the XML.

use std::str::FromStr;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::input::formats::LDTK;
use crate::input::problem::{Place, Problem, Source};
use crate::text::quoted;

/// Far more than groups within groups need, and little enough for the stack.
const DEEPEST: usize = 100;

#[derive(Clone)]
pub struct Element {
    pub tag: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
    pub place: Place,
}

impl Element {
    pub fn parse(source: &Arc<Source>) -> Result<Self, Problem> {
        if source.text.trim_start().starts_with(['{', '[']) {
            let json: Json = serde_json::from_str(&source.text).map_err(|error| {
                source.at_line(error.line(), error.column()).error(format!("not valid JSON: {error}"))
            })?;
            if json.get("__header__").or(json.get("jsonVersion")).is_some() {
                return Err(source.at(0..0).error(LDTK));
            }
            let tag =
                json["type"].as_str().unwrap_or(if json["layers"].is_array() { "map" } else { "tileset" });
            return Ok(Self::from_json(tag, &json, &source.at(0..0)));
        }
        check_depth(source)?;
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(&source.text, options).map_err(|error| {
            source
                .at_line(error.pos().row as usize, error.pos().col as usize)
                .error(format!("not valid XML: {error}"))
        })?;
        Ok(Self::from_xml(document.root_element(), source))
    }

    fn new(tag: &str, place: &Place) -> Self {
        Self {
            tag: tag.into(),
            attributes: Vec::new(),
            children: Vec::new(),
            text: String::new(),
            place: place.clone(),
        }
    }

    fn from_xml(node: roxmltree::Node, source: &Arc<Source>) -> Self {
        let mut element = Self::new(node.tag_name().name(), &source.at(node.range()));
        element.attributes =
            node.attributes().map(|attribute| (attribute.name().into(), attribute.value().into())).collect();
        for child in node.children() {
            match child.tag_name().name() {
                // The oldest encoding has an element for each tile; keep it as the list it stands for.
                "tile" if matches!(element.tag.as_str(), "data" | "chunk") => {
                    element.text.extend([child.attribute("gid").unwrap_or("0"), ","])
                }
                _ if child.is_element() => element.children.push(Self::from_xml(child, source)),
                _ if child.is_text() => element.text.push_str(child.text().unwrap_or_default().trim()),
                _ => {}
            }
        }
        element
    }

    fn from_json(tag: &str, json: &Json, place: &Place) -> Self {
        let scalar = |value: &Json| value.as_str().map_or_else(|| value.to_string(), String::from);
        let mut element = Self::new(if tag == "tilelayer" { "layer" } else { tag }, place);
        let mut data = Self::new("data", place);
        for (key, value) in json.as_object().into_iter().flatten() {
            let items = value.as_array().map_or(&[][..], Vec::as_slice).iter();
            let children = |tag| items.clone().map(move |item| Self::from_json(tag, item, place));
            match (key.as_str(), value) {
                ("layers", _) => {
                    element.children.extend(items.map(|layer| {
                        Self::from_json(layer["type"].as_str().unwrap_or("layer"), layer, place)
                    }))
                }
                ("tiles", Json::Object(tiles)) => element.children.extend(tiles.iter().map(|(id, tile)| {
                    let mut tile = Self::from_json("tile", tile, place);
                    tile.attributes.push(("id".into(), id.clone()));
                    tile
                })),
                ("objects" | "tilesets" | "tiles", _) => {
                    element.children.extend(children(key.trim_end_matches('s')))
                }
                ("object" | "tileset" | "objectgroup" | "tileoffset" | "grid", Json::Object(_)) => {
                    element.children.push(Self::from_json(key, value, place))
                }
                ("properties", _) => element.children.push(Self::properties(value, place)),
                // Before Tiled 1.2, a tileset had its tiles' properties by their numbers.
                ("tileproperties", Json::Object(tiles)) => {
                    element.children.extend(tiles.iter().map(|(id, properties)| {
                        Self::from_json("tile", &json!({ "id": id, "properties": properties }), place)
                    }))
                }
                ("value", Json::Object(_)) => element.children.push(Self::properties(value, place)),
                ("value", Json::Array(_)) => element.children.extend(children("item")),
                ("chunks", _) => data.children.extend(children("chunk")),
                ("data", Json::Array(_)) => data.text = items.map(scalar).collect::<Vec<_>>().join(","),
                ("data", _) => data.text = scalar(value),
                ("encoding" | "compression", _) => data.attributes.push((key.clone(), scalar(value))),
                ("polygon" | "polyline", _) => {
                    let points: Vec<_> =
                        items.map(|point| format!("{},{}", point["x"], point["y"])).collect();
                    element.children.push(Self {
                        attributes: vec![("points".into(), points.join(" "))],
                        ..Self::new(key, place)
                    });
                }
                ("ellipse" | "capsule" | "point", Json::Bool(true)) | ("text", Json::Object(_)) => {
                    element.children.push(Self::new(key, place))
                }
                (_, Json::Array(_) | Json::Object(_) | Json::Null) => {}
                _ => element.attributes.push((key.clone(), scalar(value))),
            }
        }
        match element.tag.as_str() {
            "layer" => element.children.push(data),
            "chunk" => element.text = data.text,
            _ => {}
        }
        element
    }

    /// The members of a class are one object, as all properties were before Tiled 1.2.
    fn properties(json: &Json, place: &Place) -> Self {
        let members = json.as_object().into_iter().flatten().map(|(name, value)| {
            let sort = match value {
                Json::Bool(_) => "bool",
                Json::Number(_) => "float",
                _ => "string",
            };
            json!({ "name": name, "type": sort, "value": value })
        });
        let all = json.as_array().into_iter().flatten().cloned().chain(members);
        Self {
            children: all.map(|property| Self::from_json("property", &property, place)).collect(),
            ..Self::new("properties", place)
        }
    }

    /// Tiled 1.9 said `class` for `type`.
    pub fn class(&self) -> Option<&str> {
        let is_class =
            |(key, value): &&(String, String)| matches!(key.as_str(), "type" | "class") && !value.is_empty();
        self.attributes.iter().find(is_class).map(|(_, value)| value.trim())
    }

    pub fn pair(&self, names: [&str; 2]) -> Result<[f64; 2], Problem> {
        Ok([self.number(names[0])?, self.number(names[1])?])
    }

    /// `None` if it is missing or empty.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(key, value)| key == name && !value.is_empty())
            .map(|(_, value)| value.as_str())
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        let bad =
            |text| self.place.error(format!("the `{name}` of a {} cannot be {}", self.tag, quoted(text)));
        self.attribute(name).map(|text| text.trim().parse().map_err(|_| bad(text))).transpose()
    }

    /// A finite number, 0 if missing.
    pub fn number(&self, name: &str) -> Result<f64, Problem> {
        let number = self.parsed(name)?.unwrap_or(0.0f64);
        if number.abs() < 1e12 {
            Ok(number)
        } else {
            Err(self.place.error(format!("the `{name}` of a {} is out of range", self.tag)))
        }
    }

    pub fn child(&self, tag: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.tag == tag)
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    /// Adds what `base` has, behind this element's own, so that its own wins.
    pub fn inherit(
        &mut self,
        base: &Self,
        attributes: impl Fn(&str) -> bool,
        children: impl Fn(&str) -> bool,
    ) {
        self.attributes.extend(base.attributes.iter().filter(|(name, _)| attributes(name)).cloned());
        self.children.extend(base.children.iter().filter(|child| children(&child.tag)).cloned());
    }
}

/// The XML parser recurses without a bound of its own.
fn check_depth(source: &Arc<Source>) -> Result<(), Problem> {
    let mut depth = 0usize;
    for (at, _) in source.text.match_indices('<') {
        let tag = source.text[at + 1..].split('<').next().unwrap_or_default();
        match tag.bytes().next() {
            Some(b'/') => depth = depth.saturating_sub(1),
            Some(b'?' | b'!') => {}
            _ => depth += usize::from(!tag.trim_end().ends_with("/>")),
        }
        if depth > DEEPEST {
            return Err(source
                .at(at..at + 1)
                .error(format!("elements are nested deeper than the limit of {DEEPEST}")));
        }
    }
    Ok(())
}
