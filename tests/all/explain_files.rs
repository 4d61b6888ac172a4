//! The search tree's files: the graph as Graphviz reads it, and the page in a real browser.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::explain::with_lesson;
use crate::support::{finish, folder, program};

const SPLITS: &str = "exists x y. join x y == [1, 2] && y != [2]";

/// Text that would be markup, an escape or a place to fill, if it were not kept as text.
const AWKWARD: &str = r#"</script><img src=x onerror=alert(1)><!-- &lt; {{script}} \\n \""#;

/// Writes the trees of two queries.
fn write(file: &Path) -> String {
    let awkward = format!("exists s. either s == \"{AWKWARD}\" | s == 1 end");
    let output = with_lesson(&["--tree", file.to_str().unwrap(), "-e", SPLITS, "-e", &awkward], "");
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    fs::read_to_string(file).unwrap()
}

#[test]
fn the_graph_and_the_text() {
    let folder = folder(&[]);
    insta::assert_snapshot!(write(&folder.path().join("tree.dot")) + &write(&folder.path().join("tree.txt")));
}

#[test]
fn graphviz_draws_the_graph() {
    let Some(mut dot) = program(&["dot"]) else { return };
    let output = finish(dot.arg("-Tsvg"), write(&folder(&[]).path().join("tree.dot")));
    assert_eq!(output.status, 0, "{}", output.stderr);
    assert_eq!(output.stdout.matches("class=\"node\"").count(), 8);
    assert!(output.stdout.contains("&lt;/script&gt;") && output.stdout.contains("&amp;lt;"), "{}", output.stdout);
}

#[test]
fn a_bad_file_is_refused_before_anything_runs() {
    for (file, complaint) in
        [("lesson.rel", "ends in .html, .dot or .txt"), ("no/such.dot", "cannot write no/such.dot")]
    {
        let output = with_lesson(&["--tree", file, "-e", "1"], "");
        assert_eq!((output.status, output.stdout.as_str()), (2, ""));
        assert!(output.stderr.contains(complaint), "{}", output.stderr);
    }
}

/// Uses the page as a teacher would, and leaves what was on the screen after each action as the page's only text.
const TEACHER: &str = r##"<script type="module">
const seen = [];
const visible = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
const texts = (selector) => visible(selector).map((e) => e.textContent);
const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const look = () => {
  const places = visible(".way").map((e) => e.getBoundingClientRect());
  seen.push({
    position: texts("output")[0], nodes: texts(".node"), edges: texts(".edge"), current: texts(".current")[0],
    details: texts("aside pre"), marked: texts("mark")[0], title: texts("h1")[0], images: document.images.length,
    overlaps: places.some((a) => places.some((b) => overlap(a, b))),
  });
};
const press = (key) => { document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })); look(); };
const set = (selector, change, event) => { Object.assign(document.querySelector(selector), change).dispatchEvent(new Event(event)); look(); };
look();
press("ArrowRight");
document.querySelector("[aria-label=Next]").click(); look();
press("End");
press("ArrowLeft");
document.querySelector(".node.answer").click(); look();
set("input", { value: 1 }, "input");
set("select", { selectedIndex: 1 }, "change");
press("End");
document.documentElement.textContent = "SEEN" + encodeURIComponent(JSON.stringify(seen)) + "SEEN";
</script>"##;

fn percent_decoded(text: &str) -> Vec<u8> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap().as_bytes().to_vec();
    for piece in pieces {
        bytes.push(u8::from_str_radix(&piece[..2], 16).unwrap());
        bytes.extend(piece[2..].bytes());
    }
    bytes
}

#[test]
fn the_page_steps_through_the_search_in_a_browser() {
    let Some(mut browser) = program(&["chromium", "chromium-browser", "google-chrome"]) else { return };
    let folder = folder(&[]);
    let file = folder.path().join("tree.html");
    let page = write(&file);
    assert!(!page.contains("<link") && !page.contains("<img") && !page.contains("src=\""), "it needs another file");
    fs::write(&file, page + TEACHER).unwrap();
    // Chromium's sandbox refuses to run as root.
    #[cfg(unix)]
    browser.args((std::os::unix::fs::MetadataExt::uid(&file.metadata().unwrap()) == 0).then_some("--no-sandbox"));
    browser.args(["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--window-size=1280,860", "--dump-dom"]);
    browser.args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]);
    let output =
        finish(browser.arg(format!("--user-data-dir={}", folder.path().join("profile").display())).arg(&file), "");
    let report = output.stdout.split("SEEN").nth(1).filter(|report| report.starts_with('%'));
    let seen: Vec<Value> =
        serde_json::from_slice(&percent_decoded(report.unwrap_or_else(|| panic!("{output:?}")))).unwrap();

    let positions: Vec<&str> = seen.iter().map(|screen| screen["position"].as_str().unwrap()).collect();
    assert_eq!(
        positions,
        ["1 of 5", "2 of 5", "3 of 5", "5 of 5", "4 of 5", "2 of 5", "1 of 5", "1 of 3", "3 of 3"]
            .map(|at| format!("step {at}"))
    );
    assert!(seen.iter().all(|screen| screen["overlaps"] == false && screen["images"] == 0), "{seen:#?}");
    assert_eq!(seen[0]["nodes"], json!(["1. fork: join x y == [1, 2]", "open", "open"]));
    assert_eq!(seen[0]["edges"], json!(["", "x = []", "x = x2 :: rest"]));
    assert_eq!(seen[1]["current"], "2. answer: x = [], y = [1, 2]");
    assert!(seen[0]["marked"].as_str().unwrap().starts_with("match xs with"), "{}", seen[0]);
    assert_eq!(seen[2]["nodes"].as_array().unwrap().len(), 5);
    assert!(
        ["x = 1 :: rest", "y != [2]"].iter().all(|fact| seen[2]["details"].as_array().unwrap().contains(&json!(fact)))
    );
    assert!(seen[3]["details"].to_string().contains("-- 2 answers, no more"));
    assert_eq!(seen[4]["current"], "4. fails: `[2]` must differ from `[2]`");
    assert_eq!(seen[6], seen[0]);
    assert!(seen[8]["title"].as_str().unwrap().contains(AWKWARD));
    assert_eq!(seen[8]["nodes"][1], format!("2. answer: s = \"{AWKWARD}\""));
}

#[test]
fn the_tree_shows_the_side_search_that_won() {
    let coins = "letrec coins n l = either n == 0 && l == []
  | exists c t. l == c :: t && coins (n - c) t && member c [1, 2] && c <= n end
exists l. coins 5 l";
    let folder = folder(&[]);
    let file = folder.path().join("tree.txt");
    with_lesson(&["--tree", file.to_str().unwrap(), "-e", coins], "");
    let tree = fs::read_to_string(file).unwrap();
    assert!(tree.ends_with("\n-- 8 answers, no more\n") && !tree.contains("→ open"), "{tree}");
    assert_eq!(tree.matches("→ answer").count(), 8, "{tree}");
}
