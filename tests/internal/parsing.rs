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
            let [quick, careful] = [Rule::next_item, Rule::explained_item].map(|rule| {
                let mut builder = Builder { file: FileId::default(), text, offset: 0, tree: Tree::default() };
                assert!(build(&mut builder, text, BUILT_IN_DEPTH, rule).is_ok(), "{text}");
                // The quick reading must get through by itself.
                assert!(
                    builder.tree.items.iter().all(|it| Grammar::parse(rule, &text[it.span.start as usize..]).is_ok())
                );
                format!("{:?}", builder.tree)
            });
            assert!(quick == careful && depth(text, 0).is_ok_and(|depth| depth <= BUILT_IN_DEPTH), "{text}");
        }
    }
}
