//! Picks the goal to fork next.

use super::{Choice, Fork, Machine, Move};
use crate::core::TypeId;
use crate::engine::code::Knowledge;
use crate::engine::state::{Filling, GoalId, Readiness, Task};
use crate::engine::value::Var;
use crate::engine::{Engine, Integers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// The program's order, of goals and of arms.
    AsWritten,
    /// The program's order of goals.
    Leftmost,
    /// The opposite order, which works back from the last goal's result.
    Rightmost,
    /// The program's order, since its author may have chosen it, but a blind goal yields to an informed one.
    BestKnown,
    /// Every goal gets its turn. The number is how many steps the path had when this policy took over.
    Fair(u32),
}

/// The search looks no further along the agenda than this for a better goal, so that a step takes bounded time.
const GOALS_IN_SIGHT: usize = 64;

/// A call that has had more turns than this is taken for a loop, even in a problem of integers.
const STATING_TURNS: u8 = 8;

impl Machine {
    #[inline]
    pub fn next_move(&mut self, engine: &Engine, policy: Policy, integers: Integers) -> Move {
        let goal = match (policy, self.state.agenda.held()) {
            _ if let Some((goal, _)) = self.later_cuts => Some(goal),
            (Policy::Fair(_), Some(held)) => return Move::Fork(Fork::of([Choice::Release(held)], false)),
            (_, Some(held)) => Some(held),
            (Policy::AsWritten, _) => self.leftmost(),
            (Policy::Fair(from), _) if let Some(turn) = self.fair_turn(from) => match turn % 2 {
                0 => self.oldest(),
                _ => self.due_work().or_else(|| self.narrowest(engine)),
            },
            (Policy::Leftmost, _) if !self.is_filling() => self.leftmost().map(|goal| self.instead_of_guessing(goal)),
            (Policy::Rightmost, _) if !self.is_filling() => self.rightmost().map(|goal| self.instead_of_guessing(goal)),
            _ => self.leftmost().map(|first| {
                let goal = self.best_known(engine, first);
                self.has_overtaken |= goal != first;
                self.has_had_several_goals |= self.state.agenda.parked_count() > 1;
                self.instead_of_guessing(goal)
            }),
        };
        match goal.or_else(|| self.first_of_the_last()) {
            Some(goal) if self.state.agenda[goal].readiness == Readiness::Wait => {
                let split = |machine: &Self| Some(machine.by_constructor(machine.to_be_enumerated(goal)?, false));
                self.give_value(&self.few_valued(goal)).or_else(|| split(self).map(|fork| fork.at_cost(true)))
            }
            // To guess at a value that nothing will give could go on for ever.
            Some(goal)
                if self.has_been_stuck
                    && self.knowledge(engine, goal) == Knowledge::Guess
                    && self.lacks_a_value_for_good() =>
            {
                None
            }
            Some(goal) => return self.move_for(engine, goal, policy),
            None => self.settle_ordering().or_else(|| self.label(integers)).or_else(|| self.last_count()),
        }
        .map_or(Move::Finish, Move::Fork)
    }

    fn leftmost(&self) -> Option<GoalId> {
        self.ready_work().or_else(|| self.can_move().next())
    }

    fn rightmost(&self) -> Option<GoalId> {
        let agenda = &self.state.agenda;
        self.ready_work()
            .or_else(|| agenda.parked_from_right().find(|&goal| matches!(agenda[goal].readiness, Readiness::Fork(_))))
    }

    /// The goal that comes first, unless it could go on for ever on what is still unknown and another is informed.
    fn best_known(&self, engine: &Engine, first: GoalId) -> GoalId {
        let agenda = &self.state.agenda;
        // The rest of a problem is stated before the first choice in it.
        let is_stating =
            || self.is_ready(first) && agenda[first].turns <= STATING_TURNS && self.state.solver.has_wide_choice();
        if agenda.parked_count() == 1 || !self.is_blind(engine, first) || is_stating() {
            return first;
        }
        // A recursive call that is written first leaves its goals on the right.
        let unseen = (agenda.parked_count() as usize).saturating_sub(GOALS_IN_SIGHT);
        let from_right = agenda.parked_from_right().take(unseen.min(GOALS_IN_SIGHT));
        let mut in_sight = self.can_move().take(GOALS_IN_SIGHT).chain(from_right);
        in_sight.find(|&goal| self.knowledge(engine, goal) == Knowledge::Informed).unwrap_or(first)
    }

    /// An informed goal if there is one, with as few ways as may be, since that leads to the smallest tree.
    fn narrowest(&self, engine: &Engine) -> Option<GoalId> {
        self.can_move().min_by_key(|&goal| match self.state.agenda[goal].readiness {
            Readiness::Fork(open) => (self.knowledge(engine, goal) != Knowledge::Informed, open.count_ones().max(2)),
            _ => (true, u32::MAX),
        })
    }

    /// How many steps have been taken under a fair policy. None if the main search's order must be kept.
    fn fair_turn(&self, from: u32) -> Option<u32> {
        self.state.agenda.depth.checked_sub(from).filter(|&turn| turn > 0 && !self.is_filling())
    }

    /// Whether `enumerate` is at work. It counts the constructors that it puts in, so the goals that it wakes must be
    /// taken in the same order at every size: that of the main search.
    fn is_filling(&self) -> bool {
        let agenda = &self.state.agenda;
        let fills = |goal| matches!(agenda[goal].task, Task::Enumerate(filling) if filling != Filling::AtLeast(0));
        self.state.has_types && agenda.parked().any(fills)
    }

