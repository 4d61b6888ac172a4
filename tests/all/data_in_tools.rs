//! Imports of data at the prompt, in the analyses and in grading.

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use relish::repl::{Extras, Frontend, Line, Output as Shown, Repl, Runner};
use relish::{Error, Session};

use crate::support::{Output, binary, finish, folder, objects};

const PRICES: &str = "\
import \"prices.csv\" as prices (code : Int) (price : Int)
letrec price code rows = match rows with | [] -> 0 | (c, p) :: rest -> if c == code then p else price code rest end
let cost code = if price code prices < 50 then 1 else
  2
spec cost (code : Int)
";

fn shop() -> tempfile::TempDir {
    folder(&[("ref.rel", PRICES), ("prices.csv", "code,price\n3,10\n4711,70\n"), ("marks.csv", "mark\nhunter2\n")])
}

fn run(room: &Path, arguments: &str, input: &str) -> Output {
    finish(binary().current_dir(room).args(arguments.split(' ')), input)
}

#[derive(Default)]
struct Page(RefCell<Vec<String>>);

impl Frontend for Page {
    fn show(&self, output: Shown<'_>) -> Result<(), Error> {
        match output {
            Shown::Answers(lines) => self.0.borrow_mut().extend_from_slice(lines),
            Shown::Error(error) => self.0.borrow_mut().push(error.to_string().lines().take(1).collect()),
            _ => {}
        }
        Ok(())
    }
}

#[test]
fn reload_reads_the_data_again() {
    let room = folder(&[("a.rel", "import \"a.csv\" as loaded (n : Int)"), ("a.csv", "n\n1\n")]);
    let (script, table, page) = (room.path().join("a.rel"), room.path().join("a.csv"), Rc::new(Page::default()));
    let mut repl = Repl::new(Runner::new(Session::new(), page.clone(), Extras::default()).unwrap());
    let mut enter = |line: &str| repl.read(Line::Text(line.to_owned())).unwrap();
    enter(&format!(":load \"{}\"", script.display()));
    enter(&format!("import {table:?} as typed (n : Int)"));
    for text in ["n\n2\n", "n\nx\n"] {
        fs::write(&table, text).unwrap();
        enter(":reload");
        enter("(loaded, typed)");
    }
    let error = "error: the column `n` needs an integer, but this cell is `x`";
    assert_eq!(*page.0.borrow(), ["([2], [2])", error, error, "([2], [2])"]);
}

#[test]
fn save_keeps_the_imports_that_are_needed() {
    let room = folder(&[("a.csv", "a,b\n1,2\n"), ("out/keep", "")]);
    let input = "import \"a.csv\" as rows (a b : Int)\nimport \"a.csv\" as rows (a : Int)\nlet old u = rows\n\
                 -- The second column.\nimport \"a.csv\" as rows (b : Int)\n:source rows\n:save saved.rel\n:save out/saved.rel";
    let second = "-- The second column.\nimport \"a.csv\" as rows (b : Int)\n";
    assert_eq!(run(room.path(), "-i", input).stdout, second);
    let saved = fs::read_to_string(room.path().join("saved.rel")).unwrap();
    assert_eq!(saved, format!("import \"a.csv\" as rows_2 (a : Int)\n\nlet old u = rows_2\n\n{second}"));
    assert_eq!(run(room.path(), "out/saved.rel -", "(old (), rows)").stdout, "([1], [2])\n");
}

#[test]
fn analyze_knows_the_types_of_the_columns() {
    let room = shop();
    let output = run(room.path(), "analyze ref.rel --only cost", "");
    assert_eq!((&*output.stdout, output.status), ("cost (code : Int)\n  results: 1 | 2\n", 0));
    fs::write(room.path().join("bad.rel"), "import \"marks.csv\" as marks (mark : String)\nsum marks").unwrap();
    assert_eq!(objects(&run(room.path(), "analyze bad.rel --json", ""))[1]["warning"], "type-fault");
}

#[test]
fn reach_finds_its_input_in_the_data() {
    assert_eq!(run(shop().path(), "reach ref.rel:4 --count 2", "").stdout, "cost 4711\n-- no more\n");
}

#[test]
fn grading_runs_on_data_and_keeps_other_files_shut() {
    let room = shop();
    let finding = |text: &str| {
        fs::write(room.path().join("ann.rel"), text).unwrap();
        objects(&run(room.path(), "diff ref.rel ann.rel --json", "")).remove(0)
    };
    let same = finding(PRICES);
    assert!(same["verdict"] == "equivalent", "{same}");
    let wrong = finding("let cost code = 1");
    assert!(wrong["verdict"] == "differs" && wrong.to_string().contains("cost 4711"), "{wrong}");
    for import in ["\"marks.csv\" as marks (mark : Int)", "\"marks.csv\" as marks", "\"none.txt\" as marks"] {
        let refused = finding(&format!("import {import}\nlet cost code = 1"));
        assert!(refused["message"].as_str().unwrap().contains("a submission may not import"), "{refused}");
    }
    assert!(run(room.path(), "suite ref.rel", "").stdout.contains("cost 4711 == 2"));
}
