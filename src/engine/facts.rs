//! Indexes of long known lists, on whichever parts of an item are known.
//!
//! Invariant: what is found depends only on the values, never on which indexes there are. Their work is unscheduled.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::answer::Rows;
use super::state::State;
use super::value::{Digests, Value, ValueSet, mix};
use crate::core::{CtorId, Ctors};
use crate::work::{Work, reading, unscheduled};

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
pub(super) type Places = SmallVec<[Place; 4]>;

/// The items that may fit, in the order of their list and without repeats.
pub(super) type Candidates = (Rc<Rows>, Range<u32>);

/// A list's items, grouped by the hash of their parts at some places.
pub(super) struct Index {
    places: Places,
    pub rows: Rc<Rows>,
    /// Each group's hash and rows.
    groups: HashTable<(u64, Range<u32>)>,
}

struct Indexed {
    /// It keeps its address from being used again.
    list: Value,
    /// Its different items, and all of them, once they are asked for.
    items: Option<Rc<Rows>>,
    in_order: Option<Vec<Value>>,
    /// Each item with its position, as a list of pairs.
    numbered: Option<Value>,
    are_pairs: bool,
    indexes: Vec<Rc<Index>>,
    last_use: u64,
}

#[derive(Default)]
pub(super) struct Facts {
    lists: FxHashMap<u64, Indexed>,
    /// The addresses of some lists that were scanned lately, and how often.
    scanned: [(u64, u32); 32],
    uses: u64,
    pair: Option<CtorId>,
    /// The tail of the list that `is_longer_than` has last found short, since a recursion asks about that next.
    short_tail: Option<(Value, usize)>,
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

/// Adds the places of the largest parts of a pattern that are known, and tells `note` of each part. An index on those
/// places has its groups by the `mix` of the parts' hashes.
pub(super) fn known_parts<'v>(
    pattern: &'v Value,
    (place, depth): (Place, u32),
    resolve: &impl Fn(&'v Value) -> &'v Value,
    is_known: &impl Fn(&Value) -> bool,
    places: &mut Places,
    note: &mut impl FnMut(&Value),
) {
    let pattern = resolve(pattern);
    if places.len() < MOST_PLACES && is_known(pattern) {
        places.push(place);
        note(pattern);
    } else if depth < DEEPEST && places.len() < MOST_PLACES {
        for (part, field) in pattern.parts().iter().zip(1..=0xFF) {
            known_parts(part, (place | field << (8 * depth), depth + 1), resolve, is_known, places, note);
        }
    }
}

/// The hash by which an index has the items with these parts at its places.
#[inline(always)]
pub(super) fn hash_of_parts<'v>(facts: &RefCell<Facts>, parts: impl Iterator<Item = &'v Value>) -> u64 {
    let hash = |part: &Value| {
        if part.is_cell() { unscheduled(|| facts.borrow_mut().digests.hash(part)) } else { Digests::of_atom(part) }
    };
    parts.fold(0, |all, part| mix(all, hash(part)))
}

impl Facts {
    /// Lets go of the lists that nothing else holds.
    pub fn sweep(&mut self) {
        self.lists.retain(|_, indexed| indexed.list.is_shared());
    }

    #[inline]
    pub fn is_indexed(&self, list: &Value) -> bool {
        list.is_cell() && !self.lists.is_empty() && self.lists.contains_key(&list.identity())
    }

    /// `is_long`, with no walk if it is indexed.
    #[inline]
    pub fn is_long(&self, list: &Value) -> bool {
        self.is_indexed(list) || is_long(list)
    }

    /// For a known list.
    pub fn is_longer_than(&mut self, list: &Value, most: usize) -> bool {
        let is_its_tail = self.short_tail.take().is_some_and(|(tail, bound)| tail.is(list) && bound == most);
        let is_longer = !is_its_tail && unscheduled(|| list.items().nth(most).is_some());
        self.short_tail = list.fields_of(CtorId::CONS).filter(|_| !is_longer).map(|cell| (cell[1].clone(), most));
        is_longer
    }

    pub fn pair(&mut self, ctors: &Ctors) -> Option<CtorId> {
        self.pair = self.pair.or_else(|| ctors.find("", 2));
        self.pair
    }

    /// The item at a position of a long list. None if there is none, or the list is better walked.
    pub fn nth(&mut self, list: &Value, position: usize) -> Option<Value> {
        (self.deserves_index(list) && self.is_long(list)).then_some(())?;
        let indexed = self.indexed(list);
        let all = || unscheduled(|| Vec::from_iter(reading(list.items()).cloned()));
        indexed.in_order.get_or_insert_with(all).get(position).cloned()
    }

