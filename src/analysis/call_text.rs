//! A call as source text, to paste at the prompt.

use crate::core::{CtorId, Program};
use crate::engine::{Printer, Value};

pub fn call_text(program: &Program, name: &str, inputs: &[Value]) -> String {
    let printer = Printer::new(program, usize::MAX);
    let argument = |input: &Value| {
        let text = printer.print(input);
        let is_chain = input.fields_of(CtorId::CONS).is_some() && !is_list(input);
        if is_chain || text.starts_with('-') { format!(" ({text})") } else { format!(" {text}") }
    };
    name.to_owned() + &inputs.iter().map(argument).collect::<String>()
}

fn is_list(mut value: &Value) -> bool {
    while let Some([_, rest]) = value.fields_of(CtorId::CONS) {
        value = rest;
    }
    value.is(&Value::NIL)
}
