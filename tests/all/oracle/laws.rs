//! Runs one program through the library in several ways, and holds each run to the guarantees.
//!
//! Every run is compared with the same table of the evaluator's verdicts, so the runs also agree with each other.

use std::time::Duration;

use relish::{Answer, Integers, Limit, MemoryLimit, Session, Settings, Source, StopReason, Strategy};

use super::answer::Described;
use super::choices::Random;
use super::evaluate::{can_be_true, values};
use super::print::joined;
use super::tree::{Env, Expr, Program, Value, product};

const MOST_ROWS: usize = 48;
/// For a search that may be endless.
const MOST_ANSWERS: usize = 16;
const FEW_STEPS: u64 = 1_000;
/// For a search that must end.
const MANY_STEPS: u64 = 4_000_000;
/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);
/// Enough calls for a search to be shared among threads.
const BUSY_CALLS: usize = 400_000;

pub struct Broken {
    pub law: &'static str,
    pub details: String,
}

/// What the runs came to, to show that the laws were not met for want of anything to check.
#[derive(Debug, Default)]
pub struct Tally {
    pub runs: u64,
    pub exhausted: u64,
    pub undecided: u64,
    pub answers: u64,
    pub constrained_answers: u64,
    pub solutions: u64,
    pub non_solutions: u64,
}

/// One way to ask the question of a program.
#[derive(Clone, Default)]
struct Variation {
    order: Vec<usize>,
    settings: Settings,
    /// Whether the result is that of a `where`, rather than one more unknown.
    as_result: bool,
    beside_a_loop: bool,
    /// Whether each `letrec` is tabled.
    is_tabled: bool,
    /// The length of a loop that each answer must wait for.
    delay: Option<usize>,
    /// Whether it follows a long plain search, so that the backtracker gets to it first.
    after_a_search: bool,
}

struct Run {
    answers: Vec<Answer>,
    /// None if there were more answers than are looked at.
    ended: Option<StopReason>,
}

pub struct Examiner<'a> {
    session: &'a mut Session,
    program: &'a Program,
    tally: &'a mut Tally,
    random: Random,
    functions: Env,
    /// Values for the unknowns and the result, and whether they are a solution.
    table: Vec<(Vec<Value>, bool)>,
    /// The program is bounded, and the evaluator could tell at each of its rows.
    must_end: bool,
    /// The source of the run in progress, for a report.
    asked: &'a mut String,
}

pub fn examine(
    session: &mut Session,
    program: &Program,
    seed: u64,
    tally: &mut Tally,
    asked: &mut String,
) -> Result<(), Broken> {
    let functions = program.functions.iter().fold(Env::Empty, |env, group| Env::Functions(group.clone(), env.into()));
    let (random, table, must_end) = (Random(seed), Vec::new(), program.is_bounded);
    let mut examiner = Examiner { session, program, tally, random, functions, table, must_end, asked };
    examiner.fill_table();
    examiner.all_laws()
}

fn tabled(source: &str) -> String {
    source.replace("letrec ", "tabled letrec ")
}

fn require(holds: bool, law: &'static str, details: impl FnOnce() -> String) -> Result<(), Broken> {
    if holds { Ok(()) } else { Err(Broken { law, details: details() }) }
}

