// The frame round every page, and the way from an address to its page.

import "./style.css";
import { button, find, h, messageOf, type Page } from "./dom.ts";
import { exportEverything } from "./storage/archive.ts";
import { store } from "./storage/store.ts";

const PAGES: Record<string, () => Promise<Page>> = {
  play: async () => (await import("./pages/playground.ts")).playground,
  course: async () => (await import("./pages/course.ts")).course,
  manual: async () => (await import("./pages/manual.ts")).manual,
};

let visit = new AbortController();

async function route(): Promise<void> {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [, first = "", ...rest] = location.hash.split("/");
  const name = Object.hasOwn(PAGES, first) ? first : "play";
  for (const tab of document.querySelectorAll<HTMLAnchorElement>("#top nav a")) {
    tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
  }
  let content: HTMLElement;
  try {
    content = await (await PAGES[name]())(rest.map(decodeURIComponent), signal);
  } catch (error) {
    const back = h("a", { href: `#/${name}` }, "Go on without it");
    content = h(
      "div",
      { className: "waiting" },
      h("h1", {}, "This page cannot be opened"),
      h("pre", {}, messageOf(error)),
      back,
    );
  }
  if (!signal.aborted) find("main").replaceChildren(content);
}

function showTrouble(): void {
  const rescue = button("Download my work", exportEverything);
  find("#alerts").replaceChildren(store.trouble ? h("p", {}, store.trouble, " ", rescue) : "");
}

function applyTheme(): void {
  document.documentElement.style.colorScheme = store.get("theme") ?? "";
}

find("#theme").onclick = (): void => {
  const theme = store.get("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  store.set("theme", theme === "dark" ? "light" : "dark");
  applyTheme();
};
addEventListener("hashchange", route);
addEventListener("beforeunload", (event) => store.hasUnsavedWork && event.preventDefault());
// A file that is dropped beside its target would replace the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}
store.onTrouble = showTrouble;
showTrouble();
applyTheme();
route().then(() => {
  // Without it the site still works, but only with a network.
  if (import.meta.env.PROD) navigator.serviceWorker?.register("./offline.js").catch(() => {});
});
