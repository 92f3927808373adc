// The outline of a monster's radius or cone, cut where walls and screens stand. It is only for drawing.

const RAYS_A_TURN = 96;

/**
 * How far a ray goes before it enters a rectangle, whose corners are counted from the ray's start.
 * @param {number} cos
 * @param {number} sin
 * @param {Rect} rect
 */
function lengthUntil(cos, sin, [x0, y0, x1, y1]) {
  const [a, b, c, d] = [x0 / cos, x1 / cos, y0 / sin, y1 / sin];
  const [enters, leaves] = [Math.max(Math.min(a, b), Math.min(c, d), 0), Math.min(Math.max(a, b), Math.max(c, d))];
  return enters < leaves ? enters : Infinity;
}

/**
 * @param {Figure} monster
 * @param {Rect[]} obstacles
 * @returns {number[][]} Its corners.
 */
function litOutline({ x, y, reach, facing, settings: { fov = 360, near_radius: near = 0 } }, obstacles) {
  const [ahead, half, hair] = [facing * Math.PI / 180, fov * Math.PI / 360, 1e-5];
  const close = obstacles.filter(([x0, y0, x1, y1]) => x1 > x - reach && y1 > y - reach && x0 < x + reach && y0 < y + reach)
    .map(([x0, y0, x1, y1]) => /** @type {Rect} */ ([x0 - x, y0 - y, x1 - x, y1 - y]));
  // A shadow's edge lies between two rays that pass a corner on either side.
  const corners = close.flatMap(([x0, y0, x1, y1]) => [[x0, y0], [x1, y0], [x0, y1], [x1, y1]]).map(([right, down]) => Math.atan2(down, right) - ahead);
  const edges = [-half, half, ...corners].flatMap((turn) => [turn - hair, turn + hair]);
  const even = Array.from({ length: RAYS_A_TURN }, (_, ray) => (ray + 0.5) / RAYS_A_TURN * 2 * Math.PI);
  return [...edges, ...even].map((turn) => Math.atan2(Math.sin(turn), Math.cos(turn))).sort((a, b) => a - b).map((turn) => {
    const [cos, sin] = [Math.cos(ahead + turn), Math.sin(ahead + turn)];
    let length = Math.abs(turn) <= half ? reach : Math.min(near, reach);
    for (const rect of close) length = Math.min(length, lengthUntil(cos, sin, rect));
    return [x + length * cos, y + length * sin];
  });
}

/** Keeps each outline until its monster or the obstacles change. */
class Shadows {
  constructor() {
    /** @type {Span[]} */
    this.spans = [];
    /** @type {Map<number, [string, number[][]]>} */
    this.outlines = new Map();
  }

  /** @param {Span[]} spans All that bars sight. */
  among(spans) {
    if (spans.length !== this.spans.length || spans.some((span, at) => span !== this.spans[at])) this.outlines.clear();
    this.spans = spans;
    const rects = spans.map(([rect]) => rect);
    return (/** @type {Figure} */ monster) => {
      const { index, x, y, reach, facing, settings } = monster;
      const [key, known] = [[x, y, reach, facing, settings.fov, settings.near_radius].join(), this.outlines.get(index)];
      const outline = known?.[0] === key ? known[1] : litOutline(monster, rects);
      this.outlines.set(index, [key, outline]);
      return outline;
    };
  }
}
