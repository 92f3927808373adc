// Playing and drawing.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find, folder, frame, go, open, picture, shows, tickOf } from "./browser.js";

test("it plays, pauses, steps and scrubs", async (t) => {
  const page = await open(t, "../../scenarios/camp.toml");
  const first = await picture(page);
  await page.selectOption("#speed", "16");
  await page.click("#play");
  await shows(page, "#clock", "of 400, at 20.00 s");
  await shows(page, "#play", "Play");
  assert.notEqual(await picture(page), first);
  await page.fill("#scrub", "99");
  await page.keyboard.press("ArrowRight");
  assert.equal(await tickOf(page), 101);
  await page.focus("#world");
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

test("an event jumps to its tick, place and pair, and leaves the space bar to play", async (t) => {
  const page = await open(t, "../../scenarios/pack.toml");
  await page.click("#events button:has-text('runt engaged hunter')");
  assert.equal(await tickOf(page), 61);
  await shows(page, "#verdict", "runt has spotted hunter");
  await page.keyboard.press("Space");
  await shows(page, "#play", "Pause");
  await page.click("#events button:has-text('runt engaged hunter')");
  await page.click("#world");
  await shows(page, "#details", "runt (monster)");
  await shows(page, "#details", "chases hunter");
  await find(page, "HUNT");
  await shows(page, "#details", "spotted by alpha, runt, old-one");
});

test("a late start knows the pairs from before it", async (t) => {
  const page = await open(t, "../../scenarios/pack.toml", "--replay-from", "100");
  await find(page, "alpha");
  assert.equal(await tickOf(page), 100);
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
  await page.press("#world", "Escape");
  await shows(page, "#events", "None here.");
});

test("an empty recording says so", async (t) => {
  await shows(await open(t, "../../scenarios/camp.toml", "--ticks", "0"), "#notice", "Nothing was recorded");
});

test("cones stop at walls", async (t) => {
  const page = await open(t, "../../scenarios/stealth.toml");
  const reach = await page.evaluate(() => {
    const monster = { x: 0, y: 0, reach: 10, facing: 0, settings: { fov: 90, near_radius: 2 } };
    const furthest = (walls, along) => Math.max(...litOutline(monster, walls).map(([x]) => along * x));
    return [furthest([], 1), furthest([[4, -20, 5, 20]], 1), furthest([], -1)].map(Math.round);
  });
  assert.deepEqual(reach, [10, 4, 2]);
  // The gatekeeper looks west, and this pixel is behind the wall beside the gate.
  const behindWall = () => page.evaluate(() => {
    const canvas = document.getElementById("world");
    const scale = Math.min(0.92 * canvas.width / 96, 0.86 * canvas.height / 56);
    return [...canvas.getContext("2d").getImageData(canvas.width / 2 + (18.6 - 48) * scale, canvas.height / 2 + (21.3 - 28) * scale, 1, 1).data];
  });
  await picture(page);
  const withCones = await behindWall();
  await page.keyboard.press("5");
  await picture(page);
  assert.deepEqual(await behindWall(), withCones);
});

test("heights, barriers, triggers, riders and suspicion are drawn, and are in the legend", async (t) => {
  const page = await open(t, "../../scenarios/bridge.toml");
  await page.click("#events button:has-text('archer suspects knight')");
  await find(page, "knight");
  await shows(page, "#details", "suspected by archer");
  await shows(page, "#details", "attached to horse");
  await page.keyboard.press("f");
  for (const label of ["height", "barrier", "trigger", "attached", "suspects", "hidden"]) await shows(page, "#legend li", label);
  const all = await picture(page);
  await page.press("#floor", "ArrowRight");
  await shows(page, "#heights", "z -14");
  assert.notEqual(await picture(page), all);
  assert.match(page.url(), /z=-14/);
  await page.click("#events button:has-text('trap was entered by knight')");
  await shows(page, "#verdict", "trap holds knight");
  await find(page, "knight");
  await shows(page, "#details", "inside trap");
});

test("a view limit's outcasts are named, and a long list can be read", async (t) => {
  const file = join(folder, "crowd.toml");
  const rats = Array.from({ length: 13 }, (_, rat) => `[[monster]]\nname = "rat${rat}"\nat = [${rat + 1}, 0]\nradius = 0.5\nmemory = inf\n`);
  writeFileSync(file, `ticks = 2\n[[map]]\nname = "m"\nsize = [50, 50]\nview_limit = 10\n[[player]]\nname = "ada"\nat = [0, 0]\n${rats.join("")}`);
  const page = await open(t, file);
  await go(page, "select=ada");
  await shows(page, "#details", "leaves out, in a crowd: rat10, rat11, rat12");
  await shows(page, "#legend", "left out by a view limit");
  await page.press("#details button:has-text('and 2 more')", "Space");
  await shows(page, "#details", "rat7, rat8, rat9");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "(show fewer)");
  await page.click("#details button:has-text('rat11')");
  await shows(page, "#verdict", "ada does not see rat11");
  await find(page, "rat3");
  await shows(page, "#details", "radius = 0.5, memory = unlimited");
});

test("an event can be clicked during playback, and while following", async (t) => {
  const page = await open(t, "../../scenarios/pack.toml");
  await find(page, "hunter");
  await page.click("#play");
  await page.click("#events button:has-text('runt engaged hunter')", { delay: 200 });
  assert.equal(await tickOf(page), 61);
  await shows(page, "#play", "Play");
  assert.ok(await page.isChecked("#follow"));
  await page.keyboard.press("d");
  await picture(page);
  assert.ok(!(await page.isChecked("#follow")));
});

test("a level is drawn floor by floor, with routes", async (t) => {
  const page = await open(t, "../../scenarios/keep.toml");
  await page.fill("#scrub", "40");
  await shows(page, "#legend", "route");
  await shows(page, "#legend", "floor: lighter is higher");
  const pictures = new Set([await picture(page)]);
  for (const floor of ["0", "1"]) {
    await page.fill("#floor", floor);
    pictures.add(await picture(page));
  }
  assert.equal(pictures.size, 3);
});

test("threat, teams, fog and creates that wait are shown", async (t) => {
  const page = await open(t, "team.toml");
  await go(page, "tick=1&select=ada");
  for (const words of ["in team 1 with bo", "creates that wait"]) await shows(page, "#details", words);
  for (const label of ["its create waits", "in its team", "clear of fog"]) await shows(page, "#legend li", label);
  await go(page, "tick=3&select=boss");
  for (const words of ["has threat on bo (40)", "pack = the court"]) await shows(page, "#details", words);
  const [map, legend] = await Promise.all(["#world", "#legend"].map((part) => page.locator(part).boundingBox()));
  assert.ok(map.y + map.height <= legend.y);
});

test("clicks go through a pile, a shaky one keeps following, and a search changes floor", async (t) => {
  const page = await open(t, "team.toml");
  await find(page, "boss");
  await picture(page);
  const { x, y, width, height } = await page.locator("#world").boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + 1, y + height / 2);
  await picture(page);
  assert.ok(await page.isChecked("#follow"));
  await page.mouse.up();
  await shows(page, "#details", "twin (monster)");
  await page.click("#world");
  await shows(page, "#details", "boss (monster)");
  await page.fill("#floor", "0");
  await find(page, "tower");
  await shows(page, "#heights", "z 30");
});

