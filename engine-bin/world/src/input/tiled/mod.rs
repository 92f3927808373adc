//! Tiled maps, in XML or JSON: collision layers and solid tiles become walls, and spawn objects monsters.
//!
//! The `tiled` crate is not used to read them: it has no JSON, gives no line for an error, and
//! unpacks every layer without a bound. The tests use it as an independent reader.

mod element;
mod layers;
mod markers;
mod objects;
mod patrol;
mod projection;
mod properties;
mod shape;
mod tiles;
mod tilesets;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use ninegrid::MapDef;

use super::columns::column_name;
use super::fields::Fields;
use super::header::first_slip;
use super::keys::{TILED_LAYERS, of_imported_monster};
use super::loader::Loader;
use super::model::Name;
use super::problem::{Place, Problem, Source};
use super::runs::{Runs, check_tiles};
use super::world::OwnOfMap;
use crate::text::{counted, quoted, some_quoted};
use element::Element;
use layers::{Layer, WALL, extent, map_bounds};
use objects::Object;
use patrol::Patrol;
use projection::Projection;
use shape::Shape;
use tilesets::{Library, Owner, Solid, TILE_BITS};

/// One map while it is read.
struct Import<'a, 'b> {
    loader: &'a mut Loader<'b>,
    map: Owner<'a>,
    library: Library,
    bounds: [i64; 4],
    is_infinite: bool,
    has_tile_walls: bool,
    /// As the scenario names them.
    wall_tiles: Option<BTreeSet<u32>>,
    wall_property: Option<String>,
    /// The sorts of tile in the wall layers, with how many there are of each.
    sorts: BTreeMap<u32, u64>,
    /// In the order of [`TILED_LAYERS`].
    obstacles: [Runs; 3],
    /// Tiles unpacked and tested so far.
    work: u64,
    /// The objects and tiles that should give a wall and give none.
    bare: Vec<Place>,
}

fn projection_of(root: &Element) -> Result<Projection, Problem> {
    let tile = root.pair(["tilewidth", "tileheight"])?;
    if !["map", "tileset", "template"].contains(&&*root.tag) {
        return Err(root.place.error(format!(
            "this file holds {}, not a Tiled map; to import its spawns, convert it to a CSV table with the columns `x`, `y` and `kind`",
            quoted(&root.tag)
        )));
    }
    if root.tag != "map" || tile[0] <= 0.0 || tile[1] <= 0.0 {
        return Err(root
            .place
            .error("this is not a Tiled map, which has layers, a `tilewidth` and a `tileheight`"));
    }
    match root.attribute("orientation").unwrap_or("orthogonal") {
        known @ ("orthogonal" | "isometric") => Ok(Projection { tile, is_isometric: known == "isometric" }),
        other => Err(root
            .place
            .error(format!("the map is {}; only orthogonal and isometric maps can be read", quoted(other)))),
    }
}

