// Finding a function or a loop by its name, a loop by a line, and the steps that touch a value.

const MOST_MATCHES = 12;

function listenToSearch(player) {
  const [box, list] = [byId("search"), byId("matches")];
  const close = () => {
    list.hidden = true;
    document.activeElement.blur(); // The keys step through the run again.
  };
  const update = () => {
    const query = box.value.trim();
    const entries = (query ? search(player, query) : []).map(({ kind, text, go }) =>
      html(
        "li",
        {},
        link([html("span", { class: "aside" }, `${kind} `), text], () => (close(), go())),
      ),
    );
    fill(list, entries.length ? entries : html("li", {}, aside("Nothing matches."))).hidden =
      !query;
  };
  box.addEventListener("input", update);
  box.addEventListener("focus", update);
  byId("finder").addEventListener("keydown", (event) => {
    const stops = [box, ...list.querySelectorAll("button")];
    const move = (offset) => stops[stops.indexOf(event.target) + offset]?.focus();
    if (event.key === "ArrowDown") move(1);
    else if (event.key === "ArrowUp") move(-1);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === box) stops[1]?.click();
    else return;
    event.preventDefault();
  });
  document.addEventListener("click", ({ target }) => {
    if (!byId("finder").contains(target)) list.hidden = true;
  });
}

/** The best matches: whole names before parts of names. */
function search(player, query) {
  const line = Number(query.match(/^(?:line\s*|\S*:)?(\d+)$/i)?.[1]);
  const wanted = query.replace(/^[%@]/, "").toLowerCase();
  const found = [];
  for (const isWhole of [true, false]) {
    const isMatch = (name) => {
      const bare = name.replace(/^%/, "").toLowerCase();
      return isWhole ? bare === wanted : bare !== wanted && bare.includes(wanted);
    };
    if (isWhole && line) found.push(...lineMatches(player, line));
    found.push(...unitMatches(player, isMatch), ...valueMatches(player, isMatch));
  }
  const distinct = groupedBy(found, ({ kind, text }) => [kind, text]).map(([first]) => first);
  return distinct.slice(0, MOST_MATCHES);
}

function loopMatch(player, loop) {
  const { run } = player;
  const text = `${run.label(loop)} in ${run.label(run.units[loop].function)}`;
  return { kind: "loop", text, go: () => player.goToLoop(loop) };
}

/** The loops around a line, and the steps that have a remark on it. */
function lineMatches(player, line) {
  const { run } = player;
  const remarks = run.steps.flatMap(({ node, notes }, number) => {
    const note = notes.find(({ source_line }) => source_line === line);
    if (!note) return [];
    const text = `${run.nodes[node].name}: ${remarkText(run, note)}`;
    return { kind: `step ${number}`, text, go: () => player.jump(number) };
  });
  const loops = loopsAround(run, line).slice(0, MOST_MATCHES / 3);
  return [...loops.map((loop) => loopMatch(player, loop)), ...remarks];
}

function remarkText(run, { kind, text = "" }) {
  return run.readable(kind === "declined" ? `declined, because ${text}` : text);
}

/** A function answers to its symbol and its demangled name; a loop to each header it has had. */
function unitMatches(player, isMatch) {
  const { run } = player;
  const functions = [...run.histories.keys()].filter((unit) => {
    const full = run.label(unit, "full");
    return [run.units[unit].name, full, full.split("(")[0]].some(isMatch);
  });
  const loops = run.snapshots
    .flatMap((snapshot) => snapshot.loops)
    .filter(({ unit, header, name = "" }) => [run.units[unit].name, header, name].some(isMatch));
  return [
    ...functions.map((unit) => ({
      kind: "function",
      text: run.label(unit, "full"),
      go: () => player.goToFunction(unit, false),
    })),
    ...[...new Set(loops.map(({ unit }) => unit))].map((loop) => loopMatch(player, loop)),
  ];
}

function valueMatches(player, isMatch) {
  const { run } = player;
  run.valueEvents ??= valueEvents(run);
  return run.valueEvents
    .filter(({ value }) => isMatch(value))
    .slice(0, MOST_MATCHES)
    .map(({ value, number, function_, what }) => ({
      kind: `step ${number}`,
      text: `${value} in ${run.label(function_)}: ${what}`,
      go: () => {
        const isShown = run.functionAt(number) === function_;
        player.jump(number, { value, function: isShown ? undefined : function_ });
      },
    }));
}

/** The steps that remark on a value, then those that silently edit one, then the input's. */
function valueEvents(run) {
  const [remarks, edits] = [[], []];
  run.steps.forEach(({ node, unit, notes, changes }, number) => {
    const told = new Set();
    const tell = (events, value, function_, what) => {
      if (value === undefined || function_ === undefined || told.has(`${function_} ${value}`))
        return;
      told.add(`${function_} ${value}`);
      events.push({ value, number, function_, what: `${run.nodes[node].name}: ${what}` });
    };
    for (const note of notes.filter(({ kind }) => REMARKS.includes(kind))) {
      const value = valueDefinedBy(note.subject ?? "");
      tell(remarks, value, run.units[unit].function, remarkText(run, note));
    }
    for (const { function: function_, before, after } of changes) {
      const [old, young] = [definitions(run, before, after), definitions(run, after, before)];
      for (const [value, place] of young) {
        const what = old.has(value) ? "changed" : "made";
        if (old.get(value) !== place) tell(edits, value, function_, what);
      }
      for (const value of old.keys())
        if (!young.has(value)) tell(edits, value, function_, "deleted");
    }
  });
  for (const [function_, [{ number, snapshot }]] of run.histories) {
    for (const value of number === 0 ? definitions(run, snapshot, undefined).keys() : []) {
      edits.push({ value, number, function_, what: "in the input" });
    }
  }
  return [...remarks, ...edits];
}

/** The block and the text of each value in those blocks of `snapshot` that `other` does not have. */
function definitions(run, snapshot, other) {
  const shared = new Set(run.blocksOf(other));
  const found = new Map();
  for (const block of run.blocksOf(snapshot).filter((each) => !shared.has(each))) {
    for (const line of block.code) found.set(valueDefinedBy(line), `${block.name} ${line}`);
  }
  found.delete(undefined);
  return found;
}
