//! Ctrl-C, as a flag that the engine polls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use relish::Status;

/// How long a script has to print its closing line.
const GRACE: Duration = Duration::from_secs(2);

/// Whether Ctrl-C was pressed outside the REPL.
static PRESSED: AtomicBool = AtomicBool::new(false);

/// Sets the flag at each Ctrl-C. Outside the REPL, the process then ends even if it is stuck in a read or a write.
pub fn watch(in_repl: bool) -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let raised = Arc::clone(&flag);
    // If no handler can be set, Ctrl-C ends the process as it would any other.
    let _ = ctrlc::set_handler(move || {
        PRESSED.store(!in_repl, Ordering::SeqCst);
        raised.store(true, Ordering::SeqCst);
        if !in_repl {
            std::thread::sleep(GRACE);
            die_if_pressed();
        }
    });
    flag
}

/// A shell stops its loop only if the command died of the signal. Status 130 would say that the command dealt with it.
pub fn die_if_pressed() {
    if PRESSED.load(Ordering::SeqCst) {
        #[cfg(unix)]
        let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGINT);
        std::process::exit(Status::Interrupted.exit_code().into());
    }
}
