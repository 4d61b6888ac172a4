//! Keeps inner searches by their site and the values of their arguments, and forgets those that nobody asks for.
//!
//! Invariant: for an inner `grab`, whether a search is still kept depends on values alone, never on addresses.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::inner::Inner;
use super::tables::Tables;
use crate::engine::code::SiteId;
use crate::engine::machine::Finding;
use crate::engine::value::{Digest, Digests, Value};
use crate::engine::{Engine, Strategy};
use crate::syntax::deep;
use crate::work::Work;

/// A generation ends when it has added this many cells. A search that was not asked for in it is then forgotten.
const GENERATION: u64 = 1 << 19;

/// What an entry or an answer takes besides its values, in cells.
const ENTRY_CELLS: u64 = 12;
const ANSWER_CELLS: u64 = 3;

/// An unfinished search has at most about a cell for each unit of fuel. After this much, those that no path waits for go.
const UNFINISHED_FUEL: u64 = 1 << 18;

pub(super) struct Entry {
    pub search: RefCell<Inner>,
    pub args: Vec<Value>,
    /// Each path that waits for the search holds a clone.
    pub waiters: Rc<()>,
    pub key: (SiteId, u64),
}

/// Where a search that is not kept would go.
pub(super) struct Vacancy {
    key: (SiteId, u64),
    cells: u64,
}

#[derive(Default)]
pub struct InnerSearches {
    /// With whether each has been asked for in this generation.
    entries: FxHashMap<(SiteId, u64), (Rc<Entry>, bool)>,
    digests: Rc<RefCell<Digests>>,
    /// For an inner `grab`: the hashes of the large values that have been counted, in this generation and the last.
    counted: Option<[FxHashSet<u64>; 2]>,
    added: u64,
    unfinished_fuel: u64,
    /// The tables that these searches ask. The outermost search that asks them holds them, as they hold the others.
    tables: Weak<Tables>,
    own_tables: Option<Rc<Tables>>,
    pub has_met_tables: bool,
    /// How many searches on unknowns, for negations, these are inside.
    pub(super) denials: u32,
}

impl Drop for InnerSearches {
    fn drop(&mut self) {
        if !self.entries.is_empty() || self.own_tables.is_some() {
            deep(|| drop((std::mem::take(&mut self.entries), self.own_tables.take())));
        }
    }
}

impl InnerSearches {
    pub(super) fn sharing(tables: Weak<Tables>) -> Self {
        let mut searches = Self::default();
        searches.denials = tables.upgrade().map_or(0, |tables| tables.denials.get());
        searches.tables = tables;
        searches
    }

    /// An empty cache for the searches inside a `grab`. The order in which a table gets its results depends on what was
    /// asked before, so one that takes the first that it finds has tables of its own.
    pub(super) fn for_grab(&mut self, engine: &Engine, strategy: Strategy, shares_tables: bool) -> Self {
        let mut searches = Self::default();
        (searches.digests, searches.counted) = (self.digests.clone(), Some(Default::default()));
        searches.denials = self.denials;
        if engine.has_tables {
            searches.tables = Rc::downgrade(&self.tables(strategy));
            if !shares_tables {
                searches.hold(Tables::new(strategy, searches.tables.clone()));
            }
        }
        searches
    }

    pub(super) fn tables(&mut self, strategy: Strategy) -> Rc<Tables> {
        self.tables.upgrade().unwrap_or_else(|| self.hold(Tables::new(strategy, Weak::new())))
    }

    fn hold(&mut self, tables: Rc<Tables>) -> Rc<Tables> {
        self.tables = Rc::downgrade(&tables);
        self.own_tables.insert(tables).clone()
    }

