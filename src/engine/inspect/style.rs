//! The styles of the generator: in which order it tries the values that an unknown may have.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::core::{CtorId, TypeId, Types, Variant};
use crate::engine::state::{Kinds, State};
use crate::engine::value::{Value, Var};
use crate::random::Random;
use crate::solver::Int;

/// No two of these are equal or opposite, and none is 0 or 1, so `+`, `-` and `*` all give different results.
const TELLING: [i64; 20] = [5, -3, 7, 2, 11, -8, 4, 13, -6, 9, 17, -12, 21, -15, 26, -19, 33, -24, 41, -37];

const WORDS: [&str; 12] = ["ab", "cat", "z", "Hello", "level", "a b", "42", "aab", "b", "tree", "A", "é!"];

/// A telling value is compared with this many of those before it.
const KEPT_DISTINCT: usize = 256;

/// Which of a path's inputs to pick.
#[derive(Clone, Copy, Debug)]
pub enum Style<'a> {
    /// The smallest data, with the integers 1, 2, 3 and so on where they fit.
    Smallest,
    /// The smallest data, with distinct letters for strings, and the solver's integers, which are near zero.
    Solved,
    /// Distinct values that tell operations apart, and this many constructors more than the path asks for.
    Telling { growth: u32 },
    /// Each value has about `room` parts, or fewer. An unknown of no type is taken for one of `any`.
    Random { random: &'a Random, room: usize, palette: &'a Palette, any: TypeId },
}

/// The scalars that random values are made of. The fewer they are, the more often two parts are equal.
#[derive(Debug)]
pub struct Palette {
    pub integers: Range<i64>,
    pub letters: Vec<char>,
    /// Whether strings are mere names, each of one letter.
    pub are_names: bool,
}

impl Palette {
    fn integer(&self, random: &Random) -> Value {
        Value::int(self.integers.start + random.below((self.integers.end - self.integers.start) as usize) as i64)
    }

    fn text(&self, room: usize, random: &Random) -> Value {
        let length = if self.are_names { 1 } else { random.below(room + 2) };
        Value::string((0..length).filter_map(|_| random.pick(&self.letters)).collect())
    }
}

/// How large a random value may be.
#[derive(Clone, Copy)]
pub(super) enum Room {
    Parts(usize),
    /// The rest of a list: this many items, with so many parts each.
    Items(usize, usize),
}

impl Room {
    /// The room of each field.
    pub fn shared_in(self, variant: &Variant) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        let sharers = variant.fields.iter().filter(|field| !field.is_scalar()).count().max(1);
        (0..variant.fields.len()).map(move |field| match self {
            Self::Parts(parts) => Self::Parts(parts.saturating_sub(1) / sharers),
            Self::Items(_, each) if field == 0 => Self::Parts(each),
            Self::Items(items, each) => Self::Items(items.saturating_sub(1), each),
        })
    }
}

pub(super) struct Chooser<'a> {
    style: Style<'a>,
    /// The integers and strings given so far.
    pub used: Vec<Value>,
}

impl<'a> Chooser<'a> {
    pub fn new(style: Style<'a>) -> Self {
        Self { style, used: Vec::new() }
    }

    pub fn room(&self) -> Room {
        Room::Parts(if let Style::Random { room, .. } = self.style { room } else { 0 })
    }

    /// Whether the solver is to pick them.
    pub fn leaves_integers(&self) -> bool {
        matches!(self.style, Style::Solved)
    }

    /// Whether a value is finished before the next is begun. If not, the growth is shared among the inputs.
    pub fn goes_depth_first(&self) -> bool {
        matches!(self.style, Style::Random { .. })
    }

    pub fn put_in_order(&mut self, variants: &mut [&Variant], room: &mut Room, types: &Types) {
        match &mut self.style {
            Style::Random { random, .. } if !variants.is_empty() => {
                variants.swap(0, random_variant(variants, room, types, random))
            }
            _ if variants.len() < 2 => {}
            style => {
                variants.sort_by_cached_key(|variant| (types.height(variant), variant.fields.len()));
                if let Style::Telling { growth: growth @ 1.. } = style {
                    *growth -= 1;
                    variants.swap(0, 1);
                }
            }
        }
    }

