//! The symbolic machine: the conditions on one way to the target, and the work that they still wait for.
//!
//! Evaluation never chooses. What it cannot decide, or nothing needs yet, is parked as a goal, in program order.
//! Invariant: every run that takes the way satisfies the terms and the goals, so a contradiction is a proof.

use std::rc::Rc;

use super::questions::Question;
use super::symbols::{self, Need, Step, Symbol, Symbols};
use crate::analysis::costs::Costs;
use crate::analysis::flow::{Definitions, Facts};
use crate::core::{ConstantId, ExprId, FunctionId, LocalId, Program};
use crate::engine::Engine;

/// How many calls are opened between two choices. The rest wait their turn, so an endless one starves nothing.
const CALLS_BETWEEN_CHOICES: usize = 2000;

const BINDINGS_PER_WORK: u64 = 64;

/// The locals in scope, and how many undecided branches the evaluation has passed.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// The number of bindings in the arena when the innermost one was made.
    env: usize,
    pub depth: u32,
}

impl Scope {
    pub fn deeper(self) -> Self {
        Self { depth: self.depth.saturating_add(1), ..self }
    }

    /// After a step that may have a cost of its own. Its first unit is counted at the next branch.
    pub fn charged(self, cost: Option<&u64>) -> Self {
        let extra = cost.map_or(0, |cost| cost.saturating_sub(1).try_into().unwrap_or(u32::MAX));
        Self { depth: self.depth.saturating_add(extra), ..self }
    }

    pub fn emptied(self) -> Self {
        Self { env: 0, ..self }
    }
}

/// How an evaluation must end.
#[derive(Clone, Copy)]
pub enum Want {
    Value(Symbol),
    Raise(Symbol),
}

/// Where a `match` or the handlers of a `try` have got to.
#[derive(Clone, Copy)]
pub struct Arms {
    pub subject: Symbol,
    pub next: usize,
    /// If set, the arms before this one must all be passed over, and that is all.
    pub until: Option<usize>,
}

#[derive(Clone)]
pub enum Task {
    /// The function's captures, then its arguments.
    Enter(FunctionId, Rc<[Symbol]>),
    Apply(Symbol, Rc<[Symbol]>),
    /// A call with too many arguments that must raise: in the function, or in the call of its result.
    OverApply(FunctionId, Rc<[Symbol]>),
    Branch(Symbol),
    Arms(Arms),
    /// The guard of the next arm, once it has a value; and the scope with the pattern's names.
    Guard(Arms, Option<Symbol>, Scope),
    /// The operands.
    Primitive(Rc<[Symbol]>),
    /// The two terms must differ.
    Differ(Symbol, Symbol),
    /// A `try`, whose body returns or raises.
    Try,
    /// An expression that must raise: in one of its operands, or by itself.
    Blame,
    /// An `exists` or an `either`.
    Search,
}

/// What a parked goal waits for.
#[derive(Clone)]
pub enum Waiting {
    /// The answer to a question; the likelier answer comes with it.
    Answer(Question, bool),
    /// A choice among this many ways on.
    Choice(usize),
    /// Something that no choice brings about. Only a replay can tell whether the goal is met.
    Nothing,
}

#[derive(Clone)]
pub struct Goal {
    pub site: ExprId,
    pub task: Task,
    pub scope: Scope,
    pub want: Want,
    pub waiting: Waiting,
}

pub struct Mark {
    symbols: symbols::Mark,
    bindings: usize,
    constants: usize,
}

pub struct Machine<'p> {
    pub engine: &'p Engine,
    pub program: &'p Program,
    pub definitions: &'p Definitions,
    pub facts: &'p Facts,
    pub costs: &'p Costs,
    pub symbols: Symbols,
    bindings: Vec<(LocalId, Symbol, usize)>,
    pub constants: Vec<(ConstantId, Symbol)>,
    /// The goals parked since `settle` last took them.
    pub parked: Vec<Goal>,
    pub calls_left: usize,
}

impl<'p> Machine<'p> {
    pub fn new(engine: &'p Engine, definitions: &'p Definitions, facts: &'p Facts, costs: &'p Costs) -> Self {
        let (bindings, constants, parked) = Default::default();
        Self {
            engine,
            program: engine.program(),
            definitions,
            facts,
            costs,
            symbols: Symbols::new(engine),
            bindings,
            constants,
            parked,
            calls_left: 0,
        }
    }

    pub fn mark(&mut self) -> Mark {
        self.calls_left = CALLS_BETWEEN_CHOICES;
        Mark { symbols: self.symbols.mark(), bindings: self.bindings.len(), constants: self.constants.len() }
    }

    pub fn rollback(&mut self, mark: Mark) {
        self.symbols.rollback(mark.symbols);
        self.bindings.truncate(mark.bindings);
        self.constants.truncate(mark.constants);
        self.parked.clear();
    }

    pub fn bind(&mut self, scope: Scope, local: LocalId, term: Symbol) -> Scope {
        self.bindings.push((local, term, scope.env));
        Scope { env: self.bindings.len(), ..scope }
    }

    pub fn lookup(&mut self, scope: Scope, local: LocalId) -> Symbol {
        let (mut env, mut passed) = (scope.env, 0);
        while let Some(&(name, term, outer)) = env.checked_sub(1).map(|index| &self.bindings[index]) {
            if name == local {
                self.symbols.work += passed / BINDINGS_PER_WORK;
                return term;
            }
            (env, passed) = (outer, passed + 1);
        }
        self.symbols.fresh()
    }

    /// Whether the way to the target depends on how an evaluation ends.
    pub fn matters(&self, want: Want) -> bool {
        match want {
            Want::Value(term) => self.symbols.matters(term),
            Want::Raise(_) => true,
        }
    }

    /// What an evaluation needs of a value that it must look at.
    pub fn need_for(&self, want: Want, need: Need) -> Need {
        if self.matters(want) { need } else { Need::Nothing }
    }

    /// Takes a goal as far as it goes without a choice, and parks what is left of it.
    pub fn start(&mut self, site: ExprId, task: Task, scope: Scope, want: Want) -> Step {
        self.run(Goal { site, task, scope, want, waiting: Waiting::Nothing }, scope)
    }

    /// `onward` is the scope to go on in if the goal is decided now.
    fn run(&mut self, goal: Goal, onward: Scope) -> Step {
        self.symbols.spend(1)?;
        if let Some(waiting) = crate::syntax::deep(|| self.advance(&goal, onward))? {
            self.parked.push(Goal { waiting, ..goal });
        }
        Ok(())
    }

    /// Runs the parked goals until none of them can do more, and gives those that are left.
    pub fn settle(&mut self) -> Step<Vec<Goal>> {
        loop {
            let before = self.symbols.changes;
            for goal in std::mem::take(&mut self.parked) {
                let onward = goal.scope.deeper();
                self.run(goal, onward)?;
            }
            if self.symbols.changes == before {
                return Ok(std::mem::take(&mut self.parked));
            }
        }
    }
}
