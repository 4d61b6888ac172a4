//! The types of a `spec` or an unknown, opened one level at a time.

use crate::core::{CtorId, Program, Type};
use crate::syntax::deep;

/// The constructors of a type, each with the types of its fields. None for integers, strings and type variables.
pub fn variants(program: &Program, ty: &Type) -> Option<Vec<(CtorId, Vec<Type>)>> {
    Some(match ty {
        Type::Any | Type::Parameter(_) | Type::Int | Type::String => return None,
        Type::Bool => vec![(CtorId::FALSE, vec![]), (CtorId::TRUE, vec![])],
        Type::List(item) => vec![(CtorId::NIL, vec![]), (CtorId::CONS, vec![(**item).clone(), ty.clone()])],
        Type::Tuple(fields) => vec![(program.ctors.find("", fields.len())?, fields.clone())],
        Type::Data(data, args) => {
            let fill = |fields: &[Type]| fields.iter().map(|field| substitute(field, args)).collect();
            program[*data].variants.iter().map(|(ctor, fields)| (*ctor, fill(fields))).collect()
        }
    })
}

fn substitute(ty: &Type, args: &[Type]) -> Type {
    let each = |types: &[Type]| types.iter().map(|ty| deep(|| substitute(ty, args))).collect();
    match ty {
        Type::Parameter(position) => args.get(*position).cloned().unwrap_or(Type::Any),
        Type::List(item) => Type::List(Box::new(deep(|| substitute(item, args)))),
        Type::Tuple(fields) => Type::Tuple(each(fields)),
        Type::Data(data, inner) => Type::Data(*data, each(inner)),
        Type::Any | Type::Int | Type::String | Type::Bool => ty.clone(),
    }
}

/// The number of parts of a type.
pub fn size(ty: &Type) -> usize {
    match ty {
        Type::List(item) => 1 + deep(|| size(item)),
        Type::Tuple(parts) | Type::Data(_, parts) => 1 + parts.iter().map(|part| deep(|| size(part))).sum::<usize>(),
        _ => 1,
    }
}

/// A type as source text.
pub fn text(program: &Program, ty: &Type) -> String {
    let list = |types: &[Type]| types.iter().map(|ty| deep(|| text(program, ty))).collect::<Vec<_>>().join(", ");
    match ty {
        Type::Any | Type::Parameter(_) => "_".to_owned(),
        Type::Int => "Int".to_owned(),
        Type::String => "String".to_owned(),
        Type::Bool => "Bool".to_owned(),
        Type::List(item) => format!("[{}]", deep(|| text(program, item))),
        Type::Tuple(fields) => format!("({})", list(fields)),
        Type::Data(data, args) if args.is_empty() => program[*data].name.clone(),
        Type::Data(data, args) => format!("{}({})", program[*data].name, list(args)),
    }
}
