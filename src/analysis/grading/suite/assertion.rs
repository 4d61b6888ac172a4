//! A test as source.

use super::view;
use crate::analysis::grading::harness::Harness;
use crate::engine::{LONGEST_PRINTED, Printer, Term};
use crate::syntax::is_too_large;

/// How an `assert` is written.
#[derive(Default)]
pub struct Form {
    pub counts_results: bool,
    pub avoids_raises: bool,
}

pub fn assertion(harness: &Harness<'_>, inputs: &[Term], form: Form) -> Option<String> {
    let printer = Printer::new(&harness.program().ctors, LONGEST_PRINTED);
    let (call, run) = (harness.call_text(inputs), harness.run(0, inputs));
    let call = if harness.spec.view.is_some() { format!("{} ({call})", view::name(harness.spec)) } else { call };
    let value = run.result.as_ref().map_or(Some(String::new()), |value| printer.show_whole(value))?;
    // One line that does not load would fail everyone. The brackets are the most that any form adds.
    if !run.is_expectable() || is_too_large(&format!("(({call})) [{value}]")) {
        return None;
    }
    Some(match run.result {
        Ok(_) if form.counts_results => format!("assert grab 2 ({call}) == [{value}]"),
        Ok(_) => format!("assert {call} == {value}"),
        Err(_) if form.avoids_raises => format!("assert try let _ = {call} in false with _ -> true end"),
        Err(_) => format!("assert raises (fun () -> {call})"),
    })
}
