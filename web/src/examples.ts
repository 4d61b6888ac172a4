// The example programs, with the data that they read.

const found = import.meta.glob<string>("../../examples/*.{rel,csv}", { query: "?raw", import: "default", eager: true });

export const examples: ReadonlyMap<string, string> = new Map(
  Object.entries(found).map(([path, text]) => [path.replace("../../examples/", ""), text.replaceAll("\r", "")]),
);

/** Under their own names, and as the manual names them. */
export const exampleFiles: ReadonlyMap<string, string> = new Map(
  [...examples].flatMap(([name, text]) => [[name, text] as const, [`examples/${name}`, text] as const]),
);
