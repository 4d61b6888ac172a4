//! Symbolic values in one arena, with the integer solver beside it.
//!
//! Invariant: a rollback undoes everything since its mark, in both.

use std::rc::Rc;
use std::sync::Arc;

use super::types::{TypeId, Types};
use crate::core::{Arithmetic, CtorId, FunctionId, Literal, Program};
use crate::solver::{self, Conflict, Int, Operand, Relation, Solver, Verdict};

/// The path cannot be taken, or the effort is spent. Only the first is a proof, so ask `is_spent` before claiming one.
pub struct Stop;

pub type Step<T = ()> = Result<T, Stop>;

impl From<Conflict> for Stop {
    fn from(_: Conflict) -> Self {
        Self
    }
}

pub fn require(condition: bool) -> Step {
    if condition { Ok(()) } else { Err(Stop) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term(u32);

/// The outermost part of a value, or its kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Ctor(CtorId),
    Number(Int),
    Text(Arc<str>),
    AnyInt,
    AnyString,
}

impl Head {
    pub const TRUE: Self = Self::Ctor(CtorId::TRUE);

    pub fn of(literal: &Literal) -> Self {
        match literal {
            Literal::Int(n) => Self::Number(n.clone().into()),
            Literal::Str(text) => Self::Text(text.clone()),
        }
    }
}

/// How much of a value the way to the target depends on. Calls are opened only for what is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Nothing,
    Head,
    All,
}

#[derive(Clone)]
pub enum Node {
    /// Not known yet: it has this type, and none of these heads.
    Open(TypeId, Rc<[Head]>),
    Link(Term),
    /// With the operands that it was computed from.
    Int(Operand, Option<[Term; 2]>),
    Str(Arc<str>),
    Data(CtorId, Rc<[Term]>),
    /// What the function captures, then the arguments that it has been given.
    Closure(FunctionId, Rc<[Term]>),
}

#[derive(Clone)]
struct Entry {
    node: Node,
    need: Need,
    /// It had no open part when it was made.
    closed: bool,
}

pub struct Mark {
    entries: usize,
    trail: usize,
    solver: solver::Mark,
}

pub struct Terms<'p> {
    pub program: &'p Program,
    pub types: Types<'p>,
    pub solver: Solver,
    entries: Vec<Entry>,
    trail: Vec<(Term, Entry)>,
    /// Rises whenever anything is learnt or comes to be needed.
    pub changes: u64,
    /// The work done, in units of about 100 ns. It is counted, never timed.
    pub work: u64,
    pub work_limit: u64,
}

impl<'p> Terms<'p> {
    pub fn new(program: &'p Program) -> Self {
        let (types, solver) = (Types::new(program), Solver::default());
        Self { program, types, solver, entries: Vec::new(), trail: Vec::new(), changes: 0, work: 0, work_limit: 0 }
    }

    pub fn mark(&mut self) -> Mark {
        Mark { entries: self.entries.len(), trail: self.trail.len(), solver: self.solver.mark() }
    }

    pub fn rollback(&mut self, mark: &Mark) {
        for (term, entry) in self.trail.drain(mark.trail..).rev() {
            self.entries[term.0 as usize] = entry;
        }
        self.entries.truncate(mark.entries);
        self.solver.rollback(&mark.solver);
    }

    pub fn spend(&mut self, work: usize) -> Step {
        self.work += work as u64 + self.solver.take_work();
        require(!self.is_spent())
    }

    pub fn is_spent(&self) -> bool {
        self.work > self.work_limit
    }

    pub fn add(&mut self, node: Node) -> Term {
        let closed = match &node {
            Node::Open(..) | Node::Link(_) => false,
            Node::Data(_, fields) => fields.iter().all(|&field| self.entry(field).closed),
            Node::Int(..) | Node::Str(_) | Node::Closure(..) => true,
        };
        self.entries.push(Entry { node, need: Need::Nothing, closed });
        Term(self.entries.len() as u32 - 1)
    }

    pub fn fresh(&mut self) -> Term {
        self.typed(TypeId::ANY)
    }

    pub fn typed(&mut self, ty: TypeId) -> Term {
        let node = match ty {
            TypeId::INT => Node::Int(Operand::Var(self.solver.new_var(0)), None),
            _ => Node::Open(ty, Rc::default()),
        };
        self.add(node)
    }

    pub fn data(&mut self, ctor: CtorId, fields: &[Term]) -> Term {
        self.add(Node::Data(ctor, fields.into()))
    }

