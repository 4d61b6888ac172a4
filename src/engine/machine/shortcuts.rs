//! Functions of the libraries, worked out at once where their arguments are known.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::Machine;
use super::maps::{self, Maps};
use super::text::LONGEST_TEXT;
use crate::core::{CtorId, Ctors};
use crate::engine::Engine;
use crate::engine::code::{Mode, Shortcut};
use crate::engine::state::Step;
use crate::engine::value::{Value, ValueSet};
use crate::solver::Relation;
use crate::work::{Work, reading, unscheduled};

/// Longer text is no integer that `to_int` reads at once, since that takes quadratic time.
const MOST_DIGITS: usize = 100_000;

/// A longer list is made by the code of `length`, which can pause.
const MOST_NEW_CELLS: i64 = 1 << 16;

/// `nth` may look up a position from this one on, and walks to any other.
pub(in crate::engine) const FAR: i64 = 48;

/// A sort checks the limits after a run of this many items.
const RUN: usize = 4096;

impl Machine {
    /// The function's result. None if its own code is to give that. Its arguments are the slots from `base` on.
    #[inline(never)]
    pub(super) fn shortcut(
        &mut self,
        engine: &Engine,
        shortcut: Shortcut,
        mode: Mode,
        base: usize,
    ) -> Step<Option<Value>> {
        let [first, second] = [0, 1].map(|index| self.state.resolved(&self.stack[base + index]));
        let ctors = &engine.program().ctors;
        Ok(match shortcut {
            Shortcut::Length if first.is_ground() => {
                let (length, end) = first.tails().enumerate().last().unwrap_or((0, &first));
                // The function's code raises the error of what is no list.
                self.stack[base] = end.clone();
                end.is(&Value::NIL).then(|| Value::int(length as i64))
            }
            Shortcut::Length if mode == Mode::Term => return self.give_length(&first, &second),
            Shortcut::Length => None,
            Shortcut::Member => return self.member(engine, [first, second], mode),
            Shortcut::Lookup => {
                self.pairs_for(engine, &first, &second).into_iter().for_each(|pairs| self.stack[base + 1] = pairs);
                None
            }
            Shortcut::Get => {
                // The function's code goes on from the node that decides.
                self.stack[base + 1] = maps::node_for(&first, &second, ctors).clone();
                None
            }
            Shortcut::Put => {
                Maps::new(ctors).and_then(|maps| maps.put(&first, second, self.state.resolve(&self.stack[base + 2])))
            }
            Shortcut::Items => Maps::new(ctors).and_then(|maps| maps.items(&first)),
            Shortcut::TreeOf => Maps::new(ctors).and_then(|maps| maps.tree_of(&first)),
            Shortcut::Groups => {
                let groups = Maps::new(ctors).and_then(|maps| maps.groups(&first));
                return self.sorted(groups, ctors, |group| &group.parts()[0]);
            }
            Shortcut::Nth if first.var().is_some() => return self.item_at_unknown(engine, &first, &second),
            Shortcut::Nth => {
                let Some(position @ 0..) = first.small() else { return Ok(None) };
                let listed = (position >= FAR && second.is_ground())
                    .then(|| engine.facts.borrow_mut().nth(&second, position as usize));
                if let Some(item @ Some(_)) = listed {
                    return Ok(item);
                }
                let cells = std::iter::successors(Some(&second), |cell| {
                    Some(self.state.resolve(&cell.fields_of(CtorId::CONS)?[1]))
                });
                let cells = reading(cells).zip(0..=position);
                let (rest, passed) =
                    unscheduled(|| cells.last()).map_or((second.clone(), 0), |(rest, passed)| (rest.clone(), passed));
                let item = rest.fields_of(CtorId::CONS).map(|cell| self.state.resolved(&cell[0]));
                // The function's code goes on from where the list ends, or is unknown.
                (self.stack[base], self.stack[base + 1]) = (Value::int(position - passed), rest);
                item
            }
            Shortcut::Distinct
                if mode.truth() == Some(true)
                    && let Some(items) = self.integers_in(&first) =>
            {
                return self.keep_apart(&items).map(|()| Some(Value::TRUE));
            }
            Shortcut::Distinct => self.known_items(&first).map(|items| {
                let mut seen = ValueSet::default();
                Value::bool(items.iter().all(|item| seen.insert(item)))
            }),
            Shortcut::Unseen => self.known_items(&second).and_then(|mut items| {
                let mut seen = ValueSet::default();
                self.known_items(&first)?.iter().for_each(|item| _ = seen.insert(item));
                items.retain(|item| seen.insert(item));
                Some(Value::list(items.into_iter()))
            }),
            Shortcut::Sorted => return self.sorted(self.known_items(&first), ctors, |item| item),
            Shortcut::SortedByKey => {
                // Only the keys need be known.
                let has_known_key =
                    |pair: &Value| pair.parts().first().is_some_and(|key| key.is_ground() && !key.holds_function());
                let pairs = first.is_list().then(|| first.items().cloned().collect::<Vec<_>>());
                return self
                    .sorted(pairs.filter(|pairs| pairs.iter().all(has_known_key)), ctors, |pair| &pair.parts()[0]);
            }
            Shortcut::ToInt => first.as_text().and_then(integer).map(Value::big),
            Shortcut::Words => return first.as_text().map(|text| self.strings(text.split_whitespace())).transpose(),
            Shortcut::Split => {
                let texts = first.as_text().filter(|separator| !separator.is_empty()).zip(second.as_text());
                return texts.map(|(separator, text)| self.strings(text.split(separator))).transpose();
            }
            Shortcut::JoinWith => first.as_text().zip(self.known_items(&second)).and_then(|(separator, items)| {
                let parts: Vec<&str> = items.iter().map(Value::as_text).collect::<Option<_>>()?;
                let length: usize = parts.iter().map(|part| part.len() + separator.len()).sum();
                (length <= LONGEST_TEXT).then(|| Value::string(parts.join(separator)))
            }),
        })
    }

