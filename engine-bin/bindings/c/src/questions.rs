//! Questions about the world as it stands, and about the latest tick.

use std::ffi::c_char;

use ninegrid::{Engine, EntityId, Snapshot};

use crate::engine::{EngineHandle, Host, answer, with};
use crate::settings::{Listing, Setting};
use crate::status::{Result, Status, bad_argument, c_text, fill, out};
use crate::values::{Area, EntityKind, EntityRef, Point, Point3, Pose};

/// An entity, and where it is.
#[repr(C)]
pub struct Entity {
    pub id: u64,
    pub tag: u64,
    pub map: u64,
    pub kind: EntityKind,
    pub at: Point3,
}

/// An entity as it stands, commands since the latest tick included.
#[repr(C)]
pub struct EntityInfo {
    pub entity: Entity,
    /// What it is attached to, or 0.
    pub parent: u64,
    /// A chaser's target, or 0.
    pub target: u64,
    /// Where it faces, from -180 to 180 degrees.
    pub facing: f32,
    /// Where it is going; or, with `host_moves`, where it wants to go.
    pub goal: Point3,
    pub has_goal: bool,
}

/// Someone on whom a monster has threat.
#[repr(C)]
pub struct Threat {
    pub subject: EntityRef,
    pub amount: f64,
}

/// Whom a spatial query takes. A field that is 0 takes everyone.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Filter {
    /// An ng_entity_kind.
    pub kind: u32,
    /// Those on any of these layers: bit n is layer n.
    pub layers: u64,
    /// An entity to leave out.
    pub except: u64,
}

impl From<ninegrid::Entity> for Entity {
    fn from(ninegrid::Entity { id, tag, kind, map, point, .. }: ninegrid::Entity) -> Self {
        Self { id: id.to_bits(), tag, map: map.to_bits(), kind: kind.into(), at: point.into() }
    }
}

impl Filter {
    fn test(self) -> Result<impl Fn(&ninegrid::Entity) -> bool> {
        if self.kind > EntityKind::Object as u32 {
            return Err(bad_argument("the kind of the filter", format_args!("has no value {}", self.kind)));
        }
        Ok(move |entity: &ninegrid::Entity| {
            (self.kind == 0 || EntityKind::from(entity.kind) as u32 == self.kind)
                && (self.layers == 0
                    || (0..64).any(|layer| self.layers >> layer & 1 == 1 && entity.is_on(layer)))
                && entity.id.to_bits() != self.except
        })
    }
}

unsafe fn ask(engine: *mut EngineHandle, question: impl FnOnce(&Engine, &Snapshot) -> Result<()>) -> Status {
    unsafe { with(engine, |Host { engine, .. }| question(engine, &engine.snapshots().latest())) }
}

/// One that was alive at the end of the latest tick, or is now.
fn known(engine: &Engine, latest: &Snapshot, bits: u64) -> Result<EntityId> {
    let id = engine.entity_id(bits);
    if latest.get(id).is_none() {
        engine.entity_info(id)?;
    }
    Ok(id)
}

/// An entity as it stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_get(engine: *mut EngineHandle, entity: u64, info: *mut EntityInfo) -> Status {
    unsafe {
        let bits = |other: Option<ninegrid::EntityRef>| other.map_or(0, |other| other.id().to_bits());
        answer(engine, ("info", info), |host| {
            let it = host.engine.entity_info(host.engine.entity_id(entity))?;
            let (map, kind) = (it.map.to_bits(), it.kind.into());
            Ok(EntityInfo {
                entity: Entity { id: entity, tag: it.tag, map, kind, at: it.point.into() },
                parent: bits(it.parent),
                target: bits(it.target),
                facing: it.facing,
                goal: it.goal.unwrap_or_default().into(),
                has_goal: it.goal.is_some(),
            })
        })
    }
}

