//! The primitives over abstract values, and what their results teach about their operands.

use num_bigint::BigInt;

use super::effects::WarningKind;
use super::env::Env;
use super::eval::Outcome;
use super::ints::Ints;
use super::store::{CellId, Kind};
use super::value::Value;
use super::{Detail, Flow};
use crate::core::{Arithmetic, ExprId, Order, Primitive};

/// How many pairs of cells one comparison may look into.
const COMPARED_PAIRS: usize = 64;

/// The order that holds exactly when `order` does not.
fn mirrored(order: Order) -> Order {
    match order {
        Order::Less => Order::Greater,
        Order::AtMost => Order::AtLeast,
        Order::Greater => Order::Less,
        Order::AtLeast => Order::AtMost,
    }
}

impl Flow<'_> {
    pub(super) fn primitive(
        &mut self,
        site: ExprId,
        primitive: Primitive,
        operands: &[ExprId],
        values: &[Value],
        env: Env,
    ) -> Outcome {
        self.spend(2);
        let string = || Value::of_cells([CellId::ANY_STRING]);
        let value = match primitive {
            Primitive::Arithmetic(operation) => self.arithmetic(site, operation, &values[0], &values[1]),
            Primitive::Order(order) => return self.order(site, order, operands, values, env),
            Primitive::Equal | Primitive::NotEqual => {
                let [equal, differ] = self.equality(site, operands, values, env);
                let (yes, no) = if primitive == Primitive::Equal { (equal, differ) } else { (differ, equal) };
                return Outcome::of_test(yes, no, env);
            }
            Primitive::Raise => {
                self.effects.raises.join(&values[0]);
                Value::default()
            }
            Primitive::IsInt | Primitive::IsString => {
                let value = &values[0];
                let (yes, no) = if primitive == Primitive::IsInt {
                    let ints = Value { loose: value.loose_ints(), ..Value::of_ints(value.ints.clone()) };
                    (ints, Value { any: value.any, ..Value::of_cells(value.cells.clone()) })
                } else {
                    (self.store.meet(value, &string()), value.keeping(|cell| !self.store.is_string(cell)))
                };
                let [yes, no] = [yes, no].map(|part| (!part.is_empty()).then(|| self.learn(env, operands[0], part)));
                return Outcome::of_test(yes, no, env);
            }
            Primitive::Absent => {
                self.effects.faults = true;
                Value::of_bools(true, true)
            }
            Primitive::Enumerate => Value::of_bools(true, false),
            Primitive::Fail => {
                self.effects.fails = true;
                Value::default()
            }
            Primitive::Chars if self.are_strings(site, values, "`chars` needs a string") => {
                self.store.list(site, string())
            }
            Primitive::Cat if self.are_strings(site, values, "`cat` needs strings") => string(),
            Primitive::Chars | Primitive::Cat => Value::default(),
            Primitive::Show => string(),
            Primitive::Nodes => Value::of_ints(Ints::all().ordered(Order::Greater, &Ints::of(&0.into()))),
            Primitive::Debug => values[0].clone(),
        };
        Outcome::plain(value, env)
    }

    fn has_string(&self, value: &Value) -> bool {
        value.any || value.cells.iter().any(|&cell| self.store.is_string(cell))
    }

    fn are_strings(&mut self, site: ExprId, values: &[Value], need: &'static str) -> bool {
        for value in values {
            self.fault(Some(site), &value.keeping(|cell| !self.store.is_string(cell)), need);
        }
        values.iter().all(|value| self.has_string(value))
    }

    fn arithmetic(&mut self, site: ExprId, operation: Arithmetic, a: &Value, b: &Value) -> Value {
        let need = match operation {
            Arithmetic::Add => "`+` needs integers",
            Arithmetic::Subtract => "`-` needs integers",
            Arithmetic::Multiply => "`*` needs integers",
            Arithmetic::Divide => "`/` needs integers",
            Arithmetic::Remainder => "`%` needs integers",
        };
        for value in [a, b] {
            self.fault(Some(site), &Value { any: value.any, ..Value::of_cells(value.cells.clone()) }, need);
        }
        let divides = matches!(operation, Arithmetic::Divide | Arithmetic::Remainder);
        if divides && a.has_ints() && b.all_ints().contains(&BigInt::ZERO) {
            self.effects.raises.join(&Value::of_cells([CellId::DIVISION_BY_ZERO]));
            if b.ints.contains(&BigInt::ZERO) {
                self.hazard(WarningKind::DivisionByZero, site, |_| Detail {
                    need: "",
                    sample: "0".to_owned(),
                    value: b.clone(),
                });
            }
        }
        if self.watch.is_some() {
            // Ranges take many rounds to settle, and no warning rests on them.
            return Value::of_ints(if a.has_ints() && b.has_ints() { Ints::all() } else { Ints::default() });
        }
        self.spend(8);
        let loose = a.loose_ints().apply(operation, &b.all_ints()).join(&a.ints.apply(operation, &b.loose_ints()));
        Value { loose, ..Value::of_ints(a.ints.apply(operation, &b.ints)) }
    }

    fn have_an_order(&self, a: CellId, b: CellId) -> bool {
        match (self.store.kind(a), self.store.kind(b)) {
            (Kind::Data(a), Kind::Data(b)) => self.program.ctors.order(*a, *b).is_some(),
            kinds => matches!(kinds, (Kind::Str(_), Kind::Str(_))),
        }
    }

    /// Whether any two of the values have an order. `assumed` holds the pairs of cells that have been looked into.
    fn are_alike(&mut self, a: &Value, b: &Value, assumed: &mut Vec<(CellId, CellId)>) -> bool {
        if a.any || b.any || (a.has_ints() && !b.cells.is_empty()) || (b.has_ints() && !a.cells.is_empty()) {
            return false;
        }
        self.spend(1 + a.cells.len() * b.cells.len() / 16);
        a.cells.iter().flat_map(|&x| b.cells.iter().map(move |&y| (x, y))).all(|(x, y)| {
            if !self.have_an_order(x, y) {
                return false;
            } else if !self.store.alike(x, y) || self.store.is_atom(x) || assumed.contains(&(x, y)) {
                return true;
            }
            assumed.push((x, y));
            let mut fields = self.store.read(x).into_iter().zip(self.store.read(y));
            assumed.len() <= COMPARED_PAIRS && fields.all(|(a, b)| self.are_alike(&a, &b, assumed))
        })
    }

    fn order(&mut self, site: ExprId, order: Order, operands: &[ExprId], values: &[Value], env: Env) -> Outcome {
        let (a, b) = (&values[0], &values[1]);
        let mut may_be_no_integers = a.any && b.any;
        for (value, other) in [(a, b), (b, a)] {
            let has_partner = |cell| other.cells.iter().any(|&partner| self.have_an_order(cell, partner));
            let is_ordered = |cell| has_partner(cell) || (other.any && self.have_an_order(cell, cell));
            may_be_no_integers |= value.cells.iter().any(|&cell| is_ordered(cell));
            let wrong = value.keeping(|cell| !other.ints.is_empty() || !is_ordered(cell));
            let wrong = Value { any: value.any, ..Value::of_cells(wrong.cells) };
            self.fault(Some(site), &wrong, "a comparison needs two values of one kind");
        }
        if self.watch.is_some() {
            let has_result = may_be_no_integers || (a.has_ints() && b.has_ints());
            return Outcome::plain(Value::of_bools(has_result, has_result), env);
        }
        self.effects.faults |= !self.are_alike(a, b, &mut Vec::new());
        self.spend(8);
        let [yes, no] = [order, order.when(false)].map(|order| {
            if may_be_no_integers {
                return Some(env);
            }
            [(a, order, b), (b, mirrored(order), a)].into_iter().zip(operands).try_fold(env, |env, (side, &operand)| {
                let (value, order, other) = (side.0, side.1, side.2.all_ints());
                let loose = value.loose_ints().ordered(order, &other);
                let part = Value { loose, ..Value::of_ints(value.ints.ordered(order, &other)) };
                (!part.is_empty()).then(|| self.learn(env, operand, part))
            })
        });
        Outcome::of_test(yes, no, env)
    }

    /// What is known if the operands are equal, and if they differ.
    fn equality(&mut self, site: ExprId, operands: &[ExprId], values: &[Value], env: Env) -> [Option<Env>; 2] {
        let (a, b) = (&values[0], &values[1]);
        for (value, other) in [(a, b), (b, a)] {
            let is_closure = |flow: &Self, cell: CellId| matches!(flow.store.kind(cell), Kind::Closure(..));
            let (cells, any) = self.parts(value);
            let functions = cells.into_iter().any(|cell| is_closure(self, cell));
            self.effects.faults |= any || functions;
            // An unknown can take a function as its value, and be called later.
            if functions && self.parts(other).1 {
                self.escape(value);
            }
            if !other.definite().is_empty() {
                let wrong = Value::of_cells(value.cells.iter().copied().filter(|&cell| is_closure(self, cell)));
                self.fault(Some(site), &wrong, "a test of equality needs data");
            }
        }
        let (equal, differ) = self.compare(a, b, &mut { COMPARED_PAIRS });
        if self.watch.is_some() {
            return [equal, differ].map(|possible| possible.then_some(env));
        }
        let mut known = |possible: bool, narrow: fn(&Self, &Value, &Value) -> Value| {
            possible.then(|| {
                let env = self.learn(env, operands[0], narrow(self, a, b));
                self.learn(env, operands[1], narrow(self, b, a))
            })
        };
        [known(equal, |flow, a, b| flow.store.meet(a, b)), known(differ, |flow, a, b| flow.store.apart(a, b))]
    }

    /// Whether the values can be equal, and whether they can differ.
    fn compare(&mut self, a: &Value, b: &Value, pairs: &mut usize) -> (bool, bool) {
        if a.any || b.any {
            return (true, true);
        }
        let (left, right): (Ints, Ints) = (a.all_ints(), b.all_ints());
        let mut equal = !left.meet(&right).is_empty();
        let mut differ = a.has_ints() && !b.cells.is_empty() || b.has_ints() && !a.cells.is_empty();
        differ |= a.has_ints() && b.has_ints() && (left.single().is_none() || left.single() != right.single());
        self.spend(1 + a.cells.len() * b.cells.len() / 16);
        for (&x, &y) in a.cells.iter().flat_map(|x| b.cells.iter().map(move |y| (x, y))) {
            let (same, other) = match self.store.kind(x) {
                _ if equal && differ => break,
                _ if !self.store.alike(x, y) => (false, true),
                Kind::Data(_) if *pairs > 0 => {
                    *pairs -= 1;
                    let fields = self.store.read(x).into_iter().zip(self.store.read(y));
                    fields.fold((true, false), |(same, other), (a, b)| {
                        let (equal, differ) = self.compare(&a, &b, pairs);
                        (same && equal, other || differ)
                    })
                }
                _ => (true, !self.store.is_atom(x) || !self.store.is_atom(y)),
            };
            (equal, differ) = (equal || same, differ || other);
        }
        (equal, differ)
    }
}
