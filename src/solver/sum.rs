//! Linear expressions: a `View` of one numbered unknown, a `Sum` of several, and a `Linear` test of a sum.
//!
//! Invariant: the terms of a sum are sorted by unknown, name each once, and have no zero coefficient.

use smallvec::SmallVec;

use super::{Int, Relation};

pub(super) type Terms = SmallVec<[(u32, Int); 3]>;

/// `scale * cell + offset`. With a scale of zero it is a constant, and `cell` means nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct View {
    pub scale: Int,
    pub cell: u32,
    pub offset: Int,
}

impl View {
    pub fn of(cell: u32) -> View {
        View { scale: Int::ONE, cell, offset: Int::ZERO }
    }

    pub fn constant(value: Int) -> View {
        View { scale: Int::ZERO, cell: 0, offset: value }
    }

    pub fn value(&self) -> Option<&Int> {
        self.scale.is_zero().then_some(&self.offset)
    }

    pub fn open_cell(&self) -> Option<u32> {
        (!self.scale.is_zero()).then_some(self.cell)
    }

    /// `factor * self + shift`.
    pub fn mapped(&self, factor: &Int, shift: &Int) -> View {
        if factor.is_zero() {
            return View::constant(shift.clone());
        }
        View { scale: &self.scale * factor, cell: self.cell, offset: &(&self.offset * factor) + shift }
    }

    pub fn shifted(&self, shift: &Int) -> View {
        View { scale: self.scale.clone(), cell: self.cell, offset: &self.offset + shift }
    }

    /// The view's value when its cell is `value`.
    #[inline]
    pub fn at(&self, value: &Int) -> Int {
        &(&self.scale * value) + &self.offset
    }

    /// The cell's value when the view is `value`, if there is one.
    pub fn preimage(&self, value: &Int) -> Option<Int> {
        (value - &self.offset).div_exact(&self.scale)
    }

    /// The least and greatest values of the cell that put the view in `low..=high`.
    pub fn preimage_of_range(&self, low: &Int, high: &Int) -> (Int, Int) {
        let (first, last) = if self.scale.is_positive() { (low, high) } else { (high, low) };
        ((first - &self.offset).div_ceil(&self.scale), (last - &self.offset).div_floor(&self.scale))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Sum {
    pub terms: Terms,
    pub constant: Int,
}

impl Sum {
    pub fn constant(constant: Int) -> Sum {
        Sum { terms: Terms::new(), constant }
    }

    pub fn of(unknown: u32) -> Sum {
        Sum::default().plus_view(&Int::ONE, &View::of(unknown))
    }

    pub fn difference(a: &View, b: &View) -> Sum {
        let mut sum = Sum::constant(&a.offset - &b.offset);
        sum.terms.extend(a.open_cell().map(|cell| (cell, a.scale.clone())));
        if let Some(cell) = b.open_cell() {
            sum.add_term(cell, -&b.scale);
        }
        sum
    }

    pub fn add_term(&mut self, unknown: u32, coefficient: Int) {
        match self.terms.binary_search_by_key(&unknown, |term| term.0) {
            Ok(at) => {
                self.terms[at].1 = &self.terms[at].1 + &coefficient;
                if self.terms[at].1.is_zero() {
                    self.terms.remove(at);
                }
            }
            Err(_) if coefficient.is_zero() => {}
            Err(at) => self.terms.insert(at, (unknown, coefficient)),
        }
    }

    pub fn add_view(&mut self, factor: &Int, view: &View) {
        self.constant = &self.constant + &(factor * &view.offset);
        if let Some(cell) = view.open_cell() {
            self.add_term(cell, factor * &view.scale);
        }
    }

    pub fn plus_view(mut self, factor: &Int, view: &View) -> Sum {
        self.add_view(factor, view);
        self
    }

    pub fn plus_sum(mut self, factor: &Int, other: &Sum) -> Sum {
        self.constant = &self.constant + &(factor * &other.constant);
        for (unknown, coefficient) in &other.terms {
            self.add_term(*unknown, factor * coefficient);
        }
        self
    }

    pub fn plus(mut self, shift: &Int) -> Sum {
        self.constant = &self.constant + shift;
        self
    }

    pub fn times(&self, factor: &Int) -> Sum {
        Sum::default().plus_sum(factor, self)
    }

    pub fn coefficient(&self, unknown: u32) -> Option<&Int> {
        self.terms.binary_search_by_key(&unknown, |term| term.0).ok().map(|at| &self.terms[at].1)
    }

    /// Removes the term in `unknown`, and gives its coefficient.
    pub fn take(&mut self, unknown: u32) -> Option<Int> {
        self.terms.binary_search_by_key(&unknown, |term| term.0).ok().map(|at| self.terms.remove(at).1)
    }

    pub fn substituted(mut self, unknown: u32, value: &Sum) -> Sum {
        match self.take(unknown) {
            Some(coefficient) => self.plus_sum(&coefficient, value),
            None => self,
        }
    }

    pub fn unknowns(&self) -> impl Iterator<Item = u32> + '_ {
        self.terms.iter().map(|term| term.0)
    }

    pub fn evaluate<'a>(&self, value_of: impl Fn(u32) -> &'a Int) -> Int {
        self.terms.iter().fold(self.constant.clone(), |total, (unknown, k)| &total + &(k * value_of(*unknown)))
    }

