// A small online game:  node server.js [--port 8080] [--bots 5]
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { AlertKind, Engine, WorldFile } from "ninegrid";
import { WebSocketServer } from "ws";
import { startBot } from "./bot.js";

const file = new WorldFile(new URL("fort.tmx", import.meta.url));
const engine = new Engine({ tickRate: 20, frames: true });
const { maps: [fort], entities } = file.spawnAll(engine, { viewRadius: 16, viewWalls: true });
const start = file.maps[0].markers.find((marker) => marker.kind === "start")?.at ?? [2, 2];

/** @typedef {{ name: string, health: number, most: number, gold: number, readyAt: number, foe?: number }} Fighter */
/** @typedef {{ socket?: import("ws").WebSocket, secret: string, step: number[], leftAt?: number }} Client */
/** @type {Map<number, Fighter>} */
const fighters = new Map();
/** @type {Map<number, Client>} By their players. */
const clients = new Map();
/** @type {Map<number, { owner: number, gold: number }>} */
const loot = new Map();
/** @type {Set<{ tick: number, run: () => void }>} */
const timers = new Set();
let now = 0;

/** @type {(seconds: number, run: () => void) => void} */
const after = (seconds, run) => void timers.add({ tick: now + 20 * seconds, run });
/** @type {(id: number, message: object) => void} All who see it hear it. */
const say = (id, message) => engine.say(id, JSON.stringify(message));

/** @type {(id: number, fighter: Fighter) => void} All who see it get its name, health and gold. */
function show(id, fighter) {
  const { name, health, most, gold } = fighter;
  fighters.set(id, fighter);
  engine.setData(id, 0, JSON.stringify({ name, health, most, gold }));
}

/** @type {(id: number, spawn: import("ninegrid").Spawn) => void} */
function enlist(id, { kind, properties }) {
  const health = Number(properties.health);
  show(id, { name: kind, health, most: health, gold: Number(properties.gold), readyAt: 0 });
}
for (const spawn of file.spawns) enlist(entities[spawn.tag - 1], spawn);

/** @type {(id: number, by: number) => void} */
function wound(id, by) {
  const victim = fighters.get(id);
  if (!victim) return;
  victim.health -= 1;
  if (victim.health === 0 && clients.has(id)) {
    victim.health = victim.most;
    engine.moveTo(id, start);
  }
  show(id, victim);
  if (victim.health > 0) return;
  const { tag, place } = engine.get(id);
  const bag = engine.spawnObject(fort, place, { hidden: true, triggerRadius: 0.8 });
  engine.force(by, bag, "near");
  loot.set(bag, { owner: by, gold: victim.gold });
  after(30, () => loot.delete(bag) && engine.despawn(bag));
  after(10, () => enlist(file.respawn(engine, tag, fort), file.spawns[tag - 1]));
  fighters.delete(id);
  engine.despawn(id);
}

/** @type {(player: number, isStun: boolean) => void} */
function swing(player, isStun) {
  const hero = fighters.get(player);
  if (!hero || now < hero.readyAt) return;
  hero.readyAt = now + (isStun ? 30 : 8);
  say(player, { swings: true });
  const { place: [x, y], facing } = engine.get(player);
  for (const { id, place } of engine.withinCone(fort, [x, y], facing, 120, 2, { kind: "monster" })) {
    if (!engine.lineOfSight(fort, [x, y], place)) continue;
    engine.provoke(id, player, 1);
    if (isStun) {
      engine.hold(id, 3, true);
      say(id, { stunnedFor: 3 });
    } else {
      wound(id, player);
    }
  }
}

