//! Makes a model of the solver's constraints and of some goals, and says in what order to decide on its variables.

mod goals;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cases::Cases;
use super::cliques::cliques;
use super::cuts::cuts;
use super::distinct::Distinct;
use super::domains::{Domain, LARGEST, NARROW};
use super::flatten::flatten;
use super::linear::Linear;
use super::model::{Model, Propagator};
use super::race::Race;
use super::schedule::Schedule;
use super::search::{Candidate, FiniteSearch, Term};
use super::{Var, Ways};
use crate::solver::constraint::Constraint;
use crate::solver::domain::SMALL_DOMAIN;
use crate::solver::store::{Cell, Given};
use crate::solver::sum::{self, Sum, Test, View};
use crate::solver::{Int, IntVar, Operand, Outcome, Relation, Solver};

/// The work that looking for cliques may take.
const CLIQUE_WORK: usize = 1 << 20;

/// What is wanted of a finite search.
pub struct SearchOptions<'a> {
    pub goals: &'a [Ways],
    pub shown: &'a [IntVar],
    /// The integers that the query is about, shown or not.
    pub asked: &'a [IntVar],
    /// The integers of the key, and whether only the best answer matters.
    pub key: &'a [IntVar],
    pub wants_only_best: bool,
}

#[derive(Clone, Copy, Default)]
struct Role {
    /// Whether solutions that differ in it are different answers.
    counts: bool,
    /// Whether it follows from others.
    is_derived: bool,
    /// Whether something other than a top-level sum needs it.
    is_needed: bool,
    /// Whether it is known to have one value for those of the variables that count.
    follows: bool,
}

impl Role {
    /// Of a variable that is made for the sake of a propagator.
    const AUXILIARY: Self = Self { counts: false, is_derived: true, is_needed: true, follows: false };

    fn is_settled(self) -> bool {
        self.counts || self.follows
    }
}

struct Builder<'a> {
    solver: &'a Solver,
    model: Model,
    vars: FxHashMap<u32, Var>,
    roles: Vec<Role>,
    linears: Vec<Linear>,
    /// The selectors of the `||`s on wide integers, and for each of those that keeps two tasks apart, their lengths.
    orderings: Vec<Candidate>,
    lengths: FxHashMap<(Var, Var), i64>,
    task_pairs: Vec<(Var, Var)>,
    /// The tables of two variables, with their rows.
    pairs: Vec<([Var; 2], Vec<i64>)>,
    has_failed: bool,
    /// Whether solutions that differ in the case of a goal are different answers.
    counts_cases: bool,
}

impl Solver {
    /// The logarithm of how many values the bounded variables have between them, but for those that follow from others.
    pub fn bits_of_choice(&mut self, asked: &[IntVar]) -> u32 {
        self.effort.spend(1 + (self.cells.len() + asked.len()) / 16);
        let inputs = self.cells.iter().filter(|cell| !cell.is_derived);
        let cells = inputs.chain(self.derived_inputs(asked).into_iter().map(|cell| self.cell(cell)));
        cells.filter_map(|cell| cell.domain.size()).map(|size| size.ilog2()).sum()
    }

    /// Whether several of its first variables have bounds and are open, as at the start of a puzzle.
    pub fn has_wide_choice(&self) -> bool {
        let is_choice = |cell: &&Cell| !cell.is_derived && cell.domain.is_open() && cell.domain.size().is_some();
        self.cells.iter().take(64).filter(is_choice).nth(5).is_some()
    }

    /// The cells that are results only because a narrow unknown of the query has been found equal to one.
    fn derived_inputs(&self, asked: &[IntVar]) -> FxHashSet<u32> {
        let is_narrow = |cell: u32| self.domain(cell).size().is_some_and(|size| size <= NARROW as u64);
        let own = asked.iter().filter(|int| self.variables[int.0 as usize].origin.is_none());
        let cells = own.filter_map(|&int| self.view_of(int).open_cell());
        cells.filter(|&cell| self.cell(cell).is_derived && is_narrow(cell)).collect()
    }

