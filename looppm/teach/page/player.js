// The current step, and the ways to move it.
//
// A jump is a move by a click or a search. Going back undoes it, on the page and in the browser.

const LINK_DELAY = 100; // In milliseconds. Browsers refuse a new address for every repeat of a key.

const hasAddress = () => location.protocol !== "about:"; // A frame in a notebook has none.

class Player {
  constructor(run) {
    this.run = run;
    this.number = 0;
    /** The places from which the latest moves jumped, as long as they were all jumps. */
    this.origins = [];
    this.sourceRows = buildSource(run, (line) => this.goToLine(line));
    this.pipelineButtons = buildPipeline(run, (node) => this.goToPass(node));
    this.pick(undefined);
  }

  /** Keep to the steps of one function or, if it is undefined, of all. */
  pick(function_) {
    this.picked = function_;
    this.numbers = this.run.stepsOf(function_);
    byId("function").value = function_ ?? "";
  }

  /** Whether stepping stops at a step. It always does at the two ends. */
  isStop(number) {
    const isEnd = number === 0 || number === this.numbers.at(-1);
    return isEnd || !byId("fold").checked || this.run.isEventful(number);
  }

  forward(isSingle) {
    this.goTo(this.numbers.find((n) => n > this.number && (isSingle || this.isStop(n))));
  }

  back(isSingle) {
    if (this.origins.length && !isSingle) {
      const { number, picked } = this.origins.pop();
      this.pick(picked);
      this.moveTo(number);
    } else {
      this.goTo(this.numbers.findLast((n) => n < this.number && (isSingle || this.isStop(n))));
    }
  }

  /** The next of some steps, starting over if there is none. Those of a picked function win. */
  nextOf(isWanted) {
    const own = this.numbers.filter(isWanted);
    const numbers = own.length ? own : this.run.stepsOf(undefined).filter(isWanted);
    return numbers.find((n) => n > this.number) ?? numbers[0];
  }

  /** Go to the next step of a node of the pipeline. */
  goToPass(node) {
    const numbers = this.numbers.filter((n) => this.run.steps[n].node === node);
    this.jump(numbers.find((n) => n > this.number) ?? numbers[0], { isFromPipeline: true });
  }

  /** Go to the next visit or deed on a loop. One that no pass visits is shown where it first is. */
  goToLoop(loop) {
    const { run } = this;
    const isVisit = (n) => run.steps[n].unit !== loop;
    const number = this.nextOf((n) => run.loopAt(n) === loop && (isVisit(n) || this.isStop(n)));
    if (number !== undefined) return this.jump(number);
    const function_ = run.units[loop].function;
    const has = (snapshot) => run.snapshots[snapshot]?.loops.some(({ unit }) => unit === loop);
    const first = run.histories.get(function_)?.find(({ snapshot }) => has(snapshot))?.number;
    const isHere = has(run.snapshotAt(function_, this.number));
    byId("fit").checked = true;
    this.jump(isHere ? this.number : first, { function: function_ });
  }

  /** Go to the innermost loop around a line of the source, or to one of its copies. */
  goToLine(line) {
    const loops = loopsAround(this.run, line);
    const number = this.nextOf((n) => loops.includes(this.run.loopAt(n)) && this.isStop(n));
    if (number !== undefined) this.jump(number);
    else if (loops.length) this.goToLoop(loops[0]);
  }

  /** Pick a function. If the current step is on the module and `mayStay`, it stays current. */
  goToFunction(function_, mayStay = true) {
    const numbers = this.run.stepsOf(function_);
    const first = numbers.find((n) => this.run.units[this.run.steps[n].unit].function) ?? 0;
    const stays = mayStay && numbers.includes(this.number);
    this.jump(stays ? this.number : first, { function: function_ });
  }

  /** `details` may have a `function` to pick, a `value` to mark, or say `isFromPipeline`. */
  jump(number, details = {}) {
    if (number === undefined) return;
    const picked = "function" in details ? details.function : this.picked;
    if (number !== this.number || picked !== this.picked) {
      this.origins.push({ number: this.number, picked: this.picked });
      this.writeLink();
      if (hasAddress()) history.pushState(null, "");
    }
    this.pick(picked);
    this.moveTo(number, details);
    this.writeLink(); // At once: going back between two equal addresses would tell nobody.
  }

  goTo(number) {
    if (number === undefined) return;
    this.origins = [];
    this.moveTo(number);
  }

  moveTo(number, details = {}) {
    if (!this.numbers.includes(number)) this.pick(undefined);
    this.number = number;
    this.value = details.value;
    this.show(details.isFromPipeline);
    clearTimeout(this.linkTimer);
    this.linkTimer = setTimeout(() => this.writeLink(), LINK_DELAY);
  }

  writeLink() {
    if (!hasAddress()) return;
    const fields = new URLSearchParams({ step: this.number });
    if (this.picked !== undefined) fields.set("function", this.run.units[this.picked].name);
    history.replaceState(null, "", `#${fields}`);
  }

  followLink(address) {
    const fields = new URLSearchParams(new URL(address).hash.slice(1));
    const number = Math.max(0, Math.min(parseInt(fields.get("step"), 10) || 0, this.run.last));
    this.pick(
      [...this.run.histories.keys()].find(
        (unit) => this.run.units[unit].name === fields.get("function"),
      ),
    );
    this.goTo(number);
  }

  /** What the panes need to know about the current step. */
  view() {
    const { run, number } = this;
    const function_ = this.picked ?? run.functionAt(number);
    const lastStop = this.numbers.findLast((n) => n < number && this.isStop(n));
    // LLVM spells code its own way, so a change may not start from the snapshot that was last shown.
    const change = run.steps[number].changes.find((each) => each.function === function_);
    const after = run.snapshotAt(function_, number);
    const before = !change || change.before === change.after ? after : change.before;
    return {
      number,
      function: function_,
      loop: run.loopAt(number),
      value: this.value,
      before,
      after,
      lines: difference(run.lines(before), run.lines(after)),
      folded: this.isStop(number) ? this.numbers.filter((n) => lastStop < n && n < number) : [],
    };
  }

  show(isFromPipeline = false) {
    const { run, number, numbers } = this;
    const view = this.view();
    showHeadline(run, view);
    showPipeline(run, view, this.pipelineButtons, isFromPipeline);
    showWorklist(run, view, this);
    showNotes(run, view, this);
    showGraph(run, view, this);
    showSource(run, view, this.sourceRows);
    showCode(run, view);
    showTimeline(run, view, this);
    withAttributes(byId("slider"), { max: numbers.length - 1, "aria-valuetext": `step ${number}` });
    byId("slider").value = numbers.indexOf(number);
    const origin = this.origins.at(-1);
    fill(byId("back"), origin ? "↩ Back" : "← Back").title = origin
      ? `to step ${origin.number}`
      : "";
    byId("back").ariaDisabled = number === 0 && !origin;
    byId("next").ariaDisabled = number === numbers.at(-1);
  }
}
