//! Constructors that are one slip from another, where that makes a test fail for certain.

use super::Review;
use crate::analysis::flow::store::{CellId, Kind};
use crate::core::{ExprId, ExprKind, PatternKind, Primitive, Suspect};

impl Review<'_, '_> {
    pub(super) fn slips(&mut self, suspects: &[Suspect]) {
        for suspect in suspects {
            let around = self.flow.all_sites().filter(|&site| self.program[site].span.contains(suspect.span));
            let Some(site) = around.min_by_key(|&site| self.program[site].span.range().len()) else { continue };
            // A slip in a pattern shows only where its function is called.
            let is_in_view =
                self.region.span.contains(suspect.span) || matches!(self.program[site].kind, ExprKind::Match { .. });
            if is_in_view
                && !self.found.accounts_for(suspect.span)
                && self.fails_by(site, suspect)
                && !self.is_denied(site)
            {
                self.found.add(self.program[site].span, suspect.warning(self.program));
            }
        }
    }

    fn fails_by(&self, site: ExprId, suspect: &Suspect) -> bool {
        let is_never_true = || {
            let is_false = |cell| cell == CellId::FALSE;
            self.flow
                .always(site, |seen| (seen.value.keeping(|cell| !is_false(cell)).is_empty()).then_some(()))
                .is_some()
        };
        match &self.program[site].kind {
            ExprKind::Apply(..) => {
                is_never_true()
                    && self
                        .flow
                        .always(site, |seen| (seen.doom.is_some() || !seen.value.is_empty()).then_some(()))
                        .is_some()
            }
            ExprKind::Primitive(Primitive::Equal, sides) => {
                is_never_true() && !sides.iter().all(|&side| self.is_written_out(side, true))
            }
            ExprKind::Match { arms, .. } => {
                let arm_for = |ctor| {
                    arms.iter().any(
                        |arm| matches!(self.program[arm.pattern].kind, PatternKind::Construct(it, _) if it == ctor),
                    )
                };
                let is_meant = |&cell: &CellId| *self.flow.store.kind(cell) == Kind::Data(suspect.meant);
                arm_for(suspect.ctor)
                    && !arm_for(suspect.meant)
                    && self.flow.sightings(site).any(|(_, seen)| seen.operands[0].cells.iter().any(is_meant))
            }
            _ => false,
        }
    }
}
