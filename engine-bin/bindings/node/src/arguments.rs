//! Reading what JavaScript gives, so that a wrong type is refused with its name and what it takes.

use std::fmt::Display;

use napi::bindgen_prelude::{
    Float32ArraySlice, Float64ArraySlice, FromNapiValue, Function, JsValuesTupleIntoVec, Object,
    Uint8ArraySlice, Unknown,
};
use napi::sys::{napi_env, napi_value};
use napi::{JsValue, Status, ValueType};
use ninegrid::Pose;

use crate::failure::{Failure, Outcome};
use crate::values::Id;

/// A type that an argument or a setting may have.
pub trait Takes: FromNapiValue {
    /// Where napi would take a value of any type for it.
    const ONLY: Option<ValueType> = None;
    const MAY_BE_ABSENT: bool = false;

    fn what() -> String;
}

macro_rules! takes {
    ($($type:ty: $what:literal,)*) => {$(
        impl Takes for $type {
            fn what() -> String {
                $what.into()
            }
        }
    )*};
}

takes! {
    f64: "a number",
    bool: "true or false",
    Truth: "true or false, at once",
    String: "a string",
    Id: "an id",
    Place: "an array of 2 or 3 numbers",
    Byte: "a whole number from 0 to 255",
    Whole: "a whole number from 0 to 4294967295",
    Bytes: "a Uint8Array",
    Payload: "a Uint8Array or a string",
    Uint8ArraySlice<'_>: "a Uint8Array",
    Float32ArraySlice<'_>: "a Float32Array",
    Float64ArraySlice<'_>: "a Float64Array",
}

impl<const N: usize> Takes for Numbers<N> {
    fn what() -> String {
        format!("an array of {N} numbers")
    }
}

impl<T: Takes> Takes for Vec<T> {
    fn what() -> String {
        format!("an array, each item {}", T::what())
    }
}

impl<T: Takes> Takes for Option<T> {
    const ONLY: Option<ValueType> = T::ONLY;
    const MAY_BE_ABSENT: bool = true;

    fn what() -> String {
        T::what()
    }
}

impl Takes for Object<'_> {
    const ONLY: Option<ValueType> = Some(ValueType::Object);

    fn what() -> String {
        "an object".into()
    }
}

impl<A: JsValuesTupleIntoVec, R> Takes for Function<'_, A, R> {
    const ONLY: Option<ValueType> = Some(ValueType::Function);

    fn what() -> String {
        "a function".into()
    }
}

/// An argument, which is not refused until its name is known.
pub struct Given<T>(Result<T, Wrong>);

struct Wrong {
    code: &'static str,
    found: String,
}

#[cold]
fn wrong(status: Status, value: Unknown) -> napi::Result<Wrong> {
    let code = match status {
        Status::NumberExpected => "NumberExpected",
        Status::BooleanExpected => "BooleanExpected",
        Status::StringExpected => "StringExpected",
        Status::ArrayExpected => "ArrayExpected",
        _ => "InvalidArg",
    };
    let found = match value.get_type()? {
        ValueType::Undefined => "undefined".into(),
        ValueType::Null => "null".into(),
        ValueType::Number => f64::from_unknown(value)?.to_string(),
        ValueType::Object if value.is_promise()? => "a promise".into(),
        ValueType::Object => match napi::bindgen_prelude::Array::from_unknown(value) {
            Ok(array) => format!("this array of {}", array.len()),
            Err(_) => "this object".into(),
        },
        other => format!("a {}", other.to_string().to_lowercase()),
    };
    Ok(Wrong { code, found })
}

impl<T: Takes> FromNapiValue for Given<T> {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        let unknown = unsafe { Unknown::from_raw_unchecked(env, value) };
        if let Some(only) = T::ONLY {
            let found = unknown.get_type()?;
            let is_absent = matches!(found, ValueType::Undefined | ValueType::Null);
            if found != only && !(is_absent && T::MAY_BE_ABSENT) {
                return Ok(Self(Err(wrong(Status::InvalidArg, unknown)?)));
            }
        }
        match unsafe { T::from_napi_value(env, value) } {
            Ok(taken) => Ok(Self(Ok(taken))),
            // What a getter threw goes on to the caller.
            Err(error) if error.status == Status::PendingException => Err(error),
            Err(error) => Ok(Self(Err(wrong(error.status, unknown)?))),
        }
    }
}

