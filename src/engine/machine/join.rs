//! The join fast path: makes answers straight from the rows of a table or a list, with no step of the machine, where all
//! that is left on the path is to look facts up. It is the inner loop of most queries on tables and data.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::{Instances, Machine};
use crate::core::TypeId;
use crate::engine::Engine;
use crate::engine::answer::Rows;
use crate::engine::facts::{Index, Places, known_parts};
use crate::engine::state::{GoalId, Kinds, State, Task};
use crate::engine::value::{Digests, Value, Var, mix};

/// The most that a plan has: unknowns, cells that hold one, and lookups.
const SLOTS: usize = 8;
const MOST_CELLS: u32 = 32;
const MOST_LOOKUPS: u32 = 4;

/// A join that looks at more rows than this is left to the search, which can pause.
const MOST_ROWS: u64 = 1 << 14;

/// In its patterns, the unknown `i` binds slot `i`, and the unknown `i + SLOTS` is compared with that slot.
pub(super) struct JoinPlan {
    places: SmallVec<[Value; 2]>,
    lookups: Vec<Lookup>,
    pub outputs: SmallVec<[Value; 3]>,
    kinds: [Kinds; SLOTS],
}

/// A `member` that must hold.
struct Lookup {
    item: Value,
    index: Rc<Index>,
    /// The parts of the item that the index goes by.
    keys: SmallVec<[Value; 2]>,
}

/// Makes the patterns of a plan.
struct Patterns<'s> {
    state: &'s State,
    roots: SmallVec<[Var; SLOTS]>,
    cells: u32,
}

impl Patterns<'_> {
    fn of(&mut self, value: &Value) -> Option<Value> {
        let value = self.state.resolve(value);
        if let Some(root) = value.var() {
            let met = self.roots.iter().position(|&other| other == root).map(|slot| slot + SLOTS);
            let slot = met.or(Some(self.roots.len()).filter(|&slot| slot < SLOTS))?;
            self.roots.extend(met.is_none().then_some(root));
            return Some(Value::unknown(Var(slot as u32)));
        } else if value.is_ground() || value.is_function() {
            return Some(value.clone()).filter(|value| !value.holds_function());
        }
        self.cells = self.cells.checked_sub(1)?;
        let mut parts: SmallVec<[Value; 4]> = value.parts().iter().map(|part| self.of(part)).collect::<Option<_>>()?;
        Some(value.with_fields(|index| parts[index].take()))
    }
}

/// Whether a pattern has only the slots below this one, and has met them before.
fn is_filled(pattern: &Value, slots: usize) -> bool {
    match pattern.var() {
        Some(Var(slot)) => (SLOTS..SLOTS + slots).contains(&(slot as usize)),
        None => pattern.is_ground() || pattern.parts().iter().all(|part| is_filled(part, slots)),
    }
}

impl Machine {
    /// For a goal that makes `places` equal to the cells of a row.
    pub(super) fn join_plan(&self, engine: &Engine, goal: GoalId, places: &[Value]) -> Option<JoinPlan> {
        let (state, agenda) = (&self.state, &self.state.agenda);
        let others = || agenda.parked().filter(|&other| other != goal);
        let is_lookup = |other| agenda[other].task == Task::Member && self.result_of(other).is(&Value::TRUE);
        let is_plain =
            !state.has_types && !state.explains && !self.has_key() && agenda.parked_count() <= 1 + MOST_LOOKUPS;
        matches!(self.unfolding.instances, Instances::Ignored).then_some(())?;
        (is_plain && others().all(is_lookup) && state.all_integers_are_fixed()).then_some(())?;
        let mut patterns = Patterns { state, roots: SmallVec::new(), cells: MOST_CELLS };
        let places = places.iter().map(|place| patterns.of(place)).collect::<Option<_>>()?;
        let look_up = |other: GoalId| {
            let (filled, args) = (patterns.roots.len(), agenda.args(other));
            let (item, mut places, mut keys) = (patterns.of(&args[0])?, Places::new(), SmallVec::new());
            known_parts(&item, (0, 0), &|part| part, &|part| is_filled(part, filled), &mut places, &mut |key| {
                keys.push(key.clone())
            });
            Some(Lookup { index: engine.facts.borrow_mut().index(&args[1], places)?.clone(), item, keys })
        };
        let lookups = others().map(look_up).collect::<Option<_>>()?;
        let filled = patterns.roots.len();
        let outputs = self.outputs.iter().map(|output| patterns.of(output)).collect::<Option<_>>()?;
        let mut kinds = [Kinds::ALL; SLOTS];
        for (kinds, &root) in kinds.iter_mut().zip(&patterns.roots) {
            let (facts, mut watchers) = (state.store.facts(root), state.store.watchers(state.store.watchers_of(root)));
            let is_free =
                facts.ty == TypeId::ANY && facts.int.is_none() && facts.excluded.is_empty() && facts.absent.is_empty();
            let is_constraint = |other| agenda.is_live(other) && agenda[other].task.is_constraint();
            *kinds = (is_free && !watchers.any(is_constraint)).then_some(facts.kinds)?;
        }
        (patterns.roots.len() == filled).then_some(JoinPlan { places, lookups, outputs, kinds })
    }
}

