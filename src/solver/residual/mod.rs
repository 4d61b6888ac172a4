//! Says what is still required of some variables, as source that can be pasted into a goal.
//!
//! It works from what the solver was told, not from the cells, so the constraints keep the form they were written in.
//!
//! Invariant: given that the constraints have a solution, values of the shown variables extend to one exactly when
//! the printed constraints can be met.

mod implied;
mod portable;
mod print;
mod project;

use rustc_hash::FxHashMap;

pub use self::portable::{Combination, Requirement};
use super::store::Given;
use super::sum::{Linear, Sum, Test};
use super::{Decision, Int, IntVar, Operand, Relation, Solver};
use crate::core::Arithmetic;

/// Dropping implied facts can free a symbol to be projected out, and the other way round.
const ROUNDS: usize = 3;

/// A constraint over symbols. A variable's symbol is its number; those of operations come after.
#[derive(Clone)]
struct Fact {
    linear: Linear,
    /// Whether an inequality was written with `<`.
    is_strict: bool,
}

impl Fact {
    fn new(relation: Relation, difference: Sum) -> Fact {
        Fact { linear: Linear::comparing(relation, difference), is_strict: relation == Relation::Less }
    }
}

/// A non-linear operation, whose result `symbol` stands for. A division also says that its divisor is not zero.
struct Operation {
    symbol: u32,
    op: Arithmetic,
    operands: [Sum; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// With its place among the shown variables.
    Shown(usize),
    Result,
    Hidden,
}

struct Residue {
    /// For each symbol, its role and the variable that names it.
    symbols: Vec<(Role, IntVar)>,
    facts: Vec<Fact>,
    operations: Vec<Operation>,
    /// Of each of these, at least one fact holds. Only labelling makes them.
    choices: Vec<Vec<Fact>>,
}

/// Constraints, as source.
#[derive(Default)]
pub struct Residual {
    pub lines: Vec<String>,
    /// The variables that the lines show to be integers.
    pub in_arithmetic: Vec<IntVar>,
}

impl Solver {
    /// The constraints on `shown`, less those that others imply. `name` is asked for the names of the shown variables,
    /// and of any other that could not be projected out exactly. Unless it `is_exact`, what is known of such another is left
    /// out. After an interrupt, long numbers are `…`.
    pub fn residual(&mut self, shown: &[IntVar], is_exact: bool, name: &mut dyn FnMut(IntVar) -> String) -> Residual {
        if shown.is_empty() {
            return Residual::default();
        }
        let mut residue = self.simplified(shown);
        residue.join_opposites();
        if !is_exact {
            residue.drop_hidden();
        }
        residue.print(name, &self.effort)
    }

    fn simplified(&mut self, shown: &[IntVar]) -> Residue {
        self.effort.spend(8 * (self.variables.len() + self.givens.len()));
        let mut residue = self.residue(shown);
        residue.project();
        for _ in 0..ROUNDS {
            if !residue.drop_implied(&mut self.effort) {
                break;
            }
            // This must come last: a division that nothing mentions any more has to leave `divisor != 0` behind.
            residue.project();
        }
        residue
    }

    fn residue(&self, shown: &[IntVar]) -> Residue {
        let vars = (0..self.variables.len() as u32).map(IntVar);
        let symbols = vars.clone().map(|var| (Role::Hidden, var)).collect();
        let mut residue = Residue { symbols, facts: Vec::new(), operations: Vec::new(), choices: Vec::new() };
        for (place, &var) in shown.iter().enumerate().rev() {
            residue.symbols[var.0 as usize].0 = Role::Shown(place);
            if let Some(value) = self.view_of(var).value() {
                residue.facts.push(Fact::new(Relation::Equal, Sum::of(var.0).plus(&-value)));
            }
        }
        for (var, variable) in vars.zip(&self.variables) {
            let Some((op, a, b)) = &variable.origin else { continue };
            let (a, b) = (self.symbolic(a), self.symbolic(b));
            let result = match op {
                Arithmetic::Add => a.plus_sum(&Int::ONE, &b),
                Arithmetic::Subtract => a.plus_sum(&Int::MINUS_ONE, &b),
                Arithmetic::Multiply if a.terms.is_empty() => b.times(&a.constant),
                Arithmetic::Multiply if b.terms.is_empty() => a.times(&b.constant),
                _ => residue.operation(*op, [a, b], var),
            };
            let difference = result.plus_sum(&Int::MINUS_ONE, &self.symbolic(&Operand::Var(var)));
            residue.facts.push(Fact::new(Relation::Equal, difference));
        }
        for given in &self.givens {
            match given {
                Given::Posted(relation, a, b) => residue.facts.push(self.fact(*relation, a, b)),
                Given::Decided(decision) => self.add_decision(decision, &mut residue),
            }
        }
        residue
    }

