// A program inside a link. The fragment is never sent to a server.

import { gunzipSync, gzipSync, strFromU8, strToU8 } from "fflate";
import { link } from "../dom.ts";

const MOST_BYTES = 1 << 20;

export function shareLink(program: string): string {
  const bytes = strToU8(program);
  if (bytes.length > MOST_BYTES) throw new Error("This program is too long for a link; download it instead.");
  const packed = btoa(strFromU8(gzipSync(bytes, { level: 9, mtime: 0 }), true));
  return link("play", "shared", packed.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""));
}

export function sharedProgram(packed: string): string {
  try {
    const bytes = strToU8(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), true);
    // A gzip ends with its length, so a link that was cut short is noticed.
    const length = new DataView(bytes.buffer).getUint32(bytes.length - 4, true);
    const program = gunzipSync(bytes, { out: new Uint8Array(Math.min(length, MOST_BYTES) + 1) });
    if (program.length === length) return strFromU8(program);
  } catch {
    // The message is the same.
  }
  throw new Error("The link is damaged or cut short. Ask for it again, and copy all of it.");
}
