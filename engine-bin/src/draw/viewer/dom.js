// Making and renewing elements. Names only ever reach the page as text nodes.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(string | Node)} content
 */
function element(tag, attributes, ...content) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...content);
  return made;
}

/**
 * @param {string} key Tells it from its siblings, for `renew`.
 * @param {() => void} onclick
 * @param {...(string | Node)} content
 */
function button(key, onclick, ...content) {
  return Object.assign(element("button", { "data-key": key }, ...content), { onclick });
}

/**
 * Gives `parent` this content, but keeps the elements that it has already. A click that has begun on one
 * then still ends on it, and the focus stays.
 * @param {HTMLElement} parent
 * @param {Node[]} content
 */
function renew(parent, content) {
  const hadFocus = parent.contains(document.activeElement);
  /** @type {(nodes: Node[]) => Map<string, Node>} */
  const keyed = (nodes) => {
    /** @type {Record<string, number>} */
    const counts = {};
    return new Map(nodes.map((node) => {
      const name = `${node.nodeName} ${node instanceof HTMLElement && node.dataset.key}`;
      return [`${(counts[name] = (counts[name] ?? 0) + 1)} ${name}`, node];
    }));
  };
  const [had, wanted] = [keyed([...parent.childNodes]), keyed(content)];
  for (const [key, node] of had) if (!wanted.has(key)) parent.removeChild(node);
  [...wanted].forEach(([key, fresh], at) => {
    const node = had.get(key) ?? fresh;
    if (parent.childNodes[at] !== node) parent.insertBefore(node, parent.childNodes[at] ?? null);
    if (node === fresh) return;
    if (node instanceof HTMLElement && fresh instanceof HTMLElement) {
      for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
      node.onclick = fresh.onclick;
      renew(node, [...fresh.childNodes]);
    } else if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
  });
  if (hadFocus && !parent.contains(document.activeElement)) /** @type {HTMLElement | null} */ (parent.closest("[tabindex]"))?.focus({ preventScroll: true });
}
