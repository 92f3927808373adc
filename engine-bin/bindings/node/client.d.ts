/** In the server's order: the height is the third number, or the second if its `up` is "y". */
export type Point3 = [number, number, number];

/** An entity that the client knows. Times are in ticks, and facings from -180 to 180 degrees. */
export interface Entity {
  /** The number by which the server's `knownAs` finds it. Another may have it once this one is deleted. */
  readonly id: number;
  readonly kind: "player" | "monster" | "object";
  /** What carries it, if the client knows that. */
  readonly parent: Entity | null;
  /** The bytes in each of its eight slots. */
  readonly data: readonly Uint8Array[];
  /** Where to draw it at the reader's `time`, or up to a second before. */
  placeAt(time: number): Point3;
  /** Which way to draw it facing. */
  facingAt(time: number): number;
  /** Where it is by its latest news, at a time from then on. Nothing is smoothed. */
  toldPlace(time: number): Point3;
  readonly toldFacing: number;
  /** The leg that it is on at a time, by its latest news. A link is a jump or a ladder. */
  leg(time: number): { to: Point3; arrives: number; isLink: boolean } | null;
  /** The tick that told of its latest teleport. */
  readonly teleported: number | null;
}

/** They are called in the frame's order, once all of it has been taken in. */
export interface Listener {
  /** It comes with its data and its parent. The client's own player is the first on each map. */
  onCreate?(entity: Entity): void;
  /** On a change of map, after a `resend` and when the player is removed, that comes for all. */
  onDelete?(entity: Entity): void;
  onData?(entity: Entity, slot: number): void;
  onMessage?(speaker: Entity, bytes: Uint8Array): void;
}

/** All that one client knows. Its clock is `performance.now()`, unless you give it another, in seconds. */
export class FrameReader {
  constructor(listener?: Listener);
  /** Takes in one frame. One that is damaged, or does not follow from those before it, throws and changes nothing. */
  read(frame: Uint8Array | ArrayBuffer, now?: number): void;
  /** By id, with the client's own player. */
  readonly entities: ReadonlyMap<number, Entity>;
  /** The client's own, while that is in the world. */
  readonly player: Entity | null;
  /** That of the latest frame. */
  readonly tick: number;
  /** The time to draw, in ticks. */
  time(now?: number): number;
  /** How many ticks `time` stays behind the latest frame, so that a late one causes no stutter. Default 2. */
  delay: number;
}

export class DamagedFrame extends Error {}

/** How many bytes the frame has that a stream starts with, or null while too few have come to tell. */
export function frameLength(start: Uint8Array | ArrayBuffer): number | null;
