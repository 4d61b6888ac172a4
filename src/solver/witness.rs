//! Searches for one solution of all the constraints, a component at a time.
//!
//! Invariant: the public calls leave the solver as they found it.

use super::check::{BASE_EFFORT, Component};
use super::store::{Standing, Variable};
use super::sum::View;
use super::{Decision, Int, IntVar, Mark, Solver, Verdict};

/// The effort for trying the Omega test on small domains, before labelling them.
const SHORTCUT_EFFORT: u64 = 3000;
/// The effort for bringing a solution nearer zero: in all, and for one try.
const POLISH_EFFORT: u64 = 100_000;
const POLISH_TRY_EFFORT: u64 = 10_000;
/// Boxes are searched up to a width of two to this power.
const MOST_BOXES: u32 = 256;

impl Solver {
    /// Whether all the constraints have a solution. Given the effort, only unbounded products leave it `Unknown`.
    pub fn witness(&mut self, effort: u64) -> Verdict {
        self.attempt(|solver| solver.within(effort, Solver::solve_all))
    }

    /// A value for every variable, by tag. Each variable made by `new_var` in turn is brought as near zero as those
    /// before it allow, for as long as that is cheap.
    pub fn solution(&mut self, effort: u64) -> Result<Vec<(u32, Int)>, Verdict> {
        let count = self.variables.len();
        let inputs: Vec<IntVar> =
            (0..count as u32).filter(|&var| self.variables[var as usize].origin.is_none()).map(IntVar).collect();
        let values = self.attempt(|solver| {
            let mut best = solver.within(effort, |solver| solver.find_values(count))?;
            solver.within(POLISH_EFFORT, |solver| inputs.iter().all(|&var| solver.polish(var, &mut best)));
            Ok(best)
        })?;
        Ok(self.variables.iter().map(|variable| variable.tag).zip(values).collect())
    }

    fn find_values(&mut self, count: usize) -> Result<Vec<Int>, Verdict> {
        self.effort.spend(count / 2);
        self.attempt(|solver| match solver.solve_all() {
            Verdict::Satisfiable => {
                Ok((0..count as u32).map(|var| solver.sample_of(&solver.view_of(IntVar(var)))).collect())
            }
            verdict => Err(verdict),
        })
    }

    /// Fixes `var` as near zero as it will go. `best` stays a solution throughout. False if it is time to stop.
    fn polish(&mut self, var: IntVar, best: &mut Vec<Int>) -> bool {
        let mut split = self.step(var);
        while self.nearest_zero(&self.view_of(var)) != best[var.0 as usize] {
            if self.effort.is_exhausted() {
                return false;
            }
            let count = best.len();
            let found = self.attempt(|solver| {
                solver.decide(&split.first).map_err(|_| Verdict::Unsatisfiable)?;
                solver.within(POLISH_TRY_EFFORT, |solver| solver.find_values(count))
            });
            match found {
                Ok(nearer) => *best = nearer,
                Err(_) if self.decide(&split.second).is_ok() => {}
                Err(_) => return false,
            }
            split = self.split_toward(var, &best[var.0 as usize].abs());
        }
        self.decide(&self.step(var).first).is_ok()
    }

    /// Decides on values until the samples are a solution.
    fn solve_all(&mut self) -> Verdict {
        if let verdict @ (Verdict::Satisfiable | Verdict::Unsatisfiable) = self.check() {
            return verdict;
        }
        let unsolved: Vec<u32> = (0..self.cells.len() as u32).filter(|&cell| self.is_unsolved(cell)).collect();
        self.effort.spend(self.cells.len() / 16);
        let mut components = self.components(&unsolved);
        // One that may never end must not use up the effort that would refute another.
        components.sort_by_key(|component| component.cells.iter().any(|&cell| self.domain(cell).is_infinite()));
        let mut verdict = Verdict::Satisfiable;
        for component in &components {
            match self.solve_component(component) {
                Verdict::Satisfiable => {}
                Verdict::Unsatisfiable => return Verdict::Unsatisfiable,
                Verdict::Unknown => verdict = Verdict::Unknown,
            }
        }
        verdict
    }

