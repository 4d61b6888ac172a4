//! Operators, matches and calls that can only raise `NoMatch` or meet a type fault.

use super::Review;
use super::shapes::Family;
use crate::analysis::flow::Detail;
use crate::analysis::flow::calls::ContextId;
use crate::analysis::flow::effects::{Hazard, WarningKind};
use crate::core::{Arithmetic, ExprId, ExprKind, Primitive, library};
use crate::syntax::{Diagnostic, FileId};

/// For trying a call with two of its arguments the other way round, and how many it may have.
const SWAP_EFFORT: usize = 500;
const MOST_ARGUMENTS: usize = 4;

impl Review<'_, '_> {
    /// What goes wrong in the region's own code, or in a library that it calls.
    pub(super) fn faults(&mut self) {
        self.blame(true);
    }

    /// Calls that go wrong further down, unless that has had its warning.
    pub(super) fn calls(&mut self) {
        self.blame(false);
    }

    fn blame(&mut self, is_direct: bool) {
        for site in self.flow.sites() {
            let Some(hazard) = self.doom(site) else { continue };
            let (span, inner) = (self.program[site].span, hazard.call.unwrap_or(hazard.site));
            let is_told = self.found.has_some_in(span) || self.found.accounts_for(self.program[inner].span);
            if is_direct != (inner == site) || is_told || self.is_meant(site, hazard) {
                continue;
            }
            let Some(cause) = self.cause(hazard) else { continue };
            let what = if let ExprKind::Apply(..) = self.program[site].kind { "this call" } else { "this" };
            let (place, warning) = if let Some(swap) = self.swap(inner) {
                let warning =
                    Diagnostic::warning(self.program[inner].span, "these arguments are the wrong way round").hint(swap);
                (inner, if is_direct { warning } else { warning.related(span, "so this call always fails") })
            } else if is_direct {
                (site, Diagnostic::warning(span, format!("{what} always fails")).hint(cause))
            } else {
                let (warning, inner) = (Diagnostic::warning(span, "this call always fails"), self.program[inner].span);
                let hint = self.swap(site).unwrap_or_else(|| "with these arguments".to_owned());
                (
                    site,
                    if self.program.is_built_in(inner) {
                        warning.hint(cause)
                    } else {
                        warning.hint(hint).related(inner, cause)
                    },
                )
            };
            self.found.add(self.program[place].span, warning);
        }
    }

    /// Why a place never gives a result, if that is a hazard which no `try` catches.
    fn doom(&self, site: ExprId) -> Option<Hazard> {
        let own = |kind| Hazard { kind, site, call: None };
        let is_reached = |expr| self.flow.trace.reached.contains(&expr);
        let hazard = match &self.program[site].kind {
            ExprKind::Apply(..) => self.flow.always(site, |seen| seen.doom)?,
            ExprKind::Match { arms, .. } if arms.iter().any(|arm| is_reached(arm.guard.unwrap_or(arm.body))) => {
                return None;
            }
            ExprKind::Match { .. } => own(WarningKind::NoMatch),
            _ => self.flow.always(site, |seen| seen.value.is_empty().then(|| own(WarningKind::TypeFault)))?,
        };
        let escapes = self.flow.context(ContextId::default()).effects.hazards.contains(&hazard);
        (escapes && hazard.kind != WarningKind::DivisionByZero).then_some(hazard)
    }

    /// A match that lacks an arm is how a search is pruned, unless it is given something of quite another kind.
    fn is_meant(&self, site: ExprId, hazard: Hazard) -> bool {
        let ExprKind::Match { arms, .. } = &self.program[hazard.site].kind else { return false };
        let is_foreign = |context: ContextId| {
            let (_, seen) = self.flow.sightings(hazard.site).find(|seen| seen.0 == context)?;
            let given = self.flow.families(&seen.operands[0])?;
            arms.iter()
                .all(|arm| Family::of_arm(self.program, arm).is_some_and(|it| !given.contains(&it)))
                .then_some(())
        };
        let is_in_prelude = self.program[hazard.site].span.file == FileId::default() && hazard.call == Some(site);
        !is_in_prelude && self.is_in_search(site) && self.flow.always(site, |seen| is_foreign(seen.context?)).is_none()
    }

    fn cause(&self, Hazard { kind, site, call }: Hazard) -> Option<String> {
        let Detail { need, sample, value } = self.flow.trace.details.get(&(kind, site))?;
        let given = self.flow.families(value).unwrap_or_default();
        Some(match (call, &self.program[site].kind, &given[..]) {
            (Some(call), ExprKind::Match { .. }, _) => {
                let got =
                    if given == [Family::Function] { "gets a function".to_owned() } else { format!("gets `{sample}`") };
                library::misfit(self.program, Some(call), site, &got, given == [Family::Text])
            }
            (None, ExprKind::Match { .. }, _) => format!("no arm fits `{sample}`"),
            (None, ExprKind::Primitive(_, operands), [Family::Function]) => {
                let lack = operands.iter().find_map(|&operand| self.lacks_arguments(operand));
                format!("{need}, but gets a function{}", lack.map(|lack| format!(": {lack}")).unwrap_or_default())
            }
            (
                None,
                ExprKind::Primitive(Primitive::Arithmetic(Arithmetic::Add), _),
                [family @ (Family::Text | Family::List)],
            ) => {
                let other =
                    if *family == Family::Text { "to join strings, use `cat`" } else { "to join lists, use `++`" };
                format!("{need}, but gets `{sample}`; {other}")
            }
            (None, ExprKind::Apply(..), _) => format!("{need}, but gets `{sample}`; is there an argument too many?"),
            _ => format!("{need}, but gets `{sample}`"),
        })
    }

    /// What to write, if a call that always fails would not with two arguments swapped.
    fn swap(&mut self, call: ExprId) -> Option<String> {
        let ExprKind::Apply(callee, args) = &self.program[call].kind else { return None };
        let name = self.source(*callee);
        let seen = self.flow.always(call, |seen| seen.doom.map(|_| seen.clone()))?;
        (args.len() <= MOST_ARGUMENTS && name != "++").then_some(())?;
        let mut pairs = (0..args.len()).rev().flat_map(|last| (0..last).map(move |first| (first, last)));
        let (first, last) = pairs.find(|&(first, last)| {
            let mut operands = seen.operands.clone();
            operands.swap(first, last);
            // A value that can be anything would fit anywhere.
            !operands[first].any && !operands[last].any && self.flow.would_return(&seen.callee, &operands, SWAP_EFFORT)
        })?;
        let is_atom = |arg: ExprId| match &self.program[arg].kind {
            ExprKind::Construct(..) => !self.source(arg).contains("::"),
            ExprKind::Function(function) => self.program[*function].name.is_some(),
            kind => matches!(kind, ExprKind::Local(_) | ExprKind::Constant(_) | ExprKind::Literal(_)),
        };
        let mut texts = Vec::from_iter(
            args.iter().map(|&arg| if is_atom(arg) { self.source(arg) } else { format!("({})", self.source(arg)) }),
        );
        texts.swap(first, last);
        let rule = library::argument_order(self.program, call)
            .filter(|_| first == 0)
            .map(|rule| format!("{rule}: "))
            .unwrap_or_default();
        Some(format!("{rule}write `{name} {}`", texts.join(" ")))
    }
}
