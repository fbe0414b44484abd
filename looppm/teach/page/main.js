// The keys and the controls.

const PANES = ["pipeline", "worklist", "graph", "notes", "code", "timeline", "source"];

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** Enlarge one pane or, if it is large or undefined, show them all. */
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
    ["/", () => byId("search").select()],
    ["t", switchTheme],
    ["?", () => byId("keys").showModal()],
    ["escape", () => enlarge(player, undefined)],
  ]);
  PANES.map((name) => byId(`${name}-pane`)).forEach((pane, index) => {
    if (!pane.hidden) actions.set(`${index + 1}`, () => enlarge(player, pane));
  });
  document.addEventListener("keydown", (event) => {
    const action = actions.get(event.key.toLowerCase());
    // In the picker, letters search for a function; the keys that step still step.
    const isPicking = event.target === byId("function") && event.key.length === 1;
    const isTyping = isPicking || byId("finder").contains(event.target);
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
  listen("full-screen", "click", () =>
    document.fullscreenElement
      ? document.exitFullscreen()
      : document.documentElement.requestFullscreen(),
  );
  for (const name of PANES) {
    listen(`${name}-title`, "click", () => {
      byId(`${name}-pane`).classList.toggle("closed");
      player.show();
    });
  }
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
    byId("function").append(html("option", { value: unit }, run.label(unit, "full")));
  }
  fill(byId("error"), run.error && `The run ended early: ${run.error}`).hidden = !run.error;
  fill(
    byId("omission-list"),
    run.omissions.map((text) => html("p", {}, text)),
  );
  byId("full-screen").hidden = hasAddress() || !document.fullscreenEnabled;
  byId("show-omissions").hidden = run.omissions.length === 0;
}

async function main() {
  const run = new Run(await unpack(byId("data").textContent));
  introduce(run);
  const player = new Player(run);
  listenToKeys(player);
  listenToControls(player);
  listenToSearch(player);
  player.followLink(location.href);
  document.body.ariaBusy = false;
}

await main();
