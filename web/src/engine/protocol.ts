// What the page may ask of `web/engine`. Offsets count UTF-16 units.

import type { Tree } from "../../../src/explain/tree/viewer.js";

export type Files = ReadonlyMap<string, string | Uint8Array>;
export type Severity = "error" | "warning" | "note";
export type Token = [from: number, to: number, kind: string];
export type Place = { file: string; line: number; column: number };
export type Exercise = {
  id: string;
  title: string;
  task: string;
  hints: string[];
  solution: string;
  starter: string;
};
export type Attempt = { id: string; path: string; isStarter: boolean; text: string };
export type Hover = { from: number; to: number; heading: string; comment: string | null; summary: string | null };
export type Options = Record<string, string | number>;

type Nothing = Record<never, never>;
type Open = { path: string; text: string };

/** Each request, with what it takes and what it gives. */
export interface Protocol {
  /** These two give whether there was such a file. */
  put: [{ path: string }, boolean];
  remove: [{ path: string }, boolean];
  decode: [{ path: string }, string];
  tokens: [{ text: string }, Token[]];
  bracket: [{ text: string; at: number }, number | null];
  isUnfinished: [{ text: string }, boolean];
  messages: [Open, { from: number; to: number; severity: Severity; text: string }[]];
  hover: [Open & { at: number }, Hover | null];
  complete: [Open & { at: number }, { from: number; options: { label: string; type: string; detail: string }[] }];
  /** Gives the exit status. */
  script: [{ paths: string[]; options: Options }, number];
  reset: [Nothing, boolean];
  run: [{ path: string }, null];
  define: [{ path: string }, null];
  restore: [{ entry: string }, null];
  /** Gives the next prompt, unless the entry was `:quit`. */
  enter: [{ entry: string }, string | null];
  suggest: [{ before: string }, { from: number; words: string[] } | null];
  recall: [{ number: number }, boolean];
  tree: [Nothing, Tree | null];
  exercises: [{ course: string | null }, Exercise[]];
  /** Gives the failure, if there is one. */
  judge: [{ course: string | null; id: string; path: string }, string | null];
  attempts: [{ folder: string }, Attempt[]];
}

export type Op = keyof Protocol;
export type Reply<K extends Op> = Protocol[K][1];

/** What is told while a request runs. */
export type Output =
  | { kind: "answers" | "source" | "text" | "closing" | "log" | "entry" | "begin" | "best" | "panic"; text: string }
  | { kind: Severity; text: string; place?: Place | null }
  | { kind: "file"; path: string; text: string }
  | { kind: "end"; number: number; mayHaveMore: boolean }
  | { kind: "omitted"; lines: number };

/** An error whose message is for the user, and after which the engine is sound. */
export class Refusal extends Error {}

/** The options that flags such as `--max-steps=1000` stand for. */
export function optionsOf(flags: string): Options {
  const pairs = [...flags.matchAll(/--([a-z-]+)[= ](\S+)/g)];
  return Object.fromEntries(pairs.map(([, name, value]) => [name, /^\d+$/.test(value) ? Number(value) : value]));
}
