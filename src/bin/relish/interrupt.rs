//! Ctrl-C, as a flag that the engine polls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use relish::Status;

/// How long a script has to print its closing line.
const GRACE: Duration = Duration::from_secs(2);

/// Sets the flag at each Ctrl-C. Outside the REPL, the process then ends even if it is stuck in a read or a write.
pub fn watch(in_repl: bool) -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let raised = Arc::clone(&flag);
    // If no handler can be set, Ctrl-C ends the process as it would any other.
    let _ = ctrlc::set_handler(move || {
        raised.store(true, Ordering::Relaxed);
        if !in_repl {
            std::thread::sleep(GRACE);
            std::process::exit(Status::Interrupted.exit_code().into());
        }
    });
    flag
}
