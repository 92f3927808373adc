//! The class `Ground`: hills, a 3D level, or the host's own answers.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use napi::bindgen_prelude::{
    ClassInstance, Float32ArraySlice, JavaScriptClassExt, Object, Uint8ArraySlice, Unknown,
};
use napi::{Env, JsValue};
use napi_derive::napi;
use ninegrid::{Heights, MapDef, RouteQuery, Up};
use ninegrid_level::{Agent, Filter, Level, Mesh};
use serde_json::{Value, json};

use crate::arguments::{Given, Numbers, Takes, Truth};
use crate::callback::{Callback, hold};
use crate::failure::{Outcome, Result, guard, invalid};
use crate::fields::{fields, property};
use crate::values::whole;

type Corners = Option<Vec<Numbers<3>>>;

struct Callbacks {
    fingerprint: u64,
    height: Callback<(Vec<f32>, f32), Option<f64>>,
    is_clear: Callback<(Vec<f32>, Vec<f32>), Truth>,
    route: Option<Callback<(Value,), Corners>>,
}

// Safety: only an engine of one thread gets them, and that thread is JavaScript's.
unsafe impl Send for Callbacks {}
unsafe impl Sync for Callbacks {}

impl Callbacks {
    fn functions(&self) -> Vec<Unknown<'_>> {
        let all = [self.height.function(), self.is_clear.function()].into_iter();
        all.chain(self.route.as_ref().map(Callback::function)).flatten().collect()
    }
}

impl ninegrid::Ground for Callbacks {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn height(&self, at: [f32; 2], near: f32) -> Option<f32> {
        self.height.ask("the ground's height", (at.into(), near)).map(|height| height as f32)
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        self.is_clear.ask("the ground's isClear", (from.into(), to.into())).0
    }

    fn route(
        &self,
        &RouteQuery { from, to, reach, walls, wall_heights, .. }: &RouteQuery,
    ) -> Option<Vec<[f32; 3]>> {
        let heights = Vec::from_iter(wall_heights.iter().map(|range| range[0].is_finite().then_some(range)));
        let query = json!({ "from": from, "to": to, "reach": reach, "walls": walls, "wallHeights": heights });
        let corners = self.route.as_ref()?.ask("the ground's route", (query,))?;
        Some(corners.into_iter().map(|it| it.0).collect())
    }

    fn tile_barriers(&self) -> Option<Vec<[f32; 4]>> {
        self.route.is_none().then(Vec::new)
    }
}

enum Source {
    Shared(Arc<dyn ninegrid::Ground>),
    Level(Arc<Level>),
    Host(Arc<Callbacks>),
}

#[napi]
pub struct Ground {
    source: Source,
}

impl Takes for ClassInstance<'_, Ground> {
    fn what() -> String {
        "a Ground".into()
    }
}

fn level(settings: Object) -> Outcome<Arc<Level>> {
    let fields = fields(Some(settings))?;
    let mut mesh = None;
    let mut tile_set = None;
    let mut agent = Agent::default();
    let mut filter = Filter::default();
    let up = fields.iter().find(|field| field.key == "up").map_or(Ok(Up::Y), |field| field.up())?;
    for field in &fields {
        let bytes = || field.get::<Uint8ArraySlice>();
        match &*field.key {
            "obj" | "glb" | "triangles" if mesh.is_some() => {
                return Err(invalid("a level takes only one of obj, glb and triangles"));
            }
            "obj" => mesh = Some(Mesh::from_obj(&bytes()?, up)?),
            "glb" => mesh = Some(Mesh::from_glb(&bytes()?, up)?),
            "triangles" => match field.get::<Float32ArraySlice>()?.as_chunks::<9>() {
                (triangles, []) => {
                    let corners =
                        |it: &[f32; 9]| [0, 3, 6].map(|first| [it[first], it[first + 1], it[first + 2]]);
                    mesh = Some(Mesh::new(triangles.iter().map(corners), up)?);
                }
                _ => return Err(invalid("triangles takes nine numbers for each")),
            },
            "detour" => tile_set = Some(bytes()?.to_vec()),
            "areaCosts" => {
                for Numbers([area, cost]) in field.get::<Vec<Numbers<2>>>()? {
                    if !(0.0..64.0).contains(&area) || area.fract() != 0.0 {
                        return Err(invalid("an area of areaCosts is a whole number from 0 to 63"));
                    }
                    filter = filter.area_cost(area as u8, cost);
                }
            }
            "excludeFlags" => filter = filter.exclude_flags(field.whole()?),
            "up" => {}
            "agentRadius" => agent.radius = field.number()?,
            "agentHeight" => agent.height = field.number()?,
            "maxClimb" => agent.max_climb = field.number()?,
            "maxSlope" => agent.max_slope = field.number()?,
            _ => return Err(field.unknown([])),
        }
    }
    match (mesh, tile_set) {
        (mesh, Some(tile_set)) => Ok(Level::from_detour_with(&tile_set, mesh, &filter)?),
        (Some(mesh), None) => Ok(Level::bake(mesh, agent, |_, _| {})?),
        (None, None) => Err(invalid("a level needs obj, glb, triangles or detour")),
    }
}

