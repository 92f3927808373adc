// Races the package against a grid in JavaScript: sight, view and updates for 1,000 players and 10,000 monsters.
import assert from "node:assert/strict";
import { AlertKind, Engine } from "ninegrid";

const [PLAYERS, ALL, SIDE, SIGHT, VIEW] = [1000, 11_000, 1296, 10, 30];
const [SPOTTED, LOST, CREATE, DELETE, UPDATE] = [1, 2, 3, 4, 5];

/** @type {(what: number, player: number, other: number) => number} Summed, so that order does not count. */
const hash = (what, player, other) => Math.imul(what * 7919 + player, 2 * other + 40_503);

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
// Sixteenths keep distances near a radius exact, in either precision.
const snap = (/** @type {number} */ along) => Math.round(Math.min(Math.max(along, 0), SIDE) * 16) / 16;
const places = Float32Array.from({ length: 2 * ALL }, () => snap(random() * SIDE));
const headings = Float32Array.from({ length: PLAYERS }, () => random() * 2 * Math.PI);

function stroll() {
  for (let player = 0; player < PLAYERS; player++) {
    const [x, y] = [places[2 * player], places[2 * player + 1]];
    if (random() < 0.02) headings[player] = random() * 2 * Math.PI;
    while (places[2 * player] === x && places[2 * player + 1] === y) {
      places[2 * player] = snap(x + 0.35 * Math.cos(headings[player]));
      places[2 * player + 1] = snap(y + 0.35 * Math.sin(headings[player]));
      if (places[2 * player] === x && places[2 * player + 1] === y) headings[player] += 2;
    }
  }
}

/** Monsters are filed once and players in each tick. Lists are compared by stamps, so it makes no garbage either. */
function grid() {
  const columns = Math.floor(SIDE / VIEW) + 3;
  const cellOf = (/** @type {number} */ it) => (Math.floor(places[2 * it + 1] / VIEW) + 1) * columns + Math.floor(places[2 * it] / VIEW) + 1;
  const [standing, first, next] = [new Int32Array(columns * columns).fill(-1), new Int32Array(columns * columns), new Int32Array(ALL)];
  for (let monster = PLAYERS; monster < ALL; monster++) [next[monster], standing[cellOf(monster)]] = [standing[cellOf(monster)], monster];
  const known = Array.from({ length: PLAYERS }, () => ({ count: 0, list: new Int32Array(256) }));
  let [spare, stamp] = [new Int32Array(256), 0];
  const stamps = new Int32Array(ALL);

  return () => {
    let sum = 0;
    first.set(standing);
    for (let player = 0; player < PLAYERS; player++) {
      const cell = cellOf(player);
      next[player] = first[cell];
      first[cell] = player;
    }
    for (let player = 0; player < PLAYERS; player++) {
      const own = known[player], cell = cellOf(player), x = places[2 * player], y = places[2 * player + 1];
      let count = 0;
      // An entry is twice the entity, plus one if that has the player spotted.
      stamp += 2;
      for (let at = 0; at < own.count; at++) stamps[own.list[at] >> 1] = stamp + (own.list[at] & 1);
      for (let piece = 0; piece < 9; piece++) {
        for (let other = first[cell + (((piece / 3) | 0) - 1) * columns + (piece % 3) - 1]; other >= 0; other = next[other]) {
          const squared = (places[2 * other] - x) ** 2 + (places[2 * other + 1] - y) ** 2;
          if (squared > VIEW * VIEW || other === player) continue;
          const spots = other >= PLAYERS && squared <= SIGHT * SIGHT ? 1 : 0;
          if (stamps[other] < stamp) sum = (sum + hash(CREATE, player, other)) | 0;
          else if (other < PLAYERS) sum = (sum + hash(UPDATE, player, other)) | 0;
          if (spots !== (stamps[other] > stamp ? 1 : 0)) sum = (sum + hash(spots ? SPOTTED : LOST, player, other)) | 0;
          stamps[other] = 0;
          spare[count++] = 2 * other + spots;
        }
      }
      for (let at = 0; at < own.count; at++) {
        const other = own.list[at] >> 1;
        if (stamps[other] >= stamp) sum = (sum + hash(DELETE, player, other)) | 0;
        if (stamps[other] > stamp) sum = (sum + hash(LOST, player, other)) | 0;
      }
      const old = own.list;
      own.list = spare;
      own.count = count;
      spare = old;
    }
    return sum;
  };
}

/** @type {(what: number, table: import("ninegrid").ClientTable) => number} */
function read(what, { clients, start, viewerTag, subjectTag }) {
  let sum = 0;
  for (let client = 0; client < clients; client++) {
    for (let row = start[client]; row < start[client + 1]; row++) sum = (sum + hash(what, viewerTag[client], subjectTag[row])) | 0;
  }
  return sum;
}

function ninegrid() {
  const engine = new Engine({ updates: true });
  const map = engine.addMap({ size: [SIDE, SIDE], viewRadius: VIEW, viewMargin: 0 });
  const moves = { ids: new Float64Array(PLAYERS), places: places.subarray(0, 2 * PLAYERS) };
  for (let tag = 0; tag < ALL; tag++) {
    const at = /** @type {const} */ ([places[2 * tag], places[2 * tag + 1]]);
    if (tag < PLAYERS) moves.ids[tag] = engine.spawnPlayer(map, at, { tag });
    else engine.spawnMonster(map, at, { tag, radius: SIGHT, loseRadius: SIGHT });
  }
  return () => {
    engine.moveMany(moves);
    const { alerts, deletes, creates, updates } = engine.tick();
    let sum = (read(DELETE, deletes) + read(CREATE, creates) + read(UPDATE, updates)) | 0;
    for (let row = 0; row < alerts.count; row++) {
      sum = (sum + hash(alerts.kind[row] === AlertKind.Spotted ? SPOTTED : LOST, alerts.subjectTag[row], alerts.observerTag[row])) | 0;
    }
    return sum;
  };
}

const racers = [grid(), ninegrid()].map((tick) => ({ tick, times: /** @type {number[]} */ ([]) }));
// They take turns of 100 ticks, so that neither empties the other's caches in every tick.
for (let round = 0; round < 30; round++) {
  const frames = Array.from({ length: 100 }, () => (stroll(), places.slice(0, 2 * PLAYERS)));
  const [theirs, ours] = racers.map(({ tick, times }) =>
    frames.map((frame) => {
      places.set(frame);
      const [started, sum] = [performance.now(), tick()];
      times.push(performance.now() - started);
      return sum;
    }),
  );
  assert.deepEqual(ours, theirs, `the events of round ${round + 1} differ`);
}
const [theirs, ours] = racers.map(({ times }) => times.sort((a, b) => a - b)[times.length >> 1]);
console.log(`the grid takes ${theirs.toFixed(2)} ms a tick and ninegrid ${ours.toFixed(2)}: ${(theirs / ours).toFixed(1)} times as fast`);
