// Draws a search tree, and reveals it one step at a time. The page of `--tree` and the site both use it.
//
// Invariant: type is never small. A tree that is too large for the window is folded round the current step, or else
// is drawn as dots. The user's text is shown only as text nodes.
// @ts-check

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
 * @property {{place: string, before: string, marked: string, after: string} | null} source
 * @property {string[]} notes
 */
/** @typedef {{title: string, closing: string, steps: Step[]}} Tree */
/**
 * @typedef {object} Box A way from a fork, with the step that it leads to.
 * @property {number} step Infinity if it is never taken.
 * @property {Box | null} parent
 * @property {Box[]} ways
 * @property {boolean | undefined} isFolded As the user has chosen.
 * @property {number} height
 * @property {HTMLElement} element
 * @property {HTMLElement} node
 * @property {HTMLElement} fold
 */
/** @typedef {{box: Box, x: number, depth: number, ways: Place[]}} Place Its x is in columns. */
/** @typedef {{places: Place[], columns: number, tops: number[], width: number, height: number}} Layout */

const COLUMN = 248;
const GAP = 34;
const MARGIN = 14;
/** Type is 18 px at a scale of 1. */
const LEAST_SCALE = 0.89;
const MOST_FITTED_SCALE = 1.25;
const MOST_ROWS = 12;
const ZOOM_STEP = 1.25;

/** @type {<K extends keyof HTMLElementTagNameMap>(parent: Element, tag: K, properties?: Partial<HTMLElementTagNameMap[K]>) => HTMLElementTagNameMap[K]} */
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

/** @type {(parent: Element, tag: string) => Element} */
const addShape = (parent, tag) => parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));

/**
 * Sets each way as close to the one before as their outlines allow, and a fork over the middle of its ways.
 * @type {(box: Box, depth: number, waysOf: (box: Box) => Box[]) => {place: Place, left: number[], right: number[]}}
 */
function tidy(box, depth, waysOf) {
  /** @type {number[][]} */
  const [left, right] = [[], []];
  const ways = waysOf(box).map((way) => {
    const below = tidy(way, depth + 1, waysOf);
    const x = Math.max(0, ...below.left.slice(0, right.length).map((edge, row) => right[row] - edge + 1));
    below.left.forEach((edge, row) => (left[row] ??= edge + x));
    below.right.forEach((edge, row) => (right[row] = edge + x));
    return { ...below.place, x };
  });
  const middle = (ways.at(-1)?.x ?? 0) / 2;
  ways.forEach((way) => (way.x -= middle));
  const centred = (/** @type {number[]} */ edges) => [0, ...edges.map((edge) => edge - middle)];
  return { place: { box, x: 0, depth, ways }, left: centred(left), right: centred(right) };
}

/** @type {(root: Box, waysOf: (box: Box) => Box[]) => Layout} */
function layOut(root, waysOf) {
  const { place, left, right } = tidy(root, 0, waysOf);
  place.x = 0.5 - Math.min(...left);
  const [places, heights] = [[place], left.map(() => 0)];
  for (const { box, x, depth, ways } of places) {
    heights[depth] = Math.max(heights[depth], box.height);
    places.push(...ways.map((way) => Object.assign(way, { x: x + way.x })));
  }
  const tops = [root.parent ? GAP : MARGIN];
  heights.forEach((height, row) => tops.push(tops[row] + height + GAP));
  const columns = Math.max(...right) - Math.min(...left) + 1;
  return { places, columns, tops, width: columns * COLUMN, height: tops[heights.length] - GAP + 22 };
}

export class Viewer {
  /** @type {Tree} */
  #tree = { title: "No query has run", closing: "", steps: [] };
  /** @type {Box[]} */
  #boxes = [];
  #current = 0;
  /** The user's scale, or the whole tree, or as much as fits round the current step. @type {number | "whole" | "fit"} */
  #zoom = "fit";
  #scale = 1;
  #parts;

