//! The settings that C++ and C# have types for.

use heck::ToUpperCamelCase;
use ninegrid::calls::ENGINE_SETTINGS;
use ninegrid::{Domain, EntityDef, MapDef};

pub struct Setting {
    pub key: &'static str,
    pub doc: &'static str,
    pub domain: Domain,
    pub may_be_unset: bool,
}

impl Setting {
    /// The enum of a setting that takes a word.
    pub fn enum_name(&self) -> String {
        format!("{}Mode", self.key.to_upper_camel_case())
    }
}

/// What they are of, in upper camel case, and its settings.
pub fn classes() -> [(&'static str, Vec<Setting>); 3] {
    let typed = |it: &ninegrid::Setting| Setting {
        key: it.key(),
        doc: it.doc(),
        domain: it.domain(),
        may_be_unset: it.may_be_unset(),
    };
    let of_engine = ENGINE_SETTINGS.iter().map(|it| Setting {
        key: it.key,
        doc: it.doc,
        domain: it.domain,
        may_be_unset: false,
    });
    // A map's size is an argument of its own.
    let of_map = MapDef::SETTINGS.iter().filter(|it| it.key() != "size").map(typed);
    [
        ("Engine", of_engine.collect()),
        ("Map", of_map.collect()),
        ("Entity", EntityDef::SETTINGS.iter().map(typed).collect()),
    ]
}
