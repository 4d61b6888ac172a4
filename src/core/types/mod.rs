//! Types as sets of values: which constructors each allows, and how many values it has.
//!
//! Invariant: `variants` leaves out exactly the constructors that are proved to start no finite value. Where that
//! cannot be told, the constructor stays and its count is `Unknown`.

mod count;
mod height;
mod meet;
mod name;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::count::Cardinality;
use self::count::Counter;
use crate::core::{CtorId, DataId, DataType, Program, Type};
use crate::syntax::deep;
use crate::work::Work;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(pub u32);

impl TypeId {
    pub const ANY: Self = Self(0);
    pub const INT: Self = Self(1);
    pub const TEXT: Self = Self(2);
    pub const BOOL: Self = Self(3);
    const EMPTY: Self = Self(4);

    /// Whether it has values with no constructor: it is `ANY`, `INT` or `TEXT`.
    pub fn is_scalar(self) -> bool {
        self <= Self::TEXT
    }
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub ctor: CtorId,
    pub fields: Vec<TypeId>,
    /// How many values start with it.
    pub count: Cardinality,
    nesting: OnceCell<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Form {
    Any,
    Int,
    Text,
    Bool,
    Empty,
    List(TypeId),
    Tuple(CtorId, Vec<TypeId>),
    Data(DataId, Vec<TypeId>),
    /// The values of all these types that hold none of these atoms. Both lists are sorted.
    Meet(Vec<TypeId>, Vec<CtorId>),
}

impl Form {
    fn parts(&self) -> &[TypeId] {
        match self {
            Self::List(item) => std::slice::from_ref(item),
            Self::Tuple(_, parts) | Self::Data(_, parts) => parts,
            _ => &[],
        }
    }
}

struct Entry {
    form: Form,
    variants: Option<Rc<[Variant]>>,
    count: Option<Cardinality>,
    /// The constructors and the scalar types that its values can hold, if unfolding has found them all.
    contents: Option<Option<Rc<Contents>>>,
    /// The number of its parts, as written.
    size: usize,
}

#[derive(Default)]
struct Contents {
    ctors: FxHashSet<CtorId>,
    types: FxHashSet<TypeId>,
}

/// A type whose parameters grow as it recurses unfolds into endlessly many, so unfolding is bounded.
const MOST_UNFOLDED: usize = 4096;

#[derive(Default)]
struct Table {
    entries: Vec<Entry>,
    ids: FxHashMap<Form, TypeId>,
    declarations: Vec<DataType>,
    tuples: FxHashMap<usize, CtorId>,
    /// How many of the program's constructors have been searched for `tuples`.
    ctors_seen: usize,
    /// Whether a type has a value of at most this height.
    fits: FxHashMap<(TypeId, u32), bool>,
    /// By the atoms that they leave out.
    counters: FxHashMap<Vec<CtorId>, Counter>,
    has_doubts: bool,
}

pub struct Types(RefCell<Table>);

impl Default for Types {
    fn default() -> Self {
        let mut table = Table::default();
        for form in [Form::Any, Form::Int, Form::Text, Form::Bool, Form::Empty] {
            table.intern(form);
        }
        Self(RefCell::new(table))
    }
}

impl Types {
    pub fn of(&self, program: &Program, ty: &Type) -> TypeId {
        let mut table = self.0.borrow_mut();
        let known = table.declarations.len();
        table.declarations.extend_from_slice(&program.data_types[known..]);
        let tuples = program.ctors.iter().skip(table.ctors_seen).filter(|(_, ctor)| ctor.name.is_empty());
        table.tuples.extend(tuples.map(|(id, ctor)| (ctor.arity, id)));
        table.ctors_seen = program.ctors.iter().len();
        table.instantiate(ty, &[])
    }

    /// The constructors of a type that is not `ANY`, `INT` or `TEXT`.
    pub fn variants(&self, ty: TypeId) -> Rc<[Variant]> {
        self.0.borrow_mut().variants(ty)
    }

    /// The number of parts of a type, as written.
    pub fn size(&self, ty: TypeId) -> usize {
        self.0.borrow_mut().entry(ty).size
    }

    /// Whether it is one that a `data` declaration makes.
    pub fn is_declared(&self, ty: TypeId) -> bool {
        matches!(self.0.borrow().form(ty), Form::Data(..))
    }

    /// Whether a bound has run out in counting the values of some type.
    pub fn has_doubts(&self) -> bool {
        self.0.borrow().has_doubts
    }

    pub fn both(&self, a: TypeId, b: TypeId) -> TypeId {
        self.0.borrow_mut().meet(&[a, b], &[])
    }

