// The search tree, over the whole window.

import "../../../src/explain/tree/viewer.css";
import { type Tree, Viewer } from "../../../src/explain/tree/viewer.js";
import { button, h } from "../dom.ts";

export function showTree(tree: Tree, signal: AbortSignal): void {
  const host = h("div");
  const dialog = document.body.appendChild(h("dialog", { className: "tree", ariaLabel: "Search tree" }, host));
  dialog.onclose = (): void => dialog.remove();
  signal.addEventListener("abort", () => dialog.close());
  dialog.showModal();
  new Viewer(host, [tree]).show(Infinity);
  host.querySelector("header")?.append(button("Close", () => dialog.close(), { title: "Close (Escape)" }));
}
