//! The parts of the bindings that follow from the library's tables. `NINEGRID_GENERATE=1` writes them anew.

mod c;
mod cpp;
mod csharp;
mod methods;
mod native;
mod node;
mod settings;
mod spelling;

use std::fs;

use ninegrid::calls::{COMMANDS, Presence};

const NOTICE: &str = "Generated from the library's tables. Do not edit.";

/// The path is from the folder of the bindings.
fn keep_current(path: &str, text: &str) {
    let path = format!("../{path}");
    // A file that is written anew is compiled anew.
    if fs::read_to_string(&path).is_ok_and(|old| old == text) {
        return;
    }
    assert!(
        std::env::var_os("NINEGRID_GENERATE").is_some(),
        "{path} is stale; run this with NINEGRID_GENERATE=1"
    );
    fs::write(path, text).unwrap();
}

#[test]
fn every_binding_is_current() {
    // The header and C#'s declarations are read from the source of the C library, so that comes first.
    keep_current("c/src/calls.rs", &c::functions());
    keep_current("c/include/ninegrid.h", &native::header());
    keep_current("csharp/Ninegrid/Native.g.cs", &native::csharp_declarations());

    keep_current("cpp/include/ninegrid/calls.inc", &cpp::methods());
    keep_current("cpp/include/ninegrid/settings.inc", &cpp::settings());
    keep_current("csharp/Ninegrid/Calls.g.cs", &csharp::methods());
    keep_current("csharp/Ninegrid/Settings.g.cs", &csharp::settings());
    keep_current("node/src/calls.rs", &node::methods());
    keep_current("node/calls.d.ts", &node::types());
}

/// The stored form follows from the table too, so an edit there could lock out the recordings of a release.
#[test]
fn the_commands_that_releases_have_recorded_keep_their_fields() {
    let released = [
        "RemoveMap map:Map",
        "Wall map:Map area:Area only:Aspect? blocked:Flag z_range:Point?",
        "GroundChanged map:Map area:Area",
        "Despawn entity:Entity",
        "Move entity:Entity map:Map? to:Pose",
        "Push entity:Entity to:Pose",
        "Walk entity:Entity to:Place",
        "Attach child:Entity parent:Entity offset:Point3",
        "Detach child:Entity",
        "Force viewer:Entity subject:Entity force:Force",
        "Resend player:Entity",
        "Provoke monster:Entity by:Entity threat:Number",
        "Noise map:Map at:Place radius:Length by:Entity?",
        "Forget monster:Entity subject:Entity seconds:Seconds",
        "Target chaser:Entity subject:Entity seconds:Seconds",
        "Advance entity:Entity to:Pose",
        "Hold entity:Entity seconds:Seconds stun:Flag",
        "Flee entity:Entity from:Entity seconds:Seconds",
        "Follow entity:Entity leader:Entity offset:Point",
        "SetData entity:Entity slot:Byte bytes:Bytes",
        "Say entity:Entity bytes:Bytes",
    ];
    for entry in released {
        let (name, fields) = entry.split_once(' ').unwrap();
        let call = COMMANDS.iter().find(|call| call.name == name).unwrap_or_else(|| panic!("{name} is gone"));
        let mut missing = Vec::from_iter(fields.split(' '));
        for field in call.fields {
            let is_optional = field.presence == Presence::Optional;
            let written = format!("{}:{:?}{}", field.name, field.sort, if is_optional { "?" } else { "" });
            assert!(
                is_optional || missing.contains(&&*written),
                "earlier recordings lack {written} of {name}"
            );
            missing.retain(|&it| it != written);
        }
        assert!(missing.is_empty(), "{name} has lost {missing:?}");
    }
}
