// The client's end of ninegrid: it reads frames, keeps the world that they tell of, and says where to draw each entity.
// It imports nothing, so a browser can load it as it is. Its documentation is in client.d.ts.

const VERSION = 1;
const KINDS = /** @type {const} */ (["player", "monster", "object"]);
const SLOTS = 8;
const EMPTY = new Uint8Array(0);
/** How much of its error the clock makes up with each frame. */
const CATCHING_UP = 0.05;

/** @typedef {[number, number, number]} Cell In multiples of the precision, with the height last. */
/** @typedef {{tickRate: number, precision: number, isYUp: boolean, rings: {distance: number, period: number}[]}} MapInfo */
/**
 * @typedef {object} Place
 * @property {Cell} at Unless it is whole, only the low 16 bits of each.
 * @property {number} axes
 * @property {boolean} isWhole
 * @property {boolean} isTeleport
 * @property {number} facing
 * @property {{way: Cell, ticks: number} | null} leg
 * @property {boolean} isLink
 */
/**
 * @typedef {{what: "enter", map: MapInfo} | {what: "leave"} | {what: "delete"} | {what: "place", place: Place}
 *   | {what: "create", kind: (typeof KINDS)[number], parent: number | null, place: Place, data: Uint8Array[]}
 *   | {what: "parent", parent: number | null} | {what: "data", slot: number, bytes: Uint8Array}
 *   | {what: "message", bytes: Uint8Array}} Content
 */
/** @typedef {{byte: number, id: number, content: Content}} FrameRecord */

export class DamagedFrame extends Error {
  /**
   * @param {number} byte
   * @param {string} cause
   */
  constructor(byte, cause) {
    super(`the frame is refused at byte ${byte}: ${cause}`);
    this.name = "DamagedFrame";
  }
}

/** Reads a frame's records. It knows nothing of the world. */
class Cursor {
  at = 0;

