//! Any bytes load, or give a message that can be shown.

#![no_main]

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use relish::{Session, Source, World, text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(source) = text::decode("fuzz.rel", bytes) {
        text::is_unfinished(&source);
    }
    if let Err(error) = Session::in_world(Arc::new(NoFiles)).load(Source::bytes("fuzz.rel", bytes)) {
        assert!(error.to_string().starts_with("error"));
    }
});

struct NoFiles;

impl World for NoFiles {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }
}
