import type { Aspect, Calls } from "./calls.js";
import type { AlertKind, ErrorCode, MapSettings, MonsterSettings, ObjectSettings, PlayerSettings, Reason, Rule } from "./generated.js";

export type { Aspect, Force } from "./calls.js";
export * from "./generated.js";

/** A place on the ground. */
export type Point = readonly [number, number];
/** A place with its height, which is the second number or the third, as the engine's `up` says. */
export type Point3 = readonly [number, number, number];
export type Place = Point | Point3;
/** A rectangle on the ground: x0, y0, x1, y1. */
export type Area = readonly [number, number, number, number];
/** Never 0. It is refused once the entity is despawned, and it holds across a restore. Another engine may take it for one of its own. */
export type EntityId = number;
export type MapId = number;

/** What a refused call throws. It has changed nothing. An argument of the wrong type gives Node's own codes. */
export interface NinegridError extends Error {
  code: ErrorCode;
}

export interface EngineSettings {
  /** Ticks a second: above 0, at most 1,000. Default 20. */
  tickRate?: number;
  /** Seeds wandering. Default 1. */
  seed?: number;
  /** From 1 to 64. The events are the same for any number. Default 1. */
  threads?: number;
  /** Which of three numbers is the height. Default "z". */
  up?: "y" | "z";
  /** Fills the table `updates`. Default off. */
  updates?: boolean;
  /** Has each tick write the bytes that each client must be sent: see `eachFrame`. Default off. */
  frames?: boolean;
  /** Keeps a flight recording of at least the last so many seconds, for `saveRecording`. Default 0: none. */
  record?: number;
  /** Compares every tick with the all-pairs reference, which is slow. Default off. */
  verify?: boolean;
  /** Makes `verify` follow about one observer in so many. Default 1. */
  verifyOneIn?: number;
  /** Uses the processor's vector instructions. Default on. */
  vectorKernel?: boolean;
  /** The grounds that saved maps stand on. A save holds only their fingerprints. */
  grounds?: readonly Ground[];
}

/** Rows in columns. Only the first `count` items of a column belong to this tick. */
export interface Table {
  readonly count: number;
  /** Whom a row is about, or 0. */
  readonly subject: Float64Array;
  /** The `tag` that it was spawned with. One from another language that is 2^53 or more reads as NaN. */
  readonly subjectTag: Float64Array;
}

/** What monsters and triggers noticed and did. An observer's rows stand together, its ends before its begins. */
export interface Alerts extends Table {
  readonly kind: Uint8Array & { readonly [row: number]: AlertKind };
  readonly reason: Uint8Array & { readonly [row: number]: Reason };
  readonly observer: Float64Array;
  readonly observerTag: Float64Array;
}

/** Rows for clients. Client number `c`, below `clients`, has those from `start[c]` up to `start[c + 1]`. */
export interface ClientTable extends Table {
  readonly clients: number;
  readonly start: Uint32Array;
  /** Each client's player. */
  readonly viewer: Float64Array;
  readonly viewerTag: Float64Array;
}

/** Children come before their parents. */
export interface Deletes extends ClientTable {
  readonly reason: Uint8Array & { readonly [row: number]: Reason };
}

export interface Updates extends ClientTable {
  /** Three numbers for each row. */
  readonly place: Float32Array;
  /** From -180 to 180 degrees. */
  readonly facing: Float32Array;
}

/** Parents come before their children. */
export interface Creates extends Deletes, Updates {
  /** What the subject is attached to, or 0. */
  readonly parent: Float64Array;
}

/** Client number `c`, below `clients`, must be sent the bytes from `start[c]` up to `start[c + 1]`. */
export interface Frames {
  /** Whether the engine has the setting `frames`. */
  readonly isEnabled: boolean;
  readonly clients: number;
  readonly start: Uint32Array;
  /** Each client's player. Those that were removed come first. */
  readonly viewer: Float64Array;
  readonly viewerTag: Float64Array;
  /** The next tick overwrites them, so give them only to what copies at once. A socket does not: use `eachFrame`. */
  readonly bytes: Uint8Array;
}

