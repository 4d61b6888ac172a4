//! Compiles the core form to blocks, each when it is first called.

mod branching;
mod calls;
mod descent;
mod either;
mod expression;
mod goal;
mod heads;
mod index;
mod monotone;
mod probes;
mod procedure;
mod projection;
mod purity;
mod scope;
mod shortcuts;
mod sites;
mod tabled;
mod totality;

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;
use super::code::{Block, BlockId, Callee, Follows, Jump, Mode, Note, Op, Operand, Procedure, Reg};
use super::value::Value;
use crate::core::{CtorId, ExprId, FunctionId, LocalId, Program};

/// Where the result of an expression goes.
#[derive(Clone, Copy)]
enum Target {
    Register(Reg),
    Return,
    /// It is made equal to `wanted`, which cannot be `false` if `never_false`.
    Term {
        wanted: Operand,
        never_false: bool,
        tail: bool,
    },
    Bool {
        truth: bool,
        strict: bool,
        monotone: bool,
        tail: bool,
    },
}

impl Target {
    /// A conjunct of monotone code.
    const PROOF: Self = Self::Bool { truth: true, strict: true, monotone: true, tail: false };

    /// A conjunct or a guard.
    fn condition(truth: bool) -> Self {
        Self::Bool { truth, strict: true, monotone: false, tail: false }
    }

    fn is_tail(self) -> bool {
        match self {
            Self::Register(_) => false,
            Self::Return => true,
            Self::Term { tail, .. } | Self::Bool { tail, .. } => tail,
        }
    }

    fn is_monotone(self) -> bool {
        matches!(self, Self::Bool { monotone: true, .. })
    }

    /// Whether the result `false` can be of use.
    fn takes_false(self) -> bool {
        !matches!(self, Self::Bool { truth: true, .. } | Self::Term { never_false: true, .. })
    }

    fn wanted(self) -> Option<Operand> {
        if let Self::Term { wanted, .. } = self { Some(wanted) } else { None }
    }

    fn mode(self) -> Mode {
        match self {
            Self::Register(_) | Self::Return => Mode::Value,
            Self::Term { .. } => Mode::Term,
            Self::Bool { truth, strict, monotone, .. } => Mode::Bool { truth, strict, monotone },
        }
    }
}

/// Compiles one block.
struct Compiler<'e> {
    engine: &'e Engine,
    program: &'e Program,
    mode: Mode,
    /// The function that this block is the start of.
    function: Option<FunctionId>,
    ops: Vec<Op>,
    origins: Vec<ExprId>,
    origin: ExprId,
    constants: Vec<Value>,
    labels: Vec<u32>,
    locals: FxHashMap<LocalId, Operand>,
    /// Unknowns that have a register but are not made yet. Most are first used as a pattern, and never need to be.
    unmade: FxHashMap<LocalId, Reg>,
    /// Unknowns that no code has used yet, whether or not they are made.
    unmentioned: FxHashSet<LocalId>,
    follows: Follows,
    next_register: Reg,
    registers: u32,
    /// How many branches enclose the code being compiled.
    nesting: u32,
}

impl<'e> Compiler<'e> {
    fn new(engine: &'e Engine, mode: Mode, origin: ExprId) -> Self {
        Self {
            engine,
            program: engine.program(),
            mode,
            function: None,
            ops: Vec::new(),
            origins: Vec::new(),
            origin,
            constants: Vec::new(),
            labels: Vec::new(),
            locals: FxHashMap::default(),
            unmade: FxHashMap::default(),
            unmentioned: FxHashSet::default(),
            follows: Follows::Nothing,
            next_register: 0,
            registers: 0,
            nesting: 0,
        }
    }

    /// Makes a block that starts by copying a list do so in one instruction.
    fn fuse_walk(&mut self) {
        if let [
            Op::Unpack { from, ctor: CtorId::CONS, fields, otherwise, .. },
            Op::Again { head: Some(head), moves, .. },
            ..,
        ] = &self.ops[..]
            && head.kept() == Operand::register(*fields)
            && matches!(**moves, [(to, tail)] if to == *from && tail.kept() == Operand::register(fields + 1))
        {
            let ending = match self.ops[self.labels[*otherwise as usize] as usize..] {
                [Op::IsAtom { from: list, ref atom, .. }, Op::Return { from: result, .. }, ..]
                    if list == *from && atom.is(&Value::NIL) && !result.is_constant() =>
                {
                    Some(result.index() as Reg).filter(|&result| result != list)
                }
                _ => None,
            };
            self.ops[1] = Op::Walk { list: *from, parts: *fields, ending };
        }
    }

