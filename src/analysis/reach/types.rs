//! The types that symbolic values carry, each opened once.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::types::{size, variants};
use crate::core::{CtorId, Program, Type};

/// A `data` type can mention ever larger types. One past this size is not opened.
const MOST_SIZE: usize = 256;
/// Nor is a new one, once there are this many more than were declared.
const MOST_TYPES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(usize);

impl TypeId {
    pub const ANY: Self = Self(0);
    pub const INT: Self = Self(1);
    pub const STRING: Self = Self(2);
    pub const BOOL: Self = Self(3);
    /// Too large to open. A value of it is taken for any value, but no input is ever made with one.
    pub const OPAQUE: Self = Self(4);
}

pub type Variants = Rc<[(CtorId, Vec<TypeId>)]>;

pub struct Types<'p> {
    program: &'p Program,
    all: Vec<(Type, Option<Variants>)>,
    ids: FxHashMap<Type, TypeId>,
    inhabited: FxHashMap<(TypeId, usize), bool>,
}

impl<'p> Types<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut types = Self { program, all: Vec::new(), ids: FxHashMap::default(), inhabited: FxHashMap::default() };
        for ty in [Type::Any, Type::Int, Type::String, Type::Bool, Type::Parameter(0)] {
            types.id(&ty);
        }
        types
    }

    pub fn id(&mut self, ty: &Type) -> TypeId {
        *self.ids.entry(ty.clone()).or_insert_with(|| {
            self.all.push((ty.clone(), None));
            TypeId(self.all.len() - 1)
        })
    }

    /// Empty for integers, strings and any value.
    pub fn variants(&mut self, ty: TypeId) -> Variants {
        if let Some(known) = &self.all[ty.0].1 {
            return known.clone();
        }
        let declared = variants(self.program, &self.all[ty.0].0).unwrap_or_default();
        let is_full = self.all.len() > MOST_TYPES + self.program.data_types.len();
        let mut id = |field: &Type| match field {
            // Only through a `data` type can the others grow.
            Type::Data(_, args) if !args.is_empty() && (is_full || size(field) > MOST_SIZE) => {
                self.ids.get(field).copied().unwrap_or(TypeId::OPAQUE)
            }
            _ => self.id(field),
        };
        let found: Variants =
            declared.iter().map(|(ctor, fields)| (*ctor, fields.iter().map(&mut id).collect())).collect();
        self.all[ty.0].1.insert(found).clone()
    }

    /// The types of the fields, if the type has this constructor.
    pub fn fields(&mut self, ty: TypeId, ctor: CtorId) -> Option<Vec<TypeId>> {
        if ty == TypeId::ANY {
            return Some(vec![ty; self.program.ctors[ctor].arity]);
        }
        self.variants(ty).iter().find(|variant| variant.0 == ctor).map(|variant| variant.1.clone())
    }

    /// Whether the type has a value with constructors nested at most `height` deep.
    pub fn is_inhabited(&mut self, ty: TypeId, height: usize) -> bool {
        if let Some(&known) = self.inhabited.get(&(ty, height)) {
            return known;
        }
        let fits = [TypeId::ANY, TypeId::INT, TypeId::STRING].contains(&ty)
            || height > 0
                && self
                    .variants(ty)
                    .iter()
                    .any(|variant| variant.1.iter().all(|&ty| self.is_inhabited(ty, height - 1)));
        self.inhabited.insert((ty, height), fits);
        fits
    }
}
