//! Propagation for products, squares and division.
//!
//! Each reasons about magnitudes, once for every choice of signs, and keeps the values that some choice supports.
//! That is what bounds both factors of `x * y == 91`, and leaves only 7 and -7 of `x * x == 49`.

use super::constraint::Constraint;
use super::sum::{Linear, Sum, View};
use super::{Conflict, Int, Outcome, Solver};

/// Bounds longer than this are not multiplied, or `x == x * x + 1` would square them until memory ran out.
const MOST_BOUND_BITS: u64 = 2048;

/// A product longer than this is never worked out: a chain of squarings would outrun every limit on time and memory.
const MOST_PRODUCT_BITS: u64 = 1 << 22;

/// Whether a product has known factors, yet must stay undecided.
pub(super) fn is_too_long([x, y, z]: &[View; 3]) -> bool {
    z.value().is_none() && x.value().zip(y.value()).is_some_and(|(x, y)| x.bits() + y.bits() > MOST_PRODUCT_BITS)
}

/// A range of absolute values.
#[derive(Clone)]
struct Magnitude {
    low: Int,
    high: Option<Int>,
}

impl Magnitude {
    fn meet(&self, other: &Magnitude) -> Option<Magnitude> {
        let low = (&self.low).max(&other.low).clone();
        let high = [&self.high, &other.high].into_iter().flatten().min().cloned();
        high.as_ref().is_none_or(|high| low <= *high).then_some(Magnitude { low, high })
    }

    fn join(self, other: Magnitude) -> Magnitude {
        Magnitude { low: self.low.min(other.low), high: self.high.zip(other.high).map(|(a, b)| a.max(b)) }
    }

    fn plus(&self, other: &Magnitude) -> Magnitude {
        let high = self.high.as_ref().zip(other.high.as_ref()).map(|(a, b)| a + b);
        Magnitude { low: &self.low + &other.low, high }
    }

    /// What `self - other` can be, given that it is not negative.
    fn minus(&self, other: &Magnitude) -> Magnitude {
        let low = other.high.as_ref().map_or(Int::ZERO, |high| (&self.low - high).max(Int::ZERO));
        Magnitude { low, high: self.high.as_ref().map(|high| high - &other.low) }
    }

    fn times(&self, other: &Magnitude) -> Magnitude {
        let product = |a: &Int, b: &Int| (a.bits().min(b.bits()) <= MOST_BOUND_BITS).then(|| a * b);
        let high = match (&self.high, &other.high) {
            (Some(zero), _) | (_, Some(zero)) if zero.is_zero() => Some(Int::ZERO),
            (Some(a), Some(b)) => product(a, b),
            _ => None,
        };
        Magnitude { low: product(&self.low, &other.low).unwrap_or_else(|| (&self.low).max(&other.low).clone()), high }
    }

    /// What a factor of `self` can be, given the other factor.
    fn over(&self, other: &Magnitude) -> Magnitude {
        let low = match &other.high {
            Some(high) if !high.is_zero() => self.low.div_ceil(high),
            _ => self.low.clone().min(Int::ONE),
        };
        let is_free = self.low.is_zero() && other.low.is_zero();
        let high = self.high.as_ref().filter(|_| !is_free).map(|high| high / (&other.low).max(&Int::ONE));
        Magnitude { low, high }
    }

    fn root(&self) -> Magnitude {
        Magnitude { low: self.low.sqrt_ceil(), high: self.high.as_ref().map(Int::sqrt_floor) }
    }
}

/// The magnitudes of a view's values from zero up, and of those from zero down.
type Halves = [Option<Magnitude>; 2];

fn support(halves: &mut Halves, sign: usize, magnitude: Magnitude) {
    halves[sign] = Some(match halves[sign].take() {
        Some(known) => known.join(magnitude),
        None => magnitude,
    });
}

fn fit_product(x: &Magnitude, y: &Magnitude, z: &Magnitude) -> Option<[Magnitude; 3]> {
    let z = z.meet(&x.times(y))?;
    let x = x.meet(&z.over(y))?;
    let y = y.meet(&z.over(&x))?;
    Some([x, y, z])
}

fn fit_square(x: &Magnitude, z: &Magnitude) -> Option<[Magnitude; 3]> {
    let x = x.meet(&z.root())?;
    let z = z.meet(&x.times(&x))?;
    Some([x.clone(), x, z])
}

/// In magnitudes, truncating division is `a == b * q + r` with `r < b`.
fn fit_division(a: &Magnitude, b: &Magnitude, q: &Magnitude, r: &Magnitude) -> Option<[Magnitude; 4]> {
    let b = b.meet(&Magnitude { low: r.low.plus(1), high: None })?;
    let r = r.meet(&Magnitude { low: Int::ZERO, high: b.high.as_ref().map(|high| high.plus(-1)) })?;
    // From `a < b * (q + 1)`.
    let b =
        b.meet(&Magnitude { low: q.high.as_ref().map_or(Int::ZERO, |q| &a.low / &q.plus(1)).plus(1), high: None })?;
    let q = q.meet(&Magnitude { low: b.high.as_ref().map_or(Int::ZERO, |b| &a.low / b), high: None })?;
    let [b, q, multiple] = fit_product(&b, &q, &a.minus(&r))?;
    let below_next = b.high.as_ref().zip(multiple.high.as_ref()).map(|(b, multiple)| (b + multiple).plus(-1));
    let a = a.meet(&multiple.plus(&r))?.meet(&Magnitude { low: Int::ZERO, high: below_next })?;
    let r = r.meet(&a.minus(&multiple))?;
    Some([a, b, q, r])
}

