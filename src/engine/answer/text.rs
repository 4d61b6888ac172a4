//! An answer as the text that a query prints.

use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::print::{LONGEST_PRINTED, Printer};
use super::{Answer, Constraint};
use crate::core::{CtorId, TypeId};
use crate::engine::state::Kinds;
use crate::engine::value::{Value, Var};
use crate::engine::{Engine, Term};

const USUAL_LINE: usize = 512;

/// The line that a query prints for an answer, and where its parts are. It is one string because threads pass it on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnswerText {
    line: String,
    /// Each name and its value, then the result if there is one, and then the constraints.
    parts: Vec<Range<usize>>,
    first_after_bindings: usize,
    first_constraint: usize,
    /// The values of the names and the result, if they were asked for. One that is too large is None.
    terms: Vec<Option<Term>>,
    /// None unless there are constraints, and terms were asked for.
    pub restrictions: Option<Box<Restrictions>>,
}

/// What an answer's constraints say of its unknowns, as data.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Restrictions {
    /// The unknowns that must be strings, and those that must be lists.
    pub strings: Vec<u32>,
    pub lists: Vec<u32>,
    /// The values that some unknown must not be, or must not hold.
    pub excluded: Vec<Term>,
}

impl AnswerText {
    pub fn line(&self) -> &str {
        &self.line
    }

    /// Each reported unknown's name, and its value.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parts[..self.first_after_bindings].chunks(2).map(|pair| (self.part(&pair[0]), self.part(&pair[1])))
    }

    /// The result, unless it is the `true` of a goal with unknowns to report.
    pub fn result(&self) -> Option<&str> {
        self.parts[self.first_after_bindings..self.first_constraint].first().map(|part| self.part(part))
    }

    pub fn constraints(&self) -> impl ExactSizeIterator<Item = &str> {
        self.parts[self.first_constraint..].iter().map(|part| self.part(part))
    }

    /// The value of the binding at this position. The result comes after the last.
    pub fn term(&self, position: usize) -> Option<&Term> {
        self.terms.get(position)?.as_ref()
    }

    fn part(&self, part: &Range<usize>) -> &str {
        &self.line[part.clone()]
    }

    /// Adds a part, after `joint` unless it is the first.
    fn add(&mut self, joint: &str, write: impl FnOnce(&mut String)) {
        self.line.push_str(if self.parts.is_empty() { "" } else { joint });
        let start = self.line.len();
        write(&mut self.line);
        self.parts.push(start..self.line.len());
    }

    fn add_constraint(&mut self, write: impl FnOnce(&mut String)) {
        self.add(if self.parts.len() == self.first_constraint { " where " } else { ", " }, write);
    }

    fn add_type(&mut self, printer: &Printer<'_>, var: Var, name: &str) {
        self.add_constraint(|line| {
            printer.write_unknown(var, line);
            line.extend([" : ", name]);
        });
    }
}

/// How a query's answers are given.
#[derive(Clone, Default)]
pub struct AnswerForm {
    /// Of the reported unknowns.
    pub names: Vec<String>,
    /// Whether they come as terms as well as text.
    pub has_terms: bool,
}

impl fmt::Display for AnswerText {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.line)
    }
}

impl Answer {
    /// `names` are those of the first values. One more value is the result.
    pub fn text(&self, engine: &Engine, names: &[String]) -> AnswerText {
        self.text_by(engine, names, Printer::new(&engine.program().ctors, LONGEST_PRINTED))
    }

    /// What a query gives for it. None if a limit is reached first.
    pub(in crate::engine) fn present(&self, engine: &Engine, form: &AnswerForm) -> Option<AnswerText> {
        let mut text = self.text_by(engine, &form.names, Printer::limited(engine));
        if form.has_terms {
            let result = (self.values.len() == form.names.len()).then_some(Some(Term::Bool(true)));
            text.terms = self.values.iter().map(|value| value.to_term(&engine.program().ctors)).chain(result).collect();
            text.restrictions = (!self.constraints.is_empty()).then(|| self.restrictions(engine).into());
        }
        Some(text).filter(|_| !engine.meter.has_halted())
    }

