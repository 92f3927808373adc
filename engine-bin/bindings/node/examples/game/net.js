// The game's plumbing: it serves the page, and keeps one WebSocket for each client. Nothing here knows the engine.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { WebSocketServer } from "ws";
import { startBot } from "./bot.js";

/** @type {Map<string, import("ws").WebSocket>} By the secret that each client has made up for itself. */
const sockets = new Map();

/** @type {(secret: string, data: string | Uint8Array) => void} */
export function send(secret, data) {
  const socket = sockets.get(secret);
  // One that does not keep up can reconnect, and is then sent the world as it stands.
  if (socket && socket.bufferedAmount > 1e6) socket.terminate();
  else socket?.send(data);
}

const pages = new Map([
  ["/", new URL("index.html", import.meta.url)],
  ["/page.js", new URL("page.js", import.meta.url)],
  ["/client.js", new URL(import.meta.resolve("ninegrid/client"))],
]);

/** @param {{ join(secret: string): void, obey(secret: string, line: string): void, leave(secret: string): void }} game */
export function listen(game) {
  const http = createServer(({ url = "" }, response) => {
    const page = pages.get(url);
    response.writeHead(page ? 200 : 404, { "content-type": url === "/" ? "text/html" : "text/javascript" });
    response.end(page && readFileSync(page));
  });

  new WebSocketServer({ server: http, maxPayload: 500 }).on("connection", (socket, { url: secret = "" }) => {
    sockets.get(secret)?.close(4000, "you have joined elsewhere");
    sockets.set(secret, socket);
    game.join(secret);
    socket.on("message", (bytes) => {
      if (sockets.get(secret) === socket) game.obey(secret, String(bytes));
    });
    socket.on("error", () => socket.terminate());
    socket.on("close", () => {
      if (sockets.get(secret) !== socket) return;
      sockets.delete(secret);
      game.leave(secret);
    });
  });

  const { values } = parseArgs({ options: { port: { type: "string", default: "8080" }, bots: { type: "string", default: "0" } } });
  http.listen(Number(values.port), "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (http.address());
    console.log(`Play at http://127.0.0.1:${port}`);
    for (let bot = 0; bot < Number(values.bots); bot++) startBot(`ws://127.0.0.1:${port}`);
  });
}