test("on stairs, the one who is chased is shown and can be picked", async (t) => {
  const file = join(folder, "stairs.toml");
  const people = '[[monster]]\nname = "imp"\nat = [20, 25]\nchase = true\nspeed = 0\n[[player]]\nname = "ada"\nat = [25, 25]\nz = 1\n';
  writeFileSync(file, `ticks = 3\n[[map]]\nname = "m"\nsize = [50, 50]\n${people}`);
  const page = await open(t, file);
  await go(page, "tick=3&z=0");
  await find(page, "imp");
  await frame(page);
  const scale = await page.evaluate(() => {
    const recording = new Recording(JSON.parse(document.getElementById("recording").textContent));
    const [piece, { reach }] = [recording.data.maps[0].pieceSizes[1], recording.figure(recording.named("imp", 2), 2)];
    const { clientWidth: width, clientHeight: height } = document.getElementById("world");
    return Math.max(height / Math.max(3.4 * piece, 2.4 * reach), Math.min(0.92 * width, 0.86 * height) / 50);
  });
  const { width, height } = await page.locator("#world").boundingBox();
  await page.click("#world", { position: { x: width / 2 + 5 * scale, y: height / 2 } });
  await shows(page, "#verdict", "imp has spotted ada");
  await shows(page, "#heights", "z 0");
  assert.doesNotMatch(await page.textContent("#legend"), /faint/);
});

test("the busiest ticks, places and clients are listed, and lead there", async (t) => {
  const file = join(folder, "raid.toml");
  const rats = '[[command]]\ntick = 30\ndo = "spawn_monster"\nname = "rat"\nat = [80, 20]\n';
  const swarm = Array.from({ length: 40 }, (_, rat) => rats.replace('"rat"', `"rat${rat}"`)).join("");
  const players = '[[player]]\nname = "ada"\nat = [81, 21]\n[[player]]\nname = "bo"\nat = [5, 90]\n';
  writeFileSync(file, `ticks = 60\n[[map]]\nname = "m"\nsize = [100, 100]\nview_radius = 20\n${players}${swarm}`);
  const page = await open(t, file);
  const cold = await picture(page);
  await page.keyboard.press("6");
  assert.notEqual(await picture(page), cold);
  await shows(page, "#legend", "heat");
  assert.equal(await page.locator("#busiest-ticks button").count(), 5);
  assert.match(await page.textContent("#busiest-places button"), /^40 events at (79|80)[.\d]*, (19|20)[.\d]*$/);
  await page.click("#busiest-clients button:has-text('ada: 40, and 40 of those in tick 30')");
  await shows(page, "#details", "ada (player)");
  assert.equal(await tickOf(page), 30);
  await shows(page, "#count", "80 events");
  await shows(page, "#time", / ms$/);
  const { width } = await page.locator("#strip").boundingBox();
  await page.click("#strip", { position: { x: width * 10.5 / 60, y: 5 } });
  assert.equal(await tickOf(page), 11);
});