  /**
   * Fills `host`, which must be on the screen, and takes its keys.
   * @param {HTMLElement} host
   * @param {Tree[]} trees
   */
  constructor(host, trees) {
    host.classList.add("viewer");
    const [header, nav] = [add(host, "header"), add(host, "nav", { ariaLabel: "Steps and zoom" })];
    const view = add(host, "div", { className: "view", tabIndex: 0, role: "group", ariaLabel: "Search tree" });
    const frame = add(view, "div", { className: "frame" });
    const [title, query] = [add(header, "h1"), add(header, "select", { ariaLabel: "Query", hidden: trees.length < 2 })];
    trees.forEach((tree) => add(query, "option", { textContent: tree.title }));
    query.onchange = () => this.#open(trees[query.selectedIndex]);

    /** A presenter's remote sends the page keys. @type {Record<string, () => void>} */
    const keys = { Home: () => this.show(0), End: () => this.show(Infinity), f: () => this.#toggle(this.#here()) };
    /** @type {(label: string, shown: string, itsKeys: string[], action: () => void) => void} */
    const control = (label, shown, itsKeys, action) => {
      add(nav, "button", { textContent: shown, ariaLabel: label, title: `${label} (${itsKeys[0]})`, onclick: action });
      itsKeys.forEach((key) => (keys[key] = action));
    };
    control("Back", "← Back", ["ArrowLeft", "PageUp"], () => this.show(this.#current - 1));
    control("Next", "Next →", ["ArrowRight", "PageDown"], () => this.show(this.#current + 1));
    const slider = add(nav, "input", { type: "range", min: "1", ariaLabel: "Step" });
    slider.oninput = () => this.show(slider.valueAsNumber - 1);
    const position = add(nav, "output");
    control("Whole tree", "Whole tree", ["w"], () => this.showWhole());
    control("Fit the step", "Fit the step", ["0"], () => this.#setZoom("fit"));
    control("Zoom out", "−", ["-"], () => this.#setZoom(Math.max(this.#scale / ZOOM_STEP, 0.02)));
    control("Zoom in", "+", ["+", "="], () => this.#setZoom(Math.min(this.#scale * ZOOM_STEP, 3)));
    host.addEventListener("keydown", (event) => {
      if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });

    const details = add(host, "aside", { tabIndex: 0, ariaLabel: "This step", ariaLive: "polite" });
    this.#parts = { title, slider, position, view, frame, canvas: add(frame, "div", { className: "canvas" }), details };
    this.#open(trees[0] ?? this.#tree);
    new ResizeObserver(() => this.#draw()).observe(host);
    view.focus({ preventScroll: true });
  }

  /** Shows the search as it stood after a step. @param {number} wanted */
  show(wanted) {
    const count = this.#tree.steps.length;
    this.#current = Math.max(0, Math.min(wanted, count - 1));
    for (let box = this.#here()?.parent; box; box = box.parent) box.isFolded &&= undefined;
    Object.assign(this.#parts.slider, { max: count, value: this.#current + 1 });
    this.#parts.position.textContent = `step ${Math.min(this.#current + 1, count)} of ${count}`;
    this.#describe();
    this.#draw();
  }

  showWhole() {
    this.#zoom = "whole";
    this.show(Infinity);
  }

  #here() {
    return this.#boxes.find((box) => box.step === this.#current);
  }

  /** @param {number | "fit"} zoom */
  #setZoom(zoom) {
    this.#zoom = zoom;
    this.#draw();
  }

  /** @param {Box | undefined} box */
  #toggle(box) {
    if (!box?.ways.length) return;
    box.isFolded = box.fold.ariaExpanded === "true";
    this.#draw();
  }

  /** @param {Tree} tree */
  #open(tree) {
    const { canvas, title } = this.#parts;
    [this.#tree, this.#boxes, this.#zoom, title.textContent, title.title] = [tree, [], "fit", tree.title, tree.title];
    canvas.className = "canvas";
    canvas.replaceChildren();
    addShape(canvas, "svg").ariaHidden = "true";
    /** @type {(target: number | string, parent: Box | null) => Box} */
    const make = (target, parent) => {
      const step = typeof target === "number" ? target : Infinity;
      const label = typeof target === "number" ? tree.steps[target].label : target;
      const element = add(canvas, "div", { className: "way" });
      add(element, "div", { className: "edge", textContent: label, title: label });
      const node = add(element, "button", { className: "node", textContent: this.#caption(step), tabIndex: -1 });
      const fold = add(element, "button", { className: "fold" });
      /** @type {Box} */
      const box = { step, parent, ways: [], isFolded: undefined, height: 0, element, node, fold };
      node.onclick = () => step < Infinity && this.show(step);
      fold.onclick = () => this.#toggle(box);
      this.#boxes.push(box);
      box.ways = (tree.steps[step]?.ways ?? []).map((way) => make(way, box));
      return box;
    };
    if (tree.steps.length) make(0, null);
    this.#boxes.forEach((box) => (box.height = box.element.offsetHeight));
    this.show(0);
  }

  /** @param {number} step */
  #caption(step) {
    return step < Infinity ? `${step + 1}. ${this.#tree.steps[step].ending}` : "open";
  }

  /** The scale at which a layout just fills the window. @param {Layout} layout */
  #fit({ width, height }) {
    const { offsetWidth, offsetHeight } = this.#parts.view;
    return Math.min((offsetWidth - 2) / width, (offsetHeight - 2) / height, MOST_FITTED_SCALE);
  }

  /**
   * All that has been revealed, if it fits. If not, what lies off the path is folded, then the top of the path is left out.
   * @param {Box[]} path From the root to the current step.
   */
  #chooseLayout(path) {
    /** @type {(foldsOthers: boolean) => (box: Box) => Box[]} */
    const waysOf = (foldsOthers) => (box) =>
      box.step > this.#current || (box.isFolded ?? (foldsOthers && !path.includes(box))) ? [] : box.ways;
    const roots = this.#zoom === "fit" ? path.slice(0, Math.max(1, path.length - 1)).slice(-MOST_ROWS) : [];
    const layouts = [layOut(path[0], waysOf(false)), ...roots.map((root) => layOut(root, waysOf(true)))];
    const enough = Math.min(LEAST_SCALE, Math.max(...layouts.map((layout) => this.#fit(layout))));
    return layouts.find((layout) => this.#fit(layout) >= enough) ?? layouts[0];
  }

  #draw() {
    const { view, frame, canvas } = this.#parts;
    const here = this.#here();
    if (!here) return;
    const path = [here];
    while (path[0].parent) path.unshift(path[0].parent);
    const layout = this.#chooseLayout(path);
    const [fit, zoom] = [this.#fit(layout), this.#zoom];
    const scale = (this.#scale = zoom === "fit" ? Math.max(fit, LEAST_SCALE) : zoom === "whole" ? fit : zoom);

    const isFar = scale < LEAST_SCALE;
    const rows = layout.tops.length - 1;
    const column = isFar ? Math.max(COLUMN * scale, Math.min(90, (view.offsetWidth - 2) / layout.columns)) : COLUMN;
    const row = Math.max((layout.height * scale) / rows, Math.min(70, (view.offsetHeight - 2) / rows));
    const dot = Math.max(4, Math.min(24, column * 0.7, row * 0.6));
    /** @type {(place: Place) => number} */
    const top = ({ depth }) => (isFar ? (depth + 0.5) * row - dot / 2 : layout.tops[depth]);
    const [width, height, factor] = [layout.columns * column, isFar ? rows * row : layout.height, isFar ? 1 : scale];
    canvas.className = isFar ? "canvas far" : "canvas";
    canvas.style.cssText = `width: ${width}px; height: ${height}px; scale: ${factor}; --dot: ${dot}px`;
    frame.style.cssText = `width: ${width * factor}px; height: ${height * factor}px`;

    const lines = canvas.children[0];
    lines.replaceChildren();
    /** @type {(box: Box, course: string) => void} */
    const line = (box, course) => {
      const shape = addShape(lines, "path");
      shape.setAttribute("d", course);
      shape.setAttribute("class", path.includes(box) ? "on-path" : box.step > this.#current ? "open" : "");
    };
    const shown = new Set(layout.places.map((place) => place.box));
    for (const box of this.#boxes) {
      box.element.hidden = !shown.has(box);
      box.node.classList.remove("current");
    }
    for (const place of layout.places) {
      const [x, y] = [place.x * column, top(place)];
      Object.assign(place.box.element.style, { left: `${x}px`, top: `${y}px` });
      this.#dress(place);
      if (place.depth === 0 && place.box.parent) line(place.box, `M${x} 0V${y + 30}`);
      for (const way of place.ways) {
        const [toX, toY] = [way.x * column, top(way)];
        line(way.box, isFar ? `M${x} ${y + dot / 2}L${toX} ${toY + dot / 2}` : `M${x} ${y + 20}V${toY - 10}H${toX}V${toY + 30}`);
      }
    }
    here.element.scrollIntoView({ block: "nearest", inline: "center" });
  }

  /** @param {Place} place */
  #dress({ box, ways }) {
    const isTaken = box.step <= this.#current;
    box.node.textContent = box.node.title = this.#caption(isTaken ? box.step : Infinity);
    box.node.className = `node ${isTaken ? this.#tree.steps[box.step].kind : "open"}`;
    box.node.classList.toggle("current", box.step === this.#current);
    /** @type {(box: Box) => number} */
    const stepsBelow = (fork) => fork.ways.reduce((sum, way) => sum + (way.step > this.#current ? 0 : 1 + stepsBelow(way)), 0);
    Object.assign(box.fold, {
      hidden: !isTaken || !box.ways.length,
      textContent: ways.length ? "−" : `+${stepsBelow(box) || ""}`,
      ariaExpanded: String(ways.length > 0),
      ariaLabel: `The ways from step ${box.step + 1}`,
      title: "Fold or unfold (f)",
    });
  }

  #describe() {
    const [{ details }, { steps, closing }] = [this.#parts, this.#tree];
    details.replaceChildren();
    const step = steps[this.#current];
    if (!step) return;
    /** @type {(heading: string, lines: string[]) => void} */
    const section = (heading, lines) => {
      if (!lines.length) return;
      add(details, "h2", { textContent: heading });
      add(details, "pre", { textContent: lines.join("\n") });
    };
    section("Choice", step.label ? [step.label] : []);
    section("Outcome", [step.ending, ...step.notes]);
    // An answer has no place of its own, so it shows the fork that led to it.
    const source = step.source ?? steps[this.#here()?.parent?.step ?? 0].source;
    if (source) {
      const { place, before, marked, after } = source;
      add(details, "h2", { textContent: `Source: ${place}` });
      const quotation = add(details, "pre", { textContent: before });
      add(quotation, "mark", { textContent: marked });
      quotation.append(after);
    }
    section("Known", step.bindings);
    section("Constraints", step.constraints);
    section("Waiting", step.waiting);
    section("Calls", step.calls);
    const answers = steps.slice(0, this.#current + 1).filter((each) => each.kind === "answer");
    const lines = answers.map((each) => each.ending.replace("answer: ", ""));
    section("Answers so far", step === steps.at(-1) ? [...lines, closing] : lines);
  }
}
