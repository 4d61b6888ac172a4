//! Tests on symbolic values, and the ways to make one come out true or false.
//!
//! Invariant: nothing here rules out a value that is possible. Where it cannot be exact, it allows too much.

use super::symbols::{Need, Step, Symbol, Symbols, require};
use crate::core::{CtorId, Literal};
use crate::engine::{self, Form, Head, Store};

pub const TRUE: Head = Head::Ctor(CtorId::TRUE);
pub const FALSE: Head = Head::Ctor(CtorId::FALSE);

/// A question with two answers, each of which can be assumed.
#[derive(Clone)]
pub enum Question {
    Has(Symbol, Head),
    SameInt(Symbol, Symbol),
}

pub enum Comparison {
    Same,
    Apart,
    /// `first` is the first part that is not decided, if there is a way to ask about it. `only` says that its answer
    /// decides the whole.
    Undecided {
        first: Option<Question>,
        only: bool,
    },
}

impl Symbols {
    pub fn assume(&mut self, symbol: Symbol, head: &Head) -> Step {
        self.answer(&Question::Has(symbol, head.clone()), true)
    }

    pub fn answer(&mut self, question: &Question, yes: bool) -> Step {
        match *question {
            Question::Has(symbol, ref head) if let Some(known) = self.has(symbol, head) => require(known == yes),
            Question::Has(symbol, ref head) => {
                self.demand(symbol, if yes { Need::Nothing } else { Need::Head });
                self.learn([symbol; 2], |store, value, _| store.decide(value, head, yes))
            }
            Question::SameInt(a, b) => self.learn([a, b], if yes { Store::unify } else { Store::keep_apart }),
        }
    }

    pub fn compare(&mut self, a: Symbol, b: Symbol) -> Step<Comparison> {
        let comparison = self.store.compare(&self[a], &self[b]);
        self.spend(1)?;
        let mut doubts = match comparison {
            engine::Comparison::Equal => Vec::new(),
            engine::Comparison::Different => return Ok(Comparison::Apart),
            engine::Comparison::Unsure(doubts) => doubts,
        };
        doubts.retain(|(a, b)| !self.store.are_equal(a, b));
        let Some((a, b)) = doubts.first() else { return Ok(Comparison::Same) };
        let (a, b) = (self.add(a.clone()), self.add(b.clone()));
        let (a, b) = if self.is_int(a) && matches!(self.form(b), Form::Open) { (b, a) } else { (a, b) };
        let has = |head| Some(Question::Has(a, head));
        let (first, decides) = match self.form(b) {
            Form::Int(Some(n)) => (has(Head::Literal(Literal::Int(n.to_bigint()))), true),
            Form::Int(None) if self.is_int(a) => (Some(Question::SameInt(a, b)), true),
            Form::String(text) => (has(Head::Literal(Literal::Str(text))), true),
            Form::Data(ctor) => (has(Head::Ctor(ctor)), self[b].parts().all(|field| field.is_wildcard())),
            Form::Int(None) | Form::Open => {
                let head = self.store.first_ctor(&self[a]).map(Head::Ctor);
                (head.or(self.has(a, &Head::AnyInt).is_none().then_some(Head::AnyInt)).and_then(has), false)
            }
            Form::Closure(_) => (None, false),
        };
        Ok(Comparison::Undecided { first, only: decides && doubts.len() == 1 })
    }
}
