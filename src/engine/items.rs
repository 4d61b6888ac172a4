//! The items that are not queries: a top-level `let`, and `assert`.

use super::answer::Answer;
use super::code::{BlockId, Mode};
use super::machine::Start;
use super::value::Handle;
use super::{Assertion, Engine, NoValue, Search, Settings, StopReason, Troubles};
use crate::core::{CtorId, Definition, ExprId, ExprKind, Query, QueryForm};

/// An assertion can have endlessly many results, and be shown never to be `false` without a look at each. So the search
/// for one that raises ends once it is past both of these. A long computation with few choices is followed to its end.
const FORKS_FOR_AN_ERROR: u64 = 200;
const FUEL_FOR_AN_ERROR: u64 = 500_000;

impl Engine {
    fn block_for(&self, expr: ExprId, mode: Mode) -> BlockId {
        let query = Query::of(QueryForm::Results, expr);
        self.query_block(&query, &[], mode)
    }

    pub(super) fn search_in(&self, block: BlockId, count: u64, settings: &Settings) -> Search {
        Search::from_start(self, self.start_of(block), Some(count), settings)
    }

    pub(super) fn start_of(&self, block: BlockId) -> Start {
        let shows_result = self.block(block).mode == Mode::Value;
        Start {
            code: self.code.id,
            block,
            inputs: Vec::new(),
            open: 0,
            unknowns: Vec::new(),
            shows_result,
            is_outermost: true,
            key: None,
        }
    }

    fn result_in(&self, answer: &Answer) -> String {
        self.brief(&answer.values[0])
    }

    /// The one, fully known result of a closed expression.
    pub fn evaluate(&self, expr: ExprId, settings: &Settings) -> Result<Handle, NoValue> {
        self.only_result(&mut self.search_for_value(expr, settings))
    }

    fn search_for_value(&self, expr: ExprId, settings: &Settings) -> Search {
        let settings = Settings { integers: super::Integers::All, ..settings.clone() };
        let mut search = self.search_in(self.block_for(expr, Mode::Value), 2, &settings);
        search.without_result = Some(expr);
        search
    }

    /// The one result of a search that shows a result and was asked for two.
    pub fn only_result(&self, search: &mut Search) -> Result<Handle, NoValue> {
        let mut first = search.next_answer(self).map_err(|reason| match reason {
            StopReason::Exhausted => NoValue::NoResult(Box::new(search.troubles().clone())),
            reason => NoValue::Stopped(reason),
        })?;
        if first.unknowns > 0 {
            return Err(NoValue::NotKnown(self.result_in(&first)));
        }
        match search.next_answer(self) {
            Ok(second) => Err(NoValue::Several(self.result_in(&first), self.result_in(&second))),
            Err(StopReason::Exhausted) => Ok(Handle(first.values[0].take())),
            Err(reason) => Err(NoValue::Stopped(reason)),
        }
    }

    /// Gives a top-level `let` its values. Returns what its other paths met.
    pub fn define(&self, definition: &Definition, settings: &Settings) -> Result<Troubles, NoValue> {
        let mut search = self.search_for_value(definition.value, settings);
        let Handle(value) = self.only_result(&mut search)?;
        let values = if definition.constants.len() == 1 { std::slice::from_ref(&value) } else { value.parts() };
        self.constants.borrow_mut().extend(definition.constants.iter().copied().zip(values.iter().cloned()));
        Ok(search.troubles().clone())
    }

    pub fn assert(&self, goal: ExprId, settings: &Settings) -> Assertion {
        let mut search = self.search_in(self.block_for(goal, Mode::Value), 1, settings);
        let verdict = self.judge(goal, settings, &mut search);
        match (verdict, &search.troubles().first_fault) {
            (verdict @ (Assertion::NoResult(_) | Assertion::Stopped(StopReason::Interrupted)), _) | (verdict, None) => {
                verdict
            }
            (_, Some(fault)) => Assertion::Fault(Box::new(fault.clone())),
        }
    }

