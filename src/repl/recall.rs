//! Earlier items, kept for a front end that lets the user go back to one.

use std::collections::VecDeque;

use super::runner::LastQuery;
use super::{Repl, Runner};
use crate::StopReason;
use crate::explain::{Question, Tree};

/// The latest items that can be explained, oldest first.
#[derive(Default)]
pub(super) struct Shelf {
    items: VecDeque<Shelved>,
    /// The number of the latest item.
    pub count: usize,
}

struct Shelved {
    number: usize,
    question: Question,
    /// None while it is the runner's last query.
    search: Option<LastQuery>,
}

impl Shelf {
    pub fn questions(&self) -> impl Iterator<Item = &Question> {
        self.items.iter().map(|item| &item.question)
    }

    fn find(&mut self, number: usize) -> Option<&mut Shelved> {
        self.items.iter_mut().find(|item| item.number == number)
    }
}

impl Runner {
    /// Numbers an item whose results are about to be shown.
    pub(super) fn begin_item(&mut self, question: &Question) -> usize {
        let shelf = &mut self.shelf;
        shelf.count += 1;
        shelf.items.push_back(Shelved { number: shelf.count, question: question.clone(), search: None });
        shelf.items.drain(..shelf.items.len().saturating_sub(self.frontend.most_recalled()));
        if !shelf.items.is_empty() {
            self.frontend.begin_item(&question.title(self.session.engine().program()));
        }
        shelf.count
    }

    pub(super) fn end_item(&mut self, number: usize, question: &Question, may_have_more: bool) {
        if let Some(item) = self.shelf.find(number) {
            item.question = question.clone();
            self.frontend.end_item(number, may_have_more);
        }
    }

    /// Puts the last search away. One that was stopped may be huge, and must not count against the memory limit.
    pub(super) fn shelve_last(&mut self) {
        let Some(mut last) = self.last.take() else { return };
        last.answers
            .take_if(|answers| matches!(answers.stop_reason(), Some(StopReason::Limit(_) | StopReason::Interrupted)));
        if let Some(item) = self.shelf.find(last.number) {
            item.search = Some(last);
        }
    }
}

impl Repl {
    /// Makes an [earlier item](super::Frontend::end_item) the last query, which `:more`, `:why`, `:trace` and
    /// [`tree`](Self::tree) are about. False if it is too old.
    pub fn recall(&mut self, number: usize) -> bool {
        let runner = &mut self.runner;
        let Some(question) = runner.shelf.find(number).map(|item| item.question.clone()) else { return false };
        runner.question = Some(question);
        if runner.last.as_ref().is_none_or(|last| last.number != number) {
            runner.shelve_last();
            runner.last = runner.shelf.find(number).and_then(|item| item.search.take());
        }
        true
    }

    /// The search tree of the last query, as the viewer in the page of `--tree` takes it.
    pub fn tree(&self) -> Option<serde_json::Value> {
        Some(Tree::for_file(&self.session().engine(), self.runner.question.as_ref()?).to_json())
    }
}
