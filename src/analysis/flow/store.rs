//! The finite store: one cell for all the data, or all the closures, that one expression builds in one context.
//!
//! Invariant: cells only grow, and a context that read a cell is run again when it does.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::calls::ContextId;
use super::ints::Ints;
use super::value::{Slot, Value};
use crate::core::{CtorId, ExprId, FunctionId, Literal, Program, Type, TypeId, Types, Variant};
use crate::syntax::deep;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellId(u32);

impl CellId {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const NIL: Self = Self(2);
    pub const NO_MATCH: Self = Self(3);
    pub const DIVISION_BY_ZERO: Self = Self(4);
    pub const ANY_STRING: Self = Self(5);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Data(CtorId),
    /// Its fields are what the function captures, then this many arguments.
    Closure(FunctionId, usize),
    /// None is any string.
    Str(Option<Arc<str>>),
}

/// What tells apart two cells of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The cell has no fields, so one serves everywhere.
    Anywhere,
    Built(Option<ExprId>, ContextId),
    Typed(TypeId),
}

struct Cell {
    kind: Kind,
    fields: Vec<Slot>,
    readers: BTreeSet<ContextId>,
}

/// A `data` type can mention ever larger types. Past these bounds, one with arguments is taken for any value.
const MOST_TYPE_SIZE: usize = 32;
const MOST_TYPES: usize = 2000;

pub struct Store {
    cells: Vec<Cell>,
    addresses: FxHashMap<(Kind, Origin), CellId>,
    pub types: Types,
    typed: FxHashMap<TypeId, Value>,
    /// The declared types that have cells, in order of first use.
    pub declared: Vec<(TypeId, Value)>,
    /// The context that is running, and so is reading.
    pub reader: ContextId,
    /// The contexts that must run again.
    pub stale: BTreeSet<ContextId>,
}

impl Store {
    pub fn new() -> Self {
        let mut store = Self {
            cells: Vec::new(),
            addresses: FxHashMap::default(),
            types: Types::default(),
            typed: FxHashMap::default(),
            declared: Vec::new(),
            reader: ContextId::default(),
            stale: BTreeSet::new(),
        };
        for ctor in [CtorId::FALSE, CtorId::TRUE, CtorId::NIL, CtorId::NO_MATCH, CtorId::DIVISION_BY_ZERO] {
            store.address(Kind::Data(ctor), Origin::Anywhere, 0);
        }
        store.address(Kind::Str(None), Origin::Anywhere, 0);
        store
    }

    fn address(&mut self, kind: Kind, origin: Origin, arity: usize) -> CellId {
        let origin = if arity == 0 { Origin::Anywhere } else { origin };
        *self.addresses.entry((kind, origin)).or_insert_with_key(|(kind, _)| {
            let fields = vec![Slot::default(); arity];
            self.cells.push(Cell { kind: kind.clone(), fields, readers: BTreeSet::new() });
            CellId(self.cells.len() as u32 - 1)
        })
    }

    /// Builds a value at `site`, in the running context.
    pub fn build(&mut self, kind: Kind, site: Option<ExprId>, fields: &[Value]) -> Value {
        let id = self.address(kind, Origin::Built(site, self.reader), fields.len());
        self.write(id, fields);
        Value::of_cells([id])
    }

    fn write(&mut self, id: CellId, fields: &[Value]) {
        let cell = &mut self.cells[id.0 as usize];
        if cell.fields.iter_mut().zip(fields).fold(false, |changed, (slot, field)| slot.grow(field) | changed) {
            self.stale.append(&mut cell.readers);
        }
    }

    /// Every list of `items`.
    pub fn list(&mut self, site: ExprId, items: Value) -> Value {
        if items.is_empty() {
            return Value::of_cells([CellId::NIL]);
        }
        let cons = self.address(Kind::Data(CtorId::CONS), Origin::Built(Some(site), self.reader), 2);
        let list = Value::of_cells([CellId::NIL, cons]);
        self.write(cons, &[items, list.clone()]);
        list
    }

    pub fn literal(&mut self, literal: &Literal) -> Value {
        match literal {
            Literal::Int(n) => Value::of_ints(Ints::of(n)),
            Literal::Str(text) => self.build(Kind::Str(Some(text.clone())), None, &[]),
        }
    }

