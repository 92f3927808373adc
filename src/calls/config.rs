//! The settings of an engine that other languages name by key.

use crate::error::{Error, Result};
use crate::pose::Up;
use crate::settings::{Config, Domain, Value};

pub struct EngineSetting {
    pub key: &'static str,
    pub domain: Domain,
    pub doc: &'static str,
}

macro_rules! engine_settings {
    ($($(#[doc = $doc:literal])* $key:ident: $domain:expr, $value:pat => $argument:expr;)*) => {
        pub const ENGINE_SETTINGS: &[EngineSetting] = &[$(
            EngineSetting { key: stringify!($key), domain: $domain, doc: concat!($($doc),*).trim_ascii() },
        )*];

        impl EngineSetting {
            /// Checks the value only as far as its builder needs. An engine does the rest when it is made.
            #[inline]
            pub fn apply(&self, config: Config, value: &Value) -> Result<Config> {
                self.domain.check_sort(self.key, value)?;
                match (self.key, value) {
                    (_, &Value::Whole(whole)) if let Domain::Whole(most) = self.domain && whole > most => {
                        Err(Error::invalid(self.key, format_args!("must be at most {most}, not {whole}")))
                    }
                    $((stringify!($key), $value) => Ok(config.$key($argument)),)*
                    _ => unreachable!("the value is of the setting's sort"),
                }
            }
        }
    };
}

engine_settings! {
    /// Ticks a second: above 0, at most 1,000. Default 20.
    tick_rate: Domain::Size, &Value::Number(rate) => rate;
    /// Seeds wandering. Default 1.
    seed: Domain::Whole(u64::MAX), &Value::Whole(seed) => seed;
    /// From 1 to 64. The events are the same for any number. Default 2.
    threads: Domain::Whole(64), &Value::Whole(count) => count as u8;
    /// Which of three numbers is the height. Default z.
    up: Domain::Word(&["y", "z"]), Value::Word(word) => if word == "y" { Up::Y } else { Up::Z };
    /// Has each tick list whose new place each client must be sent. Default off.
    updates: Domain::Flag, &Value::Flag(on) => on;
    /// Has each tick write the bytes that each client must be sent. Default off.
    frames: Domain::Flag, &Value::Flag(on) => on;
    /// Keeps a flight recording of at least the last so many seconds. Default 0: none.
    record: Domain::Seconds, &Value::Number(seconds) => seconds;
    /// Compares every tick with the all-pairs reference, which is slow. Default off.
    verify: Domain::Flag, &Value::Flag(on) => on;
    /// Makes `verify` follow about one observer in so many. Default 1.
    verify_one_in: Domain::Whole(u32::MAX as u64), &Value::Whole(n) => n as u32;
    /// Uses the processor's widest vector instructions. Default on.
    vector_kernel: Domain::Flag, &Value::Flag(on) => on;
}
