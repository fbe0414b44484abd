// The current step, and the keys, controls and links that move it.

const LINK_DELAY = 100; // In milliseconds. Browsers refuse a new address for every repeat of a key.

class Player {
  constructor(run) {
    this.run = run;
    this.number = 0;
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
    this.goTo(this.numbers.findLast((n) => n < this.number && (isSingle || this.isStop(n))));
  }

  /** Go to the next step of a node of the pipeline, starting over if there is none. */
  goToPass(node) {
    const numbers = this.numbers.filter((n) => this.run.steps[n].node === node);
    this.goTo(numbers.find((n) => n > this.number) ?? numbers[0]);
  }

  goToFunction(function_) {
    this.pick(function_);
    const first = this.numbers.find((n) => this.run.steps[n].unit !== MODULE) ?? 0;
    this.goTo(this.numbers.includes(this.number) ? this.number : first);
  }

  goTo(number) {
    if (number === undefined) return;
    if (!this.numbers.includes(number)) this.pick(undefined);
    this.number = number;
    this.show();
    clearTimeout(this.linkTimer);
    this.linkTimer = setTimeout(() => this.writeLink(), LINK_DELAY);
  }

  writeLink() {
    if (location.protocol === "about:") return; // A frame in a notebook has no address.
    const fields = new URLSearchParams({ step: this.number });
    if (this.picked !== undefined) fields.set("function", this.run.label(this.picked));
    history.replaceState(null, "", `#${fields}`);
  }

  followLink(address) {
    const fields = new URLSearchParams(new URL(address).hash.slice(1));
    const number = Math.max(0, Math.min(parseInt(fields.get("step"), 10) || 0, this.run.last));
    this.pick(
      [...this.run.histories.keys()].find(
        (unit) => this.run.label(unit) === fields.get("function"),
      ),
    );
    this.goTo(number);
  }

  /** What the panes need to know about the current step. */
  view() {
    const { run, number } = this;
    const function_ = this.picked ?? run.functionAt(number);
    const lastStop = this.numbers.findLast((n) => n < number && this.isStop(n));
    return {
      number,
      function: function_,
      loop: run.loopAt(number),
      before: run.snapshotAt(function_, Math.max(0, number - 1)),
      after: run.snapshotAt(function_, number),
      folded: this.isStop(number) ? this.numbers.filter((n) => lastStop < n && n < number) : [],
    };
  }

  show() {
    const { run, number, numbers } = this;
    const view = this.view();
    const goTo = (target) => this.goTo(target);
    showHeadline(run, view);
    showPipeline(run, view, this.pipelineButtons);
    showWorklist(run, view);
    showNotes(run, view, goTo);
    showGraph(run, view);
    showCode(run, view);
    showTimeline(run, view, goTo);
    withAttributes(byId("slider"), { max: numbers.length - 1, "aria-valuetext": `step ${number}` });
    byId("slider").value = numbers.indexOf(number);
    byId("back").ariaDisabled = number === 0;
    byId("next").ariaDisabled = number === numbers.at(-1);
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** Give one pane the whole page or, if it has that or is undefined, show them all. */
function enlarge(player, chosen) {
  for (const pane of document.querySelectorAll("section")) {
    pane.classList.toggle("enlarged", pane === chosen && !pane.classList.contains("enlarged"));
  }
  player.show();
}

function listenToKeys(player) {
  const actions = new Map([
    ["arrowright", (event) => player.forward(event.shiftKey)],
    ["arrowleft", (event) => player.back(event.shiftKey)],
    ["pagedown", () => player.forward(false)],
    ["pageup", () => player.back(false)],
    ["home", () => player.goTo(0)],
    ["end", () => player.goTo(player.numbers.at(-1))],
    ["f", () => byId("fold").click()],
    ["z", () => byId("fit").click()],
    ["w", () => byId("whole").click()],
    ["t", switchTheme],
    ["?", () => byId("keys").showModal()],
    ["escape", () => enlarge(player, undefined)],
  ]);
  document.querySelectorAll("section").forEach((pane, index) => {
    actions.set(`${index + 1}`, () => enlarge(player, pane));
  });
  document.addEventListener("keydown", (event) => {
    const action = actions.get(event.key.toLowerCase());
    // In the picker, letters search for a function; the keys that step still step.
    const isTyping = event.target === byId("function") && event.key.length === 1;
    const isBrowsers = event.ctrlKey || event.metaKey || event.altKey;
    if (!action || isTyping || isBrowsers || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action(event);
  });
}

function listenToControls(player) {
  const listen = (id, type, action) => byId(id).addEventListener(type, action);
  listen("back", "click", (event) => player.back(event.shiftKey));
  listen("next", "click", (event) => player.forward(event.shiftKey));
  listen("slider", "input", ({ target }) => player.goTo(player.numbers[target.value]));
  listen("function", "change", ({ target }) =>
    player.goToFunction(target.value ? Number(target.value) : undefined),
  );
  for (const id of ["fold", "fit", "whole"]) listen(id, "change", () => player.show());
  listen("theme", "click", switchTheme);
  listen("show-keys", "click", () => byId("keys").showModal());
  listen("show-omissions", "click", () => byId("omissions").showModal());
  // By the time of the event, a pending writeLink may have put the old step back in `location`.
  window.addEventListener("hashchange", ({ newURL }) => player.followLink(newURL));
  window.addEventListener("resize", () => player.show());
}

/** Fill in what is the same at every step. */
function introduce(run) {
  document.title = run.title ? `${run.title} – looppm` : "looppm";
  fill(byId("title"), run.title || "looppm");
  for (const unit of run.histories.keys()) {
    byId("function").append(html("option", { value: unit }, run.label(unit)));
  }
  fill(byId("error"), run.error && `The run ended early: ${run.error}`).hidden = !run.error;
  fill(
    byId("omission-list"),
    run.omissions.map((text) => html("p", {}, text)),
  );
  byId("show-omissions").hidden = run.omissions.length === 0;
}

async function main() {
  const run = new Run(await unpack(byId("data").textContent));
  introduce(run);
  const player = new Player(run);
  listenToKeys(player);
  listenToControls(player);
  player.followLink(location.href);
  document.body.ariaBusy = false;
}

await main();
