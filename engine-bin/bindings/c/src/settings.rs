//! Settings by key, so that a later release can add some without changing a struct.

use std::ffi::{CString, c_char};
use std::ptr::null;
use std::sync::Arc;

use ninegrid::calls::ENGINE_SETTINGS;
use ninegrid::{Config, Domain, EntityDef, Ground, MapDef, Pose, Value};

use crate::ground::GroundHandle;
use crate::status::{Failure, Result, Status, array, c_text, choose, text};

/// Which field of a setting holds its value.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Sort {
    /// `number`. It also serves for a whole number.
    Number = 1,
    /// `whole`. It also serves for any number.
    Whole = 2,
    /// `whole`: 0 for off, else on.
    Flag = 3,
    /// `word`.
    Word = 4,
    /// `count` numbers at `list`: layers or factions; or points, rings or rectangles, one after another.
    List = 5,
    /// None: the setting goes back to following its default.
    Unset = 6,
    /// Like a list, of places that have three numbers each: a path with heights.
    Places = 7,
    /// `whole` is the address of an ng_ground.
    Ground = 8,
}

/// One setting of an engine, a map or an entity. Those of maps and entities have the keys of scenario
/// files, and an entity also has a `tag` of the host's own. Make one with ng_number() and its like.
#[repr(C)]
pub struct Setting {
    pub key: *const c_char,
    /// An ng_sort.
    pub sort: u32,
    pub number: f64,
    pub whole: u64,
    pub word: *const c_char,
    pub list: *const f32,
    pub count: usize,
}

fn invalid(message: String) -> Failure {
    Failure(Status::InvalidValue, message)
}

fn grouped<const N: usize>(key: &str, list: &[f32]) -> Result<Vec<[f32; N]>> {
    match list.as_chunks() {
        (groups, []) => Ok(groups.to_vec()),
        _ => Err(invalid(format!("{key} takes numbers in groups of {N}, not {} numbers", list.len()))),
    }
}

fn members(key: &str, list: &[f32], most: u16) -> Result<Vec<u16>> {
    let member = |&number: &f32| match number as u16 {
        member if f32::from(member) == number => Ok(member),
        _ => Err(invalid(format!("{key} takes whole numbers from 0 to {most}, not {number}"))),
    };
    list.iter().map(member).collect()
}

impl Setting {
    /// A value that does not suit the domain is left for the engine to refuse.
    unsafe fn value(&self, key: &str, domain: Domain) -> Result<Value> {
        let sorts = [
            Sort::Number,
            Sort::Whole,
            Sort::Flag,
            Sort::Word,
            Sort::List,
            Sort::Unset,
            Sort::Places,
            Sort::Ground,
        ];
        let sort = choose(&format!("the sort of {key}"), self.sort, &sorts.map(|sort| (sort as u32, sort)))?;
        let list = || unsafe { array(&format!("the list of {key}"), self.list, self.count) };
        let is_whole = self.number.fract() == 0.0 && (0.0..9e15).contains(&self.number);
        Ok(match (sort, domain) {
            (Sort::Number, Domain::Whole(_)) if is_whole => Value::Whole(self.number as u64),
            (Sort::Number, _) => Value::Number(self.number),
            (Sort::Whole, Domain::Whole(_)) => Value::Whole(self.whole),
            (Sort::Whole, _) => Value::Number(self.whole as f64),
            (Sort::Flag, _) => Value::Flag(self.whole != 0),
            (Sort::Word, _) => Value::Word(unsafe { text(&format!("the word of {key}"), self.word) }?.into()),
            (Sort::List, Domain::Set(most)) => Value::Set(members(key, list()?, most)?),
            (Sort::Places, _) => {
                Value::Waypoints(grouped::<3>(key, list()?)?.into_iter().map(Pose::new).collect())
            }
            (Sort::Ground, _) => return Err(invalid(format!("{key} does not take a ground here"))),
            (Sort::List, Domain::Points | Domain::Waypoints) => Value::Points(grouped(key, list()?)?.into()),
            (Sort::List, Domain::Areas) => Value::Areas(grouped(key, list()?)?),
            (Sort::List, Domain::Point) if let &[x, y] = list()? => Value::Point([x, y]),
            (Sort::List, _) => return Err(invalid(format!("{key} does not take a list of {}", self.count))),
            (Sort::Unset, _) => Value::Unset,
        })
    }
}

impl Setting {
    unsafe fn key(&self) -> Result<&str> {
        unsafe { text("the key of a setting", self.key) }
    }

    /// The ground that it names, if it is that setting.
    unsafe fn ground(&self) -> Result<Option<Arc<dyn Ground>>> {
        if unsafe { self.key() }? != "ground" || self.sort != Sort::Ground as u32 {
            return Ok(None);
        }
        unsafe { GroundHandle::shared(self.whole as usize as *const _) }.map(Some)
    }

