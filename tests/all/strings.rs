//! A printed string reads back as itself, although source is put in NFC.

use relish::Session;

use crate::oracle::choices::Random;
use crate::support::check;

/// Escapes, what composes with their letters or with each other, and what reading a file would drop or change.
const AWKWARD: &str = "\n\t\r\\\"\0\u{1a}\u{7f}\u{85} \u{a0}\u{2000}\u{2028}\u{feff}\u{200d}nte=<}-é\u{212b}\
    \u{301}\u{303}\u{307}\u{30c}\u{316}\u{323}\u{327}\u{338}\u{344}\u{1100}\u{1161}\u{11a8}\u{ac00}\u{9c7}\u{9be}";

#[test]
fn an_accent_after_an_escape_is_escaped() {
    check(
        r#"["\n\u{303}", "\t\u{316}\u{307}", "q\u{303}\né"]"#,
        &["[\"\\n\\u{303}\", \"\\t\\u{316}\\u{307}\", \"q\u{303}\\né\"]"],
    );
}

#[test]
fn any_string_reads_back() {
    let (mut session, mut random) = (Session::new(), Random(0));
    let mut value = |source: &str| session.query(source).unwrap().next().unwrap().to_string();
    let awkward: Vec<char> = AWKWARD.chars().collect();
    for _ in 0..3000 {
        let length = random.below(6);
        let character = |_| match random.below(8) {
            0 => char::from_u32(random.below(0x11_0000) as u32),
            _ => Some(random.pick(&awkward)),
        };
        let literal =
            format!("\"{}\"", (0..length).filter_map(character).flat_map(char::escape_unicode).collect::<String>());
        let printed = value(&literal);
        assert_eq!(value(&format!("{printed} == {literal}")), "true", "{literal} prints as {printed}");
    }
}
