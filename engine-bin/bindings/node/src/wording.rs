//! The library's errors and warnings, in JavaScript's names and with its numbers for ids.

use heck::ToLowerCamelCase;
use napi::bindgen_prelude::{Env, FnArgs, Function, JsObjectValue, Object, Unknown};
use ninegrid::ErrorKind;
use ninegrid::calls::{self, Id};

use crate::ids::{entity_number, map_number};

fn name_of(id: Id) -> String {
    match id {
        // What stands in, among many moves, for a number that is no id.
        Id::Entity(0) => "an invalid id".into(),
        Id::Entity(bits) => format!("entity {}", entity_number(bits)),
        Id::Map(bits) => format!("map {}", map_number(bits)),
    }
}

pub fn spell(text: &str) -> String {
    calls::respell(text, |name| {
        if name == "tick_with" { "tick(isClear)".into() } else { name.to_lower_camel_case() }
    })
}

pub fn message(error: &ninegrid::Error) -> String {
    let text = calls::message(error, name_of);
    match error.kind() {
        // These quote source code, which has names of its own.
        ErrorKind::Thread | ErrorKind::Mismatch | ErrorKind::BadSave => text,
        _ => spell(&text),
    }
}

pub fn take_warnings(engine: &mut ninegrid::Engine, is_known: impl Fn(&str) -> bool) -> Vec<String> {
    calls::take_warnings(engine, name_of)
        .iter()
        .filter(|warning| !is_known(warning))
        .map(|warning| spell(warning))
        .collect()
}

pub fn emit_warnings(env: &Env, warnings: &[String]) -> napi::Result<()> {
    for warning in warnings {
        let process: Object = env.get_global()?.get_named_property_unchecked("process")?;
        let emit: Function<FnArgs<(&str, &str)>, Unknown> =
            process.get_named_property_unchecked("emitWarning")?;
        emit.apply(process, (&**warning, "NinegridWarning").into())?;
    }
    Ok(())
}
