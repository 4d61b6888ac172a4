// The engine as WebAssembly, on what the native tests run.

import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { connect } from "../src/engine/bridge.ts";
import { type Output, optionsOf } from "../src/engine/protocol.ts";

const module = new WebAssembly.Module(readFileSync("src/engine/relish.wasm"));

/** The lines of each query in order, since its answers may come in any. */
function byQuery(lines: string[]): string[][] {
  const queries: string[][] = [[]];
  for (const line of lines) {
    queries[queries.length - 1].push(line);
    if (line.startsWith("-- ")) queries.push([]);
  }
  return queries;
}

test("every conformance case gives what its comments say", async () => {
  const outputs: Output[] = [];
  const engine = await connect(module, { show: (output) => outputs.push(output), wantsStop: () => false });
  const entries = ["tests/cases", "benches/workloads", "examples"]
    .flatMap((folder) => readdirSync(`../${folder}`, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile());
  const files = new Map(
    entries.map(({ parentPath, name }) => [`${parentPath}/${name}`.slice(3), readFileSync(`${parentPath}/${name}`)]),
  );
  for (const [path, bytes] of files) engine("put", { path }, bytes);
  const cases = [...files].filter(([path]) => path.startsWith("tests/") && path.endsWith(".rel"));
  expect(cases.length).toBeGreaterThan(60);
  for (const [path, bytes] of cases) {
    const marked = (mark: string) =>
      String(bytes)
        .split("\n")
        .filter((line) => line.startsWith(mark))
        .map((line) => line.slice(mark.length).trim());
    outputs.length = 0;
    const status = engine("script", { paths: [path], options: optionsOf(marked("--flags ").join(" ")) });
    const lines = (kinds: string[]) =>
      outputs.flatMap((each) => (kinds.includes(each.kind) && "text" in each ? each.text.split("\n") : []));
    const [wanted, got] = [marked("--> "), lines(["answers", "text", "closing"])].map(byQuery);
    expect
      .soft(
        got.map((query) => query.length),
        path,
      )
      .toEqual(wanted.map((query) => query.length));
    for (const [at, query] of wanted.entries())
      expect.soft(got[at], path).toEqual(expect.arrayContaining(query.filter((line) => line !== "*")));
    const said = lines(["error", "warning", "note", "log"]).filter((line) => !line.includes("--!"));
    for (const text of marked("--! ")) expect.soft(said.join("\n"), path).toContain(text);
    expect.soft(status, path).toBe(Number(marked("--exit ")[0] ?? 0));
  }
});

test("every exercise is passed by its solution, and not by its starter", async () => {
  const engine = await connect(module, { show: () => {}, wantsStop: () => false });
  const exercises = engine("exercises", { course: null });
  expect(exercises.map(({ id }) => `${id}.rel`)).toEqual(
    readdirSync("../course").filter((name) => name.endsWith(".rel")),
  );
  for (const { id, starter, solution } of exercises) {
    const judge = (text: string) => {
      engine("put", { path: "attempt.rel" }, text);
      return engine("judge", { course: null, id, path: "attempt.rel" });
    };
    const shared = readFileSync(`../course/${id}.rel`, "utf8").split(/^--# [a-z]/m)[0];
    expect.soft(judge(shared + solution), id).toBeNull();
    expect.soft(judge(starter), id).not.toBeNull();
  }
});
