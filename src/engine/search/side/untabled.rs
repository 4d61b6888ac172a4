//! A side search of the whole query, with its calls unfolded. It sees that a search ends if it would without `tabled`.
//!
//! Invariant: it ends the search only if its answers all differ, and include all that have been released. Tables only take
//! repeats away, so its answers are then just the search's.

use std::rc::Rc;

use super::{Side, walker_of};
use crate::engine::answer::Answer;
use crate::engine::machine::{Policy, Reading};
use crate::engine::search::{Branch, Context, Walker};
use crate::engine::value::ValueSet;

/// It keeps the answers of both searches, and gives up once either has more than this.
const MOST_ANSWERS: usize = 256;

pub struct Untabled {
    root: Rc<Branch>,
    released: Vec<Answer>,
    side: Option<Side>,
    walker: Option<Box<Walker>>,
    spent: u64,
}

impl Untabled {
    pub fn new(root: &Rc<Branch>) -> Box<Self> {
        Box::new(Self { root: root.clone(), released: Vec::new(), side: None, walker: None, spent: 0 })
    }

    /// Hears of an answer that has been released. False if it gives up.
    pub fn note(&mut self, answer: &Answer) -> bool {
        self.released.push(answer.clone());
        self.released.len() <= MOST_ANSWERS
    }

    /// Hears that the main search has spent more fuel. If that ends the search, returns the answers that it still lacks.
    pub fn keep_up(&mut self, context: &mut Context<'_>, fuel: u64, main: &Walker) -> Option<Vec<Answer>> {
        // Until there is an answer, the first region's side search does the same.
        (main.machine.has_met_tables && !self.released.is_empty()).then_some(())?;
        // The first lot is mostly the work that led to the first answer.
        self.spent += if self.side.is_some() { fuel } else { 0 };
        let side = self
            .side
            .get_or_insert_with(|| Side { most_unfolded: MOST_ANSWERS, ..Side::new(&self.root, Policy::Fair(0)) });
        side.is_due(self.spent).then_some(())?;
        let walker = walker_of(&mut self.walker, context, main, Reading::Unfolded);
        side.take_turn(context, walker, self.spent, u64::MAX).then_some(())?;
        side.has_lost = true;
        let (ctors, [mut own, mut given]) = (&context.engine.program().ctors, [(); 2].map(|()| ValueSet::default()));
        let all_differ = side.answers.iter().all(|(answer, _)| own.insert(&answer.identity(ctors)));
        let has_released =
            |answer: &Answer| !own.insert(&answer.identity(ctors)) && given.insert(&answer.identity(ctors));
        (all_differ && self.released.iter().all(has_released)).then_some(())?;
        Some(
            side.answers
                .drain(..)
                .map(|(answer, _)| answer)
                .filter(|answer| given.insert(&answer.identity(ctors)))
                .collect(),
        )
    }
}
