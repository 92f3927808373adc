//! The records of a delimited text, with where each stands.

use csv::{ReaderBuilder, StringRecord};

pub fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}'))
}

/// The reader takes a quote for text when a space comes before it.
pub fn unquoted(cell: &str) -> &str {
    let text = trimmed(cell);
    match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        Some(inside) if cell.starts_with(' ') => trimmed(inside),
        _ => text,
    }
}

/// Visits each record from byte `start` on with its span, until `visit` returns false.
pub fn records(
    text: &str,
    start: usize,
    separator: u8,
    mut visit: impl FnMut(&StringRecord, std::ops::Range<usize>) -> bool,
) {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(&text.as_bytes()[start..]);
    let (mut record, mut from) = (StringRecord::new(), start);
    while reader.read_record(&mut record).unwrap_or(false) {
        let to = start + reader.position().byte() as usize;
        from += text[from..to].len() - text[from..to].trim_start_matches('\n').len();
        if !visit(&record, from..to) {
            return;
        }
        from = to;
    }
}