    pub fn truth(&mut self, truth: bool) -> Term {
        self.data(CtorId::of_bool(truth), &[])
    }

    /// The most general term with this head.
    pub fn with_head(&mut self, head: &Head) -> Term {
        match head {
            Head::Ctor(ctor) => {
                let fields: Vec<Term> = (0..self.program.ctors[*ctor].arity).map(|_| self.fresh()).collect();
                self.data(*ctor, &fields)
            }
            Head::Number(n) => self.add(Node::Int(Operand::Known(n.clone()), None)),
            Head::Text(text) => self.add(Node::Str(text.clone())),
            Head::AnyInt => self.typed(TypeId::INT),
            Head::AnyString => self.typed(TypeId::STRING),
        }
    }

    pub fn resolve(&self, mut term: Term) -> Term {
        while let Node::Link(next) = self.entries[term.0 as usize].node {
            term = next;
        }
        term
    }

    fn entry(&self, term: Term) -> &Entry {
        &self.entries[self.resolve(term).0 as usize]
    }

    /// Never a `Link`.
    pub fn node(&self, term: Term) -> &Node {
        &self.entry(term).node
    }

    pub fn is_closed(&self, term: Term) -> bool {
        self.entry(term).closed
    }

    fn change(&mut self, term: Term) -> &mut Entry {
        let term = self.resolve(term);
        self.changes += 1;
        self.trail.push((term, self.entries[term.0 as usize].clone()));
        &mut self.entries[term.0 as usize]
    }

    pub fn set(&mut self, term: Term, node: Node) {
        self.change(term).node = node;
    }

    pub fn need(&self, term: Term) -> Need {
        self.entry(term).need
    }

    /// Whether the way to the target depends on the term: it is needed, or something is already required of it.
    pub fn matters(&self, term: Term) -> bool {
        self.need(term) > Need::Nothing || !matches!(self.node(term), Node::Open(..) | Node::Int(Operand::Var(_), _))
    }

    pub fn demand(&mut self, term: Term, need: Need) {
        let mut pending = smallvec::SmallVec::<[Term; 8]>::from_slice(&[term]);
        while let Some(term) = pending.pop() {
            if self.need(term) >= need {
                continue;
            }
            self.work += 1;
            let entry = self.change(term);
            entry.need = need;
            match &entry.node {
                Node::Int(_, Some(operands)) => pending.extend(*operands),
                Node::Data(_, fields) if need == Need::All => pending.extend_from_slice(fields),
                _ => {}
            }
        }
    }

    pub fn operand(&self, term: Term) -> Option<Operand> {
        if let Node::Int(operand, _) = self.node(term) { Some(operand.clone()) } else { None }
    }

    /// Requires the term to be an integer.
    pub fn int(&mut self, term: Term) -> Step<Operand> {
        if matches!(self.node(term), Node::Open(..)) {
            self.assume(term, &Head::AnyInt)?;
        }
        self.operand(term).ok_or(Stop)
    }

    pub fn calculate(&mut self, operation: Arithmetic, a: Term, b: Term) -> Step<Term> {
        /// Repeated squaring would soon fill the memory. A path that does it is given up.
        const MOST_BITS: u64 = 1 << 16;
        let (x, y) = (self.int(a)?, self.int(b)?);
        let result = self.solver.apply(operation, &x, &y, 0)?;
        if let Operand::Known(n) = &result
            && n.to_i64().is_none()
        {
            let bits = n.to_bigint().bits();
            self.work = self.work.max(if bits > MOST_BITS { self.work_limit } else { 0 }) + bits / 64;
        }
        self.changes += 1;
        self.spend(2)?;
        Ok(self.add(Node::Int(result, Some([a, b]))))
    }

    pub fn post(&mut self, relation: Relation, a: &Operand, b: &Operand) -> Step {
        if self.solver.entailed(relation, a, b) != Some(true) {
            self.changes += 1;
            self.solver.post(relation, a, b)?;
        }
        self.spend(2)
    }

    /// Whether the solver can refute `a relation b`.
    pub fn is_impossible(&mut self, relation: Relation, a: &Operand, b: &Operand) -> bool {
        let mark = self.solver.mark();
        let refuted = self.solver.post(relation, a, b).is_err() || self.solver.check() == Verdict::Unsatisfiable;
        self.solver.rollback(&mark);
        refuted
    }
}
