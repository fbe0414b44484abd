// The pipeline as a tree. It is built once, so that a pass keeps the focus after it is clicked.

/** Build the tree, and return the button of each node. `choose` is called with a clicked node. */
function buildPipeline(run, choose) {
  const lists = run.nodes.map(() => html("ul", {}));
  const buttons = run.nodes.map((node, index) => {
    const attributes = { class: "link", title: node.text, click: () => choose(index) };
    const button = html(
      "button",
      attributes,
      node.is_container ? `${node.text}(…)` : shortText(node),
    );
    button.classList.toggle("implicit", node.is_implicit === true);
    return button;
  });
  // An adaptor runs the passes that the pipeline does not name before those that it does.
  for (const isImplicit of [true, false]) {
    run.nodes.forEach((node, index) => {
      if (index === 0 || Boolean(node.is_implicit) !== isImplicit) return;
      lists[node.parent ?? 0].append(
        html("li", {}, buttons[index], node.is_container && lists[index]),
      );
    });
  }
  fill(byId("pipeline"), lists[0]);
  return buttons;
}

/** Options would fill the pane, so they are left to the tooltip unless they are short. */
function shortText({ name, text }) {
  return text.length <= 20 ? text : name;
}

/** After a click in the list, it stays as it is under the pointer. */
function showPipeline(run, { number }, buttons, staysPut) {
  const current = run.steps[number].node;
  for (const button of buttons) {
    button.removeAttribute("aria-current");
    button.classList.remove("enclosing");
  }
  for (let node = current; node !== undefined; node = run.nodes[node].parent) {
    buttons[node].classList.add("enclosing");
  }
  buttons[current].setAttribute("aria-current", "step");
  if (!staysPut) reveal(byId("pipeline"), buttons[current === 0 ? 1 : current]);
}
