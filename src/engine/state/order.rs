//! The order of values: from the left, as far as the first pair of parts that differ or are in doubt.

use std::cmp::Ordering;

use smallvec::{SmallVec, smallvec};

use super::walk::Visited;
use super::{Cause, Kinds, State, Step};
use crate::core::{Ctors, Family, Order};
use crate::engine::value::{Value, Var, View};
use crate::work::Work;

/// The pairs of parts still to be compared, the next one last.
type Pending<'a> = SmallVec<[(&'a Value, &'a Value); 8]>;

enum Difference {
    Known(Ordering),
    /// One of the two, at least, is an unknown.
    Doubt([Value; 2]),
    /// A type fault: what was needed, and the value that came instead.
    Incomparable(&'static str, Value),
}

/// An ordering that depends on a pair of parts, of which one at least is an unknown.
pub struct OpenOrder {
    /// The order that the pair must be in.
    pub order: Order,
    pub pair: [Value; 2],
    /// What is to be compared if the pair is equal, as two lists, unless that is known and so part of `order`.
    pub rests: Option<[Value; 2]>,
}

/// What an ordering needs, if one side has these kinds.
pub fn needed_to_order(kinds: Kinds) -> &'static str {
    match kinds {
        Kinds::INT => "two integers",
        Kinds::TEXT => "two strings",
        _ => "two values of one kind",
    }
}

fn incomparable(ctors: &Ctors, a: &Value, b: &Value) -> Difference {
    let needed = match a.view() {
        View::Function(..) => return Difference::Incomparable("values that have an order", a.clone()),
        View::Data(ctor, _) => match ctors.family(ctor) {
            Family::Boolean => "two Booleans",
            Family::List => "two lists",
            Family::Tuple(_) => "two tuples of one size",
            Family::Named => "two constructors",
        },
        _ => needed_to_order(Kinds::of(a)),
    };
    Difference::Incomparable(needed, b.clone())
}

