import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { downloadedZip, editor, MARKUP, pick, press, test, write, zip } from "./site.ts";

const JOIN = "letrec join xs ys = match xs with | [] -> ys | x :: rest -> x :: join rest ys end";
const TEACHERS = `-- Doubling ${MARKUP}\r\n--\r\n-- Write \`double\`. ${MARKUP}\r\n\r\n--# starter\r\nlet double n = error Todo\r\n--# solution\r\nlet double n = 2 * n\r\n--# checks\r\nspec double (n : Int)\r\n`;

const verdict = (page: Page) => page.locator(".verdict");
const open = (page: Page) => page.goto("./#/course/lessons/13-backwards");

async function answer(page: Page, text: string) {
  await write(page, text);
  await press(page, "Run and check");
}

async function exported(page: Page) {
  await page.getByText("Folder", { exact: true }).click();
  return downloadedZip(page, "Export my answers as a zip");
}

test("an exercise has its task, hint, solution and checker", async ({ page }) => {
  await open(page);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Running backwards");
  await page.getByText("Hint", { exact: true }).click();
  await expect(page.getByText("the result starts with")).toBeVisible();
  await page.getByText("Solution", { exact: true }).click();
  await expect(page.getByText("x :: join rest ys")).toBeVisible();
  await answer(page, JOIN.replace("x :: join rest ys", "join rest (x :: ys)"));
  await expect(verdict(page)).toContainText(/Not yet.*expected/s);
  await editor(page).press("Control+a");
  await page.keyboard.insertText("let join xs ys =\n  revrese xs");
  await expect(editor(page).locator(".cm-lintRange-error")).toHaveText("revrese");
  await answer(page, JOIN);
  await page.getByRole("link", { name: /^Next/ }).click();
  await expect(page).toHaveURL(/lessons\/14-/);
  await expect(page.getByText(/^1 of \d+ passed/)).toBeVisible();
});

test("drafts and progress survive a reload, a second tab and a crash", async ({ page, context }) => {
  await open(page);
  await write(page, JOIN);
  await page.reload();
  await expect(page.getByRole("option", { name: "✓ 13." })).toHaveCount(1);
  const second = await context.newPage();
  await open(second);
  await write(second, `${JOIN} -- from the second`);
  await expect(editor(page)).toContainText("from the second");
  await press(second, "Next exercise");
  await expect(second).toHaveURL(/14-/);
  await write(second, "-- another exercise");
  await write(page, `${JOIN} -- just before the crash`);
  await expect
    .poll(() => second.evaluate(() => localStorage["relish:courses/lessons/13-backwards.rel"]))
    .toContain("crash");
  const inspector = await context.newCDPSession(page);
  await Promise.all([page.waitForEvent("crash"), void inspector.send("Page.crash").catch(() => {})]);
  const third = await context.newPage();
  await open(third);
  await expect(editor(third)).toContainText("just before the crash");
  await press(third, "Next exercise");
  await expect(editor(third)).toHaveText("-- another exercise");
});

test("what was stored in format 1 opens", async ({ page }) => {
  await page.addInitScript((join) => {
    Object.assign(localStorage, {
      "relish:format": "1",
      "relish:courses/lessons/13-backwards.rel": join,
      "relish:programs/old.rel": "6 * 7",
    });
  }, JOIN);
  await page.goto("./#/course");
  await expect(page.getByText(/^1 of \d+ passed/)).toBeVisible();
  await page.goto("./#/play/mine/old.rel");
  await expect(editor(page)).toHaveText("6 * 7");
});

test("a draft follows its exercise to a new number", async ({ page }) => {
  await page.addInitScript(
    (join) => localStorage.length || localStorage.setItem("relish:courses/lessons/99-backwards.rel", join),
    JOIN,
  );
  await open(page);
  await expect(editor(page)).toHaveText(JOIN);
});

test("a folder goes out and comes in as `relish learn` has it", async ({ page }) => {
  await open(page);
  await write(page, JOIN);
  const files = await exported(page);
  const opening = readFileSync("../course/13-backwards.rel", "utf8").split("--# starter")[0];
  expect(files["lessons/13-backwards.rel"]).toBe(opening + JOIN);
  expect(Object.keys(files).length).toBeGreaterThan(50);

  await write(page, "-- newer work");
  const saved = { "Ann/work/7-backwards.rel": `\uFEFF${JOIN}\r\n`, "__MACOSX/Ann/work/._7-backwards.rel": "\0" };
  for (const [choice, text] of [
    ["Keep mine", "-- newer work"],
    ["Replace them", JOIN],
  ]) {
    await pick(page, "Folder", "Import answers…", "work.zip", zip(saved));
    await press(page, choice);
    await expect(editor(page)).toHaveText(text);
  }
  await expect(page.getByText(/^1 of \d+ passed/)).toBeVisible();
  await pick(page, "Folder", "Import answers…", "work.zip", Buffer.from("not a zip"));
  await expect(page.getByRole("dialog")).toContainText("cannot be read as a zip");
});

test("a teacher's course loads, and travels with its answers", async ({ page, browser, baseURL }) => {
  await open(page);
  await pick(page, "Folder", "Load a teacher's course…", "bad.zip", zip({ "1-a.rel": "--# startr\n" }));
  await expect(page.getByRole("dialog")).toContainText("did you mean `starter`?");
  await press(page, "Close");
  await pick(page, "Folder", "Load a teacher's course…", "week1.zip", zip({ "1-double.rel": TEACHERS }));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(`Doubling ${MARKUP}`);
  await expect(page.locator("[onerror]")).toHaveCount(0);
  await answer(page, "let double n = n + n");
  await expect(verdict(page)).toContainText("Passed");
  const files = await exported(page);
  expect(Object.keys(files).sort()).toEqual(["week1/.course/1-double.rel", "week1/1-double.rel"]);

  const elsewhere = await browser.newPage({ baseURL });
  await open(elsewhere);
  await pick(elsewhere, "Folder", "Import answers…", "mine.zip", zip(files));
  await expect(elsewhere.getByText("1 of 1 passed")).toBeVisible();
  await elsewhere.close();
});

const TROUBLES = {
  "storage is full": () => {
    for (let size = 1 << 23, n = 0; size >= 1; ) {
      try {
        localStorage.setItem(`other${n++}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  },
  "refuses to keep": () => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("", "SecurityError");
      },
    });
  },
  "saved by a newer relish": () => localStorage.setItem("relish:format", "2"),
};

for (const [said, arrange] of Object.entries(TROUBLES)) {
  test(`before anything is lost, it says "${said}"`, async ({ page }) => {
    await page.addInitScript(arrange);
    await open(page);
    await expect(page.getByRole("alert")).toContainText(said);
    await answer(page, JOIN);
    await expect(verdict(page)).toContainText("Passed");
    expect((await downloadedZip(page, "Download my work"))["courses/lessons/13-backwards.rel"]).toContain(JOIN);
  });
}
