// The panel about the selected entity, and why it has its subject or has not.

/** A longer list is folded. */
const NAMES_IN_A_LIST = 8;

/** @param {string} word */
function forShell(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** @param {Figure} figure */
function canObserve({ kind, settings }) {
  return kind <= MONSTER || !!settings.trigger_radius || !!settings.trigger_polygon;
}

class Details {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    /** The labels of the lists that are shown whole. @type {Set<string>} */
    this.unfolded = new Set();
  }

  show() {
    const { selected, subject } = this.app.state;
    const hint = "Click a monster, a trigger or a player, and then another, to learn why the first has the second or has not.";
    renew(byId("details", HTMLElement), selected < 0 ? [element("p", {}, hint)] : this.facts());
    renew(byId("why", HTMLElement), selected < 0 || subject < 0 ? [] : this.why());
    byId("ask", HTMLElement).hidden = selected < 0;
  }

  facts() {
    const { recording, state: { selected, tick, map } } = this.app;
    const figure = recording.figure(selected, tick);
    const { name, kind, x, y, z, facing, target, parent, leader, state, hold, settings } = figure;
    const title = element("h3", {}, `${name} (${kind > MONSTER && canObserve(figure) ? "trigger" : KIND_NAMES[kind]})`);
    if (!recording.isAlive(selected, tick)) {
      return [title, element("p", {}, recording.data.maps.every((it) => it.isKept) ? "not in the world in this tick" : "not in this replay in this tick")];
    }
    const home = recording.data.maps[figure.map];
    if (!home?.isKept) return [title, element("p", {}, `on another map${home ? `, ${home.name},` : ""} which this replay leaves out`)];

    const around = figure.map === map ? this.app.figures : recording.figuresOn(figure.map, tick);
    /** @type {(kind: number, suspected?: boolean) => number[]} */
    const observers = (kind, suspected) => around.filter((other) => other.kind === kind && recording.subjectsOf(other.index, tick, suspected).includes(selected)).map(({ index }) => index);
    const place = `at ${+x.toFixed(2)}, ${+y.toFixed(2)}${z ? `, z ${+z.toFixed(2)}` : ""}${settings.fov === undefined ? "" : `, facing ${facing}°`}`;
    const elsewhere = figure.map === map ? [] : [element("p", { "data-key": "away", class: "away" }, `on another map: ${home.name}. `, button("go", () => this.app.goToSelected(), "Go there (G)"))];
    const threat = recording.threatOf(selected, tick);
    const doing = [settings.chase || state !== "idle" ? state : "", hold].filter(Boolean).join(", and ");
    return [
      title,
      ...elsewhere,
      element("p", {}, place),
      ...(doing ? [element("p", { "data-key": "state" }, `is ${doing}`)] : []),
      ...this.list(["client knows", "has spotted", "holds"][kind], recording.subjectsOf(selected, tick), true, canObserve(figure)),
      ...this.leftOut("leaves out, in a crowd", "crowd"),
      ...(kind === PLAYER ? this.leftOut("creates that wait", "create_limit") : []),
      ...this.list(`in team ${settings.team} with`, teammatesOf(figure, around).map(({ index }) => index), true),
      ...this.list("has threat on", [...threat.keys()], true, false, (index) => ` (${+(threat.get(index) ?? 0).toPrecision(6)})`),
      ...this.list("suspects", recording.subjectsOf(selected, tick, true), true),
      ...this.list("chases", target < 0 ? [] : [target], true),
      ...this.list("follows", leader < 0 ? [] : [leader], true),
      ...this.list("attached to", parent < 0 ? [] : [parent], true),
      ...this.list("carries", around.filter((other) => other.parent === selected).map(({ index }) => index), true),
      ...this.list("spotted by", observers(MONSTER), false, kind <= MONSTER),
      ...this.list("suspected by", observers(MONSTER, true), false),
      ...this.list("inside", observers(MONSTER + 1), false),
      ...this.list("seen by", observers(PLAYER), false, kind !== PLAYER),
      this.settings(figure),
    ];
  }

  /**
   * @param {string} label
   * @param {"crowd" | "create_limit"} limit
   */
  leftOut(label, limit) {
    const { recording, state: { selected, tick } } = this.app;
    const { count, nearest } = recording.leftOutBy(selected, tick, limit);
    if (count === nearest.length) return this.list(`${label}:`, nearest, true);
    if (nearest.length > 0) return this.list(`${label}: ${count}, of which the nearest are`, nearest, true);
    return [element("p", { "data-key": label }, `${label}: ${count < 0 ? "not known, as too many are at a limit in this tick" : count}`)];
  }

  /**
   * Each name asks why.
   * @param {string} label
   * @param {number[]} indexes
   * @param {boolean} areSubjects
   * @param {boolean} [saysNobody]
   * @param {(index: number) => string} [after] What follows each name.
   */
  list(label, indexes, areSubjects, saysNobody = false, after) {
    if (indexes.length === 0 && !saysNobody) return [];
    const { app, unfolded } = this;
    const ask = (/** @type {number} */ index) => (areSubjects ? app.ask(app.state.selected, index) : app.ask(index, app.state.selected));
    const shown = unfolded.has(label) ? indexes : indexes.slice(0, NAMES_IN_A_LIST);
    const names = shown.flatMap((index, at) => [at ? ", " : "", button(`${index}`, () => ask(index), app.recording.data.entities[index][0]), after?.(index) ?? ""]);
    const fold = button("fold", () => {
      if (!unfolded.delete(label)) unfolded.add(label);
      app.redraw();
    }, unfolded.has(label) ? "(show fewer)" : `and ${indexes.length - NAMES_IN_A_LIST} more`);
    const rest = indexes.length > NAMES_IN_A_LIST ? [" ", fold] : [];
    return [element("p", { "data-key": label }, `${label} `, element("span", {}, ...(indexes.length ? names : ["nobody"])), ...rest)];
  }

  /** @param {Figure} figure */
  settings({ kind, settings }) {
    /** @type {(entries: [string, unknown][]) => string} */
    const told = (entries) => entries.map(([key, value]) => `${key} = ${value === null ? "unset" : typeof value === "string" ? value : JSON.stringify(value)}`).join(", ");
    const defaults = Object.entries(this.app.recording.settings[kind]).filter(([key]) => !(key in settings));
    return element("div", { "data-key": "settings", class: "settings" }, told(Object.entries(settings)), element("details", {}, element("summary", {}, "settings at their default"), told(defaults)));
  }

  why() {
    const { recording, state: { selected, subject, tick } } = this.app;
    const pair = [selected, subject].map((index) => recording.figure(index, tick));
    const swap = button("swap", () => this.app.ask(subject, selected), "Swap (X)");
    const absent = pair.find(({ index }) => !recording.isAlive(index, tick));
    if (absent) return [element("p", {}, `${absent.name} is not there in this tick.`)];
    if (!canObserve(pair[0])) return [element("p", {}, `${pair[0].name} is an object, and sees nothing. `, swap)];
    const explanation = recording.explanation(selected, subject, tick);
    if (!explanation) {
      const { file, flags, firstTick } = recording.data;
      const command = ["ninegrid", "explain", `--tick=${firstTick + tick}`, ...flags, "--", file, pair[0].name, pair[1].name].map(forShell).join(" ");
      const copy = button("copy", () => {
        getSelection()?.selectAllChildren(byId("command", HTMLElement));
        navigator.clipboard?.writeText(command).catch(() => {});
      }, "Copy");
      return [element("p", {}, "The replay has no findings for this pair in this tick. This gives them:"), element("code", { id: "command" }, command), element("p", {}, copy, " ", swap)];
    }
    const decides = (/** @type {string[]} */ [holds]) => +(holds === holds.toUpperCase());
    const rows = explanation.findings.sort((a, b) => decides(b) - decides(a)).map(([holds, rule, detail]) => element("tr", decides([holds]) ? { class: "decides" } : { class: "" }, element("td", {}, holds), element("th", {}, rule), element("td", {}, detail)));
    return [
      element("h3", { id: "verdict" }, `${pair[0].name} ${explanation.verdict} ${pair[1].name}`),
      element("p", {}, `${explanation.question} `, swap),
      element("table", {}, ...rows),
    ];
  }
}
