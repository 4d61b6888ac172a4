//! `:set`: the command line's search flags, at the prompt.

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;
use relish::Settings;
use relish::syntax::closest;

use super::Repl;
use crate::arguments::{self, IntegersName, SearchName};
use crate::{console, memory};

pub const NAMES: [&str; 5] = ["search", "integers", "timeout", "steps", "memory"];
const OFF: &str = "off";

pub fn set(repl: &mut Repl, argument: &str) -> Result<()> {
    let settings = repl.runner.session.settings_mut();
    let words: Vec<&str> = argument.split([' ', '=']).filter(|word| !word.is_empty()).collect();
    let Some((&name, value)) = words.split_first() else {
        return NAMES.iter().try_for_each(|name| show(settings, name));
    };
    let name = name.trim_start_matches("--").trim_start_matches("max-");
    if !NAMES.contains(&name) {
        match closest(name, NAMES) {
            Some(near) => bail!("there is no setting `{name}`; did you mean `{near}`?"),
            None => bail!("there is no setting `{name}`; there are {}", NAMES.join(", ")),
        }
    }
    if !value.is_empty() {
        let value = value.join(" ");
        change(settings, name, &value).map_err(|why| anyhow!("`{name}` cannot be `{value}`: {why}"))?;
    }
    show(settings, name)
}

/// The words that a setting can be set to.
pub fn values(name: &str) -> Vec<String> {
    match name {
        "search" => SearchName::value_variants().iter().map(word).collect(),
        "integers" => IntegersName::value_variants().iter().map(word).collect(),
        "timeout" | "steps" => vec![OFF.to_owned()],
        _ => Vec::new(),
    }
}

fn change(settings: &mut Settings, name: &str, value: &str) -> Result<(), String> {
    let expected = |_| format!("expected {}", values(name).join(", "));
    let or_off = |why| format!("{why}, or `{OFF}`");
    let limit = (value != OFF).then_some(value);
    match name {
        "search" => settings.strategy = SearchName::from_str(value, true).map_err(expected)?.into(),
        "integers" => settings.integers = IntegersName::from_str(value, true).map_err(expected)?.into(),
        "timeout" => settings.limits.timeout = limit.map(arguments::seconds).transpose().map_err(or_off)?,
        "steps" => settings.limits.max_steps = limit.map(arguments::positive).transpose().map_err(or_off)?,
        _ => settings.limits.max_memory = memory::limits(arguments::positive(value)?).max_memory,
    }
    Ok(())
}

fn show(settings: &Settings, name: &str) -> Result<()> {
    let value = match name {
        "search" => word_for::<SearchName, _>(settings.strategy),
        "integers" => word_for::<IntegersName, _>(settings.integers),
        "timeout" => settings.limits.timeout.map(|time| format!("{} s", time.as_secs_f64())),
        "steps" => settings.limits.max_steps.map(|steps| steps.to_string()),
        _ => settings.limits.max_memory.map(|memory| format!("{} MiB", memory.bytes >> 20)),
    };
    console::out(format!("{name:<9}{}", value.as_deref().unwrap_or(OFF)))
}

fn word(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

fn word_for<Name: ValueEnum + Copy, Setting: From<Name> + PartialEq>(setting: Setting) -> Option<String> {
    Name::value_variants().iter().find(|&&name| Setting::from(name) == setting).map(word)
}
