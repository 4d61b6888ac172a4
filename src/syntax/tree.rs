//! The syntax tree: a file as it was written, with names not yet resolved.
//!
//! Invariant: only patterns and types own their parts, and those are no deeper than their brackets. Expressions, which
//! a chain of operators makes deep, refer to their parts by id, so dropping a tree never overflows the stack.

use std::ops::Index;

use num_bigint::BigInt;

use super::Span;

#[derive(Debug, Default)]
pub struct Tree<'a> {
    pub items: Vec<Item<'a>>,
    /// The text that was passed over for its syntax errors.
    pub broken: Vec<Span>,
    exprs: Vec<Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Node(u32);

impl<'a> Tree<'a> {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr<'a>> {
        self.exprs.iter()
    }

    pub(super) fn add(&mut self, span: Span, kind: ExprKind<'a>) -> Node {
        self.exprs.push(Expr { span, kind });
        Node(self.exprs.len() as u32 - 1)
    }

    /// The expression inside any parentheses around `node`.
    pub fn bare(&self, mut node: Node) -> &Expr<'a> {
        while let ExprKind::Parens(inner) = self[node].kind {
            node = inner;
        }
        &self[node]
    }
}

impl<'a> Index<Node> for Tree<'a> {
    type Output = Expr<'a>;

    fn index(&self, node: Node) -> &Expr<'a> {
        &self.exprs[node.0 as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Debug)]
pub struct Item<'a> {
    pub span: Span,
    pub kind: ItemKind<'a>,
}

#[derive(Debug)]
pub enum ItemKind<'a> {
    Define(Bindings<'a>),
    Data(Vec<TypeDef<'a>>),
    Import(Import<'a>),
    Assert(Node),
    Spec(Spec<'a>),
    Query(Node),
}

#[derive(Debug)]
pub struct Spec<'a> {
    pub name: Name<'a>,
    pub inputs: Vec<Unknown<'a>>,
    /// The position of each input that is a function, and the types of its parameters and then its result.
    pub signatures: Vec<(usize, Vec<Type<'a>>)>,
    pub precondition: Option<Node>,
    /// A function of the result.
    pub view: Option<Node>,
    /// The inputs that a search is to find.
    pub free: Vec<Name<'a>>,
}

#[derive(Debug)]
pub struct Import<'a> {
    pub path: String,
    pub path_span: Span,
    pub form: ImportForm<'a>,
}

#[derive(Debug)]
pub enum ImportForm<'a> {
    /// The file's definitions, perhaps under a qualifier.
    Source(Option<&'a str>),
    /// What the file holds, as a value with this name.
    Data(Name<'a>, Vec<Column<'a>>),
}

#[derive(Debug)]
pub struct Column<'a> {
    pub name: String,
    /// Whether the name is written as a string, which must be the heading letter for letter.
    pub is_exact: bool,
    pub span: Span,
    pub ty: Type<'a>,
    pub type_span: Span,
}

#[derive(Debug)]
pub enum Bindings<'a> {
    Let(Box<Binding<'a>>),
    Letrec(Vec<Binding<'a>>),
}

#[derive(Debug)]
pub struct Binding<'a> {
    /// From the `tabled`, `let`, `letrec` or `and` to the end of the value.
    pub span: Span,
    pub is_tabled: bool,
    /// The target and the parameters, with their parentheses.
    pub head: Span,
    /// A name, if there are parameters.
    pub target: Pattern<'a>,
    pub params: Vec<Pattern<'a>>,
    pub value: Node,
}

#[derive(Debug)]
pub struct Expr<'a> {
    pub span: Span,
    pub kind: ExprKind<'a>,
}

#[derive(Debug)]
pub enum ExprKind<'a> {
    /// Also `Module.name`.
    Name(&'a str),
    /// `_`
    Blank,
    Literal(Literal),
    Constructor(Name<'a>, Vec<Node>),
    Parens(Node),
    Tuple(Vec<Node>),
    List(Vec<Node>),
    Apply(Node, Vec<Node>),
    Negate(Node),
    Binary {
        operator: Operator,
        sign: Span,
        left: Node,
        right: Node,
    },
    Let(Bindings<'a>, Node),
    Fun(Vec<Pattern<'a>>, Node),
    If {
        condition: Node,
        then: Node,
        otherwise: Node,
    },
    Exists(Vec<Unknown<'a>>, Node),
    Where(Vec<Unknown<'a>>, Node),
    Match(Node, Vec<Arm<'a>>),
    Try(Node, Vec<Arm<'a>>),
    Either(Vec<Node>),
    Grab {
        count: Option<Node>,
        is_distinct: bool,
        goal: Node,
        /// What follows `by`.
        key: Option<Node>,
    },
}

#[derive(Debug)]
pub enum Literal {
    Int(BigInt),
    Str(String),
    Bool(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Cons,
    Append,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Debug)]
pub struct Arm<'a> {
    pub pattern: Pattern<'a>,
    pub guard: Option<Node>,
    pub body: Node,
}

#[derive(Debug)]
pub struct Pattern<'a> {
    pub span: Span,
    pub kind: PatternKind<'a>,
}

#[derive(Debug)]
pub enum PatternKind<'a> {
    Blank,
    Name(&'a str),
    Literal(Literal),
    Constructor(Name<'a>, Vec<Pattern<'a>>),
    Tuple(Vec<Pattern<'a>>),
    /// `[a, b]`, or with a tail `a :: b :: tail`.
    List(Vec<Pattern<'a>>, Option<Box<Pattern<'a>>>),
}

#[derive(Debug)]
pub struct Unknown<'a> {
    pub name: Name<'a>,
    pub ty: Option<Type<'a>>,
}

#[derive(Clone, Debug)]
pub enum Type<'a> {
    Variable(Name<'a>),
    Named(Name<'a>, Vec<Type<'a>>),
    List(Box<Type<'a>>),
    Tuple(Vec<Type<'a>>),
}

#[derive(Debug)]
pub struct TypeDef<'a> {
    /// From the `data` or `and` to the end of the last variant.
    pub span: Span,
    pub name: Name<'a>,
    pub params: Vec<Name<'a>>,
    pub variants: Vec<(Name<'a>, Vec<Type<'a>>)>,
}
