//! Maps and spawns from files.

use std::ffi::{CString, c_char};
use std::io::Write;

use ninegrid::{Up, Value};
use ninegrid_world::{Properties, WorldFile};

use crate::engine::{EngineHandle, answer, with};
use crate::ground::GroundHandle;
use crate::settings::{Listing, Setting, map_def_over};
use crate::status::{Result, Status, c_text, check_pointer, guard, out, text};
use crate::values::{Area, EntityKind, Point};

/// The maps and spawns of a file, and of the files that it names. Any number of engines and threads can use one.
pub struct WorldFileHandle {
    file: WorldFile,
    contents: FileContents,
    _lent: Lent,
}

/// An object of a Tiled map that is no spawn: a warp, a start, a region.
#[repr(C)]
pub struct FileMarker {
    /// Tiled's number for it, which is the value of a property that refers to it.
    pub id: u32,
    pub name: *const c_char,
    /// Its class.
    pub kind: *const c_char,
    pub layer: *const c_char,
    /// The middle of its area.
    pub at: Point,
    pub area: Area,
    /// The corners of a polygon or a polyline.
    pub points: *const Point,
    pub point_count: usize,
    /// Each a number, a flag or a word.
    pub properties: *const Setting,
    pub property_count: usize,
}

/// One map of a file.
#[repr(C)]
pub struct FileMap {
    pub name: *const c_char,
    pub bounds: Area,
    pub properties: *const Setting,
    pub property_count: usize,
    pub markers: *const FileMarker,
    pub marker_count: usize,
}

/// One entity of a file.
#[repr(C)]
pub struct FileSpawn {
    /// The tag that it is spawned with: one more than its index.
    pub tag: u64,
    pub name: *const c_char,
    /// The file's word for its kind, such as "rat".
    pub kind: *const c_char,
    pub entity_kind: EntityKind,
    /// The index of its map.
    pub map: u32,
    /// Where it is first spawned, and its height there.
    pub at: Point,
    pub z: f32,
    /// Around where it is scattered. For one that has one place, that point.
    pub area: Area,
    /// Those that its file names, and its tag. A waypoint's height is its third number.
    pub settings: *const Setting,
    pub setting_count: usize,
    /// The columns of its row, or the properties of its object, that are not settings. A table's are all words.
    pub properties: *const Setting,
    pub property_count: usize,
}

/// All that a file holds. It lasts until the file is freed.
#[repr(C)]
pub struct FileContents {
    /// For ng_engine_new() and ng_engine_restore(): a scenario's tick_rate and seed, and the grounds of its maps.
    pub engine_settings: *const Setting,
    pub engine_setting_count: usize,
    pub maps: *const FileMap,
    pub map_count: usize,
    pub spawns: *const FileSpawn,
    pub spawn_count: usize,
    /// What may not mean what it says: a line for each, with its place.
    pub warnings: *const c_char,
}

/// What the pointers of the contents lead to.
#[derive(Default)]
struct Lent {
    texts: Vec<CString>,
    listings: Vec<Listing>,
    grounds: Vec<GroundHandle>,
    markers: Vec<Vec<FileMarker>>,
    maps: Vec<FileMap>,
    spawns: Vec<FileSpawn>,
}

fn point([x, y]: [f32; 2]) -> Point {
    Point { x, y }
}

impl Lent {
    fn text(&mut self, text: &str) -> *const c_char {
        self.texts.push_mut(c_text(text)).as_ptr()
    }

    fn listed(&mut self, listing: Listing) -> (*const Setting, usize) {
        let settings = &self.listings.push_mut(listing).settings;
        (settings.as_ptr(), settings.len())
    }

    fn properties(&mut self, properties: &Properties) -> (*const Setting, usize) {
        let mut listing = Listing::default();
        for (name, value) in properties.iter() {
            listing.add(name, value);
        }
        self.listed(listing)
    }

    fn marker(&mut self, marker: &ninegrid_world::Marker) -> FileMarker {
        let (properties, property_count) = self.properties(&marker.properties);
        FileMarker {
            id: marker.id,
            name: self.text(&marker.name),
            kind: self.text(&marker.kind),
            layer: self.text(&marker.layer),
            at: point(marker.at),
            area: marker.area.into(),
            points: marker.points.as_ptr().cast(),
            point_count: marker.points.len(),
            properties,
            property_count,
        }
    }

    fn map(&mut self, map: &ninegrid_world::Map) -> FileMap {
        let (properties, property_count) = self.properties(&map.properties);
        let markers = map.markers.iter().map(|marker| self.marker(marker)).collect();
        FileMap {
            markers: self.markers.push_mut(markers).as_ptr(),
            marker_count: map.markers.len(),
            name: self.text(&map.name),
            bounds: map.bounds.into(),
            properties,
            property_count,
        }
    }

