//! Any bytes are a syntax tree or a message that can be shown.

#![no_main]

use relish::syntax::{SourceFile, Sources, decode, is_unfinished, parse};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sources = Sources::default();
    let problem = match decode(bytes) {
        Err(undecodable) => Some(undecodable.diagnostic("fuzz.rel", &mut sources)),
        Ok(text) => {
            is_unfinished(&text);
            let file = sources.add(SourceFile { name: "fuzz.rel".into(), text: text.into(), built_in: false });
            parse(file, sources.file(file)).err()
        }
    };
    if let Some(problem) = problem {
        assert!(problem.render(&sources, false).starts_with("error"));
    }
});
