//! Says what a choice is, in the terms of the source: the label of an edge in the search tree.

use super::path::Path;
use super::phrase::Tense;
use crate::core::{Conditional, ExprId, ExprKind, PatternKind};
use crate::engine::{Action, Found, Goal, GoalId, GoalKind, Handle, Way};
use crate::syntax::counted;

impl Path {
    /// Takes a step, and returns its label.
    pub fn enter_labelled(&mut self, way: &Way) -> String {
        // After a halt, the way may be about a goal that was never parked.
        if self.outcome.is_ok()
            && let Action::Arm { goal, of, arm, body } = self.cursor.action(way)
        {
            return self.enter_arm(way, goal, of, arm, body);
        }
        let label = if self.outcome.is_ok() { self.label(way) } else { String::new() };
        self.enter(way);
        label
    }

    /// The label of a way that is open here. The path is left as it was.
    pub fn label(&mut self, way: &Way) -> String {
        match self.cursor.action(way) {
            Action::Start => String::new(),
            Action::Arm { .. } => {
                let label = self.enter_labelled(way);
                self.leave();
                label
            }
            Action::Truth(goal, truth) => self.verdict(goal, truth),
            Action::Fits(unknown, pattern, fits) => {
                format!("{} {} {}", self.value(&unknown), if fits { "=" } else { "!=" }, self.value(&pattern))
            }
            Action::Integers => self.narrowing(way),
            Action::Longer(string, bytes) => format!("{} has {bytes} bytes or more", self.value(&string)),
            Action::Size { least, is_exact } => {
                format!("values of size {least}{}", if is_exact { "" } else { " or more" })
            }
            Action::AnySize => "values of any size".to_owned(),
            Action::Proceed => "go on".to_owned(),
            Action::Rows(goal, first, end) if first + 1 == end => format!("result {end} of {}", self.goal(goal)),
            Action::Rows(goal, first, end) => format!("results {} to {end} of {}", first + 1, self.goal(goal)),
            Action::Rest(goal, true) => format!("the table of {} cannot be decided", self.goal(goal)),
            Action::Rest(goal, false) => format!("later results of {}", self.goal(goal)),
            Action::Search(found) => {
                let found = match found {
                    Found::Unfinished => "has not ended yet".to_owned(),
                    Found::Undecided => "cannot be decided".to_owned(),
                    Found::Truth(false) => "finds no way".to_owned(),
                    Found::Truth(true) => "finds a way".to_owned(),
                    Found::Answers(None) => "finds many answers".to_owned(),
                    Found::Answers(Some(count)) => format!("finds {}", counted(count, "answer")),
                };
                format!("the inner search {found}")
            }
        }
    }

    /// A pattern's variables have their names only once the arm has been entered.
    fn enter_arm(&mut self, way: &Way, goal: GoalId, expr: ExprId, arm: usize, body: ExprId) -> String {
        let (engine, frame) = (self.cursor.engine().clone(), self.home(goal));
        let program = engine.program();
        let (subject, arm) = match &program[expr].kind {
            ExprKind::Match { subject, arms } => (self.source(Tense::Now, *subject, frame), arms[arm]),
            ExprKind::Try { arms, .. } => ("the error".to_owned(), arms[arm]),
            kind => {
                let label = match *kind {
                    ExprKind::If { written: Conditional::Or, .. } if arm == 0 && !self.is_users(expr) => {
                        "give true".to_owned()
                    }
                    ExprKind::If { written: Conditional::And, .. } if arm == 1 && !self.is_users(expr) => {
                        "give false".to_owned()
                    }
                    // What a library's `if` tests means nothing to its caller, so the branch stands for it.
                    ExprKind::If { .. } if !self.is_users(expr) => {
                        format!("give {}", self.source(Tense::Now, body, frame))
                    }
                    ExprKind::If { condition, .. } => {
                        format!("{} is {}", self.source(Tense::Now, condition, frame), arm == 0)
                    }
                    _ => self.source(Tense::Now, body, frame),
                };
                self.enter(way);
                return label;
            }
        };
        self.enter(way);
        let is_any = matches!(program[arm.pattern].kind, PatternKind::Any | PatternKind::Bind(_));
        let pattern = (!is_any).then(|| self.pattern(arm.pattern, frame)).filter(|pattern| *pattern != subject);
        match (pattern, arm.guard.map(|guard| self.source(Tense::Then, guard, frame))) {
            (Some(pattern), Some(guard)) => format!("{subject} = {pattern} when {guard}"),
            (Some(pattern), None) => format!("{subject} = {pattern}"),
            (None, Some(guard)) => guard,
            (None, None) => format!("{subject} fits no earlier arm"),
        }
    }

    fn verdict(&self, goal: GoalId, truth: bool) -> String {
        let Goal { kind, origin, args } = self.cursor.goal(goal);
        let sign = match kind {
            GoalKind::Equal(equal) if equal == truth => "==",
            GoalKind::Equal(_) => "!=",
            GoalKind::Ordered => {
                let (a, b) = (self.value(&args[0]), self.value(&args[1]));
                return format!("{a} and {b} are {}integers", if truth { "" } else { "not " });
            }
            GoalKind::Tabled => return format!("{} is {truth}", self.goal(goal)),
            GoalKind::Order(order) => order.when(truth).sign(),
            _ => return format!("{} is {truth}", self.source(Tense::Now, origin, self.home(goal))),
        };
        // An operand that is the result of arithmetic has no name but its source.
        let operand = |index: usize| match &self.program()[origin].kind {
            ExprKind::Primitive(_, operands) if self.is_users(origin) && operands.len() == 2 => {
                self.source(Tense::Now, operands[index], self.home(goal))
            }
            _ => self.value(&args[index]),
        };
        format!("{} {sign} {}", operand(0), operand(1))
    }

    /// A decision of the solver's is told by what it changes.
    fn narrowing(&mut self, way: &Way) -> String {
        let before = [self.bindings(), self.constraints()].concat();
        let roots = self.names.open(&self.cursor);
        self.attempt(None, |cursor| cursor.narrow(way));
        let mut news = Vec::new();
        if self.outcome.is_ok() {
            let fixed = roots.into_iter().map(Handle::from).filter(|root| self.cursor.resolve(root).var().is_none());
            news.extend(fixed.map(|root| format!("{} = {}", self.value_in(Tense::Then, &root), self.value(&root))));
            news.extend(self.constraints().into_iter().filter(|fact| !before.contains(fact)));
        }
        self.leave();
        news.truncate(4);
        if news.is_empty() { "other integers".to_owned() } else { news.join(", ") }
    }
}
