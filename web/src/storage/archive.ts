// Folders on their way in and out, as zips.

import { strToU8, unzipSync, zipSync } from "fflate";
import { download } from "../dom.ts";
import { bytesOf } from "./data.ts";
import { store } from "./store.ts";

const MOST_UNZIPPED_MIB = 64;

export function downloadZip(name: string, files: Iterable<[string, string]>): void {
  download(name, zipSync(Object.fromEntries([...files].map(([path, text]) => [path, strToU8(text)]))));
}

export function exportEverything(): void {
  downloadZip(
    "relish.zip",
    [...store.under("")].filter(([key]) => key.includes("/")),
  );
}

async function unzip(file: File): Promise<[string, Uint8Array][]> {
  const bytes = await bytesOf(file);
  let size = 0;
  const fits = ({ originalSize }: { originalSize: number }): boolean => {
    size += originalSize;
    return size <= MOST_UNZIPPED_MIB << 20;
  };
  let files: Record<string, Uint8Array>;
  try {
    files = unzipSync(bytes, { filter: fits });
  } catch {
    throw new Error(`${file.name} cannot be read as a zip; it may be cut short, or have a password.`);
  }
  if (size > MOST_UNZIPPED_MIB << 20) throw new Error(`${file.name} holds more than ${MOST_UNZIPPED_MIB} MiB.`);
  return Object.entries(files);
}

/** The folder that the user means by some files or zips: the one that holds the most `.rel` files. */
export async function readFolder(chosen: File[]): Promise<{ name: string; files: Map<string, Uint8Array> }> {
  const read = async (file: File): Promise<[string, Uint8Array][]> =>
    /\.zip$/i.test(file.name) ? unzip(file) : [[file.name, await bytesOf(file)]];
  const all = (await Promise.all(chosen.map(read)))
    .flat()
    // Some of Windows' tools zip with backslashes, and macOS adds files of its own.
    .map(([path, bytes]) => [path.replaceAll("\\", "/").normalize(), bytes] as const)
    .filter(([path]) => !/(^|\/)(__MACOSX\/|\.(?!course\/|\/))|\/$/.test(path));
  const sources = all.map(([path]) => path).filter((path) => path.endsWith(".rel"));
  const byFolder = Map.groupBy(sources, (path) => path.replace(/(\.course\/)?[^/]*$/, ""));
  const [top] = [...byFolder].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  if (top === undefined) throw new Error("There is no `.rel` file in that.");
  const name = top.split("/").at(-2) ?? (/\.zip$/i.test(chosen[0].name) ? chosen[0].name.slice(0, -4) : "");
  const inside = all.filter(([path]) => path.startsWith(top));
  return {
    name: name.replace(/^\.+/, "") || "course",
    files: new Map(inside.map(([path, bytes]) => [path.slice(top.length), bytes])),
  };
}
