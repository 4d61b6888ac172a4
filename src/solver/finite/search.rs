//! Searches a model depth first, in pieces, so that its caller can pause it and tighten its bound.

use rustc_hash::FxHashMap;

use super::Var;
use super::domains::{Domains, ones};
use super::model::Model;
use super::race::{Order, Race};
use crate::solver::{Int, IntVar, Outcome, require};

/// The failures before the first restart. Each later run is half as long again.
const FIRST_RUN: u64 = 64;

/// `scale * var + offset`. With a scale of zero, `var` means nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Term {
    pub scale: i64,
    pub var: Var,
    pub offset: i64,
}

/// A variable to decide on.
pub(super) struct Candidate {
    pub var: Var,
    /// The value that is tried first is the one nearest to this.
    pub target: i64,
    /// The variables whose sizes stand for its own.
    pub sized_by: [Var; 2],
    /// What each bit of its domain adds to the key, if that is known. The cheapest is then tried first.
    pub prices: Vec<i64>,
}

impl Candidate {
    /// The value to try first, and how much more the next cheapest costs.
    fn first_value(&self, domains: &Domains) -> (i64, i64) {
        if self.prices.is_empty() {
            return (self.target, 0);
        }
        let (domain, mut least, mut second) = (&domains[self.var], (i64::MAX, 0), i64::MAX);
        for (price, bit) in ones(domain.bits).map(|bit| (self.prices[bit], bit)) {
            (second, least) = (second.min(price.max(least.0)), least.min((price, bit)));
        }
        (i64::from(domain.base) + least.1 as i64, second.saturating_sub(least.0))
    }
}

#[derive(Clone, Copy)]
enum Decision {
    Is(i64),
    AtMost(i64),
    Above(i64),
}

/// A decision whose opposite is yet to be tried.
struct Level {
    trail: usize,
    var: Var,
    decision: Decision,
    /// Where in `tiers` it was found.
    tier: usize,
    /// What the race's clock read when it was made.
    begun: u64,
}

pub enum Event {
    /// `value` can be read until the search goes on.
    Solution,
    Paused,
    Finished,
}

#[derive(Default)]
pub struct FiniteSearch {
    pub(super) model: Model,
    /// No variable of a tier is decided on before all of the earlier tiers are fixed.
    pub(super) tiers: Vec<Vec<Candidate>>,
    /// The variables of the later tiers need only one solution for each of these tiers'.
    pub(super) counted_tiers: usize,
    pub(super) terms: FxHashMap<IntVar, Term>,
    /// Whether it starts again now and then, near its last solution. That is only for a search for the best.
    pub(super) restarts: bool,
    pub(super) has_failed: bool,
    levels: Vec<Level>,
    tier: usize,
    /// The variable whose first value has just been ruled out.
    refuted: Option<Var>,
    bound: Option<(Vec<(Term, i64)>, bool)>,
    failures: u64,
    pub(super) race: Race,
    /// What the race's clock read when the bound last changed.
    improved: u64,
    last_restart: u64,
    /// Whether a run starts by asking for a key in the better half of its range. That stops once such a run is cut short.
    is_hopeful: bool,
    pub decisions: u64,
}

impl FiniteSearch {
    /// The work so far, in units of a few nanoseconds.
    pub fn work(&self) -> u64 {
        self.model.work
    }

    /// For a variable that is shown, or is in the key.
    pub fn value(&self, var: IntVar) -> i64 {
        let Term { scale, var, offset } = self.terms[&var];
        if scale == 0 { offset } else { scale * self.model.domains[var].low() + offset }
    }

    /// From now on the variables, taken in order, must be below these limits, or else equal to them if that is allowed.
    pub fn improve(&mut self, limits: &[(IntVar, Int)], may_equal: bool) {
        let beyond = |limit: &Int| if limit.is_negative() { i64::MIN / 2 } else { i64::MAX / 2 };
        let word = |limit: &Int| limit.to_i64().map_or(beyond(limit), |n| n.clamp(i64::MIN / 2, i64::MAX / 2));
        let bound = Some((limits.iter().map(|(var, limit)| (self.terms[var], word(limit))).collect(), may_equal));
        if std::mem::replace(&mut self.bound, bound) != self.bound {
            self.improved = self.race.clock(self.work());
        }
    }

    /// Goes on until `work` is `until`, at the latest.
    pub fn run(&mut self, until: u64) -> Event {
        loop {
            if std::mem::take(&mut self.has_failed) && !self.backtrack() {
                self.has_failed = true;
                return Event::Finished;
            }
            match self.meet_bound().and_then(|()| self.model.propagate(until)) {
                Ok(true) if self.bound.as_ref().is_some_and(|(limits, _)| limits.len() > 1) && self.is_behind() => {}
                Ok(true) if self.decide() => {}
                Ok(true) if self.race.is_on() => self.leave_solution(),
                Ok(true) => {
                    self.leave_solution();
                    return Event::Solution;
                }
                Ok(false) => return Event::Paused,
                Err(_) => (self.has_failed, self.failures) = (true, self.failures + 1),
            }
        }
    }

    /// Whether the bound has more to say, now that the first parts of the key are fixed.
    fn is_behind(&mut self) -> bool {
        let length = self.model.domains.mark();
        self.has_failed = self.meet_bound().is_err();
        self.has_failed || self.model.domains.trail.len() > length
    }

