// What happened in a step. What it cost in cached results, and why, is always in view.

// The mark and the word for each kind of note, in the order in which they are listed.
const NOTE_KINDS = {
  quirk: "! quirk",
  applied: "✓ did",
  attributes: "✓ attributes",
  deleted: "✕ gone",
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
const HAS_LINE = /(\(line \d+\)|:\d+)$/;
const MOST_NAMES = 6;
const MOST_FOLDED_STEPS = 8;

function showNotes(run, { number, folded }, player) {
  const step = run.steps[number];
  const isCost = (note) => LOSSES.includes(note.kind) || note.loss !== undefined;
  const rows = [
    number === 0 && row("start", "pipeline", html("code", {}, run.pipeline)),
    number === 0 && row("start", "keys", "→ and ← step through the run; ? lists the other keys."),
    step.vetoes.map((veto) => row("skipped", "– skipped", veto)),
    grouped(step.notes.filter((note) => !isCost(note))).map((notes) => noteRow(run, step, notes)),
    step.changes.length > 1 && changedRow(run, step, player),
    step.is_cut_short &&
      row("stopped", "■ stopped", "the remaining passes do not run on this visit"),
    folded.length > 0 && foldedRow(run, folded, player),
  ];
  const costs = [recomputedRows(run, step, player), lossRows(run, step)];
  const lists = [html("ul", {}, rows), html("ul", { id: "costs" }, costs)];
  const filled = lists.filter((list) => list.children.length);
  fill(byId("notes"), filled.length ? filled : aside("It reported nothing.")).scrollTop = 0;
  const claim = step.claim === "none" ? "nothing" : step.claim;
  fill(byId("claim"), claim && `preserves ${claim}`).title = claim ?? "";
}

function row(kind, heading, ...text) {
  return html(
    "li",
    { class: kind },
    html("span", { class: "kind" }, heading),
    html("div", {}, text),
  );
}

function changedRow(run, { changes }, player) {
  const links = changes.map((change, index) => [
    index > 0 && ", ",
    link(run.label(change.function), () => player.goToFunction(change.function)),
  ]);
  const summary = html("summary", {}, plural(changes.length, "function"));
  const list = links.length > MOST_SUBJECTS ? html("details", {}, summary, links) : links;
  return row("applied", "✓ changed", list);
}

/** The notes, with those that have the same key together. */
function groupedBy(notes, keyOf) {
  const groups = new Map();
  for (const note of notes) append(groups, JSON.stringify(keyOf(note)), note);
  return [...groups.values()];
}

/** The notes, with those that say the same of different subjects together. */
function grouped(notes) {
  const keyOf = ({ kind, text }) => [kind, kind === "scheduled" || text];
  const rank = ([note]) => Object.keys(NOTE_KINDS).indexOf(note.kind);
  return groupedBy(notes, keyOf).sort((a, b) => rank(a) - rank(b));
}

function noteRow(run, step, notes) {
  const { kind, text } = notes[0];
  const line = (...content) => row(kind, NOTE_KINDS[kind], content);
  if (kind === "attributes") return line(remark(run, step, notes));
  if (kind === "quirk" || kind === "calls") return line(run.readable(text));
  const isMissed = kind === "declined" && run.nodes[step.node].is_relayed; // LLVM's word for it.
  if (isMissed) return row(kind, "– missed", remark(run, step, notes));
  if (REMARKS.includes(kind)) return line(remark(run, step, notes));
  if (CACHE_NOTES.includes(kind)) return line(resultNames(run, step, notes));
  const names = [...new Set(notes.map(({ unit }) => run.label(unit)))];
  if (kind !== "scheduled") return line(listed(names));
  // The last to be added is the first to be visited, and the worklist has the reasons.
  return line(listed(names.reverse()));
}

/** The first few names. The rest are in a tooltip. */
function listed(names) {
  const rest = names.slice(MOST_NAMES);
  const more = rest.length > 0 && html("abbr", { title: rest.join(", ") }, `${rest.length} more`);
  return [names.slice(0, MOST_NAMES).join(", "), more && [" and ", more]];
}

function resultNames(run, step, notes) {
  const names = notes
    .toSorted((first, second) => isProxy(first.subject) - isProxy(second.subject))
    .map(({ unit, subject }) =>
      unit === step.unit ? subject : `${subject} of ${run.label(unit)}`,
    );
  return listed([...new Set(names)]);
}

const because = (run, cause) => html("p", { class: "cause" }, `↳ because ${run.readable(cause)}`);

/** A row for each step that lost what this one computes again. */
function recomputedRows(run, step, player) {
  const again = step.notes.filter((note) => note.loss);
  return groupedBy(again, ({ loss }) => loss.number).map((notes, _, { length }) => {
    const { number, causes } = notes[0].loss;
    const origin = link(`lost in step ${number}`, () => player.jump(number));
    // Several causes would crowd out the remarks, and each is only a click away.
    const isOnly = length === 1 && notes.every(({ loss }) => loss.causes.at(-1) === causes.at(-1));
    const cause = isOnly && causes.length > 0 && because(run, causes.at(-1));
    return row("computed", "● again", resultNames(run, step, notes), ", ", origin, cause);
  });
}

/** A row for each cause at which chains end, with the links that lead there. */
function lossRows(run, step) {
  const losses = step.notes.filter(({ kind }) => LOSSES.includes(kind));
  return groupedBy(losses, ({ causes = [] }) => causes.at(-1) ?? "").map((notes) => {
    const { kind, causes = [] } = notes[0];
    const links = new Set(notes.flatMap(({ causes = [] }) => causes.slice(0, -1)));
    const lines = [...links].map((text) => aside(`and ${run.readable(text)}`));
    const summary = html("summary", { class: "aside" }, plural(lines.length, "dependency link"));
    return row(
      kind,
      NOTE_KINDS[kind],
      resultNames(run, step, notes),
      causes.length > 0 && because(run, causes.at(-1)),
      lines.length > 1 ? html("details", {}, summary, lines) : lines,
    );
  });
}

/** What a pass said and, unless the headline has it, about what. A long list starts closed. */
function remark(run, { unit }, notes) {
  const text = run.readable(notes[0].text ?? "");
  const lines = notes
    .filter(({ subject }) => !isObvious(run, unit, subject))
    .map(({ subject, source_line }) =>
      html(
        "p",
        { class: "subject", "data-origin": !HAS_LINE.test(subject) && (source_line ?? false) },
        html("code", {}, run.readable(subject)),
      ),
    );
  if (lines.length <= MOST_SUBJECTS) return [text, lines];
  return html("details", {}, html("summary", {}, `${text} (${lines.length})`), lines);
}

function foldedRow(run, folded, player) {
  const links = folded.slice(-MOST_FOLDED_STEPS).map((number, index) => {
    const { node, unit } = run.steps[number];
    const taken = run.isLoop(unit) ? undefined : run.loopAt(number);
    const text =
      taken === undefined
        ? `${run.nodes[node].name} on ${run.label(unit)}`
        : `taking ${run.label(taken)}`;
    return [index > 0 && ", ", link(text, () => player.jump(number))];
  });
  const lead = `${plural(folded.length, "step")} before this one had nothing to tell`;
  const rest = [folded.length > MOST_FOLDED_STEPS && "… ", links];
  const details = html("details", { class: "aside" }, html("summary", {}, lead), rest);
  return row("folded", "… idle", details);
}
