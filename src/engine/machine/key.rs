//! The key of a `grab ... by`. It is worked out beside the goal, so a path ends as soon as it cannot improve on the
//! answers so far.
//!
//! Invariant: the bound changes while a search runs, so a step never reads it. It gets to a path as a choice.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::rc::Rc;

use num_bigint::BigInt;

use super::{Choice, Fork, Machine};
use crate::core::Order;
use crate::engine::code::BlockId;
use crate::engine::state::{Kinds, Readiness, Role, Step, Stop};
use crate::engine::value::{Value, Var};
use crate::engine::{Engine, Undecided};

/// An unreported integer that can be below minus two to this power is taken to have no least value.
const MOST_DOUBLINGS: u32 = 256;

pub(in crate::engine) struct Key {
    /// It takes what the query's own block does.
    pub block: BlockId,
    /// Whether it calls nothing, and so has one value unless it meets a type fault.
    pub is_plain: bool,
    /// Whether it uses only reported unknowns.
    pub is_shown: bool,
    /// Whether only one answer is kept, so that it does no harm to find one again with another key.
    pub keeps_one: Cell<bool>,
    /// Whether it is worked out only for a path that has come to an answer, to see that it has a value; and whether it had none.
    pub goes_last: Cell<bool>,
    pub has_failed: Cell<bool>,
    /// An answer is of use only if its key is below this.
    pub bound: RefCell<Option<Value>>,
}

pub(super) struct Keyed {
    pub key: Rc<Key>,
    pub value: Value,
    args: Vec<Value>,
}

impl Keyed {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.args.iter().chain([&self.value])
    }
}

impl Key {
    /// Whether the integers in the key may be given values before those that an answer shows.
    pub fn may_go_first(&self) -> bool {
        self.is_shown || self.keeps_one.get()
    }
}

impl Machine {
    /// The key's goals come after all those of the query.
    pub(super) fn start_key(&mut self, engine: &Engine, key: &Rc<Key>, args: Vec<Value>) -> Step {
        self.state.agenda.take_role(Role::Key);
        let value = if key.goes_last.get() { Value::NIL } else { self.run_key(engine, key.block, &args)? };
        self.state.agenda.go_to_front();
        self.keyed = Some(Keyed { key: key.clone(), value, args });
        Ok(())
    }

    fn run_key(&mut self, engine: &Engine, block: BlockId, args: &[Value]) -> Step<Value> {
        let holding = std::mem::replace(&mut self.holding, super::hold::Holding::Released);
        self.load(engine, block, args.iter().cloned());
        let value = self.run(engine);
        self.holding = holding;
        value
    }

    pub fn has_key(&self) -> bool {
        self.keyed.is_some()
    }

    /// What the bound has to say that the path does not know yet. The fork has no way on if the path cannot improve.
    pub fn meet_bound(&self, engine: &Engine) -> Option<Fork> {
        let state = &self.state;
        let (limits, may_equal) = self.limits_of(engine, &self.keyed.as_ref()?.value, |part| state.resolved(part))?;
        let Some((root, limit)) = limits.first() else { return (!may_equal).then(|| Fork::of([], false)) };
        let order = if may_equal || limits.len() > 1 { Order::AtMost } else { Order::Less };
        let is_news = Kinds::of(limit) == Kinds::INT
            && state.kinds(&Value::unknown(*root)).meets(Kinds::INT)
            && state.order_is_settled(order, &Value::unknown(*root), limit) != Some(true);
        is_news.then(|| Fork::of([Choice::Improve(*root, order, limit.clone())], false))
    }

    /// The unknowns of a key, up to where it is known to differ from the bound, each with its part of the bound. Also
    /// whether the key may be below the bound if they are all equal to those. None if there is no bound.
    pub(super) fn limits_of(
        &self,
        engine: &Engine,
        key: &Value,
        resolve: impl Fn(&Value) -> Value,
    ) -> Option<(Vec<(Var, Value)>, bool)> {
        let bound = self.keyed.as_ref()?.key.bound.borrow();
        let (mut pending, mut limits) = (vec![(resolve(key), bound.as_ref()?)], Vec::new());
        while let Some((part, limit)) = pending.pop() {
            if let Some(root) = part.var() {
                limits.push((root, limit.clone()));
            } else if !part.is_ground() && part.same_ctor(limit) {
                pending.extend(part.parts().iter().map(&resolve).zip(limit.parts()).rev());
            } else {
                match part.is_ground().then(|| part.order(limit, &engine.program().ctors)) {
                    Some(Ok(Ordering::Equal)) => {}
                    order => return Some((limits, order != Some(Ok(Ordering::Greater)))),
                }
            }
        }
        Some((limits, false))
    }

