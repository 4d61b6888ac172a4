// The reader's texts, kept in the browser at every change.
//
// Each has a key of its own, so two tabs never write over each other's files. What cannot be written stays in memory.
// docs/browser.md states the format.

const PREFIX = "relish:";
const FORMAT = 1;

const REFUSED = "This browser refuses to keep anything, so your work will be gone when the tab closes.";
const FULL = "This browser's storage is full, so your latest work will be gone when the tab closes.";
const NEWER =
  "Your work was saved by a newer relish. It is left as it is, and changes are not saved. Close this site's tabs and open it again.";

class Store {
  onTrouble: () => void = () => {};
  #storage: Storage | undefined;
  /** Null stands for a removal. */
  #unsaved = new Map<string, string | null>();
  #lastingTrouble = "";

  constructor() {
    try {
      this.#storage = localStorage;
      if (Number(localStorage.getItem(`${PREFIX}format`)) > FORMAT) this.#lastingTrouble = NEWER;
      else this.set("format", String(FORMAT));
    } catch {
      this.#lastingTrouble = REFUSED;
    }
  }

  /** Why work is not being saved, or "". */
  get trouble(): string {
    return this.#lastingTrouble || (this.#unsaved.size ? FULL : "");
  }

  get hasUnsavedWork(): boolean {
    return [...this.#unsaved.keys()].some((key) => key.includes("/"));
  }

  get(key: string): string | undefined {
    return (this.#unsaved.has(key) ? this.#unsaved.get(key) : this.#storage?.getItem(PREFIX + key)) ?? undefined;
  }

  /** The texts whose keys start with `folder`, by the rest of their keys. */
  under(folder: string): Map<string, string> {
    const saved = Object.keys(this.#storage ?? {}).filter((key) => key.startsWith(PREFIX));
    const keys = [...saved.map((key) => key.slice(PREFIX.length)), ...this.#unsaved.keys()].sort();
    const texts = new Map<string, string>();
    for (const key of keys) {
      const text = key.startsWith(folder) ? this.get(key) : undefined;
      if (text !== undefined) texts.set(key.slice(folder.length), text);
    }
    return texts;
  }

  set(key: string, text: string | null): void {
    const before = this.trouble;
    this.#unsaved.set(key, text);
    // Removals go first, since they make room.
    const waiting = [...this.#unsaved].sort(([, a], [, b]) => Number(a !== null) - Number(b !== null));
    for (const [each, value] of this.#lastingTrouble ? [] : waiting) {
      try {
        if (value === null) this.#storage?.removeItem(PREFIX + each);
        else this.#storage?.setItem(PREFIX + each, value);
        this.#unsaved.delete(each);
      } catch {
        // It stays unsaved, and is tried again at the next change.
      }
    }
    if (this.trouble !== before) this.onTrouble();
  }

  /** Tells of each change that another tab makes. */
  watch(listener: (key: string) => void, signal: AbortSignal): void {
    addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && listener(key.slice(PREFIX.length)), { signal });
  }
}

export const store = new Store();
