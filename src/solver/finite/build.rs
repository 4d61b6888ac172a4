//! Makes a model of the solver's constraints and of some goals, and says in what order to decide on its variables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cases::Cases;
use super::cliques::cliques;
use super::cuts::cuts;
use super::distinct::Distinct;
use super::domains::{Domain, LARGEST, NARROW};
use super::flatten::flatten;
use super::linear::Linear;
use super::model::{Model, Propagator};
use super::schedule::Schedule;
use super::search::{Candidate, FiniteSearch, Term};
use super::table::Table;
use super::{Var, Ways};
use crate::solver::constraint::Constraint;
use crate::solver::domain::SMALL_DOMAIN;
use crate::solver::store::Given;
use crate::solver::sum::{self, Sum, Test, View};
use crate::solver::{Int, IntVar, Operand, Outcome, Relation, Solver};

/// An `||` on integers with more values than this is decided before them.
const MANY_VALUES: u64 = 24;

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
    has_failed: bool,
}

impl Solver {
    /// The logarithm of how many values the bounded variables have between them, but for those that follow from others.
    pub fn bits_of_choice(&mut self, asked: &[IntVar]) -> u32 {
        self.effort.spend(1 + (self.cells.len() + asked.len()) / 16);
        let inputs = self.cells.iter().filter(|cell| !cell.is_derived);
        let cells = inputs.chain(self.derived_inputs(asked).into_iter().map(|cell| self.cell(cell)));
        cells.filter_map(|cell| cell.domain.size()).map(|size| size.ilog2()).sum()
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
        let (model, vars, roles, linears, orderings, lengths, task_pairs) = Default::default();
        Builder { solver: self, model, vars, roles, linears, orderings, lengths, task_pairs, has_failed: false }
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
        options.goals.iter().try_for_each(|goal| self.add_goal(goal))?;
        self.model.watchers.resize_with(self.roles.len(), Default::default);
        self.add_cliques();
        let is_wide = |(var, role): (Var, &Role)| {
            let (domain, is_apart) = (&self.model.domains[var], !self.model.watchers[var as usize].apart.is_empty());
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
        (search.model, search.tiers, search.counted_tiers, search.terms) = (self.model, tiers, 3, terms);
        (search.restarts, search.has_failed) = (restarts, self.has_failed);
        Some(search)
    }

    /// Values go nearest zero first, but a term of the key goes to its best end, and the weightiest term first.
    fn candidates(&self, options: &SearchOptions<'_>, terms: &FxHashMap<IntVar, Term>) -> Vec<Candidate> {
        let candidate = |var: Var| Candidate { var, target: 0, sized_by: [var; 2] };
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
        let (view, needed) = (self.solver.resolve(view), Role { is_derived: true, is_needed: true, counts: false });
        let Term { scale, var, offset } = self.term(&view)?;
        if (scale, offset) == (1, 0) {
            self.roles[var as usize].is_needed = true;
            return Some(var);
        }
        let (low, high) = self.solver.view_bounds(&view);
        let own = self.new_var(Domain::between(word(&low?)?, word(&high?)?), needed);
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
            Constraint::Product(views) if views.iter().all(is_natural) => {
                let vars = [self.plain(&views[0])?, self.plain(&views[1])?, self.plain(&views[2])?];
                self.model.add(Propagator::Product(vars));
                Some(())
            }
            Constraint::Division(views) if views.iter().all(is_natural) => {
                let [a, b, q, r] = views.each_ref().map(|view| solver.resolve(view));
                let divisor = b.value().filter(|b| solver.view_bounds(&r).1.is_some_and(|most| most < **b))?;
                self.add_linear(&Sum::difference(&r, &a).plus_view(divisor, &q), Test::Zero)
            }
            _ => None,
        }
    }

    fn add_goal(&mut self, goal: &Ways) -> Option<()> {
        for cell in goal.results.iter().filter_map(|&result| self.solver.view_of(result).open_cell()) {
            let var = self.var(cell)?;
            self.roles[var as usize].is_derived = true;
        }
        let needs_table = goal.cases.len() > 2 || goal.cases.iter().any(|case| case.tests.is_none());
        match needs_table.then(|| self.rows(goal)).flatten() {
            _ if goal.cases.is_empty() => self.has_failed = true,
            Some((vars, rows)) => {
                for &var in &vars {
                    (self.roles[var as usize].is_needed, self.roles[var as usize].counts) = (true, true);
                }
                self.model.add(Propagator::Table(Box::new(Table::new(&vars, &rows))));
            }
            None => self.add_cases(goal)?,
        }
        Some(())
    }

