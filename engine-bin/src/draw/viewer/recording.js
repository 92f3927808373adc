// What the engine recorded, and ways to look a tick up in it. No rule is decided here.
// Ticks count from 0 in a recording; `firstTick` is the engine's number for tick 0.

/** @typedef {number[]} Timeline Rows laid end to end, each starting with the tick from which it holds. */
/** @typedef {[x0: number, y0: number, x1: number, y1: number]} Rect */
/** @typedef {[rect: Rect, first: number, last: number, changes: Timeline]} Span A group's rows are its bounds and its number of intruders. */
/**
 * @typedef {object} MapRecord
 * @property {string} name
 * @property {boolean} isKept Of one that `--replay-map` leaves out, only the name is of use.
 * @property {[first: number, last: number]} life
 * @property {Rect} bounds
 * @property {string} view
 * @property {boolean} viewWalls
 * @property {number} zoneSize
 * @property {Timeline} pieceSizes
 * @property {number | null} landscape
 * @property {Span[]} walls
 * @property {Span[]} barriers These two hold the walls as well, or else nothing.
 * @property {Span[]} screens
 * @property {Span[]} groups
 */
/**
 * @typedef {object} Landscape
 * @property {number[]} storeys The lowest height, those between storeys, and the highest.
 * @property {number[][]} polygons Each is its storey, its shade from 0 to 1, and then x and y of each corner.
 */
/** @typedef {[name: string, kind: number, last: number, places: Timeline, states: Timeline, routes: Lists, threats: Lists]} EntityRecord */
/** @typedef {[tick: number, numbers: number[]][]} Lists Each holds from its tick on. */
/** @typedef {[first: number, last: number, form: number, numbers: string]} FindingRow */
/**
 * @typedef {object} RecordingData
 * @property {string} title
 * @property {string} file
 * @property {string[]} flags What `explain` needs besides the file.
 * @property {number} tickRate
 * @property {number} firstTick
 * @property {number} ticks
 * @property {string | null} shortfall
 * @property {string[]} words Names of events and reasons.
 * @property {MapRecord[]} maps
 * @property {Landscape[]} landscapes
 * @property {EntityRecord[]} entities
 * @property {string[]} settings As JSON: the defaults of each kind, and then how entities differ from those.
 * @property {number[]} events Rows of tick, name, observer, subject and reason; -1 for none. Older pairs begin in tick -1.
 * @property {string[]} forms Explanations with `#` for each number.
 * @property {Record<number, Record<number, FindingRow[] | undefined> | undefined>} findings By observer and subject.
 * @property {Record<number, LeftOutRow[] | undefined>} leftOut By observer, for the ticks in which it is at a limit.
 * @property {(number | null)[]} micros How long each tick took.
 * @property {boolean} isOfHost Whether those are the times of a flight recording's host.
 * @property {boolean} hasUpdates
 * @property {Record<number, [all: number, most: number, when: number]>} told What each client was sent, and the most in one tick.
 */
/** @typedef {[first: number, last: number, crowd: number[], waiting: number[]]} LeftOutRow Each list is a count, or -1 if that is not known, and then the nearest. */
/** @typedef {{chase?: boolean, fov?: number, near_radius?: number, hidden?: boolean, trigger_radius?: number, trigger_polygon?: number[][], team?: string, view_radius?: number}} Settings */
/**
 * @typedef {object} Figure An entity in one tick.
 * @property {number} index
 * @property {string} name
 * @property {number} kind
 * @property {number} map
 * @property {number} x
 * @property {number} y
 * @property {number} z
 * @property {number} reach A monster's radius, or a player's view radius.
 * @property {number} facing
 * @property {number} target
 * @property {number} parent
 * @property {number} leader
 * @property {string} state
 * @property {string} hold Empty while it is free.
 * @property {number} column Of its zone.
 * @property {number} row
 * @property {Settings} settings Those that are not the default.
 */
/** @typedef {{tick: number, name: string, observer: number, subject: number, reason: string}} Happening */
/** @typedef {{question: string, findings: string[][], verdict: string}} Explanation */

