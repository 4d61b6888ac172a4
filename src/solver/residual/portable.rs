//! What is still required of some variables, as data that another solver can be told.

use rustc_hash::FxHashMap;

use super::Role;
use crate::core::Arithmetic;
use crate::solver::sum::{Sum, Test};
use crate::solver::{Int, IntVar, Relation, Solver};

/// A constant, and the coefficient of each symbol.
pub type Combination = (Int, Vec<(u32, Int)>);

/// The symbols are the shown variables by position, and then any others in order of appearance.
pub enum Requirement {
    /// The combination has this relation to zero.
    Relation(Relation, Combination),
    /// The symbol is the result of the operation.
    Operation(u32, Arithmetic, [Combination; 2]),
}

impl Solver {
    /// None if labelling has left a choice between constraints, which cannot be told.
    pub fn requirements(&mut self, shown: &[IntVar]) -> Option<Vec<Requirement>> {
        let residue = self.simplified(shown);
        let mut hidden = FxHashMap::default();
        let mut number = |symbol: u32| match residue.role(symbol) {
            Role::Shown(place) => place as u32,
            _ => {
                let next = (shown.len() + hidden.len()) as u32;
                *hidden.entry(symbol).or_insert(next)
            }
        };
        let mut requirements = Vec::new();
        for operation in &residue.operations {
            let operands = operation.operands.each_ref().map(|sum| combination(sum, &mut number));
            requirements.push(Requirement::Operation(number(operation.symbol), operation.op, operands));
        }
        for fact in &residue.facts {
            let relation = match fact.linear.test {
                Test::Zero => Relation::Equal,
                Test::NonZero => Relation::NotEqual,
                Test::NotPositive => Relation::AtMost,
            };
            let mut sum = combination(&fact.linear.sum, &mut number);
            // An equation has two forms, and the same one must come out whichever variable was made first.
            if relation != Relation::AtMost && sum.1.first().is_some_and(|(_, first)| first.is_negative()) {
                sum = combination(&fact.linear.sum.times(&Int::MINUS_ONE), &mut number);
            }
            requirements.push(Requirement::Relation(relation, sum));
        }
        residue.choices.is_empty().then_some(requirements)
    }
}

fn combination(sum: &Sum, number: &mut impl FnMut(u32) -> u32) -> Combination {
    let mut terms: Vec<_> = sum.terms.iter().map(|(symbol, k)| (number(*symbol), k.clone())).collect();
    terms.sort_unstable_by_key(|(symbol, _)| *symbol);
    (sum.constant.clone(), terms)
}
