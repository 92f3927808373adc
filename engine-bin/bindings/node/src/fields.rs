//! The properties of a plain object of settings.

use heck::ToLowerCamelCase;
use napi::ValueType;
use napi::bindgen_prelude::{FromNapiValue, JsObjectValue, Object, Unknown};
use ninegrid::{Domain, Up, Value};

use crate::arguments::{Given, Numbers, Place, Takes};
use crate::failure::{Failure, Outcome, invalid};
use crate::values::{choose, whole};

pub struct Field<'env> {
    pub key: String,
    value: Unknown<'env>,
}

/// Those that are not `undefined`.
pub fn fields<'env>(object: Option<Object<'env>>) -> Outcome<Vec<Field<'env>>> {
    let mut fields = Vec::new();
    if let Some(object) = object {
        for key in Object::keys(&object)? {
            if let Some(value) = object.get(&key)? {
                fields.push(Field { key, value });
            }
        }
    }
    Ok(fields)
}

/// A property that is read by its name, which may be that of a getter or a method.
pub fn property<T: Takes>(object: &Object, name: &str) -> Outcome<T> {
    let given: Given<T> = object.get_named_property_unchecked(name)?;
    given.get(name).map_err(|Failure(_, message)| invalid(message))
}

impl Field<'_> {
    pub fn get<T: Takes>(&self) -> Outcome<T> {
        Given::from_unknown(self.value)?.get(&self.key).map_err(|Failure(_, message)| invalid(message))
    }

    pub fn number(&self) -> Outcome<f32> {
        self.get().map(|number: f64| number as f32)
    }

    fn narrow<T: TryFrom<u64>>(&self, number: f64) -> Outcome<T> {
        whole(&self.key, number)?
            .try_into()
            .map_err(|_| invalid(format!("{number} is too large for {}", self.key)))
    }

    pub fn whole<T: TryFrom<u64>>(&self) -> Outcome<T> {
        self.narrow(self.get()?)
    }

    pub fn up(&self) -> Outcome<Up> {
        choose(&self.key, &self.get::<String>()?, Up::ALL, Up::name)
    }

    /// `known` are the keys that it may be a slip for, in snake case.
    pub fn unknown<'a>(&self, known: impl IntoIterator<Item = &'a str>) -> Failure {
        let camel = self.key.to_lower_camel_case();
        if camel == self.key {
            let known = Vec::from_iter(known.into_iter().map(str::to_lower_camel_case));
            let hint = ninegrid_world::text::suggestion_of_setting(&camel, known.iter().map(String::as_str));
            invalid(format!("there is no setting {:?}{hint}", self.key))
        } else {
            invalid(format!("there is no setting {:?}; keys are spelt like {camel:?}", self.key))
        }
    }

    /// Whether its key is this one in camel case. Each spawn tries many, so none is spelt out.
    pub fn is(&self, snake_case: &str) -> bool {
        let mut own = self.key.bytes();
        let mut follows_bar = false;
        for letter in snake_case.bytes() {
            let expected = if follows_bar { letter.to_ascii_uppercase() } else { letter };
            follows_bar = letter == b'_';
            if !follows_bar && own.next() != Some(expected) {
                return false;
            }
        }
        own.next().is_none()
    }

    fn lists<const N: usize, T: FromIterator<[f32; N]>>(&self) -> Outcome<T> {
        Ok(self.get::<Vec<Numbers<N>>>()?.into_iter().map(|it| it.0).collect())
    }

    pub fn value(&self, domain: Domain) -> Outcome<Value> {
        Ok(match domain {
            _ if self.value.get_type()? == ValueType::Null => Value::Unset,
            Domain::Flag => Value::Flag(self.get()?),
            Domain::Whole(_) => Value::Whole(self.whole()?),
            Domain::Set(_) => Value::Set(
                self.get::<Vec<f64>>()?.into_iter().map(|it| self.narrow(it)).collect::<Outcome<_>>()?,
            ),
            Domain::Point => Value::Point(self.get::<Numbers<2>>()?.0),
            Domain::Points => Value::Points(self.lists()?),
            Domain::Waypoints => {
                Value::Waypoints(self.get::<Vec<Place>>()?.into_iter().map(|it| it.0).collect())
            }
            Domain::Areas => Value::Areas(self.lists()?),
            Domain::Word(_) => Value::Word(self.get()?),
            _ => Value::Number(self.get()?),
        })
    }
}
