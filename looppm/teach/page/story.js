// Where a step is: the headline and the worklist.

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
  if (run.units[unit].members) return [actor, " on component ", strong(run.label(unit))];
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
  if (deletedLoops(run, number).includes(unit)) return `: ${fate(run, number)}`;
  if (changes.length && run.nodes[node].is_container) return ": an earlier pass changed the code";
  if (changes.length) return ": changed the code";
  if (has("attributes")) return ": changed only attributes";
  if (has("scheduled")) return ": added to the worklist";
  if (has("visited")) return ": took the next loop";
  if (has(...LOSSES)) return ": dropped cached results";
  if (has("declined")) return run.nodes[node].is_relayed ? ": no change" : ": declined";
  return run.nodes[node].is_container ? "" : ": no change";
}

function deletedLoops(run, number) {
  return run.steps[number].notes.filter(({ kind }) => kind === "deleted").map(({ unit }) => unit);
}

/** How a step's own loop came to an end. To the manager, unrolling it fully is deleting it too. */
function fate(run, number) {
  const { unit, notes } = run.steps[number];
  const isAboutIt = (note) => note.kind === "applied" && isObvious(run, unit, note.subject);
  return notes.findLast(isAboutIt)?.text ?? "it is no longer a loop";
}

/** Whether the subject of a remark is only the unit that the pass ran on. */
function isObvious(run, unit, subject) {
  return [undefined, "[module]", run.units[unit].name, `loop ${run.label(unit)}`].includes(subject);
}

function showWorklist(run, view, player) {
  let previous;
  const entries = worklistEntries(run, view).map(({ mark, unit, reason }) => {
    const function_ = run.units[unit].function;
    const header = run.laterHeader(unit, run.snapshotAt(function_, view.number));
    const { name, line } = run.units[unit];
    const label = [name, line && [" ", html("small", {}, `(line ${line})`)]];
    const isRepeated = reason === previous;
    previous = reason;
    return html(
      "li",
      { "aria-current": mark === "▶" && "true", class: classes({ gone: mark === "✕" }) },
      link([html("span", { class: "mark" }, `${mark} `), html("span", {}, label)], () =>
        player.goToLoop(unit),
      ),
      header && html("p", { class: "aside header" }, "header now ", html("code", {}, header)),
      reason && aside(isRepeated ? "likewise" : reason),
    );
  });
  fill(byId("worklist"), entries.length ? html("ol", {}, entries) : aside("No loop is waiting."));
  byId("worklist").scrollTop = 0;
}

/** The current loop, those that wait, and those that this step took away. */
function worklistEntries(run, { number, loop }) {
  const { waiting, reasons } = run.worklistAt(number);
  const gone = deletedLoops(run, number);
  const entries = [];
  if (gone.includes(loop)) {
    entries.push({ mark: "✕", unit: loop, reason: `gone: ${fate(run, number)}` });
  } else if (loop !== undefined) {
    // If a pass has just put the current loop back, the reason belongs to its new entry.
    const reason = !waiting.includes(loop) && reasons.get(loop)?.whenVisited;
    entries.push({ mark: "▶", unit: loop, reason });
  }
  for (const unit of gone.filter((each) => each !== loop)) entries.push({ mark: "✕", unit });
  waiting.forEach((unit, index) => {
    entries.push({ mark: `${index + 1}.`, unit, reason: reasons.get(unit).whileWaiting });
  });
  return entries;
}
