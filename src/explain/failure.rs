//! Says what ended a path: the two values that clashed, and where.
//!
//! Look-ahead drops the arms that cannot work without entering them. Here each is entered after all, to see its clash.

use std::cmp::Reverse;

use super::path::{Activity, Deed, Path};
use super::phrase::{Tense, cut};
use crate::core::{CtorId, ExprKind, Literal, PatternKind, Primitive};
use crate::engine::{Cause, Comparison, Handle, Stop};
use crate::syntax::{Span, counted, is_near_miss};

const ARMS_ENTERED: usize = 256;
const ARMS_SHOWN: usize = 4;
const CALLS_SHOWN: usize = 3;

#[derive(Default)]
pub struct Failure {
    pub text: String,
    /// In the user's own source.
    pub place: Option<Span>,
    /// The calls in progress, innermost first.
    pub calls: Vec<String>,
    /// If no arm could be taken, what stops those that came nearest.
    pub arms: Vec<Failure>,
    pub arms_left_out: usize,
    pub hint: Option<String>,
    /// The one of `calls` that `text` quotes.
    pub quoted_call: Option<String>,
}

impl Failure {
    /// All of it, on one line.
    pub fn summary(&self) -> String {
        let mut arms: Vec<&str> = self.arms.iter().map(|arm| arm.text.as_str()).collect();
        arms.dedup();
        let rest = if self.arms_left_out > 0 { "; …" } else { "" };
        if arms.is_empty() { self.text.clone() } else { cut(format!("{}: {}{rest}", self.text, arms.join("; ")), 200) }
    }
}

impl Path {
    /// What ended the last step. The deeds of that step are lost.
    pub fn failure(&mut self) -> Failure {
        let Activity { frame, is_guess, .. } = self.activity;
        let callers = self.shown_callers(frame.filter(|_| !is_guess && self.outcome.is_err())).take(CALLS_SHOWN);
        let mut failure =
            Failure { calls: callers.map(|call| self.call_text(Tense::Now, call)).collect(), ..self.clash() };
        if let (Cause::NoArm(_), Err(_)) = (self.cursor.cause(), self.outcome) {
            self.add_arms(&mut failure);
        }
        failure
    }

    fn add_arms(&mut self, failure: &mut Failure) {
        let (site, Activity { frame, woken, .. }) = (self.cursor.origin(), self.activity);
        let open = self.cursor.dropped_arms(woken);
        failure.arms_left_out = open.len().saturating_sub(ARMS_ENTERED);
        let mut arms = Vec::new();
        for (row, (way, body)) in open.into_iter().take(ARMS_ENTERED).enumerate() {
            self.attempt(frame, |cursor| cursor.enter(&way));
            match (self.outcome, self.cursor.cause()) {
                (Err(Stop::Fail), Cause::Fits(fitted)) if *fitted == site => {}
                (Err(Stop::Fail | Stop::Fault), _) => arms.push((row, self.deeds.len(), self.clash())),
                _ => {
                    let place = self.place(body, frame);
                    arms.push((
                        row,
                        0,
                        Failure { text: "it cannot give what is needed".to_owned(), place, ..Failure::default() },
                    ));
                }
            }
            self.leave();
        }
        arms.sort_by_key(|(_, deeds, arm)| (arm.hint.is_none(), Reverse(*deeds)));
        failure.arms_left_out += arms.len().saturating_sub(ARMS_SHOWN);
        arms.truncate(ARMS_SHOWN);
        arms.sort_by_key(|(row, ..)| *row);
        failure.arms = arms.into_iter().map(|(.., arm)| arm).collect();
        failure.hint = failure.arms.iter().find_map(|arm| arm.hint.clone());
    }

