//! Puts the engine's outcomes into words.
//!
//! Invariant: `ending` is this module's only match on `StopReason`, and has no wildcard, so that a new reason cannot pass for a
//! proof. The main place of a message is never in a built-in library, where the user can change nothing.

use super::{Message, Report, Status};
use crate::core::{ConstantId, Definition, ExprId, ExprKind, Primitive, Program, library};
use crate::engine::{Assertion, Limit, Limits, NoValue, StopReason, Trouble, Troubles};
use crate::syntax::{Diagnostic, Severity, Span, in_figures, shorten};

/// A value in a message is cut to this many characters.
const LONGEST_VALUE: usize = 400;

pub(super) struct Wording<'a> {
    pub program: &'a Program,
    pub limits: &'a Limits,
    pub item: Span,
}

enum Ending {
    Proof,
    Enough,
    Stopped(Stop),
}

struct Stop {
    status: Status,
    why: String,
    /// What waits, if that is the reason.
    waiting: Option<Span>,
}

impl Wording<'_> {
    fn ending(&self, reason: &StopReason) -> Ending {
        let stopped = |status, why, waiting| Ending::Stopped(Stop { status, why, waiting });
        match reason {
            StopReason::Exhausted => Ending::Proof,
            StopReason::CountReached => Ending::Enough,
            StopReason::Undecided(undecided) => stopped(Status::Stopped, undecided.reason.clone(), undecided.span),
            StopReason::Limit(limit) => stopped(Status::Stopped, self.limit(*limit), None),
            StopReason::Interrupted => stopped(Status::Interrupted, "interrupted".to_owned(), None),
        }
    }

    /// The reason that the closing line gives, if it says "stopped".
    pub fn why_stopped(&self, reason: &StopReason) -> Option<String> {
        if let Ending::Stopped(stop) = self.ending(reason) { Some(stop.why) } else { None }
    }

    fn limit(&self, limit: Limit) -> String {
        let (name, size) = match limit {
            Limit::Time => ("time", self.limits.timeout.map(|time| format!("{} s", time.as_secs_f64()))),
            Limit::Fuel if let Some(fuel) = self.limits.max_fuel => ("fuel", Some(fuel.to_string())),
            Limit::Steps | Limit::Fuel => ("step", self.limits.max_steps.map(|steps| steps.to_string())),
            Limit::Memory => ("memory", self.limits.max_memory.map(|memory| format!("{} MiB", memory.bytes >> 20))),
        };
        format!("reached the {name} limit{}", size.map(|size| format!(" of {size}")).unwrap_or_default())
    }

    /// No reason means that the search could go on.
    pub fn query(&self, reason: Option<&StopReason>, found: u64, bare: bool, troubles: &Troubles) -> Report {
        let answers = in_figures(found, "answer");
        let mut notes = self.troubles(Severity::Note, troubles, found == 0);
        let (status, line) = match reason.map(|reason| self.ending(reason)) {
            Some(Ending::Proof) if found == 0 && bare && !notes.is_empty() => {
                return self.report(Status::Error, self.troubles(Severity::Error, troubles, true));
            }
            Some(Ending::Proof) if found == 0 => (Status::Success, Some("no answers".to_owned())),
            Some(Ending::Proof) => (Status::Success, (!bare).then(|| format!("{answers}, no more"))),
            Some(Ending::Enough) | None => (Status::Success, Some(answers)),
            Some(Ending::Stopped(stop)) => {
                let waiting = self.in_user_code(stop.waiting);
                notes
                    .extend(waiting.map(|span| Diagnostic::new(Severity::Note, &stop.why).at(span).hint("this waits")));
                (stop.status, Some(format!("stopped after {answers}: {}", stop.why)))
            }
        };
        Report { closing_line: line.map(|line| format!("-- {line}")), ..self.report(status, notes) }
    }

    pub fn assertion(&self, goal: ExprId, assertion: Assertion) -> Report {
        let goal = &self.program[goal];
        let failed = |hint: &str| Diagnostic::error(goal.span, "assertion failed").hint(hint);
        let diagnostics = match assertion {
            Assertion::Passed => return Report::success(),
            Assertion::Stopped(reason) => return self.stopped("this `assert`", self.item, &reason),
            Assertion::False { operands, example, also_true } => {
                let mut failed = failed(if also_true { "this can be true, but also false" } else { "this is false" });
                if let Some(example) = example {
                    failed = failed.note(format!("it is false for {}", brief(&example)));
                }
                if let Some((left, right)) = operands {
                    let same = matches!(goal.kind, ExprKind::Primitive(Primitive::NotEqual, _)) && left == right;
                    failed = if same {
                        failed.note(format!("both sides are {}", brief(&left)))
                    } else {
                        failed.note(format!(" left: {}", brief(&left))).note(format!("right: {}", brief(&right)))
                    };
                }
                vec![failed]
            }
            Assertion::NotBoolean(value) => {
                vec![failed(&format!("this is {}, but `assert` needs `true` or `false`", brief(&value)))]
            }
            Assertion::Raises(error) => {
                vec![failed(&format!("this can be true, but can also raise {}", brief(&error)))]
            }
            Assertion::Fault(fault) => {
                let message = format!("assertion failed: type fault: {}", brief(&fault.text));
                vec![self.placed(Diagnostic::new(Severity::Error, message), &fault, "in this")]
            }
            Assertion::NoResult(troubles) => {
                let mut causes = self.troubles(Severity::Error, &troubles, true);
                for cause in &mut causes {
                    cause.message = format!("assertion failed: {}", cause.message);
                }
                or_else(causes, || failed("this has no result, so it cannot be true"))
            }
        };
        self.report(Status::AssertFailed, diagnostics)
    }

    pub fn defined(&self, troubles: &Troubles) -> Report {
        self.report(Status::Success, self.troubles(Severity::Note, troubles, false))
    }

    pub fn undefined(&self, definition: &Definition, why: NoValue) -> Report {
        let names: Vec<&str> = definition.constants.iter().map(|&constant| &*self.program[constant].name).collect();
        let subject = match names.as_slice() {
            [] => "this `let`".to_owned(),
            [name] => format!("`{name}`"),
            names => format!("`({})`", names.join(", ")),
        };
        self.no_value(&subject, self.item, why)
    }

    pub fn imported(&self, constant: ConstantId, outcome: Result<(), StopReason>) -> Report {
        let subject = format!("the import of `{}`", self.program[constant].name);
        outcome.map_or_else(|reason| self.stopped(&subject, self.item, &reason), |()| Report::success())
    }

    pub fn uncounted(&self, count: ExprId, why: NoValue) -> Report {
        self.no_value("the count of `grab`", self.program[count].span, why)
    }

    pub fn bad_count(&self, count: ExprId, value: &str) -> Report {
        let error = Diagnostic::error(self.program[count].span, format!("cannot grab {} answers", brief(value)));
        self.report(Status::Error, vec![error.hint("the count must be `all`, or an integer that is 0 or more")])
    }

    fn no_value(&self, subject: &str, span: Span, why: NoValue) -> Report {
        let error = |problem: &str, hint: String| Diagnostic::error(span, format!("{subject} {problem}")).hint(hint);
        let diagnostics =
            match why {
                NoValue::Stopped(reason) => return self.stopped(subject, span, &reason),
                NoValue::NoResult(troubles) => or_else(self.troubles(Severity::Error, &troubles, true), || {
                    error("has no result", "it must have exactly one".to_owned())
                }),
                NoValue::Several(first, second) => vec![
                    error("has more than one result", format!("it can be {} or {}", brief(&first), brief(&second)))
                        .note("`grab all (...)` lists the results, and a function of `()` chooses anew at each call"),
                ],
                NoValue::NotKnown(value) => vec![error("is not fully known", format!("it is {}", brief(&value))).note(
                    "an unknown lives only as long as its query; a function of `()` makes a fresh one at each call",
                )],
            };
        self.report(Status::Error, diagnostics)
    }

    fn stopped(&self, subject: &str, span: Span, reason: &StopReason) -> Report {
        let stop = match self.ending(reason) {
            Ending::Stopped(stop) => stop,
            Ending::Proof | Ending::Enough => Stop { status: Status::Stopped, why: "no result".into(), waiting: None },
        };
        let mut error = Diagnostic::error(span, format!("{subject} was stopped: {}", stop.why));
        if let Some(waiting) = self.in_user_code(stop.waiting) {
            error = error.related(waiting, "this waits");
        }
        Report { stopped: Some(reason.clone()), ..self.report(stop.status, vec![error]) }
    }

    /// The first type fault, and the first raised error if that is wanted. Only the first of the two is ever an error.
    fn troubles(&self, severity: Severity, troubles: &Troubles, with_error: bool) -> Vec<Diagnostic> {
        let fault = troubles.first_fault.iter().map(|fault| (fault, "met a type fault:", "type fault:", "in this"));
        let error = troubles.first_error.iter().filter(|_| with_error);
        let error = error.map(|error| (error, "raised", "uncaught error:", "raised here"));
        let severities = [severity, Severity::Note];
        (fault.chain(error).zip(severities))
            .map(|((trouble, as_note, as_error, label), severity)| {
                let message = match severity {
                    Severity::Error => format!("{as_error} {}", brief(&trouble.text)),
                    _ => format!("a path {as_note} {}", brief(&trouble.text)),
                };
                self.placed(Diagnostic::new(severity, message), trouble, label)
            })
            .collect()
    }

    fn placed(&self, diagnostic: Diagnostic, trouble: &Trouble, label: &str) -> Diagnostic {
        let both = |[left, right]: &[String; 2]| format!("its operands are {} and {}", brief(left), brief(right));
        let diagnostic = trouble.operands.iter().map(both).fold(diagnostic, Diagnostic::note);
        let Some(span) = self.in_user_code(Some(trouble.span)) else { return self.at_call(diagnostic, trouble) };
        let unmatched =
            trouble.unmatched.as_ref().map(|it| format!("no arm fits {}; add one for it", brief(&it.value)));
        self.with_item(diagnostic.at(span).hint(unmatched.or(trouble.hint.clone()).unwrap_or(label.to_owned())), span)
    }

    /// For a trouble in a library.
    fn at_call(&self, diagnostic: Diagnostic, trouble: &Trouble) -> Diagnostic {
        let (program, from) = (self.program, self.in_user_code(trouble.called_from).unwrap_or(self.item));
        let call = library::call_leading_to(program, from, trouble.span, trouble.is_in_order);
        let span = call.map_or(from, |call| program[call].span);
        let Some(unmatched) = &trouble.unmatched else {
            let hint = trouble.hint.as_deref().unwrap_or("in a built-in function that this calls");
            return self.with_item(diagnostic.at(span).hint(hint), span);
        };
        let got = format!("got {}", brief(&unmatched.value));
        let diagnostic =
            diagnostic.at(span).hint(library::misfit(program, call, unmatched.site, &got, unmatched.is_text));
        let order = call.and_then(|call| library::argument_order(program, call));
        self.with_item(order.into_iter().fold(diagnostic, Diagnostic::note), span)
    }

    fn with_item(&self, diagnostic: Diagnostic, shown: Span) -> Diagnostic {
        if self.item.contains(shown) { diagnostic } else { diagnostic.related(self.item, "while running this") }
    }

    fn in_user_code(&self, span: Option<Span>) -> Option<Span> {
        span.filter(|&span| !self.program.is_built_in(span))
    }

    fn report(&self, status: Status, diagnostics: Vec<Diagnostic>) -> Report {
        let messages = diagnostics.into_iter().map(|each| Message::new(each, &self.program.sources)).collect();
        Report { status, closing_line: None, messages, stopped: None }
    }
}

fn or_else(diagnostics: Vec<Diagnostic>, instead: impl FnOnce() -> Diagnostic) -> Vec<Diagnostic> {
    if diagnostics.is_empty() { vec![instead()] } else { diagnostics }
}

fn brief(value: &str) -> String {
    shorten(value, LONGEST_VALUE).into_owned()
}
