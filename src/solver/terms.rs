//! The way in: turns operations and comparisons on variables into views and constraints on cells.

use super::constraint::Constraint;
use super::store::{Given, Variable};
use super::sum::{Linear, Sum, Test, View};
use super::{Conflict, Int, IntVar, Operand, Relation, Solver};
use crate::core::Arithmetic;

/// How many of a cell's newest constraints are searched for an operation that was already applied.
const RECENT: usize = 24;
/// How many operations are opened up to flatten one equation, and any other comparison.
const EQUATION_REACH: usize = 2048;
const COMPARISON_REACH: usize = 32;

impl Solver {
    /// `a op b`: a known value, or a new variable with this tag. Division requires that `b` is not zero.
    pub fn apply(&mut self, op: Arithmetic, a: &Operand, b: &Operand, tag: u32) -> Result<Operand, Conflict> {
        let (x, y) = (self.operand(a), self.operand(b));
        let is_compound = match (op, x.value().is_none() && y.value().is_none()) {
            (Arithmetic::Add | Arithmetic::Subtract, true) => true,
            (Arithmetic::Divide | Arithmetic::Remainder, _) | (Arithmetic::Multiply, true) => false,
            _ => self.is_compound(a) || self.is_compound(b),
        };
        let result = self.propagating(|solver| solver.operate(op, &x, &y))?;
        let view = self.resolve(&result);
        // Long numbers count as work, so that the caller looks at its limits between two operations on them.
        self.effort.spend((view.scale.bits() + view.offset.bits()) as usize / 256);
        if view.value().is_none() {
            let origin = Some((op, a.clone(), b.clone()));
            return Ok(Operand::Var(self.add_variable(Variable { tag, view, origin, is_compound })));
        }
        // No variable records this operation, yet a division constrains its divisor.
        if matches!(op, Arithmetic::Divide | Arithmetic::Remainder) && y.value().is_none() {
            self.givens.push(Given::Posted(Relation::NotEqual, b.clone(), Operand::Known(Int::ZERO)));
        }
        Ok(Operand::Known(view.offset))
    }

    /// Requires `a relation b`, and propagates.
    pub fn post(&mut self, relation: Relation, a: &Operand, b: &Operand) -> Result<(), Conflict> {
        let (x, y) = (self.operand(a), self.operand(b));
        if x.value().is_none() || y.value().is_none() {
            self.givens.push(Given::Posted(relation, a.clone(), b.clone()));
        }
        let flat = self.flattened(relation, a, b);
        self.propagating(|solver| {
            solver.agenda.pending.extend(flat.map(|sum| Constraint::Linear(Linear::comparing(relation, sum))));
            solver.install_linear(Linear::comparing(relation, Sum::difference(&x, &y)))
        })
    }

    /// Whether `a relation b` holds for all the values in the domains, or for none.
    pub fn entailed(&self, relation: Relation, a: &Operand, b: &Operand) -> Option<bool> {
        let (x, y) = (self.operand(a), self.operand(b));
        if matches!(relation, Relation::Equal | Relation::NotEqual) && self.overlap_plainly(&x, &y) {
            return None;
        }
        let mut linear = Linear::comparing(relation, Sum::difference(&x, &y));
        if let Some(truth) = linear.reduce() {
            return Some(truth);
        }
        let Linear { sum, test } = linear;
        if test != Test::NotPositive
            && let Some(view) = sum.as_view()
        {
            let may_be_zero = view.preimage(&Int::ZERO).is_some_and(|root| self.domain(view.cell).contains(&root));
            return (!may_be_zero).then_some(test == Test::NonZero);
        }
        let (mut least, mut most) = (Some(sum.constant.clone()), Some(sum.constant));
        for (cell, scale) in &sum.terms {
            let extent = self.extent(*cell, scale);
            least = least.zip(extent.least).map(|(a, b)| &a + &b);
            most = most.zip(extent.most).map(|(a, b)| &a + &b);
        }
        match (least, most) {
            (Some(least), _) if least.is_positive() => Some(test == Test::NonZero),
            (_, Some(most)) if test == Test::NotPositive => (!most.is_positive()).then_some(true),
            (_, Some(most)) if most.is_negative() => Some(test == Test::NonZero),
            _ => None,
        }
    }

