//! The [ninegrid] engine as a Bevy plugin: monsters spot and chase players, and `bevy_replicon` sends each client
//! only what its player can see.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_ninegrid::ninegrid::{EntityDef, MapDef};
//! use bevy_ninegrid::{Alert, Map, Monster, NinegridPlugin, OnMap, PlayedBy, Player, Settings};
//! use bevy_replicon::prelude::*;
//!
//! fn build_camp(mut commands: Commands) {
//!     let camp = commands.spawn(Map(MapDef::new([200.0, 200.0]))).id();
//!     let guard = Settings(EntityDef::new().radius(10.0).chase(true));
//!     commands.spawn((Monster, guard, OnMap(camp), Transform::from_xyz(100.0, 0.0, 60.0), Replicated));
//! }
//!
//! fn welcome(client: On<Add, AuthorizedClient>, camp: Single<Entity, With<Map>>, mut commands: Commands) {
//!     commands.spawn((Player, PlayedBy(client.entity), OnMap(*camp), Replicated));
//! }
//!
//! fn bark(mut alerts: MessageReader<Alert>) {
//!     alerts.read().for_each(|alert| println!("{} {}", alert.observer, alert.kind));
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, bevy::state::app::StatesPlugin, RepliconPlugins, NinegridPlugin::default()));
//! app.add_systems(Startup, build_camp).add_systems(Update, bark).add_observer(welcome);
//! # app.finish();
//! # app.update();
//! ```
//!
//! The engine ticks once in each fixed step, at the rate that `Time<Fixed>` has when the app starts. An entity's
//! `Transform` is its place on its map, with y up, and its forward is where it faces. The plugin writes it back for
//! those that the engine moves. That of a child is relative to its parents as usual, up to one that is a [`Map`].
//!
//! [`spawn_all`] makes the maps and monsters of a [`WorldFile`]: a Tiled map, a spawn table, a 3D level or a scenario.
//!
//! Replicon keeps a record of each entity that is hidden from each client, so its memory, and the cost of a spawn
//! or a login, grow with clients times entities. Without replicon's plugins, the rest works all the same.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod components;
mod engine;
mod files;
mod places;
mod ticking;
mod visibility;

use bevy::prelude::*;
use bevy_replicon::prelude::AppVisibilityExt;
use bevy_replicon::server::visibility::registry::FilterRegistry;
pub use ninegrid;
use ninegrid::{Config, Engine, Up};

pub use components::{Map, Monster, Object, OnMap, PlayedBy, Player, Residents, Settings};
pub use engine::Ninegrid;
pub use files::{FromFile, respawn, spawn_all};
pub use ninegrid_world::{self, WorldFile};
pub use ticking::{Alert, Refused};

/// Runs an engine with this config, but for its `up` and `tick_rate`, which are Bevy's.
///
/// # Panics
/// When the app starts, if the config is refused.
#[derive(Default)]
pub struct NinegridPlugin(pub Config);

/// The plugin's systems, in `FixedPostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NinegridSystems;

impl Plugin for NinegridPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<Alert>().add_message::<Refused>();
        app.add_systems(FixedPostUpdate, ticking::tick.in_set(NinegridSystems));
    }

    fn finish(&self, app: &mut App) {
        let step = app.world_mut().get_resource_or_init::<Time<Fixed>>().timestep();
        let config = self.0.clone().up(Up::Y).tick_rate(step.as_secs_f64().recip());
        app.insert_resource(Ninegrid::new(
            Engine::new(config).unwrap_or_else(|error| panic!("ninegrid: {error}")),
        ));
        app.add_observer(engine::take_out_entity).add_observer(engine::take_out_map);
        if app.world().contains_resource::<FilterRegistry>() {
            app.add_visibility_filter::<components::Tracked>().add_observer(visibility::hide_client);
            app.add_systems(FixedPostUpdate, visibility::update.in_set(NinegridSystems).after(ticking::tick));
        }
    }
}