    /// None if the model would not fit in machine words, or the solver's own reasoning is the stronger.
    pub fn finite_search(&mut self, options: &SearchOptions<'_>) -> Option<FiniteSearch> {
        self.effort.spend(self.cells.len() + self.slots.len() + self.givens.len() / 2);
        self.find_signs().ok()?;
        let (model, vars, roles, linears, orderings, lengths, task_pairs, pairs) = Default::default();
        Builder {
            solver: self,
            model,
            vars,
            roles,
            linears,
            orderings,
            lengths,
            task_pairs,
            pairs,
            has_failed: false,
            counts_cases: true,
        }
        .build(options)
    }

    /// Bounds alone do not tell that `b - a` is positive where `a < b`, and it is then twice as wide as it need be.
    fn find_signs(&mut self) -> Outcome {
        for cell in 0..self.cells.len() as u32 {
            let (own, view) = (self.cell(cell), View::of(cell));
            let is_wide = own.domain.size().is_some_and(|size| (NARROW as u64..=2 * NARROW as u64).contains(&size));
            if !is_wide || !own.is_derived || own.apart.is_empty() {
                continue;
            }
            for side in [view.mapped(&Int::MINUS_ONE, &Int::ZERO), view] {
                let below = |solver: &mut Self| solver.at_most(&solver.resolve(&side), &Int::ZERO);
                if self.attempt(|solver| solver.propagating(below)).is_err() {
                    self.propagating(|solver| solver.at_least(&solver.resolve(&side), &Int::ONE))?;
                }
            }
        }
        Ok(())
    }
}

fn word(n: &Int) -> Option<i64> {
    n.to_i64().filter(|n| n.unsigned_abs() <= LARGEST as u64)
}

