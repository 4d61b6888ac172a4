//! The warnings at load, `relish check`, and what is said of a run that goes wrong.

use relish::editor::Document;
use relish::{Message, Source};

use crate::support::{binary, files_under, finish, folder, relish, root, run, system};

fn messages(source: Source<'_>) -> Vec<Message> {
    Document::new(system(), source).unwrap().messages()
}

fn lines(messages: &[Message]) -> Vec<usize> {
    messages.iter().map(|message| message.place().unwrap().line).collect()
}

fn marked_lines(text: &str) -> Vec<usize> {
    (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("-- here")).map(|(number, _)| number).collect()
}

#[test]
fn each_mistake_is_reported_on_its_line_and_no_other() {
    let mut all = String::new();
    for path in files_under(&root().join("tests/mistakes"), "rel") {
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let found = messages(Source::text(name, &text));
        all.extend(found.iter().map(|message| format!("{message}\n")));
        assert_eq!(lines(&found), marked_lines(&text), "{all}");
    }
    insta::assert_snapshot!(all);
}

#[test]
fn what_is_legal_gets_no_warning() {
    let shipped =
        ["prelude", "examples", "benches"].into_iter().flat_map(|name| files_under(&root().join(name), "rel"));
    // The submissions are wrong on purpose.
    let right = shipped.filter(|path| !path.components().any(|part| part.as_os_str() == "submissions"));
    for path in right.chain([root().join("tests/legal.rel")]) {
        let found = messages(Source::file(&path));
        assert!(found.is_empty(), "{}", found.iter().map(Message::to_string).collect::<Vec<_>>().join("\n"));
    }
}

#[test]
fn no_solution_of_the_course_gets_a_warning() {
    for path in files_under(&root().join("course"), "rel") {
        let text = std::fs::read_to_string(&path).unwrap();
        let (given, sections) = text.split_once("\n--# ").unwrap();
        let solutions = Vec::from_iter(sections.split("\n--# ").filter_map(|section| section.strip_prefix("solution")));
        assert!(!solutions.is_empty());
        for solution in solutions {
            let found = messages(Source::text("solution.rel", &format!("{given}{solution}")));
            assert!(found.is_empty(), "{}\n{}", path.display(), found[0]);
        }
    }
}

#[test]
fn a_warning_changes_no_output_or_status() {
    let output = run("exists xs. length xs == 1 && sum xs == [1]");
    assert_eq!((output.stdout.as_str(), output.status), ("-- no answers\n", 0));
    assert!(output.stderr.starts_with("warning: these two sides can never be equal"), "{output:?}");
}

#[test]
fn every_syntax_error_is_reported_and_the_rest_is_checked() {
    let text = "let f x = (x + 1 -- here
let g y = f y + nowhere -- here

data T = A | | B -- here
let h (t : T) = t -- here
exists (t : T). h t == g 1
let size xs = match xs with
  | [] -> 0
  | _ :: rest => 1 -- here
  end
exists xs. size xs + 1 == [] -- here
1 + ) -- here";
    let found = messages(Source::text("a.rel", text));
    assert_eq!(lines(&found), marked_lines(text), "{found:#?}");
    assert_eq!(run(text).stderr.matches("error: ").count(), 6);
}

#[test]
fn check_runs_nothing_and_tells_of_each_fault_once() {
    let files = [
        ("fine.rel", "debug 1\nassert false"),
        ("lib.rel", "let f x = x +\n"),
        ("a.rel", "import \"lib.rel\"\nf 1\nlength 3"),
        ("b.rel", "import \"lib.rel\"\nf 2"),
    ];
    let room = folder(&files);
    let check = |files: &[&str]| finish(binary().current_dir(&room).arg("check").args(files), "1 + []");
    let fine = check(&["fine.rel"]);
    assert_eq!((fine.stdout.as_str(), fine.stderr.as_str(), fine.status), ("", "", 0));
    let faulty = check(&["a.rel", "b.rel", "-", "fine.rel"]);
    let counts = ["error: ", "warning: "].map(|word| faulty.stderr.matches(word).count());
    assert_eq!((faulty.stdout.as_str(), counts, faulty.status), ("", [1, 2], 1), "{faulty:?}");
    assert_eq!(check(&["none.rel", "a.rel"]).status, 2);
}

#[test]
fn the_prompt_warns_of_what_no_error_will_show() {
    let output =
        finish(binary().arg("-i"), "let f x = length 3 + x\nlength 3\nexists x. x + 1 == []\nexists x. false\n");
    let counts = ["warning: ", "uncaught error: ", "`:why`"].map(|word| output.stderr.matches(word).count());
    assert_eq!(counts, [2, 1, 1], "{}", output.stderr);
    assert!(!relish(&["-e", "exists x. false"]).stderr.contains(":why"));
}

#[test]
fn a_run_that_goes_wrong_is_told_in_the_users_terms() {
    // These hide each value from the warnings.
    let hide = "let hide v = head (grab 1 (exists w. (fun u -> u == v) w))\n";
    let programs = [
        "let greet name = name ++ \"!\"\ngreet (hide \"Ann\")",
        "let is_vowel c = member [\"a\", \"e\"] c\nis_vowel (hide 1)",
        "map length (hide [[1], 2])",
        "zip (hide 1) [2]",
        "let area s = match s with | Square(a) -> a * a end\narea (hide Circle(2))",
        "let both a b = match (a, b) with | ([], []) -> 0 end\nboth (hide [1]) 2",
        "let add a b = a + b\nadd 1 (hide \"one\")",
        "hide (1, 2) < (1, \"b\")",
        "last [1]",
        "let same p = not (exists q. p == (q, q))\nexists x xs. same x && xs == []",
        "let same p = not (exists q. p == (q, q))\nexists x xs. same x && xs == [x]",
        "exists a b c. all (between 2 1000000) [a, b, c] && a * a * a + b * b * b == c * c * c",
        "letrec depth t = match t with | [_] -> depth (hide t) + 1 end\nexists t. depth t == 0 - 1",
    ];
    let told = programs.map(|program| relish(&["--max-steps=3000", "-e", &format!("{hide}{program}")]).stderr);
    insta::assert_snapshot!(told.join("\n"));
}
