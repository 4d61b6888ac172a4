//! Explanations of a search: its trace, its tree, one fork at a time, why it failed, and where its effort went.
//!
//! A search is deterministic, so the ordinary one pays nothing for these. It is run again on an observed engine, which
//! notes only its choices (`record`). The steps worth telling are then taken once more (`path`), and put into words.
//!
//! Invariant: every explanation is bounded in steps, in time and in size, and says so when a bound has cut it.

mod effort;
mod failure;
mod label;
mod names;
mod path;
mod phrase;
mod record;
mod scene;
mod step;
mod trace;
mod tree;
mod why;

pub use self::effort::effort;
pub use self::step::Stepper;
pub use self::trace::trace;
pub use self::tree::{Format, Tree};
pub use self::why::why;
use crate::core::{ExprId, Item, ItemKind, Program, Query, QueryForm};
use crate::engine::Settings;
use crate::syntax::Span;

/// The search to explain.
#[derive(Clone)]
pub struct Question {
    /// The whole item.
    pub span: Span,
    pub query: Query,
    /// How many answers are wanted. None means all.
    pub count: Option<u64>,
    pub settings: Settings,
}

impl Question {
    /// The evaluation that a `let` or an `assert` does. None for a query, whose count only its session knows.
    pub fn of_item(item: &Item, settings: &Settings) -> Option<Self> {
        let (body, count): (ExprId, _) = match &item.kind {
            ItemKind::Define(definition) => (definition.value, Some(2)),
            ItemKind::Assert(goal) => (*goal, None),
            ItemKind::Import(..) | ItemKind::Ask { .. } => return None,
        };
        let query = Query::of(QueryForm::Results, body);
        Some(Self { span: item.span, query, count, settings: settings.clone() })
    }

    /// The item's source, on one line.
    pub fn title(&self, program: &Program) -> String {
        phrase::one_line(program.sources.text(self.span), 200)
    }

    fn reported_names(&self, program: &Program) -> Vec<String> {
        self.query.reported.iter().map(|&local| program[local].name.clone()).collect()
    }
}
