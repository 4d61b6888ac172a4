//! Every integration test, in one binary because linking is slow.

mod analyze;
mod cases;
mod docs;
mod loading;
mod lowering;
mod source_size;
mod static_errors;
mod support;
