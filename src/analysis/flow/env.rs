//! Environments: chains of bindings in one arena. What a test teaches about a local is a new binding that hides the old.

use std::cell::Cell;

use super::value::Value;
use crate::core::LocalId;

/// The number of bindings in the arena when the last one of this chain was made. Zero is the empty chain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Env(usize);

#[derive(Default)]
pub struct Envs {
    bindings: Vec<(LocalId, Value, Env)>,
    /// How many bindings `get` has looked at since `take_effort`.
    passed: Cell<usize>,
}

const BINDINGS_PER_EFFORT: usize = 64;

impl Envs {
    pub fn bind(&mut self, env: Env, local: LocalId, value: Value) -> Env {
        self.bindings.push((local, value, env));
        self.mark()
    }

    /// The bindings made since `base`, the latest first.
    fn since(&self, mut env: Env, base: Env) -> impl Iterator<Item = (LocalId, &Value)> {
        std::iter::from_fn(move || {
            let (local, value, outer) = &self.bindings[(env > base).then(|| env.0 - 1)?];
            env = *outer;
            Some((*local, value))
        })
    }

    pub fn get(&self, env: Env, local: LocalId) -> Value {
        let mut chain = self.since(env, Env::default()).inspect(|_| self.passed.update(|passed| passed + 1));
        chain.find(|binding| binding.0 == local).map_or_else(Value::any, |binding| binding.1.clone())
    }

    /// What the last lookups cost. Only those in a long chain cost anything.
    pub fn take_effort(&self) -> usize {
        self.passed.take() / BINDINGS_PER_EFFORT
    }

    /// What holds in either of two environments that both extend `base`.
    pub fn join(&mut self, base: Env, a: Env, b: Env) -> Env {
        /// Keeps a long chain of tests from costing the square of its length. To forget a test is always sound.
        const REMEMBERED: usize = 32;
        let mut joined: Vec<(LocalId, Value)> = Vec::new();
        for (local, left) in self.since(a, base).take(REMEMBERED) {
            let right = self.since(b, base).take(REMEMBERED).find(|binding| binding.0 == local);
            if let Some((_, right)) = right.filter(|_| joined.iter().all(|binding| binding.0 != local)) {
                joined.push((local, Value::union([left, right])));
            }
        }
        joined.into_iter().fold(base, |env, (local, value)| self.bind(env, local, value))
    }

    pub fn mark(&self) -> Env {
        Env(self.bindings.len())
    }

    pub fn release(&mut self, mark: Env) {
        self.bindings.truncate(mark.0);
    }
}
