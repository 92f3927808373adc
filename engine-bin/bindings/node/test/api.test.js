import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { AlertKind, Engine, Ground, Reason } from "ninegrid";

/** @param {import("ninegrid").EngineSettings} [settings] */
function camp(settings) {
  const engine = new Engine({ verify: true, ...settings });
  const map = engine.addMap({ size: [200, 200], viewRadius: 30 });
  const guard = engine.spawnMonster(map, [100, 60], { tag: 7, memory: 0 });
  return { engine, map, guard, scout: engine.spawnPlayer(map, [95, 60], { tag: 2 ** 53 - 1 }) };
}

/** @param {import("ninegrid").Events} events */
const told = ({ alerts }) =>
  Array.from({ length: alerts.count }, (_, row) => `${AlertKind[alerts.kind[row]]} ${Reason[alerts.reason[row]]}`);

/** @param {{ id: number }[]} entities */
const ids = (entities) => entities.map(({ id }) => id).sort();

test("a tick has alerts, creates, updates and deletes", () => {
  const { engine, guard, scout } = camp({ updates: true });
  const events = engine.tick();
  const { alerts, creates, updates, deletes } = events;
  assert.deepEqual(told(events), ["Spotted Sight"]);
  assert.deepEqual([alerts.observer[0], alerts.observerTag[0], alerts.subject[0], alerts.subjectTag[0]], [guard, 7, scout, 2 ** 53 - 1]);
  assert.deepEqual([creates.clients, creates.viewer[0], creates.start[0], creates.start[1], creates.subject[0]], [1, scout, 0, 1, guard]);
  assert.deepEqual([...creates.place.subarray(0, 3)], [100, 60, 0]);

  engine.moveMany({ ids: Float64Array.of(guard, 0), places: Float32Array.of(101, 61, 2, 0, 0, 0), facings: Float32Array.of(90, 0), count: 1 });
  assert.equal(engine.tick(), events);
  assert.deepEqual([creates.count, updates.count, ...updates.place.subarray(0, 3), updates.facing[0]], [0, 1, 101, 61, 2, 90]);

  engine.despawn(guard);
  assert.deepEqual(told(engine.tick()), ["Lost Despawn"]);
  assert.deepEqual([events.tick, deletes.subjectTag[0], deletes.reason[0], engine.stats()?.counters.players], [3, 7, Reason.Despawn, 1]);
});

test("a column that was transferred away is made anew", () => {
  const { engine, scout, guard } = camp();
  const { subject } = engine.tick().creates;
  structuredClone(subject, { transfer: [/** @type {ArrayBuffer} */ (subject.buffer)] });
  engine.resend(scout);
  assert.equal(engine.tick().creates.subject[0], guard);
});

test("bad input throws, and changes nothing", () => {
  const { engine, map, guard, scout } = camp();
  const gone = engine.spawnObject(map, [1, 1]);
  engine.despawn(gone);
  engine.tick();
  assert.notEqual(engine.spawnObject(map, [1, 1]), gone);
  const [before, loose] = [engine.save(), /** @type {any} */ (engine)];
  /** @type {[() => unknown, string, RegExp][]} */
  const cases = [
    [() => engine.moveTo(scout, [-1, 0]), "off_map", /-1/],
    [() => engine.moveTo(scout, [NaN, 0]), "invalid_value", /NaN/],
    [() => engine.despawn(gone), "unknown_entity", /removed/],
    [() => engine.despawn(map), "unknown_entity", /not in the world/],
    [() => engine.despawn(1.5), "invalid_value", /1.5 is not an id/],
    [() => engine.removeMap(guard), "unknown_map", /map/],
    [() => engine.removeMap(map), "not_now", /player/],
    [() => engine.set(scout, { radius: 3 }), "wrong_kind", /radius/],
    [() => loose.set(guard, { near_radius: 3 }), "invalid_value", /nearRadius/],
    [() => loose.set(guard, { chase: "yes" }), "invalid_value", /chase/],
    [() => engine.set(guard, { level: 1.5 }), "invalid_value", /level/],
    [() => engine.spawnPlayer(map, [1, 1], { tag: 2 ** 53 }), "invalid_value", /tag/],
    [() => loose.moveTo(scout, [1]), "InvalidArg", /2 or 3/],
    [() => loose.force(scout, guard, "close"), "invalid_value", /"far"/],
    [() => engine.addMap({}), "invalid_value", /size/],
    [() => engine.saveRecording(), "not_enabled", /record/],
    [() => engine.moveMany({ ids: Float64Array.of(scout, gone), places: Float32Array.of(5, 5, 5, 5) }), "unknown_entity", /move 1/],
    [() => engine.moveMany({ ids: Float64Array.of(scout), places: new Float32Array(4) }), "invalid_value", /2 or 3 places/],
    [() => loose.moveMany({ ids: [scout], places: new Float32Array(2) }), "invalid_value", /Float64Array/],
    [() => engine.putMap(Uint8Array.of(1, 2, 3)), "bad_save", /save/],
    [() => new Engine({ threads: 65 }), "invalid_value", /threads/],
    [() => Ground.level({ obj: Buffer.from("v 0 0 0") }), "invalid_value", /triangle/],
    [() => loose.addMap({ size: [5, 5], ground: engine }), "invalid_value", /ground/],
  ];
  for (const [call, code, message] of cases) assert.throws(call, { code, message });
  assert.deepEqual(engine.save(), before);

  const refusals = engine.moveEach({ ids: Float64Array.of(0, scout), places: Float32Array.of(5, 5, 6, 6) });
  assert.deepEqual([refusals.map(({ index, code }) => [index, code]), engine.get(scout).place], [[[0, "unknown_entity"]], [6, 6, 0]]);
  engine.close();
  assert.throws(() => engine.tick(), { code: "stopped" });
});

