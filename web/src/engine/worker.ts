// Runs the engine off the page's thread, and passes on what it says at a pace that the page can keep.

import { type Bridge, connect } from "./bridge.ts";
import { type Op, type Output, type Protocol, Refusal } from "./protocol.ts";

export interface Job {
  module: WebAssembly.Module;
  /** The files that have changed. */
  changes: [path: string, content: string | Uint8Array | undefined][];
  op: Op;
  request: Protocol[Op][0];
  /** The address of a blob, which the page revokes to say Stop. */
  ticket: string;
}

export type News =
  { outputs: Output[] } | { isStopping: true } | { reply: unknown } | { refusal: string } | { crash: string };

const MS_BETWEEN_LOOKS = 35;
const MOST_LINES = 5_000;
const MOST_CHARACTERS = 1_000_000;

let bridge: Bridge | undefined;
let run = fresh("");

function fresh(ticket: string) {
  const outputs: Output[] = [];
  return { ticket, outputs, lookedAt: performance.now(), isStopped: false, lines: 0, characters: 0, panic: "" };
}

const tell = (news: News): void => postMessage(news);

function flush(): void {
  if (run.outputs.length) tell({ outputs: run.outputs.splice(0) });
}

/**
 * A busy worker gets no messages, and shared memory needs headers that a static host does not send. But it can see
 * whether a blob is still there.
 */
function isRevoked(ticket: string): boolean {
  const request = new XMLHttpRequest();
  request.open("GET", ticket, false);
  try {
    request.send();
    return request.status !== 200;
  } catch {
    return true;
  }
}

function wantsStop(): boolean {
  if (performance.now() - run.lookedAt < MS_BETWEEN_LOOKS) return false;
  flush();
  const isNews = !run.isStopped && isRevoked(run.ticket);
  run.lookedAt = performance.now();
  run.isStopped ||= isNews;
  if (isNews) tell({ isStopping: true });
  return isNews;
}

function show(output: Output): void {
  const last = run.outputs.at(-1);
  if (output.kind === "panic") run.panic ||= output.text;
  else if (output.kind === "best" && last?.kind === "best") last.text = output.text;
  else if (output.kind !== "answers" && output.kind !== "text" && output.kind !== "log") run.outputs.push(output);
  else if (run.lines >= MOST_LINES || run.characters >= MOST_CHARACTERS) {
    const lines = output.text.split("\n").length;
    if (last?.kind === "omitted") last.lines += lines;
    else run.outputs.push({ kind: "omitted", lines });
  } else {
    const text =
      output.text.length > MOST_CHARACTERS ? `${output.text.slice(0, MOST_CHARACTERS)}… (cut short)` : output.text;
    run.lines += text.split("\n").length;
    run.characters += text.length;
    run.outputs.push({ ...output, text });
  }
  // The note that follows a closing line can take a while to make.
  if (output.kind === "closing" && run.isStopped) flush();
}

function attempt(call: Bridge, { changes, op, request }: Job): News {
  try {
    for (const [path, content] of changes) call(content === undefined ? "remove" : "put", { path }, content);
    return { reply: call(op, request) };
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.message };
    const isTooDeep = error instanceof Error && (error instanceof RangeError || error.name === "InternalError");
    const depth =
      "a list or a chain in the source is too long for this browser's stack; split it, or import it as data";
    return { crash: isTooDeep ? depth : run.panic || "the browser has no more memory for it" };
  }
}

self.onmessage = async ({ data: job }: MessageEvent<Job>): Promise<void> => {
  bridge ??= await connect(job.module, { show, wantsStop });
  run = fresh(job.ticket);
  const ending = attempt(bridge, job);
  flush();
  tell(ending);
};
