//! When to try handing a path to the finite solver. After a failed try, it backs off in proportion to the cost.

use std::rc::Rc;

use crate::engine::Engine;
use crate::engine::machine::{Choice, Fork, Machine, Move};
use crate::engine::state::Step;

/// After tries in vain, so many forks are let pass for each unit of fuel that the last one took. It grows up to this.
const MOST_PATIENCE: u64 = 16;

/// The first tries cost no wait unless they take more fuel than this, since the right moment is soon past.
const FREE_FUEL: u64 = 64;

/// Code is run ahead once, at one of the first so many forks.
const FIRST_FORKS: u32 = 16;

#[derive(Default)]
pub(in crate::engine::search) struct Handover {
    forks_to_pass: u64,
    misses: u32,
    forks: u32,
}

impl Handover {
    #[inline]
    pub fn try_instead_of(&mut self, next: &Move, machine: &mut Machine, engine: &Engine) -> Step<Option<Fork>> {
        let is_ahead = self.forks < FIRST_FORKS && {
            self.forks += 1;
            machine.is_ahead_of_a_model()
        };
        match next {
            _ if !is_ahead && !machine.may_be_a_model() => return Ok(None),
            Move::Fork(fork) if fork.choices.len() < 2 || fork.cost > 0 => return Ok(None),
            Move::Search(_) | Move::Table(_) => return Ok(None),
            Move::Fork(_) | Move::Rows(..) | Move::Finish => {}
        }
        if let Some(fewer) = self.forks_to_pass.checked_sub(1).filter(|_| !is_ahead) {
            self.forks_to_pass = fewer;
            return Ok(None);
        }
        let before = engine.meter.fuel.get();
        let handed = if is_ahead { machine.hand_over_ahead(engine) } else { machine.hand_over(engine) }?;
        // After a success, the paths beside this one are likely to state problems too.
        self.forks = if handed.is_some() { 0 } else { self.forks.max(FIRST_FORKS * u32::from(is_ahead)) };
        self.misses = if handed.is_some() { 0 } else { self.misses.saturating_add(1) };
        let (fuel, patience) = (engine.meter.fuel.get() - before, MOST_PATIENCE.min(u64::from(self.misses) / 8));
        self.forks_to_pass =
            if handed.is_some() { 0 } else { (1 + fuel) * patience + fuel.saturating_sub(FREE_FUEL) / 4 };
        Ok(handed.map(|handed| Fork::of([Choice::Finite(Rc::new(handed))], false)))
    }
}