/// Every setting of an entity. They last until this is next called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_get_settings(
    engine: *mut EngineHandle,
    entity: u64,
    settings: *mut *const Setting,
    count: *mut usize,
) -> Status {
    unsafe {
        answer(engine, ("settings", settings), |host| {
            let count = out("count", count)?;
            host.listing = Listing::of(&host.engine.entity_def(host.engine.entity_id(entity))?);
            count.write(host.listing.settings.len());
            Ok(host.listing.settings.as_ptr())
        })
    }
}

/// The entity with this tag, or 0; of several, the earliest spawned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_find(engine: *mut EngineHandle, tag: u64, entity: *mut u64) -> Status {
    unsafe {
        answer(engine, ("entity", entity), |host| Ok(host.engine.find(tag).map_or(0, EntityId::to_bits)))
    }
}

/// Every map. Like each call that fills an array, it sets `count` to the length of the whole answer,
/// also when it returns NG_STATUS_TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_maps(
    engine: *mut EngineHandle,
    maps: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe { ask(engine, |it, _| fill(it.maps().map(|map| map.to_bits()), maps, capacity, count)) }
}

/// The height of the floor at a place, or NaN if the map's ground has none there. Of several floors, it is the nearest
/// to the place's own height, or else to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_floor(engine: *mut EngineHandle, map: u64, at: Pose, height: *mut f32) -> Status {
    unsafe {
        answer(engine, ("height", height), |Host { engine: it, .. }| {
            Ok(it.floor(it.map_id(map), at.checked()?)?.unwrap_or(f32::NAN))
        })
    }
}

/// Whether two who stood at these places would see each other, as far as walls, screens and the ground go.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_line_of_sight(
    engine: *mut EngineHandle,
    map: u64,
    from: Pose,
    to: Pose,
    clear: *mut bool,
) -> Status {
    unsafe {
        answer(engine, ("clear", clear), |Host { engine: it, .. }| {
            Ok(it.line_of_sight(it.map_id(map), from.checked()?, to.checked()?)?)
        })
    }
}

/// Whether a point is inside a wall or barrier.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_in_wall(
    engine: *mut EngineHandle,
    map: u64,
    at: Point,
    inside: *mut bool,
) -> Status {
    unsafe {
        answer(engine, ("inside", inside), |Host { engine: it, .. }| Ok(it.in_wall(it.map_id(map), at)?))
    }
}

/// The waypoints after `from` that lead to `to` around walls and along the ground; none if there is no route.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_route(
    engine: *mut EngineHandle,
    map: u64,
    from: Pose,
    to: Pose,
    waypoints: *mut Point3,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe {
        ask(engine, |it, _| {
            let route = it.route(it.map_id(map), from.checked()?, to.checked()?)?.into_iter().flatten();
            fill(route.map(Point3::from), waypoints, capacity, count)
        })
    }
}

/// The corners that a walker has yet to pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_route_of(
    engine: *mut EngineHandle,
    entity: u64,
    corners: *mut Point3,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe {
        ask(engine, |it, _| {
            fill(it.route_of(it.entity_id(entity))?.into_iter().map(Point3::from), corners, capacity, count)
        })
    }
}

/// Why the pair was live in the latest tick, or not: a line for each rule, and the verdict.
/// The text lasts until this is next called, and its wording may change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_explain(
    engine: *mut EngineHandle,
    observer: u64,
    subject: u64,
    text: *mut *const c_char,
) -> Status {
    unsafe {
        answer(engine, ("text", text), |Host { engine: it, explanation, .. }| {
            let found = it.explain(it.entity_id(observer), it.entity_id(subject))?;
            let word = |holds| if holds { "yes" } else { "no" };
            let lines =
                found.findings.iter().map(|it| format!("{} {}: {}\n", word(it.holds), it.rule, it.detail));
            *explanation = c_text(&format!("{}verdict: {}\n", String::from_iter(lines), word(found.verdict)));
            Ok(explanation.as_ptr())
        })
    }
}

