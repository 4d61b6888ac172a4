//! Tests on symbolic values, and the ways to make one come out true or false.
//!
//! Invariant: nothing here rules out a value that is possible. Where it cannot be exact, it allows too much.

use rustc_hash::FxHashSet;

use super::terms::{Head, Need, Node, Step, Stop, Term, Terms, require};
use super::types::TypeId;
use crate::solver::{Operand, Relation};

/// A question with two answers, each of which can be assumed.
#[derive(Clone)]
pub enum Question {
    Has(Term, Head),
    SameInt(Term, Term),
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

impl Terms<'_> {
    /// Whether the term has this head, if that is known.
    pub fn has(&mut self, term: Term, head: &Head) -> Option<bool> {
        match (self.node(term), head) {
            (Node::Data(ctor, _), Head::Ctor(other)) => Some(ctor == other),
            (Node::Str(text), Head::Text(other)) => Some(text == other),
            (Node::Int(operand, _), Head::Number(n)) => {
                self.solver.entailed(Relation::Equal, operand, &Operand::Known(n.clone()))
            }
            (Node::Int(..), Head::AnyInt) | (Node::Str(_) | Node::Open(TypeId::STRING, _), Head::AnyString) => {
                Some(true)
            }
            (Node::Open(ty, not), _) => {
                let (ty, excluded, compared) = (*ty, not.contains(head), not.len());
                let allowed = match head {
                    Head::Number(_) | Head::AnyInt => ty == TypeId::ANY && !not.contains(&Head::AnyInt),
                    Head::Text(_) | Head::AnyString => {
                        [TypeId::ANY, TypeId::STRING].contains(&ty) && !not.contains(&Head::AnyString)
                    }
                    Head::Ctor(_) if ty == TypeId::ANY => true,
                    Head::Ctor(ctor) => self.types.variants(ty).iter().any(|variant| variant.0 == *ctor),
                };
                self.work += compared as u64 / 64;
                (excluded || !allowed && ty != TypeId::OPAQUE).then_some(false)
            }
            _ => Some(false),
        }
    }

    pub fn assume(&mut self, term: Term, head: &Head) -> Step {
        if let Some(known) = self.has(term, head) {
            return require(known);
        }
        let general = self.with_head(head);
        self.unify(term, general)
    }

