// Replays the world that the C library's example `replay` writes, and prints the checksum and the median tick.
import { readFileSync } from "node:fs";
import { AlertKind, Engine } from "ninegrid";

const { buffer } = new Uint8Array(readFileSync(process.argv[2]));
const [words, floats] = [new Uint32Array(buffer), new Float32Array(buffer)];
const [players, entities, ticks] = words;
const engine = new Engine({ updates: true });
const map = engine.addMap({ size: [floats[3], floats[3]], view: "radius" });
const ids = Array.from({ length: entities }, (_, tag) =>
  engine[tag < players ? "spawnPlayer" : "spawnMonster"](map, [floats[4 + 2 * tag], floats[5 + 2 * tag]], { tag }),
);

let [next, sum] = [4 + 2 * entities, 0n];
/** @type {(observer: number, subject: number, detail: number) => void} */
const add = (observer, subject, detail) => {
  sum = BigInt.asUintN(64, sum * 31n + ((BigInt(observer) << 40n) ^ (BigInt(subject) << 20n) ^ BigInt(detail)));
};

const [moves, times] = [{ ids: new Float64Array(entities), places: new Float32Array(2 * entities), count: 0 }, /** @type {number[]} */ ([])];
for (let tick = 0; tick < ticks; tick++) {
  moves.count = words[next++];
  for (let move = 0; move < moves.count; move++, next += 3) {
    moves.ids[move] = ids[words[next]];
    moves.places.set(floats.subarray(next + 1, next + 3), 2 * move);
  }
  const started = performance.now();
  engine.moveMany(moves);
  const { alerts, deletes, creates, updates } = engine.tick();
  times.push(performance.now() - started);

  for (let row = 0; row < alerts.count; row++) {
    add(alerts.observerTag[row], alerts.subjectTag[row], Number(alerts.kind[row] === AlertKind.Spotted));
  }
  // The other languages have a client's deletes beside its creates. Clients come in the order of their spawning here.
  const views = [deletes, creates].flatMap((table, index) =>
    Array.from({ length: table.clients }, (_, client) => ({ table, client, detail: 2 + index })),
  );
  for (const { table, client, detail } of views.sort((a, b) => a.table.viewerTag[a.client] - b.table.viewerTag[b.client])) {
    for (let row = table.start[client]; row < table.start[client + 1]; row++) add(table.viewerTag[client], table.subjectTag[row], detail);
  }
  for (let client = 0; client < updates.clients; client++) {
    for (let row = updates.start[client]; row < updates.start[client + 1]; row++) {
      const place = Math.fround(updates.place[3 * row] * 64 + updates.place[3 * row + 1] * 128);
      add(updates.viewerTag[client], updates.subjectTag[row], Math.trunc(place));
    }
  }
}
console.log(`${sum} ${Math.round(times.sort((a, b) => a - b)[ticks >> 1] * 1000)}`);
