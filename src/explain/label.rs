//! Says what a choice is, in the terms of the source: the label of an edge in the search tree.

use super::path::Path;
use super::phrase::{Tense, with_blanks};
use crate::core::{ExprKind, Order, PatternKind};
use crate::engine::machine::{Choice, Finding};
use crate::engine::state::{Filling, GoalId, Task};
use crate::engine::{Value, Var};
use crate::solver::Decision;
use crate::syntax::counted;

/// The goal that a fork is about. One that only gives values to unknowns has none.
pub fn goal_of(choice: &Choice) -> Option<GoalId> {
    match *choice {
        Choice::Fill(goal, ..) | Choice::Proceed(goal) | Choice::Found(goal, _) => Some(goal),
        _ => choice.forked_goal(),
    }
}

impl Path {
    /// Takes a step, and returns its label.
    pub fn enter_labelled(&mut self, choice: &Choice) -> String {
        if let Choice::Arm(goal, row) = *choice {
            return self.enter_arm(goal, row);
        }
        let label = self.label(choice);
        self.enter(choice);
        label
    }

    /// The label of a choice that is open here. The path is left as it was.
    pub fn label(&mut self, choice: &Choice) -> String {
        match choice {
            Choice::Start(_) => String::new(),
            Choice::Arm(goal, row) => {
                let label = self.enter_arm(*goal, *row);
                self.leave();
                label
            }
            Choice::Truth(goal, truth) => self.verdict(*goal, *truth),
            Choice::Head { unknown, head, arity, .. } => self.head(*unknown, head, arity.is_some()),
            Choice::Integer(decision) => self.narrowing(decision),
            Choice::Cut(goal, bytes) => {
                let args = self.state().agenda.args(*goal);
                let whole = self.state().resolve(&args[2]).as_text().unwrap_or_default();
                format!("{} = {}", self.value(&args[0]), self.value(&Value::text(&whole[..*bytes as usize])))
            }
            Choice::CutFrom(goal, bytes) => {
                format!("{} has {bytes} bytes or more", self.value(&self.state().agenda.args(*goal)[0]))
            }
            Choice::Fill(_, _, Some(filled)) => self.head(filled.0, &filled.1, true),
            Choice::Fill(_, Filling::Exactly(size), None) => format!("values of size {size}"),
            Choice::Fill(_, Filling::Remaining(0), None) => "values of any size".to_owned(),
            Choice::Fill(_, Filling::AtLeast(size) | Filling::Remaining(size), None) => {
                format!("values of size {size} or more")
            }
            Choice::Proceed(_) => "go on".to_owned(),
            Choice::Found(goal, finding) => {
                let found = match (finding, self.state().agenda[*goal].task) {
                    (Finding::Cached(_), _) => "finds many answers".to_owned(),
                    (Finding::Unfinished(_), _) => "has not ended yet".to_owned(),
                    (Finding::Undecided(_), _) => "cannot be decided".to_owned(),
                    (Finding::Answers(ways), Task::Truth(_)) if ways.is_empty() => "finds no way".to_owned(),
                    (Finding::Answers(_), Task::Truth(_)) => "finds a way".to_owned(),
                    (Finding::Answers(answers), _) => format!("finds {}", counted(answers.len(), "answer")),
                };
                format!("the inner search {found}")
            }
        }
    }

    /// A pattern's variables have their names only once the arm has been entered.
    fn enter_arm(&mut self, goal: GoalId, row: u32) -> String {
        let (engine, frame, choice) = (self.engine.clone(), self.home(goal), Choice::Arm(goal, row));
        let Task::Choose(site, _) = self.state().agenda[goal].task else { unreachable!("only a site has arms") };
        let (program, site) = (engine.program(), engine.site(site));
        let (expr, row) = (site.key.expr(), &site.rows[row as usize]);
        let (subject, arm) = match &program[expr].kind {
            ExprKind::Match { subject, arms } => (self.source(Tense::Now, *subject, frame), arms[row.arm as usize]),
            ExprKind::Try { arms, .. } => ("the error".to_owned(), arms[row.arm as usize]),
            kind => {
                let label = match *kind {
                    // What a library's `if` tests means nothing to its caller, so the branch stands for it.
                    ExprKind::If { .. } if !self.is_users(expr) => {
                        format!("give {}", self.source(Tense::Now, row.body, frame))
                    }
                    ExprKind::If { condition, .. } => {
                        format!("{} is {}", self.source(Tense::Now, condition, frame), row.arm == 0)
                    }
                    _ => self.source(Tense::Now, row.body, frame),
                };
                self.enter(&choice);
                return label;
            }
        };
        self.enter(&choice);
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
        let (parked, args) = (&self.state().agenda[goal], self.state().agenda.args(goal));
        let sign = match parked.task {
            Task::Equal(equal) if equal == truth => "==",
            Task::Equal(_) => "!=",
            Task::Ordered(_) => {
                let (a, b) = (self.value(&args[0]), self.value(&args[1]));
                return format!("{a} and {b} are {}integers", if truth { "" } else { "not " });
            }
            Task::Order(order) => match (order, truth) {
                (Order::Less, true) | (Order::AtLeast, false) => "<",
                (Order::AtMost, true) | (Order::Greater, false) => "<=",
                (Order::Greater, true) | (Order::AtMost, false) => ">",
                (Order::AtLeast, true) | (Order::Less, false) => ">=",
            },
            _ => return format!("{} is {truth}", self.source(Tense::Now, parked.origin, self.home(goal))),
        };
        // An operand that is the result of arithmetic has no name but its source.
        let operand = |index: usize| match &self.program()[parked.origin].kind {
            ExprKind::Primitive(_, operands) if self.is_users(parked.origin) && operands.len() == 2 => {
                self.source(Tense::Now, operands[index], self.home(goal))
            }
            _ => self.value(&args[index]),
        };
        format!("{} {sign} {}", operand(0), operand(1))
    }

    fn head(&self, unknown: Var, head: &Value, has_it: bool) -> String {
        let head = self.value(&with_blanks(self.program(), head));
        format!("{} {} {head}", self.name(unknown), if has_it { "=" } else { "!=" })
    }

    /// A decision of the solver's is told by what it changes.
    fn narrowing(&mut self, decision: &Decision) -> String {
        let before = [self.bindings(), self.constraints()].concat();
        let roots = self.names.open(self.state());
        self.attempt(None, |machine, _| machine.state.decide_integer(decision));
        let mut news = Vec::new();
        if self.outcome.is_ok() {
            let fixed = roots.into_iter().map(Value::unknown).filter(|root| self.state().resolve(root).var().is_none());
            news.extend(fixed.map(|root| format!("{} = {}", self.value_in(Tense::Then, &root), self.value(&root))));
            news.extend(self.constraints().into_iter().filter(|fact| !before.contains(fact)));
        }
        self.leave();
        news.truncate(4);
        if news.is_empty() { "other integers".to_owned() } else { news.join(", ") }
    }
}
