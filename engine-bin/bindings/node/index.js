import { existsSync } from "node:fs";
import { createRequire } from "node:module";

const machine = `${process.platform}-${process.arch}`;
const addon = `./ninegrid.${machine}.node`;
if (!existsSync(new URL(addon, import.meta.url))) {
  throw new Error(`this copy of ninegrid was not built for ${machine}: run \`npm pack\` in its source on such a machine`);
}

export const { Engine, Ground } = createRequire(import.meta.url)(addon);
export { AlertKind, Reason } from "./generated.js";