/// Every entity. This list and those below are as of the latest tick, and in no promised order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_entities(
    engine: *mut EngineHandle,
    found: *mut Entity,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe { ask(engine, |_, latest| fill(latest.entities().map(Entity::from), found, capacity, count)) }
}

/// The entities that walked, were moved or turned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_moved(
    engine: *mut EngineHandle,
    found: *mut Entity,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe { ask(engine, |_, latest| fill(latest.moved().map(Entity::from), found, capacity, count)) }
}

/// The players whose clients know this entity. Needs `pair_queries`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_viewers_of(
    engine: *mut EngineHandle,
    entity: u64,
    found: *mut Entity,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe {
        ask(engine, |it, latest| {
            fill(latest.viewers_of(known(it, latest, entity)?)?.map(Entity::from), found, capacity, count)
        })
    }
}

/// Everything that this player's client knows, parents first. Needs `pair_queries`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_view_of(
    engine: *mut EngineHandle,
    player: u64,
    found: *mut Entity,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe {
        ask(engine, |it, latest| {
            fill(latest.view_of(known(it, latest, player)?)?.map(Entity::from), found, capacity, count)
        })
    }
}

/// Whom this monster has spotted, or who is inside this trigger. Needs `pair_queries`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_spotted_by(
    engine: *mut EngineHandle,
    monster: u64,
    found: *mut Entity,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe {
        ask(engine, |it, latest| {
            fill(latest.spotted_by(known(it, latest, monster)?)?.map(Entity::from), found, capacity, count)
        })
    }
}

/// Those on whom a monster has threat, the highest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_threat_of(
    engine: *mut EngineHandle,
    monster: u64,
    found: *mut Threat,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe {
        ask(engine, |it, _| {
            let threats = it.threat_of(it.entity_id(monster))?.into_iter();
            fill(
                threats.map(|(subject, amount)| Threat { subject: subject.into(), amount }),
                found,
                capacity,
                count,
            )
        })
    }
}

/// Those within a circle on the ground. Needs `spatial_queries`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_within(
    engine: *mut EngineHandle,
    map: u64,
    centre: Point,
    radius: f32,
    filter: Filter,
    found: *mut Entity,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe {
        ask(engine, |it, latest| {
            let accepts = filter.test()?;
            fill(
                latest.within(it.map_id(map), centre, radius)?.filter(accepts).map(Entity::from),
                found,
                capacity,
                count,
            )
        })
    }
}

/// Those within a sphere. Needs `spatial_queries`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_within_sphere(
    engine: *mut EngineHandle,
    map: u64,
    centre: Point3,
    radius: f32,
    filter: Filter,
    found: *mut Entity,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe {
        ask(engine, |it, latest| {
            let accepts = filter.test()?;
            fill(
                latest.within_sphere(it.map_id(map), centre, radius)?.filter(accepts).map(Entity::from),
                found,
                capacity,
                count,
            )
        })
    }
}

/// Those inside a rectangle. Needs `spatial_queries`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_inside(
    engine: *mut EngineHandle,
    map: u64,
    area: Area,
    filter: Filter,
    found: *mut Entity,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe {
        ask(engine, |it, latest| {
            let accepts = filter.test()?;
            fill(
                latest.inside(it.map_id(map), area.into())?.filter(accepts).map(Entity::from),
                found,
                capacity,
                count,
            )
        })
    }
}

/// The nearest on the ground, or 0. Needs `spatial_queries`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_nearest(
    engine: *mut EngineHandle,
    map: u64,
    to: Point,
    filter: Filter,
    entity: *mut u64,
) -> Status {
    unsafe {
        answer(engine, ("entity", entity), |Host { engine: it, .. }| {
            let nearest = it.snapshots().latest().nearest(it.map_id(map), to, filter.test()?)?;
            Ok(nearest.map_or(0, |entity| entity.id.to_bits()))
        })
    }
}
