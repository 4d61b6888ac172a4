// The pages of `docs/`. Those are the project's own text, and so are the only markup that is ever put in the page.

import { Marked } from "marked";
import readme from "../../../README.md?raw";
import { h, link, type Page } from "../dom.ts";
import { examples } from "../examples.ts";
import { makeRunnable } from "./runnable.ts";

const found = import.meta.glob<string>("../../../docs/*.md", { query: "?raw", import: "default", eager: true });
const pages = new Map(Object.entries(found).map(([path, text]) => [path.replace(/^.*\/|\.md$/g, ""), text]));

/** In the order of the README's list. */
const contents = new Map(
  [...readme.slice(readme.indexOf("## Documentation")).matchAll(/\[([^\]]+)\]\(docs\/([\w-]+)\.md\)/g)].map(
    ([, title, name]) => [name, title.replaceAll("`", "")],
  ),
);

const markdown = new Marked({
  renderer: {
    code: ({ text, lang = "" }) => {
      const block = h("pre", { tabIndex: 0 }, text);
      block.dataset.tags = lang;
      return block.outerHTML;
    },
    html: ({ text }) => (text.startsWith("<!--") ? "" : h("span", {}, text).outerHTML),
  },
});

const anchorOf = (heading: Element): string =>
  (heading.textContent ?? "")
    .toLowerCase()
    .replaceAll(" ", "-")
    .replace(/[^\p{L}\p{N}_-]/gu, "");

/** Where a link of the repository leads on the site, if anywhere. */
function onSite(href: string, page: string): string | undefined {
  if (href.includes("://")) return href;
  const [file, ...anchor] = href.split("#");
  const [name, example] = [file.replace(/\.md$/, "") || page, file.replace("../examples/", "")];
  if (pages.has(name)) return link("manual", name, ...anchor);
  return examples.has(example) && example.endsWith(".rel") ? link("play", "example", example) : undefined;
}

export const manual: Page = async ([name = "tutorial", anchor], signal) => {
  const text = pages.get(name);
  if (text === undefined) throw new Error(`The manual has no page ${name}.`);
  const article = h("article", { className: "prose", innerHTML: markdown.parse(text, { async: false }) });
  for (const each of article.querySelectorAll("a")) {
    const href = onSite(each.getAttribute("href") ?? "", name);
    if (href) each.href = href;
    else each.replaceWith(...each.childNodes);
  }
  for (const table of article.querySelectorAll("table")) table.tabIndex = 0;
  makeRunnable(article, signal);
  document.title = `${article.querySelector("h1")?.textContent} · relish`;
  const target = [...article.querySelectorAll("h1, h2, h3, h4")].find((heading) => anchorOf(heading) === anchor);
  requestAnimationFrame(() => target?.scrollIntoView());

  const entries = [...contents].map(([each, title]) =>
    h("a", { href: link("manual", each), ariaCurrent: each === name ? "page" : null }, title),
  );
  const list = h("details", { open: matchMedia("(width >= 800px)").matches }, h("summary", {}, "Contents"), ...entries);
  return h(
    "div",
    { className: "manual" },
    h("nav", { ariaLabel: "Manual" }, list),
    h("div", { className: "reading" }, article),
  );
};
