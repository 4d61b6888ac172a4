//! Picks the goal to fork next.

use smallvec::{SmallVec, smallvec};

use super::{Machine, Move};
use crate::engine::code::{Mode, Probe, Row, RowPattern};
use crate::engine::state::{Filling, GoalId, Readiness, Task};
use crate::engine::value::{Value, Var, View};
use crate::engine::{Engine, Integers};
use crate::work::reading;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// The program's order, as in Prolog.
    AsWritten,
    /// The program's order, which its author may have chosen with care, but for goals that would be mere guesses.
    Leftmost,
    /// Every goal gets its turn. The number is how many steps the path had when this policy took over.
    Fair(u32),
    /// As `Fair`, but most turns go to the right-most goal, which is what left recursion needs.
    Backwards(u32),
    /// As `Fair`, but most turns go to a goal that takes known data apart, which is what a test before its generator
    /// needs.
    Informed(u32),
}

const TURNS_PER_OLDEST: u32 = 16;

/// With more goals ready than this, they no longer all go before the first fork.
const FEW_READY: u32 = 32;

/// The main search looks no further along the agenda than this for a better goal, so that a step takes bounded time.
const GOALS_IN_SIGHT: usize = 64;

impl Machine {
    pub fn next_move(&mut self, engine: &Engine, policy: Policy, integers: Integers) -> Move {
        let goal = match policy {
            _ if let Some((goal, _)) = self.later_cuts => Some(goal),
            Policy::AsWritten => self.leftmost(),
            Policy::Fair(from) if let Some(turn) = self.fair_turn(from) => {
                if turn.is_multiple_of(2) {
                    self.oldest()
                } else {
                    self.most_promising(engine)
                }
            }
            Policy::Backwards(from) | Policy::Informed(from) if let Some(turn) = self.fair_turn(from) => match policy {
                _ if turn.is_multiple_of(TURNS_PER_OLDEST) => self.oldest(),
                Policy::Backwards(_) => self.first_due().or_else(|| self.rightmost()),
                _ => self.first_informed(engine).or_else(|| self.leftmost()),
            },
            _ => self
                .leftmost()
                .map(|goal| self.instead_of_guessing(goal).or_else(|| self.consumer_of(engine, goal)).unwrap_or(goal)),
        };
        match goal.or_else(|| self.first_of_the_last()) {
            Some(goal) if self.state.agenda[goal].readiness == Readiness::Wait => {
                self.give_value(&self.few_valued(goal))
            }
            Some(goal) => return self.move_for(engine, goal),
            None => self.settle_ordering().or_else(|| self.label(integers)),
        }
        .map_or(Move::Finish, Move::Fork)
    }

    /// How many steps a fair policy has had. None while `enumerate` is at work: it counts the constructors that it
    /// puts in, so the goals that it wakes must be taken in the same order at every size.
    fn fair_turn(&self, from: u32) -> Option<u32> {
        let agenda = &self.state.agenda;
        let is_filling = |goal| matches!(agenda[goal].task, Task::Enumerate(filling) if filling != Filling::AtLeast(0));
        agenda
            .depth
            .checked_sub(from)
            .filter(|&turn| turn > 0 && !(self.state.has_types && agenda.parked().any(is_filling)))
    }

    fn first_due(&self) -> Option<GoalId> {
        self.can_move().find(|&goal| self.is_due(goal))
    }

    fn can_move(&self) -> impl Iterator<Item = GoalId> {
        let agenda = &self.state.agenda;
        agenda.parked().filter(|&goal| matches!(agenda[goal].readiness, Readiness::Fork(_) | Readiness::Ready))
    }

    fn leftmost(&mut self) -> Option<GoalId> {
        // Work that has one way to go is done before any choice, or each alternative would do it again. Calls that park
        // ever more calls would always have one due, so the goals on both sides of them and the oldest get turns too.
        let ready = match (self.state.agenda.ready_count(), self.state.agenda.depth % 8) {
            (0, _) => None,
            (..=FEW_READY, _) | (_, 0 | 4) => self.can_move().find(|&goal| self.is_due(goal) || self.is_known(goal)),
            (_, 2) => self.state.agenda.parked_from_right().take(GOALS_IN_SIGHT).find(|&goal| self.is_due(goal)),
            (_, 6) => self.state.agenda.oldest_ready().filter(|&goal| self.is_due(goal)),
            // One that is run before it is due would double its turns while the rest wait.
            _ => self.can_move().next().filter(|&goal| self.is_ready(goal)).and_then(|_| self.first_due()),
        };
        ready.or_else(|| self.can_move().next())
    }

