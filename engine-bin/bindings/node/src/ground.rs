//! The class `Ground`: hills, a 3D level, or the host's own answers.

use std::sync::Arc;

use napi::Env;
use napi::bindgen_prelude::{
    ClassInstance, Float32ArraySlice, FnArgs, FunctionRef, JsValuesTupleIntoVec, Object, Uint8ArraySlice,
};
use napi_derive::napi;
use ninegrid::{Heights, MapDef, RouteQuery, Up};
use ninegrid_level::{Agent, Level, Mesh};
use serde_json::{Value, json};

use crate::arguments::{Given, Numbers, Takes, answer_of};
use crate::failure::{Outcome, Result, guard, invalid};
use crate::fields::{fields, property};
use crate::values::whole;

type Callback<Arguments, Answer> = FunctionRef<FnArgs<Arguments>, Given<Answer>>;
type Corners = Option<Vec<Numbers<3>>>;

struct Callbacks {
    env: Env,
    fingerprint: u64,
    height: Callback<(Vec<f32>, f32), Option<f64>>,
    is_clear: Callback<(Vec<f32>, Vec<f32>), bool>,
    route: Option<Callback<(Value,), Corners>>,
}

// Safety: only an engine of one thread gets them, and that thread is JavaScript's.
unsafe impl Send for Callbacks {}
unsafe impl Sync for Callbacks {}

impl Callbacks {
    fn ask<A, T: Takes>(&self, name: &str, callback: &Callback<A, T>, arguments: A) -> T
    where
        FnArgs<A>: JsValuesTupleIntoVec,
    {
        answer_of(name, callback.borrow_back(&self.env).and_then(|it| it.call(FnArgs { data: arguments })))
    }
}

impl ninegrid::Ground for Callbacks {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn height(&self, at: [f32; 2], near: f32) -> Option<f32> {
        self.ask("the ground's height", &self.height, (at.into(), near)).map(|height| height as f32)
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        self.ask("the ground's isClear", &self.is_clear, (from.into(), to.into()))
    }

    fn route(
        &self,
        &RouteQuery { from, to, reach, walls, wall_heights, .. }: &RouteQuery,
    ) -> Option<Vec<[f32; 3]>> {
        let heights = Vec::from_iter(wall_heights.iter().map(|range| range[0].is_finite().then_some(range)));
        let query = json!({ "from": from, "to": to, "reach": reach, "walls": walls, "wallHeights": heights });
        let corners = self.ask("the ground's route", self.route.as_ref()?, (query,))?;
        Some(corners.into_iter().map(|it| it.0).collect())
    }

    fn tile_barriers(&self) -> Option<Vec<[f32; 4]>> {
        self.route.is_none().then(Vec::new)
    }
}

enum Source {
    Heights(Arc<Heights>),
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

/// The mesh that the settings name, if any, and who walks it.
fn level(settings: Object) -> Outcome<(Option<Mesh>, Option<Vec<u8>>, Agent)> {
    let fields = fields(Some(settings))?;
    let mut mesh = None;
    let mut tile_set = None;
    let mut agent = Agent::default();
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
            "up" => {}
            "agentRadius" => agent.radius = field.number()?,
            "agentHeight" => agent.height = field.number()?,
            "maxClimb" => agent.max_climb = field.number()?,
            "maxSlope" => agent.max_slope = field.number()?,
            _ => return Err(field.unknown()),
        }
    }
    Ok((mesh, tile_set, agent))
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
            Ok(Self { source: Source::Heights(Heights::new(area, columns, heights, max_slope)?.into()) })
        })
    }

    #[napi(factory)]
    pub fn level(settings: Given<Object>) -> Result<Self> {
        guard(|| {
            let level = match level(settings.get("settings")?)? {
                (mesh, Some(tile_set), _) => Level::from_detour(&tile_set, mesh)?,
                (Some(mesh), None, agent) => Level::bake(mesh, agent, |_, _| {})?,
                (None, None, _) => return Err(invalid("a level needs obj, glb, triangles or detour")),
            };
            Ok(Self { source: Source::Level(level) })
        })
    }

    #[napi(factory)]
    pub fn custom(env: Env, answers: Given<Object>) -> Result<Self> {
        guard(|| {
            let answers = answers.get("answers")?;
            let callbacks = Callbacks {
                env,
                fingerprint: whole("fingerprint", property(&answers, "fingerprint")?)?,
                height: property(&answers, "height")?,
                is_clear: property(&answers, "isClear")?,
                route: property(&answers, "route")?,
            };
            Ok(Self { source: Source::Host(callbacks.into()) })
        })
    }
}

impl Ground {
    /// A map that covers it, if it is a level.
    pub fn map(&self) -> Option<MapDef> {
        if let Source::Level(level) = &self.source { Some(level.map()) } else { None }
    }

    pub fn for_engine(&self, threads: u8) -> Outcome<Arc<dyn ninegrid::Ground>> {
        match &self.source {
            Source::Heights(heights) => Ok(heights.clone()),
            Source::Level(level) => Ok(level.clone()),
            Source::Host(callbacks) if threads == 1 => Ok(callbacks.clone()),
            Source::Host(_) => {
                Err(invalid("a custom ground needs `threads: 1`, since only one thread runs JavaScript"))
            }
        }
    }
}
