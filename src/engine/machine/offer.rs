//! Forks among rows: the results of a table, or the items of a list.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::{Choice, Fork, Machine};
use crate::core::TypeId;
use crate::engine::answer::{Answer, Rows};
use crate::engine::state::{GoalId, Kinds, State};
use crate::engine::value::{Value, Var};
use crate::work::Work;

/// A fork has no more ways than this, so that a search makes only the branches that it gets to.
const WIDEST_FORK: u32 = 32;

/// No more rows than this are concluded at once, since only the first may be wanted.
const MOST_AT_ONCE: u32 = 256;

/// An ending copies no more cells than this for each row.
const MOST_CELLS: u32 = 32;

pub(in crate::engine) type Places = SmallVec<[Value; 2]>;

/// Rows, and the goal that is to take one.
pub(in crate::engine) struct Offer {
    pub goal: GoalId,
    pub rows: Rc<Rows>,
    /// What the cells of a row are made equal to. None for the item of a `member`.
    pub places: Option<Places>,
    home: Option<u32>,
    ending: Option<Ending>,
}

/// How a row makes the answer, where nothing else is left to do on the path. That takes no step of the machine.
struct Ending {
    /// The unknowns in these are numbered from zero.
    places: Places,
    outputs: SmallVec<[Value; 3]>,
    kinds: SmallVec<[Kinds; 8]>,
}

impl Machine {
    pub fn offer(&self, goal: GoalId, rows: Rc<Rows>, places: Option<Places>) -> Rc<Offer> {
        let ending = self.ending(goal, places.as_deref().unwrap_or(&self.state.agenda.args(goal)[..1]));
        Rc::new(Offer { goal, rows, places, home: Some(self.state.agenda.home(goal)), ending })
    }

    fn ending(&self, goal: GoalId, places: &[Value]) -> Option<Ending> {
        let state = &self.state;
        if state.agenda.parked_count() > 1 || state.has_types || state.explains || !state.all_integers_are_fixed() {
            return None;
        }
        let (mut roots, mut cells) = (SmallVec::<[Var; 8]>::new(), MOST_CELLS);
        let places =
            places.iter().map(|place| numbered(state, place, &mut roots, &mut cells)).collect::<Option<_>>()?;
        let bound = roots.len();
        let outputs =
            self.outputs.iter().map(|output| numbered(state, output, &mut roots, &mut cells)).collect::<Option<_>>()?;
        let kinds_of = |&root: &Var| {
            let (facts, mut watchers) = (state.store.facts(root), state.store.watchers(state.store.watchers_of(root)));
            let is_free =
                facts.ty == TypeId::ANY && facts.int.is_none() && facts.excluded.is_empty() && facts.absent.is_empty();
            (is_free && watchers.all(|other| other == goal || !state.agenda.is_live(other))).then_some(facts.kinds)
        };
        let kinds = roots.iter().map(kinds_of).collect::<Option<_>>()?;
        (roots.len() == bound).then_some(Ending { places, outputs, kinds })
    }
}

/// A copy of a small value, with each unknown as its position among `roots`.
fn numbered(state: &State, value: &Value, roots: &mut SmallVec<[Var; 8]>, cells: &mut u32) -> Option<Value> {
    let value = state.resolve(value);
    if let Some(root) = value.var() {
        let at = roots.iter().position(|&other| other == root).unwrap_or(roots.len());
        roots.extend((at == roots.len()).then_some(root));
        return Some(Value::unknown(Var(at as u32)));
    } else if value.holds_function() {
        return None;
    } else if value.is_ground() {
        return Some(value.clone());
    }
    *cells = cells.checked_sub(1)?;
    let mut is_whole = true;
    let copy = value.with_fields(|index| {
        numbered(state, &value.parts()[index], roots, cells).unwrap_or_else(|| {
            is_whole = false;
            Value::EMPTY
        })
    });
    is_whole.then_some(copy)
}

impl Offer {
    /// Rows from a list that another thread has found.
    pub fn of_items(goal: GoalId, items: Vec<Value>) -> Rc<Self> {
        Rc::new(Self { goal, rows: Rc::new(Rows::of(items)), places: None, home: None, ending: None })
    }

