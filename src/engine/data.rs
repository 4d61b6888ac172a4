//! Gives a constant the value of a data file. It is built in place: a `Term` of it would be several times its size.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::value::{Value, View};
use super::{Engine, Limits, Stats, StopReason};
use crate::core::ConstantId;
use crate::data::{Data, Node};

const NODES_BETWEEN_CHECKS: usize = 4096;

/// Where no string repeats, to remember them all would only cost memory.
const MOST_SHARED_STRINGS: usize = 200_000;

impl Engine {
    /// The work is no search, and ends by itself. So of `limits`, only those on memory and Ctrl-C stop it.
    pub fn import_data(&self, constant: ConstantId, data: &Data, limits: &Limits) -> Result<(), StopReason> {
        let limits = Limits { max_memory: limits.max_memory, interrupt: limits.interrupt.clone(), ..Limits::default() };
        self.meter.begin(&limits, &Stats::default());
        let (mut made, mut strings) = (0_usize, FxHashMap::default());
        let make = |node: Node<'_, Value>| {
            let value = match node {
                Node::Text(text) => shared(&mut strings, text),
                Node::Int(n) => Value::int(n),
                Node::BigInt(n) => Value::big(n),
                Node::Bool(truth) => Value::bool(truth),
                Node::List(items) => Value::list(items.into_iter()),
                Node::Construct(name, fields) => {
                    let ctor = self.program.ctors.find(name, fields.len()).expect("lowering has added it");
                    Value::data(ctor, fields.len(), |index| fields[index].take())
                }
            };
            made += 1;
            (!made.is_multiple_of(NODES_BETWEEN_CHECKS) || !self.meter.must_stop_after(0)).then_some(value)
        };
        let value = data.build(make).ok_or_else(|| self.meter.reason())?;
        self.constants.borrow_mut().insert(constant, value);
        Ok(())
    }
}

/// Keys and names repeat in most data, so equal strings share a cell. `earlier` has them by their hashes.
fn shared(earlier: &mut FxHashMap<u64, Value>, text: &str) -> Value {
    let hash = FxBuildHasher.hash_one(text);
    if let Some(same) = earlier.get(&hash).filter(|value| matches!(value.view(), View::Text(other) if other == text)) {
        return same.clone();
    }
    let value = Value::text(text);
    if value.is_cell() && earlier.len() < MOST_SHARED_STRINGS {
        earlier.insert(hash, value.clone());
    }
    value
}
