//! The `spec`s that an analysis starts from, and the message for when there is none.

use crate::core::{FunctionId, LocalId, Program, Scope, Spec};
use crate::syntax::Diagnostic;

/// The `spec`s whose name still stands for their function, so that a printed call can be pasted.
pub fn in_force(scope: &Scope) -> Vec<Spec> {
    scope.specs().iter().filter(|spec| scope.lookup(&spec.name) == Some(spec.target)).cloned().collect()
}

/// The error for a function that has no `spec`. It shows the line to add.
pub fn missing(program: &Program, name: &str, function: FunctionId) -> Diagnostic {
    let function = &program[function];
    let input = |(position, &param): (usize, &LocalId)| match program[param].name.as_str() {
        "_" => format!(" (x{} : Int)", position + 1),
        name => format!(" ({name} : Int)"),
    };
    let inputs: String = function.params.iter().enumerate().map(input).collect();
    Diagnostic::error(function.span, format!("`{name}` has no `spec`, so its inputs are not known"))
        .note(format!("add this line, with the type of each input in place of `Int`:\nspec {name}{inputs}"))
}
