//! Arithmetic and the order of integers: computed on known values, and handed to the solver on unknowns.
//!
//! An unknown is *touched* once it is an integer with a variable in the solver. One of any other kind can have a variable
//! too: orderings among unknowns that integers cannot meet, no values can meet.

use num_bigint::BigInt;

use super::{Cause, Facts, Kinds, State, Step, Stop};
use crate::core::{Arithmetic, Order};
use crate::engine::meter::add;
use crate::engine::value::{Value, Var};
use crate::solver::{Conflict, Decision, IntVar, Operand, Relation, Verdict};
use crate::work::Work;

/// One operation on numbers this long takes a fraction of a second, so limits and Ctrl-C still hold.
const MOST_INTEGER_BITS: u64 = 1 << 22;

/// None on overflow, and on division by zero.
#[inline(always)]
pub fn small_arithmetic(op: Arithmetic, a: i64, b: i64) -> Option<i64> {
    match op {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Subtract => a.checked_sub(b),
        Arithmetic::Multiply => a.checked_mul(b),
        Arithmetic::Divide => a.checked_div(b),
        Arithmetic::Remainder => a.checked_rem(b),
    }
}

pub fn as_relation<T>(order: Order, a: T, b: T) -> (Relation, T, T) {
    match order {
        Order::Less => (Relation::Less, a, b),
        Order::AtMost => (Relation::AtMost, a, b),
        Order::Greater => (Relation::Less, b, a),
        Order::AtLeast => (Relation::AtMost, b, a),
    }
}

impl State {
    #[inline]
    pub fn is_touched(&self, root: Var) -> bool {
        self.int_var(root).is_some()
    }

    /// Whether a value is an integer, or a touched unknown.
    #[inline(always)]
    pub fn is_integer(&self, value: &Value) -> bool {
        let value = self.resolve(value);
        value
            .var()
            .map_or_else(|| Kinds::of(value) == Kinds::INT, |root| !self.int_vars.is_empty() && self.is_touched(root))
    }

    /// The solver's variable for a touched unknown.
    #[inline]
    pub fn int_var(&self, root: Var) -> Option<IntVar> {
        let facts = self.store.facts(root);
        facts.int.filter(|_| facts.kinds == Kinds::INT)
    }

    pub fn all_integers_are_bounded(&self) -> bool {
        self.int_vars.iter().all(|&int| self.solver.size(int).is_some())
    }

    pub fn all_integers_are_fixed(&self) -> bool {
        crate::work::reading(self.int_vars.iter().rev()).all(|&int| self.solver.size(int) == Some(1))
    }

    /// A value for the solver. It must be an integer, or an unknown that can be one.
    fn operand(&mut self, value: &Value) -> Step<Operand> {
        if let Some(known) = self.known_operand(value) {
            return Ok(known);
        }
        let Some(root) = self.resolve(value).var() else { return self.fault("integers", value) };
        let int = self.solver.new_var(root.0);
        self.int_vars.push(int);
        self.identify(value, int)?;
        Ok(Operand::Var(int))
    }

    fn known_operand(&self, value: &Value) -> Option<Operand> {
        let value = self.resolve(value);
        match value.var() {
            Some(root) => self.store.facts(root).int.map(Operand::Var),
            None => value.to_int().map(Operand::Known),
        }
    }

    /// Makes an unknown an integer that will be given values.
    pub fn touch(&mut self, value: &Value) -> Step {
        self.restrict(value, Kinds::INT)?;
        self.track(value)
    }

    /// `touch`, for an unknown that is an integer already.
    pub fn track(&mut self, value: &Value) -> Step {
        self.operand(value).map(drop)
    }

    /// Says that the solver's variable `int` stands for `value`.
    pub(super) fn identify(&mut self, value: &Value, int: IntVar) -> Step {
        match (self.known_operand(value), self.resolve(value).var()) {
            (Some(other), _) => self.post(Relation::Equal, &Operand::Var(int), &other),
            (None, Some(root)) => {
                self.update(root, Facts { int: Some(int), ..*self.store.facts(root) })?;
                self.hand_exclusions_to_solver(root)
            }
            (None, None) => Ok(()),
        }
    }

    pub(super) fn hand_exclusions_to_solver(&mut self, root: Var) -> Step {
        let value = Value::unknown(root);
        let Some(int) = self.resolve(&value).var().and_then(|root| self.int_var(root)) else { return Ok(()) };
        let facts = self.store.facts(root);
        let heads = self.store.atoms.iter(facts.excluded).chain(self.store.atoms.iter(facts.absent));
        let holes: Vec<Operand> = heads.filter_map(Value::to_int).map(Operand::Known).collect();
        holes.iter().try_for_each(|hole| self.post(Relation::NotEqual, &Operand::Var(int), hole))
    }