    /// Whether these are two small domains, only shifted, whose spans meet. Puzzles ask little else of `entailed`.
    fn overlap_plainly(&self, x: &View, y: &View) -> bool {
        let span = |view: &View| match (&view.scale, &view.offset) {
            (Int::Small(1), &Int::Small(offset)) => {
                let (low, high) = self.domain(view.cell).span_of_few()?;
                low.checked_add(offset).zip(high.checked_add(offset))
            }
            _ => None,
        };
        x.cell != y.cell && span(x).zip(span(y)).is_some_and(|(x, y)| x.0 <= y.1 && y.0 <= x.1)
    }

    pub(super) fn operand(&self, operand: &Operand) -> View {
        match operand {
            Operand::Known(value) => View::constant(value.clone()),
            Operand::Var(var) => self.view_of(*var),
        }
    }

    fn is_compound(&self, operand: &Operand) -> bool {
        matches!(operand, Operand::Var(IntVar(var)) if self.variables[*var as usize].is_compound)
    }

    /// Sharing a result is more than a saving: only so is `x * y != y * x` seen to be false.
    fn recent<T>(&self, cell: u32, find: impl Fn(&Constraint) -> Option<T>) -> Option<T> {
        let slots = self.cell(cell).watchers.iter().rev().take(RECENT).map(|&slot| &self.slots[slot as usize]);
        slots.filter(|slot| slot.is_live).find_map(|slot| find(&slot.constraint))
    }

    pub(super) fn operate(&mut self, op: Arithmetic, x: &View, y: &View) -> Result<View, Conflict> {
        match op {
            Arithmetic::Add if let Some(shift) = y.value() => Ok(x.shifted(shift)),
            Arithmetic::Subtract if let Some(shift) = y.value() => Ok(x.shifted(&-shift)),
            Arithmetic::Add => self.total(Sum::default().plus_view(&Int::ONE, x).plus_view(&Int::ONE, y)),
            Arithmetic::Subtract => self.total(Sum::difference(x, y)),
            Arithmetic::Multiply => self.product(x, y),
            Arithmetic::Divide => self.division(x, y).map(|[quotient, _]| quotient),
            Arithmetic::Remainder => self.division(x, y).map(|[_, remainder]| remainder),
        }
    }

    pub(super) fn total(&mut self, mut sum: Sum) -> Result<View, Conflict> {
        if let Some(view) = sum.as_view() {
            return Ok(view);
        }
        let (factor, shift) = (sum.content(), std::mem::take(&mut sum.constant));
        sum.terms.iter_mut().for_each(|term| term.1 = &term.1 / &factor);
        let known = self.recent(sum.terms[0].0, |constraint| match constraint {
            Constraint::Linear(Linear { sum: Sum { terms, constant }, test: Test::Zero }) => match terms.split_last() {
                Some(((cell, Int::Small(-1)), rest)) if *rest == *sum.terms => {
                    Some(View::of(*cell).mapped(&Int::ONE, &-constant))
                }
                _ => None,
            },
            _ => None,
        });
        let total = match known {
            Some(total) => total,
            None => {
                let total = self.new_cell(true);
                self.watch(Constraint::Linear(Linear::zero(sum.plus_view(&Int::MINUS_ONE, &total))))?;
                total
            }
        };
        Ok(total.mapped(&factor, &shift))
    }

