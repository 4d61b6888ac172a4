//! The `spec`s that an analysis starts from, and the message for when there is none.

use crate::core::{FunctionId, Global, Loaded, LocalId, Program, Scope, Spec};
use crate::syntax::{Diagnostic, Severity, closest};

/// Why there is no `spec` to start from.
pub enum NoSpec {
    /// The command line names a function that the file lacks.
    Undefined(String),
    Unwritten(Box<Diagnostic>),
}

/// The `spec`s whose name still stands for their function, so that a printed call can be pasted.
pub fn in_force(scope: &Scope) -> Vec<Spec> {
    scope.specs().iter().filter(|spec| scope.lookup(&spec.name) == Some(spec.target)).cloned().collect()
}

/// The `spec`s of the functions in `only`, or else all. There is at least one.
pub fn pick(program: &Program, loaded: &Loaded, only: &[String]) -> Result<Vec<Spec>, NoSpec> {
    let mut specs = in_force(&loaded.scope);
    let unwritten = |what: &str| {
        let file = &program.sources.file(loaded.file).name;
        Diagnostic::new(Severity::Error, format!("{file} has no `spec` for {what}"))
            .note("a `spec` gives the inputs of a function, as in\nspec total (xs : [Int])")
    };
    let error = if let Some(name) = only.iter().find(|name| specs.iter().all(|spec| spec.name != **name)) {
        match lookup(program, loaded, name).map_err(NoSpec::Undefined)? {
            Global::Function(function) => missing(program, name, function),
            Global::Constant(_) => unwritten(&format!("`{name}`")),
        }
    } else if specs.is_empty() {
        match loaded.defined.iter().rfind(|(_, global)| matches!(global, Global::Function(_))) {
            Some((name, Global::Function(last))) => missing(program, name, *last),
            _ => unwritten("any function"),
        }
    } else {
        specs.retain(|spec| only.is_empty() || only.contains(&spec.name));
        return Ok(specs);
    };
    Err(NoSpec::Unwritten(error.into()))
}

/// What a name from the command line stands for, or else a message.
pub fn lookup(program: &Program, loaded: &Loaded, name: &str) -> Result<Global, String> {
    loaded.scope.lookup(name).ok_or_else(|| {
        let near = closest(name, loaded.defined.iter().map(|(name, _)| name.as_str()));
        let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        format!("{} does not define `{name}`{hint}", program.sources.file(loaded.file).name)
    })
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
