//! The frames that every reader must agree on, whole and damaged.

use std::fmt::Write;

use ninegrid_client::{Entity, Event, FrameReader, frame_length};
use proptest::prelude::*;

const FILES: [&str; 2] = ["town", "hills"];

fn read(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../tests/frozen/0.3/frames/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn frames_of(name: &str) -> Vec<Vec<u8>> {
    let stream = read(&format!("{name}.frames"));
    let mut rest = &stream[..];
    let mut frames = Vec::new();
    while let Some(length) = frame_length(rest).unwrap() {
        frames.push(rest.split_off(..length as usize).unwrap().to_vec());
    }
    frames
}

/// In 1024ths, which every language prints alike.
fn fixed(number: f64) -> i64 {
    (number * 1024.0 + 0.5).floor() as i64
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn describe(entity: &Entity, tick: f64) -> String {
    let mut line = format!("{} on {}", entity.id(), entity.parent().map_or(-1, i64::from));
    for time in [tick - 1.5, tick - 0.25, tick + 1.0] {
        let [x, y, z] = entity.place_at(time).map(fixed);
        write!(line, " | {x} {y} {z} {}", fixed(entity.facing_at(time))).unwrap();
    }
    if let Some(leg) = entity.leg(tick) {
        write!(line, " | to {} at {}", fixed(leg.to[0]), fixed(leg.arrives)).unwrap();
    }
    if entity.teleported() == Some(tick) {
        line += " | jumped";
    }
    line
}

fn transcript(frames: &[Vec<u8>]) -> String {
    let mut reader = FrameReader::new();
    let mut text = String::new();
    for (number, frame) in frames.iter().enumerate() {
        let now = number as f64 / 16.0;
        let tell = |event: Event| {
            text += &match event {
                Event::Create(it) => {
                    let data = Vec::from_iter((0..8).map(|slot| hex(it.data(slot)))).join(",");
                    format!("create {} {} {data}\n", it.id(), format!("{:?}", it.kind()).to_lowercase())
                }
                Event::Delete(it) => format!("delete {}\n", it.id()),
                Event::Data(it, slot) => format!("data {} {slot} ({})\n", it.id(), hex(it.data(slot))),
                Event::Message(it, bytes) => format!("message {} ({})\n", it.id(), hex(bytes)),
                _ => unreachable!(),
            }
        };
        reader.read(frame, now, tell).unwrap();
        let player = reader.player().map_or(-1, |it| i64::from(it.id()));
        writeln!(text, "tick {} as {player} at {}", reader.tick(), fixed(reader.time(now))).unwrap();
        for entity in reader.entities() {
            writeln!(text, "{}", describe(entity, reader.tick() as f64)).unwrap();
        }
    }
    text
}

#[test]
fn the_frozen_frames_read_as_they_did() {
    for name in FILES {
        assert_eq!(transcript(&frames_of(name)), String::from_utf8(read(&format!("{name}.txt"))).unwrap());
    }
}

#[test]
fn a_frame_that_is_cut_repeated_or_out_of_turn_is_refused() {
    let frames = frames_of("town");
    let mut reader = FrameReader::new();
    let refusal = reader.read(&frames[1], 0.0, |_| {}).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "the frame is refused at byte 0: it does not follow the frame before it; a new reader needs a resend"
    );
    for frame in &frames {
        for end in 0..frame.len() {
            assert!(reader.read(&frame[..end], 0.0, |_| panic!("it told of a part")).is_err());
        }
        reader.read(frame, 0.0, |_| {}).unwrap();
    }
    assert!(reader.read(&frames[frames.len() - 1], 0.0, |_| {}).is_err());
    assert!(frame_length(&[2, 0]).is_err());
    assert_eq!(frame_length(&[1, 0x80]), Ok(None));
}

/// A place in a frame, and what is put there: nothing, or some bytes.
fn damage() -> impl Strategy<Value = Vec<(prop::sample::Index, bool, Vec<u8>)>> {
    let byte = prop_oneof![any::<u8>(), 0..16u8, Just(0xFF)];
    prop::collection::vec(
        (any::<prop::sample::Index>(), any::<bool>(), prop::collection::vec(byte, 0..8)),
        1..4,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..ProptestConfig::default() })]

    /// The length is mended, or nearly all damage would end there.
    #[test]
    fn no_damage_makes_it_panic_and_a_refusal_changes_nothing(file in 0..2usize, which: prop::sample::Index, damage in damage()) {
        let mut frames = frames_of(FILES[file]);
        let which = which.index(frames.len());
        let start = if frames[which][1] < 0x80 { 2 } else { 3 };
        let mut body = frames[which].split_off(start);
        for (at, replaces, bytes) in damage {
            let at = at.index(body.len() + 1);
            body.splice(at..body.len().min(at + usize::from(replaces)), bytes);
        }
        frames[which] = [&[1, body.len() as u8 | 0x80, (body.len() >> 7) as u8][..], &body].concat();

        let mut reader = FrameReader::new();
        for frame in &frames[..which] {
            reader.read(frame, 0.0, |_| {}).unwrap();
        }
        let before = format!("{reader:?}");
        if reader.read(&frames[which], 0.0, |_| {}).is_err() {
            prop_assert_eq!(format!("{reader:?}"), before);
        }
        for frame in &frames[which + 1..] {
            _ = reader.read(frame, 0.0, |_| {});
        }
        for entity in reader.entities() {
            prop_assert!(entity.place_at(reader.time(0.0)).iter().all(|along| along.is_finite()));
        }
    }
}
