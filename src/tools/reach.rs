//! `reach`: loads the file, picks the `spec`s, and puts the ending into words.

use std::fmt;
use std::sync::Arc;

use serde_json::json;

use crate::analysis::costs::{self, Costs};
use crate::analysis::reach::{Doubt, Ending, Options, Reach};
use crate::analysis::specs::{self, NoSpec};
use crate::{Error, Limits, Message, Session, Severity, Source, Status, World};

/// A top-level `let` runs only once, so it may take this many steps even if a replay may not.
const DEFINITION_STEPS: u64 = 100_000_000;

/// A line to get to, and what bounds the search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Target {
    /// The target is the first expression that starts on this line.
    pub line: usize,
    /// The functions to start from. Empty means all that have a `spec`.
    pub only: Vec<String>,
    /// How many calls to find.
    pub count: u64,
    /// How deep to follow recursion.
    pub budget: u64,
    /// The constructors and functions that cost other than 1, by name.
    pub costs: Vec<(String, u64)>,
    /// The most units of work for each call.
    pub effort: u64,
    /// The most steps for the replay of a call.
    pub max_steps: u64,
    /// The other limits on a replay, and on the file's definitions.
    pub limits: Limits,
}

impl Target {
    /// With the bounds that `relish reach` has by default.
    pub fn line(line: usize) -> Self {
        let (only, costs, limits) = Default::default();
        Self { line, only, count: 1, budget: 100_000, costs, effort: 50_000_000, max_steps: 100_000, limits }
    }
}

/// A result of [`reach`]. `Display` gives its line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reached {
    /// A function's name, and a call of it that was run and got there.
    By(String, String),
    /// A proof that no call gets there.
    Unreachable,
    /// A proof that no other call does.
    NoMore,
    /// No proof either way, for this reason.
    Stopped(String),
}

impl Reached {
    /// An object, about this line of this file.
    pub fn to_json(&self, file: &str, line: usize) -> serde_json::Value {
        match self {
            Self::By(function, call) => {
                json!({"file": file, "line": line, "verdict": "reached", "function": function, "call": call})
            }
            Self::Unreachable => json!({"file": file, "line": line, "verdict": "unreachable"}),
            Self::NoMore => json!({"file": file, "line": line, "verdict": "no more"}),
            Self::Stopped(reason) => json!({"file": file, "line": line, "verdict": "stopped", "reason": reason}),
        }
    }
}

impl fmt::Display for Reached {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::By(_, call) => out.write_str(call),
            Self::Unreachable => out.write_str("-- unreachable"),
            Self::NoMore => out.write_str("-- no more"),
            Self::Stopped(reason) => write!(out, "-- stopped: {reason}"),
        }
    }
}

/// Tells `report` of each call that gets to the target, as it is found; and then of the ending, unless there are enough.
///
/// # Errors
/// If the source does not load, has no such line or no `spec` to start from, or `report` fails.
pub fn reach(
    world: Arc<dyn World>,
    source: Source<'_>,
    target: &Target,
    warn: &dyn Fn(&Message),
    report: &mut dyn FnMut(Reached) -> Result<(), Error>,
) -> Result<Status, Error> {
    let Target { line, count, budget, effort, max_steps, .. } = *target;
    let within = |steps| Limits { max_steps: Some(steps), ..target.limits.clone() };
    let mut session = Session::in_world(world);
    session.settings_mut().limits = within(max_steps.max(DEFINITION_STEPS));
    let mut script = session.load_quietly(source)?;
    script.warnings().iter().for_each(warn);
    session.run_definitions(&mut script)?;

    let (engine, invalid) = (session.engine(), |error| Error::Invalid(vec![session.message(error)]));
    let mut reach =
        Reach::new(&engine, &script.loaded, line).map_err(|error| Error::Misuse(session.message(*error).into()))?;
    if reach.specs.is_empty() {
        return Err(invalid(reach.missing_spec()));
    }
    reach.specs = specs::pick(engine.program(), &script.loaded, &target.only).map_err(|why| match why {
        NoSpec::Undefined(message) => Error::misuse(message),
        NoSpec::Unwritten(error) => invalid(*error),
    })?;
    costs::check(engine.program(), &target.costs).map_err(Error::misuse)?;
    let costs = Costs::of(engine.program(), &target.costs);
    let options =
        Options { count, budget: budget.try_into().unwrap_or(u32::MAX), costs, effort, replay: within(max_steps) };

    let mut reported = None;
    let ending = reach.run(&options, &mut |spec, call| {
        reported.insert(report(Reached::By(spec.name.clone(), call.to_owned()))).is_ok()
    });
    let found_any = reported.transpose()?.is_some();
    let reason = match ending {
        Ending::CountReached => return Ok(Status::Success),
        Ending::Exhausted => {
            report(if found_any { Reached::NoMore } else { Reached::Unreachable })?;
            if target.only.is_empty() && !reach.is_used() {
                let note = "no function with a `spec` uses this code; to start from its function, give that a `spec`";
                warn(&Message::placeless(Severity::Note, note, None));
            }
            return Ok(Status::Success);
        }
        Ending::Spent => format!("the effort of {} million units is spent; --effort raises it", effort as f64 / 1e6),
        Ending::Undecided(Doubt::Depth) => format!("nothing is left within a budget of {budget}"),
        Ending::Undecided(Doubt::Steps) => {
            format!("a call may get there, but its replay did not end within {max_steps} steps")
        }
        Ending::Undecided(Doubt::Inputs) => "some conditions could be neither met nor refuted".to_owned(),
    };
    report(Reached::Stopped(reason)).map(|()| Status::Stopped)
}
