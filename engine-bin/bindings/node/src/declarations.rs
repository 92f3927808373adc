//! The module of enums and the types of settings, which the build writes from the library's own declarations.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use napi_derive::napi;
use ninegrid::{AlertKind, Domain, EntityDef, EntityKind, ErrorKind, MapDef, Reason, Rule, Setting};
use serde_json::{Value, json};

use crate::events::reason_code;

fn union(words: impl IntoIterator<Item = &'static str>) -> String {
    Vec::from_iter(words.into_iter().map(|word| format!("{word:?}"))).join(" | ")
}

fn property(setting: &Setting) -> String {
    let sort = match setting.domain() {
        Domain::Flag => "boolean".into(),
        Domain::Set(_) => "readonly number[]".into(),
        Domain::Point => "Point".into(),
        Domain::Points => "readonly Point[]".into(),
        Domain::Waypoints => "readonly Place[]".into(),
        Domain::Areas => "readonly Area[]".into(),
        Domain::Word(words) => union(words.iter().copied()),
        _ => String::from("number"),
    };
    // Every second piece is between backticks, and names another setting.
    let pieces = setting.doc().split('`').enumerate();
    let doc =
        pieces.map(|(index, piece)| if index % 2 == 1 { piece.to_lower_camel_case() } else { piece.into() });
    let (key, unset) =
        (setting.key().to_lower_camel_case(), if setting.may_be_unset() { " | null" } else { "" });
    format!("  /** {} */\n  {key}?: {sort}{unset};\n", Vec::from_iter(doc).join("`"))
}

fn interface<'a>(name: &str, settings: impl Iterator<Item = &'a Setting>) -> String {
    format!("export interface {name} {{\n{}}}\n", String::from_iter(settings.map(property)))
}

/// `generated.js` and `generated.d.ts`, by their names.
#[napi]
#[allow(dead_code, reason = "only JavaScript calls it")]
pub fn generated_files() -> Value {
    let mut types = String::from("import type { Area, Ground, Place, Point } from \"./index.js\";\n");
    for &kind in EntityKind::ALL {
        let name = format!("{}Settings", kind.name().to_upper_camel_case());
        types += &interface(&name, EntityDef::SETTINGS.iter().filter(|setting| setting.is_for(kind)));
    }
    types += &interface("MapSettings", MapDef::SETTINGS.iter());
    types += "export interface MapSettings {\n  /** Its floors. A level also gives `size` and `origin`. */\n  ground?: Ground;\n}\n";
    let codes = ErrorKind::ALL.iter().map(|kind| kind.name()).chain(["bad_file", "busy", "panic"]);
    types += &format!("export type ErrorCode = {};\n", union(codes));
    types += &format!("export type Rule = {};\n", union(Rule::ALL.iter().map(|rule| rule.name())));

    let kinds = Vec::from_iter(AlertKind::ALL.iter().map(|&kind| (kind.name(), kind as u8)));
    let reasons = Reason::ALL.iter().map(|&reason| (reason.name(), reason_code(reason)));
    let mut script = String::new();
    for (name, members) in [("AlertKind", kinds), ("Reason", reasons.chain([("none", 0)]).collect())] {
        let (mut declared, mut object) = (String::new(), json!({}));
        for (member, code) in members {
            let member = member.to_upper_camel_case();
            declared += &format!("  {member} = {code},\n");
            (object[code.to_string()], object[&member]) = (json!(member), json!(code));
        }
        types += &format!("export enum {name} {{\n{declared}}}\n");
        script += &format!("export const {name} = Object.freeze({object:#});\n");
    }
    json!({ "generated.js": script, "generated.d.ts": types })
}
