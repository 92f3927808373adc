// The lists beside the map. Names only ever reach the page as text nodes.

/** How many events the list holds on each side of the current tick. */
const EVENTS_AROUND = 40;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(string | Node)} content
 */
function element(tag, ...content) {
  const made = document.createElement(tag);
  made.append(...content);
  return made;
}

/**
 * @param {Recording} recording
 * @param {ViewState} state
 * @param {Figure[]} figures Those on the map.
 */
function showDetails(recording, { selected, tick }, figures) {
  /** @type {(label: string, indexes: number[]) => string} */
  const list = (label, indexes) => {
    const names = indexes.slice(0, 8).map((index) => recording.data.entities[index][0]);
    return `${label} ${names.join(", ") || "nobody"}${indexes.length > 8 ? ` and ${indexes.length - 8} more` : ""}`;
  };
  /** @type {(kind: number) => number[]} */
  const observers = (kind) => figures.filter((other) => other.kind === kind && recording.subjectsOf(other.index, tick).includes(selected)).map((other) => other.index);
  let lines = ["Nothing.", "Click a player to see its nine pieces and what its client knows, or a monster to see whom it has spotted."];
  if (selected >= 0) {
    const { name, kind, x, y, reach, fov, facing, hidden, target } = recording.figure(selected, tick);
    const facts = [`at ${+x.toFixed(2)}, ${+y.toFixed(2)}${hidden ? "; hidden" : ""}`];
    if (kind === MONSTER) facts.push(`radius ${reach}${fov < 360 ? `, cone of ${fov}° facing ${facing}°` : ""}`);
    if (kind <= MONSTER) facts.push(list(kind === PLAYER ? "client knows" : "has spotted", recording.subjectsOf(selected, tick)));
    if (target >= 0) facts.push(list("chases", [target]));
    facts.push(kind === PLAYER ? list("spotted by", observers(MONSTER)) : list("seen by", observers(PLAYER)));
    lines = [`${name} (${KIND_NAMES[kind]})`, ...(recording.isAlive(selected, tick) ? facts : ["not in the world in this tick"])];
  }
  byId("details", HTMLElement).replaceChildren(...lines.map((line) => element("p", line)));
}

class EventList {
  /**
   * @param {Recording} recording
   * @param {(event: Happening) => void} jump
   */
  constructor(recording, jump) {
    this.recording = recording;
    this.jump = jump;
    /** The events that pass the filter. @type {number[]} */
    this.listed = [];
    this.filter = "";
    /** The tick that the list was built for. */
    this.tick = -1;
  }

  /** @param {ViewState} state */
  show({ selected, map, tick }) {
    const recording = this.recording;
    const withView = byId("with-view", HTMLInputElement).checked;
    const filter = [selected, selected < 0 && map, withView].join();
    if (filter === this.filter && tick === this.tick) return;
    if (filter !== this.filter) {
      this.listed = [];
      for (let index = 0; index < recording.eventCount; index++) {
        const event = recording.event(index);
        if (!withView && event.name.endsWith("appear")) continue;
        const concerns = selected < 0 ? recording.figure(event.observer, event.tick).map === map : event.observer === selected || event.subject === selected;
        if (concerns) this.listed.push(index);
      }
    }
    [this.filter, this.tick] = [filter, tick];
    this.build(countUpTo(this.listed.length, (at) => recording.event(this.listed[at]).tick, tick - 1));
  }

  /** @param {number} middle */
  build(middle) {
    const { firstTick, entities } = this.recording.data;
    const [from, to] = [Math.max(0, middle - EVENTS_AROUND), Math.min(this.listed.length, middle + EVENTS_AROUND)];
    const rows = this.listed.slice(from, to).map((index) => {
      const event = this.recording.event(index);
      const subject = event.subject < 0 ? "" : ` ${entities[event.subject][0]}`;
      const row = element("button", element("span", `${firstTick + event.tick}`), `${entities[event.observer][0]} `, element("b", event.name), subject, event.reason && ` (${event.reason})`);
      row.className = event.tick === this.tick ? "now" : event.tick > this.tick ? "ahead" : "";
      row.onclick = () => this.jump(event);
      return row;
    });
    /** @type {(count: number, label: string, at: number) => HTMLElement[]} */
    const more = (count, label, at) => (count > 0 ? [Object.assign(element("button", `${count} ${label}…`), { className: "ahead", onclick: () => this.build(at) })] : []);
    const list = byId("events", HTMLElement);
    list.replaceChildren(...more(from, "earlier", from), ...rows, ...more(this.listed.length - to, "later", to), ...(rows.length ? [] : [element("p", "None here.")]));
    list.scrollTop = (rows[middle - from] ?? rows.at(-1))?.offsetTop - list.clientHeight / 2;
  }
}

/**
 * @param {Recording} recording
 * @param {(index: number) => void} choose
 */
function listenToSearch(recording, choose) {
  const [search, matches] = [byId("search", HTMLInputElement), byId("matches", HTMLElement)];
  const names = recording.data.entities.map(([name]) => name.toLowerCase());
  search.oninput = () => {
    const wanted = search.value.trim().toLowerCase();
    const found = wanted ? names.flatMap((name, index) => (name.includes(wanted) ? [index] : [])) : [];
    const rows = found.sort((a, b) => names[a].length - names[b].length).slice(0, 10).map((index) => {
      const row = element("button", recording.data.entities[index][0]);
      row.onclick = () => {
        search.value = "";
        search.blur();
        matches.replaceChildren();
        choose(index);
      };
      return row;
    });
    matches.replaceChildren(...rows, ...(wanted && !rows.length ? [element("p", "No such name.")] : []));
  };
  search.onkeydown = (event) => {
    if (event.key === "Enter") matches.querySelector("button")?.click();
    if (event.key === "Escape") search.blur();
  };
}
