// The list of events, as sentences.

/** How many events the list holds on each side of the current tick. */
const EVENTS_AROUND = 40;

/** What stands between the observer and the subject, where that is not the event's name. @type {Record<string, string | undefined>} */
const VERBS = {
  appear: "now sees", disappear: "no longer sees", disengaged: "stopped chasing", dismissed: "no longer suspects", entered: "was entered by",
  forgets: "no longer has", exited: "was left by", out_of_reach: "no longer reaches", returning: "set off home",
  home: "is home again", arrived: "arrived at its goal", blocked: "has no route to its goal",
};
/** @type {Record<string, string | undefined>} */
const REASONS = {
  sight: " on sight", provoked: " when provoked", help: " on a call for help", ordered: " on the host's order", spawn: ", who has just spawned", view: "",
  despawn: ", as one of them was removed", map: ", as one of them changed map", hidden: ", who is now hidden from it", leash: ", at the end of its leash",
  range: ", who is out of range", wall: " behind a wall", lost: ", whom it has lost", crowd: ", as others took its place",
  unseen: ", whom it did not see for long enough", parent: ", whose carrier is out of view",
  resend: ", sent again", no_route: ", as it has no route", threat: ", by threat", done: ", with nobody left to fight",
};

class EventList {
  /**
   * @param {Recording} recording
   * @param {(event: Happening) => void} jump
   */
  constructor(recording, jump) {
    this.recording = recording;
    this.jump = jump;
    /** The events that pass the filter. @type {number[]} */
    this.listed = [];
    this.filter = "";
    this.tick = -1;
    /** The place in `listed` around which rows are shown. */
    this.middle = 0;
    byId("events", HTMLElement).onkeydown = (event) => {
      const row = document.activeElement;
      const next = event.key === "ArrowUp" ? row?.previousElementSibling : event.key === "ArrowDown" ? row?.nextElementSibling : null;
      if (!(next instanceof HTMLButtonElement)) return;
      event.preventDefault();
      next.focus();
    };
  }

  /**
   * @param {ViewState} state
   * @param {boolean} isPlaying
   */
  show({ selected, map, tick }, isPlaying) {
    const [recording, list] = [this.recording, byId("events", HTMLElement)];
    const withView = byId("with-view", HTMLInputElement).checked;
    const filter = [selected, selected < 0 && map, withView].join();
    if (filter === this.filter && tick === this.tick) return;
    if (filter !== this.filter) {
      this.listed = [];
      for (let index = 0; index < recording.eventCount; index++) {
        const event = recording.event(index);
        if (event.tick < 0 || (!withView && ["appear", "disappear", "forgets"].includes(event.name))) continue;
        if (selected < 0 ? this.mapOf(event) === map : event.observer === selected || event.subject === selected) this.listed.push(index);
      }
    }
    // Rows must hold still for one who is aiming at them.
    const holdsStill = filter === this.filter && isPlaying && list.matches(":hover, :focus-within");
    [this.filter, this.tick] = [filter, tick];
    if (!holdsStill) this.middle = countUpTo(this.listed.length, (at) => recording.event(this.listed[at]).tick, tick - 1);
    this.build(!holdsStill);
  }

  /**
   * A pair that a change of map ends was on the map before.
   * @param {Happening} event
   */
  mapOf({ observer, tick, reason }) {
    return this.recording.figure(observer, reason === "map" ? tick - 1 : tick).map;
  }

  /** @param {Happening} event */
  sentence({ name, observer, subject, reason }) {
    const { entities } = this.recording.data;
    const whom = subject >= 0 ? ` ${entities[subject][0]}` : name === "heard" ? " a noise" : "";
    return [`${entities[observer][0]} `, element("b", {}, VERBS[name] ?? name), whom, reason && (REASONS[reason] ?? ` (${reason})`)];
  }

  /** @param {boolean} scrolls */
  build(scrolls) {
    const [from, to] = [Math.max(0, this.middle - EVENTS_AROUND), Math.min(this.listed.length, this.middle + EVENTS_AROUND)];
    const rows = this.listed.slice(from, to).map((index) => {
      const event = this.recording.event(index);
      const row = button(`${index}`, () => {
        this.tick = event.tick;
        this.jump(event);
        this.build(false);
      }, element("span", {}, `${this.recording.data.firstTick + event.tick} `), ...this.sentence(event));
      row.className = event.tick === this.tick ? "now" : event.tick > this.tick ? "ahead" : "past";
      return row;
    });
    /** @type {(count: number, label: string, at: number) => HTMLElement[]} */
    const more = (count, label, at) => (count <= 0 ? [] : [button(label, () => {
      this.middle = at;
      this.build(true);
    }, `${count} ${label}…`)]);
    const list = byId("events", HTMLElement);
    const earlier = more(from, "earlier", from);
    // Tab enters at the current tick, and the up arrow goes back from there.
    const first = Math.min(this.middle, to - 1) - from + earlier.length;
    [...earlier, ...rows].forEach((row, at) => (row.tabIndex = at < first ? -1 : 0));
    renew(list, [...earlier, ...rows, ...more(this.listed.length - to, "later", to), ...(rows.length ? [] : [element("p", {}, "None here.")])]);
    const middle = list.querySelector(`[data-key="${this.listed[Math.min(this.middle, to - 1)]}"]`);
    if (scrolls && middle instanceof HTMLElement) list.scrollTop = middle.offsetTop - list.clientHeight / 2;
  }
}
