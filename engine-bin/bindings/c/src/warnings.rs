//! Passing the library's warnings on to the host.

use std::ffi::c_char;
use std::io::Write;

use crate::engine::{EngineHandle, Host, answer, with};
use crate::status::{Language, Status, c_text, name_of};

impl Host {
    /// For after a tick, or a command that takes settings.
    pub(crate) fn pass_on_warnings(&mut self) {
        self.pass_on_warnings_but(|_| false);
    }

    pub(crate) fn pass_on_warnings_but(&mut self, is_known: impl Fn(&str) -> bool) {
        for warning in ninegrid::calls::take_warnings(&mut self.engine, name_of) {
            match &mut self.warnings {
                _ if is_known(&warning) => {}
                Some(kept) => kept.push_back(warning),
                // A server that has closed its standard error must not fail for that.
                None => _ = writeln!(std::io::stderr(), "ninegrid: warning: {warning}"),
            }
        }
    }
}

/// Has the engine's warnings wait for ng_next_warning(), in place of going to standard error. They come of
/// ng_add_map(), ng_spawn(), ng_set() and ticks, and each sentence comes once, so few can wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_keep_warnings(engine: *mut EngineHandle) -> Status {
    unsafe {
        with(engine, |host| {
            host.warnings.get_or_insert_default();
            Ok(())
        })
    }
}

/// The oldest warning that waits, or null. `language` is an ng_language. The text lasts until this is next called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_next_warning(
    engine: *mut EngineHandle,
    language: u32,
    text: *mut *const c_char,
) -> Status {
    unsafe {
        answer(engine, ("text", text), |host| {
            let language = Language::chosen(language)?;
            let Some(warning) = host.warnings.as_mut().and_then(|kept| kept.pop_front()) else {
                return Ok(std::ptr::null());
            };
            host.warning = c_text(&language.spell(&warning));
            Ok(host.warning.as_ptr())
        })
    }
}
