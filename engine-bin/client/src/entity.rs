//! One entity as a client knows it: where it was told to be, and the way along which it is drawn.

use std::collections::VecDeque;

use crate::parse::{Kind, Map, Place, SLOTS};

/// The rest of the straight line that an entity walks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// Where it ends, as far as the client is told.
    pub to: [f64; 3],
    /// When, in ticks.
    pub arrives: f64,
    /// Whether it crosses an off-mesh link: a jump, a ladder.
    pub is_link: bool,
}

/// An even motion. Its places are in multiples of the precision, with the height last.
#[derive(Clone, Copy, Debug, Default)]
struct Stretch {
    times: [f64; 2],
    places: [[f64; 3]; 2],
    facings: [f64; 2],
}

impl Stretch {
    fn share(&self, time: f64) -> f64 {
        let [starts, ends] = self.times;
        if time >= ends {
            1.0
        } else if time > starts {
            (time - starts) / (ends - starts)
        } else {
            0.0
        }
    }

    fn place(&self, time: f64) -> [f64; 3] {
        let [from, to] = self.places;
        [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * self.share(time))
    }

    fn facing(&self, time: f64) -> f64 {
        let [from, to] = self.facings;
        wrapped(from + wrapped(to - from) * self.share(time))
    }
}

fn wrapped(degrees: f64) -> f64 {
    degrees - 360.0 * ((degrees + 180.0) / 360.0).floor()
}

/// An entity that the client knows. Places are in the server's order, and facings from -180 to 180 degrees.
#[derive(Clone, Debug)]
pub struct Entity {
    id: u32,
    kind: Kind,
    pub(crate) parent: Option<u32>,
    pub(crate) was_parent: bool,
    pub(crate) data: [Box<[u8]>; SLOTS],
    precision: f64,
    is_y_up: bool,
    /// From the latest record on.
    told: Stretch,
    is_link: bool,
    teleported: Option<f64>,
    /// The last second's, oldest first. Each holds until the next starts.
    drawn: VecDeque<Stretch>,
}

impl Entity {
    pub(crate) fn new(id: u32, kind: Kind, map: &Map, tick: f64, place: &Place) -> Self {
        let mut entity = Self {
            id,
            kind,
            parent: None,
            was_parent: false,
            data: Default::default(),
            precision: map.precision,
            is_y_up: map.is_y_up,
            told: Stretch::default(),
            is_link: false,
            teleported: None,
            drawn: VecDeque::new(),
        };
        entity.tell(tick, place);
        entity.drawn.push_back(entity.told);
        entity
    }

    fn tell(&mut self, tick: f64, place: &Place) {
        let before = self.told.place(tick - 1.0);
        let mut at = place.at;
        if !place.is_whole {
            for axis in 0..if place.has_height { 3 } else { 2 } {
                let near = before[axis].floor() as i64;
                at[axis] = near.saturating_add(i64::from(at[axis].wrapping_sub(near) as i16));
            }
        }
        let from = at.map(|along| along as f64);
        let (way, ticks) = place.leg.unwrap_or_default();
        let to = [0, 1, 2].map(|axis| from[axis] + way[axis] as f64);
        self.told = Stretch { times: [tick, tick + ticks], places: [from, to], facings: [place.facing; 2] };
        self.is_link = place.is_link;
    }

    /// `period` says how many ticks apart the updates of one at some place may be.
    pub(crate) fn move_to(&mut self, tick: f64, place: &Place, map: &Map, period: impl Fn([f64; 3]) -> f64) {
        let [told_in, stands_from] = self.told.times;
        self.tell(tick, place);
        let [at, _] = self.told.places;
        if place.is_teleport {
            self.teleported = Some(tick);
        } else {
            // It glides for as long as its next update should take. Legs are never late.
            let walks = place.leg.is_some() || stands_from > told_in;
            let ticks = if walks { 1.0 } else { period(at).min(tick - told_in) };
            let starts = tick - 1.0;
            let drawn = self.stretch(starts);
            self.drawn.push_back(Stretch {
                times: [starts, starts + ticks],
                places: [drawn.place(starts), at],
                facings: [drawn.facing(starts), place.facing],
            });
        }
        if place.is_teleport || place.leg.is_some() {
            self.drawn.push_back(self.told);
        }
        while self.drawn.get(1).is_some_and(|next| next.times[0] < tick - map.tick_rate.max(4.0)) {
            self.drawn.pop_front();
        }
    }

    pub(crate) fn cell(&self, tick: f64) -> [f64; 3] {
        self.told.place(tick)
    }

    fn stretch(&self, time: f64) -> &Stretch {
        self.drawn.iter().rfind(|it| it.times[0] <= time).unwrap_or(&self.drawn[0])
    }

    fn in_units(&self, cell: [f64; 3]) -> [f64; 3] {
        let [x, y, z] = cell.map(|along| along * self.precision);
        if self.is_y_up { [x, z, y] } else { [x, y, z] }
    }

    /// The number by which the server's `known_as` finds it. Another may have it once this one is deleted.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Player, monster or object.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The id of what carries it, if the client knows that.
    pub fn parent(&self) -> Option<u32> {
        self.parent
    }

    /// The bytes in one of its slots, from 0 to 7.
    pub fn data(&self, slot: u8) -> &[u8] {
        self.data.get(usize::from(slot)).map_or(&[], |bytes| bytes)
    }

    /// Where to draw it at a [time](crate::FrameReader::time), up to a second ago.
    pub fn place_at(&self, time: f64) -> [f64; 3] {
        self.in_units(self.stretch(time).place(time))
    }

    /// Which way to draw it facing.
    pub fn facing_at(&self, time: f64) -> f64 {
        self.stretch(time).facing(time)
    }

    /// Where it is by its latest news, at a time from then on. Nothing is smoothed.
    pub fn told_place(&self, time: f64) -> [f64; 3] {
        self.in_units(self.told.place(time))
    }

    /// Its facing by its latest news.
    pub fn told_facing(&self) -> f64 {
        self.told.facings[1]
    }

    /// The leg that it is on at a time, by its latest news.
    pub fn leg(&self, time: f64) -> Option<Leg> {
        let Stretch { times: [starts, arrives], places: [_, to], .. } = self.told;
        (arrives > time.max(starts)).then(|| Leg { to: self.in_units(to), arrives, is_link: self.is_link })
    }

    /// The tick that told of its latest teleport.
    pub fn teleported(&self) -> Option<f64> {
        self.teleported
    }
}
