//! The top-level items that do something when a script runs. Functions and types only add to the program.

use std::sync::Arc;

use super::{ConstantId, ExprId, FunctionId, LocalId, Query, Type};
use crate::data::Data;
use crate::syntax::Span;

#[derive(Clone, Debug)]
pub struct Item {
    pub span: Span,
    pub kind: ItemKind,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Define(Definition),
    /// Gives a constant the value of a data file.
    Import(ConstantId, Arc<Data>),
    Assert(ExprId),
    Ask {
        count: Count,
        query: Query,
    },
}

impl ItemKind {
    /// Whether it gives names their values, and so runs even where queries and asserts do not.
    pub fn defines(&self) -> bool {
        matches!(self, Self::Define(_) | Self::Import(..))
    }
}

/// A top-level `let` of a non-function.
#[derive(Clone, Debug)]
pub struct Definition {
    pub constants: Vec<ConstantId>,
    /// Gives the value of the one constant, or else a tuple of their values.
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug)]
pub enum Count {
    /// `grab all`, or an `exists` or a `where` on its own.
    All,
    First(ExprId),
    /// Any other bare expression: all its results, with no closing line.
    Bare,
}

/// The inputs that the analysis commands try on a function.
#[derive(Clone, Debug)]
pub struct Spec {
    pub span: Span,
    pub name: String,
    pub target: Global,
    pub inputs: Vec<(LocalId, Type)>,
    /// The position of each input that is a function, and the types of its parameters and then its result.
    pub signatures: Vec<(usize, Vec<Type>)>,
    /// Grading puts a table in the place of each such input. These are then the functions' names, with their values.
    pub tables: Vec<(LocalId, ExprId)>,
    pub precondition: Option<ExprId>,
    /// The function that results are compared through.
    pub view: Option<ExprId>,
    /// The positions of the inputs that a search is to find, in order.
    pub free: Vec<usize>,
    /// Whether all that counts of a call is in how many ways it is `true`, as in a search. A course asks for this.
    pub is_goal: bool,
}

/// What a top-level name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Global {
    Function(FunctionId),
    Constant(ConstantId),
}
