//! Entities that go from one session to another, with their names.

use ninegrid::{EntityDef, EntityKind, ErrorKind, Pose};

use super::{Refused, Session};
use crate::input::{Name, pose};

/// An entity and whatever is attached to it, on their way to a place.
pub struct Travellers {
    pub names: Vec<Name>,
    pub saved: Vec<u8>,
    pub to: [f32; 2],
    pub z: Option<f32>,
}

impl Session {
    /// The first half of a `move` to another session's map, which `to` must be on.
    pub fn send_away(
        &mut self,
        name: &str,
        Pose { at: to, z, facing, .. }: Pose,
    ) -> Result<Travellers, Refused> {
        let (id, mut saved) = (self.names.entity(name)?, Vec::new());
        z.map_or(Ok(()), |z| EntityDef::new().z(z).check(EntityKind::Object))?;
        if self.engine.entity_info(id)?.parent.is_some() {
            return Err(Refused::new(
                ErrorKind::NotNow,
                "it is attached; move its parent, or detach it first",
            ));
        }
        facing.map_or(Ok(()), |facing| self.engine.set(id, EntityDef::new().facing(facing)))?;
        let taken = self.engine.take_entity(id, &mut saved)?;
        let names = Vec::from_iter(taken.iter().map(|it| Name::from(self.names.of(it.tag()))));
        names.iter().for_each(|name| self.names.remove(name));
        Ok(Travellers { names, saved, to, z })
    }

    /// The second half, onto the only map. All arrive, or none.
    pub fn receive(&mut self, Travellers { names, saved, to, z }: &Travellers) -> Result<(), Refused> {
        names.iter().try_for_each(|name| self.names.check_free(name))?;
        let (map, mut tags) = (self.names.map(None)?, self.names.coming_tags());
        let saved = ninegrid::retag(saved, move |_| tags.next().unwrap_or_default().into())?;
        let arrived = self.engine.put_entity(&saved[..], map, pose(*to, *z))?.entities;
        for (name, &(_, id)) in names.iter().zip(&arrived) {
            self.names.add(name.clone(), |_| Ok(id))?;
        }
        Ok(())
    }
}
