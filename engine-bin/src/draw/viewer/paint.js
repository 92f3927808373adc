// Draws one map in one tick.

/** @typedef {{walls: boolean, pieces: boolean, zones: boolean, groups: boolean, senses: boolean, heat: boolean}} Layers */
/** @typedef {{map: number, tick: number, selected: number, subject: number, floor: number, layers: Layers}} ViewState -1 is nobody, or all floors. */

/** With more than this on screen, names or radii would only be clutter. */
const MOST_NAMES = 70;
const MOST_SENSES = 1200;

/**
 * @param {Recording} recording
 * @param {ViewState} state
 * @param {Figure} figure
 */
function isOnFloor(recording, { map, floor }, { z }) {
  if (floor < 0) return true;
  const floors = recording.floorsOf(map);
  return (floor === 0 || floors[floor][0] <= z) && z < (floors[floor + 1]?.[0] ?? Infinity);
}

/**
 * Those on the chosen floor, and whoever they fight or are asked about with, who may be a step above or below.
 * @param {Recording} recording
 * @param {ViewState} state
 * @param {Figure[]} figures
 */
function inTheOpen(recording, state, figures) {
  const onFloor = new Set(figures.filter((figure) => isOnFloor(recording, state, figure)).map(({ index }) => index));
  const shown = new Set(onFloor);
  for (const [one, other] of [[state.selected, state.subject], ...figures.map(({ index, target }) => [index, target])]) {
    if (onFloor.has(one) || onFloor.has(other)) shown.add(one).add(other);
  }
  return shown;
}

class Painter {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {{camera: Camera, recording: Recording, state: ViewState, legend: Legend, shadows: Shadows, busy: Busy}} app
   * @param {Figure[]} figures Those on the map.
   */
  constructor(pen, { camera, recording, state, legend, shadows, busy }, figures) {
    this.busy = busy;
    this.inTheOpen = inTheOpen(recording, state, figures);
    this.pen = pen;
    this.camera = camera;
    this.recording = recording;
    this.state = state;
    this.legend = legend;
    this.shadows = shadows;
    this.figures = figures;
    this.map = recording.data.maps[state.map];
    this.visible = camera.visible();
    this.selected = figures.find(({ index }) => index === state.selected);
    this.subject = figures.find(({ index }) => index === state.subject);
    /** What the selected player's client knows. */
    this.known = this.selected?.kind === PLAYER ? new Set([state.selected, ...recording.subjectsOf(state.selected, state.tick)]) : null;
  }

  paint() {
    const { pen, camera, map, recording, figures, state: { layers, tick } } = this;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(pen, { fillStyle: OUTSIDE }).fillRect(0, 0, camera.width, camera.height);
    if (tick < map.life[0] || map.life[1] < tick) return;
    this.draw("ground", () => this.rect(map.bounds));
    this.floors();

    const piece = map.pieceSizes[rowAt(map.pieceSizes, 2, tick) + 1];
    const shown = figures.filter(({ x, y, reach }) => this.shows([x - reach, y - reach, x + reach, y + reach]));
    const monsters = shown.filter((figure) => figure.kind === MONSTER);
    const alerted = new Set(monsters.filter((monster) => recording.subjectsOf(monster.index, tick).length > 0));
    if (layers.pieces) this.grid("piece", 0, 0, piece);
    if (layers.zones && map.view === "zones") this.grid("zone", map.bounds[0], map.bounds[1], map.zoneSize);
    pen.save();
    pen.beginPath();
    this.rect(map.bounds);
    pen.clip();
    if (layers.heat) this.heat();
    if (layers.groups) this.groups();
    if (layers.senses && monsters.length <= MOST_SENSES) this.senses(monsters, alerted);
    if (layers.senses) figures.forEach((figure) => this.trigger(figure));
    pen.restore();
    if (layers.walls) this.obstacles();
    if (this.selected?.kind === PLAYER) this.surroundings(this.selected, piece);
    figures.filter(({ index }) => figures.length <= MOST_SENSES || index === this.state.selected).forEach((figure) => this.route(figure));
    monsters.forEach((monster) => this.links(monster));
    this.markers(shown, alerted);
    this.names(shown.filter(({ index }) => this.inTheOpen.has(index)));
  }

  /** @param {Rect} rect */
  shows([x0, y0, x1, y1]) {
    const visible = this.visible;
    return x1 >= visible[0] && y1 >= visible[1] && x0 <= visible[2] && y0 <= visible[3];
  }

  /** @param {Span[]} spans */
  current(spans) {
    return spansIn(spans, this.state.tick).filter(([rect]) => this.shows(rect));
  }

  /**
   * @param {MarkName} name
   * @param {() => void} trace Adds to the path.
   * @param {Partial<Mark>} [but]
   */
  draw(name, trace, but) {
    this.legend.drawn.add(name);
    ink(this.pen, { ...MARKS[name], ...but }, trace);
  }

  /**
   * Draws a mark in its own form.
   * @param {MarkName} name
   * @param {Figure} figure
   * @param {number} size
   */
  stamp(name, { x, y }, size, alpha = 1) {
    this.draw(name, () => traceForm(this.pen, size < 1.5 ? "square" : MARKS[name].form, this.camera.left(x), this.camera.top(y), size), { alpha });
  }