/** One tick. Send the deletes first, then the creates, then the updates. The next tick overwrites it all. */
export interface Events {
  /** Ticks count from 1. */
  readonly tick: number;
  readonly alerts: Alerts;
  readonly deletes: Deletes;
  readonly creates: Creates;
  /** Empty, unless the engine has the setting `updates`. */
  readonly updates: Updates;
  /** Empty, unless the engine has the setting `frames`. */
  readonly frames: Frames;
}

export interface Moves {
  ids: Float64Array;
  /** Two numbers for each id, or three for each. */
  places: Float32Array;
  /** Degrees for each id. */
  facings?: Float32Array;
  /** How many of them to make. Default: all. */
  count?: number;
}

export interface Entity {
  id: EntityId;
  tag: number;
  kind: "player" | "monster" | "object";
  map: MapId;
  place: Point3;
  facing: number;
  size: number;
  parent: EntityId | null;
}

/** Whom a query takes. What is left out takes everyone. */
export interface Filter {
  kind?: Entity["kind"];
  layer?: number;
  except?: EntityId;
}

/** A straight line that the engine walks an entity along, at an even pace. For a stop, its two ends are the same. */
export interface Leg {
  id: EntityId;
  tag: number;
  from: Point3;
  to: Point3;
  /** In ticks: tick 7 runs from the time 6 to the time 7. */
  starts: number;
  arrives: number;
  /** Whether it crosses an off-mesh link. */
  isLink: boolean;
}

export interface Sightline {
  observer: EntityId;
  observerTag: number;
  subject: EntityId;
  subjectTag: number;
  map: MapId;
  from: Point3;
  to: Point3;
}

export interface Arrival {
  map: MapId;
  /** Each entity's id in the engine that it came from, and in this one. */
  entities: [before: EntityId, now: EntityId][];
}

export interface Stats {
  /** Milliseconds. */
  timings: Record<"total" | "work" | "chain" | "commands" | "movement" | "publish" | "sight" | "marking" | "view" | "behaviour" | "verify", number>;
  counters: Record<
    | "players" | "monsters" | "objects" | "sightPairs" | "viewPairs" | "pairsTested" | "pairsPossible"
    | "groups" | "marks" | "staleMarks" | "forcedPairs" | "slots" | "routeSteps" | "routeBacklog"
    | "resting" | "strolls",
    number
  >;
}

// Most commands and questions are declared in calls.d.ts.
export interface Engine extends Calls {}

/** A world of maps and entities. Commands take effect at once, and show in the events of the next tick. */
export class Engine {
  constructor(settings?: EngineSettings);
  /** An engine that goes on exactly as the saved one would, with the same ids, `tickRate` and `seed`. */
  static restore(save: Uint8Array, settings?: EngineSettings): Engine;
  /** Frees the world and its threads now, without waiting for the garbage collector. */
  close(): void;

  /** What the latest `tick` returned. */
  readonly events?: Events;
  /**
   * Advances the world. `isClear` is asked about each pair of a monster with `askHost` that passes every other
   * rule, and its answer counts as it would in an `if`. It must not call the engine, and if it throws the engine fails for good.
   */
  tick(isClear?: (line: Sightline) => unknown): Events;
  /** Calls `send` with each client's frame of the latest tick, which it may keep. It needs the setting `frames`. */
  eachFrame(send: (frame: Uint8Array, tag: number, player: EntityId) => void): void;
  /** The cost and size of the latest tick. */
  stats(): Stats | null;

  addMap(settings: MapSettings): MapId;
  /** Blocks or opens the tiles whose centres lie in the area: a door. With `zRange`, only between those heights. */
  setWall(map: MapId, area: Area, blocked: boolean, only?: Aspect, zRange?: readonly [low: number, high: number]): void;

  spawnPlayer(map: MapId, at: Place, settings?: PlayerSettings): EntityId;
  spawnMonster(map: MapId, at: Place, settings?: MonsterSettings): EntityId;
  spawnObject(map: MapId, at: Place, settings?: ObjectSettings): EntityId;
  /** Changes the settings that are named. `null` returns one to its default, where its type allows that. */
  set(entity: EntityId, settings: PlayerSettings & MonsterSettings & ObjectSettings): void;

