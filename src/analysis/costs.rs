//! What `--cost` says: the constructors and functions that cost other than 1.

use rustc_hash::FxHashMap;

use crate::core::{CtorId, Ctors, FunctionId, Program};
use crate::engine::Term;
use crate::syntax::{closest, deep};

#[derive(Clone, Debug, Default)]
pub struct Costs {
    pub functions: FxHashMap<FunctionId, u64>,
    pub ctors: FxHashMap<CtorId, u64>,
}

impl Costs {
    /// Of several costs for one name, the last counts.
    pub fn of(program: &Program, named: &[(String, u64)]) -> Self {
        let cost = |name: &str| named.iter().rfind(|(each, _)| each == name).map(|(_, cost)| *cost);
        let functions = (0..).map(FunctionId).zip(program.functions.iter());
        Self {
            functions: functions.filter_map(|(id, function)| Some((id, cost(function.name.as_ref()?)?))).collect(),
            ctors: program.ctors.iter().filter_map(|(id, ctor)| Some((id, cost(&ctor.name)?))).collect(),
        }
    }

    /// What the named constructors in `terms` cost above 1 each.
    pub fn surcharge(&self, ctors: &Ctors, terms: &[Term]) -> u64 {
        let of_term = |term: &Term| {
            let ctor = if let Term::Constructor(name, fields) = term { ctors.find(name, fields.len()) } else { None };
            let own = ctor.and_then(|ctor| self.ctors.get(&ctor)).map_or(0, |cost| cost.saturating_sub(1));
            own.saturating_add(deep(|| self.surcharge(ctors, term.parts())))
        };
        terms.iter().map(of_term).fold(0, u64::saturating_add)
    }

    pub fn is_empty(&self) -> bool {
        self.functions.is_empty() && self.ctors.is_empty()
    }
}

/// Fails with a message if one of the names stands for nothing.
pub fn check(program: &Program, named: &[(String, u64)]) -> Result<(), String> {
    let functions = || program.functions.iter().filter_map(|function| function.name.as_deref());
    let names = || program.ctors.iter().map(|(_, ctor)| &*ctor.name).chain(functions());
    let Some((unknown, _)) = named.iter().find(|(name, _)| names().all(|known| known != name)) else {
        return Ok(());
    };
    let hint = closest(unknown, names()).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    Err(format!("`{unknown}` has a cost, but no constructor or function has that name{hint}"))
}
