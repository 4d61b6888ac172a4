// Draws a search tree, and reveals it one step at a time. Every box has its place from the start, so nothing moves.
// @ts-check
"use strict";

/**
 * @typedef {object} Step
 * @property {string} label
 * @property {string} kind
 * @property {string} ending
 * @property {(number | string)[]} ways The number of a step, or the label of a way that is never taken.
 * @property {string[]} bindings
 * @property {string[]} constraints
 * @property {string[]} waiting
 * @property {string[]} calls
 * @property {string[]} source
 * @property {string[]} notes
 */
/** @typedef {{title: string, closing: string, steps: Step[]}} Tree */
/** @typedef {{step: number, parent: Box | null, x: number, y: number, way: HTMLElement, node: HTMLElement, line: SVGElement}} Box */

const COLUMN = 265;
const ROW = 160;
const MARGIN = 16;
const SVG = "http://www.w3.org/2000/svg";

/** @type {(id: string) => HTMLInputElement} */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/** @type {Tree[]} */
const trees = JSON.parse(byId("trees").textContent ?? "[]");
/** @type {Tree} */
let tree = { title: "No query has run", closing: "", steps: [] };
/** @type {Box[]} */
let boxes = [];
let current = 0;
let zoom = 1;

/** @type {(parent: Element, tag: string, className: string, text: string) => HTMLElement} */
function add(parent, tag, className, text) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

/** Gives each leaf a column of its own, and puts each fork over the middle of its ways. @type {() => void} */
function layOut() {
  const canvas = byId("canvas");
  const lines = document.createElementNS(SVG, "svg");
  lines.id = "lines";
  canvas.replaceChildren(lines);
  boxes = [];
  let columns = 0;
  /** @type {(target: number | string, parent: Box | null) => Box} */
  const place = (target, parent) => {
    const step = typeof target === "number" ? target : Infinity;
    const way = add(canvas, "div", "way", "");
    const label = typeof target === "number" ? tree.steps[target].label : target;
    add(way, "div", "edge", label).title = label;
    const line = lines.appendChild(document.createElementNS(SVG, "path"));
    /** @type {Box} */
    const box = { step, parent, x: 0, y: parent ? parent.y + ROW : MARGIN, way, node: add(way, "div", "node", ""), line };
    boxes.push(box);
    const below = (tree.steps[step]?.ways ?? []).map((next) => place(next, box));
    box.x = below.length ? (below[0].x + below[below.length - 1].x) / 2 : MARGIN + COLUMN * (columns++ + 0.5);
    way.style.left = `${box.x - 125}px`;
    way.style.top = `${box.y}px`;
    way.onclick = () => step < Infinity && show(step);
    return box;
  };
  if (tree.steps.length) place(0, null);
  for (const { parent, x, y, line } of boxes) {
    if (parent) line.setAttribute("d", `M${parent.x} ${parent.y + 20}V${y - 14}H${x}V${y + 30}`);
  }
  canvas.style.width = `${columns * COLUMN + 2 * MARGIN}px`;
  canvas.style.height = `${Math.max(0, ...boxes.map((box) => box.y)) + ROW}px`;
}

/** Shows the search as it stood after a step. @type {(wanted: number) => void} */
function show(wanted) {
  const last = tree.steps.length - 1;
  current = Math.max(0, Math.min(wanted, last));
  const here = boxes.find((box) => box.step === current);
  /** @type {Set<Box>} */
  const path = new Set();
  for (let box = here ?? null; box; box = box.parent) path.add(box);
  for (const box of boxes) {
    const step = box.step <= current ? tree.steps[box.step] : null;
    const unseen = box.parent && box.parent.step > current ? " unseen" : "";
    box.node.textContent = box.node.title = step ? `${box.step + 1}. ${step.ending}` : "open";
    box.node.className = `node ${step ? step.kind : "open"}${box === here ? " current" : ""}`;
    box.way.className = `way${unseen}`;
    box.line.setAttribute("class", `${path.has(box) ? "on-path" : step ? "" : "open"}${unseen}`);
  }
  byId("slider").value = String(current + 1);
  byId("position").textContent = `step ${Math.min(current, last) + 1} of ${last + 1}`;
  describe(current === last);
  here?.way.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @type {(isLast: boolean) => void} */
function describe(isLast) {
  const details = byId("details");
  details.replaceChildren();
  const step = tree.steps[current];
  if (!step) return;
  const answers = tree.steps.slice(0, current + 1).filter((each) => each.kind === "answer");
  /** @type {[string, string[]][]} */
  const sections = [
    ["Choice", step.label ? [step.label] : []],
    ["Calls", step.calls],
    ["Outcome", [step.ending, ...step.notes]],
    ["Source", step.source],
    ["Known", step.bindings],
    ["Constraints", step.constraints],
    ["Waiting", step.waiting],
    ["Answers so far", [...answers.map((each) => each.ending.replace("answer: ", "")), ...(isLast ? [tree.closing] : [])]],
  ];
  for (const [heading, lines] of sections.filter(([, lines]) => lines.length)) {
    add(details, "h2", "", heading);
    add(details, "pre", "", lines.join("\n"));
  }
}

/** @type {(scale: number) => void} */
function setZoom(scale) {
  zoom = Math.max(0.15, Math.min(scale, 3));
  byId("canvas").style.setProperty("zoom", String(zoom));
  show(current);
}

/** @type {() => void} */
function showWhole() {
  const [view, canvas] = [byId("view"), byId("canvas").style];
  current = Infinity;
  setZoom(Math.min(1, view.clientWidth / parseFloat(canvas.width), view.clientHeight / parseFloat(canvas.height)));
}

/** @type {(index: number) => void} */
function openTree(index) {
  tree = trees[index] ?? tree;
  document.title = byId("title").textContent = tree.title;
  byId("slider").max = String(tree.steps.length);
  layOut();
  current = 0;
  setZoom(1);
}

/** @type {Record<string, () => void>} */
const actions = {
  back: () => show(current - 1),
  next: () => show(current + 1),
  first: () => show(0),
  last: showWhole,
  smaller: () => setZoom(zoom / 1.25),
  larger: () => setZoom(zoom * 1.25),
};
/** A presenter's remote sends the page keys. @type {Record<string, string>} */
const keys = {
  ArrowLeft: "back", PageUp: "back", ArrowRight: "next", PageDown: "next",
  Home: "first", End: "last", "-": "smaller", "+": "larger", "=": "larger",
};

document.querySelectorAll("button").forEach((button) => (button.onclick = actions[button.id]));
document.onkeydown = (event) => {
  if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[keys[event.key]]();
};
byId("slider").oninput = () => show(Number(byId("slider").value) - 1);
trees.forEach((each, index) => add(byId("query"), "option", "", each.title).setAttribute("value", String(index)));
byId("query").hidden = trees.length < 2;
byId("query").onchange = () => openTree(Number(byId("query").value));
openTree(0);