#[napi]
impl Ground {
    #[napi(factory)]
    pub fn heights(
        area: Given<Numbers<4>>,
        columns: Given<f64>,
        heights: Given<Float32ArraySlice>,
        max_slope: Given<Option<f64>>,
    ) -> Result<Self> {
        guard(|| {
            let area = area.get("area")?.0;
            let columns = whole("columns", columns.get("columns")?)? as usize;
            let heights = heights.get("heights")?.to_vec();
            let max_slope = max_slope.get("maxSlope")?.unwrap_or(45.0) as f32;
            Ok(Self::shared(Arc::new(Heights::new(area, columns, heights, max_slope)?)))
        })
    }

    #[napi(factory)]
    pub fn level(settings: Given<Object>) -> Result<Self> {
        guard(|| {
            let level = level(settings.get("settings")?)?;
            Ok(Self { source: Source::Level(level) })
        })
    }

    #[napi]
    pub fn custom<'env>(env: &'env Env, answers: Given<Object>) -> Result<ClassInstance<'env, Ground>> {
        guard(|| {
            let answers = answers.get("answers")?;
            let callbacks = Arc::new(Callbacks {
                fingerprint: whole("fingerprint", property(&answers, "fingerprint")?)?,
                height: property(&answers, "height")?,
                is_clear: property(&answers, "isClear")?,
                route: property(&answers, "route")?,
            });
            let ground = Self { source: Source::Host(callbacks.clone()) }.into_instance(env)?;
            hold(env, &ground, callbacks.functions())?;
            Ok(ground)
        })
    }
}

impl Ground {
    pub fn shared(ground: Arc<dyn ninegrid::Ground>) -> Self {
        Self { source: Source::Shared(ground) }
    }

    /// A map that covers it, if it is a level.
    pub fn map(&self) -> Option<MapDef> {
        if let Source::Level(level) = &self.source { Some(level.map()) } else { None }
    }
}

/// Gives one engine its grounds, and keeps the functions of its custom ones alive for as long as it needs them.
pub struct Grounds {
    threads: u8,
    /// Each with whether the engine's settings name it.
    custom: Vec<(Weak<Callbacks>, bool)>,
    /// How many maps there were when the functions were last held.
    held_for: usize,
}

impl Grounds {
    pub fn new(threads: u8) -> Self {
        Self { threads, custom: Vec::new(), held_for: 0 }
    }

    pub fn for_map(&mut self, ground: &Ground) -> Outcome<Arc<dyn ninegrid::Ground>> {
        self.take(ground, false)
    }

    pub fn for_saves(&mut self, ground: &Ground) -> Outcome<Arc<dyn ninegrid::Ground>> {
        self.take(ground, true)
    }

    fn take(&mut self, ground: &Ground, is_named: bool) -> Outcome<Arc<dyn ninegrid::Ground>> {
        match &ground.source {
            Source::Shared(shared) => Ok(shared.clone()),
            Source::Level(level) => Ok(level.clone()),
            Source::Host(callbacks) if self.threads == 1 => {
                if !self.custom.iter().any(|(known, _)| known.as_ptr() == Arc::as_ptr(callbacks)) {
                    self.custom.push((Arc::downgrade(callbacks), is_named));
                }
                Ok(callbacks.clone())
            }
            Source::Host(_) => {
                Err(invalid("a custom ground needs `threads: 1`, since only one thread runs JavaScript"))
            }
        }
    }

    /// For after a map has come. `owner` is the engine's object.
    pub fn hold<'env>(
        &mut self,
        env: &Env,
        owner: &impl JsValue<'env>,
        engine: &ninegrid::Engine,
    ) -> Outcome<()> {
        if self.custom.is_empty() {
            return Ok(());
        }
        self.custom.retain(|(callbacks, _)| callbacks.strong_count() > 0);
        let in_use =
            HashSet::<u64>::from_iter(engine.maps().filter_map(|map| engine.map_info(map).ok()?.ground));
        let mut needed = Vec::new();
        for (callbacks, is_named) in &self.custom {
            needed.extend(callbacks.upgrade().filter(|it| *is_named || in_use.contains(&it.fingerprint)));
        }
        self.held_for = engine.maps().count();
        Ok(hold(env, owner, needed.iter().flat_map(|it| it.functions()).collect())?)
    }

    /// For after a tick: lets go of those whose maps have gone.
    pub fn let_go<'env>(
        &mut self,
        env: &Env,
        owner: &impl JsValue<'env>,
        engine: &ninegrid::Engine,
    ) -> Outcome<()> {
        if !self.custom.is_empty() && engine.maps().count() != self.held_for {
            self.hold(env, owner, engine)?;
        }
        Ok(())
    }
}
