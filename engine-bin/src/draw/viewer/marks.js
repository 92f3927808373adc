// Every mark that the map can show. Whatever is drawn is drawn as one of these, and so is in the legend.

/** @typedef {{label: string, form: "dot" | "diamond" | "square" | "area" | "disc" | "line" | "cross" | "text", fill?: string, stroke?: string, width?: number, dash?: number[], alpha?: number}} Mark */

const [SKY, RUST, PINK, ORANGE, YELLOW, GREEN] = ["#56b4e9", "#c8703a", "#cc79a7", "#e69f00", "#f0e442", "#009e73"];
const [OUTSIDE, GROUND] = ["#0c1016", "#131a23"];
const DIMMED = 0.22;
const FONT = "12px system-ui, sans-serif";

/** @satisfies {Record<string, Mark>} */
const MARKS = {
  player: { label: "player", form: "dot", fill: SKY },
  monster: { label: "monster", form: "diamond", fill: RUST },
  alerted: { label: "monster that has spotted", form: "diamond", fill: YELLOW, stroke: "#fff" },
  object: { label: "object", form: "square", fill: PINK },
  hidden: { label: "hidden", form: "dot", stroke: "#dfe5ec", dash: [2, 2] },
  dimmed: { label: "faint: on another floor, or unknown to the selected client", form: "diamond", fill: RUST, alpha: DIMMED + 0.1 },
  selected: { label: "selected", form: "disc", stroke: "#fff", width: 2 },
  subject: { label: "its subject", form: "disc", stroke: "#fff", width: 2, dash: [4, 3] },
  leftOut: { label: "left out by a view limit", form: "cross", stroke: "#ff8a80", width: 2 },
  waits: { label: "its create waits", form: "disc", stroke: ORANGE, width: 2, dash: [2, 3] },
  teammate: { label: "in its team", form: "square", stroke: SKY, width: 2 },
  lifted: { label: "clear of fog for it", form: "area", fill: `${SKY}22` },
  height: { label: "height", form: "text", fill: "#dfe5ec" },
  senses: { label: "radius or cone", form: "disc", fill: `${RUST}1c`, stroke: `${RUST}88` },
  alertSenses: { label: "once it has spotted", form: "disc", fill: `${YELLOW}1c`, stroke: `${YELLOW}88` },
  spotted: { label: "has spotted", form: "line", stroke: `${YELLOW}bb` },
  suspects: { label: "suspects", form: "line", stroke: ORANGE, width: 1.5, dash: [3, 4] },
  target: { label: "chases", form: "line", stroke: "#fff", width: 2.5 },
  rides: { label: "attached", form: "disc", stroke: GREEN, width: 2 },
  trigger: { label: "trigger", form: "area", fill: `${PINK}14`, stroke: PINK, dash: [4, 3] },
  sprung: { label: "with someone in it", form: "area", fill: `${PINK}55`, stroke: PINK },
  route: { label: "route", form: "line", stroke: "#dfe5ec", dash: [5, 4] },
  floor: { label: "floor: lighter is higher", form: "area", fill: "#3f4957" },
  wall: { label: "wall", form: "area", fill: "#55637a" },
  barrier: { label: "barrier: bars walking", form: "area", fill: "#0072b299" },
  screen: { label: "screen: bars sight", form: "area", fill: "#7a9a5b99" },
  ground: { label: "map", form: "area", fill: GROUND, stroke: "#3a4657" },
  piece: { label: "pieces", form: "line", stroke: "#2f3a4c" },
  zone: { label: "zones", form: "line", stroke: "#1b6a58", dash: [2, 4] },
  cell: { label: "group cell", form: "area", stroke: "#5d6979", dash: [5, 5] },
  lit: { label: "with an intruder", form: "area", fill: `${ORANGE}12`, stroke: ORANGE },
  group: { label: "group's posts", form: "area", stroke: GREEN },
  heat: { label: "heat: events in the whole replay", form: "area", fill: "#ff5533" },
  nine: { label: "its nine pieces", form: "area", fill: `${SKY}0d`, stroke: `${SKY}99` },
  view: { label: "its view", form: "disc", stroke: SKY, width: 2, dash: [2, 5] },
};

/** @typedef {keyof typeof MARKS} MarkName */

/**
 * Fills and strokes the path that `trace` makes.
 * @param {CanvasRenderingContext2D} pen
 * @param {Mark} mark
 * @param {() => void} trace
 */
function ink(pen, { fill, stroke, width = 1, dash = [], alpha = 1 }, trace) {
  pen.beginPath();
  trace();
  pen.globalAlpha = alpha;
  if (fill) Object.assign(pen, { fillStyle: fill }).fill();
  if (stroke) {
    Object.assign(pen, { strokeStyle: stroke, lineWidth: width }).setLineDash(dash);
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

/**
 * A mark's own form, around a pixel.
 * @param {CanvasRenderingContext2D} pen
 * @param {Mark["form"]} form
 * @param {number} left
 * @param {number} top
 * @param {number} size
 */
function traceForm(pen, form, left, top, size) {
  /** @type {(...corners: number[][]) => void} */
  const through = (...corners) => corners.forEach(([right, down], at) => pen[at ? "lineTo" : "moveTo"](left + right * size, top + down * size));
  if (form === "dot" || form === "disc") pen.arc(left, top, size, 0, 2 * Math.PI);
  else if (form === "diamond") through([0, -1.2], [1.2, 0], [0, 1.2], [-1.2, 0], [0, -1.2]);
  else if (form === "line") through([-1.4, 0], [1.4, 0]);
  else if (form === "cross") [1, -1].forEach((side) => through([-1, -side], [1, side]));
  else pen.rect(left - size * 0.8, top - size * 0.8, size * 1.6, size * 1.6);
}

/** Lists the marks that have been drawn so far. */
class Legend {
  constructor() {
    /** @type {Set<string>} */
    this.drawn = new Set();
  }

  show() {
    const list = byId("legend", HTMLElement);
    if (list.children.length === this.drawn.size) return;
    list.replaceChildren(...Object.entries(MARKS).filter(([name]) => this.drawn.has(name)).map((/** @type {[string, Mark]} */ [, mark]) => {
      const swatch = element("canvas", { width: "40", height: "32" });
      const pen = swatch.getContext("2d");
      pen?.scale(2, 2);
      if (pen && mark.form === "text") Object.assign(pen, { font: FONT, fillStyle: mark.fill }).fillText("z 2", 0, 12);
      else if (pen) ink(pen, mark, () => traceForm(pen, mark.form, 10, 8, ["area", "disc", "line"].includes(mark.form) ? 7 : 4.5));
      return element("li", {}, swatch, mark.label);
    }));
  }
}
