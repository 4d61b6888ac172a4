import { createHash } from "node:crypto";
import { defineConfig, type Plugin } from "vite";

/** Tells the service worker what to keep, and changes it whenever any of that does. */
function offline(): Plugin {
  return {
    name: "offline",
    enforce: "post",
    generateBundle(_, bundle): void {
      const { "offline.js": worker, ...rest } = bundle;
      const hash = createHash("sha256");
      for (const file of Object.values(rest)) hash.update(file.type === "chunk" ? file.code : file.source);
      const site = { version: hash.digest("hex").slice(0, 16), files: Object.keys(rest) };
      if (worker.type === "chunk") worker.code = `const SITE = ${JSON.stringify(site)};\n${worker.code}`;
    },
  };
}

export default defineConfig({
  base: "./",
  plugins: [offline()],
  server: { fs: { allow: [".."] } },
  worker: { format: "es" },
  build: {
    target: ["chrome123", "firefox121", "safari17.5"],
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    rollupOptions: {
      input: { index: "index.html", offline: "src/offline.ts" },
      output: { entryFileNames: ({ name }) => (name === "offline" ? "offline.js" : "assets/[name]-[hash].js") },
    },
  },
});
