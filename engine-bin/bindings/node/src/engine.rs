//! The class `Engine`: making one, and ticking it.

use napi::Env;
use napi::bindgen_prelude::{Function, Object, This, Uint8ArraySlice};
use napi_derive::napi;
use ninegrid::Sightline;
use serde_json::{Value, json};

use crate::failure::{Result, give_up, guard};
use crate::host::Guarded;
use crate::settings::config;
use crate::values::{entity_number, exactly, map_number};

#[napi]
pub struct Engine {
    pub(crate) host: Guarded,
}

fn question(&Sightline { observer, subject, map, from, to, .. }: &Sightline) -> Value {
    json!({
        "observer": entity_number(observer.id().to_bits()),
        "observerTag": exactly(observer.tag()),
        "subject": entity_number(subject.id().to_bits()),
        "subjectTag": exactly(subject.tag()),
        "map": map_number(map),
        "from": from,
        "to": to,
    })
}

#[napi]
impl Engine {
    #[napi(constructor)]
    pub fn new(settings: Option<Object>) -> Result<Self> {
        guard(|| {
            let (config, threads) = config(settings)?;
            Ok(Self { host: Guarded::new(ninegrid::Engine::new(config)?, threads) })
        })
    }

    #[napi(factory)]
    pub fn restore(save: Uint8ArraySlice, settings: Option<Object>) -> Result<Self> {
        guard(|| {
            // A callback or a getter could take the array's memory away.
            let (save, (config, threads)) = (save.to_vec(), config(settings)?);
            Ok(Self { host: Guarded::new(ninegrid::Engine::restore(&*save, config)?, threads) })
        })
    }

    #[napi]
    pub fn close(&self) -> Result<()> {
        self.host.close()
    }

    #[napi]
    pub fn tick<'env>(
        &self,
        env: &'env Env,
        this: This<'env>,
        is_clear: Option<Function<Value, bool>>,
    ) -> Result<Object<'env>> {
        self.host.with(|host| {
            let tick = match is_clear {
                None => host.engine.tick(),
                Some(veto) => host.engine.tick_with(|line| {
                    veto.call(question(line)).unwrap_or_else(|error| give_up("isClear", &error))
                }),
            }?;
            Ok(host.tables.publish(host.latest.insert(tick), env, this.object)?)
        })
    }

    #[napi]
    pub fn stats(&self) -> Result<Option<Value>> {
        macro_rules! fields {
            ($of:expr, $convert:expr, $($field:ident)*) => {
                Value::from_iter([$((heck::AsLowerCamelCase(stringify!($field)).to_string(), $convert($of.$field))),*])
            };
        }
        self.host.with(|host| {
            Ok(host.latest.as_ref().map(|tick| {
                let milliseconds = |time: std::time::Duration| time.as_secs_f64() * 1e3;
                let timings = fields!(tick.timings(), milliseconds,
                    total work chain commands movement publish sight marking view behaviour verify);
                let counters = fields!(tick.counters(), exactly,
                    players monsters objects sight_pairs view_pairs pairs_tested pairs_possible groups marks
                    stale_marks forced_pairs slots route_steps route_backlog);
                json!({ "timings": timings, "counters": counters })
            }))
        })
    }
}
