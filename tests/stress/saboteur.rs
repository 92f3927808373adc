//! A logger that interferes. The engine logs at fixed points on both threads, so stalls and panics
//! can be put there without a hook in the product.

use std::sync::RwLock;

type Mischief = Box<dyn Fn(&str, bool) + Send + Sync>;

static MISCHIEF: RwLock<Option<Mischief>> = RwLock::new(None);

/// In force until it is dropped.
pub struct Saboteur;

impl Saboteur {
    /// `mischief` gets each message, and whether it comes from the manager thread.
    pub fn new(mischief: impl Fn(&str, bool) + Send + Sync + 'static) -> Self {
        struct Logger;
        impl log::Log for Logger {
            fn enabled(&self, _: &log::Metadata) -> bool {
                true
            }
            fn log(&self, record: &log::Record) {
                if let Some(mischief) = &*MISCHIEF.read().unwrap() {
                    mischief(
                        &record.args().to_string(),
                        std::thread::current().name() == Some("ninegrid-manager"),
                    );
                }
            }
            fn flush(&self) {}
        }
        _ = log::set_logger(&Logger);
        *MISCHIEF.write().unwrap() = Some(Box::new(mischief));
        log::set_max_level(log::LevelFilter::Trace);
        Self
    }
}

impl Drop for Saboteur {
    fn drop(&mut self) {
        log::set_max_level(log::LevelFilter::Off);
        *MISCHIEF.write().unwrap() = None;
    }
}
