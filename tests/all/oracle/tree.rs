//! The programs that the generator writes, with their types and values. Nothing here comes from the product.

use std::rc::Rc;

/// The declarations that every generated program can see.
pub const DECLARATIONS: &str = "
data Colour = Red | Green | Blue
data Nat = Z | S(Nat)
data Maybe(a) = None | Some(a)
data Tree = Leaf | Node(Tree, Tree)
letrec spin n = spin n
letrec busy n = n == 0 || busy (n - 1)
letrec last_of n = if n == 0 then () else if stop then fail () else last_of (n - 1) where stop free
";

/// A variable. No name is bound twice in one program.
pub type Name = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Bool,
    Int,
    Text,
    Colour,
    Nat,
    Tree,
    Maybe(Rc<Type>),
    List(Rc<Type>),
    Pair(Rc<Type>, Rc<Type>),
    /// Any value that holds no function.
    Any,
    Function(Rc<Type>, Rc<Type>),
}

impl Type {
    pub fn list(&self) -> Self {
        Self::List(self.clone().into())
    }

    pub fn and(&self, second: &Self) -> Self {
        Self::Pair(self.clone().into(), second.clone().into())
    }

    pub fn to(&self, result: &Self) -> Self {
        Self::Function(self.clone().into(), result.clone().into())
    }

    /// The constructors and their fields. The first is never recursive.
    pub fn variants(&self) -> Vec<(&'static str, Vec<Type>)> {
        match self {
            Self::Bool => vec![("true", vec![]), ("false", vec![])],
            Self::Colour => vec![("Red", vec![]), ("Green", vec![]), ("Blue", vec![])],
            Self::Nat => vec![("Z", vec![]), ("S", vec![Self::Nat])],
            Self::Tree => vec![("Leaf", vec![]), ("Node", vec![Self::Tree, Self::Tree])],
            Self::Maybe(item) => vec![("None", vec![]), ("Some", vec![(**item).clone()])],
            Self::List(item) => vec![("[]", vec![]), ("::", vec![(**item).clone(), self.clone()])],
            Self::Pair(a, b) => vec![("", vec![(**a).clone(), (**b).clone()])],
            Self::Int | Self::Text | Self::Any | Self::Function(..) => Vec::new(),
        }
    }

    /// Whether the type can be written after the colon of an unknown.
    pub fn has_syntax(&self) -> bool {
        match self {
            Self::Any | Self::Function(..) => false,
            Self::Maybe(item) | Self::List(item) => item.has_syntax(),
            Self::Pair(a, b) => a.has_syntax() && b.has_syntax(),
            _ => true,
        }
    }

    /// Every value, if there are finitely many.
    pub fn values(&self) -> Option<Vec<Value>> {
        if !matches!(self, Self::Bool | Self::Colour | Self::Maybe(_) | Self::Pair(..)) {
            return None;
        }
        let mut values = Vec::new();
        for (name, fields) in self.variants() {
            let fields: Vec<_> = fields.iter().map(Self::values).collect::<Option<_>>()?;
            values.extend(product(&fields).into_iter().map(|fields| Value::data(name, fields)));
        }
        Some(values)
    }

    pub fn holds(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Any, _) | (Self::Int, Value::Int(_)) | (Self::Text, Value::Text(_)) => true,
            (_, Value::Data(name, fields)) => self.variants().iter().any(|(variant, types)| {
                variant == name
                    && types.len() == fields.len()
                    && types.iter().zip(fields.iter()).all(|(ty, field)| ty.holds(field))
            }),
            _ => false,
        }
    }
}

