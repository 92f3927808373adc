import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { Server } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Camp } from "../examples/colyseus-room.js";

/** @typedef {import("@colyseus/sdk").Room} Room */

/**
 * Waits until the client has exactly these things.
 * @param {Room} room
 * @param {...string} wanted
 */
const has = (room, ...wanted) =>
  new Promise((done) => {
    const look = () => {
      const things = [...(room.state?.things?.values() ?? [])].map(({ kind, x, y }) => `${kind} ${x},${y}`);
      if (String(things.sort()) === String(wanted.sort())) done(undefined);
    };
    room.onStateChange(look);
    look();
  });

/** @type {(room: Room, type: string) => Promise<unknown>} */
const hears = (room, type) => new Promise((done) => room.onMessage(type, done));

test("real clients are sent what their players see, and no more", { timeout: 60_000 }, async (t) => {
  const http = createServer();
  const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false, gracefullyShutdown: false });
  server.define("camp", Camp);
  await server.listen(0, "127.0.0.1");
  t.after(() => server.gracefullyShutdown(false));
  const { port } = /** @type {import("node:net").AddressInfo} */ (http.address());
  const join = () => new Client(`http://127.0.0.1:${port}`).joinOrCreate("camp");

  const [ada, bob] = [await join(), await join()];
  /** @type {(room: Room, to: number[], ...wanted: string[]) => Promise<void>} */
  const run = async (room, to, ...wanted) => {
    const steps = setInterval(() => room.send("move", to), 20);
    await has(room, ...wanted);
    clearInterval(steps);
  };
  await run(bob, [10, 10], "player 5,10", "player 10,10");
  await has(ada, "player 5,10", "player 10,10");

  await run(bob, [30, 10], "player 30,10", "monster 40,10");
  await has(ada, "player 5,10");

  const spotted = hears(bob, "spotted");
  await run(bob, [35, 10], "player 35,10", "monster 36,10");
  assert.equal(await spotted, 1);

  await run(ada, [29, 10], "player 29,10", "player 35,10", "monster 36,10");
  await bob.leave();
  await has(ada, "player 29,10", "monster 40,10");

  const refused = hears(ada, "refused");
  ada.send("move", "anywhere");
  assert.match(String(await refused), /takes an array/);
  await ada.leave();
});
