//! Multiplies out the products of a component. Some of its cells are taken as *bases*, and its equations then give each
//! of the others as a polynomial in those. Cells go by their places in the component.
//!
//! Invariant: in every solution of the component, each cell equals its expansion.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Component;
use super::polynomial::{MOST_BITS, Monomial, Polynomial};
use crate::solver::constraint::Constraint;
use crate::solver::effort::Effort;
use crate::solver::sum::{Linear, Sum, Test, View};
use crate::solver::{Int, Solver};

/// The product of the factors, if there are any, and the rest add up to zero.
struct Equation {
    factors: Option<[Sum; 2]>,
    rest: Sum,
}

impl Equation {
    fn of_product(left: Sum, right: Sum, rest: Sum) -> Self {
        match (left.terms.is_empty(), right.terms.is_empty()) {
            (true, _) => Self { factors: None, rest: rest.plus_sum(&left.constant, &right) },
            (_, true) => Self { factors: None, rest: rest.plus_sum(&right.constant, &left) },
            _ => Self { factors: Some([left, right]), rest },
        }
    }

    fn multiplied(&self) -> impl Iterator<Item = u32> + '_ {
        self.factors.iter().flatten().flat_map(Sum::unknowns)
    }

    fn places(&self) -> impl Iterator<Item = u32> + '_ {
        self.multiplied().chain(self.rest.unknowns())
    }
}

/// A polynomial over a positive number.
#[derive(Clone)]
struct Fraction {
    top: Polynomial,
    bottom: Int,
}

impl Fraction {
    fn of(sum: &Sum) -> Self {
        Self { top: Polynomial::of(sum), bottom: Int::ONE }
    }

    /// `self + factor * other`.
    fn plus(self, factor: &Int, other: &Self) -> Self {
        if self.bottom == other.bottom {
            return Self { top: self.top.plus(factor, &other.top), bottom: self.bottom };
        }
        let top = self.top.scaled(&other.bottom).plus(&(factor * &self.bottom), &other.top);
        Self { top, bottom: self.bottom }.over(&other.bottom)
    }

    fn over(self, divisor: &Int) -> Self {
        let mut top = if divisor.is_negative() { self.top.scaled(&Int::MINUS_ONE) } else { self.top };
        let bottom = &self.bottom * &divisor.abs();
        Self { bottom: &bottom / &top.cancel(&bottom), top }
    }

    fn unless_too_large(self) -> Option<Self> {
        (!self.top.is_too_large() && self.bottom.bits() <= MOST_BITS).then_some(self)
    }
}

#[derive(Default)]
pub struct Expansion {
    /// By place. All are there once it has been made.
    cells: Vec<Option<Fraction>>,
    /// The products that gave no cell its expansion, as polynomials in the bases that must be zero.
    pub conditions: Vec<Polynomial>,
    /// Equations between the cells, which are left where the higher terms of several products cancel.
    pub linear: Vec<Linear>,
    /// Polynomials that are zero and not linear, by their leading terms.
    pivots: FxHashMap<Monomial, Polynomial>,
}

impl Solver {
    /// None if the effort runs out.
    pub(super) fn expand(&mut self, component: &Component) -> Option<Expansion> {
        let equations: Vec<Equation> =
            component.slots.iter().filter_map(|&slot| self.equation(component, slot)).collect();
        let count = component.cells.len();
        self.effort.spend(count + equations.len());
        let (mut uses, mut is_factor, mut is_result) =
            (vec![Vec::new(); count], vec![false; count], vec![false; count]);
        for (index, equation) in equations.iter().enumerate() {
            equation.places().for_each(|place| uses[place as usize].push(index));
            equation.multiplied().for_each(|place| is_factor[place as usize] = true);
            equation.rest.unknowns().for_each(|place| is_result[place as usize] |= equation.factors.is_some());
        }
        // An operand is older than its result, but a merge can hide that.
        let mut bases: Vec<usize> = (0..count).collect();
        bases.sort_by_key(|&at| {
            let cell = self.cell(component.cells[at]);
            (!is_factor[at], cell.is_derived, is_result[at], cell.members.iter().min())
        });

        let mut expansion = Expansion { cells: vec![None; count], ..Expansion::default() };
        // For each equation, how often it mentions a cell that has no expansion yet.
        let mut lacking: Vec<usize> = equations.iter().map(|equation| equation.places().count()).collect();
        let (mut is_used, mut ready) = (vec![false; equations.len()], VecDeque::<usize>::new());
        let mut bases = bases.into_iter();
        while !self.effort.is_exhausted() {
            let place = match ready.pop_front() {
                Some(index) if !is_used[index] => {
                    let equation = &equations[index];
                    if equation.multiplied().any(|place| expansion.cells[place as usize].is_none()) {
                        continue;
                    }
                    is_used[index] = true;
                    expansion.take_in(equation, &mut self.effort)
                }
                Some(_) => None,
                None => {
                    let Some(base) = bases.find(|&at| expansion.cells[at].is_none()) else { return Some(expansion) };
                    expansion.cells[base] = Some(Fraction::of(&Sum::of(base as u32)));
                    Some(base)
                }
            };
            for &index in place.iter().flat_map(|&place| &uses[place]) {
                lacking[index] -= 1;
                ready.extend((lacking[index] <= 1).then_some(index));
            }
        }
        None
    }

