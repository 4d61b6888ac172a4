//! The store: what is known about each unknown. No other module imports ena.
//!
//! Invariant: a rollback undoes everything since its snapshot, facts and watchers included. Alternatives share one
//! store, so anything left behind would silently cost a sibling its answers.

use ena::undo_log::{NoUndo, Snapshot, Snapshots, VecLog};
use ena::unify::{Delegate, NoError, UnificationTableStorage, UnifyKey, UnifyValue};
use rustc_hash::FxHashSet;

use super::agenda::GoalId;
use super::atoms::{AtomLists, Atoms};
use crate::core::ExprId;
use crate::core::TypeId;
use crate::engine::value::{Value, Var, View};
use crate::solver::IntVar;

/// A set of the three kinds of value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub const INT: Self = Self(1);
    pub const TEXT: Self = Self(2);
    pub const OTHER: Self = Self(4);
    pub const ALL: Self = Self(7);

    #[inline]
    pub fn of(value: &Value) -> Self {
        match value.view() {
            View::Small(_) | View::Big(_) => Self::INT,
            View::Text(_) => Self::TEXT,
            _ => Self::OTHER,
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// These kinds if `truth`, and else all the others.
    pub fn when(self, truth: bool) -> Self {
        if truth { self } else { Self(!self.0 & Self::ALL.0) }
    }
}

/// A list of watchers. Zero is the empty list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct List(u32);

impl List {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// What is required of an unbound unknown alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub kinds: Kinds,
    /// `ANY`, or a type with constructors.
    pub ty: TypeId,
    pub int: Option<IntVar>,
    /// Heads that it does not have.
    pub excluded: Atoms,
    /// Atoms that are nowhere in it.
    pub absent: Atoms,
    /// The operator that narrowed `kinds`, and the kinds that it has without that.
    pub demand: Option<(ExprId, Kinds)>,
}

const NO_FACTS: Facts =
    Facts { kinds: Kinds::ALL, ty: TypeId::ANY, int: None, excluded: Atoms::NONE, absent: Atoms::NONE, demand: None };

/// Facts that many unknowns share, so that they need no record of their own. `Notes::facts` counts on from these.
static COMMON_FACTS: [Facts; 4] = [
    NO_FACTS,
    Facts { kinds: Kinds::OTHER, ty: TypeId::BOOL, ..NO_FACTS },
    Facts { kinds: Kinds::TEXT, ..NO_FACTS },
    Facts { kinds: Kinds::INT, ..NO_FACTS },
];

/// What a class of unknowns is bound to, or else `Value::EMPTY`.
#[derive(Clone, Debug)]
pub struct Binding(Value);

/// What the root of an unbound class has besides. These change several times for each binding, so they are kept
/// beside ena's table, where a change costs a tenth as much.
#[derive(Clone, Copy)]
struct Notes {
    facts: u32,
    watchers: List,
}

impl UnifyKey for Var {
    type Value = Binding;

    fn index(&self) -> u32 {
        self.0
    }

    fn from_index(index: u32) -> Self {
        Self(index)
    }

    fn tag() -> &'static str {
        "unknown"
    }
}

impl UnifyValue for Binding {
    type Error = NoError;

    /// Only an unbound class is ever bound or joined.
    #[inline(always)]
    fn unify_values(_: &Self, second: &Self) -> Result<Self, NoError> {
        Ok(second.clone())
    }
}

#[derive(Default)]
pub struct Store {
    table: UnificationTableStorage<Var>,
    log: VecLog<ena::snapshot_vec::UndoLog<Delegate<Var>>>,
    /// For a key that is no root, the root that it joined. ena's `find` needs `&mut`, which would make every read-only
    /// walk clone what it meets. An entry is rewritten at each union, so it needs no undoing.
    joined: Vec<Value>,
    notes: Vec<Notes>,
    old_notes: Vec<(Var, Notes)>,
    facts: Vec<Facts>,
    pub atoms: AtomLists,
    watchers: Vec<(GoalId, List)>,
}

pub struct StoreMark {
    snapshot: Snapshot,
    unknowns: u32,
    old_notes: u32,
    facts: u32,
    atoms: u32,
    watchers: u32,
}

impl Store {
    pub fn mark(&mut self) -> StoreMark {
        StoreMark {
            snapshot: self.log.start_snapshot(),
            unknowns: self.count(),
            old_notes: self.old_notes.len() as u32,
            facts: self.facts.len() as u32,
            atoms: self.atoms.mark(),
            watchers: self.watchers.len() as u32,
        }
    }

    /// Later marks are spent too.
    pub fn rollback(&mut self, mark: StoreMark) {
        self.log.rollback_to(|| &mut self.table, mark.snapshot);
        self.old_notes
            .drain(mark.old_notes as usize..)
            .rev()
            .for_each(|(root, notes)| self.notes[root.0 as usize] = notes);
        self.notes.truncate(self.table.len());
        self.facts.truncate(mark.facts as usize);
        self.atoms.rollback(mark.atoms);
        self.watchers.truncate(mark.watchers as usize);
    }

