//! The steps of a search, as the outside sees them.

use std::rc::Rc;

use super::Cursor;
use crate::core::ExprId;
use crate::engine::machine::{Choice, Finding, Machine};
use crate::engine::search::{Branch, Outcome};
use crate::engine::state::{Filling, Task};
use crate::engine::value::Value;
use crate::engine::{Answer, GoalId, Handle, Prepared, Undecided, Var};

/// One way on from a fork. It knows the ways that led to it, so a `Cursor` can go there from anywhere.
#[derive(Clone)]
pub struct Way(pub(in crate::engine) Rc<Branch>);

impl Way {
    /// The first step of a query that takes no inputs.
    pub fn start(query: &Prepared) -> Self {
        Self(Branch::new(None, Choice::Start(Rc::new(query.start(Vec::new())))))
    }

    pub fn parent(&self) -> Option<Self> {
        self.0.parent.clone().map(Self)
    }

    /// The number of steps before it.
    pub fn depth(&self) -> usize {
        self.0.depth as usize
    }

    /// Its place among the ways of its fork.
    pub fn position(&self) -> usize {
        self.0.position as usize
    }

    /// Tells it from every other way that is still held.
    pub fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    /// If it starts a search, what tells that from every other. Its twins in side searches have the same.
    pub fn search(&self) -> Option<usize> {
        if let Choice::Start(start) = &self.0.choice { Some(Rc::as_ptr(start).addr()) } else { None }
    }

    /// The goal that its fork is about. One that only gives values to unknowns has none.
    pub fn goal(&self) -> Option<GoalId> {
        match self.0.choice {
            Choice::Fill(goal, ..)
            | Choice::Proceed(goal)
            | Choice::Release(goal)
            | Choice::Found(goal, _)
            | Choice::Rest(goal, _)
            | Choice::Unpin(goal, _)
            | Choice::Unfold(goal)
            | Choice::Insist(goal) => Some(goal),
            ref choice => choice.forked_goal(),
        }
    }

    /// Whether it only tries a value for an unknown.
    pub fn is_labelling(&self) -> bool {
        matches!(self.0.choice, Choice::Integer(_) | Choice::Fill(..) | Choice::Head { asked_by: None, .. })
    }

    /// If it gives an integer values, whether that has endlessly many.
    pub fn is_among_endless_integers(&self) -> Option<bool> {
        let before = self.0.parent.as_ref().map_or(0, |parent| parent.cost.get());
        matches!(self.0.choice, Choice::Integer(_)).then(|| self.0.cost.get() > before)
    }

    /// Whether it only starts or resumes work, and decides nothing.
    pub fn is_forced(&self) -> bool {
        matches!(
            self.0.choice,
            Choice::Start(_)
                | Choice::Proceed(_)
                | Choice::Release(_)
                | Choice::Found(..)
                | Choice::Unpin(..)
                | Choice::Unfold(_)
                | Choice::Insist(_)
        )
    }

    /// The unknown that it asks about, and whether that has the head that it asks for.
    pub fn question(&self) -> Option<(Var, bool)> {
        if let Choice::Head { unknown, arity, .. } = self.0.choice { Some((unknown, arity.is_some())) } else { None }
    }
}

/// What came of a step.
pub enum End {
    /// At this expression.
    Failed(ExprId),
    Halted,
    Undecided(Undecided),
    Answer(Answer),
    Fork(Vec<Way>),
}

impl End {
    pub(in crate::engine) fn of(branch: &Rc<Branch>, outcome: &Outcome, machine: &Machine) -> Self {
        match outcome {
            Outcome::Failed => Self::Failed(machine.state.origin),
            Outcome::Halted => Self::Halted,
            Outcome::Undecided(why) => Self::Undecided(why.clone()),
            Outcome::Answer(answer) => Self::Answer(answer.clone()),
            Outcome::Rows(..) | Outcome::Table(_) | Outcome::Solutions(..) => {
                unreachable!("an observed search has only forks")
            }
            Outcome::Fork(fork) => Self::Fork(branch.children(fork.clone()).map(Way).collect()),
        }
    }

    pub fn ways(&self) -> &[Way] {
        if let Self::Fork(ways) = self { ways } else { &[] }
    }
}

