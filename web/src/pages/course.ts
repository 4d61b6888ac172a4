// The course: an exercise's task, beside its editor. As in `relish learn`, an exercise is passed if its draft passes now.

import { button, type Child, choose, h, link, menu, messageOf, type Page, picker, toast } from "../dom.ts";
import { highlighted } from "../editor/highlight.ts";
import type { Exercise } from "../engine/protocol.ts";
import {
  BUILT_IN,
  courseNames,
  exercisesOf,
  exportFolder,
  filesOf,
  importFolder,
  judge,
  keyOf,
  loadCourse,
} from "../storage/courses.ts";
import { store } from "../storage/store.ts";
import { Workbench } from "../workbench/workbench.ts";

/** By the key of a draft: the text that was last judged, and whether it passed. */
const verdicts = new Map<string, { text: string; hasPassed: boolean }>();

/** Plain text, with its indented paragraphs and `quoted` words as code. */
function prose(text: string): HTMLElement[] {
  const words = (part: string, at: number): Child => (at % 2 ? h("code", {}, part) : part);
  const paragraph = (lines: string): HTMLElement =>
    /^\s/.test(lines)
      ? h("pre", {}, lines)
      : h("p", { className: /\n\s/.test(lines) ? "lines" : "" }, ...lines.split("`").map(words));
  return text.split(/\n\n+/).filter(Boolean).map(paragraph);
}

/** The comment that holds the title and the task. */
const openingOf = ({ starter }: Exercise): string => /^(--.*\n)+\n*/.exec(starter)?.[0] ?? "";

