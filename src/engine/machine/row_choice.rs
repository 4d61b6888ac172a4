//! Forks among rows: the results of a table, or the items of a list.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::join::JoinPlan;
use super::{Choice, Fork, Machine};
use crate::engine::Engine;
use crate::engine::answer::{Answer, Rows};
use crate::engine::meter::add;
use crate::engine::state::GoalId;
use crate::engine::value::Value;

/// A fork has no more ways than this, so that a search makes only the branches that it gets to.
const WIDEST_FORK: u32 = 32;

/// The join fast path takes this many rows at a time, since only the first answer may be wanted.
const MOST_AT_ONCE: u32 = 256;

pub(in crate::engine) type Places = SmallVec<[Value; 2]>;

/// Rows, and the goal that is to take one.
pub(in crate::engine) struct RowChoice {
    pub goal: GoalId,
    pub rows: Rc<Rows>,
    /// What the cells of a row are made equal to. None for the item of a `member`.
    pub places: Option<Places>,
    home: Option<u32>,
    join_plan: Option<Box<JoinPlan>>,
}

impl Machine {
    pub fn row_choice(&self, engine: &Engine, goal: GoalId, rows: Rc<Rows>, places: Option<Places>) -> Rc<RowChoice> {
        let join_plan =
            self.join_plan(engine, goal, places.as_deref().unwrap_or(&self.state.agenda.args(goal)[..1])).map(Box::new);
        Rc::new(RowChoice { goal, rows, places, home: Some(self.state.agenda.home(goal)), join_plan })
    }
}

impl RowChoice {
    /// Rows from a list that another thread has found.
    pub fn of_items(goal: GoalId, items: Vec<Value>) -> Rc<Self> {
        Rc::new(Self { goal, rows: Rc::new(Rows::of(items)), places: None, home: None, join_plan: None })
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
        if self.join_plan.is_some() && rows.len() as u32 > MOST_AT_ONCE {
            each = each.max(MOST_AT_ONCE);
        }
        let parts = rows.clone().step_by(each as usize).map(|first| self.among(first..rows.end.min(first + each)));
        Fork { home: self.home, ..Fork::of(parts, false) }
    }

    /// Adds the outputs of the answer that each row makes, and returns how many answers that is. None if the machine
    /// must take some row itself.
    pub fn conclude(&self, engine: &Engine, rows: Range<u32>, outputs: &mut Vec<Value>) -> Option<u32> {
        let join_plan = self.join_plan.as_ref().filter(|_| rows.len() as u32 <= MOST_AT_ONCE)?;
        let join = join_plan.join(&self.rows, rows, outputs);
        add(&engine.meter.fuel, 1 + (join.rows + u64::from(join.answers)) / 2);
        (!join.has_given_up).then_some(join.answers)
    }

    pub fn has_join_plan(&self) -> bool {
        self.join_plan.is_some()
    }

    /// The answers that `conclude` makes, or else the fork.
    pub fn answers(
        self: &Rc<Self>,
        engine: &Engine,
        rows: Range<u32>,
    ) -> Result<impl Iterator<Item = Answer> + use<>, Box<Fork>> {
        let (mut outputs, width) = (Vec::new(), self.join_plan.as_ref().map_or(0, |join_plan| join_plan.outputs.len()));
        let count =
            self.conclude(engine, rows.clone(), &mut outputs).ok_or_else(|| Box::new(self.fork(rows.clone())))?;
        add(&engine.meter.fuel, count.into());
        let mut outputs = outputs.into_iter();
        Ok((0..count).map(move |_| Answer { values: outputs.by_ref().take(width).collect(), ..Answer::default() }))
    }

    /// The first rows of a range that are few enough to `conclude`.
    pub fn first_few(rows: &Range<u32>) -> Range<u32> {
        rows.start..rows.end.min(rows.start + MOST_AT_ONCE)
    }
}
