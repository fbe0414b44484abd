// Questions about the record, whose fields record.py describes.
//
// Steps are numbered from 1, and the page shows the state after a step. Step 0 stands for the input.

const MODULE = 0;
const LOSSES = ["dropped", "cleared"];
const EVENTFUL_NOTES = [...LOSSES, "scheduled", "deleted", "quirk"];

/** Unpack what document.py packed. */
async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

class Run {
  constructor({ record, layouts, drawings, without_code, omissions }) {
    // A record leaves out the fields that have their defaults.
    const steps = [{ node: 0, unit: MODULE }, ...record.steps];
    this.steps = steps.map((step) => ({ notes: [], changes: [], vetoes: [], ...step }));
    this.blocks = record.blocks.map((block) => ({ code: [], successors: [], ...block }));
    this.snapshots = record.snapshots.map((each) => ({ blocks: [], loops: [], text: [], ...each }));
    const { nodes, units, pipeline, title, error } = record;
    Object.assign(this, { nodes, units, pipeline, title, error, layouts, drawings, omissions });
    this.withoutCode = new Set(without_code);
    this.last = this.steps.length - 1;

    /** For each function with a body, its snapshots and the steps that made them. */
    this.histories = new Map();
    for (const snapshot of record.initial) {
      append(this.histories, this.snapshots[snapshot].function, { number: 0, snapshot });
    }
    this.steps.forEach((step, number) => {
      for (const change of step.changes) {
        append(this.histories, change.function, { number, snapshot: change.after });
      }
    });
  }

  label(unit) {
    const { name, line } = this.units[unit];
    return line === undefined ? name : `${name} (line ${line})`;
  }

  isLoop(unit) {
    return this.units[unit].level === "loop";
  }

  /** Whether a unit is a part of a function: a loop, or one of a level that a user defined. */
  isPart(unit) {
    const { level, function: function_ } = this.units[unit];
    return level !== "function" && function_ !== undefined;
  }

  /** Whether a step changed the code or the worklist, cost a result, or met a quirk. */
  isEventful(number) {
    const { changes, notes } = this.steps[number];
    return changes.length > 0 || notes.some((note) => EVENTFUL_NOTES.includes(note.kind));
  }

  /** The numbers of the steps on a function or the module; if it is undefined, of all steps. */
  stepsOf(function_) {
    const concerns = ({ unit }) => unit === MODULE || this.units[unit].function === function_;
    return [...this.steps.keys()].filter((n) => function_ === undefined || concerns(this.steps[n]));
  }

  /** The function to show for a step. For one on the module, it is the last that was touched. */
  functionAt(number) {
    const touched = (step) => this.units[step.unit].function ?? step.changes[0]?.function;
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

  /** The loops that wait after a step, the next one first, and why each loop was last scheduled. */
  worklistAt(number) {
    const waiting = new Set();
    const reasons = new Map();
    for (const { kind, unit, text } of this.steps.slice(0, number + 1).flatMap((s) => s.notes)) {
      if (["scheduled", "visited", "deleted"].includes(kind)) waiting.delete(unit);
      if (kind === "scheduled") {
        waiting.add(unit);
        reasons.set(unit, text);
      }
    }
    return { waiting: [...waiting].reverse(), reasons };
  }

  blocksOf(snapshot) {
    return (this.snapshots[snapshot]?.blocks ?? []).map((index) => this.blocks[index]);
  }

  /** The text of a snapshot, as `Record.lines` gives it. */
  lines(snapshot) {
    if (this.snapshots[snapshot]?.text.length) return this.snapshots[snapshot].text;
    return this.blocksOf(snapshot).flatMap(({ name, code, successors }) => {
      const body = code.length || !successors.length ? code : [`-> ${successors.join(", ")}`];
      return [`${name}:`, ...body.map((line) => `  ${line}`)];
    });
  }
}
