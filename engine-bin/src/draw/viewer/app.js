// The controls, and the state they change.

/** @type {[keyof Layers, string][]} */
const LAYER_NAMES = [["walls", "Walls"], ["pieces", "Pieces"], ["zones", "Zones"], ["groups", "Group rectangles"], ["senses", "Radii, cones, triggers"], ["heat", "Heat"]];

/**
 * Whether the focused control has a use of its own for the key.
 * @param {KeyboardEvent} event
 */
function belongsToControl({ target, key }) {
  const is = (/** @type {string} */ controls) => target instanceof Element && target.matches(controls);
  const moves = /^(Arrow|Home$|End$)/.test(key);
  return is("[type=search], [type=number]") || (key === " " && is("button, summary, select, [type=checkbox]")) || (moves && is("select, #floor"));
}

class App {
  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.camera = new Camera(byId("world", HTMLCanvasElement));
    this.legend = new Legend();
    this.shadows = new Shadows();
    this.details = new Details(this);
    this.busy = new Busy(this);
    this.events = new EventList(recording, (event) => this.jumpTo(event));
    this.maps = recording.keptMaps();
    /** @type {ViewState} */
    this.state = {
      map: this.maps.reduce((best, map) => (recording.visitors[map].length > recording.visitors[best].length ? map : best)),
      tick: 0,
      selected: -1,
      subject: -1,
      floor: -1,
      layers: { walls: true, pieces: true, zones: false, groups: true, senses: true, heat: false },
    };
    /** Those on the map in this tick. @type {Figure[]} */
    this.figures = [];
    /** While playing: the time of the last frame, and the part of a tick played since. @type {{time: number, part: number} | null} */
    this.playing = null;
    this.follows = false;
    this.frameRequested = false;
    /** What is wrong with the link or the typed tick, until the next step. */
    this.complaint = "";
    /** The link as this page last wrote or read it. */
    this.link = "";
    // They would hide a level.
    if (recording.landscapeOf(this.state.map)) Object.assign(this.state.layers, { pieces: false, groups: false });
    this.connectControls();
    this.openLink();
  }

  connectControls() {
    const { data, visitors } = this.recording;
    const [maps, scrub, typed] = [byId("map", HTMLSelectElement), byId("scrub", HTMLInputElement), byId("tick", HTMLInputElement)];
    const [floor, follow] = [byId("floor", HTMLInputElement), byId("follow", HTMLInputElement)];
    this.maps.forEach((map) => maps.add(new Option(`${data.maps[map].name} (${visitors[map].length})`)));
    maps.onchange = () => this.showMap(this.maps[maps.selectedIndex]);
    scrub.max = `${data.ticks - 1}`;
    scrub.oninput = () => this.seek(scrub.valueAsNumber);
    Object.assign(typed, { min: data.firstTick, max: data.firstTick + data.ticks - 1 });
    typed.onfocus = () => {
      this.step(0);
      typed.select();
    };
    typed.onchange = () => {
      if (typed.value) this.step(Math.round(typed.valueAsNumber) - data.firstTick - this.state.tick);
      if (!typed.validity.valid) this.complaint = `This replay has the ticks ${typed.min} to ${typed.max}.`;
      typed.valueAsNumber = data.firstTick + this.state.tick;
    };
    floor.oninput = () => {
      this.state.floor = floor.valueAsNumber;
      this.redraw();
    };
    follow.onchange = () => {
      this.follows = follow.checked;
      this.redraw();
    };
    for (const [layer, label] of LAYER_NAMES) {
      const box = Object.assign(element("input", {}), { type: "checkbox", id: `layer-${layer}`, checked: this.state.layers[layer] });
      box.onchange = () => {
        this.state.layers[layer] = box.checked;
        this.redraw();
      };
      byId("layers", HTMLElement).append(element("label", {}, box, ` ${label}`));
    }
    byId("play", HTMLElement).onclick = () => this.togglePlay();
    byId("back", HTMLElement).onclick = () => this.step(-1);
    byId("forward", HTMLElement).onclick = () => this.step(1);
    byId("fit", HTMLElement).onclick = () => this.fit();
    byId("with-view", HTMLElement).onchange = () => this.redraw();
    const names = [...new Set(data.entities.map(([name]) => name))];
    listenToSearch("search", names, (name) => this.choose(this.recording.named(name, this.state.tick)));
    listenToSearch("subject", names, (name) => this.ask(this.state.selected, this.recording.named(name, this.state.tick)));
    this.camera.listen((panned) => {
      this.follows &&= !panned;
      this.redraw();
    }, (left, top) => this.pick(left, top));
    document.onkeydown = (event) => this.press(event);
    // What the mouse has clicked would keep the space bar for itself.
    document.onclick = ({ detail, target }) => {
      const isControl = target instanceof Element && target.closest("button, summary, [type=checkbox]");
      if (detail > 0 && isControl) byId("world", HTMLElement).focus();
    };
    window.onhashchange = () => this.openLink();
  }

  openLink() {
    this.playing = null;
    this.complaint = followLink(this.recording, this.state, location.hash);
    this.link = linkTo(this.recording, this.state);
    this.fit();
    const selected = this.state.selected < 0 ? undefined : this.recording.figure(this.state.selected, this.state.tick);
    // In a large world the whole map would not show it.
    if (selected?.map === this.state.map && selected.reach * this.camera.scale < 30) this.centreOn(selected, true);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (["Escape", "Enter"].includes(event.key) && event.target === byId("tick", HTMLElement)) return byId("world", HTMLElement).focus();
    if (belongsToControl(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const [speed, stride] = [byId("speed", HTMLSelectElement), event.shiftKey ? 10 : 1];
    /** @type {(right: number, down: number) => () => void} */
    const pan = (right, down) => () => {
      this.follows = false;
      this.camera.pan(right * 80, down * 80);
    };
    /** @type {Record<string, (() => unknown) | undefined>} */
    const actions = {
      " ": () => this.togglePlay(),
      arrowleft: () => this.step(-stride),
      arrowright: () => this.step(stride),
      home: () => this.step(-Infinity),
      end: () => this.step(Infinity),
      "[": () => (speed.selectedIndex = Math.max(0, speed.selectedIndex - 1)),
      "]": () => (speed.selectedIndex = Math.min(speed.length - 1, speed.selectedIndex + 1)),
      "+": () => this.camera.zoom(1.4),
      "=": () => this.camera.zoom(1.4),
      "-": () => this.camera.zoom(1 / 1.4),
      w: pan(0, -1), a: pan(-1, 0), s: pan(0, 1), d: pan(1, 0),
      f: () => this.fit(),
      m: () => this.showMap(this.maps[(this.maps.indexOf(this.state.map) + 1) % this.maps.length]),
      g: () => this.goToSelected(),
      x: () => this.state.subject >= 0 && this.ask(this.state.subject, this.state.selected),
      t: () => byId("tick", HTMLElement).focus(),
      "/": () => byId("search", HTMLElement).focus(),
      "?": () => byId("subject", HTMLElement).focus(),
      escape: () => this.ask(this.state.subject < 0 ? -1 : this.state.selected, -1),
      ...Object.fromEntries(LAYER_NAMES.map(([layer], index) => [index + 1, () => byId(`layer-${layer}`, HTMLElement).click()])),
    };
    const action = actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
    this.redraw();
  }

  /** @param {number} tick */
  seek(tick) {
    this.complaint = "";
    this.state.tick = Math.max(0, Math.min(this.recording.data.ticks - 1, tick));
    this.redraw();
  }

  /** @param {number} ticks */
  step(ticks) {
    this.playing = null;
    this.seek(this.state.tick + ticks);
  }

  togglePlay() {
    this.playing = this.playing ? null : { time: performance.now(), part: 0 };
    this.seek(this.playing && this.state.tick === this.recording.data.ticks - 1 ? 0 : this.state.tick);
  }

  /** @param {number} map */
  showMap(map) {
    Object.assign(this.state, { map, floor: -1 });
    this.fit();
  }

  /** Shows the map; or its crowd, where a few far outliers make the map mostly empty. */
  fit() {
    const { bounds } = this.recording.data.maps[this.state.map];
    const figures = this.recording.figuresOn(this.state.map, this.state.tick);
    const skipped = Math.floor(figures.length * 0.03);
    const [[x0, x1], [y0, y1]] = [figures.map(({ x }) => x), figures.map(({ y }) => y)].map((values) => {
      values.sort((a, b) => a - b);
      const [low, high] = [values[skipped], values[values.length - 1 - skipped]];
      const room = Math.max((high - low) * 0.12, 3 * figures[0]?.reach, 1);
      return [low - room, high + room];
    });
    const mostlyEmpty = (x1 - x0) * (y1 - y0) * 2 < (bounds[2] - bounds[0]) * (bounds[3] - bounds[1]);
    this.camera.fit(mostlyEmpty ? [x0, y0, x1, y1] : bounds);
    this.follows = false;
    this.redraw();
  }

  /**
   * The first click selects, and the second names the subject. Further clicks on a pile go through those in it.
   * @param {number} left
   * @param {number} top
   */
  pick(left, top) {
    const { recording, state } = this;
    const asks = state.selected >= 0 && state.subject < 0 && canObserve(recording.figure(state.selected, state.tick));
    const apart = (/** @type {Figure} */ { x, y }) => Math.hypot(this.camera.left(x) - left, this.camera.top(y) - top);
    const shown = inTheOpen(recording, state, this.figures);
    const near = this.figures.filter((figure) => shown.has(figure.index) && apart(figure) < 16).sort((a, b) => apart(a) - apart(b));
    const pile = near.filter(({ x, y }) => Math.hypot(x - near[0].x, y - near[0].y) * this.camera.scale < 3).map(({ index }) => index).sort((a, b) => a - b);
    const latest = pile.length > 1 ? pile.indexOf(state.subject < 0 ? state.selected : state.subject) : -1;
    const picked = pile[(latest + 1) % pile.length] ?? -1;
    const isSubject = latest < 0 ? asks : state.subject >= 0;
    if (isSubject && picked >= 0 && picked !== state.selected) this.ask(state.selected, picked);
    else this.ask(picked, -1);
  }

  /**
   * @param {number} selected
   * @param {number} subject
   */
  ask(selected, subject) {
    this.follows &&= selected === this.state.selected;
    Object.assign(this.state, { selected, subject: subject === selected ? -1 : subject });
    byId("selection", HTMLElement).scrollTop = 0;
    this.redraw();
  }

  /**
   * Selects an entity and follows it, in a tick in which it lives.
   * @param {number} index
   */
  choose(index) {
    const [first, last] = this.recording.life(index);
    this.ask(index, -1);
    this.seek(Math.max(first, Math.min(last, this.state.tick)));
    this.goToSelected();
  }

  goToSelected() {
    this.follows = this.state.selected >= 0;
    if (this.follows) this.centreOn(this.recording.figure(this.state.selected, this.state.tick), true);
    this.redraw();
  }

  /** @param {Happening} event */
  jumpTo({ tick, observer, subject, reason }) {
    const { follows } = this;
    this.step(tick - this.state.tick);
    this.ask(observer, subject);
    this.follows = follows;
    if (!this.follows) this.centreOn(this.recording.figure(observer, reason === "map" ? tick - 1 : tick), true);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  lookAt(x, y) {
    this.follows = false;
    Object.assign(this.camera, { x, y });
    this.redraw();
  }

  /**
   * @param {Figure} figure
   * @param {boolean} closeUp
   */
  centreOn(figure, closeUp) {
    const { map, x, y, reach } = figure;
    if (!this.maps.includes(map)) return;
    if (map !== this.state.map) Object.assign(this.state, { map, floor: -1 });
    if (!isOnFloor(this.recording, this.state, figure)) {
      this.state.floor = this.recording.floorsOf(map).findIndex((_, floor) => isOnFloor(this.recording, { ...this.state, floor }, figure));
    }
    Object.assign(this.camera, { x, y });
    const piece = this.recording.data.maps[map].pieceSizes[1];
    if (closeUp) this.camera.scale = Math.max(this.camera.scale, this.camera.height / Math.max(3.4 * piece, 2.4 * reach));
  }

  redraw() {
    if (!this.frameRequested) requestAnimationFrame(() => this.frame());
    this.frameRequested = true;
  }

  frame() {
    const { recording, state, playing } = this;
    const { ticks, tickRate } = recording.data;
    this.frameRequested = false;
    if (playing) {
      const now = performance.now();
      const played = playing.part + (now - playing.time) / 1000 * tickRate * +byId("speed", HTMLSelectElement).value;
      this.playing = state.tick + played < ticks - 1 ? { time: now, part: played % 1 } : null;
      this.seek(state.tick + Math.floor(played));
    }
    // One who logs in again is another entity, of the same name.
    state.selected = recording.living(state.selected, state.tick);
    state.subject = recording.living(state.subject, state.tick);
    if (this.follows && state.selected >= 0) this.centreOn(recording.figure(state.selected, state.tick), false);
    this.figures = recording.figuresOn(state.map, state.tick);
    const pen = this.camera.canvas.getContext("2d");
    if (pen) new Painter(pen, this, this.figures).paint();
    this.legend.show();
    this.details.show();
    this.busy.show();
    this.events.show(state, !!this.playing);
    this.showControls();
    this.showNotices();
    // Browsers limit how often the address may change.
    if (!this.playing && this.link !== linkTo(recording, state)) history.replaceState(null, "", (this.link = linkTo(recording, state)));
  }

  showControls() {
    const { recording, state: { map, tick, floor, selected } } = this;
    const [{ firstTick, ticks, tickRate }, floors] = [recording.data, recording.floorsOf(map)];
    const [low, high] = (floors[floor] ?? []).map((z) => +z.toFixed(1));
    byId("map", HTMLSelectElement).selectedIndex = this.maps.indexOf(map);
    byId("scrub", HTMLInputElement).valueAsNumber = tick;
    byId("floors", HTMLElement).hidden = floors.length < 2;
    Object.assign(byId("floor", HTMLInputElement), { max: floors.length - 1, valueAsNumber: floor });
    byId("heights", HTMLElement).textContent = floor < 0 ? "all" : `z ${low}${high > low ? ` to ${high}` : ""}`;
    Object.assign(byId("follow", HTMLInputElement), { checked: this.follows, disabled: selected < 0 });
    renew(byId("play", HTMLElement), [new Text(this.playing ? "Pause" : "Play")]);
    if (document.activeElement?.id !== "tick") byId("tick", HTMLInputElement).valueAsNumber = firstTick + tick;
    byId("clock", HTMLElement).textContent = `of ${firstTick + ticks - 1}, at ${((firstTick + tick) / tickRate).toFixed(2)} s`;
  }

  showNotices() {
    const { recording: { data }, state: { map, tick } } = this;
    const { name, life: [first, last] } = data.maps[map];
    showNotice([
      this.complaint,
      tick < first ? `The map ${name} is not there yet: it is added in tick ${data.firstTick + first}.` : "",
      tick > last ? `The map ${name} is gone: it was removed in tick ${data.firstTick + last + 1}.` : "",
      data.shortfall ?? "",
    ].join(" ").trim());
  }
}

/** @param {string} text */
function showNotice(text) {
  const notice = byId("notice", HTMLElement);
  if (notice.textContent !== text) Object.assign(notice, { textContent: text, hidden: !text });
}

{
  /** @type {RecordingData} */
  const data = JSON.parse(byId("recording", HTMLElement).textContent ?? "");
  byId("title", HTMLElement).textContent = data.title;
  if (data.ticks > 0 && data.maps.some((map) => map.isKept)) new App(new Recording(data));
  else showNotice("Nothing was recorded.");
}
