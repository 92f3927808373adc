// From moves to every client's bytes, beside nengi and Colyseus. Two thirds of the entities move, and in each tick a tenth
// change their health. No socket is opened.
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import { Encoder, schema, StateView } from "@colyseus/schema";
import { build } from "esbuild";
import { Engine } from "ninegrid";

const VIEW = 30;
const [WARM, TIMED] = [30, 30];

/** @typedef {{players: number, all: number, side: number, places: Float32Array}} World */
/** @typedef {{prepare?: () => void, tick: (number: number) => number}} Racer Its tick returns how many bytes it sent. */

// Its own loader does not run on this Node.
const { outputFiles: [bundledNengi] } = await build({
  stdin: { contents: 'export { default } from "nengi/index-es6.js";', resolveDir: import.meta.dirname },
  bundle: true,
  platform: "node",
  write: false,
  logLevel: "error",
});

/** It keeps the protocols of its first instance, so each race needs a copy of its own. */
function loadNengi() {
  const module = { exports: /** @type {{default?: any}} */ ({}) };
  compileFunction(bundledNengi.text, ["module", "require"])(module, createRequire(import.meta.url));
  return module.exports.default;
}

/** @param {World} world */
function populate({ players, all, side, places }, frames = true) {
  const engine = new Engine({ frames });
  const map = engine.addMap({ size: [side, side], viewRadius: VIEW, viewMargin: 0 });
  const ids = Float64Array.from({ length: all }, (_, tag) =>
    engine[tag < players ? "spawnPlayer" : "spawnObject"](map, [places[2 * tag], places[2 * tag + 1]], { tag }));
  return { engine, ids, moves: { ids: ids.subarray(0, 2 * players), places: places.subarray(0, 4 * players) } };
}

/** @type {(world: World) => Racer} */
function withNinegrid(world) {
  const { engine, ids, moves } = populate(world);
  const health = Uint8Array.of(255);
  for (const id of ids) engine.setData(id, 0, health);
  return {
    tick(number) {
      engine.moveMany(moves);
      health[0] = number;
      for (let index = number % 10; index < world.all; index += 10) engine.setData(ids[index], 0, health);
      engine.tick();
      let bytes = 0;
      engine.eachFrame((frame) => (bytes += frame.length));
      return bytes;
    },
  };
}

/** @type {(world: World) => Racer} Its view is a square, here of the same area as the circle. */
function withNengi({ players, all, places }) {
  const nengi = loadNengi();
  class Thing {
    static protocol = { x: nengi.Float32, y: nengi.Float32, hp: nengi.UInt8 };
    x = 0;
    y = 0;
    hp = 255;
  }
  const config = {
    UPDATE_RATE: 20, HIDE_LOGO: true, USE_HISTORIAN: false,
    ID_BINARY_TYPE: nengi.UInt16, TYPE_BINARY_TYPE: nengi.UInt8, ID_PROPERTY_NAME: "nid", TYPE_PROPERTY_NAME: "ntype",
    protocols: { entities: [["Thing", Thing]], localMessages: [], messages: [], commands: [], basics: [] },
  };
  const instance = new nengi.Instance(config, { mock: { on() {} } });
  const things = Array.from({ length: all }, (_, index) => instance.addEntity(Object.assign(new Thing(), { x: places[2 * index], y: places[2 * index + 1] })));
  const half = (VIEW * Math.sqrt(Math.PI)) / 2;
  let bytes = 0;
  const views = Array.from({ length: players }, () => {
    const client = instance.connect({ readyState: 1, send: (/** @type {Uint8Array} */ sent) => (bytes += sent.length) });
    instance.addClient(client);
    return (client.view = { x: 0, y: 0, halfWidth: half, halfHeight: half });
  });
  return {
    tick(number) {
      for (let index = 0; index < 2 * players; index++) {
        things[index].x = places[2 * index];
        things[index].y = places[2 * index + 1];
        if (index < players) [views[index].x, views[index].y] = [things[index].x, things[index].y];
      }
      for (let index = number % 10; index < all; index += 10) things[index].hp = number;
      bytes = 0;
      instance.update();
      return bytes;
    },
  };
}

/** @type {(world: World) => Racer} It has no way to find who sees whom, so it is told that for nothing. */
function withColyseus(world) {
  const { players, all, places } = world;
  const Thing = schema({ x: "float32", y: "float32", hp: "uint8" });
  const state = new (schema({ things: { map: Thing, view: true } }))();
  Encoder.BUFFER_SIZE = 1 << 24;
  const encoder = new Encoder(state);
  const things = Array.from({ length: all }, (_, index) => new Thing({ x: places[2 * index], y: places[2 * index + 1], hp: 255 }));
  things.forEach((thing, index) => state.things.set(String(index), thing));
  const views = things.slice(0, players).map((own) => {
    const view = new StateView();
    view.add(own);
    return view;
  });
  const { engine, moves } = populate(world, false);
  /** @type {(table: import("ninegrid").ClientTable, change: "add" | "remove") => void} */
  const changeViews = ({ clients, start, viewerTag, subjectTag }, change) => {
    for (let client = 0; client < clients; client++) {
      for (let row = start[client]; row < start[client + 1]; row++) views[viewerTag[client]][change](things[subjectTag[row]]);
    }
  };
  return {
    prepare() {
      engine.moveMany(moves);
      engine.tick();
    },
    tick(number) {
      for (let index = 0; index < 2 * players; index++) {
        things[index].x = places[2 * index];
        things[index].y = places[2 * index + 1];
      }
      for (let index = number % 10; index < all; index += 10) things[index].hp = number;
      if (engine.events) {
        changeViews(engine.events.deletes, "remove");
        changeViews(engine.events.creates, "add");
      }
      const cursor = { offset: 0 };
      encoder.encode(cursor);
      const shared = cursor.offset;
      let bytes = 0;
      for (const view of views) {
        cursor.offset = shared;
        bytes += encoder.encodeView(view, shared, cursor).length;
      }
      encoder.discardChanges();
      return bytes;
    },
  };
}

/** @type {(players: number, side: number, enter: (world: World) => Racer) => {ms: number, bytes: number}} */
function time(players, side, enter) {
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const all = 3 * players;
  const places = Float32Array.from({ length: 2 * all }, () => random() * side);
  const steps = Float32Array.from({ length: 4 * players }, () => (random() - 0.5) * 0.6);
  const racer = enter({ players, all, side, places });
  let [ms, bytes] = [0, 0];
  for (let number = 0; number < WARM + TIMED; number++) {
    steps.forEach((step, index) => {
      if (places[index] + step < 0 || places[index] + step > side) steps[index] = -step;
      places[index] += steps[index];
    });
    racer.prepare?.();
    const [started, sent] = [performance.now(), racer.tick(number)];
    if (number >= WARM) [ms, bytes] = [ms + (performance.now() - started) / TIMED, bytes + sent / TIMED / players];
  }
  return { ms, bytes };
}

for (const [players, side] of [[300, 150], [2000, 600]]) {
  const ours = time(players, side, withNinegrid);
  console.log(`${players} players: ninegrid takes ${ours.ms.toFixed(2)} ms a tick, and sends ${ours.bytes.toFixed(0)} bytes a client`);
  for (const [name, enter] of Object.entries({ nengi: withNengi, Colyseus: withColyseus })) {
    const { ms, bytes } = time(players, side, enter);
    console.log(`  ${name} takes ${(ms / ours.ms).toFixed(1)} times as long, and sends ${(bytes / ours.bytes).toFixed(2)} times as many`);
  }
}
