import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { makeEntitiesHere } from "./entities.js";

const machine = `${process.platform}-${process.arch}`;
const addon = `./ninegrid.${machine}.node`;
if (!existsSync(new URL(addon, import.meta.url))) {
  throw new Error(`this copy of ninegrid was not built for ${machine}: run \`npm pack\` in its source on such a machine`);
}

const native = createRequire(import.meta.url)(addon);
export const { Engine, Ground } = native;
makeEntitiesHere(Engine.prototype);

/** @type {(this: import("./index.js").Engine, send: (frame: Buffer, tag: number, player: number) => void) => void} */
Engine.prototype.eachFrame = function (send) {
  if (!this.events) return;
  const { isEnabled, clients, start, viewer, viewerTag, bytes } = this.events.frames;
  if (!isEnabled) throw Object.assign(new Error("eachFrame needs the engine's setting `frames` to be on"), { code: "not_enabled" });
  // A socket holds on to what it cannot write at once, and the next tick would overwrite that.
  const kept = Buffer.from(bytes.subarray(0, start[clients]));
  for (let client = 0; client < clients; client++) {
    send(kept.subarray(start[client], start[client + 1]), viewerTag[client], viewer[client]);
  }
};

export class WorldFile {
  #file;
  /** @type {import("./index.js").Spawn[] | undefined} */
  #spawns;
  #firstTag;

  /** @param {string | URL} path */
  constructor(path, options = {}) {
    const { firstTag = 1, ...others } = /** @type {{ firstTag?: number }} */ (options);
    if (typeof options !== "object" || Object.keys(others).length > 0) {
      throw Object.assign(new Error("the only option of a WorldFile is { firstTag }"), { code: "invalid_value" });
    }
    this.#file = new native.OpenFile(path instanceof URL ? fileURLToPath(path) : path, firstTag);
    this.#firstTag = firstTag;
    this.settings = this.#file.settings();
    this.maps = this.#file.maps();
    this.warnings = this.#file.warnings();
  }

  // A table may have a million, which a server need never look at.
  get spawns() {
    return (this.#spawns ??= this.#file.spawns());
  }

  /** @param {number} tag */
  spawnOf(tag) {
    return Number.isInteger(tag) ? this.spawns[tag - this.#firstTag] : undefined;
  }

  /** @type {import("./index.js").WorldFile["spawnAll"]} */
  spawnAll(engine, mapSettings) {
    return this.#file.spawnAll(engine, mapSettings);
  }

  /** @type {import("./index.js").WorldFile["respawn"]} */
  respawn(engine, tag, map) {
    return this.#file.respawn(engine, tag, map);
  }
}

export { AlertKind, Reason } from "./generated.js";
