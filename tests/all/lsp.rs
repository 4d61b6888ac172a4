//! `relish lsp`: through a small client of our own, and through Neovim.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::oracle::choices::Random;
use crate::support::{binary, finish, folder, program, root};

struct Client {
    room: TempDir,
    server: Child,
    output: BufReader<ChildStdout>,
}

fn at(line: u32, character: u32) -> Value {
    json!({ "line": line, "character": character })
}

/// The name of a location's file, its line, and its columns.
fn brief(location: &Value) -> String {
    let (file, range) = (location["uri"].as_str().unwrap_or_default().rsplit('/').next().unwrap(), &location["range"]);
    format!("{file}:{}:{}-{}", range["start"]["line"], range["start"]["character"], range["end"]["character"])
}

fn each(list: &Value, show: impl Fn(&Value) -> String) -> Vec<String> {
    list.as_array().unwrap_or_else(|| panic!("{list}")).iter().map(show).collect()
}

impl Client {
    fn new(files: &[(&str, &str)]) -> Self {
        let (room, mut command) = (folder(files), binary());
        command
            .arg("lsp")
            .env("XDG_CACHE_HOME", room.path().join(".cache"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut client = Self { room, output: BufReader::new(server.stdout.take().unwrap()), server };
        client.request("initialize", json!({ "capabilities": {}, "rootUri": client.uri("") }));
        client.send(&json!({ "method": "initialized", "params": {} }));
        client
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}/{}", self.room.path().display(), name.replace(' ', "%20"))
    }

    fn send(&mut self, message: &Value) {
        let mut message = message.clone();
        message["jsonrpc"] = "2.0".into();
        let text = message.to_string();
        write!(self.server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            (0..2).for_each(|_| _ = self.output.read_line(&mut header).unwrap());
            let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
            self.output.read_exact(&mut body).unwrap();
            let message = serde_json::from_slice(&body).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    /// The result, or the message of the error.
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({ "id": 1, "method": method, "params": params }));
        let response = self.wait_for(|message| message["id"] == 1);
        response.get("error").map_or(&response["result"], |error| &error["message"]).clone()
    }

    fn ask(&mut self, method: &str, name: &str, position: Value, more: Value) -> Value {
        let mut params = json!({ "textDocument": { "uri": self.uri(name) }, "position": position });
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The diagnostics of a file, after this notification.
    fn tell(&mut self, method: &str, params: Value, name: &str) -> Value {
        self.send(&json!({ "method": format!("textDocument/{method}"), "params": params }));
        let uri = self.uri(name);
        self.wait_for(|message| message["params"]["uri"] == uri)["params"]["diagnostics"].take()
    }

    fn open(&mut self, name: &str, text: &str) -> Value {
        let document = json!({ "uri": self.uri(name), "languageId": "relish", "version": 1, "text": text });
        self.tell("didOpen", json!({ "textDocument": document }), name)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return drop(self.server.kill());
        }
        self.request("shutdown", Value::Null);
        self.send(&json!({ "method": "exit" }));
        assert!(self.server.wait().unwrap().success());
    }
}

const LIBRARY: &str = "-- Twice a number.\r\nlet double n = 2 * n\r\ndata Shape = Dot | Line(Int)\r\n";
const MAIN: &str =
    "import \"my lib.rel\" as L\nlet four x = L.double (L.double x)\nexists x. four x == 8 && member Dot [Dot]\n";

#[test]
fn positions_are_right_after_emoji_accents_and_crlf() {
    let mut client = Client::new(&[]);
    let found = client.open("a.rel", "let a = 1\r\n\r\nlet b = (\"😀e\u{301}\", nowhere, a)\r\nlength 3\r\n");
    assert_eq!(each(&found, |it| format!("{} {}", brief(it), it["severity"])), [":2:17-24 1", ":3:0-8 2"]);
    assert_eq!(found[1]["message"], "this call always fails\n`length` needs a list, but gets `3`");
    assert_eq!(brief(&client.ask("definition", "a.rel", at(2, 26), Value::Null)), "a.rel:0:4-5");
}

#[test]
fn an_edit_is_checked_in_the_files_that_import_it() {
    let mut client = Client::new(&[("my lib.rel", LIBRARY)]);
    assert_eq!((client.open("main.rel", MAIN), client.open("my lib.rel", LIBRARY)), (json!([]), json!([])));
    client.wait_for(|message| message["params"]["diagnostics"].is_array());
    let change = json!({ "range": { "start": at(1, 19), "end": at(1, 20) }, "text": ")" });
    let params =
        json!({ "textDocument": { "uri": client.uri("my lib.rel"), "version": 2 }, "contentChanges": [change] });
    let found = client.tell("didChange", params, "main.rel");
    assert_eq!(each(&found, brief), [":0:7-19"]);
    assert_eq!(brief(&found[0]["relatedInformation"][0]["location"]), "my%20lib.rel:1:19-20");
    let params = json!({ "textDocument": { "uri": client.uri("my lib.rel") } });
    assert_eq!(client.tell("didClose", params, "main.rel"), json!([]));
}

#[test]
fn names_are_followed_across_files_and_into_the_libraries() {
    let mut client = Client::new(&[
        ("my lib.rel", LIBRARY),
        ("sub/other.rel", "import \"../my lib.rel\"\ndouble 1"),
        ("own.rel", "let double = 1"),
    ]);
    client.open("main.rel", MAIN);
    let hover = client.ask("hover", "main.rel", at(1, 16), Value::Null);
    let expected = "```relish\ndouble n\n```\n\nTwice a number.\n\n```text\ndouble, on any arguments\n  results: Int\n  may meet a type fault\n```";
    assert_eq!(hover["contents"]["value"], expected);
    assert_eq!(brief(&client.ask("definition", "main.rel", at(1, 16), Value::Null)), "my%20lib.rel:1:4-10");
    assert_eq!(brief(&client.ask("definition", "main.rel", at(2, 33), Value::Null)), "my%20lib.rel:2:13-16");

    let member = client.ask("definition", "main.rel", at(2, 26), Value::Null);
    let prelude = std::fs::read_to_string(member["uri"].as_str().unwrap().strip_prefix("file://").unwrap()).unwrap();
    let line = prelude.lines().nth(member["range"]["start"]["line"].as_u64().unwrap() as usize).unwrap();
    assert!(line.starts_with("letrec member x xs") && brief(&member).ends_with(":7-13"), "{member}");

    let uses = client.ask("references", "main.rel", at(1, 16), json!({ "context": { "includeDeclaration": false } }));
    assert_eq!(each(&uses, brief), ["main.rel:1:15-21", "main.rel:1:25-31", "other.rel:1:0-6"]);
    let mut rename = |position, name: &str| client.ask("rename", "main.rel", position, json!({ "newName": name }));
    let counts = |edit: Value| {
        Vec::from_iter(edit["changes"].as_object().unwrap().values().map(|edits| edits.as_array().unwrap().len()))
    };
    assert_eq!(counts(rename(at(1, 16), "twice")), [2, 1, 1]);
    assert_eq!(counts(rename(at(1, 9), "member")), [2]);
    assert_eq!(rename(at(1, 16), "n"), "`n` is in use there already");
    assert_eq!(rename(at(2, 26), "has"), "`member` is built in");
    assert!(rename(at(1, 16), "match").as_str().unwrap().contains("not reserved"));
}

#[test]
fn completion_and_the_outline_work_while_an_item_is_unfinished() {
    let mut client = Client::new(&[]);
    client.open("a.rel", "data Shape = Dot\nlet (low, high) = (1, 2)\nlet area s = 0\nlet f length_of = (len");
    let labels = each(&client.ask("completion", "a.rel", at(3, 22), Value::Null), |it| {
        format!("{} {}", it["label"], it["detail"])
    });
    assert_eq!(labels, [r#""length" "length xs""#, r#""length_of" null"#]);
    let outline = client.ask("documentSymbol", "a.rel", Value::Null, Value::Null);
    assert_eq!(each(&outline, |it| it["name"].as_str().unwrap().to_owned()), ["Shape", "low", "high", "area"]);
}

#[test]
fn a_lens_shows_the_first_answers() {
    let mut client = Client::new(&[]);
    client.open("a.rel", "let low = 3\nexists x. x > low\nletrec loop x = loop x\nloop 1\nlet never = loop 1");
    let lenses = client.ask("codeLens", "a.rel", Value::Null, Value::Null);
    assert_eq!(
        each(&lenses, |it| format!("{} {}", brief(it), it["command"]["title"])),
        [":1:0-17 \"Run\"", ":3:0-6 \"Run\""]
    );
    let shown = [0, 1].map(|lens| {
        client.send(&json!({ "id": 2, "method": "workspace/executeCommand", "params": lenses[lens]["command"] }));
        client.wait_for(|message| message["method"] == "window/showMessage")["params"]["message"].take()
    });
    assert_eq!(
        shown,
        [
            "x = 4\nx = 5\nx = 6\nx = 7\nx = 8\n-- 5 answers",
            "-- stopped after 0 answers: reached the time limit of 2 s"
        ]
    );
    let title = client.ask("codeLens", "a.rel", Value::Null, Value::Null)[0]["command"]["title"].take();
    assert_eq!(title, "x = 4; x = 5; x = 6; x = 7; x = 8; -- 5 answers");
}

#[test]
fn any_text_is_survived() {
    let (mut client, mut random) = (Client::new(&[]), Random(1));
    let files = [
        "examples/types.rel",
        "examples/dependencies.rel",
        "tests/legal.rel",
        "prelude/std/map.rel",
        "prelude/prelude.rel",
    ];
    let texts = files.map(|file| Vec::from_iter(std::fs::read_to_string(root().join(file)).unwrap().chars()));
    let deep = "(".repeat(5000);
    let pieces = [
        "",
        "",
        "(",
        ")",
        "\"",
        "\n",
        "\r",
        "😀",
        "\u{301}",
        "\u{FEFF}",
        "\0",
        "_",
        " let ",
        "\nletrec ",
        " end ",
        "X.",
        &deep,
    ];
    for _ in 0..std::env::var("RELISH_TEXTS").map_or(60, |count| count.parse().unwrap()) {
        let mut text = random.pick(&texts);
        for _ in 0..random.below(4) {
            let start = random.below(text.len());
            text.splice(start..text.len().min(start + random.below(12)), random.pick(&pieces).chars());
        }
        let text = String::from_iter(text);
        client.open("a.rel", &text);
        let expected = relish::editor::Document::new(crate::support::system(), relish::Source::text("a.rel", &text));
        expected.iter().for_each(|document| drop(document.messages()));
        for method in ["hover", "definition", "references", "rename", "completion", "documentSymbol", "codeLens"] {
            let position = at(random.below(60) as u32, random.below(50) as u32);
            let answer = client.ask(
                method,
                "a.rel",
                position,
                json!({ "newName": "z", "context": { "includeDeclaration": true } }),
            );
            assert_ne!(answer, "this met a fault in relish", "{method} on\n{text}");
        }
    }
    assert_eq!(client.request("nothing/such", Value::Null), "relish has no `nothing/such`");
}

/// The manual's own lines set Neovim up.
#[test]
fn neovim_is_served() {
    let Some(mut neovim) = program(&["nvim"]) else { return };
    let manual = std::fs::read_to_string(root().join("docs/editors.md")).unwrap();
    let setup = manual.split_once("```lua\n").unwrap().1.split_once("```").unwrap().0;
    let main = format!("{}exists y. (\"😀\", four y) == (y, [])\r\n", MAIN.replace('\n', "\r\n"));
    let room = folder(&[("my lib.rel", LIBRARY), ("main.rel", &main), ("init.lua", setup)]);
    let beside = Path::new(env!("CARGO_BIN_EXE_relish")).parent().unwrap().to_owned();
    let path =
        std::env::join_paths([beside].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())));
    neovim
        .current_dir(&room)
        .env("PATH", path.unwrap())
        .envs(["XDG_STATE_HOME", "XDG_CACHE_HOME"].map(|name| (name, room.path())));
    let output =
        finish(neovim.args(["--headless", "-n", "-u", "init.lua", "-l"]).arg(root().join("tests/neovim.lua")), "");
    let expected = "warning 4:10-37 these two sides can never be equal\ndefinition my lib.rel 2:4\nlens x = 2; -- 1 answer, no more\n\
                    renamed let four x = L.twice (L.twice x)\nmended 0\n";
    assert_eq!(output.stdout, expected, "{}", output.stderr);
}
