//! The kinds of constraint, and what each means.

use smallvec::SmallVec;

use super::Int;
use super::sum::{Linear, Test, View};

/// A view and the least and greatest value of a range.
pub(super) type Side = (View, Int, Int);

#[derive(Clone, Debug)]
pub(super) enum Constraint {
    Linear(Linear),
    /// `[x, y, z]`: `x * y == z`. It is a square if `x` and `y` are the same view.
    Product(Box<[View; 3]>),
    /// `[a, b, q, r]`: `a / b == q` and `a % b == r`. The divisor is known not to be zero.
    Division(Box<[View; 4]>),
    /// At least one view is outside its range: what is left when labelling has split off a box.
    Outside(Vec<Side>),
}

/// How much a domain changed; each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Hole,
    Bound,
    Fixed,
}

impl Constraint {
    /// The cells that it mentions, some of them perhaps twice.
    pub fn cells(&self) -> SmallVec<[u32; 8]> {
        match self {
            // Puzzles have thousands of these, and `collect` is slow for so little.
            Constraint::Linear(Linear { sum, .. }) if let [(x, _), (y, _)] = sum.terms[..] => {
                SmallVec::from_buf_and_len([x, y, 0, 0, 0, 0, 0, 0], 2)
            }
            Constraint::Linear(linear) => linear.sum.unknowns().collect(),
            Constraint::Product(views) => views.iter().filter_map(View::open_cell).collect(),
            Constraint::Division(views) => views.iter().filter_map(View::open_cell).collect(),
            Constraint::Outside(sides) => sides.iter().filter_map(|side| side.0.open_cell()).collect(),
        }
    }

    /// The least change to one of its cells from which it can learn.
    pub fn wakes_on(&self) -> Change {
        match self {
            Constraint::Linear(Linear { test: Test::NonZero, .. }) => Change::Fixed,
            Constraint::Linear(_) | Constraint::Outside(_) => Change::Bound,
            Constraint::Product(_) | Constraint::Division(_) => Change::Hole,
        }
    }

    /// The views that keep it from being linear until they are fixed.
    pub fn factors(&self) -> &[View] {
        match self {
            Constraint::Product(views) => &views[..2],
            Constraint::Division(views) => &views[1..2],
            Constraint::Linear(_) | Constraint::Outside(_) => &[],
        }
    }

    pub fn holds<'a>(&self, value_of: impl Fn(u32) -> &'a Int) -> bool {
        let at = |view: &View| view.value().cloned().unwrap_or_else(|| view.at(value_of(view.cell)));
        match self {
            Constraint::Linear(linear) => linear.test.accepts(&linear.sum.evaluate(&value_of)),
            Constraint::Product(views) => {
                let [x, y, z] = views.each_ref().map(at);
                // Lengths rule out most wrong products without the cost of working them out.
                (x.is_zero() || y.is_zero() || x.bits() + y.bits() <= z.bits() + 1) && &x * &y == z
            }
            Constraint::Division(views) => {
                let [a, b, q, r] = views.each_ref().map(at);
                !b.is_zero() && &a / &b == q && &a % &b == r
            }
            Constraint::Outside(sides) => sides.iter().any(|(view, low, high)| !(low..=high).contains(&&at(view))),
        }
    }
}
