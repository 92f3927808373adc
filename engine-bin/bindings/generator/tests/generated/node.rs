//! The Rust source of the methods of Node's `Engine`, and their types.

use heck::ToLowerCamelCase;
use ninegrid::calls::{AnswerSort, Presence, Sort, respell};
use ninegrid::{Aspect, Force};

use crate::methods::{self, Language, Method, comment};
use crate::{NOTICE, spelling};

const IMPORTS: &str = "#![allow(unused_imports, clippy::manual_map, clippy::manual_unwrap_or_default, reason = \"it serves any entry\")]
#![allow(clippy::needless_match, clippy::too_many_arguments, reason = \"it serves any entry\")]

use napi::Env;
use napi::bindgen_prelude::{Buffer, Float64ArraySlice, Object};
use napi_derive::napi;
use ninegrid::calls::Asking;
use serde_json::{Value, json};

use crate::arguments::{Byte, Given, Numbers, Payload, Place, Whole};
use crate::engine::Engine;
use crate::failure::Result;
use crate::questions::{Written, describe_leg, describe_threat, filter_of, id_of, row_of, write};
use crate::values::{Id, choose};
";

/// A pose is a place, and a facing after all the other arguments.
fn pose_of(method: &Method) -> Option<&'static str> {
    method.parameters.iter().find(|parameter| parameter.sort == Sort::Pose).map(|parameter| parameter.name)
}

/// Whether it has a twin that answers with ids.
fn lists_entities(method: &Method) -> bool {
    matches!(method.answer, Some(AnswerSort::Entities | AnswerSort::Ranked))
}

fn method(method: &Method) -> String {
    let mut parameters = Vec::new();
    let mut body = Vec::new();
    for parameter in &method.parameters {
        let name = parameter.name;
        let (kind, code) = spelling::of_field(parameter.sort).node;
        let given = format!("{name}.get(\"{}\")?", name.to_lower_camel_case());
        let made = code.replace('$', name);
        match parameter.field.presence {
            Presence::Required => {
                parameters.push(format!("{name}: Given<{kind}>"));
                body.push(format!("let {name} = {given};"));
                if made != name {
                    body.push(format!("let {name} = {made};"));
                }
            }
            Presence::Optional => {
                parameters.push(format!("{name}: Given<Option<{kind}>>"));
                body.push(format!(
                    "let {name} = match {given} {{ Some({name}) => Some({made}), None => None }};"
                ));
            }
            Presence::Defaulted => {
                parameters.push(format!("{name}: Given<Option<{kind}>>"));
                body.push(format!(
                    "let {name} = match {given} {{ Some({name}) => {made}, None => Default::default() }};"
                ));
            }
        }
    }
    if let Some(pose) = pose_of(method) {
        parameters.push("facing: Given<Option<f64>>".into());
        body.push(format!("let {pose} = Place({pose}).facing(facing.get(\"facing\")?);"));
    }
    let arguments = Vec::from_iter(method.parameters.iter().map(|it| it.name)).join(", ");
    let call = format!("{}({arguments})?", method.library_name);
    let name = method.name;
    let parameters = parameters.join(", ");
    let Some(answer) = method.answer else {
        body.push(format!("Ok(host.engine.{call})"));
        return function(&format!("{name}(&self, {parameters}) -> Result<()>"), &body);
    };
    body.push("let asking = Asking::new(&host.engine);".into());
    body.push(format!("let reply = asking.{call};"));
    let ending = |last: String| [&body[..], &[last]].concat();
    if lists_entities(method) {
        let twins = [("", "row_of"), ("_ids", "id_of")].map(|(suffix, row)| {
        let signature = format!(
            "{name}{suffix}<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, {parameters}) -> Result<Written<'env>>"
        );
        let last = format!("write(env, reply.map(|it| {row}(&it)), into.get(\"into\")?, &mut host.numbers)");
        function(&signature, &ending(last))
    });
        return twins.concat();
    }
    let described = format!("Ok({})", spelling::of_answer(answer).node.replace('$', "reply"));
    let returned = if answer == AnswerSort::Bytes { "Buffer" } else { "Value" };
    function(&format!("{name}(&self, {parameters}) -> Result<{returned}>"), &ending(described))
}

fn function(signature: &str, body: &[String]) -> String {
    format!(
        "
    #[napi]
    pub fn {signature} {{
        self.host.with(|host| {{
            {body}
        }})
    }}
",
        signature = signature.replace(", )", ")"),
        body = body.join("\n            "),
    )
}

pub fn methods() -> String {
    let methods = String::from_iter(methods::of(Language::Node).iter().map(method));
    format!("//! {NOTICE}\n\n{IMPORTS}\n#[napi]\nimpl Engine {{{methods}}}\n")
}

fn declaration(method: &Method) -> String {
    let line = |text: &str| comment("   *", &respell(text, str::to_lower_camel_case));
    let mut doc = line(&method.summary);
    let mut parameters = Vec::new();
    for parameter in &method.parameters {
        let name = parameter.name.to_lower_camel_case();
        let kind = spelling::of_field(parameter.sort).typescript;
        doc += &line(&format!("@param {name} {}", parameter.field.doc));
        parameters.push(match parameter.field.presence {
            Presence::Required => format!("{name}: {kind}"),
            _ if parameter.is_trailing => format!("{name}?: {kind}"),
            _ => format!("{name}: {kind} | undefined"),
        });
    }
    if pose_of(method).is_some() {
        parameters.push("facing?: number".into());
    }
    let returned = method.answer.map_or("void", |answer| spelling::of_answer(answer).typescript);
    let name = method.name.to_lower_camel_case();
    let mut text = format!("  /**\n{doc}   */\n  {name}({}): {returned};\n", parameters.join(", "));
    if lists_entities(method) {
        parameters.insert(0, "into: Float64Array".into());
        text += &format!(
            "  /** The ids of `{name}`: the start of `into`, or a new array if they do not fit. */\n"
        );
        text += &format!("  {name}Ids({}): Float64Array;\n", parameters.join(", "));
    }
    text
}

fn union<T: Copy>(all: &[T], name: fn(T) -> &'static str) -> String {
    Vec::from_iter(all.iter().map(|&it| format!("{:?}", name(it)))).join(" | ")
}

pub fn types() -> String {
    format!(
        "// {NOTICE}
import type {{ Area, Entity, EntityId, Filter, Leg, MapId, Place, Point, Point3 }} from \"./index.js\";

export type Force = {};
export type Aspect = {};

/** More methods of `Engine`. */
export interface Calls {{
{}}}
",
        union(Force::ALL, Force::name),
        union(Aspect::ALL, Aspect::name),
        String::from_iter(methods::of(Language::Node).iter().map(declaration))
    )
}