    /// The cause alone, and its place.
    fn clash(&mut self) -> Failure {
        let (origin, frame) = (self.cursor.origin(), self.activity.frame);
        let mut failure = Failure { place: self.place(origin, frame), ..Failure::default() };
        let kind = &self.program()[origin].kind;
        failure.text = match self.cursor.cause().clone() {
            _ if self.is_lost() => "the explanation was stopped before it got here".to_owned(),
            Cause::Unstated => return unsatisfiable(),
            _ if self.outcome.is_ok() => return unsatisfiable(),
            Cause::Clash(a, b) => {
                failure.hint = self.near_miss(&a, &b);
                return self.unequal(&a, &b, failure);
            }
            Cause::Same(a, b) => format!("`{}` must differ from `{}`", self.value(&a), self.value(&b)),
            Cause::Present(a, b) => format!("`{}` must be absent from `{}`", self.value(&a), self.value(&b)),
            Cause::WrongType(value) if value.var().is_some() => {
                format!("no value meets all that is required of `{}`", self.value(&value))
            }
            Cause::WrongType(value) => format!("`{}` is not of the type that is needed", self.value(&value)),
            Cause::OutOfOrder(order, a, b) => {
                format!("`{} {} {}` is false", self.value(&a), order.sign(), self.value(&b))
            }
            Cause::Arithmetic => {
                let is_test = matches!(
                    kind,
                    ExprKind::Primitive(
                        Primitive::Order(_) | Primitive::Equal | Primitive::NotEqual | Primitive::Arithmetic(_),
                        _
                    )
                );
                // The step may have filled in the unknown before the solver objected, and `0 == 0` explains nothing.
                let at = (is_test && !self.activity.is_guess && self.names_an_unknown(origin, frame))
                    .then(|| format!(" at `{}`", self.source(Tense::Now, origin, frame)));
                format!("the integer constraints have no solution{}", at.unwrap_or_default())
            }
            Cause::NoArm(..) => match self.shown(frame).map(|call| self.call_text(Tense::Now, call)) {
                Some(call) => format!("no arm can make `{}` hold", failure.quoted_call.insert(call)),
                None => "no arm can hold".to_owned(),
            },
            Cause::Fits(..) => "an earlier arm fits, so the later one that this path chose is not taken".to_owned(),
            Cause::NoResult => "`fail ()` has no result".to_owned(),
            Cause::Raised(error) => match kind {
                ExprKind::Match { subject, arms } if error.ctor() == Some(CtorId::NO_MATCH) => {
                    let program = self.program();
                    let heads = arms.iter().filter_map(|arm| match program[arm.pattern].kind {
                        PatternKind::Construct(ctor, _) => Some(Handle::with_blanks(&program.ctors, ctor)),
                        _ => None,
                    });
                    if let ExprKind::Local(local) = program[*subject].kind
                        && let Some(value) = self.local(frame, local)
                    {
                        let head = self.cursor.resolve(value);
                        failure.hint = heads.into_iter().find_map(|other| self.near_miss(&head, &other));
                    }
                    format!("no arm fits `{}`, which raises `NoMatch`", self.source(Tense::Now, *subject, frame))
                }
                _ => format!("`{}` is raised, and nothing catches it", self.value(&error)),
            },
            Cause::Needed(..) | Cause::Undefined(_) => {
                let trouble = self.cursor.trouble();
                failure.hint = trouble.hint;
                cut(trouble.text, 160)
            }
            Cause::TooLarge(what) => what.to_owned(),
        };
        failure
    }

