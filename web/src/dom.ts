// Small helpers for the page. Strings become text nodes, never markup.

export type Child = Node | string | null | false | undefined;
type Tags = HTMLElementTagNameMap;

export function h<K extends keyof Tags>(tag: K, properties: Partial<Tags[K]> = {}, ...children: Child[]): Tags[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function button(
  label: string,
  action: () => unknown,
  properties: Partial<HTMLButtonElement> = {},
): HTMLButtonElement {
  return h("button", { type: "button", onclick: () => guarded(action), ...properties }, label);
}

export function find(selector: string): HTMLElement {
  return document.querySelector(selector) as HTMLElement;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Does what the user asked for, or says why not. */
export async function guarded(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    await choose("That did not work", h("pre", {}, messageOf(error)), ["Close"]);
  }
}

let toastTimer: number | undefined;

export function toast(text: string): void {
  find("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => find("#toast").replaceChildren(), 5_000);
}

/** Asks in a dialog. Escape gives "". */
export function choose(title: string, body: Child, choices: string[]): Promise<string> {
  const buttons = choices.map((value) => h("button", { value }, value));
  const form = h("form", { method: "dialog" }, h("h2", {}, title), body, h("p", { className: "row" }, ...buttons));
  const dialog = document.body.appendChild(h("dialog", { ariaLabel: title }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = (): void => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

export function download(name: string, content: string | Uint8Array): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A button that asks for files. */
export function picker(
  label: string,
  take: (files: File[]) => unknown,
  properties: Partial<HTMLInputElement> = {},
): HTMLElement {
  const input = h("input", { type: "file", multiple: true, hidden: true, ...properties });
  input.onchange = (): void => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length) guarded(() => take(files));
  };
  return h(
    "span",
    { className: "picker" },
    button(label, () => input.click()),
    input,
  );
}

/** A button that opens a list of others. */
export function menu(label: string, ...items: Child[]): HTMLElement {
  const list = h("div", { onclick: () => details.removeAttribute("open") }, ...items);
  const details = h("details", { className: "menu" }, h("summary", {}, label), list);
  details.addEventListener("focusout", ({ relatedTarget }) => {
    if (!details.matches(":hover") && !details.contains(relatedTarget as Node)) details.open = false;
  });
  details.onkeydown = ({ key }): void => {
    if (key === "Escape") details.open = false;
  };
  return details;
}

/** The address of a page of the site. */
export const link = (...parts: string[]): string => `#/${parts.map(encodeURIComponent).join("/")}`;

/** A page. It stops all that it does when `signal` is aborted. */
export type Page = (route: string[], signal: AbortSignal) => Promise<HTMLElement>;
