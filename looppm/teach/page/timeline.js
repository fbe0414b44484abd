// When each result was in the cache: a row for each analysis and unit, over one function's steps.
//
// Only the steps that touch the cache get a column, or a long walk over loops would push all the
// marks into a few heaps. The other steps lie between two columns.

function showTimeline(run, view, player) {
  const touchesCache = (n) => run.steps[n].notes.some(({ kind }) => CACHE_NOTES.includes(kind));
  const numbers = run.stepsOf(view.function).filter(touchesCache);
  const past = numbers.findLastIndex((number) => number <= view.number);
  const now = numbers[past] === view.number ? past : past + 0.5;
  const rows = results(run, view.function, numbers).map((result) => {
    const isAlive = result.lives.some(({ start, end = Infinity }) => start <= now && now < end);
    const name = run.isPart(result.unit)
      ? `${result.analysis} of ${run.label(result.unit)}`
      : result.analysis;
    const label = html(
      "div",
      { class: classes({ result: true, alive: isAlive }), title: name },
      isAlive ? "■ " : "□ ",
      name,
    );
    const bar = drawLives(result, now, numbers.length);
    const click = (event) => {
      const { left, width } = bar.getBoundingClientRect();
      const column = Math.floor(((event.clientX - left) / width) * numbers.length);
      player.jump(numbers[Math.max(0, Math.min(column, numbers.length - 1))]);
    };
    return [
      label,
      withAttributes(bar, { click, role: "img", "aria-label": isAlive ? "cached" : "not cached" }),
    ];
  });
  fill(byId("timeline"), rows.length ? rows : aside("No analysis was computed."));
}

/** The results of a function, of its loops and of the module. Times are positions in `numbers`. */
function results(run, function_, numbers) {
  const found = new Map();
  numbers.forEach((number, time) => {
    for (const { kind, unit, subject } of run.steps[number].notes) {
      const isRelevant = run.bearsOn(unit, function_);
      if (!isRelevant || !CACHE_NOTES.includes(kind) || kind === "miss") continue;
      const key = `${unit} ${subject}`;
      if (!found.has(key)) found.set(key, { unit, analysis: subject, lives: [], hits: [] });
      recordUse(found.get(key), kind, time);
    }
  });
  // Few rows are in view, so those that are computed most often come first, and the proxies last.
  const rank = ({ analysis, lives }) => (isProxy(analysis) ? 1 : -lives.length);
  return [...found.values()].sort((first, second) => rank(first) - rank(second));
}

function recordUse({ lives, hits }, kind, time) {
  const isAlive = lives.length > 0 && lives.at(-1).end === undefined;
  // A result that is used without having been computed was cached before the run.
  if (!isAlive)
    lives.push(
      kind === "computed" ? { start: time, isComputed: true } : { start: lives.at(-1)?.end ?? 0 },
    );
  if (kind === "hit") hits.push(time);
  if (LOSSES.includes(kind)) lives.at(-1).end = time;
}

function drawLives({ lives, hits }, now, columns) {
  const x = (time) => `${(100 * (time + 0.5)) / columns}%`;
  const upright = (name, time, y1, y2) =>
    svg("line", { class: name, x1: x(time), x2: x(time), y1, y2 });
  const mark = (name, time, text) => svg("text", { class: name, x: x(time), y: "50%" }, text);
  return svg(
    "svg",
    {},
    lives.map(({ start, end }) =>
      svg("line", {
        class: "life",
        x1: x(start),
        x2: end === undefined ? "100%" : x(end),
        y1: "50%",
        y2: "50%",
      }),
    ),
    hits.map((time) => upright("hit", time, "18%", "82%")),
    lives.map(({ start, isComputed }) => isComputed && mark("computed", start, "●")),
    lives.map(({ end }) => end !== undefined && mark("dropped", end, "✕")),
    upright("now", now, "0%", "100%"),
  );
}
