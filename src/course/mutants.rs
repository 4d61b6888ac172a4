//! Tests an exercise's checks on its model solution with one slip in it.

use std::ops::Range;

use super::{Exercise, Kind};
use crate::syntax::tree::{ExprKind, Operator};
use crate::syntax::{SourceFile, Sources, TokenKind, one_line, parse, tokens};
use crate::{Limits, Source};

/// Each of a group may be written for another.
const CONFUSED: [&[&str]; 6] =
    [&["<", "<=", ">", ">="], &["==", "!="], &["+", "-", "*"], &["&&", "||"], &["true", "false"], &["all", "any"]];

impl Exercise {
    /// For the author: how many mutants of the model load, and each of those that passes the checks. That one is right too,
    /// or else the checks are too weak.
    pub fn surviving_mutants(&self, limits: &Limits) -> (usize, Vec<String>) {
        let model = self.model();
        let verdicts = self.world.map(&self.slips(&model), |(at, new)| {
            let mutant = [&model[..at.start], new, &model[at.end..]].concat();
            match self.judge(Source::text(&self.origin, &mutant), limits) {
                Err(failure) if matches!(failure.kind, Kind::Broken | Kind::Undefined) => None,
                Err(_) => Some(None),
                Ok(()) => {
                    let (before, old) = (&model[..at.start], one_line(&model[at.clone()]));
                    let (line, column) = (before.split('\n').count(), before.rsplit('\n').next()?.chars().count() + 1);
                    Some(Some(format!("{}:{line}:{column}: it passes with `{new}` for `{old}`", self.origin)))
                }
            }
        });
        (verdicts.iter().flatten().count(), verdicts.into_iter().flatten().flatten().collect())
    }

    /// Each part of the model's own section, with what might be written in its place.
    fn slips(&self, model: &str) -> Vec<(Range<usize>, String)> {
        let own = Vec::from_iter(tokens(model).into_iter().filter(|(at, _)| at.start >= self.shared_end));
        let mut slips = Vec::new();
        for (position, (at, kind)) in own.iter().enumerate() {
            let word = &model[at.clone()];
            let mut others = Vec::from_iter(
                CONFUSED.iter().filter(|it| it.contains(&word)).flat_map(|it| *it).map(|it| it.to_string()),
            );
            match kind {
                TokenKind::Number => others.extend(
                    word.parse::<u32>()
                        .iter()
                        .flat_map(|&n| [n.checked_add(1), n.checked_sub(1)])
                        .flatten()
                        .map(|n| n.to_string()),
                ),
                TokenKind::Name | TokenKind::Constructor if word != "_" => {
                    let is_alike = |(other, its): &&(Range<usize>, TokenKind)| {
                        its == kind && ![word, "_"].contains(&&model[other.clone()])
                    };
                    let nearest =
                        own[..position].iter().rfind(is_alike).into_iter().chain(own[position..].iter().find(is_alike));
                    others.extend(nearest.map(|(other, _)| model[other.clone()].to_owned()));
                }
                _ => {}
            }
            others.dedup();
            slips.extend(others.into_iter().filter(|other| other != word).map(|other| (at.clone(), other)));
        }
        let source = SourceFile { name: self.origin.clone(), text: model.into(), built_in: false };
        let Ok(tree) = parse(Sources::default().add(source.clone()), &source) else { return slips };
        for expr in tree.exprs().filter(|expr| expr.span.start as usize >= self.shared_end) {
            let (parts, unit) = match &expr.kind {
                &ExprKind::Binary { operator: Operator::And, left, right, .. } => (vec![left, right], "true"),
                &ExprKind::Binary { operator: Operator::Or, left, right, .. } => (vec![left, right], "false"),
                ExprKind::Either(arms) => (arms.clone(), "false"),
                _ => continue,
            };
            slips.extend(parts.into_iter().map(|part| (tree[part].span.range(), unit.to_owned())));
        }
        slips
    }
}
