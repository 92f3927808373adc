// The page in Firefox, which must be on PATH as `firefox-esr`, or in FIREFOX.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { folder, ninegrid } from "./browser.js";

test("Firefox draws, plays and answers", async (t) => {
  const file = join(folder, "firefox.html");
  ninegrid("run", "../../scenarios/stealth.toml", "--replay", file);
  const executablePath = process.env.FIREFOX ?? execFileSync("sh", ["-c", "command -v firefox-esr"], { encoding: "utf8" }).trim();
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, defaultViewport: { width: 1280, height: 720 } });
  t.after(() => browser.close());
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error.message));
  const shows = async (selector, text) => {
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    assert.match(await page.$eval(selector, (part) => part.textContent), text);
  };

  await page.goto(`${pathToFileURL(file).href}#tick=150`);
  await shows("#legend", /radius or cone/);
  await page.keyboard.type("/warden\n");
  await shows("#details", /warden \(monster\)/);
  await page.keyboard.type("?thief\n");
  await shows("#verdict", /warden has not spotted thief/);
  await page.keyboard.type("t20\n");
  await page.keyboard.press("ArrowRight");
  await shows("#clock", /1\.05 s/);
  await page.keyboard.press(" ");
  await shows("#play", /Pause/);
  assert.deepEqual(errors, []);
});
