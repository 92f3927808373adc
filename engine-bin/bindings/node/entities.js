// The addon answers questions about entities with numbers, since objects and views cost far less to make here.
// `src/questions.rs` has the order of those numbers.

/** @typedef {import("./index.js").Entity} Entity */
const KINDS = /** @type {const} */ (["player", "monster", "object"]);
const STATES = /** @type {const} */ (["idle", "fighting", "fleeing", "returning"]);
const ROW = 10;
const room = new Float64Array(1000 * ROW);

/** @type {(numbers: ArrayLike<number>, at: number) => Entity} */
const entityAt = (numbers, at) => ({
  id: numbers[at],
  tag: numbers[at + 1],
  kind: KINDS[numbers[at + 2]],
  map: numbers[at + 3],
  place: [numbers[at + 4], numbers[at + 5], numbers[at + 6]],
  facing: numbers[at + 7],
  size: numbers[at + 8],
  parent: numbers[at + 9] || null,
});

/** @param {Record<string, any>} methods Those of the addon's `Engine`. */
export function makeEntitiesHere(methods) {
  for (const name of Object.getOwnPropertyNames(methods).filter((name) => name.endsWith("Ids"))) {
    const twin = name.slice(0, -"Ids".length);
    const [askForIds, askForRows] = [methods[name], methods[twin]];
    /** @type {(into: Float64Array, ...rest: unknown[]) => Float64Array} */
    methods[name] = function (into, ...rest) {
      const answer = askForIds.call(this, into, ...rest);
      return typeof answer === "number" ? into.subarray(0, answer) : answer;
    };
    /** @type {(...given: unknown[]) => Entity[]} */
    methods[twin] = function (...given) {
      const answer = askForRows.call(this, room, ...given);
      const [numbers, count] = typeof answer === "number" ? [room, answer] : [answer, answer.length];
      const entities = [];
      for (let at = 0; at < count; at += ROW) entities.push(entityAt(numbers, at));
      return entities;
    };
  }

  const { get, knownAs, nearest } = methods;
  /** @type {import("./index.js").Engine["get"]} */
  methods.get = function (id) {
    get.call(this, room, id);
    const entity = /** @type {ReturnType<import("./index.js").Engine["get"]>} */ (entityAt(room, 0));
    entity.target = room[ROW] || null;
    entity.goal = Number.isNaN(room[ROW + 1]) ? null : [room[ROW + 1], room[ROW + 2], room[ROW + 3]];
    entity.state = STATES[room[ROW + 4]];
    entity.isHeld = room[ROW + 5] === 1;
    entity.isStunned = room[ROW + 6] === 1;
    entity.leader = room[ROW + 7] || null;
    return entity;
  };
  /** @type {import("./index.js").Engine["knownAs"]} */
  methods.knownAs = function (player, frameId) {
    const row = knownAs.call(this, player, frameId);
    return row && entityAt(row, 0);
  };
  /** @type {import("./index.js").Engine["nearest"]} */
  methods.nearest = function (map, to, accept) {
    const row = typeof accept === "function"
      ? nearest.call(this, map, to, (/** @type {number[]} */ row) => accept(entityAt(row, 0)))
      : nearest.call(this, map, to, undefined, accept);
    return row && entityAt(row, 0);
  };
}
