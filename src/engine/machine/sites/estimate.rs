//! Bounds the result of a recursion by the integers that it has been given: `pow 3 e` is positive, though `pow b e` may
//! be anything. It runs whenever such a site is looked at, so it follows only integers and calls by name, and not far.
//!
//! Invariant: every result of an expression is in its estimate.

use smallvec::SmallVec;

use super::interval::Interval;
use crate::core::{ExprId, ExprKind, FunctionId, Literal, LocalId, Order, Primitive};
use crate::engine::Engine;
use crate::engine::code::Site;
use crate::engine::state::State;
use crate::engine::value::Value;
use crate::solver::Int;
use crate::work::Work;

/// It gives up after this many expressions, and knows nothing of those nested deeper than this.
const MOST_EXPRESSIONS: usize = 600;
const MOST_DEPTH: u32 = 32;

/// What a function is given in all its calls, captures first, and what it has been seen to return.
struct Summary {
    function: FunctionId,
    wants_integer: bool,
    inputs: SmallVec<[Interval; 4]>,
    result: Interval,
}

struct Estimator<'a> {
    engine: &'a Engine,
    /// The newest entry for a local counts. One that has none may be anything.
    locals: Vec<(LocalId, Interval)>,
    summaries: Vec<Summary>,
    has_grown: bool,
    /// Whether only integers are of use as results of the expression in hand.
    wants_integer: bool,
    expressions: usize,
}

/// What the site can give, on this frame.
pub fn estimate(engine: &Engine, state: &State, site: &Site, frame: &[Value]) -> Interval {
    let captured = site.captures.iter().zip(&frame[site.subjects as usize..]);
    let captured: SmallVec<[_; 8]> = captured.map(|(&local, value)| (local, of_value(state, value))).collect();
    let mut estimator = Estimator {
        engine,
        locals: Vec::new(),
        summaries: Vec::new(),
        has_grown: false,
        wants_integer: true,
        expressions: 0,
    };
    let result = loop {
        estimator.locals.clear();
        estimator.wants_integer = true;
        estimator.locals.extend_from_slice(&captured);
        let result = estimator.any_of(site.rows.iter().map(|row| row.body), 0);
        estimator.revise_summaries();
        if estimator.expressions > MOST_EXPRESSIONS {
            break Interval::ANY;
        } else if !std::mem::take(&mut estimator.has_grown) {
            break result;
        }
    };
    Work::Copying(estimator.expressions).charge();
    result
}

fn of_value(state: &State, value: &Value) -> Interval {
    let value = state.resolve(value);
    let (low, high) = match value.var() {
        Some(root) => state.int_var(root).map_or((None, None), |int| state.solver.bounds(int)),
        None => (value.to_int(), value.to_int()),
    };
    let saturated = |n: Int| n.to_i64().unwrap_or(if n.is_negative() { i64::MIN } else { i64::MAX });
    Interval::between(low.map_or(i64::MIN, saturated), high.map_or(i64::MAX, saturated))
}

