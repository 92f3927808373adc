//! One tree of values for TOML and JSON alike, each value with its place.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::problem::{Place, Problems, Source};

#[derive(Clone)]
pub struct Node {
    pub place: Place,
    pub value: Value,
}

#[derive(Clone)]
pub enum Value {
    Flag(bool),
    Whole(i128),
    Decimal(f64),
    Text(String),
    List(Vec<Node>),
    /// Each key, where it stands, and its value.
    Table(Vec<(String, Place, Node)>),
    /// Something that no key takes, by name.
    Other(&'static str),
}

impl Node {
    pub fn from_toml(source: &Arc<Source>, problems: &mut Problems) -> Option<Self> {
        let (table, errors) = DeTable::parse_recoverable(&source.text);
        let mut last_line = 0;
        // One slip makes several errors on its line, and can make one on every line after it.
        for error in errors.iter().take(5) {
            let place = source.at(error.span().unwrap_or(0..0));
            if std::mem::replace(&mut last_line, place.line()) != place.line() {
                let hint = crate::text::lookalike_in(
                    source.text.lines().nth(last_line.saturating_sub(1)).unwrap_or_default(),
                );
                problems.push(place.error(error.message().trim().replace('\n', "; ") + &hint));
            }
        }
        errors
            .is_empty()
            .then(|| Self::convert(source, Spanned::new(0..0, DeValue::Table(table.into_inner()))))
    }

    fn convert(source: &Arc<Source>, value: Spanned<DeValue>) -> Self {
        let place = source.at(value.span());
        let value = match value.into_inner() {
            DeValue::Boolean(flag) => Value::Flag(flag),
            DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix())
                .map_or(Value::Other("a number this large"), Value::Whole),
            DeValue::Float(decimal) => {
                decimal.as_str().parse().map_or(Value::Other("this number"), Value::Decimal)
            }
            DeValue::String(text) => Value::Text(text.into()),
            DeValue::Datetime(_) => Value::Other("a date"),
            DeValue::Array(items) => {
                Value::List(items.into_iter().map(|item| Self::convert(source, item)).collect())
            }
            DeValue::Table(table) => {
                let entry = |(key, value): (Spanned<_>, _)| {
                    (
                        String::from(Clone::clone(key.get_ref())),
                        source.at(key.span()),
                        Self::convert(source, value),
                    )
                };
                Value::Table(table.into_iter().map(entry).collect())
            }
        };
        Self { place, value }
    }

    /// JSON comes a line at a time, and the line is place enough.
    pub fn from_json(place: &Place, json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        let value = match json {
            Json::Null => Value::Other("null"),
            Json::Bool(flag) => Value::Flag(*flag),
            Json::Number(number) => {
                number.as_i128().map_or(Value::Decimal(number.as_f64().unwrap_or(f64::NAN)), Value::Whole)
            }
            Json::String(text) => Value::Text(text.clone()),
            Json::Array(items) => {
                Value::List(items.iter().map(|item| Self::from_json(place, item)).collect())
            }
            Json::Object(table) => Value::Table(
                table
                    .iter()
                    .map(|(key, value)| (key.clone(), place.clone(), Self::from_json(place, value)))
                    .collect(),
            ),
        };
        Self { place: place.clone(), value }
    }

    pub fn number(&self) -> Option<f64> {
        match self.value {
            Value::Whole(whole) => Some(whole as f64),
            Value::Decimal(decimal) => Some(decimal),
            _ => None,
        }
    }

    /// Not negative. A decimal counts if it is whole, since JSON writers do not tell the two apart.
    pub fn whole(&self) -> Option<u64> {
        match self.value {
            Value::Whole(whole) => whole.try_into().ok(),
            Value::Decimal(decimal) => {
                (decimal.fract() == 0.0 && (0.0..9e15).contains(&decimal)).then_some(decimal as u64)
            }
            _ => None,
        }
    }

    pub fn flag(&self) -> Option<bool> {
        if let Value::Flag(flag) = self.value { Some(flag) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// Empty for anything but a list.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// Empty for anything but a table.
    pub fn entries(&self) -> &[(String, Place, Node)] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| entry.0 == key).map(|entry| &entry.2)
    }

    /// A list of exactly `N` finite numbers.
    pub fn floats<const N: usize>(&self) -> Option<[f32; N]> {
        let numbers: Option<Vec<f32>> = self
            .items()
            .iter()
            .map(|item| item.number().filter(|number| number.is_finite()).map(narrow))
            .collect();
        numbers?.try_into().ok()
    }

    pub fn describe(&self) -> String {
        match &self.value {
            Value::Flag(flag) => flag.to_string(),
            Value::Whole(whole) => whole.to_string(),
            Value::Decimal(decimal) => format!("{decimal:?}"),
            Value::Text(text) => format!("the text {}", crate::text::quoted(text)),
            Value::List(items) if items.len() <= 6 => {
                format!("[{}]", items.iter().map(Self::describe).collect::<Vec<_>>().join(", "))
            }
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
            Value::Other(what) => (*what).into(),
        }
    }
}

/// A finite number stays finite, so that it is refused as too large.
pub fn narrow(number: f64) -> f32 {
    number.clamp(f32::MIN.into(), f32::MAX.into()) as f32
}
