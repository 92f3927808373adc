//! How each language spells each sort. In a piece of code, `$` stands for the value.

use ninegrid::calls::{AnswerSort, Sort};

pub struct Spelling {
    /// The type in the Rust source of the C library, and the code that turns it into the field.
    pub c: (&'static str, &'static str),
    /// The type in C++, and the code that turns it into C's.
    pub cpp: (&'static str, &'static str),
    /// The same for C#.
    pub csharp: (&'static str, &'static str),
    /// The type in the Rust source of Node's addon, and the code that turns it into the field.
    pub node: (&'static str, &'static str),
    pub typescript: &'static str,
}

pub fn of_field(sort: Sort) -> Spelling {
    let spelling = |c, cpp, csharp, node, typescript| Spelling { c, cpp, csharp, node, typescript };
    match sort {
        Sort::Entity => spelling(
            ("u64", "host.engine.entity_id($)"),
            ("EntityId", "$"),
            ("ulong", "$"),
            ("Id", "$.entity(&host.engine)?"),
            "EntityId",
        ),
        Sort::Map => spelling(
            ("u64", "host.engine.map_id($)"),
            ("MapId", "$"),
            ("ulong", "$"),
            ("Id", "$.map(&host.engine)?"),
            "MapId",
        ),
        Sort::Pose | Sort::Place => {
            spelling(("Pose", "$.checked()?"), ("Pose", "$"), ("Pose", "$"), ("Place", "$.0"), "Place")
        }
        Sort::Point => spelling(
            ("Point", "<[f32; 2]>::from($)"),
            ("ng_point", "$"),
            ("Point", "$"),
            ("Numbers<2>", "$.0"),
            "Point",
        ),
        Sort::Point3 => spelling(
            ("Point3", "<[f32; 3]>::from($)"),
            ("ng_point3", "$"),
            ("Point3", "$"),
            ("Numbers<3>", "$.0"),
            "Point3",
        ),
        Sort::Area => spelling(
            ("Area", "<[f32; 4]>::from($)"),
            ("ng_area", "$"),
            ("Area", "$"),
            ("Numbers<4>", "$.0"),
            "Area",
        ),
        Sort::Length => spelling(("f32", "$"), ("float", "$"), ("float", "$"), ("f64", "$ as f32"), "number"),
        Sort::Number | Sort::Seconds => {
            spelling(("f64", "$"), ("double", "$"), ("double", "$"), ("f64", "$"), "number")
        }
        Sort::Flag => spelling(("bool", "$"), ("bool", "$"), ("bool", "$"), ("bool", "$"), "boolean"),
        Sort::Whole => {
            spelling(("u32", "$"), ("std::uint32_t", "$"), ("uint", "$"), ("Whole", "$.0"), "number")
        }
        Sort::Byte => spelling(("u8", "$"), ("std::uint8_t", "$"), ("byte", "$"), ("Byte", "$.0"), "number"),
        Sort::Bytes => spelling(
            ("Bytes", "array(\"$\", $.data, $.size)?.to_vec()"),
            ("Span<std::uint8_t>", "Engine::bytes($)"),
            ("ReadOnlySpan<byte>", "new Bytes { data = $Data, size = (nuint)$.Length }"),
            ("Payload", "$.0"),
            "Uint8Array | string",
        ),
        Sort::Force => spelling(
            ("u32", "Visibility::force($)?"),
            ("ng_visibility", "$"),
            ("Visibility", "(uint)$"),
            ("String", "choose(\"$\", &$, ninegrid::Force::ALL, ninegrid::Force::name)?"),
            "Force",
        ),
        // C has a value for both aspects, so there it is always an `Option`.
        Sort::Aspect => spelling(
            ("u32", "Obstacle::only($)?"),
            ("ng_obstacle", "$"),
            ("Obstacle", "(uint)$"),
            ("String", "choose(\"$\", &$, ninegrid::Aspect::ALL, ninegrid::Aspect::name)?"),
            "Aspect",
        ),
        Sort::Filter => spelling(
            ("Filter", "$.checked(&host.engine)?"),
            ("ng_filter", "$"),
            ("Filter", "$"),
            ("Object", "filter_of($, &host.engine)?"),
            "Filter",
        ),
    }
}

/// Whether one of C's values stands for none. Any other `Option` is a pointer there, which may be null.
pub fn has_none_in_c(sort: Sort) -> bool {
    matches!(sort, Sort::Entity | Sort::Map | Sort::Aspect)
}

