//! Lowers patterns, bringing their names into scope.

use super::Lowering;
use super::expressions::literal;
use super::locals::{Binder, Mark};
use crate::core::{CtorId, Pattern, PatternId, PatternKind};
use crate::syntax::tree::{self, Name, PatternKind as Written};
use crate::syntax::{Span, deep};

impl<'a> Lowering<'a> {
    /// The pattern's names must differ from all that were bound since `mark`.
    pub(super) fn pattern(&mut self, pattern: &'a tree::Pattern<'a>, mark: Mark, binder: Binder) -> PatternId {
        let span = pattern.span;
        let all = |this: &mut Self, parts: &'a [tree::Pattern<'a>]| -> Vec<PatternId> {
            deep(|| parts.iter().map(|part| this.pattern(part, mark, binder)).collect())
        };
        let kind = match &pattern.kind {
            Written::Blank => PatternKind::Any,
            Written::Name(text) => {
                let name = Name { text, span };
                let local = self.new_local(name);
                self.bind(mark, name, local, binder);
                PatternKind::Bind(local)
            }
            Written::Literal(value) => {
                self.note_shown_constructors(value);
                literal(value, PatternKind::Literal, |ctor| PatternKind::Construct(ctor, Vec::new()))
            }
            Written::Constructor(name, fields) => {
                PatternKind::Construct(self.constructor(*name, fields.len(), span), all(self, fields))
            }
            Written::Tuple(fields) => PatternKind::Construct(self.program.ctors.tuple(fields.len()), all(self, fields)),
            Written::List(items, tail) => {
                let heads = all(self, items);
                let tail = match tail {
                    Some(tail) => deep(|| self.pattern(tail, mark, binder)),
                    None => self.construct_pattern(span, CtorId::NIL, Vec::new()),
                };
                return heads.into_iter().enumerate().rfold(tail, |tail, (index, head)| {
                    let rest = if index == 0 { span } else { items[index].span.to(span) };
                    self.construct_pattern(rest, CtorId::CONS, vec![head, tail])
                });
            }
        };
        self.program.add_pattern(Pattern { span, kind })
    }

    fn construct_pattern(&mut self, span: Span, ctor: CtorId, fields: Vec<PatternId>) -> PatternId {
        self.program.add_pattern(Pattern { span, kind: PatternKind::Construct(ctor, fields) })
    }
}
