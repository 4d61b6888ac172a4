//! One case of a proof: what is assumed of its unknowns, as a row of answers to the questions that evaluation asks.
//!
//! Invariant: no unknown stands for a function, or for a value that holds one. A case may be impossible without being
//! seen to be, which costs a proof but never gives one.

use crate::core::{FunctionId, Order, TypeId};
use crate::engine::{Comparison, Form, Handle, Head, Stop, Store};

/// No more of a value is looked at.
const MOST_PARTS: usize = 1000;

/// Why evaluation has no value.
pub enum Halt {
    Raised(Handle),
    /// A type fault, or `fail ()`.
    NoResult,
    /// No run meets the assumptions.
    Impossible,
    /// The proof cannot go on.
    Stuck,
    /// It could, if this function were opened wherever it is called.
    Open(FunctionId),
}

pub type Step<T = ()> = Result<T, Halt>;

pub fn assumed<T>(outcome: Result<T, Stop>) -> Step<T> {
    outcome.map_err(|stop| if stop == Stop::Fail { Halt::Impossible } else { Halt::Stuck })
}

pub struct Case<'a> {
    pub store: Store,
    /// The answers to give, in order. A question past the last gets `true`, which is added.
    answers: &'a mut Vec<bool>,
    asked: usize,
    apart: Vec<(Handle, Handle)>,
    pub work: u64,
}

/// Turns the answers of one case into the start of the next, if there is one.
pub fn advance(answers: &mut Vec<bool>) -> bool {
    while answers.pop_if(|answer| !*answer).is_some() {}
    answers.last_mut().map(|last| *last = false).is_some()
}

impl<'a> Case<'a> {
    pub fn new(store: Store, answers: &'a mut Vec<bool>) -> Self {
        Self { store, answers, asked: 0, apart: Vec::new(), work: 0 }
    }

    pub fn choose(&mut self) -> bool {
        self.answers.extend((self.asked == self.answers.len()).then_some(true));
        self.asked += 1;
        self.answers[self.asked - 1]
    }

    pub fn unknown(&mut self, ty: TypeId) -> Step<Handle> {
        let unknown = self.store.fresh();
        assumed(self.store.require_type(&unknown, ty)).map(|()| unknown)
    }

    pub fn has(&mut self, value: &Handle, head: &Head) -> Step<bool> {
        if let Some(known) = self.store.has(value, head) {
            return Ok(known);
        }
        let answer = self.choose();
        assumed(self.store.decide(value, head, answer)).map(|()| answer)
    }

    /// Of two integers.
    pub fn is_in_order(&mut self, order: Order, a: &Handle, b: &Handle) -> Step<bool> {
        if let Some(known) = self.store.is_in_order(order, a, b) {
            return Ok(known);
        }
        let answer = self.choose();
        assumed(self.store.order(order.when(answer), a, b).and_then(|()| self.store.check())).map(|()| answer)
    }

    /// Of two values that hold no function.
    pub fn is_equal(&mut self, a: &Handle, b: &Handle) -> Step<bool> {
        for _ in 0..MOST_PARTS {
            let Comparison::Unsure(doubts) = self.store.compare(a, b) else { return Ok(self.are_same(a, b)) };
            let Some((a, b)) = doubts.into_iter().find(|(a, b)| !self.are_same(a, b)) else { return Ok(true) };
            let is_it = |this: &mut Self, (x, y): &(Handle, Handle)| {
                this.are_same(x, &a) && this.are_same(y, &b) || this.are_same(x, &b) && this.are_same(y, &a)
            };
            if self.apart.clone().iter().any(|pair| is_it(self, pair)) {
                return Ok(false);
            }
            let answer = match self.store.form(&b) {
                // This way the store learns of a `false` too.
                Form::Data(ctor) if self.store.is_unknown(&a) && self.store.fields(&b).is_empty() => {
                    self.has(&a, &Head::Ctor(ctor))?
                }
                _ if self.choose() => assumed(self.store.unify(&a, &b)).map(|()| true)?,
                _ if self.is_int(&a) && self.is_int(&b) => assumed(self.store.keep_apart(&a, &b)).map(|()| false)?,
                _ => false,
            };
            if !answer {
                self.apart.push((a, b));
                return Ok(false);
            }
        }
        Err(Halt::Stuck)
    }

    pub fn is_int(&self, value: &Handle) -> bool {
        self.store.has(value, &Head::AnyInt) == Some(true)
    }

    /// Whether they are equal in every run of this case.
    pub fn are_same(&mut self, a: &Handle, b: &Handle) -> bool {
        self.work += 1;
        match self.store.compare(a, b) {
            Comparison::Equal => true,
            Comparison::Different => false,
            Comparison::Unsure(doubts) => doubts.iter().all(|(a, b)| {
                self.is_int(a)
                    && self.is_int(b)
                    && [Order::Less, Order::Greater].into_iter().all(|order| {
                        let mark = self.store.mark();
                        let outcome = self.store.order(order, a, b).and_then(|()| self.store.check());
                        self.store.rollback(mark);
                        outcome == Err(Stop::Fail)
                    })
            }),
        }
    }

    pub fn is_impossible(&mut self) -> bool {
        self.store.check() == Err(Stop::Fail) || self.apart.clone().iter().any(|(a, b)| self.are_same(a, b))
    }

    /// True also of a value that is too large to look through.
    pub fn may_hold_function(&mut self, value: &Handle) -> bool {
        let mut pending = vec![value.clone()];
        for _ in 0..MOST_PARTS {
            self.work += 1;
            let Some(part) = pending.pop() else { return false };
            if matches!(self.store.form(&part), Form::Closure(_)) || part.is_wildcard() {
                break;
            }
            pending.extend(self.store.fields(&part));
        }
        true
    }
}
