// Draws one map in one tick.

/** @typedef {{walls: boolean, pieces: boolean, zones: boolean, groups: boolean, senses: boolean}} Layers */
/** @typedef {{map: number, tick: number, selected: number, layers: Layers}} ViewState */

const INK = {
  outside: "#0c1016", ground: "#131a23", edge: "#3a4657", wall: "#55637a", piece: "#273140", zone: "#1b6a58",
  cell: "#5d6979", lit: "#e69f00", confirmed: "#f0e442", target: "#ffffff", name: "#dfe5ec",
  kinds: ["#56b4e9", "#c8703a", "#cc79a7"],
};
const DIMMED = 0.22;
/** With more than this on screen, names or radii would only be clutter. */
const MOST_NAMES = 70;
const MOST_SENSES = 1200;

class Painter {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   * @param {Recording} recording
   * @param {ViewState} state
   */
  constructor(pen, camera, recording, state) {
    this.pen = pen;
    this.camera = camera;
    this.recording = recording;
    this.state = state;
    this.map = recording.data.maps[state.map];
    this.visible = camera.visible();
    const alive = state.selected >= 0 && recording.isAlive(state.selected, state.tick);
    this.selected = alive ? [recording.figure(state.selected, state.tick)].find((figure) => figure.map === state.map) : undefined;
    /** What the selected player's client knows. */
    this.known = this.selected?.kind === PLAYER ? new Set([state.selected, ...recording.subjectsOf(state.selected, state.tick)]) : null;
  }

  /** @param {Figure[]} figures */
  paint(figures) {
    const { pen, camera, state: { layers } } = this;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.fillStyle = INK.outside;
    pen.fillRect(0, 0, camera.width, camera.height);
    this.shape(() => this.rect(this.map.bounds), { fill: INK.ground, stroke: INK.edge });

    const piece = this.map.pieceSizes[rowAt(this.map.pieceSizes, 2, this.state.tick) + 1];
    const shown = figures.filter(({ x, y, reach }) => this.shows([x - reach, y - reach, x + reach, y + reach]));
    const monsters = shown.filter((figure) => figure.kind === MONSTER);
    const alerted = new Set(monsters.filter((monster) => this.recording.subjectsOf(monster.index, this.state.tick).length > 0));
    if (layers.pieces) this.grid(0, 0, piece, INK.piece, []);
    if (layers.zones && this.map.view === "zones") this.grid(this.map.bounds[0], this.map.bounds[1], this.map.zoneSize, INK.zone, [2, 4]);
    pen.save();
    this.shape(() => this.rect(this.map.bounds), {});
    pen.clip();
    if (layers.groups) this.groups();
    pen.restore();
    if (layers.senses && monsters.length <= MOST_SENSES) this.senses(monsters, alerted);
    if (layers.walls) this.shape(() => this.current(this.map.walls).forEach(([rect]) => this.rect(rect)), { fill: INK.wall });
    if (this.selected?.kind === PLAYER) this.surroundings(this.selected, piece);
    this.links(alerted);
    this.markers(shown, alerted);
    this.names(shown);
  }

  /** @param {Rect} rect */
  shows([x0, y0, x1, y1]) {
    const visible = this.visible;
    return x1 >= visible[0] && y1 >= visible[1] && x0 <= visible[2] && y0 <= visible[3];
  }

  /** @param {Span[]} spans */
  current(spans) {
    return spans.filter(([rect, first, last]) => first <= this.state.tick && this.state.tick <= last && this.shows(rect));
  }