    /// Its key and value, as a setting of this table.
    unsafe fn among(&self, table: &[ninegrid::Setting]) -> Result<(&str, Value)> {
        let key = unsafe { self.key() }?;
        let unknown = || unknown(key, table.iter().map(ninegrid::Setting::key));
        let declared = table.iter().find(|setting| setting.key() == key).ok_or_else(unknown)?;
        Ok((key, unsafe { self.value(key, declared.domain()) }?))
    }
}

fn unknown<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> Failure {
    invalid(format!("there is no setting {key:?}{}", ninegrid_world::text::suggestion_of_setting(key, known)))
}

pub(crate) unsafe fn entity_def(settings: *const Setting, count: usize) -> Result<EntityDef> {
    let mut def = EntityDef::new();
    for setting in unsafe { array("settings", settings, count) }? {
        let (key, value) = unsafe { setting.among(EntityDef::SETTINGS) }?;
        def = def.with(key, value)?;
    }
    Ok(def)
}

pub(crate) unsafe fn map_def(size: [f32; 2], settings: *const Setting, count: usize) -> Result<MapDef> {
    unsafe { map_def_over(MapDef::new(size), settings, count) }
}

pub(crate) unsafe fn map_def_over(mut def: MapDef, settings: *const Setting, count: usize) -> Result<MapDef> {
    for setting in unsafe { array("settings", settings, count) }? {
        if let Some(ground) = unsafe { setting.ground() }? {
            def = def.ground(ground);
            continue;
        }
        let (key, value) = unsafe { setting.among(MapDef::SETTINGS) }?;
        def = def.with(key, value)?;
    }
    Ok(def)
}

pub(crate) unsafe fn config(settings: *const Setting, count: usize) -> Result<Config> {
    let mut config = Config::new();
    for setting in unsafe { array("settings", settings, count) }? {
        if let Some(ground) = unsafe { setting.ground() }? {
            config = config.ground(ground);
            continue;
        }
        let key = unsafe { setting.key() }?;
        let unknown = || unknown(key, ENGINE_SETTINGS.iter().map(|it| it.key));
        let declared = ENGINE_SETTINGS.iter().find(|it| it.key == key).ok_or_else(unknown)?;
        config = declared.apply(config, &unsafe { setting.value(key, declared.domain) }?)?;
    }
    Ok(config)
}

/// Settings or properties as the host reads them, with what their pointers lead to.
#[derive(Default)]
pub(crate) struct Listing {
    pub settings: Vec<Setting>,
    texts: Vec<CString>,
    lists: Vec<Vec<f32>>,
}

impl Listing {
    pub fn of(def: &EntityDef) -> Self {
        let mut listing = Self::default();
        for (setting, value) in def.settings() {
            listing.add(setting.key(), value);
        }
        listing
    }

    fn blank(&mut self, key: &str) -> Setting {
        let key = self.texts.push_mut(c_text(key)).as_ptr();
        Setting { key, sort: 0, number: 0.0, whole: 0, word: null(), list: null(), count: 0 }
    }

    pub fn add(&mut self, key: &str, value: &Value) {
        let blank = self.blank(key);
        let mut listed = |list: Vec<f32>| {
            let list = self.lists.push_mut(list);
            Setting { sort: Sort::List as u32, list: list.as_ptr(), count: list.len(), ..blank }
        };
        self.settings.push(match value {
            &Value::Number(number) => Setting { sort: Sort::Number as u32, number, ..blank },
            &Value::Whole(whole) => Setting { sort: Sort::Whole as u32, whole, ..blank },
            &Value::Flag(on) => Setting { sort: Sort::Flag as u32, whole: on.into(), ..blank },
            Value::Word(word) => {
                Setting { sort: Sort::Word as u32, word: self.texts.push_mut(c_text(word)).as_ptr(), ..blank }
            }
            Value::Set(members) => listed(members.iter().copied().map(f32::from).collect()),
            Value::Points(points) => listed(points.as_flattened().to_vec()),
            Value::Waypoints(poses) if poses.iter().all(|it| it.z.is_none()) => {
                listed(poses.iter().flat_map(|it| it.at).collect())
            }
            Value::Waypoints(poses) => {
                let numbers = poses.iter().flat_map(|it| [it.at[0], it.at[1], it.z.unwrap_or_default()]);
                Setting { sort: Sort::Places as u32, ..listed(numbers.collect()) }
            }
            _ => Setting { sort: Sort::Unset as u32, ..blank },
        });
    }

    /// The ground must outlive the listing.
    pub fn add_ground(&mut self, ground: &GroundHandle) {
        let whole = std::ptr::from_ref(ground) as u64;
        let blank = self.blank("ground");
        self.settings.push(Setting { sort: Sort::Ground as u32, whole, ..blank });
    }
}
