// Questions about the record, whose fields record.py describes.
//
// Steps are numbered from 1, and the page shows the state after a step. Step 0 is the input.

const MODULE = 0;
const EMPTY_BLOCK = { code: [], successors: [], source_lines: [] };
const LOSSES = ["dropped", "cleared"];
const REMARKS = ["applied", "declined"];
const EDITS = ["deleted", "calls", "attributes"];
const EVENTFUL_NOTES = [...LOSSES, ...REMARKS, ...EDITS, "scheduled", "quirk"];
const SYMBOL = /\b_[ZR][\w$.]*\w/g; // As in symbols.py.

/** Whether an analysis only links two levels, which is the managers' own bookkeeping. */
const isProxy = (analysis = "") => analysis.endsWith("-proxy");

/** Unpack what document.py packed. */
async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

class Run {
  constructor({ record, layouts, drawings, turns, symbols, without_code, omissions }) {
    // A record leaves out the fields that have their defaults.
    const steps = [{ node: 0, unit: MODULE }, ...record.steps];
    this.steps = steps.map((step) => ({ notes: [], changes: [], vetoes: [], ...step }));
    this.blocks = record.blocks.map((block) => ({ ...EMPTY_BLOCK, ...block }));
    this.snapshots = record.snapshots.map((each) => ({ blocks: [], loops: [], text: [], ...each }));
    const { nodes, units, pipeline, title, error, source } = record;
    Object.assign(this, { nodes, units, pipeline, title, error, source });
    Object.assign(this, { layouts, drawings, turns, omissions });
    this.symbols = new Map(symbols.map(([name, brief, full]) => [name, { brief, full }]));
    this.withoutCode = new Set(without_code);
    this.last = this.steps.length - 1;

    /** For each function with a body, its snapshots and the steps that made them. */
    this.histories = new Map();
    for (const snapshot of record.initial) {
      append(this.histories, this.snapshots[snapshot].function, { number: 0, snapshot });
    }
    this.steps.forEach((step, number) => {
      // A change to nothing that is shown, such as a global, has the same snapshot at both ends.
      for (const change of step.changes.filter(({ before, after }) => before !== after)) {
        append(this.histories, change.function, { number, snapshot: change.after });
      }
    });
    this.traceLosses();
  }

  /** Give each note on a result that is computed again the step and the causes of its loss. */
  traceLosses() {
    const losses = new Map();
    this.steps.forEach((step, number) => {
      for (const note of step.notes) {
        const key = `${note.unit} ${note.subject}`;
        if (LOSSES.includes(note.kind)) losses.set(key, { number, causes: note.causes ?? [] });
        if (note.kind === "computed" && !isProxy(note.subject)) note.loss = losses.get(key);
      }
    });
  }

  /** `text` with its C++ and Rust symbols demangled, in their "brief" or "full" `form`. */
  readable(text, form = "brief") {
    const spelled = (name) => this.symbols.get(name)?.[form];
    return spelled(text) ?? text.replace(SYMBOL, (name) => spelled(name) ?? name);
  }

  label(unit, form = "brief") {
    const { name, line } = this.units[unit];
    return line === undefined ? this.readable(name, form) : `${name} (line ${line})`;
  }

  /** What traces call a loop in a snapshot, if that is not the name in its label. */
  laterHeader(loop, snapshot) {
    const state = this.snapshots[snapshot]?.loops.find(({ unit }) => unit === loop);
    const name = state?.name ?? state?.header;
    return name === this.units[loop].name.replace(/^%/, "") ? undefined : name;
  }

  isLoop(unit) {
    return this.units[unit].level === "loop";
  }

  /** Whether a unit is a part of a function: a loop, or one of a level that a user defined. */
  isPart(unit) {
    const { level, function: function_ } = this.units[unit];
    return level !== "function" && function_ !== undefined;
  }

  /** Whether a step changed the code or the worklist, said something, or lost or redid a result. */
  isEventful(number) {
    const { changes, notes, vetoes } = this.steps[number];
    const isTold = (note) => EVENTFUL_NOTES.includes(note.kind) || note.loss;
    return changes.length > 0 || vetoes.length > 0 || notes.some(isTold);
  }

  /** Whether a unit is in a function, or around it: its call-graph component, or the module. */
  bearsOn(unit, function_) {
    const { function: own, members = [] } = this.units[unit];
    return unit === MODULE || own === function_ || members.includes(function_);
  }

  /** The numbers of the steps that bear on a function; if it is undefined, of all steps. */
  stepsOf(function_) {
    const concerns = ({ unit, changes }) =>
      this.bearsOn(unit, function_) || changes.some((change) => change.function === function_);
    return [...this.steps.keys()].filter((n) => function_ === undefined || concerns(this.steps[n]));
  }

  /** The function to show for a step. For one on the module, it is the last that was touched. */
  functionAt(number) {
    const touched = ({ unit, changes }) =>
      this.units[unit].function ??
      changes.find(({ after }) => after !== undefined)?.function ??
      changes.find(({ before }) => before !== undefined)?.function ??
      this.units[unit].members?.[0];
    const step = this.steps.findLast((each, n) => n <= number && touched(each) !== undefined);
    return step ? touched(step) : this.histories.keys().next().value;
  }

  /** The loop that a step ran on, or took from the worklist. */
  loopAt(number) {
    const { unit, notes } = this.steps[number];
    return this.isLoop(unit) ? unit : notes.findLast((note) => note.kind === "visited")?.unit;
  }

  /** The snapshot of a function after a step, if it has a body then. */
  snapshotAt(function_, number) {
    return this.histories.get(function_)?.findLast((entry) => entry.number <= number)?.snapshot;
  }

  /** The loops that wait after a step, the next one first, and the reasons for their turns. */
  worklistAt(number) {
    const waiting = new Set();
    const reasons = new Map();
    for (let past = 1; past <= number; past++) {
      for (const { kind, unit } of this.steps[past].notes) {
        if (["scheduled", "visited", "deleted"].includes(kind)) waiting.delete(unit);
        if (kind === "scheduled") {
          const [whileWaiting, whenVisited] = this.turns[past][unit];
          waiting.add(unit);
          reasons.set(unit, { whileWaiting, whenVisited });
        }
      }
    }
    return { waiting: [...waiting].reverse(), reasons };
  }

  blocksOf(snapshot) {
    return (this.snapshots[snapshot]?.blocks ?? []).map((index) => this.blocks[index]);
  }

  /** The text of a snapshot, as `Record.lines` gives it, each line with its line in the source. */
  lines(snapshot) {
    const printout = this.snapshots[snapshot]?.text ?? [];
    if (printout.length) return printout.map((text) => ({ text }));
    return this.blocksOf(snapshot).flatMap(({ name, code, successors, source_lines }) => {
      const body = code.length || !successors.length ? code : [`-> ${successors.join(", ")}`];
      const lines = body.map((line, index) => ({ text: `  ${line}`, origin: source_lines[index] }));
      return [{ text: `${name}:` }, ...lines];
    });
  }
}