test("an error has JavaScript's names and numbers, and a wrong type names its argument", () => {
  const { engine, map, guard, scout } = camp();
  const loose = /** @type {any} */ (engine);
  const gone = engine.spawnObject(map, [1, 1]);
  const cave = engine.addMap({ size: [9, 9] });
  engine.despawn(gone);
  engine.removeMap(cave);
  engine.set(guard, { askHost: true });
  /** @type {[() => unknown, string][]} */
  const cases = [
    [() => engine.detach(gone), `entity ${gone} is not in the world`],
    [() => engine.floor(cave, [1, 1]), `map ${cave} is not in the world`],
    [() => engine.explain(guard, scout), `entity ${guard} has come since`],
    [() => engine.moveMany({ ids: Float64Array.of(0.5), places: new Float32Array(2) }), "move 0: an invalid id"],
    [() => engine.tick(), "a monster has askHost, and there is nobody to ask; use tick(isClear), or"],
    [() => engine.set(guard, { nearRadius: -1 }), "nearRadius must not be negative"],
    [() => new Engine({ tickRate: 0 }), "tickRate must be above 0"],
    [() => loose.set(guard, { speed: null }), "speed takes a number, not nothing"],
    [() => loose.set(guard, { trueSight: "yes" }), "trueSight takes true or false, not a string"],
    [() => loose.set(guard, { layers: 3 }), "layers takes an array, each item a number, not 3"],
    [() => loose.set(guard, "chase"), "settings takes an object, not a string"],
    [() => loose.forget(guard, scout, "long"), "seconds takes a number, not a string"],
    [() => loose.provoke(guard), "by takes an id, not undefined"],
    [() => loose.walk(guard, { x: 1, y: 2 }), "to takes an array of 2 or 3 numbers, not this object"],
    [() => loose.inside(map, [1, 2, 3]), "area takes an array of 4 numbers, not this array of 3"],
    [() => loose.inside(map, [1, 2, 3, 4], { layer: 64 }), "layer takes numbers from 0 to 63"],
    [() => loose.putMap("save"), "save takes a Uint8Array, not a string"],
    [() => loose.tick(true), "isClear takes a function, not a boolean"],
    [() => Ground.custom(/** @type {any} */ ({ fingerprint: 1, height: 2 })), "height takes a function, not 2"],
    [() => loose.tick(async () => true), "the heartbeat thread panicked: the answer of isClear takes true or false, at once, not a promise"],
  ];
  for (const [call, start] of cases) {
    assert.throws(call, (/** @type {Error} */ { message }) => message.startsWith(start) || assert.fail(message));
  }
});

test("a setting that can have no effect gives a warning, once", async () => {
  const { engine, map, guard } = camp();
  /** @type {string[]} */
  const warnings = [];
  const listen = (/** @type {Error} */ warning) => warnings.push(`${warning.name}: ${warning.message}`);
  await new Promise(setImmediate);
  process.on("warning", listen);
  engine.set(guard, { helpRadius: 9 });
  engine.spawnMonster(map, [1, 1], { helpRadius: 8 });
  const cave = engine.addMap({ size: [9, 9], eyeHeight: 1 });
  await new Promise(setImmediate);
  process.off("warning", listen);
  assert.deepEqual(warnings, [
    `NinegridWarning: entity ${guard}: helpRadius has no effect without chase`,
    `NinegridWarning: map ${cave}: eyeHeight has no effect on a map without ground`,
  ]);
});

