// Which ticks, places and clients were busiest: the strip along the timeline, the layer of heat, and their lists.

const BUSIEST = 5;
/** So many squares of heat lie along the longer side of where things happened. */
const HEAT_SQUARES = 48;

/** @typedef {{rect: Rect, events: number}} Square */

/**
 * The greatest of some numbers, which may be too many to spread.
 * @param {Iterable<number>} numbers
 */
function greatest(numbers) {
  let most = -Infinity;
  for (const number of numbers) most = Math.max(most, number);
  return most;
}

/** @param {number} count */
function eventsOf(count) {
  return count === 1 ? "1 event" : `${count} events`;
}

/** @param {number} micros */
function milliseconds(micros) {
  return `${+(micros / 1000).toPrecision(3)} ms`;
}

class Busy {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    const { recording } = app;
    this.micros = recording.data.micros.map((micros) => micros ?? 0);
    /** How many events each tick has. @type {number[]} */
    this.events = this.micros.map(() => 0);
    for (let index = 0; index < recording.eventCount; index++) {
      const { tick } = recording.event(index);
      if (tick >= 0) this.events[tick]++;
    }
    /** By map, the busiest first. @type {Map<number, Square[]>} */
    this.squares = new Map();
    /** The map whose lists are shown. */
    this.listed = -1;
    const strip = byId("strip", HTMLCanvasElement);
    strip.onclick = ({ offsetX }) => app.step(this.busiestAt(offsetX / strip.clientWidth, 3 / strip.clientWidth) - app.state.tick);
    new ResizeObserver(() => this.drawStrip()).observe(strip);
  }

  /**
   * One pixel may stand for many ticks, and a click means the one that stands out.
   * @param {number} share Of the timeline.
   * @param {number} leeway
   */
  busiestAt(share, leeway) {
    const count = this.micros.length;
    const [first, last] = [share - leeway, share + leeway].map((end) => Math.max(0, Math.min(count - 1, Math.floor(end * count))));
    const near = this.load().slice(first, last + 1);
    return first + near.indexOf(greatest(near));
  }

  /** Times, or events where a recording has no times. */
  load() {
    return this.app.recording.data.micros[0] === null ? this.events : this.micros;
  }

  /** Times stand above the middle, and events hang below it. */
  drawStrip() {
    const strip = byId("strip", HTMLCanvasElement);
    const [width, height] = [strip.clientWidth, strip.clientHeight].map((length) => Math.round(length * devicePixelRatio));
    const pen = Object.assign(strip, { width, height }).getContext("2d");
    if (!pen) return;
    for (const [values, colour, side] of /** @type {const} */ ([[this.micros, ORANGE, -1], [this.events, SKY, 1]])) {
      const most = Math.max(1, greatest(values));
      pen.fillStyle = colour;
      for (let left = 0; left < width; left++) {
        const first = Math.floor(left / width * values.length);
        const end = Math.max(first + 1, Math.floor((left + 1) / width * values.length));
        pen.fillRect(left, height / 2, 1, side * Math.ceil(greatest(values.slice(first, end)) / most * height / 2));
      }
    }
  }

  /**
   * Where the observers of all the replay's events were.
   * @param {number} map
   */
  squaresOf(map) {
    const known = this.squares.get(map);
    if (known) return known;
    const { recording } = this.app;
    /** @type {[number[], number[]]} */
    const [xs, ys] = [[], []];
    for (let index = 0; index < recording.eventCount; index++) {
      const { tick, observer } = recording.event(index);
      const figure = recording.figure(observer, tick);
      if (tick < 0 || figure.map !== map) continue;
      xs.push(figure.x);
      ys.push(figure.y);
    }
    const spread = (/** @type {number[]} */ values) => greatest(values) + greatest(values.map((value) => -value));
    const [x0, y0, x1, y1] = recording.data.maps[map].bounds;
    const side = Math.max(spread(xs), spread(ys), Math.min(x1 - x0, y1 - y0, 50 * HEAT_SQUARES) / 4) / HEAT_SQUARES;
    /** @type {Map<string, Square>} */
    const found = new Map();
    xs.forEach((x, at) => {
      const [left, top] = [x, ys[at]].map((along) => Math.floor(along / side) * side);
      const square = found.get(`${left} ${top}`) ?? { rect: [left, top, left + side, top + side], events: 0 };
      square.events++;
      found.set(`${left} ${top}`, square);
    });
    const squares = [...found.values()].sort((a, b) => b.events - a.events);
    this.squares.set(map, squares);
    return squares;
  }

  show() {
    const { recording: { data }, state: { tick, map, layers } } = this.app;
    const time = data.micros[tick];
    byId("time", HTMLElement).textContent = time === null ? "no times" : `${milliseconds(time)}${data.isOfHost ? " on the host" : ""}`;
    byId("count", HTMLElement).textContent = eventsOf(this.events[tick]);
    const panel = byId("busiest", HTMLElement);
    panel.hidden = !layers.heat;
    if (!layers.heat || this.listed === map) return;
    this.listed = map;
    const told = data.hasUpdates ? "creates, deletes and updates" : "creates and deletes";
    panel.replaceChildren(
      element("summary", {}, "The busiest"),
      element("h2", {}, "Ticks"), element("div", { id: "busiest-ticks" }, ...this.ticks()),
      element("h2", {}, "Places"), element("div", { id: "busiest-places" }, ...this.places(map)),
      element("h2", {}, `Clients, by ${told}`), element("div", { id: "busiest-clients" }, ...this.clients()),
    );
  }

  ticks() {
    const { app } = this;
    const load = this.load();
    return [...load.keys()].sort((a, b) => load[b] - load[a]).slice(0, BUSIEST).map((tick) => {
      const time = load === this.micros ? `${milliseconds(this.micros[tick])}, ` : "";
      return button(`${tick}`, () => app.step(tick - app.state.tick), `${app.recording.data.firstTick + tick}: ${time}${eventsOf(this.events[tick])}`);
    });
  }

  /** @param {number} map */
  places(map) {
    return this.squaresOf(map).slice(0, BUSIEST).map(({ rect: [x0, y0, x1, y1], events }) => {
      const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
      return button(`${x} ${y}`, () => this.app.lookAt(x, y), `${eventsOf(events)} at ${+x.toFixed(1)}, ${+y.toFixed(1)}`);
    });
  }

  clients() {
    const { app } = this;
    const { told, entities, firstTick } = app.recording.data;
    return Object.entries(told).sort((a, b) => b[1][0] - a[1][0]).slice(0, BUSIEST).map(([index, [all, most, tick]]) => {
      const go = () => {
        app.step(tick - app.state.tick);
        app.choose(+index);
      };
      return button(index, go, `${entities[+index][0]}: ${all}, and ${most} of those in tick ${firstTick + tick}`);
    });
  }
}
