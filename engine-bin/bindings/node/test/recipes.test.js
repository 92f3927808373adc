import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Engine } from "ninegrid";

test("each recipe of the manual runs, with no refusal and no warning", async () => {
  /** @type {string[]} */
  const warnings = [];
  process.on("warning", ({ message }) => warnings.push(message));
  const recipes = [...readFileSync("../../../docs/recipes.md", "utf8").matchAll(/```js\n(.*?)```/gs)];
  assert.ok(recipes.length > 5);
  for (const [, recipe] of recipes) {
    const engine = new Engine({ verify: true });
    const field = engine.addMap({ size: [100, 100] });
    const [ada, bo] = [engine.spawnPlayer(field, [52, 50]), engine.spawnPlayer(field, [5, 5])];
    const ogre = engine.spawnMonster(field, [58, 50], { chase: true });
    engine.tick();
    new Function("engine", "field", "ada", "bo", "ogre", recipe)(engine, field, ada, bo, ogre);
    for (let tick = 0; tick < 50; tick++) engine.tick();
  }
  await new Promise(setImmediate);
  assert.deepEqual(warnings, []);
});