test("the host can veto a line, and a callback that throws fails only its engine", () => {
  const { engine, guard, scout } = camp({ threads: 2 });
  engine.set(guard, { askHost: true });
  const events = engine.tick((line) => {
    assert.deepEqual([line.observer, line.subject, line.to], [guard, scout, [95, 60, 0]]);
    assert.throws(() => engine.maps(), { code: "busy" });
    return false;
  });
  assert.deepEqual(told(events), []);
  assert.deepEqual(told(engine.tick(() => null)), []);
  assert.deepEqual(told(engine.tick(() => 1)), ["Spotted Sight"]);
  assert.throws(() => engine.tick(() => assert.fail("no mesh")), { code: "thread", message: /no mesh/ });
  assert.throws(() => engine.tick(() => true), { code: "thread" });
});

test("fights, walls and walks", () => {
  const { engine, map, guard, scout } = camp();
  const tank = engine.spawnPlayer(map, [100, 90]);
  engine.set(guard, { chase: true, memory: null, hears: true });
  engine.provoke(guard, tank, 50);
  engine.tick();
  assert.deepEqual([engine.get(guard).target, engine.threatOf(guard)], [tank, [{ id: tank, tag: 0, threat: 50 }]]);
  for (const order of [() => engine.target(guard, scout), () => engine.taunt(guard, scout, 3)]) {
    order();
    engine.tick();
    assert.equal(engine.get(guard).target, scout);
  }
  engine.forget(guard, scout, Infinity);
  engine.noise(map, [100, 62], 20);
  assert.ok(told(engine.tick()).includes("Heard None"));
  assert.equal(engine.explain(guard, scout).findings.find(({ holds }) => !holds)?.rule, "forget");

  engine.setWall(map, [10, 0, 12, 20], true, "walking");
  assert.deepEqual([engine.inWall(map, [11, 5]), engine.lineOfSight(map, [5, 5], [15, 5])], [true, true]);
  assert.ok(engine.route(map, [5, 5], [15, 5])?.some(([, y]) => y >= 20));
  engine.push(scout, [5, 5], 45);
  engine.walk(scout, [15, 5]);
  engine.tick();
  engine.tick();
  assert.deepEqual(engine.routeOf(scout).at(-1), [15, 5, 0]);
});

test("queries, settings and attachments", () => {
  const { engine, map, guard, scout } = camp();
  const flag = engine.spawnObject(map, [1, 1], { layers: [0, 3], pause: Infinity, path: [[1, 2], [3, 4, 5]] });
  const { layers, pause, path, sees } = engine.settingsOf(flag);
  assert.deepEqual([layers, pause, path, sees ?? null], [[0, 3], Infinity, [[1, 2], [3, 4, 5]], null]);
  engine.attach(flag, guard, [0, 0, 9]);
  const { creates } = engine.tick();
  assert.deepEqual([creates.subject[1], creates.parent[1], engine.find(7), engine.find(8), engine.maps()], [flag, guard, guard, null, [map]]);
  assert.deepEqual([engine.viewOf(scout), engine.viewersOf(guard), engine.spottedBy(guard)].map(ids), [[guard, flag], [scout], [scout]]);
  assert.deepEqual([engine.within(map, [100, 60], 2), engine.within(map, [100, 60, 0], 2), engine.inside(map, [90, 50, 96, 70])].map(ids), [[guard, flag], [guard], [scout]]);
  assert.deepEqual([{ kind: /** @type {const} */ ("player") }, { layer: 3 }, { except: guard }].map((filter) => ids(engine.within(map, [100, 60], 9, filter))), [[scout], [flag], [scout, flag]]);
  const room = new Float64Array(2);
  const viewers = engine.viewersOfIds(room, guard);
  assert.deepEqual([[...viewers], viewers.buffer === room.buffer], [[scout], true]);
  assert.deepEqual([...engine.withinIds(room, map, [100, 60], 9)].sort(), [guard, scout, flag].sort());
  assert.deepEqual([...engine.alongIds(room, map, [80, 60], [120, 60], 0, { except: flag })], [scout, guard]);
  assert.deepEqual([ids(engine.withinCone(map, [98, 60], 180, 90, 9)), engine.ray(map, [98, 60], [99, 60])], [[scout], null]);
  assert.equal(engine.nearest(map, [100, 60], ({ kind }) => kind === "player")?.id, scout);
  assert.throws(() => engine.nearest(map, [100, 60], () => assert.fail("oops")), /oops/);
  engine.detach(flag);
  engine.force(scout, flag, "hide");
  engine.moveToMap(guard, engine.addMap({ size: [9, 9] }), [1, 1]);
  assert.deepEqual([engine.tick().deletes.count, engine.entities().length], [2, 3]);
});

