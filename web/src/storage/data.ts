// The files that have been dropped in. They can be far larger than texts, so they are kept in IndexedDB.

import { createStore, del, entries, set } from "idb-keyval";
import { store } from "./store.ts";

const MOST_MIB = 128;

const table = createStore("relish", "data");

export const dataFiles = new Map<string, Uint8Array>();

/** Reads what this tab or another has kept. */
export async function readDataFiles(): Promise<void> {
  try {
    for (const [name, bytes] of await entries<string, Uint8Array>(table)) dataFiles.set(name, bytes);
  } catch {
    // Then nothing was kept, and `addDataFile` says so.
  }
}

export async function bytesOf(file: File): Promise<Uint8Array> {
  if (file.size > MOST_MIB << 20) {
    throw new Error(
      `${file.name} is larger than the browser's limit of ${MOST_MIB} MiB; the \`relish\` command takes larger files.`,
    );
  }
  return new Uint8Array(await file.arrayBuffer());
}

/** False if it will be gone when the tab closes. */
export async function addDataFile(name: string, bytes: Uint8Array): Promise<boolean> {
  dataFiles.set(name, bytes);
  try {
    await set(name, bytes, table);
    store.set("data", String(Date.now()));
    return true;
  } catch {
    return false;
  }
}

export async function removeDataFile(name: string): Promise<void> {
  dataFiles.delete(name);
  await del(name, table);
}
