// Generated from the library's tables. Do not edit.
import type { Area, Entity, EntityId, Filter, Leg, MapId, Place, Point, Point3 } from "./index.js";

export type Force = "auto" | "show" | "hide" | "far" | "near";
export type Aspect = "walking" | "sight";

/** More methods of `Engine`. */
export interface Calls {
  /**
   * Removes a map and despawns its monsters and objects, whose pairs end in the next tick. It is refused
   * while players remain.
   * @param map The map.
   */
  removeMap(map: MapId): void;
  /**
   * Says that the host's own ground now answers otherwise within an area, so that lines and routes are asked
   * for again.
   * @param map The map.
   * @param area The rectangle `[x0, y0, x1, y1]`.
   */
  groundChanged(map: MapId, area: Area): void;
  /**
   * Removes an entity. Its pairs end in the next tick, and those events still carry its tag.
   * @param entity The entity.
   */
  despawn(entity: EntityId): void;
  /**
   * Makes a move that a client asked for. It goes as far as the entity's `speed` allows, slides along walls
   * and the edge of a navmesh, and keeps to the floor. One that ends elsewhere than asked has the alert
   * `cutShort`.
   * @param entity The entity.
   * @param to Where its client says that it is. The height is the floor's to say.
   */
  advance(entity: EntityId, to: Place, facing?: number): void;
  /**
   * Like a move, but its home, fight, path and wander go on: a knockback.
   * @param entity The entity.
   * @param to The place. A height or a facing that is left out stays.
   */
  push(entity: EntityId, to: Place, facing?: number): void;
  /**
   * Has an entity walk to a place, around walls and along the floor, in place of its path or wander. That
   * ends in an alert: arrived or blocked.
   * @param entity The entity.
   * @param to The goal. Without a height, it has the entity's own, or that of the nearest floor.
   */
  walk(entity: EntityId, to: Place): void;
  /**
   * Roots an entity: the engine does not walk it for some seconds. It keeps its fight, home and path.
   * @param entity The entity.
   * @param seconds For how long; may be infinite. 0 frees it.
   * @param stun Whether it also does not turn, change its target or reach it.
   */
  hold(entity: EntityId, seconds: number, stun?: boolean): void;
  /**
   * Has an entity run from another for some seconds, over open ground and within its leash. Then it goes on
   * with its fight, path or wander.
   * @param entity Who runs.
   * @param from From whom.
   * @param seconds For how long; may be infinite. 0 ends a flight.
   */
  flee(entity: EntityId, from: EntityId, seconds: number): void;
  /**
   * Keeps an entity at a place by a leader, in place of its path or wander: a pet, an escort, a formation. In
   * a fight it is a recall.
   * @param entity Who follows.
   * @param leader Whom it follows.
   * @param offset From the leader while that faces along the first axis. It turns with the leader.
   */
  follow(entity: EntityId, leader: EntityId, offset?: Point): void;
  /**
   * Has a child carried by a parent, in place of its own walking or of another parent: a rider, a flag. It is
   * in view when the parent is.
   * @param child What is carried.
   * @param parent What carries it.
   * @param offset From the parent's place.
   */
  attach(child: EntityId, parent: EntityId, offset?: Point3): void;
  /**
   * Leaves an entity where it stands, if it is attached.
   * @param child What is carried.
   */
  detach(child: EntityId): void;
  /**
   * Overrides whether a player sees an entity, until that is set back to auto or either is removed.
   * @param viewer The player.
   * @param subject What it sees.
   * @param force The override.
   */
  force(viewer: EntityId, subject: EntityId, force: Force): void;
  /**
   * For a client that has reconnected. The player's batch in the next tick has no deletes, and creates all
   * that it knows, parents first.
   * @param player The player.
   */
  resend(player: EntityId): void;
  /**
   * Puts the host's own bytes in one of an entity's slots: a look, a name, health. Frames carry them with
   * every create, and to all who know the entity when they change.
   * @param entity The entity.
   * @param slot From 0 to 7.
   * @param bytes At most 1,024. None empties the slot.
   */
  setData(entity: EntityId, slot: number, bytes: Uint8Array | string): void;
  /**
   * Has the next tick's frames carry the host's own bytes once, to all who know an entity and to itself: a
   * hit, a line of chat.
   * @param entity Who says it.
   * @param bytes At most 4,096.
   */
  say(entity: EntityId, bytes: Uint8Array | string): void;
  /**
   * Has a monster spot its attacker in the next tick, whatever the distance, cone, walls or grace, and adds
   * to the attacker's threat. The attacker must be of a faction that it watches for.
   * @param monster The monster.
   * @param by Who provokes it.
   * @param threat Added to the threat of the pair; may be negative.
   */
  provoke(monster: EntityId, by: EntityId, threat?: number): void;
  /**
   * Makes a noise. In the next tick each monster with `hears` within the radius hears it, walls or not,
   * unless it is going home.
   * @param map The map.
   * @param at The place.
   * @param radius How far it is heard.
   * @param by Who made it. Then only those that watch for that one hear it.
   */
  noise(map: MapId, at: Place, radius: number, by?: EntityId): void;
  /**
   * Has a monster not watch for a subject in the next tick, nor for some seconds after: feigned death,
   * vanishing.
   * @param monster The monster.
   * @param subject Whom it does not watch for.
   * @param seconds For how long after the next tick; may be infinite.
   */
  forget(monster: EntityId, subject: EntityId, seconds?: number): void;
  /**
   * Has a chaser take someone that it has spotted as its target, whose threat rises to the highest. For some
   * seconds no threat draws it off: a taunt.
   * @param chaser The chaser.
   * @param subject Someone that it has spotted.
   * @param seconds For how long no threat draws it off.
   */
  taunt(chaser: EntityId, subject: EntityId, seconds?: number): void;
  /**
   * Every entity, as of the latest tick.
   */
  entities(): Entity[];
  /** The ids of `entities`: the start of `into`, or a new array if they do not fit. */
  entitiesIds(into: Float64Array): Float64Array;
  /**
   * The entities that walked, were moved or turned in the latest tick.
   */
  moved(): Entity[];
  /** The ids of `moved`: the start of `into`, or a new array if they do not fit. */
  movedIds(into: Float64Array): Float64Array;
  /**
   * The players whose clients know an entity, as of the latest tick.
   * @param entity The entity.
   */
  viewersOf(entity: EntityId): Entity[];
  /** The ids of `viewersOf`: the start of `into`, or a new array if they do not fit. */
  viewersOfIds(into: Float64Array, entity: EntityId): Float64Array;
  /**
   * All that a player's client knows as of the latest tick, parents first.
   * @param player The player.
   */
  viewOf(player: EntityId): Entity[];
  /** The ids of `viewOf`: the start of `into`, or a new array if they do not fit. */
  viewOfIds(into: Float64Array, player: EntityId): Float64Array;
  /**
   * Whom a player's client means by a number from its frames, as of the latest tick. That is nobody, unless
   * it is the player itself or one that its client knows.
   * @param player The player.
   * @param frameId The number.
   */
  knownAs(player: EntityId, frameId: number): Entity | null;
  /**
   * The number by which frames name an entity, for as long as it stays on its map.
   * @param entity The entity.
   */
  frameId(entity: EntityId): number;
  /**
   * The bytes in one of an entity's slots of data.
   * @param entity The entity.
   * @param slot From 0 to 7.
   */
  dataOf(entity: EntityId, slot: number): Uint8Array;
  /**
   * Whom a monster has spotted, or who is inside a trigger, as of the latest tick.
   * @param monster The monster or trigger.
   */
  spottedBy(monster: EntityId): Entity[];
  /** The ids of `spottedBy`: the start of `into`, or a new array if they do not fit. */
  spottedByIds(into: Float64Array, monster: EntityId): Float64Array;
  /**
   * Those within a circle as of the latest tick; or a sphere, where the centre can have a height and has one.
   * @param map The map.
   * @param centre The centre.
   * @param radius How far to look.
   * @param filter Whom to take.
   */
  within(map: MapId, centre: Place, radius: number, filter?: Filter): Entity[];
  /** The ids of `within`: the start of `into`, or a new array if they do not fit. */
  withinIds(into: Float64Array, map: MapId, centre: Place, radius: number, filter?: Filter): Float64Array;
  /**
   * Those that a cone on the ground touches, as of the latest tick: a swing or a breath.
   * @param map The map.
   * @param apex Its apex.
   * @param facing Which way it opens, in degrees.
   * @param fov How wide it opens, from 0 to 360 degrees.
   * @param radius How long it is.
   * @param filter Whom to take.
   */
  withinCone(map: MapId, apex: Point, facing: number, fov: number, radius: number, filter?: Filter): Entity[];
  /** The ids of `withinCone`: the start of `into`, or a new array if they do not fit. */
  withinConeIds(into: Float64Array, map: MapId, apex: Point, facing: number, fov: number, radius: number, filter?: Filter): Float64Array;
  /**
   * Those that a line of some width touches, the nearest first, as of the latest tick: a shot or a charge.
   * @param map The map.
   * @param from The start.
   * @param to The end.
   * @param width How wide it is.
   * @param filter Whom to take.
   */
  along(map: MapId, from: Point, to: Point, width?: number, filter?: Filter): Entity[];
  /** The ids of `along`: the start of `into`, or a new array if they do not fit. */
  alongIds(into: Float64Array, map: MapId, from: Point, to: Point, width?: number, filter?: Filter): Float64Array;
  /**
   * Those inside a rectangle, as of the latest tick.
   * @param map The map.
   * @param area The rectangle `[x0, y0, x1, y1]`.
   * @param filter Whom to take.
   */
  inside(map: MapId, area: Area, filter?: Filter): Entity[];
  /** The ids of `inside`: the start of `into`, or a new array if they do not fit. */
  insideIds(into: Float64Array, map: MapId, area: Area, filter?: Filter): Float64Array;
  /**
   * Those on whom a monster has threat, the highest first.
   * @param monster The monster.
   */
  threatOf(monster: EntityId): { id: EntityId; tag: number; threat: number }[];
  /**
   * Whether a chaser would evade a provocation, as far as the latest tick knew.
   * @param monster The chaser.
   * @param by Who would provoke it.
   */
  wouldEvade(monster: EntityId, by: EntityId): boolean;
  /**
   * Whether two who stood at these places would see each other, as far as walls, screens and the ground go.
   * @param map The map.
   * @param from The start.
   * @param to The end.
   */
  lineOfSight(map: MapId, from: Place, to: Place): boolean;
  /**
   * Whether a point is inside a wall or barrier that has no `zRange`.
   * @param map The map.
   * @param at The point.
   */
  inWall(map: MapId, at: Point): boolean;
  /**
   * A map's walls that have no `zRange`, as rectangles that do not overlap: for a client to draw.
   * @param map The map.
   * @param barring In their place: all that bars this, with the barriers or the screens.
   */
  walls(map: MapId, barring?: Aspect): Area[];
  /**
   * The corners that a walker has yet to pass.
   * @param entity The walker.
   */
  routeOf(entity: EntityId): Point3[];
  /**
   * The legs that walkers began in the latest tick, with their stops: what to send in place of steps.
   */
  legs(): Leg[];
  /**
   * The leg that an entity is on as of the latest tick, unless it stands.
   * @param entity The walker.
   */
  legOf(entity: EntityId): Leg | null;
  /**
   * The height of the floor at a place, if the map's ground has one there. Of several floors, it is the
   * nearest to the place's own height, or else to 0.
   * @param map The map.
   * @param at The place.
   */
  floor(map: MapId, at: Place): number | null;
}