    fn unequal(&mut self, a: &Handle, b: &Handle, mut failure: Failure) -> Failure {
        let (origin, frame) = (self.cursor.origin(), self.activity.frame);
        let (left, right) = (self.value(a), self.value(b));
        let is_search = matches!(self.program()[origin].kind, ExprKind::Exists { .. } | ExprKind::Either(_));
        let is_arithmetic = matches!(self.program()[origin].kind, ExprKind::Primitive(Primitive::Arithmetic(_), _))
            && self.is_users(origin);
        if is_search && a.var().is_some() && b.truth() == Some(false) {
            let whole_call = frame.filter(|&call| self.program()[self.calls[call].function].body == origin);
            let goal = whole_call
                .map_or_else(|| self.source(Tense::Now, origin, frame), |call| self.application(Tense::Now, call));
            failure.text = format!("`{}` has no way to be true", failure.quoted_call.insert(goal));
            return failure;
        } else if is_arithmetic
            && a.var().is_some_and(|var| !self.names.is_held(&self.cursor, var))
            && self.names_an_unknown(origin, frame)
        {
            // The result of the operation has no name of its own.
            failure.text = format!("`{}` cannot be `{right}`", self.source(Tense::Now, origin, frame));
            return failure;
        } else if let Some(root) = a.var() {
            let is_cyclic = self.cursor.unknowns_in(std::slice::from_ref(b)).contains(&root);
            let reasons = if is_cyclic { Vec::new() } else { self.constraints_on(&[root]) };
            failure.text = match &reasons[..] {
                _ if is_cyclic => format!("`{left}` cannot be `{right}`, which contains it"),
                [] => format!("`{left}` cannot be `{right}`"),
                _ => format!("`{left}` cannot be `{right}`, because `{}`", cut(reasons.join(", "), 100)),
            };
            return failure;
        }
        let program = self.program();
        let result = match (self.deeds.last(), &program[origin].kind) {
            // A call on known arguments runs forwards, and only then is its result compared with what is needed.
            (Some(Deed::Returned(call, result)), _)
                if program[self.calls[*call].function].body == origin
                    && self.calls[*call].wanted.is_none()
                    && self.activity.woken.is_none() =>
            {
                let shown = self.calls[*call].shown == *call;
                failure.place = self.calls[*call].site.map(|site| program[site].span);
                let is_whole = matches!(self.cursor.compare(result, b), Comparison::Equal);
                failure.quoted_call = shown.then(|| self.application(Tense::Then, *call));
                failure.quoted_call.clone().map(|call| (call, (!is_whole).then(|| self.value(result))))
            }
            _ if is_arithmetic => Some((self.source(Tense::Now, origin, frame), None)),
            _ if is_search && a.truth().is_some() && b.truth().is_some() => {
                Some((self.source(Tense::Now, origin, frame), None))
            }
            (_, ExprKind::Construct(ctor @ (CtorId::TRUE | CtorId::FALSE), _))
                if a.truth().is_some() && b.truth().is_some() =>
            {
                let (given, needed) = (*ctor == CtorId::TRUE, *ctor != CtorId::TRUE);
                let call = self.shown(frame).filter(|&call| {
                    !self.is_users(origin)
                        || self.calls[call].wanted.as_ref().is_some_and(|wanted| wanted.truth() == Some(needed))
                });
                failure.quoted_call = call.map(|call| self.call_text(Tense::Now, call));
                failure.text = match &failure.quoted_call {
                    Some(call) => format!("`{call}` does not hold"),
                    None => format!("this gives `{given}`, where `{needed}` is needed"),
                };
                return failure;
            }
            _ => None,
        };
        failure.text = match result {
            Some((source, None)) => {
                format!("`{source}` gives `{right}`, where `{left}` is needed")
            }
            Some((source, Some(result))) => {
                format!("`{source}` gives `{result}`, which has `{right}` where `{left}` is needed")
            }
            None => format!("`{left}` is not `{right}`"),
        };
        failure
    }

    /// A hint, if two heads differ by what looks like a slip.
    fn near_miss(&self, a: &Handle, b: &Handle) -> Option<String> {
        let program = self.program();
        let top = |value: &Handle| {
            value.ctor().map_or_else(|| value.clone(), |ctor| Handle::with_blanks(&program.ctors, ctor))
        };
        let (left, right) = (self.value(&top(a)), self.value(&top(b)));
        let spelling = |value: &Handle| match (value.literal(), value.ctor()) {
            (Some(Literal::Str(text)), _) => Some((true, text.to_string())),
            (Some(Literal::Int(n)), _) => Some((false, n.to_string())),
            (None, ctor) => {
                ctor.filter(|_| value.parts().len() == 0).map(|ctor| (false, program.ctors[ctor].name.to_string()))
            }
        };
        match (a.ctor(), b.ctor()) {
            (Some(a), Some(b)) if a != b => {
                let (a, b) = (&program.ctors[a], &program.ctors[b]);
                let (short, long) = if a.name.len() < b.name.len() { (a, b) } else { (b, a) };
                let is_abbreviation = !short.name.is_empty()
                    && long.name.starts_with(&*short.name)
                    && a.arity == b.arity
                    && !long.name.ends_with(char::is_numeric);
                if a.name == b.name {
                    let fields = (counted(a.arity, "field"), counted(b.arity, "field"));
                    Some(format!("`{left}` has {} and `{right}` has {}, so they are never equal", fields.0, fields.1))
                } else {
                    (is_abbreviation || (long.name.len() > 2 && is_near_miss(&a.name, &b.name))).then(|| {
                        format!(
                            "`{}` and `{}` are different constructors; is one a slip for the other?",
                            a.name, b.name
                        )
                    })
                }
            }
            _ => {
                let ((is_string, text), (is_other_string, other)) = (spelling(a)?, spelling(b)?);
                (is_string != is_other_string && text.eq_ignore_ascii_case(&other))
                    .then(|| format!("only one of `{left}` and `{right}` is a string, so they are never equal"))
            }
        }
    }
}

/// The step itself went well, and then no values could be found for its unknowns.
fn unsatisfiable() -> Failure {
    Failure { text: "no values meet all the constraints on this path".to_owned(), ..Failure::default() }
}