  /** @param {Uint8Array | ArrayBuffer} bytes */
  constructor(bytes) {
    if (!ArrayBuffer.isView(bytes) && !(bytes instanceof ArrayBuffer)) {
      throw new TypeError('a frame is a Uint8Array or an ArrayBuffer; a WebSocket needs binaryType = "arraybuffer"');
    }
    this.bytes = ArrayBuffer.isView(bytes) ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength) : new Uint8Array(bytes);
  }

  /** @type {(holds: boolean, cause: string) => void} */
  require(holds, cause) {
    if (!holds) throw new DamagedFrame(this.at, cause);
  }

  /** A copy, so that the frame's memory can be used again. */
  take(/** @type {number} */ count) {
    this.require(count <= this.bytes.length - this.at, "it ends too early");
    this.at += count;
    return this.bytes.slice(this.at - count, this.at);
  }

  byte() {
    this.require(this.at < this.bytes.length, "it ends too early");
    return this.bytes[this.at++];
  }

  number() {
    let number = 0;
    for (let scale = 1; scale < 2 ** 49; scale *= 128) {
      const byte = this.byte();
      number += (byte & 0x7f) * scale;
      if (byte < 0x80) return number;
    }
    throw new DamagedFrame(this.at, "a number is too long");
  }

  signed() {
    const number = this.number();
    this.require(number < 2 ** 33, "a place is too far out");
    return number % 2 ? -(number + 1) / 2 : number / 2;
  }

  short() {
    return this.byte() | (this.byte() << 8);
  }

  float() {
    return new DataView(this.take(4).buffer).getFloat32(0, true);
  }

  facing() {
    return ((this.byte() << 24) >> 24) * (360 / 256);
  }

  id(/** @type {number} */ number) {
    this.require(number < 2 ** 24, "an id is too large");
    return number;
  }

  parent() {
    const number = this.number();
    return number ? this.id(number - 1) : null;
  }

  /** @type {(axes: number) => Place} */
  step(axes) {
    const [x, y, facing] = [this.short(), this.short(), this.facing()];
    return { at: [x, y, axes === 3 ? this.short() : 0], axes, isWhole: false, isTeleport: false, facing, leg: null, isLink: false };
  }

  /** @returns {Place} */
  place() {
    const flags = this.byte();
    this.require(flags < 32, "a place has an unknown flag");
    const [hasHeight, isWhole, isTeleport, hasLeg, isLink] = [1, 2, 4, 8, 16].map((flag) => (flags & flag) !== 0);
    /** @type {(next: () => number) => Cell} */
    const cell = (next) => [next(), next(), hasHeight ? next() : 0];
    const at = cell(() => (isWhole ? this.signed() : this.short()));
    const facing = this.facing();
    const leg = hasLeg ? { way: cell(() => this.signed()), ticks: this.number() / 256 } : null;
    return { at, axes: hasHeight ? 3 : 2, isWhole, isTeleport, facing, leg, isLink };
  }

  /** @type {(kind: (typeof KINDS)[number]) => Content} */
  create(kind) {
    const [parent, place] = [this.parent(), this.place()];
    this.require(place.isWhole, "a create has only part of its place");
    const filled = this.byte();
    const data = Array.from({ length: SLOTS }, (_, slot) => ((filled >> slot) & 1 ? this.take(this.number()) : EMPTY));
    return { what: "create", kind, parent, place, data };
  }

  /** @returns {MapInfo} */
  map() {
    const [tickRate, precision, up] = [new DataView(this.take(8).buffer).getFloat64(0, true), this.float(), this.byte()];
    this.require(tickRate > 0 && tickRate <= 1000 && precision > 0 && precision <= 2 ** 20 && up < 2, "its map cannot be");
    const rings = [];
    for (let left = this.number(); left > 0; left--) {
      const ring = { distance: this.float(), period: this.byte() };
      this.require(ring.period > 0, "its map cannot be");
      rings.push(ring);
    }
    return { tickRate, precision, isYUp: up === 1, rings };
  }

  /** @type {(form: number) => Content} */
  content(form) {
    if (form < 3) return { what: "place", place: form === 2 ? this.place() : this.step(2 + form) };
    const sort = this.byte();
    this.require(sort < 16, "a record is of an unknown sort");
    if (sort >= 8) return { what: "data", slot: sort - 8, bytes: this.take(this.number()) };
    switch (sort) {
      case 0: return { what: "delete" };
      case 4: return { what: "parent", parent: this.parent() };
      case 5: return { what: "message", bytes: this.take(this.number()) };
      case 6: return { what: "enter", map: this.map() };
      case 7: return { what: "leave" };
      default: return this.create(KINDS[sort - 1]);
    }
  }

  /** Of the whole frame. */
  length() {
    this.require(this.byte() === VERSION, "it is of another version than 1");
    return this.number() + this.at;
  }

  frame() {
    this.require(this.length() === this.bytes.length, "it is not as long as it says");
    const tick = this.number();
    /** @type {FrameRecord[]} */
    const records = [];
    do {
      const [byte, first] = [this.at, this.number()];
      records.push({ byte, id: this.id(Math.floor(first / 4)), content: this.content(first % 4) });
    } while (this.at < this.bytes.length);
    return { tick: Math.floor(tick / 2), isCrowded: tick % 2 === 1, records };
  }
}

/** @param {Uint8Array | ArrayBuffer} start */
export function frameLength(start) {
  const cursor = new Cursor(start);
  const isTold = cursor.bytes.length >= 8 || cursor.bytes.subarray(1).some((byte) => byte < 0x80);
  return isTold ? cursor.length() : null;
}

const wrapped = (/** @type {number} */ degrees) => degrees - 360 * Math.floor((degrees + 180) / 360);

/** An even motion. */
class Stretch {
  /**
   * @param {[number, number]} times
   * @param {[Cell, Cell]} places
   * @param {[number, number]} facings
   */
  constructor([starts, ends], [from, to], [fromFacing, toFacing]) {
    this.starts = starts;
    this.ends = ends;
    this.from = from;
    this.to = to;
    this.fromFacing = fromFacing;
    this.toFacing = toFacing;
  }

  share(/** @type {number} */ time) {
    if (time >= this.ends) return 1;
    return time > this.starts ? (time - this.starts) / (this.ends - this.starts) : 0;
  }

  /** @type {(time: number) => Cell} */
  place(time) {
    const { from, to } = this;
    const share = this.share(time);
    return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share, from[2] + (to[2] - from[2]) * share];
  }

  facing(/** @type {number} */ time) {
    return wrapped(this.fromFacing + wrapped(this.toFacing - this.fromFacing) * this.share(time));
  }
}

