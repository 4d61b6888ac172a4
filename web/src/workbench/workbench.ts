// An editor, beside a prompt that knows its definitions.

import { button, h, messageOf, toast } from "../dom.ts";
import { Editor, type EditorOptions } from "../editor/editor.ts";
import { Lost, searcher } from "../engine/engine.ts";
import type { Files, Output } from "../engine/protocol.ts";
import { Session } from "../engine/session.ts";
import { Prompt } from "./prompt.ts";
import { type Action, Transcript } from "./transcript.ts";
import { showTree } from "./tree.ts";

export interface WorkbenchOptions extends EditorOptions {
  runLabel: string;
  onRun?(): void;
  signal: AbortSignal;
}

/** What to say when a request has ended badly. */
export function outputOf(error: unknown): Output {
  if (!(error instanceof Lost)) return { kind: "error", text: `error: ${messageOf(error)}` };
  if (!error.message) return { kind: "closing", text: "-- stopped: interrupted" };
  return { kind: "error", text: `error: the engine gave up: ${error.message}\nYour definitions are kept.` };
}

export class Workbench {
  readonly editor: Editor;
  /** Run and Stop. */
  readonly controls: HTMLElement[];
  readonly output: HTMLElement;
  #options: WorkbenchOptions;
  #session = new Session();
  #transcript: Transcript;
  #prompt: Prompt;
  #stop = button("Stop", () => this.stop(), { disabled: true, className: "stop", title: "Stop the search (Escape)" });
  #work: Promise<void> | undefined;
  #wasStopped = false;
  /** The files as they were when the program was last loaded. */
  #loaded: Files | undefined;

  constructor(options: WorkbenchOptions) {
    this.#options = options;
    this.editor = new Editor(options, () => this.run());
    this.#transcript = new Transcript({
      actionsOf: (number, block) => {
        const { era } = this.#session;
        return (action) => this.#start(() => this.#act(action, era === this.#session.era ? number : 0, block));
      },
      wayTo: (place) => (place.file === options.path ? () => this.editor.goTo(place) : undefined),
    });
    this.#prompt = new Prompt({
      enter: (entry) => this.#start(() => this.#enter(entry)),
      suggest: async (before) =>
        this.#work ? null : this.#session.ask("suggest", { before }, this.#files()).catch(() => null),
    });
    this.controls = [
      button(options.runLabel, () => this.run(), { className: "primary", title: "Ctrl-Enter" }),
      this.#stop,
    ];
    this.output = h(
      "section",
      { className: "output", ariaLabel: "Answers and prompt" },
      this.#transcript.element,
      this.#prompt.element,
    );
    this.#transcript.show({
      kind: "log",
      text: `Press ${options.runLabel}, or Ctrl-Enter. The prompt below knows the program's definitions.`,
    });
    const isStop = ({ key, ctrlKey, defaultPrevented }: KeyboardEvent): boolean =>
      (key === "Escape" && !defaultPrevented) || (key === "c" && ctrlKey && !String(getSelection()));
    addEventListener("keydown", (event) => isStop(event) && this.stop(), options);
    options.signal.addEventListener("abort", () => {
      this.stop();
      this.editor.view.destroy();
      this.#prompt.view.destroy();
    });
  }

  async run(): Promise<void> {
    this.#options.onRun?.();
    this.stop();
    await this.#work;
    this.#start(async () => {
      this.#transcript.clear();
      await this.#load("run", this.#show);
    });
  }

  stop(): void {
    this.#wasStopped = true;
    if (this.#work) searcher.stop();
  }

  #show = (output: Output): void => this.#transcript.show(output);

  #files(): Files {
    return new Map(this.#options.files()).set(this.#options.path, this.editor.text);
  }

  #start(work: () => Promise<void>): boolean {
    if (this.#work) {
      toast("A search is still running. Stop it first.");
      return false;
    }
    const setBusy = (isBusy: boolean): void => {
      if (!isBusy && document.activeElement === this.#stop) this.#prompt.view.focus();
      [this.#stop.disabled, this.output.ariaBusy] = [!isBusy, String(isBusy)];
    };
    setBusy(true);
    this.#wasStopped = false;
    this.#work = work()
      .catch((error) => this.#show(outputOf(error)))
      .finally(() => {
        this.#work = undefined;
        setBusy(false);
      });
    return true;
  }

  async #load(op: "run" | "define", show: (output: Output) => void): Promise<void> {
    const files = this.#files();
    // If this is ended by force, its definitions are made again before the next entry.
    this.#loaded = undefined;
    await this.#session.load(op, this.#options.path, files, show);
    this.#loaded = files;
  }

  async #enter(entry: string): Promise<void> {
    const files = this.#files();
    if (entry) this.#transcript.echo(entry);
    if ([...files].some(([path, content]) => this.#loaded?.get(path) !== content)) {
      await this.#load("define", (output) => output.kind === "error" && this.#show(output));
    }
    if (this.#wasStopped) return this.#show(outputOf(new Lost()));
    const sign = await this.#session.enter(entry, files, this.#show);
    if (sign === null) this.#loaded = undefined;
    this.#prompt.sign.textContent = sign?.trim() ?? "relish>";
  }

  async #act(action: Action, number: number, block: HTMLElement): Promise<void> {
    const files = this.#files();
    if (!(await this.#session.ask("recall", { number }, files)))
      return toast("That search is no longer kept. Run it again.");
    if (action === "Tree") {
      const tree = await this.#session.ask("tree", {}, files);
      return tree ? showTree(tree, this.#options.signal) : undefined;
    }
    const earlier = block.querySelector<HTMLElement>(".explanation");
    earlier?.remove();
    if (action === "More") {
      [...block.querySelectorAll(":scope > .closing")].at(-1)?.remove();
      this.#transcript.goOnIn(block);
    } else if (earlier?.dataset.of === action) {
      return;
    } else {
      const explanation = block.appendChild(h("div", { className: "explanation" }));
      explanation.dataset.of = action;
      this.#transcript.goOnIn(explanation);
    }
    await this.#session.enter(`:${action.toLowerCase()}`, files, this.#show);
    if (action !== "More") block.scrollIntoView({ block: "nearest" });
  }
}