    /// The values of `ty` in which `atom` does not occur.
    pub fn without(&self, ty: TypeId, atom: CtorId) -> TypeId {
        self.0.borrow_mut().meet(&[ty], &[atom])
    }

    /// Whether a value of `ty` can hold an integer or a string.
    pub fn holds_scalars(&self, ty: TypeId) -> bool {
        let contents = self.0.borrow_mut().contents(ty);
        contents.is_none_or(|contents| [TypeId::INT, TypeId::TEXT].iter().any(|ty| contents.types.contains(ty)))
    }

    /// False if no value of the declared types that `ty` is the meet of holds this constructor, or else this scalar type.
    pub fn may_hold(&self, ty: TypeId, atom: Result<CtorId, TypeId>) -> bool {
        let mut table = self.0.borrow_mut();
        let declared = match table.form(ty).clone() {
            Form::Meet(types, _) => table.meet(&types, &[]),
            _ => ty,
        };
        table.contents(declared).is_none_or(|contents| match atom {
            _ if contents.types.contains(&TypeId::ANY) => true,
            Ok(ctor) => contents.ctors.contains(&ctor),
            Err(scalar) => contents.types.contains(&scalar),
        })
    }

    /// The declared types that `ty` is the meet of, as source text.
    pub fn names(&self, ty: TypeId) -> Vec<String> {
        let table = self.0.borrow();
        match table.form(ty) {
            Form::Meet(types, _) => types.iter().map(|&ty| table.name(ty, "a")).collect(),
            _ => vec![table.name(ty, "a")],
        }
    }

    /// A type as a description of values, with `_` for any value.
    pub fn outline(&self, ty: TypeId) -> String {
        self.0.borrow().name(ty, "_")
    }
}

impl Table {
    fn entry(&mut self, ty: TypeId) -> &mut Entry {
        &mut self.entries[ty.0 as usize]
    }

    fn form(&self, ty: TypeId) -> &Form {
        &self.entries[ty.0 as usize].form
    }

    fn intern(&mut self, form: Form) -> TypeId {
        Work::Recording(4).charge_unscheduled();
        *self.ids.entry(form).or_insert_with_key(|form| {
            let sizes = form.parts().iter().map(|part| self.entries[part.0 as usize].size);
            let size = sizes.fold(1, usize::saturating_add);
            self.entries.push(Entry { form: form.clone(), variants: None, count: None, contents: None, size });
            TypeId(self.entries.len() as u32 - 1)
        })
    }

    fn instantiate(&mut self, ty: &Type, arguments: &[TypeId]) -> TypeId {
        let mut all =
            |types: &[Type]| deep(|| types.iter().map(|ty| self.instantiate(ty, arguments)).collect::<Vec<_>>());
        let form = match ty {
            Type::Any => Form::Any,
            Type::Int => Form::Int,
            Type::String => Form::Text,
            Type::Bool => Form::Bool,
            Type::Parameter(index) => return arguments[*index],
            Type::List(item) => Form::List(all(std::slice::from_ref(item))[0]),
            Type::Data(data, types) => Form::Data(*data, all(types)),
            Type::Tuple(types) => {
                let fields = all(types);
                Form::Tuple(self.tuples[&fields.len()], fields)
            }
        };
        self.intern(form)
    }

    fn meet(&mut self, types: &[TypeId], atoms: &[CtorId]) -> TypeId {
        let (mut all, mut without) = (Vec::new(), atoms.to_vec());
        for &ty in types {
            match self.form(ty) {
                Form::Any => {}
                Form::Meet(types, atoms) => {
                    all.extend(types);
                    without.extend(atoms);
                }
                _ => all.push(ty),
            }
        }
        all.sort_unstable();
        all.dedup();
        without.sort_unstable();
        without.dedup();
        match all[..] {
            [] => TypeId::ANY,
            [only @ (TypeId::INT | TypeId::TEXT)] => only,
            [TypeId::INT | TypeId::TEXT, ..] => TypeId::EMPTY,
            [only] if without.is_empty() => only,
            _ => self.intern(Form::Meet(all, without)),
        }
    }