pub struct AnswerSpelling {
    /// Whether C fills an array with it.
    pub is_list: bool,
    /// What C's doc says of it.
    pub c_note: &'static str,
    /// The type of it, or of its items, in the Rust source of the C library; and the code that makes that.
    pub c: (&'static str, &'static str),
    /// Its type in C, and that which C++ returns.
    pub cpp: (&'static str, &'static str),
    /// The same for C#, and the code that turns the one into the other.
    pub csharp: (&'static str, &'static str, &'static str),
    /// The code that makes JSON of it.
    pub node: &'static str,
    pub typescript: &'static str,
}

pub fn of_answer(sort: AnswerSort) -> AnswerSpelling {
    let places = AnswerSpelling {
        is_list: true,
        c_note: "",
        c: ("Point3", "$.into_iter().map(Point3::from)"),
        cpp: ("ng_point3", "std::vector<ng_point3>"),
        csharp: ("Point3", "void", ""),
        node: "json!($)",
        typescript: "Point3[]",
    };
    match sort {
        AnswerSort::Flag => AnswerSpelling {
            is_list: false,
            c_note: "",
            c: ("bool", "$"),
            cpp: ("bool", "bool"),
            csharp: ("bool", "bool", "$"),
            node: "json!($)",
            typescript: "boolean",
        },
        AnswerSort::Whole => AnswerSpelling {
            is_list: false,
            c_note: "",
            c: ("u32", "$"),
            cpp: ("std::uint32_t", "std::uint32_t"),
            csharp: ("uint", "uint", "$"),
            node: "json!($)",
            typescript: "number",
        },
        AnswerSort::Bytes => AnswerSpelling {
            is_list: true,
            c_note: "",
            c: ("u8", "$.into_iter()"),
            cpp: ("std::uint8_t", "std::vector<std::uint8_t>"),
            csharp: ("byte", "void", ""),
            node: "$.into()",
            typescript: "Uint8Array",
        },
        AnswerSort::Info | AnswerSort::Why => unreachable!("each binding has its own"),
        AnswerSort::Number => AnswerSpelling {
            is_list: false,
            c_note: "NaN is none.",
            c: ("f32", "$.unwrap_or(f32::NAN)"),
            cpp: ("float", "std::optional<float>"),
            csharp: ("float", "float?", "float.IsNaN($) ? (float?)null : $"),
            node: "json!($)",
            typescript: "number | null",
        },
        AnswerSort::Spot => AnswerSpelling {
            is_list: false,
            c_note: "A place whose numbers are NaN is none.",
            c: ("Point3", "Point3::from($.unwrap_or([f32::NAN; 3]))"),
            cpp: ("ng_point3", "std::optional<ng_point3>"),
            csharp: ("Point3", "Point3?", "float.IsNaN($.X) ? (Point3?)null : $"),
            node: "json!($)",
            typescript: "Point3 | null",
        },
        AnswerSort::Places => places,
        AnswerSort::Areas => AnswerSpelling {
            c: ("Area", "$.into_iter().map(Area::from)"),
            cpp: ("ng_area", "std::vector<ng_area>"),
            csharp: ("Area", "void", ""),
            typescript: "Area[]",
            ..places
        },
        AnswerSort::Route => AnswerSpelling {
            c_note: "An empty list is none.",
            c: ("Point3", "$.into_iter().flatten().map(Point3::from)"),
            typescript: "Point3[] | null",
            ..places
        },
        AnswerSort::OneEntity => AnswerSpelling {
            is_list: false,
            c_note: "0 is none.",
            c: ("u64", "$.map_or(0, |entity| entity.id.to_bits())"),
            cpp: ("EntityId", "std::optional<EntityId>"),
            csharp: ("ulong", "ulong", "$"),
            node: "json!($.as_ref().map(row_of))",
            typescript: "Entity | null",
        },
        AnswerSort::Entities | AnswerSort::Ranked => AnswerSpelling {
            is_list: true,
            c_note: "",
            c: ("Entity", "$.map(Entity::from)"),
            cpp: ("ng_entity", "std::vector<ng_entity>"),
            csharp: ("Entity", "void", ""),
            node: "$",
            typescript: "Entity[]",
        },
        AnswerSort::Legs => AnswerSpelling {
            is_list: true,
            c_note: "",
            c: ("Leg", "$.into_iter().map(Leg::from)"),
            cpp: ("ng_leg", "std::vector<ng_leg>"),
            csharp: ("Leg", "void", ""),
            node: "$.iter().map(describe_leg).collect()",
            typescript: "Leg[]",
        },
        AnswerSort::OneLeg => AnswerSpelling {
            is_list: false,
            c_note: "A leg whose walker is 0 is none.",
            c: ("Leg", "$.map(Leg::from).unwrap_or_default()"),
            cpp: ("ng_leg", "std::optional<ng_leg>"),
            csharp: ("Leg", "Leg?", "$.Walker.Id == 0 ? (Leg?)null : $"),
            node: "json!($.as_ref().map(describe_leg))",
            typescript: "Leg | null",
        },
        AnswerSort::Threats => AnswerSpelling {
            is_list: true,
            c_note: "",
            c: ("Threat", "$.into_iter().map(Threat::from)"),
            cpp: ("ng_threat", "std::vector<ng_threat>"),
            csharp: ("Threat", "void", ""),
            node: "$.into_iter().map(describe_threat).collect()",
            typescript: "{ id: EntityId; tag: number; threat: number }[]",
        },
    }
}
