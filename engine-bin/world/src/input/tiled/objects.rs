//! Tiled objects, with what they inherit from templates and tiles, and the monsters they spawn.

use std::rc::Rc;
use std::sync::Arc;

use ninegrid::{EntityDef, EntityKind, Value};

use super::element::Element;
use super::patrol::Patrol;
use super::properties::{Property, own_properties, properties};
use super::tilesets::{Library, Owner, TILE_BITS, Tile};
use crate::input::columns::{Grounds, Role};
use crate::input::entity::check_count;
use crate::input::keys::{Key, Shape, key, of_imported_monster};
use crate::input::loader::Loader;
use crate::input::model::{Name, OwnOfSpawn, Spawn, Spot};
use crate::input::numbers::Notation;
use crate::input::problem::Problem;

const COUNTS: [&str; 2] = ["count", "max_beings"];

pub struct Object {
    /// With all that it inherits.
    pub element: Element,
    /// With its flips.
    pub tile: Option<(Rc<Tile>, u32)>,
}

impl Object {
    pub fn resolve(
        loader: &mut Loader,
        library: &mut Library,
        map: Owner,
        own: &Element,
    ) -> Result<Self, Problem> {
        let (mut element, mut owner) = (own.clone(), map);
        let path = own.attribute("template").map(|file| map.1.join(file));
        let template = path.clone().and_then(|path| library.linked(loader, path, own));
        if let (Some(template), Some(path)) = (&template, &path) {
            let base = template
                .child("object")
                .ok_or_else(|| template.place.error("the template holds no object"))?;
            element.inherit(base, |name| !matches!(name, "x" | "y"), |_| true);
            if own.attribute("gid").is_none() {
                owner = (template, path.parent().unwrap_or(map.1));
            }
        }
        let Some(gid) = element.parsed::<u32>("gid")?.filter(|gid| gid & TILE_BITS > 0) else {
            return Ok(Self { element, tile: None });
        };
        let tile = library.tile(loader, owner, gid)?;
        tile.entry.iter().for_each(|base| {
            element.inherit(base, |name| matches!(name, "type" | "class"), |tag| tag == "properties")
        });
        Ok(Self { element, tile: Some((tile, gid)) })
    }

    pub fn is_spawn(&self) -> bool {
        self.element.class().is_some_and(|class| class.eq_ignore_ascii_case("spawn"))
    }

    /// Returns the properties that mean nothing here.
    pub fn spawn(
        &self,
        loader: &mut Loader,
        map: &Name,
        areas: Vec<[f32; 4]>,
        patrol: Option<Patrol>,
    ) -> Result<Vec<String>, Problem> {
        let (object, all) = (&self.element, properties(&self.element));
        let (names, mut used) =
            (Vec::from_iter(all.iter().map(|property| property.name.clone())), vec![false; all.len()]);
        loader.columns_met.extend(names.iter().cloned());
        let (columns, catalog) = (&loader.columns, &mut loader.scenario.catalog);
        let mut take = |index: Option<usize>| {
            used[index?] = true;
            Some(&all[index?]).filter(|property| !property.text.is_empty())
        };
        let mapped = |role| {
            columns
                .find(&names, role)
                .filter(|&(_, grounds)| grounds == Grounds::Mapped)
                .map(|(index, _)| index)
        };
        let value = |key: &Key, Property { text, place, .. }: &Property| {
            let node = Notation::default().value(text, key.name, key.shape, place)?;
            key.check(&node).map(|()| node)
        };

        let kind = take(mapped(Role::KIND)).map(|kind| kind.text.as_str()).or(object.attribute("name"));
        let kind = kind.map(str::trim).filter(|name| !name.is_empty()).unwrap_or("monster");
        let mut def = EntityDef::clone(&catalog.imported_kind(kind, &object.place));
        for setting in of_imported_monster() {
            if let Some(property) =
                take(columns.find(&names, Role::of_setting(&setting)).map(|(index, _)| index))
            {
                def = catalog.set(def, &setting, &value(&setting, property)?);
            }
        }
        if let Some(patrol) = patrol {
            take(all.iter().position(Patrol::is_named_by));
            let is_looped = def.get("loop") != Some(&Value::Flag(false));
            def = def.path(patrol.waypoints(is_looped)).looped(is_looped);
        }
        def.check(EntityKind::Monster).map_err(|error| object.place.error(error.to_string()))?;
        // The object's own count comes before an inherited one, whichever name each goes by.
        let count =
            take(mapped(Role::COUNT).or(names.iter().position(|name| COUNTS.contains(&name.as_str()))));
        let count = count.map(|count| value(&key("count", Shape::Whole, ""), count)).transpose()?;
        let count = check_count(count.and_then(|count| count.whole()).unwrap_or(1))
            .map_err(|message| object.place.error(message))?;
        let (name, numbers) = catalog.number(kind, count, &object.place)?;
        let unused = all.iter().zip(used).filter(|(it, used)| !used && !COUNTS.contains(&it.name.as_str()));
        let unused = Vec::from_iter(unused.map(|(property, _)| property));
        let own = OwnOfSpawn { kind: Some(name.clone()), properties: own_properties(unused.iter().copied()) };
        loader.scenario.spawns.push(Spawn {
            kind: EntityKind::Monster,
            name,
            numbers: Some(numbers),
            map: Some(map.clone()),
            spot: Spot::Among { areas: areas.into(), or_nearest: true },
            def: Arc::new(def),
            place: object.place.clone(),
            own: Some(Box::new(own)),
        });
        Ok(unused.iter().map(|property| property.name.clone()).collect())
    }
}