    /// The sum as a view, if it has at most one term.
    pub fn as_view(&self) -> Option<View> {
        match self.terms.as_slice() {
            [] => Some(View::constant(self.constant.clone())),
            [(cell, scale)] => Some(View { scale: scale.clone(), cell: *cell, offset: self.constant.clone() }),
            _ => None,
        }
    }

    /// The greatest common divisor of the coefficients, as far as `Int::gcd` finds it; zero if there are none.
    pub fn content(&self) -> Int {
        if self.terms.iter().any(|term| term.1.is_unit()) {
            return Int::ONE;
        }
        self.terms.iter().fold(Int::ZERO, |gcd, term| gcd.gcd(&term.1))
    }
}

/// How a sum compares with zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Test {
    Zero,
    NonZero,
    NotPositive,
}

impl Test {
    pub fn accepts(self, value: &Int) -> bool {
        match self {
            Test::Zero => value.is_zero(),
            Test::NonZero => !value.is_zero(),
            Test::NotPositive => !value.is_positive(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Linear {
    pub sum: Sum,
    pub test: Test,
}

impl Linear {
    pub fn zero(sum: Sum) -> Linear {
        Linear { sum, test: Test::Zero }
    }

    pub fn not_positive(sum: Sum) -> Linear {
        Linear { sum, test: Test::NotPositive }
    }

    pub fn negative(sum: Sum) -> Linear {
        Linear::not_positive(sum.plus(&Int::ONE))
    }

    /// `a relation b`, given `a - b`.
    pub fn comparing(relation: Relation, difference: Sum) -> Linear {
        match relation {
            Relation::Equal => Linear::zero(difference),
            Relation::NotEqual => Linear { sum: difference, test: Test::NonZero },
            Relation::Less => Linear::negative(difference),
            Relation::AtMost => Linear::not_positive(difference),
        }
    }

    pub fn negated(&self) -> Linear {
        match self.test {
            Test::Zero => Linear { sum: self.sum.clone(), test: Test::NonZero },
            Test::NonZero => Linear::zero(self.sum.clone()),
            Test::NotPositive => Linear::negative(self.sum.times(&Int::MINUS_ONE)),
        }
    }

    /// Divides by the common factor of the coefficients. Gives the truth value if no unknown can change it.
    pub fn reduce(&mut self) -> Option<bool> {
        let factor = self.sum.content();
        if factor.is_zero() {
            return Some(self.test.accepts(&self.sum.constant));
        }
        if !factor.is_unit() {
            if self.test != Test::NotPositive && !(&self.sum.constant % &factor).is_zero() {
                return Some(self.test == Test::NonZero);
            }
            self.sum.constant = self.sum.constant.div_ceil(&factor);
            self.sum.terms.iter_mut().for_each(|term| term.1 = &term.1 / &factor);
        }
        None
    }
}
