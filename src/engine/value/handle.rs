//! What the outside of the engine gets for a value: it can be looked at, but not made, and no code runs on it.

use rustc_hash::FxHashMap;

use super::{Value, Var, View};
use crate::core::{CtorId, Ctors, FunctionId, Literal};
use crate::engine::Term;

/// `are_variants` looks at no more parts than this.
const PARTS_COMPARED: usize = 128;

/// A value of one engine. Its unknowns belong to the path that it came from, which may since have bound them.
#[derive(Clone, Debug)]
pub struct Handle(pub(in crate::engine) Value);

impl Value {
    pub fn handle(&self) -> Handle {
        Handle(self.clone())
    }

    pub fn of_handles(handles: &[Handle]) -> Vec<Self> {
        handles.iter().map(|handle| handle.0.clone()).collect()
    }
}

impl From<Var> for Handle {
    fn from(var: Var) -> Self {
        Self(Value::unknown(var))
    }
}

impl Handle {
    /// A constructor with `_` for each field.
    pub fn with_blanks(ctors: &Ctors, ctor: CtorId) -> Self {
        Self(Value::atom(ctor).with_blanks(ctors))
    }

    pub fn var(&self) -> Option<Var> {
        self.0.var()
    }

    pub fn truth(&self) -> Option<bool> {
        self.0.truth()
    }

    pub fn ctor(&self) -> Option<CtorId> {
        if let View::Data(ctor, _) = self.0.view() { Some(ctor) } else { None }
    }

    pub fn function(&self) -> Option<FunctionId> {
        if let View::Function(function, _) = self.0.view() { Some(function) } else { None }
    }

    pub fn literal(&self) -> Option<Literal> {
        self.0.as_text().map(|text| Literal::Str(text.into())).or_else(|| self.0.to_bigint().map(Literal::Int))
    }

    /// The fields of a constructor, or what a function holds.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Self> {
        self.0.parts().iter().map(Value::handle)
    }

    pub fn is_wildcard(&self) -> bool {
        self.0.is_wildcard()
    }

    /// Whether no unknown, bound or not, is written in it.
    pub fn is_ground(&self) -> bool {
        self.0.is_ground()
    }

    pub fn holds_function(&self) -> bool {
        self.0.holds_function()
    }

    /// Whether the two are written alike.
    pub fn is_same(&self, other: &Self) -> bool {
        self.0.is_same_value(&other.0)
    }

    /// None if it is too large.
    pub fn to_term(&self, ctors: &Ctors) -> Option<Term> {
        self.0.to_term(ctors)
    }

    /// Whether two rows of small values differ only in the names of their unknowns.
    pub fn are_variants(a: &[Self], b: &[Self]) -> bool {
        let mut pending: Vec<_> = a.iter().zip(b).map(|(a, b)| (&a.0, &b.0)).collect();
        let (mut there, mut back) = (FxHashMap::default(), FxHashMap::default());
        for _ in 0..PARTS_COMPARED {
            let Some((x, y)) = pending.pop() else { return a.len() == b.len() };
            let are_alike = match x.var().zip(y.var()) {
                Some((x, y)) => *there.entry(x).or_insert(y) == y && *back.entry(y).or_insert(x) == x,
                None => x.head().same_atom(&y.head()) && x.parts().len() == y.parts().len(),
            };
            if !are_alike {
                break;
            }
            pending.extend(x.parts().iter().zip(y.parts()));
        }
        false
    }
}
