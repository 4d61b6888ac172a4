//! Carries constraints on integers from one state to another, as tables must.
//!
//! Each is written as a list, so that it is compared and renamed as any value is: its kind, and then its operands. An
//! operand is a list of a constant, and then of each coefficient and its unknown.

use crate::core::Arithmetic;
use crate::engine::state::{State, Step};
use crate::engine::value::{Value, Var};
use crate::solver::{Combination, Int, Relation, Requirement};

/// The kinds are numbered: these, then `OPERATIONS`, and then that an unknown is to be given values.
const RELATIONS: [Relation; 3] = [Relation::Equal, Relation::NotEqual, Relation::AtMost];
const OPERATIONS: [Arithmetic; 3] = [Arithmetic::Multiply, Arithmetic::Divide, Arithmetic::Remainder];
const TOUCHED: usize = RELATIONS.len() + OPERATIONS.len();

fn form<const N: usize>(kind: Option<usize>, operands: [Value; N]) -> Value {
    Value::list([Value::int(kind.expect("the kind is listed") as i64)].into_iter().chain(operands))
}

/// The constraints on `roots`, which are numbered by position. If `is_exact`, they may add to the count of `unknowns`.
/// If not, those that would are left out.
pub(super) fn forms(state: &mut State, roots: &[Var], is_exact: bool, unknowns: &mut u32) -> Step<Vec<Value>> {
    let touched = roots.iter().zip(0..).filter_map(|(&root, number)| Some((state.int_var(root)?, Var(number))));
    let (ints, shown): (Vec<_>, Vec<_>) = touched.unzip();
    let mut requirements = Vec::new();
    if ints.len() > usize::from(!is_exact) {
        let found = state.solver.requirements(&ints);
        state.charge_solver()?;
        requirements = match found {
            None if is_exact => return state.too_large("a table cannot hold what is left of an integer's values"),
            found => found.unwrap_or_default(),
        };
    }
    if !is_exact {
        let is_shown = |(symbol, _): &(u32, Int)| (*symbol as usize) < shown.len();
        requirements.retain(|each| matches!(each, Requirement::Relation(_, (_, terms)) if terms.iter().all(is_shown)));
        for (&int, symbol) in ints.iter().zip(0..) {
            let (least, greatest) = state.solver.bounds(int);
            let bounds =
                least.map(|least| (least, Int::MINUS_ONE)).into_iter().chain(greatest.map(|most| (-&most, Int::ONE)));
            requirements
                .extend(bounds.map(|(bound, k)| Requirement::Relation(Relation::AtMost, (bound, vec![(symbol, k)]))));
        }
    }
    let mut unknown = |symbol: u32| {
        let var = shown.get(symbol as usize).copied().unwrap_or(Var((roots.len() - shown.len()) as u32 + symbol));
        *unknowns = (*unknowns).max(var.0 + 1);
        Value::unknown(var)
    };
    let operand = |(constant, terms): &Combination, unknown: &mut dyn FnMut(u32) -> Value| {
        let terms: Vec<Value> = terms.iter().flat_map(|(symbol, k)| [k.into(), unknown(*symbol)]).collect();
        Value::list([constant.into()].into_iter().chain(terms))
    };
    let touches = shown.iter().filter(|_| is_exact).map(|&var| form(Some(TOUCHED), [Value::unknown(var)]));
    let others = requirements.iter().map(|requirement| match requirement {
        Requirement::Relation(relation, sum) => {
            form(RELATIONS.iter().position(|each| each == relation), [operand(sum, &mut unknown)])
        }
        Requirement::Operation(result, op, [a, b]) => {
            let kind = OPERATIONS.iter().position(|each| each == op).map(|at| RELATIONS.len() + at);
            form(kind, [unknown(*result), operand(a, &mut unknown), operand(b, &mut unknown)])
        }
    });
    Ok(touches.chain(others).collect())
}

pub(super) fn impose(state: &mut State, form: &Value) -> Step {
    let form: Vec<&Value> = form.items().collect();
    let kind = form[0].small().unwrap_or_default() as usize;
    if let Some(&relation) = RELATIONS.get(kind) {
        let total = total(state, form[1])?;
        state.relate(relation, &total, &Value::int(0))
    } else if let Some(&op) = OPERATIONS.get(kind - RELATIONS.len()) {
        let (a, b) = (total(state, form[2])?, total(state, form[3])?);
        if op != Arithmetic::Multiply {
            state.relate(Relation::NotEqual, &b, &Value::int(0))?;
        }
        let result = state.arithmetic(op, &a, &b)?;
        state.unify(form[1], &result)
    } else {
        state.track(form[1])
    }
}

fn total(state: &mut State, operand: &Value) -> Step<Value> {
    let parts: Vec<&Value> = operand.items().collect();
    parts[1..].chunks(2).try_fold(parts[0].clone(), |sum, term| {
        let product = state.arithmetic(Arithmetic::Multiply, term[0], term[1])?;
        state.arithmetic(Arithmetic::Add, &product, &sum)
    })
}
