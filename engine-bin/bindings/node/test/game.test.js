// The example game, in headless Chromium. Needs `chromium` on PATH or in CHROMIUM.
// With RUST_GAME, which names the built server in Rust, it plays on that one.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { FrameReader } from "ninegrid/client";
import { chromium } from "playwright-core";
import { WebSocket } from "ws";

/** @typedef {import("ninegrid/client").Entity} Entity */
const slow = { timeout: 120_000 };
/** @type {(bytes: Uint8Array) => any} */
const decode = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

/** @type {(t: import("node:test").TestContext, program: string) => import("node:child_process").ChildProcessWithoutNullStreams} */
function startInRust(t, program) {
  const cwd = mkdtempSync(`${tmpdir()}/fort-`);
  t.after(() => rmSync(cwd, { recursive: true }));
  cpSync("examples/game", cwd, { recursive: true });
  cpSync("client.js", `${cwd}/client.js`);
  return spawn(program, { cwd, env: { PORT: "0" } });
}

/** @type {(t: import("node:test").TestContext, ...flags: string[]) => Promise<string>} */
async function serve(t, ...flags) {
  const { RUST_GAME } = process.env;
  const server = RUST_GAME ? startInRust(t, RUST_GAME) : spawn(process.execPath, ["examples/game/server.js", "--port", "0", ...flags]);
  let complaints = "";
  server.stderr.on("data", (text) => (complaints += text));
  t.after(() => {
    server.kill();
    assert.equal(complaints, "");
  });
  const [line] = await once(createInterface({ input: server.stdout }), "line");
  return line.split(" ").at(-1);
}

/** @type {(address: string, secret: string) => Promise<Client>} */
async function join(address, secret) {
  const client = new Client(new WebSocket(`${address.replace("http", "ws")}/${secret}`));
  await client.until(() => client.world.player);
  return client;
}

class Client {
  /** @type {any[]} */
  heard = [];
  world = new FrameReader({ onMessage: (_, bytes) => this.heard.push(decode(bytes)) });

  /** @param {WebSocket} socket */
  constructor(socket) {
    this.socket = socket;
    socket.on("message", (bytes, isFrame) => isFrame && this.world.read(/** @type {Buffer} */ (bytes)));
  }

  get player() {
    return this.world.player ?? assert.fail("it has no player");
  }

  /** @param {string} name */
  named(name) {
    return [...this.world.entities.values()].filter((it) => (it.kind === "object" ? "loot" : decode(it.data[0]).name) === name);
  }

  /** @param {Entity} entity */
  placeOf(entity) {
    return entity.toldPlace(this.world.tick);
  }

  /**
   * Steps toward a place, and says how far that is.
   * @param {number[]} to
   */
  approach([x, y]) {
    const [ownX, ownY] = this.placeOf(this.player);
    this.socket.send(`step ${(x - ownX) / 3} ${(y - ownY) / 3}`);
    return Math.hypot(x - ownX, y - ownY);
  }

  /** @param {() => unknown} holds */
  async until(holds) {
    while (!holds()) await once(this.socket, "message");
  }
}

test("in a browser one walks, is hit by a guard, chats, and comes back after a reload", slow, async (t) => {
  const address = await serve(t);
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 960, height: 540 } });
  page.setDefaultTimeout(60_000);
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(address);
  const status = page.locator("#status");
  await status.getByText("10 health, 0 gold").waitFor();
  const [name] = (await status.innerText()).split(":");
  const green = await page.evaluate(() => document.querySelector("canvas")?.getContext("2d")?.getImageData(476, 270, 1, 1).data[1]);
  assert.equal(green, 0xd0, "its player is drawn in the middle");

  const friend = await join(address, "friend");
  await page.keyboard.press("Enter");
  await page.keyboard.type("<b>hello</b>");
  await page.keyboard.press("Enter");
  await page.locator("#chat li", { hasText: `${name}: <b>hello</b>` }).waitFor();
  await friend.until(() => friend.heard.some(({ text }) => text === "<b>hello</b>"));

  await page.keyboard.down("ArrowRight");
  await friend.until(() => friend.placeOf(friend.named(name)[0])[0] > 17);
  await page.keyboard.up("ArrowRight");
  await status.getByText(/: \d health/).waitFor();
  await page.reload();
  await status.getByText(`${name}:`).waitFor();
  assert.deepEqual(errors, []);
});

test("a rat is stunned and killed, its loot is for the killer, and it respawns", slow, async (t) => {
  const address = await serve(t);
  const [ada, bo] = [await join(address, "ada"), await join(address, "bo")];
  const [rat] = ada.named("rat");
  /** @type {(verb: string, isDone: () => unknown) => Promise<void>} */
  const attack = (verb, isDone) => ada.until(() => isDone() || (ada.approach(ada.placeOf(rat)) < 1.5 && void ada.socket.send(verb)));
  await attack("stun", () => ada.heard.some(({ stunnedFor }) => stunnedFor));
  await attack("swing", () => ada.world.entities.get(rat.id) !== rat);
  await bo.until(() => bo.named("rat").length < 4);
  assert.deepEqual(bo.named("loot"), []);

  await ada.until(() => decode(ada.player.data[0]).gold > 0 || void ada.approach(ada.placeOf(ada.named("loot")[0] ?? rat)));
  await bo.until(() => bo.named("rat").length === 4);
});

test("a client that asks for too much stays inside the walls, and bots play", slow, async (t) => {
  const cheat = await join(await serve(t, "--bots", "3"), "cheat");
  for (const line of ["step x y", "", "say", "step -1000 0"]) cheat.socket.send(line);
  await cheat.until(() => cheat.placeOf(cheat.player)[0] < 1.5);
  if (!process.env.RUST_GAME) await cheat.until(() => cheat.heard.some(({ swings }) => swings));
  assert.ok(cheat.placeOf(cheat.player)[0] > 1.35);
});

test("a client that joins again takes its player over", slow, async (t) => {
  const address = await serve(t);
  const first = await join(address, "ada");
  const [[, reason], second] = await Promise.all([once(first.socket, "close"), join(address, "ada")]);
  assert.equal(String(reason), "you have joined elsewhere");
  assert.deepEqual([second.player.id, second.named("rat").length], [first.player.id, 4]);
});
