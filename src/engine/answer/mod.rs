//! Answers: the values on a finished path and what is still required of them, apart from any state.

mod differences;
mod numbering;
mod print;
mod residue;

use std::fmt;

pub use self::print::{LONGEST_PRINTED, Printer, quoted};
use super::Engine;
use super::state::{Kinds, State, Step};
use super::types::TypeId;
use super::value::{Value, Var, View};
use crate::core::CtorId;

/// Its unknowns are numbered from zero, in order of appearance.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub values: Vec<Value>,
    pub unknowns: u32,
    pub constraints: Vec<Constraint>,
}

#[derive(Clone, Debug)]
pub enum Constraint {
    Kinds(Var, Kinds),
    Type(Var, TypeId),
    /// At least one of these unknowns differs from its value, in which a wildcard matches anything.
    Differ(Vec<(Var, Value)>),
    Absent(Value, Var),
    /// Only with `Integers::Symbolic`, which no inner search uses.
    Integer(String),
}

/// An answer as text, in parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnswerText {
    /// Each reported unknown's name, and its value.
    pub bindings: Vec<(String, String)>,
    /// The result, unless it is the `true` of a goal with unknowns to report.
    pub result: Option<String>,
    pub constraints: Vec<String>,
}

impl AnswerText {
    /// The line that a query prints.
    pub fn line(&self) -> String {
        let bindings = self.bindings.iter().map(|(name, value)| name.len() + value.len());
        let lengths = bindings.chain(self.result.iter().chain(&self.constraints).map(String::len));
        let mut line = String::with_capacity(lengths.map(|length| length + 8).sum());
        for (name, value) in &self.bindings {
            line.extend([if line.is_empty() { "" } else { ", " }, name, " = ", value]);
        }
        if let Some(result) = &self.result {
            line.extend([if line.is_empty() { "" } else { " => " }, result]);
        }
        for (index, constraint) in self.constraints.iter().enumerate() {
            line.extend([if index == 0 { " where " } else { ", " }, constraint]);
        }
        line
    }
}

impl fmt::Display for AnswerText {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.line())
    }
}

impl Answer {
    /// The item of an inner `grab`'s list, with unknowns of its own in `state`.
    pub fn import(&self, state: &mut State) -> Step<Value> {
        let first = state.store.count();
        (0..self.unknowns).for_each(|_| drop(state.store.fresh()));
        let unknown = |var: &Var| Value::unknown(Var(first + var.0));
        for constraint in &self.constraints {
            match constraint {
                Constraint::Kinds(var, kinds) => state.restrict(&unknown(var), *kinds)?,
                Constraint::Type(var, ty) => {
                    state.has_types = true;
                    state.require_type(&unknown(var), *ty)?;
                }
                Constraint::Differ(pairs) => {
                    let values = Value::list(pairs.iter().map(|(_, value)| State::import(value, first)));
                    state.differ(&Value::list(pairs.iter().map(|(var, _)| unknown(var))), &values)?;
                }
                Constraint::Absent(part, var) => state.keep_out(&State::import(part, first), &unknown(var))?,
                Constraint::Integer(_) => {}
            }
        }
        Ok(self.values.first().map_or(Value::TRUE, |value| State::import(value, first)))
    }

    /// The same answer, with its values as one tuple if it has several.
    pub fn as_tuple(mut self, engine: &Engine) -> Self {
        if let Some(tuple) = engine.program().ctors.find("", self.values.len()).filter(|_| self.values.len() > 1) {
            self.values = vec![Value::data(tuple, self.values.len(), |index| self.values[index].take())];
        }
        self
    }

    /// `names` are those of the first values. One more value is the result.
    pub fn text(&self, engine: &Engine, names: &[String]) -> AnswerText {
        self.text_by(engine, names, Printer::new(engine.program(), LONGEST_PRINTED))
    }

    /// `text`, or None if a limit is reached first.
    pub(super) fn text_within_limits(&self, engine: &Engine, names: &[String]) -> Option<AnswerText> {
        Some(self.text_by(engine, names, Printer::limited(engine))).filter(|_| !engine.meter.has_halted())
    }

    fn text_by(&self, engine: &Engine, names: &[String], printer: Printer<'_>) -> AnswerText {
        let bindings: Vec<_> =
            names.iter().cloned().zip(self.values.iter().map(|value| printer.print(value))).collect();
        let result = self.values.get(names.len()).unwrap_or(&Value::TRUE).clone();
        let result = (bindings.is_empty() || result.truth() != Some(true)).then(|| printer.print(&result));
        let (mut types, mut others) = (Vec::with_capacity(self.constraints.len()), Vec::new());
        for constraint in &self.constraints {
            match constraint {
                Constraint::Kinds(var, Kinds::INT) => types.push(typed(*var, "Int")),
                Constraint::Kinds(var, Kinds::TEXT) => types.push(typed(*var, "String")),
                Constraint::Kinds(var, kinds) => {
                    let tests = [(Kinds::INT, "is_int"), (Kinds::TEXT, "is_string")].into_iter();
                    others.extend(
                        tests
                            .filter(|(kind, _)| !kinds.meets(*kind))
                            .map(|(_, test)| format!("not ({test} _{})", var.0)),
                    );
                }
                Constraint::Type(var, ty) => types.extend(engine.types.names(*ty).iter().map(|name| typed(*var, name))),
                Constraint::Differ(pairs) => others.push(difference(&printer, pairs)),
                Constraint::Absent(part, var) => {
                    let text = printer.print(part);
                    let is_open = text.starts_with('-')
                        || (matches!(part.view(), View::Data(CtorId::CONS, _)) && !print::is_list(part));
                    others.push(if is_open {
                        format!("absent ({text}) _{}", var.0)
                    } else {
                        format!("absent {text} _{}", var.0)
                    });
                }
                Constraint::Integer(text) => others.push(text.clone()),
            }
        }
        others.sort_unstable();
        others.dedup();
        types.extend(others);
        AnswerText { bindings, result, constraints: types }
    }
}

fn typed(var: Var, name: &str) -> String {
    let mut text = String::with_capacity(name.len() + 8);
    print::write_unknown(var, &mut text);
    text.push_str(" : ");
    text.push_str(name);
    text
}

fn difference(printer: &Printer<'_>, pairs: &[(Var, Value)]) -> String {
    if let [(var, value)] = pairs {
        let mut text = String::with_capacity(32);
        print::write_unknown(*var, &mut text);
        text.push_str(" != ");
        printer.write(value, &mut text);
        return text;
    }
    let (unknowns, values): (Vec<_>, Vec<_>) =
        pairs.iter().map(|(var, value)| (format!("_{}", var.0), printer.print(value))).unzip();
    format!("({}) != ({})", unknowns.join(", "), values.join(", "))
}
