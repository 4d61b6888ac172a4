//! What `diff` finds of one function.

use serde_json::json;

use super::coverage::Unreached;
use super::harness::{Harness, Run};
use super::outcome::Outcome;
use crate::engine::Term;

/// The verdict on one function of a submission.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Its name.
    pub function: String,
    /// How it compares with the reference's.
    pub verdict: Verdict,
    /// The inputs tried on which the reference gave neither a value nor an error.
    pub skipped: u64,
    /// The inputs on which the submission ran out of steps, and seemed to be slow and not in a loop.
    pub slow: u64,
    /// Whether there was no input to compare on, which is a fault of the `spec`.
    pub is_vacuous: bool,
    /// What an `Undecided` verdict rests on.
    pub trial: Option<Trial>,
}

/// The inputs on which a submission agreed with the reference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    /// How many different ones.
    pub inputs: usize,
    /// The constructors, numbers and characters in the largest.
    pub largest: usize,
    /// The submission's branches that none of them took.
    pub unreached: Vec<Unreached>,
}

/// How a submission's function compares with the reference's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A call shows that it is wrong.
    Differs(Difference),
    /// A proof that no input shows a difference.
    Equivalent,
    /// No path of this cost or less shows a difference.
    Undecided {
        /// In calls and matches.
        budget: u64,
    },
    /// The file does not define the function.
    Missing,
    /// The file does not load, for this reason.
    Broken(String),
}

/// A call on which a submission is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Source text, to paste at the prompt.
    pub call: String,
    /// The reference's outcome.
    pub expected: Outcome,
    /// The submission's.
    pub actual: Outcome,
    /// If the `spec` has a view, what that makes of the two.
    pub viewed: Option<Box<[Outcome; 2]>>,
    pub(super) inputs: Vec<Term>,
}

impl Difference {
    pub(super) fn of(harness: &Harness<'_>, inputs: &[Term], expected: &Run, actual: &Run) -> Self {
        let compared = [expected, actual].map(|run| harness.outcome(run));
        let ([expected, actual], viewed) = match [0, 1].map(|target| harness.run_unviewed(target, inputs)) {
            [Some(expected), Some(actual)] => {
                ([expected, actual].map(|run| harness.outcome(&run)), Some(compared.into()))
            }
            _ => (compared, None),
        };
        Self { call: harness.call_text(inputs), expected, actual, viewed, inputs: inputs.to_vec() }
    }
}

impl Verdict {
    /// Its word in reports.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Differs(_) => "differs",
            Self::Equivalent => "equivalent",
            Self::Undecided { .. } => "undecided",
            Self::Missing => "missing",
            Self::Broken(_) => "broken",
        }
    }

    /// Whether the submission is known to be at fault.
    pub fn is_wrong(&self) -> bool {
        !matches!(self, Self::Equivalent | Self::Undecided { .. })
    }
}

impl Finding {
    pub(super) fn unsearched(function: &str, verdict: Verdict) -> Self {
        Self { function: function.to_owned(), verdict, skipped: 0, slow: 0, is_vacuous: false, trial: None }
    }

    /// One finding for two `spec`s of a function, neither of which shows it to be wrong.
    pub(super) fn and(self, other: Self) -> Self {
        let verdict = if self.verdict == Verdict::Equivalent { other.verdict } else { self.verdict };
        let (skipped, slow) = (self.skipped + other.skipped, self.slow + other.slow);
        Self { verdict, skipped, slow, is_vacuous: self.is_vacuous || other.is_vacuous, ..self }
    }

    /// An object, about the submission `file`.
    pub fn to_json(&self, file: &str) -> serde_json::Value {
        let mut object = json!({ "file": file, "function": self.function, "verdict": self.verdict.name() });
        match &self.verdict {
            Verdict::Differs(Difference { call, expected, actual, .. }) => {
                object["call"] = json!(call);
                object["expected"] = json!(expected.to_string());
                object["actual"] = json!(actual.to_string());
            }
            Verdict::Undecided { budget } => object["budget"] = json!(budget),
            Verdict::Broken(message) => object["message"] = json!(message),
            Verdict::Equivalent | Verdict::Missing => {}
        }
        for (key, count) in [("skipped", self.skipped), ("slow", self.slow)] {
            if count > 0 {
                object[key] = json!(count);
            }
        }
        if let Some(Trial { inputs, largest, unreached }) = &self.trial {
            let unreached: Vec<_> = unreached.iter().map(Unreached::to_json).collect();
            object["tried"] = json!({ "inputs": inputs, "largest": largest, "unreached": unreached });
        }
        if self.is_vacuous {
            object["vacuous"] = json!(true);
        }
        object
    }
}
