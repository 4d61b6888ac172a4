//! The tables of a program.
//!
//! Invariant: tables only grow, so an id, and code compiled from it, stays good as more source is loaded.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Expr, ExprKind, Global, Pattern, Type};
use crate::syntax::{SourceFile, Sources, Span};

macro_rules! tables {
    ($($id:ident => $table:ident: $entry:ty, $add:ident;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl Index<$id> for Program {
            type Output = $entry;

            fn index(&self, id: $id) -> &$entry {
                &self.$table[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$table[id.0 as usize]
            }
        }

        impl Program {
            pub fn $add(&mut self, entry: $entry) -> $id {
                self.$table.push(entry);
                $id(self.$table.len() as u32 - 1)
            }
        }
    )*};
}

tables! {
    ExprId => exprs: Expr, add_expr;
    PatternId => patterns: Pattern, add_pattern;
    LocalId => locals: Local, add_local;
    FunctionId => functions: Function, add_function;
    ConstantId => constants: Constant, add_constant;
    DataId => data_types: DataType, add_data_type;
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub sources: Sources,
    pub ctors: Ctors,
    pub exprs: Vec<Expr>,
    pub patterns: Vec<Pattern>,
    pub locals: Vec<Local>,
    pub functions: Vec<Function>,
    pub constants: Vec<Constant>,
    pub data_types: Vec<DataType>,
    /// Each name that has been lowered, in that order, if an editor has asked for them.
    pub occurrences: Option<Vec<(Span, Referent)>>,
}

/// What a name in the source stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Local(LocalId),
    /// Also a function that is named inside an expression.
    Global(Global),
    Ctor(CtorId),
    Type(DataId),
}

impl Program {
    /// The whole of a definition.
    pub fn span_of(&self, global: Global) -> Span {
        match global {
            Global::Function(function) => self[function].span,
            Global::Constant(constant) => self[constant].span,
        }
    }

    /// Whether a place is in the prelude or a built-in library.
    pub fn is_built_in(&self, span: Span) -> bool {
        self.sources.file(span.file).built_in
    }

    pub fn expr(&mut self, span: Span, kind: ExprKind) -> ExprId {
        self.add_expr(Expr { span, kind })
    }

    /// A constant whose value comes from outside, and not from source.
    pub fn add_given(&mut self, name: &str) -> ConstantId {
        let file = self.sources.add(SourceFile { name: "<value>".to_owned(), text: name.into(), built_in: false });
        self.add_constant(Constant {
            name: name.to_owned(),
            span: Span::new(file, 0..name.len()),
            doc: None,
            data_type: None,
        })
    }

    pub(super) fn size(&self) -> [usize; 6] {
        let Self { exprs, patterns, locals, functions, constants, data_types, .. } = self;
        [exprs.len(), patterns.len(), locals.len(), functions.len(), constants.len(), data_types.len()]
    }

    /// Drops the half-made entries of a failed load, whose ids nobody has seen.
    pub(super) fn truncate(&mut self, [exprs, patterns, locals, functions, constants, data_types]: [usize; 6]) {
        self.exprs.truncate(exprs);
        self.patterns.truncate(patterns);
        self.locals.truncate(locals);
        self.functions.truncate(functions);
        self.constants.truncate(constants);
        self.data_types.truncate(data_types);
    }
}

/// A variable. Each binder has an id of its own, and an inner function uses the same id for what it captures.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// None for a `fun`.
    pub name: Option<String>,
    /// The whole definition.
    pub span: Span,
    pub doc: Option<String>,
    /// Whether each different call is worked out once, and gives each of its results once.
    pub is_tabled: bool,
    /// The outer locals that the body needs, those of the functions that it mentions included.
    pub captures: Vec<LocalId>,
    /// At least one.
    pub params: Vec<LocalId>,
    pub body: ExprId,
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub name: String,
    /// The whole definition.
    pub span: Span,
    pub doc: Option<String>,
    /// If its value is that of a data file, a type that covers it.
    pub data_type: Option<Type>,
}

#[derive(Clone, Debug)]
pub struct DataType {
    pub name: String,
    pub span: Span,
    pub doc: Option<String>,
    pub params: Vec<String>,
    pub variants: Vec<(CtorId, Vec<Type>)>,
}

/// A constructor: a name and an arity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CtorId(pub u32);

impl CtorId {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const NIL: Self = Self(2);
    pub const CONS: Self = Self(3);
    pub const UNIT: Self = Self(4);
    pub const NO_MATCH: Self = Self(5);
    pub const DIVISION_BY_ZERO: Self = Self(6);

    pub fn of_bool(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ctor {
    /// Empty for a tuple.
    pub name: Arc<str>,
    pub arity: usize,
}

/// Every constructor in use. The tuple of each arity that a `Type` or an inner `grab` needs is among them.
#[derive(Clone, Debug)]
pub struct Ctors {
    by_id: Vec<Ctor>,
    by_name: FxHashMap<Arc<str>, Vec<CtorId>>,
}

impl Default for Ctors {
    fn default() -> Self {
        let mut ctors = Self { by_id: Vec::new(), by_name: FxHashMap::default() };
        let built_in =
            [("false", 0), ("true", 0), ("[]", 0), ("::", 2), ("", 0), ("NoMatch", 0), ("DivisionByZero", 0)];
        for (name, arity) in built_in {
            ctors.intern(name, arity);
        }
        ctors
    }
}

impl Ctors {
    pub fn intern(&mut self, name: &str, arity: usize) -> CtorId {
        self.find(name, arity).unwrap_or_else(|| {
            let (id, name) = (CtorId(self.by_id.len() as u32), Arc::<str>::from(name));
            self.by_name.entry(name.clone()).or_default().push(id);
            self.by_id.push(Ctor { name, arity });
            id
        })
    }

    pub fn tuple(&mut self, arity: usize) -> CtorId {
        self.intern("", arity)
    }

    pub fn find(&self, name: &str, arity: usize) -> Option<CtorId> {
        self.by_name.get(name)?.iter().copied().find(|&ctor| self[ctor].arity == arity)
    }

    pub fn get(&self, ctor: CtorId) -> Option<&Ctor> {
        self.by_id.get(ctor.0 as usize)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (CtorId, &Ctor)> {
        (0..self.by_id.len() as u32).map(CtorId).zip(&self.by_id)
    }
}

impl Index<CtorId> for Ctors {
    type Output = Ctor;

    fn index(&self, id: CtorId) -> &Ctor {
        &self.by_id[id.0 as usize]
    }
}