test("saves, and moving maps and entities between engines", () => {
  const { engine, map, guard, scout } = camp({ record: 10 });
  engine.tick();
  assert.throws(() => Engine.restore(engine.saveRecording()), /holds a recording/);
  const twin = Engine.restore(engine.save());
  twin.moveTo(scout, [80, 60]);
  assert.deepEqual(told(twin.tick()), ["Lost Range"]);

  const other = new Engine();
  assert.equal(other.putMap(engine.saveMap(map)).entities.length, 2);
  const arrival = other.putMap(twin.takeMap(map));
  const [[before, now]] = other.putEntity(engine.takeEntity(guard), arrival.map, [3, 4]).entities;
  assert.deepEqual([before, other.get(now).tag, twin.maps()], [guard, 7, []]);
});

test("hills, a level and the host's own ground", () => {
  const engine = new Engine({ up: "y" });
  const hill = engine.addMap({ size: [20, 20], ground: Ground.heights([0, 0, 20, 20], 3, Float32Array.of(0, 8, 0, 0, 8, 0)) });
  assert.deepEqual([engine.floor(hill, [5, 5]), engine.lineOfSight(hill, [0, 5], [20, 5])], [4, false]);

  const floor = Ground.level({ obj: Buffer.from("v 0 3 0\nv 0 3 20\nv 30 3 20\nv 30 3 0\nf 1 2 3 4") });
  const hall = engine.addMap({ ground: floor });
  assert.ok(Math.abs(engine.get(engine.spawnMonster(hall, [5, 5])).place[1] - 3) < 0.5);
  assert.deepEqual(engine.route(hall, [5, 5], [25, 15]), [[25, 15]]);
  assert.throws(() => new Engine().putMap(engine.saveMap(hall)), { code: "bad_save" });
  assert.equal(new Engine({ grounds: [floor] }).putMap(engine.saveMap(hall)).entities.length, 1);

  let isFoggy = true;
  const ramp = Ground.custom({ fingerprint: 1, height: ([x]) => x / 10, isClear: () => !isFoggy, route: ({ to }) => [to] });
  const slope = engine.addMap({ size: [50, 50], ground: ramp });
  const wolf = engine.spawnMonster(slope, [10, 10], { chase: true });
  engine.spawnPlayer(slope, [15, 10]);
  assert.deepEqual([told(engine.tick()), engine.get(wolf).place], [[], [10, 1, 10]]);
  isFoggy = false;
  engine.groundChanged(slope, [0, 0, 50, 50]);
  assert.deepEqual(told(engine.tick()), ["Spotted Sight", "Engaged Sight"]);
  assert.throws(() => new Engine({ threads: 2 }).addMap({ size: [5, 5], ground: ramp }), /threads: 1/);

  const broken = Ground.custom({ fingerprint: 2, height: () => assert.fail("no floor"), isClear: () => true });
  assert.throws(() => engine.floor(engine.addMap({ size: [5, 5], ground: broken }), [1, 1]), { code: "panic", message: /no floor/ });
});

test("a custom ground lives as long as an engine needs it, though it closes over its room", async () => {
  /** @param {Engine} engine */
  const open = (engine) => {
    const room = { engine, height: 3, map: 0 };
    const ground = Ground.custom({ fingerprint: 1, height: () => room.height, isClear: () => 1 });
    room.map = engine.addMap({ size: [5, 5], ground });
    return { room: new WeakRef(room), map: room.map, twin: new WeakRef(Engine.restore(engine.save(), { grounds: [ground] })) };
  };
  const collect = async () => {
    for (let round = 0; round < 3; round++) {
      await new Promise(setImmediate);
      globalThis.gc?.();
    }
  };
  const engine = new Engine();
  const [kept, dropped] = [open(engine), open(new Engine())];
  const twin = kept.twin.deref() ?? assert.fail();
  await collect();
  assert.deepEqual([engine.floor(kept.map, [1, 1]), dropped.room.deref()], [3, undefined]);

  engine.removeMap(kept.map);
  engine.tick();
  await collect();
  assert.equal(twin.floor(kept.map, [1, 1]), 3);

  const instance = open(engine);
  engine.removeMap(instance.map);
  engine.tick();
  await collect();
  assert.equal(instance.room.deref(), undefined);
});

