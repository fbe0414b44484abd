// The control-flow graph, drawn from the coordinates that layout.py computed.

const LONGEST_NAME = 30; // As in layout.py.
const GRAPH_MARGIN = 4;
const GRAPH_TYPE_SIZE = 16;
// How far the graph's type may shrink or grow to suit the pane, relative to that of the page.
const SMALLEST_SCALE = 0.52;
const SCROLLING_SCALE = 0.8; // For a graph that would not fit even at the smallest.
const LARGEST_SCALE = 1.35;

function showGraph(run, view) {
  const pane = byId("graph");
  const drawing = run.drawings[`${view.after}/${view.loop}`] ?? run.drawings[view.after];
  const total = run.blocksOf(view.after).length;
  const isPartial = drawing && drawing.blocks.length < total;
  const caption =
    isPartial && `${drawing.blocks.length} of ${total} blocks; dotted ones lead to more`;
  fill(byId("graph-caption"), caption);
  if (!drawing) {
    fill(
      pane,
      aside(total ? `This graph of ${total} blocks is left out.` : "There is no function body."),
    );
    return;
  }
  const picture = drawGraph(run, view, drawing);
  fill(pane, picture);
  resize(picture, run.layouts[drawing.layout].size, pane);
  reveal(
    pane,
    pane.querySelector(".loop.current") ??
      pane.querySelector(".new, .edited") ??
      pane.querySelector(".block"),
  );
}

function drawGraph(run, view, drawing) {
  const layout = run.layouts[drawing.layout];
  const [width, height] = layout.size.map((length) => length + 2 * GRAPH_MARGIN);
  const blocks = drawing.blocks.map((index) => run.blocks[index]);
  const before = new Map(run.blocksOf(view.before).map((block) => [block.name, block]));
  const cut = cutBlocks(run.blocksOf(view.after), blocks);
  const loops = drawing.loops.map((unit, index) => ({
    label: run.label(unit),
    box: layout.loops[index],
    isCurrent: unit === view.loop,
  }));
  const description = `${run.label(view.function)}: ${plural(blocks.length, "block")} in ${plural(loops.length, "loop")}`;
  const viewBox = `${-GRAPH_MARGIN} ${-GRAPH_MARGIN} ${width} ${height}`;
  return svg(
    "svg",
    { viewBox, role: "img", "aria-label": description },
    arrowhead(),
    loops.map(({ box, isCurrent }) =>
      svg("g", { class: classes({ loop: true, current: isCurrent }) }, rectangle(box, 8)),
    ),
    layout.edges.map(drawEdge),
    loops.map(drawLoopLabel),
    blocks.map((block, index) =>
      drawBlock(block, layout.blocks[index], before.get(block.name), cut.has(block.name)),
    ),
  );
}

/** The names of the blocks at either end of an edge that enters or leaves those `shown`. */
function cutBlocks(all, shown) {
  const names = new Set(shown.map((block) => block.name));
  const edges = all.flatMap(({ name, successors }) => successors.map((target) => [name, target]));
  return new Set(
    edges.filter(([source, target]) => names.has(source) !== names.has(target)).flat(),
  );
}

function drawBlock(block, box, old, isCut) {
  const [left, top, width, height] = box;
  const contents = ({ code, successors }) => JSON.stringify([code, successors]);
  const isNew = old === undefined;
  const isEdited = !isNew && contents(old) !== contents(block);
  const mark = isNew ? "+ " : isEdited ? "* " : "";
  return svg(
    "g",
    { class: classes({ block: true, new: isNew, edited: isEdited, cut: isCut }) },
    svg("title", {}, [`${block.name}:`, ...block.code.slice(0, 30)].join("\n  ")),
    rectangle(box, 3),
    svg("text", { x: left + width / 2, y: top + height / 2 }, mark + shortened(block.name)),
  );
}

function drawLoopLabel({ label, box: [left, top], isCurrent }) {
  const attributes = {
    class: classes({ "loop-label": true, current: isCurrent }),
    x: left + 7,
    y: top + 13,
  };
  return svg("text", attributes, isCurrent && "▶ ", shortened(label));
}

function drawEdge([isBack, [x, y, ...curves]]) {
  return svg("path", {
    class: classes({ edge: true, back: isBack }),
    d: `M ${x} ${y} C ${curves.join(" ")}`,
  });
}

function rectangle([x, y, width, height], rx) {
  return svg("rect", { x, y, width, height, rx });
}

function arrowhead() {
  const attributes = {
    id: "arrow",
    markerWidth: 6,
    markerHeight: 6,
    refX: 6,
    refY: 3,
    orient: "auto",
  };
  return svg("marker", attributes, svg("path", { d: "M 0 0 L 6 3 L 0 6 z" }));
}

/** Names that passes make up differ at their ends, so it is the middle that goes. */
function shortened(name) {
  const characters = [...name];
  if (characters.length <= LONGEST_NAME) return name;
  const half = LONGEST_NAME / 2;
  return [...characters.slice(0, half - 1), "…", ...characters.slice(-half)].join("");
}

/** Fit the picture to the pane but, unless asked to, not by making it too small to read. */
function resize(picture, size, pane) {
  const [width, height] = size.map((length) => length + 2 * GRAPH_MARGIN);
  const typeSize = parseFloat(getComputedStyle(pane).fontSize);
  const natural = typeSize / GRAPH_TYPE_SIZE;
  const fitting = Math.min(
    (pane.offsetWidth - 1.2 * typeSize) / width,
    (pane.offsetHeight - typeSize) / height,
  );
  const isFitted = byId("fit").checked || fitting >= SMALLEST_SCALE * natural;
  const scale = isFitted ? Math.min(fitting, LARGEST_SCALE * natural) : SCROLLING_SCALE * natural;
  withAttributes(picture, { width: width * scale, height: height * scale });
}