impl Builder<'_> {
    fn build(mut self, options: &SearchOptions<'_>) -> Option<FiniteSearch> {
        let (solver, mut terms) = (self.solver, FxHashMap::default());
        for &int in options.shown.iter().chain(options.key) {
            let term = *terms.entry(int).insert_entry(self.term(&solver.view_of(int))?).get();
            self.roles.get_mut(term.var as usize).filter(|_| term.scale != 0).into_iter().for_each(|role| {
                (role.is_needed, role.counts) = (true, true);
            });
        }
        for cell in solver.derived_inputs(options.asked) {
            let var = self.var(cell)?;
            self.roles[var as usize].is_derived = false;
        }
        // Ties go to the shown unknowns in their order, and then to the others in the order that they were made.
        for cell in (0..solver.cells.len() as u32).filter(|&cell| solver.domain(cell).is_open()) {
            solver.live_constraints(cell).next().map_or(Some(0), |_| self.var(cell))?;
        }
        solver.slots.iter().filter(|slot| slot.is_live).try_for_each(|slot| self.add_constraint(&slot.constraint))?;
        self.add_goals(options)?;
        self.model.watchers.resize_with(self.roles.len(), Default::default);
        self.add_cliques();
        let is_wide = |(var, role): (Var, &Role)| {
            let (domain, is_apart) = (&self.model.domains[var], self.model.watchers[var as usize].is_kept_apart());
            !role.is_derived && (domain.size() > SMALL_DOMAIN || (is_apart && !domain.is_narrow()))
        };
        if options.goals.is_empty() && !self.has_failed && (0..).zip(&self.roles).any(is_wide) {
            return None;
        }
        let is_spare = |var: Var| self.roles[var as usize].is_derived && !self.roles[var as usize].is_needed;
        let gone = FxHashSet::from_iter(flatten(&mut self.linears, &self.model.domains, is_spare));
        let mut candidates = self.candidates(options, &terms);
        candidates.retain(|candidate| !gone.contains(&candidate.var));
        if let Some(key) = options.key.iter().map(|int| terms[int]).find(|term| term.scale != 0) {
            self.linears.extend(cuts(&self.linears, key, &self.model.domains));
        }
        let mut tiers: Vec<Vec<Candidate>> = (0..5).map(|_| Vec::new()).collect();
        let ordered = FxHashSet::from_iter(self.orderings.iter().map(|candidate| candidate.var));
        for candidate in candidates.into_iter().filter(|candidate| !ordered.contains(&candidate.var)) {
            let role = self.roles[candidate.var as usize];
            tiers[if role.counts || options.wants_only_best { 1 } else { 3 } + usize::from(role.is_derived)]
                .push(candidate);
        }
        let restarts = options.wants_only_best && !self.orderings.is_empty();
        tiers[0] = self.orderings;
        self.linears.into_iter().for_each(|linear| self.model.add(Propagator::Linear(linear)));
        let mut search = FiniteSearch::default();
        if 2 * tiers[1].iter().filter(|candidate| !candidate.prices.is_empty()).count() > tiers[1].len() {
            search.race = Race::with_prices();
        }
        (search.model, search.tiers, search.counted_tiers, search.terms) = (self.model, tiers, 3, terms);
        (search.restarts, search.has_failed) = (restarts, self.has_failed);
        Some(search)
    }

    /// Values go nearest zero first, but a term of the key goes to its best end, and the weightiest term first. A
    /// variable from which a table gives such a term has prices.
    fn candidates(&self, options: &SearchOptions<'_>, terms: &FxHashMap<IntVar, Term>) -> Vec<Candidate> {
        let candidate = |var: Var| Candidate { var, target: 0, sized_by: [var; 2], prices: Vec::new() };
        let mut all: Vec<Candidate> = (0..self.roles.len() as Var).map(candidate).collect();
        for Term { scale, var, offset } in
            options.shown.iter().rev().map(|int| terms[int]).filter(|term| term.scale != 0)
        {
            all[var as usize].target = -offset / scale;
        }
        let Some(key) = options.key.iter().map(|int| terms[int]).find(|term| term.scale != 0) else { return all };
        let mut shares = FxHashMap::from_iter([(key.var, key.scale.signum())]);
        let sums = self.linears.iter().filter(|linear| linear.test == Test::Zero);
        if let Some((sum, own)) =
            sums.filter_map(|sum| Some((sum, sum.scale_of(key.var)?))).max_by_key(|(sum, _)| sum.terms.len())
        {
            let others = sum.terms.iter().filter(|term| term.1 != key.var);
            shares.extend(others.map(|&(scale, var)| (var, -scale * own.signum() * key.scale.signum())));
        }
        shares.iter().for_each(|(&var, share)| all[var as usize].target = -share.signum() * LARGEST);
        for (vars, rows) in &self.pairs {
            for (input, term) in [(0, 1), (1, 0)] {
                let (domain, prices) = (&self.model.domains[vars[input]], &mut all[vars[input] as usize].prices);
                let Some(share) =
                    shares.get(&vars[term]).filter(|_| domain.is_narrow() && !shares.contains_key(&vars[input]))
                else {
                    continue;
                };
                prices.resize(NARROW as usize, 0);
                let mut least = FxHashMap::default();
                for row in rows.chunks(2).filter(|row| domain.contains(row[input])) {
                    let price = least.entry(row[input]).or_insert(i64::MAX);
                    *price = (share * row[term]).min(*price);
                }
                least.into_iter().for_each(|(value, price)| prices[(value - i64::from(domain.base)) as usize] += price);
            }
        }
        all.sort_by_key(
            |each| if each.var == key.var { 1 } else { shares.get(&each.var).map_or(0, |share| -share.abs()) },
        );
        all
    }

    fn new_var(&mut self, domain: Domain, role: Role) -> Var {
        self.roles.push(role);
        self.model.domains.add(domain)
    }

    /// For an open cell.
    fn var(&mut self, cell: u32) -> Option<Var> {
        if let Some(&var) = self.vars.get(&cell) {
            return Some(var);
        }
        let own = self.solver.cell(cell);
        let domain = Domain::between(word(&own.domain.low()?)?, word(&own.domain.high()?)?);
        let var = self.new_var(domain, Role { is_derived: own.is_derived, ..Role::default() });
        let has_holes = own.domain.size()? < domain.size();
        for (first, last) in if has_holes { own.domain.holes() } else { Vec::new() } {
            let (first, last) = (word(&first)?, word(&last)?);
            (last - first < NARROW).then_some(())?;
            for hole in first..=last {
                match domain.is_narrow() {
                    true => self.model.domains.now[var as usize].bits &= !domain.bit(hole),
                    false => self.linears.push(Linear {
                        terms: [(1, var)].into_iter().collect(),
                        constant: -hole,
                        test: Test::NonZero,
                    }),
                }
            }
        }
        self.vars.insert(cell, var);
        Some(var)
    }

    fn term(&mut self, view: &View) -> Option<Term> {
        let var = view.open_cell().map_or(Some(0), |cell| self.var(cell))?;
        Some(Term { scale: word(&view.scale)?, var, offset: word(&view.offset)? })
    }

    /// A variable that is equal to a view.
    fn plain(&mut self, view: &View) -> Option<Var> {
        let view = self.solver.resolve(view);
        let Term { scale, var, offset } = self.term(&view)?;
        if (scale, offset) == (1, 0) {
            self.roles[var as usize].is_needed = true;
            return Some(var);
        }
        let (low, high) = self.solver.view_bounds(&view);
        let own = self.new_var(Domain::between(word(&low?)?, word(&high?)?), Role::AUXILIARY);
        let terms = [(-1, own), (scale, var)].into_iter().filter(|term| term.0 != 0).collect();
        self.linears.push(Linear { terms, constant: offset, test: Test::Zero });
        Some(own)
    }

    /// For a sum of open cells.
    fn linear(&mut self, sum: &Sum, test: Test) -> Option<Linear> {
        let terms =
            sum.terms.iter().map(|(cell, scale)| Some((word(scale)?, self.var(*cell)?))).collect::<Option<_>>()?;
        let mut linear = Linear { terms, constant: word(&sum.constant)?, test };
        if test != Test::NotPositive && linear.terms.first().is_some_and(|term| term.0 < 0) {
            linear.terms.iter_mut().for_each(|term| term.0 = -term.0);
            linear.constant = -linear.constant;
        }
        (linear.terms.iter().map(|term| term.0.abs()).sum::<i64>() <= LARGEST).then_some(linear)
    }

    fn add_linear(&mut self, sum: &Sum, test: Test) -> Option<()> {
        let linear = self.linear(&self.solver.resolve_sum(sum), test)?;
        match (&linear.terms[..], test) {
            (&[(1, x), (-1, y)], Test::NonZero) => {
                [x, y].into_iter().for_each(|var| self.roles[var as usize].is_needed = true);
                self.model.keep_apart(x, y, linear.constant as i32);
            }
            (&[(scale, var)], Test::NonZero) if !self.model.domains[var].contains(-linear.constant / scale) => {}
            ([], _) => self.has_failed |= !test.accepts(&Int::Small(linear.constant)),
            _ => self.linears.push(linear),
        }
        Some(())
    }

    fn add_constraint(&mut self, constraint: &Constraint) -> Option<()> {
        let solver = self.solver;
        let is_natural =
            |view: &View| solver.view_bounds(&solver.resolve(view)).0.is_some_and(|low| !low.is_negative());
        match constraint {
            Constraint::Linear(sum::Linear { sum, test }) => self.add_linear(sum, *test),
            Constraint::Product(views) => {
                let vars = [self.plain(&views[0])?, self.plain(&views[1])?, self.plain(&views[2])?];
                self.model.add(Propagator::Product(vars));
                Some(())
            }
            Constraint::Division(views) => {
                let [a, b, q, r] = views.each_ref().map(|view| solver.resolve(view));
                let is_plain =
                    |b: &&Int| views.iter().all(is_natural) && solver.view_bounds(&r).1.is_some_and(|most| most < **b);
                match b.value().filter(is_plain) {
                    Some(divisor) => self.add_linear(&Sum::difference(&r, &a).plus_view(divisor, &q), Test::Zero),
                    None => {
                        let vars = [self.plain(&a)?, self.plain(&b)?, self.plain(&q)?, self.plain(&r)?];
                        self.add_division(vars);
                        Some(())
                    }
                }
            }
            _ => None,
        }
    }

    /// `a / b == q` and `a % b == r`. The remainder has the sign of `a`, and is nearer to zero than `b`.
    fn add_division(&mut self, [a, b, q, r]: [Var; 4]) {
        let own = self.model.domains[a];
        let whole = self.new_var(Domain::between(own.low().min(0), own.high().max(0)), Role::AUXILIARY);
        let case = |(of_a, of_b): (i64, i64)| {
            let tests = [
                (&[(-of_a, a)][..], i64::from(of_a < 0)),
                (&[(-of_b, b)], 1),
                (&[(-of_a, r)], 0),
                (&[(of_a, r), (-of_b, b)], 1),
            ];
            Vec::from(tests.map(|(terms, constant)| Linear::merged(terms.iter().copied(), constant, Test::NotPositive)))
        };
        let (cases, selector) = (
            Vec::from([(1, 1), (1, -1), (-1, 1), (-1, -1)].map(case)),
            self.new_var(Domain::between(0, 3), Role::AUXILIARY),
        );
        self.linears.push(Linear::merged([(1, a), (-1, whole), (-1, r)], 0, Test::Zero));
        self.model.add(Propagator::Product([b, q, whole]));
        self.model.add(Propagator::Cases(Box::new(Cases::new(selector, cases, None))));
    }

    fn add_cliques(&mut self) {
        let (all_tasks, work) = cliques(&self.task_pairs, |_, _| false, CLIQUE_WORK);
        for tasks in all_tasks {
            let length =
                |x: Var| tasks.iter().filter_map(|&y| self.lengths.get(&(x, y))).min().map_or(0, |least| *least);
            self.model
                .add(Propagator::Schedule(Box::new(Schedule::new(tasks.iter().map(|&x| (x, length(x))).collect()))));
        }
        let member = |operand: &Operand| {
            let view = self.solver.operand(operand);
            Some((*self.vars.get(&view.open_cell()?)?, word(&view.offset).filter(|_| view.scale == Int::ONE)?))
        };
        let link = |given: &Given| match given {
            Given::Posted(Relation::NotEqual, a, b) => member(a).zip(member(b)),
            _ => None,
        };
        let (links, domains) = (Vec::from_iter(self.solver.givens.iter().filter_map(link)), &self.model.domains);
        let is_below = |(x, a): (Var, i64), (y, b): (Var, i64)| domains[x].high() + a < domains[y].low() + b;
        let (sets, more_work) = cliques(&links, |a, b| a.0 == b.0 || is_below(a, b) || is_below(b, a), CLIQUE_WORK);
        self.model.work += 4 * (work + more_work) as u64;
        for members in sets {
            let domains = &self.model.domains;
            let ends =
                members.iter().flat_map(|&(var, offset)| [domains[var].low() + offset, domains[var].high() + offset]);
            let span = ends.clone().max().zip(ends.min()).map_or(0, |(high, low)| high - low + 1);
            self.has_failed |= span < members.len() as i64;
            members.iter().for_each(|&(var, _)| self.roles[var as usize].is_needed = true);
            // A few members with values to spare seldom run out of them before their disequalities fail.
            if let Some(distinct) = Distinct::new(&members, domains).filter(|_| members.len() > 3 || span == 3) {
                self.model.add(Propagator::Distinct(Box::new(distinct)));
            }
        }
    }
}
