//! Fingerprints of a stream of events.

use ninegrid::{AlertKind, Tick};

/// The four sorts of event that every implementation of a workload produces.
#[derive(Clone, Copy)]
pub enum Change {
    Lost,
    Spotted,
    Disappear,
    Appear,
}

/// Does not depend on the order within a tick, so that different implementations can be compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checksum {
    pub events: u64,
    pub sum: u64,
}

fn mix(value: u64) -> u64 {
    let product = u128::from(value) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

impl Checksum {
    #[inline]
    pub fn add(&mut self, change: Change, observer: u64, subject: u64) {
        self.events += 1;
        self.sum = self.sum.wrapping_add(mix(observer << 32 | subject << 2 | change as u64));
    }

    #[inline]
    pub fn add_update(&mut self, viewer: u64, subject: u64, [x, y]: [f32; 2]) {
        self.sum = self.sum.wrapping_add(mix(
            (viewer << 32 | subject) ^ u64::from(x.to_bits() ^ y.to_bits().rotate_left(9))
        ));
    }

    pub fn end_tick(&mut self) {
        self.sum = mix(self.sum);
    }

    pub fn read(&mut self, tick: &Tick) {
        for alert in tick.alerts() {
            let change = if alert.kind() == AlertKind::Spotted { Change::Spotted } else { Change::Lost };
            self.add(change, alert.observer().tag(), alert.subject().map_or(0, |subject| subject.tag()));
        }
        for batch in tick.views() {
            let viewer = batch.viewer().tag();
            for change in batch.disappeared() {
                self.add(Change::Disappear, viewer, change.subject().tag());
            }
            for create in batch.creates() {
                // A server sends the place too.
                std::hint::black_box(create.position);
                self.add(Change::Appear, viewer, create.subject.tag());
            }
        }
        tick.updates().into_iter().flatten().for_each(|batch| {
            let viewer = batch.viewer().tag();
            batch.moves().for_each(|update| self.add_update(viewer, update.subject.tag(), update.position));
        });
        self.end_tick();
    }
}

/// Depends on every field of every event, on every frame, and on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventHash {
    pub events: u64,
    pub hash: u64,
}

impl EventHash {
    pub fn read(&mut self, tick: &Tick) {
        for event in crate::output::events(tick) {
            self.events += 1;
            let words = event
                .name
                .bytes()
                .chain(event.reason.unwrap_or_default().bytes())
                .fold(0, |sum: u64, byte| sum.rotate_left(7) ^ u64::from(byte));
            let pose = event
                .pose
                .into_iter()
                .flatten()
                .fold(0, |sum: u64, it| sum.rotate_left(13) ^ u64::from(it.to_bits()));
            for value in [tick.number(), words, pose, event.observer, event.subject.unwrap_or(u64::MAX)] {
                self.add(value);
            }
        }
        for frame in tick.frames().into_iter().flatten() {
            self.add(frame.viewer.tag());
            self.add(crc32fast::hash(frame.bytes).into());
        }
    }

    fn add(&mut self, value: u64) {
        self.hash = mix(self.hash ^ value).wrapping_add(1);
    }
}