    /// Every value of a type.
    pub fn of_type(&mut self, program: &Program, ty: &Type) -> Value {
        self.all_of(self.types.of(program, ty))
    }

    fn all_of(&mut self, ty: TypeId) -> Value {
        let (is_declared, size) = (self.types.is_declared(ty), self.types.size(ty));
        let variants = match ty {
            _ if let Some(value) = self.typed.get(&ty) => return value.clone(),
            TypeId::INT => return Value::of_ints(Ints::all()),
            TypeId::TEXT => return Value::of_cells([CellId::ANY_STRING]),
            TypeId::ANY => return Value::any(),
            _ if is_declared && size > 1 && (size > MOST_TYPE_SIZE || self.typed.len() > MOST_TYPES) => {
                return Value::any();
            }
            _ => self.types.variants(ty),
        };
        let address =
            |variant: &Variant| self.address(Kind::Data(variant.ctor), Origin::Typed(ty), variant.fields.len());
        let cells: Vec<CellId> = variants.iter().map(address).collect();
        let value = Value::of_cells(cells.iter().copied());
        self.typed.insert(ty, value.clone());
        self.declared.extend(is_declared.then(|| (ty, value.clone())));
        for (cell, variant) in cells.into_iter().zip(variants.iter()) {
            let fields: Vec<Value> = variant.fields.iter().map(|&field| deep(|| self.all_of(field))).collect();
            self.write(cell, &fields);
        }
        value
    }

    pub fn kind(&self, id: CellId) -> &Kind {
        &self.cells[id.0 as usize].kind
    }

    pub fn is_string(&self, id: CellId) -> bool {
        matches!(self.kind(id), Kind::Str(_))
    }

    /// Whether the cell stands for exactly one value, and has no fields.
    pub fn is_atom(&self, id: CellId) -> bool {
        let cell = &self.cells[id.0 as usize];
        cell.fields.is_empty() && matches!(cell.kind, Kind::Data(_) | Kind::Str(Some(_)))
    }

    /// The fields as they are now. An evaluation must use `read`, so that it learns when they grow.
    pub fn peek(&self, id: CellId) -> Vec<Value> {
        self.cells[id.0 as usize].fields.iter().map(|slot| slot.value.clone()).collect()
    }

    pub fn read(&mut self, id: CellId) -> Vec<Value> {
        let cell = &mut self.cells[id.0 as usize];
        if !cell.fields.is_empty() {
            cell.readers.insert(self.reader);
        }
        self.peek(id)
    }

    /// Whether the two cells can hold the same value, judged by their kinds alone.
    pub fn alike(&self, a: CellId, b: CellId) -> bool {
        self.kind(a) == self.kind(b) || [a, b].contains(&CellId::ANY_STRING) && self.is_string(a) && self.is_string(b)
    }

    /// What is left of `value`, given that it is also one of `other`.
    pub fn meet(&self, value: &Value, other: &Value) -> Value {
        if other.any {
            return value.clone();
        }
        let mut kept = value
            .keeping(|a| other.cells.iter().any(|&b| if a == CellId::ANY_STRING { a == b } else { self.alike(a, b) }));
        kept.any = false;
        kept.ints = value.ints.meet(&other.all_ints());
        kept.loose = value.loose_ints().meet(&other.loose);
        // An arbitrary integer that was tested for one number is no accident any more.
        let shared = value.loose_ints().meet(&other.ints);
        let ints = if other.ints.single().is_some() { &mut kept.ints } else { &mut kept.loose };
        *ints = ints.join(&shared);
        let any_string = value.cells.contains(&CellId::ANY_STRING);
        let narrower = other.cells.iter().filter(|&&cell| value.any || any_string && self.is_string(cell));
        kept.join(&Value::of_cells(narrower.copied()));
        kept
    }

    /// What is left of `value`, given that it differs from one of `other`.
    pub fn apart(&self, value: &Value, other: &Value) -> Value {
        match (&other.cells[..], other.all_ints().single()) {
            ([], Some(n)) => Value { ints: value.ints.without(n), loose: value.loose.without(n), ..value.clone() },
            (&[atom], _) if !other.has_ints() && self.is_atom(atom) => value.keeping(|cell| cell != atom),
            _ => value.clone(),
        }
    }
}
