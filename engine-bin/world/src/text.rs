//! Users' words and numbers, made fit to show.

use std::borrow::Cow;

/// Spells out the characters that would steer a terminal or reorder a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect::<String>()
        .into()
}

/// For a message: in backticks, and cut short if long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}...`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}

pub fn xml_escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// "; did you mean `radius`?", if one of the known words is close.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let (lower, length) = (word.to_lowercase(), word.chars().count());
    let similar_length =
        known.into_iter().filter(|other| length <= 100 && other.len() <= 4 * length + 8).take(2000);
    let nearest =
        similar_length.map(|other| (strsim::damerau_levenshtein(&lower, &other.to_lowercase()), other)).min();
    match nearest {
        Some((distance, other)) if distance <= (length / 3).max(2) && distance < length => {
            format!("; did you mean {}?", quoted(other))
        }
        _ => String::new(),
    }
}

/// The same for a name that may well be the game's own: `health` is no slip for `stealth`.
pub fn suggestion_of_setting<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    suggestion(word, known.into_iter().filter(|other| other.chars().next() == word.chars().next()))
}

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    thousands::Separable::separate_with_commas(&number)
}

/// "1 map", "2,000 players".
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// The first few, quoted, with commas between.
pub fn some_quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(names.into_iter().take(20).map(quoted)).join(", ")
}

/// For a line that does not parse: names a character in it that passes for another, or for none.
pub fn lookalike_in(line: &str) -> String {
    let name = |character: char| match character {
        '\u{A0}' | '\u{202F}' => Some("a no-break space"),
        '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => Some("an invisible character"),
        '\u{2018}'..='\u{201F}' => Some("a curly quote"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some("a dash that is no minus sign"),
        _ => (character.is_whitespace() && !character.is_ascii()).then_some("an unusual space"),
    };
    let found = line
        .chars()
        .zip(1..)
        .find_map(|(character, column)| Some((name(character)?, character as u32, column)));
    found
        .map(|(name, code, column)| format!("; column {column} has {name} (U+{code:04X})"))
        .unwrap_or_default()
}
