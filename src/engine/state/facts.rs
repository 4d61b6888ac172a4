//! Constraints on one unknown alone: its kind, its type, heads that it lacks, and atoms that are absent from it.
//!
//! They are checked the moment the unknown is bound, with no goal to wake, because they are by far the most common.

use smallvec::{SmallVec, smallvec};

use super::walk::Visited;
use super::{Cause, Facts, Kinds, State, Step, Visit};
use crate::core::ExprId;
use crate::core::{Cardinality, TypeId, Variant};
use crate::engine::value::{Value, Var, View};
use crate::solver::{Operand, Relation};
use crate::work::{Work, reading};

impl State {
    /// Whether the facts of `root` let it have this head.
    #[inline]
    pub fn admits(&self, root: Var, head: &Value) -> bool {
        !self.store.has_facts(root) || self.facts_admit(self.store.facts(root), head)
    }

    pub fn facts_admit(&self, facts: &Facts, head: &Value) -> bool {
        (facts.kinds == Kinds::ALL
            || facts.kinds.meets(Kinds::of(head))
            || self.overlooks(facts, Kinds::of(head), Some(head)))
            && !self.store.atoms.has(facts.excluded, head)
            && !self.store.atoms.has(facts.absent, head)
            && match facts.ty {
                TypeId::ANY => facts.int.is_none_or(|int| {
                    let equal = |n| self.solver.entailed(Relation::Equal, &Operand::Var(int), &Operand::Known(n));
                    head.to_int().and_then(equal) != Some(false)
                }),
                TypeId::BOOL => head.truth().is_some(),
                ty => reading(self.types.variants(ty).iter()).any(|variant| Value::atom(variant.ctor).is(head)),
            }
    }

    /// False if the facts of `root` keep it from the resolved value `other`.
    #[inline]
    pub fn may_equal(&self, root: Var, other: &Value) -> bool {
        if !self.store.has_facts(root) {
            return true;
        }
        let facts = self.store.facts(root);
        let Some(other) = other.var() else { return self.facts_admit(facts, &other.head()) };
        match (facts.int, self.store.facts(other)) {
            (Some(a), Facts { int: Some(b), .. }) => {
                self.solver.entailed(Relation::Equal, &Operand::Var(a), &Operand::Var(*b)) != Some(false)
            }
            (_, others) => {
                facts.kinds.meets(others.kinds)
                    || self.overlooks(facts, others.kinds, None)
                    || self.overlooks(others, facts.kinds, None)
            }
        }
    }

    /// The kinds that a value can still have.
    #[inline]
    pub fn kinds(&self, value: &Value) -> Kinds {
        let value = self.resolve(value);
        value.var().map_or_else(|| Kinds::of(value), |root| self.store.facts(root).kinds)
    }

    pub(super) fn bind_with_facts(&mut self, root: Var, value: Value) -> Step {
        let facts = *self.store.facts(root);
        if !self.facts_admit(&facts, &value.head()) {
            if self.has_refused() {
                self.note_near_fault(self.near_fault_in(|| self.facts_admit(&facts, &value.head())));
            }
            return self.fail(|| Cause::Clash(root.into(), value.handle()));
        }
        let watchers = self.store.bind(root, value.clone());
        self.wake(watchers);
        self.impose(&value, Facts { kinds: Kinds::ALL, excluded: Default::default(), ..facts })
    }