const PLAYER = 0;
const MONSTER = 1;
const KIND_NAMES = /** @type {const} */ (["player", "monster", "object"]);
const PLACE_WIDTH = 4;
const STATE_WIDTH = 12;
const STATE_NAMES = ["idle", "fighting", "fleeing", "returning"];
const HOLD_NAMES = ["", "rooted", "stunned"];
const EVENT_WIDTH = 5;
const BEGINS = ["spotted", "appear", "suspects", "entered"];
const ENDS = ["lost", "disappear", "dismissed", "exited", "forgets"];
/** With more heights than this, a map is cut into so many bands. */
const MOST_FLOORS = 24;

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

/**
 * @param {Lists} lists
 * @param {number} tick
 */
function listAt(lists, tick) {
  return lists[countUpTo(lists.length, (at) => lists[at][0], tick) - 1]?.[1] ?? [];
}

/**
 * @param {Figure} figure
 * @param {Figure[]} around
 */
function teammatesOf({ index, settings: { team } }, around) {
  return team ? around.filter((other) => other.settings.team === team && other.index !== index) : [];
}

class Recording {
  /** @param {RecordingData} data */
  constructor(data) {
    this.data = data;
    /** @type {Settings[]} */
    this.settings = data.settings.map((text) => JSON.parse(text));
    /** For each observer, rows of subject, first tick, last tick, and 1 if it is only suspected. @type {number[][]} */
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
    /** @type {Map<number, [low: number, high: number][]>} */
    this.floors = new Map();
    this.indexPairs();
  }

