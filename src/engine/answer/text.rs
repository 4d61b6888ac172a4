//! An answer as the text that a query prints.

use std::fmt;

use rustc_hash::FxHashSet;

use super::print::{self, LONGEST_PRINTED, Printer};
use super::{Answer, Constraint};
use crate::core::CtorId;
use crate::engine::Engine;
use crate::engine::state::Kinds;
use crate::engine::value::{Value, Var, View};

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
    /// `names` are those of the first values. One more value is the result.
    pub fn text(&self, engine: &Engine, names: &[String]) -> AnswerText {
        self.text_by(engine, names, Printer::new(engine.program(), LONGEST_PRINTED))
    }

    /// `text`, or None if a limit is reached first.
    pub(in crate::engine) fn text_within_limits(&self, engine: &Engine, names: &[String]) -> Option<AnswerText> {
        Some(self.text_by(engine, names, Printer::limited(engine))).filter(|_| !engine.meter.has_halted())
    }

    /// Whether a constraint mentions only unknowns that print.
    fn is_seen(&self, constraint: &Constraint) -> bool {
        let (mut unknowns, mut pending): (Vec<Var>, Vec<&Value>) = match constraint {
            Constraint::Kinds(var, _) | Constraint::Type(var, _) => (vec![*var], Vec::new()),
            Constraint::Absent(part, var) => (vec![*var], vec![part]),
            Constraint::Differ(pairs) => pairs.iter().map(|(var, value)| (*var, value)).unzip(),
            Constraint::Integer(_) => return true,
        };
        let mut entered = FxHashSet::default();
        while let Some(value) = pending.pop() {
            unknowns.extend(value.var());
            pending.extend(value.parts().iter().filter(|part| !part.is_ground() && entered.insert(part.identity())));
        }
        !unknowns.iter().any(|var| self.unseen.contains(&var.0))
    }

    fn text_by(&self, engine: &Engine, names: &[String], printer: Printer<'_>) -> AnswerText {
        let bindings: Vec<_> =
            names.iter().cloned().zip(self.values.iter().map(|value| printer.print(value))).collect();
        let result = self.values.get(names.len()).unwrap_or(&Value::TRUE).clone();
        let result = (bindings.is_empty() || result.truth() != Some(true)).then(|| printer.print(&result));
        let (mut types, mut others) = (Vec::with_capacity(self.constraints.len()), Vec::new());
        for constraint in self.constraints.iter().filter(|each| self.unseen.is_empty() || self.is_seen(each)) {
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
