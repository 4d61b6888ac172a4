// Starts `relish lsp` for `.rel` files.

import { window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(): Promise<void> {
  const command: string = workspace.getConfiguration("relish").get("path", "relish");
  const documentSelector = ["file", "untitled"].map((scheme: string) => ({ language: "relish", scheme }));
  client = new LanguageClient("relish", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    client = undefined;
    void window.showErrorMessage(`Cannot start "${command}". Install relish, or set relish.path to where it is.`);
  }
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
