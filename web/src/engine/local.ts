// The engine on the page's own thread, for the few questions about text that are quick and cannot wait.

import { connect } from "./bridge.ts";
import address from "./relish.wasm?url";

// Not by streaming, which needs the host to know the file's type.
export const module: WebAssembly.Module = await WebAssembly.compile(await (await fetch(address)).arrayBuffer());

export const local = await connect(module, { show: () => {}, wantsStop: () => false });