    /// Whether it is code that holds no unknown. That runs before it is due, or its result would be built up piecemeal.
    fn is_known(&self, goal: GoalId) -> bool {
        matches!(self.state.agenda[goal].task, Task::Continue(index) if self.state.agenda.continuation(index).known)
    }

    /// What to do instead, if `first` would guess at the list that a waiting `grab` is to give: give values
    /// to what that one waits for, if there are few, or else fork a goal that does not look at the list.
    fn instead_of_guessing(&self, first: GoalId) -> Option<GoalId> {
        let agenda = &self.state.agenda;
        if agenda[first].readiness == Readiness::Ready {
            return None;
        }
        let gives_a_list =
            |&goal: &GoalId| agenda[goal].readiness == Readiness::Wait && matches!(agenda[goal].task, Task::Grab(_));
        agenda.parked().take_while(|&goal| goal != first).filter(gives_a_list).find_map(|waiting| {
            let list = self.state.unknowns(&[self.result_of(waiting)]);
            let looks = |goal| {
                agenda
                    .args(goal)
                    .iter()
                    .any(|arg| self.state.resolve(arg).var().is_some_and(|root| list.contains(&root)))
            };
            let other = || self.can_move().take(GOALS_IN_SIGHT).find(|&goal| !looks(goal));
            looks(first).then(|| if self.few_valued(waiting).is_empty() { other() } else { Some(waiting) }).flatten()
        })
    }

    /// If nothing is wanted yet of `first`, a `match` or an `if`: the goal that its result flows into, and that is being
    /// run backwards from a known result. Forking `first` would guess at what that one can work out.
    fn consumer_of(&self, engine: &Engine, first: GoalId) -> Option<GoalId> {
        let mut flowing: SmallVec<[Var; 16]> = smallvec![self.wanted_of_match(engine, first)?.var()?];
        self.can_move().take(GOALS_IN_SIGHT).find(|&goal| {
            let Some((result, inputs)) = self.state.agenda.args(goal).split_last() else { return false };
            if !inputs.iter().any(|input| self.state.resolve(input).var().is_some_and(|root| flowing.contains(&root))) {
                return false;
            }
            self.state.find_unknown(std::slice::from_ref(result), |root| {
                flowing.push(root);
                flowing.len() > GOALS_IN_SIGHT
            });
            self.inverts(engine, goal)
        })
    }

    /// Work that has been put off is passed over, while there is any other.
    fn rightmost(&self) -> Option<GoalId> {
        self.can_move().max_by_key(|&goal| !self.is_ready(goal))
    }

    fn is_due(&self, goal: GoalId) -> bool {
        self.is_ready(goal) && self.state.agenda[goal].due <= self.state.agenda.depth
    }

    fn is_ready(&self, goal: GoalId) -> bool {
        self.state.agenda[goal].readiness == Readiness::Ready
    }

    /// The left-most goal that is working through data whose end is known, and so is likely to come to an end.
    fn first_informed(&self, engine: &Engine) -> Option<GoalId> {
        self.can_move().take(GOALS_IN_SIGHT).find(|&goal| {
            let Task::Choose(site, mode) = self.state.agenda[goal].task else { return false };
            let (site, frame) = (engine.site(site), self.state.agenda.args(goal));
            let is_known = |value: &Value| {
                let value = self.state.resolve(value);
                value.is(&Value::NIL) || (matches!(value.view(), View::Data(_, [_, ..])) && self.has_known_spine(value))
            };
            // An `if` takes nothing apart itself, but the function around it has, as in `member`.
            if let Some(RowPattern::Truth(_)) = site.rows[0].patterns.first() {
                return frame[..site.width()].iter().any(is_known);
            }
            let takes_known_apart = |row: &&Row| {
                let test = engine.arm_test(site, row, mode);
                test.patterns.iter().chain(&test.probes).any(|probe| match probe {
                    Probe::Ctor { at, .. } => {
                        at.frame_slot().and_then(|slot| frame.get(slot as usize)).is_some_and(is_known)
                    }
                    _ => false,
                })
            };
            // One arm among many proves little: an interpreter has one that looks into its environment.
            let rows = &site.rows[..site.rows.len().min(GOALS_IN_SIGHT)];
            2 * rows.iter().filter(takes_known_apart).count() >= rows.len()
        })
    }

