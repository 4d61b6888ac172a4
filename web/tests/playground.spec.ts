import { expect } from "@playwright/test";
import {
  ask,
  editor,
  enter,
  idle,
  lastBlock,
  MARKUP,
  playground,
  press,
  prompt,
  run,
  test,
  transcript,
  write,
} from "./site.ts";

test.beforeEach(({ page }) => playground(page));

test("it opens on an example that has run, with a menu of the others", async ({ page }) => {
  await expect(transcript(page)).toContainText("xs = [1], ys = [2, 3]");
  await page.getByLabel("Open a program").selectOption("dependencies.rel");
  await expect(editor(page)).toContainText("dependencies.csv");
  await idle(page);
  await expect(transcript(page)).toContainText("no more");
  await expect(transcript(page).locator(".error")).toHaveCount(0);
});

test("the editor colours, matches brackets, completes, describes and warns", async ({ page }) => {
  await write(page, '-- Twice over 😀.\nlet double n = (2 * n)\nexists x. ("😀", double x) == ("😀", [4])');
  await expect(editor(page).locator(".token-Keyword")).toHaveText(["let", "exists"]);
  await expect(editor(page).locator(".matching-bracket")).toHaveText(["(", ")"]);
  await expect(editor(page).locator(".cm-lintRange-warning").first()).toBeVisible();
  expect((await editor(page).locator(".cm-lintRange-warning").allTextContents()).join("")).toBe(
    '("😀", double x) == ("😀", [4])',
  );
  await page.keyboard.type("\ndou");
  await expect(page.getByRole("option", { name: "double" })).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(editor(page).locator(".cm-line").last()).toHaveText("double");
  await editor(page)
    .locator(".cm-line")
    .last()
    .hover({ position: { x: 25, y: 10 } });
  await expect(page.locator(".hover")).toContainText("Twice over");
  await write(page, "let f = doubel");
  await expect(editor(page).locator(".cm-lintRange-error")).toHaveText("doubel");
});

test("the prompt knows the editor's definitions, takes several lines, and has history", async ({ page }) => {
  await write(page, "let triple n = 3 * n");
  await expect(await ask(page, "exists n. triple n == 21")).toContainText("n = 7");
  await enter(page, "let nine =");
  await expect(await ask(page, "triple 3")).toContainText("defined nine");
  await page.reload();
  await prompt(page).press("ArrowUp");
  await expect(prompt(page)).toContainText("let nine =");
  await prompt(page).press("Control+Home");
  await prompt(page).press("ArrowUp");
  await expect(prompt(page)).toHaveText("exists n. triple n == 21");
});

test("each query gives ten answers, and ten more", async ({ page }) => {
  await run(page, "grab 10 (exists n. n > 0)\nexists n. between 1 12 n");
  const [first, second] = [0, 1].map((at) => transcript(page).locator(".block").nth(at));
  const answers = async (block: typeof first) =>
    (await block.locator(".answers").allTextContents()).join("\n").split("\n");
  expect(await answers(first)).toHaveLength(10);
  await first.getByRole("button", { name: "More" }).click();
  await expect.poll(async () => new Set(await answers(first)).size).toBe(20);
  await idle(page);
  await second.getByRole("button", { name: "More" }).click();
  await expect(second.locator(".closing")).toHaveText("-- 12 answers, no more");
  await expect(second.getByRole("button", { name: "More" })).toHaveCount(0);
});

test("answers stream, and Stop keeps the definitions", async ({ page }) => {
  await run(page, "letrec spin n = if n < 0 then true else spin (n + 1)");
  await ask(page, "let kept = 42");
  await enter(page, "exists x. either x == Early | spin 0 end");
  await expect(lastBlock(page)).toContainText("x = Early");
  await press(page, "Stop");
  await expect(lastBlock(page)).toContainText(/-- stopped.*interrupted/);
  await idle(page);
  await expect((await ask(page, "(kept, spin (-1))")).locator(".answers")).toHaveText("(42, true)");
});

test("a flood of answers leaves the page in use", async ({ page }) => {
  await enter(page, "grab 1000000000 (exists n. n > 0)");
  await expect(lastBlock(page)).toContainText("too many to show");
  await page.keyboard.press("Escape");
  await idle(page);
  await expect(await ask(page, "join [1] [2]")).toContainText("[1, 2]");
});