/// A plan at work.
pub(super) struct Join<'a> {
    join_plan: &'a JoinPlan,
    slots: [Value; SLOTS],
    digests: Digests,
    outputs: &'a mut Vec<Value>,
    pub answers: u32,
    pub rows: u64,
    /// Whether it has met what only the machine can see to, such as a value whose kind may be a type fault.
    pub has_given_up: bool,
}

impl JoinPlan {
    /// Adds to `outputs` those of each answer that some rows make.
    pub fn join<'a>(&'a self, rows: &Rows, range: Range<u32>, outputs: &'a mut Vec<Value>) -> Join<'a> {
        let (slots, digests) = ([Value::EMPTY; SLOTS], Digests::default());
        let mut join = Join {
            join_plan: self,
            slots,
            digests,
            outputs,
            answers: 0,
            rows: range.len() as u64,
            has_given_up: false,
        };
        let (cells, width) = (rows.cells(), rows.width());
        for row in range {
            let row = &cells[row as usize * width..][..width];
            join.has_given_up |= row.iter().any(|cell| !cell.is_ground() || cell.holds_function());
            if join.has_given_up {
                break;
            } else if self.places.iter().zip(row).all(|(place, cell)| join.fits(place, cell)) {
                join.go_on(&self.lookups);
            }
        }
        join
    }
}

impl Join<'_> {
    #[inline(always)]
    fn go_on(&mut self, lookups: &[Lookup]) {
        if let Some((next, later)) = lookups.split_first() {
            return self.look_up(next, later);
        }
        for output in &self.join_plan.outputs {
            self.outputs.push(self.filled(output));
        }
        self.answers += 1;
    }

    fn look_up(&mut self, Lookup { item, index, keys }: &Lookup, later: &[Lookup]) {
        let hash = keys.iter().fold(0, |hash, key| {
            let key = self.filled(key);
            mix(hash, self.digests.hash(&key))
        });
        let group = index.group(hash);
        self.rows += 1 + group.len() as u64;
        self.has_given_up |= self.rows > MOST_ROWS;
        for fact in &index.rows.cells()[group.start as usize..group.end as usize] {
            if self.has_given_up {
                self.rows = self.rows.min(MOST_ROWS);
                return;
            } else if self.fits(item, fact) {
                self.go_on(later);
            }
        }
    }

    #[inline(always)]
    fn fits(&mut self, pattern: &Value, value: &Value) -> bool {
        match pattern.var().map(|Var(slot)| slot as usize) {
            Some(slot @ ..SLOTS) => {
                let kinds = self.join_plan.kinds[slot];
                self.has_given_up |= kinds != Kinds::ALL && !kinds.meets(Kinds::of(value));
                self.slots[slot] = value.clone();
                true
            }
            Some(slot) => self.slots[slot % SLOTS].is_same_value(value),
            None if pattern.is_ground() => pattern.is_same_value(value),
            None => self.parts_fit(pattern, value),
        }
    }

    fn parts_fit(&mut self, pattern: &Value, value: &Value) -> bool {
        pattern.same_ctor(value)
            && pattern.parts().iter().zip(value.parts()).all(|(part, field)| self.fits(part, field))
    }

    #[inline(always)]
    fn filled(&self, pattern: &Value) -> Value {
        match pattern.var() {
            Some(Var(slot)) => self.slots[slot as usize % SLOTS].clone(),
            None if pattern.is_ground() => pattern.clone(),
            None => self.filled_cell(pattern),
        }
    }

    fn filled_cell(&self, pattern: &Value) -> Value {
        pattern.with_fields(|index| self.filled(&pattern.parts()[index]))
    }
}