    fn can_move(&self) -> impl Iterator<Item = GoalId> {
        let agenda = &self.state.agenda;
        agenda.parked().filter(|&goal| matches!(agenda[goal].readiness, Readiness::Fork(_) | Readiness::Ready))
    }

    /// Work that has one way to go is done before any choice, or each alternative would do it again. Code with unknowns
    /// takes turns. Known code and inner searches go one after another, since each keeps its values in memory.
    fn ready_work(&self) -> Option<GoalId> {
        let agenda = &self.state.agenda;
        let claim = |&goal: &GoalId| match agenda[goal].task {
            Task::Continue { known: false, .. } => (agenda[goal].turns, agenda[goal].due),
            _ => (0, 0),
        };
        let (count, is_ready) = (agenda.ready_count() as usize, |&goal: &GoalId| self.is_ready(goal));
        // Calls that park ever more calls would push the goals on their right out of sight.
        let from_right = agenda.parked_from_right().take(if count > GOALS_IN_SIGHT { GOALS_IN_SIGHT } else { 0 });
        agenda
            .parked()
            .filter(is_ready)
            .take(count.min(GOALS_IN_SIGHT))
            .chain(from_right.filter(is_ready))
            .min_by_key(claim)
    }

    fn due_work(&self) -> Option<GoalId> {
        let agenda = &self.state.agenda;
        (agenda.ready_count() > 0)
            .then(|| agenda.parked().find(|&goal| self.is_ready(goal) && agenda[goal].due <= agenda.depth))?
    }

    /// `first`, unless that would guess at the list that a waiting `grab` is to give. Then the `grab`, to give values to
    /// what it waits for if there are few or `enumerate` would, or else a goal that does not look at the list.
    fn instead_of_guessing(&self, first: GoalId) -> GoalId {
        let agenda = &self.state.agenda;
        if agenda[first].readiness == Readiness::Ready {
            return first;
        }
        let gives_a_list =
            |&goal: &GoalId| agenda[goal].readiness == Readiness::Wait && matches!(agenda[goal].task, Task::Grab(_));
        let instead = agenda.parked().take_while(|&goal| goal != first).filter(gives_a_list).find_map(|waiting| {
            let list = self.state.unknowns(&[self.result_of(waiting)]);
            let looks = |goal| {
                agenda
                    .args(goal)
                    .iter()
                    .any(|arg| self.state.resolve(arg).var().is_some_and(|root| list.contains(&root)))
            };
            let other = || self.can_move().take(GOALS_IN_SIGHT).find(|&goal| !looks(goal));
            let can_be_split = || !self.few_valued(waiting).is_empty() || self.to_be_enumerated(waiting).is_some();
            // A table leaves it undecided, since its caller may know more.
            let at_last = self.table_caller.is_in_table().then_some(waiting);
            looks(first).then(|| if can_be_split() { Some(waiting) } else { other().or(at_last) }).flatten()
        });
        instead.unwrap_or(first)
    }

    fn is_ready(&self, goal: GoalId) -> bool {
        self.state.agenda[goal].readiness == Readiness::Ready
    }

    /// An arm that must not fit, like a test that must be false, is seldom worth a fork, so it gets its turn only long after the other goals.
    fn oldest(&self) -> Option<GoalId> {
        const MISFIT_DELAY: u32 = 64;
        let agenda = &self.state.agenda;
        let claims = agenda.parked().filter_map(|goal| match (agenda[goal].readiness, agenda[goal].task) {
            (Readiness::Ready, _) => Some((agenda[goal].due, false, goal)),
            // The calls that parked in the same step go first, or each fork would double the paths that must make them.
            (Readiness::Fork(_), _) => Some((agenda[goal].due + 1, true, goal)),
            (Readiness::Last, Task::Misfit(..) | Task::Member | Task::Table(_)) => {
                Some((agenda[goal].due + 1 + MISFIT_DELAY, true, goal))
            }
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

    /// A typed unknown that a goal waits on, and that an `enumerate` is to fill in.
    fn to_be_enumerated(&self, goal: GoalId) -> Option<Var> {
        let (state, agenda) = (&self.state, &self.state.agenda);
        let fills = agenda.parked().filter(|&other| agenda[other].task == Task::Enumerate(Filling::AtLeast(0)));
        let filled = state.unknowns(&fills.map(|other| self.result_of(other)).collect::<Vec<_>>());
        let awaited = agenda.args(goal).split_last()?.1;
        state.find_unknown(awaited, |root| state.store.facts(root).ty != TypeId::ANY && filled.contains(&root))
    }

    /// Arms that must not fit and tests that must be false come first, then the results of calls with `_`, and then `enumerate`.
    fn first_of_the_last(&self) -> Option<GoalId> {
        let agenda = &self.state.agenda;
        let is_denial = |&goal: &GoalId| {
            agenda[goal].readiness == Readiness::Last
                && matches!(agenda[goal].task, Task::Misfit(..) | Task::Member | Task::Table(_) | Task::HasResult(_))
        };
        (agenda.parked().find(is_denial))
            .or_else(|| agenda.parked().find(|&goal| matches!(agenda[goal].task, Task::Sift(_))))
            .or_else(|| agenda.parked().find(|&goal| matches!(agenda[goal].task, Task::Enumerate(_))))
    }
}