    /// For a known list: each `(position, item)`, made with the constructor `pair`.
    pub fn numbered(&mut self, list: &Value, pair: CtorId) -> Value {
        let numbered = |(item, at): (&Value, i64)| Value::pair(pair, Value::int(at), item.clone());
        let all =
            || unscheduled(|| Value::list(Vec::from_iter(reading(list.items()).zip(0..).map(numbered)).into_iter()));
        self.indexed(list).numbered.get_or_insert_with(all).clone()
    }

    /// Counts a use of a long list with a known item. False if that is better served by a scan.
    pub fn deserves_index(&mut self, list: &Value) -> bool {
        let (address, uses) = &mut self.scanned[mix(0, list.identity()) as usize % 32];
        (*address, *uses) = (list.identity(), if *address == list.identity() { uses.saturating_add(1) } else { 0 });
        *uses >= SCANS_BEFORE_AN_INDEX || self.is_indexed(list)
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
        let mut note = |part: &Value| hash = mix(hash, unscheduled(|| self.digests.hash(part)));
        known_parts(
            pattern,
            (place, u32::from(place > 0)),
            &|part| state.resolve(part),
            &Value::is_ground,
            &mut places,
            &mut note,
        );
        let index = self.index(list, places)?;
        Some((index.rows.clone(), index.group(hash)))
    }

    /// None if it is no list.
    pub fn index(&mut self, list: &Value, places: Places) -> Option<&Rc<Index>> {
        self.indexed(list);
        let Indexed { items, are_pairs, indexes, .. } = self.lists.get_mut(&list.identity())?;
        if let Some(at) = indexes.iter().position(|index| index.places.iter().eq(&places)) {
            return Some(&indexes[at]);
        }
        list.is_list().then_some(())?;
        unscheduled(|| {
            let items = items.get_or_insert_with(|| {
                let items = different_items(list, &mut self.digests);
                *are_pairs = items.iter().all(|item| item.same_ctor(&items[0]));
                Rc::new(Rows::of(items))
            });
            Some(&*indexes.push_mut(Rc::new(Index::new(items, places, &mut self.digests))))
        })
    }

    #[inline]
    fn indexed(&mut self, list: &Value) -> &mut Indexed {
        if !self.is_indexed(list) {
            self.make_room();
        }
        let new = || Indexed {
            list: list.clone(),
            items: None,
            in_order: None,
            numbered: None,
            are_pairs: false,
            indexes: Vec::new(),
            last_use: 0,
        };
        let indexed = self.lists.entry(list.identity()).or_insert_with(new);
        (self.uses, indexed.last_use) = (self.uses + 1, self.uses);
        indexed
    }

    fn make_room(&mut self) {
        self.sweep();
        if self.lists.len() >= MOST_LISTS {
            let oldest = self.lists.values().map(|indexed| indexed.last_use).min();
            self.lists.retain(|_, indexed| Some(indexed.last_use) != oldest);
        }
    }
}

fn different_items(list: &Value, digests: &mut Digests) -> Vec<Value> {
    let mut items = Vec::from_iter(list.items().cloned());
    Work::Recording(4 * items.len()).charge();
    // Most lists have no repeat, and their hashes alone tell that.
    let mut hashes = FxHashSet::with_capacity_and_hasher(items.len(), Default::default());
    if !Vec::from_iter(items.iter().map(|item| digests.hash(item))).into_iter().all(|hash| hashes.insert(hash)) {
        let mut seen = ValueSet::with_capacity(items.len());
        items.retain(|item| seen.insert(item));
    }
    items
}

impl Index {
    #[inline]
    pub fn group(&self, hash: u64) -> Range<u32> {
        self.groups.find(hash, |group| group.0 == hash).map_or(0..0, |group| group.1.clone())
    }

    fn new(all: &Rc<Rows>, places: Places, digests: &mut Digests) -> Self {
        let (items, mut groups) = (all.cells(), HashTable::<(u64, Range<u32>)>::new());
        if places.is_empty() {
            groups.insert_unique(0, (0, 0..all.len()), |group| group.0);
            return Self { places, rows: all.clone(), groups };
        }
        Work::Recording(4 * items.len()).charge();
        let mut hash_of =
            |item| places.iter().try_fold(0, |hash, &place| Some(mix(hash, digests.hash(part_at(item, place)?))));
        let hashed: Vec<(u64, &Value)> = items.iter().filter_map(|item| Some((hash_of(item)?, item))).collect();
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
