import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const folders = (process.env.PATH ?? "").split(delimiter);
const installed = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
  folders.map((folder) => join(folder, name)),
);

// From a sub-folder, and with no special headers, as a static host serves it.
const baseURL = "http://localhost:4871/some/folder/";

export default defineConfig({
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "bench", testDir: "bench", workers: 1 },
  ],
  timeout: 120_000,
  expect: { timeout: 30_000 },
  workers: 2,
  fullyParallel: true,
  forbidOnly: true,
  reporter: "list",
  use: {
    baseURL,
    viewport: { width: 1280, height: 720 },
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? installed.find(existsSync),
      args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost", "--no-proxy-server"],
    },
  },
  webServer: { command: "vite preview --port 4871 --strictPort --base /some/folder/", url: baseURL },
});
