//! Picks the order in which variables are decided on. None is best for all problems, so now and then a subtree that has just
//! been searched is searched again in another order, which takes over if it needs clearly less work.

/// Until so many failures, the variable with the fewest values goes first, as in the machine. Then failures count too.
const PLAIN_FAILURES: u64 = 128;

/// The least work of a subtree that is searched again. It is also one part in `SMALLEST_PART` of all the work at least.
const LEAST_WORK: u64 = 1 << 15;
const SMALLEST_PART: u64 = 128;

/// The races take one part in this many of the work, and less for each that the challenger has lost in a row.
const SHARE: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    FewestValues,
    /// The fewest values for the failures that its constraints have had.
    Weighted,
    AsGiven,
    /// The one whose second value is dearest, beside its cheapest.
    Regret,
}

/// The last is only for variables with prices.
const ORDERS: [Order; 4] = [Order::Weighted, Order::AsGiven, Order::FewestValues, Order::Regret];

struct Heat {
    /// The number of decisions above the subtree.
    depth: usize,
    start: u64,
    deadline: u64,
}

#[derive(Default)]
pub struct Race {
    /// Positions in `ORDERS`.
    leader: usize,
    challenger: usize,
    heat: Option<Heat>,
    spent: u64,
    losses: u64,
    has_prices: bool,
}

impl Race {
    pub fn with_prices() -> Self {
        Self { leader: ORDERS.len() - 1, has_prices: true, ..Self::default() }
    }

    pub fn order(&self, failures: u64) -> Order {
        match self.heat {
            Some(_) => ORDERS[self.challenger],
            None if failures < PLAIN_FAILURES && !self.has_prices => Order::FewestValues,
            None => ORDERS[self.leader],
        }
    }

    /// Whether the solutions that are being found have all been given.
    pub fn is_on(&self) -> bool {
        self.heat.is_some()
    }

    /// The work of the search itself.
    pub fn clock(&self, work: u64) -> u64 {
        self.heat.as_ref().map_or(work, |heat| heat.start) - self.spent
    }

    /// Hears that the subtree under so many decisions, begun at that reading of the `clock`, is done. Returns whether it is to
    /// be searched again.
    pub fn starts(&mut self, depth: usize, begun: u64, work: u64, failures: u64) -> bool {
        if let Some(heat) = self.heat.take_if(|heat| depth <= heat.depth) {
            (self.leader, self.losses, self.spent) = (self.challenger, 0, self.spent + work - heat.start);
            return false;
        }
        let (cost, all) = (self.clock(work).saturating_sub(begun), self.clock(work));
        let is_fit =
            cost >= LEAST_WORK.max(all / SMALLEST_PART) && (self.spent + cost / 2) * (SHARE + 2 * self.losses) <= all;
        if self.is_on() || !is_fit || failures < PLAIN_FAILURES {
            return false;
        }
        let next = |order: usize| (order + 1) % (ORDERS.len() - usize::from(!self.has_prices));
        self.challenger =
            Some(next(self.challenger)).filter(|&order| order != self.leader).unwrap_or(next(self.leader));
        self.heat = Some(Heat { depth, start: work, deadline: work + cost * 3 / 5 });
        true
    }

    /// If the challenger has just lost, the number of decisions above its subtree.
    pub fn lost(&mut self, work: u64) -> Option<usize> {
        let heat = self.heat.take_if(|heat| work > heat.deadline)?;
        (self.losses, self.spent) = (self.losses + 1, self.spent + work - heat.start);
        Some(heat.depth)
    }
}
