//! JavaScript functions that the engine calls, without keeping them alive.
//!
//! A function often closes over the room that owns the engine. The garbage collector cannot see through the addon, so a
//! strong reference from here would keep that circle for ever. The objects that need a function hold it in a property.

use std::marker::PhantomData;
use std::ptr::null_mut;

use napi::bindgen_prelude::{
    FnArgs, FromNapiValue, Function, JsObjectValue, JsValuesTupleIntoVec, Object, Unknown,
};
use napi::{Env, JsValue, Property, PropertyAttributes, check_status, sys};

use crate::arguments::{Given, Takes, answer_of};

pub struct Callback<Arguments, Answer> {
    env: sys::napi_env,
    weak: sys::napi_ref,
    types: PhantomData<fn(Arguments) -> Answer>,
}

impl<Arguments, Answer> Takes for Callback<Arguments, Answer> {
    const ONLY: Option<napi::ValueType> = Some(napi::ValueType::Function);

    fn what() -> String {
        "a function".into()
    }
}

impl<Arguments, Answer> FromNapiValue for Callback<Arguments, Answer> {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> napi::Result<Self> {
        let mut weak = null_mut();
        check_status!(unsafe { sys::napi_create_reference(env, value, 0, &mut weak) })?;
        Ok(Self { env, weak, types: PhantomData })
    }
}

impl<Arguments, Answer> Drop for Callback<Arguments, Answer> {
    fn drop(&mut self) {
        unsafe { sys::napi_delete_reference(self.env, self.weak) };
    }
}

impl<Arguments, Answer: Takes> Callback<Arguments, Answer> {
    pub fn function(&self) -> napi::Result<Unknown<'_>> {
        let mut value = null_mut();
        check_status!(unsafe { sys::napi_get_reference_value(self.env, self.weak, &mut value) })?;
        if value.is_null() {
            return Err(napi::Error::from_reason("its Ground is gone; name it in the engine's `grounds`"));
        }
        Ok(unsafe { Unknown::from_raw_unchecked(self.env, value) })
    }

    pub fn ask(&self, name: &str, arguments: Arguments) -> Answer
    where
        FnArgs<Arguments>: JsValuesTupleIntoVec,
    {
        let function = self.function().and_then(Function::<FnArgs<Arguments>, Given<Answer>>::from_unknown);
        answer_of(name, function.and_then(|it| it.call(FnArgs { data: arguments })))
    }
}

/// Has `owner` keep these alive, in place of those that it kept before.
pub fn hold<'env>(env: &Env, owner: &impl JsValue<'env>, functions: Vec<Unknown>) -> napi::Result<()> {
    let property = Property::new()
        .with_utf8_name("groundFunctions")?
        .with_napi_value(env, functions)?
        .with_property_attributes(PropertyAttributes::Configurable);
    Object::from_raw(env.raw(), owner.raw()).define_properties(&[property])
}
