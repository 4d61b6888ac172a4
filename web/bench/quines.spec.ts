// Times the quines in the browser and in the native binary, by turns. RELISH names a binary other than the release build.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { ask, playground, test, write } from "../tests/site.ts";

const RUNS = 3;
const binary = process.env.RELISH ?? "../target/release/relish";
const milliseconds = (stats: string): number => Number(/([\d.]+) ms CPU/.exec(stats)?.[1]);

const rows = readFileSync("../benches/workloads/queries.tsv", "utf8")
  .split("\n")
  .map((line) => line.split("\t"));

for (const [name, file, answers, query] of rows.filter(([name]) => /(quines-100|twines-15|thrines-2)$/.test(name))) {
  test(name, async ({ page }): Promise<void> => {
    const path = `../benches/workloads/${file}`;
    await playground(page);
    await write(page, readFileSync(path, "utf8"));
    // As long as it takes to read the first example.
    await page.waitForTimeout(3_000);
    const [native, browser]: number[][] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      await expect((await ask(page, query)).locator(".closing")).toHaveText(`-- ${answers} answers`);
      browser.push(milliseconds(await (await ask(page, ":stats")).innerText()));
      native.push(milliseconds(spawnSync(binary, ["--stats", path, "-e", query], { encoding: "utf8" }).stderr));
    }
    const least = Math.min(...native);
    const ratios = [browser[0], Math.min(...browser)].map((time) => (time / least).toFixed(1));
    console.log(`| ${name} | ${least.toFixed(1)} | ${ratios.join(" | ")} |`);
  });
}
