//! Names for the unknowns of one path.
//!
//! An unknown is called what the user's code first called it, with a number if that name is taken: `rest`, `rest2`.
//! The others are `_0`, `_1`, ...
//!
//! Invariant: a name is given out only when it is printed, so numbers stay small, and then holds for the rest of the path.

use std::cell::RefCell;

use crate::core::LocalId;
use crate::engine::{Cursor, Handle, Var};

/// Only this many of the newest names follow their unknowns through a unification.
const NAMES_FOLLOWED: usize = 64;

#[derive(Default)]
pub struct Names {
    /// The user's variables that have held an unknown, oldest first.
    held: Vec<(Var, LocalId)>,
    shown: RefCell<Vec<(Var, String)>>,
}

#[derive(Clone, Copy)]
pub struct Mark(usize, usize);

fn root(cursor: &Cursor, var: Var) -> Option<Var> {
    cursor.resolve(&var.into()).var()
}

impl Names {
    pub fn mark(&self) -> Mark {
        Mark(self.held.len(), self.shown.borrow().len())
    }

    pub fn rollback(&mut self, mark: Mark) {
        self.held.truncate(mark.0);
        self.shown.get_mut().truncate(mark.1);
    }

    pub fn hold(&mut self, var: Var, local: LocalId) {
        self.held.push((var, local));
    }

    /// Passes each name to the root of its class. Once the next step has bound the class, its members cannot be found.
    pub fn follow_roots(&mut self, cursor: &Cursor) {
        let shown = self.shown.get_mut();
        for index in shown.len().saturating_sub(NAMES_FOLLOWED)..shown.len() {
            let moved = root(cursor, shown[index].0).filter(|&root| shown.iter().rev().all(|(var, _)| *var != root));
            moved.into_iter().for_each(|root| shown.push((root, shown[index].1.clone())));
        }
    }

    /// The name that `var` had when an event noted it, although it may since have been bound or made equal to another.
    pub fn then(&self, cursor: &Cursor, var: Var) -> String {
        let own = self.shown.borrow().iter().find(|(shown, _)| *shown == var).map(|(_, name)| name.clone());
        own.unwrap_or_else(|| self.now(cursor, var))
    }

    /// The oldest name among the unknowns that equal `var`.
    pub fn now(&self, cursor: &Cursor, var: Var) -> String {
        let class = root(cursor, var);
        let is_same = |other: Var| other == var || (class.is_some() && root(cursor, other) == class);
        if let Some((_, name)) = self.shown.borrow().iter().find(|(shown, _)| is_same(*shown)) {
            return name.clone();
        }
        let local = self.held.iter().find(|(held, _)| is_same(*held));
        self.give(var, local.map(|(_, local)| cursor.engine().program()[*local].name.as_str()))
    }

    /// Whether `var`, or an unknown that equals it, has been held by a variable of the user's.
    pub fn is_held(&self, cursor: &Cursor, var: Var) -> bool {
        self.held.iter().any(|(held, _)| root(cursor, *held) == Some(var))
    }

    /// Gives `var` the first name from `stem` that is free.
    pub fn give(&self, var: Var, stem: Option<&str>) -> String {
        let mut shown = self.shown.borrow_mut();
        let spell = |number: usize| match stem {
            None => format!("_{number}"),
            Some(stem) if number == 0 => stem.to_owned(),
            Some(stem) if stem.ends_with(char::is_numeric) => format!("{stem}_{}", number + 1),
            Some(stem) => format!("{stem}{}", number + 1),
        };
        let name = (0..).map(spell).find(|name| shown.iter().all(|(_, taken)| taken != name)).unwrap_or_default();
        shown.push((var, name.clone()));
        name
    }

    /// The unknowns that have a name and no value, oldest first.
    pub fn open(&self, cursor: &Cursor) -> Vec<Var> {
        let shown: Vec<Handle> =
            self.shown.borrow().iter().filter_map(|(var, _)| root(cursor, *var)).map(Handle::from).collect();
        cursor.unknowns_in(&shown)
    }
}
