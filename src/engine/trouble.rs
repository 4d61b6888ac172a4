//! Puts a raised error or a type fault into words.

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::outcome::Unmatched;
use super::state::{Cause, Kinds, NearFault, State, needed_to_order};
use super::value::{Handle, Value, Var, View};
use super::{Engine, Trouble};
use crate::core::TypeId;
use crate::core::{Arithmetic, Conditional, CtorId, ExprKind, Primitive};

impl Engine {
    /// A value of a live state as short text, with its unknowns numbered from `_0`.
    fn show_in(&self, state: &State, value: &Value) -> String {
        self.brief(&numbered(state, value))
    }

    pub(super) fn debug(&self, state: &State, value: &Value) {
        if let Some(sink) = &self.debug_sink {
            sink(&super::Printer::limited(self).print(&numbered(state, value)));
        }
    }

    /// Describes the error or the fault that ended the machine's last step.
    pub(super) fn trouble(&self, machine: &Machine) -> Trouble {
        let (program, state) = (self.program(), &machine.state);
        let origin = &program[state.origin];
        let (text, hint) = match &state.cause {
            Cause::Raised(Handle(error)) => (self.show_in(state, error), error_hint(state.resolve(error))),
            Cause::Needed(needed, Handle(found), _) => {
                let found = state.resolve(found);
                (
                    format!("{} {needed}, but got {}", subject(&origin.kind, needed), self.describe(state, found)),
                    fault_hint(&origin.kind, found),
                )
            }
            Cause::Undefined(constant) => {
                (format!("`{}` has no value", program[*constant].name), Some("the search for its value was stopped"))
            }
            cause => unreachable!("{cause:?} is neither an error nor a fault"),
        };
        let called_from = machine.called_from.map(|call| program[call].span);
        let operands = match &state.cause {
            Cause::Needed(.., Some(both)) => Some(both.each_ref().map(|Handle(operand)| self.describe(state, operand))),
            _ => None,
        };
        let (unmatched, is_in_order) = (self.unmatched(machine), state.agenda.made_count() == 0);
        Trouble {
            span: origin.span,
            called_from,
            text,
            hint: hint.map(str::to_owned),
            operands,
            unmatched,
            is_in_order,
        }
    }

    fn unmatched(&self, Machine { state, unmatched, .. }: &Machine) -> Option<Unmatched> {
        matches!(state.cause, Cause::Raised(_)).then_some(())?;
        let value = match &unmatched[..] {
            [] => return None,
            [only] => self.describe(state, state.resolve(only)),
            parts => format!("({})", Vec::from_iter(parts.iter().map(|part| self.show_in(state, part))).join(", ")),
        };
        Some(Unmatched { site: state.origin, value, is_text: state.resolve(&unmatched[0]).as_text().is_some() })
    }

    pub(super) fn near_fault(&self, NearFault { operator, needed, found }: &NearFault) -> Trouble {
        let (program, operator) = (self.program(), &self.program()[*operator]);
        let needed = match operator.kind {
            ExprKind::Primitive(Primitive::Order(_), _) => needed_to_order(*needed),
            _ if *needed == Kinds::TEXT => "a string",
            _ => "integers",
        };
        let text = match found {
            Some(head) if head.is_head_of_function() => "a function".to_owned(),
            Some(head) => self.brief(&head.with_blanks(&program.ctors)),
            None => "a value of another kind".to_owned(),
        };
        let hint = fault_hint(&operator.kind, found.as_ref().unwrap_or(&Value::TRUE)).map(str::to_owned);
        let text = format!("{} {needed}, but got {text}", subject(&operator.kind, needed));
        Trouble {
            span: operator.span,
            called_from: None,
            text,
            hint,
            operands: None,
            unmatched: None,
            is_in_order: false,
        }
    }

    fn describe(&self, state: &State, value: &Value) -> String {
        let value = state.resolve(value);
        match (value.view(), value.var().map(|root| state.store.facts(root))) {
            (View::Function(function, _), _) => self.program()[function]
                .name
                .as_ref()
                .map_or("a function".to_owned(), |name| format!("the function `{name}`")),
            (_, Some(facts)) if facts.ty != TypeId::ANY => {
                format!("an unknown of type {}", self.types.names(facts.ty).join(" and "))
            }
            (_, Some(facts)) if facts.kinds == Kinds::INT => "an unknown integer".to_owned(),
            (_, Some(facts)) if facts.kinds == Kinds::TEXT => "an unknown string".to_owned(),
            (_, Some(facts)) if facts.kinds == Kinds::ALL => "an unknown".to_owned(),
            (_, Some(_)) => "an unknown of another kind".to_owned(),
            _ => self.show_in(state, value),
        }
    }
}

fn numbered(state: &State, value: &Value) -> Value {
    let mut numbers = FxHashMap::default();
    state.export(value, |root| {
        let next = Var(numbers.len() as u32);
        Value::unknown(*numbers.entry(root).or_insert(next))
    })
}

fn subject(kind: &ExprKind, needed: &str) -> String {
    let symbol = match kind {
        _ if needed == super::machine::BOOLEAN => return "a condition or a goal needs".to_owned(),
        ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Add), _) => "+",
        ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Subtract), _) => "-",
        ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Multiply), _) => "*",
        ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Divide), _) => "/",
        ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Remainder), _) => "%",
        ExprKind::Primitive(Primitive::Order(order), _) => order.sign(),
        ExprKind::Primitive(Primitive::NotEqual, _) => "!=",
        ExprKind::Primitive(Primitive::Chars, _) => "chars",
        ExprKind::Primitive(Primitive::Cat, _) => "cat",
        ExprKind::Primitive(Primitive::Absent, _) => "absent",
        ExprKind::Grab { .. } if needed != super::state::COMPARABLE => "grab",
        ExprKind::Apply(..) if needed != super::state::COMPARABLE => return "a call needs".to_owned(),
        _ => "==",
    };
    format!("`{symbol}` needs")
}

fn error_hint(error: &Value) -> Option<&'static str> {
    match error.view() {
        View::Data(CtorId::NO_MATCH, _) => Some("no arm fits the value; add one for it, or a last arm `| _ -> ...`"),
        View::Data(CtorId::DIVISION_BY_ZERO, _) => Some("the divisor is 0; test for that first"),
        _ => None,
    }
}

fn fault_hint(kind: &ExprKind, found: &Value) -> Option<&'static str> {
    Some(match (kind, found.view()) {
        (_, View::Function(..)) => "a function cannot be compared or computed with; is an argument missing?",
        (ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Add), _), View::Text(_)) => {
            "to join strings, use `cat a b`"
        }
        (ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Add), _), View::Data(CtorId::CONS | CtorId::NIL, _)) => {
            "to join lists, use `++`"
        }
        (ExprKind::Primitive(Primitive::Arithmetic(_), _), _) => "arithmetic works on integers only",
        (ExprKind::Primitive(Primitive::Order(_), _), _) => "only values of one kind have an order",
        (ExprKind::Primitive(Primitive::Chars | Primitive::Cat, _), _) => "`show v` gives the text of any value",
        (ExprKind::Apply(..), _) => "is there an argument too many, or an operator or a comma missing?",
        (ExprKind::Grab { .. }, _) => "write a number of answers, or `all`",
        (ExprKind::If { written: Conditional::If, .. }, _) => return None,
        _ => "this must be `true` or `false`; to test a value, compare it with `==`",
    })
}
