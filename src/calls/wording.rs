//! Errors and warnings in the words of another language.
//!
//! A message spells settings and calls in snake case, and puts what the host itself wrote in double quotes.

use crate::engine::Engine;
use crate::error::{Error, Id, Result};
use crate::event::EntityKind;
use crate::ids::EntityId;
use crate::settings::{EntityDef, Settings, ViewMode};

/// The error's message, with any id in it as `name` writes that.
pub fn message(error: &Error, name: impl Fn(Id) -> String) -> String {
    // No binding starts a heartbeat.
    let text = error.to_string().replace(" or start_with", "");
    match error.id() {
        Some((written, id)) => text.replacen(written, &name(*id), 1),
        None => text,
    }
}

/// Has `spell` write each name in the text that is of several words, and not in double quotes.
pub fn respell(text: &str, spell: impl Fn(&str) -> String) -> String {
    let is_of_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut spelt = String::new();
    let mut is_quoted = false;
    for piece in text.split_inclusive(|letter| !is_of_name(letter)) {
        let word = piece.trim_end_matches(|letter| !is_of_name(letter));
        let end = &piece[word.len()..];
        if word.contains('_') && !is_quoted {
            spelt += &spell(word);
        } else {
            spelt += word;
        }
        spelt += end;
        is_quoted ^= end == "\"";
    }
    spelt
}

/// From now on the engine's warnings wait for [`take_warnings`], and are not logged. Each sentence comes once, so
/// few can wait.
#[inline]
pub fn keep_warnings(engine: &mut Engine) {
    engine.world.kept_warnings.get_or_insert_default();
}

/// A sentence for each of an entity's settings that can have no effect on its map.
#[inline]
pub fn warnings_of(engine: &Engine, entity: EntityId) -> Result<Vec<String>> {
    let address = engine.world.address(entity)?;
    let map = engine.world.map(address.map);
    let kind = map.entities.profile(address.row).kind;
    Ok(warnings_on(&engine.entity_def(entity)?, kind, map.def.view, map.def.units_per_metre))
}

/// The same for one that has yet to be spawned.
pub fn warnings_on(def: &EntityDef, kind: EntityKind, view: ViewMode, units_per_metre: f32) -> Vec<String> {
    def.over(Settings::defaults(units_per_metre)).warnings(kind, view, units_per_metre)
}

/// Each begins with any entity or map that it is about, as `name` writes that.
pub fn take_warnings(engine: &mut Engine, name: impl Fn(Id) -> String) -> Vec<String> {
    let Some(kept) = &mut engine.world.kept_warnings else { return Vec::new() };
    let sentence = |(id, warning)| match id {
        Some(id) => format!("{}: {warning}", name(id)),
        None => warning,
    };
    kept.drain(..).map(sentence).collect()
}
