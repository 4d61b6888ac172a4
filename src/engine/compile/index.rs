//! Indexes a site's rows by the heads that they need, so that look-ahead tries only those that can fit.

use rustc_hash::FxHashMap;

use crate::engine::Engine;
use crate::engine::code::{Column, Index, MASKED_ROWS, Mode, Place, Probe, Row, Site};

/// With fewer rows than this, it is quicker to try each.
const FEWEST_INDEXED: usize = 4;

impl Engine {
    #[inline]
    pub(in crate::engine) fn index_of<'a>(&self, site: &'a Site) -> &'a Index {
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
            for (place, key) in self.heads_of(site, row) {
                let rows = places.entry(place).or_default();
                rows.extend(rows.last().is_none_or(|last| last.0 != index).then_some((index, key)));
            }
        }
        places
    }

    fn heads_of(&self, site: &Site, row: &Row) -> Vec<(Place, u64)> {
        // Skipping an arm of a `match` must mean that its pattern does not fit, so only patterns count there.
        let test = self.arm_test(site, row, if site.takes_first() { Mode::Value } else { Mode::TRUE });
        let (mut heads, mut slots_of_groups) = (Vec::new(), FxHashMap::default());
        for probe in test.patterns.iter().chain(test.probes.iter().filter(|_| !site.takes_first())) {
            let (Probe::Ctor { at, .. } | Probe::Atom(at, _)) = probe else { continue };
            let place = match (at.frame_slot(), slots_of_groups.get(&at.group)) {
                (Some(slot), _) if (slot as usize) < site.width() => Place { slot, field: None },
                (_, Some(&slot)) => Place { slot, field: Some(at.index as usize) },
                _ => continue,
            };
            if let (Probe::Ctor { group, .. }, None) = (probe, place.field) {
                slots_of_groups.insert(*group, place.slot);
            }
            heads.push((place, probe.head().0.head_key()));
        }
        heads
    }

    /// The earlier rows whose patterns the index does not tell from those of `row`, in order.
    pub(super) fn rivals(&self, site: &Site, row: u32) -> Vec<u32> {
        let Index::Lists(columns) = self.index_of(site) else { return (0..row).collect() };
        let earlier = |rows: &[u32]| rows.partition_point(|&other| other < row);
        let lookups = self.heads_of(site, &site.rows[row as usize]).into_iter().filter_map(|(place, key)| {
            let column = columns.iter().find(|column| column.place == place)?;
            Some([column.rows_by_head.get(&key)?, &column.open_rows].map(|rows| &rows[..earlier(rows)]))
        });
        let best = lookups.min_by_key(|[keyed, open]| keyed.len() + open.len());
        let mut rivals = best.map_or_else(|| (0..row).collect(), |lists| lists.concat());
        rivals.sort_unstable();
        rivals
    }
}
