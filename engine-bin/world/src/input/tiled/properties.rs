//! The custom properties of an object or a tile.

use ninegrid::Value;

use super::element::Element;
use crate::input::columns::column_name;
use crate::input::problem::Place;
use crate::own::Properties;

pub struct Property<'a> {
    pub name: String,
    /// The same, as the file spells it.
    spelling: &'a str,
    /// Tiled's word for its type.
    pub sort: &'a str,
    /// A list has spaces between its items.
    pub text: String,
    pub place: &'a Place,
}

/// Each name once. Own properties come before inherited ones and hide them, even if they are blank. The
/// members of a class stand for it, after the properties beside it.
pub fn properties(element: &Element) -> Vec<Property<'_>> {
    let (mut found, mut names) = (Vec::new(), std::collections::HashSet::new());
    for list in element.all("properties") {
        let named = list
            .all("property")
            .filter_map(|property| Some((column_name(property.attribute("name")?), property)));
        let (classes, plain): (Vec<_>, Vec<_>) =
            named.partition(|(_, property)| property.child("properties").is_some());
        let plain = plain.into_iter().map(|(name, property)| Property {
            name,
            spelling: property.attribute("name").unwrap_or_default(),
            sort: property.attribute("type").unwrap_or_default(),
            text: text_of(property),
            place: &property.place,
        });
        let classes =
            Vec::from_iter(classes.into_iter().filter(|(name, _)| names.insert(format!("class {name}"))));
        let members = classes.into_iter().flat_map(|(_, class)| properties(class));
        found.extend(plain.chain(members).filter(|property| names.insert(property.name.clone())));
    }
    found
}

/// As a host is given them.
pub fn own_properties<'a, 'b: 'a>(all: impl IntoIterator<Item = &'a Property<'b>>) -> Properties {
    let typed = |Property { spelling, sort, text, .. }: &Property| {
        let value = match (*sort, text.parse()) {
            ("bool", _) => Value::Flag(text == "true" || text == "1"),
            ("int" | "float" | "object", Ok(number)) => Value::Number(number),
            _ => Value::Word(text.clone()),
        };
        (spelling.to_string(), value)
    };
    Properties::new(all.into_iter().map(typed).collect())
}

fn text_of(property: &Element) -> String {
    let items = property.all("item").map(text_of);
    let own = property.attribute("value").unwrap_or(&property.text).into();
    Vec::from_iter([own].into_iter().chain(items)).join(" ").trim().into()
}
