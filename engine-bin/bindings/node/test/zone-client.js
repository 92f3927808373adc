// Plays on the C++ example's server, as a client that always claims to be where it wants to go.
//   node zone-client.js SERVER WORLD
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { FrameReader, frameLength } from "ninegrid/client";

const server = spawn(process.argv[2], [process.argv[3], "0"], { stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => server.kill());
server.on("exit", (status) => assert.fail(`the server ended with ${status}`));
setTimeout(() => assert.fail("no monster was killed"), 120_000);
const [listening] = await once(createInterface({ input: server.stdout }), "line");
const socket = connect(Number(listening.split(" ").at(-1)), "127.0.0.1");

/** @type {(entity: import("ninegrid/client").Entity) => string} */
const nameOf = (entity) => new TextDecoder().decode(entity.data[0]);
let wounds = 0;
const world = new FrameReader({
  onData(entity, slot) {
    wounds += Number(entity === world.player && slot === 1 && entity.data[1][0] < 3);
  },
  onDelete(entity) {
    assert.deepEqual([nameOf(entity).split("-")[0], entity.data[1][0], wounds > 0], ["watchman", 0, true]);
    console.log("the zone server's watchman fought, and fell");
    process.exit(0);
  },
});

let unread = Buffer.alloc(0);
let before = { x: 12, y: 36, tick: 0 };
for await (const bytes of socket) {
  unread = Buffer.concat([unread, bytes]);
  for (let size; (size = frameLength(unread)) !== null && size <= unread.length; unread = unread.subarray(size)) {
    world.read(unread.subarray(0, size));
  }
  if (!world.player) continue;
  const [x, y, z] = world.player.toldPlace(world.tick);
  const hasDied = x === 12 && y === 36;
  assert.ok(hasDied || Math.hypot(x - before.x, y - before.y) <= 7.1 + 0.35 * (world.tick - before.tick), "too fast");
  assert.ok(z < 4.5, "off the floor");
  before = { x, y, tick: world.tick };

  // Through the gate, and then at the nearest.
  const places = [...world.entities.values()].filter((it) => nameOf(it).startsWith("watchman")).map((it) => it.toldPlace(world.tick));
  const [foe] = places.sort((a, b) => Math.hypot(a[0] - x, a[1] - y) - Math.hypot(b[0] - x, b[1] - y));
  const isNear = Math.hypot(foe[0] - x, foe[1] - y) < 1.5;
  const goal = isNear ? [x, y] : y > 25 ? [12, 20] : foe;
  socket.write(`${goal[0]} ${goal[1]} ${(Math.atan2(foe[1] - y, foe[0] - x) * 180) / Math.PI}\n${isNear ? "swing\n" : ""}`);
}