impl Examiner<'_> {
    /// The results of the program where its unknowns have these values. Without a result expression that is `()`.
    fn results(&self, inputs: &[Value]) -> Option<Vec<Value>> {
        let unknowns = self.program.unknowns.iter().zip(inputs);
        let env = self.functions.with_all(unknowns.clone().map(|(unknown, value)| (unknown.name, value.clone())));
        let has_types = unknowns.clone().all(|(unknown, value)| unknown.declared.iter().all(|ty| ty.holds(value)));
        let holds = |so_far, goal| Some(so_far && can_be_true(goal, &env)?);
        match (self.program.conjuncts.iter().try_fold(has_types, holds)?, &self.program.result) {
            (false, _) => Some(Vec::new()),
            (true, Some(result)) => values(result, &env),
            (true, None) => Some(vec![Value::data("", [])]),
        }
    }

    fn fill_table(&mut self) {
        let columns: Vec<_> = self.program.unknowns.iter().map(|unknown| unknown.samples.clone()).collect();
        let count = columns.iter().map(Vec::len).product::<usize>();
        self.must_end &= count <= 3 * MOST_ROWS;
        let rows = match self.must_end || count <= MOST_ROWS {
            true => product(&columns),
            false => (0..MOST_ROWS).map(|_| columns.iter().map(|column| self.random.pick(column)).collect()).collect(),
        };
        for inputs in rows {
            let row = |result: Value| [&inputs[..], &[result]].concat();
            match self.results(&inputs) {
                None => self.must_end = false,
                Some(results) if results.is_empty() => self.table.push((row(Value::data("", [])), false)),
                Some(results) => self.table.extend(results.into_iter().map(|result| (row(result), true))),
            }
        }
        let solutions = self.table.iter().filter(|(_, solves)| *solves).count() as u64;
        self.tally.solutions += solutions;
        self.tally.non_solutions += self.table.len() as u64 - solutions;
    }

    fn all_laws(&mut self) -> Result<(), Broken> {
        let functions =
            self.program.functions.iter().map(|group| format!("letrec {}\n", joined(group.iter(), " and ")));
        let definitions: String = functions.collect();
        if !definitions.is_empty() {
            self.define(&definitions)?;
        }
        let order = (0..self.program.conjuncts.len()).collect();
        let first = Variation { order, ..Variation::default() };
        let run = self.run_and_check(&first, self.must_end)?;
        let is_finite = run.ended == Some(StopReason::Exhausted);
        if let Some(answer) = run.answers.iter().find(|answer| answer.constraints().len() > 0) {
            self.means_the_same_as_a_goal(answer)?;
        }
        if self.random.below(16) == 0 {
            let again = self.run(&self.query(&first), &first, self.must_end)?;
            require(again.answers == run.answers, "repeatable", || joined(&again.answers, "\n"))?;
        }
        if is_finite && !run.answers.is_empty() && self.random.below(32) == 0 {
            let mut settings = Settings::default();
            settings.threads = 2 + self.random.below(3);
            let delay = Some(BUSY_CALLS / run.answers.len());
            self.run_and_check(&Variation { settings, delay, ..first.clone() }, true)?;
        }
        if is_finite && self.random.below(2) == 0 {
            let as_result = self.random.below(2) == 0;
            let again = self.run_and_check(&Variation { after_a_search: true, as_result, ..first.clone() }, true)?;
            let counts = [&run, &again].map(|run| run.answers.len());
            let is_comparable = !as_result && again.ended == Some(StopReason::Exhausted);
            require(!is_comparable || counts[0] == counts[1], "as many answers", || format!("{counts:?}"))?;
        }
        let mut other = self.variation(first, is_finite);
        let is_fair = other.settings.strategy != Strategy::DepthFirst;
        // Counting down from a huge number is finite, and one order may rule it out where another has to wait for it.
        let is_long = definitions.split(|c: char| !c.is_ascii_digit()).any(|number| number.len() > 6);
        let ends = self.must_end || (is_finite && !is_long);
        other.beside_a_loop &= ends;
        self.run_and_check(&other, is_fair && ends)?;
        if !(definitions.clone() + &self.query(&other)).contains("letrec ") {
            return Ok(());
        }
        self.define(&tabled(&definitions))?;
        self.run_and_check(&Variation { is_tabled: true, order: other.order, ..Variation::default() }, ends).map(drop)
    }

    fn define(&mut self, definitions: &str) -> Result<(), Broken> {
        *self.asked += definitions;
        let defined = self.session.define(Source::text("generated.rel", definitions));
        defined.map(drop).map_err(|error| Broken { law: "is a program", details: error.to_string() })
    }

    fn variation(&mut self, mut variation: Variation, is_finite: bool) -> Variation {
        for at in 1..variation.order.len() {
            variation.order.swap(at, self.random.below(at + 1));
        }
        let Settings { strategy, integers, limits, .. } = &mut variation.settings;
        *strategy = self.random.pick(&[*strategy, *strategy, Strategy::BreadthFirst, Strategy::DepthFirst]);
        *integers =
            self.random.pick(&[*integers, *integers, Integers::Symbolic, Integers::Symbolic, Integers::Witness]);
        // With no room for open paths, the search forgets and retries whatever finds nothing.
        limits.max_memory = (self.random.below(4) == 0).then(|| MemoryLimit::new(0, || 0));
        variation.as_result = self.random.below(2) == 0;
        let lists_all = *strategy != Strategy::DepthFirst && *integers == Integers::All;
        variation.beside_a_loop = is_finite && lists_all && self.random.below(4) == 0;
        variation
    }

    fn query(&self, variation: &Variation) -> String {
        let unknowns = joined(&self.program.unknowns, " ");
        let mut goal = joined(variation.order.iter().map(|&at| &self.program.conjuncts[at]), " && ");
        if variation.beside_a_loop {
            goal = format!("either spin 0 | {goal} | spin 1 end");
        } else if variation.after_a_search {
            goal = format!("(match last_of 1500 with | _ -> {goal} end)");
        } else if let Some(calls) = variation.delay {
            goal += &format!(" && busy {calls}");
        } else if let [Expr::Exists(_) | Expr::Free(..)] = self.program.conjuncts[..] {
            goal += " && true";
        }
        let query = match (&self.program.result, variation.as_result) {
            (None, _) => format!("exists {unknowns}. {goal}"),
            (Some(result), false) => format!("exists {unknowns} r. {goal} && r == {result}"),
            (Some(result), true) => {
                format!("grab all ((if {goal} then Got({result}) else fail ()) where {unknowns} free)")
            }
        };
        if variation.is_tabled { tabled(&query) } else { query }
    }

    fn run(&mut self, query: &str, variation: &Variation, must_end: bool) -> Result<Run, Broken> {
        let Settings { strategy, integers, threads, .. } = variation.settings;
        let crowded = if variation.settings.limits.max_memory.is_some() { ", no room for paths" } else { "" };
        *self.asked += &format!("-- {strategy:?}, integers {integers:?}, threads {threads}{crowded}\n{query}\n");
        if super::seeds().count() == 1 {
            // A search that hangs never gets to its report.
            println!("{}", self.asked);
        }
        *self.session.settings_mut() = variation.settings.clone();
        let limits = &mut self.session.settings_mut().limits;
        (limits.max_steps, limits.timeout) = (Some(if must_end { MANY_STEPS } else { FEW_STEPS }), Some(PATIENCE));
        let search = self.session.query(query);
        let mut search = search.map_err(|error| Broken { law: "is a program", details: error.to_string() })?;
        let mut answers = Vec::new();
        if variation.beside_a_loop {
            let mut left: Vec<_> = self.table.iter().filter(|(_, solves)| *solves).collect();
            while !left.is_empty()
                && let Some(answer) = search.next()
            {
                let set = self.read(&answer);
                left.retain(|(row, _)| set.as_ref().is_some_and(|set| set.covers(row) == Some(false)));
                answers.push(answer);
            }
        } else {
            answers.extend(search.by_ref().take(if must_end { 50 * MOST_ANSWERS } else { MOST_ANSWERS }));
        }
        let ended = search.stop_reason().cloned();
        *self.asked += &answers.iter().take(MOST_ANSWERS).map(|answer| format!("--   {answer}\n")).collect::<String>();
        *self.asked += &format!("--   {ended:?}\n");
        Ok(Run { answers, ended })
    }

    fn terms<'a>(&self, answer: &'a Answer) -> Vec<&'a str> {
        let mut terms: Vec<_> = answer.bindings().map(|(_, term)| term).collect();
        match answer.result() {
            Some(result) => terms.push(&result["Got".len()..]),
            None => terms.extend(self.program.result.is_none().then_some("()")),
        }
        terms
    }

    fn read(&self, answer: &Answer) -> Option<Described> {
        Described::read(&self.terms(answer), answer.constraints())
    }

    fn run_and_check(&mut self, variation: &Variation, must_end: bool) -> Result<Run, Broken> {
        let run = self.run(&self.query(variation), variation, must_end)?;
        let is_exhausted = run.ended == Some(StopReason::Exhausted);
        let is_undecided = matches!(run.ended, Some(StopReason::Undecided(_)));
        self.tally.runs += 1;
        self.tally.exhausted += u64::from(is_exhausted);
        self.tally.undecided += u64::from(is_undecided);
        self.tally.answers += run.answers.len() as u64;
        self.tally.constrained_answers += run.answers.iter().filter(|each| each.constraints().len() > 0).count() as u64;

        let sets: Vec<_> = run.answers.iter().map(|answer| self.read(answer)).collect();
        for (answer, set) in run.answers.iter().zip(&sets) {
            set.as_ref().map_or(Ok(()), |set| self.is_sound(answer, set, variation.settings.integers))?;
        }
        let claims_all = is_exhausted && (variation.settings.integers != Integers::Witness || sets.is_empty());
        for (row, solves) in &self.table {
            let covering: Vec<_> = sets.iter().map(|set| set.as_ref()?.covers(row)).collect();
            let count = covering.iter().filter(|covers| **covers == Some(true)).count();
            let shown = || joined(row, ", ");
            require(*solves || count == 0, "sound", shown)?;
            require(!claims_all || !solves || count > 0 || covering.contains(&None), "no more", shown)?;
            require(!self.program.is_plain || variation.is_tabled || count <= 1, "no repeats", shown)?;
        }
        require(run.ended != Some(StopReason::Limit(Limit::Time)), "steps bound the time", String::new)?;
        let ran_on = run.ended == Some(StopReason::Limit(Limit::Steps));
        require(!(must_end && ran_on), if variation.beside_a_loop { "complete" } else { "order-proof" }, String::new)?;
        require(!(self.must_end && is_undecided), "decides finite unknowns", String::new)?;
        require(!(variation.beside_a_loop && is_exhausted), "a loop never ends", String::new)?;
        Ok(run)
    }

    /// Some values fill the answer, and they are a solution. Unlike the table, this reaches values of any size.
    fn is_sound(&mut self, answer: &Answer, set: &Described, integers: Integers) -> Result<(), Broken> {
        let is_symbolic = integers == Integers::Symbolic;
        for _ in 0..if set.unknowns == 0 { 1 } else { 2 } {
            let Some(row) = set.instance(if is_symbolic { 20 } else { 5_000 }, is_symbolic, &mut self.random) else {
                return require(is_symbolic, "such values exist", || answer.to_string());
            };
            let (result, inputs) = row.split_last().unwrap();
            let solves = self.results(inputs).is_none_or(|results| results.contains(result));
            require(solves, "sound", || format!("{answer}, at {}", joined(&row, ", ")))?;
        }
        Ok(())
    }

    fn means_the_same_as_a_goal(&mut self, answer: &Answer) -> Result<(), Broken> {
        let Some(set) = self.read(answer) else { return Ok(()) };
        let (types, goals): (Vec<_>, Vec<_>) = answer.constraints().partition(|each| each.contains(" : "));
        let declare = |number| {
            let ty = types.iter().find(|ty| ty.starts_with(&format!("_{number} ")));
            ty.map_or(format!("_{number}"), |ty| format!("({ty})"))
        };
        let equations = answer.bindings().map(|(name, term)| format!("{name} == ({term})"));
        let query = format!(
            "exists {} {}. {}",
            joined(answer.bindings().map(|(name, _)| name), " "),
            joined((0..set.unknowns).map(declare), " "),
            joined(equations.chain(goals.into_iter().map(str::to_owned)), " && ")
        );
        let run = self.run(&query, &Variation::default(), true)?;
        require(run.ended == Some(StopReason::Exhausted), "an answer is a goal", String::new)?;
        let sets: Vec<_> = run.answers.iter().filter_map(|answer| self.read(answer)).collect();
        let instances = sets.iter().chain([&set]).filter_map(|set| set.instance(20, false, &mut self.random));
        for row in instances.chain(self.table.iter().map(|(row, _)| row.clone())) {
            let is_covered = sets.iter().any(|set| set.covers(&row) == Some(true));
            require(set.covers(&row) == Some(is_covered), "an answer is a goal", || joined(&row, ", "))?;
        }
        Ok(())
    }
}