    /// The values to try for an unknown of no declared type.
    pub fn scalars(&self, state: &State, root: Var, room: Room) -> SmallVec<[Value; 1]> {
        let (kinds, mut candidates) = (state.store.facts(root).kinds, Vec::new());
        if let (Style::Random { random, palette, any, .. }, Room::Parts(parts)) = (self.style, room) {
            let is_text = !kinds.meets(Kinds::INT) || (any == TypeId::TEXT && kinds.meets(Kinds::TEXT));
            let value = if is_text { palette.text(parts, random) } else { palette.integer(random) };
            if state.store.watchers_of(root).is_empty() && !state.is_touched(root) && state.admits(root, &value) {
                return smallvec![value];
            }
            candidates.push(value);
        }
        if kinds.meets(Kinds::INT) {
            self.integers(state, root, &mut candidates);
        }
        if kinds.meets(Kinds::TEXT) {
            self.strings(&mut candidates);
        }
        if kinds.meets(Kinds::OTHER) {
            candidates.extend([CtorId::UNIT, CtorId::NIL, CtorId::TRUE, CtorId::FALSE].map(Value::atom));
        }
        if let Style::Telling { .. } = self.style {
            candidates
                .sort_by_cached_key(|value| self.used.iter().take(KEPT_DISTINCT).any(|used| used.same_atom(value)));
        }
        // A path can keep any number of values apart, so there is always one that has not been given yet.
        let count = self.used.len() as i64;
        candidates.extend([Value::int(50 + count), Value::int(-50 - count), Value::text(&format!("s{count}"))]);
        candidates.into()
    }

    fn integers(&self, state: &State, root: Var, candidates: &mut Vec<Value>) {
        let near_zero = |most: i64| (0..=2 * most).map(|n| Value::int(if n % 2 == 1 { n / 2 + 1 } else { -n / 2 }));
        let offsets: &[i64] = match self.style {
            Style::Smallest => &[0, 1, 2, 3],
            _ => &[3, 5, 2, 1, 0],
        };
        match self.style {
            Style::Smallest | Style::Solved | Style::Random { .. } => {
                candidates.extend([Value::int(self.used.len() as i64 + 1)].into_iter().chain(near_zero(8)))
            }
            Style::Telling { .. } => {
                let next = 23 + self.used.len() as i64;
                candidates.extend(TELLING.into_iter().chain([next, -next]).map(Value::int));
            }
        }
        let (low, high) = state.bounds(&Value::unknown(root));
        for (bound, sign) in [(low, 1), (high, -1)] {
            let inward = |bound: Int| offsets.iter().map(move |n| Value::big(bound.to_bigint() + sign * n));
            candidates.extend(bound.into_iter().flat_map(inward));
        }
        if matches!(self.style, Style::Telling { .. }) {
            candidates.extend(near_zero(1));
        }
    }

    fn strings(&self, candidates: &mut Vec<Value>) {
        match self.style {
            Style::Smallest => candidates.extend(["", "a", "b", "c"].map(Value::text)),
            Style::Solved => {
                candidates.extend(('a'..='z').skip(self.used.len()).map(|letter| Value::text(&letter.to_string())))
            }
            Style::Telling { .. } | Style::Random { .. } => {}
        }
        candidates.extend(WORDS.map(Value::text));
    }
}

fn random_variant(variants: &[&Variant], room: &mut Room, types: &Types, random: &Random) -> usize {
    let cons = variants.iter().position(|variant| variant.ctor == CtorId::CONS);
    if let (Room::Parts(parts), Some(_)) = (*room, cons) {
        let items = random.below(parts + 1);
        *room = Room::Items(items, parts / items.max(2));
    }
    let parts = match *room {
        Room::Items(items, _) => return cons.filter(|_| items > 0).unwrap_or(0),
        Room::Parts(parts) => parts,
    };
    let tries = [(); 3].map(|()| random.below(variants.len()));
    let least = variants.iter().map(|each| types.nesting(each)).min();
    let is_lowest = |at: &usize| Some(types.nesting(variants[*at])) == least;
    tries.into_iter().find(|at| parts > 0 && !is_lowest(at)).unwrap_or_else(|| {
        let lowest: SmallVec<[usize; 16]> = (0..variants.len()).filter(is_lowest).collect();
        lowest[tries[0] % lowest.len()]
    })
}
