//! Constructors: they need no declaration, so this is where their slips are caught.

mod shown;

use super::Lowering;
use crate::core::{CtorId, DataId};
use crate::syntax::limits::MOST_WIDTH;
use crate::syntax::tree::Name;
use crate::syntax::{Diagnostic, Span, counted, is_near_miss};

/// Shorter names are too often one letter apart on purpose.
const SHORTEST_SUSPECT: usize = 4;

/// Bounds the search for near misses in a generated file with very many constructors.
const MOST_COMPARISONS: usize = 200_000;

/// The libraries and the course use these undeclared, so `None` is no slip for `Node`.
const CUSTOMARY: [(&str, usize); 2] = [("None", 0), ("Some", 1)];

/// A constructor as a file first writes it, and how often its name is used there.
pub(super) struct Mention<'a> {
    name: Name<'a>,
    arity: usize,
    uses: usize,
}

impl<'a> Lowering<'a> {
    /// The types in scope that declare `name`, newest first, each with its arity there.
    fn declarations(&self, name: &str) -> impl Iterator<Item = (DataId, usize)> {
        let all = self.layers().filter_map(move |names| names.constructors.get(name));
        let all = all.flat_map(|declarations| declarations.iter().rev().copied());
        all.filter(|&(id, _)| self.data_type(&self.program[id].name) == Some(id))
    }

    /// The constructor that is written at `span`.
    pub(super) fn constructor(&mut self, name: Name<'a>, arity: usize, span: Span) -> CtorId {
        self.mentions.entry(name.text).or_insert(Mention { name, arity, uses: 0 }).uses += 1;
        if !self.declarations(name.text).any(|(_, declared)| declared == arity) {
            let declaration = self.declarations(name.text).next();
            if let Some((id, declared)) = declaration {
                self.wrong_arity(name, span, arity, id, declared);
            } else if arity == 0 && matches!(name.text, "True" | "False") {
                let error = Diagnostic::error(span, format!("`{}` is not a Boolean", name.text));
                self.error(error.hint(format!("write `{}`", name.text.to_lowercase())));
            }
        }
        self.program.ctors.intern(name.text, arity)
    }

    fn wrong_arity(&mut self, name: Name, span: Span, arity: usize, id: DataId, declared: usize) {
        let message = format!("`{}` takes {}, but has {arity} here", name.text, counted(declared, "argument"));
        let hint = match (declared, arity) {
            (0, _) => format!("write `{}` alone", name.text),
            (_, 0) => format!("put them in parentheses, with no space before: `{}(...)`", name.text),
            _ => format!("write `{}({})`", name.text, vec!["_"; declared].join(", ")),
        };
        self.error(Diagnostic::error(span, message).hint(hint).related(self.program[id].span, "declared here"));
    }

    /// The constructor of a tuple that the program implies rather than writes.
    pub(super) fn tuple_of(&mut self, arity: usize, span: Span, what: &str) -> CtorId {
        if arity > MOST_WIDTH {
            let message = format!("this has {arity} {what}, and the limit is {MOST_WIDTH}");
            self.error(Diagnostic::error(span, message).hint("keep them in one list"));
        }
        self.program.ctors.tuple(arity)
    }

    /// Warns of likely misspellings, and records the file's constructors for the files after it.
    pub(super) fn review_constructors(&mut self) {
        let mut mentions: Vec<_> = std::mem::take(&mut self.mentions).into_values().collect();
        mentions.sort_by_key(|mention| mention.name.span);
        if self.outer.is_some() {
            self.near_misses(&mentions).into_iter().for_each(|warning| self.warn(warning));
        }
        for Mention { name, .. } in mentions {
            self.lowered.names.constructors.entry(name.text.into()).or_default();
        }
    }

    fn near_misses(&self, mentions: &[Mention<'a>]) -> Vec<Diagnostic> {
        let is_known = |name: &str| self.layers().any(|names| names.constructors.contains_key(name));
        let (suspects, trusted): (Vec<_>, Vec<_>) = mentions.iter().partition(|Mention { name, uses, .. }| {
            *uses == 1 && name.text.chars().count() >= SHORTEST_SUSPECT && !is_known(name.text)
        });
        let known = self.layers().flat_map(|names| names.constructors.keys()).map(|name| &**name);
        let mut others: Vec<_> = known.chain(trusted.iter().map(|mention| mention.name.text)).collect();
        let (mut warnings, mut comparisons) = (Vec::new(), 0);
        for &Mention { name, arity, .. } in suspects {
            comparisons += others.len();
            if comparisons > MOST_COMPARISONS {
                break;
            }
            let is_customary = CUSTOMARY.contains(&(name.text, arity));
            match others.iter().find(|other| !is_customary && is_near_miss(name.text, other)) {
                Some(other) => {
                    let message = format!("the constructor `{}` is used only here", name.text);
                    let warning = Diagnostic::warning(name.span, message).hint(format!("did you mean `{other}`?"));
                    warnings.push(warning.note("if it is meant, declare it with `data`"));
                }
                None => others.push(name.text),
            }
        }
        warnings
    }
}
