//! How an item ended, and what that means for the script and its exit status.

use super::Message;
use crate::engine::StopReason;

/// How well an item went. The greatest status of its items is that of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// Nothing went wrong.
    Success,
    /// A search met a limit, or has paths that it cannot decide.
    Stopped,
    /// An `assert` does not hold.
    AssertFailed,
    /// Any other error in the program.
    Error,
    /// The user stopped it.
    Interrupted,
}

impl Status {
    /// The exit status of the `relish` command.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::AssertFailed | Self::Error => 1,
            Self::Stopped => 3,
            Self::Interrupted => 130,
        }
    }

    /// Whether the items that follow should be left unrun.
    pub fn ends_script(self) -> bool {
        self >= Self::Error
    }
}

/// All that an item has to say, other than its answers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// How well it went.
    pub status: Status,
    /// The line that follows a query's answers, such as `-- 3 answers, no more`.
    pub closing_line: Option<String>,
    /// Its errors and notes.
    pub messages: Vec<Message>,
    /// Why a `let` or an `assert` was stopped.
    pub(crate) stopped: Option<StopReason>,
}

impl Report {
    pub(super) fn success() -> Self {
        Self { status: Status::Success, closing_line: None, messages: Vec::new(), stopped: None }
    }
}