    fn equation(&self, component: &Component, slot: u32) -> Option<Equation> {
        let local = |view: &View| self.localize_view(component, view);
        let equation = match self.constraint(slot) {
            Constraint::Linear(Linear { sum, test: Test::Zero }) => {
                Equation { factors: None, rest: self.localize(component, sum) }
            }
            Constraint::Product(views) if !views.iter().any(|view| is_long(&self.resolve(view))) => {
                let [x, y, z] = views.each_ref().map(local);
                Equation::of_product(x, y, z.times(&Int::MINUS_ONE))
            }
            Constraint::Division(views) if !views.iter().any(|view| is_long(&self.resolve(view))) => {
                let [a, b, q, r] = views.each_ref().map(local);
                Equation::of_product(b, q, r.plus_sum(&Int::MINUS_ONE, &a))
            }
            _ => return None,
        };
        Some(equation)
    }
}

fn is_long(view: &View) -> bool {
    view.scale.bits().max(view.offset.bits()) > MOST_BITS
}

impl Expansion {
    /// Uses an equation in which at most one cell lacks an expansion, and is no factor. Gives its place if it gets one.
    fn take_in(&mut self, equation: &Equation, effort: &mut Effort) -> Option<usize> {
        let mut rest = equation.rest.clone();
        let lacking = rest.unknowns().find(|&place| self.cells[place as usize].is_none());
        let coefficient = lacking.and_then(|place| rest.take(place));
        let mut total = self.fraction(&rest, effort)?;
        if let Some([left, right]) = &equation.factors {
            let (left, right) = (self.fraction(left, effort)?, self.fraction(right, effort)?);
            effort.spend(left.top.weight() * right.top.weight());
            if effort.is_exhausted() {
                return None;
            }
            let product = Fraction { top: left.top.times(&right.top), bottom: &left.bottom * &right.bottom };
            let product = product.unless_too_large()?;
            self.eliminate(product.top.clone().plus(&product.bottom, &Polynomial::of(&equation.rest)), effort);
            total = total.plus(&Int::ONE, &product);
        }
        let Some((place, coefficient)) = lacking.zip(coefficient) else {
            self.conditions.extend(equation.factors.is_some().then_some(total.top));
            return None;
        };
        self.cells[place as usize] = Some(total.over(&-&coefficient).unless_too_large()?);
        Some(place as usize)
    }

    /// A step of Gaussian elimination, with each higher term as an unknown of its own.
    fn eliminate(&mut self, mut zero: Polynomial, effort: &mut Effort) {
        while let Some((monomial, k)) = zero.leading().map(|(monomial, k)| (monomial.clone(), k.clone())) {
            if let Some(sum) = zero.as_sum() {
                return self.linear.push(Linear::zero(sum));
            } else if zero.is_too_large() || effort.is_exhausted() {
                return;
            }
            let Some(pivot) = self.pivots.get(&monomial) else { return drop(self.pivots.insert(monomial, zero)) };
            effort.spend(zero.weight() + pivot.weight());
            zero = zero.scaled(pivot.leading().expect("it has that term").1).plus(&-&k, pivot);
            zero.cancel(&Int::ZERO);
        }
    }

    fn fraction(&self, sum: &Sum, effort: &mut Effort) -> Option<Fraction> {
        let constant = Fraction::of(&Sum::constant(sum.constant.clone())).unless_too_large()?;
        sum.terms.iter().try_fold(constant, |total, (place, k)| {
            let cell = self.cells[*place as usize].as_ref().filter(|_| k.bits() <= MOST_BITS)?;
            effort.spend(cell.top.weight() + total.top.weight() / 8);
            total.plus(k, cell).unless_too_large()
        })
    }

    /// A positive multiple of a sum of cells, as a polynomial in the bases.
    pub fn polynomial(&self, sum: &Sum, effort: &mut Effort) -> Option<Polynomial> {
        self.fraction(sum, effort).map(|fraction| fraction.top)
    }

    /// What the cells come to, rounded, if the bases have these values.
    pub fn evaluate(&self, values: &[Int], effort: &mut Effort) -> Option<Vec<Int>> {
        let words = values.iter().map(Int::bits).max().filter(|&bits| bits <= MOST_BITS)? as usize / 64;
        let value = |cell: &Option<Fraction>| {
            let Fraction { top, bottom } = cell.as_ref()?;
            effort.spend(top.weight() * (1 + top.degree() * (1 + words) / 4));
            (!effort.is_exhausted()).then(|| top.evaluate(values).div_floor(bottom))
        };
        self.cells.iter().map(value).collect()
    }
}
