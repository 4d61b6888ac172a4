//! Abstract values as text: source, with `Int`, ranges, type names, `a | b`, `[a, ...]` and `_` for the open parts.
//!
//! Invariant: the text covers every value that the abstract one does. What is too large to write out becomes `_`.

use std::collections::BTreeMap;

use super::Flow;
use super::store::{CellId, Kind};
use super::value::Value;
use crate::core::{CtorId, Program};
use crate::engine::{Term, quoted};

const MOST_DEPTH: usize = 6;
/// The most constructors that one alternative is written with.
const MOST_PARTS: usize = 100;
/// More cells of one constructor than this are written as one.
const DISTINCT_CELLS: usize = 6;

/// A set of values, as a term for the printer. A part that is no value is a constructor with its text for a name.
#[derive(Clone)]
pub struct Sketch {
    term: Term,
    /// Whether it is `a | b`, which binds more loosely than `::`.
    is_choice: bool,
}

impl From<String> for Sketch {
    fn from(text: String) -> Self {
        Self { term: Term::constructor(&text, []), is_choice: false }
    }
}

impl Sketch {
    pub fn of_ctor(program: &Program, ctor: CtorId, fields: &[Self]) -> Self {
        let part = |field: &Self| match field.is_choice && ctor == CtorId::CONS {
            true => Self::from(format!("({})", field.term)).term,
            false => field.term.clone(),
        };
        Self { term: Term::of_ctor(ctor, &program.ctors[ctor], fields.iter().map(part).collect()), is_choice: false }
    }

    pub fn text(&self) -> String {
        self.term.to_string()
    }
}

struct Writer<'f> {
    flow: &'f Flow<'f>,
    /// The cells that are being written, outermost first.
    open: Vec<CellId>,
    parts_left: usize,
}

impl Flow<'_> {
    /// The alternatives of a value: integers in order, then the rest.
    pub(super) fn describe(&self, value: &Value) -> Vec<String> {
        Writer { flow: self, open: Vec::new(), parts_left: MOST_PARTS }
            .alternatives(value, 0)
            .iter()
            .map(Sketch::text)
            .collect()
    }

    /// One alternative, with little detail.
    pub(super) fn sample(&self, value: &Value) -> Sketch {
        let mut writer = Writer { flow: self, open: Vec::new(), parts_left: MOST_PARTS / 10 };
        writer.alternatives(value, MOST_DEPTH - 2).into_iter().next().unwrap_or_else(|| "_".to_owned().into())
    }
}

impl Writer<'_> {
    fn alternatives(&mut self, value: &Value, depth: usize) -> Vec<Sketch> {
        let store = &self.flow.store;
        if value.any {
            return vec!["_".to_owned().into()];
        }
        let (mut texts, mut rest) = (Vec::new(), value.clone());
        for (ty, all) in &store.declared {
            let covered = all.cells.iter().all(|cell| value.cells.contains(cell));
            if covered && all.cells.iter().any(|&cell| !store.is_atom(cell) && rest.cells.contains(&cell)) {
                texts.push(store.types.outline(*ty).into());
                rest = rest.keeping(|cell| !all.cells.contains(&cell));
            }
        }
        let mut by_ctor: BTreeMap<CtorId, Vec<CellId>> = BTreeMap::new();
        for &cell in &rest.cells {
            match store.kind(cell) {
                Kind::Data(ctor) => by_ctor.entry(*ctor).or_default().push(cell),
                Kind::Closure(..) => texts.push("<fun>".to_owned().into()),
                Kind::Str(Some(text)) if !value.can_be(CellId::ANY_STRING) => texts.push(quoted(text).into()),
                Kind::Str(_) => texts.push("String".to_owned().into()),
            }
        }
        for (ctor, cells) in by_ctor {
            for group in cells.chunks(if depth > 0 || cells.len() > DISTINCT_CELLS { cells.len() } else { 1 }) {
                if depth == 0 {
                    self.parts_left = MOST_PARTS;
                }
                texts.push(self.data(ctor, group, depth));
            }
        }
        texts.sort_by_cached_key(Sketch::text);
        texts.dedup_by(|a, b| a.term == b.term);
        value.all_ints().describe().into_iter().map(Sketch::from).chain(texts).collect()
    }

    fn text(&mut self, value: &Value, depth: usize) -> Sketch {
        let recurs = value.cells.iter().any(|cell| self.open.contains(cell));
        let open_ended = value.cells.iter().any(|&cell| !self.flow.store.peek(cell).is_empty());
        if recurs || open_ended && (depth > MOST_DEPTH || self.parts_left == 0) {
            return "_".to_owned().into();
        }
        match &self.alternatives(value, depth)[..] {
            [only] => only.clone(),
            several => {
                Sketch { is_choice: true, ..Vec::from_iter(several.iter().map(Sketch::text)).join(" | ").into() }
            }
        }
    }

    fn fields(&self, cells: &[CellId]) -> Vec<Value> {
        let mut joined = self.flow.store.peek(cells[0]);
        for &cell in &cells[1..] {
            joined.iter_mut().zip(self.flow.store.peek(cell)).for_each(|(field, more)| field.join(&more));
        }
        joined
    }

    fn data(&mut self, ctor: CtorId, cells: &[CellId], depth: usize) -> Sketch {
        self.parts_left = self.parts_left.saturating_sub(1);
        let (fields, outer) = (self.fields(cells), self.open.len());
        if !fields.is_empty() {
            self.open.extend(cells);
        }
        let text = (ctor == CtorId::CONS).then(|| self.list(cells, depth)).flatten().unwrap_or_else(|| {
            let fields: Vec<Sketch> = fields.iter().map(|field| self.text(field, depth + 1)).collect();
            Sketch::of_ctor(self.flow.program, ctor, &fields)
        });
        self.open.truncate(outer);
        text
    }

    /// `[a, b]` for a list of one length, else `[a | b, ...]`. None if a tail can be something other than a list.
    fn list(&mut self, cells: &[CellId], depth: usize) -> Option<Sketch> {
        let store = &self.flow.store;
        let (mut items, mut seen, mut next, mut exact) = (Vec::new(), cells.to_vec(), cells.to_vec(), true);
        while !next.is_empty() {
            let [item, tail] = <[Value; 2]>::try_from(self.fields(&next)).ok()?;
            let more = tail.keeping(|cell| cell != CellId::NIL);
            if more.has_ints() || more.cells.iter().any(|&cell| *store.kind(cell) != Kind::Data(CtorId::CONS)) {
                return None;
            }
            next = more.keeping(|cell| !seen.contains(&cell)).cells.to_vec();
            exact &= more.is_empty() || next.len() == tail.cells.len();
            seen.extend(&next);
            items.push(item);
        }
        let items = match exact {
            true => items.iter().map(|item| self.text(item, depth + 1).term).collect(),
            false => vec![self.text(&Value::union(&items), depth + 1).term, Term::constructor("...", [])],
        };
        Some(Sketch { term: Term::list(items), is_choice: false })
    }
}