    /// The choice of any of these rows, of which there is one at least.
    pub fn among(self: &Rc<Self>, rows: Range<u32>) -> Choice {
        if rows.len() == 1 {
            Choice::Row(self.clone(), rows.start)
        } else {
            Choice::Rows(self.clone(), rows.start, rows.end)
        }
    }

    pub fn fork(self: &Rc<Self>, rows: Range<u32>) -> Fork {
        let mut each = (rows.len() as u32).div_ceil(WIDEST_FORK).max(1);
        if self.ending.is_some() && rows.len() as u32 > MOST_AT_ONCE {
            each = each.max(MOST_AT_ONCE);
        }
        let parts = rows.clone().step_by(each as usize).map(|first| self.among(first..rows.end.min(first + each)));
        Fork { home: self.home, ..Fork::of(parts, false) }
    }

    /// Adds the outputs of the answer that each row makes, and returns how many answers that is. None if the machine
    /// must take some row itself.
    pub fn conclude(&self, rows: Range<u32>, outputs: &mut Vec<Value>) -> Option<u32> {
        let ending = self.ending.as_ref().filter(|_| rows.len() as u32 <= MOST_AT_ONCE)?;
        let (cells, width, mut answers) = (self.rows.cells(), self.rows.width(), 0);
        let mut bound: SmallVec<[Option<&Value>; 8]> = SmallVec::from_elem(None, ending.kinds.len());
        for row in rows {
            let row = &cells[row as usize * width..][..width];
            if row.iter().any(|cell| !cell.is_ground() || cell.holds_function()) {
                return None;
            }
            bound.fill(None);
            if ending.places.iter().zip(row).all(|(place, cell)| fits(place, cell, &mut bound)) {
                // A value of another kind may be a type fault.
                let has_kind = |(value, &kinds): (&Option<&Value>, &Kinds)| {
                    kinds == Kinds::ALL || value.is_some_and(|value| kinds.meets(Kinds::of(value)))
                };
                bound.iter().zip(&ending.kinds).all(has_kind).then_some(())?;
                ending.outputs.iter().for_each(|output| outputs.push(filled(output, &bound)));
                answers += 1;
            }
        }
        Some(answers)
    }

    pub fn has_ending(&self) -> bool {
        self.ending.is_some()
    }

    /// The answers that `conclude` makes, or else the fork.
    pub fn answers(self: &Rc<Self>, rows: Range<u32>) -> Result<impl Iterator<Item = Answer>, Fork> {
        let (mut outputs, width) = (Vec::new(), self.ending.as_ref().map_or(0, |ending| ending.outputs.len()));
        let count = self.conclude(rows.clone(), &mut outputs).ok_or_else(|| self.fork(rows.clone()))?;
        Work::Recording(4 * rows.len()).charge();
        let mut outputs = outputs.into_iter();
        Ok((0..count).map(move |_| Answer { values: outputs.by_ref().take(width).collect(), ..Answer::default() }))
    }

    /// The first rows of a range that are few enough to `conclude`.
    pub fn first_few(rows: &Range<u32>) -> Range<u32> {
        rows.start..rows.end.min(rows.start + MOST_AT_ONCE)
    }
}

fn fits<'v>(pattern: &Value, value: &'v Value, bound: &mut [Option<&'v Value>]) -> bool {
    match pattern.var() {
        Some(Var(at)) => bound[at as usize].replace(value).is_none_or(|earlier| earlier.is_same_value(value)),
        None if pattern.is_ground() => pattern.is_same_value(value),
        None => {
            pattern.same_ctor(value)
                && pattern.parts().iter().zip(value.parts()).all(|(part, field)| fits(part, field, bound))
        }
    }
}

fn filled(pattern: &Value, bound: &[Option<&Value>]) -> Value {
    match pattern.var() {
        Some(Var(at)) => bound[at as usize].expect("the row has bound it").clone(),
        None if pattern.is_ground() => pattern.clone(),
        None => pattern.with_fields(|index| filled(&pattern.parts()[index], bound)),
    }
}