impl Estimator<'_> {
    fn revise_summaries(&mut self) {
        let mut next = 0;
        while let Some(summary) = self.summaries.get(next) {
            let function = &self.engine.program()[summary.function];
            self.wants_integer = summary.wants_integer;
            self.locals.clear();
            self.locals.extend(function.captures.iter().chain(&function.params).copied().zip(summary.inputs.clone()));
            let result = self.eval(function.body, 0);
            self.has_grown |= grow(&mut self.summaries[next].result, result);
            next += 1;
        }
    }

    fn local(&self, local: LocalId) -> Interval {
        self.locals.iter().rev().find(|entry| entry.0 == local).map_or(Interval::ANY, |entry| entry.1)
    }

    fn any_of(&mut self, exprs: impl Iterator<Item = ExprId>, depth: u32) -> Interval {
        exprs.fold(Interval::EMPTY, |all, expr| all.join(self.eval(expr, depth)))
    }

    fn operand(&mut self, expr: ExprId, wants_integer: bool, depth: u32) -> Interval {
        let outer = std::mem::replace(&mut self.wants_integer, wants_integer);
        let result = self.eval(expr, depth);
        self.wants_integer = outer;
        result
    }

    fn eval(&mut self, expr: ExprId, depth: u32) -> Interval {
        let (program, depth, scope) = (self.engine.program(), depth + 1, self.locals.len());
        let exactly = |n: Option<i64>| n.map_or(Interval::ANY, |n| Interval::between(n, n));
        self.expressions += 1;
        let result = match &program[expr].kind {
            _ if depth > MOST_DEPTH || self.expressions > MOST_EXPRESSIONS => Interval::ANY,
            ExprKind::Literal(Literal::Int(n)) => exactly(n.try_into().ok()),
            ExprKind::Constant(constant) => exactly(self.engine.constant(*constant).and_then(|value| value.small())),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Primitive(Primitive::Arithmetic(operation), operands) => {
                self.operand(operands[0], true, depth).apply(*operation, self.operand(operands[1], true, depth))
            }
            ExprKind::Primitive(Primitive::Raise | Primitive::Fail, _) => Interval::EMPTY,
            ExprKind::Let { local, value, body } => {
                let value = self.operand(*value, false, depth);
                self.locals.push((*local, value));
                self.eval(*body, depth)
            }
            &ExprKind::If { condition, then, otherwise, .. } => {
                self.branch(condition, true, then, depth).join(self.branch(condition, false, otherwise, depth))
            }
            ExprKind::Match { arms, .. } => self.any_of(arms.iter().map(|arm| arm.body), depth),
            ExprKind::Either(arms) => self.any_of(arms.iter().copied(), depth),
            ExprKind::Free { body, projection: None, .. } => self.eval(*body, depth),
            // A tabled call can be `false` for lack of a result.
            ExprKind::Apply(callee, args) => match program.saturated_callee(*callee, args) {
                Some(function) if self.wants_integer || !program[function].is_tabled => {
                    self.call(function, args, depth)
                }
                _ => Interval::ANY,
            },
            _ => Interval::ANY,
        };
        self.locals.truncate(scope);
        result
    }

    /// The result of `body`, which runs only if the condition has this truth.
    fn branch(&mut self, condition: ExprId, truth: bool, body: ExprId, depth: u32) -> Interval {
        let (program, scope) = (self.engine.program(), self.locals.len());
        if let ExprKind::Primitive(test, operands) = &program[condition].kind
            && let [left, right] = operands[..]
        {
            for (subject, other, is_left) in [(left, right, true), (right, left, false)] {
                let ExprKind::Local(local) = program[subject].kind else { continue };
                let (known, other) = (self.local(local), self.operand(other, false, depth));
                let narrowed = match (*test, truth) {
                    (Primitive::Order(order), _) if is_left => known.ordered(order.when(truth), other),
                    (Primitive::Order(order), _) => known.ordered(mirrored(order.when(truth)), other),
                    (Primitive::Equal, true) | (Primitive::NotEqual, false) => known.meet(other),
                    (Primitive::Equal, false) | (Primitive::NotEqual, true) => known.unlike(other),
                    _ => known,
                };
                self.locals.push((local, narrowed));
            }
        }
        let is_taken = self.locals[scope..].iter().all(|entry| entry.1 != Interval::EMPTY);
        let result = if is_taken { self.eval(body, depth) } else { Interval::EMPTY };
        self.locals.truncate(scope);
        result
    }

    fn call(&mut self, function: FunctionId, args: &[ExprId], depth: u32) -> Interval {
        let captures = &self.engine.program()[function].captures;
        self.expressions += captures.len();
        let mut inputs: SmallVec<[Interval; 4]> = captures.iter().map(|&local| self.local(local)).collect();
        inputs.extend(args.iter().map(|&arg| self.operand(arg, false, depth)));
        let wants_integer = self.wants_integer && self.engine.has_tables;
        match self
            .summaries
            .iter_mut()
            .find(|summary| (summary.function, summary.wants_integer) == (function, wants_integer))
        {
            _ if inputs.contains(&Interval::EMPTY) => Interval::EMPTY,
            Some(summary) => {
                summary.inputs.iter_mut().zip(inputs).for_each(|(old, new)| self.has_grown |= grow(old, new));
                summary.result
            }
            None => {
                self.summaries.push(Summary { function, wants_integer, inputs, result: Interval::EMPTY });
                self.has_grown = true;
                Interval::EMPTY
            }
        }
    }
}

/// Whether that changed it.
fn grow(old: &mut Interval, more: Interval) -> bool {
    let new = old.widen(more);
    std::mem::replace(old, new) != new
}

fn mirrored(order: Order) -> Order {
    match order {
        Order::Less => Order::Greater,
        Order::AtMost => Order::AtLeast,
        Order::Greater => Order::Less,
        Order::AtLeast => Order::AtMost,
    }
}
