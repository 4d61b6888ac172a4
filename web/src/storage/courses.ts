// Learners' folders in the store. Each is laid out as `relish learn` has it, less the starters that are untouched.

import { choose, h } from "../dom.ts";
import { checker } from "../engine/engine.ts";
import { local } from "../engine/local.ts";
import type { Exercise, Files } from "../engine/protocol.ts";
import { downloadZip, readFolder } from "./archive.ts";
import { store } from "./store.ts";

export const BUILT_IN = "lessons";
const COPY = ".course";

export const keyOf = (course: string, path: string): string => `courses/${course}/${path}`;
export const filesOf = (course: string): Map<string, string> => store.under(keyOf(course, ""));
const copyIn = (course: string): string | null => (course === BUILT_IN ? null : COPY);

export function courseNames(): string[] {
  return [...new Set([BUILT_IN, ...[...store.under("courses/").keys()].map((key) => key.split("/")[0])])];
}

export async function exercisesOf(course: string): Promise<Exercise[]> {
  await followRenumbering(course);
  return checker.ask("exercises", { course: copyIn(course) }, filesOf(course));
}

/** Why an attempt fails, or null. */
export function judge(course: string, id: string, text: string): Promise<string | null> {
  const path = `${id}.rel`;
  return checker.ask("judge", { course: copyIn(course), id, path }, filesOf(course).set(path, text));
}

export function exportFolder(course: string, exercises: Exercise[]): void {
  const files = new Map([...exercises.map(({ id, starter }) => [`${id}.rel`, starter] as const), ...filesOf(course)]);
  downloadZip(
    `${course}.zip`,
    [...files].map(([path, text]) => [`${course}/${path}`, text]),
  );
}

const within = (folder: string, files: Files): Files =>
  new Map([...files].map(([path, bytes]) => [`${folder}/${path}`, bytes]));

/** Keeps a teacher's `.rel` files as a course, and gives its name. Drafts at an earlier version of it stay. */
async function keepCourse(wanted: string, sources: [string, Uint8Array][]): Promise<string | undefined> {
  await checker.ask("exercises", { course: wanted }, within(wanted, new Map(sources)));
  const texts = new Map(sources.map(([path, bytes]) => [path, local("decode", { path }, bytes)]));
  let name = wanted === BUILT_IN ? `${wanted}-2` : wanted;
  const old = store.under(keyOf(name, `${COPY}/`));
  if (old.size && (old.size !== texts.size || [...old].some(([path, text]) => texts.get(path) !== text))) {
    const body = `You have another version of the course ${name}. Your answers are kept either way.`;
    const choice = await choose("Update the course?", body, ["Update it", "Keep both"]);
    if (!choice) return undefined;
    for (let n = 2; choice === "Keep both" && courseNames().includes(name); n++) name = `${wanted}-${n}`;
  }
  for (const path of store.under(keyOf(name, `${COPY}/`)).keys()) store.set(keyOf(name, `${COPY}/${path}`), null);
  for (const [path, text] of texts) store.set(keyOf(name, `${COPY}/${path}`), text);
  return name;
}

async function followRenumbering(course: string): Promise<void> {
  // A folder with no drafts is refused, and has nothing to move.
  const attempts = await checker.ask("attempts", { folder: course }, within(course, filesOf(course))).catch(() => []);
  for (const { id, path, text } of attempts.filter(({ id, path }) => path !== `${course}/${id}.rel`)) {
    store.set(keyOf(course, `${id}.rel`), text);
    store.set(`courses/${path}`, null);
  }
}

const directlyIn = (folder: string, files: Map<string, Uint8Array>): [string, Uint8Array][] =>
  [...files]
    .filter(([path]) => path.startsWith(folder) && /^[^/]*\.rel$/.test(path.slice(folder.length)))
    .map(([path, bytes]) => [path.slice(folder.length), bytes]);

export async function loadCourse(chosen: File[]): Promise<string | undefined> {
  const { name, files } = await readFolder(chosen);
  const copy = directlyIn(`${COPY}/`, files);
  return keepCourse(name, copy.length ? copy : directlyIn("", files));
}

/** Takes in a learner's folder. Nothing that the reader has written is replaced unasked. */
export async function importFolder(chosen: File[]): Promise<{ course: string; taken: number } | undefined> {
  const { name, files } = await readFolder(chosen);
  const attempts = await checker.ask("attempts", { folder: name }, within(name, files));
  const incoming = new Map(attempts.filter((each) => !each.isStarter).map(({ id, text }) => [`${id}.rel`, text]));
  // What else is there may be imported by the answers.
  for (const [path, bytes] of files) {
    const isOther = !path.startsWith(`${COPY}/`) && !attempts.some((each) => each.path === `${name}/${path}`);
    if (isOther && /\.(rel|csv|tsv|json|txt)$/i.test(path)) incoming.set(path, local("decode", { path }, bytes));
  }
  const copy = directlyIn(`${COPY}/`, files);
  const course = copy.length ? await keepCourse(name, copy) : BUILT_IN;
  if (course === undefined) return undefined;
  const mine = filesOf(course);
  const clashes = [...incoming].filter(([path, text]) => (mine.get(path) ?? text) !== text).map(([path]) => path);
  if (clashes.length) {
    const body = h("p", {}, `You have other text here for ${clashes.join(", ")}.`);
    const choice = await choose("Replace your drafts?", body, ["Keep mine", "Replace them"]);
    if (!choice) return undefined;
    for (const path of choice === "Keep mine" ? clashes : []) incoming.delete(path);
  }
  for (const [path, text] of incoming) store.set(keyOf(course, path), text);
  return { course, taken: incoming.size };
}