    /// Requires of `value` all that was required of an unknown that it is now equal to.
    pub(super) fn impose(&mut self, value: &Value, facts: Facts) -> Step {
        if facts.kinds != Kinds::ALL {
            if !self.kinds(value).meets(facts.kinds) {
                self.refuse_kinds(&facts, self.kinds(value));
            }
            facts.demand.map_or(Ok(()), |(_, otherwise)| self.restrict(value, otherwise))?;
            self.narrow(value, facts.kinds, facts.demand.map(|(operator, _)| operator))?;
        }
        if let Some(int) = facts.int {
            self.identify(value, int)?;
        }
        if facts.ty != TypeId::ANY && (facts.ty != TypeId::BOOL || value.truth().is_none()) {
            self.require_type(value, facts.ty)?;
        }
        let (mut excluded, mut absent) = (facts.excluded, facts.absent);
        while let Some((head, rest)) = self.store.atoms.split(excluded) {
            Work::Recording(2).charge();
            self.exclude(value, &head)?;
            excluded = rest;
        }
        while let Some((atom, rest)) = self.store.atoms.split(absent) {
            self.keep_atom_out(&atom, value)?;
            self.check_limits()?;
            absent = rest;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn update(&mut self, root: Var, facts: Facts) -> Step {
        let watchers = self.store.set_facts(root, facts);
        self.wake(watchers);
        if facts.ty == TypeId::ANY { Ok(()) } else { self.take_last_variant(root) }
    }

    pub fn restrict(&mut self, value: &Value, kinds: Kinds) -> Step {
        self.narrow(value, kinds, None)
    }

    /// `restrict`, perhaps on an operator's demand.
    pub fn narrow(&mut self, value: &Value, kinds: Kinds, operator: Option<ExprId>) -> Step {
        let (old, root) = (self.kinds(value), self.resolve(value).var());
        if !old.meets(kinds) {
            root.into_iter().for_each(|root| self.refuse_kinds(&{ *self.store.facts(root) }, kinds));
            return self.fail(|| Cause::WrongType(value.handle()));
        }
        let Some(root) = root else { return Ok(()) };
        let (facts, new) = (*self.store.facts(root), old.and(kinds));
        let demand = match (operator.filter(|_| new != old), facts.demand) {
            (Some(operator), earlier) => Some((operator, earlier.map_or(old, |(_, otherwise)| otherwise))),
            (None, earlier) if operator.is_some() => earlier,
            (None, earlier) => earlier.map(|(operator, otherwise)| (operator, otherwise.and(kinds))),
        };
        let narrowed = Facts { kinds: new, demand: demand.filter(|(_, otherwise)| *otherwise != new), ..facts };
        if narrowed == facts {
            return Ok(());
        }
        self.update(root, narrowed)?;
        if new == old { Ok(()) } else { self.hand_exclusions_to_solver(root) }
    }

    /// Requires that `value` does not have this head.
    pub fn exclude(&mut self, value: &Value, head: &Value) -> Step {
        let value = self.resolved(value);
        let Some(root) = value.var() else {
            return if value.head().same_atom(head) {
                self.fail(|| Cause::Same(value.handle(), value.handle()))
            } else {
                Ok(())
            };
        };
        let facts = *self.store.facts(root);
        if !facts.kinds.meets(Kinds::of(head)) || self.store.atoms.has(facts.excluded, head) {
            return Ok(());
        }
        let excluded = self.store.atoms.add(facts.excluded, head.clone());
        self.update(root, Facts { excluded, ..facts })?;
        if facts.kinds == Kinds::INT && facts.int.is_some() {
            self.relate(Relation::NotEqual, &value, head)
        } else {
            Ok(())
        }
    }

    pub(super) fn keep_atom_out(&mut self, atom: &Value, whole: &Value) -> Step {
        if let Some(root) = self.resolve(whole).var() {
            return self.keep_atom_from_unknown(atom, root);
        }
        let mut open: SmallVec<[Var; 8]> = SmallVec::new();
        let found = self.walk(std::slice::from_ref(whole), |part| match part.var() {
            Some(root) => {
                open.extend((!self.store.atoms.has(self.store.facts(root).absent, atom)).then_some(root));
                Visit::Skip
            }
            None if part.same_atom(atom) => Visit::Stop,
            None if part.is_cell() && part.may_hold(atom) && !part.is_function() => Visit::Enter,
            None => Visit::Skip,
        });
        if found.is_some() {
            return self.fail(|| Cause::Present(atom.handle(), whole.handle()));
        }
        open.into_iter().try_for_each(|var| self.keep_atom_from_unknown(atom, var))
    }

    fn keep_atom_from_unknown(&mut self, atom: &Value, var: Var) -> Step {
        let value = self.resolved(&Value::unknown(var));
        // A fact about an earlier unknown can have fixed this one.
        let Some(root) = value.var() else { return self.keep_atom_out(atom, &value) };
        let facts = *self.store.facts(root);
        if !facts.kinds.meets(Kinds::OTHER) {
            return self.exclude(&value, atom);
        } else if self.store.atoms.has(facts.absent, atom) {
            return Ok(());
        }
        let absent = self.store.atoms.add(facts.absent, atom.clone());
        self.update(root, Facts { absent, ty: self.narrowed(facts.ty, atom), ..facts })
    }

    /// The type less an absent atom. Without this, `absent Z n` for a numeral `n` would seem to have solutions.
    fn narrowed(&self, ty: TypeId, absent: &Value) -> TypeId {
        match absent.view() {
            View::Data(ctor, _) if ty != TypeId::ANY => self.types.without(ty, ctor),
            _ => ty,
        }
    }

    pub fn require_type(&mut self, value: &Value, ty: TypeId) -> Step {
        if ty == TypeId::ANY {
            return Ok(());
        }
        let mut pending: SmallVec<[(Value, TypeId); 4]> = smallvec![(value.clone(), ty)];
        let mut visited = Visited::new();
        while let Some((value, ty)) = pending.pop() {
            let value = self.resolved(&value);
            match (ty, value.view()) {
                (TypeId::ANY, _) => {}
                (TypeId::BOOL, _) if value.truth().is_some() => {}
                (TypeId::INT, _) => self.restrict(&value, Kinds::INT)?,
                (TypeId::TEXT, _) => self.restrict(&value, Kinds::TEXT)?,
                (_, View::Unknown(root)) => self.type_unknown(root, ty)?,
                _ if visited.again(&value, (value.identity(), ty)) => {}
                _ => {
                    let (variants, head) = (self.types.variants(ty), value.head());
                    let Some(variant) = reading(variants.iter()).find(|variant| Value::atom(variant.ctor).is(&head))
                    else {
                        return self.fail(|| Cause::WrongType(value.handle()));
                    };
                    pending.extend(value.parts().iter().cloned().zip(variant.fields.iter().copied()).rev());
                }
            }
        }
        Ok(())
    }

    fn type_unknown(&mut self, root: Var, ty: TypeId) -> Step {
        let facts = *self.store.facts(root);
        if facts.ty == ty {
            return Ok(());
        } else if !facts.kinds.meets(Kinds::OTHER) {
            self.refuse_kinds(&facts, Kinds::OTHER);
            return self.fail(|| Cause::WrongType(root.into()));
        }
        let ty = if facts.ty == TypeId::ANY { ty } else { self.types.both(facts.ty, ty) };
        let ty = self.store.atoms.iter(facts.absent).fold(ty, |ty, atom| self.narrowed(ty, atom));
        self.update(root, Facts { kinds: Kinds::OTHER, ty, demand: None, ..facts })
    }

    /// The constructors that a typed unknown can still have.
    pub fn variants_left(&self, root: Var) -> Vec<Variant> {
        let facts = self.store.facts(root);
        reading(self.types.variants(facts.ty).iter()).filter(|variant| self.is_left(facts, variant)).cloned().collect()
    }

    pub fn is_left(&self, facts: &Facts, variant: &Variant) -> bool {
        !self.store.atoms.has(facts.excluded, &Value::atom(variant.ctor))
    }

    /// How many values its type leaves an unknown, if that is finite.
    #[inline]
    pub fn typed_size(&self, root: Var) -> Option<u64> {
        let facts = self.store.facts(root);
        if facts.ty == TypeId::ANY { None } else { self.values_left(facts).finite() }
    }

    #[inline(never)]
    fn values_left(&self, facts: &Facts) -> Cardinality {
        let variants = self.types.variants(facts.ty);
        let left = reading(variants.iter()).filter(|variant| self.is_left(facts, variant));
        left.fold(Cardinality::NONE, |sum, variant| sum.plus(variant.count))
    }

    /// Whether some unknown may have no value that meets its constraints, for all that is known of its type.
    pub fn has_type_in_doubt(&self) -> bool {
        let is_in_doubt = |root: Var| match self.values_left(self.store.facts(root)) {
            Cardinality::Unknown => true,
            Cardinality::AtLeastOne => {
                self.store.watchers(self.store.watchers_of(root)).any(|goal| self.agenda.is_live(goal))
            }
            Cardinality::Exactly(_) | Cardinality::Endless => false,
        };
        let open = reading(0..self.store.count()).filter_map(|key| self.resolve(&Value::unknown(Var(key))).var());
        self.types.has_doubts() && open.filter(|&root| self.store.facts(root).ty != TypeId::ANY).any(is_in_doubt)
    }

    fn take_last_variant(&mut self, root: Var) -> Step {
        let facts = self.store.facts(root);
        let variants = self.types.variants(facts.ty);
        let mut left = reading(variants.iter()).filter(|variant| self.is_left(facts, variant)).fuse();
        let first_two = (left.next(), left.next());
        match first_two {
            (None, _) => self.fail(|| Cause::WrongType(root.into())),
            // One that may have no values could unfold for ever.
            (Some(only), None) if only.count != Cardinality::Unknown => {
                self.spend(1)?;
                self.forced_heads += u64::from(!only.fields.is_empty());
                crate::syntax::deep(|| self.give_head(root, &Value::atom(only.ctor), only.fields.len()))
            }
            _ => Ok(()),
        }
    }

    /// Binds `root` to a value with this head and fresh fields.
    pub fn give_head(&mut self, root: Var, head: &Value, arity: usize) -> Step {
        let value = match head.view() {
            View::Data(ctor, _) => Value::data(ctor, arity, |_| self.store.fresh()),
            _ => head.clone(),
        };
        self.bind_acyclic(root, value)
    }
}
