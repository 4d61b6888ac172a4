import { expect, type Page } from "@playwright/test";
import { ask, idle, lastBlock, playground, press, run, test, transcript } from "./site.ts";

test.beforeEach(({ page }) => playground(page));

/** The boxes that stick out of the window or overlap another, and the least size of their type. */
const survey = (page: Page) =>
  page.locator(".viewer .view").evaluate((view) => {
    const ways = [...view.querySelectorAll<HTMLElement>(".way:not([hidden])")];
    const [frame, boxes] = [view.getBoundingClientRect(), ways.map((way) => way.getBoundingClientRect())];
    const isOut = (a: DOMRect) =>
      a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom;
    const meet = (a: DOMRect, b: DOMRect) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const type = parseFloat(getComputedStyle(ways[0].children[1]).fontSize) * (boxes[0].width / ways[0].offsetWidth);
    return {
      count: ways.length,
      misplaced: boxes.filter((a) => isOut(a) || boxes.some((b) => meet(a, b))).length,
      type,
    };
  });

test("why and trace explain any query, as it was when it ran", async ({ page }) => {
  await run(page, "let likes who = who == Ann\nlikes Bob");
  await ask(page, "let likes who = true");
  await ask(page, "likes Bob");
  const first = transcript(page).locator(".block").first();
  await first.getByRole("button", { name: "Why" }).click();
  await expect(first).toContainText("`Bob` is not `Ann`");
  await idle(page);
  await first.getByRole("button", { name: "Trace" }).click();
  await expect(first.locator(".explanation")).toContainText("likes Bob => false");
  await expect(lastBlock(page).locator(".explanation")).toHaveCount(0);
});

test("the tree fits, steps by key, lights its source, folds and zooms", async ({ page }) => {
  await ask(page, "exists xs ys. join xs ys == [1, 2]");
  await press(page, "Tree");
  const viewer = page.getByRole("dialog", { name: "Search tree" });
  await expect(viewer.locator("output")).toHaveText("step 5 of 5");
  expect(await survey(page)).toMatchObject({ count: 5, misplaced: 0 });
  await page.keyboard.press("Home");
  await expect(viewer.locator("mark")).toContainText("match xs with");
  await page.keyboard.press("ArrowRight");
  await expect(viewer.locator(".current")).toHaveText("2. answer: xs = [], ys = [1, 2]");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("f");
  expect((await survey(page)).count).toBe(1);
  await page.keyboard.press("f");
  const before = await survey(page);
  await page.keyboard.press("+");
  expect((await survey(page)).type).toBeGreaterThan(before.type);
  await page.keyboard.press("Escape");
  await expect(viewer).toHaveCount(0);
});

test("a large tree is readable at every step, and can be seen whole", async ({ page }) => {
  await ask(page, "exists xs. length xs == 4 && all (fun x -> either x == A | x == B end) xs && reverse xs != xs");
  await press(page, "Tree");
  await expect(page.locator(".viewer")).toBeVisible();
  await page.keyboard.press("Home");
  const steps = Number((await page.locator(".viewer output").textContent())?.split(" ").at(-1));
  expect(steps).toBeGreaterThan(20);
  for (let step = 0; step < steps; step++) {
    const { misplaced, type } = await survey(page);
    expect([step, misplaced, type >= 16]).toEqual([step, 0, true]);
    await page.keyboard.press("ArrowRight");
  }
  await page.keyboard.press("w");
  const whole = await survey(page);
  expect(whole.misplaced).toBe(0);
  expect(whole.count).toBeGreaterThanOrEqual(steps);
});
