//! How many values a declared type has, worked out exactly from the declarations.
//!
//! A type whose parameters grow as it recurses unfolds into endlessly many types, so unfolding cannot decide this. But
//! whether `T(a, b)` has values depends only on whether `a` and `b` have, and how many only on how many they have.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::core::{CtorId, DataId, DataType, Type};
use crate::syntax::deep;
use crate::work::Work;

/// A type with n parameters has 2^n cases. No real one meets more than a few, and past this many the count is in doubt.
const MOST_CASES: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cardinality {
    /// `u64::MAX` stands for any larger number too.
    Exactly(u64),
    Endless,
    /// It has values, but a bound ran out before they were counted.
    AtLeastOne,
    /// A bound ran out before a value was found. This is no proof that there is none.
    Unknown,
}

impl Cardinality {
    pub const NONE: Self = Self::Exactly(0);
    pub const ONE: Self = Self::Exactly(1);

    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Exactly(a), Self::Exactly(b)) => Self::Exactly(a.saturating_add(b)),
            (Self::Endless, _) | (_, Self::Endless) => Self::Endless,
            (Self::NONE | Self::Unknown, Self::NONE | Self::Unknown) => Self::Unknown,
            _ => Self::AtLeastOne,
        }
    }

    pub fn times(self, other: Self) -> Self {
        match (self, other) {
            (Self::Exactly(a), Self::Exactly(b)) => Self::Exactly(a.saturating_mul(b)),
            (Self::NONE, _) | (_, Self::NONE) => Self::NONE,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Endless, _) | (_, Self::Endless) => Self::Endless,
            _ => Self::AtLeastOne,
        }
    }

    pub fn finite(self) -> Option<u64> {
        if let Self::Exactly(count) = self { Some(count) } else { None }
    }
}

/// A declaration, and whether each of its arguments has values.
type Case = (DataId, Vec<bool>);

/// The parameters whose values can be part of a type's value. None if it has no value.
type Uses = Option<BTreeSet<usize>>;

/// Counts the values in which none of some atoms occurs.
#[derive(Default)]
pub struct Counter {
    without: Vec<CtorId>,
    uses: FxHashMap<Case, Uses>,
    /// While cases are being solved: those to look at again, and for each case those that have read it.
    pending: Vec<Case>,
    readers: FxHashMap<Case, FxHashSet<Case>>,
    counts: FxHashMap<(DataId, Vec<Cardinality>), Cardinality>,
    /// The cases whose values are being counted.
    entered: FxHashSet<Case>,
}

impl Counter {
    pub fn without(atoms: &[CtorId]) -> Self {
        Self { without: atoms.to_vec(), ..Self::default() }
    }

    pub fn atom(&self, ctor: CtorId) -> Cardinality {
        Cardinality::Exactly(u64::from(!self.without.contains(&ctor)))
    }

    pub fn bool(&self) -> Cardinality {
        self.atom(CtorId::FALSE).plus(self.atom(CtorId::TRUE))
    }

    pub fn list(&self, items: Cardinality) -> Cardinality {
        self.atom(CtorId::NIL).times(Cardinality::ONE.plus(items.times(Cardinality::Endless)))
    }

    /// The values of a declared type whose arguments have this many.
    pub fn data(&mut self, declarations: &[DataType], data: DataId, arguments: Vec<Cardinality>) -> Cardinality {
        let case: Case = (data, arguments.iter().map(|&count| count != Cardinality::NONE).collect());
        let key = (data, arguments);
        if let Some(&count) = self.counts.get(&key) {
            return count;
        } else if key.1.contains(&Cardinality::Unknown) || !self.solve(declarations, &case) {
            return Cardinality::Unknown;
        } else if self.uses[&case].is_none() {
            return Cardinality::NONE;
        } else if self.entered.contains(&case) {
            // Only fields that can hold a value are counted, so one of its values can hold another like it.
            return Cardinality::Endless;
        } else if self.counts.len() > MOST_CASES + 16 * declarations.len() {
            return Cardinality::AtLeastOne;
        }
        self.entered.insert(case.clone());
        let mut count = Cardinality::NONE;
        for (ctor, fields) in &declarations[data.0 as usize].variants {
            if count != Cardinality::Endless && self.uses_of_fields(*ctor, fields, &case).is_some() {
                count = count.plus(self.product(declarations, fields, &case, &key.1));
            }
        }
        self.entered.remove(&case);
        self.counts.insert(key, count);
        count
    }

