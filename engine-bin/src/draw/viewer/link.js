// The state in the address, as in #tick=150&select=warden&subject=thief.

/**
 * @param {Recording} recording
 * @param {ViewState} state
 */
function linkTo(recording, { tick, map, selected, subject, floor }) {
  const { firstTick, entities, maps } = recording.data;
  const link = new URLSearchParams({ tick: `${firstTick + tick}` });
  if (selected >= 0) link.set("select", entities[selected][0]);
  if (subject >= 0) link.set("subject", entities[subject][0]);
  if (recording.keptMaps().length > 1) link.set("map", maps[map].name);
  if (floor >= 0) link.set("z", `${recording.floorsOf(map)[floor][0]}`);
  return `#${link}`;
}

/**
 * Gives the state what the link says, and returns what of that the recording does not have.
 * @param {Recording} recording
 * @param {ViewState} state
 * @param {string} hash
 */
function followLink(recording, state, hash) {
  const [link, { firstTick, ticks, maps }] = [new URLSearchParams(hash.slice(1)), recording.data];
  /** @type {string[]} */
  const missing = [];
  /** @type {(key: string, find: (value: string) => number) => number} */
  const read = (key, find) => {
    const value = link.get(key);
    const found = value === null ? -1 : find(value);
    if (value !== null && found < 0) missing.push(`${key}=${value}`);
    return found;
  };
  state.tick = Math.max(0, read("tick", (text) => (/^\d+$/.test(text) && +text < firstTick + ticks ? +text - firstTick : -1)));
  state.selected = read("select", (name) => recording.named(name, state.tick));
  state.subject = read("subject", (name) => (state.selected < 0 ? -1 : recording.named(name, state.tick)));
  const home = state.selected < 0 ? -1 : recording.figure(state.selected, state.tick).map;
  state.map = [read("map", (name) => recording.mapNamed(name, state.tick)), home].find((map) => maps[map]?.isKept) ?? state.map;
  state.floor = read("z", (z) => recording.floorsOf(state.map).findIndex(([low, high]) => low <= +z && +z <= high));
  return missing.length > 0 ? `This replay does not have the link's ${missing.join(", ")}.` : "";
}
