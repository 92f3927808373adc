//! What questions are answered with, and those that have an answer of their own. The rest are in `calls`.

use std::ffi::c_char;

use ninegrid::EntityId;
use ninegrid::calls::Asking;

use crate::engine::{EngineHandle, Host, answer, with};
use crate::settings::{Listing, Setting};
use crate::status::{Result, Status, c_text, fill, out};
use crate::values::{EntityKind, EntityRef, Point3, State};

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
    /// Whether it is rooted or stunned, and whether it is stunned.
    pub is_held: bool,
    pub is_stunned: bool,
    pub state: State,
}

/// Someone on whom a monster has threat.
#[repr(C)]
pub struct Threat {
    pub subject: EntityRef,
    pub amount: f64,
}

/// A straight line that the engine walks an entity along, at an even pace. For a stop, its two ends are the same.
#[repr(C)]
#[derive(Default)]
pub struct Leg {
    pub walker: EntityRef,
    pub from: Point3,
    pub to: Point3,
    /// In ticks: tick 7 runs from the time 6 to the time 7.
    pub starts: f64,
    pub arrives: f64,
    /// It crosses an off-mesh link.
    pub is_link: bool,
}

impl From<ninegrid::Leg> for Leg {
    fn from(ninegrid::Leg { walker, from, to, starts, arrives, is_link, .. }: ninegrid::Leg) -> Self {
        Self { walker: walker.into(), from: from.into(), to: to.into(), starts, arrives, is_link }
    }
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

impl From<(ninegrid::EntityRef, f64)> for Threat {
    fn from((subject, amount): (ninegrid::EntityRef, f64)) -> Self {
        Self { subject: subject.into(), amount }
    }
}

impl Filter {
    pub(crate) fn checked(self, engine: &ninegrid::Engine) -> Result<ninegrid::calls::Filter> {
        let mut kind = None;
        if self.kind != 0 {
            kind = Some(EntityKind::chosen("the kind of the filter", self.kind)?);
        }
        // No entity has the id 0.
        Ok(ninegrid::calls::Filter { kind, layers: self.layers, except: Some(engine.entity_id(self.except)) })
    }
}

/// One that was alive at the end of the latest tick, or is now.
pub(crate) fn known(asking: &Asking, bits: u64) -> Result<EntityId> {
    let id = asking.engine.entity_id(bits);
    if asking.latest().get(id).is_none() {
        asking.engine.entity_info(id)?;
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
                is_held: it.is_held,
                is_stunned: it.is_stunned,
                state: it.state.into(),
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

/// Every map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_maps(
    engine: *mut EngineHandle,
    maps: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe { with(engine, |host| fill(host.engine.maps().map(|map| map.to_bits()), maps, capacity, count)) }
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
            let lines = found.findings.iter().map(|it| {
                let weight = if it.decides { " (this decides)" } else { "" };
                format!("{} {}: {}{weight}\n", word(it.holds), it.rule, it.detail)
            });
            *explanation = c_text(&format!("{}verdict: {}\n", String::from_iter(lines), word(found.verdict)));
            Ok(explanation.as_ptr())
        })
    }
}