    /// Multiplies the cells themselves, with the scales and offsets taken out where that is free.
    fn product(&mut self, x: &View, y: &View) -> Result<View, Conflict> {
        if let Some((factor, other)) = x.value().map(|k| (k, y)).or(y.value().map(|k| (k, x))) {
            return Ok(other.mapped(factor, &Int::ZERO));
        }
        let [(j, x), (k, y)] = [x, y].map(|view| {
            // A long factor stays in, or a chain of squarings would double its length each time.
            let gcd = if view.scale.is_too_long_for_euclid() { Int::ONE } else { view.scale.gcd(&view.offset) };
            let factor = if view.scale.is_negative() { -&gcd } else { gcd };
            let primitive = View { scale: &view.scale / &factor, cell: view.cell, offset: &view.offset / &factor };
            (factor, primitive)
        });
        let known = self.recent(x.cell, |constraint| match constraint {
            Constraint::Product(v) if (v[0] == x && v[1] == y) || (v[0] == y && v[1] == x) => Some(v[2].clone()),
            _ => None,
        });
        let product = match known {
            Some(product) => product,
            None => {
                let product = self.new_cell(true);
                self.install_product([x, y, product.clone()])?;
                product
            }
        };
        Ok(product.mapped(&(&j * &k), &Int::ZERO))
    }

    fn division(&mut self, a: &View, b: &View) -> Result<[View; 2], Conflict> {
        self.exclude(b, &Int::ZERO, &Int::ZERO)?;
        match (a.value(), b.value()) {
            (Some(a), Some(b)) => return Ok([a / b, a % b].map(View::constant)),
            (None, Some(b)) if let (Some(scale), Some(offset)) = (a.scale.div_exact(b), a.offset.div_exact(b)) => {
                return Ok([View { scale, cell: a.cell, offset }, View::constant(Int::ZERO)]);
            }
            _ => {}
        }
        let known = self.recent(a.open_cell().unwrap_or(b.cell), |constraint| match constraint {
            Constraint::Division(v) if v[0] == *a && v[1] == *b => Some([v[2].clone(), v[3].clone()]),
            _ => None,
        });
        if let Some(results) = known {
            return Ok(results);
        }
        let (q, r) = (self.new_cell(true), self.new_cell(true));
        self.watch(Constraint::Division(Box::new([a.clone(), b.clone(), q.clone(), r.clone()])))?;
        Ok([q, r])
    }

    /// `a - b` over the variables that they were added up from, if that says more than the chain of sums does.
    /// It does when a variable occurs twice, as the digits of SEND + MORE == MONEY do: bounds that pass through the
    /// partial sums treat each occurrence as independent.
    fn flattened(&mut self, relation: Relation, a: &Operand, b: &Operand) -> Option<Sum> {
        if !self.is_compound(a) && !self.is_compound(b) {
            return None;
        }
        let mut reach = if relation == Relation::Equal { EQUATION_REACH } else { COMPARISON_REACH };
        let (mut sum, mut leaves) = (Sum::default(), 0);
        let mut todo = vec![(Int::ONE, a), (Int::MINUS_ONE, b)];
        while let Some((factor, operand)) = todo.pop() {
            self.effort.spend(1);
            let view = self.operand(operand);
            let origin = match operand {
                Operand::Var(IntVar(var)) if reach > 0 && view.value().is_none() && self.is_compound(operand) => {
                    reach -= 1;
                    self.variables[*var as usize].origin.as_ref()
                }
                _ => None,
            };
            match origin {
                Some((Arithmetic::Add, x, y)) => todo.extend([(factor.clone(), x), (factor, y)]),
                Some((Arithmetic::Subtract, x, y)) => todo.extend([(-&factor, y), (factor, x)]),
                Some((_, x, y)) if let Some(k) = self.operand(x).value() => todo.push((&factor * k, y)),
                Some((_, x, y)) if let Some(k) = self.operand(y).value() => todo.push((&factor * k, x)),
                _ => {
                    leaves += usize::from(view.value().is_none());
                    sum.add_view(&factor, &view);
                }
            }
        }
        (sum.terms.len() < leaves).then_some(sum)
    }
}