    fn restrictions(&self, engine: &Engine) -> Restrictions {
        let (mut found, term) = (Restrictions::default(), |value: &Value| value.to_term(&engine.program().ctors));
        let is_list = |ty| engine.types.variants(ty).iter().any(|each| matches!(each.ctor, CtorId::NIL | CtorId::CONS));
        for constraint in &self.constraints {
            match constraint {
                Constraint::Kinds(var, Kinds::TEXT) | Constraint::Type(var, TypeId::TEXT) => found.strings.push(var.0),
                Constraint::Type(var, ty) if is_list(*ty) => found.lists.push(var.0),
                Constraint::Differ(pairs) => found.excluded.extend(pairs.iter().filter_map(|(_, value)| term(value))),
                Constraint::Absent(part, _) => found.excluded.extend(term(part)),
                _ => {}
            }
        }
        found
    }

    /// Whether a constraint mentions only unknowns that print.
    fn is_seen(&self, constraint: &Constraint) -> bool {
        let (mut unknowns, mut pending): (Vec<Var>, Vec<&Value>) = match constraint {
            Constraint::Kinds(var, _) | Constraint::Type(var, _) => (vec![*var], Vec::new()),
            Constraint::Absent(part, var) => (vec![*var], vec![part]),
            Constraint::Differ(pairs) => pairs.iter().map(|(var, value)| (*var, value)).unzip(),
            Constraint::Integer(_) | Constraint::Arithmetic(_) | Constraint::Demand(..) => return true,
        };
        let mut entered = FxHashSet::default();
        while let Some(value) = pending.pop() {
            unknowns.extend(value.var());
            pending.extend(value.parts().iter().filter(|part| !part.is_ground() && entered.insert(part.identity())));
        }
        !unknowns.iter().any(|var| self.unseen.contains(&var.0))
    }

    pub(in crate::engine) fn text_by(&self, engine: &Engine, names: &[String], printer: Printer<'_>) -> AnswerText {
        let result = self.values.get(names.len()).cloned().unwrap_or(Value::TRUE);
        let shows_result = names.is_empty() || result.truth() != Some(true);
        let first_constraint = 2 * names.len() + usize::from(shows_result);
        let mut text = AnswerText {
            line: String::with_capacity(if self.values.iter().any(Value::is_cell) { USUAL_LINE } else { 16 }),
            parts: Vec::with_capacity(first_constraint + self.constraints.len()),
            first_after_bindings: 2 * names.len(),
            first_constraint,
            terms: Vec::new(),
            restrictions: None,
        };
        for (name, value) in names.iter().zip(&self.values) {
            text.add(", ", |line| line.push_str(name));
            text.add(" = ", |line| _ = printer.write(value, line));
        }
        if shows_result {
            text.add(" => ", |line| _ = printer.write(&result, line));
        }
        let (mut others, name) = (Vec::new(), |var: &Var| printer.print(&Value::unknown(*var)));
        for constraint in self.constraints.iter().filter(|each| self.unseen.is_empty() || self.is_seen(each)) {
            match constraint {
                Constraint::Kinds(var, Kinds::INT) => text.add_type(&printer, *var, "Int"),
                Constraint::Kinds(var, Kinds::TEXT) => text.add_type(&printer, *var, "String"),
                Constraint::Kinds(var, kinds) => {
                    let tests = [(Kinds::INT, "is_int"), (Kinds::TEXT, "is_string")].into_iter();
                    others.extend(
                        tests
                            .filter(|(kind, _)| !kinds.meets(*kind))
                            .map(|(_, test)| format!("not ({test} {})", name(var))),
                    );
                }
                Constraint::Type(var, ty) => {
                    engine.types.names(*ty).iter().for_each(|name| text.add_type(&printer, *var, name))
                }
                Constraint::Differ(pairs) => others.push(difference(&printer, pairs)),
                Constraint::Absent(part, var) => {
                    others.push(format!("absent {} {}", printer.show_argument(&part.handle()), name(var)));
                }
                Constraint::Integer(text) => others.push(text.clone()),
                Constraint::Arithmetic(_) | Constraint::Demand(..) => {}
            }
        }
        others.sort_unstable();
        others.dedup();
        others.iter().for_each(|other| text.add_constraint(|line| line.push_str(other)));
        text
    }
}

fn difference(printer: &Printer<'_>, pairs: &[(Var, Value)]) -> String {
    if let [(var, value)] = pairs {
        let mut text = String::with_capacity(32);
        printer.write_unknown(*var, &mut text);
        text.push_str(" != ");
        printer.write(value, &mut text);
        return text;
    }
    let (unknowns, values): (Vec<_>, Vec<_>) =
        pairs.iter().map(|(var, value)| (printer.print(&Value::unknown(*var)), printer.print(value))).unzip();
    format!("({}) != ({})", unknowns.join(", "), values.join(", "))
}
