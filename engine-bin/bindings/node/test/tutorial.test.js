import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { test } from "node:test";

test("the tutorial's guard chases a client that walks up to it", { timeout: 60_000 }, async (t) => {
  const server = spawn(process.execPath, ["examples/tutorial.js"], { env: { PORT: "0" } });
  t.after(() => server.kill());
  const [listening] = await once(createInterface({ input: server.stdout }), "line");
  const client = connect(Number(listening.split(" ").at(-1)), "127.0.0.1");
  client.write("500 500\n42 50\n");

  const lines = [];
  for await (const line of createInterface({ input: client })) {
    if (line !== "you: arrived") lines.push(line.replace(/^(refused|move 1).*/, "$1"));
    if (line === "1 reached you") break;
  }
  client.destroy();
  const expected = ["you are 100", "refused", "create 1 50.0 50.0", "1 spotted you", "1 engaged you", "move 1", "1 reached you"];
  assert.deepEqual([...new Set(lines)], expected);
});