    /// Drops the bindings of the unknowns made after `start` that `live` does not lead to. Returns how many things
    /// it looked at.
    pub fn forget_since(&mut self, start: &StoreMark, live: Vec<&Value>) -> usize {
        let (mut is_reached, mut cells) = (vec![false; self.table.len()], FxHashSet::default());
        let mut pending = live;
        while let Some(value) = pending.pop() {
            match value.var() {
                Some(var) if !std::mem::replace(&mut is_reached[var.0 as usize], true) => {
                    let binding = self.table.try_probe_value(var);
                    pending.push(binding.map_or_else(|| &self.joined[var.0 as usize], |Binding(bound)| bound));
                }
                None if !value.is_ground() && cells.insert(value.identity()) => pending.extend(value.parts()),
                _ => {}
            }
        }
        for var in (start.unknowns..self.count()).map(Var).filter(|var| !is_reached[var.0 as usize]) {
            // The solver can still name an unknown that no goal holds.
            if self.table.try_probe_value(var).is_some_and(|Binding(bound)| bound.is_cell())
                && self.facts(var).int.is_none()
            {
                self.table.with_log(NoUndo).union_value(var, Binding(Value::NIL));
            }
        }
        is_reached.len() + cells.len()
    }

    /// The number of unknowns made so far, which is also the next one's key.
    pub fn count(&self) -> u32 {
        self.table.len() as u32
    }

    #[inline]
    pub fn fresh(&mut self) -> Value {
        self.fresh_with(0)
    }

    pub fn fresh_bool(&mut self) -> Value {
        self.fresh_with(1)
    }

    #[inline(always)]
    fn fresh_with(&mut self, facts: u32) -> Value {
        self.notes.push(Notes { facts, watchers: List(0) });
        Value::unknown(self.table.with_log(&mut self.log).new_key(Binding(Value::EMPTY)))
    }

    /// What `value` stands for at its top: no unknown, or else the root of an unbound class.
    #[inline(always)]
    pub fn resolve<'a>(&'a self, mut value: &'a Value) -> &'a Value {
        while let Some(var) = value.var() {
            match self.table.try_probe_value(var) {
                Some(Binding(bound)) if bound.is(&Value::EMPTY) => break,
                Some(Binding(bound)) => return bound,
                None => value = &self.joined[var.0 as usize],
            }
        }
        value
    }

    #[inline(always)]
    fn notes(&self, root: Var) -> Notes {
        debug_assert!(self.table.try_probe_value(root).is_some(), "only a resolved unknown is looked up");
        self.notes[root.0 as usize]
    }

    /// Returns the watchers that it had.
    #[inline(always)]
    fn set_notes(&mut self, root: Var, notes: Notes) -> List {
        let old = std::mem::replace(&mut self.notes[root.0 as usize], notes);
        self.old_notes.push((root, old));
        old.watchers
    }

    #[inline(always)]
    pub fn has_facts(&self, root: Var) -> bool {
        self.notes(root).facts != 0
    }

    #[inline(always)]
    pub fn facts(&self, root: Var) -> &Facts {
        let index = self.notes(root).facts as usize;
        COMMON_FACTS.get(index).unwrap_or_else(|| &self.facts[index - COMMON_FACTS.len()])
    }

    /// Returns the watchers, which watch it no longer.
    pub fn set_facts(&mut self, root: Var, facts: Facts) -> List {
        let index = COMMON_FACTS.iter().position(|common| *common == facts).unwrap_or_else(|| {
            self.facts.push(facts);
            self.facts.len() + COMMON_FACTS.len() - 1
        });
        self.set_notes(root, Notes { facts: index as u32, watchers: List(0) })
    }

    /// Binds `root` to what is no unknown, and returns its watchers.
    #[inline]
    pub fn bind(&mut self, root: Var, value: Value) -> List {
        self.table.with_log(&mut self.log).union_value(root, Binding(value));
        self.watchers_of(root)
    }

    /// Joins two classes into one with the facts and watchers of `kept`, and returns its root.
    pub fn join(&mut self, lost: Var, kept: Var) -> Var {
        self.table.with_log(&mut self.log).union(lost, kept);
        let (root, other) = if self.table.try_probe_value(kept).is_some() { (kept, lost) } else { (lost, kept) };
        if root != kept {
            self.set_notes(root, self.notes[kept.0 as usize]);
        }
        if self.joined.len() <= other.0 as usize {
            self.joined.resize(self.table.len(), Value::EMPTY);
        }
        self.joined[other.0 as usize] = Value::unknown(root);
        root
    }

    #[inline(always)]
    pub fn watchers_of(&self, root: Var) -> List {
        self.notes(root).watchers
    }

    /// Adds a watcher. Finished ones at the front are dropped, or a long search would walk them again and again.
    #[inline(always)]
    pub fn watch(&mut self, root: Var, goal: GoalId, is_live: impl Fn(GoalId) -> bool) {
        let mut rest = self.watchers_of(root);
        while let Some(&(first, next)) = self.watchers.get((rest.0 as usize).wrapping_sub(1)) {
            if first == goal {
                return;
            } else if is_live(first) {
                break;
            }
            rest = next;
        }
        self.watchers.push((goal, rest));
        let watchers = List(self.watchers.len() as u32);
        self.set_notes(root, Notes { watchers, ..self.notes(root) });
    }

    #[inline(always)]
    pub fn watchers(&self, mut list: List) -> impl Iterator<Item = GoalId> {
        std::iter::from_fn(move || {
            let goal;
            (goal, list) = *self.watchers.get((list.0 as usize).wrapping_sub(1))?;
            Some(goal)
        })
    }
}
