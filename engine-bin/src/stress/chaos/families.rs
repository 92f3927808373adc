//! Attaching and detaching, and the check that children are carried.

use ninegrid::{EntityDef, ErrorKind, Tick};

use super::commands::{accepted, refused};
use super::model::{Member, Model};
use super::settings::LIMIT;
use super::{Chaos, Finding};
use crate::dice::clamp_to;

impl Chaos {
    pub(super) fn detach(&mut self, who: usize) -> Result<(), Finding> {
        let child = &mut self.model.entities[who];
        child.mount.take().map_or(Ok(()), |_| accepted(self.engine.detach(child.id)))
    }

    pub(super) fn attach_or_detach(&mut self, who: usize) -> Result<(), Finding> {
        if !self.dice.chance(2.0 * self.exoticism) {
            return self.detach(who);
        }
        let children = Vec::from_iter(self.model.entities.iter().copied().filter(|it| it.mount.is_some()));
        let nests = !children.is_empty() && self.dice.chance(0.5);
        let (child, parent) =
            (self.model.entities[who], self.dice.pick(if nests { &children } else { &self.model.entities }));
        let offset = self.dice.pick(&[[0.0; 3], [0.0, 0.0, 2.0], [-3.0, 4.0, 0.0], [500.0, 0.0, -9.0]]);
        let below_child =
            |other| self.model.ancestors(other).position(|it| it.id == child.id).map(|steps| steps + 1);
        let height = self.model.entities.iter().filter_map(below_child).max().unwrap_or(0);
        let (is_loop, depth) = (
            child.id == parent.id || below_child(&parent).is_some(),
            self.model.ancestors(&parent).count() + 1 + height,
        );
        let attached = self.engine.attach(child.id, parent.id, offset);
        match () {
            () if is_loop => refused(attached, ErrorKind::InvalidValue),
            () if depth > 8 => refused(attached, ErrorKind::Limit),
            () => accepted(attached).map(|()| self.model.entities[who].mount = Some((parent.id, offset))),
        }
    }

    pub(super) fn move_child(&mut self, who: usize) -> Result<(), Finding> {
        let (Member { id, map, .. }, engine) = (self.model.entities[who], &mut self.engine);
        let at = accepted(engine.entity_info(id))?.position;
        let moves = [
            engine.move_to(id, at),
            engine.move_to_map(id, map, at),
            engine.walk(id, at),
            engine.set(id, EntityDef::new().z(1.0)),
            engine.set(id, EntityDef::new().wander(1.0)),
        ];
        moves.into_iter().try_for_each(|outcome| refused(outcome, ErrorKind::NotNow))
    }
}

/// Children stand at their offsets, and no client is told to create one before its parent.
pub(super) fn check_families(tick: &Tick, model: &Model) -> Result<(), Finding> {
    for (child, (parent, offset)) in model.entities.iter().filter_map(|member| Some((member, member.mount?)))
    {
        let (ours, theirs) =
            tick.snapshot().get(child.id).zip(tick.snapshot().get(parent)).ok_or("family: one is missing")?;
        let at =
            clamp_to(model.place(theirs.map).bounds, [0, 1].map(|axis| theirs.position[axis] + offset[axis]));
        require!(ours.parent.map(|it| it.id()) == Some(parent), "family: {ours:?} names another parent");
        let expected = (theirs.map, at, (theirs.z + offset[2]).clamp(-LIMIT, LIMIT));
        require!((ours.map, ours.position, ours.z) == expected, "family: {ours:?} is not at {expected:?}");
        for batch in tick.views() {
            let turn = |id| batch.appeared().iter().position(|change| change.subject().id() == id);
            require!(
                turn(child.id).is_none() || turn(parent) < turn(child.id),
                "family: {ours:?} is created before its parent"
            );
        }
    }
    Ok(())
}
