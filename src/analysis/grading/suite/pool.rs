//! The inputs that a suite is chosen from: one for each cheap path, and one for each path that gets somewhere new.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use crate::analysis::grading::coverage::{Tracer, visits_any};
use crate::analysis::grading::explore::{End, Explorer};
use crate::analysis::grading::lab::Lab;
use crate::analysis::grading::outcome::Inputs;
use crate::analysis::grading::witness::{Style, witness};
use crate::analysis::grading::{Reference, samples};
use crate::core::ExprId;
use crate::engine::Value;

/// Past this many inputs, only those that get somewhere new are kept.
const ROOM: usize = 300;

/// A function with one path for each length has little new to show after this many.
const ROOM_FOR_LONG_INPUTS: usize = 40;
const LONG_INPUT: usize = 40;

/// Inputs on which the first function of `lab` gives a value or an error, and that evaluate as many of `goals` as can
/// be. The search stops early once it has room for no more and has met all of `wanted`.
pub fn gather(reference: &Reference, lab: &Lab<'_>, goals: &FxHashSet<ExprId>, wanted: &[ExprId]) -> Vec<Inputs> {
    let options = &reference.options;
    let mut explorer = Explorer::new(lab, options, 4, goals.clone());
    let mut pool =
        Pool { lab, tracer: Tracer::new(lab, goals.clone()), unmet: goals.clone(), found: Vec::new(), room: ROOM };
    let is_done = |pool: &Pool<'_>| !pool.has_room() && wanted.iter().all(|goal| !pool.unmet.contains(goal));
    let mut has_gaps = false;
    while let Some(path) = explorer.next_path().filter(|_| !is_done(&pool)) {
        let (inputs, machine) = (explorer.inputs.clone(), explorer.machine());
        has_gaps |= machine.state.agenda.parked().next().is_some();
        let may_end_well = matches!(path.end, End::Finished | End::Stuck);
        if may_end_well && (pool.has_room() || visits_any(&machine.events, &pool.unmet)) {
            // Parts that the path never looks at are filled too: `join [] []` shows less than `join [] [5, -3]`.
            let styles = [Style::Telling { growth: 2 }, Style::Smallest].into_iter();
            let mut found = styles.filter_map(|style| witness(&mut machine.state, &inputs, None, style).ok());
            found.any(|found| pool.offer(&found));
        }
    }
    if !is_done(&pool) && (has_gaps || explorer.relational || !explorer.is_exhausted()) && options.budget.is_none() {
        samples::smallest(lab, false).0.iter().for_each(|inputs| _ = pool.offer(inputs));
        let _ = samples::beyond(lab, &mut explorer, options.work, |inputs| {
            pool.offer(inputs);
            ControlFlow::<()>::Continue(())
        });
        pool.room = 0;
        reference.herd(lab.spec).inputs().for_each(|inputs| _ = pool.offer(&inputs));
    }
    pool.found
}

struct Pool<'a> {
    lab: &'a Lab<'a>,
    tracer: Tracer<'a>,
    unmet: FxHashSet<ExprId>,
    found: Vec<Inputs>,
    room: usize,
}

impl Pool<'_> {
    fn has_room(&self) -> bool {
        self.found.len() < self.room
    }

    /// Returns whether a test can be made of these inputs.
    fn offer(&mut self, inputs: &[Value]) -> bool {
        let Some((_, visited)) = self.tracer.run(inputs).filter(|(run, _)| run.is_expectable()) else { return false };
        if visited.iter().filter(|goal| self.unmet.remove(goal)).count() > 0 || self.has_room() {
            let inputs = Inputs::of(self.lab.program(), inputs);
            if inputs.size() > LONG_INPUT {
                self.room = ROOM_FOR_LONG_INPUTS;
            }
            self.found.push(inputs);
        }
        true
    }
}
