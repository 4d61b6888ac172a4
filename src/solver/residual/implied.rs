//! Drops the facts of a residue that follow from the others, by asking a solver of its own for a counterexample.

use rustc_hash::FxHashMap;

use super::Residue;
use crate::core::Arithmetic;
use crate::solver::constraint::Constraint;
use crate::solver::effort::Effort;
use crate::solver::sum::{Linear, Sum, View};
use crate::solver::{Conflict, Int, Outcome, Solver, Verdict};

/// The effort for one fact, and for all. A fact that is not shown to be implied in time is printed.
const EFFORT_PER_FACT: u64 = 3000;
const EFFORT_IN_ALL: u64 = 1_000_000;

/// A solver with a cell for each symbol.
#[derive(Default)]
struct Scratch {
    solver: Solver,
    views: FxHashMap<u32, View>,
    is_linear: bool,
}

impl Scratch {
    fn over_cells(&mut self, sum: &Sum) -> Sum {
        sum.terms.iter().fold(Sum::constant(sum.constant.clone()), |total, (symbol, k)| {
            let view = self.views.entry(*symbol).or_insert_with(|| {
                let var = self.solver.new_var(0);
                self.solver.view_of(var)
            });
            total.plus_view(k, view)
        })
    }

    fn assume(&mut self, linear: &Linear) -> Outcome {
        let linear = Linear { sum: self.over_cells(&linear.sum), test: linear.test };
        self.solver.propagating(|solver| solver.install(Constraint::Linear(linear)))
    }

    fn define(&mut self, symbol: u32, op: Arithmetic, operands: &[Sum; 2]) -> Result<(), Conflict> {
        let [a, b] = operands.each_ref().map(|sum| self.over_cells(sum));
        let result = self.over_cells(&Sum::of(symbol));
        self.solver.propagating(|solver| {
            let (x, y) = (solver.total(solver.resolve_sum(&a))?, solver.total(solver.resolve_sum(&b))?);
            let value = solver.operate(op, &x, &y)?;
            solver.install(Constraint::Linear(Linear::zero(result.plus_view(&Int::MINUS_ONE, &value))))
        })
    }

    /// A bound that only a search through products shows to be implied is worth printing: a reader would not see it,
    /// and the pasted goal might not end without it.
    fn verdict(&mut self) -> Verdict {
        if self.is_linear {
            self.solver.witness(EFFORT_PER_FACT)
        } else {
            self.solver.within(EFFORT_PER_FACT, Solver::check)
        }
    }

    fn implies<'a>(&mut self, others: impl Iterator<Item = &'a Linear>, linear: &Linear) -> bool {
        let mark = self.solver.mark();
        let is_refuted = others.cloned().chain([linear.negated()]).any(|linear| self.assume(&linear).is_err())
            || self.verdict() == Verdict::Unsatisfiable;
        self.solver.rollback(&mark);
        is_refuted
    }
}

impl Residue {
    /// Whether any fact was dropped. Of two that imply each other, the first is kept.
    pub(super) fn drop_implied(&mut self, effort: &mut Effort) -> bool {
        let is_linear = self.operations.iter().all(|o| o.op != Arithmetic::Multiply && o.operands[1].terms.is_empty());
        let mut scratch = Scratch { is_linear, ..Scratch::default() };
        self.facts.iter().for_each(|fact| drop(scratch.over_cells(&fact.linear.sum)));
        if self.operations.iter().any(|o| scratch.define(o.symbol, o.op, &o.operands).is_err()) {
            return false;
        }
        let (before, mut spent) = (self.facts.len(), 0);
        for at in (0..before).rev() {
            let others = self.facts[..at].iter().chain(&self.facts[at + 1..]).map(|fact| &fact.linear);
            if scratch.implies(others, &self.facts[at].linear) {
                self.facts.remove(at);
            }
            spent += scratch.solver.take_work();
            if spent > EFFORT_IN_ALL {
                break;
            }
        }
        effort.spend(spent as usize);
        self.facts.len() < before
    }
}