impl<T: Takes> Given<T> {
    #[inline]
    pub fn get(self, name: impl Display) -> Outcome<T> {
        self.0.map_err(|Wrong { code, found }| {
            Failure(code, format!("{name} takes {}, not {found}", T::what()))
        })
    }
}

/// What a callback has returned. If it threw, or returned the wrong type, this leaves the engine as a panic does,
/// and prints nothing.
pub fn answer_of<T: Takes>(callback: &str, returned: napi::Result<Given<T>>) -> T {
    let complaint = match returned.map(|given| given.get(format_args!("the answer of {callback}"))) {
        Ok(Ok(answer)) => return answer,
        Ok(Err(Failure(_, complaint))) => complaint,
        Err(error) => format!("{callback} threw: {}", error.reason),
    };
    std::panic::resume_unwind(Box::new(complaint))
}

/// An array of exactly so many numbers.
pub struct Numbers<const N: usize>(pub [f32; N]);

/// An array of two numbers or three.
pub struct Place(pub Pose);

/// Any value, taken as `if` takes it. A promise would always be true, so it is refused.
pub struct Truth(pub bool);

pub struct Byte(pub u8);

pub struct Whole(pub u32);

/// Bytes, or text as UTF-8.
pub struct Payload(pub Vec<u8>);

/// A copy, since a callback or a getter could take the array's memory away.
pub struct Bytes(pub Vec<u8>);

/// [`Given`] has the words for it.
fn unsuited() -> napi::Error {
    napi::Error::from_status(Status::InvalidArg)
}

impl<const N: usize> FromNapiValue for Numbers<N> {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        let numbers = unsafe { Vec::<f64>::from_napi_value(env, value) }?;
        let fixed = <[f64; N]>::try_from(numbers).map_err(|_| unsuited())?;
        Ok(Self(fixed.map(|it| it as f32)))
    }
}

impl FromNapiValue for Place {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        match *unsafe { Vec::<f64>::from_napi_value(env, value) }? {
            [x, y] => Ok(Self(Pose::new([x as f32, y as f32]))),
            [x, y, z] => Ok(Self(Pose::new([x as f32, y as f32, z as f32]))),
            _ => Err(unsuited()),
        }
    }
}

impl FromNapiValue for Truth {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        let value = unsafe { Unknown::from_raw_unchecked(env, value) };
        if value.is_promise()? { Err(unsuited()) } else { value.coerce_to_bool().map(Self) }
    }
}

impl FromNapiValue for Byte {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        let number = unsafe { f64::from_napi_value(env, value) }?;
        if f64::from(number as u8) == number { Ok(Self(number as u8)) } else { Err(unsuited()) }
    }
}

impl FromNapiValue for Whole {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        let number = unsafe { f64::from_napi_value(env, value) }?;
        if f64::from(number as u32) == number { Ok(Self(number as u32)) } else { Err(unsuited()) }
    }
}

impl FromNapiValue for Payload {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        if unsafe { Unknown::from_raw_unchecked(env, value) }.get_type()? == ValueType::String {
            return Ok(Self(unsafe { String::from_napi_value(env, value) }?.into_bytes()));
        }
        Ok(Self(unsafe { Bytes::from_napi_value(env, value) }?.0))
    }
}

impl FromNapiValue for Bytes {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        Ok(Self(unsafe { Uint8ArraySlice::from_napi_value(env, value) }?.to_vec()))
    }
}

impl FromNapiValue for Id {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        unsafe { f64::from_napi_value(env, value) }.map(Self)
    }
}

impl Place {
    pub fn facing(self, degrees: Option<f64>) -> Pose {
        degrees.map_or(self.0, |degrees| self.0.facing(degrees as f32))
    }
}