impl State {
    /// Compares pairs until one is not plainly equal, and leaves those after it in `pending`.
    fn next_difference<'a>(&'a self, ctors: &Ctors, pending: &mut Pending<'a>) -> Difference {
        let mut visited = Visited::new();
        loop {
            let Some((a, b)) = pending.pop() else { break Difference::Known(Ordering::Equal) };
            let (a, b) = (self.resolve(a), self.resolve(b));
            let ordering = match (a.view(), b.view()) {
                (View::Function(..), _) => break incomparable(ctors, a, b),
                (_, View::Function(..)) => break incomparable(ctors, b, a),
                _ if a.is(b) && !a.holds_function() => continue,
                (View::Unknown(_), _) | (_, View::Unknown(_)) => break Difference::Doubt([a.clone(), b.clone()]),
                (View::Small(a), View::Small(b)) => Some(a.cmp(&b)),
                (View::Text(a), View::Text(b)) => {
                    Work::Bytes(a.len().min(b.len())).charge();
                    Some(a.cmp(b))
                }
                (View::Data(first, left), View::Data(second, right)) if first == second => {
                    if !visited.again(a, (a.identity(), b.identity())) {
                        pending.extend(left.iter().zip(right).rev());
                    }
                    continue;
                }
                (View::Data(a, _), View::Data(b, _)) => ctors.order(a, b),
                _ => a.to_bigint().zip(b.to_bigint()).map(|(a, b)| a.cmp(&b)),
            };
            match ordering {
                Some(Ordering::Equal) => {}
                Some(ordering) => break Difference::Known(ordering),
                None => break incomparable(ctors, a, b),
            }
        }
    }

    /// The unknowns on which it next depends how `a` and `b` compare.
    pub fn unknowns_to_order(&self, ctors: &Ctors, a: &Value, b: &Value) -> SmallVec<[Var; 4]> {
        let (mut pending, mut unknowns) = (smallvec![(a, b)], SmallVec::new());
        // The second pair can settle whether the first may be equal.
        for _ in 0..2 {
            let Difference::Doubt(pair) = self.next_difference(ctors, &mut pending) else { break };
            unknowns.extend(pair.iter().filter_map(Value::var));
        }
        unknowns
    }

    /// Whether the order holds, or else what that depends on.
    fn reduce_order(&mut self, ctors: &Ctors, order: Order, a: &Value, b: &Value) -> Step<Result<bool, OpenOrder>> {
        let mut pending: Pending<'_> = smallvec![(a, b)];
        let first = self.next_difference(ctors, &mut pending);
        let Difference::Doubt(pair) = first else {
            drop(pending);
            return match first {
                Difference::Incomparable(needed, found) => self.fault(needed, &found),
                _ => Ok(Ok(matches!(first, Difference::Known(ordering) if order.holds(ordering)))),
            };
        };
        let (if_equal, rests) = match self.next_difference(ctors, &mut pending.clone()) {
            Difference::Known(ordering) => (order.holds(ordering), None),
            _ => {
                let (left, right): (Vec<_>, Vec<_>) = pending.iter().rev().copied().unzip();
                (true, Some([left, right].map(|parts| Value::list(parts.into_iter().cloned()))))
            }
        };
        drop(pending);
        let open = OpenOrder { order: order.allowing_equal(if_equal), pair, rests };
        let [a, b] = &open.pair;
        if self.make_alike(a, b)? != Kinds::INT {
            return Ok(Err(open));
        }
        Ok(match self.entails_order(open.order, a, b)? {
            Some(true)
                if open.rests.is_some() && self.entails_order(order.allowing_equal(false), a, b)? != Some(true) =>
            {
                Err(open)
            }
            settled => settled.ok_or(open),
        })
    }

    /// Gives `a` and `b` the same kinds, and returns them.
    fn make_alike(&mut self, a: &Value, b: &Value) -> Step<Kinds> {
        let (a, b) = if self.resolve(a).var().is_some() { (a, b) } else { (b, a) };
        // If they cannot be alike, the one that is known is the more telling.
        self.demand(b, self.kinds(a), needed_to_order(self.kinds(a)))?;
        self.demand(a, self.kinds(b), needed_to_order(self.kinds(b)))?;
        Ok(self.kinds(a))
    }

    /// Whether the order holds, if that is settled.
    pub fn decide_order(&mut self, ctors: &Ctors, order: Order, a: &Value, b: &Value) -> Step<Option<bool>> {
        if let Some((a, b)) = self.resolve(a).small_words(self.resolve(b)) {
            return Ok(Some(order.holds(a.cmp(&b))));
        } else if [a, b].iter().all(|side| side.is_ground() && !side.holds_function())
            && let Ok(ordering) = a.order(b, ctors)
        {
            return Ok(Some(order.holds(ordering)));
        }
        Ok(self.reduce_order(ctors, order, a, b).map_err(|stop| self.with_operands(stop, a, b))?.ok())
    }

    /// Requires an order, as far as the solver can. Returns what is left: the pair, unless it is of integers, and the rests.
    pub fn require_order(&mut self, ctors: &Ctors, order: Order, a: &Value, b: &Value) -> Step<Option<OpenOrder>> {
        let open = match self.reduce_order(ctors, order, a, b).map_err(|stop| self.with_operands(stop, a, b))? {
            Ok(true) => return Ok(None),
            Ok(false) if self.kinds(a) == Kinds::INT => return self.fail(|| Cause::Arithmetic),
            Ok(false) => return self.fail(|| Cause::OutOfOrder(order, a.handle(), b.handle())),
            Err(open) => open,
        };
        let [a, b] = &open.pair;
        let are_integers = self.kinds(a) == Kinds::INT;
        if are_integers || (a.var().is_some() && b.var().is_some()) {
            self.post_order(open.order, a, b)?;
        }
        // The solver may have fixed one of two unknowns whose kind was open.
        let are_integers = are_integers || self.make_alike(a, b)? == Kinds::INT;
        Ok((!are_integers || open.rests.is_some()).then_some(open))
    }
}
