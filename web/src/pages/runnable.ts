// The buttons on the manual's examples. A block's tags mean what they do in `tests/all/docs.rs`.

import { button, h } from "../dom.ts";
import { highlighted } from "../editor/highlight.ts";
import { checker as runner } from "../engine/engine.ts";
import { type Output, optionsOf } from "../engine/protocol.ts";
import { exampleFiles } from "../examples.ts";
import { shareLink } from "../storage/share.ts";
import { Transcript } from "../workbench/transcript.ts";
import { outputOf } from "../workbench/workbench.ts";

type Run = (transcript: Transcript) => Promise<unknown>;

const tagsOf = (block: Element | null): string[] => block?.getAttribute("data-tags")?.split(" ") ?? [];

/** The earlier blocks are imported, which gives their names without running their queries again. */
function script(text: string, earlier: string[], tags: string[]): Run {
  const importing = (count: number): string => (count ? `import "${count}.rel"\n` : "");
  const files = new Map(exampleFiles).set("example.rel", text).set("earlier.rel", importing(earlier.length));
  for (const [at, each] of earlier.entries()) files.set(`${at + 1}.rel`, importing(at) + each);
  const request = { paths: ["earlier.rel", "example.rel"], options: optionsOf(tags.join(" ")) };
  return (transcript) => runner.ask("script", request, files, (output) => transcript.show(output));
}

function session(text: string): Run {
  const typed = [...text.matchAll(/^(?:relish|step)>.*(?:\n {3}\.\.\.>.*)*/gm)];
  return async (transcript) => {
    await runner.ask("reset", {}, exampleFiles);
    for (const [lines] of typed) {
      const entry = lines.replace(/^[^>]*> ?/gm, "");
      transcript.echo(entry);
      await runner.ask("enter", { entry }, exampleFiles, (output: Output) => transcript.show(output));
    }
  };
}

function addButtons(block: HTMLElement, run: Run, signal: AbortSignal, program?: string): void {
  const transcript = new Transcript();
  const printed: Element[] = [];
  for (
    let next = block.nextElementSibling;
    next && ["output", "error"].includes(tagsOf(next)[0]);
    next = next.nextElementSibling
  ) {
    printed.push(next);
  }
  let isRunning = false;
  const start = button("Run", async () => {
    if (isRunning) return runner.stop();
    for (const each of printed) each.remove();
    transcript.clear();
    example.append(transcript.element);
    [isRunning, start.textContent, example.ariaBusy] = [true, "Stop", "true"];
    await run(transcript).catch((error) => transcript.show(outputOf(error)));
    [isRunning, start.textContent, example.ariaBusy] = [false, "Run", "false"];
  });
  signal.addEventListener("abort", () => isRunning && runner.stop());
  const edit =
    program && button("Edit", () => location.assign(shareLink(program)), { title: "Open it in the playground" });
  const example = h("div", { className: "example" }, h("div", { className: "actions" }, start, edit));
  block.replaceWith(example);
  example.append(block, ...printed);
}

export function makeRunnable(article: HTMLElement, signal: AbortSignal): void {
  const earlier: string[] = [];
  for (const block of article.querySelectorAll<HTMLElement>("pre[data-tags]")) {
    const [tags, text] = [tagsOf(block), `${block.textContent}\n`];
    if (tags[0] === "repl") addButtons(block, session(text), signal);
    if (tags[0] !== "relish") continue;
    const scope = tags.includes("continued") ? [...earlier] : [];
    block.replaceChildren(...highlighted(text));
    addButtons(block, script(text, scope, tags), signal, [...scope, text].join("\n"));
    if (!tags.includes("fails")) earlier.push(text);
  }
}
