//! `map` for short arrays.
//!
//! The standard library's goes through a general loop with guards. Over some hundreds of uses that is slow to
//! compile, and not always inlined.

pub(crate) trait Each<T, const N: usize> {
    fn each<U>(self, convert: impl FnMut(T) -> U) -> [U; N];
}

macro_rules! for_length {
    ($length:literal: $($item:ident),*) => {
        impl<T> Each<T, $length> for [T; $length] {
            #[inline(always)]
            fn each<U>(self, mut convert: impl FnMut(T) -> U) -> [U; $length] {
                let [$($item),*] = self;
                [$(convert($item)),*]
            }
        }
    };
}

for_length!(2: a, b);
for_length!(3: a, b, c);
for_length!(4: a, b, c, d);
