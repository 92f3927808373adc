/** @file A small online game:  node server.js [--port 8080] [--bots 5] */
import { AlertKind, Engine, WorldFile } from "ninegrid";
import { listen, send } from "./net.js";

const file = new WorldFile(new URL("fort.tmx", import.meta.url));
const engine = new Engine({ tickRate: 20, frames: true });
const { maps: [fort], entities } = file.spawnAll(engine, { viewRadius: 16, viewWalls: true });
const start = file.maps[0].markers.find((marker) => marker.kind === "start")?.at ?? [2, 2];

/** @typedef {{ name: string, health: number, most: number, gold: number, readyAt: number, foe?: number, secret?: string }} Fighter */
/** @type {Map<number, Fighter>} */
const fighters = new Map();
/** @type {Map<string, { player: number, step: number[], leavesAt: number }>} By their secrets. */
const clients = new Map();
/** @type {Map<number, { owner: number, gold: number, rotsAt: number }>} */
const loot = new Map();
/** @type {Map<number, number>} By tag, the tick in which a monster comes back. */
const graves = new Map();
let now = 0;

/** @type {(id: number, fighter: Fighter) => void} */
function show(id, fighter) {
  const { name, health, most, gold } = fighter;
  fighters.set(id, fighter);
  engine.setData(id, 0, JSON.stringify({ name, health, most, gold }));
}

/** @type {(id: number) => void} */
function enlist(id) {
  const { kind = "", properties = {} } = file.spawnOf(engine.get(id).tag) ?? {};
  const health = Number(properties.health);
  show(id, { name: kind, health, most: health, gold: Number(properties.gold), readyAt: 0 });
}

/** @type {(secret: string) => void} */
function join(secret) {
  let player = clients.get(secret)?.player;
  if (player) {
    engine.resend(player);
  } else {
    player = engine.spawnPlayer(fort, start, { speed: 6, size: 0.4 });
    show(player, { name: `hero ${player % 1000}`, health: 10, most: 10, gold: 0, readyAt: 0, secret });
  }
  clients.set(secret, { player, step: [0, 0], leavesAt: Infinity });
  send(secret, JSON.stringify({ bounds: file.maps[0].bounds, walls: engine.walls(fort) }));
}

/** @type {(secret: string, line: string) => void} */
function obey(secret, line) {
  const client = clients.get(secret);
  const [verb, ...words] = line.split(" ");
  if (!client) return;
  if (verb === "step") client.step = [Number(words[0]), Number(words[1])];
  if (verb === "swing" || verb === "stun") swing(client.player, verb === "stun");
  if (verb === "say") engine.say(client.player, JSON.stringify({ text: words.join(" ") }));
}

/** @type {(secret: string) => void} */
function leave(secret) {
  const client = clients.get(secret);
  if (client) clients.set(secret, { ...client, step: [0, 0], leavesAt: now + 600 });
}

function movePlayers() {
  for (const [secret, { player, step: [dx, dy], leavesAt }] of clients) {
    const [x, y] = engine.get(player).place;
    if (dx || dy) engine.advance(player, [x + dx, y + dy], (Math.atan2(dy, dx) * 180) / Math.PI);
    if (now < leavesAt) continue;
    clients.delete(secret);
    fighters.delete(player);
    engine.despawn(player);
  }
}

/** @type {(player: number, isStun: boolean) => void} */
function swing(player, isStun) {
  const hero = fighters.get(player);
  if (!hero || now < hero.readyAt) return;
  hero.readyAt = now + (isStun ? 30 : 8);
  engine.say(player, '{"swings":true}');
  const { place: [x, y], facing } = engine.get(player);
  for (const { id, place } of engine.withinCone(fort, [x, y], facing, 120, 2, { kind: "monster" })) {
    if (!engine.lineOfSight(fort, [x, y], place)) continue;
    engine.provoke(id, player, 1);
    if (isStun) {
      engine.hold(id, 3, true);
      engine.say(id, '{"stunnedFor":3}');
    } else {
      wound(id, player);
    }
  }
}

function strikeBack() {
  for (const [id, monster] of fighters) {
    if (!monster.foe || now < monster.readyAt || engine.get(id).isStunned) continue;
    monster.readyAt = now + 20;
    engine.say(id, '{"swings":true}');
    wound(monster.foe, id);
  }
}

/** @type {(id: number, by: number) => void} */
function wound(id, by) {
  const victim = fighters.get(id);
  if (!victim) return;
  victim.health -= 1;
  if (victim.health === 0 && victim.secret) {
    victim.health = victim.most;
    engine.moveTo(id, start);
  }
  show(id, victim);
  if (victim.health > 0) return;
  const { tag, place } = engine.get(id);
  const bag = engine.spawnObject(fort, place, { hidden: true, triggerRadius: 0.8 });
  engine.force(by, bag, "near");
  loot.set(bag, { owner: by, gold: victim.gold, rotsAt: now + 600 });
  graves.set(tag, now + 200);
  fighters.delete(id);
  engine.despawn(id);
}

/** @type {(kind: AlertKind, observer: number, subject: number) => void} */
function react(kind, observer, subject) {
  const [monster, hero, bag] = [fighters.get(observer), fighters.get(subject), loot.get(observer)];
  if (monster && kind === AlertKind.Reached) monster.foe = subject;
  if (monster && (kind === AlertKind.OutOfReach || kind === AlertKind.Disengaged)) monster.foe = undefined;
  if (monster && kind === AlertKind.Returning) show(observer, { ...monster, health: monster.most });
  if (hero && bag?.owner === subject && kind === AlertKind.Entered) {
    show(subject, { ...hero, gold: hero.gold + bag.gold });
    bag.rotsAt = now;
  }
}

function tick() {
  movePlayers();
  strikeBack();
  for (const [bag, { rotsAt }] of loot) if (now >= rotsAt && loot.delete(bag)) engine.despawn(bag);
  for (const [tag, due] of graves) if (now >= due && graves.delete(tag)) enlist(file.respawn(engine, tag, fort));

  const { tick, alerts } = engine.tick();
  now = tick;
  engine.eachFrame((frame, _tag, player) => send(fighters.get(player)?.secret ?? "", frame));
  for (let row = 0; row < alerts.count; row++) react(alerts.kind[row], alerts.observer[row], alerts.subject[row]);
}

for (const monster of entities) enlist(monster);
listen({ join, obey, leave });
setInterval(tick, 50);
