//! The C header and the C# declarations follow from the source. `NINEGRID_GENERATE=1` writes them anew.

use std::fs;
use std::path::Path;

const MODULES: [&str; 10] = [
    "status",
    "values",
    "ground",
    "settings",
    "engine",
    "commands",
    "flat_tick",
    "events",
    "questions",
    "saving",
];

/// Passed as plain numbers, so that an unknown value is an error and not undefined behaviour.
const ENUMS_PASSED_IN: [&str; 3] = ["Sort", "Visibility", "Obstacle"];

fn source(module: &str) -> String {
    format!("src/{module}.rs")
}

fn keep_current(path: &str, text: &str) {
    if std::env::var_os("NINEGRID_GENERATE").is_some() {
        fs::write(path, text).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == text,
        "{path} is outdated; run this with NINEGRID_GENERATE=1"
    );
}

/// `ViewBatch` becomes `ng_view_batch`.
fn c_name(name: &str) -> String {
    let words = name.trim_end_matches("Handle").chars().map(|letter| match letter.is_uppercase() {
        true => format!("_{}", letter.to_ascii_lowercase()),
        false => letter.into(),
    });
    format!("ng{}", String::from_iter(words))
}

#[test]
fn the_header_is_current() {
    let sources = MODULES.map(|module| fs::read_to_string(source(module)).unwrap()).concat();
    let types = sources
        .lines()
        .filter_map(|line| line.strip_prefix("pub struct ").or(line.strip_prefix("pub enum ")));
    let types = types.filter_map(|rest| rest.split([' ', '(']).next());
    let rules = fs::read_to_string(source("lib")).unwrap();
    let rules = String::from_iter(
        rules.lines().filter_map(|line| Some(format!(" *{}\n", line.strip_prefix("//!")?))),
    );

    let mut config = cbindgen::Config::default();
    (config.language, config.cpp_compat, config.usize_is_size_t) = (cbindgen::Language::C, true, true);
    config.header = Some(format!("/*\n{rules} *\n * Generated from the Rust source. Do not edit.\n */"));
    config.include_guard = Some("NINEGRID_H".into());
    (config.no_includes, config.sys_includes) =
        (true, ["stdbool.h", "stddef.h", "stdint.h"].map(String::from).into());
    (config.tab_width, config.line_length) = (4, 110);
    config.documentation_style = cbindgen::DocumentationStyle::C99;
    config.style = cbindgen::Style::Type;
    config.enumeration.rename_variants = cbindgen::RenameRule::QualifiedScreamingSnakeCase;
    config.export.rename = types.map(|name| (name.into(), c_name(name))).collect();
    config.export.include = ENUMS_PASSED_IN.map(String::from).into();
    config.constant.sort_by = Some(cbindgen::SortKey::None);

    let builder =
        MODULES.iter().fold(cbindgen::Builder::new(), |builder, module| builder.with_src(source(module)));
    let mut header = Vec::new();
    builder.with_config(config).generate().unwrap().write(&mut header);
    let (header, end) = (String::from_utf8(header).unwrap(), "#endif  /* NINEGRID_H */");
    keep_current(
        "include/ninegrid.h",
        &header.replace(end, &format!("{}\n{end}", include_str!("../src/helpers.h"))),
    );
}

/// Hides what only the wrapper touches, and spells the fields that hosts read as C# does.
fn idiomatic(line: &str) -> String {
    let hidden = [
        "class Native",
        "struct EngineHandle",
        "struct GroundHandle",
        "struct Setting",
        "struct Events",
        "struct Bytes",
        "struct Arrival",
        "enum Sort : uint",
    ];
    let field = line.strip_suffix(';').filter(|line| {
        line.contains("public ") && !line.contains(" static ") && !line.contains(" delegate ")
    });
    match field.and_then(|field| field.rsplit_once(' ')) {
        Some((start, name)) if !start.contains('*') && !start.contains("nuint") => {
            let words = name.trim_start_matches('@').split('_');
            format!(
                "{start} {};\n",
                String::from_iter(words.map(|word| word[..1].to_uppercase() + &word[1..]))
            )
        }
        None if !hidden.iter().any(|name| line.ends_with(name)) => format!("{line}\n"),
        _ => format!("{}\n", line.replacen("public", "internal", 1)),
    }
}

#[test]
fn the_csharp_declarations_are_current() {
    let raw = Path::new(env!("CARGO_TARGET_TMPDIR")).join("Native.g.cs");
    MODULES
        .iter()
        .fold(csbindgen::Builder::new(), |builder, module| builder.input_extern_file(source(module)))
        .always_included_types(ENUMS_PASSED_IN)
        .csharp_dll_name("ninegrid_c")
        .csharp_namespace("Ninegrid")
        .csharp_class_name("Native")
        .csharp_class_accessibility("public")
        // Unity has no function pointers.
        .csharp_use_function_pointer(false)
        .generate_csharp_file(&raw)
        .unwrap();
    keep_current(
        "../csharp/Ninegrid/Native.g.cs",
        &String::from_iter(fs::read_to_string(raw).unwrap().lines().map(idiomatic)),
    );
}
