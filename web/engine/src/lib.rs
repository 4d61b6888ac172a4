//! The site's front end to relish: a request comes in as JSON, events go out as it runs, and a reply ends it.
//!
//! `web/src/engine/protocol.ts` has the same requests, with their replies.

mod course;
mod editing;
mod host;
mod page;
mod world;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use relish::repl::{Completer, Completion, Line, Repl};
use relish::{Error, Source, World, text};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::editing::Text;
use crate::page::Options;
use crate::world::Browser;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "camelCase")]
enum Request {
    Put { path: PathBuf },
    Remove { path: PathBuf },
    Decode { path: String },
    Tokens { text: String },
    Bracket { text: String, at: usize },
    IsUnfinished { text: String },
    Messages { path: String, text: String },
    Hover { path: String, text: String, at: usize },
    Complete { path: String, text: String, at: usize },
    Script { paths: Vec<PathBuf>, options: Options },
    Reset,
    Run { path: PathBuf },
    Define { path: PathBuf },
    Restore { entry: String },
    Enter { entry: String },
    Suggest { before: String },
    Recall { number: usize },
    Tree,
    Exercises { course: Option<PathBuf> },
    Judge { course: Option<PathBuf>, id: String, path: PathBuf },
    Attempts { folder: PathBuf },
}

#[derive(Default)]
struct State {
    browser: Arc<Browser>,
    repl: Option<Repl>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

fn serve(request: &[u8], payload: Vec<u8>) -> Value {
    let request = serde_json::from_slice(request).expect("the page sends only requests");
    match STATE.with_borrow_mut(|state| state.obey(request, payload)) {
        Ok(reply) => json!({ "reply": reply }),
        Err(error) => json!({ "refusal": error.to_string() }),
    }
}

impl State {
    fn obey(&mut self, request: Request, payload: Vec<u8>) -> Result<Value, Error> {
        let world: Arc<dyn World> = self.browser.clone();
        self.browser.begin();
        Ok(match request {
            Request::Put { path } => self.browser.put(path, Some(payload)).into(),
            Request::Remove { path } => self.browser.put(path, None).into(),
            Request::Decode { path } => text::decode(&path, &payload)?.into(),
            Request::Tokens { text } => Text(&text).tokens(),
            Request::Bracket { text, at } => Text(&text).matching_bracket(at).into(),
            Request::IsUnfinished { text } => text::is_unfinished(&text).into(),
            Request::Messages { path, text } => Text(&text).messages(world, &path)?,
            Request::Hover { path, text, at } => Text(&text).hover(world, &path, at)?,
            Request::Complete { path, text, at } => Text(&text).completions(world, &path, at)?,
            Request::Script { paths, options } => page::run_scripts(&self.browser, &paths, &options).into(),
            Request::Reset => self.repl.take().is_some().into(),
            Request::Run { path } => self.repl()?.load(Source::file(&path)).map(Value::from)?,
            Request::Define { path } => self.repl()?.define(Source::file(&path)).map(Value::from)?,
            Request::Restore { entry } => self.repl()?.define(Source::text("<prompt>", &entry)).map(Value::from)?,
            Request::Enter { entry } => self.enter(entry)?,
            Request::Suggest { before } => match Completer::new(self.repl()?.session()).complete(&before) {
                Completion::Words(from, words) => json!({ "from": Text(&before).units(from), "words": words }),
                Completion::Path => Value::Null,
            },
            Request::Recall { number } => self.repl()?.recall(number).into(),
            Request::Tree => self.repl()?.tree().into(),
            Request::Exercises { course } => course::exercises(&course::read(&world, course.as_deref())?),
            Request::Judge { course, id, path } => self.judge(course.as_deref(), &id, &path)?,
            Request::Attempts { folder } => course::attempts(&world, &folder)?,
        })
    }

    fn repl(&mut self) -> Result<&mut Repl, Error> {
        // After `:quit` there is nowhere to go, so the prompt starts afresh.
        let repl = self.repl.take().filter(|repl| repl.prompt().is_some());
        Ok(self.repl.insert(repl.map_or_else(|| page::repl(&self.browser), Ok)?))
    }

    /// Runs a whole entry, and gives the next prompt.
    fn enter(&mut self, entry: String) -> Result<Value, Error> {
        let repl = self.repl()?;
        repl.read(Line::Text(entry))?;
        if repl.is_in_entry() {
            // No more lines will come, so what is missing is told.
            repl.read(Line::Text(String::new()))?;
        }
        Ok(repl.prompt().into())
    }

    fn judge(&self, course: Option<&Path>, id: &str, attempt: &Path) -> Result<Value, Error> {
        let course = course::read(&(self.browser.clone() as Arc<dyn World>), course)?;
        let exercise = course.exercises.iter().find(|exercise| exercise.id == id).expect("the page has this course");
        let failure = exercise.judge(Source::file(attempt), &self.browser.limits()).err();
        Ok(failure.map(|failure| failure.to_string()).into())
    }
}
