//! A front end with no terminal and no disk, as a web page is, gets the whole REPL, the course and the analyses.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use relish::course::Workspace;
use relish::repl::{Completer, Completion, Extras, Frontend, Line, Output, Repl, Runner};
use relish::text::matching_bracket;
use relish::tools::{Options, Reference};
use relish::{Error, FileKind, Limits, Session, Source, World};

#[derive(Default)]
struct Memory(Mutex<BTreeMap<PathBuf, String>>);

impl World for Memory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.lock().unwrap().get(path).ok_or(ErrorKind::NotFound)?.clone().into())
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        if self.list(path)?.is_empty() { self.read(path).map(|_| FileKind::File) } else { Ok(FileKind::Folder) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(self.0.lock().unwrap().keys().filter(|path| path.parent() == Some(folder)).cloned().collect())
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        self.0.lock().unwrap().insert(path.to_owned(), text.to_owned());
        Ok(())
    }
}

fn memory(files: &[(&str, &str)]) -> Arc<dyn World> {
    Arc::new(Memory(Mutex::new(files.iter().map(|&(path, text)| (path.into(), text.into())).collect())))
}

#[derive(Default)]
struct Page(RefCell<Vec<String>>);

impl Frontend for Page {
    fn show(&self, output: Output<'_>) -> Result<(), Error> {
        self.0.borrow_mut().extend(match output {
            Output::Answers(lines) => Some(lines.join("\n")),
            Output::Source(text) | Output::Text(text) | Output::List(text) | Output::Log(text) => Some(text.to_owned()),
            Output::Reason(message) | Output::Message(message) => Some(message.summary().to_owned()),
            Output::Report(report) => report.closing_line.clone(),
            Output::Error(error) => Some(error.to_string()),
        });
        Ok(())
    }

    fn pause(&self) -> u64 {
        0
    }
}

/// A function from a line to what it shows, and the next prompt.
fn prompt_in(world: &Arc<dyn World>) -> impl FnMut(&str) -> (String, Option<&'static str>) + use<> {
    let page = Rc::new(Page::default());
    let mut repl = Repl::new(Runner::new(Session::in_world(world.clone()), page.clone(), Extras::default()).unwrap());
    move |line| {
        repl.read(Line::Text(line.to_owned())).unwrap();
        (page.0.take().join("\n"), repl.prompt())
    }
}

#[test]
fn the_repl_loads_and_saves_in_its_world() {
    let world = memory(&[("lib/main.rel", "import \"two.rel\"\nlet four = two * two"), ("lib/two.rel", "let two = 2")]);
    let mut enter = prompt_in(&world);
    assert_eq!(enter(":load lib/main").0, "loaded lib/main.rel: four, two");
    assert_eq!(enter("four").0, "4");
    assert!(enter(":load Cargo.toml").0.starts_with("cannot read Cargo.toml"));

    let mut enter = prompt_in(&world);
    enter("let one = 1");
    assert_eq!(enter(":save one.rel").0, "saved one.rel");
    assert_eq!(world.read(Path::new("one.rel")).unwrap(), b"let one = 1\n");
    assert_eq!(enter(":save one.rel").0, "one.rel exists, and was left as it is");
}

#[test]
fn no_command_waits_for_input() {
    let mut enter = prompt_in(&memory(&[]));
    assert_eq!(enter("exists x."), (String::new(), Some("   ...> ")));
    assert!(enter("  member x (range 1 12)").0.ends_with("\n-- 10 answers"));
    assert!(enter(":more").0.ends_with(" answers, no more"));
    assert_eq!(enter(":step").1, Some("step> "));
    assert!(enter("1").0.contains("answer: x = 1"));
    assert_eq!(enter("q").1, Some("relish> "));
    assert_eq!(enter(":set memory 5").0, "`memory` cannot be `5`: memory is not measured here");
    assert_eq!(enter(":quit").1, None);
}

#[test]
fn an_editor_finds_names_definitions_and_brackets() {
    let (mut session, text) = (Session::new(), "let unit = 1\n-- Twice over.\nlet doubled (a, b) = 2 * a");
    session.define(Source::text("mine.rel", text)).unwrap();
    assert_eq!(Completer::new(&session).complete("1 + doub"), Completion::Words(4, vec!["doubled".to_owned()]));
    assert_eq!(Completer::new(&session).complete(":load "), Completion::Path);
    let found = session.definition("doubled").unwrap();
    assert_eq!((&*found.heading, found.comment.as_deref()), ("doubled (a, b)", Some("Twice over.")));
    assert_eq!((found.place.line, &text[found.place.bytes]), (3, "let doubled (a, b) = 2 * a"));

    assert_eq!(matching_bracket(r#"f ("(", [1])"#, 12), Some(2));
    assert_eq!(matching_bracket("f ([1])", 2), Some(6));
    assert_eq!(matching_bracket("f (1]", 5), None);
}

#[test]
fn the_course_lives_in_its_world() {
    let (world, folder) = (memory(&[]), Path::new("lessons"));
    assert!(Workspace::init(&world, folder, None).unwrap().new >= 40);
    let workspace = Workspace::open(&world, folder, None).unwrap();
    let next = || workspace.next_failure(0, &Limits::default()).unwrap().0;
    assert_eq!(next(), 0);
    let first = &workspace.course.exercises[0];
    world.write(&workspace.files()[0], &first.answered(first.solution())).unwrap();
    assert_eq!(next(), 1);
}

#[test]
fn the_rule_on_imports_holds_in_any_world() {
    let model = "import \"given.rel\"\nlet f b = flip b\nspec f (b : Bool)";
    let world = memory(&[("model.rel", model), ("given.rel", "let flip b = not b")]);
    let reference = Reference::open(world, Source::file("model.rel"), &[], Options::default(), &|_| {}).unwrap();
    let verdict = |text| reference.grade(Source::text("mine.rel", text))[0].verdict.name();
    assert_eq!(verdict("import \"given.rel\"\nlet f = flip"), "equivalent");
    assert_eq!(verdict("import \"model.rel\""), "broken");
}
