//! Lowers types and `data` declarations.

use rustc_hash::FxHashMap;

use super::{Lowering, Namespace};
use crate::core::{DataId, DataType, Referent, Type};
use crate::syntax::tree::{self, Name, TypeDef};
use crate::syntax::{Diagnostic, closest, counted, deep};

const BUILT_IN: [(&str, Type); 3] = [("Int", Type::Int), ("String", Type::String), ("Bool", Type::Bool)];

/// The position of each parameter of the enclosing `data` declaration.
type Parameters<'a> = FxHashMap<&'a str, usize>;

fn built_in(name: &str) -> Option<Type> {
    BUILT_IN.into_iter().find(|(known, _)| *known == name).map(|(_, ty)| ty)
}

impl<'a> Lowering<'a> {
    pub(super) fn data_type(&self, name: &str) -> Option<DataId> {
        self.layers().find_map(|names| names.types.get(name).copied())
    }

    /// Declares types that may refer to one another.
    pub(super) fn data(&mut self, types: &'a [TypeDef<'a>]) {
        let ids: Vec<_> = types.iter().map(|typedef| self.declare_type(typedef)).collect();
        for (id, typedef) in ids.into_iter().zip(types) {
            let mut parameters = Parameters::default();
            for (position, name) in typedef.params.iter().enumerate() {
                if parameters.insert(name.text, position).is_some() {
                    let error = Diagnostic::error(name.span, format!("`{}` is listed twice", name.text));
                    self.error(error.hint("give this parameter another name"));
                }
            }
            let mut seen = FxHashMap::default();
            for (name, fields) in &typedef.variants {
                let ctor = self.program.ctors.intern(name.text, fields.len());
                self.refer(*name, Referent::Ctor(ctor));
                if let Some(first) = seen.insert(ctor, name.span) {
                    let error = Diagnostic::error(name.span, format!("`{}` is listed twice", name.text));
                    self.error(error.hint("remove this one, or rename it").related(first, "first here"));
                }
                self.lowered.names.constructors.entry(name.text.into()).or_default().push((id, fields.len()));
                let fields = self.types(fields, Some(&parameters));
                self.program[id].variants.push((ctor, fields));
            }
        }
    }

    fn declare_type(&mut self, TypeDef { span, name, params, .. }: &'a TypeDef<'a>) -> DataId {
        if built_in(name.text).is_some() {
            let error = Diagnostic::error(name.span, format!("the type `{}` is built in", name.text));
            self.error(error.hint("choose another name"));
        } else if let Some(first) = self.definitions.insert((Namespace::Type, name.text), name.span) {
            let error = Diagnostic::error(name.span, format!("the type `{}` is declared twice", name.text));
            self.error(error.hint("list all its constructors in one place").related(first, "first declared here"));
        }
        let id = self.program.add_data_type(DataType {
            name: name.text.to_owned(),
            span: *span,
            doc: self.doc(*span),
            params: params.iter().map(|param| param.text.to_owned()).collect(),
            variants: Vec::new(),
        });
        self.refer(*name, Referent::Type(id));
        self.lowered.names.types.insert(name.text.into(), id);
        id
    }

    fn types(&mut self, types: &[tree::Type], parameters: Option<&Parameters>) -> Vec<Type> {
        types.iter().map(|ty| self.ty(ty, parameters)).collect()
    }

    /// `parameters` is None outside a `data` declaration.
    pub(super) fn ty(&mut self, ty: &tree::Type, parameters: Option<&Parameters>) -> Type {
        deep(|| match ty {
            tree::Type::Variable(name) => self.type_variable(*name, parameters),
            tree::Type::List(item) => Type::List(Box::new(self.ty(item, parameters))),
            tree::Type::Tuple(fields) => {
                self.program.ctors.tuple(fields.len());
                Type::Tuple(self.types(fields, parameters))
            }
            tree::Type::Named(name, arguments) => {
                let arguments = self.types(arguments, parameters);
                self.named_type(*name, arguments)
            }
        })
    }

    fn type_variable(&mut self, name: Name, parameters: Option<&Parameters>) -> Type {
        if let Some(&position) = parameters.and_then(|parameters| parameters.get(name.text)) {
            return Type::Parameter(position);
        }
        // Read as a variable, `int` would silently allow every value.
        let meant = BUILT_IN.iter().map(|(known, _)| *known).find(|known| known.eq_ignore_ascii_case(name.text));
        if let Some(meant) = meant {
            let error = Diagnostic::error(name.span, "the name of a type starts with a capital");
            self.error(error.hint(format!("write `{meant}`")));
        } else if parameters.is_some() {
            let error = Diagnostic::error(name.span, format!("`{}` is not a parameter of this type", name.text));
            self.error(error.hint(format!("list it after the type's name, as in `data Box({})`", name.text)));
        }
        Type::Any
    }

    fn named_type(&mut self, name: Name, arguments: Vec<Type>) -> Type {
        let given = arguments.len();
        self.data_type(name.text).into_iter().for_each(|id| self.refer(name, Referent::Type(id)));
        let (ty, params) = match (built_in(name.text), self.data_type(name.text)) {
            (Some(ty), _) => (ty, &[][..]),
            (None, Some(id)) => (Type::Data(id, arguments), &self.program[id].params[..]),
            (None, None) => {
                self.undeclared_type(name);
                return Type::Any;
            }
        };
        if params.len() != given {
            let takes = counted(params.len(), "argument");
            let message = format!("the type `{}` takes {takes}, but has {given} here", name.text);
            let list = if params.is_empty() { String::new() } else { format!("({})", params.join(", ")) };
            self.error(Diagnostic::error(name.span, message).hint(format!("it is written `{}{list}`", name.text)));
        }
        ty
    }

    fn undeclared_type(&mut self, name: Name) {
        if !self.has_room_for_errors() || self.lost.may_hold(name.text) {
            return;
        }
        let declared = || self.layers().flat_map(|names| names.types.keys()).map(|known| &**known);
        let mut typedefs = self.tree.items.iter().flat_map(|item| match &item.kind {
            tree::ItemKind::Data(types) => &types[..],
            _ => &[],
        });
        let hint = match name.text {
            text if typedefs.any(|typedef| typedef.name.text == text) => {
                "it is declared further down; move that up, or join the two with `and`".to_owned()
            }
            "List" => "a list type is written `[Int]`".to_owned(),
            "Integer" | "Number" => "did you mean `Int`?".to_owned(),
            "Boolean" => "did you mean `Bool`?".to_owned(),
            "Str" | "Text" | "Char" => "did you mean `String`?".to_owned(),
            "Nat" => "declare it with `data`, or `import \"std/peano\"`".to_owned(),
            text => match closest(text, declared().chain(BUILT_IN.map(|(known, _)| known))) {
                Some(known) => format!("did you mean `{known}`?"),
                None => format!("declare it first, as in `data {text} = A | B(Int)`"),
            },
        };
        self.error(Diagnostic::error(name.span, format!("the type `{}` is not declared", name.text)).hint(hint));
    }
}
