//! Tries a row's probes on a site's frame, and notes the unknowns that could yet make one fail.

use smallvec::SmallVec;

use crate::engine::Engine;
use crate::engine::code::{ArmTest, Probe, Spot, Term};
use crate::engine::state::{Kinds, State};
use crate::engine::value::{Value, Var, View};

pub(super) type Unknowns = SmallVec<[Var; 12]>;

/// How many pairs of cells are compared when two values must be equal.
const CELLS_COMPARED: u32 = 24;

/// Few rows have more groups than this, and the rest are kept on the heap.
const NEAR_GROUPS: usize = 12;

pub(super) struct Look<'a> {
    pub engine: &'a Engine,
    pub state: &'a State,
    near_groups: [&'a [Value]; NEAR_GROUPS],
    far_groups: Vec<&'a [Value]>,
    pub unknowns: Unknowns,
    /// How often the last row's patterns met an unknown, and the probe that did so first.
    pub questions: u32,
    first_question: Option<&'a Probe>,
}

impl<'a> Look<'a> {
    #[inline(always)]
    pub fn new(engine: &'a Engine, state: &'a State, frame: &'a [Value]) -> Self {
        let (far_groups, unknowns) = Default::default();
        Self {
            engine,
            state,
            near_groups: [frame; NEAR_GROUPS],
            far_groups,
            unknowns,
            questions: 0,
            first_question: None,
        }
    }

