// What the page says, beside what the command line says.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary, find, folder, frame, go, ninegrid, open, shows, tickOf } from "./browser.js";

const WORLD = "travels.toml";
const NAMES = ["ada", "bo", "imp", "ogre", "deer"];
const events = ninegrid("run", WORLD, "--events", "-").trim().split("\n").map((line) => JSON.parse(line));

function livePairs(tick) {
  const live = new Map();
  for (const { event, observer, subject } of events.filter((event) => event.tick <= tick)) {
    if (["spotted", "appear", "suspects"].includes(event)) live.set(`${observer} ${subject}`, [event, observer, subject]);
    else live.delete(`${observer} ${subject}`);
  }
  return [...live.values()];
}

const listed = (page) => page.$$eval("#details p:has(span)", (lists) => lists.flatMap((list) => [...list.querySelectorAll("span button")].map((name) => `${list.dataset.key} ${name.textContent}`)).sort());

async function assertPanelMatchesEvents(page, tick, name) {
  await go(page, `tick=${tick}&select=${name}`);
  const labels = { spotted: ["has spotted", "spotted by"], appear: ["client knows", "seen by"], suspects: ["suspects", "suspected by"] };
  const expected = livePairs(tick).flatMap(([event, observer, subject]) => [
    ...(observer === name ? [`${labels[event][0]} ${subject}`] : []),
    ...(subject === name ? [`${labels[event][1]} ${observer}`] : []),
  ]);
  assert.deepEqual(await listed(page), expected.sort(), `${name} in tick ${tick}`);
}

const explained = (text) => text.split("\n\n").slice(1).join("\n").replace("verdict: ", "").trim().split("\n").map((line) => line.trim().replace(/ +/g, " "));
const why = (page) => page.$eval("#why", (why) => [
  why.querySelector("p").firstChild.textContent.trim(),
  ...[...why.querySelectorAll("tr")].map((row) => [...row.cells].map((cell) => cell.textContent).join(" ")),
  why.querySelector("h3").textContent,
]);

test("the panel's lists are those of --events, through teleports and reused names", async (t) => {
  const page = await open(t, WORLD);
  for (const tick of [1, 7, 8, 10, 14, 18, 22, 26, 40]) {
    for (const name of NAMES) await assertPanelMatchesEvents(page, tick, name);
  }
});

test("the findings are those of explain", async (t) => {
  const page = await open(t, WORLD);
  for (const tick of [7, 15, 22]) {
    for (const [observer, subject] of NAMES.flatMap((one) => NAMES.filter((other) => other !== one).map((other) => [one, other]))) {
      await go(page, `tick=${tick}&select=${observer}&subject=${subject}`);
      const [question, ...rest] = explained(ninegrid("explain", WORLD, "--tick", `${tick}`, observer, subject));
      const decides = (line) => /^(YES|NO) /.test(line);
      assert.deepEqual(await why(page), [question, ...rest.filter(decides), ...rest.filter((line) => !decides(line))]);
    }
  }
});

test("a link opens on its pair, and the address follows the page", async (t) => {
  const page = await open(t, "../../scenarios/stealth.toml");
  await go(page, "tick=150&select=warden&subject=thief");
  await page.reload();
  for (const words of ["degrees off its facing", "the wall tile", "11.2 (the radius after stealth 0.3)", "warden has not spotted thief"]) await shows(page, "#why", words);
  await page.keyboard.press("x");
  await page.keyboard.press("ArrowRight");
  await frame(page);
  assert.ok(page.url().endsWith("#tick=151&select=thief&subject=warden"));
  await go(page, "tick=9999&select=%3Cb%3Enobody");
  await shows(page, "#notice", "does not have the link's tick=9999, select=<b>nobody");
});

test("two clicks ask why", async (t) => {
  const page = await open(t, "../../scenarios/stealth.toml");
  const { width, height } = await page.locator("#world").boundingBox();
  const scale = Math.min(0.92 * width / 96, 0.86 * height / 56);
  for (const [x, y] of [[68, 26], [30, 53]]) await page.click("#world", { position: { x: width / 2 + (x - 48) * scale, y: height / 2 + (y - 28) * scale } });
  await shows(page, "#verdict", "warden has not spotted thief");
});

test("beyond the budget, the page gives a command that works", async (t) => {
  const file = join(folder, "it's a camp.toml");
  copyFileSync("../../scenarios/camp.toml", file);
  const page = await open(t, file, "--players", "600", "--seed", "5", "--ticks", "3");
  await go(page, "tick=2&select=player-7&subject=scout");
  const env = { ...process.env, PATH: `${dirname(binary)}:${process.env.PATH}` };
  assert.match(execFileSync("sh", ["-c", await page.textContent("#command")], { env, encoding: "utf8" }), /^tick 2\n[^]*verdict: player-7/);
});