    /// The digest of some values, and the cells that it would add to keep them.
    fn weigh<'a>(&mut self, values: impl Iterator<Item = &'a Value>) -> (Digest, u64) {
        let (mut digests, mut all, mut cells) = (self.digests.borrow_mut(), Digest::default(), 0_u64);
        for value in values {
            let before = digests.hashed;
            let digest = digests.of(value);
            all = all.then(digest);
            // How much of a value is new to the memory depends on which cells are shared.
            cells += match &mut self.counted {
                None => digests.hashed - before,
                Some(_) if digest.size <= ENTRY_CELLS => digest.size,
                Some([now, last]) => {
                    u64::from(now.insert(digest.hash) && !last.contains(&digest.hash)) * digest.size.min(GENERATION)
                }
            };
        }
        (all, cells)
    }

    pub(super) fn find(&mut self, site: SiteId, args: &[Value]) -> Result<Rc<Entry>, Vacancy> {
        let (Digest { hash, .. }, cells) = self.weigh(args.iter());
        match self.entries.get_mut(&(site, hash)) {
            Some((entry, is_used)) if entry.args.iter().zip(args).all(|(a, b)| a.is_same_value(b)) => {
                *is_used = true;
                let entry = entry.clone();
                // Only the digests hold a new copy of the arguments, but they too must let go of it.
                self.digests.borrow_mut().sweep_now_and_then();
                Ok(entry)
            }
            _ => Err(Vacancy { key: (site, hash), cells }),
        }
    }

    pub(super) fn insert(&mut self, Vacancy { key, cells }: Vacancy, search: Inner, args: Vec<Value>) -> Rc<Entry> {
        let entry = Rc::new(Entry { search: RefCell::new(search), args, waiters: Rc::default(), key });
        self.entries.insert(key, (entry.clone(), true));
        self.add(cells + ENTRY_CELLS);
        entry
    }

    /// Counts the answers that a kept search has ended with, and returns their digest.
    pub(super) fn note_finding(&mut self, finding: &Finding) -> Digest {
        let (list, answers) = match finding {
            Finding::List(list) => (Some(list), &[][..]),
            Finding::Answers(answers) | Finding::Ways(answers) => (None, &answers[..]),
            _ => (None, &[][..]),
        };
        // Item by item, since a long list would be walked with a record of each of its cells.
        let items = list.into_iter().flat_map(Value::items);
        let (digest, cells) = self.weigh(items.chain(answers.iter().flat_map(|answer| &answer.values)));
        let others: u64 = answers.iter().map(|answer| ANSWER_CELLS * (1 + answer.constraints.len() as u64)).sum();
        let others = others + list.map_or(0, |list| list.items().count() as u64);
        self.add(cells + others);
        Digest { size: digest.size.saturating_add(others), ..digest }
    }

    pub(super) fn add(&mut self, cells: u64) {
        self.added += cells;
        if self.added >= GENERATION {
            self.retain(|entry, is_used| std::mem::take(is_used) || is_awaited(entry));
            self.counted.iter_mut().for_each(|[now, last]| *last = std::mem::take(now));
            self.added = 0;
        }
        self.digests.borrow_mut().sweep_now_and_then();
    }

    /// Counts a turn that did not finish its search.
    pub(super) fn note_unfinished(&mut self, fuel: u64) {
        self.unfinished_fuel += fuel;
        if self.unfinished_fuel >= UNFINISHED_FUEL {
            self.retain(|entry, _| is_awaited(entry) || matches!(*entry.search.borrow(), Inner::Ended(..)));
            self.unfinished_fuel = 0;
        }
    }

    pub(super) fn remove(&mut self, removed: &Rc<Entry>) {
        self.entries.remove(&removed.key);
    }

    fn retain(&mut self, mut keep: impl FnMut(&Rc<Entry>, &mut bool) -> bool) {
        Work::Reading(self.entries.len()).charge();
        // All are judged before any is dropped, since one can wait for another and their order is arbitrary.
        let dropped: Vec<_> = self.entries.extract_if(|_, (entry, is_used)| !keep(entry, is_used)).collect();
        drop(dropped);
    }
}

/// Whether it is running, or is unfinished and has a path that waits for it.
fn is_awaited(entry: &Rc<Entry>) -> bool {
    Rc::strong_count(entry) > 1
        || (Rc::strong_count(&entry.waiters) > 1 && matches!(*entry.search.borrow(), Inner::Running(_)))
}