    fn finish(mut self) -> BlockId {
        self.fuse_walk();
        let loops = self.ops.iter().any(|op| matches!(op, Op::Again { .. } | Op::Walk { .. }));
        (0..).zip(&mut self.ops).for_each(|(pc, op)| op.link(pc, &self.labels, self.registers, loops));
        let (ops, origins, constants) = (self.ops.into(), self.origins.into(), self.constants.into());
        let block = Block { ops, origins, constants, registers: self.registers, mode: self.mode };
        #[cfg(debug_assertions)]
        block.verify(self.program);
        self.engine.code.add(block)
    }

    fn emit(&mut self, op: Op) {
        self.ops.push(op);
        self.origins.push(self.origin);
    }

    fn emit_return(&mut self, from: Operand) {
        self.emit(Op::Return { from, used: self.registers });
    }

    fn emit_done(&mut self) {
        self.emit(Op::Done { used: self.registers });
    }

    fn label(&mut self) -> Jump {
        self.labels.push(0);
        self.labels.len() as Jump - 1
    }

    fn place(&mut self, label: Jump) {
        self.labels[label as usize] = self.ops.len() as u32;
    }

    /// The first of `count` registers in a row, which stay taken until the enclosing expression is done.
    fn reserve(&mut self, count: usize) -> Reg {
        self.next_register += count as u32;
        self.registers = self.registers.max(self.next_register);
        self.next_register - count as u32
    }

    fn constant(&mut self, value: Value) -> Operand {
        self.constants.push(value);
        Operand::constant(self.constants.len() - 1)
    }

    fn constant_of(&self, operand: Operand) -> Option<&Value> {
        operand.is_constant().then(|| &self.constants[operand.index()])
    }

    /// Gives each of `locals` the next register, as arguments arrive.
    fn take_arguments(&mut self, locals: &[LocalId]) {
        for &local in locals {
            let register = self.reserve(1);
            self.locals.insert(local, Operand::register(register));
        }
    }

    /// The target of the whole block. What is wanted arrives after the other arguments.
    fn take_target(&mut self, tail: bool) -> Target {
        match self.mode {
            Mode::Value if tail => Target::Return,
            Mode::Value => Target::Register(self.reserve(1)),
            Mode::Term => Target::Term { wanted: Operand::register(self.reserve(1)), never_false: false, tail },
            Mode::Bool { truth, strict, monotone } => Target::Bool { truth, strict, monotone, tail },
        }
    }

    fn call(&mut self, procedure: Procedure, mut args: Vec<Operand>, target: Target, may_be_tail: bool) {
        args.extend(target.wanted());
        // A body is entered from its function's shortcut, which has been counted.
        let counted = matches!(procedure, Procedure::Function(_));
        let follows = self.follows;
        let callee = |args: Vec<Operand>| {
            Box::new(Callee { procedure, mode: target.mode(), block: Cell::new(None), args: args.into(), follows })
        };
        if may_be_tail && target.is_tail() {
            move_last_uses(&mut args);
            return self.emit(Op::TailCall { counted, used: self.registers, callee: callee(args) });
        }
        let to = self.result_register(target);
        self.emit(Op::Call { counted, to, place: Default::default(), callee: callee(args) });
        self.after_call(to, target);
    }

    fn result_register(&mut self, target: Target) -> Reg {
        match target {
            Target::Register(register) => register,
            Target::Return => self.reserve(1),
            Target::Term { .. } | Target::Bool { .. } => 0,
        }
    }

    /// Ends the block, if `target` is a tail that has been met.
    fn after_call(&mut self, result: Reg, target: Target) {
        match target {
            Target::Return => self.emit_return(Operand::temporary(result)),
            _ if target.is_tail() => self.emit_done(),
            _ => {}
        }
    }

    fn is_watched(&self, expr: ExprId) -> bool {
        self.engine.is_watched(expr)
    }

    fn traces_calls(&self) -> bool {
        self.engine.observer().is_some_and(|observer| observer.traces_calls())
    }

    /// Gives a local its place.
    fn bind(&mut self, local: LocalId, operand: Operand) {
        self.locals.insert(local, operand.kept());
        if self.traces_calls() {
            self.emit(Op::Note(Note::Named(local, operand.kept())));
        }
    }
}

/// Nothing reads a register after a tail call, so the last argument that names it can take its value.
fn move_last_uses(args: &mut [Operand]) {
    let mut later = FxHashSet::default();
    for arg in args.iter_mut().rev().filter(|arg| !arg.is_constant()) {
        *arg = if later.insert(arg.index()) { Operand::temporary(arg.index() as Reg) } else { arg.kept() };
    }
}
