import assert from "node:assert/strict";
import { test } from "node:test";
import { Engine, WorldFile } from "ninegrid";

test("a Tiled map gives its walls, spawns, properties and markers", () => {
  const file = new WorldFile("examples/game/fort.tmx");
  const [{ name, bounds, markers }] = file.maps;
  assert.deepEqual([name, bounds, file.warnings], ["fort", [0, 0, 48, 32], []]);
  assert.deepEqual(markers.at(-1), {
    id: 27, name: "west gate", kind: "start", layer: "things", at: [4, 15], area: [4, 15, 4, 15], points: [], properties: {},
  });
  const [guard] = file.spawns;
  assert.deepEqual([guard.name, guard.kind, guard.at, guard.area, guard.properties], ["guard-1", "guard", [18, 7], null, { gold: 5, health: 4 }]);
  assert.deepEqual([guard.settings.path?.length, guard.settings.chaseSpeed], [4, 4.5]);

  const engine = new Engine();
  assert.throws(() => file.spawnAll(engine, { viewRadius: -1 }), /viewRadius must not be negative/);
  const { maps, entities } = file.spawnAll(engine, { viewRadius: 9 });
  assert.deepEqual([engine.maps(), entities.length, engine.walls(maps[0])[0]], [maps, 7, [0, 0, 48, 1]]);
  const rat = engine.get(file.respawn(engine, 7, maps[0]));
  assert.deepEqual([file.spawnOf(rat.tag)?.kind, file.spawnOf(8)], ["rat", undefined]);
  assert.throws(() => file.respawn(engine, 8, maps[0]), { code: "invalid_value" });
});

test("a level is baked, and its saves open with the file's settings", () => {
  const file = new WorldFile(new URL("../../cpp/examples/keep.toml", import.meta.url));
  const engine = new Engine({ up: "y" });
  const [sentry] = file.spawnAll(engine).entities;
  const twin = Engine.restore(engine.save(), { ...file.settings, up: "y" });
  for (let tick = 0; tick < 20; tick++) twin.tick();
  assert.deepEqual(twin.get(sentry).place.map(Math.round), [12, 4, 8]);
});

test("a file that cannot be read is named as it was given", () => {
  assert.throws(() => new WorldFile("no_such_map.tmx"), { code: "bad_file", message: /^no_such_map.tmx: / });
});

test("a file's tags start where the host says", () => {
  const file = new WorldFile("examples/game/fort.tmx", { firstTag: 100 });
  assert.deepEqual([file.spawnOf(1), file.spawnOf(100)?.tag], [undefined, 100]);
  assert.throws(() => new WorldFile("examples/game/fort.tmx", Object({ first_tag: 100 })), { code: "invalid_value" });
});
