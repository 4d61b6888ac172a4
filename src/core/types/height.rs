//! How deep the shallowest values of a type are, which is what a generator needs to end a recursion.

use super::{Table, TypeId, Types, Variant};
use crate::work::Work;

/// The height of anything deeper than this.
const TALLEST: u32 = 64;

/// Types whose parameters grow double in number at each level. Past this many looks, a type is taken to be tall.
const MOST_LOOKS: usize = 8192;

impl Types {
    /// How many constructors are nested in the fields of the shallowest value that starts with this one.
    pub fn height(&self, variant: &Variant) -> u32 {
        let mut table = self.0.borrow_mut();
        let most = MOST_LOOKS + 4 * table.declarations.len();
        let mut fits = |height| variant.fields.iter().all(|&field| table.fits(field, height, most));
        (0..TALLEST).find(|&height| fits(height)).unwrap_or(TALLEST)
    }

    /// `height`, but a field that cannot nest is as good as none. Else `Flag(true)` would never end a tree that `Zero` can.
    #[inline]
    pub fn nesting(&self, variant: &Variant) -> u32 {
        let is_flat = |ty: &TypeId| ty.is_scalar() || self.variants(*ty).iter().all(|each| each.fields.is_empty());
        *variant.nesting.get_or_init(|| if variant.fields.iter().all(is_flat) { 0 } else { self.height(variant) })
    }
}

impl Table {
    fn fits(&mut self, ty: TypeId, height: u32, most_looks: usize) -> bool {
        if ty.is_scalar() || height == 0 {
            return ty.is_scalar();
        } else if let Some(&known) = self.fits.get(&(ty, height)) {
            return known;
        } else if self.fits.len() >= most_looks {
            return false;
        }
        Work::Recording(2).charge_unscheduled();
        let variants = self.variants(ty);
        let fits =
            variants.iter().any(|each| each.fields.iter().all(|&field| self.fits(field, height - 1, most_looks)));
        self.fits.insert((ty, height), fits);
        fits
    }
}
