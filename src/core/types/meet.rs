//! Counts the values that several types have in common, by unfolding them together.
//!
//! That cannot be decided for types whose parameters grow. So unfolding is bounded, and says so when the bound runs out.

use rustc_hash::FxHashMap;

use super::count::Cardinality;
use super::{Form, Table, TypeId, Variant};
use crate::syntax::deep;
use crate::work::Work;

/// The meets that have been unfolded, nearest first.
type Unfolded = [(TypeId, Vec<Variant>)];

impl Table {
    pub(super) fn is_meet_of_several(&self, ty: TypeId) -> bool {
        matches!(self.form(ty), Form::Meet(types, _) if types.len() > 1)
    }

    pub(super) fn count_meet(&mut self, root: TypeId) -> Cardinality {
        let (unfolded, is_complete) = self.unfold(root, Self::is_meet_of_several);
        let surely = self.inhabited(&unfolded, false);
        let is_exact = |ty: &TypeId| surely.contains_key(ty) || self.count(*ty) != Cardinality::Unknown;
        if is_complete && unfolded.iter().flat_map(|(_, all)| all).flat_map(|variant| &variant.fields).all(is_exact) {
            let variants = unfolded.iter().map(|(ty, variants)| (*ty, &variants[..])).collect();
            return self.count_unfolded(root, &variants, &surely);
        }
        match (surely[&root], self.inhabited(&unfolded, true)[&root]) {
            (true, _) => Cardinality::AtLeastOne,
            (false, true) => Cardinality::Unknown,
            (false, false) => Cardinality::NONE,
        }
    }

    /// Which of the meets have values, if what is in doubt is taken to have them or not as `hopes` says.
    fn inhabited(&mut self, unfolded: &Unfolded, hopes: bool) -> FxHashMap<TypeId, bool> {
        let mut found: FxHashMap<TypeId, bool> = unfolded.iter().map(|(ty, _)| (*ty, false)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            Work::Recording(unfolded.len()).charge_unscheduled();
            for (ty, variants) in unfolded.iter().rev() {
                let mut has_value = |field: &TypeId| match found.get(field) {
                    Some(&known) => known,
                    None if self.is_meet_of_several(*field) => hopes,
                    None => {
                        self.count(*field) != Cardinality::NONE && (hopes || self.count(*field) != Cardinality::Unknown)
                    }
                };
                if !found[ty] && variants.iter().any(|variant| variant.fields.iter().all(&mut has_value)) {
                    changed |= found.insert(*ty, true).is_some();
                }
            }
        }
        found
    }

    fn count_unfolded(
        &mut self,
        ty: TypeId,
        variants: &FxHashMap<TypeId, &[Variant]>,
        inhabited: &FxHashMap<TypeId, bool>,
    ) -> Cardinality {
        if self.entry(ty).count.is_some() || !variants.contains_key(&ty) {
            return self.count(ty);
        } else if !inhabited[&ty] {
            return Cardinality::NONE;
        }
        // A type that is met again while it is being counted is recursive, and so endless.
        self.entry(ty).count = Some(Cardinality::Endless);
        let mut count = Cardinality::NONE;
        for Variant { fields, .. } in variants[&ty] {
            let mut is_empty = |&field: &TypeId| match inhabited.get(&field) {
                Some(&has_values) => !has_values,
                None => self.count(field) == Cardinality::NONE,
            };
            if !fields.iter().any(&mut is_empty) {
                let mut of_field = |&field| deep(|| self.count_unfolded(field, variants, inhabited));
                count =
                    count.plus(fields.iter().fold(Cardinality::ONE, |product, field| product.times(of_field(field))));
            }
        }
        *self.entry(ty).count.insert(count)
    }
}
