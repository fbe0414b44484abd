// A step in words: the headline, the worklist and the notes.

// The mark and the word for each kind of note, in the order in which they are listed.
const NOTE_KINDS = {
  quirk: "! quirk",
  applied: "✓ did",
  deleted: "✕ deleted",
  calls: "→ calls",
  scheduled: "+ queued",
  visited: "▶ next",
  dropped: "✕ dropped",
  cleared: "✕ cleared",
  declined: "– declined",
  computed: "● computed",
  hit: "│ cache hit",
  miss: "○ miss",
};
const CACHE_NOTES = ["computed", "hit", "miss", ...LOSSES];
const MOST_SUBJECTS = 3;
const MOST_FOLDED_STEPS = 8;

function showHeadline(run, { number }) {
  const count = html("span", { class: "count" }, `Step ${number} of ${run.last} `);
  fill(
    byId("headline"),
    count,
    number === 0 ? "The input" : [deed(run, number), outcome(run, number)],
  );
  shrinkToFit(byId("headline"));
}

/** A second line would move every pane, so a long headline gets smaller type instead. */
function shrinkToFit(heading) {
  heading.style.fontSize = "";
  const share = heading.clientWidth / heading.scrollWidth;
  const size = parseFloat(getComputedStyle(heading).fontSize);
  if (share < 1) heading.style.fontSize = `${size * Math.max(0.98 * share, 0.65)}px`;
}

/** Who worked on what. */
function deed(run, number) {
  const { node, unit } = run.steps[number];
  const { name, is_container } = run.nodes[node];
  const strong = (text) => html("strong", {}, text);
  const actor = strong(is_container && node !== 0 ? `${name}(…)` : name);
  if (unit === MODULE) return [actor, " on the module"];
  if (!run.isPart(unit)) return [actor, " on ", strong(run.label(unit))];
  return [
    actor,
    ` on ${run.units[unit].level} `,
    strong(run.label(unit)),
    ` in ${run.label(run.units[unit].function)}`,
  ];
}

function outcome(run, number) {
  const { node, unit, notes, changes, vetoes } = run.steps[number];
  const has = (...kinds) => notes.some((note) => kinds.includes(note.kind));
  if (run.error && number === run.last) return ": the run stopped here";
  if (vetoes.length) return ": skipped";
  if (notes.some((note) => note.kind === "deleted" && note.unit === unit)) return ": deleted it";
  if (changes.length) return ": changed the code";
  if (has("scheduled")) return ": added to the worklist";
  if (has("visited")) return ": took the next loop";
  if (has(...LOSSES)) return ": dropped cached results";
  return run.nodes[node].is_container ? "" : ": no change";
}

function showWorklist(run, { number, loop }) {
  const { waiting, reasons } = run.worklistAt(number);
  const queue = waiting.map((unit, index) => [`${index + 1}.`, unit, reasons.get(unit)]);
  // If a pass has just put the current loop back, the reason belongs to its new entry.
  if (loop !== undefined) queue.unshift(["▶", loop, !waiting.includes(loop) && reasons.get(loop)]);
  const entries = queue.map(([mark, unit, reason], index) =>
    html(
      "li",
      { "aria-current": mark === "▶" && "true" },
      `${mark} ${run.label(unit).replace(/ (?=\d+\)$)/, "\u00a0")}`,
      reason && aside(reason === queue[index - 1]?.[2] ? "likewise" : reason),
    ),
  );
  fill(byId("worklist"), entries.length ? html("ol", {}, entries) : aside("No loop is waiting."));
  byId("worklist").scrollTop = 0;
}

function showNotes(run, { number, folded }, goTo) {
  const step = run.steps[number];
  const others = step.changes.length > 1 && step.changes.map((each) => run.label(each.function));
  const rows = [
    number === 0 && row("start", "pipeline", html("code", {}, run.pipeline)),
    number === 0 && row("start", "keys", "→ and ← step through the run; ? lists the other keys."),
    step.vetoes.map((veto) => row("skipped", "– skipped", veto)),
    others && row("applied", "✓ changed", `${others.join(", ")} (pick one to see it)`),
    grouped(step.notes).map((notes) => noteRow(run, step, notes)),
    step.is_cut_short &&
      row("stopped", "■ stopped", "the remaining passes do not run on this visit"),
    folded.length > 0 && foldedRow(run, folded, goTo),
  ];
  const list = html("ul", {}, rows);
  fill(byId("notes"), list.children.length ? list : aside("It reported nothing."));
  fill(byId("claim"), step.claim && `preserves ${step.claim === "none" ? "nothing" : step.claim}`).title = step.claim ?? "";
  byId("notes").scrollTop = 0;
}

function row(kind, heading, ...text) {
  return html(
    "li",
    { class: kind },
    html("span", { class: "kind" }, heading),
    html("div", {}, text),
  );
}

/** The notes, with those that say the same of different subjects together. */
function grouped(notes) {
  const groups = new Map();
  for (const note of notes)
    append(groups, JSON.stringify([note.kind, note.text, note.causes]), note);
  const rank = ([note]) => Object.keys(NOTE_KINDS).indexOf(note.kind);
  return [...groups.values()].sort((first, second) => rank(first) - rank(second));
}

function noteRow(run, step, notes) {
  const { kind, text, causes = [] } = notes[0];
  const line = (...content) => row(kind, NOTE_KINDS[kind], content);
  if (kind === "quirk" || kind === "calls") return line(text);
  if (kind === "applied" || kind === "declined") return line(remark(run, step, notes));
  const names = notes.map(({ unit, subject }) => {
    if (!CACHE_NOTES.includes(kind)) return run.label(unit);
    return unit === step.unit ? subject : `${subject} of ${run.label(unit)}`;
  });
  const chain = causes.map((cause) => html("p", { class: "cause" }, `↳ because ${cause}`));
  if (kind === "scheduled") names.reverse(); // The last to be added is the first to be visited.
  const reason = text && (names.length > 1 ? text.replace(/^it /, "each ") : text);
  return line([...new Set(names)].join(", "), reason && `: ${reason}`, chain);
}

/** What a pass said and, unless the headline has it, about what. A long list starts closed. */
function remark(run, { unit }, notes) {
  const { text } = notes[0];
  const obvious = [undefined, "[module]", run.units[unit].name, `loop ${run.label(unit)}`];
  const lines = notes
    .filter(({ subject }) => !obvious.includes(subject))
    .map(({ subject }) => html("p", { class: "subject" }, html("code", {}, subject)));
  if (lines.length <= MOST_SUBJECTS) return [text, lines];
  return html("details", {}, html("summary", {}, `${text} (${lines.length})`), lines);
}

function foldedRow(run, folded, goTo) {
  const links = folded.slice(-MOST_FOLDED_STEPS).map((number, index) => {
    const { node, unit } = run.steps[number];
    const taken = run.isLoop(unit) ? undefined : run.loopAt(number);
    const text =
      taken === undefined
        ? `${run.nodes[node].name} on ${run.label(unit)}`
        : `taking ${run.label(taken)}`;
    return [index > 0 && ", ", html("button", { class: "link", click: () => goTo(number) }, text)];
  });
  const lead = `${plural(folded.length, "step")} before this one changed nothing`;
  const rest = [folded.length > MOST_FOLDED_STEPS && "… ", links];
  const details = html("details", { class: "aside" }, html("summary", {}, lead), rest);
  return row("folded", "… folded", details);
}
