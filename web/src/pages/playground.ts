// The playground. An example or a link is only looked at: the first change makes a new program of it, so nothing that
// the reader has written is ever replaced.

import { button, choose, download, guarded, h, link, menu, type Page, picker, toast } from "../dom.ts";
import { checker } from "../engine/engine.ts";
import { local } from "../engine/local.ts";
import type { Files } from "../engine/protocol.ts";
import { exampleFiles, examples } from "../examples.ts";
import { addDataFile, bytesOf, dataFiles, readDataFiles, removeDataFile } from "../storage/data.ts";
import { sharedProgram, shareLink } from "../storage/share.ts";
import { store } from "../storage/store.ts";
import { Workbench } from "../workbench/workbench.ts";

const FOLDER = "programs/";
const WELCOME = "welcome.rel";

interface Program {
  kind: string;
  name: string;
  text: string;
}

function open([kind, name = ""]: string[]): Program {
  if (kind === "shared") return { kind, name: "shared.rel", text: sharedProgram(name) };
  if (kind === "mine" || kind === "example") {
    const text = kind === "mine" ? store.get(FOLDER + name) : examples.get(name);
    if (text === undefined) throw new Error(`There is no program ${name} in this browser. To pass one on, use Share.`);
    return { kind, name, text };
  }
  const last = store.get("program") ?? "";
  return open(store.get(FOLDER + last) === undefined ? ["example", WELCOME] : ["mine", last]);
}

/** Keeps a new program, under a name like `wanted` that nothing has. */
function create(wanted: string, text: string): string {
  let name = wanted;
  for (let n = 2; store.get(FOLDER + name) !== undefined; n++) name = wanted.replace(/(\.rel)?$/, `-${n}.rel`);
  store.set(FOLDER + name, text);
  return name;
}

let isWarm = false;

/** A browser optimises only the code that it has seen run, and does so for all workers at once. */
function warmUp(): void {
  const paths = Array(6).fill(["quines.rel", "synthesis.rel", "sorting.rel"]).flat();
  // If it fails, searches are only slower at first.
  if (!isWarm) checker.ask("script", { paths, options: {} }, examples).catch(() => {});
  isWarm = true;
}

const go = (...route: string[]): void => location.assign(link("play", ...route));

async function share(text: string): Promise<void> {
  const address = new URL(shareLink(text), location.href).href;
  const field = h("input", { readOnly: true, value: address, ariaLabel: "Link", onfocus: () => field.select() });
  const copied = await navigator.clipboard?.writeText(address).then(
    () => true,
    () => false,
  );
  const note = `${copied ? "The link is copied. " : ""}It holds the program itself, but not the files that it imports.`;
  await choose("Share this program", h("div", {}, field, h("p", {}, note)), ["Close"]);
}

export const playground: Page = async (route, signal) => {
  const program = open(route);
  await readDataFiles();
  const files = (): Files =>
    new Map<string, string | Uint8Array>([...exampleFiles, ...store.under(FOLDER), ...dataFiles]);
  const chooser = h("select", { ariaLabel: "Open a program", onchange: () => location.assign(chooser.value) });
  const shelf = h("div", { className: "files", role: "group", ariaLabel: "Data files" });

  function describe(): void {
    const option = (kind: string) => (name: string) =>
      h("option", { value: link("play", kind, name), selected: kind === program.kind && name === program.name }, name);
    const mine = [...store.under(FOLDER).keys()];
    chooser.replaceChildren(
      program.kind === "shared" ? h("option", { value: location.hash }, "a shared program") : "",
      mine.length ? h("optgroup", { label: "Your programs" }, ...mine.map(option("mine"))) : "",
      h(
        "optgroup",
        { label: "Examples" },
        ...[...examples.keys()].filter((name) => name.endsWith(".rel")).map(option("example")),
      ),
    );
    const chip = (name: string): HTMLElement => {
      const remove = (): Promise<void> => removeDataFile(name).finally(describe);
      return h("span", {}, h("code", {}, name), button("×", remove, { ariaLabel: `Remove ${name}` }));
    };
    shelf.replaceChildren(...[...dataFiles.keys()].map(chip));
    document.title = `${program.name} · relish`;
    if (program.kind === "mine") {
      store.set("program", program.name);
      history.replaceState(null, "", link("play", "mine", program.name));
    }
    bench.editor.checkAgain();
  }

  function save(text: string): void {
    if (program.kind === "mine") store.set(FOLDER + program.name, text);
    else {
      Object.assign(program, { kind: "mine", name: create(`my-${program.name}`, text) });
      describe();
    }
  }

  async function take(dropped: File[]): Promise<void> {
    let opened: string | undefined;
    for (const file of dropped) {
      const [name, bytes] = [file.name.normalize(), await bytesOf(file)];
      if (name.endsWith(".rel")) opened = create(name, local("decode", { path: name }, bytes));
      else {
        const isKept = await addDataFile(name, bytes);
        toast(
          isKept
            ? `Read it with: import ${JSON.stringify(name)} as rows`
            : `${name} can be imported, but this browser will not keep it.`,
        );
      }
    }
    if (opened) go("mine", opened);
    else describe();
  }

  async function rename(): Promise<void> {
    const field = h("input", { value: program.name, ariaLabel: "Name", required: true, pattern: "[^\\/\\\\]+" });
    if ((await choose("Rename", field, ["Rename"])) === "" || (field.value === program.name && program.kind === "mine"))
      return;
    const name = create(field.value.replace(/(\.rel)?$/, ".rel"), bench.editor.text);
    if (program.kind === "mine" && !store.trouble) store.set(FOLDER + program.name, null);
    go("mine", name);
  }

  async function remove(): Promise<void> {
    if (program.kind !== "mine") return toast("This is not one of your programs.");
    if (
      (await choose(`Delete ${program.name}?`, "It cannot be brought back.", ["Keep it", "Delete it"])) !== "Delete it"
    )
      return;
    store.set(FOLDER + program.name, null);
    go("example", WELCOME);
  }

  const bench = new Workbench({ path: "main.rel", text: program.text, files, onChange: save, runLabel: "Run", signal });
  store.watch(async (key) => {
    const text = program.kind === "mine" && key === FOLDER + program.name ? store.get(key) : undefined;
    if (text !== undefined) bench.editor.replace(text, true);
    if (key === "data") await readDataFiles().then(describe);
  }, signal);

  const actions = menu(
    "File",
    button("New program", () => go("mine", create("program.rel", ""))),
    picker("Add a program or a data file…", take),
    button("Rename…", rename),
    button("Download", () => download(program.name, bench.editor.text)),
    button("Delete…", remove),
  );
  const toolbar = h(
    "div",
    { className: "toolbar" },
    ...bench.controls,
    chooser,
    actions,
    button("Share", () => share(bench.editor.text)),
  );
  const editor = h("section", { className: "program", ariaLabel: "Editor" }, toolbar, bench.editor.view.dom, shelf);
  const page = h(
    "div",
    { className: "playground" },
    h("h1", { className: "unseen" }, "Playground"),
    editor,
    bench.output,
  );
  const onDrop = (event: DragEvent): void => {
    const dropped = [...(event.dataTransfer?.files ?? [])];
    if (!dropped.length) return;
    // The editor would paste the file's text.
    event.preventDefault();
    event.stopPropagation();
    guarded(() => take(dropped));
  };
  page.addEventListener("drop", onDrop, { capture: true });
  if (signal.aborted) return page;
  describe();
  if (program.kind === "example") bench.run();
  warmUp();
  return page;
};
