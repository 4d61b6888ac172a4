//! Counts the values of integers that are all different. Their disequalities are kept too, and do the plain work.

use super::Var;
use super::domains::{Domains, NARROW, ones};
use crate::solver::{Outcome, require};

const NOBODY: u8 = u8::MAX;

pub struct Distinct {
    /// Each with how far its bits are to be moved up, to line up with the others'.
    pub members: Vec<(Var, u32)>,
    /// A different value for each member, and the member of each value. Undoing a change keeps them good.
    values: Vec<u128>,
    holders: [u8; NARROW as usize],
    sets: Vec<u128>,
}

impl Distinct {
    /// For each `var + offset`. None if they span too many values.
    pub fn new(members: &[(Var, i64)], domains: &Domains) -> Option<Self> {
        let base = |&(var, offset): &(Var, i64)| i64::from(domains[var].base) + offset;
        let least = members.iter().map(base).min()?;
        let fits =
            |&(var, offset): &(Var, i64)| domains[var].is_narrow() && domains[var].high() + offset - least < NARROW;
        (members.len() <= NARROW as usize && members.iter().all(fits)).then(|| Self {
            members: members.iter().map(|member| (member.0, (base(member) - least) as u32)).collect(),
            values: vec![0; members.len()],
            holders: [NOBODY; NARROW as usize],
            sets: vec![0; members.len()],
        })
    }

    pub fn propagate(&mut self, domains: &mut Domains) -> Outcome {
        let (mut once, mut twice, mut fixed) = (0, 0, 0);
        for (set, &(var, shift)) in self.sets.iter_mut().zip(&self.members) {
            *set = domains[var].bits << shift;
            (once, twice) = (once | *set, twice | once & *set);
            fixed |= if domains[var].is_fixed() { *set } else { 0 };
        }
        let spare = once.count_ones().checked_sub(self.members.len() as u32);
        require(spare.is_some())?;
        // With no value to spare, one that only a single member can have is that member's.
        let singles = if spare == Some(0) { once & !twice & !fixed } else { 0 };
        if singles == 0 {
            return self.match_values();
        }
        for (set, &(var, shift)) in self.sets.iter().zip(&self.members).filter(|(set, _)| *set & singles != 0) {
            require((set & singles).is_power_of_two())?;
            domains.keep_bits(var, (set & singles) >> shift)?;
        }
        Ok(())
    }

    /// Fails if some of the members have fewer values than they are.
    fn match_values(&mut self) -> Outcome {
        let mut taken = 0;
        for (value, set) in self.values.iter_mut().zip(&self.sets) {
            *value &= set;
            taken |= *value;
        }
        for member in 0..self.members.len() {
            require(self.values[member] != 0 || self.find_value(member, &mut taken, &mut 0))?;
        }
        Ok(())
    }

    /// Gives a member a value that is free, or that can be freed by moving its holder.
    fn find_value(&mut self, member: usize, taken: &mut u128, seen: &mut u128) -> bool {
        let (set, others) = (self.sets[member], self.sets[member] & !*seen);
        *seen |= set;
        let found = ones(set & !*taken)
            .next()
            .or_else(|| ones(others).find(|&value| self.find_value(self.holders[value].into(), taken, seen)));
        found
            .inspect(|&value| {
                (self.values[member], self.holders[value]) = (1 << value, member as u8);
                *taken |= 1 << value;
            })
            .is_some()
    }
}
