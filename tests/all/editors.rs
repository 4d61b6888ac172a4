//! The TextMate grammar reads source as the real one does.

use std::collections::BTreeSet;

use relish::text::{TokenKind, tokens};
use serde_json::Value;

use crate::support::{files_under, finish, program, root, skip};

fn json(name: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(root().join("editors/vscode").join(name)).unwrap()).unwrap()
}

/// The pieces of `source` with their scopes, as VS Code finds them.
fn tokenise(source: &str) -> Option<Vec<(String, String)>> {
    let (mut node, folder) = (program(&["node"])?, root().join("tests/textmate"));
    if !folder.join("node_modules").is_dir() {
        skip("run `npm ci` in tests/textmate");
        return None;
    }
    let grammar = root().join("editors/vscode/relish.tmLanguage.json");
    let output = finish(node.arg(folder.join("tokenise.js")).arg(grammar), source);
    assert_eq!(output.status, 0, "{}", output.stderr);
    let lines = output.stdout.lines().map(|line| serde_json::from_str::<Vec<(String, String)>>(line).unwrap());
    Some(lines.flat_map(|line| line.into_iter().chain([("\n".to_owned(), String::new())])).collect())
}

fn fits(kind: TokenKind, text: &str, scope: &str) -> bool {
    let scopes: &[&str] = match kind {
        // These are keywords only in some places.
        TokenKind::Name if matches!(text, "all" | "as" | "rec") => {
            &["variable", "entity.name.function", "keyword", "storage"]
        }
        TokenKind::Name | TokenKind::Keyword if text == "distinct" => &["variable", "entity.name.function", "keyword"],
        TokenKind::Name => &["variable", "entity.name.function"],
        TokenKind::Keyword => &["keyword.control", "storage", "constant.language"],
        TokenKind::Constructor => &["entity.name.type", "entity.name.namespace"],
        TokenKind::Number => &["constant.numeric"],
        TokenKind::Text => &["string", "constant.character.escape"],
        TokenKind::Comment => &["comment"],
        TokenKind::Operator => &["keyword.operator", "punctuation.separator"],
        TokenKind::Bracket => &["punctuation.section"],
    };
    scopes.iter().any(|start| scope.starts_with(start))
}

/// The strings in a rule of the real grammar.
fn strings_of(rule: &str) -> BTreeSet<String> {
    let grammar = std::fs::read_to_string(root().join("grammar/relish.pest")).unwrap();
    let (_, rest) = grammar.split_once(&format!("\n{rule} ")).unwrap();
    rest.split_once('}').unwrap().0.split('"').skip(1).step_by(2).map(str::to_owned).collect()
}

#[test]
fn each_token_gets_a_scope_of_its_kind() {
    let mut source =
        "#!/usr/bin/env relish\nlet größe x' = Été(1_000, \"\\\"-- \\u{e9}\") -- \"\n\"open\nS.of_int\n".to_owned();
    source.extend(strings_of("keyword").iter().map(|word| format!("{word}\n{word}s {word}' x{word} x'{word}\n")));
    source.extend(strings_of("operator").iter().map(|sign| format!("a {sign} b{sign}1\n")));
    for file in ["prelude", "examples", "course"].iter().flat_map(|name| files_under(&root().join(name), "rel")) {
        source += &std::fs::read_to_string(file).unwrap();
    }
    let Some(pieces) = tokenise(&source) else { return };
    let scope_of_byte: Vec<&str> =
        pieces.iter().flat_map(|(text, scope)| text.bytes().map(|_| scope.as_str())).collect();
    assert_eq!(scope_of_byte.len(), source.len() + 1);
    for (range, kind) in tokens(&source) {
        let (text, line) = (&source[range.clone()], source[range.start..].lines().next().unwrap());
        for scope in &scope_of_byte[range] {
            assert!(fits(kind, text, scope), "`{text}` is a {kind:?} but has the scope {scope}, at: {line}");
        }
    }
}

#[test]
fn a_word_is_scoped_by_its_place() {
    let source = "import \"a\" as A\nlet rec go x = grab all (all as _)\nlet y = A.b \"\\n\\q\"";
    let Some(pieces) = tokenise(source) else { return };
    let scopes = |word: &str| {
        let scopes = pieces.iter().filter(|(text, _)| text == word).map(|(_, scope)| scope.trim_end_matches(".relish"));
        scopes.collect::<Vec<_>>().join(" ")
    };
    for (word, expected) in [
        ("as", "keyword.control.import variable.other"),
        ("all", "keyword.control.search variable.other"),
        ("rec", "storage.type"),
        ("go", "entity.name.function"),
        ("y", "variable.other"),
        ("A", "entity.name.type entity.name.namespace"),
        ("_", "variable.language.blank"),
        ("\\n", "constant.character.escape"),
        ("\\q", "invalid.illegal.escape"),
    ] {
        assert_eq!(scopes(word), expected, "{word}");
    }
}

#[test]
fn tabled_and_distinct_are_keywords_only_in_their_places() {
    let source = "tabled letrec f x = tabled\ngrab 2 distinct (distinct x)\nimport \"a.csv\" as rows (b : Int)";
    let Some(pieces) = tokenise(source) else { return };
    let scopes = |word: &str| pieces.iter().filter(|each| each.0 == word).map(|each| &each.1[..]).collect::<Vec<_>>();
    assert_eq!(scopes("tabled"), ["storage.modifier.relish", "variable.other.relish"]);
    assert_eq!(scopes("distinct"), ["keyword.control.search.relish", "variable.other.relish"]);
    assert_eq!(scopes("as"), ["keyword.control.import.relish"]);
}

#[test]
fn the_extension_names_its_files() {
    let contributes = &json("package.json")["contributes"];
    let named = |path: &Value| json(path.as_str().unwrap());
    assert_eq!(named(&contributes["grammars"][0]["path"])["scopeName"], contributes["grammars"][0]["scopeName"]);
    assert_eq!(named(&contributes["languages"][0]["configuration"])["comments"]["lineComment"], "--");
}