test("a player is followed past its teleport", async (t) => {
  const page = await open(t, WORLD);
  await go(page, "tick=9&select=ada");
  await page.keyboard.press("ArrowRight");
  await shows(page, "#details", "on another map: cave");
  await shows(page, "#details", "spotted by ogre");
  await page.keyboard.press("g");
  await frame(page);
  assert.match(page.url(), /select=ada&map=cave/);

  const narrowed = await open(t, WORLD, "--replay-map", "town");
  await go(narrowed, "tick=12&select=ada");
  await shows(narrowed, "#details", "on another map, cave");
  assert.doesNotMatch(await narrowed.textContent("#details"), /nobody/);
  await assertPanelMatchesEvents(narrowed, 27, "ada");
});

test("a search finds the one of its name that is alive", async (t) => {
  const page = await open(t, WORLD);
  await go(page, "tick=20");
  await find(page, "imp");
  await shows(page, "#details", "notice_time = 0.2");
  assert.equal(await tickOf(page), 20);
});

test("a late start has the events of its first tick, from a save too", async (t) => {
  const save = join(folder, "travels.save");
  ninegrid("run", WORLD, "--ticks", "7", "--save", save);
  for (const start of [["--replay-from", "8"], ["--resume", save]]) {
    const page = await open(t, WORLD, ...start);
    await go(page, "map=town");
    await page.check("#with-view");
    assert.equal(await tickOf(page), 8);
    await shows(page, "#events .now", "imp lost ada, as one of them was removed");
    await shows(page, "#events .now", "ada no longer sees imp");
    assert.equal(await page.locator("#events .now").count(), events.filter(({ tick }) => tick === 8).length);
    for (const name of ["ada", "deer"]) await assertPanelMatchesEvents(page, 9, name);
  }
});

test("a map says when it is not there, and settings follow their changes", async (t) => {
  const page = await open(t, WORLD);
  await go(page, "tick=19&map=pit");
  await shows(page, "#notice", "is not there yet: it is added in tick 20");
  await go(page, "tick=30&map=pit");
  await shows(page, "#notice", "it was removed in tick 30");
  await go(page, "tick=22&map=pit&select=ogre");
  assert.ok(await page.isHidden("#notice"));
  await shows(page, "#details", "radius = 0.3, hunts = [1]");
});

test("the keyboard alone drives it, and keeps its focus", async (t) => {
  const page = await open(t, WORLD);
  const focused = () => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key).then(() => frame(page));
  };
  const tabTo = async (wanted) => {
    for (let tabs = 0; !(await focused()).includes(wanted); tabs++) {
      assert.ok(tabs < 60, `Tab never comes to ${wanted}`);
      await press("Tab");
    }
  };
  await tabTo("layer-zones");
  await press("Space");
  assert.deepEqual([await page.isChecked("#layer-zones"), await focused(), await page.textContent("#play")], [true, "layer-zones", "Play"]);
  await tabTo("imp lost ada");
  await press("Enter");
  assert.deepEqual([await tickOf(page), (await focused()).includes("imp lost ada")], [26, true]);
  await tabTo("forward");
  await press("Space");
  assert.deepEqual([await tickOf(page), await focused(), await page.textContent("#play")], [27, "forward", "Play"]);
  await press("t", "1", "4", "Enter", "ArrowRight");
  assert.equal(await tickOf(page), 15);
  await press("/", "e", "Escape");
  assert.deepEqual([await focused(), await page.locator("[role=option]").count()], ["search", 0]);
  await press("e", "ArrowDown");
  assert.deepEqual([await focused(), await page.textContent("[aria-selected=true]")], ["search", "deer"]);
  await press("Enter", "?", "a", "d", "Enter");
  await shows(page, "#verdict", "deer has not spotted ada");
  await press("Escape", "Escape");
  await shows(page, "#details", "Click a monster");
});

test("a second question keeps its matches and its verdict in view", async (t) => {
  const page = await open(t, "../../scenarios/stealth.toml");
  const assertInView = async (selector) => {
    const [panel, part] = await Promise.all(["#selection", selector].map((it) => page.locator(it).boundingBox()));
    assert.ok(panel.y <= part.y && part.y + part.height <= panel.y + panel.height, selector);
  };
  await find(page, "warden");
  for (const name of ["thief", "acc"]) {
    await frame(page);
    await page.keyboard.type(`?${name}`);
    await assertInView("#subject-matches");
    await page.keyboard.press("Enter");
    await shows(page, "#verdict", name);
    await assertInView("#verdict");
  }
});

test("Tab enters the events at the current tick", async (t) => {
  const page = await open(t, WORLD);
  await go(page, "tick=8&map=town");
  await page.focus("#with-view");
  await page.keyboard.press("Tab");
  const focused = () => page.evaluate(() => document.activeElement.className);
  assert.equal(await focused(), "now");
  await page.keyboard.press("ArrowUp");
  assert.equal(await focused(), "past");
});

