//! `:help`. The topics' text is in `help.txt`, where a line `# NAME` starts each.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use relish::syntax::{clean, closest};

use super::commands::{self, Command};
use super::{Repl, browse};
use crate::{console, styling};

static PAGES: LazyLock<Cow<str>> = LazyLock::new(|| clean(include_str!("help.txt")));
const PRELUDE: &str = "prelude";

/// Each page's name and text. The first is the opening of plain `:help`.
fn pages() -> impl Iterator<Item = (&'static str, &'static str)> {
    PAGES.split("\n# ").filter_map(|page| page.split_once('\n')).map(|(name, text)| (name, text.trim_end()))
}

pub fn topics() -> impl Iterator<Item = &'static str> {
    pages().skip(1).map(|(name, _)| name).chain([PRELUDE])
}

pub fn show(repl: &mut Repl, topic: &str) -> Result<()> {
    if topic.is_empty() {
        pages().take(1).try_for_each(|(_, text)| console::out(format!("{text}\n")))?;
        commands::ALL.iter().try_for_each(show_command)?;
        return console::out(format!("\nTopics: {}", topics().collect::<Vec<_>>().join(", ")));
    }
    let scope = repl.runner.session.scope();
    if let Some((_, text)) = pages().find(|&(name, _)| name == topic) {
        console::out(text)
    } else if topic == PRELUDE {
        let mut names: Vec<&str> =
            scope.names().filter(|&(_, each)| scope.is_prelude(each)).map(|(name, _)| name).collect();
        names.sort_unstable();
        console::out("Each runs backwards. `:doc NAME` says what it does, and `:source NAME` how.\n")?;
        console::out(styling::wrap(&format!("  {}", names.join(", ")), console::width().unwrap_or(80)))
    } else if scope.lookup(topic).is_some() {
        browse::doc(repl, topic)
    } else if let Ok(command) = commands::find(topic.trim_start_matches(':')) {
        show_command(command)
    } else if let Some((_, text)) = pages().skip(1).find(|(_, text)| text.split_whitespace().any(|word| word == topic))
    {
        console::out(text)
    } else {
        Err(match closest(topic, topics()) {
            Some(near) => anyhow!("there is no help on `{topic}`; did you mean `{near}`?"),
            None => {
                anyhow!("there is no help on `{topic}`; the topics are {}", topics().collect::<Vec<_>>().join(", "))
            }
        })
    }
}

fn show_command(command: &Command) -> Result<()> {
    console::out(format!("  {:<22}{}", format!(":{} {}", command.name, command.usage), command.summary))
}
