//! Open paths, packed for another thread.
//!
//! A path is only its choices, and goals are numbered alike on any engine for the same program. So the other thread
//! rebuilds a path as this one would, by taking its steps.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::branch::Branch;
use super::status::{Status, StatusCell};
use super::tree::Tree;
use crate::engine::answer::Answer;
use crate::engine::machine::{Choice, Finding, RowChoice, Start};
use crate::engine::state::{Filling, GoalId};
use crate::engine::value::{Value, Var};
use crate::engine::{Engine, Term};
use crate::solver::Decision;

struct PackedBranch {
    /// A position among the branches.
    parent: Option<usize>,
    choice: Packed,
    /// Without this, a thread would keep all the garbage of the steps that it takes again.
    is_only_way: bool,
    fuel: u64,
    cost: u32,
    status: StatusCell,
}

/// A scheduling tree, so that the paths keep their shares, with each leaf as a position among the branches.
pub struct PackedPaths {
    /// Each after its parent.
    branches: Vec<PackedBranch>,
    tree: Tree<usize>,
}

/// A `Choice`, with nothing in it that belongs to a thread.
enum Packed {
    Start,
    Arm(GoalId, u32),
    Truth(GoalId, bool),
    Head(Option<GoalId>, Var, Term, Option<u32>),
    Integer(Box<Decision>),
    Cut(GoalId, u32),
    CutFrom(GoalId, u32),
    Fill(GoalId, Filling, Option<(Var, Term, u32)>),
    Proceed(GoalId),
    Release(GoalId),
    /// One of these items of a `member`.
    Items(GoalId, Vec<Term>),
    Unfinished(GoalId),
    Cached(GoalId, u64),
    List(GoalId, Term),
    Found(GoalId, Vec<(Vec<Term>, u32)>),
}

impl Packed {
    /// None for a step that has met a table, since each thread has its own. Likewise for an inner search that was
    /// undecided, or found constraints: they name types by this engine's numbers.
    fn of(engine: &Engine, branch: &Branch) -> Option<Self> {
        let ctors = &engine.program().ctors;
        let pack_head = |head: &Value| head.with_blanks(ctors).to_term(ctors);
        let items = |row_choice: &RowChoice, first: u32, end: u32| {
            let cells = Some(row_choice.rows.cells()).filter(|_| row_choice.places.is_none())?;
            Some(Self::Items(
                row_choice.goal,
                cells[first as usize..end as usize].iter().map(|item| item.to_term(ctors)).collect::<Option<_>>()?,
            ))
        };
        Some(match &branch.choice {
            _ if branch.recalls.get().is_some() => return None,
            Choice::Row(row_choice, row) => items(row_choice, *row, row + 1)?,
            Choice::Rows(row_choice, first, end) => items(row_choice, *first, *end)?,
            Choice::Start(_) => Self::Start,
            Choice::Arm(goal, row) => Self::Arm(*goal, *row),
            Choice::Truth(goal, truth) => Self::Truth(*goal, *truth),
            Choice::Head { asked_by, unknown, head, arity } => {
                Self::Head(*asked_by, *unknown, pack_head(head)?, *arity)
            }
            Choice::Integer(decision) => Self::Integer(decision.clone()),
            Choice::Cut(goal, bytes) => Self::Cut(*goal, *bytes),
            Choice::CutFrom(goal, bytes) => Self::CutFrom(*goal, *bytes),
            Choice::Fill(goal, filling, None) => Self::Fill(*goal, *filling, None),
            Choice::Fill(goal, filling, Some(head)) => {
                Self::Fill(*goal, *filling, Some((head.0, pack_head(&head.1)?, head.2)))
            }
            Choice::Proceed(goal) => Self::Proceed(*goal),
            Choice::Release(goal) => Self::Release(*goal),
            Choice::Found(goal, Finding::Unfinished(_)) => Self::Unfinished(*goal),
            Choice::Found(goal, Finding::Cached(hash)) => Self::Cached(*goal, *hash),
            Choice::Found(goal, Finding::List(list)) => Self::List(*goal, list.to_term(ctors)?),
            Choice::Found(goal, Finding::Answers(answers))
                if answers.iter().all(|answer| answer.constraints.is_empty()) =>
            {
                let pack = |answer: &Answer| {
                    Some((
                        answer.values.iter().map(|value| value.to_term(ctors)).collect::<Option<_>>()?,
                        answer.unknowns,
                    ))
                };
                Self::Found(*goal, answers.iter().map(pack).collect::<Option<_>>()?)
            }
            Choice::Found(..) | Choice::Dropped(_) | Choice::Improve(..) | Choice::Finite(_) => return None,
            Choice::Call(_)
            | Choice::Rest(..)
            | Choice::Unpin(..)
            | Choice::Unfounded(_)
            | Choice::Unfold(_)
            | Choice::Insist(_) => {
                return None;
            }
        })
    }

