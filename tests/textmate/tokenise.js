// Tokenises standard input with VS Code's own engine and the grammar that the first argument names.
// For each line it prints a JSON array of [text, innermost scope].
// @ts-check

const { readFileSync } = require("node:fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

/**
 * @param {string} grammarFile
 * @param {string} source
 * @returns {Promise<void>}
 */
async function tokenise(grammarFile, source) {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: async () => null });
  const grammar = await registry.addGrammar(textmate.parseRawGrammar(readFileSync(grammarFile, "utf8"), grammarFile));
  /** @type {textmate.StateStack} */
  let state = textmate.INITIAL;
  for (const line of source.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    console.log(JSON.stringify(tokens.map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes.at(-1)])));
  }
}

tokenise(process.argv[2], readFileSync(0, "utf8"));
