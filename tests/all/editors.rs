//! The TextMate grammar knows the same words and signs as the real one.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::root;

fn json(name: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(root().join("editors/vscode").join(name)).unwrap()).unwrap()
}

/// The regular expressions of one part of the TextMate grammar.
fn expressions(part: &str) -> Vec<String> {
    let grammar = json("relish.tmLanguage.json");
    let patterns = grammar["repository"][part]["patterns"].as_array().unwrap();
    patterns.iter().map(|pattern| pattern["match"].as_str().unwrap().to_owned()).collect()
}

/// The strings in a rule of the real grammar.
fn strings_of(rule: &str) -> BTreeSet<String> {
    let grammar = std::fs::read_to_string(root().join("grammar/relish.pest")).unwrap();
    let (_, rest) = grammar.split_once(&format!("\n{rule} ")).unwrap();
    rest.split_once('}').unwrap().0.split('"').skip(1).step_by(2).map(str::to_owned).collect()
}

#[test]
fn keywords_are_the_grammars() {
    // A pattern lists its reserved words in the group that opens it.
    let expressions = expressions("keywords");
    let groups = expressions.iter().filter_map(|each| Some(each.strip_prefix('(')?.split_once(')')?.0));
    let words = groups.filter(|group| !group.starts_with('?')).flat_map(|group| group.split('|'));
    assert_eq!(words.map(str::to_owned).collect::<BTreeSet<_>>(), strings_of("keyword"));
}

#[test]
fn operators_are_the_grammars() {
    let expression = &expressions("signs")[0];
    let (long, short) = expression.strip_suffix(']').unwrap().split_once("|[").unwrap();
    let long = long.replace(r"\|", "¦").replace('\\', "");
    let signs = long.split('|').map(|sign| sign.replace('¦', "|")).chain(short.chars().map(String::from));
    let mut expected = strings_of("operator");
    expected.extend(["-", "->", "=", "|"].map(str::to_owned));
    assert_eq!(signs.collect::<BTreeSet<_>>(), expected);
}

#[test]
fn the_extension_names_its_files() {
    let contributes = &json("package.json")["contributes"];
    let named = |path: &Value| json(path.as_str().unwrap());
    assert_eq!(named(&contributes["grammars"][0]["path"])["scopeName"], contributes["grammars"][0]["scopeName"]);
    assert_eq!(named(&contributes["languages"][0]["configuration"])["comments"]["lineComment"], "--");
}
