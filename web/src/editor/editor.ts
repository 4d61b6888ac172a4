// The editor of a program, and what it shares with the prompt.

import { acceptCompletion, closeCompletion, moveCompletionSelection, startCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewlineKeepIndent } from "@codemirror/commands";
import { lintKeymap } from "@codemirror/lint";
import { Annotation, EditorState, type Extension, Transaction } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers } from "@codemirror/view";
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

/** Hides the start of the text for as long as that is unchanged. */
function hiding(opening: string): Extension {
  const hidden = (state: EditorState): DecorationSet =>
    opening && state.sliceDoc(0, opening.length) === opening
      ? Decoration.set(Decoration.replace({ block: true }).range(0, opening.length - 1))
      : Decoration.none;
  return [
    EditorView.decorations.compute(["doc"], hidden),
    // So Select All and Backspace cannot reach what is not seen.
    EditorState.transactionFilter.of((change) => {
      const { anchor, head } = change.newSelection.main;
      if (!hidden(change.startState).size || change.annotation(isReplacement)) return change;
      if (change.changes.touchesRange(0, opening.length - 1)) return [];
      const selection = { anchor: Math.max(anchor, opening.length), head: Math.max(head, opening.length) };
      return Math.min(anchor, head) < opening.length ? [change, { selection, sequential: true }] : change;
    }),
  ];
}

const isReplacement = Annotation.define<boolean>();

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

  constructor({ path, text, opening = "", files, onChange }: EditorOptions, run: () => void) {
    const runKey = (): boolean => {
      run();
      return true;
    };
    this.view = new EditorView({
      doc: text,
      selection: { anchor: text.startsWith(opening) ? opening.length : 0 },
      extensions: [
        basics("Program", [{ key: "Mod-Enter", run: runKey }, ...lintKeymap]),
        lineNumbers(),
        assistance(path, files),
        hiding(opening),
        EditorView.updateListener.of(({ docChanged, transactions }) => {
          if (docChanged && !transactions.some((each) => each.annotation(Transaction.remote))) onChange(this.text);
        }),
      ],
    });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Undo brings the old text back. What comes from another tab is not saved again. */
  replace(text: string, isFromAnotherTab = false): void {
    if (text === this.text) return;
    const { doc, selection } = this.view.state;
    this.view.dispatch({
      changes: { from: 0, to: doc.length, insert: text },
      selection: { anchor: Math.min(selection.main.head, text.length) },
      annotations: [isReplacement.of(true), Transaction.remote.of(isFromAnotherTab)],
    });
  }

  checkAgain(): void {
    this.view.dispatch({ effects: filesChanged.of(null) });
  }

  goTo({ line, column }: Place): void {
    const { doc } = this.view.state;
    const { from, text } = doc.line(Math.min(line, doc.lines));
    this.view.dispatch({
      selection: { anchor: from + [...text].slice(0, column - 1).join("").length },
      scrollIntoView: true,
    });
    this.view.focus();
  }
}
