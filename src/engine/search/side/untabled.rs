//! A side search of the whole query, with its calls unfolded. It sees that a search ends if it would without `tabled`.
//!
//! Most such searches never end, so the first pass keeps nothing. If that ends, a second lists the answers. If some of those
//! repeat, a third finds out how often each would come with tables: it answers each call from the instances that the second
//! has met, each of them once.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{SIDE_SHARE, Side, walker_of};
use crate::engine::answer::Answer;
use crate::engine::machine::{Instances, Policy, Reading};
use crate::engine::search::{Branch, Context, Walker};
use crate::engine::value::{Digests, mix};
use crate::engine::{Engine, Troubles};

/// It keeps a word for each answer that has been released, and this many for each path that there is room for.
const RELEASED_PER_PATH: u64 = 8;

/// Answers that hold unknowns can overlap with those that have been released. So they wait until the main search seems
/// endless: it has had this much fuel, and so many times what it had when the first pass ended.
const FUEL_BEFORE_OVERLAPS: u64 = 1 << 17;
const TIMES_AS_LONG: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Probing,
    Listing,
    Counting,
    /// The main search must have spent this much for it to be ended.
    Over(u64),
}

pub struct Untabled {
    root: Rc<Branch>,
    /// The hashes of the answers that have been released.
    released: Vec<u64>,
    digests: Digests,
    pass: Pass,
    side: Option<Side>,
    walker: Option<Box<Walker>>,
    /// The fuel of the main search, and what that was when the first pass ended.
    spent: u64,
    probed_at: u64,
    /// The answers of the second pass, and how often the third has found each.
    listed: Vec<(u64, Answer)>,
    counts: Option<FxHashMap<u64, u64>>,
}

fn hash_of(answer: &Answer, engine: &Engine, digests: &mut Digests) -> u64 {
    let constraints = (!answer.is_ground()).then(|| answer.constraints_identity(&engine.program().ctors));
    answer.values.iter().chain(&constraints).fold(0, |hash, value| mix(hash, digests.hash(value)))
}

impl Untabled {
    pub fn new(root: &Rc<Branch>) -> Box<Self> {
        let (released, digests, side, walker, spent, probed_at, listed, counts) = Default::default();
        let (root, pass) = (root.clone(), Pass::Probing);
        Box::new(Self { root, released, digests, pass, side, walker, spent, probed_at, listed, counts })
    }

    /// Hears of an answer that has been released. False if it gives up.
    pub fn note(&mut self, context: &Context<'_>, answer: &Answer) -> bool {
        self.released.push(hash_of(answer, context.engine, &mut self.digests));
        self.released.len() as u64 / RELEASED_PER_PATH <= context.room_for_paths()
    }

    pub fn has_heard_of_answers(&self) -> bool {
        !self.released.is_empty()
    }

    /// Hears that the main search has spent more fuel. If that ends the search, returns the answers that it still lacks.
    pub fn keep_up(&mut self, context: &mut Context<'_>, fuel: u64, main: &Walker) -> Option<Vec<Answer>> {
        // The first lot is mostly the work that led to the first answer.
        self.spent += if self.walker.is_some() { fuel } else { 0 };
        loop {
            if let Pass::Over(due) = self.pass {
                return (self.spent >= due).then(|| self.rest());
            }
            self.take_turn(context, main).then(|| self.end_pass())?;
        }
    }

    /// Returns whether the pass is over.
    fn take_turn(&mut self, context: &mut Context<'_>, main: &Walker) -> bool {
        let walker = walker_of(&mut self.walker, context, main, Reading::Unfolded);
        let side = self.side.get_or_insert_with(|| Side { may_repeat: true, ..Side::new(&self.root, Policy::Fair(0)) });
        // The later passes are about as long as the first, and have as much fuel as the main search.
        let spent = self.spent.saturating_mul(if self.pass == Pass::Probing { 1 } else { SIDE_SHARE });
        // An instance has data for each function, and what that meets is no fault of the program.
        let (mut unheard, is_counting) = (Troubles::default(), self.pass == Pass::Counting);
        let troubles = if is_counting { &mut unheard } else { &mut *context.troubles };
        let context = &mut Context { inner: context.inner, troubles, ..*context };
        let is_over = side.is_due(spent) && side.take_turn(context, walker, spent, u64::MAX);
        for (answer, _) in std::mem::take(&mut side.answers).into_iter().filter(|_| self.pass != Pass::Probing) {
            let hash = hash_of(&answer, context.engine, &mut self.digests);
            match &mut self.counts {
                Some(counts) => *counts.entry(hash).or_default() += 1,
                None => self.listed.push((hash, answer)),
            }
        }
        is_over && side.undecided.is_none()
    }

    fn end_pass(&mut self) {
        let walker = self.walker.as_mut().expect("it has had a turn");
        walker.retreat(0);
        let (instances, mut seen) = (&mut walker.machine.unfolding.instances, FxHashSet::default());
        self.side = None;
        self.pass = match self.pass {
            Pass::Probing => {
                (*instances, self.probed_at) = (Instances::Noted(Default::default(), Vec::new()), self.spent);
                Pass::Listing
            }
            Pass::Listing if !self.listed.iter().all(|(hash, _)| seen.insert(*hash)) => {
                (*instances, self.counts) = (std::mem::take(instances).into_given(), Some(FxHashMap::default()));
                Pass::Counting
            }
            _ => {
                seen.extend(self.listed.iter().map(|(hash, _)| *hash));
                let is_plain = self.listed.iter().all(|(_, answer)| answer.is_ground())
                    && self.released.iter().all(|hash| seen.contains(hash));
                Pass::Over(if is_plain { 0 } else { FUEL_BEFORE_OVERLAPS.max(TIMES_AS_LONG * self.probed_at) })
            }
        };
    }

    /// Each answer comes at least once, and no more often than without tables.
    fn rest(&mut self) -> Vec<Answer> {
        let (mut given, mut met) = (FxHashMap::<u64, u64>::default(), FxHashMap::<u64, u64>::default());
        self.released.iter().for_each(|&hash| *given.entry(hash).or_default() += 1);
        let is_lacking = |(hash, _): &(u64, Answer)| {
            let (times, most) =
                (met.entry(*hash).or_default(), self.counts.as_ref().and_then(|counts| counts.get(hash)));
            *times += 1;
            *times > given.get(hash).copied().unwrap_or(0) && *times <= most.copied().unwrap_or(1)
        };
        self.listed.drain(..).filter(is_lacking).map(|(_, answer)| answer).collect()
    }
}
