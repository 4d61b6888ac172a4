//! The relish source that is built into the binary.

pub const PRELUDE: &str = include_str!("../../prelude/prelude.rel");

/// What `import "std/NAME"` can name. To add a library, add its line.
#[rustfmt::skip]
pub const LIBRARIES: &[(&str, &str)] = &[
    ("std/peano", include_str!("../../prelude/std/peano.rel")),
    ("std/list", include_str!("../../prelude/std/list.rel")),
    ("std/parse", include_str!("../../prelude/std/parse.rel")),
];
