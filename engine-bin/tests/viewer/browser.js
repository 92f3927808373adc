// Opens replay pages in headless Chromium. Needs `cargo build`, and `chromium` on PATH or in CHROMIUM.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const binary = resolve(process.env.CARGO_TARGET_DIR ?? "../../../target", "debug/ninegrid");
export const folder = mkdtempSync(join(tmpdir(), "ninegrid-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

let pages = 0;

/** Opens a replay, and fails the test if the page logs an error or asks for anything. */
export async function open(t, ...world) {
  const file = join(folder, `replay-${pages++}.html`);
  execFileSync(binary, ["run", ...world, "--replay", file], { stdio: "pipe" });
  const [page, complaints] = [await browser.newPage({ viewport: { width: 1280, height: 720 } }), []];
  page.setDefaultTimeout(15000);
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));
  t.after(() => assert.deepEqual(complaints, []));
  await page.goto(pathToFileURL(file).href);
  return page;
}

export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
export const picture = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(document.getElementById("world").toDataURL())))));

export async function find(page, name) {
  await page.fill("#search", name);
  await page.press("#search", "Enter");
}

export const ninegrid = (...words) => execFileSync(binary, words, { encoding: "utf8", stdio: "pipe" });
export const frame = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
export const tickOf = async (page) => {
  await frame(page);
  return +(await page.inputValue("#tick"));
};

export async function go(page, link) {
  await page.evaluate((hash) => (location.hash = hash), link);
  await frame(page);
}
