//! Functions as inputs. Each is a table, with a result for all other arguments, so it is searched for, bred and cut down
//! as any other data is. No run can tell a function from the table of the calls that it makes.

use crate::core::{self, ExprKind, FunctionId, Global, Input, Literal, Local, Program, Scope, Spec, Type};
use crate::engine::Term;
use crate::world::World;

/// A key is the arguments, last first, as nested pairs.
const SOURCE: &str = "
letrec row key rows other = match rows with | [] -> other | (k, v) :: rest -> if k == key then v else row key rest other end
letrec table arity key t = if arity == 0 then row key (snd t) (fst t) else fun x -> table (arity - 1) (x, key) t
";

/// Makes a table of each input of `spec` that is a function.
pub fn tabulate(world: &dyn World, program: &mut Program, prelude: &Scope, spec: &mut Spec) {
    if spec.signatures.is_empty() {
        return;
    }
    let loaded = core::load(world, program, prelude, Input::Text { name: "<function input>", text: SOURCE });
    let Some(Global::Function(table)) = loaded.ok().and_then(|loaded| loaded.scope.lookup("table")) else {
        unreachable!("the source defines it")
    };
    let unit = program.ctors.tuple(0);
    for (position, types) in &spec.signatures {
        let (result, parameters) = types.split_last().expect("a function has a result");
        let key = parameters.iter().fold(Type::Tuple(Vec::new()), |key, ty| Type::Tuple(vec![ty.clone(), key]));
        let rows = Type::List(Type::Tuple(vec![key, result.clone()]).into());
        let function = spec.inputs[*position].0;
        let local = program.add_local(Local { name: program[function].name.clone(), span: spec.span });
        spec.inputs[*position] = (local, Type::Tuple(vec![result.clone(), rows]));
        let arity = ExprKind::Literal(Literal::Int(parameters.len().into()));
        let [callee, arguments @ ..] =
            [ExprKind::Function(table), arity, ExprKind::Construct(unit, Vec::new()), ExprKind::Local(local)]
                .map(|kind| program.expr(spec.span, kind));
        spec.tables.push((function, program.expr(spec.span, ExprKind::Apply(callee, arguments.into()))));
    }
}

/// What makes a function of a table, if `spec` has one.
pub fn table_function(program: &Program, spec: &Spec) -> Option<FunctionId> {
    let callee = *program.parts(spec.tables.first()?.1).first()?;
    if let ExprKind::Function(function) = program[callee].kind { Some(function) } else { None }
}

/// The input at `position` as an argument in source, after a space.
pub fn argument_text(spec: &Spec, position: usize, input: &Term) -> String {
    let signature = spec.signatures.iter().find(|(at, _)| *at == position);
    let (Some((_, types)), [other, rows]) = (signature, input.parts()) else {
        return Term::call_text("", std::slice::from_ref(input));
    };
    let arity = types.len() - 1;
    let mut arms: Vec<(String, &Term)> = Vec::new();
    for row in rows.parts() {
        let keys = std::iter::successors(row.parts().first(), |key| key.parts().get(1));
        let mut arguments: Vec<String> = keys.filter_map(|key| Some(key.parts().first()?.to_string())).collect();
        arguments.reverse();
        let pattern = grouped(&arguments);
        if arms.iter().all(|(earlier, _)| *earlier != pattern) {
            arms.push((pattern, &row.parts()[1]));
        }
    }
    let arms: String =
        arms.iter().filter(|arm| arm.1 != other).map(|(pattern, result)| format!("| {pattern} -> {result} ")).collect();
    if arms.is_empty() {
        return format!(" (fun {}-> {other})", "_ ".repeat(arity));
    }
    let names: Vec<String> =
        (0..arity).map(|at| ["x", "y", "z"].get(at).map_or(format!("x{at}"), |&name| name.to_owned())).collect();
    format!(" (fun {} -> match {} with {arms}| _ -> {other} end)", names.join(" "), grouped(&names))
}

fn grouped(parts: &[String]) -> String {
    if let [only] = parts { only.clone() } else { format!("({})", parts.join(", ")) }
}
