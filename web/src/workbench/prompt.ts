// The prompt, with its history.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { EditorView, placeholder } from "@codemirror/view";
import { h } from "../dom.ts";
import { isWorthCompleting } from "../editor/assist.ts";
import { basics } from "../editor/editor.ts";
import { local } from "../engine/local.ts";
import type { Reply } from "../engine/protocol.ts";
import { store } from "../storage/store.ts";

const MOST_REMEMBERED = 200;
const LONGEST_REMEMBERED = 4_000;

function readHistory(): string[] {
  try {
    return [...JSON.parse(store.get("history") ?? "[]")].map(String);
  } catch {
    return [];
  }
}

export interface PromptOptions {
  /** False if the entry cannot be taken now. */
  enter(entry: string): boolean;
  suggest(before: string): Promise<Reply<"suggest">>;
}

export class Prompt {
  readonly element: HTMLElement;
  readonly sign = h("span", { ariaHidden: "true" }, "relish>");
  readonly view: EditorView;
  /** While Up and Down are in use: the history, with what was being typed as its last entry. */
  #browsing: { entries: string[]; at: number } | undefined;

  constructor({ enter, suggest }: PromptOptions) {
    const submit = ({ state }: EditorView): boolean => {
      const text = state.doc.toString();
      // As at the terminal, an empty line gives up on an entry that is unfinished.
      if (text.trim() && !/\n\s*$/.test(text) && local("isUnfinished", { text })) return false;
      if (enter(text.trimEnd())) this.#remember(text.trimEnd());
      return true;
    };
    const complete = async ({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> => {
      const before = state.sliceDoc(0, pos);
      const found = explicit || isWorthCompleting(before) ? await suggest(before) : null;
      const longer = found?.words.filter((word) => word !== before.slice(found.from)) ?? [];
      return found && { from: found.from, options: longer.map((label) => ({ label })) };
    };
    this.view = new EditorView({
      extensions: [
        basics("Prompt", [
          { key: "Enter", run: submit },
          { key: "ArrowUp", run: () => this.#browse(-1) },
          { key: "ArrowDown", run: () => this.#browse(1) },
        ]),
        autocompletion({
          override: [complete],
          defaultKeymap: false,
          interactionDelay: 0,
          icons: false,
          aboveCursor: true,
        }),
        placeholder("ask something, or type :help"),
      ],
    });
    this.element = h("div", { className: "prompt" }, this.sign, this.view.dom);
  }

  #show(text: string): void {
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: text },
      selection: { anchor: text.length },
    });
  }

  #remember(entry: string): void {
    const entries = [...readHistory().filter((each) => each !== entry), entry];
    if (entry && entry.length <= LONGEST_REMEMBERED)
      store.set("history", JSON.stringify(entries.slice(-MOST_REMEMBERED)));
    this.#browsing = undefined;
    this.#show("");
  }

  #browse(step: number): boolean {
    const { doc, selection } = this.view.state;
    if (doc.lineAt(selection.main.head).number !== (step < 0 ? 1 : doc.lines)) return false;
    const entries = this.#browsing?.entries ?? [...readHistory(), ""];
    const from = this.#browsing?.at ?? entries.length - 1;
    if (entries[from + step] === undefined) return false;
    entries[from] = doc.toString();
    this.#browsing = { entries, at: from + step };
    this.#show(entries[from + step]);
    return true;
  }
}