    pub fn exclude(&mut self, term: Term, head: &Head) -> Step {
        if let Some(known) = self.has(term, head) {
            return require(!known);
        }
        match (self.node(term).clone(), head) {
            (Node::Int(operand, _), Head::Number(n)) => {
                self.demand(term, Need::Head);
                self.post(Relation::NotEqual, &operand, &Operand::Known(n.clone()))
            }
            (Node::Open(ty, not), _) => {
                self.spend(not.len() / 4)?;
                self.set(term, Node::Open(ty, not.iter().chain([head]).cloned().collect()));
                self.demand(term, Need::Head);
                let variants = self.types.variants(ty);
                match self.heads_left(term)[..] {
                    [] => require(variants.is_empty()),
                    [ref last] => self.assume(term, last),
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    /// The constructors that an open term of a data type can still have.
    pub fn heads_left(&mut self, term: Term) -> Vec<Head> {
        let Node::Open(ty, not) = self.node(term).clone() else { return Vec::new() };
        let (variants, not) = (self.types.variants(ty), FxHashSet::from_iter(not.iter()));
        self.work += variants.len() as u64 / 16;
        variants.iter().map(|variant| Head::Ctor(variant.0)).filter(|head| !not.contains(head)).collect()
    }

    pub fn answer(&mut self, question: &Question, yes: bool) -> Step {
        match question {
            Question::Has(term, head) if yes => self.assume(*term, head),
            Question::Has(term, head) => self.exclude(*term, head),
            Question::SameInt(a, b) => {
                let (a, b) = (self.int(*a)?, self.int(*b)?);
                self.post(if yes { Relation::Equal } else { Relation::NotEqual }, &a, &b)
            }
        }
    }

    pub fn unify(&mut self, a: Term, b: Term) -> Step {
        let mut pending = vec![(a, b)];
        while let Some((a, b)) = pending.pop() {
            self.spend(1)?;
            // The younger term is bound to the older, which keeps chains of links short.
            let (a, b) = (self.resolve(a), self.resolve(b));
            let (a, b) = (a.max(b), a.min(b));
            if a == b {
                continue;
            }
            let need = self.need(a).max(self.need(b));
            self.demand(a, need);
            self.demand(b, need);
            match (self.node(a).clone(), self.node(b).clone()) {
                (Node::Open(TypeId::ANY, not), _) => self.bind(a, TypeId::ANY, &not, b)?,
                (_, Node::Open(ty, not)) => self.bind(b, ty, &not, a)?,
                (Node::Open(ty, not), _) => self.bind(a, ty, &not, b)?,
                (Node::Int(x, from_x), Node::Int(y, from_y)) => {
                    // A bare variable only names the other side. Anything else is a condition on both.
                    match (&x, from_x, &y, from_y) {
                        (Operand::Var(_), None, Operand::Var(_), _) => self.set(a, Node::Link(b)),
                        (Operand::Var(_), _, Operand::Var(_), None) => self.set(b, Node::Link(a)),
                        _ => [a, b].into_iter().for_each(|term| self.demand(term, Need::Head)),
                    }
                    self.post(Relation::Equal, &x, &y)?;
                }
                (Node::Str(x), Node::Str(y)) => require(x == y)?,
                (Node::Data(x, xs), Node::Data(y, ys)) if x == y => {
                    pending.extend(xs.iter().copied().zip(ys.iter().copied()))
                }
                (Node::Closure(x, xs), Node::Closure(y, ys)) if x == y && xs.len() == ys.len() => {
                    pending.extend(xs.iter().copied().zip(ys.iter().copied()));
                }
                _ => return Err(Stop),
            }
        }
        Ok(())
    }

    fn bind(&mut self, open: Term, ty: TypeId, not: &[Head], value: Term) -> Step {
        let mut parts = vec![value];
        while let Some(part) = parts.pop() {
            self.spend(1)?;
            require(self.resolve(part) != open)?;
            if let Node::Data(_, fields) = self.node(part) {
                parts.extend(fields.iter().filter(|&&field| !self.is_closed(field)));
            }
        }
        self.set(open, Node::Link(value));
        self.impose(value, ty)?;
        not.iter().try_for_each(|head| self.exclude(value, head))
    }

    /// Requires the term to have the type. An open term keeps only the first type that it is given.
    pub fn impose(&mut self, term: Term, ty: TypeId) -> Step {
        let mut pending = vec![(term, ty)];
        while let Some((term, ty)) = pending.pop() {
            self.spend(1)?;
            match self.node(term).clone() {
                _ if [TypeId::ANY, TypeId::OPAQUE].contains(&ty) => {}
                _ if ty == TypeId::INT => self.assume(term, &Head::AnyInt)?,
                Node::Open(TypeId::ANY | TypeId::OPAQUE, not) => {
                    self.set(term, Node::Open(ty, [].into()));
                    not.iter().try_for_each(|head| self.exclude(term, head))?;
                }
                Node::Open(..) => {}
                Node::Data(ctor, fields) => {
                    pending.extend(fields.iter().copied().zip(self.types.fields(ty, ctor).ok_or(Stop)?))
                }
                node => require(matches!(node, Node::Str(_)) && ty == TypeId::STRING)?,
            }
        }
        Ok(())
    }

    /// Compares two terms. A part that is one of `wild` matches anything.
    pub fn compare(&mut self, a: Term, b: Term, wild: &[Term]) -> Step<Comparison> {
        let (mut first, mut undecided, mut pending) = (None, 0, vec![(a, b)]);
        while let Some((a, b)) = pending.pop() {
            self.spend(1)?;
            let (a, b) = (self.resolve(a), self.resolve(b));
            if a == b || wild.contains(&a) || wild.contains(&b) {
                continue;
            }
            let (a, b) = if matches!(self.node(b), Node::Open(..)) { (b, a) } else { (a, b) };
            // With the head to ask about comes how many things are left open by the pair.
            let (head, open) = match (self.node(a).clone(), self.node(b).clone()) {
                (Node::Int(x, _), Node::Int(y, _)) => match self.solver.entailed(Relation::Equal, &x, &y) {
                    Some(true) => continue,
                    Some(false) => return Ok(Comparison::Apart),
                    None => {
                        first.get_or_insert(Question::SameInt(a, b));
                        (None, 1)
                    }
                },
                (Node::Str(x), Node::Str(y)) if x == y => continue,
                (Node::Data(x, xs), Node::Data(y, ys)) if x == y => {
                    pending.extend(xs.iter().copied().zip(ys.iter().copied()).rev());
                    continue;
                }
                (Node::Closure(..), _) | (_, Node::Closure(..)) => (None, 2),
                (Node::Open(TypeId::ANY, _), Node::Open(TypeId::ANY, _)) => {
                    (self.has(a, &Head::AnyInt).is_none().then_some(Head::AnyInt), 2)
                }
                (Node::Open(..), Node::Open(..)) => (self.heads_left(a).into_iter().next(), 2),
                (Node::Open(..), Node::Int(Operand::Known(n), _)) => (Some(Head::Number(n)), 1),
                (Node::Open(..), Node::Int(..)) => (Some(Head::AnyInt), 2),
                (Node::Open(..), Node::Str(text)) => (Some(Head::Text(text)), 1),
                (Node::Open(..), Node::Data(ctor, fields)) => {
                    (Some(Head::Ctor(ctor)), if fields.iter().all(|field| wild.contains(field)) { 1 } else { 2 })
                }
                _ => return Ok(Comparison::Apart),
            };
            undecided += open;
            if let Some(head) = head {
                if self.has(a, &head) == Some(false) {
                    return Ok(Comparison::Apart);
                }
                first.get_or_insert(Question::Has(a, head));
            }
        }
        Ok(if undecided == 0 { Comparison::Same } else { Comparison::Undecided { first, only: undecided == 1 } })
    }
}
