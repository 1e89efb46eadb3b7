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
  for (const [name, { machine }] of instances) {
    const card = make("div", "", "card");
    card.append(make("b", name), make("span", "", "now"), make("div"));
    card.lastChild.append(machinePicture(machine));
    panel.append(card);
    cards.set(name, card);
  }
  return cards;
}

// Scrolls `frame`, and nothing around it, so that `box` is in view. `top` is hidden by a fixed head.
function bringIntoFrame(frame, box, top = 0) {
  const view = frame.getBoundingClientRect();
  const [width, height] = [frame.clientWidth, frame.clientHeight];
  if (box.top < view.top + top || box.bottom > view.top + height) {
    frame.scrollTop += box.top - view.top - top - Math.max(0, (height - top - box.height) / 2);
  }
  if (box.left < view.left || box.right > view.left + width) {
    frame.scrollLeft += box.left - view.left - Math.max(0, (width - box.width) / 2);
  }
}

function lightUp(card, instance) {
  const slots = instance ? [...instance.states] : [];
  const states = slots.filter(([slot]) => slot !== "transition").map(([, state]) => state);
  card.querySelector(".now").textContent = " " + states.map((state) => state.label).join(", ");
  for (const node of card.querySelectorAll(".lit, .firing")) node.classList.remove("lit", "firing");
  for (const [slot, { index }] of slots) {
    const [selector, mark] = slot === "transition" ? [".transition-", "firing"] : [".state-", "lit"];
    for (const node of card.querySelectorAll(selector + index)) node.classList.add(mark);
  }
  const focus = [...card.querySelectorAll(".lit")].pop() || card.querySelector(".firing");
  if (focus) bringIntoFrame(card.lastChild, focus.getBoundingClientRect());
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
    const step = steps[Math.max(0, position - 1)];
    for (const [name, card] of cards) card.classList.toggle("acting", name === step.dataset.who);
    if (cards.has(step.dataset.who)) bringIntoFrame(panel, cards.get(step.dataset.who).getBoundingClientRect());
    const label = [...step.querySelectorAll("text")].pop();
    bringIntoFrame(frame, label.getBoundingClientRect(), frame.querySelector("thead").offsetHeight + 8);
    figure.querySelector(".stage").scrollIntoView({ block: "nearest" });
    controls.scrollIntoView({ block: "nearest" });
  }

  const moves = { Start: () => 0, Back: () => position - 1, Next: () => position + 1, End: () => steps.length };
  for (const [label, target] of Object.entries(moves)) {
    const button = make("button", label, label.toLowerCase());
    button.addEventListener("click", () => goTo(target()));
    controls.append(button);
  }
  controls.append(counter);
  figure.tabIndex = -1;
  figure.addEventListener("keydown", (event) => {
    const { Start, Back, Next, End } = moves;
    const move = { ArrowLeft: Back, ArrowUp: Back, ArrowRight: Next, ArrowDown: Next, Home: Start, End }[event.key];
    if (!move || event.altKey) return;
    event.preventDefault();
    goTo(move());
  });
  steps.forEach((step, i) => step.addEventListener("click", () => goTo(i + 1)));
  figure.querySelector("figcaption").after(controls);
}

// What a filter leaves out is only hidden on screen, so a print is always whole.
function makeFilter(bar) {
  const entries = [...document.querySelectorAll(bar.dataset.filters)];
  const [search, attention] = bar.querySelectorAll("input");
  const textOf = (entry) => [...entry.children].filter((part) => part.tagName !== "FIGURE").map((part) => part.textContent);
  bar.hidden = entries.length < 2;
  bar.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/);
    let shown = 0;
    for (const entry of entries) {
      const text = textOf(entry).join(" ").toLowerCase();
      const calm = attention && attention.checked && !entry.classList.contains("attention");
      shown += !entry.classList.toggle("filtered", Boolean(calm) || !words.every((word) => text.includes(word)));
    }
    bar.querySelector("output").textContent =
      shown === entries.length ? "" : shown === 0 ? "Nothing matches." : `${shown} of ${entries.length} match.`;
  });
}

function unfold(target) {
  for (let node = target; node; node = node.parentElement) {
    if (node.tagName === "DETAILS") node.open = true;
    node.classList.remove("filtered");
  }
}

// Unfolding a target moves all that is below it, so the history remembers the link that was left, and not a
// distance from the top.
function noteDeparture(event) {
  const link = event.target.closest("a[href^='#']");
  if (link) history.replaceState({ link: [...document.links].indexOf(link), top: link.getBoundingClientRect().top }, "");
}

function arrive() {
  const left = history.state && document.links[history.state.link];
  const target = document.getElementById(location.hash.slice(1));
  if (left && !left.closest("nav")) {
    requestAnimationFrame(() => scrollBy(0, left.getBoundingClientRect().top - history.state.top));
  } else if (target && !history.state) {
    unfold(target);
    target.scrollIntoView();
  }
}

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open], .more)")];
  for (const folder of openedForPrint) folder.open = true;
});
addEventListener("afterprint", () => {
  for (const folder of openedForPrint) folder.open = false;
});
addEventListener("click", noteDeparture);
addEventListener("hashchange", arrive);
document.querySelectorAll("figure.run").forEach(makeSteppable);
document.querySelectorAll(".filter").forEach(makeFilter);
arrive();