  /** A step or a teleport. It ends a walk, and a chaser takes the place as its home. */
  moveTo(entity: EntityId, to: Place, facing?: number): void;
  moveToMap(entity: EntityId, map: MapId, to: Place, facing?: number): void;
  /** Many moves in one call, with no garbage. If any is refused, none is made. */
  moveMany(moves: Moves): void;
  /** Does `advance` for many in one call. If any is refused, none is made. */
  advanceMany(moves: Moves): void;
  /** Makes every move that can be made, and lists the others. */
  moveEach(moves: Moves): { index: number; code: ErrorCode; message: string }[];

  /** Like `taunt`, for no time. */
  target(chaser: EntityId, subject: EntityId): void;

  /** An entity as it is now, with whom it fights and where it is going. */
  get(entity: EntityId): Entity & {
    target: EntityId | null;
    goal: Point3 | null;
    state: "idle" | "fighting" | "fleeing" | "returning";
    isHeld: boolean;
    isStunned: boolean;
    leader: EntityId | null;
  };
  settingsOf(entity: EntityId): PlayerSettings & MonsterSettings & ObjectSettings;
  /** The entity with this tag; of several, the earliest. */
  find(tag: number): EntityId | null;
  maps(): MapId[];
  /** The corners after `from`, with as many numbers as that has, or null if there is no route. */
  route<P extends Place>(map: MapId, from: P, to: Place): (P extends Point ? Point : Point3)[] | null;
  /**
   * Where a line first meets a wall, a screen or the ground, with as many numbers as `from` has; or null. An end without a
   * height is at the eyes of one who stands there. One with a height is taken as it is, and an entity's `place` is its feet.
   */
  ray<P extends Place>(map: MapId, from: P, to: Place): (P extends Point ? Point : Point3) | null;
  /** Why a monster had or had not spotted the subject in the latest tick, or a player's client did or did not know it. */
  explain(observer: EntityId, subject: EntityId): { verdict: boolean; findings: { rule: Rule; holds: boolean; decides: boolean; detail: string }[] };

  /** The nearest on the ground that `accept` takes, as of the latest tick. */
  nearest(map: MapId, to: Point, accept?: Filter | ((entity: Entity) => boolean)): Entity | null;

  /** The whole world, with the commands given since the latest tick. */
  save(): Uint8Array;
  /** The flight recording, which the `ninegrid` command runs, explains and draws. It needs the setting `record`. */
  saveRecording(): Uint8Array;
  /** One map with everything on it, for `putMap`. */
  saveMap(map: MapId): Uint8Array;
  /** Like `saveMap`, and takes the map out with no event. */
  takeMap(map: MapId): Uint8Array;
  putMap(save: Uint8Array): Arrival;
  /** Takes an entity out with its settings and all that it carries, for `putEntity`. */
  takeEntity(entity: EntityId): Uint8Array;
  putEntity(save: Uint8Array, map: MapId, at: Place): Arrival;
}

/** A file's own values, by their names as it spells them. Every cell of a table is a string. */
export type Properties = Record<string, string | number | boolean | undefined>;

/** An object of a Tiled map that is no spawn: a warp, a start, a region. Its places are in tiles. */
export interface Marker {
  /** Tiled's number for it, which is the value of a property that refers to it. */
  id: number;
  name: string;
  /** Its class. */
  kind: string;
  layer: string;
  /** The middle of its area. */
  at: Point;
  area: Area;
  /** The corners of a polygon or a polyline. */
  points: Point[];
  properties: Properties;
}

export interface FileMap {
  name: string;
  bounds: Area;
  properties: Properties;
  markers: Marker[];
}