class Entity {
  /** @type {Entity | null} */
  parent = null;
  /** @type {number | null} */
  teleported = null;
  wasParent = false;
  #map;
  #isLink = false;
  /** From the latest record on. */
  #told = new Stretch([0, 0], [[0, 0, 0], [0, 0, 0]], [0, 0]);
  /** @type {Stretch[]} The last second's, oldest first. Each holds until the next starts. */
  #drawn;

  /**
   * @param {number} id
   * @param {Content & {what: "create"}} create
   * @param {MapInfo} map
   * @param {number} tick
   */
  constructor(id, { kind, place, data }, map, tick) {
    this.id = id;
    this.kind = kind;
    this.data = data;
    this.#map = map;
    this.#tell(tick, place);
    this.#drawn = [this.#told];
  }

  /** @type {(tick: number, place: Place) => void} */
  #tell(tick, { at, axes, isWhole, facing, leg, isLink }) {
    const before = this.#told.place(tick - 1);
    for (let axis = 0; axis < axes && !isWhole; axis++) {
      const near = Math.floor(before[axis]);
      at[axis] = near + (((at[axis] - near) << 16) >> 16);
    }
    /** @type {Cell} */
    const to = leg ? [at[0] + leg.way[0], at[1] + leg.way[1], at[2] + leg.way[2]] : at;
    this.#told = new Stretch([tick, tick + (leg?.ticks ?? 0)], [at, to], [facing, facing]);
    this.#isLink = isLink;
  }

  /** @type {(tick: number, place: Place, viewer: Entity | null, isCrowded: boolean) => void} */
  moveTo(tick, place, viewer, isCrowded) {
    const earlier = this.#told;
    this.#tell(tick, place);
    if (place.isTeleport) {
      this.teleported = tick;
    } else {
      // It glides for as long as its next update should take. Legs are never late.
      const walks = place.leg !== null || earlier.ends > earlier.starts;
      const ticks = walks ? 1 : Math.min(this.#period(tick, viewer, isCrowded), tick - earlier.starts);
      const starts = tick - 1;
      const drawn = this.#stretch(starts);
      this.#drawn.push(new Stretch([starts, starts + ticks], [drawn.place(starts), this.#told.from], [drawn.facing(starts), place.facing]));
    }
    if (place.isTeleport || place.leg) this.#drawn.push(this.#told);
    while (this.#drawn.length > 1 && this.#drawn[1].starts < tick - Math.max(this.#map.tickRate, 4)) this.#drawn.shift();
  }

  /** @type {(tick: number, viewer: Entity | null, isCrowded: boolean) => number} How many ticks apart its updates may be. */
  #period(tick, viewer, isCrowded) {
    if (!viewer || viewer === this) return 1;
    const { precision, rings, tickRate } = this.#map;
    const [dx, dy] = viewer.#told.place(tick).map((along, axis) => (this.#told.from[axis] - along) * precision);
    const period = (rings.find(({ distance }) => dx * dx + dy * dy <= distance * distance) ?? rings.at(-1))?.period ?? 1;
    return isCrowded ? Math.max(period, tickRate) : period;
  }

  #stretch(/** @type {number} */ time) {
    let index = this.#drawn.length - 1;
    while (index > 0 && !(this.#drawn[index].starts <= time)) index--;
    return this.#drawn[index];
  }

  #inUnits(/** @type {Cell} */ cell) {
    const [x, y, z] = cell.map((along) => along * this.#map.precision);
    return this.#map.isYUp ? [x, z, y] : [x, y, z];
  }

  placeAt(/** @type {number} */ time) {
    return this.#inUnits(this.#stretch(time).place(time));
  }

  facingAt(/** @type {number} */ time) {
    return this.#stretch(time).facing(time);
  }

  toldPlace(/** @type {number} */ time) {
    return this.#inUnits(this.#told.place(time));
  }

  get toldFacing() {
    return this.#told.toFacing;
  }

  leg(/** @type {number} */ time) {
    const { starts, ends, to } = this.#told;
    return ends > Math.max(time, starts) ? { to: this.#inUnits(to), arrives: ends, isLink: this.#isLink } : null;
  }
}

/**
 * @typedef {object} Listener
 * @property {(entity: Entity) => void} [onCreate]
 * @property {(entity: Entity) => void} [onDelete]
 * @property {(entity: Entity, slot: number) => void} [onData]
 * @property {(entity: Entity, bytes: Uint8Array) => void} [onMessage]
 */

export class FrameReader {
  /** @type {Map<number, Entity>} */
  entities = new Map();
  tick = 0;
  delay = 2;
  #listener;
  /** @type {MapInfo | null} */
  #map = null;
  #own = 0;
  /** The server's time when the client's was 0, in ticks. */
  #offset = 0;
  /** @type {(() => void)[]} They wait until the frame is in, so that one which throws leaves the world whole. */
  #calls = [];

  /** @param {Listener} listener */
  constructor(listener = {}) {
    this.#listener = listener;
  }

  get player() {
    return this.entities.get(this.#own) ?? null;
  }

  time(now = performance.now() / 1000) {
    return this.#map ? now * this.#map.tickRate + this.#offset - this.delay : 0;
  }

  /** @type {(frame: Uint8Array | ArrayBuffer, now?: number) => void} */
  read(frame, now = performance.now() / 1000) {
    const { tick, isCrowded, records } = new Cursor(frame).frame();
    const enters = records[0].content.what === "enter";
    this.#check(tick, records, enters);
    this.tick = tick;
    for (const { id, content } of records) this.#apply(id, content, isCrowded);
    if (this.#map) {
      const error = tick - now * this.#map.tickRate - this.#offset;
      this.#offset += enters || Math.abs(error) > this.#map.tickRate ? error : CATCHING_UP * error;
    }
    for (const call of this.#calls.splice(0)) call();
  }

  /** @type {(tick: number, records: FrameRecord[], enters: boolean) => void} Tries the records on the ids alone. */
  #check(tick, records, enters) {
    if (!enters && (!this.#map || tick <= this.tick)) throw new DamagedFrame(0, "it does not follow the frame before it; a new reader needs a resend");
    /** @type {Map<number, boolean>} */
    const changed = new Map();
    const isKnown = (/** @type {number} */ id) => changed.get(id) ?? (!enters && this.entities.has(id));
    records.forEach(({ byte, id, content }, index) => {
      const { what } = content;
      let fits = isKnown(id) !== (what === "create");
      if (what === "enter") fits = index === 0;
      if (what === "leave") fits = index === records.length - 1;
      if ("parent" in content && content.parent !== null) fits &&= isKnown(content.parent);
      if (!fits) throw new DamagedFrame(byte, "a record does not fit what the client knows");
      if (what === "create" || what === "delete") changed.set(id, what === "create");
    });
  }

  /** @type {(id: number, content: Content, isCrowded: boolean) => void} */
  #apply(id, content, isCrowded) {
    const entity = /** @type {Entity} */ (this.entities.get(id));
    switch (content.what) {
      case "enter":
      case "leave":
        for (const known of [...this.entities.values()].sort((a, b) => a.id - b.id)) this.#calls.push(() => this.#listener.onDelete?.(known));
        this.entities.clear();
        this.#map = content.what === "enter" ? content.map : null;
        this.#own = id;
        break;
      case "delete":
        this.entities.delete(id);
        if (entity.wasParent) {
          for (const child of this.entities.values()) if (child.parent === entity) child.parent = null;
        }
        this.#calls.push(() => this.#listener.onDelete?.(entity));
        break;
      case "create": {
        const created = new Entity(id, content, /** @type {MapInfo} */ (this.#map), this.tick);
        this.entities.set(id, created);
        this.#attach(created, content.parent);
        this.#calls.push(() => this.#listener.onCreate?.(created));
        break;
      }
      case "place":
        entity.moveTo(this.tick, content.place, this.player, isCrowded);
        break;
      case "parent":
        this.#attach(entity, content.parent);
        break;
      case "data":
        entity.data[content.slot] = content.bytes;
        this.#calls.push(() => this.#listener.onData?.(entity, content.slot));
        break;
      case "message":
        this.#calls.push(() => this.#listener.onMessage?.(entity, content.bytes));
    }
  }

  /** @type {(entity: Entity, parent: number | null) => void} */
  #attach(entity, parent) {
    entity.parent = parent === null ? null : (this.entities.get(parent) ?? null);
    if (entity.parent) entity.parent.wasParent = true;
  }
}
