//! Pairs of a live type and the stored type that has the same fields.
//!
//! A live type that gains a field no longer compiles here, so none is left out of saves by accident.

pub(crate) trait Mirror {
    type Stored;

    fn store(&self) -> Self::Stored;
    fn load(stored: Self::Stored) -> Self;
}

macro_rules! as_they_are {
    ($($type:ty),*) => {$(
        impl Mirror for $type {
            type Stored = Self;

            fn store(&self) -> Self {
                *self
            }

            fn load(stored: Self) -> Self {
                stored
            }
        }
    )*};
}

as_they_are!(
    bool,
    u8,
    u32,
    u64,
    i64,
    f32,
    f64,
    [i32; 2],
    [f32; 2],
    [f32; 3],
    [f32; 4],
    [[f32; 3]; 2],
    [f64; 2]
);

impl<T: Mirror> Mirror for Option<T> {
    type Stored = Option<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.as_ref().map(T::store)
    }

    fn load(stored: Self::Stored) -> Self {
        stored.map(T::load)
    }
}

impl<T: Mirror> Mirror for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.iter().map(T::store).collect()
    }

    fn load(stored: Self::Stored) -> Self {
        stored.into_iter().map(T::load).collect()
    }
}

impl<A: Mirror, B: Mirror> Mirror for (A, B) {
    type Stored = (A::Stored, B::Stored);

    fn store(&self) -> Self::Stored {
        (self.0.store(), self.1.store())
    }

    fn load((a, b): Self::Stored) -> Self {
        (A::load(a), B::load(b))
    }
}

/// In order of key.
impl<K: Copy + Ord + std::hash::Hash, V: Mirror> Mirror for rustc_hash::FxHashMap<K, V> {
    type Stored = Vec<(K, V::Stored)>;

    fn store(&self) -> Self::Stored {
        let mut entries = Vec::from_iter(self.iter().map(|(&key, value)| (key, value.store())));
        entries.sort_unstable_by_key(|&(key, _)| key);
        entries
    }

    fn load(stored: Self::Stored) -> Self {
        stored.into_iter().map(|(key, value)| (key, V::load(value))).collect()
    }
}

impl<K: Copy + Ord, V: Mirror> Mirror for std::collections::BTreeMap<K, V> {
    type Stored = Vec<(K, V::Stored)>;

    fn store(&self) -> Self::Stored {
        self.iter().map(|(&key, value)| (key, value.store())).collect()
    }

    fn load(stored: Self::Stored) -> Self {
        stored.into_iter().map(|(key, value)| (key, V::load(value))).collect()
    }
}

/// `struct Name { field, ... }` or `enum Name { Variant, Variant(a, ...), Variant { field, ... } }`, for a
/// type that has the same name in the schema, or the one that follows `as`. Fields that only the stored struct
/// still has follow a semicolon.
macro_rules! mirror {
    ($($sort:ident $name:ident $(as $stored:ident)? { $($body:tt)* })*) => {
        $(mirror!(@$sort $name [$($stored)? $name] $($body)*);)*
    };
    (@struct $name:ident [$stored:ident $($_:ident)?] $($field:ident),* $(,)? $(; $($dropped:ident),*)?) => {
        impl Mirror for $name {
            type Stored = $crate::stored::$stored;

            fn store(&self) -> Self::Stored {
                let Self { $($field),* } = self;
                $crate::stored::$stored { $($field: $field.store(),)* $($($dropped: serde::de::IgnoredAny),*)? }
            }

            fn load(stored: Self::Stored) -> Self {
                Self { $($field: Mirror::load(stored.$field)),* }
            }
        }
    };
    (
        @enum $name:ident [$stored:ident $($_:ident)?]
        $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)?
    ) => {
        impl Mirror for $name {
            type Stored = $crate::stored::$stored;

            fn store(&self) -> Self::Stored {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? =>
                        $crate::stored::$stored::$variant $(($($item.store()),*))? $({ $($field: $field.store()),* })?,
                )*}
            }

            fn load(stored: Self::Stored) -> Self {
                match stored {$(
                    $crate::stored::$stored::$variant $(($($item),*))? $({ $($field),* })? =>
                        Self::$variant $(($(Mirror::load($item)),*))? $({ $($field: Mirror::load($field)),* })?,
                )*}
            }
        }
    };
}
pub(crate) use mirror;
