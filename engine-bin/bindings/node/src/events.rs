//! A tick's events as columns. Each is copied into a typed array that is used again in the next tick.
//!
//! Properties go by the `named_property` calls, since `get` and `set` would make a string for each key.

use napi::bindgen_prelude::{
    Float32ArraySlice, Float64ArraySlice, JsObjectValue, Object, Uint8ArraySlice, Uint32ArraySlice,
};
use napi::{Env, Result};
use ninegrid::{EntityRef, Reason, Tick};

use crate::ids::entity_number;
use crate::values::exactly;

trait Column {
    fn publish(&self, env: &Env, table: &mut Object, name: &str) -> Result<()>;
}

/// Has `fill` write the first so many items of a table's typed array.
macro_rules! fill {
    ($array:ident<$item:ty>, $env:expr, $table:expr, $name:expr, $count:expr, $fill:expr) => {
        // It is looked up afresh, since the host may have transferred or replaced it.
        match $table.get_named_property_unchecked::<Option<$array>>($name) {
            Ok(Some(mut array)) if array.len() >= $count => {
                // Safety: no JavaScript runs while it is borrowed.
                $fill(unsafe { &mut array.as_mut()[..$count] });
                Ok(())
            }
            _ => {
                let mut roomy = vec![<$item>::default(); 2 * $count + 64];
                $fill(&mut roomy[..$count]);
                $table.set_named_property($name, $array::copy_from($env, roomy)?)
            }
        }
    };
}

macro_rules! columns {
    ($($item:ty: $array:ident),*) => {$(
        impl Column for Vec<$item> {
            fn publish(&self, env: &Env, table: &mut Object, name: &str) -> Result<()> {
                let copy = |room: &mut [$item]| room.copy_from_slice(self);
                fill!($array<$item>, env, table, name, self.len(), copy)
            }
        }
    )*};
}
columns!(u8: Uint8ArraySlice, u32: Uint32ArraySlice, f32: Float32ArraySlice, f64: Float64ArraySlice);

fn child<'env>(env: &'env Env, parent: &mut Object<'env>, name: &str) -> Result<Object<'env>> {
    if let Some(child) = parent.get_named_property_unchecked(name)? {
        return Ok(child);
    }
    let child = Object::new(env)?;
    parent.set_named_property(name, child).map(|()| child)
}

#[derive(Default)]
struct Entities {
    ids: Vec<f64>,
    tags: Vec<f64>,
}

impl Entities {
    #[inline]
    fn push(&mut self, entity: Option<EntityRef>) {
        self.ids.push(entity.map_or(0.0, |it| entity_number(it.id().to_bits())));
        self.tags.push(entity.map_or(0.0, |it| exactly(it.tag())));
    }

    fn clear(&mut self) {
        self.ids.clear();
        self.tags.clear();
    }
}

/// The columns of any one table. Each table fills those that it has.
#[derive(Default)]
pub struct Tables {
    owners: Entities,
    starts: Vec<u32>,
    subjects: Entities,
    kinds: Vec<u8>,
    reasons: Vec<u8>,
    places: Vec<f32>,
    facings: Vec<f32>,
    parents: Vec<f64>,
}

/// 0 is none.
pub fn reason_code(reason: Reason) -> u8 {
    reason as u8 + 1
}

impl Tables {
    fn clear(&mut self) {
        self.owners.clear();
        self.subjects.clear();
        self.starts.clear();
        self.starts.push(0);
        self.kinds.clear();
        self.reasons.clear();
        self.places.clear();
        self.facings.clear();
        self.parents.clear();
    }

    /// Gives the rows since the last client to this one, if there are any.
    #[inline]
    fn end_client(&mut self, viewer: EntityRef) {
        let end = self.subjects.ids.len() as u32;
        if self.starts.last() != Some(&end) {
            self.owners.push(Some(viewer));
            self.starts.push(end);
        }
    }

