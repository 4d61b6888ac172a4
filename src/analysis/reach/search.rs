//! One round of the search: depth first, from the target out through its callers, then through the goals that the way
//! depends on, and last through the others, but only if a replay shows that they get in the way.
//!
//! Invariant: a round that returns with no `doubt` has covered every call that can reach the target.

use std::ops::ControlFlow::{self, Break, Continue};

use super::calls::{Calls, Root};
use super::frames::Frame;
use super::induction::Induction;
use super::machine::{Goal, Machine, Scope, Task, Waiting, Want};
use super::questions::Question;
use super::replay::Replayed;
use super::symbols::{Need, Step, Stop};
use super::target::{Places, Target};
use super::{Callers, Doubt};
use crate::analysis::flow::Edge;
use crate::core::CtorId;
use crate::engine::{Form, NoWitness, Term};
use crate::random::Random;
use crate::syntax::deep;

pub struct Plan {
    /// The bound on undecided branches in one evaluation, and on frames of one function in one chain.
    pub depth: u32,
    /// Cover recursion by induction, and give up at the first doubt.
    pub prove: bool,
    /// Take the goal that has passed the fewest branches, and not the first in program order.
    pub fair: bool,
    /// Picks the answer to try first. Without it, the likelier one is.
    pub shuffle: Option<Random>,
}

/// Why a round ended early.
pub enum Halt {
    Enough,
    Spent,
    Doubt,
    /// An invariant of the induction was weakened.
    Again,
}

type Flow = ControlFlow<Halt>;

pub struct Search<'p, 'c> {
    pub machine: Machine<'p>,
    pub places: &'p Places,
    pub callers: Callers,
    pub roots: Vec<Root<'p>>,
    pub calls: Calls<'c>,
    pub induction: Induction,
    pub target: Target,
    pub plan: Plan,
    pub doubt: Option<Doubt>,
}

impl Search<'_, '_> {
    pub fn round(&mut self) -> Flow {
        self.doubt = None;
        let Target { expr, function } = self.target;
        let places = self.places;
        self.attempt(
            |machine| Ok(machine.frame(places, function, expr)?.0),
            |search, frame, goals| search.arrive(&mut Vec::new(), frame, goals),
        )
    }

    /// Makes a change, goes on from there unless that leads to a contradiction, and undoes it.
    fn attempt<T>(
        &mut self,
        change: impl FnOnce(&mut Machine<'_>) -> Step<T>,
        go_on: impl FnOnce(&mut Self, T, Vec<Goal>) -> Flow,
    ) -> Flow {
        let mark = self.machine.mark();
        let settled = change(&mut self.machine).and_then(|made| {
            let goals = self.machine.settle()?;
            self.machine.symbols.store.check().map_err(|_| Stop)?;
            Ok((made, goals))
        });
        let flow = match settled {
            _ if self.machine.symbols.spend(4).is_err() => Break(Halt::Spent),
            Ok((made, goals)) => deep(|| go_on(self, made, goals)),
            Err(_) => Continue(()),
        };
        self.machine.rollback(mark);
        flow
    }

    fn doubt(&mut self, doubt: Doubt) -> Flow {
        self.doubt = self.doubt.max(Some(doubt));
        if self.plan.prove { Break(Halt::Doubt) } else { Continue(()) }
    }

    /// Goes on from a new outermost frame. `chain` has those inside it.
    fn arrive(&mut self, chain: &mut Vec<Frame>, frame: Frame, goals: Vec<Goal>) -> Flow {
        let mut inner = chain.iter().filter(|inner| inner.function == frame.function);
        self.machine.symbols.work += chain.len() as u64 / 64;
        if !self.plan.prove {
            let cost = self.machine.costs.functions.get(&frame.function).map_or(1, |&cost| cost.max(1));
            let too_deep = cost.saturating_mul(inner.count() as u64 + 1) > self.plan.depth.into();
            return if too_deep { self.doubt(Doubt::Depth) } else { self.climb(chain, frame, &goals) };
        }
        let terms = &mut self.machine.symbols;
        let outcome = match inner.next() {
            Some(later) => self
                .induction
                .holds(terms, &frame, later)
                .map(|holds| if holds { Continue(()) } else { Break(Halt::Again) }),
            None => self.induction.generalise(terms, &frame).map(|earlier| self.climb(chain, earlier, &goals)),
        };
        outcome.unwrap_or(Break(Halt::Spent))
    }

    fn climb(&mut self, chain: &mut Vec<Frame>, frame: Frame, goals: &[Goal]) -> Flow {
        if !self.machine.facts.knows_all_callers(frame.function) {
            return (0..self.roots.len()).try_for_each(|root| self.enter(root, None, &[]));
        }
        let (places, edges) = (self.places, self.callers.get(&frame.function).cloned().unwrap_or_default());
        chain.push(frame.clone());
        let flow = edges.iter().try_for_each(|&edge| {
            if edge.site.is_none() {
                return (0..self.roots.len()).try_for_each(|root| self.enter(root, Some((&frame, edge)), goals));
            }
            let call = |machine: &mut Machine<'_>| {
                let caller = machine.caller(places, &frame, edge)?;
                machine.parked.extend_from_slice(goals);
                Ok(caller)
            };
            self.attempt(call, |search, caller, goals| search.arrive(chain, caller, goals))
        });
        chain.pop();
        flow
    }

