// Colour and bracket matching, from the engine's own tokens.

import { type Extension, type Range, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { h } from "../dom.ts";
import { local } from "../engine/local.ts";
import type { Token } from "../engine/protocol.ts";

/** Longer texts go without, so that the page stays quick. */
const LONGEST_SNIPPET = 20_000;
const LONGEST_DOCUMENT = 300_000;

const isColoured = ([, , kind]: Token): boolean => !["Name", "Bracket", "Operator"].includes(kind);

export function highlighted(text: string): (Node | string)[] {
  const parts: (Node | string)[] = [];
  let done = 0;
  for (const [from, to, kind] of text.length > LONGEST_SNIPPET ? [] : local("tokens", { text }).filter(isColoured)) {
    parts.push(text.slice(done, from), h("span", { className: `token-${kind}` }, text.slice(from, to)));
    done = to;
  }
  return [...parts, text.slice(done)];
}

const marks = new Map<string, Decoration>();

function mark(name: string, from: number, to: number): Range<Decoration> {
  const decoration = marks.get(name) ?? Decoration.mark({ class: name });
  marks.set(name, decoration);
  return decoration.range(from, to);
}

function colours(doc: Text): DecorationSet {
  const tokens = doc.length > LONGEST_DOCUMENT ? [] : local("tokens", { text: doc.toString() });
  return Decoration.set(tokens.filter(isColoured).map(([from, to, kind]) => mark(`token-${kind}`, from, to)));
}

export const highlighting: Extension = [
  StateField.define<DecorationSet>({
    create: (state) => colours(state.doc),
    update: (old, change) => (change.docChanged ? colours(change.newDoc) : old),
    provide: (field) => EditorView.decorations.from(field),
  }),
  EditorView.decorations.compute(["doc", "selection"], ({ doc, selection }) => {
    const at = selection.main.head;
    const isNear = /[()[\]]/.test(doc.sliceString(Math.max(0, at - 1), at + 1)) && doc.length <= LONGEST_DOCUMENT;
    const partner = isNear ? local("bracket", { text: doc.toString(), at }) : null;
    const own = partner === null ? null : local("bracket", { text: doc.toString(), at: partner + 1 });
    const pair = [partner, own].filter((each) => each !== null);
    return Decoration.set(
      pair.map((each) => mark("matching-bracket", each, each + 1)),
      true,
    );
  }),
];