    fn open(self, engine: &Engine, start: &Rc<Start>) -> Choice {
        let import = |term: &Term| engine.import(term).expect("the threads have one program");
        match self {
            Self::Start => Choice::Start(start.clone()),
            Self::Arm(goal, row) => Choice::Arm(goal, row),
            Self::Truth(goal, truth) => Choice::Truth(goal, truth),
            Self::Head(asked_by, unknown, head, arity) => {
                Choice::Head { asked_by, unknown, head: import(&head).head(), arity }
            }
            Self::Integer(decision) => Choice::Integer(decision),
            Self::Cut(goal, bytes) => Choice::Cut(goal, bytes),
            Self::CutFrom(goal, bytes) => Choice::CutFrom(goal, bytes),
            Self::Fill(goal, filling, head) => Choice::Fill(
                goal,
                filling,
                head.map(|(unknown, head, arity)| Box::new((unknown, import(&head).head(), arity))),
            ),
            Self::Proceed(goal) => Choice::Proceed(goal),
            Self::Release(goal) => Choice::Release(goal),
            Self::Items(goal, items) => {
                RowChoice::of_items(goal, items.iter().map(import).collect()).among(0..items.len() as u32)
            }
            Self::Unfinished(goal) => Choice::Found(goal, Finding::Unfinished(Rc::default())),
            Self::Cached(goal, hash) => Choice::Found(goal, Finding::Cached(hash)),
            Self::List(goal, list) => Choice::Found(goal, Finding::List(import(&list))),
            Self::Found(goal, answers) => {
                let open = |(values, unknowns): (Vec<Term>, u32)| Answer {
                    values: values.iter().map(import).collect(),
                    unknowns,
                    ..Answer::default()
                };
                Choice::Found(goal, Finding::Answers(answers.into_iter().map(open).collect()))
            }
        }
    }
}

impl PackedPaths {
    /// Takes one in every `step` of a tree's paths, as far as they can be packed.
    pub fn take_from(engine: &Engine, tree: &mut Tree<Rc<Branch>>, step: usize) -> Self {
        let (mut branches, mut positions) = (Vec::new(), FxHashMap::<*const Branch, usize>::default());
        let mut leaves = 0;
        let mut pack = |leaf: &Rc<Branch>| {
            leaves += 1;
            let missing: Vec<_> =
                leaf.lineage().take_while(|branch| !positions.contains_key(&Rc::as_ptr(branch))).collect();
            if leaves % step != 0 || missing.iter().any(|branch| branch.status.get() == Status::Replaced) {
                return None;
            }
            for branch in missing.into_iter().rev() {
                let parent = branch.parent.as_ref().map(|parent| positions[&Rc::as_ptr(parent)]);
                branches.push(PackedBranch {
                    parent,
                    choice: Packed::of(engine, branch)?,
                    is_only_way: branch.is_only_way(),
                    fuel: branch.fuel.get(),
                    cost: branch.cost.get(),
                    status: branch.status.share(),
                });
                positions.insert(Rc::as_ptr(branch), branches.len() - 1);
            }
            Some(branches.len() - 1)
        };
        let tree = tree.split_off(&mut pack);
        Self { branches, tree }
    }

    pub fn can_take_all(engine: &Engine, tree: &Tree<Rc<Branch>>) -> bool {
        let mut seen = FxHashSet::default();
        tree.leaves().all(|leaf| {
            let mut unseen = leaf.lineage().take_while(|branch| seen.insert(Rc::as_ptr(branch)));
            unseen.all(|branch| Packed::of(engine, branch).is_some())
        })
    }

    pub fn unpack(mut self, engine: &Engine, start: &Rc<Start>) -> Tree<Rc<Branch>> {
        let mut branches: Vec<Rc<Branch>> = Vec::new();
        for PackedBranch { parent, choice, is_only_way, fuel, cost, status } in self.branches {
            let (parent, place) = (parent.map(|parent| &branches[parent]), is_only_way.then_some((0, 1)));
            let branch = Branch::with_status(parent, choice.open(engine, start), place, status);
            branch.fuel.set(fuel);
            branch.cost.set(cost);
            branches.push(branch);
        }
        self.tree.split_off(|&position| Some(branches[position].clone())).indexed()
    }
}
