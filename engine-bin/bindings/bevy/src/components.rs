//! What a game puts on its entities.

use bevy::prelude::*;
use bevy_replicon::prelude::VisibilityFilter;
use ninegrid::{EntityDef, MapDef};

/// A map. When it is despawned, those on it lose their [`OnMap`] and leave the engine.
#[derive(Component)]
#[component(immutable)]
pub struct Map(pub MapDef);

/// The [`Map`] that a player, monster or object is on. Insert another to travel. Without one, no client sees it.
#[derive(Component)]
#[relationship(relationship_target = Residents)]
pub struct OnMap(pub Entity);

/// Those who are on a [`Map`].
#[derive(Component)]
#[relationship_target(relationship = OnMap)]
pub struct Residents(Vec<Entity>);

/// Has a view, and is watched for by monsters.
#[derive(Component)]
#[require(Tracked)]
pub struct Player;

/// Spots players, and chases them if its [`Settings`] say so.
#[derive(Component)]
#[require(Tracked)]
pub struct Monster;

/// Is seen: loot, a vendor, a portal. It may be a trigger.
#[derive(Component)]
#[require(Tracked)]
pub struct Object;

/// The settings to spawn with. Insert others to change those that they name. The `tag` is the plugin's.
#[derive(Component, Default)]
pub struct Settings(pub EntityDef);

/// Replicon's entity for the client that is sent this [`Player`] and what it sees. After a reconnect, insert the new one.
/// A client with several players is sent what any of them sees.
#[derive(Component)]
pub struct PlayedBy(pub Entity);

/// Hides an entity from every client, present or future, until a player of that client sees it.
#[derive(Component, Default)]
#[component(immutable)]
#[require(Transform, Settings)]
pub(crate) struct Tracked;

/// No client has it. Replicon judges everything anew for a client that is given its filter's component.
#[derive(Component)]
#[component(immutable)]
pub(crate) struct Unused;

impl VisibilityFilter for Tracked {
    type ClientComponent = Unused;
    type Scope = Entity;

    fn is_visible(&self, _: Entity, _: Option<&Unused>) -> bool {
        false
    }
}