  indexPairs() {
    /** @type {Map<number, number>} */
    const open = new Map();
    for (let index = 0; index < this.eventCount; index++) {
      const { tick, name, observer, subject } = this.event(index);
      if (!BEGINS.includes(name) && !ENDS.includes(name)) continue;
      const [key, pairs] = [observer * this.pairs.length + subject, this.pairs[observer]];
      const end = open.get(key);
      if (end !== undefined) pairs[end] = Math.min(pairs[end], tick - 1);
      if (BEGINS.includes(name)) open.set(key, pairs.push(subject, tick, Infinity, +(name === "suspects")) - 2);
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
    const place = rowAt(places, PLACE_WIDTH, tick);
    const at = rowAt(states, STATE_WIDTH, tick);
    return {
      index, name, kind, x: places[place + 1], y: places[place + 2], z: places[place + 3],
      map: states[at + 1], reach: states[at + 2], facing: states[at + 3], target: states[at + 4], parent: states[at + 5],
      column: states[at + 6], row: states[at + 7], settings: this.settings[states[at + 8]],
      state: STATE_NAMES[states[at + 9]], hold: HOLD_NAMES[states[at + 10]], leader: states[at + 11],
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
   * Whom a monster has spotted or suspects, who is in a trigger, or what a player's client knows.
   * @param {number} observer
   * @param {number} tick
   */
  subjectsOf(observer, tick, suspected = false) {
    const pairs = this.pairs[observer];
    const subjects = [];
    for (let at = 0; at < pairs.length && pairs[at + 1] <= tick; at += 4) {
      if (tick <= pairs[at + 2] && pairs[at + 3] === +suspected) subjects.push(pairs[at]);
    }
    return subjects;
  }

  /**
   * Of those of that name, the one that lives in `tick`, or else the nearest to it; -1 if there is none.
   * @param {string} name
   * @param {number} tick
   */
  named(name, tick) {
    return nearestInTime(this.data.entities.flatMap((entity, index) => (entity[0] === name ? [index] : [])), (index) => this.life(index), tick);
  }

  /**
   * @param {string} name
   * @param {number} tick
   */
  mapNamed(name, tick) {
    const { maps } = this.data;
    return nearestInTime(this.keptMaps().filter((index) => maps[index].name === name), (index) => maps[index].life, tick);
  }

  keptMaps() {
    return this.data.maps.flatMap(({ isKept }, index) => (isKept ? [index] : []));
  }

  /** @param {number} map */
  landscapeOf(map) {
    const { landscape } = this.data.maps[map];
    return landscape === null ? undefined : this.data.landscapes[landscape];
  }

  /**
   * The corners that a walker has yet to pass, as x and y of each.
   * @param {number} index
   * @param {number} tick
   */
  routeOf(index, tick) {
    return listAt(this.data.entities[index][5], tick);
  }

  /**
   * The threat that a monster has on each subject, the highest first.
   * @param {number} index
   * @param {number} tick
   */
  threatOf(index, tick) {
    const numbers = listAt(this.data.entities[index][6], tick);
    return new Map(numbers.flatMap((subject, at) => (at % 2 ? [] : [[subject, numbers[at + 1]]])));
  }

  /**
   * The ranges of height that can be shown alone, from the lowest on.
   * @param {number} map
   */
  floorsOf(map) {
    const known = this.floors.get(map);
    if (known) return known;
    const storeys = this.landscapeOf(map)?.storeys ?? [];
    if (storeys.length > 2) return storeys.slice(1).map((high, at) => /** @type {[number, number]} */ ([storeys[at], high]));
    /** @type {Set<number>} */
    const found = new Set();
    for (const index of this.visitors[map]) {
      const [, , , places, states] = this.data.entities[index];
      for (const [rows, width] of /** @type {const} */ ([[places, PLACE_WIDTH], [states, STATE_WIDTH]])) {
        for (let at = 0; at < rows.length; at += width) {
          if (states[rowAt(states, STATE_WIDTH, rows[at]) + 1] === map) found.add(places[rowAt(places, PLACE_WIDTH, rows[at]) + 3]);
        }
      }
    }
    const heights = [...found].sort((a, b) => a - b);
    const band = (heights[heights.length - 1] - heights[0]) / MOST_FLOORS;
    /** @type {[number, number][]} */
    const floors = [];
    for (const z of heights) {
      const top = floors.at(-1);
      if (top && heights.length > MOST_FLOORS && z < top[0] + band) top[1] = z;
      else floors.push([z, z]);
    }
    this.floors.set(map, floors);
    return floors;
  }

  /**
   * What the engine said of a pair, if that was recorded.
   * @param {number} observer
   * @param {number} subject
   * @param {number} tick
   * @returns {Explanation | undefined}
   */
  explanation(observer, subject, tick) {
    const rows = this.data.findings[observer]?.[subject] ?? [];
    const row = rows[countUpTo(rows.length, (at) => rows[at][0], tick) - 1];
    if (!row || row[1] < tick) return undefined;
    const numbers = row[3].split(" ");
    const lines = this.data.forms[row[2]].replaceAll("#", () => numbers.shift() ?? "").split("\n");
    return { question: lines[0], findings: lines.slice(1, -1).map((line) => line.split("\t")), verdict: lines[lines.length - 1] };
  }

  /**
   * How many an observer would have but for a limit, or -1 if that is not known; and the nearest of those.
   * @param {number} observer
   * @param {number} tick
   * @param {"crowd" | "create_limit"} limit
   */
  leftOutBy(observer, tick, limit) {
    const rows = this.data.leftOut[observer] ?? [];
    const row = rows[countUpTo(rows.length, (at) => rows[at][0], tick) - 1];
    const [count, ...nearest] = !row || row[1] < tick ? [0] : row[limit === "crowd" ? 2 : 3];
    return { count, nearest };
  }

  /**
   * The entity, or else one of its name that lives in `tick`.
   * @param {number} index
   * @param {number} tick
   */
  living(index, tick) {
    if (index < 0 || this.isAlive(index, tick)) return index;
    const namesake = this.named(this.data.entities[index][0], tick);
    return this.isAlive(namesake, tick) ? namesake : index;
  }
}

/**
 * @param {number[]} indexes
 * @param {(index: number) => number[]} lifeOf
 * @param {number} tick
 */
function nearestInTime(indexes, lifeOf, tick) {
  const apart = (/** @type {number} */ index) => Math.max(lifeOf(index)[0] - tick, tick - lifeOf(index)[1]);
  return indexes.sort((a, b) => apart(a) - apart(b))[0] ?? -1;
}

/**
 * @param {Span[]} spans
 * @param {number} tick
 */
function spansIn(spans, tick) {
  return spans.filter(([, first, last]) => first <= tick && tick <= last);
}
