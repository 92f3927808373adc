// A camp with one guard, served over TCP.
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { AlertKind, Engine } from "ninegrid";

const engine = new Engine({ tickRate: 20, updates: true });
const camp = engine.addMap({ size: [100, 100], viewRadius: 25, walls: [[30, 45, 32, 55]] });
engine.spawnMonster(camp, [50, 50], { tag: 1, radius: 10, chase: true });

/** @type {Map<number, import("node:net").Socket>} */
const clients = new Map();
/** @type {(tag: number, line: string) => unknown} */
const send = (tag, line) => clients.get(tag)?.write(`${line}\n`);
let nextTag = 100;

const server = createServer((socket) => {
  const tag = nextTag++;
  const player = engine.spawnPlayer(camp, [20, 50], { tag, speed: 10 });
  clients.set(tag, socket);
  send(tag, `you are ${tag}`);
  const lines = createInterface({ input: socket });
  lines.on("error", () => socket.destroy());
  lines.on("line", (line) => {
    const [x, y] = line.trim().split(/\s+/).map(Number);
    try {
      if (Number.isFinite(x + y)) engine.walk(player, [x, y]);
      else send(tag, "say where to walk, as in: 42 50");
    } catch (error) {
      send(tag, `refused: ${error}`);
    }
  });
  socket.on("error", () => socket.destroy());
  socket.on("close", () => {
    clients.delete(tag);
    engine.despawn(player);
  });
});

/** @type {(table: import("ninegrid").ClientTable, line: (row: number) => string) => void} */
function sendRows(table, line) {
  for (let client = 0; client < table.clients; client++) {
    for (let row = table.start[client]; row < table.start[client + 1]; row++) {
      send(table.viewerTag[client], line(row));
    }
  }
}

/** @type {(table: import("ninegrid").Updates, row: number) => string} */
const tagAndPlace = ({ subjectTag, place }, row) =>
  `${subjectTag[row]} ${place[3 * row].toFixed(1)} ${place[3 * row + 1].toFixed(1)}`;

function step() {
  const { deletes, creates, updates, alerts } = engine.tick();
  sendRows(deletes, (row) => `delete ${deletes.subjectTag[row]}`);
  sendRows(creates, (row) => `create ${tagAndPlace(creates, row)}`);
  sendRows(updates, (row) => `move ${tagAndPlace(updates, row)}`);
  for (let row = 0; row < alerts.count; row++) {
    const kind = AlertKind[alerts.kind[row]].toLowerCase();
    if (alerts.subject[row]) send(alerts.subjectTag[row], `${alerts.observerTag[row]} ${kind} you`);
    else send(alerts.observerTag[row], `you: ${kind}`);
  }
}

setInterval(step, 50);
server.listen(Number(process.env.PORT ?? 7777), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`listening on port ${port}`);
});