    /// `shortcut`, on known arguments and outside any step.
    pub fn shortcut_on(&mut self, engine: &Engine, shortcut: Shortcut, args: &mut [Value; 2]) -> Step<Option<Value>> {
        self.state.spend(0)?;
        self.make_room(args.len());
        self.stack[..2].swap_with_slice(args);
        let result = self.shortcut(engine, shortcut, Mode::Value, 0);
        self.stack[..2].swap_with_slice(args);
        result
    }

    /// Makes the cells that a list of a known length lacks. The goals after it then need not wait for them one by one.
    fn give_length(&mut self, list: &Value, length: &Value) -> Step<Option<Value>> {
        let cells =
            std::iter::successors(Some(list), |cell| Some(self.state.resolve(&cell.fields_of(CtorId::CONS)?[1])));
        let (known, end) = reading(cells).enumerate().last().map_or((0, list.clone()), |(at, end)| (at, end.clone()));
        let lacking = length.small().map(|length| length - known as i64).filter(|n| (0..=MOST_NEW_CELLS).contains(n));
        let Some(lacking) = lacking.filter(|_| end.var().is_some()) else { return Ok(None) };
        self.state.spend(lacking as u64)?;
        let items: Vec<Value> = (0..lacking).map(|_| self.state.store.fresh()).collect();
        self.state.unify(&end, &Value::list(items.into_iter())).map(|()| Some(length.clone()))
    }

    /// None unless it is a list of integers, of which some are unknown.
    fn integers_in(&self, list: &Value) -> Option<Vec<Value>> {
        let (mut items, mut rest) = (Vec::new(), Some(list).filter(|list| !list.is_ground())?);
        while let Some([item, more]) = rest.fields_of(CtorId::CONS).filter(|cell| self.state.is_integer(&cell[0])) {
            items.push(self.state.resolved(item));
            rest = self.state.resolve(more);
        }
        Work::Copying(items.len()).charge();
        (rest.is(&Value::NIL) && items.iter().any(|item| item.var().is_some())).then_some(items)
    }

    fn keep_apart(&mut self, integers: &[Value]) -> Step {
        for (at, first) in integers.iter().enumerate() {
            self.state.spend((integers.len() - at) as u64)?;
            for second in &integers[at + 1..] {
                match [first, second].map(|value| self.state.resolve(value).var()) {
                    [Some(a), Some(b)] if a != b => self.state.relate(Relation::NotEqual, first, second)?,
                    _ => self.state.differ(first, second)?,
                }
            }
        }
        Ok(())
    }

    /// None unless it is a list that holds no unknown and no function.
    fn known_items(&self, list: &Value) -> Option<Vec<Value>> {
        self.state.first_unknown(std::slice::from_ref(list)).is_none().then_some(())?;
        let list = self.state.export(list, Value::unknown);
        let items: Vec<Value> = (!list.holds_function() && list.is_list()).then(|| list.items().cloned().collect())?;
        Work::Copying(2 * items.len()).charge();
        Some(items)
    }

    fn strings<'t>(&self, pieces: impl Iterator<Item = &'t str>) -> Step<Value> {
        let string = |piece: &str| {
            Work::Bytes(4 * piece.len()).charge();
            self.state.spend(1).map(|()| Value::text(piece))
        };
        Ok(Value::list(pieces.map(string).collect::<Step<Vec<_>>>()?.into_iter()))
    }

    /// A stable sort. None if some keys have no order, which the function's code is to tell of.
    fn sorted(&self, items: Option<Vec<Value>>, ctors: &Ctors, key: fn(&Value) -> &Value) -> Step<Option<Value>> {
        let Some(items) = items else { return Ok(None) };
        // To look into the cells at each comparison would take most of the time.
        let first = items.first().and_then(|first| key(first).rank()).map(|(is_text, _)| is_text);
        let rank = |item: &Value| key(item).rank().filter(|rank| Some(rank.0) == first).map(|rank| rank.1);
        let are_ranked = items.iter().all(|item| rank(item).is_some());
        let mut items =
            Vec::from_iter(items.into_iter().map(|item| (rank(&item).filter(|_| are_ranked).unwrap_or(1), item)));
        let (mut have_order, mut run) = (true, RUN);
        // The library's sort merges the runs that it finds in order, so this costs no more than one call would.
        while have_order && run / 4 < items.len().max(RUN / 2) {
            for part in items.chunks_mut(run) {
                self.state.spend(
                    Work::Copying(part.len() * if run == RUN { part.len().ilog2() as usize + 1 } else { 3 }).fuel(),
                )?;
                part.sort_by(|(first, a), (second, b)| match first.cmp(second) {
                    Ordering::Equal if first % 2 == 1 => key(a).order(key(b), ctors).unwrap_or_else(|ordering| {
                        have_order = false;
                        ordering
                    }),
                    ordering => ordering,
                });
            }
            run *= 4;
        }
        Ok(have_order.then(|| Value::list(items.into_iter().map(|(_, item)| item))))
    }
}

fn integer(text: &str) -> Option<BigInt> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    (digits.len() <= MOST_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(())?;
    Work::Multiplying(4 * text.len() as u64, 4 * text.len() as u64).charge();
    text.parse().ok()
}