  /**
   * @param {() => void} trace Adds to the path.
   * @param {{fill?: string, stroke?: string, width?: number, dash?: number[], alpha?: number}} style
   */
  shape(trace, { fill, stroke, width = 1, dash = [], alpha = 1 }) {
    const pen = this.pen;
    pen.beginPath();
    trace();
    pen.globalAlpha = alpha;
    if (fill) {
      pen.fillStyle = fill;
      pen.fill();
    }
    if (stroke) {
      Object.assign(pen, { strokeStyle: stroke, lineWidth: width }).setLineDash(dash);
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  /**
   * Cut to just past the canvas, since dashing a vast outline is slow.
   * @param {Rect} rect
   */
  rect([x0, y0, x1, y1]) {
    const camera = this.camera;
    const [left, right] = [x0, x1].map((x) => Math.min(camera.width + 9, Math.max(-9, camera.left(x))));
    const [top, bottom] = [y0, y1].map((y) => Math.min(camera.height + 9, Math.max(-9, camera.top(y))));
    this.pen.rect(left, top, right - left, bottom - top);
  }

  /**
   * @param {number} fromX
   * @param {number} fromY
   * @param {number} toX
   * @param {number} toY
   */
  line(fromX, fromY, toX, toY) {
    this.pen.moveTo(this.camera.left(fromX), this.camera.top(fromY));
    this.pen.lineTo(this.camera.left(toX), this.camera.top(toY));
  }

  /**
   * @param {Figure} figure
   * @param {number} radius In pixels.
   */
  circle({ x, y }, radius) {
    this.pen.moveTo(this.camera.left(x) + radius, this.camera.top(y));
    this.pen.arc(this.camera.left(x), this.camera.top(y), radius, 0, 2 * Math.PI);
  }

  /**
   * @param {number} originX
   * @param {number} originY
   * @param {number} side
   * @param {string} stroke
   * @param {number[]} dash
   */
  grid(originX, originY, side, stroke, dash) {
    if (side * this.camera.scale < 10) return;
    const [x0, y0, x1, y1] = this.map.bounds.map((edge, at) => (at < 2 ? Math.max : Math.min)(edge, this.visible[at]));
    if (x0 > x1 || y0 > y1) return;
    this.shape(() => {
      for (let x = originX + Math.ceil((x0 - originX) / side) * side; x <= x1; x += side) this.line(x, y0, x, y1);
      for (let y = originY + Math.ceil((y0 - originY) / side) * side; y <= y1; y += side) this.line(x0, y, x1, y);
    }, { stroke, dash });
  }

  groups() {
    const groups = this.current(this.map.groups);
    // Many cells overlap, so they fade as they get more.
    const alpha = Math.max(0.3, Math.min(1, 3 / Math.sqrt(groups.length)));
    for (const [rect, , , changes] of groups) {
      const at = rowAt(changes, 6, this.state.tick);
      const large = (rect[2] - rect[0]) * this.camera.scale > 60;
      if (changes[at + 5] > 0) this.shape(() => this.rect(rect), { fill: `${INK.lit}12`, stroke: INK.lit, alpha });
      else this.shape(() => this.rect(rect), { stroke: INK.cell, dash: large ? [5, 5] : [], alpha });
      if (large) this.shape(() => this.rect([changes[at + 1], changes[at + 2], changes[at + 3], changes[at + 4]]), { stroke: "#009e73", alpha });
    }
  }

  /** @param {Figure} figure */
  opacity(figure) {
    return (this.known && !this.known.has(figure.index) ? DIMMED : 1) * (figure.hidden ? 0.5 : 1);
  }

  /**
   * @param {Figure[]} monsters
   * @param {Set<Figure>} alerted
   */
  senses(monsters, alerted) {
    const { pen, camera } = this;
    const crowding = Math.max(0.35, Math.min(1, 5 / Math.sqrt(monsters.length)));
    for (const monster of monsters.filter(({ reach }) => reach * camera.scale > 8)) {
      const colour = alerted.has(monster) ? INK.confirmed : INK.kinds[MONSTER];
      const [facing, half] = [monster.facing * Math.PI / 180, monster.fov * Math.PI / 360];
      this.shape(() => {
        if (monster.fov < 360) pen.moveTo(camera.left(monster.x), camera.top(monster.y));
        pen.arc(camera.left(monster.x), camera.top(monster.y), monster.reach * camera.scale, facing - half, facing + half);
        pen.closePath();
      }, { fill: monsters.length < 300 ? `${colour}1c` : undefined, stroke: `${colour}88`, alpha: this.opacity(monster) * crowding });
    }
  }

  /**
   * A player's nine pieces, and the nine zones or the radius of its view.
   * @param {Figure} player
   * @param {number} piece
   */
  surroundings(player, piece) {
    /** @type {(x: number, y: number, side: number) => void} */
    const nine = (x, y, side) => {
      for (let at = 0; at < 9; at++) {
        const [left, top] = [x + (at % 3 - 1) * side, y + (Math.floor(at / 3) - 1) * side];
        this.rect([left, top, left + side, top + side]);
      }
    };
    const { bounds, zoneSize, view } = this.map;
    const sky = INK.kinds[PLAYER];
    this.shape(() => nine(Math.floor(player.x / piece) * piece, Math.floor(player.y / piece) * piece, piece), { fill: `${sky}0d`, stroke: `${sky}99` });
    if (view === "off") return;
    this.shape(() => {
      if (view === "radius") return this.circle(player, player.reach * this.camera.scale);
      const [x, y] = [bounds[0] + (player.column - 1) * zoneSize, bounds[1] + (player.row - 1) * zoneSize];
      this.rect([x, y, x + 3 * zoneSize, y + 3 * zoneSize]);
    }, { stroke: sky, width: 2, dash: [2, 5] });
  }

  /** @param {Set<Figure>} alerted */
  links(alerted) {
    const { tick } = this.state;
    for (const monster of alerted) {
      if (monster.reach * this.camera.scale < 4 && monster.target < 0) continue;
      for (const index of this.recording.subjectsOf(monster.index, tick)) {
        const subject = this.recording.figure(index, tick);
        const style = index === monster.target ? { stroke: INK.target, width: 2.5 } : { stroke: `${INK.confirmed}bb` };
        this.shape(() => this.line(monster.x, monster.y, subject.x, subject.y), { ...style, alpha: this.opacity(monster) });
      }
    }
  }

  /**
   * @param {Figure[]} figures
   * @param {Set<Figure>} alerted
   */
  markers(figures, alerted) {
    const { pen, camera } = this;
    const size = Math.max(1.1, Math.min(6, 60 / Math.sqrt(figures.length)));
    // Players go on top.
    for (const figure of [...figures].sort((a, b) => b.kind - a.kind)) {
      const [left, top] = [camera.left(figure.x), camera.top(figure.y)];
      const [fill, alpha] = [alerted.has(figure) ? INK.confirmed : INK.kinds[figure.kind], this.opacity(figure)];
      if (size < 1.5 || figure.kind > MONSTER) {
        Object.assign(pen, { fillStyle: fill, globalAlpha: alpha }).fillRect(left - size * 0.8, top - size * 0.8, size * 1.6, size * 1.6);
        continue;
      }
      this.shape(() => {
        if (figure.kind === PLAYER) return this.circle(figure, size);
        for (const [right, down] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(left + right * size * 1.2, top + down * size * 1.2);
      }, { fill, alpha });
      if (alerted.has(figure) && size > 2.5) this.shape(() => this.circle(figure, size * 1.7), { stroke: fill, alpha });
    }
    const selected = this.selected;
    if (selected) this.shape(() => this.circle(selected, size + 7), { stroke: INK.target, width: 2 });
  }

  /** @param {Figure[]} figures */
  names(figures) {
    const { pen, camera } = this;
    Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center", fillStyle: INK.name, strokeStyle: INK.ground, lineWidth: 3 }).setLineDash([]);
    const others = figures.length <= MOST_NAMES ? figures.filter((figure) => figure.index !== this.selected?.index) : [];
    /** @type {Rect[]} */
    const taken = [];
    for (const figure of [...(this.selected ? [this.selected] : []), ...others]) {
      const name = figure.name.slice(0, 40);
      const [left, top, half] = [camera.left(figure.x), camera.top(figure.y) + (figure.kind === PLAYER ? 26 : -16), pen.measureText(name).width / 2];
      if (taken.some(([x0, y0, x1, y1]) => left + half > x0 && left - half < x1 && top > y0 && top - 12 < y1)) continue;
      taken.push([left - half, top - 12, left + half, top]);
      pen.globalAlpha = Math.max(0.4, this.opacity(figure));
      pen.strokeText(name, left, top);
      pen.fillText(name, left, top);
    }
    pen.globalAlpha = 1;
  }
}
