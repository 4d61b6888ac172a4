//! Writes a residue as source.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fact, Operation, Residual, Residue};
use crate::core::Arithmetic;
use crate::solver::effort::Effort;
use crate::solver::sum::{Sum, Test};
use crate::solver::{Int, IntVar};

/// An operation whose text is longer than this gets a name; repeated squaring would double it each time.
const MOST_INLINE: usize = 160;

struct Printer<'a> {
    residue: &'a Residue,
    effort: &'a Effort,
    name: &'a mut dyn FnMut(IntVar) -> String,
    /// The text of the operations that are written where they are used, and the variables in it.
    inlined: FxHashMap<u32, (String, Vec<IntVar>)>,
    /// The variables that have been written where only an integer can stand.
    in_arithmetic: Vec<IntVar>,
    /// The variables that have been written in an order with each other alone, which says only that they are of one kind.
    ordered: FxHashMap<IntVar, Vec<IntVar>>,
}

impl Residue {
    pub(super) fn print(&self, name: &mut dyn FnMut(IntVar) -> String, effort: &Effort) -> Residual {
        let mut printer = Printer {
            residue: self,
            effort,
            name,
            inlined: FxHashMap::default(),
            in_arithmetic: Vec::new(),
            ordered: FxHashMap::default(),
        };
        let mut lines = Vec::new();
        // Substitution can make an operand mention a later operation, or its own. Such a one needs a name.
        let mut used_early = FxHashSet::default();
        for operation in &self.operations {
            used_early.extend(operation.operands.iter().flat_map(Sum::unknowns));
            let (before, text) = (printer.in_arithmetic.len(), printer.operation(operation));
            if used_early.contains(&operation.symbol) || text.len() > MOST_INLINE {
                lines.push(format!("{} == {text}", printer.symbol(operation.symbol)));
            } else {
                printer.inlined.insert(operation.symbol, (text, printer.in_arithmetic.split_off(before)));
            }
        }
        lines.extend(self.facts.iter().map(|fact| printer.fact(fact)));
        let (mut in_arithmetic, mut next) = (std::mem::take(&mut printer.in_arithmetic), 0);
        while let Some(variable) = in_arithmetic.get(next) {
            in_arithmetic.extend(printer.ordered.remove(variable).unwrap_or_default());
            next += 1;
        }
        for ways in &self.choices {
            let ways: Vec<String> = ways.iter().map(|way| printer.fact(way)).collect();
            lines.push(format!("({})", ways.join(" || ")));
        }
        Residual { lines, in_arithmetic }
    }
}

impl Printer<'_> {
    fn symbol(&mut self, symbol: u32) -> String {
        if let Some((text, variables)) = self.inlined.get(&symbol) {
            self.in_arithmetic.extend(variables);
            return text.clone();
        }
        let variable = self.residue.symbols[symbol as usize].1;
        self.in_arithmetic.push(variable);
        (self.name)(variable)
    }

    /// Whether a sum is written as a mere name.
    fn is_name(&self, sum: &Sum) -> bool {
        matches!(&sum.terms[..], [(symbol, Int::Small(1))] if sum.constant.is_zero() && !self.inlined.contains_key(symbol))
    }

    /// A long number is slow to print.
    fn magnitude(&self, number: &Int) -> String {
        if number.to_i64().is_none() && self.effort.is_interrupted() {
            "…".to_owned()
        } else {
            number.abs().to_string()
        }
    }

    fn operation(&mut self, operation: &Operation) -> String {
        let [a, b] = &operation.operands;
        let sign = match operation.op {
            Arithmetic::Add => '+',
            Arithmetic::Subtract => '-',
            Arithmetic::Multiply => '*',
            Arithmetic::Divide => '/',
            Arithmetic::Remainder => '%',
        };
        format!("{} {sign} {}", self.factor(a, true), self.factor(b, false))
    }

    /// A sum as an operand of `*`, `/` or `%`, which group to the left.
    fn factor(&mut self, sum: &Sum, is_left: bool) -> String {
        let is_bare = match sum.terms.as_slice() {
            [] => !sum.constant.is_negative(),
            [(_, k)] if is_left => sum.constant.is_zero() && k.is_positive(),
            _ => self.is_name(sum),
        };
        if is_bare { self.sum(sum) } else { format!("({})", self.sum(sum)) }
    }

    fn sum(&mut self, sum: &Sum) -> String {
        let mut terms: Vec<&(u32, Int)> = sum.terms.iter().collect();
        terms.sort_by_key(|(symbol, k)| (k.is_negative(), self.residue.role(*symbol)));
        let mut parts: Vec<(bool, String)> = Vec::new();
        for (symbol, k) in terms {
            let text = match k.is_unit() {
                true => self.symbol(*symbol),
                false => format!("{} * {}", self.magnitude(k), self.factor(&Sum::of(*symbol), false)),
            };
            parts.push((k.is_negative(), text));
        }
        if !sum.constant.is_zero() || parts.is_empty() {
            let leads = sum.constant.is_positive() && parts.first().is_some_and(|part| part.0);
            parts.insert(
                if leads { 0 } else { parts.len() },
                (sum.constant.is_negative(), self.magnitude(&sum.constant)),
            );
        }
        let mut text = String::new();
        for (is_negative, part) in parts {
            text += match (text.is_empty(), is_negative) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &part;
        }
        text
    }

    /// Terms go to the side on which they are positive, and so does the constant of an inequality.
    fn fact(&mut self, fact: &Fact) -> String {
        let (mut sum, test) = (fact.linear.sum.clone(), fact.linear.test);
        let leader = sum.terms.iter().min_by_key(|term| self.residue.role(term.0));
        if test != Test::NotPositive && leader.is_some_and(|term| term.1.is_negative()) {
            sum = sum.times(&Int::MINUS_ONE);
        }
        let (sign, constant) = match test {
            Test::Zero => ("==", sum.constant),
            Test::NonZero => ("!=", sum.constant),
            Test::NotPositive if fact.is_strict => ("<", sum.constant.plus(-1)),
            Test::NotPositive => ("<=", sum.constant),
        };
        let (mut left, mut right) = (Sum::default(), Sum::default());
        for (symbol, k) in sum.terms {
            if k.is_positive() { &mut left } else { &mut right }.add_term(symbol, k.abs());
        }
        if left.terms.is_empty() || (test == Test::NotPositive && constant.is_positive() && !right.terms.is_empty()) {
            left.constant = constant;
        } else {
            right.constant = -&constant;
        }
        let compares_names = self.is_name(&left) && self.is_name(&right);
        if compares_names && test == Test::NotPositive {
            let [a, b] = [&left, &right].map(|side| self.residue.symbols[side.terms[0].0 as usize].1);
            [(a, b), (b, a)].into_iter().for_each(|(a, b)| self.ordered.entry(a).or_default().push(b));
        }
        let [left, right] = [left, right].map(|side| {
            let (before, text) = (self.in_arithmetic.len(), self.sum(&side));
            // `!=` takes values of any kind, and so does any comparison of two names.
            if (test == Test::NonZero && self.is_name(&side)) || compares_names {
                self.in_arithmetic.truncate(before);
            }
            text
        });
        format!("{left} {sign} {right}")
    }
}
