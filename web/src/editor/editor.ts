// The editor of a program, and what it shares with the prompt.

import { acceptCompletion, closeCompletion, moveCompletionSelection, startCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewlineKeepIndent } from "@codemirror/commands";
import { lintKeymap } from "@codemirror/lint";
import { EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { Files, Place } from "../engine/protocol.ts";
import { assistance, filesChanged } from "./assist.ts";
import { highlighting } from "./highlight.ts";

/** Tab takes a completion, and otherwise leaves the editor. Enter never takes one, since a line often ends in a short name. */
export function basics(label: string, keys: Parameters<typeof keymap.of>[0]): Extension {
  return [
    highlighting,
    history(),
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      { key: "Ctrl-Space", run: startCompletion },
      { key: "Escape", run: closeCompletion },
      { key: "ArrowDown", run: moveCompletionSelection(true) },
      { key: "ArrowUp", run: moveCompletionSelection(false) },
      ...keys,
      { key: "Enter", run: insertNewlineKeepIndent, shift: insertNewlineKeepIndent },
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    // The engine composes accents, and its offsets must fit the text.
    EditorView.clipboardInputFilter.of((text) => text.normalize()),
    EditorState.languageData.of(() => [{ commentTokens: { line: "--" } }]),
  ];
}

export interface EditorOptions {
  path: string;
  text: string;
  /** A comment at the top that the page shows in another way. */
  opening?: string;
  /** What the program may import. */
  files(): Files;
  onChange(text: string): void;
}

export class Editor {
  readonly view: EditorView;
  #opening: string;
  /** The opening, if the text has it. The view holds only what follows. */
  #hidden = "";

  constructor({ path, text, opening = "", files, onChange }: EditorOptions, run: () => void) {
    const runKey = (): boolean => {
      run();
      return true;
    };
    this.#opening = opening;
    this.view = new EditorView({
      doc: this.#hide(text),
      extensions: [
        basics("Program", [{ key: "Mod-Enter", run: runKey }, ...lintKeymap]),
        lineNumbers({ formatNumber: (line) => String(line + this.#hiddenLines) }),
        assistance(path, files, () => this.#hidden),
        EditorView.updateListener.of(({ docChanged, transactions }) => {
          if (docChanged && !transactions.some((each) => each.annotation(Transaction.remote))) onChange(this.text);
        }),
      ],
    });
  }

  get text(): string {
    return this.#hidden + this.view.state.doc.toString();
  }

  get #hiddenLines(): number {
    return this.#hidden.split("\n").length - 1;
  }

  #hide(text: string): string {
    this.#hidden = text.startsWith(this.#opening) ? this.#opening : "";
    return text.slice(this.#hidden.length);
  }

  /** Undo brings the old text back. What comes from another tab is not saved again. */
  replace(text: string, isFromAnotherTab = false): void {
    if (text === this.text) return;
    const [{ doc, selection }, insert] = [this.view.state, this.#hide(text)];
    this.view.dispatch({
      changes: { from: 0, to: doc.length, insert },
      selection: { anchor: Math.min(selection.main.head, insert.length) },
      annotations: Transaction.remote.of(isFromAnotherTab),
    });
  }

  checkAgain(): void {
    this.view.dispatch({ effects: filesChanged.of(null) });
  }

  goTo({ line, column }: Place): void {
    const { doc } = this.view.state;
    const { from, text } = doc.line(Math.max(1, Math.min(line - this.#hiddenLines, doc.lines)));
    this.view.dispatch({
      selection: { anchor: from + [...text].slice(0, column - 1).join("").length },
      scrollIntoView: true,
    });
    this.view.focus();
  }
}
