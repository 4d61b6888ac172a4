//! One exercise, as its author writes it: shared text, then sections that each open with a `--#` line.
//!
//! Invariant: code taken from a section keeps its line numbers, so messages point into the author's file.

use std::ops::Range;
use std::sync::Arc;

use super::checks::{Check, Checks, Form};
use crate::syntax::{comment_text, did_you_mean};
use crate::{Error, World};

const MARK: &str = "--#";
const SECTIONS: [&str; 6] = ["starter", "hint", "solution", "mistake", "forbid", "checks"];

/// A task, with its starter, its model solution and its checks.
pub struct Exercise {
    /// The name of its file, without `.rel`.
    pub id: String,
    pub(super) world: Arc<dyn World>,
    /// What messages call the author's file.
    pub(super) origin: String,
    pub(super) text: String,
    /// Where the text that the starter and every solution share ends.
    pub(super) shared_end: usize,
    sections: Vec<Section>,
    pub(super) checks: Checks,
}

pub(super) struct Section {
    kind: &'static str,
    /// The rest of the opening line.
    pub label: String,
    pub line: usize,
    body: Range<usize>,
}

/// The number that orders an exercise, and the name that identifies it.
pub(super) fn split_id(id: &str) -> (Option<u64>, &str) {
    let name = id.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = id[..id.len() - name.len()].parse().ok();
    let name = name.trim_start_matches(['-', '_', ' ']);
    (number, if name.is_empty() { id } else { name })
}

/// Whether a line opens a section, so that its file is an author's and not a learner's.
pub(super) fn opens_section(line: &str) -> bool {
    line.strip_prefix(MARK).and_then(|rest| rest.split_whitespace().next()).is_some_and(|word| SECTIONS.contains(&word))
}

fn sections(text: &str) -> Result<(usize, Vec<Section>), (usize, String)> {
    let (mut shared_end, mut sections, mut start) = (text.len(), Vec::<Section>::new(), 0);
    for (text_of_line, line) in text.split_inclusive('\n').zip(1..) {
        let end = start + text_of_line.len();
        let rest = text_of_line.strip_prefix(MARK).map(str::trim);
        // A rule such as `--#####` is an ordinary comment.
        if let Some(rest) = rest.filter(|rest| rest.starts_with(char::is_alphabetic)) {
            let (word, label) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let Some(kind) = SECTIONS.into_iter().find(|kind| *kind == word) else {
                let hint = did_you_mean(word, SECTIONS, &format!("the sections are {}", SECTIONS.join(", ")));
                return Err((line, format!("there is no section `{word}`; {hint}")));
            };
            if matches!(kind, "starter" | "checks") && sections.iter().any(|section| section.kind == kind) {
                return Err((line, format!("this is a second `{MARK} {kind}`; an exercise has only one")));
            }
            *sections.last_mut().map_or(&mut shared_end, |last| &mut last.body.end) = start;
            sections.push(Section { kind, label: label.trim().to_owned(), line, body: end..text.len() });
        }
        start = end;
    }
    Ok((shared_end, sections))
}

impl Exercise {
    pub(super) fn parse(world: Arc<dyn World>, id: &str, origin: &str, text: &str) -> Result<Self, Error> {
        let (shared_end, sections) =
            sections(text).map_err(|(line, why)| Error::misuse(format!("{origin}:{line}: {why}")))?;
        let (id, origin, text) = (id.to_owned(), origin.to_owned(), text.to_owned());
        let mut exercise = Self { id, world, origin, text, shared_end, sections, checks: Checks::default() };
        let required = |kind| {
            let lack = || Error::misuse(format!("{} has no `{MARK} {kind}` section", exercise.origin));
            exercise.sections(kind).next().ok_or_else(lack)
        };
        required("starter")?;
        required("solution")?;
        if let Some(Section { line, .. }) = exercise.sections("forbid").find(|section| section.label.is_empty()) {
            let why = format!("name what is forbidden on this line, as in `{MARK} forbid ++ append`");
            return Err(Error::misuse(format!("{}:{line}: {why}", exercise.origin)));
        }
        exercise.checks = Checks::parse(&exercise.origin, &exercise.in_place(0, required("checks")?))?;
        Ok(exercise)
    }

    pub(super) fn sections(&self, kind: &'static str) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(move |section| section.kind == kind)
    }

    fn body(&self, kind: &'static str) -> Option<&str> {
        self.sections(kind).next().map(|section| self.text[section.body.clone()].trim_end())
    }

    /// The text up to `kept`, then the section on the lines where it stands.
    fn in_place(&self, kept: usize, section: &Section) -> String {
        let gap = "\n".repeat(self.text[kept..section.body.start].matches('\n').count());
        format!("{}{gap}{}", &self.text[..kept], &self.text[section.body.clone()])
    }

    /// The shared text with one section as its answer.
    pub(super) fn program(&self, section: &Section) -> String {
        self.in_place(self.shared_end, section)
    }

    pub(super) fn model(&self) -> String {
        self.sections("solution").next().map(|section| self.program(section)).unwrap_or_default()
    }

    /// The model, then a `spec` and the helpers that it may use. They keep their lines if the checks come last.
    pub(super) fn model_with(&self, spec: &Check) -> String {
        let helpers =
            self.checks.items.iter().filter(|check| matches!(check.form, Form::Definition) && check.line < spec.line);
        helpers.chain([spec]).fold(self.model(), |text, check| {
            let gap = check.line.saturating_sub(text.split('\n').count()).max(1);
            text + &"\n".repeat(gap) + &check.text
        })
    }

    fn opening_comment(&self) -> impl Iterator<Item = &str> {
        self.text[..self.shared_end].lines().map_while(comment_text)
    }

    /// The first line of the opening comment, or else the name.
    pub fn title(&self) -> &str {
        self.opening_comment().next().map_or(split_id(&self.id).1, str::trim)
    }

    /// The opening comment, after its title.
    pub fn task(&self) -> String {
        self.opening_comment().skip(1).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
    }

    /// The `hint` sections in order, without their comment marks.
    pub fn hints(&self) -> Vec<String> {
        self.sections("hint").map(|section| self.prose(section)).collect()
    }

    pub(super) fn prose(&self, section: &Section) -> String {
        let lines = self.text[section.body.clone()].trim_end().lines();
        lines.map(|line| comment_text(line).unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }

    /// The model's own section.
    pub fn solution(&self) -> &str {
        self.body("solution").unwrap_or_default()
    }

    /// The file that a learner starts from.
    pub fn starter(&self) -> String {
        self.answered(self.body("starter").unwrap_or_default())
    }

    /// The file of a learner who has put `answer` in the place of the starter.
    pub fn answered(&self, answer: &str) -> String {
        format!("{}{answer}\n", &self.text[..self.shared_end])
    }
}
