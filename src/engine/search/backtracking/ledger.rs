//! Lets two searches of one query both give answers, with none given more often than either alone would give it.

use hashbrown::HashTable;

use crate::engine::Engine;
use crate::engine::answer::Answer;
use crate::engine::value::{Digests, Value};
use crate::work::Work;

/// An answer that one of the two has found more often than the other.
struct Lead {
    hash: u64,
    identity: Value,
    /// How much more often the backtracker has.
    times: i64,
}

#[derive(Default)]
pub struct Ledger {
    leads: HashTable<Lead>,
    digests: Digests,
    /// How many answers the main search has yet to find again.
    pub owed: u64,
}

impl Ledger {
    /// Notes an answer of the backtracker's. False if the main search has given it.
    pub fn credit(&mut self, engine: &Engine, answer: &Answer) -> bool {
        let is_new = self.enter(engine, answer, |times| times + 1) >= 0;
        self.owed += u64::from(is_new);
        is_new
    }

    /// Notes an answer of the main search. False if the backtracker has given it. A new one is kept if that `may_follow`.
    pub fn debit(&mut self, engine: &Engine, answer: &Answer, may_follow: bool) -> bool {
        let is_new = self.enter(engine, answer, |times| times - i64::from(may_follow || times > 0)) <= 0;
        self.owed -= u64::from(!is_new);
        is_new
    }

    /// Changes an answer's lead, and returns what that was.
    fn enter(&mut self, engine: &Engine, answer: &Answer, change: impl FnOnce(i64) -> i64) -> i64 {
        let identity = answer.identity(&engine.program().ctors);
        let hash = self.digests.hash_once(&identity);
        Work::Recording(4).charge();
        let is_same = |lead: &Lead| lead.hash == hash && lead.identity.is_same_value(&identity);
        let mut entry = self.leads.entry(hash, is_same, |lead| lead.hash).or_insert_with(|| Lead {
            hash,
            identity: identity.clone(),
            times: 0,
        });
        let before = entry.get().times;
        entry.get_mut().times = change(before);
        if entry.get().times == 0 {
            entry.remove();
        }
        before
    }
}
