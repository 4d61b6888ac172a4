// One instance of the engine, on this thread. `web/engine/src/host.rs` is the other side.

import { type Op, type Output, type Protocol, Refusal, type Reply } from "./protocol.ts";

type Task = (task: number) => unknown;

interface Exports {
  memory: WebAssembly.Memory;
  serve(requestLength: number, payloadLength: number): void;
  run_task: Task;
}

export interface Host {
  show(output: Output): void;
  wantsStop(): boolean;
}

export type Bridge = <K extends Op>(op: K, request: Protocol[K][0], payload?: string | Uint8Array) => Reply<K>;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

/** A function that is made "promising" gets a stack of its own. These never suspend, so they end before they return. */
function onNewStack(run: Task): Task {
  const { promising } = WebAssembly as { promising?: (run: Task) => (task: number) => Promise<void> };
  const switching = promising?.(run);
  // The engine notices that a task was not done, and traps in its turn.
  return switching ? (task) => switching(task).catch(() => {}) : run;
}

export async function connect(module: WebAssembly.Module, host: Host): Promise<Bridge> {
  let parts: Uint8Array[] = [];
  let ending: { reply?: unknown; refusal?: string } = {};
  // Addresses arrive as signed numbers.
  const bytes = (start: number, length: number): Uint8Array =>
    new Uint8Array(exports.memory.buffer, start >>> 0, length);
  const imports = {
    now: (): number => performance.now(),
    wants_stop: (): boolean => host.wantsStop(),
    fill: (part: number, start: number): void => bytes(start, parts[part].length).set(parts[part]),
    receive(start: number, length: number): void {
      const message = JSON.parse(decoder.decode(bytes(start, length)));
      if ("kind" in message) host.show(message);
      else ending = message;
    },
    switch_stack: (task: number): unknown => runTask(task),
  };
  const exports = (await WebAssembly.instantiate(module, { host: imports })).exports as unknown as Exports;
  const runTask = onNewStack(exports.run_task);
  return <K extends Op>(op: K, request: Protocol[K][0], payload: string | Uint8Array = ""): Reply<K> => {
    // JSON would keep half of a surrogate pair, which is no text.
    const json = JSON.stringify({ op, ...request }, (_, part) =>
      typeof part === "string" ? part.toWellFormed() : part,
    );
    parts = [json, payload].map((part) => (typeof part === "string" ? encoder.encode(part) : part));
    exports.serve(parts[0].length, parts[1].length);
    if (ending.refusal !== undefined) throw new Refusal(ending.refusal);
    return ending.reply as Reply<K>;
  };
}