    /// The constructors that the type mentions, not yet counted.
    fn mentioned(&mut self, ty: TypeId) -> Vec<Variant> {
        let variant = |ctor, fields| Variant { ctor, fields, count: Cardinality::Unknown, nesting: OnceCell::new() };
        let atom = |ctor| variant(ctor, Vec::new());
        match self.form(ty).clone() {
            Form::Any | Form::Int | Form::Text | Form::Empty => Vec::new(),
            Form::Bool => vec![atom(CtorId::FALSE), atom(CtorId::TRUE)],
            Form::List(item) => vec![atom(CtorId::NIL), variant(CtorId::CONS, vec![item, ty])],
            Form::Tuple(ctor, fields) => vec![variant(ctor, fields)],
            Form::Data(data, arguments) => {
                let declared = self.declarations[data.0 as usize].variants.clone();
                let mut fill = |fields: &[Type]| fields.iter().map(|ty| self.instantiate(ty, &arguments)).collect();
                declared.iter().map(|(ctor, fields)| variant(*ctor, fill(fields))).collect()
            }
            Form::Meet(types, without) => {
                let lists: Vec<Vec<Variant>> = types.iter().map(|&ty| self.mentioned(ty)).collect();
                let shared = lists[0].iter().filter(|first| !without.contains(&first.ctor)).filter_map(|first| {
                    let alike = lists.iter().map(|list| list.iter().find(|variant| variant.ctor == first.ctor));
                    let alike: Vec<&Variant> = alike.collect::<Option<_>>()?;
                    let column = |index: usize| alike.iter().map(|variant| variant.fields[index]).collect::<Vec<_>>();
                    let fields = (0..first.fields.len()).map(|index| self.meet(&column(index), &without)).collect();
                    Some(variant(first.ctor, fields))
                });
                shared.collect()
            }
        }
    }

    /// The types that `root` reaches through those that pass `test`, nearest first, and whether that is all of them.
    fn unfold(&mut self, root: TypeId, test: fn(&Self, TypeId) -> bool) -> (Vec<(TypeId, Vec<Variant>)>, bool) {
        let (mut found, mut seen, mut unfolded) = (vec![root], FxHashSet::from_iter([root]), Vec::new());
        while unfolded.len() < found.len().min(MOST_UNFOLDED + self.declarations.len()) {
            let ty = found[unfolded.len()];
            let variants = self.mentioned(ty);
            let fields = variants.iter().flat_map(|variant| &variant.fields);
            found.extend(fields.filter(|&&field| test(self, field) && seen.insert(field)));
            unfolded.push((ty, variants));
        }
        let complete = unfolded.len() == found.len();
        (unfolded, complete)
    }

    fn contents(&mut self, ty: TypeId) -> Option<Rc<Contents>> {
        if let Some(known) = &self.entry(ty).contents {
            return known.clone();
        }
        let (reached, is_complete) = self.unfold(ty, |_, _| true);
        let ctors = reached.iter().flat_map(|(_, variants)| variants).map(|variant| variant.ctor).collect();
        let types = reached.iter().map(|(ty, _)| *ty).filter(|ty| ty.is_scalar()).collect();
        self.entry(ty).contents.insert(is_complete.then(|| Rc::new(Contents { ctors, types }))).clone()
    }

    fn variants(&mut self, ty: TypeId) -> Rc<[Variant]> {
        if let Some(variants) = &self.entry(ty).variants {
            return variants.clone();
        }
        let mut variants = self.mentioned(ty);
        variants.retain_mut(|Variant { fields, count, .. }| {
            *count = fields.iter().fold(Cardinality::ONE, |product, &field| product.times(self.count(field)));
            *count != Cardinality::NONE
        });
        self.entry(ty).variants.insert(variants.into()).clone()
    }

    fn count(&mut self, ty: TypeId) -> Cardinality {
        if let Some(count) = self.entry(ty).count {
            return count;
        }
        let count = match self.form(ty).clone() {
            _ if self.is_meet_of_several(ty) => self.count_meet(ty),
            Form::Meet(only, without) => deep(|| self.count_without(only[0], &without)),
            _ => deep(|| self.count_without(ty, &[])),
        };
        self.has_doubts |= matches!(count, Cardinality::AtLeastOne | Cardinality::Unknown);
        *self.entry(ty).count.insert(count)
    }

    /// `ty` is no meet.
    fn count_without(&mut self, ty: TypeId, without: &[CtorId]) -> Cardinality {
        let form = self.form(ty).clone();
        let mut count = |&part: &TypeId| {
            let narrowed = self.meet(&[part], without);
            self.count(narrowed)
        };
        let parts: Vec<Cardinality> = form.parts().iter().map(&mut count).collect();
        let counter = self.counters.entry(without.to_vec()).or_insert_with(|| Counter::without(without));
        match form {
            Form::Any | Form::Int | Form::Text => Cardinality::Endless,
            Form::Empty | Form::Meet(..) => Cardinality::NONE,
            Form::Bool => counter.bool(),
            Form::List(_) => counter.list(parts[0]),
            Form::Tuple(ctor, _) => parts.into_iter().fold(counter.atom(ctor), Cardinality::times),
            Form::Data(data, _) => counter.data(&self.declarations, data, parts),
        }
    }
}
