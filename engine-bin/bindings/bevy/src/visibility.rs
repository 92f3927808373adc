//! Keeps replicon's visibility equal to the engine's views: a client sees its players, and what any of them knows.

use bevy::ecs::entity::EntityHashSet;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use ninegrid::EntityId;

use crate::components::{PlayedBy, Tracked};
use crate::engine::{Ninegrid, entity_of};

/// What one player knows, itself included, and the client that is being shown that.
struct View {
    player: Entity,
    client: Option<Entity>,
    known: EntityHashSet,
}

#[derive(Default)]
pub(crate) struct Views {
    of_players: HashMap<EntityId, View>,
    /// For a client and an entity, how many of the client's players know it.
    counts: HashMap<(Entity, Entity), u32>,
}

/// Replicon's filter passes over an entity that is itself a client.
pub(crate) fn hide_client(
    added: On<Add, Tracked>,
    registry: Res<FilterRegistry>,
    mut clients: Query<&mut ClientVisibility>,
) {
    if let (true, Some(bit)) = (clients.contains(added.entity), registry.get_bit::<Tracked>()) {
        for mut visibility in &mut clients {
            visibility.set(added.entity, bit, false);
        }
    }
}

pub(crate) fn update(
    (grid, registry): (Res<Ninegrid>, Res<FilterRegistry>),
    played: Query<(Entity, &PlayedBy)>,
    tracked: Query<(), With<Tracked>>,
    mut clients: Query<&mut ClientVisibility>,
    mut views: Local<Views>,
) {
    let (Some(tick), Some(bit)) = (grid.latest(), registry.get_bit::<Tracked>()) else { return };
    let Views { of_players, counts } = &mut *views;
    let new_view = |player| View { player, client: None, known: [player].into() };
    let mut changes = Vec::new();

    for batch in tick.views() {
        let view =
            of_players.entry(batch.viewer().id()).or_insert_with(|| new_view(entity_of(batch.viewer())));
        for (list, is_known) in [(batch.disappeared(), false), (batch.appeared(), true)] {
            for entity in list.iter().map(|change| entity_of(change.subject())) {
                let is_news = if is_known { view.known.insert(entity) } else { view.known.remove(&entity) };
                if is_news && let Some(client) = view.client {
                    changes.push((client, entity, is_known));
                }
            }
        }
    }
    for (id, player) in played.iter().filter_map(|(player, _)| Some((grid.id(player)?, player))) {
        of_players.entry(id).or_insert_with(|| new_view(player));
    }
    of_players.retain(|&id, view| {
        let is_there = grid.id(view.player) == Some(id);
        // A client has no visibility until it is authorised.
        let client =
            played.get(view.player).ok().map(|(_, by)| by.0).filter(|&it| is_there && clients.contains(it));
        if client != view.client {
            for (client, is_known) in [(view.client, false), (client, true)] {
                changes.extend(
                    client.iter().flat_map(|&it| view.known.iter().map(move |&known| (it, known, is_known))),
                );
            }
            view.client = client;
        }
        is_there
    });

    for (client, entity, is_known) in changes {
        let count = counts.entry((client, entity)).or_default();
        *count = if is_known { *count + 1 } else { *count - 1 };
        let is_visible = *count > 0;
        if !is_visible {
            counts.remove(&(client, entity));
        }
        // Replicon would keep the record of a despawned entity for ever.
        if let (Ok(mut visibility), true) = (clients.get_mut(client), tracked.contains(entity)) {
            visibility.set(entity, bit, is_visible);
        }
    }
}
