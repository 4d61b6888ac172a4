//! The primitives other than arithmetic, as goals.

use std::sync::Arc;

use super::goals::{Progress, done};
use super::machine::{Machine, Waiting, Want};
use super::questions::TRUE;
use super::questions::{Comparison, Question};
use super::symbols::{Need, Stop, Symbol};
use crate::core::TypeId;
use crate::core::{CtorId, Literal, Order, Primitive};
use crate::engine::{Form, Head};

impl Machine<'_> {
    pub fn primitive(&mut self, primitive: Primitive, terms: &[Symbol], result: Symbol) -> Progress {
        let need = self.need_for(Want::Value(result), Need::All);
        terms.iter().for_each(|&term| self.symbols.demand(term, need));
        match primitive {
            Primitive::Equal | Primitive::NotEqual => {
                let (a, b, positive) = (terms[0], terms[1], primitive == Primitive::Equal);
                match self.truth_of(result)? {
                    Some(truth) if truth == positive => done(self.symbols.unify(a, b)),
                    Some(_) => self.differ(a, b),
                    None => match self.symbols.compare(a, b)? {
                        Comparison::Same => self.decide(result, Some(positive)),
                        Comparison::Apart => self.decide(result, Some(!positive)),
                        Comparison::Undecided { .. } => self.decide(result, None),
                    },
                }
            }
            Primitive::Order(order) => self.order(order, terms[0], terms[1], result),
            Primitive::IsInt | Primitive::IsString => {
                let head = if primitive == Primitive::IsInt { Head::AnyInt } else { Head::AnyString };
                let known = self.symbols.has(terms[0], &head);
                match self.truth_of(result)? {
                    Some(truth) => done(self.symbols.answer(&Question::Has(terms[0], head), truth)),
                    None => self.decide(result, known),
                }
            }
            Primitive::Enumerate => self.decide(result, Some(true)),
            Primitive::Debug => done(self.symbols.unify(result, terms[0])),
            Primitive::Cat => self.cat(terms[0], terms[1], result),
            Primitive::Chars => self.chars(terms[0], result),
            // These are left open. A replay checks them.
            Primitive::Absent => done(self.symbols.impose(result, TypeId::BOOL)),
            Primitive::Nodes => done(self.symbols.impose(result, TypeId::INT)),
            Primitive::Show => done(self.symbols.impose(result, TypeId::TEXT)),
            Primitive::Arithmetic(_) | Primitive::Raise | Primitive::Fail => Err(Stop),
        }
    }

    fn truth_of(&mut self, result: Symbol) -> Result<Option<bool>, Stop> {
        self.symbols.impose(result, TypeId::BOOL)?;
        Ok(self.symbols.has(result, &TRUE))
    }

    /// Gives a test its result, or else waits for one to be chosen.
    fn decide(&mut self, result: Symbol, truth: Option<bool>) -> Progress {
        match truth {
            Some(truth) => done(self.symbols.assume(result, &Head::Ctor(CtorId::of_bool(truth)))),
            None => self.ask(Want::Value(result), result, TRUE),
        }
    }

    pub fn differ(&mut self, a: Symbol, b: Symbol) -> Progress {
        match self.symbols.compare(a, b)? {
            Comparison::Same => Err(Stop),
            Comparison::Apart => Ok(None),
            Comparison::Undecided { first: Some(question), only: true } => done(self.symbols.answer(&question, false)),
            Comparison::Undecided { first, .. } => {
                Ok(Some(first.map_or(Waiting::Nothing, |question| Waiting::Answer(question, false))))
            }
        }
    }

    fn order(&mut self, order: Order, mut a: Symbol, mut b: Symbol, result: Symbol) -> Progress {
        let wanted = self.truth_of(result)?;
        while !self.symbols.is_int(a) && !self.symbols.is_int(b) {
            self.symbols.spend(1)?;
            let ordering = match (self.symbols.form(a), self.symbols.form(b)) {
                (Form::String(a), Form::String(b)) => a.cmp(&b),
                (Form::Data(first), Form::Data(second)) if first == second && self.program.ctors[first].arity > 0 => {
                    let (left, right) = (self.symbols.fields(a), self.symbols.fields(b));
                    match self.deciding_field(&left, &right) {
                        Ok(at) => (a, b) = (left[at], right[at]),
                        Err(waiting) => return Ok(Some(waiting)),
                    }
                    continue;
                }
                (Form::Data(a), Form::Data(b)) => self.program.ctors.order(a, b).ok_or(Stop)?,
                (Form::String(_), _) | (_, Form::String(_)) => return self.wait_for_strings(&[a, b]),
                (Form::Closure(_), _) | (_, Form::Closure(_)) => return Err(Stop),
                (Form::Data(ctor), _) => return self.ask_unless_known(result, b, Head::Ctor(ctor)),
                (_, Form::Data(ctor)) => return self.ask_unless_known(result, a, Head::Ctor(ctor)),
                _ => return self.ask_unless_known(result, a, Head::AnyInt),
            };
            return self.decide(result, Some(order.holds(ordering)));
        }
        [a, b].into_iter().try_for_each(|operand| self.symbols.assume(operand, &Head::AnyInt))?;
        match wanted {
            Some(truth) => done(self.symbols.order(order.when(truth), a, b)),
            None => self.decide(result, self.symbols.store.is_in_order(order, &self.symbols[a], &self.symbols[b])),
        }
    }

    /// The first pair of fields that differ, or else the last.
    fn deciding_field(&mut self, left: &[Symbol], right: &[Symbol]) -> Result<usize, Waiting> {
        for at in 0..left.len() - 1 {
            match self.symbols.compare(left[at], right[at]) {
                Ok(Comparison::Same) => {}
                Ok(Comparison::Apart) => return Ok(at),
                Ok(Comparison::Undecided { first: Some(question), .. }) => {
                    return Err(Waiting::Answer(question, false));
                }
                _ => return Err(Waiting::Nothing),
            }
        }
        Ok(left.len() - 1)
    }

    /// If `term` is known to lack the head, the ordering is left open. A replay checks it.
    fn ask_unless_known(&mut self, result: Symbol, term: Symbol, head: Head) -> Progress {
        match self.symbols.has(term, &head) {
            None => self.ask(Want::Value(result), term, head),
            Some(_) => Ok(Some(Waiting::Nothing)),
        }
    }

    fn text(&self, term: Symbol) -> Option<Arc<str>> {
        if let Form::String(text) = self.symbols.form(term) { Some(text) } else { None }
    }

    fn be_text(&mut self, term: Symbol, text: Option<&str>) -> Progress {
        self.symbols.spend(text.map_or(0, str::len) / 16)?;
        done(self.symbols.assume(term, &Head::Literal(Literal::Str(text.ok_or(Stop)?.into()))))
    }

    fn wait_for_strings(&mut self, terms: &[Symbol]) -> Progress {
        terms.iter().try_for_each(|&term| self.symbols.assume(term, &Head::AnyString))?;
        Ok(Some(Waiting::Nothing))
    }

    fn cat(&mut self, a: Symbol, b: Symbol, result: Symbol) -> Progress {
        match (self.text(a), self.text(b), self.text(result)) {
            (Some(a), Some(b), _) => self.be_text(result, Some(&format!("{a}{b}"))),
            (Some(a), None, Some(whole)) => self.be_text(b, whole.strip_prefix(&*a)),
            (None, Some(b), Some(whole)) => self.be_text(a, whole.strip_suffix(&*b)),
            _ => self.wait_for_strings(&[a, b, result]),
        }
    }

    fn chars(&mut self, string: Symbol, result: Symbol) -> Progress {
        if let Some(text) = self.text(string) {
            self.symbols.spend(text.len())?;
            let nil = self.symbols.data(CtorId::NIL, &[]);
            let list = text.chars().rfold(nil, |tail, letter| {
                let letter = self.symbols.literal(Literal::Str(letter.to_string().into()));
                self.symbols.data(CtorId::CONS, &[letter, tail])
            });
            return done(self.symbols.unify(result, list));
        }
        let (mut text, mut rest) = (String::new(), result);
        while let Form::Data(CtorId::CONS) = self.symbols.form(rest)
            && let fields = self.symbols.fields(rest)
            && let Some(letter) = self.text(fields[0])
        {
            text.push_str(&letter);
            rest = fields[1];
        }
        if self.symbols.has(rest, &Head::Ctor(CtorId::NIL)) == Some(true) {
            return self.be_text(string, Some(&text));
        }
        self.wait_for_strings(&[string])
    }
}
