//! Indexes a site's rows by the heads that they need, so that look-ahead tries only those that can fit.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::engine::Engine;
use crate::engine::code::{Column, Index, MASKED_ROWS, Mode, Place, Probe, Shape, Site};
use crate::engine::value::{Value, View};

/// With fewer rows than this, it is quicker to try each.
const FEWEST_INDEXED: usize = 4;

impl Engine {
    #[inline]
    pub fn index_of<'a>(&self, site: &'a Site) -> &'a Index {
        site.index.get_or_init(|| match site.rows.len() {
            ..FEWEST_INDEXED => Index::Masks(Box::new([])),
            FEWEST_INDEXED..=MASKED_ROWS => {
                Index::Masks(self.columns(site, |rows| rows.iter().fold(0, |mask, row| mask | 1 << row)))
            }
            _ => Index::Lists(self.columns(site, |rows| rows)),
        })
    }

    /// A column for each place at which enough rows need a head. `set` makes a set of a sorted list of rows.
    fn columns<Rows>(&self, site: &Site, set: impl Fn(Vec<u32>) -> Rows) -> Box<[Column<Rows>]> {
        let column = |(place, rows): (Place, Vec<(u32, u64)>)| {
            let is_open = |row: &u32| rows.binary_search_by_key(row, |&(row, _)| row).is_err();
            let open_rows = set((0..site.rows.len() as u32).filter(is_open).collect());
            let mut by_head: FxHashMap<u64, Vec<u32>> = FxHashMap::default();
            rows.iter().for_each(|&(row, head)| by_head.entry(head).or_default().push(row));
            Column {
                place,
                rows_by_head: by_head.into_iter().map(|(head, rows)| (head, set(rows))).collect(),
                open_rows,
            }
        };
        self.heads_needed(site).into_iter().filter(|(_, rows)| rows.len() * 3 > site.rows.len()).map(column).collect()
    }

    /// For each place, the rows that need a head there, with its key.
    fn heads_needed(&self, site: &Site) -> FxHashMap<Place, Vec<(u32, u64)>> {
        let mut places: FxHashMap<Place, Vec<(u32, u64)>> = FxHashMap::default();
        for (index, row) in (0..).zip(&site.rows) {
            // Skipping an arm of a `match` must mean that its pattern does not fit, so only patterns count there.
            let test = self.arm_test(site, row, if site.takes_first() { Mode::Value } else { Mode::TRUE });
            let probes = test.probes.iter().filter(|_| !site.takes_first()).filter_map(|probe| match probe {
                Probe::Fits(slot, shape) if (*slot as usize) < site.width() => Some((*slot, shape)),
                _ => None,
            });
            for (slot, shape) in (0..).zip(&test.patterns).chain(probes) {
                let heads = match shape {
                    Shape::Data(_, fields) => fields.iter().map(head_of).collect(),
                    Shape::Const(value) => value.parts().iter().map(|part| Some(head_key(part))).collect(),
                    _ => Vec::new(),
                };
                let fields = heads.into_iter().enumerate().map(|(field, head)| (Some(field), head));
                for (field, head) in fields.chain([(None, head_of(shape))]) {
                    let rows = places.entry(Place { slot, field }).or_default();
                    rows.extend(
                        head.filter(|_| rows.last().is_none_or(|last| last.0 != index)).map(|head| (index, head)),
                    );
                }
            }
        }
        places
    }
}

fn head_of(shape: &Shape) -> Option<u64> {
    match shape {
        Shape::Const(value) => Some(head_key(value)),
        Shape::Data(ctor, _) => Some(head_key(&Value::atom(*ctor))),
        Shape::Any | Shape::Slot(_) | Shape::Bind(_) => None,
    }
}

/// The same for any two values with the same head.
#[inline]
pub fn head_key(value: &Value) -> u64 {
    match value.view() {
        View::Big(n) => FxBuildHasher.hash_one(n),
        View::Text(text) if value.is_cell() => FxBuildHasher.hash_one(text),
        _ => value.head().identity(),
    }
}