test("a worker that cannot answer Stop is replaced, with its definitions", async ({ page }) => {
  await ask(page, "let kept = 42");
  for (const worker of page.workers()) await worker.evaluate("XMLHttpRequest.prototype.send = () => { for (;;); }");
  await enter(page, "letrec spin n = spin n in spin 0");
  await press(page, "Stop");
  await expect(lastBlock(page)).toContainText("-- stopped: interrupted");
  await expect((await ask(page, "join [kept] []")).locator(".answers")).toHaveText("[42]");
});

test("an endless recursion ends with the usual message", async ({ page }) => {
  await run(page, "letrec fact n = if n == 0 then 1 else n * fact (n - 1)\nfact (-1)");
  await expect(transcript(page)).toContainText("reached the memory limit of 512 MiB");
  await expect(await ask(page, "fact 5")).toContainText("120");
});

test("length is not depth, and deep nesting gets the usual message", async ({ page }) => {
  const many = (piece: string, count = 20_000) => piece.repeat(count);
  const nested = (depth: number) => `${many("match S(", depth / 2)}1${many(") with _ -> 7 end", depth / 2)}`;
  await run(
    page,
    [
      `length [${many("1, ")}1]`,
      `${many("1 + ")}1`,
      `length (${many("1 :: ")}[])`,
      `${many("if false then 0 else ", 5_000)}2`,
      nested(100),
    ].join("\n"),
  );
  await expect(transcript(page).locator(".answers")).toHaveText(["20001", "20001", "20000", "2", "7"]);
  await run(page, nested(102));
  await expect(transcript(page)).toContainText("nested more than 100 levels deep");
});

test("a browser that has no new stacks says so, and goes on", async ({ page }) => {
  await page.context().route("**/worker-*.js", async (route) => {
    await route.fulfill({
      contentType: "text/javascript",
      body: `delete WebAssembly.promising;${await (await route.fetch()).text()}`,
    });
  });
  await page.evaluate(async () => (await navigator.serviceWorker.ready).unregister());
  await page.goto("about:blank");
  await playground(page);
  await run(page, `${"1 + ".repeat(50_000)}1`);
  await expect(transcript(page)).toContainText("too long for this browser's stack");
  await run(page, "1 + 1");
  await expect(transcript(page).locator(".answers")).toHaveText("2");
});

test("an error leads to its line", async ({ page }) => {
  await run(page, "let a = 1\nlet b = revrese [a]");
  await expect(transcript(page)).toContainText("did you mean `reverse`?");
  await press(page, "line 2");
  await page.keyboard.type("X");
  await expect(editor(page)).toContainText("let b = Xrevrese");
});

test("a dropped data file can be imported, after a reload too, and all stays text", async ({ page }) => {
  const name = `${MARKUP}.csv`;
  await editor(page).evaluate(
    (target, [name, cell]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([`\uFEFFitem,count\r\n${cell},3\r\n`], name));
      target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, MARKUP],
  );
  await expect(page.getByRole("group", { name: "Data files" })).toContainText(name);
  await write(page, `import "${name}" as rows (item : String) (count : Int)\nrows`);
  await page.reload();
  await press(page, "Run");
  await expect(transcript(page).locator(".answers")).toHaveText(`[("${MARKUP}", 3)]`);
  await idle(page);
  await press(page, "Tree");
  await expect(page.getByRole("dialog")).toContainText(MARKUP);
  await expect(page.locator("[onerror]")).toHaveCount(0);
});

test("a link holds the program, and never replaces the reader's own", async ({ page, context }) => {
  await write(page, `"shared é 😀 ${MARKUP}"`);
  await press(page, "Share");
  const address = await page.getByLabel("Link").inputValue();
  await press(page, "Close");
  await write(page, '"my own"');
  const reader = await context.newPage();
  await reader.goto(address);
  await expect(editor(reader)).toHaveText(`"shared é 😀 ${MARKUP}"`);
  await write(reader, '"changed"');
  await reader.getByLabel("Open a program").selectOption("my-welcome.rel");
  await expect(editor(reader)).toHaveText('"my own"');
  await reader.goto(address);
  await expect(editor(reader)).toContainText("shared");
  await write(reader, '"changed again"');
  await reader.getByLabel("Open a program").selectOption("my-shared.rel");
  await expect(editor(reader)).toHaveText('"changed"');
  await reader.goto(address.slice(0, -9));
  await expect(reader.getByRole("main")).toContainText("damaged or cut short");
});
