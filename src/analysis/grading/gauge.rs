//! Bounds an engine's work, and so its memory, without a clock or an allocator.
//!
//! Steps alone do not: one call can join two strings of many megabytes. Fuel counts that too, and unlike the size of
//! the process it does not depend on what other threads are doing.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::engine::{Engine, Limits, Settings};

/// A step of ordinary code takes one to four units of fuel.
const FUEL_PER_STEP: u64 = 10;

#[derive(Clone, Default)]
pub struct Gauge {
    last_fuel: Rc<Cell<u64>>,
    is_empty: Arc<AtomicBool>,
}

impl Gauge {
    pub fn attach(engine: &mut Engine) -> Self {
        let gauge = Self::default();
        let (watching, meter) = (gauge.clone(), Rc::downgrade(&engine.meter));
        engine.on_progress(Box::new(move |_| {
            let is_empty = meter.upgrade().is_some_and(|meter| meter.stats().fuel > watching.last_fuel.get());
            watching.is_empty.store(is_empty, Ordering::Relaxed);
        }));
        gauge
    }

    /// Settings for a search that starts now. If it runs out of fuel before steps, it stops as `Interrupted`.
    pub fn allow(&self, engine: &Engine, steps: u64) -> Settings {
        self.refill(engine, steps);
        let limits = Limits { max_steps: Some(steps), interrupt: Some(self.is_empty.clone()), ..Limits::default() };
        Settings { limits, ..Settings::default() }
    }

    /// Leaves the engine the fuel for this many steps.
    pub fn refill(&self, engine: &Engine, steps: u64) {
        self.last_fuel.set(engine.meter.fuel.get().saturating_add(steps.saturating_mul(FUEL_PER_STEP)));
    }
}
