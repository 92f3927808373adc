//! Applying each batch once, by its sender's own numbering.

use std::collections::BTreeMap;

use ninegrid_cli::session::Refused;

use super::stored::Sender;
use crate::setup::LONGEST_NAME;

/// How many later batches of its sender may overtake one.
const WINDOW: usize = 256;
/// Past so many, the one that has been silent longest is forgotten.
const MOST_SENDERS: usize = 4096;

/// Refuses a batch whose headers are bad, or that has been had before.
pub fn admit(
    senders: &mut BTreeMap<String, Sender>,
    tick: u64,
    name: Option<&str>,
    number: Option<&str>,
) -> Result<(), Refused> {
    if name.is_some_and(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(Refused::malformed("the Sender header is not UTF-8"));
    }
    let Some(number) = number else { return Ok(()) };
    let (Some(name), Ok(number)) =
        (name.filter(|name| (1..=LONGEST_NAME).contains(&name.len())), number.parse::<u64>())
    else {
        return Err(Refused::malformed(format!(
            "the Number header takes a whole number, and needs a Sender header of at most {LONGEST_NAME} bytes"
        )));
    };
    let sender = senders.entry(name.into()).or_default();
    if number < sender.floor || !sender.numbers.insert(number) {
        let reason =
            format!("this map has had the sender's batch {number} already, or over {WINDOW} later ones");
        return Err(Refused { kind: "duplicate", reason });
    }
    sender.tick = tick;
    if sender.numbers.len() > WINDOW {
        sender.floor = sender.numbers.pop_first().unwrap_or_default() + 1;
    }
    if senders.len() > MOST_SENDERS {
        let quietest = senders.iter().min_by_key(|(_, sender)| sender.tick).map(|(name, _)| name.clone());
        quietest.inspect(|name| _ = senders.remove(name));
    }
    Ok(())
}
