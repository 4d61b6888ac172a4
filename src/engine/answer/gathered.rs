//! The answers of an inner `grab`, as they come.

use super::{Answer, Seen};
use crate::core::{CtorId, Ctors};
use crate::engine::Engine;
use crate::engine::value::Value;

#[derive(Default)]
pub struct Gathered {
    /// Their items, until one holds an unknown. Then they are all in `answers`.
    known: Vec<Value>,
    answers: Vec<Answer>,
    tuple: Option<CtorId>,
    /// For a `grab distinct`.
    seen: Option<Seen>,
}

impl Gathered {
    pub fn new(is_distinct: bool) -> Self {
        Self { seen: is_distinct.then(Seen::default), ..Self::default() }
    }

    pub fn count(&self) -> u64 {
        (self.known.len() + self.answers.len()) as u64
    }

    pub fn add(&mut self, engine: &Engine, mut answer: Answer) {
        if self.seen.as_mut().is_some_and(|seen| !seen.insert(engine, &answer)) {
            return;
        }
        let values = &mut answer.values;
        let item = match values.len() {
            0 | 1 => values.pop().unwrap_or(Value::TRUE),
            width => {
                let tuple = *self
                    .tuple
                    .get_or_insert_with(|| engine.program().ctors.find("", width).expect("lowering has made it"));
                Value::data(tuple, width, |index| values[index].take())
            }
        };
        if answer.is_ground() && self.answers.is_empty() {
            return self.known.push(item);
        }
        self.answers.extend(self.known.drain(..).map(|known| Answer { values: vec![known], ..Answer::default() }));
        self.answers.push(Answer { values: vec![item], ..answer });
    }

    pub fn sort(&mut self, ctors: &Ctors) {
        Value::sort(&mut self.known, ctors);
        Answer::sort(&mut self.answers, ctors);
    }

    /// The list, or else the answers if some hold unknowns.
    pub(in crate::engine) fn finish(self) -> Result<Value, Vec<Answer>> {
        if self.answers.is_empty() { Ok(Value::list(self.known.into_iter())) } else { Err(self.answers) }
    }
}
