//! A progress bar on standard error, shown only on a terminal and only once a run has taken a while.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::console;

/// A run that is over sooner than this shows no bar.
const QUIET: Duration = Duration::from_millis(500);

/// Runs `work`, which has `total` things to do. It must print through `ProgressBar::suspend`.
pub fn with_bar<T>(total: u64, noun: &str, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let template = format!("{{wide_bar}} {{pos}}/{{len}} {noun}, {{elapsed}}");
    let style = ProgressStyle::with_template(&template).expect("the template is well formed");
    let bar = &ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden()).with_style(style);
    let result = std::thread::scope(|scope| {
        // The sender is dropped when the work is done, which wakes the thread at once.
        let (_working, done) = mpsc::channel::<()>();
        if console::ERR.moves_cursor {
            scope.spawn(move || {
                while done.recv_timeout(QUIET) == Err(RecvTimeoutError::Timeout) {
                    if bar.is_hidden() {
                        bar.set_draw_target(ProgressDrawTarget::stderr());
                    }
                    bar.tick();
                }
            });
        }
        work(bar)
    });
    bar.finish_and_clear();
    result
}
