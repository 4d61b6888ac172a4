//! Every integration test, in one binary because linking is slow.

mod cases;
mod docs;
mod support;
