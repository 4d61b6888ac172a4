//! Gives values to integers and to typed unknowns, once the structure of an answer is settled.

use rustc_hash::FxHashSet;

use super::{Choice, Fork, Machine};
use crate::core::{TypeId, Variant};
use crate::engine::Integers;
use crate::engine::state::{Comparison, GoalId, Task};
use crate::engine::value::{Value, Var};
use crate::work::Work;

/// To look for the unknown with the fewest values before each choice is quadratic. So more finite ones than this are put
/// in order once, and again only after backtracking.
const MANY_UNKNOWNS: usize = 512;

/// A table lists the values of bounded integers if they make no more results than this. Their constraints could grow for
/// ever round a cycle, and would hide repeats.
const FEW_RESULTS: u64 = 1 << 16;

impl Machine {
    /// Whether any unknown can need a value.
    pub(super) fn has_domains(&self) -> bool {
        self.state.has_types || !self.state.solver.is_empty()
    }

    /// The fork that gives the next unknown a value, if one needs it.
    pub(super) fn label(&mut self, integers: Integers) -> Option<Fork> {
        if !self.has_domains() {
            return None;
        } else if let Some(fork) = (self.state.agenda.parked_count() == 0).then(|| self.split_key()).flatten() {
            return Some(fork);
        }
        while let Some(&next) = self.label_queue.last() {
            match self.state.unknowns(&[Value::unknown(next)]).first().and_then(|&root| self.give_value(&[root])) {
                None => self.label_queue.pop(),
                fork => return fork,
            };
        }
        let state = &self.state;
        let shown = self.shown_unknowns();
        let counts = || shown.iter().filter_map(|&root| self.size(root)).fold(1, u64::saturating_mul);
        let are_few = self.table_caller.is_in_table() && counts() <= FEW_RESULTS;
        let is_labelled = |&root: &Var| match integers {
            _ if are_few => self.size(root).is_some(),
            Integers::All => self.has_values(root),
            Integers::Symbolic => state.typed_size(root).is_some(),
            Integers::Witness => false,
        };
        let mut unknowns: Vec<Var> = shown.iter().copied().filter(is_labelled).collect();
        unknowns.extend(state.agenda.parked().flat_map(|goal| self.unknowns_to_unblock(goal)));
        if let Some(typed) = state.agenda.constraints().find_map(|goal| self.unknown_to_split(goal, &shown)) {
            return Some(self.by_constructor(typed, false).at_cost(true));
        }
        if unknowns.len() > MANY_UNKNOWNS
            && state.agenda.parked_count() == 0
            && unknowns.iter().all(|&root| self.size(root).is_some())
        {
            unknowns.sort_by_cached_key(|&root| (state.typed_size(root).is_none(), self.size(root)));
            self.label_queue = unknowns.iter().rev().copied().collect();
            return self.give_value(&unknowns);
        }
        // A witness for a hidden unknown would put its own value into what the answer requires of the shown ones.
        if unknowns.is_empty() && integers != Integers::Witness {
            let shown = FxHashSet::from_iter(shown);
            let linked =
                self.tight_constraints(&shown).filter(|mentioned| mentioned.iter().any(|root| shown.contains(root)));
            unknowns.extend(linked.flatten().filter(is_labelled));
        }
        self.give_value(&unknowns)
    }

    /// The fork that gives a value to one of a goal's bounded integers, if they have no more than so many between them.
    pub fn give_few_values(&mut self, goal: GoalId, most: u64) -> Option<Fork> {
        let mut unknowns = self.unknowns_to_unblock(goal);
        unknowns.retain(|&root| self.state.is_touched(root) && self.size(root).is_some());
        let values = unknowns.iter().filter_map(|&root| self.size(root)).fold(1, u64::saturating_mul);
        self.give_value(if values <= most { &unknowns } else { &[] })
    }

    pub(super) fn shown_unknowns(&self) -> Vec<Var> {
        self.state.unknowns(&self.outputs)
    }

    /// Whether an unknown is one that is given concrete values.
    pub(super) fn has_values(&self, root: Var) -> bool {
        self.state.is_touched(root) || self.state.typed_size(root).is_some()
    }

    /// How many values an unknown can take, if that is finite.
    pub(super) fn size(&self, root: Var) -> Option<u64> {
        self.state.int_var(root).map_or_else(|| self.state.typed_size(root), |int| self.state.solver.size(int))
    }