/** One entity of a file. A row or an object with a count gives that many. */
export interface Spawn {
  /** The tag that it is spawned with. A file's tags count up from its `firstTag`, in the order of its spawns. */
  tag: number;
  /** Such as "rat-3". */
  name: string;
  /** The file's word for its kind, such as "rat". */
  kind: string;
  entityKind: Entity["kind"];
  /** The index of its map. */
  map: number;
  /** Where on the ground it is first spawned, and its height there. */
  at: Point;
  z: number;
  /** Around where it is scattered, unless it has one place. */
  area: Area | null;
  /** Those that its file names, and its tag. A waypoint's height is its third number. */
  settings: PlayerSettings & MonsterSettings & ObjectSettings;
  /** The columns of its row, or the properties of its object, that are not settings. */
  properties: Properties;
}

/** The maps and spawns of a Tiled map, a spawn table, a 3D level or a scenario. One can fill any number of engines. */
export class WorldFile {
  /** Reads it as the `ninegrid` command does. A mesh is baked here. It throws with the code "bad_file".
   * Its spawns' tags count from `firstTag`, 1 by default. Give each file of an engine a range of its own. */
  constructor(path: string | URL, options?: { firstTag?: number });
  /** For `new Engine` and `Engine.restore`: a scenario's tick rate and seed, and the grounds of its maps. */
  readonly settings: EngineSettings;
  readonly maps: FileMap[];
  readonly spawns: Spawn[];
  /** What may not mean what it says, each with its place. They are emitted as warnings too. */
  readonly warnings: string[];
  spawnOf(tag: number): Spawn | undefined;
  /** Adds every map, each with these settings over its own and any walls besides, and spawns every entity. Called again, it makes another instance. */
  spawnAll(engine: Engine, mapSettings?: Omit<MapSettings, "ground">): { maps: MapId[]; entities: EntityId[] };
  /** Spawns the entity with this tag anew: at its place, or at a new one in its area. An earlier one that is still there stays. */
  respawn(engine: Engine, tag: number, map: MapId): EntityId;
}

/**
 * A 3D level: a mesh to bake a navmesh from, a tile set that Detour's tools have saved, or both. The agent's defaults are
 * in metres, whatever the map's `unitsPerMetre`. A `WorldFile` also opens baked levels and exported navmeshes.
 */
export interface LevelSettings {
  /** The bytes of a Wavefront file. */
  obj?: Uint8Array;
  /** The bytes of a binary glTF file. */
  glb?: Uint8Array;
  /** Nine numbers for each. */
  triangles?: Float32Array;
  /** The bytes of Detour's tiles. */
  detour?: Uint8Array;
  /** For those: what a unit of a route costs in each area. Default 1. */
  areaCosts?: readonly (readonly [area: number, cost: number])[];
  /** For those: polygons and links with any of these flags are left out. Default 0x10. */
  excludeFlags?: number;
  /** Which axis of the mesh is up. Default "y". */
  up?: "y" | "z";
  /** How far a walker keeps from walls and ledges. Default 0.6. */
  agentRadius?: number;
  /** The headroom that it needs. Default 2. */
  agentHeight?: number;
  /** The highest step that it takes. Default 0.9. */
  maxClimb?: number;
  /** The steepest slope that it walks, in degrees. Default 45. */
  maxSlope?: number;
}

/** The same question must get the same answer until `groundChanged`. A function that throws fails the engine. */
export interface GroundAnswers {
  /** A whole number by which a save names the level. */
  fingerprint: number;
  /** The height of the floor, or null where one cannot stand. Of several floors, that nearest to `near`. */
  height: (at: Point, near: number) => number | null;
  isClear: (from: Point3, to: Point3) => unknown;
  /** The corners after the start, or null. A route that crosses one of the walls counts as none. Default: over the map's tiles. */
  route?: (query: { from: Point3; to: Point3; reach: number; walls: Area[]; wallHeights: ([low: number, high: number] | null)[] }) => Point3[] | null;
}

/** The floors and geometry of a map. Any number of maps and engines can share one. */
export class Ground {
  private constructor();
  /** Hills, in rows of `columns` from the area's low corner to its high one. Steeper slopes than 45 degrees, or `maxSlope`, bar walking. */
  static heights(area: Area, columns: number, heights: Float32Array, maxSlope?: number): Ground;
  static level(settings: LevelSettings): Ground;
  /** The host's own. The engine must have one thread. */
  static custom(answers: GroundAnswers): Ground;
}
