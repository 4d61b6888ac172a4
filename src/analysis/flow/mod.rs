//! The abstract interpreter: what a program can do, for all inputs at once.
//!
//! It is the ordinary evaluator over sets of values, with a finite store and a cached fixed point over calls.
//! Invariant: it ends on every program, and whatever a run can do is in its answer. When its effort is spent it gives
//! up, and nothing that it found by then is used.

mod arms;
mod calls;
mod cycles;
mod describe;
mod effects;
mod env;
mod eval;
mod facts;
mod ints;
mod mistakes;
mod primitives;
mod report;
mod roots;
mod store;
mod value;
mod warnings;
mod watch;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::core::{ExprId, FunctionId, Program};
use crate::syntax::FileId;
use calls::{Context, ContextId, Key};
use effects::Effects;
pub use effects::WarningKind;
use env::Envs;
pub use facts::{Edge, Facts, result_range};
pub use mistakes::{lacks_a_base_case, mistakes};
pub use report::{Analysis, Report, Subject, Summary};
pub use roots::Definitions;
use store::Store;
use value::Value;
use watch::Watch;

/// One analysis, from one root.
struct Flow<'p> {
    program: &'p Program,
    definitions: &'p Definitions,
    /// The file under analysis. It counts as the user's, even if it is built in.
    file: Option<FileId>,
    /// How many contexts one function may have before its calls share one for each site. With None, they all
    /// share one from the start.
    max_contexts: Option<usize>,
    /// What is left, in rough units of one expression evaluated.
    effort: usize,
    store: Store,
    envs: Envs,
    contexts: Vec<Context<'p>>,
    keys: FxHashMap<Key, ContextId>,
    contexts_made: FxHashMap<FunctionId, usize>,
    /// The contexts of tabled functions, in the order in which they were made.
    tabled: Vec<ContextId>,
    /// Those of the running context, so far.
    effects: Effects,
    trace: Trace,
    /// Gathered only for `reach`.
    facts: Option<Facts>,
    /// Only for the warnings at load.
    watch: Option<Watch>,
}

/// What a place needs, if that is one thing, and a value that it can get instead.
struct Detail {
    need: &'static str,
    sample: String,
    value: Value,
}

/// What was seen at each place, in any context.
#[derive(Default)]
struct Trace {
    reached: FxHashSet<ExprId>,
    /// For each call that is made, whether it can return, raise or fail.
    call_ends: FxHashMap<ExprId, bool>,
    /// An example of what goes wrong at a hazard.
    details: FxHashMap<(WarningKind, ExprId), Detail>,
    /// Whether the root turned out to be a call.
    called: bool,
}

impl<'p> Flow<'p> {
    fn new(program: &'p Program, definitions: &'p Definitions, effort: usize) -> Self {
        Self {
            program,
            definitions,
            file: None,
            max_contexts: None,
            effort,
            store: Store::new(),
            envs: Envs::default(),
            contexts: Vec::new(),
            keys: FxHashMap::default(),
            contexts_made: FxHashMap::default(),
            tabled: Vec::new(),
            effects: Effects::default(),
            trace: Trace::default(),
            facts: None,
            watch: None,
        }
    }

    fn spend(&mut self, effort: usize) {
        self.effort = self.effort.saturating_sub(effort);
    }

    fn gave_up(&self) -> bool {
        self.effort == 0
    }

    fn is_built_in(&self, expr: ExprId) -> bool {
        let file = self.program[expr].span.file;
        self.program.sources.file(file).built_in && Some(file) != self.file
    }
}
