//! Puts an answer's `!=` and `absent` constraints in their simplest form, and leaves out those that others imply.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Constraint;
use super::numbering::Numbering;
use crate::core::TypeId;
use crate::engine::state::{Comparison, GoalId, State, Step, Stop, Task, Visit};
use crate::engine::value::{Value, Var};

/// Disequalities on the same unknowns wake each other as they are tried, so past this many they are hashed if they can be.
const FEW: usize = 32;

/// An `absent` is compared with no more than this many other constraints, so that thousands still print quickly.
const MOST_COMPARED: usize = 256;

/// `goals` are the `Differ` and `KeepOut` constraints, sorted.
pub(super) fn add_simplified(
    state: &mut State,
    goals: &[GoalId],
    numbering: &mut Numbering,
    constraints: &mut Vec<Constraint>,
) -> Step {
    if goals.len() > FEW
        && let Some(rows) = rows_of_atoms(state, goals, numbering)
    {
        constraints.extend(rows.into_iter().map(Constraint::Differ));
        return Ok(());
    }
    let mut dropped = FxHashSet::default();
    let has_absence = goals.iter().any(|&goal| state.agenda[goal].task == Task::KeepOut);
    let has_wildcards = goals.iter().any(|&goal| state.agenda.args(goal).iter().any(Value::holds_wildcard));
    for &goal in goals {
        state.spend(1)?;
        let [a, b] = [0, 1].map(|index| state.resolved(&state.agenda.args(goal)[index]));
        let constraint = match (state.agenda[goal].task, a.var().zip(b.var())) {
            (Task::KeepOut, _) if is_absent_anyway(state, goal, goals, &dropped) => None,
            (Task::KeepOut, _) => {
                b.var().map(|root| Constraint::Absent(numbering.export(state, &a), numbering.number(root)))
            }
            (_, Some((a, b)))
                if !has_absence && [a, b].iter().any(|&root| state.store.facts(root).ty == TypeId::ANY) =>
            {
                let (a, b) = (numbering.number(a), numbering.number(b));
                Some(Constraint::Differ(vec![(a.min(b), Value::unknown(a.max(b)))]))
            }
            // Only its twin implies that a plain unknown is not some known value, and twins print once.
            _ if !has_absence
                && !has_wildcards
                && let Some((root, value)) = plain_difference(state, &a, &b) =>
            {
                Some(Constraint::Differ(vec![(numbering.number(root), value.clone())]))
            }
            _ => {
                let is_kept = |other| other != goal && goals.binary_search(&other).is_ok() && !dropped.contains(&other);
                simplest_difference(state, goal, numbering, is_kept)?.map(Constraint::Differ)
            }
        };
        dropped.extend(constraint.is_none().then_some(goal));
        constraints.extend(constraint);
    }
    Ok(())
}

/// The simplified goals, if each rules out one row of atoms for one of a few sets of unknowns.
fn rows_of_atoms(state: &State, goals: &[GoalId], numbering: &Numbering) -> Option<Vec<Vec<(Var, Value)>>> {
    let (mut rows, mut sets) = (Vec::new(), FxHashSet::<Vec<Var>>::default());
    for &goal in goals {
        let (Task::Differ, [a, b]) = (state.agenda[goal].task, state.agenda.args(goal)) else { return None };
        let Comparison::Unsure(doubts) = state.compare(a, b, usize::MAX) else { continue };
        let is_plain = |(root, atom): &(Var, Value)| atom.is_plain_atom() && state.store.facts(*root).int.is_none();
        let pairs = doubts.into_iter().map(|pair| Some((numbering.get(pair.0).filter(|_| is_plain(&pair))?, pair.1)));
        let mut row: Vec<_> = pairs.collect::<Option<_>>()?;
        row.sort_unstable_by_key(|(number, _)| *number);
        sets.insert(row.iter().map(|(number, _)| *number).collect());
        if sets.len() > FEW || row.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return None;
        }
        rows.push(row);
    }
    let key = |row: &[(Var, Value)], set: Option<&[Var]>| -> Vec<(Var, u64)> {
        let within = row.iter().filter(|(number, _)| set.is_none_or(|set| set.contains(number)));
        within.map(|(number, atom)| (*number, atom.identity())).collect()
    };
    let ruled_out: FxHashSet<_> = rows.iter().map(|row| key(row, None)).collect();
    rows.retain(|row| !sets.iter().any(|set| set.len() < row.len() && ruled_out.contains(&key(row, Some(set)))));
    Some(rows)
}