    fn flush<'env>(
        &mut self,
        env: &'env Env,
        events: &mut Object<'env>,
        name: &str,
        columns: &[&str],
    ) -> Result<()> {
        let table = &mut child(env, events, name)?;
        table.set_named_property("count", self.subjects.ids.len() as u32)?;
        for &name in ["subject", "subjectTag"].iter().chain(columns) {
            let column: &dyn Column = match name {
                "observer" | "viewer" => &self.owners.ids,
                "observerTag" | "viewerTag" => &self.owners.tags,
                "start" => table
                    .set_named_property("clients", self.owners.ids.len() as u32)
                    .map(|()| &self.starts)?,
                "subject" => &self.subjects.ids,
                "subjectTag" => &self.subjects.tags,
                "kind" => &self.kinds,
                "reason" => &self.reasons,
                "place" => &self.places,
                "facing" => &self.facings,
                _ => &self.parents,
            };
            column.publish(env, table, name)?;
        }
        self.clear();
        Ok(())
    }

    fn publish_frames<'env>(&mut self, tick: &Tick, env: &'env Env, events: &mut Object<'env>) -> Result<()> {
        let frames = || tick.frames().into_iter().flatten();
        let mut size = 0;
        for frame in frames() {
            size += frame.bytes.len();
            self.owners.push(Some(frame.viewer));
            self.starts
                .push(u32::try_from(size).map_err(|_| napi::Error::from_reason("the frames pass 4 GiB"))?);
        }
        let table = &mut child(env, events, "frames")?;
        table.set_named_property("isEnabled", tick.frames().is_ok())?;
        table.set_named_property("clients", self.owners.ids.len() as u32)?;
        self.owners.ids.publish(env, table, "viewer")?;
        self.owners.tags.publish(env, table, "viewerTag")?;
        self.starts.publish(env, table, "start")?;
        let gather = |mut room: &mut [u8]| {
            for frame in frames() {
                room.split_off_mut(..frame.bytes.len())
                    .expect("they were measured")
                    .copy_from_slice(frame.bytes);
            }
        };
        fill!(Uint8ArraySlice<u8>, env, table, "bytes", size, gather)
    }

    /// Writes the tick into the object's property `events`, and returns that.
    pub fn publish<'env>(
        &mut self,
        tick: &Tick,
        env: &'env Env,
        mut holder: Object<'env>,
    ) -> Result<Object<'env>> {
        let mut events = child(env, &mut holder, "events")?;
        events.set_named_property("tick", tick.number() as i64)?;
        self.clear();

        for alert in tick.alerts() {
            self.kinds.push(alert.kind() as u8);
            self.reasons.push(alert.reason().map_or(0, reason_code));
            self.owners.push(Some(alert.observer()));
            self.subjects.push(alert.subject());
        }
        self.flush(env, &mut events, "alerts", &["kind", "reason", "observer", "observerTag"])?;

        for batch in tick.views() {
            for delete in batch.disappeared() {
                self.subjects.push(Some(delete.subject()));
                self.reasons.push(reason_code(delete.reason()));
            }
            self.end_client(batch.viewer());
        }
        self.flush(env, &mut events, "deletes", &["viewer", "viewerTag", "start", "reason"])?;

        for batch in tick.views() {
            for create in batch.creates() {
                self.subjects.push(Some(create.subject));
                self.reasons.push(reason_code(create.reason));
                self.places.extend(create.point);
                self.facings.push(create.facing);
                self.parents.push(create.parent.map_or(0.0, |it| entity_number(it.id().to_bits())));
            }
            self.end_client(batch.viewer());
        }
        let columns = ["viewer", "viewerTag", "start", "reason", "place", "facing", "parent"];
        self.flush(env, &mut events, "creates", &columns)?;

        for batch in tick.updates().into_iter().flatten() {
            for update in batch.moves() {
                self.subjects.push(Some(update.subject));
                self.places.extend(update.point);
                self.facings.push(update.facing);
            }
            self.end_client(batch.viewer());
        }
        self.flush(env, &mut events, "updates", &["viewer", "viewerTag", "start", "place", "facing"])?;
        self.publish_frames(tick, env, &mut events)?;
        Ok(events)
    }
}
