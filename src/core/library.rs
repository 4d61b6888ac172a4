//! The relish source that is built into the binary.

pub const PRELUDE: &str = include_str!("../../prelude/prelude.rel");

/// What `import "std/NAME"` can name. To add a library, add its line.
#[rustfmt::skip]
pub const LIBRARIES: &[(&str, &str)] = &[
    ("std/binary", include_str!("../../prelude/std/binary.rel")),
    ("std/graph", include_str!("../../prelude/std/graph.rel")),
    ("std/list", include_str!("../../prelude/std/list.rel")),
    ("std/map", include_str!("../../prelude/std/map.rel")),
    ("std/parse", include_str!("../../prelude/std/parse.rel")),
    ("std/peano", include_str!("../../prelude/std/peano.rel")),
    ("std/scheme", include_str!("../../prelude/std/scheme.rel")),
    ("std/set", include_str!("../../prelude/std/set.rel")),
];
