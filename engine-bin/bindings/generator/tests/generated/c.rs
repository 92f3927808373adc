//! The Rust source of the C library's functions.

use ninegrid::calls::{AnswerSort, Sort};

use crate::methods::{self, Language, Method, Parameter, comment};
use crate::{NOTICE, spelling};

const IMPORTS: &str = "#![allow(unused_imports, clippy::manual_map, reason = \"it serves any entry\")]

use ninegrid::calls::Asking;

use crate::engine::{EngineHandle, answer, with};
use crate::questions::{Entity, Filter, Leg, Threat, known};
use crate::saving::Bytes;
use crate::status::{Status, array, fill};
use crate::values::{Area, Obstacle, Point, Point3, Pose, Visibility};
";

fn is_pointer(parameter: &Parameter) -> bool {
    parameter.is_optional() && !spelling::has_none_in_c(parameter.sort)
}

/// The code that turns a parameter into its field.
fn field(method: &Method, parameter: &Parameter) -> String {
    let name = parameter.name;
    let code = spelling::of_field(parameter.sort).c.1.replace('$', name);
    let is_of_snapshot = matches!(method.answer, Some(AnswerSort::Entities | AnswerSort::Ranked));
    match parameter.sort {
        _ if is_pointer(parameter) => format!(
            "match array(\"{name}\", {name}, usize::from(!{name}.is_null()))?.first() {{ \
             Some(&{name}) => Some({code}), None => None }}"
        ),
        Sort::Entity | Sort::Map if parameter.is_optional() => {
            format!("if {name} == 0 {{ None }} else {{ Some({code}) }}")
        }
        // A snapshot has empty lists for a stale id, where C has an error.
        Sort::Entity if is_of_snapshot => format!("known(&asking, {name})?"),
        sort if sort != parameter.field.sort => format!("ninegrid::Pose::new({code})"),
        _ => code,
    }
}

fn doc(method: &Method) -> String {
    let note = method.answer.map_or("", |answer| spelling::of_answer(answer).c_note);
    let mut doc = comment("///", &format!("{} {note}", method.summary));
    for parameter in &method.parameters {
        let note = match parameter.sort {
            Sort::Force => "An ng_visibility.",
            Sort::Aspect => "An ng_obstacle.",
            _ if is_pointer(parameter) => "It may be null.",
            _ if parameter.is_optional() => "It may be 0.",
            _ => "",
        };
        doc += &comment("///", &format!("`{}`: {} {note}", parameter.name, parameter.field.doc));
    }
    doc
}

fn function(method: &Method) -> String {
    let mut parameters = vec![String::from("engine: *mut EngineHandle")];
    let mut body = Vec::new();
    if method.answer.is_some() {
        body.push(String::from("let asking = Asking::new(&host.engine);"));
    }
    for parameter in &method.parameters {
        let name = parameter.name;
        let pointer = if is_pointer(parameter) { "*const " } else { "" };
        parameters.push(format!("{name}: {pointer}{}", spelling::of_field(parameter.sort).c.0));
        let code = field(method, parameter);
        if code != name {
            body.push(format!("let {name} = {code};"));
        }
    }
    let name = method.library_name;
    let arguments = Vec::from_iter(method.parameters.iter().map(|it| it.name)).join(", ");
    let mut entry = "with(engine";
    match method.answer.map(spelling::of_answer) {
        None => body.push(format!("Ok(host.engine.{name}({arguments})?)")),
        Some(answer) => {
            parameters.push(format!("found: *mut {}", answer.c.0));
            body.push(format!("let reply = asking.{name}({arguments})?;"));
            let made = answer.c.1.replace('$', "reply");
            if answer.is_list {
                parameters.extend(["capacity: usize".into(), "count: *mut usize".into()]);
                body.push(format!("fill({made}, found, capacity, count)"));
            } else {
                entry = "answer(engine, (\"found\", found)";
                body.push(format!("Ok({made})"));
            }
        }
    }
    format!(
        "
{doc}#[unsafe(no_mangle)]
pub unsafe extern \"C\" fn ng_{name}({parameters}) -> Status {{
    unsafe {{
        {entry}, |host| {{
            {body}
        }})
    }}
}}
",
        doc = doc(method),
        parameters = parameters.join(", "),
        body = body.join("\n            "),
    )
}

pub fn functions() -> String {
    format!("//! {NOTICE}\n\n{IMPORTS}{}", String::from_iter(methods::of(Language::C).iter().map(function)))
}
