// The manual, and what holds of the whole site.

import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { ask, editor, idle, lastBlock, playground, press, prompt, test } from "./site.ts";

test("every example of the tutorial runs, and gives what is printed under it", async ({ page }) => {
  await page.goto("./#/manual");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("tutorial");
  const examples = await page.locator(".example").all();
  expect(examples.length).toBeGreaterThan(10);
  const lines = (texts: string[]) => texts.join("\n").split("\n").filter(Boolean).sort();
  for (const example of examples) {
    const printed = lines(await example.locator("[data-tags=output]").allTextContents());
    await example.getByRole("button", { name: "Run" }).click();
    await expect(example).toHaveAttribute("aria-busy", "false");
    if (printed.length) expect(lines(await example.locator(".answers, .closing").allTextContents())).toEqual(printed);
  }
  await examples[2].getByRole("button", { name: "Edit" }).click();
  await expect(editor(page)).toContainText("letrec join");
});

test("the manual has every page, its links stay on the site, and its transcripts run", async ({ page }) => {
  await page.goto("./#/manual/tables");
  await expect(page.getByRole("navigation", { name: "Manual" }).getByRole("link")).toHaveCount(
    readdirSync("../docs").filter((name) => name.endsWith(".md")).length,
  );
  await page.getByRole("link", { name: "side searches" }).click();
  await expect(page.getByRole("heading", { name: "Why badly ordered searches end" })).toBeInViewport();
  await page.goto("./#/manual/explaining");
  await page.getByRole("button", { name: "Run" }).first().click();
  await expect(page.getByRole("log")).toContainText("`Cy` is not `Dee`");
});

test("once loaded, it works with no network", async ({ page, context }) => {
  await playground(page);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await context.setOffline(true);
  await context.route("**", (route) => route.abort());
  await page.reload();
  await idle(page);
  await expect(await ask(page, "exists n. n + 1 == 43")).toContainText("n = 42");
  await page.getByRole("link", { name: "Course" }).click();
  await press(page, "Run and check");
  await expect(page.locator(".verdict")).toContainText("Not yet");
  await page.getByRole("link", { name: "Manual" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("tutorial");
});

test("it is under 3 MB gzipped", () => {
  const files = readdirSync("dist", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const sizes = files.map(({ parentPath, name }) => gzipSync(readFileSync(`${parentPath}/${name}`)).length);
  expect(sizes.length).toBeGreaterThan(3);
  expect(sizes.reduce((a, b) => a + b)).toBeLessThan(3_000_000);
});

test("it works by keyboard alone", async ({ page }) => {
  await playground(page);
  const tabTo = async (target: ReturnType<typeof editor>, key = "Tab") => {
    for (let presses = 0; presses < 40 && !(await target.evaluate((it) => it === document.activeElement)); presses++)
      await page.keyboard.press(key);
    await expect(target).toBeFocused();
  };
  await tabTo(editor(page));
  await tabTo(prompt(page));
  await page.keyboard.type("exists n. n > 0\n");
  await idle(page);
  await tabTo(lastBlock(page).getByRole("button", { name: "More" }), "Shift+Tab");
  await page.keyboard.press("Enter");
  await expect(lastBlock(page)).toContainText("n = 20");
  await idle(page);
  await tabTo(lastBlock(page).getByRole("button", { name: "Tree" }));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("group", { name: "Search tree" })).toBeFocused();
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
] as const) {
  test(`it has labels and contrast, and fits, in ${colorScheme} at ${width} px`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 720 });
    const audit = async () => {
      const { violations } = await new AxeBuilder({ page }).withTags(["wcag2a", "wcag2aa"]).analyze();
      expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    };
    await playground(page);
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor === "rgb(255, 255, 255)");
    expect(await paper()).toBe(colorScheme === "light");
    await audit();
    await press(page, "Tree");
    await expect(page.locator(".viewer")).toBeVisible();
    await audit();
    await page.goto("./#/course");
    await press(page, "Run and check");
    await expect(page.locator(".verdict")).toContainText("Not yet");
    await audit();
    await page.goto("./#/manual/data");
    await expect(page.locator("article")).toBeVisible();
    await audit();
    await press(page, "Switch between light and dark");
    expect(await paper()).toBe(colorScheme === "dark");
  });
}
