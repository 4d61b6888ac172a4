//! Answers: the values on a finished path and what is still required of them, apart from any state.

mod arithmetic;
mod denial;
mod differences;
mod gathered;
mod identity;
mod numbering;
mod print;
mod residue;
mod rows;
mod text;

use std::ops::Range;

pub use self::gathered::Gathered;
pub use self::identity::Seen;
pub use self::print::{LONGEST_PRINTED, Printer, quoted};
pub use self::residue::Detail;
pub(super) use self::rows::Rows;
pub use self::text::{AnswerForm, AnswerText, Restrictions};
use super::Engine;
use super::state::{Kinds, State, Step};
use super::value::{Handle, Value, Var};
use crate::core::{ExprId, TypeId};

/// Its unknowns are numbered from zero, in order of appearance.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub(super) values: Vec<Value>,
    pub(super) unknowns: u32,
    pub(super) constraints: Vec<Constraint>,
    /// The unknowns that only closures hold, which do not print.
    pub(super) unseen: Range<u32>,
}

#[derive(Clone, Debug)]
pub(super) enum Constraint {
    Kinds(Var, Kinds),
    Type(Var, TypeId),
    /// At least one of these unknowns differs from its value, in which a wildcard matches anything.
    Differ(Vec<(Var, Value)>),
    Absent(Value, Var),
    /// Only with `Integers::Symbolic`, which no inner search uses.
    Integer(String),
    /// Only for tables, which print nothing: a constraint on integers, in the form that `arithmetic` gives it.
    Arithmetic(Value),
    /// Only for tables: this operator has narrowed the unknown's kinds.
    Demand(Var, Kinds, ExprId),
}

impl Answer {
    pub(super) fn of_known(values: Vec<Value>) -> Self {
        Self { values, ..Self::default() }
    }

    /// Those of the reported unknowns, and then the result if there is one.
    pub fn values(&self) -> impl Iterator<Item = Handle> {
        self.values.iter().map(Value::handle)
    }

    pub fn is_ground(&self) -> bool {
        self.unknowns == 0
    }

    /// Its constraints as text, perhaps without those that only give an unknown's type.
    pub fn conditions(&self, engine: &Engine, with_types: bool) -> Vec<String> {
        let mut alone = Self { values: Vec::new(), ..self.clone() };
        alone.constraints.retain(|each| with_types || !matches!(each, Constraint::Type(..) | Constraint::Kinds(..)));
        alone.text(engine, &[]).constraints().map(str::to_owned).collect()
    }

    /// The item of an inner `grab`'s list, with unknowns of its own in `state`.
    pub(super) fn import(&self, state: &mut State) -> Step<Value> {
        let first = self.impose(state)?;
        Ok(self.values.first().map_or(Value::TRUE, |value| State::import(value, first)))
    }

    /// Makes its unknowns in `state`, with their constraints. Returns the number of the first.
    pub(in crate::engine) fn impose(&self, state: &mut State) -> Step<u32> {
        let first = state.store.count();
        (0..self.unknowns).for_each(|_| drop(state.store.fresh()));
        let unknown = |var: &Var| Value::unknown(Var(first + var.0));
        for constraint in &self.constraints {
            match constraint {
                Constraint::Kinds(var, kinds) => state.restrict(&unknown(var), *kinds)?,
                Constraint::Type(var, ty) => {
                    state.has_types = true;
                    state.require_type(&unknown(var), *ty)?;
                }
                Constraint::Differ(pairs) => {
                    let values = Value::list(pairs.iter().map(|(_, value)| State::import(value, first)));
                    state.differ(&Value::list(pairs.iter().map(|(var, _)| unknown(var))), &values)?;
                }
                Constraint::Absent(part, var) => state.keep_out(&State::import(part, first), &unknown(var))?,
                Constraint::Integer(_) => {}
                Constraint::Arithmetic(form) => arithmetic::impose(state, &State::import(form, first))?,
                Constraint::Demand(var, kinds, operator) => state.narrow(&unknown(var), *kinds, Some(*operator))?,
            }
        }
        Ok(first)
    }
}
