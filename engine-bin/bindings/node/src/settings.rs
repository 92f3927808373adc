//! Settings as plain objects, whose keys are those of scenario files in camel case.

use heck::ToLowerCamelCase;
use napi::bindgen_prelude::{ClassInstance, FromNapiValue, Object, Unknown};
use napi::{Env, ValueType};
use ninegrid::{Config, Domain, EntityDef, MapDef, Setting, Up, Value};

use crate::failure::{Failure, Outcome, invalid};
use crate::ground::Ground;
use crate::values::{Numbers, Place, choose, exactly, whole};

/// One property of an object of settings.
pub struct Field<'env> {
    pub key: String,
    value: Unknown<'env>,
}

/// Those that are not `undefined`.
pub fn fields<'env>(object: Option<Object<'env>>) -> Outcome<Vec<Field<'env>>> {
    let (Some(object), mut fields) = (object, Vec::new()) else { return Ok(Vec::new()) };
    for key in Object::keys(&object)? {
        fields.extend(object.get(&key)?.map(|value| Field { key, value }));
    }
    Ok(fields)
}

impl Field<'_> {
    pub fn get<T: FromNapiValue>(&self) -> Outcome<T> {
        T::from_unknown(self.value).map_err(|error| invalid(format!("{}: {}", self.key, error.reason)))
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

    pub fn unknown(&self) -> Failure {
        invalid(match self.key.to_lower_camel_case() {
            camel if camel != self.key => {
                format!("there is no setting {:?}; keys are spelt like {camel:?}", self.key)
            }
            _ => format!("there is no setting {:?}", self.key),
        })
    }

    fn lists<const N: usize, T: FromIterator<[f32; N]>>(&self) -> Outcome<T> {
        Ok(self.get::<Vec<Numbers<N>>>()?.into_iter().map(|it| it.0).collect())
    }

    fn setting(&self, table: &[Setting]) -> Outcome<(&'static str, Value)> {
        let is_it = |setting: &&Setting| {
            let mut follows_bar = false;
            let camel = setting.key().bytes().filter_map(|letter| {
                let is_capital = std::mem::replace(&mut follows_bar, letter == b'_');
                (letter != b'_').then(|| if is_capital { letter.to_ascii_uppercase() } else { letter })
            });
            camel.eq(self.key.bytes())
        };
        let setting = table.iter().find(is_it).ok_or_else(|| self.unknown())?;
        let value = match setting.domain() {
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
        };
        Ok((setting.key(), value))
    }
}

pub fn entity_def(settings: Option<Object>) -> Outcome<EntityDef> {
    fields(settings)?.iter().try_fold(EntityDef::new(), |def, field| {
        let (key, value) = field.setting(EntityDef::SETTINGS)?;
        Ok(def.with(key, value)?)
    })
}

pub fn map_def(settings: Object, threads: u8) -> Outcome<MapDef> {
    let mut fields = fields(Some(settings))?;
    let is_sized = fields.iter().any(|field| field.key == "size");
    let ground = fields.extract_if(.., |field| field.key == "ground").next();
    let ground = ground.map(|field| field.get::<ClassInstance<Ground>>()).transpose()?;
    let mut def = match ground.as_deref().and_then(Ground::map) {
        Some(def) => def,
        None if is_sized => MapDef::new([1.0; 2]),
        None => return Err(invalid("a map needs a size, unless its ground is a level")),
    };
    if let Some(ground) = ground {
        def = def.ground(ground.for_engine(threads)?);
    }
    fields.iter().try_fold(def, |def, field| {
        let (key, value) = field.setting(MapDef::SETTINGS)?;
        Ok(def.with(key, value)?)
    })
}

/// With its number of threads. The default is one: a Node server has a process for each core, and often
/// an engine for each room.
pub fn config(settings: Option<Object>) -> Outcome<(Config, u8)> {
    let fields = fields(settings)?;
    let threads = fields.iter().find(|field| field.key == "threads").map_or(Ok(1), Field::whole)?;
    let config = fields.iter().try_fold(Config::new().threads(threads), |config, field| {
        Ok(match &*field.key {
            "threads" => config,
            "tickRate" => config.tick_rate(field.get()?),
            "seed" => config.seed(field.whole()?),
            "record" => config.record(field.get()?),
            "up" => config.up(field.up()?),
            "updates" => config.updates(field.get()?),
            "pairQueries" => config.pair_queries(field.get()?),
            "spatialQueries" => config.spatial_queries(field.get()?),
            "verify" => config.verify(field.get()?),
            "verifyOneIn" => config.verify_one_in(field.whole()?),
            "vectorKernel" => config.vector_kernel(field.get()?),
            "grounds" => field
                .get::<Vec<ClassInstance<Ground>>>()?
                .iter()
                .try_fold(config, |config, ground| ground.for_engine(threads).map(|it| config.ground(it)))?,
            _ => return Err(field.unknown()),
        })
    })?;
    Ok((config, threads))
}

pub fn listing<'env>(env: &'env Env, def: &EntityDef) -> Outcome<Object<'env>> {
    let mut object = Object::new(env)?;
    for (setting, value) in def.settings() {
        let key = setting.key().to_lower_camel_case();
        match value {
            &Value::Number(number) => object.set(key, number),
            &Value::Whole(whole) => object.set(key, exactly(whole)),
            &Value::Flag(on) => object.set(key, on),
            Value::Set(members) => object.set(key, members.clone()),
            Value::Points(points) => object.set(key, Vec::from_iter(points.iter().map(|it| it.to_vec()))),
            Value::Waypoints(poses) => {
                object.set(key, Vec::from_iter(poses.iter().map(|it| [&it.at, it.z.as_slice()].concat())))
            }
            _ => object.set(key, napi::bindgen_prelude::Null),
        }?;
    }
    Ok(object)
}