/// Every way to take one value from each column.
pub fn product(columns: &[Vec<Value>]) -> Vec<Vec<Value>> {
    columns.iter().fold(vec![Vec::new()], |rows, column| {
        let extend = |row: &Vec<Value>, value: &Value| [&row[..], std::slice::from_ref(value)].concat();
        rows.iter().flat_map(|row| column.iter().map(move |value| extend(row, value))).collect()
    })
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Int(i128),
    Text(Rc<str>),
    /// Booleans and lists too. A tuple's name is empty.
    Data(&'static str, Rc<[Value]>),
    /// Only in an operand of `==` or `!=`.
    Wildcard,
    Closure(Rc<(Pattern, Expr)>, Env),
    /// A prelude function, and the arguments that it has so far.
    Library(&'static str, Rc<[Value]>),
}

impl Value {
    pub fn data(name: &'static str, fields: impl Into<Rc<[Value]>>) -> Self {
        Self::Data(name, fields.into())
    }

    pub fn bool(truth: bool) -> Self {
        Self::data(if truth { "true" } else { "false" }, [])
    }

    pub fn list(items: impl IntoIterator<Item = Value, IntoIter: DoubleEndedIterator>) -> Self {
        items.into_iter().rfold(Self::data("[]", []), |rest, item| Self::data("::", [item, rest]))
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Data("true", _) => Some(true),
            Self::Data("false", _) => Some(false),
            _ => None,
        }
    }

    /// The items of a list that ends in `[]`.
    pub fn items(&self) -> Option<Vec<Value>> {
        let (mut items, mut rest) = (Vec::new(), self);
        while let Self::Data("::", fields) = rest {
            items.push(fields[0].clone());
            rest = &fields[1];
        }
        matches!(rest, Self::Data("[]", _)).then_some(items)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Env {
    #[default]
    Empty,
    Value(Rc<(Name, Value, Env)>),
    Functions(Rc<[Function]>, Rc<Env>),
}

impl Env {
    pub fn with(&self, name: Name, value: Value) -> Self {
        Self::Value(Rc::new((name, value, self.clone())))
    }

    pub fn with_all(&self, bindings: impl IntoIterator<Item = (Name, Value)>) -> Self {
        bindings.into_iter().fold(self.clone(), |env, (name, value)| env.with(name, value))
    }

    pub fn get(&self, name: Name) -> Value {
        match self {
            Self::Empty => panic!("v{name} is not in scope"),
            Self::Value(entry) if entry.0 == name => entry.1.clone(),
            Self::Value(entry) => entry.2.get(name),
            Self::Functions(group, outer) => match group.iter().find(|function| function.name == name) {
                Some(function) => Value::Closure(function.code.clone(), self.clone()),
                None => outer.get(name),
            },
        }
    }
}

/// An expression made of constants, variables, wildcards and data.
pub type Pattern = Expr;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Constant(Value),
    Var(Name),
    Data(&'static str, Vec<Expr>),
    Lambda(Rc<(Pattern, Expr)>),
    Apply(Box<[Expr; 2]>),
    Binary(&'static str, Box<[Expr; 2]>),
    Negate(Box<Expr>),
    If(Box<[Expr; 3]>),
    /// The pattern, its value and the body.
    Let(Box<[Expr; 3]>),
    LetRec(Rc<[Function]>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    Try(Box<Expr>, Vec<Arm>),
    Either(Vec<Expr>),
    Exists(Box<Search>),
    /// `grab` of an `exists`, with a count or `all`.
    Grab(Option<usize>, Box<Search>),
    /// `grab all` of any other expression.
    Results(Box<Expr>),
    /// `e where (x : T) free`, for a finite type.
    Free(Name, Type, Box<Expr>),
    Blank(Box<Blank>),
}

impl Expr {
    pub const WILDCARD: Self = Self::Constant(Value::Wildcard);

    pub fn int(number: i128) -> Self {
        Self::Constant(Value::Int(number))
    }

    pub fn binary(a: Self, operator: &'static str, b: Self) -> Self {
        Self::Binary(operator, Box::new([a, b]))
    }

    pub fn apply(self, argument: Self) -> Self {
        Self::Apply(Box::new([self, argument]))
    }

    /// A call of a prelude function.
    pub fn call(name: &'static str, arguments: impl IntoIterator<Item = Self>) -> Self {
        arguments.into_iter().fold(Self::Constant(Value::Library(name, [].into())), Self::apply)
    }

    pub fn list(items: Vec<Self>) -> Self {
        items.into_iter().rfold(Self::Data("[]", vec![]), |rest, item| Self::Data("::", vec![item, rest]))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: Name,
    pub code: Rc<(Pattern, Expr)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

/// `exists names. range && goal`. The range leaves the names few enough values to try them all.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub names: Vec<Name>,
    pub range: Range,
    pub goal: Expr,
    /// Whether it is written `goal && range`, which must mean the same.
    pub range_last: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Range {
    /// `(x : T)`
    Finite(Type),
    /// `between lo hi x`
    Between(i128, i128),
    /// `member x list`
    Among(Expr),
    /// `x ++ y == list`
    Splits(Expr),
    /// `value == pattern`
    Shape(Expr, Pattern),
}

/// A call with `_` for `name`, of a function that is true if `name` is an item of `list` and `goal` holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Blank {
    pub name: Name,
    pub list: Expr,
    pub goal: Expr,
    pub call: Call,
    /// Whether the function's result goes through `id`, so that it is not plainly a Boolean.
    pub is_hidden: bool,
}

/// How the `_` gets to the function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Alone,
    InData,
    Partial,
    OfVariable,
    PartialOfVariable,
}

pub struct Unknown {
    pub name: Name,
    /// The type that is written, if any.
    pub declared: Option<Type>,
    /// The values at which the engine is compared with the evaluator.
    pub samples: Vec<Value>,
}

/// A query for the unknowns that make every conjunct true, and the values that `result` then has.
pub struct Program {
    pub functions: Vec<Rc<[Function]>>,
    pub unknowns: Vec<Unknown>,
    pub conjuncts: Vec<Expr>,
    pub result: Option<Expr>,
    /// It has no `either` and no unreported unknown, so its answers must not overlap.
    pub is_plain: bool,
    /// Its conjuncts or types confine each unknown to its samples, so its search must end.
    pub is_bounded: bool,
}
