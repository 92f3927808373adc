//! The methods of C++'s `Engine`, and its typed settings.

use ninegrid::Domain;
use ninegrid::calls::Sort;

use crate::methods::{self, Language, Method, comment};
use crate::settings::{self, Setting};
use crate::{NOTICE, spelling};

fn method(method: &Method) -> String {
    let mut parameters = Vec::new();
    let mut arguments = vec![format!("ng_{}", method.library_name)];
    for parameter in &method.parameters {
        let name = parameter.name;
        let (kind, code) = spelling::of_field(parameter.sort).cpp;
        let default = match parameter.sort {
            _ if !parameter.is_trailing => "",
            Sort::Aspect => " = NG_OBSTACLE_WALL",
            Sort::Force => " = NG_VISIBILITY_AUTO",
            _ => " = {}",
        };
        if parameter.is_optional() && !spelling::has_none_in_c(parameter.sort) {
            parameters.push(format!("std::optional<{kind}> {name}{default}"));
            arguments.push(format!("{name} ? &*{name} : nullptr"));
        } else {
            parameters.push(format!("{kind} {name}{default}"));
            arguments.push(code.replace('$', name));
        }
    }
    if let Some(answer) = method.answer.map(spelling::of_answer).filter(|answer| answer.is_list) {
        return list_methods(method, answer.cpp.1, &parameters, &arguments);
    }
    let (returned, call) = match method.answer.map(spelling::of_answer) {
        None => ("void", String::from("tell")),
        Some(answer) => {
            let (raw, returned) = answer.cpp;
            let helper = if returned == raw { "ask" } else { "maybe" };
            (returned, format!("return {helper}<{raw}>"))
        }
    };
    format!(
        "\n{}{returned} {}({}) {{\n    {call}({});\n}}\n",
        comment("//", &method.summary),
        method.name,
        parameters.join(", "),
        arguments.join(", ")
    )
}

/// One returns the list. The other fills the caller's, which comes first so that the defaults can stay.
fn list_methods(method: &Method, list: &str, parameters: &[String], arguments: &[String]) -> String {
    let name = method.name;
    let filling = [&[format!("{list} &into")], parameters].concat().join(", ");
    let names = String::from_iter(method.parameters.iter().map(|it| format!(", {}", it.name)));
    format!(
        "
{summary}{list} {name}({parameters}) {{
    {list} found;
    {name}(found{names});
    return found;
}}
void {name}({filling}) {{
    fill(into, {arguments});
}}
",
        summary = comment("//", &method.summary),
        parameters = parameters.join(", "),
        arguments = arguments.join(", "),
    )
}

pub fn methods() -> String {
    let methods = String::from_iter(methods::of(Language::Cpp).iter().map(method));
    format!("// {NOTICE}\n// These are methods of ninegrid::Engine, in ninegrid.hpp.\n{methods}")
}

fn whole_type(most: u64) -> &'static str {
    match most {
        ..=0xFF => "std::uint8_t",
        0x100..=0xFFFF => "std::uint16_t",
        0x1_0000..=0xFFFF_FFFF => "std::uint32_t",
        _ => "std::uint64_t",
    }
}

fn builders(class: &str, setting: &Setting) -> String {
    let key = setting.key;
    let builder = |name: &str, parameter: &str, value: &str| {
        format!("    {class} &{name}({parameter}) {{ return with({{\"{key}\", {value}}}); }}\n")
    };
    // Unreal has a macro of this name, which the brackets keep from being expanded.
    let name = if key == "verify" { "(verify)" } else { key };
    let list =
        |item: &str| builder(name, &format!("const std::vector<{item}> &items"), "detail::flat(items)");
    let mut text = comment("    //", setting.doc);
    text += &match setting.domain {
        Domain::Flag => builder(name, "bool on", "on"),
        Domain::Coordinate
        | Domain::Length
        | Domain::Reach
        | Domain::Size
        | Domain::UpTo(_)
        | Domain::Seconds => builder(name, "double number", "number"),
        Domain::Whole(most) => builder(name, &format!("{} number", whole_type(most)), "number"),
        Domain::Set(most) => list(whole_type(most.into())),
        Domain::Point => builder(name, "ng_point point", "{point.x, point.y}"),
        Domain::Points => list("ng_point"),
        Domain::Waypoints => {
            list("ng_point")
                + &builder(&format!("{key}_with_heights"), "const std::vector<ng_point3> &places", "places")
        }
        Domain::Areas => list("ng_area"),
        Domain::Word(_) => builder(name, &format!("{} mode", setting.enum_name()), "detail::word(mode)"),
        domain => panic!("C++ has no type for {domain:?}"),
    };
    if setting.may_be_unset {
        text += &builder(name, "std::nullopt_t unset", "unset");
    }
    text
}

fn enumeration(setting: &Setting, words: &[&str]) -> String {
    let name = setting.enum_name();
    let members = words.join(", ");
    format!(
        "
enum class {name} : std::uint8_t {{ {members} }};
namespace detail {{
inline std::string word({name} mode) {{
    return std::vector<std::string>({{{}}}).at(static_cast<std::size_t>(mode));
}}
}} // namespace detail
",
        Vec::from_iter(words.iter().map(|word| format!("std::string({word:?})"))).join(", ")
    )
}

pub fn settings() -> String {
    let mut text = format!("// {NOTICE}\n// These are in the namespace ninegrid, in ninegrid.hpp.\n");
    for (owner, settings) in settings::classes() {
        for setting in &settings {
            if let Domain::Word(words) = setting.domain {
                text += &enumeration(setting, words);
            }
        }
        let class = format!("{owner}Settings");
        text += &format!("\nclass {class} : public TypedSettings<{class}> {{\n  public:\n");
        if owner != "Entity" {
            text +=
                "    // A map's floors; or, for an engine, once for each ground that its saves may name.\n";
            text += &format!(
                "    {class} &ground(const Ground &ground) {{ return with({{\"ground\", ground}}); }}\n"
            );
        }
        for setting in &settings {
            text += &builders(&class, setting);
        }
        text += "};\n";
    }
    text
}