    /// An arm that must not fit is seldom worth a fork, so it gets its turn only long after the other goals.
    fn oldest(&self) -> Option<GoalId> {
        const MISFIT_DELAY: u32 = 64;
        let agenda = &self.state.agenda;
        let claims = agenda.parked().filter_map(|goal| match (agenda[goal].readiness, agenda[goal].task) {
            (Readiness::Ready, _) => Some((agenda[goal].due, false, goal)),
            // The calls that parked in the same step go first, or each fork would double the paths that must make them.
            (Readiness::Fork(_), _) => Some((agenda[goal].due + 1, true, goal)),
            (Readiness::Last, Task::Misfit(..)) => Some((agenda[goal].due + 1 + MISFIT_DELAY, true, goal)),
            (Readiness::Wait, _) if self.has_domains() && !self.few_valued(goal).is_empty() => {
                Some((agenda[goal].due + 1, true, goal))
            }
            _ => None,
        });
        claims.min().map(|(.., goal)| goal)
    }

    /// The unknowns with few values that a goal waits on. Until they have theirs, its result can be forked for ever.
    fn few_valued(&self, goal: GoalId) -> Vec<Var> {
        const FEW: u64 = 4096;
        let mut unknowns = self.unknowns_to_unblock(goal);
        unknowns.retain(|&root| self.size(root).is_some_and(|size| size <= FEW));
        unknowns
    }

    fn most_promising(&self, engine: &Engine) -> Option<GoalId> {
        let arms = |goal: GoalId| match self.state.agenda[goal].readiness {
            Readiness::Fork(open) => open.count_ones().max(2),
            _ => u32::MAX,
        };
        (self.can_move().find(|&goal| self.inverts(engine, goal)))
            .or_else(|| {
                self.can_move()
                    .find(|&goal| self.wanted_of_match(engine, goal).is_some_and(|wanted| self.has_known_spine(wanted)))
            })
            .or_else(|| self.first_due())
            .or_else(|| self.can_move().min_by_key(|&goal| arms(goal)))
    }

    fn inverts(&self, engine: &Engine, goal: GoalId) -> bool {
        self.wanted_of_match(engine, goal)
            .is_some_and(|wanted| self.state.first_unknown(std::slice::from_ref(wanted)).is_none())
    }

    /// What is wanted of a parked `match` or `if`, unless that is a Boolean.
    fn wanted_of_match(&self, engine: &Engine, goal: GoalId) -> Option<&Value> {
        let Task::Choose(site, Mode::Term) = self.state.agenda[goal].task else { return None };
        let wanted = self.state.resolve(&self.state.agenda.args(goal)[engine.site(site).width()]);
        wanted.truth().is_none().then_some(wanted)
    }

    fn has_known_spine(&self, value: &Value) -> bool {
        let spine = std::iter::successors(Some(value), |cell| {
            cell.parts().last().filter(|_| !cell.is_ground()).map(|last| self.state.resolve(last))
        });
        reading(spine).all(|cell| cell.var().is_none())
    }

    /// Arms that must not fit come first, then the results of calls with `_`, and then `enumerate`.
    fn first_of_the_last(&self) -> Option<GoalId> {
        let agenda = &self.state.agenda;
        (agenda.parked().find(|&goal| matches!(agenda[goal].task, Task::Misfit(..))))
            .or_else(|| agenda.parked().find(|&goal| matches!(agenda[goal].task, Task::Sift(_))))
            .or_else(|| agenda.parked().find(|&goal| matches!(agenda[goal].task, Task::Enumerate(_))))
    }
}
