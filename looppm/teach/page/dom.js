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

const link = (text, click, title = false) => html("button", { class: "link", click, title }, text);

/** The rectangle around some elements. */
function boundsOf(elements) {
  const rectangles = elements.map((element) => element.getBoundingClientRect());
  const [left, top] = ["left", "top"].map((side) => Math.min(...rectangles.map((r) => r[side])));
  const [right, bottom] = ["right", "bottom"].map((side) =>
    Math.max(...rectangles.map((r) => r[side])),
  );
  return new DOMRect(left, top, right - left, bottom - top);
}

/**
 * Scroll `pane` to the middle of `targets`, or to their top if they are too tall. What is in view
 * already stays where it is, since the pointer may be on it.
 * The browser's scrollIntoView would also scroll a notebook around the page.
 */
function reveal(pane, ...targets) {
  if (!targets.some(Boolean)) return;
  const outer = pane.getBoundingClientRect();
  const inner = boundsOf(targets.filter(Boolean));
  const shift = (start, length, room) =>
    start >= 0 && start + length <= room ? 0 : start - Math.max(4, (room - length) / 2);
  pane.scrollTop += shift(inner.top - outer.top, inner.height, pane.clientHeight);
  pane.scrollLeft += shift(inner.left - outer.left, inner.width, pane.clientWidth);
}

function append(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}
