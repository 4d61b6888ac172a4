//! The parser's two readings of a file.

use std::fs;
use std::path::Path;

use super::*;

/// The shortcuts change nothing, in the libraries as they are and with comments between tokens.
#[test]
fn both_readings_give_one_tree() {
    let forms = "let f (- -- sign\n1) [a, \"b\\\"\"] (x :: S(_)) = -a - -1 * ending inner within\nf 1 != (exists (x : [Int]). x) % 2";
    let prelude = Path::new(env!("CARGO_MANIFEST_DIR")).join("prelude");
    let libraries = prelude.join("std").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = libraries.filter(|path| path.extension() == Some("rel".as_ref())).chain([prelude.join("prelude.rel")]);
    for text in files.map(|path| fs::read_to_string(path).unwrap()).chain([forms.to_owned()]) {
        let bare: String =
            text.lines().filter(|line| !line.trim().starts_with("--")).flat_map(|line| [line, "\n"]).collect();
        let commented = bare.replace(", ", ", -- note\n ").replace(" ->", " -- note\n ->").replace(" ::", " --\n ::");
        for text in [&text, &commented] {
            let careful = parse_within_limit(FileId::default(), text).ok();
            assert!(careful.is_some(), "{text}");
            assert!(format!("{:?}", parse_quickly(FileId::default(), text)) == format!("{careful:?}"), "{text}");
        }
    }
}
