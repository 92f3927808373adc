//! Under `view_walls`, no client gets news of a place that nobody who sees for it has a line to, but by a rule that the
//! manual names. And it soon forgets one that stays hidden.

use std::collections::{BTreeMap, BTreeSet};

use ninegrid::{Engine, Entity, EntityId, EntityKind, Force, Tick, Value};

use super::Finding;
use super::ground::distance;
use super::model::{Model, Pair};
use crate::dice::clamp_to;

/// The longest `view_linger` that chaos uses, in ticks.
const LONGEST_LINGER: u32 = 10;

/// One tick, as far as walls go.
pub struct Fog<'a> {
    pub tick: &'a Tick,
    pub engine: &'a Engine,
    pub model: &'a Model,
}

#[derive(Default)]
pub struct Leaks {
    /// Forced to show or to be far.
    shown: BTreeSet<Pair>,
    /// For how many ticks in a row nothing has allowed news of each pair that is known.
    hidden_for: BTreeMap<Pair, u32>,
}

fn failed(error: ninegrid::Error) -> Finding {
    format!("leaks: {error}")
}

impl Fog<'_> {
    fn get(&self, id: EntityId) -> Result<Entity, Finding> {
        self.tick.snapshot().get(id).ok_or_else(|| format!("leaks: {id:?} is not in the world"))
    }

    fn number(&self, id: EntityId, key: &str) -> Result<Option<f64>, Finding> {
        let def = self.engine.entity_def(id).map_err(failed)?;
        Ok(if let Some(&Value::Number(number)) = def.get(key) { Some(number) } else { None })
    }

    fn team_of(&self, id: EntityId) -> u64 {
        self.model.member(id).map_or(0, |member| member.team)
    }

    fn lies_on(&self, player: &Entity) -> bool {
        self.model.place(player.map).has_fog
    }

    /// Whether a wall could be why a client gets no update of one that it knows.
    pub fn may_hide(&self, (viewer, subject): Pair) -> Result<bool, Finding> {
        let [eye, subject] = [self.get(viewer)?, self.get(subject)?];
        Ok(self.lies_on(&eye)
            && (self.team_of(viewer) != 0
                || !self.engine.line_of_sight(eye.map, eye.point, subject.point).map_err(failed)?))
    }

    /// To its centre or to either side, unless it is visible from that far.
    fn has_line(&self, eye: &Entity, subject: &Entity) -> Result<bool, Finding> {
        let [x, y, z] = subject.point;
        let [dx, dy] = [x - eye.point[0], y - eye.point[1]];
        let length = (dx * dx + dy * dy).sqrt().max(f32::MIN_POSITIVE);
        for aside in [0.0, subject.size, -subject.size] {
            let side = [x - dy / length * aside, y + dx / length * aside];
            let [x, y] = clamp_to(self.model.place(eye.map).bounds, side);
            if self.engine.line_of_sight(eye.map, eye.point, [x, y, z]).map_err(failed)? {
                return Ok(true);
            }
        }
        let visible_from = self.number(subject.id, "visible_from")?.unwrap_or(0.0);
        let info = self.engine.map_info(eye.map).map_err(failed)?;
        let margin =
            f64::from(info.view_margin).max(self.number(eye.id, "view_radius")?.unwrap_or(0.0) / 10.0);
        Ok(visible_from > 0.0 && distance(eye.position, subject.position) <= 1.001 * (visible_from + margin))
    }

    /// Whether anyone who sees for a player has a line to a subject, or to one that it carries.
    fn is_in_view(&self, player: &Entity, subject: EntityId) -> Result<bool, Finding> {
        let team = self.team_of(player.id);
        let model = self.model;
        let family = model
            .entities
            .iter()
            .filter(|it| it.id == subject || model.ancestors(it).any(|it| it.id == subject));
        let family = Vec::from_iter(family);
        for eye in model.entities.iter().filter(|it| it.id == player.id || team != 0 && it.team == team) {
            let eye = self.get(eye.id)?;
            let sees = match self.number(eye.id, "view_radius")? {
                Some(radius) => radius > 0.0,
                None => eye.kind == EntityKind::Player,
            };
            if !sees || eye.map != player.map {
                continue;
            }
            for member in &family {
                if self.has_line(&eye, &self.get(member.id)?)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl Leaks {
    pub fn note_force(&mut self, pair: Pair, force: Force) {
        if matches!(force, Force::Show | Force::Far) {
            self.shown.insert(pair);
        } else {
            self.shown.remove(&pair);
        }
    }

    /// Forces last through a journey, and pairs do not.
    pub fn rename_forced(&mut self, name: impl Fn(EntityId) -> EntityId) {
        self.shown = self.shown.iter().map(|&(viewer, subject)| (name(viewer), name(subject))).collect();
    }

    pub fn rename(&mut self, name: impl Fn(EntityId) -> EntityId) {
        self.rename_forced(&name);
        self.hidden_for =
            self.hidden_for.iter().map(|(pair, &ticks)| ((name(pair.0), name(pair.1)), ticks)).collect();
    }

    /// `targets` are those of the chasers when the tick began.
    pub fn check<'a>(
        &mut self,
        fog: &Fog,
        known: impl Iterator<Item = &'a Pair>,
        targets: &BTreeMap<EntityId, EntityId>,
    ) -> Result<(), Finding> {
        let before = std::mem::take(&mut self.hidden_for);
        for &pair in known {
            if fog.lies_on(&fog.get(pair.0)?) && !self.allows_news(fog, pair, targets)? {
                let ticks = before.get(&pair).unwrap_or(&0) + 1;
                require!(
                    ticks <= LONGEST_LINGER,
                    "leaks: {pair:?} is still known after {ticks} ticks behind a wall"
                );
                self.hidden_for.insert(pair, ticks);
            }
        }
        let mut news = Vec::new();
        for batch in fog.tick.views() {
            news.extend(batch.appeared().iter().map(|it| (batch.viewer().id(), it.subject().id())));
        }
        for batch in fog.tick.updates().map_err(failed)? {
            news.extend(batch.moves().map(|it| (batch.viewer().id(), it.subject.id())));
        }
        self.check_news(fog, news)
    }

    /// For pairs whose client has been told a place in this tick.
    pub fn check_news(&self, fog: &Fog, news: Vec<Pair>) -> Result<(), Finding> {
        for pair in news {
            require!(
                !self.hidden_for.contains_key(&pair),
                "leaks: {pair:?} got news from behind a wall, for {:?}",
                fog.engine.explain(pair.0, pair.1)
            );
        }
        Ok(())
    }

    fn allows_news(
        &self,
        fog: &Fog,
        pair @ (viewer, subject): Pair,
        targets: &BTreeMap<EntityId, EntityId>,
    ) -> Result<bool, Finding> {
        let model = fog.model;
        let (Some(ours), Some(theirs)) = (model.member(viewer), model.member(subject)) else {
            return Err(format!("leaks: one of {pair:?} is not in the world"));
        };
        let [player, entity] = [fog.get(viewer)?, fog.get(subject)?];
        let reach = f64::from(player.size + entity.size) + 1.25 * theirs.fights.reach;
        let attacks = targets.get(&subject) == Some(&viewer)
            && distance(player.position, entity.position) <= 1.001 * reach;
        let are_family =
            theirs.mount.is_some_and(|it| it.0 == viewer) || model.ancestors(ours).any(|it| it.id == subject);
        Ok(self.shown.contains(&pair)
            || attacks
            || are_family
            || ours.team != 0 && ours.team == theirs.team
            || fog.is_in_view(&player, subject)?)
    }
}