test("a large world has findings for neutrals, hunters, those seen from afar, and every alert", async (t) => {
  const file = join(folder, "large.toml");
  const more = '[[object]]\nname = "stone"\ncount = 40\narea = [90, 55, 99, 59]\n[[monster]]\nname = "hound"\nat = [72, 40]\nhunts = [0]\nignores = [0]\n';
  writeFileSync(file, readFileSync("team.toml", "utf8") + more);
  const page = await open(t, file);
  await go(page, "tick=4&select=cy");
  await shows(page, "#details", "leaves out, in a crowd: tower");
  for (const [observer, subject] of [["twin", "bo"], ["hound", "boss"]]) {
    await go(page, `tick=4&select=${observer}&subject=${subject}`);
    await shows(page, "#verdict", observer);
  }

  const crowd = await open(t, "../../scenarios/camp.toml", "--players", "500", "--ticks", "2");
  const missing = await crowd.evaluate(() => {
    const recording = new Recording(JSON.parse(document.getElementById("recording").textContent));
    const alerts = Array.from({ length: recording.eventCount }, (_, index) => recording.event(index)).filter(({ name }) => name === "spotted");
    return [alerts.length > 100, alerts.filter(({ observer, subject, tick }) => !recording.explanation(observer, subject, tick)).length];
  });
  assert.deepEqual(missing, [true, 0]);
});

/** Each pair whose verdict, in any tick, is not what the panel's lists have; and how many were looked at. */
const disagreements = (page) => page.evaluate(() => {
  const recording = new Recording(JSON.parse(document.getElementById("recording").textContent));
  const { ticks, findings, entities, firstTick } = recording.data;
  const wrong = [];
  let count = 0;
  for (let tick = 0; tick < ticks; tick++) {
    for (const [observer, subject] of Object.entries(findings).flatMap(([one, others]) => Object.keys(others).map((other) => [+one, +other]))) {
      const explanation = recording.explanation(observer, subject, tick);
      if (!explanation) continue;
      count++;
      let agrees = recording.subjectsOf(observer, tick).includes(subject) === !explanation.verdict.includes("not");
      for (const limit of ["crowd", "create_limit"]) {
        const { count: all, nearest } = recording.leftOutBy(observer, tick, limit);
        const isLeftOut = explanation.findings.some(([holds, rule]) => holds === "NO" && rule === limit);
        agrees &&= nearest.includes(subject) === isLeftOut || (isLeftOut && all > nearest.length);
      }
      if (!agrees) wrong.push(`${firstTick + tick} ${entities[observer][0]} ${entities[subject][0]}`);
    }
  }
  return { wrong, count };
});

test("in every tick the panel's lists agree with the verdicts, after a resend too", async (t) => {
  for (const world of ["../frozen/0.2/raid.toml", "team.toml", WORLD]) {
    const { wrong, count } = await disagreements(await open(t, world));
    assert.deepEqual(wrong, [], world);
    assert.ok(count > 100, world);
  }
});

test("a crowd's outcasts are counted, and the nearest named", async (t) => {
  const file = join(folder, "throng.toml");
  writeFileSync(file, 'ticks = 3\n[[map]]\nname = "m"\nsize = [9, 9]\nview_limit = 20\n[[player]]\nname = "p"\ncount = 300\narea = [0, 0, 9, 9]\n');
  const page = await open(t, file);
  await find(page, "p-150");
  await shows(page, "#details", "leaves out, in a crowd: 279, of which the nearest are p-");
});

test("a subject that logs in again is followed, and a suspicion from before a save is known", async (t) => {
  const [file, save] = [join(folder, "again.toml"), join(folder, "again.save")];
  const again = '[[command]]\ntick = 8\ndo = "despawn"\nname = "ada"\n[[command]]\ntick = 9\ndo = "spawn_player"\nname = "ada"\nat = [2, 2]\n';
  const people = '[[monster]]\nname = "imp"\nat = [1, 1]\nnotice_time = 5\n[[player]]\nname = "ada"\nat = [2, 2]\n';
  writeFileSync(file, `ticks = 12\n[[map]]\nname = "m"\nsize = [9, 9]\n${people}${again}`);
  ninegrid("run", file, "--ticks", "3", "--save", save);
  const page = await open(t, file, "--resume", save);
  await go(page, "tick=4&select=imp&subject=ada");
  await shows(page, "#details", "suspects ada");
  await page.keyboard.press("End");
  await shows(page, "#clock", "0.60 s");
  await shows(page, "#verdict", "imp has not spotted ada");
});

test("the rows that decided come first, and are in view on a small screen", async (t) => {
  const page = await open(t, "../../scenarios/stealth.toml");
  await page.setViewportSize({ width: 1366, height: 650 });
  await go(page, "tick=150&select=warden&subject=thief");
  const answers = await page.locator("#why tr td:first-child").allTextContents();
  assert.match(answers.join(" "), /^(NO )+(yes ?)+$/);
  const [panel, row] = await Promise.all(["#selection", "#why .decides"].map((it) => page.locator(it).last().boundingBox()));
  assert.ok(row.y + row.height <= panel.y + panel.height);
});
