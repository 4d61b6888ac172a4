//! Constructors: they need no declaration, so this is where their slips are caught.

mod shown;

use rustc_hash::FxHashMap;

use super::Lowering;
use crate::core::{Ctor, CtorId, DataId, Program, Referent};
use crate::syntax::limits::MOST_WIDTH;
use crate::syntax::tree::Name;
use crate::syntax::{Diagnostic, Span, counted, is_near_miss};

/// Bounds the search for near misses in a generated file with very many constructors.
const MOST_COMPARISONS: usize = 200_000;
const MOST_SUSPECTS: usize = 64;

/// Where a file first writes a constructor, and how often it does.
pub(super) struct Mention {
    span: Span,
    uses: usize,
}

/// A constructor that is used once, and is one slip from another.
#[derive(Clone, Copy, Debug)]
pub struct Suspect {
    pub span: Span,
    pub ctor: CtorId,
    pub meant: CtorId,
}

impl Suspect {
    pub fn warning(&self, program: &Program) -> Diagnostic {
        let message = format!("the constructor `{}` is used only here", program.ctors[self.ctor].name);
        let warning =
            Diagnostic::warning(self.span, message).hint(format!("did you mean `{}`?", program.ctors[self.meant].name));
        warning.note("if it is meant, declare it with `data`")
    }
}

/// Whether the spelling alone shows that `name` is a slip. Names such as `Var` and `Val`, `Let` and `Lets`, or `Mary` and
/// `Mark` are one letter apart on purpose.
fn is_plain_slip(name: &str, meant: &str, is_declared: bool) -> bool {
    let letters = |name: &str| {
        let mut letters = Vec::from_iter(name.to_lowercase().chars());
        letters.sort_unstable();
        letters
    };
    let (length, longer) = (name.chars().count(), name.chars().count().max(meant.chars().count()));
    if letters(name) == letters(meant) {
        return length >= if is_declared { 3 } else { 4 };
    }
    let is_inner = name.chars().next() == meant.chars().next() && !name.starts_with(meant) && !meant.starts_with(name);
    is_inner && if is_declared { longer >= 4 || (longer == 3 && length == 2) } else { longer >= 6 }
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
        let ctor = self.program.ctors.intern(name.text, arity);
        self.mentions.entry(ctor).or_insert(Mention { span: name.span, uses: 0 }).uses += 1;
        self.refer(name, Referent::Ctor(ctor));
        if !self.declarations(name.text).any(|(_, declared)| declared == arity) {
            let declaration = self.declarations(name.text).next();
            if let Some((id, declared)) = declaration {
                self.wrong_arity(name, span, arity, id, declared);
            } else if arity == 0 && matches!(name.text, "True" | "False") {
                let error = Diagnostic::error(span, format!("`{}` is not a Boolean", name.text));
                self.error(error.hint(format!("write `{}`", name.text.to_lowercase())));
            }
        }
        ctor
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

    /// Warns of plain misspellings, notes the doubtful ones, and records the file's constructors for the files after it.
    pub(super) fn review_constructors(&mut self) {
        let mentions = std::mem::take(&mut self.mentions);
        if self.outer.is_some() && !self.lost.has_import && self.tree.broken.is_empty() {
            self.find_slips(&mentions);
        }
        for &ctor in mentions.keys() {
            self.lowered.names.constructors.entry(self.program.ctors[ctor].name.clone()).or_default();
        }
    }

    fn find_slips(&mut self, mentions: &FxHashMap<CtorId, Mention>) {
        let ctors = &self.program.ctors;
        let is_declared = |ctor: CtorId| self.declarations(&ctors[ctor].name).next().is_some();
        let is_known = |ctor: CtorId| {
            let is_earlier = (ctor.0 as usize) < self.earlier_ctors;
            is_declared(ctor)
                || (is_earlier && self.layers().any(|names| names.constructors.contains_key(&ctors[ctor].name)))
        };
        let is_trusted = |ctor: CtorId| is_known(ctor) || mentions.get(&ctor).is_some_and(|mention| mention.uses > 1);
        let mut lonely =
            Vec::from_iter(mentions.iter().filter(|(ctor, _)| !is_trusted(**ctor)).map(|(&ctor, it)| (it.span, ctor)));
        if lonely.is_empty() {
            return;
        }
        lonely.sort_unstable();
        let mut others =
            Vec::from_iter(ctors.iter().map(|(ctor, _)| ctor).filter(|&it| is_known(it) || mentions.contains_key(&it)));
        others.sort_by_cached_key(|&other| (!is_declared(other), !is_trusted(other)));
        let mut found = Vec::new();
        for &(span, ctor) in lonely.iter().take(MOST_COMPARISONS / others.len()) {
            let Ctor { name, arity } = &ctors[ctor];
            let is_near = |&&other: &&CtorId| ctors[other].arity == *arity && is_near_miss(name, &ctors[other].name);
            let Some(&meant) = others.iter().find(is_near).filter(|_| name.chars().count() > 1) else { continue };
            let is_plain = is_trusted(meant) && is_plain_slip(name, &ctors[meant].name, is_declared(meant));
            found.push((Suspect { span, ctor, meant }, is_plain));
        }
        for (suspect, is_plain) in found {
            if is_plain {
                self.warn(suspect.warning(self.program));
            } else if self.lowered.suspects.len() < MOST_SUSPECTS {
                self.lowered.suspects.push(suspect);
            }
        }
    }
}
