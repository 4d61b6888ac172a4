//! `:help`. The topics' text is in `help.txt`, where a line `# NAME` starts each.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::commands::{self, Command};
use super::{Output, Repl, Result, browse};
use crate::syntax::{clean, did_you_mean};

static PAGES: LazyLock<Cow<str>> = LazyLock::new(|| clean(include_str!("help.txt")));
const PRELUDE: &str = "prelude";

/// Each page's name and text. The first is the opening of plain `:help`.
fn pages() -> impl Iterator<Item = (&'static str, &'static str)> {
    PAGES.split("\n# ").filter_map(|page| page.split_once('\n')).map(|(name, text)| (name, text.trim_end()))
}

pub fn topics() -> impl Iterator<Item = &'static str> {
    pages().skip(1).map(|(name, _)| name).chain([PRELUDE])
}

pub fn show(repl: &mut Repl, topic: &str) -> Result {
    let (scope, all_topics) = (&repl.session().scope, topics().collect::<Vec<_>>().join(", "));
    let mentions_it = |(_, text): &(&str, &str)| text.split_whitespace().any(|word| word == topic);
    let text = if topic.is_empty() {
        let opening: String = pages().take(1).map(|(_, text)| text).collect();
        let commands: Vec<String> = commands::ALL.iter().map(line).collect();
        format!("{opening}\n\n{}\n\nTopics: {all_topics}", commands.join("\n"))
    } else if let Some((_, text)) = pages().find(|&(name, _)| name == topic) {
        text.to_owned()
    } else if topic == PRELUDE {
        let names: Vec<_> = scope.names().filter(|&(_, each)| scope.is_prelude(each)).map(|(name, _)| name).collect();
        repl.show(Output::Text("`:doc NAME` says what each does, and `:source NAME` how.\n"))?;
        return repl.show(Output::List(&names.join(", ")));
    } else if scope.lookup(topic).is_some() {
        return browse::doc(repl, topic);
    } else if let Ok(command) = commands::find(topic.trim_start_matches(':')) {
        line(command)
    } else if let Some((_, text)) = pages().skip(1).find(mentions_it) {
        text.to_owned()
    } else {
        let hint = did_you_mean(topic, topics(), &format!("the topics are {all_topics}"));
        refuse!("there is no help on `{topic}`; {hint}")
    };
    repl.show(Output::Text(&text))
}

fn line(command: &Command) -> String {
    format!("  {:<22}{}", format!(":{} {}", command.name, command.usage), command.summary)
}