test("a worker thread can have an engine", async () => {
  const script = `import(${JSON.stringify(import.meta.resolve("ninegrid"))}).then(({ Engine }) => process.exit(new Engine({ threads: 2 }).tick().tick))`;
  assert.equal(await new Promise((done, fail) => new Worker(script, { eval: true }).on("exit", done).on("error", fail)), 1);
});

test("the types declare exactly the methods that there are", () => {
  /** @type {(file: string, start: string) => string[]} */
  const methods = (file, start) => {
    const types = readFileSync(new URL(file, import.meta.resolve("ninegrid")), "utf8");
    return types.split(start)[1].split("\n}")[0].match(/(?<=^ {2})\w+(?=[(<])/gm) ?? [];
  };
  const declared = [...methods("index.d.ts", "export class Engine"), ...methods("calls.d.ts", "export interface Calls")];
  assert.deepEqual(declared.sort(), Object.getOwnPropertyNames(Engine.prototype).sort());
});

test("a steady tick makes no garbage", () => {
  const { engine, guard } = camp({ updates: true, verify: false });
  const moves = { ids: Float64Array.of(guard), places: Float32Array.of(100, 60) };
  /** @param {number} ticks */
  const growth = (ticks) => {
    globalThis.gc?.();
    const before = process.memoryUsage().heapUsed;
    for (let tick = 0; tick < ticks; tick++) {
      moves.places[0] = 100 + (tick & 1);
      engine.moveMany(moves);
      engine.tick();
    }
    return process.memoryUsage().heapUsed - before;
  };
  // The smallest object is 16 bytes. Compiling the loop takes some memory too, in the first rounds.
  assert.ok(Math.min(...[1, 2, 3, 4, 5].map(() => Math.abs(growth(2000)))) < 4 * 2000);
  assert.equal(engine.events?.updates.count, 1);
});

test("monsters are held, scared and led, by legs", () => {
  const { engine, map, guard, scout } = camp();
  engine.flee(guard, scout, 2);
  engine.tick();
  assert.deepEqual([engine.get(guard).state, engine.legs()[0].to], ["fleeing", [105, 60, 0]]);
  engine.follow(guard, scout, [-2, 0]);
  engine.hold(guard, 1, true);
  engine.setWall(map, [97, 0, 98, 200], true, undefined, [3, 9]);
  engine.tick();
  const { isStunned, leader } = engine.get(guard);
  assert.deepEqual([isStunned, leader, engine.legOf(guard), engine.wouldEvade(guard, scout)], [true, scout, null, false]);
  assert.deepEqual([0, 4].map((z) => engine.lineOfSight(map, [90, 60, z], [99, 60, z])), [true, false]);
});

test("a ray answers as it was asked, nearest takes a filter, and slips are named", () => {
  const { engine, map, guard } = camp({ up: "y" });
  engine.setWall(map, [110, 0, 111, 100], true);
  engine.tick();
  assert.deepEqual(engine.ray(map, [100, 60], [120, 60])?.map(Math.round), [110, 60]);
  assert.deepEqual(engine.ray(map, [100, 1, 60], [120, 1, 60])?.map(Math.round), [110, 1, 60]);
  assert.equal(engine.nearest(map, [95, 60], { kind: "monster" })?.id, guard);
  assert.throws(() => engine.eachFrame(() => {}), { code: "not_enabled" });
  assert.throws(() => engine.set(guard, Object({ chaseSped: 1 })), /did you mean `chaseSpeed`/);
});

test("Detour's polygons are left out by their flags", () => {
  const detour = readFileSync("../../level/tests/level/keep.bin");
  assert.ok(Ground.level({ detour, areaCosts: [[1, 10]], excludeFlags: 0 }));
  assert.throws(() => Ground.level({ detour, excludeFlags: 0xffff }), /flag|walk/);
  assert.throws(() => Ground.level({ detour, areaCosts: [[64, 1]] }), /0 to 63/);
});
