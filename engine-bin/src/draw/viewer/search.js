// A box that finds an entity by its name.

const MOST_MATCHES = 10;

/**
 * @param {string} id Of the box. Its list is `id-matches`.
 * @param {string[]} names Each once.
 * @param {(name: string) => void} choose
 */
function listenToSearch(id, names, choose) {
  const [box, list] = [byId(id, HTMLInputElement), byId(`${id}-matches`, HTMLElement)];
  /** @type {string[]} */
  let found = [];
  let active = 0;
  const show = () => {
    const rows = found.map((name, at) => Object.assign(element("p", { id: `${id}-${at}`, role: "option", "aria-selected": `${at === active}` }, name), { onclick: () => take(name) }));
    list.replaceChildren(...rows, ...(box.value.trim() && !rows.length ? [element("p", {}, "No such name.")] : []));
    box.setAttribute("aria-expanded", `${rows.length > 0}`);
    box.setAttribute("aria-activedescendant", rows[active]?.id ?? "");
  };
  const search = (/** @type {string} */ text) => {
    const wanted = text.trim().toLowerCase();
    found = wanted ? names.filter((name) => name.toLowerCase().includes(wanted)) : [];
    found = found.sort((a, b) => a.length - b.length || +(b === text) - +(a === text)).slice(0, MOST_MATCHES);
    [box.value, active] = [text, 0];
    show();
  };
  const take = (/** @type {string} */ name) => {
    // There the keys that step and pan work.
    byId("world", HTMLElement).focus();
    choose(name);
  };
  box.oninput = () => search(box.value);
  box.onblur = () => search("");
  list.onmousedown = (event) => event.preventDefault();
  box.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (event.isComposing) return;
    if (step !== undefined && found.length > 0) active = (active + step) % found.length;
    else if (event.key === "Enter" && found.length > 0) take(found[active]);
    else if (event.key === "Escape" && box.value) search("");
    else if (event.key === "Escape") byId("world", HTMLElement).focus();
    else return;
    event.preventDefault();
    show();
  };
}
