// Compiles the addon for this machine, and writes the enums and the types of the settings beside it.
import { execFileSync } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";

process.chdir(import.meta.dirname);
const cargo = ["build", "--release", "--locked", "--message-format=json-render-diagnostics"];
const messages = execFileSync("cargo", cargo, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const built = messages.trim().split("\n").map((line) => JSON.parse(line));
const addon = `./ninegrid.${process.platform}-${process.arch}.node`;
copyFileSync(built.findLast((message) => message.target?.name === "ninegrid_node").filenames[0], addon);

for (const [name, text] of Object.entries(createRequire(import.meta.url)(addon).generatedFiles())) {
  writeFileSync(name, `// Written by \`npm run build\`.\n${text}`);
}
