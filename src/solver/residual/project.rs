//! Removes hidden symbols from a residue, wherever that is exact over the integers.

use rustc_hash::FxHashMap;

use super::{Fact, Residue, Role};
use crate::core::Arithmetic;
use crate::solver::sum::{Linear, Sum, Terms, Test};
use crate::solver::{Int, Relation};

/// Pairing a symbol's lower and upper bounds may add at most this many facts.
const MOST_GROWTH: usize = 8;

/// Facts, found by the symbols in them.
struct Index {
    facts: Vec<Option<Fact>>,
    uses: Vec<Vec<usize>>,
}

impl Index {
    fn extend(&mut self, facts: Vec<Fact>) {
        for fact in without_repeats(facts) {
            for symbol in fact.linear.sum.unknowns().map(|symbol| symbol as usize) {
                self.uses.resize_with(self.uses.len().max(symbol + 1), Vec::new);
                self.uses[symbol].push(self.facts.len());
            }
            self.facts.push(Some(fact));
        }
    }

    fn take(&mut self, symbol: u32) -> Vec<Fact> {
        let uses = self.uses.get_mut(symbol as usize).map(std::mem::take).unwrap_or_default();
        uses.into_iter().filter_map(|at| self.facts[at].take()).collect()
    }

    fn mentions(&self, symbol: u32) -> bool {
        self.uses.get(symbol as usize).is_some_and(|uses| uses.iter().any(|&at| self.facts[at].is_some()))
    }
}

/// Drops what is trivially true, repeated, or a weaker bound on the same terms.
fn without_repeats(facts: Vec<Fact>) -> Vec<Fact> {
    let mut kept: Vec<Fact> = Vec::new();
    let mut places: FxHashMap<(Test, Terms, Option<Int>), usize> = FxHashMap::default();
    for mut fact in facts {
        if fact.linear.reduce() == Some(true) {
            continue;
        }
        let Linear { sum, test } = &mut fact.linear;
        if *test != Test::NotPositive && sum.terms.first().is_some_and(|term| term.1.is_negative()) {
            *sum = sum.times(&Int::MINUS_ONE);
        }
        let key = (*test, sum.terms.clone(), (*test != Test::NotPositive).then(|| sum.constant.clone()));
        let place = *places.entry(key).or_insert(kept.len());
        match kept.get_mut(place) {
            Some(known) if known.linear.sum.constant < sum.constant => *known = fact,
            Some(_) => {}
            None => kept.push(fact),
        }
    }
    kept
}

fn coefficient(fact: &Fact, symbol: u32) -> &Int {
    fact.linear.sum.coefficient(symbol).expect("the fact was found by this symbol")
}

impl Residue {
    pub(super) fn project(&mut self) {
        self.keep_connected();
        let mut index = Index { facts: Vec::new(), uses: Vec::new() };
        index.extend(std::mem::take(&mut self.facts));
        // Newest first, so that a result is replaced by its definition, not an operand by the inverse.
        let mut hidden: Vec<u32> = (0..self.symbols.len() as u32).filter(|&s| self.role(s) == Role::Hidden).collect();
        hidden.reverse();
        loop {
            let before = (hidden.len(), self.operations.len());
            hidden.retain(|&symbol| !self.substitute(symbol, &mut index));
            self.drop_unused_operations(&mut index);
            hidden.retain(|&symbol| self.is_pinned(symbol) || !self.eliminate(symbol, &mut index));
            if before == (hidden.len(), self.operations.len()) {
                break;
            }
        }
        self.facts = without_repeats(index.facts.into_iter().flatten().collect());
        self.keep_connected();
    }

    /// The sums that are not plain facts.
    fn inner_sums(&mut self) -> impl Iterator<Item = &mut Sum> {
        let operands = self.operations.iter_mut().flat_map(|operation| &mut operation.operands);
        operands.chain(self.choices.iter_mut().flatten().map(|fact| &mut fact.linear.sum))
    }

    fn is_pinned(&mut self, symbol: u32) -> bool {
        self.inner_sums().any(|sum| sum.coefficient(symbol).is_some())
    }

    /// Solves an equation for `symbol`, if one has it with a unit coefficient.
    fn substitute(&mut self, symbol: u32, index: &mut Index) -> bool {
        let uses = index.uses.get(symbol as usize).into_iter().flatten();
        let mut facts = uses.filter_map(|&at| index.facts[at].as_ref());
        let Some(equation) = facts.find(|fact| fact.linear.test == Test::Zero && coefficient(fact, symbol).is_unit())
        else {
            return false;
        };
        let value = Sum::of(symbol).plus_sum(&-coefficient(equation, symbol), &equation.linear.sum);
        let replace = |sum: &mut Sum| *sum = std::mem::take(sum).substituted(symbol, &value);
        let mut facts = index.take(symbol);
        facts.iter_mut().for_each(|fact| replace(&mut fact.linear.sum));
        self.inner_sums().for_each(replace);
        index.extend(facts);
        true
    }

