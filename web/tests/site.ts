// What the tests do as a user would.

import { readFile } from "node:fs/promises";
import { test as base, expect, type Page } from "@playwright/test";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";

/** Every test also fails on an uncaught error, or on a request to another host. */
export const test = base.extend({
  context: async ({ context, baseURL }, use) => {
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("request", (request) => {
      if (!request.url().startsWith(baseURL ?? "") && !/^(blob|data):/.test(request.url())) faults.push(request.url());
    });
    await use(context);
    expect(faults).toEqual([]);
  },
});

export const MARKUP = "<img src=x onerror=alert(1)>";

export const editor = (page: Page) => page.getByRole("textbox", { name: "Program" });
export const prompt = (page: Page) => page.getByRole("textbox", { name: "Prompt" });
export const transcript = (page: Page) => page.getByRole("log", { name: "Answers" });
export const lastBlock = (page: Page) => transcript(page).locator(".block").last();
export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).last().click();
export const idle = (page: Page) => expect(page.locator(".output")).toHaveAttribute("aria-busy", "false");

export async function playground(page: Page) {
  await page.goto("./");
  await idle(page);
}

export async function write(page: Page, text: string) {
  await editor(page).press("Control+a");
  await editor(page).evaluate((target, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

export async function run(page: Page, text: string) {
  await write(page, text);
  await page.keyboard.press("Control+Enter");
  await idle(page);
}

export async function enter(page: Page, text: string) {
  await prompt(page).focus();
  await page.keyboard.insertText(text);
  await page.keyboard.press("Enter");
}

export async function ask(page: Page, text: string) {
  await enter(page, text);
  await idle(page);
  return lastBlock(page);
}

export async function pick(page: Page, menu: string, item: string, name: string, buffer: Buffer) {
  await page.getByText(menu, { exact: true }).click();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, item)]);
  await chooser.setFiles({ name, buffer, mimeType: "application/octet-stream" });
}

export const zip = (files: Record<string, string>) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)]))));

export async function downloadedZip(page: Page, item: string) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, item)]);
  const files = unzipSync(await readFile(await download.path()));
  return Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, strFromU8(bytes)]));
}
