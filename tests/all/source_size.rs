//! Long programs load, on a small stack, and those over a limit are refused with a message.

use relish::Source;
use relish::text::MOST_FILE_BYTES;

use crate::static_errors::{messages, messages_of};
use crate::support::folder;

const LONG: usize = 100_000;

// What docs/limits.md promises.
const MOST_NESTING: usize = 1_000;
const MOST_WIDTH: usize = 10_000;
const MOST_CAPTURES: usize = 10_000;
const MOST_DIGITS: usize = 100_000;
const MOST_IMPORT_DEPTH: usize = 100;

fn numbered(count: usize, piece: &str) -> String {
    (0..count).map(|number| piece.replace('#', &number.to_string())).collect()
}

/// The first line of the first message, from a thread whose stack is far too small for unguarded recursion.
fn verdict(text: String) -> String {
    let thread = std::thread::Builder::new().stack_size(512 * 1024).spawn(move || messages_of(&text));
    thread.unwrap().join().unwrap().lines().next().unwrap_or("loads").to_owned()
}

#[test]
fn long_chains_load() {
    for link in ["true && ", "1 + ", "1 :: ", "- ", "let x = 1 in ", "if true then 1 else "] {
        assert_eq!(verdict(link.repeat(LONG) + "1"), "loads", "{link}");
    }
}

#[test]
fn long_lists_and_files_load() {
    assert_eq!(verdict(format!("let [{0}] = [{0}]", "1, ".repeat(LONG))), "loads");
    assert_eq!(verdict(numbered(LONG, "let f# x = Name#\n")), "loads");
    assert_eq!(verdict(format!("match 1 with {} end", numbered(5_000, "| # -> 1 "))), "loads");
    assert_eq!(verdict(format!("exists x. either {} end", numbered(5_000, "| x == # "))), "loads");
}

#[test]
fn nesting_is_limited() {
    let forms = [
        ("(", "1", ")"),
        ("[", "1", "]"),
        ("S(", "1", ")"),
        ("match 1 with _ -> ", "1", " end"),
        ("if true then ", "1", " else 1"),
        ("id (let x = ", "1", " in x)"),
        ("fun x -> ", "1", ""),
    ];
    for (open, middle, close) in forms {
        let nested = |depth: usize| format!("{}{middle}{}", open.repeat(depth), close.repeat(depth));
        let deepest = if open.starts_with("id") { MOST_NESTING / 2 } else { MOST_NESTING };
        assert_eq!(verdict(nested(deepest)), "loads", "{open}");
        assert!(verdict(nested(deepest + 1)).contains("nested more than 1000 levels"), "{open}");
    }
    let brackets = |middle: &str| format!("{}{middle}{}", "[".repeat(MOST_NESTING - 1), "]".repeat(MOST_NESTING - 1));
    assert_eq!(verdict(format!("let f {} = exists (y : {}). true", brackets("x"), brackets("Int"))), "loads");
    // A parser that tried a faulty part twice at each level would never finish these.
    for open in ["(", "[", "S(", "f (", "- (", "match 1 with S(x) -> ", "grab ("] {
        assert!(verdict(open.repeat(200) + "?").starts_with("error: "), "{open}");
    }
    assert!(verdict(format!("let {}?", "S(".repeat(200))).starts_with("error: "));
    assert!(verdict("(".repeat(LONG)).contains("nested more than"));
    assert_eq!(verdict("let f x = match x with _ -> 1\n".repeat(2_000)), "error: this `match` has no `end`");
}

#[test]
fn width_is_limited() {
    let forms = [
        ("(@1)", "#, ", MOST_WIDTH - 1),
        ("Wide(@1)", "#, ", MOST_WIDTH - 1),
        ("let f @= 1", "x# ", MOST_WIDTH),
        ("id @", "# ", MOST_WIDTH),
        ("let [@] = range 1 5", "x#, ", MOST_WIDTH),
        ("id (grab 1 (exists @. true))", "x# ", MOST_WIDTH),
        ("data T = T(@Int)", "Int, ", MOST_WIDTH - 1),
    ];
    for (form, piece, most) in forms {
        assert_eq!(verdict(form.replace('@', &numbered(most, piece))), "loads", "{form}");
        assert!(verdict(form.replace('@', &numbered(most + 1, piece))).ends_with("the limit is 10000"), "{form}");
    }
    let capturing = |count| format!("{} fun y -> [{}]", numbered(count, "let x# = 1 in "), numbered(count, "x#, "));
    assert_eq!(verdict(capturing(MOST_CAPTURES)), "loads");
    assert_eq!(verdict(capturing(MOST_CAPTURES + 1)), "error: this function needs too many outer variables");
}

#[test]
fn numbers_and_files_are_limited() {
    assert_eq!(verdict("9".repeat(MOST_DIGITS)), "loads");
    assert_eq!(verdict("9".repeat(MOST_DIGITS + 1)), "error: this number has 100001 digits, and the limit is 100000");
    assert_eq!(verdict(" ".repeat(MOST_FILE_BYTES + 1)), "error: `test.rel` is larger than the limit of 32 MiB");
}

#[test]
fn import_depth_is_limited() {
    let last = MOST_IMPORT_DEPTH + 1;
    // Each file imports the next one twice, which takes for ever unless it is loaded once.
    let text = |at| if at == last { String::new() } else { format!("import \"{}.rel\"\n", at + 1).repeat(2) };
    let files: Vec<_> = (0..=last).map(|at| (format!("{at}.rel"), text(at))).collect();
    let folder = folder(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    assert_eq!(messages(Source::file(&folder.path().join("1.rel"))), "");
    assert!(messages(Source::file(&folder.path().join("0.rel"))).contains("more than 100 files deep"));
}
