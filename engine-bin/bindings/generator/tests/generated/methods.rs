//! The methods that each language gets, and where a release has fixed one that differs from its entry.

use ninegrid::calls::{AnswerSort, COMMANDS, Field, Presence, QUESTIONS, Sort};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Cpp,
    Csharp,
    Node,
}

use Language::{C, Cpp, Csharp, Node};

/// Methods that are not generated.
const LEFT_OUT: &[(&str, &[Language])] = &[
    // `get` has the goal.
    ("goal_of", &[C, Cpp, Csharp, Node]),
    // By hand, since each language has its own form for these.
    ("get", &[C, Cpp, Csharp, Node]),
    ("explain", &[C, Cpp, Csharp, Node]),
    // `within` takes a height.
    ("within_sphere", &[Node]),
    // By hand: two answer with as many numbers as they were given, and the other takes a function.
    ("route", &[Node]),
    ("ray", &[Node]),
    ("nearest", &[Node]),
];

/// Where an argument can be left out, one method serves for the short form and the long.
const RENAMED: &[(&str, &str, &[Language])] =
    &[("provoke_with", "provoke", &[Cpp, Csharp, Node]), ("taunt", "target", &[Cpp, Csharp])];

/// Places that the C library takes as so many plain numbers.
const FIXED_PLACES: &[(&str, &str, Sort)] =
    &[("noise", "at", Sort::Point3), ("within", "centre", Sort::Point)];

pub struct Method {
    /// In the library, and in C after `ng_`.
    pub library_name: &'static str,
    /// In snake case.
    pub name: &'static str,
    pub summary: String,
    pub parameters: Vec<Parameter>,
    /// None for a command.
    pub answer: Option<AnswerSort>,
}

pub struct Parameter {
    pub field: &'static Field,
    /// In snake case.
    pub name: &'static str,
    /// What the caller gives.
    pub sort: Sort,
    /// Whether it and all after it may be left out.
    pub is_trailing: bool,
}

impl Parameter {
    pub fn is_optional(&self) -> bool {
        self.field.presence == Presence::Optional
    }
}

fn parameters(method: &str, fields: &'static [Field], language: Language) -> Vec<Parameter> {
    let mut all = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let is_trailing = fields[index..].iter().all(|field| field.presence != Presence::Required);
        let mut parameter = Parameter { field, name: field.name, sort: field.sort, is_trailing };
        if language != Node {
            if let Some(fixed) = FIXED_PLACES.iter().find(|it| it.0 == method && it.1 == field.name) {
                parameter.sort = fixed.2;
            }
            // These are named after their enums in C.
            match field.sort {
                Sort::Force => parameter.name = "visibility",
                Sort::Aspect => parameter.name = "obstacle",
                _ => {}
            }
        }
        all.push(parameter);
    }
    all
}

pub fn of(language: Language) -> Vec<Method> {
    let commands = COMMANDS.iter().map(|call| (call, None));
    let questions = QUESTIONS.iter().map(|(call, answer, _)| (call, Some(*answer)));
    let mut methods = Vec::new();
    for (call, answer) in commands.chain(questions) {
        let Some(library_name) = call.method else { continue };
        if LEFT_OUT.iter().any(|it| it.0 == library_name && it.1.contains(&language)) {
            continue;
        }
        let renamed = RENAMED.iter().find(|it| it.0 == library_name && it.2.contains(&language));
        methods.push(Method {
            library_name,
            name: renamed.map_or(library_name, |it| it.1),
            summary: call.summary(),
            parameters: parameters(library_name, call.fields, language),
            answer,
        });
    }
    methods
}

/// As lines that each begin with `start`.
pub fn comment(start: &str, text: &str) -> String {
    let mut lines = String::new();
    let mut line = String::from(start);
    for word in text.split_whitespace() {
        if line.len() + 1 + word.len() > 110 {
            lines += &format!("{line}\n");
            line = start.into();
        }
        line += &format!(" {word}");
    }
    format!("{lines}{line}\n")
}