    pub fn improve(&mut self, unknown: Var, order: Order, limit: &Value) -> Step {
        let unknown = Value::unknown(unknown);
        self.state.demand(&unknown, Kinds::INT, "integers")?;
        self.state.post_order(order, &unknown, limit)
    }

    /// Splits the first integer of the key, the low values first. That takes a logarithm of the improvements.
    pub(super) fn split_key(&mut self) -> Option<Fork> {
        let keyed = self.keyed.as_ref().filter(|keyed| keyed.key.may_go_first())?;
        let root = self.state.first_unknown(std::slice::from_ref(&keyed.value))?;
        let split = self.state.solver.split_off_lowest(self.state.int_var(root)?)?;
        let is_endless = split.is_endless();
        let choices = [split.first, split.second].map(|decision| Choice::Integer(Box::new(decision)));
        Some(Fork::of(choices, false).at_cost(is_endless))
    }

    /// The key of a path that has a solution, and nothing left to choose. Unreported integers get their best values.
    pub(super) fn least_key(&mut self, engine: &Engine) -> Step<Result<Value, Undecided>> {
        let Some(Keyed { key, value, args }) = &self.keyed else { unreachable!("the search has a key") };
        let (key, value, args) = (key.clone(), value.clone(), args.clone());
        let span = Some(engine.program()[engine.block(key.block).origins[0]].span);
        let lacks = |what: &str| Ok(Err(Undecided::new(format!("the key of `by` {what} for some answer"), span)));
        if key.goes_last.get() {
            match self.run_key(engine, key.block, &args).and_then(|_| self.settle(engine)) {
                Err(Stop::Fail | Stop::Fault) => key.has_failed.set(true),
                outcome => outcome?,
            }
            return Ok(Ok(value));
        }
        while let Some(root) = self.state.first_unknown(std::slice::from_ref(&value)) {
            if !self.state.is_touched(root) {
                return lacks("is not known");
            } else if !self.make_least(engine, root)? {
                return lacks("has no least value that relish can find");
            }
        }
        let forks = |machine: &mut Self| {
            machine.run_key(engine, key.block, &args)?;
            let agenda = &machine.state.agenda;
            Ok(agenda.parked().any(|goal| matches!(agenda[goal].readiness, Readiness::Fork(_))))
        };
        if !key.is_plain && self.state.first_unknown(&args).is_none() && self.attempt(forks)? {
            return lacks("may have several values");
        }
        Ok(Ok(self.state.export(&value, Value::unknown)))
    }

    /// Gives an integer the least value that has a solution, by bisection. False if none is found.
    fn make_least(&mut self, engine: &Engine, root: Var) -> Step<bool> {
        let (unknown, mut doublings) = (Value::unknown(root), 0);
        while let Some(int) = self.state.resolve(&unknown).var().and_then(|root| self.state.int_var(root)) {
            let (low, high) = self.state.solver.bounds(int);
            let (low, high) = (low.map(|low| low.to_bigint()), high.map(|high| high.to_bigint()));
            let reach = BigInt::from(1) << doublings;
            doublings += u32::from(low.is_none() || high.is_none());
            let limit = Value::big(match (low, high) {
                (Some(low), Some(high)) => &low + (high - &low) / 2,
                (Some(low), None) => low + reach,
                (None, _) if doublings > MOST_DOUBLINGS => return Ok(false),
                (None, high) => high.unwrap_or_default() - reach,
            });
            let require = |machine: &mut Self, order| {
                machine.state.post_order(order, &unknown, &limit).and_then(|()| machine.settle(engine))
            };
            let found = self.attempt(|machine| {
                require(machine, Order::AtMost).and_then(|()| machine.find_witness(engine, false, u64::MAX))
            });
            match found {
                Ok(true) => require(self, Order::AtMost)?,
                Ok(false) => return Ok(false),
                Err(Stop::Fail) => require(self, Order::Greater)?,
                Err(stop) => return Err(stop),
            }
        }
        Ok(true)
    }
}