    /// The verdict on an assertion, but for the type faults that `search` is left with.
    fn judge(&self, goal: ExprId, settings: &Settings, search: &mut Search) -> Assertion {
        // Most assertions are plain evaluation, and one run settles them.
        let plain = search.evaluate_plainly(self);
        match &plain {
            Some(Ok(answer)) if answer.values[0].truth() == Some(true) => return Assertion::Passed,
            Some(Ok(answer)) if answer.values[0].truth().is_none() => {
                return Assertion::NotBoolean(self.result_in(answer));
            }
            Some(Err(StopReason::Exhausted)) => return Assertion::NoResult(Box::new(search.troubles().clone())),
            Some(Err(reason)) => return Assertion::Stopped(reason.clone()),
            Some(Ok(_)) | None => {}
        }
        let mut find = |block: BlockId| {
            search.go_on_with(self.search_in(block, 1, settings));
            search.next_answer(self)
        };
        let can_be_false = if plain.is_some() { Ok(()) } else { find(self.block_for(goal, Mode::FALSE)).map(drop) };
        let can_be_true = match can_be_false {
            Ok(()) => {
                let as_true = || self.search_in(self.block_for(goal, Mode::TRUE), 1, &settings.with_at_most(100_000));
                let also_true = plain.is_none() && as_true().next_answer(self).is_ok();
                let (operands, example) =
                    (self.operands_that_fail(goal, &mut find), self.example_that_fails(goal, settings));
                return Assertion::False { operands, example, also_true };
            }
            Err(StopReason::Exhausted) => find(self.block_for(goal, Mode::TRUE)),
            Err(reason) => Err(reason),
        };
        match can_be_true {
            Ok(_) => self.look_for_an_error(goal, settings, search),
            Err(StopReason::Exhausted) => Assertion::NoResult(Box::new(search.troubles().clone())),
            Err(reason) => Assertion::Stopped(reason),
        }
    }

    /// Look-ahead drops the results that raise, so they need a search of their own, in order.
    fn look_for_an_error(&self, goal: ExprId, settings: &Settings, search: &mut Search) -> Assertion {
        search.go_on_with(self.search_in(self.errors_block(goal), 1, settings));
        match search.next_within(self, FORKS_FOR_AN_ERROR, FUEL_FOR_AN_ERROR) {
            Some(Ok(error)) => Assertion::Raises(self.result_in(&error)),
            Some(Err(reason @ (StopReason::Limit(_) | StopReason::Interrupted))) => Assertion::Stopped(reason),
            Some(Err(_)) | None => Assertion::Passed,
        }
    }

    fn example_that_fails(&self, goal: ExprId, settings: &Settings) -> Option<String> {
        let ExprKind::Free { unknowns, body, projection: None } = &self.program()[goal].kind else { return None };
        let reported: Vec<_> = unknowns.iter().map(|unknown| unknown.local).collect();
        let names: Vec<_> = reported.iter().map(|&local| self.program()[local].name.clone()).collect();
        let query = Query { unknowns: unknowns.clone(), reported, ..Query::of(QueryForm::Exists, *body) };
        let start = Start::of_query(&query, self.code.id, self.query_block(&query, &[], Mode::FALSE), Vec::new());
        let answer = Search::from_start(self, start, Some(1), settings).next_answer(self).ok()?;
        Some(answer.text(self, &names).to_string())
    }

    fn operands_that_fail(
        &self,
        goal: ExprId,
        find: &mut impl FnMut(BlockId) -> Result<Answer, StopReason>,
    ) -> Option<(String, String)> {
        let answer = find(self.counterexample_block(goal)?).ok()?;
        let [a, b] = answer.values[0].fields_of(CtorId::CONS)? else { return None };
        Some((self.brief(a), self.brief(b)))
    }
}

impl Settings {
    /// For a search that only adds detail to a message.
    pub(super) fn with_at_most(&self, steps: u64) -> Self {
        let mut settings = self.clone();
        settings.limits.max_steps = Some(self.limits.max_steps.unwrap_or(u64::MAX).min(steps));
        settings.limits.max_fuel = Some(self.limits.fuel().min(steps.saturating_mul(super::meter::MOST_FUEL_PER_STEP)));
        settings
    }
}
