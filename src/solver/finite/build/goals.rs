//! Makes a propagator of each goal: implications if it has two plain cases, a table if it has few solutions, and else its cases.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Builder, Role, SearchOptions, word};
use crate::solver::finite::cases::{self, Cases, Masks};
use crate::solver::finite::domains::{Domain, LARGEST, NARROW};
use crate::solver::finite::linear::Linear;
use crate::solver::finite::model::Propagator;
use crate::solver::finite::search::Candidate;
use crate::solver::finite::table::{Pairs, Table};
use crate::solver::finite::{Var, Ways};
use crate::solver::sum::{self, Sum, Test, View};
use crate::solver::{Int, IntVar};

/// An `||` on integers with more values than this is decided before them.
const MANY_VALUES: u64 = 24;

/// Cases are made a table if it has no more rows than this: for two variables, and for more.
const MOST_PAIRS: usize = 1024;
const MOST_ROWS: usize = 128;

impl Builder<'_> {
    pub(super) fn add_goals(&mut self, options: &SearchOptions<'_>) -> Option<()> {
        let solver = self.solver;
        for cell in
            options.goals.iter().flat_map(|goal| &goal.results).filter_map(|&result| solver.view_of(result).open_cell())
        {
            let var = self.var(cell)?;
            self.roles[var as usize].is_derived = true;
        }
        self.counts_cases = !options.wants_only_best;
        for linear in self.linears.iter().filter(|linear| linear.test == Test::Zero) {
            let mut open = linear.vars().filter(|&var| !self.roles[var as usize].is_settled());
            if let (Some(last), None) = (open.next(), open.next()) {
                self.roles[last as usize].follows = true;
            }
        }
        options.goals.iter().try_for_each(|goal| self.add_goal(goal))
    }

    fn add_goal(&mut self, goal: &Ways) -> Option<()> {
        let needs_table = goal.cases.len() > 2 || goal.cases.iter().any(|case| case.tests.is_none());
        match needs_table.then(|| self.rows(goal)).flatten() {
            _ if goal.cases.is_empty() => self.has_failed = true,
            Some((vars, rows)) => {
                vars.iter().for_each(|&var| self.roles[var as usize].counts = true);
                self.add_table(&vars, &rows.concat());
            }
            None => self.add_cases(goal)?,
        }
        Some(())
    }

    fn add_table(&mut self, vars: &[Var], rows: &[i64]) {
        vars.iter().for_each(|&var| self.roles[var as usize].is_needed = true);
        if let [x, y] = *vars {
            self.pairs.push(([x, y], rows.to_vec()));
        }
        let domains = &self.model.domains;
        self.model.add(match *vars {
            [x, y] if domains[x].is_narrow() && domains[y].is_narrow() => {
                Propagator::Pairs(Box::new(Pairs::new([x, y], rows, domains)))
            }
            _ => Propagator::Table(Box::new(Table::new(vars, rows, domains))),
        });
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
        let mut cases: Vec<Vec<Linear>> = cases.collect::<Option<_>>()?;
        cases.iter_mut().for_each(cases::drop_implied);
        let (role, link) = (Role { counts: goal.are_paths, ..Role::AUXILIARY }, self.take_wide_result(&mut cases));
        let vars = cases::vars_of(&cases);
        vars.iter().for_each(|&var| self.roles[var as usize].is_needed = true);
        let wide: SmallVec<[Var; 4]> =
            vars.iter().copied().filter(|&var| self.model.domains[var].size() > MANY_VALUES).collect();
        let sized_by = if let ([first, .., last], true) = (&wide[..], goal.are_paths && goal.results.is_empty()) {
            Some([*first, *last])
        } else {
            None
        };
        let masks = cases::masks(&cases, &mut self.model.domains);
        let is_free = sized_by.is_none() && link.is_none();
        if is_free
            && let Some(masks) = &masks
            && let Some((var, own)) = own_selector(masks)
        {
            self.roles[var as usize].counts |= role.counts;
            self.add_implications((var, own), masks);
            return Some(());
        } else if is_free && masks.is_none() && self.add_as_table(&cases, &vars, role) {
            return Some(());
        }
        let selector = self.new_var(Domain::between(0, cases.len() as i64 - 1), role);
        self.orderings.extend(sized_by.map(|sized_by| Candidate {
            var: selector,
            target: 0,
            sized_by,
            prices: Vec::new(),
        }));
        self.linears.extend(link.map(|(var, [first, second])| Linear {
            terms: [(1, var), (first - second, selector)].into_iter().collect(),
            constant: -first,
            test: Test::Zero,
        }));
        self.note_tasks(&cases);
        match masks {
            Some(masks) if cases.len() == 2 => self.add_implications((selector, [1, 2]), &masks),
            masks => self.model.add(Propagator::Cases(Box::new(Cases::new(selector, cases, masks)))),
        }
        Some(())
    }

    /// Takes out of two cases a wide variable to which each only gives a value, and returns it with those.
    fn take_wide_result(&self, cases: &mut [Vec<Linear>]) -> Option<(Var, [i64; 2])> {
        let [first, second] = cases else { return None };
        let value_in = |case: &[Linear], var: Var| {
            let is_its_value = |test: &&Linear| test.test == Test::Zero && test.terms[..] == [(1, var)];
            let is_alone = case.iter().filter(|test| test.scale_of(var).is_some()).all(|test| is_its_value(&test));
            let mut values = case.iter().filter(is_its_value).map(|test| -test.constant);
            values.next().filter(|&value| is_alone && values.all(|other| other == value))
        };
        let mut wide = first.iter().flat_map(Linear::vars).filter(|&var| !self.model.domains[var].is_narrow());
        let (var, values) = wide.find_map(|var| Some((var, [value_in(first, var)?, value_in(second, var)?])))?;
        (values[0] != values[1] && (values[0] - values[1]).abs() < LARGEST).then_some(())?;
        drop(wide);
        [first, second].into_iter().for_each(|case| case.retain(|test| test.scale_of(var).is_none()));
        Some((var, values))
    }

    /// For two cases, each of which is one bit of the selector.
    fn add_implications(&mut self, (selector, bits): (Var, [u128; 2]), masks: &Masks) {
        let mut outcome = self.model.domains.keep_bits(selector, bits[0] | bits[1]);
        for (var, masks) in masks.iter().filter(|(var, _)| *var != selector) {
            outcome = outcome.and(self.model.domains.keep_bits(*var, masks[0] | masks[1]));
            for (case, other) in [(0, 1), (1, 0)] {
                outcome = outcome.and(self.model.imply((*var, masks[case]), (selector, bits[other])));
                outcome = outcome.and(self.model.imply((selector, bits[case]), (*var, masks[other])));
            }
            [*var, selector].into_iter().for_each(|var| self.model.watchers[var as usize].weight += 1);
        }
        self.has_failed |= outcome.is_err();
    }

    /// False if the cases have too many solutions, or are as well served by their bounds.
    fn add_as_table(&mut self, cases: &[Vec<Linear>], vars: &[Var], role: Role) -> bool {
        let (domains, most) = (&mut self.model.domains, if vars.len() == 2 { MOST_PAIRS } else { MOST_ROWS });
        let sizes = || vars.iter().map(|&var| domains[var].size());
        let is_small = sizes().fold(1_u64, u64::saturating_mul)
            <= most as u64 * if vars.len() == 2 { 1 } else { sizes().max().unwrap_or(1) };
        if vars.len() < 2
            || cases::are_inequalities(cases)
            || !is_small
            || !vars.iter().all(|&var| domains[var].is_narrow())
        {
            return false;
        }
        let (mut rows, width) = (Vec::new(), vars.len() + 1);
        let fits = cases
            .iter()
            .zip(0..)
            .all(|(case, number)| cases::list_rows(case, vars, number, domains, (&mut rows, most * width)));
        self.model.work += 8 * rows.len() as u64;
        if !fits {
            return false;
        }
        let (plain, mut seen) = (|| rows.chunks(width).map(|row| &row[..vars.len()]), FxHashSet::default());
        // Solutions that differ in the case must be told apart, unless they differ in what counts already.
        let settled = |row: &[i64]| -> SmallVec<[i64; 4]> {
            row.iter()
                .zip(vars)
                .filter(|&(_, &var)| self.roles[var as usize].is_settled())
                .map(|(&cell, _)| cell)
                .collect()
        };
        let follows = role.counts && self.counts_cases && plain().all(|row| seen.insert(settled(row)));
        if !role.counts || !self.counts_cases || follows {
            vars.iter().for_each(|&var| self.roles[var as usize].follows |= follows);
            self.add_table(vars, &Vec::from_iter(plain().flatten().copied()));
        } else {
            let selector = self.new_var(Domain::between(0, cases.len() as i64 - 1), role);
            self.add_table(&[vars, &[selector]].concat(), &rows);
        }
        true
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
}

/// A variable that has a different single value in each of two cases, and so can stand for their selector.
fn own_selector(masks: &Masks) -> Option<(Var, [u128; 2])> {
    masks.iter().rev().find_map(|(var, masks)| match masks[..] {
        [a, b] if a != b && a.is_power_of_two() && b.is_power_of_two() => Some((*var, [a, b])),
        _ => None,
    })
}