impl Loader<'_> {
    pub(super) fn read_tiled(
        &mut self,
        source: &Arc<Source>,
        path: &Path,
        name: &Name,
        keys: Option<&Fields>,
    ) -> Result<MapDef, Problem> {
        let root = &Element::parse(source)?;
        let projection = projection_of(root)?;
        let layers = Layer::all(root, projection, keys)?;
        let names_walls = keys.is_some_and(|keys| keys.get(TILED_LAYERS[WALL].name).is_some());
        let wall_property = keys.and_then(|keys| keys.text("wall_property")).map(column_name);
        let wall_tiles =
            keys.filter(|keys| keys.get("wall_tiles").is_some()).map(|keys| keys.items("wall_tiles"));
        let has_tile_walls = (keys.and_then(|keys| keys.get("tile_walls")?.flag())).unwrap_or(
            wall_property.is_some() || !names_walls && layers.iter().all(|layer| layer.obstacles.is_empty()),
        );
        let mut import = Import {
            loader: self,
            map: (root, path.parent().unwrap_or(path)),
            library: Library::new(projection),
            bounds: map_bounds(root, &layers, projection)?,
            is_infinite: matches!(root.attribute("infinite"), Some("1" | "true")),
            has_tile_walls,
            wall_tiles: wall_tiles
                .map(|tiles| tiles.iter().filter_map(|tile| Some(tile.whole()? as u32)).collect()),
            wall_property,
            sorts: BTreeMap::new(),
            obstacles: Default::default(),
            work: 0,
            bare: Vec::new(),
        };
        import.read(&layers, name)?;
        let ([x0, y0, x1, y1], Import { obstacles, bare, sorts, .. }) =
            (import.bounds.map(|edge| edge as f32), import);
        let [walls, barriers, screens] = obstacles.map(|Runs(mut runs)| {
            runs.retain(|run| run[2] > x0 && run[0] < x1 && run[3] > y0 && run[1] < y1);
            runs
        });
        if let Some(first) = bare.first() {
            let shapes = counted(bare.len() as u64, "collision shape");
            let message = format!(
                "no wall comes of {shapes}, first here: it is off the map, or too small to hold the centre of a tile"
            );
            self.problems.push(first.error(message).warning());
        }
        let census =
            Vec::from_iter(sorts.iter().take(8).map(|(number, count)| format!("{count} of number {number}")))
                .join(", ");
        let more = if sorts.len() > 8 { ", and more" } else { "" };
        match wall_tiles
            .map(|tiles| tiles.iter().find(|tile| !sorts.contains_key(&(tile.whole().unwrap_or(0) as u32))))
        {
            Some(Some(absent)) => {
                let has = if sorts.is_empty() { "no tiles" } else { &census };
                self.problems.push(
                    absent
                        .place
                        .error(format!("no wall layer has this tile; they have {has}{more}"))
                        .warning(),
                );
            }
            None if sorts.len() > 1 && !names_walls => {
                let message = format!(
                    "every tile of the collision layers is read as a wall, but they have several sorts: {census}{more}; \
                     in a scenario, `wall_tiles` says which numbers are walls"
                );
                self.problems.push(root.place.error(message).warning());
            }
            _ => {}
        }
        let is_meant = names_walls || keys.is_some_and(|keys| keys.get("walls").is_some());
        if walls.is_empty() && barriers.is_empty() && screens.is_empty() && !is_meant {
            let message =
                "the map has no walls; name their layer \"collision\", or give `wall_layers` in a scenario";
            self.problems.push(root.place.error(message).warning());
        }
        Ok(MapDef::new([x1 - x0, y1 - y0])
            .origin([x0, y0])
            .tile_size(1.0)
            .walls(walls)
            .barriers(barriers)
            .screens(screens))
    }
}

