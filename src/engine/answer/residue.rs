//! Takes an answer from a state: its values, and the constraints on them that are worth stating.
//!
//! A constraint is left out if another implies it, or if it mentions a hidden unknown. By then the machine has shown
//! that each hidden unknown can be chosen to meet its constraints.

use rustc_hash::{FxHashMap, FxHashSet};

use super::numbering::Numbering;
use super::{Answer, Constraint, arithmetic, differences};
use crate::core::Program;
use crate::core::TypeId;
use crate::engine::state::{GoalId, Kinds, State, Step};
use crate::engine::value::{Value, Var, View};

/// What an answer says of the integers that are still unknown.
#[derive(Clone, Copy)]
pub enum Detail<'a> {
    /// Nothing, since there are none.
    Plain,
    /// The solver's constraints as text, with these names for the unknowns.
    Text(&'a dyn Fn(Var) -> String),
    /// The same, less those on an unknown that is not shown.
    Shown,
    /// All that another state needs to be told: for a table's result.
    Exact,
    /// For a table's call, which may say less than is known. Its unknowns are all in its values.
    Outline,
}

impl Answer {
    pub(in crate::engine) fn export(
        state: &mut State,
        program: &Program,
        outputs: &[Value],
        detail: Detail<'_>,
    ) -> Step<Self> {
        Self::export_with_roots(state, program, outputs, detail).map(|(answer, _)| answer)
    }

    /// `export`, with the state's unknown for each of the answer's.
    #[inline]
    pub(in crate::engine) fn export_with_roots(
        state: &mut State,
        program: &Program,
        outputs: &[Value],
        detail: Detail<'_>,
    ) -> Step<(Self, Vec<Var>)> {
        let (mut numbering, values) = Numbering::of(state, outputs);
        let is_symbolic = matches!(detail, Detail::Text(_) | Detail::Exact) && !numbering.roots.is_empty();
        let goals = relevant_constraints(state, &mut numbering, is_symbolic);
        let (integers, in_arithmetic) = match detail {
            Detail::Text(names) => integer_constraints(state, &numbering, true, names),
            Detail::Shown => integer_constraints(state, &numbering, false, &Var::name),
            _ => Default::default(),
        };
        state.spend(0)?;
        let mut constraints = Vec::with_capacity(numbering.roots.len() + goals.len());
        let is_for_table = matches!(detail, Detail::Exact | Detail::Outline);
        for (&root, number) in numbering.roots.iter().zip(0..) {
            let first = constraints.len();
            facts_of(state, program, root, Var(number), &in_arithmetic, &mut constraints);
            if let Some((operator, otherwise)) = state.store.facts(root).demand.filter(|_| is_for_table)
                && let Some(Constraint::Kinds(var, kinds)) = constraints.get_mut(first)
            {
                let demand = Constraint::Demand(*var, std::mem::replace(kinds, otherwise), operator);
                constraints.insert(first + 1, demand);
            }
        }
        differences::add_simplified(state, &goals, &mut numbering, &mut constraints)?;
        constraints.extend(integers.into_iter().map(Constraint::Integer));
        let mut unknowns = numbering.roots.len() as u32;
        if is_for_table && !state.solver.is_empty() {
            let forms = arithmetic::forms(state, &numbering.roots, matches!(detail, Detail::Exact), &mut unknowns)?;
            constraints.extend(forms.into_iter().map(Constraint::Arithmetic));
        }
        state.spend(u64::from(unknowns) + constraints.len() as u64)?;
        Ok((Self { values, unknowns, constraints, unseen: numbering.unseen }, numbering.roots))
    }
}

