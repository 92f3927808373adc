//! Which vector instructions an engine uses, and the way into code that is compiled for them.
//!
//! Such code is compiled once for each [`Kernel`], and is a third of the library's build time. So x86-64 has three,
//! and not the vector library's four: a processor without AVX2 gets what every processor has.

use fearless_simd::Level;

/// The instructions chosen when the engine was made.
#[derive(Clone, Copy)]
pub(crate) enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Sse2(fearless_simd::x86::Sse2),
    #[cfg(not(target_arch = "x86_64"))]
    Native(Level),
    /// One lane at a time: the twin that the tests hold the others against.
    #[cfg(feature = "_planted-faults")]
    Scalar,
}

impl Kernel {
    /// `is_wide` is [`Config::vector_kernel`](crate::Config::vector_kernel).
    pub fn new(is_wide: bool) -> Self {
        #[cfg(feature = "_planted-faults")]
        if !is_wide {
            return Self::Scalar;
        }
        if is_wide { Self::widest() } else { Self::baseline() }
    }

    pub fn widest() -> Self {
        let level = Level::new();
        #[cfg(target_arch = "x86_64")]
        match (level.as_avx512(), level.as_avx2()) {
            (Some(token), _) => Self::Avx512(token),
            (None, Some(token)) => Self::Avx2(token),
            (None, None) => Self::baseline(),
        }
        #[cfg(not(target_arch = "x86_64"))]
        Self::Native(level)
    }

    pub fn baseline() -> Self {
        #[cfg(target_arch = "x86_64")]
        return Self::Sse2(Level::baseline().as_sse2().expect("SSE2 is part of x86-64"));
        #[cfg(not(target_arch = "x86_64"))]
        return Self::Native(Level::baseline());
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(not(target_arch = "x86_64"))]
            Self::Native(level) if level.is_fallback() => "scalar",
            #[cfg(feature = "_planted-faults")]
            Self::Scalar => "scalar",
            _ => "simd128",
        }
    }
}

/// Runs `$body` with `$simd` bound to the kernel's token. Only what is inlined into the body is compiled for the wider
/// instructions, hence the `inline(always)` along those paths.
macro_rules! with_simd {
    ($kernel:expr, $simd:ident => $body:expr) => {
        match $kernel {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Kernel::Avx512($simd) => with_simd!(@enter $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Kernel::Avx2($simd) => with_simd!(@enter $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Kernel::Sse2($simd) => with_simd!(@enter $simd => $body),
            #[cfg(not(target_arch = "x86_64"))]
            $crate::simd::Kernel::Native(level) => fearless_simd::dispatch!(level, $simd => $body),
            #[cfg(feature = "_planted-faults")]
            $crate::simd::Kernel::Scalar => {
                let $simd = fearless_simd::Fallback::new();
                $body
            }
        }
    };
    (@enter $simd:ident => $body:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body)
    };
}
pub(crate) use with_simd;
