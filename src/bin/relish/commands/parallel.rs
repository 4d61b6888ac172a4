//! Work on all threads, with output that does not depend on how many there are.

use std::collections::BTreeMap;
use std::sync::mpsc;

use rayon::iter::{ParallelBridge, ParallelIterator};
use relish::Error;

use super::progress::with_bar;

/// Runs `work` on all threads, and hands each result to `report` as soon as those before it have been.
pub fn in_order<T: Sync, R: Send>(
    noun: &str,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut report: impl FnMut(&T, R) -> Result<(), Error>,
) -> Result<(), Error> {
    let (sender, receiver) = mpsc::channel();
    // A bridge hands the items out in order, so reports flow from the start. They stop when nobody listens.
    let send = |sender: &mut mpsc::Sender<_>, (index, item)| sender.send((index, work(item))).ok();
    std::thread::scope(|scope| {
        scope.spawn(move || items.iter().enumerate().par_bridge().try_for_each_with(sender, send));
        with_bar(items.len() as u64, noun, |bar| {
            let (mut waiting, mut next) = (BTreeMap::new(), 0);
            for (index, result) in receiver {
                waiting.insert(index, result);
                bar.inc(1);
                while let Some(result) = waiting.remove(&next) {
                    bar.suspend(|| report(&items[next], result))?;
                    next += 1;
                }
            }
            Ok(())
        })
    })
}
