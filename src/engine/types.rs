//! Types as sets of values: which constructors each allows, and how many values it has.
//!
//! Invariant: `variants` lists only constructors that some finite value starts with, so an unknown that has one left
//! can always be filled in.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::{Value, View};
use crate::core::{CtorId, DataId, DataType, Program, Type};
use crate::syntax::deep;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(u32);

impl TypeId {
    pub const ANY: Self = Self(0);
    pub const INT: Self = Self(1);
    pub const TEXT: Self = Self(2);
    pub const BOOL: Self = Self(3);
    const EMPTY: Self = Self(4);
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub ctor: CtorId,
    pub fields: Vec<TypeId>,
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

struct Entry {
    form: Form,
    inhabited: Option<bool>,
    variants: Option<Rc<[Variant]>>,
    size: Option<Option<u64>>,
}

/// A type whose parameters grow as it recurses unfolds into endlessly many, so unfolding is bounded.
const MOST_UNFOLDED: usize = 4096;

#[derive(Default)]
struct Table {
    entries: Vec<Entry>,
    ids: FxHashMap<Form, TypeId>,
    declarations: Vec<DataType>,
    tuples: FxHashMap<usize, CtorId>,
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
        let tuples = program.ctors.iter().filter(|(_, ctor)| ctor.name.is_empty());
        table.tuples.extend(tuples.map(|(id, ctor)| (ctor.arity, id)));
        table.instantiate(ty, &[])
    }

    /// The constructors of a type that is not `ANY`, `INT` or `TEXT`.
    pub fn variants(&self, ty: TypeId) -> Rc<[Variant]> {
        self.0.borrow_mut().variants(ty)
    }

    /// The number of values, or None for endlessly many.
    pub fn size(&self, variant: &Variant) -> Option<u64> {
        self.0.borrow_mut().variant_size(variant, 0)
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
        let (reached, complete) = self.0.borrow_mut().unfold(ty, MOST_UNFOLDED);
        !complete || reached.iter().any(|(ty, _)| matches!(*ty, TypeId::INT | TypeId::TEXT))
    }

    /// False if `atom` is in no value of the declared types that `ty` is the meet of.
    pub fn may_hold(&self, ty: TypeId, atom: &Value) -> bool {
        let mut table = self.0.borrow_mut();
        let declared = match table.form(ty).clone() {
            Form::Meet(types, _) => table.meet(&types, &[]),
            _ => ty,
        };
        let (reached, complete) = table.unfold(declared, MOST_UNFOLDED);
        let holds = |(ty, variants): &(TypeId, Vec<Variant>)| match atom.view() {
            _ if *ty == TypeId::ANY => true,
            View::Data(ctor, _) => variants.iter().any(|variant| variant.ctor == ctor),
            View::Text(_) => *ty == TypeId::TEXT,
            _ => *ty == TypeId::INT,
        };
        !complete || reached.iter().any(holds)
    }

