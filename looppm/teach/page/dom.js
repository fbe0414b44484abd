// Building the page. Strings become text nodes and nothing else, so no name can become markup.

const byId = (id) => document.getElementById(id);

/** An HTML element. Children may be strings, nodes, arrays of them, or false for nothing. */
function html(tag, attributes, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}

/** An SVG element, likewise. */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(withAttributes(element, attributes), children);
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  return element;
}

/** Replace what is in `element`. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

/** The names whose flags are true, as a class attribute. */
function classes(flags) {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}

const aside = (...text) => html("p", { class: "aside" }, text);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Scroll `pane` to the middle of `target`, or to its top if it is too tall.
 * The browser's scrollIntoView would also scroll a notebook around the page.
 */
function reveal(pane, target) {
  if (!target) return;
  const outer = pane.getBoundingClientRect();
  const inner = target.getBoundingClientRect();
  pane.scrollTop += inner.top - outer.top - Math.max(8, (pane.clientHeight - inner.height) / 2);
  pane.scrollLeft += inner.left - outer.left - Math.max(8, (pane.clientWidth - inner.width) / 2);
}

function append(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}
