//! One player's view in the latest tick, asked again.

use super::sentences::Listener;
use super::{Explanation, Rule};
use crate::event::{Reason, ViewChange};
use crate::ids::{MapSlot, Pair, Row, Time};
use crate::limits::or_endless;
use crate::rules::{FREE_CHILDREN, Grounds, Linger, Team, Viewer, list_forces};
use crate::snapshot::{Tick, ViewBatch};
use crate::state::{Force, Map, World, subject_of};

pub(crate) struct LatestView<'a> {
    world: &'a World,
    map: &'a Map,
    row: Row,
    batch: Option<ViewBatch<'a>>,
    chasers: &'a [Pair],
    forced: Vec<(Row, Force)>,
    lingering: Vec<(Row, Time)>,
    team: Option<Team>,
}

/// What became of a subject that the rule lets the player see.
enum Limit {
    None,
    Creates,
    Crowd,
}

impl<'a> LatestView<'a> {
    pub fn new((world, slot): (&'a World, MapSlot), row: Row, latest: &'a Tick, chasers: &'a [Pair]) -> Self {
        let map = world.map(slot);
        let player = map.entities.entity_ref(row, world.engine);
        let mut forced = Vec::new();
        list_forces(world, (slot, map), row, &mut forced);
        let mut team = None;
        let number = map.entities.profile(row).appearance.team;
        if number != 0 {
            let team = team.insert(Team::default());
            team.members.extend(map.entities.team(number));
            team.look_around(map);
        }
        Self {
            world,
            map,
            row,
            batch: latest.views().find(|batch| batch.viewer() == player),
            chasers,
            forced,
            lingering: map.known.chunk_of(row).lingering.get(row).cloned().unwrap_or_default(),
            team,
        }
    }

    /// Whether a limit can have kept anyone from a player that got so many creates.
    pub fn is_at_a_limit(map: &Map, row: Row, creates: usize) -> bool {
        let appearance = &map.entities.profile(row).appearance;
        map.known.entries(row).len() >= view_limit(map, row) as usize
            || creates == map.budgets(appearance)[0] as usize
    }

    fn viewer(&self) -> Viewer<'_> {
        let mut viewer = Viewer::new(self.map, self.row, &self.forced);
        viewer.chasers = self.chasers;
        // Whoever began to linger in that tick is listed by now.
        viewer.linger =
            Linger { subjects: &self.lingering, now: self.map.time(self.world.tick - 1), ticks: 0 };
        viewer.team = self.team.as_ref();
        viewer
    }

    fn knows(&self, subject: Row) -> bool {
        self.map.known.entries(self.row).binary_search_by_key(&subject, |&entry| subject_of(entry)).is_ok()
    }

    fn knew(&self, subject: Row) -> bool {
        let Some(batch) = &self.batch else { return self.knows(subject) };
        let entity = self.map.entities.entity_ref(subject, self.world.engine);
        let find =
            |changes: &[ViewChange]| changes.iter().find(|it| it.subject == entity).map(|it| it.reason);
        match find(batch.disappeared()) {
            Some(reason) => reason != Reason::Map,
            None => {
                self.knows(subject) && find(batch.appeared()).is_none_or(|reason| reason == Reason::Resend)
            }
        }
    }

    fn create_limit(&self) -> u32 {
        self.map.budgets(&self.map.entities.profile(self.row).appearance)[0]
    }

    /// Its parent's create may still be waiting.
    fn has_parent(&self, subject: Row, grounds: Grounds) -> bool {
        match grounds {
            Grounds::CarriedBy(parent) => self.knows(parent) || self.knows(subject),
            _ => true,
        }
    }

    fn limit_on(&self, subject: Row, grounds: Grounds) -> Limit {
        if !self.has_parent(subject, grounds) {
            return Limit::None;
        }
        let creates = self.batch.as_ref().map(|batch| batch.appeared().len());
        if !self.knows(subject) && creates == Some(self.create_limit() as usize) {
            return Limit::Creates;
        }
        let takes_place = match grounds {
            Grounds::Near => true,
            Grounds::CarriedBy(_) => !self.map.families.is_among_first(subject, FREE_CHILDREN),
            Grounds::Exempt => false,
        };
        let is_full = self.map.known.entries(self.row).len() >= view_limit(self.map, self.row) as usize;
        if takes_place && is_full { Limit::Crowd } else { Limit::None }
    }

    pub fn explain(&self, subject: Row) -> Explanation {
        let pair = (self.row, subject);
        let is_known = self.knows(subject);
        let was_live = self.knew(subject);
        let mut listener = Listener::new(self.map, pair, was_live);
        let grounds = self.viewer().sees(subject, was_live, &mut listener);
        let mut explanation = Explanation { verdict: grounds.is_ok(), ..listener.explanation };
        if let Ok(grounds) = grounds {
            if let Grounds::CarriedBy(parent) = grounds {
                let knows = if self.knows(parent) { "knows" } else { "does not know" };
                let detail = format!("the subject is attached, and the client {knows} its parent");
                explanation.overrule(Rule::Parent, self.has_parent(subject, grounds), detail);
            }
            match self.limit_on(subject, grounds) {
                Limit::None => {}
                Limit::Creates => {
                    let detail = format!(
                        "the client got its {} creates in this tick, and the subject ranks after them",
                        self.create_limit()
                    );
                    explanation.overrule(Rule::CreateLimit, false, detail);
                }
                Limit::Crowd => {
                    explanation.note_crowd(
                        is_known,
                        view_limit(self.map, self.row),
                        "the player has a view limit",
                    );
                }
            }
        }
        explanation.note_kept(is_known);
        explanation.note_rest(self.map, pair);
        explanation.settled()
    }

    /// Those that only its view limit keeps from it, and those whose creates wait.
    pub fn left_out(&self) -> [Vec<Row>; 2] {
        let viewer = self.viewer();
        let [mut crowded, mut waiting] = [Vec::new(), Vec::new()];
        for subject in self.map.entities.present() {
            if self.knows(subject) {
                continue;
            }
            let Ok(grounds) = viewer.sees(subject, self.knew(subject), &mut ()) else { continue };
            match self.limit_on(subject, grounds) {
                Limit::None => {}
                Limit::Creates => waiting.push(subject),
                Limit::Crowd => crowded.push(subject),
            }
        }
        [crowded, waiting]
    }
}

fn view_limit(map: &Map, row: Row) -> u32 {
    map.entities.profile(row).appearance.view_limit.map_or(map.usual_view_limit(), or_endless)
}
