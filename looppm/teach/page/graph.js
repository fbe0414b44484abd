// The control-flow graph, as drawings.py chose and laid it out.

const GRAPH_MARGIN = 4;
const GRAPH_LINE_HEIGHT = 20; // As in layout.py.
const GRAPH_PANE = [464, 530]; // As in drawings.py.
const MOST_GROWTH = 1.15; // How much larger than usual a small graph is drawn.
const MARKS = { new: "+ ", edited: "* " };

function showGraph(run, view, player) {
  const pane = byId("graph");
  const room = [pane.offsetWidth - 16, pane.offsetHeight - 8]; // With a scroll bar, or without.
  const whole = run.drawings[`${view.after}/whole`];
  const folded = run.drawings[`${view.after}/${view.loop}`] ?? run.drawings[view.after];
  const sizeOf = ({ layout }) => run.layouts[layout].size.map((each) => each + 2 * GRAPH_MARGIN);
  const hasRoom = whole && sizeOf(whole).every((length, axis) => length <= room[axis]);
  const isUnfolded = whole && (byId("fit").checked || hasRoom);
  const drawing = isUnfolded ? whole : folded;
  byId("fit").disabled = !whole;
  if (!drawing) {
    const total = run.blocksOf(view.after).length;
    const excuse = `This graph of ${total} blocks is left out.`;
    fill(pane, aside(total ? excuse : "There is no function body."));
    return;
  }
  const [width, height] = sizeOf(drawing);
  const scale = scaleFor([width, height], room, isUnfolded);
  const picture = drawGraph(run, view, drawing, player);
  const viewBox = `${-GRAPH_MARGIN} ${-GRAPH_MARGIN} ${width} ${height}`;
  fill(pane, withAttributes(picture, { viewBox, width: width * scale, height: height * scale }));
  const marked = [...pane.querySelectorAll(".new, .edited")];
  const essentials = [...marked, ...pane.querySelectorAll(".loop.current")];
  reveal(pane, ...(essentials.length ? essentials : [pane.querySelector(".block")]));
  reveal(pane, ...marked);
}

/** A folded drawing never has smaller type than it was laid out for. An unfolded one must fit. */
function scaleFor(size, room, mayShrink) {
  const ratio = (lengths) => Math.min(...lengths.map((length, axis) => room[axis] / length));
  const usual = Math.max(1, ratio(GRAPH_PANE.map((length) => length + 2 * GRAPH_MARGIN)));
  const fitting = Math.min(ratio(size), MOST_GROWTH * usual);
  return Math.max(fitting, mayShrink ? Math.min(1, room[0] / size[0]) : usual);
}

function drawGraph(run, view, drawing, player) {
  const layout = run.layouts[drawing.layout];
  const { blocks, loops } = run.snapshots[view.after];
  const counts = `${plural(blocks.length, "block")} in ${plural(loops.length, "loop")}`;
  const frames = drawing.loops.map((unit, index) =>
    svg(
      "g",
      {
        class: classes({ loop: true, current: unit === view.loop }),
        click: () => player.goToLoop(unit),
      },
      rectangle(layout.frames[index], 8),
    ),
  );
  return svg(
    "svg",
    { role: "img", "aria-label": `${run.label(view.function)}: ${counts}` },
    arrowhead(),
    frames,
    layout.edges.map(drawEdge),
    drawing.boxes.map((box, index) => drawBox(run, view, box, layout.boxes[index], player)),
  );
}

function drawBox(run, view, box, place, player) {
  const [left, top, width, height] = place;
  const block = run.blocks[box.block];
  const mark = view.before === view.after ? undefined : box.mark;
  const loop = box.kind === "stretch" ? undefined : (box.loop ?? block.loop);
  const attributes = {
    class: classes({
      block: true,
      folded: box.kind !== "block",
      link: loop !== undefined,
      new: mark === "new",
      edited: mark === "edited",
    }),
    click: loop !== undefined && (() => player.goToLoop(loop)),
  };
  const line = (y, flags, ...text) =>
    svg("text", { class: classes(flags), x: left + width / 2, y }, text);
  const isCurrent = box.loop === view.loop;
  const middle = GRAPH_LINE_HEIGHT / 2;
  return svg(
    "g",
    attributes,
    svg("title", {}, tooltip(run, box, block)),
    rectangle(place, box.kind === "block" ? 3 : 8),
    box.label &&
      line(
        top + middle,
        { "loop-label": true, current: isCurrent },
        isCurrent ? "▶ " : "↻ ",
        box.label,
      ),
    line(top + height - middle, { name: true }, MARKS[mark], box.text),
  );
}

function tooltip(run, box, { name, code }) {
  if (box.kind === "loop") return `The loop ${run.label(box.loop)}, folded. Click to go there.`;
  if (box.kind === "stretch") return `${name} and the blocks after it, folded`;
  return [`${name}:`, ...code.slice(0, 30)].join("\n  ");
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