    fn is_unsolved(&self, cell: u32) -> bool {
        self.domain(cell).is_open() && self.cell(cell).standing != Standing::Solved
    }

    fn solve_component(&mut self, component: &Component) -> Verdict {
        if self.cell(component.cells[0]).standing == Standing::Small
            && let Some(verdict) = self.try_settling(component, SHORTCUT_EFFORT)
        {
            return verdict;
        }
        let handle = |cell: u32| Variable { tag: 0, view: View::of(cell), origin: None, is_compound: false };
        let vars: Vec<IntVar> = component.cells.iter().map(|&cell| self.add_variable(handle(cell))).collect();
        self.progress.boxes = 0;
        let start = self.mark();
        // Deepening keeps one endless branch from hiding the small solutions of its siblings.
        for boxes in (1..).map(|round| round * round).take_while(|&boxes| boxes <= MOST_BOXES) {
            let verdict = self.search(&vars, boxes);
            if verdict == Verdict::Satisfiable {
                return verdict;
            }
            self.rollback(&start);
            if verdict == Verdict::Unsatisfiable || self.effort.is_exhausted() {
                return verdict;
            }
            // A hard linear system may yield to more effort than a check can spare.
            if !component.slots.iter().any(|&slot| self.is_nonlinear(slot))
                && let Some(verdict) = self.try_settling(component, BASE_EFFORT * u64::from(boxes * boxes))
            {
                return verdict;
            }
        }
        Verdict::Unknown
    }

    /// Decides a component without labelling, or else leaves it as it was.
    fn try_settling(&mut self, component: &Component, effort: u64) -> Option<Verdict> {
        let start = self.mark();
        match self.within(effort, |solver| solver.settle(component, effort)) {
            Err(_) => Some(Verdict::Unsatisfiable),
            Ok(()) if self.is_unsolved(component.cells[0]) => {
                self.rollback(&start);
                None
            }
            Ok(()) => Some(Verdict::Satisfiable),
        }
    }

    /// Searches depth first, leaving at most `boxes` boxes behind on any path.
    fn search(&mut self, vars: &[IntVar], boxes: u32) -> Verdict {
        let mut untried: Vec<(Mark, Decision)> = Vec::new();
        let mut otherwise = Verdict::Unsatisfiable;
        let mut is_consistent = true;
        loop {
            let decision = if is_consistent && self.check() != Verdict::Unsatisfiable {
                let candidates = self.worth_splitting(vars);
                if !candidates.is_empty() && self.effort.is_exhausted() {
                    return Verdict::Unknown;
                }
                let Some(split) = self.split(&candidates) else { return Verdict::Satisfiable };
                if split.second.leaves_box && self.progress.boxes >= boxes {
                    otherwise = Verdict::Unknown;
                } else {
                    untried.push((self.mark(), split.second));
                }
                split.first
            } else {
                let Some((mark, decision)) = untried.pop() else { return otherwise };
                self.rollback(&mark);
                decision
            };
            is_consistent = self.decide(&decision).is_ok();
        }
    }

    /// The unsolved variables; of those too wide to label, only the factors, since the rest is linear without them.
    fn worth_splitting(&mut self, vars: &[IntVar]) -> Vec<IntVar> {
        self.effort.spend(1 + vars.len() / 8);
        let unsolved: Vec<IntVar> = vars.iter().copied().filter(|&var| self.is_unsolved(self.cell_of(var))).collect();
        let is_factor = |&var: &IntVar| {
            let cell = self.cell_of(var);
            let mut factors = self.live_constraints(cell).flat_map(|slot| self.constraint(slot).factors());
            self.cell(cell).standing == Standing::Doubtful && factors.any(|factor| factor.open_cell() == Some(cell))
        };
        let factors: Vec<IntVar> = unsolved.iter().copied().filter(is_factor).collect();
        if factors.is_empty() { unsolved } else { factors }
    }
}
