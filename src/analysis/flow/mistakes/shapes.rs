//! Values of the wrong shape: in an equation, as a goal, and for an arm.

use super::Review;
use crate::analysis::flow::Flow;
use crate::analysis::flow::store::{CellId, Kind};
use crate::analysis::flow::value::Value;
use crate::analysis::flow::watch::Sighting;
use crate::core::{Arm, Conditional, CtorId, ExprId, ExprKind, Literal, PatternKind, Primitive, Program};
use crate::syntax::{Diagnostic, counted};

/// How many pairs of parts one equation may look into.
const MOST_PAIRS: usize = 64;

/// Values that a program would use in the same place. All constructors are one family, since they need no declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Int,
    Text,
    Bool,
    List,
    /// Cells of `::` that never end in `[]`.
    Improper,
    Tuple(usize),
    Named,
    Function,
}

impl Family {
    fn of_ctor(program: &Program, ctor: CtorId) -> Self {
        match ctor {
            CtorId::TRUE | CtorId::FALSE => Self::Bool,
            CtorId::NIL | CtorId::CONS => Self::List,
            _ if program.ctors[ctor].name.is_empty() => Self::Tuple(program.ctors[ctor].arity),
            _ => Self::Named,
        }
    }

    fn of_literal(literal: &Literal) -> Self {
        if let Literal::Int(_) = literal { Self::Int } else { Self::Text }
    }

    /// None if the arm takes any.
    pub fn of_arm(program: &Program, arm: &Arm) -> Option<Self> {
        match &program[arm.pattern].kind {
            PatternKind::Any | PatternKind::Bind(_) => None,
            PatternKind::Literal(literal) => Some(Self::of_literal(literal)),
            PatternKind::Construct(ctor, _) => Some(Self::of_ctor(program, *ctor)),
        }
    }

    fn name(self) -> String {
        match self {
            Self::Int => "a number",
            Self::Text => "a string",
            Self::Bool => "a Boolean",
            Self::List => "a list",
            Self::Improper => "a chain of `::` that does not end in `[]`",
            Self::Tuple(0) => "`()`",
            Self::Tuple(2) => "a pair",
            Self::Tuple(size) => return format!("a tuple of {size}"),
            Self::Named => "a constructor",
            Self::Function => "a function",
        }
        .to_owned()
    }
}

fn names(families: &[Family]) -> String {
    families.iter().map(|family| family.name()).collect::<Vec<_>>().join(" or ")
}

impl Flow<'_> {
    /// None if it can be anything, or nothing. To a pattern, every `::` is a list.
    pub(super) fn families(&self, value: &Value) -> Option<Vec<Family>> {
        let mut families = Vec::from_iter(value.has_ints().then_some(Family::Int));
        for &cell in &value.cells {
            let family = match self.store.kind(cell) {
                Kind::Data(ctor) => Family::of_ctor(self.program, *ctor),
                Kind::Closure(..) => Family::Function,
                Kind::Str(_) => Family::Text,
            };
            families.extend((!families.contains(&family)).then_some(family));
        }
        (!value.any && !families.is_empty()).then_some(families)
    }

    fn can_be_a_list(&self, value: &Value) -> bool {
        let (mut pending, mut seen) = (vec![value.clone()], Vec::new());
        while let Some(value) = pending.pop() {
            if value.can_be(CellId::NIL) || seen.len() > MOST_PAIRS {
                return true;
            }
            for &cell in value.cells.iter().filter(|&&cell| *self.store.kind(cell) == Kind::Data(CtorId::CONS)) {
                pending.extend((!seen.contains(&cell)).then(|| self.store.peek(*seen.push_mut(cell)).swap_remove(1)));
            }
        }
        false
    }

    /// If the values are never equal, and a clash of families is why: those families, and whether they are of parts.
    fn clash(&self, a: &Value, b: &Value, pairs: &mut usize) -> Option<([Vec<Family>; 2], bool)> {
        let is_twin =
            |&(x, y): &(CellId, CellId)| matches!(self.store.kind(x), Kind::Data(_)) && self.store.alike(x, y);
        let twins = Vec::from_iter(a.cells.iter().flat_map(|&x| b.cells.iter().map(move |&y| (x, y))).filter(is_twin));
        let [mut left, mut right] = [self.families(a)?, self.families(b)?];
        for (families, value) in [(&mut left, a), (&mut right, b)] {
            let lists = families.iter_mut().filter(|family| **family == Family::List && !self.can_be_a_list(value));
            lists.for_each(|family| *family = Family::Improper);
        }
        let is_shared = |family: Family| left.contains(&family) && right.contains(&family);
        if twins.is_empty() {
            return (!left.iter().any(|&it| it != Family::Function && is_shared(it))).then_some(([left, right], false));
        } else if is_shared(Family::Int) || is_shared(Family::Text) {
            return None;
        }
        let mut inner = None;
        for (x, y) in twins {
            *pairs = pairs.checked_sub(1)?;
            let mut fields = self.store.peek(x).into_iter().zip(self.store.peek(y));
            inner = Some((fields.find_map(|(a, b)| self.clash(&a, &b, pairs))?.0, true));
        }
        inner
    }
}