    pub fn relate(&mut self, relation: Relation, a: &Value, b: &Value) -> Step {
        let (a, b) = (self.operand(a)?, self.operand(b)?);
        self.post(relation, &a, &b)
    }

    fn post(&mut self, relation: Relation, a: &Operand, b: &Operand) -> Step {
        let posted = self.solver.post(relation, a, b);
        self.absorb(posted)
    }

    pub fn decide_integer(&mut self, decision: &Decision) -> Step {
        let decided = self.solver.decide(decision);
        self.absorb(decided)
    }

    /// Binds the unknowns that the solver has fixed. It already knows all their facts.
    fn absorb<T>(&mut self, outcome: Result<T, Conflict>) -> Step<T> {
        let Ok(outcome) = outcome else { return self.fail(|| Cause::Arithmetic) };
        let mut fixed = 0;
        while let Some((tag, n)) = self.solver.pop_fixed() {
            fixed += 1;
            let (unknown, n) = (Value::unknown(Var(tag)), Value::from(&n));
            match self.resolve(&unknown).var() {
                Some(root) if self.is_touched(root) => {
                    let watchers = self.store.bind(root, n);
                    self.wake(watchers);
                }
                _ => self.unify(&unknown, &n)?,
            }
        }
        // One value can fix a whole chain of `n - 1`, at no cost to the solver.
        add(&self.meter.fuel, Work::Recording(fixed).fuel());
        Ok(outcome)
    }

    /// Fails if the solver can show that its constraints have no solution.
    #[inline]
    pub fn check_integers(&mut self) -> Step {
        if self.solver.is_empty() {
            return Ok(());
        }
        let verdict = self.solver.check();
        self.charge_solver()?;
        if verdict == Verdict::Unsatisfiable { self.fail(|| Cause::Arithmetic) } else { Ok(()) }
    }

    pub fn charge_solver(&mut self) -> Result<(), Stop> {
        let work = self.solver.take_work();
        self.spend(work)
    }

    /// `a op b`. A divisor must not be known to be zero, and an unknown one is kept from it.
    pub fn arithmetic(&mut self, op: Arithmetic, a: &Value, b: &Value) -> Step<Value> {
        let (a, b) = (self.resolved(a), self.resolved(b));
        if let Some(n) = a.small().zip(b.small()).and_then(|(a, b)| small_arithmetic(op, a, b)) {
            return Ok(Value::int(n));
        }
        self.demand_both([&a, &b], Kinds::INT, "integers")?;
        if let (Some(a), Some(b)) = (a.to_bigint(), b.to_bigint()) {
            return self.big_arithmetic(op, a, b);
        }
        let (a, b) = (self.operand(&a)?, self.operand(&b)?);
        let result = self.store.fresh();
        let root = result.var().expect("it is fresh");
        let applied = self.solver.apply(op, &a, &b, root.0);
        self.charge_solver()?;
        if let Ok(Operand::Var(int)) = applied {
            self.int_vars.push(int);
            self.update(root, Facts { kinds: Kinds::INT, int: Some(int), ..*self.store.facts(root) })?;
        }
        Ok(match self.absorb(applied)? {
            Operand::Known(n) => Value::from(&n),
            Operand::Var(_) => self.resolved(&result),
        })
    }

    fn big_arithmetic(&mut self, op: Arithmetic, a: BigInt, b: BigInt) -> Step<Value> {
        if op == Arithmetic::Multiply && a.bits() + b.bits() > MOST_INTEGER_BITS {
            return self.too_large("a number has over a million digits");
        }
        if !matches!(op, Arithmetic::Add | Arithmetic::Subtract) {
            self.spend(Work::Multiplying(a.bits(), b.bits()).fuel())?;
        }
        Ok(Value::big(match op {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide => a / b,
            Arithmetic::Remainder => a % b,
        }))
    }

    /// Whether the solver entails an order or its denial. Only for integers that it already has.
    pub fn order_is_settled(&self, order: Order, a: &Value, b: &Value) -> Option<bool> {
        let (relation, a, b) = as_relation(order, self.known_operand(a)?, self.known_operand(b)?);
        self.solver.entailed(relation, &a, &b)
    }

    /// `order_is_settled`, for any two integers.
    pub(super) fn entails_order(&mut self, order: Order, a: &Value, b: &Value) -> Step<Option<bool>> {
        let (relation, a, b) = as_relation(order, self.operand(a)?, self.operand(b)?);
        Ok(self.solver.entailed(relation, &a, &b))
    }

    pub fn post_order(&mut self, order: Order, a: &Value, b: &Value) -> Step {
        let (relation, a, b) = as_relation(order, self.operand(a)?, self.operand(b)?);
        self.post(relation, &a, &b)
    }
}
