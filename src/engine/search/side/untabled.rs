//! A side search of the whole query, with its calls unfolded. It sees that a search ends if it would without `tabled`.
//!
//! Invariant: it ends the search only if its answers include all that have been released. Tables only take repeats away, so
//! if its answers all differ, they are just the search's.

use std::rc::Rc;

use super::{Side, walker_of};
use crate::engine::answer::Answer;
use crate::engine::machine::{Policy, Reading};
use crate::engine::search::{Branch, Context, Walker};
use crate::engine::value::ValueSet;

/// It keeps the answers of both searches, and gives up once either has more than this.
const MOST_ANSWERS: usize = 4096;

/// It cannot tell which repeats a table would take away, so it drops them all. That is left until the main search seems
/// endless: it has had this much fuel, and so many times what this search took.
const FUEL_BEFORE_DROPPING: u64 = 1 << 17;
const TIMES_AS_LONG: u64 = 64;

pub struct Untabled {
    root: Rc<Branch>,
    released: Vec<Answer>,
    side: Option<Side>,
    walker: Option<Box<Walker>>,
    spent: u64,
    /// Once it has finished, what the main search must have spent for that to end it.
    due: Option<u64>,
}

impl Untabled {
    pub fn new(root: &Rc<Branch>) -> Box<Self> {
        Box::new(Self { root: root.clone(), released: Vec::new(), side: None, walker: None, spent: 0, due: None })
    }

    /// Hears of an answer that has been released. False if it gives up.
    pub fn note(&mut self, answer: &Answer) -> bool {
        self.released.push(answer.clone());
        self.released.len() <= MOST_ANSWERS
    }

    /// Hears that the main search has spent more fuel. If that ends the search, returns the answers that it still lacks.
    pub fn keep_up(&mut self, context: &mut Context<'_>, fuel: u64, main: &Walker) -> Option<Vec<Answer>> {
        // Until there is an answer, the first region's side search does the same. But a search that wants all its answers
        // takes none from an endless table.
        (main.machine.has_met_tables && !(self.released.is_empty() && context.streams)).then_some(())?;
        // The first lot is mostly the work that led to the first answer.
        self.spent += if self.side.is_some() { fuel } else { 0 };
        let side = self
            .side
            .get_or_insert_with(|| Side { most_unfolded: MOST_ANSWERS, ..Side::new(&self.root, Policy::Fair(0)) });
        if self.due.is_none() {
            side.is_due(self.spent).then_some(())?;
            let walker = walker_of(&mut self.walker, context, main, Reading::Unfolded);
            side.take_turn(context, walker, self.spent, u64::MAX).then_some(())?;
            let (mut own, count) = (ValueSet::default(), side.answers.len());
            side.answers.retain(|(answer, _)| own.insert(&answer.identity(&context.engine.program().ctors)));
            self.due =
                Some(if side.answers.len() == count { 0 } else { FUEL_BEFORE_DROPPING.max(TIMES_AS_LONG * side.used) });
        }
        self.due.filter(|&due| self.spent >= due)?;
        self.due = Some(u64::MAX);
        let identity = |answer: &Answer| answer.identity(&context.engine.program().ctors);
        let [mut own, mut given] = [(); 2].map(|()| ValueSet::default());
        side.answers.iter().for_each(|(answer, _)| _ = own.insert(&identity(answer)));
        self.released.iter().for_each(|answer| _ = given.insert(&identity(answer)));
        self.released.iter().all(|answer| own.contains(&identity(answer))).then_some(())?;
        Some(
            side.answers.drain(..).map(|(answer, _)| answer).filter(|answer| given.insert(&identity(answer))).collect(),
        )
    }
}
