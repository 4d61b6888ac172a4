//! What the abstract interpreter knows of every run of the reference, in a form that threads can share.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::bodies::bodies;
use crate::analysis::flow::{Definitions, Facts};
use crate::analysis::grading::functions::table_function;
use crate::core::{ExprId, Global, Literal, Order, Program, Spec};

#[derive(Default)]
pub struct Known {
    pub never_raise: FxHashSet<ExprId>,
    /// The expressions that give only integers, with their bounds.
    pub integers: FxHashMap<ExprId, Vec<(Order, Literal)>>,
}

impl Known {
    pub fn of(program: &Program, spec: &Spec) -> Self {
        // It cannot tell that a table stands for a function, so all that is known then is that to look in one never raises.
        if let Some(table) = table_function(program, spec) {
            let code = bodies(program, &[], Global::Function(table)).into_iter().filter(|body| !body.is_built_in);
            return Self {
                never_raise: code.flat_map(|body| program.descendants(body.expr)).collect(),
                ..Self::default()
            };
        }
        let facts = Facts::of(program, &Definitions::of(program), std::slice::from_ref(spec));
        let exprs = || (0..program.exprs.len() as u32).map(ExprId).filter_map(|expr| Some((expr, facts.fact(expr)?)));
        let integers = exprs().filter(|(_, fact)| fact.is_only_ints() && fact.returns()).map(|(expr, fact)| {
            let (low, high) = fact.ints.bounds();
            let bounds = [(Order::AtLeast, low), (Order::AtMost, high)].into_iter();
            (expr, bounds.filter_map(|(order, bound)| Some((order, Literal::Int(bound?.clone())))).collect())
        });
        let never_raise = exprs().filter(|(_, fact)| !fact.raises).map(|(expr, _)| expr).collect();
        Self { never_raise, integers: integers.collect() }
    }
}