/// The constraints that mention only the answer's unknowns, or integers that the solver can describe.
fn relevant_constraints(state: &State, numbering: &mut Numbering, symbolic: bool) -> Vec<GoalId> {
    let watchers = numbering.roots.iter().flat_map(|&root| state.store.watchers(state.store.watchers_of(root)));
    let is_constraint = |&goal: &GoalId| state.agenda.is_live(goal) && state.agenda[goal].task.is_constraint();
    // A constraint that watches none of them mentions a hidden unknown. That one may be an integer.
    let mut goals: Vec<GoalId> =
        if symbolic { state.agenda.constraints().collect() } else { watchers.filter(is_constraint).collect() };
    goals.sort_unstable();
    goals.dedup();
    // Hidden integers may be results of arithmetic on shown ones, as in `(-x, x + x) != (0, 0)`.
    let shows_integers = symbolic && numbering.roots.iter().any(|&root| state.is_touched(root));
    let is_derived = |&root: &Var| shows_integers && state.int_var(root).is_some_and(|int| !state.solver.is_alone(int));
    goals.retain(|&goal| {
        let mentioned = state.unknowns_in_doubt(goal);
        let is_shown = |root: &Var| numbering.get(*root).is_some();
        let is_relevant = (mentioned.iter().any(is_shown) || mentioned.iter().any(is_derived))
            && mentioned.iter().all(|root| is_shown(root) || (symbolic && state.is_touched(*root)));
        if is_relevant {
            mentioned.into_iter().for_each(|root| _ = numbering.number(root));
        }
        is_relevant
    });
    goals
}

/// The solver's constraints, and the unknowns that they show to be integers.
fn integer_constraints(
    state: &mut State,
    numbering: &Numbering,
    is_exact: bool,
    name: &dyn Fn(Var) -> String,
) -> (Vec<String>, FxHashSet<Var>) {
    let ints: Vec<_> = numbering
        .roots
        .iter()
        .zip(0_u32..)
        .filter_map(|(&root, number)| Some((state.int_var(root)?, number)))
        .collect();
    let shown: Vec<_> = ints.iter().map(|(int, _)| *int).collect();
    let (mut numbers, mut next) = (FxHashMap::from_iter(ints), numbering.roots.len() as u32..);
    let residual = state.solver.residual(&shown, is_exact, &mut |int| {
        name(Var(*numbers.entry(int).or_insert_with(|| next.next().unwrap_or_default())))
    });
    (residual.lines, residual.in_arithmetic.iter().map(|int| Var(numbers[int])).collect())
}

fn facts_of(
    state: &State,
    program: &Program,
    root: Var,
    var: Var,
    in_arithmetic: &FxHashSet<Var>,
    constraints: &mut Vec<Constraint>,
) {
    if !state.store.has_facts(root) {
        return;
    }
    let facts = state.store.facts(root);
    if facts.ty != TypeId::ANY {
        constraints.push(Constraint::Type(var, facts.ty));
    } else if facts.kinds != Kinds::ALL && !in_arithmetic.contains(&var) {
        constraints.push(Constraint::Kinds(var, facts.kinds));
    }
    if state.is_touched(root) {
        return;
    }
    let is_scalar = !facts.kinds.meets(Kinds::OTHER);
    let absent = state.store.atoms.iter(facts.absent);
    let excluded = state.store.atoms.iter(facts.excluded).filter(|head| !state.store.atoms.has(facts.absent, head));
    let is_of_type = |head: &Value| {
        facts.ty == TypeId::ANY
            || state.types.variants(facts.ty).iter().any(|variant| Value::atom(variant.ctor).is(head))
    };
    for head in excluded.chain(state.store.atoms.iter(facts.absent).filter(|_| is_scalar)) {
        if facts.kinds.meets(Kinds::of(head)) && is_of_type(head) {
            constraints.push(Constraint::Differ(vec![(var, head.with_blanks(&program.ctors))]));
        }
    }
    let is_in_type = |atom: &Value| match atom.view() {
        View::Data(ctor, _) => state.types.may_hold(facts.ty, Ok(ctor)),
        View::Text(_) => state.types.may_hold(facts.ty, Err(TypeId::TEXT)),
        _ => state.types.may_hold(facts.ty, Err(TypeId::INT)),
    };
    let is_possible = |atom: &&Value| !is_scalar && (facts.ty == TypeId::ANY || is_in_type(atom));
    constraints.extend(absent.filter(is_possible).map(|atom| Constraint::Absent(atom.clone(), var)));
}
