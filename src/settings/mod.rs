//! The settings of an engine; and those of entities and maps, each declared once.
//!
//! A declaration gives the builder, the check, the stored field and the entry of a table. Scenario
//! keys, their schema and saves all read that table.

mod engine;
mod entity;
mod map;
mod pace;
mod saving;
mod value;
mod warnings;

pub use engine::Config;
pub(crate) use engine::ticks;
pub use entity::EntityDef;
pub(crate) use entity::Settings;
pub use map::{MapDef, ViewMode};
pub(crate) use map::{MapSettings, USUAL_LONGEST_STEP};
pub(crate) use pace::{Pace, Paces};
pub(crate) use saving::{load_profiles, store_profiles};
pub use value::{Domain, Value};

use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityKind;

/// One entry of [`EntityDef::SETTINGS`] or [`MapDef::SETTINGS`], for hosts that read settings from
/// files or another language.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    key: &'static str,
    doc: &'static str,
    domain: Domain,
    kinds: &'static [EntityKind],
    may_be_unset: bool,
    pace: Pace,
}

impl Setting {
    /// Its name, as scenario files spell it.
    pub fn key(&self) -> &'static str {
        self.key
    }

    /// What it means, with its unit and default.
    pub fn doc(&self) -> &'static str {
        self.doc.trim_ascii_start()
    }

    /// The values it takes.
    pub fn domain(&self) -> Domain {
        self.domain
    }

    /// Whether entities of this kind have it. No entity has a setting of maps.
    pub fn is_for(&self, kind: EntityKind) -> bool {
        self.kinds.contains(&kind)
    }

    /// Whether it also takes [`Value::Unset`].
    pub fn may_be_unset(&self) -> bool {
        self.may_be_unset
    }

    fn check(&self, value: &Value) -> Result<()> {
        match value {
            Value::Unset if self.may_be_unset => Ok(()),
            _ => self.domain.check(self.key, value),
        }
    }
}

fn index_of(table: &[Setting], key: &str) -> Result<usize> {
    let unknown = || Error::new(ErrorKind::InvalidValue, format!("there is no setting {key:?}"));
    table.iter().position(|setting| setting.key == key).ok_or_else(unknown)
}

/// Each line is `field [as "key"] [(builder's argument [=> conversion])]: stored type = default,
/// domain, kinds, pace;`. Without an argument, the builder is written by hand.
macro_rules! settings {
    (
        $def:ident, $stored:ident;
        $(
            $(#[doc = $doc:literal])*
            $field:ident $(as $key:literal)? $(($argument:ty $(=> $convert:path)?))?:
                $type:ty = $default:expr, $domain:expr, $kinds:expr, $pace:expr;
        )*
    ) => {
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) struct $stored {
            $(pub $field: $type,)*
        }

        #[allow(non_camel_case_types, reason = "named after the fields")]
        enum Index {
            $($field,)*
        }

        impl Default for $stored {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl std::hash::Hash for $stored {
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                $(Stored::digest(&self.$field, hasher);)*
            }
        }

        impl $stored {
            /// The value must be of the setting's sort.
            pub(super) fn set(&mut self, index: usize, value: &Value) {
                $(if index == Index::$field as usize {
                    self.$field = Stored::from_value(value);
                })*
            }

            /// Of those that are not at their defaults.
            pub fn paces(&self) -> $crate::settings::Paces {
                let default = Self::default();
                let mut paces = $crate::settings::Paces::default();
                $(if self.$field != default.$field {
                    paces = paces.with($pace);
                })*
                paces
            }

            pub(super) fn values(&self) -> impl Iterator<Item = Value> + use<> {
                [$(self.$field.to_value(),)*].into_iter()
            }
        }

        impl $def {
            /// Every setting. Later releases add to it, anywhere.
            pub const SETTINGS: &[Setting] = &[$(Setting {
                key: [$($key,)? stringify!($field)][0],
                doc: concat!($($doc),*),
                domain: $domain,
                kinds: $kinds,
                pace: $pace,
                may_be_unset: <$type as Stored>::MAY_BE_UNSET,
            },)*];

            $($crate::settings::settings!(@builder [$($doc)*] $field $($argument $(=> $convert)?)?);)*
        }
    };
    (@builder [$($doc:literal)*] $field:ident) => {};
    (@builder [$($doc:literal)*] $field:ident $argument:ty $(=> $convert:path)?) => {
        $(#[doc = $doc])*
        pub fn $field(self, $field: $argument) -> Self {
            self.name(Index::$field as usize, Value::from($($convert)?($field)))
        }
    };
}
use settings;
