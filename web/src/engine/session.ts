// The definitions behind a prompt, which outlive the worker that holds them.

import { Lost, searcher } from "./engine.ts";
import type { Files, Op, Output, Protocol, Reply } from "./protocol.ts";

type Show = (output: Output) => void;

/** The session whose definitions the worker has. */
let holder: Session | undefined;

export class Session {
  /** What has defined anything, oldest first: a program's files, or an entry at the prompt. */
  #log: ({ path: string; files: Files } | { entry: string; files: Files })[] = [];
  /** It rises whenever the worker's numbers for earlier queries stop meaning anything. */
  era = 0;

  /** Runs a program, or only its definitions. */
  async load(op: "run" | "define", path: string, files: Files, show: Show): Promise<void> {
    await this.#ask(op, { path }, files, show);
    this.#log = [
      ...this.#log.filter((each, at) => "entry" in each || this.#log.slice(at).some((later) => "entry" in later)),
      { path, files },
    ];
  }

  async enter(typed: string, files: Files, show: Show): Promise<string | null> {
    const entries: string[] = [];
    const prompt = await this.#ask("enter", { entry: typed }, files, (output) => {
      if (output.kind === "entry") entries.push(output.text);
      else show(output);
    });
    // Of the commands, only these leave anything behind.
    const lasts = (entry: string): boolean => !entry.startsWith(":") || /^:set\b/.test(entry);
    this.#log = prompt === null ? [] : [...this.#log, ...entries.filter(lasts).map((entry) => ({ entry, files }))];
    return prompt;
  }

  ask<K extends "recall" | "tree" | "suggest">(op: K, request: Protocol[K][0], files: Files): Promise<Reply<K>> {
    return this.#ask(op, request, files);
  }

  async #ask<K extends Op>(op: K, request: Protocol[K][0], files: Files, show?: Show): Promise<Reply<K>> {
    try {
      if (holder !== this) await this.#restore(files);
      return await searcher.ask(op, request, files, show);
    } catch (error) {
      if (error instanceof Lost) [holder, this.era] = [undefined, this.era + 1];
      throw error;
    }
  }

  async #restore(files: Files): Promise<void> {
    if (holder) holder.era += 1;
    holder = this;
    await searcher.ask("reset", {}, files);
    for (const each of this.#log) {
      if ("path" in each) await searcher.ask("define", { path: each.path }, each.files);
      else await searcher.ask(each.entry.startsWith(":") ? "enter" : "restore", { entry: each.entry }, each.files);
    }
  }
}