    /// None unless each way gives the variables values, and no two the same.
    fn rows(&mut self, goal: &Ways) -> Option<(Vec<Var>, Vec<Vec<i64>>)> {
        let views: Vec<View> = goal.scope.iter().map(|&int| self.solver.view_of(int)).collect();
        let is_column = |&at: &usize| {
            views[at].open_cell().is_some_and(|cell| views[..at].iter().all(|other| other.open_cell() != Some(cell)))
        };
        let columns: Vec<usize> = (0..views.len()).filter(is_column).collect();
        let vars: Vec<Var> = columns.iter().map(|&at| self.var(views[at].cell)).collect::<Option<_>>()?;
        let mut rows = Vec::new();
        for values in goal.cases.iter().map(|case| case.values.as_ref()) {
            // The solver may have fixed or joined some of the variables since.
            let cell_of = |at: usize| views[at].open_cell().and_then(|_| views[at].preimage(&values?[at]));
            let fits =
                |at: usize| match columns.iter().find(|&&column| Some(views[column].cell) == views[at].open_cell()) {
                    Some(&column) => cell_of(at).is_some() && cell_of(at) == cell_of(column),
                    None => values.is_some_and(|values| values[at] == views[at].offset),
                };
            if (0..values?.len()).all(fits) {
                rows.push(columns.iter().map(|&at| word(&cell_of(at)?)).collect::<Option<Vec<i64>>>()?);
            }
        }
        (!vars.is_empty() && FxHashSet::from_iter(&rows).len() == rows.len()).then_some((vars, rows))
    }

    fn add_cases(&mut self, goal: &Ways) -> Option<()> {
        (goal.cases.len() as i64 <= NARROW).then_some(())?;
        let mut test = |sum::Linear { sum, test }: &sum::Linear| {
            let add =
                |total: Sum, (var, scale): &(u32, Int)| total.plus_view(scale, &self.solver.view_of(IntVar(*var)));
            self.linear(&sum.terms.iter().fold(Sum::constant(sum.constant.clone()), add), *test)
        };
        let cases = goal.cases.iter().map(|case| case.tests.as_ref()?.iter().map(&mut test).collect());
        let cases: Vec<Vec<Linear>> = cases.collect::<Option<_>>()?;
        let mut vars: Vec<Var> = cases.iter().flatten().flat_map(Linear::vars).collect();
        vars.iter().for_each(|&var| self.roles[var as usize].is_needed = true);
        let role = Role { counts: goal.are_paths, is_derived: true, is_needed: true };
        let selector = self.new_var(Domain::between(0, cases.len() as i64 - 1), role);
        vars.sort_unstable();
        vars.dedup();
        vars.retain(|&var| self.model.domains[var].size() > MANY_VALUES);
        if let ([first, .., last], true) = (&vars[..], goal.are_paths && goal.results.is_empty()) {
            self.orderings.push(Candidate { var: selector, target: 0, sized_by: [*first, *last] });
        }
        self.note_tasks(&cases);
        let cases = Cases::new(selector, cases, &mut self.model.domains);
        self.model.add(Propagator::Cases(Box::new(cases)));
        Some(())
    }

    /// Looks for `x + a <= y || y + b <= x`.
    fn note_tasks(&mut self, cases: &[Vec<Linear>]) {
        let precedence = |linear: &Linear| match (&linear.terms[..], linear.test, linear.constant) {
            (&[(1, x), (-1, y)] | &[(-1, y), (1, x)], Test::NotPositive, length @ 1..) => Some((length, x, y)),
            _ => None,
        };
        let [first, second] = cases else { return };
        let Some((a, x, y)) = first.iter().filter_map(precedence).max() else { return };
        if let Some((b, ..)) = second.iter().filter_map(precedence).filter(|other| (other.1, other.2) == (y, x)).max()
            && !self.lengths.contains_key(&(x, y))
        {
            self.lengths.extend([((x, y), a), ((y, x), b)]);
            self.task_pairs.push((x, y));
        }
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
