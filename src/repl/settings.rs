//! `:set`. A command line reads its flags with the same names and parsers.

use std::time::Duration;

use super::{Output, Repl, Result};
use crate::syntax::did_you_mean;
use crate::{Integers, Settings, Strategy};

/// What users call each strategy.
pub const STRATEGIES: &[(&str, Strategy)] =
    &[("interleave", Strategy::Interleave), ("bfs", Strategy::BreadthFirst), ("dfs", Strategy::DepthFirst)];

/// What users call each way to treat integers.
pub const INTEGER_MODES: &[(&str, Integers)] =
    &[("all", Integers::All), ("witness", Integers::Witness), ("symbolic", Integers::Symbolic)];

pub const NAMES: [&str; 5] = ["search", "integers", "timeout", "steps", "memory"];
const OFF: &str = "off";

/// A time above 0, or else what was expected.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "expected a number of seconds above 0, such as 2.5".to_owned())
}

/// A whole number above 0, or else what was expected. As in source, it may hold `_`.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let number = text.replace('_', "").parse().ok();
    number.filter(|&number| number > 0).ok_or_else(|| "expected a whole number above 0".to_owned())
}

pub fn set(repl: &mut Repl, argument: &str) -> Result {
    let words: Vec<&str> = argument.split([' ', '=']).filter(|word| !word.is_empty()).collect();
    let Some((&name, value)) = words.split_first() else { return NAMES.iter().try_for_each(|name| show(repl, name)) };
    let (name, value) = (name.trim_start_matches("--").trim_start_matches("max-"), value.join(" "));
    if !NAMES.contains(&name) {
        let hint = did_you_mean(name, NAMES, &format!("there are {}", NAMES.join(", ")));
        refuse!("there is no setting `{name}`; {hint}");
    }
    if !value.is_empty()
        && let Err(why) = change(repl.runner.session.settings_mut(), name, &value)
    {
        refuse!("`{name}` cannot be `{value}`: {why}");
    }
    show(repl, name)
}

/// The words that a setting can be set to.
pub fn values(name: &str) -> Vec<&'static str> {
    match name {
        "search" => STRATEGIES.iter().map(|each| each.0).collect(),
        "integers" => INTEGER_MODES.iter().map(|each| each.0).collect(),
        "timeout" | "steps" => vec![OFF],
        _ => Vec::new(),
    }
}

fn change(Settings { strategy, integers, limits, .. }: &mut Settings, name: &str, value: &str) -> Result<(), String> {
    let position = values(name).iter().position(|word| word.eq_ignore_ascii_case(value));
    let position = position.ok_or_else(|| format!("expected {}", values(name).join(", ")));
    let or_off = |why| format!("{why}, or `{OFF}`");
    let limit = (value != OFF).then_some(value);
    match name {
        "search" => *strategy = STRATEGIES[position?].1,
        "integers" => *integers = INTEGER_MODES[position?].1,
        "timeout" => limits.timeout = limit.map(parse_seconds).transpose().map_err(or_off)?,
        "steps" => limits.max_steps = limit.map(parse_count).transpose().map_err(or_off)?,
        _ => {
            let memory = limits.max_memory.as_mut().ok_or("memory is not measured here")?;
            memory.bytes = usize::try_from(parse_count(value)?.saturating_mul(1 << 20)).unwrap_or(usize::MAX);
        }
    }
    Ok(())
}

fn show(repl: &Repl, name: &str) -> Result {
    let Settings { strategy, integers, limits, .. } = repl.session().settings();
    let value = match name {
        "search" => STRATEGIES.iter().find(|each| each.1 == *strategy).map(|each| each.0.to_owned()),
        "integers" => INTEGER_MODES.iter().find(|each| each.1 == *integers).map(|each| each.0.to_owned()),
        "timeout" => limits.timeout.map(|time| format!("{} s", time.as_secs_f64())),
        "steps" => limits.max_steps.map(|steps| steps.to_string()),
        _ => limits.max_memory.map(|memory| format!("{} MiB", memory.bytes >> 20)),
    };
    repl.show(Output::Text(&format!("{name:<9}{}", value.as_deref().unwrap_or(OFF))))
}