    fn meet_bound(&mut self) -> Outcome {
        let (Some((limits, may_equal)), domains) = (&self.bound, &mut self.model.domains) else { return Ok(()) };
        for (at, &(Term { scale, var, offset }, limit)) in limits.iter().enumerate() {
            let most = limit - offset - i64::from(at + 1 == limits.len() && !may_equal);
            if scale == 0 { require(most >= 0) } else { domains.bound_term(scale, var, most) }?;
            if limit - offset > if scale == 0 { 0 } else { domains.extent(scale, var).0 } {
                return Ok(());
            }
        }
        require(*may_equal)
    }

    fn leave_solution(&mut self) {
        while self.levels.pop_if(|level| level.tier >= self.counted_tiers).is_some() {}
        if self.restarts {
            let domains = &self.model.domains;
            self.tiers[0].iter_mut().for_each(|candidate| candidate.target = domains[candidate.var].low());
            self.restart();
            self.is_hopeful = true;
        }
        self.has_failed = true;
    }

    /// Leaves only a decision that says nothing, to go back to.
    fn restart(&mut self) {
        self.levels.truncate(1);
        self.levels.iter_mut().for_each(|first| first.decision = Decision::AtMost(i64::MIN));
        self.last_restart = self.failures;
    }

    fn backtrack(&mut self) -> bool {
        if self.restarts && self.failures >= self.last_restart + self.last_restart / 2 + FIRST_RUN {
            self.restart();
            self.is_hopeful = false;
        }
        let lost = self.race.lost(self.work());
        lost.into_iter().for_each(|depth| self.levels.truncate(depth + 1));
        let Some(Level { trail, var, decision, tier, begun }) = self.levels.pop() else { return false };
        self.model.undo(trail);
        // A subtree that was searched under a looser bound is no fair test.
        let begun = if lost.is_some() || self.restarts || begun < self.improved { u64::MAX } else { begun };
        if self.race.starts(self.levels.len(), begun, self.work(), self.failures) {
            self.tier = tier;
            self.make(var, decision);
            return true;
        }
        (self.tier, self.refuted, self.decisions) = (tier, Some(var), self.decisions + 1);
        let domains = &mut self.model.domains;
        let opposite = match decision {
            Decision::Is(value) => domains.remove(var, value),
            Decision::AtMost(value) => domains.at_least(var, value + 1),
            Decision::Above(value) => domains.at_most(var, value),
        };
        debug_assert!(opposite.is_ok(), "a decision leaves out some value");
        true
    }

    /// False if all is fixed.
    fn decide(&mut self) -> bool {
        let Some((var, decision)) =
            self.hope().or_else(|| self.choose().map(|(var, target)| (var, self.split(var, target))))
        else {
            return false;
        };
        self.make(var, decision);
        true
    }

    fn make(&mut self, var: Var, decision: Decision) {
        let (begun, domains) = (self.race.clock(self.work()), &mut self.model.domains);
        self.levels.push(Level { trail: domains.mark(), var, decision, tier: self.tier, begun });
        self.decisions += 1;
        let made = match decision {
            Decision::Is(value) => domains.fix(var, value),
            Decision::AtMost(value) => domains.at_most(var, value),
            Decision::Above(value) => domains.at_least(var, value + 1),
        };
        debug_assert!(made.is_ok(), "a decision leaves some value");
    }

    fn hope(&self) -> Option<(Var, Decision)> {
        let (limits, _) = self.bound.as_ref().filter(|_| self.is_hopeful && self.levels.is_empty())?;
        let Term { scale, var, .. } = limits.first().filter(|(term, _)| term.scale != 0)?.0;
        let domain = &self.model.domains[var];
        let middle = (domain.low() + domain.high()) >> 1;
        (!domain.is_fixed())
            .then_some((var, if scale > 0 { Decision::AtMost(middle) } else { Decision::Above(middle) }))
    }

    /// A wide domain is halved, once its first value has failed.
    fn split(&self, var: Var, target: i64) -> Decision {
        let (domain, value) = (&self.model.domains[var], self.model.domains[var].nearest(target));
        let (is_end, middle) = (value == domain.low() || value == domain.high(), (domain.low() + domain.high()) >> 1);
        match value {
            _ if domain.is_narrow() || (is_end && self.refuted != Some(var)) => Decision::Is(value),
            _ if value <= middle => Decision::AtMost(middle),
            _ => Decision::Above(middle),
        }
    }

    fn choose(&mut self) -> Option<(Var, i64)> {
        let (Model { domains, watchers, work, .. }, order) = (&mut self.model, self.race.order(self.failures));
        loop {
            let (tier, mut best) = (self.tiers.get(self.tier)?, None::<(u64, u64, &Candidate)>);
            *work += 8 + tier.len() as u64;
            for candidate in tier.iter().filter(|candidate| !domains[candidate.var].is_fixed()) {
                let size = match candidate.sized_by {
                    _ if order == Order::AsGiven => return Some((candidate.var, candidate.first_value(domains).0)),
                    [a, b] if a == b => 2 * domains[a].size(),
                    [a, b] => domains[a].size() + domains[b].size(),
                };
                let (size, weight) = match order {
                    Order::Weighted => (size, watchers[candidate.var as usize].weight.clamp(1, 1 << 30)),
                    Order::Regret if !candidate.prices.is_empty() => {
                        *work += size / 2;
                        (1, candidate.first_value(domains).1.clamp(0, 1 << 30) as u64 + 1)
                    }
                    _ => (size, 1),
                };
                if best.is_none_or(|(least, its_weight, _)| size * its_weight < least * weight) {
                    best = Some((size, weight, candidate));
                }
            }
            match best {
                Some((.., candidate)) => return Some((candidate.var, candidate.first_value(domains).0)),
                None => self.tier += 1,
            }
        }
    }
}
