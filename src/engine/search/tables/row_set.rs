//! Tells which known rows a table has already.

use hashbrown::HashTable;
use rustc_hash::FxHashSet;

use crate::engine::answer::Rows;
use crate::engine::value::{Digests, Value, mix};

#[derive(Default)]
pub struct RowSet {
    /// The rows that fit in a word. To find one of those takes no look at the table.
    packed: FxHashSet<u64>,
    /// Some bits of the hash of each other row, and its position.
    others: HashTable<(u32, u32)>,
}

/// A hash table looks at both ends of a hash.
pub fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[inline(always)]
fn packed(row: &[Value]) -> Option<u64> {
    let bits = 64 / row.len() as u32;
    let fits = |cell: &Value| !cell.is_cell() && cell.identity().checked_shr(bits).unwrap_or(0) == 0;
    row.iter().try_fold(0, |all: u64, cell| fits(cell).then(|| all.wrapping_shl(bits) | cell.identity()))
}

impl RowSet {
    /// For a table that has no known row but perhaps its first.
    pub fn of_first(rows: &Rows, digests: &mut Digests) -> Self {
        let mut set = Self::default();
        rows.known(0).into_iter().for_each(|first| _ = set.insert(&first, 0, &[], digests));
        set
    }

    pub fn add_new<'r>(&mut self, rows: &Rows, new: impl Iterator<Item = &'r [Value]>, digests: &mut Digests) {
        for row in new {
            if self.insert(row, rows.len(), &rows.cells(), digests) {
                rows.push_known(row);
            }
        }
    }

    #[inline(always)]
    fn insert(&mut self, row: &[Value], position: u32, cells: &[Value], digests: &mut Digests) -> bool {
        if let Some(word) = packed(row) {
            return self.packed.insert(word);
        }
        let hash = row.iter().fold(0, |hash, cell| mix(hash, digests.hash(cell))) as u32;
        let is_it = |&(other, at): &(u32, u32)| {
            other == hash && cells[at as usize * row.len()..].iter().zip(row).all(|(a, b)| a.is_same_value(b))
        };
        let is_new = self.others.find(spread(hash), is_it).is_none();
        if is_new {
            self.others.insert_unique(spread(hash), (hash, position), |(hash, _)| spread(*hash));
        }
        is_new
    }
}
