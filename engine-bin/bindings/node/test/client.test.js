import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Engine } from "ninegrid";
import { DamagedFrame, FrameReader, frameLength } from "ninegrid/client";

const read = (/** @type {string} */ name) => readFileSync(new URL(`../../../tests/frozen/0.3/frames/${name}`, import.meta.url));
const fixed = (/** @type {number} */ number) => Math.floor(number * 1024 + 0.5);
const hex = (/** @type {Uint8Array} */ bytes) => Buffer.from(bytes).toString("hex");
const text = (/** @type {Uint8Array} */ bytes) => Buffer.from(bytes).toString();

/** @param {string} name */
function framesOf(name) {
  const frames = [];
  let rest = read(`${name}.frames`);
  for (let length; (length = frameLength(rest)) !== null; rest = rest.subarray(length)) frames.push(rest.subarray(0, length));
  return frames;
}

/** @type {(entity: import("ninegrid/client").Entity, tick: number) => string} */
function describe(entity, tick) {
  const parts = [`${entity.id} on ${entity.parent?.id ?? -1}`];
  for (const time of [tick - 1.5, tick - 0.25, tick + 1]) parts.push([...entity.placeAt(time), entity.facingAt(time)].map(fixed).join(" "));
  const leg = entity.leg(tick);
  if (leg) parts.push(`to ${fixed(leg.to[0])} at ${fixed(leg.arrives)}`);
  if (entity.teleported === tick) parts.push("jumped");
  return parts.join(" | ");
}

test("the frozen frames read as they do in the other languages", () => {
  for (const name of ["town", "hills"]) {
    /** @type {string[]} */
    const lines = [];
    const reader = new FrameReader({
      onCreate: ({ id, kind, data }) => lines.push(`create ${id} ${kind} ${data.map(hex)}`),
      onDelete: ({ id }) => lines.push(`delete ${id}`),
      onData: ({ id, data }, slot) => lines.push(`data ${id} ${slot} (${hex(data[slot])})`),
      onMessage: ({ id }, bytes) => lines.push(`message ${id} (${hex(bytes)})`),
    });
    framesOf(name).forEach((frame, number) => {
      reader.read(frame, number / 16);
      lines.push(`tick ${reader.tick} as ${reader.player?.id ?? -1} at ${fixed(reader.time(number / 16))}`);
      for (const entity of [...reader.entities.values()].sort((a, b) => a.id - b.id)) lines.push(describe(entity, reader.tick));
    });
    assert.deepEqual(lines, text(read(`${name}.txt`)).trimEnd().split("\n"));
  }
});

test("a damaged frame is refused, and the next is read as if it had not come", () => {
  const frames = framesOf("town");
  const [reader, undisturbed] = [new FrameReader(), new FrameReader()];
  assert.throws(() => reader.read(frames[1]), /refused at byte 0: it does not follow/);
  assert.throws(() => reader.read(/** @type {any} */ ("text")), TypeError);
  for (const frame of frames.slice(0, 30)) {
    assert.throws(() => reader.read(frame.subarray(0, -1)), DamagedFrame);
    // It ends with a step of one that nobody knows.
    if (frame[1] < 120) assert.throws(() => reader.read(Uint8Array.of(1, frame[1] + 6, ...frame.subarray(2), 120, 0, 0, 0, 0, 0)), DamagedFrame);
    for (const each of [reader, undisturbed]) each.read(frame, 0);
  }
  const [ours, theirs] = [reader, undisturbed].map(({ entities, tick }) => [...entities.values()].map((it) => describe(it, tick)));
  assert.deepEqual(ours, theirs);
});

test("frames carry data and messages, and may be kept", () => {
  const engine = new Engine({ frames: true });
  const map = engine.addMap({ size: [99, 99] });
  const [ada, rat] = [engine.spawnPlayer(map, [1, 1], { tag: 7 }), engine.spawnMonster(map, [5, 1])];
  /** @type {Uint8Array[]} */
  const kept = [];
  for (const command of [() => engine.setData(rat, 2, Uint8Array.of(9)), () => engine.say(rat, "éek"), () => {}]) {
    command();
    engine.tick();
    engine.eachFrame((frame, tag, player) => assert.deepEqual([tag, player, kept.push(frame) > 0], [7, ada, true]));
  }
  /** @type {string[]} */
  const heard = [];
  const reader = new FrameReader({ onMessage: (speaker, bytes) => heard.push(`${speaker.kind} ${speaker.data[2]} ${text(bytes)}`) });
  for (const frame of kept) reader.read(frame);
  assert.deepEqual([heard, kept.length, [...engine.dataOf(rat, 2)]], [["monster 9 éek"], 2, [9]]);
  assert.deepEqual([engine.knownAs(ada, engine.frameId(rat))?.id, engine.knownAs(ada, 5)], [rat, null]);
  assert.throws(() => engine.setData(rat, 8, "x"), { code: "invalid_value" });
  assert.throws(() => engine.say(rat, /** @type {any} */ (7)), /bytes takes a Uint8Array or a string, not 7/);

  const { bytes } = engine.tick().frames;
  engine.moveTo(ada, [2, 1]);
  const { frames } = engine.tick();
  assert.ok(frames.bytes === bytes && frames.clients === 1 && frameLength(bytes) === frames.start[1]);
});