impl Review<'_, '_> {
    pub(super) fn shapes(&mut self) {
        for site in self.flow.sites() {
            let warning = match &self.program[site].kind {
                ExprKind::Primitive(test @ (Primitive::Equal | Primitive::NotEqual), sides) => {
                    self.equation(site, *test == Primitive::Equal, sides)
                }
                ExprKind::Match { subject, arms } => self.stray_arm(site, *subject, arms),
                _ => None,
            };
            if let Some((warning, span)) = warning.and_then(|warning| warning.span.map(|span| (warning, span)))
                && !self.found.has_some_in(span)
            {
                self.found.add(
                    if let ExprKind::Match { .. } = self.program[site].kind { self.program[site].span } else { span },
                    warning,
                );
            }
        }
    }

    /// Whether an expression is only data that is written out, perhaps with names in it.
    pub(super) fn is_written_out(&self, expr: ExprId, may_have_names: bool) -> bool {
        self.program.descendants(expr).all(|part| match self.program[part].kind {
            ExprKind::Literal(_) | ExprKind::Construct(..) => true,
            ExprKind::Local(_) | ExprKind::Wildcard => may_have_names,
            _ => false,
        })
    }

    fn equation(&self, site: ExprId, is_equal: bool, sides: &[ExprId]) -> Option<Diagnostic> {
        let clash = |seen: &Sighting| self.flow.clash(&seen.operands[0], &seen.operands[1], &mut { MOST_PAIRS });
        let ([left, right], is_of_parts) = self.flow.always(site, clash)?;
        // What is there to be seen was meant, and so may a test be that says what something is not.
        let is_plain = sides.iter().all(|&side| self.is_written_out(side, is_of_parts));
        let denies = !is_equal || self.is_denied(site);
        let is_asserted = matches!(self.region.top, Some((_, true))) && !self.region.is_search;
        if is_plain || (denies && (is_of_parts || is_asserted)) {
            return None;
        }
        let verb = if is_of_parts { "has" } else { "is" };
        let shapes = format!(
            "the left side {verb} {}, {} the right {verb} {}",
            names(&left),
            if is_of_parts { "where" } else { "and" },
            names(&right)
        );
        let message = if is_equal { "these two sides can never be equal" } else { "these two sides always differ" };
        let advice = sides.iter().find_map(|&side| self.lacks_arguments(side).or_else(|| self.appends_an_item(side)));
        Some(
            advice
                .into_iter()
                .fold(Diagnostic::warning(self.program[site].span, message).hint(shapes), Diagnostic::note),
        )
    }

    fn appends_an_item(&self, expr: ExprId) -> Option<String> {
        let ExprKind::Apply(callee, args) = &self.program[expr].kind else { return None };
        let &[front, back] = &args[..] else { return None };
        self.flow.always(expr, |seen| {
            (self.source(*callee) == "++" && !self.flow.can_be_a_list(&seen.operands[1])).then_some(())
        })?;
        Some(format!(
            "`++` joins two lists; to add one item, write `{} ++ [{}]`",
            self.source(front),
            self.source(back)
        ))
    }

