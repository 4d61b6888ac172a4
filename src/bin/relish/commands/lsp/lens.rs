//! A lens over each query, which runs it and then shows its first answers.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use lsp_server::{Connection, Notification, Request};
use lsp_types::notification::{Notification as _, ShowMessage};
use lsp_types::request::{CodeLensRefresh, Request as _};
use lsp_types::{
    CodeLens, CodeLensParams, Command, ExecuteCommandParams, MessageType, Position, ShowMessageParams, Uri,
};
use relish::Source;
use relish::editor::try_query;
use relish::text::shorten;
use serde_json::{Value as Json, from_value, json};

use super::workspace::{Workspace, path_of};
use crate::memory;

pub const COMMAND: &str = "relish.run";

const ANSWERS: usize = 5;
const TIMEOUT: Duration = Duration::from_secs(2);
const MEMORY_MIB: u64 = 1024;
const LONGEST_ANSWER: usize = 120;
const STACK_BYTES: usize = 8 << 20;

static REQUESTS: AtomicI32 = AtomicI32::new(0);

pub struct Lenses {
    /// By file and offset, since the last change.
    results: Arc<Mutex<HashMap<(PathBuf, usize), String>>>,
    can_refresh: bool,
}

impl Lenses {
    pub fn new(client: &Json) -> Self {
        Self {
            results: Arc::default(),
            can_refresh: client["capabilities"]["workspace"]["codeLens"]["refreshSupport"] == true,
        }
    }

    /// A query that is still running is left to write where nobody reads.
    pub fn forget(&mut self) {
        self.results = Arc::default();
    }

    pub fn of(&self, workspace: &mut Workspace, params: &CodeLensParams) -> Result<Vec<CodeLens>> {
        let uri = &params.text_document.uri;
        let ((document, lines), results) =
            (workspace.checked(uri)?, self.results.lock().unwrap_or_else(PoisonError::into_inner));
        let lens = |bytes: std::ops::Range<usize>| {
            let (range, result) = (lines.range(&bytes), results.get(&(path_of(uri), bytes.start)));
            let title = result.map_or_else(|| "Run".to_owned(), |result| result.replace('\n', "; "));
            let arguments = Some(vec![json!(uri), json!(range.start)]);
            CodeLens { range, command: Some(Command::new(title, COMMAND.to_owned(), arguments)), data: None }
        };
        Ok(document.queries().into_iter().map(lens).collect())
    }

    /// On a thread of its own, so that the editor is still answered.
    pub fn run(&self, workspace: &Workspace, params: ExecuteCommandParams, connection: &Connection) -> Result<()> {
        ensure!(params.command == COMMAND, "relish has no command `{}`", params.command);
        let (uri, position): (Uri, Position) = from_value(params.arguments.into())?;
        let (path, world, sender) = (path_of(&uri), workspace.overlay.clone(), connection.sender.clone());
        let (offset, results, can_refresh) =
            (workspace.text(&path)?.1.offset(position), self.results.clone(), self.can_refresh);
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let mut limits = memory::limits(MEMORY_MIB);
            limits.timeout = Some(TIMEOUT);
            let message = match try_query(world, Source::file(&path), offset, &limits, ANSWERS) {
                Ok((answers, report)) => {
                    let notes = report.messages.iter().map(|message| message.summary());
                    let lines = answers.iter().chain(&report.closing_line).map(String::as_str).chain(notes);
                    lines.map(|line| shorten(line, LONGEST_ANSWER)).collect::<Vec<_>>().join("\n")
                }
                Err(relish::Error::Invalid(_)) => "the file has errors; mend those first".to_owned(),
                Err(error) => error.to_string(),
            };
            results.lock().unwrap_or_else(PoisonError::into_inner).insert((path, offset), message.clone());
            let shown = Notification::new(
                ShowMessage::METHOD.to_owned(),
                ShowMessageParams { typ: MessageType::INFO, message },
            );
            let refresh = || {
                Request::new(REQUESTS.fetch_add(1, Ordering::Relaxed).into(), CodeLensRefresh::METHOD.to_owned(), ())
            };
            // The editor may have gone.
            for message in [shown.into()].into_iter().chain(can_refresh.then(|| refresh().into())) {
                sender.send(message).ok();
            }
        })?;
        Ok(())
    }
}
