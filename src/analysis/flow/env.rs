//! Environments: chains of bindings in one arena. What a test teaches about a local is a new binding that hides the old.

use super::value::Value;
use crate::core::LocalId;

/// The number of bindings in the arena when the last one of this chain was made. Zero is the empty chain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Env(usize);

#[derive(Default)]
pub struct Envs(Vec<(LocalId, Value, Env)>);

impl Envs {
    pub fn bind(&mut self, env: Env, local: LocalId, value: Value) -> Env {
        self.0.push((local, value, env));
        Env(self.0.len())
    }

    /// The bindings made since `base`, the latest first.
    fn since(&self, mut env: Env, base: Env) -> impl Iterator<Item = (LocalId, &Value)> {
        std::iter::from_fn(move || {
            let (local, value, outer) = &self.0[(env > base).then(|| env.0 - 1)?];
            env = *outer;
            Some((*local, value))
        })
    }

    pub fn get(&self, env: Env, local: LocalId) -> Value {
        let found = self.since(env, Env::default()).find(|binding| binding.0 == local);
        found.map_or_else(Value::any, |binding| binding.1.clone())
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
        Env(self.0.len())
    }

    pub fn release(&mut self, mark: Env) {
        self.0.truncate(mark.0);
    }
}
