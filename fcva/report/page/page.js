// Stepping through runs, filtering, and opening what a link or the printer needs. The page reads without it.
"use strict";

function make(tag, text, className) {
  const node = document.createElement(tag);
  node.textContent = text || "";
  node.className = className || "";
  return node;
}

// Each instance's current states after `count` steps. rows.h describes a change.
function statesAfter(figure, steps, count) {
  const instances = new Map();
  const lists = [figure.dataset.start, ...steps.slice(0, count).map((step) => step.dataset.changes)];
  for (const [name, slot, machine, index, label, entered] of lists.flatMap((list) => JSON.parse(list))) {
    if (!instances.has(name)) instances.set(name, { machine, states: new Map() });
    const { states } = instances.get(name);
    for (const inner of states.keys()) {
      if (inner.startsWith(slot)) states.delete(inner);
    }
    if (entered) states.set(slot, { index, label });
  }
  return instances;
}

function machinePicture(machine) {
  const original = document.querySelector(`#machine-${machine} svg`);
  if (!original) return make("span");
  const copy = original.cloneNode(true);
  for (const node of copy.querySelectorAll("[id]")) node.removeAttribute("id");
  return copy;
}

// One card for each instance that the run ever speaks of, so that the cards stay in place.
function makeCards(panel, instances) {
  const cards = new Map();
  for (const [name, { machine }] of [...instances].slice(0, 24)) {
    const card = make("div", "", "card");
    card.append(make("b", name), make("span", "", "now"), machinePicture(machine));
    panel.append(card);
    cards.set(name, card);
  }
  return cards;
}

function lightUp(card, instance) {
  const states = instance ? [...instance.states.values()] : [];
  card.querySelector(".now").textContent = " " + states.map((state) => state.label).join(", ");
  for (const node of card.querySelectorAll(".lit")) node.classList.remove("lit");
  for (const { index } of states) {
    for (const node of card.querySelectorAll(`.state-${index}`)) node.classList.add("lit");
  }
}

function makeSteppable(figure) {
  const steps = [...figure.querySelectorAll(".step")];
  if (steps.length === 0) return;
  const controls = make("p", "", "controls");
  const counter = make("output", `${steps.length} steps`);
  const panel = make("div", "", "cards");
  const frame = figure.querySelector(".drawing");
  let position = 0;
  let cards = null;

  function goTo(count) {
    position = Math.max(0, Math.min(steps.length, count));
    if (!cards) {
      cards = makeCards(panel, statesAfter(figure, steps, steps.length));
      figure.querySelector(".stage").append(panel);
    }
    const instances = statesAfter(figure, steps, position);
    for (const [name, card] of cards) lightUp(card, instances.get(name));
    steps.forEach((step, i) => {
      step.classList.toggle("current", i + 1 === position);
      step.classList.toggle("later", i >= position);
    });
    counter.textContent = `step ${position} of ${steps.length}`;
    const row = steps[Math.max(0, position - 1)].getBoundingClientRect();
    const view = frame.getBoundingClientRect();
    if (row.top < view.top + 2 * row.height || row.bottom > view.bottom) frame.scrollTop += row.top - view.top - view.height / 2;
  }

  const moves = { Start: () => 0, Back: () => position - 1, Next: () => position + 1, End: () => steps.length };
  for (const [label, target] of Object.entries(moves)) {
    const button = make("button", label, label.toLowerCase());
    button.addEventListener("click", () => goTo(target()));
    controls.append(button);
  }
  controls.append(counter);
  controls.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: moves.Back, ArrowRight: moves.Next }[event.key];
    if (move) goTo(move());
  });
  steps.forEach((step, i) => step.addEventListener("click", () => goTo(i + 1)));
  figure.querySelector("figcaption").after(controls);
}

function makeFilter(bar) {
  const entries = [...document.querySelectorAll(bar.dataset.filters)];
  const [search, attention] = bar.querySelectorAll("input");
  bar.hidden = entries.length < 6;
  bar.addEventListener("input", () => {
    const wanted = search.value.toLowerCase();
    for (const entry of entries) {
      const text = entry.querySelector("summary").textContent + " " + entry.querySelector("dl").textContent;
      const calm = attention && attention.checked && !entry.classList.contains("attention");
      entry.hidden = Boolean(calm) || !text.toLowerCase().includes(wanted);
    }
  });
}

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  const folder = target && target.closest("details");
  if (!folder) return;
  folder.open = true;
  folder.hidden = false;
  target.scrollIntoView();
}

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open])")];
  for (const folder of openedForPrint) folder.open = true;
});
addEventListener("afterprint", () => {
  for (const folder of openedForPrint) folder.open = false;
});
addEventListener("hashchange", reveal);
document.querySelectorAll("figure.run").forEach(makeSteppable);
document.querySelectorAll(".filter").forEach(makeFilter);
reveal();
