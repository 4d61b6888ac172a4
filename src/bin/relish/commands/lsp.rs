//! `relish lsp`: the language server's messages, and when each is sent. `relish::editor` knows the language.

mod answers;
mod lens;
mod lines;
mod names;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::request::{self as ask, Request as _};
use lsp_types::{PublishDiagnosticsParams, Uri};
use serde_json::{Value as Json, from_value, json, to_value};

use self::lens::Lenses;
use self::workspace::Workspace;

/// Serve an editor over the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
pub struct Arguments {
    /// Accepted because many clients pass it; there is no other transport
    #[arg(long)]
    stdio: bool,
}

struct Server<'a> {
    connection: &'a Connection,
    workspace: Workspace,
    lenses: Lenses,
    /// The open files whose diagnostics are out of date, the last to be changed last.
    unpublished: Vec<Uri>,
}

impl Arguments {
    pub fn run(self) -> Result<ExitCode> {
        let (connection, threads) = Connection::stdio();
        let (id, client) = connection.initialize_start()?;
        let capabilities = json!({
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "completionProvider": { "triggerCharacters": ["."] },
            "documentSymbolProvider": true,
            "codeLensProvider": {},
            "executeCommandProvider": { "commands": [lens::COMMAND] },
        });
        let info = json!({ "name": "relish", "version": env!("CARGO_PKG_VERSION") });
        connection.initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": info }))?;
        let (workspace, lenses) = (Workspace::new(&client), Lenses::new(&client));
        let was_shut_down = Server { connection: &connection, workspace, lenses, unpublished: Vec::new() }.serve()?;
        drop(connection);
        threads.join()?;
        Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// A fault in one answer must not cost the user the server.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("this met a fault in relish")))
}

impl Server<'_> {
    /// Whether the client asked it to end.
    fn serve(mut self) -> Result<bool> {
        for message in &self.connection.receiver {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => return Ok(true),
                Message::Request(request) => self.answer(request)?,
                Message::Notification(notification) if notification.method == notice::Exit::METHOD => break,
                // The protocol has no way to refuse one.
                Message::Notification(notification) => drop(self.hear(notification)),
                Message::Response(_) => {}
            }
            // Of keys that come faster than they can be checked, only the last is.
            while self.connection.receiver.is_empty()
                && let Some(uri) = self.unpublished.pop()
            {
                let diagnostics = guarded(|| answers::diagnostics(&mut self.workspace, &uri)).unwrap_or_default();
                let params = PublishDiagnosticsParams { version: self.workspace.version(&uri), uri, diagnostics };
                self.connection
                    .sender
                    .send(Notification::new(notice::PublishDiagnostics::METHOD.to_owned(), params).into())?;
            }
        }
        Ok(false)
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Result<()> {
        let (workspace, lenses, connection) = (&mut self.workspace, &self.lenses, self.connection);
        let result = guarded(|| {
            Ok(Some(match method.as_str() {
                ask::HoverRequest::METHOD => to_value(answers::hover(workspace, &from_value(params)?)?)?,
                ask::Completion::METHOD => to_value(answers::completions(workspace, &from_value(params)?)?)?,
                ask::DocumentSymbolRequest::METHOD => answers::outline(workspace, &from_value(params)?)?,
                ask::GotoDefinition::METHOD => to_value(names::definition(workspace, &from_value(params)?)?)?,
                ask::References::METHOD => to_value(names::references(workspace, &from_value(params)?)?)?,
                ask::PrepareRenameRequest::METHOD => to_value(names::prepare_rename(workspace, &from_value(params)?)?)?,
                ask::Rename::METHOD => names::rename(workspace, &from_value(params)?)?,
                ask::CodeLensRequest::METHOD => to_value(lenses.of(workspace, &from_value(params)?)?)?,
                ask::ExecuteCommand::METHOD => {
                    lenses.run(workspace, from_value(params)?, connection)?;
                    Json::Null
                }
                _ => return Ok(None),
            }))
        });
        let response = match result {
            Ok(Some(result)) => Response::new_ok(id, result),
            Ok(None) => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("relish has no `{method}`")),
            Err(error) => Response::new_err(id, ErrorCode::RequestFailed as i32, error.to_string()),
        };
        Ok(self.connection.sender.send(response.into())?)
    }

    fn hear(&mut self, Notification { method, mut params }: Notification) -> Result<()> {
        let uri: Uri = from_value(params.pointer_mut("/textDocument/uri").map(Json::take).unwrap_or_default())?;
        let version = from_value(params["textDocument"]["version"].take())?;
        match method.as_str() {
            notice::DidOpenTextDocument::METHOD => {
                self.workspace.open(&uri, &from_value::<String>(params["textDocument"]["text"].take())?, version)
            }
            notice::DidChangeTextDocument::METHOD => {
                self.workspace.change(&uri, from_value(params["contentChanges"].take())?, version)?
            }
            notice::DidCloseTextDocument::METHOD => self.workspace.close(&uri),
            notice::DidSaveTextDocument::METHOD => self.workspace.forget_checks(),
            _ => return Ok(()),
        }
        if method != notice::DidSaveTextDocument::METHOD {
            self.lenses.forget();
        }
        // Any other open file may import this one.
        self.unpublished.retain(|other| *other != uri && self.workspace.version(other).is_none());
        self.unpublished.extend(self.workspace.open_files().filter(|other| *other != uri));
        self.unpublished.push(uri);
        Ok(())
    }
}
