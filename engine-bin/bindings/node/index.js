import { existsSync } from "node:fs";
import { createRequire } from "node:module";

const machine = `${process.platform}-${process.arch}`;
const addon = `./ninegrid.${machine}.node`;
if (!existsSync(new URL(addon, import.meta.url))) {
  throw new Error(`this copy of ninegrid was not built for ${machine}: run \`npm pack\` in its source on such a machine`);
}

export const { Engine, Ground } = createRequire(import.meta.url)(addon);
// A view of an array costs far less to make here than in the addon.
for (const name of Object.getOwnPropertyNames(Engine.prototype).filter((name) => name.endsWith("Ids"))) {
  const ask = Engine.prototype[name];
  /** @type {(into: Float64Array, ...rest: unknown[]) => Float64Array} */
  Engine.prototype[name] = function (into, ...rest) {
    const answer = ask.call(this, into, ...rest);
    return typeof answer === "number" ? into.subarray(0, answer) : answer;
  };
}

export { AlertKind, Reason } from "./generated.js";
