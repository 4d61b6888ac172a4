//! The opposite of an answer, for a negation on unknowns.

use super::{Answer, Constraint};
use crate::engine::state::{State, Task};
use crate::engine::value::{Digests, Value, Var};

/// A copy of a larger value may go through a shared part only once, and so miscount the unknowns in it.
const MOST_CELLS: u64 = 256;

/// What some unknowns must not be: like `pattern`, while each of the tests gives its truth.
pub(in crate::engine) struct Denial {
    pub pattern: Vec<Value>,
    pub tests: Vec<(Task, Vec<Value>, bool)>,
}

impl Answer {
    pub(in crate::engine) fn covers_all(&self) -> bool {
        self.constraints.is_empty() && self.values.iter().zip(0..).all(|(value, at)| value.var() == Some(Var(at)))
    }

    pub(in crate::engine) fn can_be_denied(&self) -> bool {
        let is_small = |value: &Value| value.is_ground() || Digests::default().of(value).size <= MOST_CELLS;
        self.values.iter().all(|value| !value.holds_function() && is_small(value))
            && self.denial(&vec![Value::NIL; self.values.len()]).is_some()
    }

    /// The answer has a value for each of `open`. None if it says more of a part of one than a wildcard can.
    pub(in crate::engine) fn denial(&self, open: &[Value]) -> Option<Denial> {
        let mut wholes: Vec<Option<&Value>> = vec![None; self.unknowns as usize];
        for (value, outer) in self.values.iter().zip(open) {
            value.var().into_iter().for_each(|Var(own)| _ = wholes[own as usize].get_or_insert(outer));
        }
        let (mut is_met, mut is_exact) = (vec![false; wholes.len()], true);
        let mut translate = |value: &Value, may_be_wild: bool| {
            State::filled(value, |Var(own)| {
                wholes[own as usize].cloned().unwrap_or_else(|| {
                    is_exact &= may_be_wild && !std::mem::replace(&mut is_met[own as usize], true);
                    Value::WILDCARD
                })
            })
        };
        let pattern = self.values.iter().map(|value| translate(value, true)).collect();
        let mut outer = |value: &Value| translate(value, false);
        let mut tests = Vec::new();
        for constraint in &self.constraints {
            tests.push(match constraint {
                Constraint::Kinds(var, kinds) => (Task::Kind(*kinds), vec![outer(&Value::unknown(*var))], true),
                Constraint::Differ(pairs) => {
                    let (unknowns, values): (Vec<_>, Vec<_>) =
                        pairs.iter().map(|(var, value)| (outer(&Value::unknown(*var)), outer(value))).unzip();
                    (Task::Equal(true), [unknowns, values].map(|side| Value::list(side.into_iter())).into(), false)
                }
                _ => return None,
            });
        }
        is_exact.then_some(Denial { pattern, tests })
    }
}