    /// For a named function that is given too few arguments.
    pub(super) fn lacks_arguments(&self, expr: ExprId) -> Option<String> {
        let (callee, given) = match &self.program[expr].kind {
            ExprKind::Apply(callee, args) => (*callee, args.len()),
            _ => (expr, 0),
        };
        let ExprKind::Function(function) = self.program[callee].kind else { return None };
        let wanted = self.program[function].name.as_ref().map(|_| self.program[function].params.len())?;
        let given_in_words = if given == 0 { "none".to_owned() } else { given.to_string() };
        (given < wanted).then(|| {
            format!("`{}` takes {}, but is given {given_in_words}", self.source(callee), counted(wanted, "argument"))
        })
    }

    /// An arm for a family that the subject never has. A name may have been given only some of what it is meant for.
    fn stray_arm(&self, site: ExprId, subject: ExprId, arms: &[Arm]) -> Option<Diagnostic> {
        if matches!(self.program[subject].kind, ExprKind::Local(_)) || self.is_written_out(subject, false) {
            return None;
        }
        arms.iter().find_map(|arm| {
            let wanted = Family::of_arm(self.program, arm)?;
            let given = self
                .flow
                .always(site, |seen| self.flow.families(&seen.operands[0]).filter(|all| !all.contains(&wanted)))?;
            // A function with results of several families may not have all of them on these arguments.
            let has_own_arm =
                |family: &Family| arms.iter().any(|arm| Family::of_arm(self.program, arm) == Some(*family));
            let is_tuple = matches!(self.program[subject].kind, ExprKind::Construct(..));
            (is_tuple || !given.iter().any(has_own_arm)).then_some(())?;
            let hint = format!("it is for {}, but `{}` is {}", wanted.name(), self.source(subject), names(&given));
            Some(Diagnostic::warning(self.program[arm.pattern].span, "this pattern can never fit").hint(hint))
        })
    }

    /// Conditions and goals that are no Booleans.
    pub(super) fn goals(&mut self) {
        let program = self.program;
        // With each, whether it must be a Boolean. What ends an `&&` may be anything but a function.
        let mut pending = Vec::from_iter(self.region.top.filter(|top| top.1));
        for &expr in self.exprs {
            match &program[expr].kind {
                ExprKind::If { condition, then, otherwise, written } => {
                    let last = [(Conditional::And, then), (Conditional::Or, otherwise)]
                        .into_iter()
                        .find(|it| it.0 == *written);
                    pending.extend(last.map(|(_, last)| (*last, false)).into_iter().chain([(*condition, true)]));
                }
                ExprKind::Exists { body, .. } => pending.push((*body, true)),
                ExprKind::Either(goals) => pending.extend(goals.iter().map(|&goal| (goal, true))),
                ExprKind::Match { arms, .. } => pending.extend(arms.iter().filter_map(|arm| Some((arm.guard?, true)))),
                ExprKind::Grab { query, .. } if !query.reported.is_empty() => pending.push((query.body, true)),
                _ => {}
            }
        }
        while let Some((goal, is_strict)) = pending.pop() {
            if let Some(tails) = program.tails(goal) {
                pending.extend(tails.into_iter().filter(|_| is_strict).map(|tail| (tail, true)));
            } else if let Some(given) = self.no_boolean(goal).filter(|given| is_strict || *given == [Family::Function])
                && !self.found.accounts_for(program[goal].span)
            {
                let hint = self
                    .lacks_arguments(goal)
                    .unwrap_or_else(|| format!("it is {}; to test it, compare it with `==`", names(&given)));
                self.found.add(
                    program[goal].span,
                    Diagnostic::warning(program[goal].span, "this is never `true` or `false`").hint(hint),
                );
            }
        }
    }

    fn no_boolean(&self, goal: ExprId) -> Option<Vec<Family>> {
        let given = match &self.program[goal].kind {
            _ if !self.flow.trace.reached.contains(&goal) => return None,
            ExprKind::Literal(literal) => vec![Family::of_literal(literal)],
            ExprKind::Construct(ctor, _) => vec![Family::of_ctor(self.program, *ctor)],
            ExprKind::Function(_) => vec![Family::Function],
            // A cycle makes any tabled call `false`.
            ExprKind::Apply(..) if !self.flow.tabled.is_empty() && self.lacks_arguments(goal).is_none() => return None,
            _ => self
                .flow
                .always(goal, |seen| self.flow.families(&seen.value).filter(|all| !all.contains(&Family::Bool)))?,
        };
        (!given.contains(&Family::Bool)).then_some(given)
    }
}
