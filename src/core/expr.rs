//! Expressions and patterns of the core form. They refer to their parts by id, so any depth can be dropped or cloned.

use std::sync::Arc;

use num_bigint::BigInt;

use super::{ConstantId, CtorId, DataId, ExprId, FunctionId, LocalId, PatternId};
use crate::syntax::Span;

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Local(LocalId),
    Constant(ConstantId),
    /// A top-level function, a `fun`, or a name bound by a local `letrec`, closed over the function's `captures`.
    Function(FunctionId),
    /// `_`: a fresh unknown.
    Fresh,
    /// `_` in the data written as an operand of `==` or `!=`. Only `Construct` lies between it and the comparison.
    Wildcard,
    /// Also `true`, `false`, tuples and lists.
    Construct(CtorId, Vec<ExprId>),
    /// The callee and at least one argument.
    Apply(ExprId, Vec<ExprId>),
    /// Has exactly as many operands as the primitive takes.
    Primitive(Primitive, Vec<ExprId>),
    Let {
        local: LocalId,
        value: ExprId,
        body: ExprId,
    },
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        written: Conditional,
    },
    /// Also `let` and parameters with a pattern.
    Match {
        subject: ExprId,
        arms: Vec<Arm>,
    },
    /// The arms see the raised value as `error`.
    Try {
        body: ExprId,
        error: LocalId,
        arms: Vec<Arm>,
    },
    /// `body where unknowns free`. Also a call with `_` in its arguments, which has a `projection`.
    Free {
        unknowns: Vec<Unknown>,
        body: ExprId,
        projection: Option<Box<Projection>>,
    },
    Exists {
        unknowns: Vec<Unknown>,
        body: ExprId,
    },
    Either(Vec<ExprId>),
    /// No count means `all`. The form of the query is never `Where`.
    Grab {
        count: Option<ExprId>,
        query: Query,
    },
}

/// How to run a call with `_` in its arguments, so that it is `false` only if no value for them makes it `true`.
///
/// This only takes results away, so an analysis may read the call as a plain `where`. These expressions share the call
/// and its unknowns, and are no parts of the `Free`.
#[derive(Clone, Debug)]
pub struct Projection {
    /// If the call has its `_` only from inner calls that may be partial: their callees and numbers of arguments.
    pub only_if_partial: Vec<(ExprId, u32)>,
    /// The whole, if the call is a test.
    pub test: ExprId,
    /// `test`, with the errors that the call raises, for a `try` to catch.
    pub raising_test: ExprId,
    /// A list of the unknowns, and the name that `denial` has for it. No other local of `denial` has a higher id.
    pub blanks: (ExprId, LocalId),
    /// For any other call, once it has given `false`: `false` if no values make it `true` and these are the first that
    /// make it `false`, and else no result.
    pub denial: ExprId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Int(BigInt),
    Str(Arc<str>),
}

/// How an `If` was spelled. Chains of `&&` and `||` nest to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conditional {
    If,
    /// `if a then b else false`
    And,
    /// `if a then true else b`
    Or,
    /// The prelude's `not`, applied: `if a then false else true`
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    /// `-e` is `0 - e`, unless `e` is a literal.
    Arithmetic(Arithmetic),
    Order(Order),
    Equal,
    NotEqual,
    /// `error v`
    Raise,
    IsInt,
    IsString,
    Absent,
    Enumerate,
    /// Takes one operand, ignores it, and has no result.
    Fail,
    Chars,
    Cat,
    Show,
    Nodes,
    Debug,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug)]
pub struct Arm {
    pub pattern: PatternId,
    pub guard: Option<ExprId>,
    pub body: ExprId,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub span: Span,
    pub kind: PatternKind,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Any,
    Bind(LocalId),
    Literal(Literal),
    Construct(CtorId, Vec<PatternId>),
}

#[derive(Clone, Debug)]
pub struct Unknown {
    pub local: LocalId,
    pub ty: Option<Type>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A type variable outside a `data` declaration: any value.
    Any,
    Int,
    String,
    Bool,
    List(Box<Type>),
    Tuple(Vec<Type>),
    Data(DataId, Vec<Type>),
    /// A parameter of the enclosing `data` declaration, by position.
    Parameter(usize),
}

/// What a search looks for.
#[derive(Clone, Debug)]
pub struct Query {
    pub form: QueryForm,
    /// The unknowns of the leading `exists` chain, or of the `where`. For `Results`, only a key needs any.
    pub unknowns: Vec<Unknown>,
    /// Those of `unknowns` whose names do not start with `_`.
    pub reported: Vec<LocalId>,
    pub body: ExprId,
    /// Whether an answer that would print as an earlier one did is left out.
    pub is_distinct: bool,
    /// What the answers are put in order by. It sees the unknowns.
    pub key: Option<ExprId>,
}

impl Query {
    /// The search of this form that has no unknowns.
    pub fn of(form: QueryForm, body: ExprId) -> Self {
        Self { form, unknowns: Vec::new(), reported: Vec::new(), body, is_distinct: false, key: None }
    }

    /// Its body, and its key if it has one.
    pub fn parts(&self) -> impl Iterator<Item = ExprId> + use<> {
        [self.body].into_iter().chain(self.key)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryForm {
    /// An answer for each way that the body is true.
    Exists,
    /// An answer for each result of the body but `false`.
    Where,
    /// An answer for each result of the body.
    Results,
}