/// Whether a part of what a `KeepOut` keeps out is kept out already, or is the very unknown that it is kept from.
fn is_absent_anyway(state: &State, goal: GoalId, goals: &[GoalId], dropped: &FxHashSet<GoalId>) -> bool {
    let [absent, whole] = [0, 1].map(|index| state.resolve(&state.agenda.args(goal)[index]));
    let Some(root) = whole.var() else { return false };
    let is_alike = |&other: &GoalId| {
        state.agenda[other].task == Task::KeepOut && state.resolve(&state.agenda.args(other)[1]).is(whole)
    };
    let kept = goals.iter().copied().filter(|other| *other != goal && !dropped.contains(other));
    let others: Vec<&Value> =
        kept.take(MOST_COMPARED).filter(is_alike).map(|other| &state.agenda.args(other)[0]).collect();
    let is_kept_out = |part: &Value| {
        (part.is(whole) && !absent.is(whole))
            || state.store.atoms.has(state.store.facts(root).absent, part)
            || others.iter().any(|other| matches!(state.compare(other, part, 1), Comparison::Equal))
    };
    let visit = |part: &Value| match part {
        _ if part.is_function() => Visit::Skip,
        _ if is_kept_out(part) => Visit::Stop,
        _ => Visit::Enter,
    };
    state.walk(std::slice::from_ref(absent), visit).is_some()
}

fn plain_difference<'a>(state: &State, a: &'a Value, b: &'a Value) -> Option<(Var, &'a Value)> {
    let (root, value) = a.var().map(|root| (root, b)).or(b.var().map(|root| (root, a)))?;
    (value.is_ground() && !state.store.has_facts(root)).then_some((root, value))
}

/// What a disequality comes to, found by making its sides equal for a moment. None if the others that are kept forbid that anyway.
fn simplest_difference(
    state: &mut State,
    goal: GoalId,
    numbering: &mut Numbering,
    is_kept: impl Fn(GoalId) -> bool,
) -> Step<Option<Vec<(Var, Value)>>> {
    let [a, b] = [0, 1].map(|index| state.agenda.args(goal)[index].clone());
    let Comparison::Unsure(doubts) = state.compare(&a, &b, usize::MAX) else { return Ok(None) };
    let as_written: Vec<_> =
        doubts.iter().map(|(root, other)| (numbering.number(*root), numbering.export(state, other))).collect();
    let mut mentioned: Vec<_> =
        state.unknowns_in_doubt(goal).into_iter().map(|root| (numbering.number(root), Value::unknown(root))).collect();
    mentioned.sort_unstable_by_key(|(number, _)| *number);
    let (mark, cause) = (state.mark(), std::mem::take(&mut state.cause));
    let assumed = state.unify(&a, &b).and_then(|()| {
        while let Some(other) = state.agenda.next_woken() {
            if is_kept(other) && state.agenda.is_live(other) {
                state.spend(1)?;
                state.recheck(other)?;
            }
        }
        Ok(())
    });
    let pairs = assumed.map(|()| assumed_bindings(state, &mentioned).unwrap_or(as_written));
    state.rollback(mark);
    state.cause = cause;
    match pairs {
        Err(Stop::Fail | Stop::Fault) => Ok(None),
        pairs => pairs.map(Some),
    }
}

/// The bindings of the unknowns in `mentioned`. None if a wildcard occurs twice in them, which `_` cannot say.
fn assumed_bindings(state: &State, mentioned: &[(Var, Value)]) -> Option<Vec<(Var, Value)>> {
    // The last unknown of a class stands for it, so that the lower-numbered one is on the left.
    let stands_for: FxHashMap<Var, Var> =
        mentioned.iter().filter_map(|(number, unknown)| Some((state.resolve(unknown).var()?, *number))).collect();
    let (mut wildcards, mut repeats) = (FxHashSet::default(), false);
    let mut rename = |root: Var| {
        stands_for.get(&root).map_or_else(
            || {
                repeats |= !wildcards.insert(root);
                Value::WILDCARD
            },
            |number| Value::unknown(*number),
        )
    };
    let pairs = mentioned.iter().map(|(number, unknown)| (*number, state.export(unknown, &mut rename)));
    let pairs: Vec<_> = pairs.filter(|(number, value)| value.var() != Some(*number)).collect();
    (!repeats).then_some(pairs)
}