  /** @param {number[][]} corners */
  polygon(corners) {
    corners.forEach(([x, y], at) => this.pen[at ? "lineTo" : "moveTo"](this.camera.left(x), this.camera.top(y)));
    this.pen.closePath();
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
   * @param {MarkName} name
   * @param {number} originX
   * @param {number} originY
   * @param {number} side
   */
  grid(name, originX, originY, side) {
    if (side * this.camera.scale < 10) return;
    const [x0, y0, x1, y1] = this.map.bounds.map((edge, at) => (at < 2 ? Math.max : Math.min)(edge, this.visible[at]));
    if (x0 > x1 || y0 > y1) return;
    this.draw(name, () => {
      for (let x = originX + Math.ceil((x0 - originX) / side) * side; x <= x1; x += side) this.line(x, y0, x, y1);
      for (let y = originY + Math.ceil((y0 - originY) / side) * side; y <= y1; y += side) this.line(x0, y, x1, y);
    });
  }

  /** The chosen storey, with those under it faint. */
  floors() {
    const { storeys, polygons } = this.recording.landscapeOf(this.state.map) ?? { storeys: [], polygons: [] };
    const chosen = storeys.length > 2 ? this.state.floor : -1;
    for (const [storey, shade, ...numbers] of polygons.filter(([storey]) => chosen < 0 || storey <= chosen)) {
      const corners = numbers.flatMap((x, at) => (at % 2 ? [] : [[x, numbers[at + 1]]]));
      const fill = `hsl(215 16% ${28 + 24 * shade}%)`;
      this.draw("floor", () => this.polygon(corners), { fill, stroke: fill, alpha: storey < chosen ? DIMMED : 1 });
    }
  }

  /** @param {Figure} figure */
  route(figure) {
    const way = [figure.x, figure.y, ...this.recording.routeOf(figure.index, this.state.tick)];
    if (way.length === 2) return;
    this.draw("route", () => {
      for (let at = 0; at + 2 < way.length; at += 2) this.line(way[at], way[at + 1], way[at + 2], way[at + 3]);
    }, { alpha: this.opacity(figure) });
  }

  obstacles() {
    for (const name of /** @type {const} */ (["barrier", "screen", "wall"])) {
      const spans = this.current(this.map[`${name}s`]);
      if (spans.length > 0) this.draw(name, () => spans.forEach(([rect]) => this.rect(rect)));
    }
  }

  heat() {
    const squares = this.busy.squaresOf(this.state.map);
    for (const { rect, events } of squares) {
      this.draw("heat", () => this.rect(rect), { alpha: 0.08 + 0.72 * Math.sqrt(events / squares[0].events) });
    }
  }

  groups() {
    const groups = this.current(this.map.groups);
    // Many cells overlap, so they fade as they get more.
    const alpha = Math.max(0.3, Math.min(1, 3 / Math.sqrt(groups.length)));
    for (const [rect, , , changes] of groups) {
      const at = rowAt(changes, 6, this.state.tick);
      const large = (rect[2] - rect[0]) * this.camera.scale > 60;
      this.draw(changes[at + 5] > 0 ? "lit" : "cell", () => this.rect(rect), large ? { alpha } : { alpha, dash: [] });
      if (large) this.draw("group", () => this.rect([changes[at + 1], changes[at + 2], changes[at + 3], changes[at + 4]]), { alpha });
    }
  }

  /** @param {Figure} figure */
  opacity(figure) {
    if (this.inTheOpen.has(figure.index) && this.known?.has(figure.index) !== false) return 1;
    this.legend.drawn.add("dimmed");
    return DIMMED;
  }

  /**
   * @param {Figure[]} monsters
   * @param {Set<Figure>} alerted
   */
  senses(monsters, alerted) {
    const outlineOf = this.shadows.among(this.barringSight());
    const crowding = Math.max(0.35, Math.min(1, 5 / Math.sqrt(monsters.length)));
    for (const monster of monsters.filter(({ reach }) => reach * this.camera.scale > 8)) {
      const but = { alpha: this.opacity(monster) * crowding, ...(monsters.length >= 300 && { fill: undefined }) };
      this.draw(alerted.has(monster) ? "alertSenses" : "senses", () => this.polygon(outlineOf(monster)), but);
    }
  }

  /** @param {Figure} figure */
  trigger(figure) {
    const { x, y, index, settings: { trigger_radius: radius, trigger_polygon: corners } } = figure;
    if (!radius && !corners) return;
    this.draw(this.recording.subjectsOf(index, this.state.tick).length > 0 ? "sprung" : "trigger", () => {
      if (radius) this.circle(figure, radius * this.camera.scale);
      if (corners) this.polygon(corners.map(([right, down]) => [x + right, y + down]));
    }, { alpha: isOnFloor(this.recording, this.state, figure) ? 1 : DIMMED });
  }

  /**
   * A player's nine pieces, and the nine zones or the radius of its view and its team's, with what walls leave of those.
   * @param {Figure} player
   * @param {number} piece
   */
  surroundings(player, piece) {
    const { bounds, zoneSize, view } = this.map;
    this.draw("nine", () => {
      for (let at = 0; at < 9; at++) {
        const [left, top] = [(Math.floor(player.x / piece) + at % 3 - 1) * piece, (Math.floor(player.y / piece) + Math.floor(at / 3) - 1) * piece];
        this.rect([left, top, left + piece, top + piece]);
      }
    });
        if (view === "off") return;
    const lookouts = [player, ...teammatesOf(player, this.figures)].filter(({ kind, settings }) => kind === PLAYER || settings.view_radius);
    for (const lookout of lookouts) {
      const radius = lookout.settings.view_radius ?? (view === "radius" ? lookout.reach : null);
      if (radius === 0) continue;
      const [x, y] = [bounds[0] + (lookout.column - 1) * zoneSize, bounds[1] + (lookout.row - 1) * zoneSize];
      this.draw("view", () => (radius ? this.circle(lookout, radius * this.camera.scale) : this.rect([x, y, x + 3 * zoneSize, y + 3 * zoneSize])));
      if (!this.map.viewWalls) continue;
      this.pen.save();
      this.pen.clip();
      const allRound = { ...lookout, reach: radius || 4 * zoneSize, settings: {} };
      this.draw("lifted", () => this.polygon(litOutline(allRound, this.barringSight().map(([rect]) => rect))));
      this.pen.restore();
    }
  }

  barringSight() {
    const screens = spansIn(this.map.screens, this.state.tick);
    return screens.length > 0 ? screens : spansIn(this.map.walls, this.state.tick);
  }

  /** @param {Figure} monster */
  links(monster) {
    if (monster.reach * this.camera.scale < 4 && monster.target < 0) return;
    for (const suspected of [false, true]) {
      for (const index of this.recording.subjectsOf(monster.index, this.state.tick, suspected)) {
        const { x, y } = this.recording.figure(index, this.state.tick);
        const name = suspected ? "suspects" : index === monster.target ? "target" : "spotted";
        this.draw(name, () => this.line(monster.x, monster.y, x, y), { alpha: this.opacity(monster) });
      }
    }
  }

  /**
   * @param {Figure[]} figures
   * @param {Set<Figure>} alerted
   */
  markers(figures, alerted) {
    const { recording, selected, subject, state: { tick } } = this;
    const size = Math.max(1.1, Math.min(6, 60 / Math.sqrt(figures.length)));
    // Players go on top.
    for (const figure of [...figures].sort((a, b) => b.kind - a.kind)) {
      const alpha = this.opacity(figure);
      if (figure.parent >= 0) {
        const parent = recording.figure(figure.parent, tick);
        this.draw("rides", () => this.line(figure.x, figure.y, parent.x, parent.y), { alpha });
        this.stamp("rides", figure, size * 1.6, alpha);
      }
      this.stamp(alerted.has(figure) ? "alerted" : KIND_NAMES[figure.kind], figure, size, alpha);
      if (figure.settings.hidden) this.stamp("hidden", figure, size * 1.9, alpha);
    }
    if (selected) {
      recording.leftOutBy(selected.index, tick, "crowd").nearest.forEach((index) => this.stamp("leftOut", recording.figure(index, tick), Math.max(3, size)));
      recording.leftOutBy(selected.index, tick, "create_limit").nearest.forEach((index) => this.stamp("waits", recording.figure(index, tick), size + 4));
      teammatesOf(selected, figures).forEach((mate) => this.stamp("teammate", mate, size + 6));
      this.stamp("selected", selected, size + 8);
    }
    if (subject) this.stamp("subject", subject, size + 8);
  }

  /** @param {Figure[]} figures */
  names(figures) {
    const { pen, camera } = this;
    Object.assign(pen, { font: FONT, textAlign: "center", fillStyle: MARKS.height.fill, strokeStyle: GROUND, lineWidth: 3 }).setLineDash([]);
    const chosen = [this.selected, this.subject].filter((figure) => figure !== undefined);
    /** @type {Rect[]} */
    const taken = [];
    for (const figure of new Set([...chosen, ...(figures.length <= MOST_NAMES ? figures : [])])) {
      const name = `${figure.name.slice(0, 40)}${figure.name.length > 40 ? "…" : ""}${figure.z ? `  z ${+figure.z.toFixed(1)}` : ""}`;
      const [middle, half, top] = [camera.left(figure.x), pen.measureText(name).width / 2, camera.top(figure.y) + (figure.kind === PLAYER ? 28 : -18)];
      const left = middle < 0 || middle > camera.width ? middle : Math.max(half + 2, Math.min(camera.width - half - 2, middle));
      if (taken.some(([x0, y0, x1, y1]) => left + half > x0 && left - half < x1 && top > y0 && top - 12 < y1)) continue;
      taken.push([left - half, top - 12, left + half, top]);
      if (figure.z) this.legend.drawn.add("height");
      pen.globalAlpha = Math.max(0.4, this.opacity(figure));
      pen.strokeText(name, left, top);
      pen.fillText(name, left, top);
    }
    pen.globalAlpha = 1;
  }
}
