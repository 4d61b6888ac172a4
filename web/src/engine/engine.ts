// An engine in a worker, which takes requests one at a time.

import { module } from "./local.ts";
import { type Files, type Op, type Output, type Protocol, Refusal, type Reply } from "./protocol.ts";
import type { Job, News } from "./worker.ts";

/** A worker that has not noticed Stop by then is ended. One that has may take longer to say where the effort went. */
const MS_TO_NOTICE = 90;
const MS_TO_WIND_UP = 3_000;

/** The worker has been ended, and all that it held is gone. With no message, it was the user's wish. */
export class Lost extends Error {}

export class Engine {
  #worker: Worker | undefined;
  #sent: Files = new Map();
  #queue: Promise<unknown> = Promise.resolve();
  #stop: (() => void) | undefined;

  /** Asks, once the earlier requests have ended. The engine then has just these files. */
  ask<K extends Op>(op: K, request: Protocol[K][0], files: Files, show?: (output: Output) => void): Promise<Reply<K>> {
    const reply = this.#queue.then(() => this.#send(op, request, files, show));
    this.#queue = reply.catch(() => {});
    return reply as Promise<Reply<K>>;
  }

  /** Stops the request that is running. */
  stop(): void {
    this.#stop?.();
    this.#stop = undefined;
  }

  #send(op: Op, request: Job["request"], files: Files, show?: (output: Output) => void): Promise<unknown> {
    this.#worker ??= new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    const worker = this.#worker;
    const changed = [...new Set([...this.#sent.keys(), ...files.keys()])].filter(
      (path) => this.#sent.get(path) !== files.get(path),
    );
    const ticket = URL.createObjectURL(new Blob());
    this.#sent = new Map(files);
    let deadline: number | undefined;
    return new Promise((resolve, reject) => {
      const end = (why: string): void => {
        worker.terminate();
        [this.#worker, this.#sent] = [undefined, new Map()];
        reject(new Lost(why));
      };
      const endAfter = (ms: number): void => {
        clearTimeout(deadline);
        deadline = window.setTimeout(() => end(""), ms);
      };
      this.#stop = (): void => {
        URL.revokeObjectURL(ticket);
        endAfter(MS_TO_NOTICE);
      };
      worker.onerror = (): void => end("the engine could not be started; reload the page");
      worker.onmessage = ({ data: news }: MessageEvent<News>): void => {
        if ("outputs" in news) for (const output of news.outputs) show?.(output);
        else if ("isStopping" in news) endAfter(MS_TO_WIND_UP);
        else if ("reply" in news) resolve(news.reply);
        else if ("refusal" in news) reject(new Refusal(news.refusal));
        else end(news.crash);
      };
      const changes: Job["changes"] = changed.map((path) => [path, files.get(path)]);
      worker.postMessage({ module, changes, op, request, ticket } satisfies Job);
    }).finally(() => {
      clearTimeout(deadline);
      URL.revokeObjectURL(ticket);
      this.#stop = undefined;
    });
  }
}

/** Each has a worker of its own, so that a long search holds up neither the editor nor the course's checks. */
export const [searcher, assistant, checker] = [new Engine(), new Engine(), new Engine()];
