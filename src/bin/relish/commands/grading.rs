//! What `paths`, `suite` and `diff` share: their flags, the reference solution, the submissions and the threads.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc;

use anyhow::{Context, Result, bail};
use colored::ColoredString;
use rayon::iter::{ParallelBridge, ParallelIterator};
use relish::analysis::grading::{Finding, Options, Reference, Refusal};
use relish::core::Input;
use relish::{Error, Status};
use unicode_width::UnicodeWidthStr;

use super::flags::{Common, Weights};
use super::progress::with_bar;
use crate::{arguments, console, scripts};

const MILLION: f64 = 1e6;

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    pub common: Common,
    /// Explore the paths that cost up to this many calls and matches [default: deepen, as far as --effort allows]
    #[arg(long, value_name = "N", value_parser = arguments::positive, allow_negative_numbers = true)]
    budget: Option<u64>,
    #[command(flatten)]
    weights: Weights,
    /// Take a call to have no end after this many calls and forks
    #[arg(long, value_name = "N", value_parser = arguments::positive, allow_negative_numbers = true)]
    #[arg(default_value_t = Options::default().max_steps)]
    pub max_steps: u64,
    /// Without a budget, deepen until about this many million units of work are spent on a function
    #[arg(long, value_name = "N", value_parser = millions, allow_negative_numbers = true)]
    #[arg(default_value_t = Options::default().work as f64 / MILLION)]
    effort: f64,
    /// Print the CPU time of the whole run on standard error
    #[arg(long)]
    stats: bool,
}

fn millions(text: &str) -> Result<f64, String> {
    let millions = text.parse().ok().filter(|millions| (0.001..=MILLION).contains(millions));
    millions.ok_or_else(|| "expected a number from 0.001 to 1000000, such as 2.5".to_owned())
}

impl Flags {
    /// Loads the reference and hands it to `run`, or else says why it cannot be used.
    pub fn with_reference(&self, file: &Path, run: impl FnOnce(&Reference) -> Result<ExitCode>) -> Result<ExitCode> {
        let options = Options {
            budget: self.budget,
            costs: self.weights.cost.clone(),
            max_steps: self.max_steps,
            work: (self.effort * MILLION) as u64,
        };
        let show = |diagnostics: &[relish::syntax::Diagnostic], sources: &_| {
            diagnostics.iter().for_each(|diagnostic| console::err(diagnostic.render(sources, console::ERR.colour)));
        };
        let reference = match Reference::load(Input::File(file), &self.common.only, options) {
            Ok(reference) => reference,
            Err(Refusal::UnknownName(message)) => bail!(message),
            Err(Refusal::Unreadable { path, error }) => {
                return Ok(scripts::refuse(&Error::Unreadable { path, error }).into());
            }
            Err(Refusal::Invalid(diagnostics, sources)) => {
                show(&diagnostics, &sources);
                return Ok(Status::Error.exit_code().into());
            }
        };
        let (warnings, sources) = reference.warnings();
        show(warnings, sources);
        // More threads than this would gain nothing on any machine, and could exhaust this one.
        let threads = self.common.jobs.map_or(0, |jobs| jobs.min(256) as usize);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().context("cannot start the threads")?;
        let status = run(&reference)?;
        if let Some(time) = self.stats.then(cpu_time::ProcessTime::try_now).and_then(Result::ok) {
            console::err(format!("stats: {:.1} ms CPU", time.as_duration().as_secs_f64() * 1000.0));
        }
        Ok(status)
    }
}

/// The submissions that `paths` name: each file, and in order the `.rel` files under each folder but the reference.
pub fn submissions(paths: &[PathBuf], reference: &Path) -> Result<Vec<PathBuf>> {
    let (reference, mut files) = (reference.canonicalize().ok(), Vec::new());
    for path in paths {
        if !path.metadata().with_context(|| format!("cannot read {}", path.display()))?.is_dir() {
            files.push(path.clone());
            continue;
        }
        let (mut folders, mut found) = (vec![path.clone()], Vec::new());
        while let Some(folder) = folders.pop() {
            let entries = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
            for entry in entries.with_context(|| format!("cannot read {}", folder.display()))? {
                // Archives leave hidden files beside the real ones. A link to a folder could lead in a circle.
                if entry.file_name().as_encoded_bytes().starts_with(b".") {
                } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(entry.path());
                } else if entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rel")) {
                    found.push(entry.path());
                }
            }
        }
        found.sort();
        // Reading a named pipe would hold up the whole class. A link that leads nowhere stays, to be called broken.
        found.retain(|file| {
            let is_special = file.metadata().is_ok_and(|metadata| !metadata.is_file());
            if is_special {
                console::note(format!(
                    "{} is not an ordinary file, and is left out",
                    printable(&file.to_string_lossy())
                ));
            }
            !is_special
        });
        found.retain(|file| file.canonicalize().ok().is_none_or(|file| Some(file) != reference));
        if found.is_empty() {
            bail!("{} holds no submissions; each is a file whose name ends in `.rel`", path.display());
        }
        files.extend(found);
    }
    Ok(files)
}

/// Grades one file. A fault in relish itself costs that file its verdicts, and no other.
pub fn grade(reference: &Reference, file: &Path) -> Vec<Finding> {
    catch_unwind(AssertUnwindSafe(|| reference.diff(Input::File(file))))
        .unwrap_or_else(|_| reference.all_broken("relish failed on this file; grade it by hand"))
}

/// Runs `work` on all threads, and hands each result to `report` as soon as those before it have been.
pub fn in_order<T: Sync, R: Send>(
    noun: &str,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut report: impl FnMut(&T, R) -> Result<()>,
) -> Result<()> {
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

/// Text from a submission or its name, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars().flat_map(|c| if c.is_control() { c.escape_debug().collect() } else { vec![c] }).collect()
}

/// The lines of a table whose columns are aligned.
pub fn columns(rows: &[Vec<ColoredString>]) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let pad = |(cell, width): (&ColoredString, &usize)| format!("{cell}{}", " ".repeat(width + 2 - cell.width()));
    rows.iter().map(|row| row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned()).collect()
}
