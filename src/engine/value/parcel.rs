//! Values on their way to another thread.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::{Value, View};
use crate::core::{CtorId, FunctionId};

/// Each part comes after its own parts, which it names by position, so sharing is kept. The value is the last.
#[derive(Clone)]
pub struct Parcel(Vec<Part>);

#[derive(Clone)]
enum Part {
    Word(u64),
    Big(BigInt),
    Text(String),
    Data(CtorId, Vec<usize>),
    Function(FunctionId, Vec<usize>),
}

impl Parcel {
    pub fn of(value: &Value) -> Self {
        let (mut parts, mut positions) = (Vec::new(), FxHashMap::default());
        let mut pending = vec![value];
        while let Some(&value) = pending.last() {
            let waiting = pending.len();
            pending.extend(value.parts().iter().filter(|part| !positions.contains_key(&part.identity())));
            if pending.len() > waiting {
                continue;
            }
            pending.pop();
            let fields = value.parts().iter().map(|part| positions[&part.identity()]).collect();
            positions.entry(value.identity()).or_insert_with(|| {
                parts.push(match value.view() {
                    View::Big(n) => Part::Big(n.clone()),
                    View::Text(text) => Part::Text(text.to_owned()),
                    View::Data(ctor, _) => Part::Data(ctor, fields),
                    View::Function(function, _) => Part::Function(function, fields),
                    View::Small(_) | View::Unknown(_) | View::Wildcard => Part::Word(value.bits),
                });
                parts.len() - 1
            });
        }
        Self(parts)
    }

    pub fn open(&self) -> Value {
        let mut values: Vec<Value> = Vec::new();
        for part in &self.0 {
            values.push(match part {
                Part::Word(bits) => Value::immediate(*bits),
                Part::Big(n) => Value::big(n.clone()),
                Part::Text(text) => Value::text(text),
                Part::Data(ctor, fields) => Value::data(*ctor, fields.len(), |index| values[fields[index]].clone()),
                Part::Function(function, held) => {
                    Value::closure(*function, held.len(), |index| values[held[index]].clone())
                }
            });
        }
        values.pop().expect("a parcel holds a value")
    }
}