    pub(super) fn unknowns_to_unblock(&self, goal: GoalId) -> Vec<Var> {
        let args = self.state.agenda.args(goal);
        let mut unknowns = self.state.unknowns(&args[..args.len().saturating_sub(1)]);
        // Endlessly many values are worth trying only if the goal is then sure to go on.
        if !unknowns.iter().all(|&root| self.has_values(root)) {
            unknowns.retain(|&root| self.size(root).is_some());
        }
        unknowns
    }

    /// A constraint with a wildcard, or an `absent`, can rule out all the values of an endless type. So the unknown
    /// is split by its constructors until the constraint is settled or plain.
    pub(super) fn unknown_to_split(&self, goal: GoalId, shown: &[Var]) -> Option<Var> {
        let (state, args) = (&self.state, self.state.agenda.args(goal));
        let is_typed = |root: &Var| state.store.facts(*root).ty != TypeId::ANY;
        if state.agenda[goal].task == Task::KeepOut {
            // A plain unknown in what is absent can be chosen to be in no value. If it is shown, the answer must say so.
            let whole = state.resolve(&args[1]).var().filter(is_typed)?;
            let is_met = |root: Var| !is_typed(&root) && (shown.contains(&whole) || !shown.contains(&root));
            return state
                .find_unknown(&args[..1], |root| is_met(root) && self.size(root).is_none())
                .is_none()
                .then_some(whole);
        }
        let wild = args.iter().any(Value::holds_wildcard).then(|| state.compare(&args[0], &args[1], usize::MAX));
        let Some(Comparison::Unsure(doubts)) = wild else { return None };
        doubts.iter().filter(|(_, other)| other.holds_wildcard()).map(|(root, _)| *root).find(is_typed)
    }

    /// The unknowns of each constraint, but for those constraints that a hidden unknown can always be chosen to meet.
    pub(super) fn tight_constraints<'a>(&'a self, shown: &'a FxHashSet<Var>) -> impl Iterator<Item = Vec<Var>> {
        let state = &self.state;
        let constraints: Vec<GoalId> = state.agenda.constraints().collect();
        Work::Recording(4 * constraints.len()).charge();
        // A disequality rules out one value of an unknown, and an `absent` any number of them.
        let ruled_out = if constraints.iter().any(|&goal| state.agenda[goal].task == Task::KeepOut) {
            u64::MAX
        } else {
            constraints.len() as u64
        };
        let is_loose = move |&root: &Var| {
            let is_alone = state.int_var(root).is_none_or(|int| state.solver.is_alone(int));
            !shown.contains(&root) && is_alone && self.size(root).is_none_or(|size| size > ruled_out)
        };
        constraints
            .into_iter()
            .map(|goal| state.unknowns_in_doubt(goal))
            .filter(move |mentioned| !mentioned.iter().any(is_loose))
    }

    /// Forks on the one of `unknowns` that has the fewest values, typed ones first.
    pub(super) fn give_value(&mut self, unknowns: &[Var]) -> Option<Fork> {
        // A waiting goal may run for ever once it wakes.
        let nothing_waits = self.state.agenda.parked().next().is_none();
        let typed = unknowns.iter().filter_map(|&root| Some((self.state.typed_size(root)?, root)));
        if let Some((_, root)) = typed.min_by_key(|(size, _)| *size) {
            return Some(
                self.by_constructor(root, nothing_waits && unknowns.iter().all(|&root| self.size(root).is_some())),
            );
        }
        let ints: Vec<_> = unknowns.iter().filter_map(|&root| self.state.int_var(root)).collect();
        let split = self.state.solver.split(&ints)?;
        let is_endless = split.is_endless();
        if is_endless && self.state.cannot_differ() {
            return Some(Fork::of([], false));
        }
        let choices = [split.first, split.second].map(|decision| Choice::Integer(Box::new(decision)));
        Some(Fork::of(choices, nothing_waits && split.finite).at_cost(is_endless))
    }

    pub(super) fn by_constructor(&self, unknown: Var, in_order: bool) -> Fork {
        let choice = |variant: Variant| Choice::Head {
            asked_by: None,
            unknown,
            head: Value::atom(variant.ctor),
            arity: Some(variant.fields.len() as u32),
        };
        Fork::of(self.state.variants_left(unknown).into_iter().map(choice), in_order)
    }
}