impl Import<'_, '_> {
    fn read(&mut self, layers: &[Layer], name: &Name) -> Result<(), Problem> {
        let mut objects = Vec::new();
        let mut by_id = HashMap::new();
        let mut markers = Vec::new();
        for (layer, own) in
            layers.iter().flat_map(|layer| layer.element.all("object").map(move |own| (layer, own)))
        {
            let object = Object::resolve(self.loader, &mut self.library, self.map, own)?;
            let shape = self.shape_of(&object, layer)?;
            let is_named = object.element.attribute("name").or(object.element.class()).is_some();
            if self.loader.options.is_for_host && !object.is_spawn() && (shape.is_none() || is_named) {
                markers.push(markers::marker(&object, layer, self.library.projection)?);
            }
            by_id.extend(own.attribute("id").map(|id| (id, (own, layer))));
            objects.extend(shape.map(|shape| (shape, object, layer)));
        }
        let properties = properties::own_properties(&properties::properties(self.map.0));
        self.loader.scenario.own_of_maps.insert(name.clone(), OwnOfMap { properties, markers });
        if self.is_infinite {
            for (shape, ..) in &objects {
                let area = shape.bounds();
                for axis in 0..2 {
                    self.bounds[axis] = self.bounds[axis].min(area[axis].max(-1e9).floor() as i64);
                    self.bounds[axis + 2] = self.bounds[axis + 2].max(area[axis + 2].min(1e9).ceil() as i64);
                }
            }
        }
        let [x0, y0, x1, y1] = self.bounds;
        check_tiles(((x1 - x0) as u64).saturating_mul((y1 - y0) as u64), &self.map.0.place)?;
        let mut stamps = HashMap::new();
        layers.iter().try_for_each(|layer| self.add_tiles(layer, &mut stamps))?;

        let mut unused = BTreeSet::new();
        for (shape, object, layer) in objects {
            let (mut covered, place) = (Runs::default(), &object.element.place);
            shape.cover(self.bounds, &mut covered, &mut self.work, place)?;
            if object.is_spawn() {
                let patrol = self.patrol_of(&object, &by_id)?;
                unused.extend(self.add_spawn(&object, &shape, covered, patrol, name)?);
                continue;
            }
            covered.add_line(&shape.spine(), self.bounds, &mut self.work, place)?;
            if covered.0.is_empty() {
                self.bare.push(place.clone());
            }
            let sorts = if layer.obstacles.is_empty() { &[WALL] } else { &layer.obstacles[..] };
            sorts.iter().for_each(|&sort| self.obstacles[sort].0.extend(&covered.0));
        }
        let place = &self.map.0.place;
        let unused = || unused.iter().map(String::as_str);
        if let Some((name, hint)) = first_slip(unused(), of_imported_monster().map(|key| key.name)) {
            let message = format!("the spawn property {} is no setting{hint}", quoted(name));
            self.loader.problems.push(place.error(message).note());
        }
        if unused().next().is_some() && !self.loader.options.is_for_host {
            let message = format!("ignoring the spawn properties {}", some_quoted(unused()));
            self.loader.problems.push(place.error(message).note());
        }
        Ok(())
    }

    fn patrol_of(
        &mut self,
        spawn: &Object,
        by_id: &HashMap<&str, (&Element, &Layer)>,
    ) -> Result<Option<Patrol>, Problem> {
        let all = properties::properties(&spawn.element);
        let Some(path) = all.iter().find(|it| Patrol::is_named_by(it)) else { return Ok(None) };
        let mut patrol = None;
        if let Some(&(own, layer)) = by_id.get(path.text.as_str()) {
            let line = Object::resolve(self.loader, &mut self.library, self.map, own)?;
            patrol = Patrol::along(&line.element, layer, self.library.projection)?;
        }
        if patrol.is_none() {
            let message =
                format!("`path` names object {}, which is no polyline or polygon", quoted(&path.text));
            self.loader.problems.push(path.place.error(message).warning());
        }
        Ok(patrol)
    }

    fn is_wall_tile(&self, gid: u32) -> bool {
        self.wall_tiles.as_ref().is_none_or(|tiles| tiles.contains(&(gid & TILE_BITS)))
    }

    /// None for an object that is neither an obstacle nor a spawn.
    fn shape_of(&self, object: &Object, layer: &Layer) -> Result<Option<Shape>, Problem> {
        let solid = match &object.tile {
            _ if object.element.child("text").is_some() && !object.is_spawn() => Solid::Nothing,
            Some((_, gid)) if layer.obstacles == [WALL] && !object.is_spawn() && !self.is_wall_tile(*gid) => {
                Solid::Nothing
            }
            _ if object.is_spawn() || !layer.obstacles.is_empty() => Solid::All,
            Some((tile, _)) if self.has_tile_walls => tile.solid(self.wall_property.as_deref())?,
            _ => Solid::Nothing,
        };
        if solid == Solid::Nothing {
            return Ok(None);
        }
        let shape = Shape::new(&object.element, layer.offset, self.library.projection)?;
        Ok(Some(match &object.tile {
            Some((tile, gid)) if solid == Solid::Shapes => shape.with_shapes_of(&tile.look, *gid),
            Some((tile, _)) => shape.footprint(&tile.look),
            None => shape,
        }))
    }

