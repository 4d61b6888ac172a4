//! `either`, where one test on known values leaves a single arm. That arm is then entered without look-ahead.

use super::branching::{MOST_ARMS_IN_LINE, MOST_NESTING_IN_LINE};
use super::{Compiler, Target};
use crate::core::{CtorId, ExprId};
use crate::engine::code::{Jump, Mode, Op, Operand, Probe, Reg, SiteKey, Spot, Term};
use crate::engine::value::Value;

/// A test that an arm's first argument passes, and no other arm's does.
enum Key<'a> {
    Ctor(CtorId),
    Atom(&'a Value),
}

impl Compiler<'_> {
    pub(super) fn either(&mut self, expr: ExprId, arms: &[ExprId], target: Target) {
        if let [only] = arms {
            return self.expr(*only, target);
        }
        self.branching(expr, |this| {
            let (stuck, end) = (this.label(), this.label());
            if this.nesting <= MOST_NESTING_IN_LINE && arms.len() <= MOST_ARMS_IN_LINE {
                let site = this.engine.site(this.engine.site_id(SiteKey::Arms(expr)));
                let frame = this.locals_of(&site.captures);
                let probes: Vec<&[Probe]> =
                    site.rows.iter().map(|row| &*this.engine.arm_test(site, row, Mode::TRUE).probes).collect();
                let tests = this
                    .tests_by_head(&frame, &probes, stuck)
                    .or_else(|| this.tests_by_equality(&frame, &probes, stuck));
                for (&arm, (test, otherwise)) in arms.iter().zip(tests.into_iter().flatten()) {
                    this.emit(test);
                    this.expr(arm, target);
                    this.leave(end, target);
                    this.place(otherwise);
                }
            }
            this.place(stuck);
            this.choose(SiteKey::Arms(expr), Vec::new(), target);
            this.place(end);
        });
    }

    /// For arms that each need a different head of one capture: a test for each, and the label for its failure.
    fn tests_by_head(&mut self, frame: &[Operand], probes: &[&[Probe]], stuck: Jump) -> Option<Vec<(Op, Jump)>> {
        let (from, keys) = (0..).zip(frame).filter(|(_, from)| !from.is_constant()).find_map(|(slot, from)| {
            let keys: Vec<Key<'_>> = probes.iter().map(|probes| key_at(probes, slot)).collect::<Option<_>>()?;
            let differs = |a: &Key<'_>, b: &Key<'_>| match (a, b) {
                (Key::Ctor(a), Key::Ctor(b)) => a != b,
                (Key::Atom(a), Key::Atom(b)) => !a.same_atom(b),
                _ => true,
            };
            let all_differ =
                keys.iter().enumerate().all(|(index, key)| keys[..index].iter().all(|other| differs(key, other)));
            all_differ.then_some((from.index() as Reg, keys))
        })?;
        let test = |key: Key<'_>| {
            let otherwise = self.label();
            let op = match key {
                Key::Ctor(ctor) => Op::IsCtor { from, ctor, otherwise, stuck },
                Key::Atom(atom) => Op::IsAtom { from, atom: atom.clone(), otherwise, stuck },
            };
            (op, otherwise)
        };
        Some(keys.into_iter().map(test).collect())
    }

    /// The same, for two arms of which one needs two captures to be equal and the other needs them to differ.
    fn tests_by_equality(&mut self, frame: &[Operand], probes: &[&[Probe]], stuck: Jump) -> Option<Vec<(Op, Jump)>> {
        let [first, second] = probes else { return None };
        let comparisons = |probes: &'_ [Probe]| -> Vec<(bool, u32, u32)> {
            let comparison = |probe: &Probe| {
                let (Probe::Equal(a, Term::At(b)) | Probe::Differs(a, Term::At(b))) = probe else { return None };
                let (a, b) = (a.frame_slot()?, b.frame_slot()?);
                Some((matches!(probe, Probe::Equal(..)), a.min(b), a.max(b)))
            };
            probes.iter().filter_map(comparison).filter(|&(_, _, b)| (b as usize) < frame.len()).collect()
        };
        let opposed = comparisons(second);
        let (equal, a, b) = comparisons(first).into_iter().find(|&(equal, a, b)| opposed.contains(&(!equal, a, b)))?;
        let mut test = |equal: bool| {
            let otherwise = self.label();
            (Op::BranchEqual { equal, a: frame[a as usize], b: frame[b as usize], otherwise, stuck }, otherwise)
        };
        Some(vec![test(equal), test(!equal)])
    }
}

fn key_at(probes: &[Probe], slot: u32) -> Option<Key<'_>> {
    probes.iter().find_map(|probe| match probe {
        Probe::Ctor { at, ctor, .. } if *at == Spot::in_frame(slot) => Some(Key::Ctor(*ctor)),
        Probe::Atom(at, atom) if *at == Spot::in_frame(slot) => Some(Key::Atom(atom)),
        _ => None,
    })
}
