// What the engine recorded, and ways to look a tick up in it. No rule is decided here.
// Ticks count from 0 in a recording; `firstTick` is the engine's number for tick 0.

/** @typedef {number[]} Timeline Rows laid end to end, each starting with the tick from which it holds. */
/** @typedef {[x0: number, y0: number, x1: number, y1: number]} Rect */
/** @typedef {[rect: Rect, first: number, last: number, changes: Timeline]} Span A group's rows are its bounds and its number of intruders. */
/** @typedef {{name: string, bounds: Rect, view: string, zoneSize: number, pieceSizes: Timeline, walls: Span[], groups: Span[]}} MapRecord */
/** @typedef {[name: string, kind: number, last: number, places: Timeline, states: Timeline]} EntityRecord */
/**
 * @typedef {object} RecordingData
 * @property {string} title
 * @property {number} tickRate
 * @property {number} firstTick
 * @property {number} ticks
 * @property {string | null} shortfall
 * @property {string[]} words Names of events and reasons.
 * @property {MapRecord[]} maps
 * @property {EntityRecord[]} entities
 * @property {number[]} liveAtStart Observer and subject of the pairs that began before the recording.
 * @property {number[]} events Rows of tick, name, observer, subject and reason; -1 for none.
 */
/**
 * @typedef {object} Figure An entity in one tick.
 * @property {number} index
 * @property {string} name
 * @property {number} kind
 * @property {number} map
 * @property {number} x
 * @property {number} y
 * @property {number} reach A monster's radius, or a player's view radius.
 * @property {number} fov
 * @property {number} facing
 * @property {boolean} hidden
 * @property {number} target
 * @property {number} column Of its zone.
 * @property {number} row
 */
/** @typedef {{tick: number, name: string, observer: number, subject: number, reason: string}} Happening */

const PLAYER = 0;
const MONSTER = 1;
const KIND_NAMES = ["player", "monster", "object"];
const STATE_WIDTH = 9;
const EVENT_WIDTH = 5;

/**
 * How many of `count` sorted items have a tick of at most `tick`.
 * @param {number} count
 * @param {(index: number) => number} tickOf
 * @param {number} tick
 */
function countUpTo(count, tickOf, tick) {
  let low = 0;
  while (low < count) {
    const middle = (low + count) >> 1;
    if (tickOf(middle) <= tick) low = middle + 1;
    else count = middle;
  }
  return low;
}

/**
 * Where the row that holds in `tick` starts, or the first row.
 * @param {Timeline} timeline
 * @param {number} width
 * @param {number} tick
 */
function rowAt(timeline, width, tick) {
  if (timeline.length === width) return 0;
  return Math.max(0, countUpTo(timeline.length / width, (row) => timeline[row * width], tick) - 1) * width;
}

class Recording {
  /** @param {RecordingData} data */
  constructor(data) {
    this.data = data;
    /** For each observer, rows of subject, first tick and last tick. @type {number[][]} */
    this.pairs = data.entities.map(() => []);
    /** The entities that are ever on each map. @type {number[][]} */
    this.visitors = data.maps.map(() => []);
    data.entities.forEach(([, , , , states], index) => {
      for (let row = 0; row < states.length; row += STATE_WIDTH) {
        const visitors = this.visitors[states[row + 1]];
        if (visitors && visitors.at(-1) !== index) visitors.push(index);
      }
    });
    this.eventCount = data.events.length / EVENT_WIDTH;
    this.indexPairs();
  }

  indexPairs() {
    const { liveAtStart, entities } = this.data;
    /** @type {Map<number, number>} */
    const open = new Map();
    /** @type {(observer: number, subject: number, tick: number) => void} */
    const begin = (observer, subject, tick) => {
      open.set(observer * entities.length + subject, this.pairs[observer].push(subject, tick, Infinity) - 1);
    };
    for (let at = 0; at < liveAtStart.length; at += 2) begin(liveAtStart[at], liveAtStart[at + 1], 0);
    for (let index = 0; index < this.eventCount; index++) {
      const { tick, name, observer, subject } = this.event(index);
      if (name === "spotted" || name === "appear") begin(observer, subject, tick);
      const end = name === "lost" || name === "disappear" ? open.get(observer * entities.length + subject) : undefined;
      if (end !== undefined) this.pairs[observer][end] = Math.min(this.pairs[observer][end], tick - 1);
    }
  }

  /**
   * @param {number} index
   * @returns {Happening}
   */
  event(index) {
    const { events, words } = this.data;
    const at = index * EVENT_WIDTH;
    return { tick: events[at], name: words[events[at + 1]], observer: events[at + 2], subject: events[at + 3], reason: words[events[at + 4]] ?? "" };
  }

  /**
   * The entity as it was in `tick`, or as near to that as it lived.
   * @param {number} index
   * @param {number} tick
   * @returns {Figure}
   */
  figure(index, tick) {
    const [name, kind, , places, states] = this.data.entities[index];
    const place = rowAt(places, 3, tick);
    const at = rowAt(states, STATE_WIDTH, tick);
    return {
      index, name, kind, x: places[place + 1], y: places[place + 2],
      map: states[at + 1], reach: states[at + 2], fov: states[at + 3], facing: states[at + 4],
      hidden: states[at + 5] === 1, target: states[at + 6], column: states[at + 7], row: states[at + 8],
    };
  }

  /**
   * The first and last tick of an entity.
   * @param {number} index
   */
  life(index) {
    const [, , last, places] = this.data.entities[index];
    return [places[0], last];
  }

  /**
   * @param {number} index
   * @param {number} tick
   */
  isAlive(index, tick) {
    const entity = this.data.entities[index];
    return entity[3][0] <= tick && tick <= entity[2];
  }

  /**
   * @param {number} map
   * @param {number} tick
   */
  figuresOn(map, tick) {
    return this.visitors[map].filter((index) => this.isAlive(index, tick)).map((index) => this.figure(index, tick)).filter((figure) => figure.map === map);
  }

  /**
   * Whom a monster has spotted, or what a player's client knows.
   * @param {number} observer
   * @param {number} tick
   */
  subjectsOf(observer, tick) {
    const pairs = this.pairs[observer];
    const subjects = [];
    for (let at = 0; at < pairs.length && pairs[at + 1] <= tick; at += 3) {
      if (tick <= pairs[at + 2]) subjects.push(pairs[at]);
    }
    return subjects;
  }
}
