//! Unification, with the occurs check.

use smallvec::SmallVec;

use super::walk::Visited;
use super::{Cause, State, Step};
use crate::engine::code::Shape;
use crate::engine::value::{Value, Var};

pub const COMPARABLE: &str = "values that can be compared";

impl State {
    #[inline]
    pub fn unify(&mut self, a: &Value, b: &Value) -> Step {
        let (a, b) = (self.resolved(a), self.resolved(b));
        if a.same_ctor(&b) { self.unify_cells(a, b) } else { self.unify_tops(a, b) }
    }

    /// Unifies two resolved values that are not cells of one constructor.
    #[inline]
    fn unify_tops(&mut self, a: Value, b: Value) -> Step {
        match (a.var(), b.var()) {
            _ if a.is_wildcard() || b.is_wildcard() => Ok(()),
            (Some(a), Some(b)) => self.join(a, b),
            (Some(a), None) => self.bind(a, b),
            (None, Some(b)) => self.bind(b, a),
            (None, None) if a.same_atom(&b) && !a.is_function() => Ok(()),
            (None, None) => self.clash(&a, &b),
        }
    }

    fn clash(&mut self, a: &Value, b: &Value) -> Step {
        match [a, b].into_iter().find(|value| value.is_function()) {
            Some(function) => self.fault(COMPARABLE, function),
            None => self.fail(|| Cause::Clash(a.handle(), b.handle())),
        }
    }

    fn unify_cells(&mut self, mut a: Value, mut b: Value) -> Step {
        let mut pending: SmallVec<[(Value, Value); 8]> = SmallVec::new();
        let mut visited = Visited::new();
        loop {
            if !a.same_ctor(&b) {
                self.unify_tops(a, b)?;
            } else if (!a.is(&b) || a.holds_function()) && !visited.again(&a, (a.identity(), b.identity())) {
                let parts = a.parts().iter().zip(b.parts()).rev().filter(|(a, b)| a.is_cell() || !a.is(b));
                parts.for_each(|(a, b)| pending.push((a.clone(), b.clone())));
            }
            let Some(next) = pending.pop() else { break };
            (a, b) = (self.resolved(&next.0), self.resolved(&next.1));
        }
        Ok(())
    }

    /// Binds an unbound root to a resolved value that is no unknown.
    #[inline]
    pub fn bind(&mut self, root: Var, mut value: Value) -> Step {
        if value.holds_wildcard() {
            value = self.without_wildcards(&value);
        }
        if !value.is_ground() && self.occurs(root, value.parts()) {
            return self.fail(|| Cause::Clash(root.into(), value.handle()));
        }
        self.bind_acyclic(root, value)
    }

    fn occurs(&self, root: Var, values: &[Value]) -> bool {
        self.find_unknown(values, |var| var == root).is_some()
    }

    /// `bind`, for a value that has no wildcard and is known not to hold `root`.
    #[inline]
    pub(super) fn bind_acyclic(&mut self, root: Var, value: Value) -> Step {
        if self.store.has_facts(root) {
            return self.bind_with_facts(root, value);
        }
        let watchers = self.store.bind(root, value);
        self.wake(watchers);
        Ok(())
    }

    fn join(&mut self, a: Var, b: Var) -> Step {
        if a == b {
            return Ok(());
        }
        // The class that has more is kept. Its watchers need not wake, unless the other brings facts.
        let weight = |root| (self.store.has_facts(root), !self.store.watchers_of(root).is_empty());
        let (lost, kept) = if weight(a) > weight(b) { (b, a) } else { (a, b) };
        let facts = self.store.has_facts(lost).then(|| *self.store.facts(lost));
        self.wake(self.store.watchers_of(lost));
        let root = self.store.join(lost, kept);
        facts.map_or(Ok(()), |facts| self.impose(&Value::unknown(root), facts))
    }

    /// Unifies a resolved value with a shape, building the shape only where it meets an unknown.
    pub fn unify_shape(&mut self, mut value: Value, mut shape: &Shape, slots: &mut [Value]) -> Step {
        loop {
            let (ctor, shapes) = match shape {
                Shape::Any => return Ok(()),
                Shape::Bind(slot) => {
                    slots[*slot as usize] = value;
                    return Ok(());
                }
                Shape::Slot(slot) => return self.unify(&value, &slots[*slot as usize]),
                Shape::Const(constant) if constant.is(&value) && !constant.is_cell() => return Ok(()),
                Shape::Const(constant) => return self.unify(&value, constant),
                Shape::Data(ctor, shapes) => (*ctor, shapes),
            };
            let Some(fields) = value.fields_of(ctor) else { return self.unify_built(&value, shape, slots) };
            let last = shapes.len() - 1;
            for (field, shape) in fields.iter().zip(&shapes[..last]) {
                match shape {
                    Shape::Any => {}
                    Shape::Bind(slot) => slots[*slot as usize] = self.resolved(field),
                    _ if shapes.is_tall() => {
                        crate::syntax::deep(|| self.unify_shape(self.resolved(field), shape, slots))?
                    }
                    _ => self.unify_shape(self.resolved(field), shape, slots)?,
                }
            }
            (value, shape) = (self.resolved(&fields[last]), &shapes[last]);
        }
    }

    fn unify_built(&mut self, value: &Value, shape: &Shape, slots: &mut [Value]) -> Step {
        let Some(root) = value.var() else {
            let built = if self.explains { self.build(shape, slots, &mut |_, _| {}) } else { Value::EMPTY };
            return self.clash(value, &built);
        };
        // What the shape makes fresh cannot hold the root, so only what it mentions is checked.
        let mut cyclic = false;
        let built = self.build(shape, slots, &mut |state, part| {
            cyclic |= !part.is_ground() && state.occurs(root, std::slice::from_ref(part));
        });
        if cyclic { self.fail(|| Cause::Clash(value.handle(), built.handle())) } else { self.bind_acyclic(root, built) }
    }

    fn build(&mut self, shape: &Shape, slots: &mut [Value], mention: &mut impl FnMut(&Self, &Value)) -> Value {
        match shape {
            Shape::Any => self.store.fresh(),
            Shape::Const(constant) => constant.clone(),
            Shape::Bind(slot) => {
                slots[*slot as usize] = self.store.fresh();
                slots[*slot as usize].clone()
            }
            Shape::Slot(slot) => {
                let value = self.resolved(&slots[*slot as usize]);
                mention(self, &value);
                value
            }
            Shape::Data(ctor, shapes) if shapes.is_tall() => crate::syntax::deep(|| {
                Value::data(*ctor, shapes.len(), |index| self.build(&shapes[index], slots, mention))
            }),
            Shape::Data(ctor, shapes) => {
                Value::data(*ctor, shapes.len(), |index| self.build(&shapes[index], slots, mention))
            }
        }
    }
}