/** @type {(alerts: import("ninegrid").Alerts) => void} */
function react({ count, kind, observer, subject }) {
  for (let row = 0; row < count; row++) {
    const monster = fighters.get(observer[row]);
    const hero = fighters.get(subject[row]);
    const bag = loot.get(observer[row]);
    if (monster && kind[row] === AlertKind.Reached) monster.foe = subject[row];
    if (monster && [AlertKind.OutOfReach, AlertKind.Disengaged].includes(kind[row])) monster.foe = undefined;
    if (monster && kind[row] === AlertKind.Returning) show(observer[row], { ...monster, health: monster.most });
    if (hero && bag?.owner === subject[row] && kind[row] === AlertKind.Entered) {
      show(subject[row], { ...hero, gold: hero.gold + bag.gold });
      loot.delete(observer[row]);
      engine.despawn(observer[row]);
    }
  }
}

function tick() {
  for (const [player, { step: [dx, dy], leftAt }] of clients) {
    const [x, y] = engine.get(player).place;
    // However long a step a client asks for, it gets no further than its speed and the walls allow.
    if (dx || dy) engine.advance(player, [x + dx, y + dy], (Math.atan2(dy, dx) * 180) / Math.PI);
    if (leftAt !== undefined && now > leftAt + 20 * 30) {
      clients.delete(player);
      fighters.delete(player);
      engine.despawn(player);
    }
  }
  for (const [id, monster] of fighters) {
    if (!monster.foe || now < monster.readyAt || engine.get(id).isStunned) continue;
    monster.readyAt = now + 20;
    say(id, { swings: true });
    wound(monster.foe, id);
  }
  for (const timer of timers) if (timer.tick <= now && timers.delete(timer)) timer.run();

  const events = engine.tick();
  now = events.tick;
  engine.eachFrame((frame, _tag, player) => {
    const socket = clients.get(player)?.socket;
    // One that does not keep up can reconnect, and is then sent the world as it stands.
    if (socket && socket.bufferedAmount > 1e6) socket.terminate();
    else socket?.send(frame);
  });
  react(events.alerts);
}

/** @type {(socket: import("ws").WebSocket, secret: string) => void} */
function welcome(socket, secret) {
  let player = [...clients.keys()].find((id) => clients.get(id)?.secret === secret) ?? 0;
  if (player) {
    clients.get(player)?.socket?.close(4000, "you have joined elsewhere");
    engine.resend(player);
  } else {
    player = engine.spawnPlayer(fort, start, { speed: 6, size: 0.4 });
    show(player, { name: `hero ${player % 1000}`, health: 10, most: 10, gold: 0, readyAt: 0 });
  }
  /** @type {Client} */
  const client = { socket, secret, step: [0, 0] };
  clients.set(player, client);
  socket.send(JSON.stringify({ bounds: file.maps[0].bounds, walls: engine.walls(fort) }));
  socket.on("message", (bytes) => {
    const [verb, ...words] = String(bytes).split(" ");
    if (clients.get(player) !== client) return;
    if (verb === "step") client.step = [Number(words[0]), Number(words[1])];
    if (verb === "swing" || verb === "stun") swing(player, verb === "stun");
    if (verb === "say") say(player, { text: words.join(" ") });
  });
  socket.on("error", () => socket.terminate());
  socket.on("close", () => Object.assign(client, { socket: undefined, step: [0, 0], leftAt: now }));
}

const pages = new Map([
  ["/", new URL("index.html", import.meta.url)],
  ["/page.js", new URL("page.js", import.meta.url)],
  ["/client.js", new URL(import.meta.resolve("ninegrid/client"))],
]);
const http = createServer(({ url = "" }, response) => {
  const page = pages.get(url);
  response.writeHead(page ? 200 : 404, { "content-type": url === "/" ? "text/html" : "text/javascript" });
  response.end(page && readFileSync(page));
});
new WebSocketServer({ server: http, maxPayload: 500 }).on("connection", (socket, { url = "" }) => welcome(socket, url));

const { values } = parseArgs({ options: { port: { type: "string", default: "8080" }, bots: { type: "string", default: "0" } } });
http.listen(Number(values.port), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (http.address());
  console.log(`Play at http://127.0.0.1:${port}`);
  for (let bot = 0; bot < Number(values.bots); bot++) startBot(`ws://127.0.0.1:${port}`);
});
setInterval(tick, 1000 / 20);
