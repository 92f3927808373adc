//! The class `Engine`: making one, and ticking it.

use napi::Env;
use napi::bindgen_prelude::{ClassInstance, Function, JavaScriptClassExt, Object, This};
use napi_derive::napi;
use ninegrid::Sightline;
use serde_json::{Value, json};

use crate::arguments::{Bytes, Given, Truth, answer_of};
use crate::failure::{Result, guard};
use crate::host::Guarded;
use crate::ids::{entity_number, map_number};
use crate::settings::config;
use crate::values::exactly;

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
        "map": map_number(map.to_bits()),
        "from": from,
        "to": to,
    })
}

#[napi]
impl Engine {
    #[napi(constructor)]
    pub fn new(env: &Env, this: This, settings: Given<Option<Object>>) -> Result<Self> {
        guard(|| {
            let (config, mut grounds) = config(settings.get("settings")?)?;
            let engine = ninegrid::Engine::new(config)?;
            grounds.hold(env, &this.object, &engine)?;
            Ok(Self { host: Guarded::new(engine, grounds) })
        })
    }

    #[napi]
    pub fn restore<'env>(
        env: &'env Env,
        save: Given<Bytes>,
        settings: Given<Option<Object>>,
    ) -> Result<ClassInstance<'env, Engine>> {
        let restored = guard(|| {
            let save = save.get("save")?.0;
            let (config, grounds) = config(settings.get("settings")?)?;
            let host = Guarded::new(ninegrid::Engine::restore(&*save, config)?, grounds);
            Ok(Self { host }.into_instance(env)?)
        })?;
        restored.host.with(|host| host.grounds.hold(env, &restored, &host.engine))?;
        Ok(restored)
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
        is_clear: Given<Option<Function<Value, Given<Truth>>>>,
    ) -> Result<Object<'env>> {
        let (tick, warnings) = self.host.with(|host| {
            let tick = match is_clear.get("isClear")? {
                None => host.engine.tick(),
                Some(veto) => host.engine.tick_with(|line| answer_of("isClear", veto.call(question(line))).0),
            }?;
            host.grounds.let_go(env, &this.object, &host.engine)?;
            let tick = host.tables.publish(host.latest.insert(tick), env, this.object)?;
            Ok((tick, crate::wording::take_warnings(&mut host.engine, |_| false)))
        })?;
        guard(|| Ok(crate::wording::emit_warnings(env, &warnings)?))?;
        Ok(tick)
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
                    stale_marks forced_pairs slots route_steps route_backlog resting strolls);
                json!({ "timings": timings, "counters": counters })
            }))
        })
    }
}
