//! Concrete inputs: the smallest values that the symbolic ones allow.

use super::terms::{Head, Node, Step, Stop, Term, Terms};
use super::types::TypeId;
use crate::analysis::call_text::call_text;
use crate::analysis::costs::Costs;
use crate::analysis::prefix::rebuild;
use crate::core::{CtorId, Program};
use crate::engine::Value;
use crate::solver::{Operand, Verdict};

/// A type whose smallest value is nested deeper than this is not tried.
const MOST_HEIGHT: usize = 12;
const SOLVER_EFFORT: u64 = 50_000;

/// Some values, flat: each head is followed by its fields. So any depth can be copied and dropped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inputs(Vec<Head>);

pub enum NoInputs {
    /// The integer constraints have no solution.
    Refuted,
    /// None were found, which proves nothing.
    NotFound,
}

impl Inputs {
    /// Values of these types for these terms. The terms are left as they were.
    pub fn of(terms: &mut Terms<'_>, inputs: &[(Term, TypeId)]) -> Result<Self, NoInputs> {
        let mark = terms.mark();
        let parts = fill(terms, inputs).map_err(|Stop| NoInputs::NotFound);
        let found = parts.and_then(|parts| {
            let solution = terms.solver.solution(SOLVER_EFFORT).map_err(|_| NoInputs::NotFound)?;
            let head = |part: Term| match terms.node(part) {
                Node::Int(Operand::Known(n), _) => Some(Head::Number(n.clone())),
                Node::Int(Operand::Var(var), _) => Some(Head::Number(solution[var.0 as usize].1.clone())),
                Node::Str(text) => Some(Head::Text(text.clone())),
                Node::Data(ctor, _) => Some(Head::Ctor(*ctor)),
                _ => None,
            };
            parts.into_iter().map(head).collect::<Option<_>>().map(Self).ok_or(NoInputs::NotFound)
        });
        terms.rollback(&mark);
        // Filling made choices, so only a refutation without them counts.
        match found {
            Err(_) if terms.solver.witness(SOLVER_EFFORT) == Verdict::Unsatisfiable => Err(NoInputs::Refuted),
            found => found,
        }
    }

    /// What their constructors cost above 1 each.
    pub fn surcharge(&self, costs: &Costs) -> u64 {
        let cost = |head: &Head| if let Head::Ctor(ctor) = head { costs.ctors.get(ctor) } else { None };
        self.0.iter().filter_map(cost).fold(0, |sum: u64, cost| sum.saturating_add(cost.saturating_sub(1)))
    }

    fn build<T>(&self, program: &Program, make: impl FnMut(&Head, &[T]) -> T) -> Vec<T> {
        rebuild(&self.0, |head| if let Head::Ctor(ctor) = head { program.ctors[*ctor].arity } else { 0 }, make)
    }

    pub fn terms(&self, terms: &mut Terms<'_>) -> Vec<Term> {
        self.build(terms.program, |head, fields| match head {
            Head::Ctor(ctor) => terms.data(*ctor, fields),
            _ => terms.with_head(head),
        })
    }

    /// The call of `name` on these inputs, as source.
    pub fn call(&self, program: &Program, name: &str) -> String {
        let values = self.build(program, |head, fields: &[Value]| match head {
            Head::Ctor(ctor) => Value::data(*ctor, fields.len(), |index| fields[index].clone()),
            Head::Number(n) => Value::from(n),
            Head::Text(text) => Value::text(text),
            Head::AnyInt | Head::AnyString => unreachable!("`of` gives every part a value"),
        });
        call_text(program, name, &values)
    }
}

/// Gives a head to every open part of the inputs, and lists the parts, each before its fields.
fn fill(terms: &mut Terms<'_>, inputs: &[(Term, TypeId)]) -> Step<Vec<Term>> {
    // Each open string gets a text of its own, because two of them may have to differ.
    let mut texts = (0u32..).map(|n| format!("{}", char::from(b'a' + (n % 26) as u8)).repeat(n as usize / 26 + 1));
    let (mut parts, mut pending) = (Vec::new(), inputs.iter().rev().copied().collect::<Vec<_>>());
    while let Some((term, ty)) = pending.pop() {
        terms.impose(term, ty)?;
        if let Node::Open(..) = terms.node(term) {
            let head = if ty == TypeId::ANY && terms.has(term, &Head::AnyInt).is_none() {
                Head::AnyInt
            } else if terms.has(term, &Head::AnyString) != Some(false) {
                let mut heads = texts.by_ref().map(|text| Head::Text(text.into()));
                heads.find(|head| terms.has(term, head).is_none()).ok_or(Stop)?
            } else {
                smallest_head(terms, term, ty)?
            };
            terms.assume(term, &head)?;
        }
        parts.push(term);
        match terms.node(term).clone() {
            _ if ty == TypeId::OPAQUE => return Err(Stop),
            Node::Data(ctor, fields) => {
                pending.extend(fields.iter().copied().zip(terms.types.fields(ty, ctor).ok_or(Stop)?).rev());
            }
            _ => {}
        }
    }
    Ok(parts)
}

fn smallest_head(terms: &mut Terms<'_>, term: Term, ty: TypeId) -> Step<Head> {
    let mut heads = terms.heads_left(term);
    heads.extend([CtorId::NIL, CtorId::FALSE, CtorId::TRUE, CtorId::UNIT].map(Head::Ctor));
    heads.retain(|head| terms.has(term, head).is_none());
    let mut fits = |head: &Head, height| {
        let fields = if let Head::Ctor(ctor) = head { terms.types.fields(ty, *ctor) } else { None };
        fields.is_some_and(|fields| fields.into_iter().all(|field| terms.types.is_inhabited(field, height)))
    };
    (0..MOST_HEIGHT).find_map(|height| heads.iter().find(|head| fits(head, height)).cloned()).ok_or(Stop)
}
