//! Look-ahead: which arms of a site can still give what is wanted. It changes nothing and enters no call.

use smallvec::SmallVec;

use crate::engine::Engine;
use crate::engine::code::{Column, Entry, Index, MASKED_ROWS, Mode, Place, Probe, Shape, Site, TEMPORARIES};
use crate::engine::compile::head_key;
use crate::engine::state::{Kinds, State};
use crate::engine::value::{Value, Var};

pub(super) type Rows = SmallVec<[u32; 8]>;

#[derive(Clone, Copy)]
pub(super) enum Survey {
    Enter(u32, Entry),
    /// The rows in this mask are open, or any may be if the site has too many rows for a mask.
    Open(u64),
    /// No pattern fits.
    Unmatched,
    /// No row whose pattern fits can give what is wanted.
    Hopeless,
}

/// An unknown that a pattern has met, and the part of the pattern that met it.
#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    pub unknown: Var,
    pub shape: Option<&'a Shape>,
}

impl Question<'_> {
    /// The head that the pattern asks for, and its arity.
    pub fn head(&self) -> (Value, u32) {
        match self.shape {
            Some(Shape::Data(ctor, fields)) => (Value::atom(*ctor), fields.len() as u32),
            Some(Shape::Const(atom)) => (atom.clone(), 0),
            _ => unreachable!("only a constructor or a literal of a pattern asks anything"),
        }
    }
}

/// How many pairs of cells are compared when two values must be equal.
const CELLS_COMPARED: u32 = 24;

