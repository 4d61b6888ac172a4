//! Indexes of long known lists, on whichever parts of an item are known.
//!
//! Invariant: what is found depends only on the values, never on which indexes there are. Their work is set aside.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::answer::Rows;
use super::state::State;
use super::value::{Digests, Value, ValueSet, mix};
use crate::core::CtorId;
use crate::work::{Work, aside};

/// A shorter list gets no index.
pub const LONG: usize = 16;

/// A list that is only asked about known items is scanned this often first, since an index costs as much as that.
const SCANS_BEFORE_AN_INDEX: u32 = 16;

const MOST_LISTS: usize = 256;

/// Known parts count down to this depth, and in this many places.
const DEEPEST: u32 = 4;
const MOST_PLACES: usize = 8;

/// The way to a part: a byte for each field on the way, counted from one, the first lowest.
type Place = u32;
type Places = SmallVec<[Place; 4]>;

/// The items that may fit, in the order of their list and without repeats.
pub(super) type Candidates = (Rc<Rows>, Range<u32>);

/// A list's items, grouped by the hash of their parts at some places.
struct Index {
    places: Places,
    rows: Rc<Rows>,
    /// Each group's hash and rows.
    groups: HashTable<(u64, Range<u32>)>,
}

struct Indexed {
    /// It keeps its address from being used again.
    list: Value,
    /// Its different items. None if it is no list.
    items: Option<Rc<Rows>>,
    are_pairs: bool,
    indexes: Vec<Index>,
    last_use: u64,
}

#[derive(Default)]
pub(super) struct Facts {
    lists: FxHashMap<u64, Indexed>,
    /// The addresses of some lists that were scanned lately, and how often.
    scanned: [(u64, u32); 32],
    uses: u64,
    digests: Digests,
}

/// Whether a value is a known list, as far as can be told at once, that is worth an index.
pub(super) fn is_long(list: &Value) -> bool {
    list.is_ground() && !list.holds_function() && list.items().nth(LONG - 1).is_some()
}

fn part_at(mut value: &Value, mut place: Place) -> Option<&Value> {
    while place > 0 {
        (value, place) = (value.parts().get((place & 0xFF) as usize - 1)?, place >> 8);
    }
    Some(value)
}

impl Facts {
    /// Lets go of the lists that nothing else holds.
    pub fn sweep(&mut self) {
        self.lists.retain(|_, indexed| indexed.list.is_shared());
    }

    /// Counts a use of a long list with a known item. False if that is better served by a scan.
    pub fn deserves_index(&mut self, list: &Value) -> bool {
        let (address, uses) = &mut self.scanned[mix(0, list.identity()) as usize % 32];
        (*address, *uses) = (list.identity(), if *address == list.identity() { uses.saturating_add(1) } else { 0 });
        *uses >= SCANS_BEFORE_AN_INDEX || self.lists.contains_key(&list.identity())
    }

    /// The items of a long list that may equal `item`. None if it turns out to be no list.
    pub fn like(&mut self, state: &State, list: &Value, item: &Value) -> Option<Candidates> {
        self.find(state, list, item, 0)
    }

    /// The pairs of a long list whose first may equal `key`. None unless it is a list of pairs.
    pub fn keyed(&mut self, state: &State, list: &Value, key: &Value, pair: CtorId) -> Option<Candidates> {
        let found = self.find(state, list, key, 1)?;
        let is_pair = || list.items().next().is_some_and(|first| first.fields_of(pair).is_some());
        (self.lists[&list.identity()].are_pairs && is_pair()).then_some(found)
    }

    /// `pattern` is for the part at `place` of each item.
    fn find(&mut self, state: &State, list: &Value, pattern: &Value, place: Place) -> Option<Candidates> {
        let (mut places, mut hash) = (Places::new(), 0);
        self.known_parts(state, pattern, (place, u32::from(place > 0)), &mut places, &mut hash);
        if !self.lists.contains_key(&list.identity()) {
            aside(|| self.add(list));
        }
        let indexed = self.lists.get_mut(&list.identity())?;
        (self.uses, indexed.last_use) = (self.uses + 1, self.uses);
        let items = indexed.items.as_ref()?;
        if places.is_empty() {
            return Some((items.clone(), 0..items.len()));
        }
        let at = indexed.indexes.iter().position(|index| index.places == places).unwrap_or_else(|| {
            indexed.indexes.push(aside(|| Index::new(&items.cells(), places, &mut self.digests)));
            indexed.indexes.len() - 1
        });
        let Index { rows, groups, .. } = &indexed.indexes[at];
        Some((rows.clone(), groups.find(hash, |group| group.0 == hash).map_or(0..0, |group| group.1.clone())))
    }

    fn known_parts(
        &mut self,
        state: &State,
        value: &Value,
        (place, depth): (Place, u32),
        places: &mut Places,
        hash: &mut u64,
    ) {
        let value = state.resolve(value);
        if places.len() == MOST_PLACES {
        } else if value.is_ground() {
            places.push(place);
            *hash = mix(*hash, aside(|| self.digests.hash(value)));
        } else if depth < DEEPEST {
            for (part, field) in value.parts().iter().zip(1..=0xFF) {
                self.known_parts(state, part, (place | field << (8 * depth), depth + 1), places, hash);
            }
        }
    }

    fn add(&mut self, list: &Value) {
        self.sweep();
        if self.lists.len() >= MOST_LISTS {
            let oldest = self.lists.values().map(|indexed| indexed.last_use).min();
            self.lists.retain(|_, indexed| Some(indexed.last_use) != oldest);
        }
        let mut seen = ValueSet::default();
        let items: Vec<Value> = list.items().filter(|item| seen.insert(item)).cloned().collect();
        let are_pairs = items.iter().all(|item| item.same_ctor(&items[0]));
        let items = list.is_list().then(|| Rc::new(Rows::of(items)));
        let indexed = Indexed { list: list.clone(), items, are_pairs, indexes: Vec::new(), last_use: self.uses };
        self.lists.insert(list.identity(), indexed);
    }
}

impl Index {
    fn new(items: &[Value], places: Places, digests: &mut Digests) -> Self {
        Work::Recording(4 * items.len()).charge();
        let mut hash_of =
            |item| places.iter().try_fold(0, |hash, &place| Some(mix(hash, digests.hash(part_at(item, place)?))));
        let hashed: Vec<(u64, &Value)> = items.iter().filter_map(|item| Some((hash_of(item)?, item))).collect();
        let mut groups: HashTable<(u64, Range<u32>)> = HashTable::new();
        for &(hash, _) in &hashed {
            groups.entry(hash, |group| group.0 == hash, |group| group.0).or_insert((hash, 0..0)).into_mut().1.end += 1;
        }
        let mut start = 0;
        for (_, rows) in groups.iter_mut() {
            (*rows, start) = (start..start, start + rows.end);
        }
        let mut cells = vec![Value::EMPTY; hashed.len()];
        for (hash, item) in hashed {
            let (_, rows) = groups.find_mut(hash, |group| group.0 == hash).expect("it has been counted");
            cells[rows.end as usize] = item.clone();
            rows.end += 1;
        }
        Self { places, rows: Rc::new(Rows::of(cells)), groups }
    }
}
