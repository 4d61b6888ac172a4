//! Restates a component as a linear problem for the Omega test.
//!
//! Invariant: every solution of the component solves the problem. The converse holds too, unless it has a product or
//! a division by an unknown.

use super::check::Component;
use super::constraint::Constraint;
use super::nonlinear::is_too_long;
use super::omega::Problem;
use super::sum::{Linear, Sum, Test, View};
use super::{Int, Solver};

fn minus(sum: &Sum) -> Sum {
    sum.times(&Int::MINUS_ONE)
}

/// The two ways for `sum` to miss `low..=high`.
fn outside(sum: &Sum, low: &Int, high: &Int) -> Vec<Vec<Linear>> {
    vec![vec![Linear::negative(minus(sum).plus(high))], vec![Linear::negative(sum.clone().plus(&-low))]]
}

impl Solver {
    /// A sum over cells as a sum over their places in the component.
    pub(super) fn localize(&self, component: &Component, sum: &Sum) -> Sum {
        let mut local = self.resolve_sum(sum);
        for term in &mut local.terms {
            term.0 = component.cells.binary_search(&term.0).expect("a component is closed") as u32;
        }
        local
    }

    pub(super) fn localize_view(&self, component: &Component, view: &View) -> Sum {
        self.localize(component, &Sum::default().plus_view(&Int::ONE, view))
    }

    pub(super) fn relax(&self, component: &Component) -> Problem {
        let mut problem = Problem::default();
        let local = |view: &View| self.localize_view(component, view);
        for (place, &cell) in component.cells.iter().enumerate() {
            let (domain, sum) = (self.domain(cell), Sum::of(place as u32));
            problem.required.extend(domain.low().map(|low| Linear::not_positive(minus(&sum).plus(&low))));
            problem.required.extend(domain.high().map(|high| Linear::not_positive(sum.clone().plus(&-&high))));
            problem.choices.extend(domain.holes().iter().map(|(first, last)| outside(&sum, first, last)));
        }
        for &slot in &component.slots {
            match self.constraint(slot) {
                Constraint::Linear(Linear { sum, test: Test::NonZero }) => {
                    problem.choices.push(outside(&self.localize(component, sum), &Int::ZERO, &Int::ZERO));
                }
                Constraint::Linear(Linear { sum, test }) => {
                    problem.required.push(Linear { sum: self.localize(component, sum), test: *test });
                }
                Constraint::Outside(sides) => {
                    let ways = sides.iter().flat_map(|(view, low, high)| outside(&local(view), low, high));
                    problem.choices.push(ways.collect());
                }
                Constraint::Division(views) => relax_division(views.each_ref().map(local), &mut problem),
                Constraint::Product(_) => {}
            }
        }
        problem
    }

    /// Adds what the bounds of its factors say of each product: `(x - p) * (y - q)` has a known sign when `p` and `q`
    /// are bounds, and `(x - p) * (x - p - 1)` is never negative.
    pub(super) fn add_envelopes(&self, component: &Component, problem: &mut Problem) {
        for &slot in &component.slots {
            let Constraint::Product(views) = self.constraint(slot) else { continue };
            if is_too_long(&views.each_ref().map(|view| self.resolve(view))) {
                continue;
            }
            let [x, y, z] = views.each_ref().map(|view| self.localize_view(component, view));
            let mut add = |p: &Int, q: &Int, is_positive: bool| {
                let product = z.clone().plus_sum(&-q, &x).plus_sum(&-p, &y).plus(&(p * q));
                problem.required.push(Linear::not_positive(if is_positive { minus(&product) } else { product }));
            };
            let [(x_low, x_high), (y_low, y_high)] = [0, 1].map(|i| self.view_bounds(&views[i]));
            for (p, p_is_low) in [(&x_low, true), (&x_high, false)] {
                for (q, q_is_low) in [(&y_low, true), (&y_high, false)] {
                    if let (Some(p), Some(q)) = (p, q) {
                        add(p, q, p_is_low == q_is_low);
                    }
                }
            }
            if views[0] == views[1] {
                let negated = views[0].mapped(&Int::MINUS_ONE, &Int::ZERO);
                let above = self.least_from(&views[0], &Int::ZERO);
                let below = self.least_from(&negated, &Int::ZERO).map(|p| -&p.plus(1));
                above.iter().chain(&below).for_each(|p| add(p, &p.plus(1), true));
            }
        }
    }
}

fn relax_division([a, b, q, r]: [Sum; 4], problem: &mut Problem) {
    // The remainder lies between zero and the dividend, and is smaller than the divisor.
    let toward = |a: &Sum, r: &Sum| {
        vec![Linear::not_positive(minus(r)), Linear::not_positive(r.clone().plus_sum(&Int::MINUS_ONE, a))]
    };
    let below = |b: &Sum| [&r, &minus(&r)].map(|r| Linear::negative(r.clone().plus_sum(&Int::MINUS_ONE, b))).to_vec();
    problem.choices.push(vec![toward(&a, &r), toward(&minus(&a), &minus(&r))]);
    if b.terms.is_empty() {
        problem.required.extend(below(&Sum::constant(b.constant.abs())));
        problem.required.push(Linear::zero(minus(&a).plus_sum(&b.constant, &q).plus_sum(&Int::ONE, &r)));
    } else {
        problem.choices.push(vec![below(&b), below(&minus(&b))]);
    }
}
