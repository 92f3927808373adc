// The controls, and the state they change.

/** @type {[keyof Layers, string][]} */
const LAYER_NAMES = [["walls", "Walls"], ["pieces", "Pieces"], ["zones", "Zones"], ["groups", "Group rectangles"], ["senses", "Radii and cones"]];

class App {
  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.camera = new Camera(byId("world", HTMLCanvasElement));
    this.events = new EventList(recording, (event) => this.jumpTo(event));
    const sizes = recording.visitors.map((visitors) => visitors.length);
    /** @type {ViewState} */
    this.state = {
      map: sizes.reduce((best, size, map) => (size > sizes[best] ? map : best), 0),
      tick: 0,
      selected: -1,
      layers: { walls: true, pieces: true, zones: false, groups: true, senses: true },
    };
    /** Those on the map in this tick. @type {Figure[]} */
    this.figures = [];
    /** While playing: the time of the last frame, and the part of a tick played since. @type {{time: number, part: number} | null} */
    this.playing = null;
    this.follows = false;
    this.frameRequested = false;
    this.connectControls();
    this.fit();
  }

  connectControls() {
    const { data, visitors } = this.recording;
    const [maps, scrub] = [byId("map", HTMLSelectElement), byId("scrub", HTMLInputElement)];
    data.maps.forEach((map, index) => maps.add(new Option(`${map.name} (${visitors[index].length})`)));
    maps.onchange = () => this.showMap(maps.selectedIndex);
    scrub.max = `${data.ticks - 1}`;
    scrub.oninput = () => this.seek(scrub.valueAsNumber);
    for (const [layer, label] of LAYER_NAMES) {
      const box = Object.assign(element("input"), { type: "checkbox", id: `layer-${layer}`, checked: this.state.layers[layer] });
      box.onchange = () => {
        this.state.layers[layer] = box.checked;
        this.redraw();
      };
      byId("layers", HTMLElement).append(element("label", box, ` ${label}`));
    }
    byId("play", HTMLElement).onclick = () => this.togglePlay();
    byId("back", HTMLElement).onclick = () => this.step(-1);
    byId("forward", HTMLElement).onclick = () => this.step(1);
    byId("fit", HTMLElement).onclick = () => this.fit();
    byId("with-view", HTMLElement).onchange = () => this.redraw();
    listenToSearch(this.recording, (index) => this.focus(index));
    this.camera.listen((panned) => {
      this.follows &&= !panned;
      this.redraw();
    }, (left, top) => this.pick(left, top));
    document.onkeydown = (event) => this.press(event);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.target === byId("search", HTMLElement) || event.ctrlKey || event.metaKey || event.altKey) return;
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
      m: () => this.showMap((this.state.map + 1) % this.recording.data.maps.length),
      "/": () => byId("search", HTMLElement).focus(),
      escape: () => (this.state.selected = -1),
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
    Object.assign(this.state, { map, selected: -1 });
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
   * @param {number} left
   * @param {number} top
   */
  pick(left, top) {
    let nearest = 16;
    [this.state.selected, this.follows] = [-1, false];
    for (const { x, y, index } of this.figures) {
      const distance = Math.hypot(this.camera.left(x) - left, this.camera.top(y) - top);
      if (distance < nearest) [nearest, this.state.selected] = [distance, index];
    }
    this.redraw();
  }

  /**
   * Selects an entity and follows it, in a tick in which it lives.
   * @param {number} index
   */
  focus(index) {
    const [first, last] = this.recording.life(index);
    [this.state.selected, this.follows] = [index, true];
    this.seek(Math.max(first, Math.min(last, this.state.tick)));
    this.centreOn(this.recording.figure(index, this.state.tick), true);
  }

  /** @param {Happening} event */
  jumpTo({ tick, observer }) {
    this.step(tick - this.state.tick);
    this.follows = false;
    this.centreOn(this.recording.figure(observer, tick), true);
  }

  /**
   * @param {Figure} figure
   * @param {boolean} closeUp
   */
  centreOn({ map, x, y, reach }, closeUp) {
    if (map < 0) return;
    this.state.map = map;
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
    const { firstTick, ticks, tickRate } = recording.data;
    this.frameRequested = false;
    if (playing) {
      const now = performance.now();
      const played = playing.part + (now - playing.time) / 1000 * tickRate * +byId("speed", HTMLSelectElement).value;
      this.playing = state.tick + played < ticks - 1 ? { time: now, part: played % 1 } : null;
      this.seek(state.tick + Math.floor(played));
    }
    if (this.follows && state.selected >= 0) this.centreOn(recording.figure(state.selected, state.tick), false);
    this.figures = recording.figuresOn(state.map, state.tick);
    const pen = this.camera.canvas.getContext("2d");
    if (pen) new Painter(pen, this.camera, recording, state).paint(this.figures);
    showDetails(recording, state, this.figures);
    this.events.show(state);
    byId("map", HTMLSelectElement).selectedIndex = state.map;
    byId("scrub", HTMLInputElement).valueAsNumber = state.tick;
    byId("play", HTMLElement).textContent = this.playing ? "Pause" : "Play";
    byId("clock", HTMLElement).textContent = `tick ${firstTick + state.tick} of ${firstTick + ticks - 1}, ${((firstTick + state.tick) / tickRate).toFixed(2)} s`;
  }
}

{
  /** @type {RecordingData} */
  const data = JSON.parse(byId("recording", HTMLElement).textContent ?? "");
  const empty = data.ticks === 0 || data.maps.length === 0;
  const notice = empty ? "Nothing was recorded." : data.shortfall;
  byId("title", HTMLElement).textContent = data.title;
  Object.assign(byId("notice", HTMLElement), { textContent: notice, hidden: !notice });
  if (!empty) new App(new Recording(data));
}
