//! Numbers and flags as spreadsheets and people spell them.

use super::keys::Shape;
use super::node::{Node, Value};
use super::problem::{Place, Problem};
use crate::text::quoted;

/// What a file's numbers reveal about its decimal mark.
#[derive(Clone, Copy, Default)]
pub struct Notation {
    comma: bool,
    point: bool,
    /// Some number has no mark at all, as those below a thousand would where thousands are grouped.
    bare: bool,
    /// Some number has four digits in a row.
    ungrouped: bool,
    /// Semicolons between cells are what spreadsheets write where the comma is the decimal mark.
    semicolons: bool,
}

const SPACES_IN_NUMBERS: [char; 6] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '\u{2019}'];

/// Whether the digits are grouped in threes by `mark`, as in "12,345".
fn is_grouped(text: &str, mark: impl Fn(char) -> bool) -> bool {
    let mut groups = text.trim_start_matches(['-', '+']).split(mark);
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let head = groups
        .next()
        .is_some_and(|head| (1..=3).contains(&head.len()) && digits(head) && !head.starts_with('0'));
    let mut rest = groups.peekable();
    head && rest.peek().is_some() && rest.all(|group| group.len() == 3 && digits(group))
}

/// The decimal mark of a number, if the number alone tells it.
fn evident_mark(text: &str) -> Option<char> {
    let last = text.chars().rfind(|c| matches!(c, '.' | ','))?;
    match is_grouped(text, |c| c == last) {
        false => Some(last),
        true if text.matches(last).count() > 1 => Some(if last == '.' { ',' } else { '.' }),
        true => None,
    }
}

impl Notation {
    pub fn new(semicolons: bool) -> Self {
        Self { semicolons, ..Self::default() }
    }

    pub fn observe(&mut self, text: &str) {
        match evident_mark(text) {
            Some(',') => self.comma = true,
            Some(_) => self.point = true,
            None if text.trim_start_matches('-').len() > 3 && text.parse::<i64>().is_ok() => {
                self.ungrouped = true
            }
            None => self.bare |= text.parse::<i64>().is_ok(),
        }
    }

    fn parse(self, text: &str) -> Result<f64, &'static str> {
        const UNCLEAR: &str = "could have a decimal mark or a thousands separator; save the table with commas between cells, a decimal point and no thousands separators";
        let may_group_by_point = self.comma || self.semicolons && self.bare && !self.point && !self.ungrouped;
        if let (Ok(number), false) = (text.parse(), may_group_by_point) {
            return Ok(number);
        }
        let text = text.trim_start_matches('\'').replace('\u{2212}', "-");
        let mark = match evident_mark(&text) {
            Some(mark) => mark,
            None if text.contains(',') && self.comma != self.point => ['.', ','][usize::from(self.comma)],
            None if text.contains(',') && self.semicolons && !self.point => ',',
            None if text.contains(',') || text.contains('.') && may_group_by_point => return Err(UNCLEAR),
            None => '.',
        };
        let (whole, fraction) = text.split_once(mark).unwrap_or((&text, ""));
        let separates = |c: char| matches!(c, '.' | ',') || SPACES_IN_NUMBERS.contains(&c);
        let whole = if is_grouped(whole, separates) { whole.replace(separates, "") } else { whole.into() };
        if fraction.is_empty() { whole.parse() } else { format!("{whole}.{fraction}").parse() }
            .map_err(|_| "is not a number")
    }

    /// The value that a cell or property spells for a key of this shape, still to be checked.
    pub fn value(self, text: &str, name: &str, shape: Shape, place: &Place) -> Result<Node, Problem> {
        let complain = |complaint| place.error(format!("`{name}`: {} {complaint}", quoted(text)));
        let value = match shape {
            Shape::Flag => match text.to_lowercase().as_str() {
                "true" | "yes" | "y" | "1" | "wahr" | "vrai" | "verdadero" | "verdadeiro" | "vero" | "是" => {
                    Value::Flag(true)
                }
                "false" | "no" | "n" | "0" | "falsch" | "faux" | "falso" | "否" => Value::Flag(false),
                _ => return Err(complain("is neither true nor false")),
            },
            Shape::ListOf(item) => {
                let items = text
                    .split(|c: char| c.is_whitespace() || ",;[]".contains(c))
                    .filter(|item| !item.is_empty());
                Value::List(items.map(|text| self.value(text, name, *item, place)).collect::<Result<_, _>>()?)
            }
            Shape::Name => Value::Text(text.into()),
            _ => Value::Decimal(self.parse(text).map_err(complain)?),
        };
        Ok(Node { place: place.clone(), value })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(others: &[&str], semicolons: bool, text: &str) -> Option<f64> {
        let mut notation = Notation::new(semicolons);
        others.iter().chain([&text]).for_each(|text| notation.observe(text));
        notation.parse(text).ok()
    }

    #[test]
    fn a_number_that_tells_its_own_mark_is_read() {
        for (text, number) in [
            ("1,5", 1.5),
            ("0,125", 0.125),
            ("-1.234,5", -1234.5),
            ("1,234.5", 1234.5),
            ("1 234,5", 1234.5),
            ("1,234,567", 1234567.0),
            ("\u{2212}2", -2.0),
            ("1,5E+2", 150.0),
        ] {
            assert_eq!(read(&[], false, text), Some(number), "{text}");
        }
    }

    #[test]
    fn three_digits_after_a_mark_go_by_the_rest_of_the_file_or_are_refused() {
        assert_eq!(read(&[], false, "1.234"), Some(1.234));
        assert_eq!(read(&[], false, "1,234"), None);
        assert_eq!(read(&[], true, "1,234"), Some(1.234));
        assert_eq!(read(&["2,5"], false, "1,234"), Some(1.234));
        assert_eq!(read(&["2.5"], false, "1,234"), Some(1234.0));
        assert_eq!(read(&["2,5"], true, "1.234"), None);
        assert_eq!(read(&["900"], true, "1.200"), None);
        assert_eq!(read(&["900", "0.5"], true, "1.200"), Some(1.2));
        assert_eq!(read(&["3.000"], true, "1.200"), Some(1.2));
    }

    #[test]
    fn other_things_are_not_numbers() {
        for text in ["1,2,3", "12 34", "1.2.2026", "10m", "-", "."] {
            assert_eq!(read(&[], false, text), None, "{text}");
        }
    }
}
