//! Types as source text.

use super::{Form, Table, TypeId};
use crate::syntax::deep;
use crate::work::Work;

/// The name of a type whose parameters double can be too long for any memory.
const LONGEST_NAME: usize = 1 << 16;

impl Table {
    /// `any` stands for a type variable.
    pub(super) fn name(&self, ty: TypeId, any: &str) -> String {
        let mut name = String::new();
        if !self.write_name(ty, any, &mut name) {
            name.push('…');
        }
        Work::Printing(name.len()).charge();
        name
    }

    /// False if the name was cut.
    fn write_name(&self, ty: TypeId, any: &str, text: &mut String) -> bool {
        let form = self.form(ty);
        text.push_str(match form {
            Form::Any | Form::Empty | Form::Meet(..) => any,
            Form::Int => "Int",
            Form::Text => "String",
            Form::Bool => "Bool",
            Form::List(_) | Form::Tuple(..) => "",
            Form::Data(data, _) => &self.declarations[data.0 as usize].name,
        });
        let brackets = match form {
            Form::List(_) => Some(['[', ']']),
            _ => (matches!(form, Form::Tuple(..)) || !form.parts().is_empty()).then_some(['(', ')']),
        };
        text.extend(brackets.map(|[open, _]| open));
        let is_whole = form.parts().iter().enumerate().all(|(index, &part)| {
            text.extend((index > 0).then_some(", "));
            text.len() <= LONGEST_NAME && deep(|| self.write_name(part, any, text))
        });
        text.extend(brackets.filter(|_| is_whole).map(|[_, close]| close));
        is_whole
    }
}