    /// The declared types that `ty` is the meet of, as source text.
    pub fn names(&self, ty: TypeId) -> Vec<String> {
        let table = self.0.borrow();
        match table.form(ty) {
            Form::Meet(types, _) => types.iter().map(|&ty| table.name(ty)).collect(),
            _ => vec![table.name(ty)],
        }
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
        *self.ids.entry(form).or_insert_with_key(|form| {
            let scalar = matches!(form, Form::Any | Form::Int | Form::Text);
            let (inhabited, size) = (scalar.then_some(true), scalar.then_some(None));
            self.entries.push(Entry { form: form.clone(), inhabited, variants: None, size });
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

    /// The constructors that the type mentions, some of which may have no values.
    fn mentioned(&mut self, ty: TypeId) -> Vec<Variant> {
        let atom = |ctor| Variant { ctor, fields: Vec::new() };
        match self.form(ty).clone() {
            Form::Any | Form::Int | Form::Text | Form::Empty => Vec::new(),
            Form::Bool => vec![atom(CtorId::FALSE), atom(CtorId::TRUE)],
            Form::List(item) => vec![atom(CtorId::NIL), Variant { ctor: CtorId::CONS, fields: vec![item, ty] }],
            Form::Tuple(ctor, fields) => vec![Variant { ctor, fields }],
            Form::Data(data, arguments) => {
                let declared = self.declarations[data.0 as usize].variants.clone();
                let mut fill = |fields: &[Type]| fields.iter().map(|ty| self.instantiate(ty, &arguments)).collect();
                declared.iter().map(|(ctor, fields)| Variant { ctor: *ctor, fields: fill(fields) }).collect()
            }
            Form::Meet(types, without) => {
                let lists: Vec<Vec<Variant>> = types.iter().map(|&ty| self.mentioned(ty)).collect();
                let shared = lists[0].iter().filter(|first| !without.contains(&first.ctor)).filter_map(|first| {
                    let alike = lists.iter().map(|list| list.iter().find(|variant| variant.ctor == first.ctor));
                    let alike: Vec<&Variant> = alike.collect::<Option<_>>()?;
                    let column = |index: usize| alike.iter().map(|variant| variant.fields[index]).collect::<Vec<_>>();
                    let fields = (0..first.fields.len()).map(|index| self.meet(&column(index), &without)).collect();
                    Some(Variant { ctor: first.ctor, fields })
                });
                shared.collect()
            }
        }
    }

    /// Up to `most` types that `root` reaches, nearest first, and whether that is all of them.
    fn unfold(&mut self, root: TypeId, most: usize) -> (Vec<(TypeId, Vec<Variant>)>, bool) {
        let (mut found, mut seen, mut unfolded) = (vec![root], FxHashSet::from_iter([root]), Vec::new());
        while unfolded.len() < found.len().min(most) {
            let ty = found[unfolded.len()];
            let variants = self.mentioned(ty);
            found.extend(variants.iter().flat_map(|variant| &variant.fields).filter(|&&field| seen.insert(field)));
            unfolded.push((ty, variants));
        }
        let complete = unfolded.len() == found.len();
        (unfolded, complete)
    }

    fn inhabited(&mut self, root: TypeId) -> bool {
        let mut most = 8;
        while self.entry(root).inhabited.is_none() {
            let (unfolded, complete) = self.unfold(root, most);
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for (ty, variants) in unfolded.iter().rev() {
                    let has_value = |ty: &TypeId| self.entries[ty.0 as usize].inhabited == Some(true);
                    if !has_value(ty) && variants.iter().any(|variant| variant.fields.iter().all(has_value)) {
                        self.entry(*ty).inhabited = Some(true);
                        changed = true;
                    }
                }
            }
            if complete || most >= MOST_UNFOLDED.max(2 * self.declarations.len()) {
                self.entry(root).inhabited.get_or_insert(false);
            }
            most *= 4;
        }
        self.entry(root).inhabited == Some(true)
    }

    fn variants(&mut self, ty: TypeId) -> Rc<[Variant]> {
        if let Some(variants) = &self.entry(ty).variants {
            return variants.clone();
        }
        let mut variants = self.mentioned(ty);
        variants.retain(|variant| variant.fields.iter().all(|&field| self.inhabited(field)));
        self.entry(ty).variants.insert(variants.into()).clone()
    }

    fn variant_size(&mut self, variant: &Variant, depth: usize) -> Option<u64> {
        variant.fields.iter().try_fold(1_u64, |product, &field| Some(product.saturating_mul(self.size(field, depth)?)))
    }

    fn size(&mut self, ty: TypeId, depth: usize) -> Option<u64> {
        if let Some(size) = self.entry(ty).size {
            return size;
        }
        // A type that is met again while it is being counted is recursive, and so endless.
        self.entry(ty).size = Some(None);
        if depth > MOST_UNFOLDED {
            return None;
        }
        let size = deep(|| {
            let variants = self.variants(ty);
            variants
                .iter()
                .try_fold(0_u64, |sum, variant| Some(sum.saturating_add(self.variant_size(variant, depth + 1)?)))
        });
        *self.entry(ty).size.insert(size)
    }

    fn name(&self, ty: TypeId) -> String {
        let all = |types: &[TypeId]| deep(|| types.iter().map(|&ty| self.name(ty)).collect::<Vec<_>>().join(", "));
        match self.form(ty) {
            Form::Any | Form::Empty | Form::Meet(..) => "a".to_owned(),
            Form::Int => "Int".to_owned(),
            Form::Text => "String".to_owned(),
            Form::Bool => "Bool".to_owned(),
            Form::List(item) => format!("[{}]", all(&[*item])),
            Form::Tuple(_, fields) => format!("({})", all(fields)),
            Form::Data(data, arguments) => {
                let name = &self.declarations[data.0 as usize].name;
                if arguments.is_empty() { name.clone() } else { format!("{name}({})", all(arguments)) }
            }
        }
    }
}