    fn drop_unused_operations(&mut self, index: &mut Index) {
        for at in (0..self.operations.len()).rev() {
            let symbol = self.operations[at].symbol;
            if !index.mentions(symbol) && !self.is_pinned(symbol) {
                let operation = self.operations.remove(at);
                if operation.op != Arithmetic::Multiply {
                    let [_, divisor] = operation.operands;
                    index.extend(vec![Fact::new(Relation::NotEqual, divisor)]);
                }
            }
        }
    }

    /// Replaces the facts about `symbol` by those that say that it has a value.
    fn eliminate(&mut self, symbol: u32, index: &mut Index) -> bool {
        let facts = index.take(symbol);
        let replacement = match facts.iter().find(|fact| fact.linear.test == Test::Zero) {
            Some(equation) => Some(self.by_divisibility(symbol, equation, &facts)),
            None => by_bounds(symbol, &facts),
        };
        let is_gone = replacement.is_some();
        index.extend(replacement.unwrap_or(facts));
        is_gone
    }

    /// `k * symbol + rest == 0` has a solution when `k` divides `rest`.
    fn by_divisibility(&mut self, symbol: u32, equation: &Fact, facts: &[Fact]) -> Vec<Fact> {
        let k = coefficient(equation, symbol);
        let sign = if k.is_positive() { Int::MINUS_ONE } else { Int::ONE };
        let cancel = |fact: &Fact| {
            let sum = fact.linear.sum.times(&k.abs());
            let sum = sum.plus_sum(&(&sign * coefficient(fact, symbol)), &equation.linear.sum);
            Fact { linear: Linear { sum, test: fact.linear.test }, is_strict: fact.is_strict }
        };
        let mut facts: Vec<Fact> = facts.iter().map(cancel).collect();
        let mut rest = equation.linear.sum.clone();
        rest.take(symbol);
        if let Some((_, first)) = rest.terms.first().filter(|_| !k.is_unit()) {
            let dividend = if first.is_negative() { rest.times(&Int::MINUS_ONE) } else { rest };
            let name = self.symbols[symbol as usize].1;
            let remainder = self.operation(Arithmetic::Remainder, [dividend, Sum::constant(k.abs())], name);
            facts.push(Fact::new(Relation::Equal, remainder));
        }
        facts
    }

    /// Drops all that no chain of constraints ties to a shown symbol. It has a solution whatever they are.
    fn keep_connected(&mut self) {
        let of_sums = |sums: &mut dyn Iterator<Item = &Sum>| sums.flat_map(Sum::unknowns).collect::<Vec<u32>>();
        let facts = self.facts.iter().map(|fact| fact.linear.sum.unknowns().collect());
        let operations = self.operations.iter().map(|o| [vec![o.symbol], of_sums(&mut o.operands.iter())].concat());
        let choices = self.choices.iter().map(|ways| of_sums(&mut ways.iter().map(|way| &way.linear.sum)));
        let groups: Vec<Vec<u32>> = facts.chain(operations).chain(choices).collect();
        let mut uses = vec![Vec::new(); self.symbols.len()];
        for (at, group) in groups.iter().enumerate() {
            group.iter().for_each(|&symbol| uses[symbol as usize].push(at));
        }
        let mut is_reached = vec![false; groups.len()];
        let mut todo: Vec<u32> = (0..uses.len() as u32).filter(|&s| matches!(self.role(s), Role::Shown(_))).collect();
        while let Some(symbol) = todo.pop() {
            for at in std::mem::take(&mut uses[symbol as usize]) {
                if !std::mem::replace(&mut is_reached[at], true) {
                    todo.extend(&groups[at]);
                }
            }
        }
        let mut is_reached = is_reached.into_iter();
        self.facts.retain(|_| is_reached.next() == Some(true));
        self.operations.retain(|_| is_reached.next() == Some(true));
        self.choices.retain(|_| is_reached.next() == Some(true));
    }
}

/// What inequalities and disequalities require of the other symbols for `symbol` to have a value, if that can be said.
fn by_bounds(symbol: u32, facts: &[Fact]) -> Option<Vec<Fact>> {
    let bounds = facts.iter().filter(|fact| fact.linear.test == Test::NotPositive);
    let (lower, upper): (Vec<&Fact>, Vec<&Fact>) = bounds.partition(|fact| coefficient(fact, symbol).is_negative());
    let excluded = facts.len() - lower.len() - upper.len();
    if lower.len() * upper.len() > facts.len() + MOST_GROWTH {
        return None;
    }
    let mut shadow = Vec::new();
    for (low, high) in lower.iter().flat_map(|low| upper.iter().map(move |high| (low, high))) {
        let (a, b) = (coefficient(low, symbol).abs(), coefficient(high, symbol));
        let sum = low.linear.sum.times(b).plus_sum(&a, &high.linear.sum);
        // Bounds a constant distance apart may leave room for more values than the disequalities can take away.
        let is_roomy = sum.terms.is_empty() && -&sum.constant >= &(&a * b) * &Int::Small(excluded as i64);
        if !(a.is_unit() || b.is_unit()) || (excluded > 0 && !is_roomy) {
            return None;
        }
        shadow.push(Fact { linear: Linear::not_positive(sum), is_strict: low.is_strict || high.is_strict });
    }
    Some(shadow)
}
