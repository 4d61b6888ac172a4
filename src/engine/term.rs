//! The portable term: a value apart from any engine, program or thread. The public API calls it `Value`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use num_bigint::BigInt;

use crate::core::{Ctor, CtorId, FunctionId};
use crate::syntax::deep;

/// A relish value, to match on or to build. `Display` gives its source text, and a clone is cheap.
///
/// ```
/// use relish::Value;
///
/// let edge = Value::constructor("Edge", ["a".into(), 1.into()]);
/// assert_eq!(Value::list([edge.clone()]).to_string(), r#"[Edge("a", 1)]"#);
/// assert!(matches!(&edge, Value::Constructor(name, fields) if &**name == "Edge" && fields[1] == Value::Int(1)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Term {
    /// An integer that fits in 64 bits.
    Int(i64),
    /// Any other integer.
    BigInt(Arc<BigInt>),
    /// A string.
    String(Arc<str>),
    /// `true` or `false`.
    Bool(bool),
    /// A list that ends in `[]`.
    List(Items),
    /// A chain of `::` that does not, such as `1 :: _0`: its items, and last its tail.
    OpenList(Items),
    /// Two items or more, or none for `()`.
    Tuple(Items),
    /// A name, such as `Some`, and its fields.
    Constructor(Arc<str>, Items),
    /// An unknown of an answer, by the number that it prints with.
    Unknown(u32),
    /// `_` in a constraint, which matches anything.
    Wildcard,
    /// A function, which prints as `<fun>`.
    Function(Closure),
}

/// The parts of a [`Value`](Term), as a slice. They may be nested to any depth.
#[derive(Clone, Default)]
pub struct Items(Option<Arc<[Term]>>);

/// A function and what it holds. It means something only in the session that made it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Closure {
    pub(super) function: FunctionId,
    pub(super) held: Items,
}

impl Term {
    /// A list.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    /// A tuple.
    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(items.into_iter().collect())
    }

    /// A constructor with these fields, which may be none.
    pub fn constructor(name: &str, fields: impl IntoIterator<Item = Self>) -> Self {
        Self::Constructor(name.into(), fields.into_iter().collect())
    }

    /// What a constructor of a program makes of these fields, be it a list, a tuple or a Boolean.
    pub(crate) fn of_ctor(id: CtorId, ctor: &Ctor, fields: Vec<Self>) -> Self {
        let before = |items: &[Self]| fields[..1].iter().chain(items).cloned().collect();
        match (id, &fields[..]) {
            (CtorId::NIL, _) => Self::list([]),
            (CtorId::CONS, [_, Self::List(items)]) => Self::List(before(items)),
            (CtorId::CONS, [_, Self::OpenList(items)]) => Self::OpenList(before(items)),
            (CtorId::CONS, _) => Self::OpenList(fields.into_iter().collect()),
            (CtorId::FALSE | CtorId::TRUE, _) => Self::Bool(id == CtorId::TRUE),
            _ if ctor.name.is_empty() => Self::tuple(fields),
            _ => Self::Constructor(ctor.name.clone(), fields.into_iter().collect()),
        }
    }

    /// The items of a list or a tuple, or the fields of a constructor. Any other value has none.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::List(parts) | Self::OpenList(parts) | Self::Tuple(parts) | Self::Constructor(_, parts) => parts,
            _ => &[],
        }
    }

    /// The same, with `change` applied to each of its `parts`.
    pub(crate) fn map_parts(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        let mut changed = self.clone();
        if let Self::List(parts) | Self::OpenList(parts) | Self::Tuple(parts) | Self::Constructor(_, parts) =
            &mut changed
        {
            *parts = deep(|| parts.iter().map(&mut change).collect());
        }
        changed
    }

    /// The constructors, integers and strings in it, with a `::` for each item of a list and one `[]`.
    pub(crate) fn size(&self) -> usize {
        let cells = if matches!(self, Self::List(_) | Self::OpenList(_)) { self.parts().len() } else { 0 };
        match self.parts() {
            [] => 1,
            parts => 1 + cells + deep(|| parts.iter().map(Self::size).sum::<usize>()),
        }
    }
}

macro_rules! conversions {
    ($($from:ty => $make:expr),*) => {$(
        impl From<$from> for Term {
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )*};
}

conversions! {
    i64 => Term::Int,
    bool => Term::Bool,
    &str => |text: &str| Term::String(text.into()),
    String => |text: String| Term::String(text.into()),
    BigInt => |n: BigInt| i64::try_from(&n).map_or_else(|_| Term::BigInt(n.into()), Term::Int)
}

impl Items {
    /// Identifies them, if some other term holds them too.
    pub(super) fn shared_address(&self) -> Option<*const Term> {
        self.0.as_ref().filter(|items| Arc::strong_count(items) > 1).map(|items| items.as_ptr())
    }
}

impl Deref for Items {
    type Target = [Term];

    fn deref(&self) -> &[Term] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl FromIterator<Term> for Items {
    fn from_iter<I: IntoIterator<Item = Term>>(items: I) -> Self {
        let items = items.into_iter();
        Self((items.size_hint().1 != Some(0)).then(|| items.collect()))
    }
}

impl PartialEq for Items {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(&**self, &**other) || deep(|| **self == **other)
    }
}

impl Eq for Items {}

impl Hash for Items {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        deep(|| (**self).hash(hasher));
    }
}

impl fmt::Debug for Items {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        deep(|| (**self).fmt(out))
    }
}

impl Drop for Items {
    fn drop(&mut self) {
        if let Some(items) = self.0.take().filter(|items| Arc::strong_count(items) == 1) {
            deep(|| drop(items));
        }
    }
}
