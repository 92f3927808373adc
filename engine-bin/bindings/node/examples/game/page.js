// The game in a browser. The reader keeps the world; this draws it, and sends the keys.
import { FrameReader } from "ninegrid/client";

/** @typedef {import("ninegrid/client").Entity} Entity */
const [canvas] = document.getElementsByTagName("canvas");
const [input] = document.getElementsByTagName("input");
const [chat] = document.getElementsByTagName("ul");
const [status] = document.getElementsByTagName("b");
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @type {(bytes: Uint8Array) => any} */
const decode = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
/** @type {WeakMap<Entity, { swingsUntil?: number, stunnedUntil?: number }>} */
const effects = new WeakMap();
/** @type {{ bounds: number[], walls: number[][] }} */
let map = { bounds: [0, 0, 0, 0], walls: [] };

const world = new FrameReader({
  onMessage(speaker, bytes) {
    const { swings, stunnedFor, text } = decode(bytes);
    const effect = effects.get(speaker) ?? {};
    effects.set(speaker, effect);
    if (swings) effect.swingsUntil = world.tick + 2;
    if (stunnedFor) effect.stunnedUntil = world.tick + 20 * stunnedFor;
    if (text) {
      chat.appendChild(document.createElement("li")).textContent = `${decode(speaker.data[0]).name}: ${text}`;
      if (chat.children.length > 6) chat.firstElementChild?.remove();
    }
  },
});

// The secret gets this tab its player back, after a reload or a lost connection.
sessionStorage.secret ??= crypto.randomUUID();
/** @type {WebSocket} */
let socket;
function connect() {
  socket = new WebSocket(`ws://${location.host}/${sessionStorage.secret}`);
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") map = JSON.parse(data);
    else world.read(data);
  };
  socket.onclose = ({ reason }) => {
    status.textContent = reason || "connecting";
    if (!reason) setTimeout(connect, 1000);
  };
}
connect();

/** @type {(line: string) => unknown} */
const send = (line) => socket.readyState === WebSocket.OPEN && socket.send(line);
const held = new Set();
function sendStep() {
  /** @type {(...keys: string[]) => number} */
  const any = (...keys) => Number(keys.some((key) => held.has(key)));
  const dx = any("ArrowRight", "KeyD") - any("ArrowLeft", "KeyA");
  const dy = any("ArrowDown", "KeyS") - any("ArrowUp", "KeyW");
  const stride = 0.3 / (Math.hypot(dx, dy) || 1);
  send(`step ${dx * stride} ${dy * stride}`);
}
onkeydown = ({ code, target }) => {
  if (target === input) return;
  held.add(code);
  sendStep();
  if (code === "Space") send("swing");
  if (code === "KeyE") send("stun");
  if (code === "Enter") input.focus();
};
onkeyup = ({ code }) => held.delete(code) && sendStep();
onblur = () => {
  held.clear();
  sendStep();
};
document.forms[0].addEventListener("submit", (event) => {
  event.preventDefault();
  if (!input.value) return;
  send(`say ${input.value}`);
  input.value = "";
  input.blur();
});

/** @type {(colour: string, radius: number, from?: number, to?: number) => void} */
function disc(colour, radius, from = 0, to = 2 * Math.PI) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.moveTo(0, 0);
  pen.arc(0, 0, radius, from, to);
  pen.fill();
}

/** @type {(entity: Entity, time: number) => void} */
function drawEntity(entity, time) {
  if (entity.kind === "object") return disc("#f2c744", 0.25);
  const { name, health, most } = decode(entity.data[0]);
  const { swingsUntil = 0, stunnedUntil = 0 } = effects.get(entity) ?? {};
  const facing = (entity.facingAt(time) * Math.PI) / 180;
  const colour = entity === world.player ? "#6fd08c" : entity.kind === "player" ? "#6aa9f0" : "#e56b5d";
  if (time < swingsUntil) disc("#ffffff55", 2, facing - 1, facing + 1);
  disc(time < stunnedUntil ? "#b48ce8" : colour, name === "rat" ? 0.25 : 0.4);
  disc("#15181d", 0.42, facing - 0.3, facing + 0.3);
  pen.fillStyle = colour;
  pen.fillRect(-0.5, -0.7, health / most, 0.12);
  pen.scale(0.04, 0.04);
  pen.fillText(name, 0, -22);
}

function draw() {
  requestAnimationFrame(draw);
  canvas.width = innerWidth * devicePixelRatio;
  canvas.height = innerHeight * devicePixelRatio;
  if (!world.player) return;
  const time = world.time();
  const [x, y] = world.player.placeAt(time);
  const scale = canvas.height / 24;
  pen.setTransform(scale, 0, 0, scale, canvas.width / 2 - x * scale, canvas.height / 2 - y * scale);
  pen.textAlign = "center";
  pen.fillStyle = "#27322b";
  for (const [x0, y0, x1, y1] of [map.bounds, ...map.walls]) {
    pen.fillRect(x0, y0, x1 - x0 + 0.02, y1 - y0 + 0.02);
    pen.fillStyle = "#7d8189";
  }
  for (const entity of world.entities.values()) {
    const [thereX, thereY] = entity.placeAt(time);
    pen.save();
    pen.translate(thereX, thereY);
    drawEntity(entity, time);
    pen.restore();
  }
  const { name, health, gold } = decode(world.player.data[0]);
  if (socket.readyState === WebSocket.OPEN) status.textContent = `${name}: ${health} health, ${gold} gold`;
}
draw();
