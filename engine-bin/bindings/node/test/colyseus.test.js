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
  bob.send("move", [30, 20]);
  await Promise.all([ada, bob].map((room) => has(room, "player 20,20", "player 30,20")));

  bob.send("move", [180, 200]);
  await has(ada, "player 20,20");
  await has(bob, "player 180,200", "monster 200,200");

  const spotted = hears(bob, "spotted");
  bob.send("move", [195, 200]);
  assert.equal(await spotted, 1);
  await has(bob, "player 195,200", "monster 196,200");

  ada.send("move", [175, 200]);
  await has(ada, "player 175,200", "player 195,200", "monster 196,200");
  await bob.leave();
  await has(ada, "player 175,200", "monster 200,200");

  const refused = hears(ada, "refused");
  ada.send("move", [-5, 0]);
  assert.match(String(await refused), /outside|off/);
  await ada.leave();
});
