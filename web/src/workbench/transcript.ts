// What the engine has said, as it arrives. Each query is a block, with its buttons.

import { button, type Child, download, h } from "../dom.ts";
import { highlighted } from "../editor/highlight.ts";
import type { Output, Place } from "../engine/protocol.ts";

/** Beyond this, lines are not coloured, so that a flood of them leaves the page quick. */
const MOST_COLOURED_CHARACTERS = 30_000;
const MOST_BLOCKS = 300;

export type Action = "More" | "Why" | "Trace" | "Tree";

export interface TranscriptOptions {
  /** Gives what a button of this item does. Without it, there are no buttons and no titles. */
  actionsOf?(number: number, block: HTMLElement): (action: Action) => unknown;
  /** Gives a way to that place, if there is one. */
  wayTo?(place: Place): (() => void) | undefined;
}

const HINTS: Record<Action, string> = {
  More: "Find ten more answers",
  Why: "Why it failed, or where the effort went",
  Trace: "The calls and choices that it made",
  Tree: "Step through its search tree",
};

export class Transcript {
  readonly element = h("div", { className: "transcript", role: "log", ariaLabel: "Answers", tabIndex: 0 });
  #block: HTMLElement | undefined;
  #isEcho = false;
  #coloured = 0;
  #omitted = 0;
  #follows = false;
  #frame = 0;

  constructor(readonly options: TranscriptOptions = {}) {}

  clear(): void {
    this.element.replaceChildren();
    this.goOnIn(undefined);
  }

  /** What comes next belongs to this block, or to none. */
  goOnIn(block: HTMLElement | undefined): void {
    [this.#block, this.#isEcho, this.#coloured, this.#omitted, this.#follows] = [block, false, 0, 0, false];
  }

  echo(entry: string): void {
    this.goOnIn(undefined);
    this.#open(entry).classList.add("typed");
    [this.#isEcho, this.#follows] = [true, true];
    this.#scroll();
  }

  show(output: Output): void {
    this.element.querySelector(".best")?.remove();
    switch (output.kind) {
      case "begin":
        if (!this.#isEcho && this.options.actionsOf) this.#open(output.text);
        this.#isEcho = false;
        break;
      case "end":
        this.#close(output.number, output.mayHaveMore);
        break;
      case "omitted":
        if (this.#omitted) [...this.element.querySelectorAll(".omitted")].at(-1)?.remove();
        this.#omitted += output.lines;
        this.#add("omitted", `… and ${this.#omitted} more lines, which are too many to show`);
        break;
      case "file":
        this.#add(
          "log",
          button(`Download ${output.path}`, () => download(output.path, output.text)),
        );
        break;
      case "answers":
      case "source":
        this.#coloured += output.text.length;
        this.#add(
          output.kind,
          ...(this.#coloured > MOST_COLOURED_CHARACTERS ? [output.text] : highlighted(output.text)),
        );
        break;
      case "error":
      case "warning":
      case "note": {
        const way = output.place && this.options.wayTo?.(output.place);
        const [first, ...rest] = output.text.trimEnd().split("\n");
        const go = way && button(`line ${output.place?.line}`, way, { className: "go", title: "Go to it" });
        this.#add(`message ${output.kind}`, h("b", {}, first), go, rest.length > 0 && h("span", {}, rest.join("\n")));
        break;
      }
      case "entry":
        break;
      default:
        this.#add(output.kind, output.text);
    }
  }

  #open(title: string): HTMLElement {
    this.#block = h("section", { className: "block" }, h("pre", { className: "title" }, ...highlighted(title)));
    this.element.append(this.#block);
    if (this.element.childElementCount > MOST_BLOCKS) {
      this.element.querySelector(":scope > .trimmed")?.remove();
      this.element.firstElementChild?.replaceWith(
        h("pre", { className: "log trimmed" }, "… what came before is no longer shown"),
      );
    }
    return this.#block;
  }

  #close(number: number, mayHaveMore: boolean): void {
    const block = this.#block;
    const act = block && this.options.actionsOf?.(number, block);
    if (!block || !act) return;
    const hadFocus = block.querySelector(".actions")?.contains(document.activeElement);
    const actions: Action[] = mayHaveMore ? ["More", "Why", "Trace", "Tree"] : ["Why", "Trace", "Tree"];
    const buttons = actions.map((action) =>
      button(action, () => act(action), { title: HINTS[action], className: action.toLowerCase() }),
    );
    block.querySelector(".actions")?.remove();
    block.append(h("div", { className: "actions" }, ...buttons));
    if (hadFocus) buttons[0].focus();
    this.#block = undefined;
    this.#scroll();
  }

  #add(className: string, ...content: Child[]): void {
    const parent = this.#block ?? this.element;
    const line = parent.insertBefore(h("pre", { className }, ...content), parent.querySelector(":scope > .actions"));
    if (className.endsWith("error")) line.scrollIntoView({ block: "nearest" });
    else this.#scroll();
  }

  #scroll(): void {
    cancelAnimationFrame(this.#frame);
    if (this.#follows) this.#frame = requestAnimationFrame(() => this.element.scrollTo(0, this.element.scrollHeight));
  }
}
