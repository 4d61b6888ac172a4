//! The primitives other than arithmetic, as goals.

use std::sync::Arc;

use super::goals::{Progress, done};
use super::machine::{Machine, Waiting, Want};
use super::terms::{Head, Need, Node, Stop, Term};
use super::types::TypeId;
use super::unify::{Comparison, Question};
use crate::analysis::flow::negated;
use crate::core::{CtorId, Order, Primitive};
use crate::engine::state::is_in_order;
use crate::solver::Relation;

impl Machine<'_> {
    pub fn primitive(&mut self, primitive: Primitive, terms: &[Term], result: Term) -> Progress {
        let need = self.need_for(Want::Value(result), Need::All);
        terms.iter().for_each(|&term| self.terms.demand(term, need));
        match primitive {
            Primitive::Equal | Primitive::NotEqual => {
                let (a, b, wild, positive) = (terms[0], terms[1], &terms[2..], primitive == Primitive::Equal);
                match self.truth_of(result)? {
                    Some(truth) if truth == positive => done(self.terms.unify(a, b)),
                    Some(_) => self.differ(a, b, wild),
                    None => match self.terms.compare(a, b, wild)? {
                        Comparison::Same => self.decide(result, Some(positive)),
                        Comparison::Apart => self.decide(result, Some(!positive)),
                        Comparison::Undecided { .. } => self.decide(result, None),
                    },
                }
            }
            Primitive::Order(order) => self.order(order, terms[0], terms[1], result),
            Primitive::IsInt | Primitive::IsString => {
                let head = if primitive == Primitive::IsInt { Head::AnyInt } else { Head::AnyString };
                let known = self.terms.has(terms[0], &head);
                match self.truth_of(result)? {
                    Some(truth) => done(self.terms.answer(&Question::Has(terms[0], head), truth)),
                    None => self.decide(result, known),
                }
            }
            Primitive::Enumerate => self.decide(result, Some(true)),
            Primitive::Debug => done(self.terms.unify(result, terms[0])),
            Primitive::Cat => self.cat(terms[0], terms[1], result),
            Primitive::Chars => self.chars(terms[0], result),
            // These are left open. A replay checks them.
            Primitive::Absent => done(self.terms.impose(result, TypeId::BOOL)),
            Primitive::Show => done(self.terms.impose(result, TypeId::STRING)),
            Primitive::Arithmetic(_) | Primitive::Raise | Primitive::Fail => Err(Stop),
        }
    }

    fn truth_of(&mut self, result: Term) -> Result<Option<bool>, Stop> {
        self.terms.impose(result, TypeId::BOOL)?;
        Ok(self.terms.has(result, &Head::TRUE))
    }

    /// Gives a test its result, or else waits for one to be chosen.
    fn decide(&mut self, result: Term, truth: Option<bool>) -> Progress {
        match truth {
            Some(truth) => done(self.terms.assume(result, &Head::Ctor(CtorId::of_bool(truth)))),
            None => self.ask(Want::Value(result), result, Head::TRUE),
        }
    }

    pub fn differ(&mut self, a: Term, b: Term, wild: &[Term]) -> Progress {
        match self.terms.compare(a, b, wild)? {
            Comparison::Same => Err(Stop),
            Comparison::Apart => Ok(None),
            Comparison::Undecided { first: Some(question), only: true } => done(self.terms.answer(&question, false)),
            Comparison::Undecided { first, .. } => {
                Ok(Some(first.map_or(Waiting::Nothing, |question| Waiting::Answer(question, false))))
            }
        }
    }

    fn order(&mut self, order: Order, mut a: Term, mut b: Term, result: Term) -> Progress {
        let wanted = self.truth_of(result)?;
        while self.terms.operand(a).or(self.terms.operand(b)).is_none() {
            self.terms.spend(1)?;
            let ordering = match (self.terms.node(a).clone(), self.terms.node(b).clone()) {
                (Node::Str(a), Node::Str(b)) => a.cmp(&b),
                (Node::Data(first, left), Node::Data(second, right)) if first == second && !left.is_empty() => {
                    match self.deciding_field(&left, &right) {
                        Ok(at) => (a, b) = (left[at], right[at]),
                        Err(waiting) => return Ok(Some(waiting)),
                    }
                    continue;
                }
                (Node::Data(a, _), Node::Data(b, _)) => self.program.ctors.order(a, b).ok_or(Stop)?,
                (Node::Str(_), _) | (_, Node::Str(_)) => return self.wait_for_strings(&[a, b]),
                (Node::Closure(..), _) | (_, Node::Closure(..)) => return Err(Stop),
                (Node::Data(ctor, _), _) => return self.ask_unless_known(result, b, Head::Ctor(ctor)),
                (_, Node::Data(ctor, _)) => return self.ask_unless_known(result, a, Head::Ctor(ctor)),
                _ => return self.ask_unless_known(result, a, Head::AnyInt),
            };
            return self.decide(result, Some(is_in_order(order, ordering)));
        }
        let (a, b) = (self.terms.int(a)?, self.terms.int(b)?);
        let (relation, a, b) = match if wanted == Some(false) { negated(order) } else { order } {
            Order::Less => (Relation::Less, a, b),
            Order::AtMost => (Relation::AtMost, a, b),
            Order::Greater => (Relation::Less, b, a),
            Order::AtLeast => (Relation::AtMost, b, a),
        };
        match wanted {
            Some(_) => done(self.terms.post(relation, &a, &b)),
            None => self.decide(result, self.terms.solver.entailed(relation, &a, &b)),
        }
    }

    /// The first pair of fields that differ, or else the last.
    fn deciding_field(&mut self, left: &[Term], right: &[Term]) -> Result<usize, Waiting> {
        for at in 0..left.len() - 1 {
            match self.terms.compare(left[at], right[at], &[]) {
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
    fn ask_unless_known(&mut self, result: Term, term: Term, head: Head) -> Progress {
        match self.terms.has(term, &head) {
            None => self.ask(Want::Value(result), term, head),
            Some(_) => Ok(Some(Waiting::Nothing)),
        }
    }

    fn text(&self, term: Term) -> Option<Arc<str>> {
        if let Node::Str(text) = self.terms.node(term) { Some(text.clone()) } else { None }
    }

    fn be_text(&mut self, term: Term, text: Option<&str>) -> Progress {
        self.terms.spend(text.map_or(0, str::len) / 16)?;
        done(self.terms.assume(term, &Head::Text(text.ok_or(Stop)?.into())))
    }

    fn wait_for_strings(&mut self, terms: &[Term]) -> Progress {
        terms.iter().try_for_each(|&term| self.terms.assume(term, &Head::AnyString))?;
        Ok(Some(Waiting::Nothing))
    }

    fn cat(&mut self, a: Term, b: Term, result: Term) -> Progress {
        match (self.text(a), self.text(b), self.text(result)) {
            (Some(a), Some(b), _) => self.be_text(result, Some(&format!("{a}{b}"))),
            (Some(a), None, Some(whole)) => self.be_text(b, whole.strip_prefix(&*a)),
            (None, Some(b), Some(whole)) => self.be_text(a, whole.strip_suffix(&*b)),
            _ => self.wait_for_strings(&[a, b, result]),
        }
    }

    fn chars(&mut self, string: Term, result: Term) -> Progress {
        if let Some(text) = self.text(string) {
            self.terms.spend(text.len())?;
            let nil = self.terms.data(CtorId::NIL, &[]);
            let list = text.chars().rfold(nil, |tail, letter| {
                let letter = self.terms.with_head(&Head::Text(letter.to_string().into()));
                self.terms.data(CtorId::CONS, &[letter, tail])
            });
            return done(self.terms.unify(result, list));
        }
        let (mut text, mut rest) = (String::new(), result);
        while let Node::Data(CtorId::CONS, fields) = self.terms.node(rest)
            && let Some(letter) = self.text(fields[0])
        {
            text.push_str(&letter);
            rest = fields[1];
        }
        if self.terms.has(rest, &Head::Ctor(CtorId::NIL)) == Some(true) {
            return self.be_text(string, Some(&text));
        }
        self.wait_for_strings(&[string])
    }
}
