//! Works out which outer variables each function of an item needs.
//!
//! Invariant: a function captures every variable that it uses, or that a function it mentions captures, unless it
//! binds that variable itself. Each new capture is passed on to those that mention the function, so functions that
//! call each other reach the least fixed point without a second pass.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::core::{FunctionId, LocalId};
use crate::syntax::limits::{MOST_CAPTURES, MOST_CAPTURES_IN_ITEM};

#[derive(Default)]
pub(super) struct Captures {
    /// The functions whose bodies are being lowered, outermost first.
    enclosing: Vec<FunctionId>,
    /// Has no entry for a variable bound outside every function.
    owners: FxHashMap<LocalId, FunctionId>,
    lists: FxHashMap<FunctionId, Vec<LocalId>>,
    captured: FxHashSet<(FunctionId, LocalId)>,
    mentioned_by: FxHashMap<FunctionId, Vec<FunctionId>>,
    mentions: FxHashSet<(FunctionId, FunctionId)>,
    /// The function that went over a limit. Nothing is tracked after that.
    overflow: Option<FunctionId>,
}

impl Captures {
    pub fn depth(&self) -> usize {
        self.enclosing.len()
    }

    pub fn enter(&mut self, function: FunctionId, params: &[LocalId]) {
        self.enclosing.push(function);
        params.iter().for_each(|&param| self.own(param));
    }

    pub fn leave(&mut self) {
        self.enclosing.pop();
    }

    /// Notes that the current function binds `local`.
    pub fn own(&mut self, local: LocalId) {
        if let Some(&current) = self.enclosing.last() {
            self.owners.insert(local, current);
        }
    }

    pub fn use_local(&mut self, local: LocalId) {
        if let Some(&current) = self.enclosing.last() {
            self.need(current, local);
        }
    }

    pub fn mention(&mut self, function: FunctionId) {
        let Some(&current) = self.enclosing.last() else { return };
        if self.overflow.is_none() && self.mentions.insert((current, function)) {
            self.mentioned_by.entry(function).or_default().push(current);
            for local in self.lists.get(&function).cloned().unwrap_or_default() {
                self.need(current, local);
            }
        }
    }

    fn need(&mut self, function: FunctionId, local: LocalId) {
        let owner = self.owners.get(&local).copied();
        let mut pending = smallvec::SmallVec::<[FunctionId; 8]>::from_slice(&[function]);
        while let Some(function) = pending.pop().filter(|_| self.overflow.is_none()) {
            if owner == Some(function) || !self.captured.insert((function, local)) {
                continue;
            }
            let list = self.lists.entry(function).or_default();
            list.push(local);
            if list.len() > MOST_CAPTURES || self.captured.len() > MOST_CAPTURES_IN_ITEM {
                self.overflow = Some(function);
            }
            pending.extend(self.mentioned_by.get(&function).into_iter().flatten().copied());
        }
    }

    /// The captures of each function that has any, or the function that has too many.
    pub fn finish(self) -> Result<FxHashMap<FunctionId, Vec<LocalId>>, FunctionId> {
        self.overflow.map_or(Ok(self.lists), Err)
    }
}