    /// Returns the properties that were not read.
    fn add_spawn(
        &mut self,
        object: &Object,
        shape: &Shape,
        Runs(mut areas): Runs,
        patrol: Option<Patrol>,
        map: &Name,
    ) -> Result<Vec<String>, Problem> {
        let [x0, y0, x1, y1] = shape.bounds();
        let [x, y] = [x0.midpoint(x1) as f32, y0.midpoint(y1) as f32];
        if shape.is_empty() && object.element.pair(["x", "y"])? == [0.0; 2] {
            areas.push(self.bounds.map(|edge| edge as f32));
        } else if areas.is_empty() {
            areas.push([x, y, x, y]);
        }
        let added = object.spawn(self.loader, map, areas, patrol).map_err(|mut problem| {
            // A JSON map gives no line, so the id has to lead to the object.
            problem
                .message
                .extend(object.element.attribute("id").map(|id| format!(" (object {})", quoted(id))));
            problem
        });
        Ok(self.loader.problems.ok(added).unwrap_or_default())
    }

    /// The cells that this tile makes walls of, counted from its own.
    fn stamp(&mut self, gid: u32) -> Result<Vec<[i64; 2]>, Problem> {
        let (tile, mut covered) = (self.library.tile(self.loader, self.map, gid)?, Runs::default());
        match (tile.solid(self.wall_property.as_deref())?, &tile.entry) {
            (Solid::All, _) => return Ok(vec![[0; 2]]),
            (Solid::Shapes, Some(entry)) => {
                let reach = [-1, -1, 1, 1].map(|side| side << 20);
                Shape::of_cell(&tile.look, gid, self.library.projection).cover(
                    reach,
                    &mut covered,
                    &mut self.work,
                    &entry.place,
                )?;
                self.bare.extend(covered.0.is_empty().then(|| entry.place.clone()));
            }
            _ => {}
        }
        Ok(covered
            .0
            .iter()
            .flat_map(|&[x0, y, x1, _]| (x0 as i64..x1 as i64).map(move |x| [x, y as i64]))
            .collect())
    }

    fn add_tiles(&mut self, layer: &Layer, stamps: &mut HashMap<u32, Vec<[i64; 2]>>) -> Result<(), Problem> {
        if !self.has_tile_walls && layer.obstacles.is_empty() {
            return Ok(());
        }
        let Some(data) = layer.element.child("data") else { return Ok(()) };
        let whole = (!self.is_infinite || !data.text.is_empty()).then_some((data, layer.element));
        for (block, sized) in data.all("chunk").map(|chunk| (chunk, chunk)).chain(whole) {
            let (corner, size) = extent(sized)?;
            self.work += (size[0] * size[1]) as u64;
            check_tiles(self.work, &block.place)?;
            tiles::each_filled(
                data,
                block,
                layer.shifted(corner, self.library.projection),
                size,
                |[x, y], gid| {
                    if !layer.obstacles.is_empty() {
                        if layer.obstacles.contains(&WALL) {
                            *self.sorts.entry(gid & TILE_BITS).or_default() += 1;
                        }
                        let is_wall = self.is_wall_tile(gid);
                        return layer
                            .obstacles
                            .iter()
                            .filter(|&&sort| sort != WALL || is_wall)
                            .try_for_each(|&sort| self.obstacles[sort].add([x, y], &block.place));
                    }
                    let stamp = match stamps.entry(gid) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => new.insert(self.stamp(gid)?),
                    };
                    self.work += stamp.len().saturating_sub(1) as u64;
                    check_tiles(self.work, &block.place)?;
                    stamp.iter().try_for_each(|[across, down]| {
                        self.obstacles[WALL].add([x + across, y + down], &block.place)
                    })
                },
            )?;
        }
        Ok(())
    }
}
