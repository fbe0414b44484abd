// The code of a function, and what a step did to it.
//
// Lines are matched by Hunt and Szymanski's longest common subsequence, which is quick when few
// lines are alike, as in SSA form.

const CONTEXT_LINES = 1;
const MOST_REPEATS = 100; // A line that occurs more often is no clue, and would make matching slow.
const MOST_LINES = 5000;

function showCode(run, view) {
  const pane = byId("code");
  if (run.withoutCode.has(view.function)) {
    fill(byId("code-summary"));
    fill(pane, aside("The code of this function is left out."));
    return;
  }
  const { lines } = view;
  const count = (mark) => lines.filter((line) => line.mark === mark).length;
  const isChanged = count(" ") < lines.length;
  const summary = isChanged ? `${count("+")} added, ${count("-")} removed` : "unchanged";
  fill(byId("code-summary"), lines.length > 0 && `${run.label(view.function)}: ${summary}`);
  const shown = isChanged && !byId("whole").checked ? nearChanges(lines, view.value) : lines;
  const excess = shown.length - MOST_LINES;
  fill(
    pane,
    shown.slice(0, MOST_LINES).map((line) => drawLine(run, line, view.value)),
    excess > 0 && aside(`${plural(excess, "more line")} left out.`),
  );

  const header = run.snapshots[view.after]?.loops.find((loop) => loop.unit === view.loop)?.header;
  const first = shown.findIndex(({ mark, text }) =>
    isChanged ? "+-".includes(mark) : text === `${header}:`,
  );
  const target = pane.children[isChanged ? Math.max(0, first - 2) : first];
  pane.scrollTop = target ? target.offsetTop - pane.firstChild.offsetTop : 0;
  reveal(pane, pane.querySelector("ins.found") ?? pane.querySelector(".found"));
}

/** `value` is the one that was searched for, if any. */
function drawLine(run, { mark, text, origin }, value) {
  const tag = { "+": "ins", "-": "del" }[mark] ?? "div";
  const found = value !== undefined && valueDefinedBy(text) === value;
  const attributes = {
    class: classes({ line: true, gap: mark === "⋮", found }),
    "data-origin": run.source ? origin || "" : false,
    title: run.readable(text) !== text && run.readable(text, "full").trim(),
    mouseenter: () => pointAtSource(origin),
    mouseleave: () => pointAtSource(undefined),
  };
  return html(tag, attributes, `${mark} ${run.readable(text)}`);
}

/** The name before the equals sign, if there is one. */
function valueDefinedBy(code) {
  return code.match(/^\s*(%"[^"]*"|[^\s:]+)(?:: \S+)? = /)?.[1];
}

/** The lines of both texts, each marked with "-", "+" or " ". */
function difference(before, after) {
  const lines = [];
  let [old, young] = [0, 0];
  const pairs = matches(...[before, after].map((side) => side.map(({ text }) => text)));
  for (const [oldMatch, youngMatch] of [...pairs, [before.length, after.length]]) {
    // Lines too common to have been matched may still be the same on both sides.
    while (old < oldMatch && young < youngMatch && before[old].text === after[young].text) {
      lines.push({ mark: " ", ...after[young++] });
      old++;
    }
    while (old < oldMatch) lines.push({ mark: "-", ...before[old++] });
    while (young < youngMatch) lines.push({ mark: "+", ...after[young++] });
  }
  return lines;
}

/** The positions, in both texts, of the lines of a longest common subsequence. */
function matches(before, after) {
  const places = new Map();
  after.forEach((line, young) => append(places, line, young));
  // chains[n] is the last link of the subsequence of n + 1 lines that ends earliest in `after`.
  const chains = [];
  before.forEach((line, old) => {
    const candidates = places.get(line) ?? [];
    for (const young of candidates.length > MOST_REPEATS ? [] : candidates.toReversed()) {
      const length = firstNotBefore(chains, young);
      if (chains[length]?.young !== young)
        chains[length] = { old, young, previous: chains[length - 1] };
    }
  });
  const pairs = [];
  for (let link = chains.at(-1); link; link = link.previous) pairs.push([link.old, link.young]);
  return pairs.reverse();
}

function firstNotBefore(chains, young) {
  let [low, high] = [0, chains.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (chains[middle].young < young) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The changed lines, their neighbors and the labels of their blocks, with a mark for each gap. */
function nearChanges(lines, value) {
  const wanted = new Set();
  let label = 0;
  lines.forEach(({ mark, text }, index) => {
    if (/^\S.*:$/.test(text)) label = index;
    if (mark === " " && (value === undefined || valueDefinedBy(text) !== value)) return;
    wanted.add(label);
    for (let near = index - CONTEXT_LINES; near <= index + CONTEXT_LINES; near++) wanted.add(near);
  });
  return lines.flatMap((line, index) => {
    if (wanted.has(index)) return [line];
    if (!wanted.has(index - 1)) return [];
    return [wanted.has(index + 1) ? line : { mark: "⋮", text: "" }];
  });
}
