// The replay page in headless Chromium. Needs `cargo build`, and `chromium` on PATH or in CHROMIUM.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const binary = resolve(process.env.CARGO_TARGET_DIR ?? "../../../target", "debug/ninegrid");
const folder = mkdtempSync(join(tmpdir(), "ninegrid-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Opens a replay, and fails the test if the page logs an error or asks for anything. */
async function open(t, ...world) {
  const file = join(folder, "replay.html");
  execFileSync(binary, ["run", ...world, "--replay", file], { stdio: "pipe" });
  const [page, complaints] = [await browser.newPage({ viewport: { width: 1280, height: 760 } }), []];
  page.setDefaultTimeout(15000);
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));
  t.after(() => assert.deepEqual(complaints, []));
  await page.goto(pathToFileURL(file).href);
  return page;
}

const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const picture = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(document.querySelector("canvas").toDataURL())))));

async function find(page, name) {
  await page.fill("#search", name);
  await page.press("#search", "Enter");
}

test("it plays, pauses, steps and scrubs", async (t) => {
  const page = await open(t, "../../scenarios/camp.toml");
  const first = await picture(page);
  await page.selectOption("#speed", "16");
  await page.click("#play");
  await shows(page, "#clock", "tick 400 of 400");
  await shows(page, "#play", "Play");
  assert.notEqual(await picture(page), first);
  await page.fill("#scrub", "99");
  await page.keyboard.press("ArrowRight");
  await shows(page, "#clock", "tick 101 of");
  await page.keyboard.press("Home");
  assert.equal(await picture(page), first);
});

test("layers, panning and zooming change the picture", async (t) => {
  const page = await open(t, "../../scenarios/stealth.toml");
  const pictures = new Set([await picture(page)]);
  for (const key of ["1", "2", "4", "5", "d", "+"]) {
    await page.keyboard.press(key);
    pictures.add(await picture(page));
  }
  await page.mouse.move(300, 300);
  await page.mouse.down();
  await page.mouse.move(400, 350);
  await page.mouse.up();
  assert.equal(pictures.add(await picture(page)).size, 8);
});

test("an event jumps to its tick and place, where a click selects", async (t) => {
  const page = await open(t, "../../scenarios/pack.toml");
  await page.click("#events button:has-text('runt engaged hunter')");
  await shows(page, "#clock", "tick 61 of");
  await page.click("#world");
  await shows(page, "#details", "runt (monster)");
  await shows(page, "#details", "chases hunter");
  await find(page, "HUNT");
  await shows(page, "#details", "spotted by alpha, runt, old-one");
});

test("a late start knows the pairs from before it", async (t) => {
  const page = await open(t, "../../scenarios/pack.toml", "--replay-from", "100");
  await find(page, "alpha");
  await shows(page, "#clock", "tick 100 of");
  await shows(page, "#details", "has spotted hunter");
});

test("names are shown as text, and maps can be chosen", async (t) => {
  const [name, file] = ["</script><b>x", join(folder, "<i>.toml")];
  const map = (called) => `[[map]]\nname = "${called}"\nsize = [50, 50]\n`;
  writeFileSync(file, `${map(name)}${map("<u>")}[[monster]]\nname = "${name}"\nmap = "${name}"\nat = [1, 1]\n[[player]]\nname = "<img src=x>"\nmap = "${name}"\nat = [2, 2]\n`);
  const page = await open(t, file);
  await shows(page, "#events", `${name} spotted <img src=x>`);
  await find(page, "script");
  await shows(page, "#details", `${name} (monster)`);
  assert.equal(await page.locator("img, u, #details b, #title i").count(), 0);
  await page.selectOption("#map", { index: 1 });
  await shows(page, "#events", "None here.");
});

test("an empty recording says so", async (t) => {
  await shows(await open(t, "../../scenarios/camp.toml", "--ticks", "0"), "#notice", "Nothing was recorded");
});
