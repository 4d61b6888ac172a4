//! What a call comes to, and inputs in a form that can pass between threads.

use std::fmt;
use std::mem::discriminant;

use num_bigint::BigInt;

use crate::analysis::prefix::rebuild;
use crate::core::{Ctor, Program};
use crate::engine::{Value, View};

/// What a call comes to. Values are source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It gives this.
    Value(String),
    /// It raises this.
    Raised(String),
    /// It meets this type fault.
    Fault(String),
    /// Every path fails.
    NoResult,
    /// The first two results, or one that holds an unknown.
    Several(String),
    /// It was still running after this many steps.
    NoEnd(u64),
    /// The engine could not follow it, for this reason.
    Stopped(String),
}

impl Outcome {
    /// Whether the call was stopped by a limit, or waits for ever.
    pub(super) fn has_no_end(&self) -> bool {
        matches!(self, Self::NoEnd(_) | Self::Stopped(_))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => out.write_str(value),
            Self::Raised(error) => write!(out, "raises {error}"),
            Self::Fault(fault) => write!(out, "type fault: {fault}"),
            Self::NoResult => out.write_str("no result"),
            Self::Several(results) => write!(out, "several results: {results}"),
            Self::NoEnd(steps) => write!(out, "no end within {steps} steps"),
            Self::Stopped(reason) => write!(out, "no end: {reason}"),
        }
    }
}

/// The arguments of a call, apart from any engine or program: their parts, each before its fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inputs(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Int(BigInt),
    Text(String),
    Data(Ctor),
}

impl Inputs {
    /// `values` hold no unknown and no function.
    pub fn of(program: &Program, values: &[Value]) -> Self {
        let (mut parts, mut pending) = (Vec::new(), Vec::from_iter(values.iter().rev()));
        while let Some(value) = pending.pop() {
            parts.push(match value.view() {
                View::Data(ctor, _) => Part::Data(program.ctors[ctor].clone()),
                View::Text(text) => Part::Text(text.to_owned()),
                _ => Part::Int(value.to_bigint().expect("an input is plain data")),
            });
            pending.extend(value.parts().iter().rev());
        }
        Self(parts)
    }

    /// These inputs with `new` in place of the integer or string with this number among its kind, or else of them all.
    pub fn with(&self, new: &Part, place: Option<usize>) -> Self {
        let mut parts = self.0.clone();
        let alike = parts.iter_mut().filter(|part| discriminant(*part) == discriminant(new));
        alike
            .enumerate()
            .filter(|(at, _)| place.is_none_or(|place| place == *at))
            .for_each(|(_, part)| *part = new.clone());
        Self(parts)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// None if `program` lacks one of the constructors.
    pub fn values(&self, program: &Program) -> Option<Vec<Value>> {
        let arity = |part: &Part| if let Part::Data(ctor) = part { ctor.arity } else { 0 };
        let values = rebuild(&self.0, arity, |part, fields: &[Option<Value>]| match part {
            Part::Int(n) => Some(Value::big(n.clone())),
            Part::Text(text) => Some(Value::text(text)),
            Part::Data(Ctor { name, arity }) => {
                let fields: Vec<Value> = fields.iter().cloned().collect::<Option<_>>()?;
                Some(Value::data(program.ctors.find(name, *arity)?, *arity, |index| fields[index].clone()))
            }
        });
        values.into_iter().collect()
    }
}
