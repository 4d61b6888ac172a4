// Errors and warnings as one types, completion, and hover.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { type Diagnostic, linter, lintGutter } from "@codemirror/lint";
import { type EditorState, type Extension, StateEffect } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import { h } from "../dom.ts";
import { assistant } from "../engine/engine.ts";
import { local } from "../engine/local.ts";
import type { Files, Reply } from "../engine/protocol.ts";
import { highlighted } from "./highlight.ts";

/** Says that a file which the text may import has changed. */
export const filesChanged = StateEffect.define<null>();

/** Whether a word that is being typed at the end of `before` is worth offering names for. */
export function isWorthCompleting(before: string): boolean {
  const [from = 0, to = 0, kind = ""] = local("tokens", { text: before }).at(-1) ?? [];
  return to === before.length && to - from > 1 && (kind === "Name" || kind === "Constructor");
}

/** `hidden` gives what stands in the file before the editor's text. */
export function assistance(path: string, files: () => Files, hidden: () => string): Extension {
  // A failure here shows itself when the program is run.
  function ask<K extends "messages" | "complete" | "hover">(
    op: K,
    state: EditorState,
    at = 0,
  ): Promise<Reply<K> | null> {
    const request = { path, text: hidden() + state.doc.toString(), at: hidden().length + at };
    return assistant.ask(op, request, files()).catch(() => null);
  }

  const shown = (offset: number): number => Math.max(0, offset - hidden().length);

  async function check({ state }: EditorView): Promise<Diagnostic[]> {
    return ((await ask("messages", state)) ?? []).map(({ from, to, severity, text }) => ({
      from: shown(from),
      to: shown(to),
      severity: severity === "note" ? "info" : severity,
      message: text,
    }));
  }

  async function complete({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
    if (!explicit && !isWorthCompleting(state.sliceDoc(state.doc.lineAt(pos).from, pos))) return null;
    const found = await ask("complete", state, pos);
    if (!found) return null;
    const from = shown(found.from);
    return { from, options: found.options.filter(({ label }) => label !== state.sliceDoc(from, pos)) };
  }

  async function describe({ state }: EditorView, at: number): Promise<Tooltip | null> {
    const hover = await ask("hover", state, at);
    if (!hover) return null;
    const { from, to, heading, comment, summary } = hover;
    const dom = h(
      "div",
      { className: "hover" },
      h("pre", {}, ...highlighted(heading)),
      comment && h("p", {}, comment),
      summary && h("pre", { className: "faint" }, summary),
    );
    return { pos: shown(from), end: shown(to), above: true, create: () => ({ dom }) };
  }

  return [
    linter(check, {
      delay: 400,
      needsRefresh: (update) =>
        update.transactions.some(({ effects }) => effects.some((each) => each.is(filesChanged))),
    }),
    lintGutter(),
    autocompletion({ override: [complete], defaultKeymap: false, interactionDelay: 0, icons: false }),
    hoverTooltip(describe),
  ];
}