function reopen(course: string): void {
  verdicts.clear();
  history.pushState(null, "", link("course", course));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

function folderMenu(name: string, exercises: Exercise[]): HTMLElement {
  const takeFolder = async (files: File[]): Promise<void> => {
    const result = await importFolder(files);
    if (!result) return;
    toast(`Imported ${result.taken === 1 ? "1 file" : `${result.taken} files`} with changes.`);
    reopen(result.course);
  };
  const takeCourse = async (files: File[]): Promise<void> => {
    const loaded = await loadCourse(files);
    if (loaded) reopen(loaded);
  };
  const others = courseNames().filter((each) => each !== name);
  return menu(
    "Folder",
    button("Export my answers as a zip", () => exportFolder(name, exercises)),
    picker("Import answers…", takeFolder, { accept: ".zip,.rel" }),
    picker("Load a teacher's course…", takeCourse, { accept: ".zip,.rel" }),
    ...others.map((each) =>
      button(each === BUILT_IN ? "Go to relish's own course" : `Go to ${each}`, () => reopen(each)),
    ),
  );
}

export const course: Page = async ([wanted, wantedId], signal) => {
  const name = wanted ?? courseNames().find((each) => each === store.get("course")) ?? BUILT_IN;
  if (!courseNames().includes(name)) throw new Error(`The course ${name} has not been loaded in this browser.`);
  const exercises = await exercisesOf(name);
  const at = Math.max(
    0,
    exercises.findIndex(({ id }) => id === (wantedId ?? store.get(`exercise:${name}`))),
  );
  const [exercise, next] = [exercises[at], exercises.at(at + 1)];
  const draftKey = ({ id }: Exercise): string => keyOf(name, `${id}.rel`);
  const chooser = h("select", { ariaLabel: "Exercise", onchange: () => location.assign(chooser.value) });
  const [progress, count] = [h("progress", { max: exercises.length, ariaLabel: "Exercises passed" }), h("span")];
  const verdict = h("div", { className: "verdict", role: "status" });
  const options = exercises.map(({ id }) =>
    h("option", { value: link("course", name, id), selected: id === exercise.id }),
  );
  chooser.append(...options);

  function showProgress(): void {
    const passed = exercises.map((each) => verdicts.get(draftKey(each))?.hasPassed ?? false);
    options.forEach((option, n) => {
      option.textContent = `${passed[n] ? "✓ " : ""}${n + 1}. ${exercises[n].title}`;
    });
    progress.value = passed.filter(Boolean).length;
    count.textContent = `${progress.value} of ${exercises.length} passed`;
  }

  async function check(each: Exercise, text: string): Promise<string | null> {
    const failure = await judge(name, each.id, text).catch((error) => `it cannot be checked: ${messageOf(error)}`);
    verdicts.set(draftKey(each), { text, hasPassed: failure === null });
    showProgress();
    return failure;
  }

  async function catchUp(): Promise<void> {
    for (const each of exercises) {
      const text = store.get(draftKey(each));
      if (text === undefined) verdicts.delete(draftKey(each));
      else if (!signal.aborted && verdicts.get(draftKey(each))?.text !== text) await check(each, text);
    }
  }

  async function checkDraft(): Promise<void> {
    const waiting = h("p", {}, "Checking…");
    verdict.className = "verdict";
    verdict.replaceChildren(waiting);
    const failure = await check(exercise, bench.editor.text);
    if (waiting.parentNode !== verdict) return;
    const onwards =
      next && h("a", { href: link("course", name, next.id), className: "button primary" }, `Next: ${next.title}`);
    verdict.className = `verdict ${failure === null ? "passed" : "failed"}`;
    const [summary, ...rest] = (failure ?? "").split("\n");
    if (failure === null) verdict.replaceChildren(h("b", {}, "Passed."), onwards ?? "That was the last exercise.");
    else
      verdict.replaceChildren(
        h("div", {}, ...prose(`Not yet: ${summary}`)),
        rest.length ? h("pre", { tabIndex: 0 }, rest.join("\n")) : "",
      );
  }

  async function startAgain(): Promise<void> {
    const choice = await choose("Start this exercise again?", "Your draft is replaced by the starter.", [
      "Keep my draft",
      "Start again",
    ]);
    if (choice === "Start again") bench.editor.replace(exercise.starter);
  }

  const bench = new Workbench({
    path: `${exercise.id}.rel`,
    text: store.get(draftKey(exercise)) ?? exercise.starter,
    opening: openingOf(exercise),
    files: () => filesOf(name),
    onChange: (text) => {
      store.set(draftKey(exercise), text === exercise.starter ? null : text);
      verdict.classList.add("stale");
    },
    runLabel: "Run and check",
    onRun: checkDraft,
    signal,
  });
  let pause: number | undefined;
  store.watch((key) => {
    if (key === draftKey(exercise)) bench.editor.replace(store.get(key) ?? exercise.starter, true);
    clearTimeout(pause);
    pause = window.setTimeout(catchUp, 1_000);
  }, signal);

  const step = (to: Exercise | undefined, sign: string, ariaLabel: string): HTMLElement =>
    button(sign, () => to && location.assign(link("course", name, to.id)), {
      ariaLabel,
      title: ariaLabel,
      disabled: !to,
    });
  const disclosure = (label: string, ...content: Child[]): HTMLElement =>
    h("details", {}, h("summary", {}, label), ...content);
  const lesson = h(
    "section",
    { className: "lesson", ariaLabel: "Task" },
    h(
      "div",
      { className: "toolbar" },
      step(exercises[at - 1], "←", "Previous exercise"),
      chooser,
      step(next, "→", "Next exercise"),
    ),
    h(
      "div",
      { className: "prose", tabIndex: 0 },
      h("h1", {}, exercise.title),
      ...prose(exercise.task),
      ...exercise.hints.map((hint, number) => disclosure(number ? `Hint ${number + 1}` : "Hint", ...prose(hint))),
      disclosure("Solution", h("pre", {}, ...highlighted(exercise.solution))),
    ),
    verdict,
    h("div", { className: "progress" }, progress, count),
  );
  const toolbar = h(
    "div",
    { className: "toolbar" },
    ...bench.controls,
    h("span", { className: "gap" }),
    button("Start again", startAgain),
    folderMenu(name, exercises),
  );
  const editor = h("section", { className: "program", ariaLabel: "Editor" }, toolbar, bench.editor.view.dom);
  if (!signal.aborted) {
    store.set("course", name);
    store.set(`exercise:${name}`, exercise.id);
    history.replaceState(null, "", link("course", name, exercise.id));
    document.title = `${exercise.title} · relish`;
    showProgress();
    catchUp();
  }
  return h("div", { className: "course" }, lesson, editor, bench.output);
};