/// What a way does.
pub enum Action {
    Start,
    /// It takes the arm with this position, and this body, of a `match`, a `try`, an `if` or an `either`.
    Arm {
        goal: GoalId,
        of: ExprId,
        arm: usize,
        body: ExprId,
    },
    /// A test has this result. For an ordering that must hold, whether it is one of integers.
    Truth(GoalId, bool),
    /// An unknown fits this pattern, or does not.
    Fits(Handle, Handle, bool),
    /// It narrows the integers; see `Cursor::narrow`.
    Integers,
    /// A string has this many bytes or more.
    Longer(Handle, u32),
    /// `enumerate` goes on with values of this size, and perhaps larger ones.
    Size {
        least: u32,
        is_exact: bool,
    },
    /// `enumerate` goes on with values of any size.
    AnySize,
    Proceed,
    Search(Found),
    /// A tabled call or a `member` takes one of the rows from the first number up to the second, counted from zero.
    Rows(GoalId, u32, u32),
    /// A tabled call takes none of the results so far. With whether its table can get no more.
    Rest(GoalId, bool),
}

/// What an inner search has come to so far.
pub enum Found {
    Unfinished,
    Undecided,
    Truth(bool),
    /// This many, if they were counted.
    Answers(Option<usize>),
}

impl Cursor {
    /// For a way on from here.
    pub fn action(&self, way: &Way) -> Action {
        let (state, ctors) = (self.state(), &self.engine().program().ctors);
        let fits =
            |unknown: Var, head: &Value, fits| Action::Fits(unknown.into(), Handle(head.with_blanks(ctors)), fits);
        match way.0.choice {
            Choice::Start(_) | Choice::Call(_) | Choice::Dropped(_) => Action::Start,
            Choice::Row(ref offer, row) => Action::Rows(offer.goal, row, row + 1),
            Choice::Rows(ref offer, first, end) => Action::Rows(offer.goal, first, end),
            Choice::Rest(goal, ref rest) => Action::Rest(goal, rest.doubt.is_some()),
            Choice::Unpin(..) | Choice::Unfounded(_) | Choice::Unfold(_) | Choice::Insist(_) | Choice::Finite(_) => {
                Action::Proceed
            }
            // Code that is held at an `if` has no goal beside it but the test.
            Choice::Arm(goal, row)
                if let Task::Held(_) = state.agenda[goal].task
                    && let Some(test) = state.agenda.parked().find(|&other| other != goal) =>
            {
                Action::Truth(test, row == 0)
            }
            Choice::Arm(goal, row) => {
                let site = match state.agenda[goal].task {
                    Task::Choose(site, _) => site,
                    Task::Held(frames) if let Some((site, _)) = self.machine().held_site(self.engine(), frames) => site,
                    _ => unreachable!("only a site has arms"),
                };
                let site = self.engine().site(site);
                let row = &site.rows[row as usize];
                Action::Arm { goal, of: site.key.expr(), arm: row.arm as usize, body: row.body }
            }
            Choice::Truth(goal, truth) => Action::Truth(goal, truth),
            Choice::Head { unknown, ref head, arity, .. } => fits(unknown, head, arity.is_some()),
            Choice::Integer(_) | Choice::Improve(..) => Action::Integers,
            Choice::Cut(goal, bytes) => {
                let args = state.agenda.args(goal);
                let whole = state.resolve(&args[2]).as_text().unwrap_or_default();
                Action::Fits(args[0].handle(), Handle(Value::text(&whole[..bytes as usize])), true)
            }
            Choice::CutFrom(goal, bytes) => Action::Longer(state.agenda.args(goal)[0].handle(), bytes),
            Choice::Fill(_, _, Some(ref filled)) => fits(filled.0, &filled.1, true),
            Choice::Fill(_, Filling::Remaining(0), None) => Action::AnySize,
            Choice::Fill(_, Filling::Exactly(least), None) => Action::Size { least, is_exact: true },
            Choice::Fill(_, Filling::AtLeast(least) | Filling::Remaining(least), None) => {
                Action::Size { least, is_exact: false }
            }
            Choice::Proceed(_) | Choice::Release(_) => Action::Proceed,
            Choice::Found(goal, ref finding) => Action::Search(match (finding, state.agenda[goal].task) {
                (Finding::Cached(_), _) => Found::Answers(None),
                (Finding::Unfinished(_), _) => Found::Unfinished,
                (Finding::Undecided(_), _) => Found::Undecided,
                (Finding::List(ways), Task::Truth(_)) => Found::Truth(!ways.is(&Value::NIL)),
                (Finding::List(list), _) => Found::Answers(Some(list.items().count())),
                (Finding::Answers(answers) | Finding::Ways(answers), _) => Found::Answers(Some(answers.len())),
            }),
        }
    }
}