    fn spawn(&mut self, spawn: &ninegrid_world::Spawn) -> FileSpawn {
        let (settings, setting_count) = self.listed(Listing::of(&spawn.def(Up::Z)));
        let (properties, property_count) = self.properties(&spawn.properties);
        let [x, y] = spawn.at;
        FileSpawn {
            tag: spawn.tag,
            name: self.text(&spawn.name),
            kind: self.text(&spawn.kind),
            entity_kind: spawn.entity_kind.into(),
            map: spawn.map as u32,
            at: point(spawn.at),
            z: spawn.z,
            area: spawn.area.unwrap_or([x, y, x, y]).into(),
            settings,
            setting_count,
            properties,
            property_count,
        }
    }

    fn contents(&mut self, file: &WorldFile) -> FileContents {
        let (tick_rate, seed, landscapes) = file.engine_settings();
        let mut listing = Listing::default();
        listing.add("tick_rate", &Value::Number(tick_rate));
        listing.add("seed", &Value::Whole(seed));
        self.grounds = landscapes.map(|landscape| GroundHandle(landscape.ground.clone())).collect();
        for ground in &self.grounds {
            listing.add_ground(ground);
        }
        let (engine_settings, engine_setting_count) = self.listed(listing);
        self.maps = file.maps().iter().map(|map| self.map(map)).collect();
        self.spawns = file.spawns().iter().map(|spawn| self.spawn(spawn)).collect();
        FileContents {
            engine_settings,
            engine_setting_count,
            maps: self.maps.as_ptr(),
            map_count: self.maps.len(),
            spawns: self.spawns.as_ptr(),
            spawn_count: self.spawns.len(),
            warnings: self.text(&file.warnings().join("\n")),
        }
    }
}

unsafe fn opened<'a>(file: *const WorldFileHandle) -> Result<&'a WorldFileHandle> {
    check_pointer("file", file, 1).map(|()| unsafe { &*file })
}

/// Reads a scenario (.toml), a Tiled map, a spawn table, a grid, a mesh, a navmesh or a baked level, as the ninegrid
/// command does. A mesh is baked here. Its spawns' tags count from `first_tag`, so give each file of an engine a range
/// of its own. Unless `is_quiet`, its warnings also go to standard error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_file_open(
    path: *const c_char,
    first_tag: u64,
    is_quiet: bool,
    file: *mut *mut WorldFileHandle,
) -> Status {
    guard(|| unsafe {
        let handle = out("file", file)?;
        let file = WorldFile::open_with_tags(text("path", path)?, first_tag)?;
        if !is_quiet {
            for warning in file.warnings() {
                _ = writeln!(std::io::stderr(), "ninegrid: warning: {warning}");
            }
        }
        let mut lent = Lent::default();
        let contents = lent.contents(&file);
        handle.write(Box::into_raw(Box::new(WorldFileHandle { file, contents, _lent: lent })));
        Ok(())
    })
}

/// What a file holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_file_contents(
    file: *const WorldFileHandle,
    contents: *mut *const FileContents,
) -> Status {
    guard(|| unsafe {
        out("contents", contents)?.write(&opened(file)?.contents);
        Ok(())
    })
}

/// Frees a file and its contents. What it has put into engines stays. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_file_free(file: *mut WorldFileHandle) -> Status {
    guard(|| {
        if !file.is_null() {
            check_pointer("file", file, 1)?;
            drop(unsafe { Box::from_raw(file) });
        }
        Ok(())
    })
}

/// Adds every map of a file, each with these settings over its own, and spawns every entity. Called again, it makes
/// another instance. `maps` and `entities` get the ids, and so need room for the file's maps and its spawns. Either may
/// be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_spawn_all(
    engine: *mut EngineHandle,
    file: *const WorldFileHandle,
    map_settings: *const Setting,
    count: usize,
    maps: *mut u64,
    entities: *mut u64,
) -> Status {
    unsafe {
        with(engine, |host| {
            let file = &opened(file)?.file;
            for (name, ids) in [("maps", maps), ("entities", entities)] {
                if !ids.is_null() {
                    check_pointer(name, ids, 1)?;
                }
            }
            let mut defs = Vec::new();
            for map in file.maps().iter().rev() {
                defs.push(map_def_over(map.def.clone(), map_settings, count)?);
            }
            let spawned =
                file.spawn_all_with(&mut host.engine, |_| defs.pop().expect("each map has a def"))?;
            if !maps.is_null() {
                for (index, map) in spawned.maps.iter().enumerate() {
                    maps.add(index).write(map.to_bits());
                }
            }
            if !entities.is_null() {
                for (index, entity) in spawned.entities.iter().enumerate() {
                    entities.add(index).write(entity.to_bits());
                }
            }
            host.pass_on_warnings_but(|warning| file.has_warned(warning));
            Ok(())
        })
    }
}

/// Spawns the file's entity with this tag anew: at its place, or at a new one in its area. `map` is the engine's id for
/// its map. An earlier one that is still there stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_respawn(
    engine: *mut EngineHandle,
    file: *const WorldFileHandle,
    tag: u64,
    map: u64,
    entity: *mut u64,
) -> Status {
    unsafe {
        answer(engine, ("entity", entity), |host| {
            let file = &opened(file)?.file;
            let map = host.engine.map_id(map);
            let entity = file.respawn(&mut host.engine, tag, map)?;
            host.pass_on_warnings_but(|warning| file.has_warned(warning));
            Ok(entity.to_bits())
        })
    }
}