    fn symbolic(&self, operand: &Operand) -> Sum {
        let view = self.operand(operand);
        match operand {
            Operand::Var(var) if view.value().is_none() => Sum::of(var.0),
            _ => Sum::constant(view.offset),
        }
    }

    fn fact(&self, relation: Relation, a: &Operand, b: &Operand) -> Fact {
        Fact::new(relation, self.symbolic(a).plus_sum(&Int::MINUS_ONE, &self.symbolic(b)))
    }

    fn add_decision(&self, decision: &Decision, residue: &mut Residue) {
        let mut ways_out = Vec::new();
        for (var, low, high) in &decision.ranges {
            let (x, first, last) = (Operand::Var(*var), Operand::Known(low.clone()), Operand::Known(high.clone()));
            if decision.is_inside {
                residue.facts.extend([self.fact(Relation::AtMost, &first, &x), self.fact(Relation::AtMost, &x, &last)]);
            } else if low == high {
                ways_out.push(self.fact(Relation::NotEqual, &x, &first));
            } else {
                ways_out.extend([self.fact(Relation::Less, &x, &first), self.fact(Relation::Less, &last, &x)]);
            }
        }
        let mut is_met = decision.is_inside;
        ways_out.retain_mut(|way| way.linear.reduce().inspect(|truth| is_met |= truth).is_none());
        match ways_out.len() {
            _ if is_met => {}
            1 => residue.facts.extend(ways_out),
            _ => residue.choices.push(ways_out),
        }
    }
}

impl Residue {
    /// A new symbol for the result of an operation. If it must be named, it takes the name of `var`.
    fn operation(&mut self, op: Arithmetic, operands: [Sum; 2], var: IntVar) -> Sum {
        let symbol = self.symbols.len() as u32;
        self.symbols.push((Role::Result, var));
        self.operations.push(Operation { symbol, op, operands });
        Sum::of(symbol)
    }

    /// `a <= b` and `b <= a` become `a == b`.
    fn join_opposites(&mut self) {
        let mut places = FxHashMap::default();
        for fact in std::mem::take(&mut self.facts) {
            let Linear { sum, test } = &fact.linear;
            match places.remove(&Linear { sum: sum.times(&Int::MINUS_ONE), test: *test }) {
                Some(at) if *test == Test::NotPositive => self.facts[at] = Fact::new(Relation::Equal, sum.clone()),
                _ => {
                    places.insert(fact.linear.clone(), self.facts.len());
                    self.facts.push(fact);
                }
            }
        }
    }

    fn drop_hidden(&mut self) {
        let mut is_hidden = Vec::from_iter(self.symbols.iter().map(|(role, _)| *role == Role::Hidden));
        let hides = |is_hidden: &[bool], sum: &Sum| sum.unknowns().any(|symbol| is_hidden[symbol as usize]);
        while let Some(at) = self.operations.iter().position(|it| it.operands.iter().any(|sum| hides(&is_hidden, sum)))
        {
            is_hidden[self.operations.remove(at).symbol as usize] = true;
        }
        self.facts.retain(|fact| !hides(&is_hidden, &fact.linear.sum));
        self.choices.retain(|ways| ways.iter().all(|fact| !hides(&is_hidden, &fact.linear.sum)));
    }

    fn role(&self, symbol: u32) -> Role {
        self.symbols[symbol as usize].0
    }
}