    fn product(
        &mut self,
        declarations: &[DataType],
        fields: &[Type],
        case: &Case,
        arguments: &[Cardinality],
    ) -> Cardinality {
        let mut count = |field| deep(|| self.field(declarations, field, case, arguments));
        fields.iter().fold(Cardinality::ONE, |product, field| product.times(count(field)))
    }

    fn field(&mut self, declarations: &[DataType], ty: &Type, case: &Case, arguments: &[Cardinality]) -> Cardinality {
        match ty {
            _ if self.uses_of(ty, case).is_none() => Cardinality::NONE,
            Type::Any | Type::Int | Type::String => Cardinality::Endless,
            Type::Bool => self.bool(),
            Type::Parameter(index) => arguments[*index],
            Type::List(item) => self.uses_of(item, case).map_or(Cardinality::ONE, |_| Cardinality::Endless),
            Type::Tuple(fields) => self.product(declarations, fields, case, arguments),
            Type::Data(data, given) => {
                let inner: Case = (*data, given.iter().map(|ty| self.uses_of(ty, case).is_some()).collect());
                let used = self.uses[&inner].clone().unwrap_or_default();
                let count = |(index, ty)| match used.contains(&index) {
                    true => deep(|| self.field(declarations, ty, case, arguments)),
                    false => Cardinality::Exactly(u64::from(inner.1[index])),
                };
                let counts = given.iter().enumerate().map(count).collect();
                self.data(declarations, *data, counts)
            }
        }
    }

    /// Finds the least solution for `case` and all that it depends on. False if there are too many.
    fn solve(&mut self, declarations: &[DataType], case: &Case) -> bool {
        self.look_up(case);
        while let Some(case) = self.pending.pop_if(|_| self.uses.len() <= MOST_CASES + declarations.len()) {
            let variants = &declarations[case.0.0 as usize].variants;
            let found = variants.iter().filter_map(|(ctor, fields)| self.uses_of_fields(*ctor, fields, &case));
            let found = found.collect::<Vec<_>>().into_iter().chain(self.uses[&case].clone());
            let uses = found.reduce(|all, more| &all | &more);
            if self.uses.insert(case.clone(), uses.clone()) != Some(uses) {
                self.pending.extend(self.readers.remove(&case).unwrap_or_default());
            }
        }
        self.pending.is_empty()
    }

    /// What is known of a case so far.
    fn look_up(&mut self, case: &Case) -> Uses {
        Work::Recording(8).charge_unscheduled();
        let add = |case: &Case| {
            self.pending.push(case.clone());
            None
        };
        self.uses.entry(case.clone()).or_insert_with_key(add).clone()
    }

    fn uses_of_fields(&mut self, ctor: CtorId, fields: &[Type], reader: &Case) -> Uses {
        let own = (!fields.is_empty() || !self.without.contains(&ctor)).then(BTreeSet::new)?;
        fields.iter().try_fold(own, |all, field| Some(&all | &deep(|| self.uses_of(field, reader))?))
    }

    /// `ty` is written in the declaration of `reader`.
    fn uses_of(&mut self, ty: &Type, reader: &Case) -> Uses {
        match ty {
            Type::Any | Type::Int | Type::String => Some(BTreeSet::new()),
            Type::Bool => (self.bool() != Cardinality::NONE).then(BTreeSet::new),
            Type::Parameter(index) => reader.1[*index].then(|| [*index].into()),
            Type::List(_) if self.without.contains(&CtorId::NIL) => None,
            Type::List(item) => Some(deep(|| self.uses_of(item, reader)).unwrap_or_default()),
            Type::Tuple(fields) => self.uses_of_fields(CtorId::UNIT, fields, reader),
            Type::Data(data, given) => {
                let given: Vec<Uses> = given.iter().map(|ty| deep(|| self.uses_of(ty, reader))).collect();
                let case: Case = (*data, given.iter().map(Option::is_some).collect());
                let used = self.look_up(&case);
                self.readers.entry(case).or_default().insert(reader.clone());
                Some(used?.into_iter().filter_map(|index| given[index].as_ref()).flatten().copied().collect())
            }
        }
    }
}