    #[inline(always)]
    pub fn frame(&self) -> &'a [Value] {
        self.near_groups[0]
    }

    /// After `row_fits`: the first unknown that the row's patterns met, and the probe that met it.
    pub fn question(&self) -> Option<(Var, &'a Probe)> {
        self.unknowns.first().copied().zip(self.first_question)
    }

    #[inline(always)]
    pub fn patterns_fit(&mut self, test: &'a ArmTest) -> bool {
        self.questions = 0;
        if test.groups as usize > NEAR_GROUPS {
            self.far_groups.resize(test.groups as usize - NEAR_GROUPS, &[]);
        }
        self.all_hold(&test.patterns, true)
    }

    #[inline(always)]
    fn at(&self, Spot { group, index }: Spot) -> Option<&'a Value> {
        let group =
            self.near_groups.get(group as usize).unwrap_or_else(|| &self.far_groups[group as usize - NEAR_GROUPS]);
        group.get(index as usize).map(|value| self.state.resolve(value))
    }

    #[inline(always)]
    fn set_group(&mut self, group: u32, fields: &'a [Value]) {
        let near = self.near_groups.get_mut(group as usize);
        *near.unwrap_or_else(|| &mut self.far_groups[group as usize - NEAR_GROUPS]) = fields;
    }

    #[inline(always)]
    fn term(&self, term: &'a Term) -> Option<&'a Value> {
        match term {
            Term::At(spot) => self.at(*spot),
            Term::Const(value) => Some(value),
        }
    }

    #[inline(always)]
    fn note(&mut self, value: &Value) {
        let Some(unknown) = value.var() else { return };
        // Most repeats are of the last few, and one that is missed only wakes the goal twice.
        if !matches!(self.unknowns[..], [.., noted] | [.., noted, _] | [.., noted, _, _] if noted == unknown) {
            self.unknowns.push(unknown);
        }
    }

    /// A function fits no pattern. To compare one is a type fault, which other probes leave for the arm to meet.
    #[inline(always)]
    pub fn all_hold(&mut self, probes: &'a [Probe], in_pattern: bool) -> bool {
        for probe in probes {
            let holds = match probe {
                Probe::Ctor { at, ctor, group, .. } => {
                    let value = self.at(*at);
                    let fields = value.and_then(|value| value.fields_of(*ctor));
                    self.set_group(*group, fields.unwrap_or_default());
                    let (Some(value), None) = (value, fields) else { continue };
                    self.may_yet_fit(value, probe, in_pattern)
                }
                Probe::Atom(at, atom) => {
                    let Some(value) = self.at(*at) else { continue };
                    atom.same_atom(value) || self.may_yet_fit(value, probe, in_pattern)
                }
                _ if in_pattern => unreachable!("a pattern has only constructors and atoms"),
                Probe::Equal(at, other) => {
                    let (Some(a), Some(b)) = (self.at(*at), self.term(other)) else { continue };
                    a.is(b) || self.may_unify(a, b, &mut { CELLS_COMPARED })
                }
                _ => self.rarer_holds(probe),
            };
            if !holds {
                return false;
            }
        }
        true
    }

    /// Whether a value that does not have the head that `probe` asks for may come to have it.
    #[inline(always)]
    fn may_yet_fit(&mut self, value: &Value, probe: &'a Probe, in_pattern: bool) -> bool {
        let Some(unknown) = value.var() else { return !in_pattern && value.is_function() };
        if in_pattern {
            self.first_question = if self.questions == 0 { Some(probe) } else { self.first_question };
            self.questions += 1;
        }
        self.note(value);
        !self.state.store.has_facts(unknown) || self.facts_admit(unknown, probe)
    }

    #[inline(never)]
    fn facts_admit(&self, unknown: Var, probe: &Probe) -> bool {
        let (store, facts) = (&self.state.store, self.state.store.facts(unknown));
        match probe {
            Probe::Ctor { ctor, outline, .. } => {
                self.state.facts_admit(facts, &Value::atom(*ctor))
                    && (facts.absent.is_empty()
                        || !outline.atoms.iter().any(|atom| store.atoms.has(facts.absent, atom)))
            }
            Probe::Atom(_, atom) => self.state.facts_admit(facts, atom),
            _ => true,
        }
    }

    #[inline(never)]
    fn rarer_holds(&mut self, probe: &'a Probe) -> bool {
        let state = self.state;
        match probe {
            Probe::Head(at, ctor) => self.may_have_head(*at, Value::atom(*ctor)),
            Probe::ResultOf { at, function, args } => match self.at(*function).map(Value::view) {
                Some(View::Function(function, held))
                    if self.engine.code.functions[function.0 as usize].arity == held.len() as u32 + args =>
                {
                    self.engine.result_head(function).is_none_or(|ctor| self.may_have_head(*at, Value::atom(ctor)))
                }
                _ => true,
            },
            Probe::Differs(at, other) => self.at(*at).zip(self.term(other)).is_none_or(|(a, b)| {
                self.note(a);
                self.note(b);
                // Whether two equal values are one cell must not show in the order of an inner `grab`.
                !a.same_atom(b) || a.holds_function() || (a.is_ground() && !a.is_atom())
            }),
            Probe::Kind(at, kinds) => self.at(*at).is_none_or(|value| {
                let possible = state.kinds(value);
                if possible.and(*kinds) != possible {
                    self.note(value);
                }
                possible.meets(*kinds)
                    || value.var().is_some_and(|root| state.overlooks(state.store.facts(root), *kinds, None))
            }),
            Probe::Absent(at, atom) => self.at(*at).is_none_or(|value| {
                !value.same_atom(atom) && first_field(state, value).is_none_or(|first| !first.same_atom(atom))
            }),
            Probe::Order(order, terms) => self.term(&terms[0]).zip(self.term(&terms[1])).is_none_or(|(a, b)| {
                self.note(a);
                self.note(b);
                state.order_is_settled(*order, a, b) != Some(false)
            }),
            Probe::Either(ways) => ways.iter().any(|way| self.all_hold(way, false)),
            Probe::Ctor { .. } | Probe::Atom(..) | Probe::Equal(..) => unreachable!("`all_hold` tries these itself"),
        }
    }

    fn may_have_head(&mut self, at: Spot, head: Value) -> bool {
        let Some(value) = self.at(at) else { return true };
        self.note(value);
        value.var().map_or_else(|| value.head().is(&head) || value.is_function(), |root| self.state.admits(root, &head))
    }

    /// The values are resolved, and not the same unknown.
    fn may_unify(&mut self, a: &'a Value, b: &'a Value, budget: &mut u32) -> bool {
        let state = self.state;
        match (a.var(), b.var()) {
            (Some(unknown), _) | (_, Some(unknown)) => {
                self.note(a);
                self.note(b);
                let other = if a.var().is_some() { b } else { a };
                !state.store.has_facts(unknown)
                    || (state.may_equal(unknown, other) && !starts_with_absent(state, unknown, other))
            }
            _ if a.same_ctor(b) => {
                *budget = budget.saturating_sub(1);
                let mut pairs = a.parts().iter().zip(b.parts()).map(|(a, b)| (state.resolve(a), state.resolve(b)));
                // A known cell uses up the budget even if it is shared, for the reason given at `Probe::Differs`.
                let is_same = |a: &Value, b: &Value| a.is(b) && !(a.is_cell() && a.is_ground());
                *budget == 0 || pairs.all(|(a, b)| is_same(a, b) || self.may_unify(a, b, budget))
            }
            _ => a.same_atom(b) || a.is_function() || b.is_function(),
        }
    }
}

/// Data is mostly tagged by its first field, so that is where an absent atom is looked for.
fn first_field<'a>(state: &'a State, value: &'a Value) -> Option<&'a Value> {
    value.parts().first().filter(|_| !value.is_function()).map(|first| state.resolve(first))
}

fn starts_with_absent(state: &State, unknown: Var, value: &Value) -> bool {
    let facts = state.store.facts(unknown);
    facts.kinds.meets(Kinds::OTHER)
        && first_field(state, value).is_some_and(|first| state.store.atoms.has(facts.absent, first))
}
