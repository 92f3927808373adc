//! The C header and the C# declarations, which follow from the source of the C library.

use std::fs;
use std::path::Path;

const MODULES: [&str; 13] = [
    "status",
    "values",
    "ground",
    "settings",
    "engine",
    "warnings",
    "commands",
    "flat_tick",
    "events",
    "questions",
    "calls",
    "saving",
    "world_file",
];

/// Passed as plain numbers, so that an unknown value is an error and not undefined behaviour.
const ENUMS_PASSED_IN: [&str; 4] = ["Language", "Sort", "Visibility", "Obstacle"];

fn source(module: &str) -> String {
    format!("../c/src/{module}.rs")
}

/// `ViewBatch` becomes `ng_view_batch`.
fn c_name(name: &str) -> String {
    let words = name.trim_end_matches("Handle").chars().map(|letter| match letter.is_uppercase() {
        true => format!("_{}", letter.to_ascii_lowercase()),
        false => letter.into(),
    });
    format!("ng{}", String::from_iter(words))
}

pub fn header() -> String {
    let sources = MODULES.map(|module| fs::read_to_string(source(module)).unwrap()).concat();
    let types = sources
        .lines()
        .filter_map(|line| line.strip_prefix("pub struct ").or(line.strip_prefix("pub enum ")));
    let types = types.filter_map(|rest| rest.split([' ', '(']).next());
    let rules = fs::read_to_string(source("lib")).unwrap();
    let rules = String::from_iter(
        rules.lines().filter_map(|line| Some(format!(" *{}\n", line.strip_prefix("//!")?))),
    );

    let mut config = cbindgen::Config {
        language: cbindgen::Language::C,
        cpp_compat: true,
        usize_is_size_t: true,
        header: Some(format!("/*\n{rules} *\n * Generated from the Rust source. Do not edit.\n */")),
        include_guard: Some("NINEGRID_H".into()),
        no_includes: true,
        sys_includes: ["stdbool.h", "stddef.h", "stdint.h"].map(String::from).into(),
        tab_width: 4,
        line_length: 110,
        documentation_style: cbindgen::DocumentationStyle::C99,
        style: cbindgen::Style::Type,
        ..Default::default()
    };
    config.enumeration.rename_variants = cbindgen::RenameRule::QualifiedScreamingSnakeCase;
    config.export.rename = types.map(|name| (name.into(), c_name(name))).collect();
    config.export.include = ENUMS_PASSED_IN.map(String::from).into();
    config.constant.sort_by = Some(cbindgen::SortKey::None);

    let builder =
        MODULES.iter().fold(cbindgen::Builder::new(), |builder, module| builder.with_src(source(module)));
    let mut header = Vec::new();
    builder.with_config(config).generate().unwrap().write(&mut header);
    let end = "#endif  /* NINEGRID_H */";
    let helpers = fs::read_to_string("../c/src/helpers.h").unwrap();
    String::from_utf8(header).unwrap().replace(end, &format!("{helpers}\n{end}"))
}

/// Hides what only the wrapper touches, and spells the fields that hosts read as C# does.
fn idiomatic(line: &str) -> String {
    let hidden = [
        "class Native",
        "struct EngineHandle",
        "struct GroundHandle",
        "struct WorldFileHandle",
        "struct FileContents",
        "struct FileMap",
        "struct FileMarker",
        "struct FileSpawn",
        "struct Setting",
        "struct Events",
        "struct Bytes",
        "struct Arrival",
        "enum Sort : uint",
        "enum Language : uint",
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

pub fn csharp_declarations() -> String {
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
    fs::read_to_string(raw).unwrap().lines().map(idiomatic).collect()
}
