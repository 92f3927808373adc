//! What sort of file a name stands for.

use std::path::Path;

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn is_table(path: &Path) -> bool {
    matches!(extension(path).as_str(), "csv" | "tsv" | "txt")
}

pub(super) fn is_mesh(path: &Path) -> bool {
    matches!(extension(path).as_str(), "obj" | "glb" | "gltf")
}

pub fn is_baked(path: &Path) -> bool {
    extension(path) == "level"
}

/// What can be a map's `file`.
pub(super) fn is_level(path: &Path) -> bool {
    is_mesh(path) || is_baked(path)
}

pub(super) fn is_tile_set(path: &Path) -> bool {
    matches!(extension(path).as_str(), "bin" | "nav" | "navmesh")
}

pub(super) fn is_raw(path: &Path) -> bool {
    matches!(extension(path).as_str(), "raw" | "r16")
}

/// For a file of ground that is named where text is wanted.
pub(super) fn advice_on(path: &Path) -> Option<&'static str> {
    if is_raw(path) || extension(path) == "png" {
        Some("a heightmap must be named as the `heights` of a [[map]] in a scenario")
    } else if is_tile_set(path) && extension(path) != "bin" {
        Some("Detour's tiles must be named as the `navmesh` of a [[map]]")
    } else {
        None
    }
}

pub(super) const LDTK: &str =
    "this is an LDtk project, which cannot be read; LDtk can export its levels as Tiled maps";

pub(super) fn foreign_format(path: &Path) -> Option<&'static str> {
    match extension(path).as_str() {
        "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" | "fods" | "numbers" => {
            Some("this is a spreadsheet's workbook, which cannot be read; save the sheet as CSV")
        }
        "sql" | "sqlite" | "sqlite3" => Some("this is SQL, which cannot be read; export the table as CSV"),
        "fbx" | "blend" | "dae" | "usd" | "usdz" => {
            Some("this mesh format cannot be read; export the level as .obj or .glb")
        }
        "ldtk" | "ldtkl" => Some(LDTK),
        _ => None,
    }
}