pub(super) struct Look<'a> {
    state: &'a State,
    frame: &'a [Value],
    first_temporary: usize,
    temporaries: [Option<&'a Value>; TEMPORARIES],
    pub questions: SmallVec<[Question<'a>; 8]>,
    pub open: Rows,
    /// A function fits no pattern. To compare one is a type fault, which a probe leaves for the arm to meet.
    in_pattern: bool,
}

impl<'a> Look<'a> {
    #[inline]
    pub fn new(state: &'a State, site: &Site, frame: &'a [Value]) -> Self {
        let (temporaries, questions) = ([None; TEMPORARIES], SmallVec::new());
        Self {
            state,
            frame,
            first_temporary: site.width() + 1,
            temporaries,
            questions,
            open: Rows::new(),
            in_pattern: true,
        }
    }

    /// Looks at the rows in `among` (a mask, if the site has few enough), until `enough` are open.
    pub fn survey(&mut self, engine: &'a Engine, site: &'a Site, mode: Mode, among: u64, enough: usize) -> Survey {
        let (mut mask, mut fitted, mut matched) = (0, None, false);
        for index in self.candidates(engine, site, among) {
            let (row, asked) = (&site.rows[index as usize], self.questions.len());
            let test = engine.arm_test(site, row, mode);
            if !self.patterns_fit(&test.patterns) {
                self.questions.truncate(asked);
                continue;
            }
            let certain = site.takes_first() && self.questions.len() == asked;
            if certain && !matched {
                if row.guard.is_none()
                    || self.frame[..site.width()].iter().all(|value| self.state.resolve(value).is_ground())
                {
                    return Survey::Enter(index, Entry::Fitted);
                }
                fitted = Some(index);
            }
            matched = true;
            if self.all_hold(&test.probes) {
                self.open.push(index);
                mask |= 1_u64.wrapping_shl(index);
            } else {
                self.questions.truncate(asked);
            }
            if (certain && row.guard.is_none()) || self.open.len() >= enough {
                break;
            }
        }
        match self.open[..] {
            [] if matched || !site.takes_first() => Survey::Hopeless,
            [] => Survey::Unmatched,
            [only] => Survey::Enter(only, Entry::Forced),
            [first, ..] if fitted == Some(first) && enough != usize::MAX => Survey::Enter(first, Entry::Fitted),
            _ => Survey::Open(if site.rows.len() > MASKED_ROWS { u64::MAX } else { mask }),
        }
    }

    /// The first row whose pattern may fit. It does fit, unless `questions` has any.
    pub fn first_row(&mut self, engine: &'a Engine, site: &'a Site) -> Option<u32> {
        self.candidates(engine, site, u64::MAX).find(|&row| self.row_fits(engine, site, row))
    }

    pub fn row_fits(&mut self, engine: &'a Engine, site: &'a Site, row: u32) -> bool {
        self.questions.clear();
        self.patterns_fit(&engine.arm_test(site, &site.rows[row as usize], Mode::Value).patterns)
    }

    /// False if the `exists` or `either` of this site surely has no way to be true.
    pub fn may_be_true(&mut self, engine: &'a Engine, site: &'a Site) -> bool {
        self.all_hold(&engine.arm_test(site, &site.rows[0], Mode::TRUE).probes)
    }

    /// The key of the head at a place, if that is known. A function has none, since an arm must meet it to tell of it.
    #[inline(always)]
    fn key_at(&self, Place { slot, field }: Place) -> Option<u64> {
        let mut value = self.state.resolve(&self.frame[slot as usize]);
        if let Some(field) = field {
            value = self.state.resolve(value.parts().get(field).filter(|_| !value.is_function())?);
        }
        (value.var().is_none() && !value.is_function()).then(|| head_key(value))
    }

    /// The rows that the site's index leaves, in order.
    #[inline(always)]
    fn candidates(&self, engine: &Engine, site: &Site, among: u64) -> impl Iterator<Item = u32> + use<> {
        let (mut mask, list) = match engine.index_of(site) {
            Index::Masks(columns) => {
                let left = |column: &Column<u64>| {
                    Some(column.open_rows | column.rows_by_head.get(&self.key_at(column.place)?).unwrap_or(&0))
                };
                let all = u64::MAX >> (MASKED_ROWS - site.rows.len());
                (columns.iter().filter_map(left).fold(all & among, |mask, left| mask & left), Vec::new())
            }
            Index::Lists(columns) => {
                (0, self.look_up(columns).unwrap_or_else(|| (0..site.rows.len() as u32).collect()))
            }
        };
        let mut list = list.into_iter();
        std::iter::from_fn(move || {
            let first = mask.trailing_zeros();
            if mask == 0 {
                return list.next();
            }
            mask &= mask - 1;
            Some(first)
        })
    }

    /// The rows that the most telling column leaves, if any applies.
    fn look_up(&self, columns: &[Column<Vec<u32>>]) -> Option<Vec<u32>> {
        let lookups = columns.iter().filter_map(|column| {
            let keyed = column.rows_by_head.get(&self.key_at(column.place)?);
            Some([keyed.map_or(&[][..], Vec::as_slice), &column.open_rows])
        });
        let mut rows = lookups.min_by_key(|[keyed, open]| keyed.len() + open.len())?.concat();
        rows.sort_unstable();
        Some(rows)
    }

    #[inline(always)]
    fn patterns_fit(&mut self, patterns: &'a [Shape]) -> bool {
        (self.temporaries, self.in_pattern) = ([None; TEMPORARIES], true);
        self.frame.iter().zip(patterns).all(|(subject, pattern)| self.fits(subject, pattern))
    }

    #[inline(always)]
    fn slot(&self, slot: u32) -> Option<&'a Value> {
        match (slot as usize).checked_sub(self.first_temporary) {
            Some(temporary) => self.temporaries[temporary],
            None => Some(&self.frame[slot as usize]),
        }
    }

    /// The resolved value of a slot or a constant.
    fn simple(&self, shape: &'a Shape) -> Option<&'a Value> {
        match shape {
            Shape::Slot(slot) => self.slot(*slot).map(|value| self.state.resolve(value)),
            Shape::Const(value) => Some(value),
            _ => None,
        }
    }

    #[inline(always)]
    fn note(&mut self, value: &Value) {
        if let Some(unknown) = value.var() {
            self.questions.push(Question { unknown, shape: None });
        }
    }

    fn all_hold(&mut self, probes: &'a [Probe]) -> bool {
        self.in_pattern = false;
        for probe in probes {
            if !self.holds(probe) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn holds(&mut self, probe: &'a Probe) -> bool {
        let state = self.state;
        let resolved = |look: &Self, slot: &u32| look.slot(*slot).map(|value| state.resolve(value));
        match probe {
            Probe::Fits(slot, shape) => self.slot(*slot).is_none_or(|value| self.fits(value, shape)),
            Probe::Differs(slot, other) => resolved(self, slot).zip(self.simple(other)).is_none_or(|(a, b)| {
                self.note(a);
                self.note(b);
                !a.same_atom(b) || a.holds_function()
            }),
            Probe::Kind(slot, kinds) => resolved(self, slot).is_none_or(|value| {
                let possible = state.kinds(value);
                if possible.and(*kinds) != possible {
                    self.note(value);
                }
                possible.meets(*kinds)
            }),
            Probe::Absent(atom, slot) => resolved(self, slot).is_none_or(|value| {
                !value.same_atom(atom)
                    && !value
                        .parts()
                        .first()
                        .is_some_and(|part| !value.is_function() && state.resolve(part).same_atom(atom))
            }),
            Probe::Order(order, a, b) => self.simple(a).zip(self.simple(b)).is_none_or(|(a, b)| {
                self.note(a);
                self.note(b);
                state.order_is_settled(*order, a, b) != Some(false)
            }),
            Probe::Either(ways) => ways.iter().any(|way| self.all_hold(way)),
        }
    }

    /// The leaves of a shape are most of it, so they are dealt with here, without a call.
    #[inline(always)]
    fn fits(&mut self, value: &'a Value, shape: &'a Shape) -> bool {
        match shape {
            Shape::Any => true,
            Shape::Bind(slot) => {
                self.temporaries[*slot as usize - self.first_temporary] = Some(value);
                true
            }
            Shape::Const(atom) if !atom.is_cell() => {
                let value = self.state.resolve(value);
                value.is(atom) || (!value.is_plain_atom() && self.fits_otherwise(value, atom, shape))
            }
            Shape::Data(ctor, shapes) => {
                let value = self.state.resolve(value);
                match value.fields_of(*ctor) {
                    Some(fields) => shapes.are_all_any() || self.fields_fit(fields, shapes),
                    None => !value.is_plain_atom() && self.fits_otherwise(value, &Value::atom(*ctor), shape),
                }
            }
            Shape::Const(constant) if constant.is_atom() => {
                let value = self.state.resolve(value);
                value.same_atom(constant) || self.fits_otherwise(value, constant, shape)
            }
            Shape::Const(constant) => self.may_unify(value, constant, &mut { CELLS_COMPARED }),
            Shape::Slot(slot) => {
                self.slot(*slot).is_none_or(|other| self.may_unify(value, other, &mut { CELLS_COMPARED }))
            }
        }
    }

    /// It loops on the last field, which is how a long list nests.
    fn fields_fit(&mut self, mut fields: &'a [Value], mut shapes: &'a [Shape]) -> bool {
        let mut index = 0;
        while let (Some(field), Some(shape)) = (fields.get(index), shapes.get(index)) {
            index += 1;
            if let Shape::Data(ctor, inner) = shape
                && index == shapes.len()
                && let Some(parts) = self.state.resolve(field).fields_of(*ctor)
            {
                (fields, shapes, index) = (parts, inner, 0);
            } else if !self.fits(field, shape) {
                return false;
            }
        }
        true
    }

    /// Whether a value that does not have the head of `shape` may yet fit it.
    #[inline(never)]
    fn fits_otherwise(&mut self, value: &Value, head: &Value, shape: &'a Shape) -> bool {
        let Some(unknown) = value.var() else { return !self.in_pattern && value.is_function() };
        self.questions.push(Question { unknown, shape: Some(shape) });
        if !self.state.store.has_facts(unknown) {
            return true;
        }
        let absent = self.state.store.facts(unknown).absent;
        let is_absent = |field: &Shape| matches!(field, Shape::Const(atom) if self.state.store.has_atom(absent, atom));
        self.state.admits(unknown, head) && !matches!(shape, Shape::Data(_, fields) if fields.iter().any(is_absent))
    }

    fn may_unify(&mut self, a: &'a Value, b: &'a Value, budget: &mut u32) -> bool {
        let (a, b) = (self.state.resolve(a), self.state.resolve(b));
        match (a.var(), b.var()) {
            _ if a.is(b) => true,
            (Some(unknown), _) | (_, Some(unknown)) => {
                self.note(a);
                self.note(b);
                let other = if a.var().is_some() { b } else { a };
                self.state.may_equal(unknown, other) && !self.starts_with_absent(unknown, other)
            }
            _ if a.same_ctor(b) => {
                *budget = budget.saturating_sub(1);
                *budget == 0 || a.parts().iter().zip(b.parts()).all(|(a, b)| self.may_unify(a, b, budget))
            }
            _ => a.same_atom(b) || a.is_function() || b.is_function(),
        }
    }

    /// Data is mostly tagged by its first field, so that is where an absent atom is looked for.
    fn starts_with_absent(&self, unknown: Var, value: &Value) -> bool {
        let (store, first) = (&self.state.store, value.parts().first().filter(|_| !value.is_function()));
        let facts = store.facts(unknown);
        facts.kinds.meets(Kinds::OTHER) && first.is_some_and(|first| store.has_atom(facts.absent, store.resolve(first)))
    }
}