    /// Ends the chain at a `spec`. With no entry, the chain is not known, and any inputs are tried.
    fn enter(&mut self, root: usize, entry: Option<(&Frame, Edge)>, goals: &[Goal]) -> Flow {
        let (spec, inputs) = (self.roots[root].spec, self.roots[root].inputs.clone());
        let call = |machine: &mut Machine<'_>| {
            for (&input, (_, ty)) in inputs.iter().zip(&spec.inputs) {
                machine.symbols.impose(input, machine.symbols.store.type_id(ty))?;
            }
            machine.root(spec, &inputs, entry)?;
            machine.parked.extend_from_slice(goals);
            Ok(())
        };
        self.attempt(call, |search, (), goals| {
            search.guess(root)?;
            search.solve(root, goals, 0)
        })
    }

    /// Replays inputs that meet the conditions so far, in case they meet the rest too.
    fn guess(&mut self, root: usize) -> Flow {
        self.calls.guess(&mut self.machine.symbols, &self.roots[root]);
        if self.calls.has_enough() { Break(Halt::Enough) } else { Continue(()) }
    }

    /// `refused` counts the inputs on this path that were replayed in vain.
    fn solve(&mut self, root: usize, goals: Vec<Goal>, refused: u32) -> Flow {
        let is_open = |goal: &Goal| !matches!(goal.waiting, Waiting::Nothing);
        let mut needed = (0..goals.len()).filter(|&at| is_open(&goals[at]) && self.machine.matters(goals[at].want));
        let chosen = if self.plan.fair { needed.min_by_key(|&at| goals[at].scope.depth) } else { needed.next() };
        match chosen {
            Some(at) if self.machine.depth_for(&goals[at]) > self.plan.depth => {
                // A guess would finish the very way that a cost has cut off.
                if self.machine.costs.is_empty() {
                    self.guess(root)?;
                }
                self.doubt(Doubt::Depth)
            }
            Some(at) => self.fork(root, &goals, at, refused),
            None => self.finish(root, goals, refused),
        }
    }

    fn fork(&mut self, root: usize, goals: &[Goal], at: usize, refused: u32) -> Flow {
        let goal = &goals[at];
        let ways = if let Waiting::Choice(ways) = goal.waiting { ways } else { 2 };
        let first = self.plan.shuffle.as_mut().map_or(0, |random| random.below(ways.max(1)));
        (first..first + ways).map(|way| way % ways).try_for_each(|way| {
            let decide = |machine: &mut Machine<'_>| {
                machine.parked.extend_from_slice(&goals[..at]);
                if let Waiting::Answer(question, likely) = &goal.waiting {
                    machine.symbols.answer(question, *likely == (way == 0))?;
                    // Two unknown values can be taken apart for ever, with no branch passed.
                    let is_test = matches!(goal.task, Task::Primitive(_));
                    let mut scope = if is_test { goal.scope.deeper() } else { goal.scope };
                    if let Question::Has(term, _) = question
                        && let Form::Data(ctor) = machine.symbols.form(*term)
                    {
                        scope = scope.charged(machine.costs.ctors.get(&ctor));
                    }
                    machine.parked.push(Goal { scope, ..goal.clone() });
                } else {
                    machine.choose(goal, way)?;
                }
                machine.parked.extend_from_slice(&goals[at + 1..]);
                Ok(())
            };
            self.attempt(decide, |search, (), goals| search.solve(root, goals, refused))
        })
    }

    /// Everything that the way depends on is settled.
    fn finish(&mut self, root: usize, goals: Vec<Goal>, refused: u32) -> Flow {
        let inputs = match self.roots[root].generate(&mut self.machine.symbols) {
            Ok(inputs)
                if self.machine.costs.surcharge(&self.machine.program.ctors, &inputs) > self.plan.depth.into() =>
            {
                return self.doubt(Doubt::Depth);
            }
            Ok(inputs) => Some(inputs),
            Err(NoWitness::Impossible) => return Continue(()),
            Err(NoWitness::NotFound) if self.machine.symbols.is_spent() => return Break(Halt::Spent),
            Err(NoWitness::NotFound) => None,
        };
        let terms = &mut self.machine.symbols;
        let replayed = inputs.as_ref().map(|inputs| self.calls.replay(terms, &self.roots[root], inputs));
        if self.calls.has_enough() {
            return Break(Halt::Enough);
        }
        let put_off: Vec<usize> =
            (0..goals.len()).filter(|&at| !matches!(goals[at].waiting, Waiting::Nothing)).collect();
        match (inputs, replayed) {
            (Some(inputs), Some(Replayed::Reached)) => self.avoid(root, goals, &inputs, refused),
            _ if !put_off.is_empty() => self.insist(root, goals, put_off, refused),
            (Some(inputs), Some(replayed)) => {
                match replayed {
                    Replayed::Stopped => self.doubt(Doubt::Steps)?,
                    Replayed::NotSeen => self.doubt(Doubt::Inputs)?,
                    Replayed::Missed | Replayed::Reached => {}
                }
                if refused < self.plan.depth {
                    self.avoid(root, goals, &inputs, refused + 1)
                } else {
                    self.doubt(Doubt::Depth)
                }
            }
            _ => self.doubt(Doubt::Inputs),
        }
    }

    /// Goes on as if the way depended on the goals that were put off: on those that can raise, or else on them all.
    fn insist(&mut self, root: usize, mut goals: Vec<Goal>, mut put_off: Vec<usize>, refused: u32) -> Flow {
        let may_raise = |at: &usize| self.machine.facts.may_raise(goals[*at].site);
        if put_off.iter().any(may_raise) {
            put_off.retain(may_raise);
        }
        if put_off.iter().all(|&at| goals[at].scope.depth > self.plan.depth) {
            return self.doubt(Doubt::Depth);
        }
        let insist = |machine: &mut Machine<'_>| {
            for at in put_off {
                let (Want::Value(term) | Want::Raise(term)) = goals[at].want;
                machine.symbols.demand(term, Need::All);
                goals[at].scope = goals[at].scope.deeper();
            }
            machine.parked = goals;
            Ok(())
        };
        self.attempt(insist, |search, (), goals| search.solve(root, goals, refused))
    }

    /// Goes on with any inputs but these.
    fn avoid(&mut self, root: usize, goals: Vec<Goal>, inputs: &[Term], refused: u32) -> Flow {
        let (symbolic, site) = (self.roots[root].inputs.clone(), self.target.expr);
        let differ = |machine: &mut Machine<'_>| {
            machine.parked = goals;
            let import = |input| machine.symbols.store.import(input).map(|value| machine.symbols.add(value));
            let concrete = inputs.iter().map(import).collect::<Option<_>>().ok_or(Stop)?;
            let [a, b] = [symbolic, concrete].map(|fields| machine.symbols.data(CtorId::UNIT, &fields));
            let holds = Want::Value(machine.symbols.truth(true));
            machine.start(site, Task::Differ(a, b), Scope::default(), holds)
        };
        self.attempt(differ, |search, (), goals| search.solve(root, goals, refused))
    }
}
