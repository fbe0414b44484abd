// The text that the program was compiled from, with the current loop, the edits and the remarks.

const REMARK_MARKS = { applied: "✓", declined: "–" };

/** Build the listing once, and return its rows. `choose` is called with a clicked line's number. */
function buildSource(run, choose) {
  if (!run.source) return [];
  const rows = run.source.lines.map((text, index) => {
    const click = () => getSelection().isCollapsed && choose(index + 1);
    return html("div", { "data-line": index + 1, click }, html("span", {}, text));
  });
  fill(byId("source"), rows);
  byId("source-pane").hidden = false;
  return rows;
}

function showSource(run, view, rows) {
  if (!run.source) return;
  const pane = byId("source");
  for (const row of pane.querySelectorAll("[class]")) {
    for (const name of ["class", "title", "data-mark"]) row.removeAttribute(name);
  }
  const mark = (line, name) => {
    rows[line - 1]?.classList.add(name);
    return rows[line - 1];
  };
  const [first, last] = (view.loop !== undefined && linesOfLoop(run, view.loop)) || [1, 0];
  const inLoop = rows.slice(first - 1, last).map((_, index) => mark(first + index, "in-loop"));
  const edited = view.lines
    .filter((line) => line.mark !== " " && line.origin)
    .map((line) => mark(line.origin, "edited"));
  const remarked = [];
  // What a pass did says more than what it declined, so that mark is made last.
  for (const kind of ["declined", "applied"]) {
    for (const note of run.steps[view.number].notes.filter((each) => each.kind === kind)) {
      const row = mark(note.source_line, kind);
      if (!row) continue;
      const told = `${REMARK_MARKS[kind]} ${run.readable(note.text ?? "")}`;
      row.dataset.mark = REMARK_MARKS[kind];
      if (!row.title.includes(told)) row.title = `${told}\n${row.title}`.trim();
      remarked.push(row);
    }
  }
  const inFunction = view.lines
    .filter(({ origin }) => origin)
    .map(({ origin }) => rows[origin - 1]);
  pane.classList.toggle("elsewhere", inFunction.length === 0);
  const { name } = run.source;
  fill(byId("source-title"), inFunction.length ? name : `${name} (this code has no line in it)`);
  // Each of these matters more than the one before, and moves the listing only if it has to.
  const wishes = inLoop.length ? [inLoop, remarked] : [inFunction.slice(0, 1), edited, remarked];
  for (const wanted of wishes) reveal(pane, ...new Set(wanted));
}

/** Outline the line that the instruction under the pointer came from, or none. */
function pointAtSource(line) {
  const pane = byId("source");
  pane.querySelector(".pointed")?.classList.remove("pointed");
  const row = line && pane.children[line - 1];
  if (!row) return;
  row.classList.add("pointed");
  reveal(pane, row);
}

const loopExtents = new Map();

/**
 * The first and the last line of a loop, if it is in the source. The last is that of the code which
 * it had at first, since passes move code out of a loop. A copy has the lines of its original.
 */
function linesOfLoop(run, loop) {
  if (loopExtents.size === 0) measureLoops(run);
  return loopExtents.get(loop);
}

function measureLoops(run) {
  const byFirstLine = new Map();
  run.snapshots.forEach(({ loops }, snapshot) => {
    if (loops.every(({ unit }) => loopExtents.has(unit))) return;
    const lastLines = new Map();
    const extend = (unit, line) => lastLines.set(unit, Math.max(lastLines.get(unit) ?? 0, line));
    for (const { loop, source_lines } of run.blocksOf(snapshot)) {
      for (const line of source_lines) extend(loop, line);
    }
    for (const { unit, parent } of loops.toReversed()) extend(parent, lastLines.get(unit) ?? 0);
    for (const { unit } of loops.filter((each) => !loopExtents.has(each.unit))) {
      const [first, last] = [run.units[unit].line, lastLines.get(unit)];
      if (first <= last && !byFirstLine.has(first)) byFirstLine.set(first, [first, last]);
      loopExtents.set(unit, first <= last ? byFirstLine.get(first) : undefined);
    }
  });
}

/** The innermost loop that has a line, and its copies. Without the source, a loop has one line. */
function loopsAround(run, line) {
  const around = [...run.units.keys()].filter((unit) => {
    const own = run.units[unit].line;
    const [first, last] = (run.source ? linesOfLoop(run, unit) : [own, own]) ?? [];
    return first <= line && line <= last;
  });
  const innermost = Math.max(...around.map((unit) => run.units[unit].line));
  return around.filter((unit) => run.units[unit].line === innermost);
}