impl Solver {
    /// Installs `x * y == z`, given resolved views.
    pub(super) fn install_product(&mut self, views: [View; 3]) -> Outcome {
        if is_too_long(&views) {
            return self.watch(Constraint::Product(Box::new(views)));
        }
        let [x, y, z] = views;
        if let Some((factor, other)) = x.value().map(|k| (k, &y)).or(y.value().map(|k| (k, &x))) {
            return self.install_linear(Linear::zero(Sum::difference(&other.mapped(factor, &Int::ZERO), &z)));
        }
        if x.cell != y.cell || (x == y && z.open_cell() != Some(x.cell)) {
            return self.watch(Constraint::Product(Box::new([x, y, z])));
        }
        // A quadratic in one cell: `a t² + b t == rest`. Completing the square makes its bounds exact.
        let a = &x.scale * &y.scale;
        let mut b = &(&x.scale * &y.offset) + &(&y.scale * &x.offset);
        let mut rest = z.mapped(&Int::ONE, &-&(&x.offset * &y.offset));
        if rest.open_cell() == Some(x.cell) {
            b = &b - &rest.scale;
            rest = View::constant(rest.offset);
        }
        let square = rest.mapped(&(&a * &Int::Small(4)), &(&b * &b));
        let root = View { scale: &a + &a, cell: x.cell, offset: b };
        self.watch(Constraint::Product(Box::new([root.clone(), root, square])))
    }

    pub(super) fn run_product(&mut self, slot: u32, views: [View; 3]) -> Outcome {
        if is_too_long(&views) {
            return Ok(());
        }
        if views[0].value().is_some() || views[1].value().is_some() {
            return self.restate(slot);
        }
        let is_square = views[0] == views[1];
        self.narrow_by_signs(
            &views,
            |x, y| [x, y, x ^ y],
            |[x, y, z], signs| match is_square {
                true if signs[0] == signs[1] => fit_square(x, z),
                true => None,
                false => fit_product(x, y, z),
            },
        )
    }

    pub(super) fn run_division(&mut self, slot: u32, views: [View; 4]) -> Outcome {
        let [a, b, q, r] = &views;
        let exact = match (a.value(), b.value()) {
            (_, Some(b)) if b.is_zero() => return Err(Conflict),
            (Some(a), Some(b)) => Some((a / b, a % b)),
            _ => (a == b).then_some((Int::ONE, Int::ZERO)),
        };
        if let Some((quotient, remainder)) = exact {
            self.retire(slot);
            self.equate(q, &quotient)?;
            return self.equate(r, &remainder);
        }
        self.narrow_by_signs(&views, |a, b| [a, b, a ^ b, a], |[a, b, q, r], _| fit_division(a, b, q, r))?;
        // With the divisor and either result known, the domains now hold all that the equation does not.
        if let Some(divisor) = b.value()
            && (q.value().is_some() || r.value().is_some())
        {
            self.retire(slot);
            let equation = Linear::zero(Sum::difference(r, a).plus_view(divisor, q));
            self.agenda.pending.push_back(Constraint::Linear(equation));
        }
        Ok(())
    }

    /// Tries each pair of signs for the first two views; `signs_of` gives the signs of all (1 for minus).
    fn narrow_by_signs<const N: usize>(
        &mut self,
        views: &[View; N],
        signs_of: impl Fn(usize, usize) -> [usize; N],
        fit: impl Fn([&Magnitude; N], [usize; N]) -> Option<[Magnitude; N]>,
    ) -> Outcome {
        let halves = views.each_ref().map(|view| self.halves(view));
        let words = halves.iter().flatten().flatten().map(|half| half.low.bits() as usize / 64).sum::<usize>();
        self.effort.spend(6 + 8 * words);
        let mut supported: [Halves; N] = std::array::from_fn(|_| [None, None]);
        for signs in [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(first, second)| signs_of(first, second)) {
            let chosen: [Option<&Magnitude>; N] = std::array::from_fn(|i| halves[i][signs[i]].as_ref());
            if chosen.iter().all(Option::is_some)
                && let Some(fitted) = fit(chosen.map(|half| half.expect("all are present")), signs)
            {
                fitted.into_iter().enumerate().for_each(|(i, half)| support(&mut supported[i], signs[i], half));
            }
        }
        views.iter().zip(supported).try_for_each(|(view, halves)| self.keep_halves(view, halves))
    }

    fn halves(&self, view: &View) -> Halves {
        [view, &view.mapped(&Int::MINUS_ONE, &Int::ZERO)]
            .map(|view| self.least_from(view, &Int::ZERO).map(|low| Magnitude { low, high: self.view_bounds(view).1 }))
    }

    fn keep_halves(&mut self, view: &View, halves: Halves) -> Outcome {
        let (low, high) = match halves {
            [None, None] => return Err(Conflict),
            [Some(up), None] => (Some(up.low), up.high),
            [None, Some(down)] => (down.high.map(|high| -&high), Some(-&down.low)),
            [Some(up), Some(down)] => {
                self.exclude(view, &(-&down.low).plus(1), &up.low.plus(-1))?;
                (down.high.map(|high| -&high), up.high)
            }
        };
        low.map_or(Ok(()), |low| self.at_least(view, &low))?;
        high.map_or(Ok(()), |high| self.at_most(view, &high))
    }
}
