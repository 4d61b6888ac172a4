//! Proves a submission equivalent by induction on the length of the reference's run.
//!
//! The reference is evaluated on unknowns, one case at a time, and each call of a recursive function in it gets an unknown
//! outcome. Then so is the submission, whose calls of that kind take the outcomes of the reference's. Each such pairing is a
//! lemma, which is proved in the same way with both its calls opened.
//!
//! Invariant: the proof of a lemma uses lemmas only on calls that the opened call of the reference makes. Those end sooner,
//! so no lemma rests on itself. And the reference must not search, or two equal calls of its might end differently.

mod case;
mod eval;
mod known;
mod lemma;
#[cfg(test)]
#[path = "../../../../tests/internal/proof.rs"]
mod tests;
mod twins;

use rustc_hash::{FxHashMap, FxHashSet};

use self::case::{Case, Halt, Step, advance, assumed};
pub use self::known::Known;
use self::lemma::Lemma;
pub use self::twins::are_twins;
use super::functions::table_function;
use super::harness::Harness;
use crate::analysis::bodies::bodies;
use crate::analysis::flow::Definitions;
use crate::core::{ExprKind, FunctionId, Global, Primitive, Type, TypeId};
use crate::engine::{Engine, Handle, Store};

const MOST_LEMMAS: usize = 40;
const MOST_TYPES: usize = 32;

/// In one case, so many calls may be opened because no lemma fits them.
const MOST_OPENED: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Ours,
    Theirs,
}

/// What lasts from one case to the next.
struct Claim<'a> {
    engine: &'a Engine,
    definitions: Definitions,
    known: &'a Known,
    /// Those that a lemma's holes may have.
    types: Vec<TypeId>,
    lemmas: Vec<Lemma>,
    unproved: Vec<Lemma>,
    /// Whether the calls of a function are left unopened.
    is_opaque: FxHashMap<FunctionId, bool>,
    work_left: u64,
}

/// A call that the reference has made.
struct Made {
    call: Handle,
    /// Its value, or else that it raises.
    outcome: Result<Handle, Handle>,
    is_opened: bool,
}

struct Prover<'a, 'c> {
    claim: &'c mut Claim<'a>,
    case: Case<'c>,
    side: Side,
    made: Vec<Made>,
    results: Vec<(Primitive, Vec<Handle>, Handle)>,
    opened: usize,
}

/// Whether the second function of `harness` is shown, within this much work, to agree with the first on every input where
/// that gives a value or an error.
pub fn by_induction(harness: &Harness<'_>, known: &Known, work: u64) -> bool {
    let (engine, definitions) = (harness.engine, Definitions::of(harness.program()));
    if may_search(engine, &definitions, harness.targets[0]) {
        return false;
    }
    let (lemmas, unproved) = Default::default();
    // It gives a closure, and recurs only on a known number.
    let is_opaque =
        table_function(harness.program(), harness.spec).map(|function| (function, false)).into_iter().collect();
    let mut claim =
        Claim { engine, definitions, known, types: types(harness), lemmas, unproved, is_opaque, work_left: work };
    let mut given_up = FxHashSet::default();
    loop {
        claim.lemmas.clear();
        let mut outcome = claim.in_every_case(|prover| prover.whole(harness)).map_err(|halt| (halt, None));
        for at in 0.. {
            let Some(lemma) = claim.lemmas.get(at).filter(|_| outcome.is_ok()).cloned() else { break };
            outcome = claim.in_every_case(|prover| prover.lemma(&lemma)).map_err(|halt| (halt, Some(lemma)));
        }
        match outcome {
            Ok(()) => return true,
            Err((Halt::Open(function), _)) if given_up.insert(function) => _ = claim.is_opaque.insert(function, false),
            Err((_, Some(lemma))) if claim.work_left > 0 => claim.unproved.push(lemma),
            Err(_) => return false,
        }
    }
}

fn may_search(engine: &Engine, definitions: &Definitions, root: Global) -> bool {
    let (program, mut pending, mut seen) = (engine.program(), vec![root], FxHashSet::default());
    while let Some(global) = pending.pop() {
        let body = match global {
            _ if !seen.insert(global) => continue,
            Global::Function(function) if !program[function].is_tabled => program[function].body,
            Global::Constant(constant) if engine.value_of(constant).is_some_and(|it| !it.holds_function()) => continue,
            Global::Constant(constant) if let Some((value, _)) = definitions.get(constant) => value,
            _ => return true,
        };
        for expr in program.descendants(body) {
            match program[expr].kind {
                ExprKind::Function(function) => pending.push(Global::Function(function)),
                ExprKind::Constant(constant) => pending.push(Global::Constant(constant)),
                ExprKind::Fresh | ExprKind::Free { .. } | ExprKind::Exists { .. } => return true,
                ExprKind::Either(_) | ExprKind::Grab { .. } => return true,
                _ => {}
            }
        }
    }
    false
}

/// The types of the inputs and of their parts.
fn types(harness: &Harness<'_>) -> Vec<TypeId> {
    let (store, letters) = (Store::new(harness.engine), Type::List(Type::String.into()));
    let inputs = harness.spec.inputs.iter().map(|(_, ty)| ty).chain([&letters]);
    let (mut pending, mut found) = (Vec::from_iter(inputs.rev().map(|ty| store.type_id(ty))), Vec::new());
    pending.extend([TypeId::INT, TypeId::TEXT, TypeId::BOOL]);
    while let Some(ty) = pending.pop().filter(|_| found.len() < MOST_TYPES) {
        if ty != TypeId::ANY && !found.contains(&ty) {
            found.push(ty);
            pending.extend(store.field_types(ty));
        }
    }
    found
}

impl<'a> Claim<'a> {
    fn in_every_case(&mut self, check: impl Fn(&mut Prover<'a, '_>) -> Step) -> Step {
        let mut answers = Vec::new();
        loop {
            let (lemmas, case) = (self.lemmas.len(), Case::new(Store::new(self.engine), &mut answers));
            let (made, results) = Default::default();
            let mut prover = Prover { claim: self, case, side: Side::Ours, made, results, opened: 0 };
            match check(&mut prover) {
                Ok(()) | Err(Halt::Impossible) => {}
                Err(_) if prover.case.is_impossible() => {}
                Err(halt) => return prover.spend().and(Err(halt)),
            }
            prover.spend()?;
            // A new lemma may change the questions that an earlier case would be asked.
            if self.lemmas.len() > lemmas {
                answers.clear();
            } else if !advance(&mut answers) {
                return Ok(());
            }
        }
    }

    fn is_opaque(&mut self, function: FunctionId) -> bool {
        let program = self.engine.program();
        *self.is_opaque.entry(function).or_insert_with(|| {
            let code = bodies(program, &[], Global::Function(function));
            let mut exprs = code.iter().flat_map(|body| program.descendants(body.expr));
            program[function].name.is_some()
                && exprs.any(|expr| matches!(program[expr].kind, ExprKind::Function(id) if id == function))
        })
    }
}

impl Prover<'_, '_> {
    fn spend(&mut self) -> Step {
        let work = 1 + std::mem::take(&mut self.case.work) + self.case.store.take_work();
        self.claim.work_left = self.claim.work_left.saturating_sub(work);
        if self.claim.work_left > 0 { Ok(()) } else { Err(Halt::Stuck) }
    }

    /// A view is left out: equal results look alike through any.
    fn whole(&mut self, harness: &Harness<'_>) -> Step {
        let (spec, mut locals) = (harness.spec, Vec::new());
        for (local, ty) in &spec.inputs {
            locals.push((*local, self.case.unknown(self.case.store.type_id(ty))?));
        }
        let mut inputs = Vec::from_iter(locals.iter().map(|(_, input)| input.clone()));
        for ((position, _), &(_, function)) in spec.signatures.iter().zip(&spec.tables) {
            inputs[*position] = self.eval(function, &mut locals)?;
        }
        let call = |this: &mut Self, target: usize| {
            let callee = match harness.targets[target] {
                Global::Function(function) => this.case.store.closure(function, &[]),
                Global::Constant(constant) => this.constant(constant)?,
            };
            this.apply(callee, &inputs)
        };
        self.compare(|this| call(this, 0), |this| call(this, 1), Halt::Stuck)
    }

    fn lemma(&mut self, lemma: &Lemma) -> Step {
        let [ours, theirs] = lemma.calls(&mut self.case)?;
        let if_function = Halt::Open(self.function_of(&ours)?);
        self.compare(|this| this.open(&ours), |this| this.open(&theirs), if_function)
    }

    fn compare(
        &mut self,
        ours: impl FnOnce(&mut Self) -> Step<Handle>,
        theirs: impl FnOnce(&mut Self) -> Step<Handle>,
        if_function: Halt,
    ) -> Step {
        let expected = match ours(self) {
            Ok(value) if self.case.may_hold_function(&value) => return Err(if_function),
            Ok(value) => Some(value),
            Err(Halt::Raised(_)) => None,
            Err(Halt::NoResult) => return Ok(()),
            Err(halt) => return Err(halt),
        };
        self.side = Side::Theirs;
        match (expected, theirs(self)) {
            (None, Err(Halt::Raised(error))) if !self.case.may_hold_function(&error) => Ok(()),
            (Some(expected), Ok(actual)) => {
                while !self.case.are_same(&expected, &actual) {
                    self.open_ours()?.then_some(()).ok_or(Halt::Stuck)?;
                }
                Ok(())
            }
            (_, Err(halt @ (Halt::Impossible | Halt::Open(_)))) => Err(halt),
            _ => Err(Halt::Stuck),
        }
    }

    fn call(&mut self, function: FunctionId, call: &Handle) -> Step<Handle> {
        if !self.claim.is_opaque(function) {
            return self.open(call);
        }
        let outcome = match self.side {
            Side::Ours => self.make(call),
            Side::Theirs => match self.paired(call)? {
                // Errors are not compared, so theirs may be another.
                Some(at) => self.made[at].outcome.clone().map_err(|_| self.case.store.fresh()),
                None if self.opened == MOST_OPENED => return Err(Halt::Stuck),
                None => {
                    self.opened += 1;
                    return self.open(call);
                }
            },
        };
        outcome.map_err(Halt::Raised)
    }

    /// If a callee is the outcome of a call, to open that would tell which function it is.
    fn why_unknown(&mut self, callee: &Handle) -> Halt {
        let source = self.made.iter().find(|made| made.outcome.as_ref().is_ok_and(|it| self.case.are_same(it, callee)));
        source.and_then(|made| self.function_of(&made.call).ok()).map_or(Halt::Stuck, Halt::Open)
    }

    fn make(&mut self, call: &Handle) -> Result<Handle, Handle> {
        if let Some(made) = self.made.iter().find(|made| self.case.are_same(&made.call, call)) {
            return made.outcome.clone();
        }
        let unknown = self.case.store.fresh();
        let outcome = if self.case.choose() { Ok(unknown) } else { Err(unknown) };
        self.made.push(Made { call: call.clone(), outcome: outcome.clone(), is_opened: false });
        outcome
    }

    /// The position of a call of the reference's that a lemma pairs with `theirs`. The lemma may be new.
    fn paired(&mut self, theirs: &Handle) -> Step<Option<usize>> {
        let Self { claim, case, made, .. } = self;
        let covered = |lemma: &Lemma| made.iter().position(|ours| lemma.covers(case, &ours.call, theirs));
        if let Some(at) = claim.lemmas.iter().find_map(covered) {
            return Ok(Some(at));
        }
        let name = |this: &Self, call| this.function_of(call).map(|id| &this.claim.engine.program()[id].name).ok();
        let mut likely = Vec::from_iter(0..self.made.len());
        likely.sort_by_key(|&at| name(self, &self.made[at].call) != name(self, theirs));
        let Self { claim, case, made, .. } = self;
        let suggest = |at: usize| Some((at, Lemma::suggested(case, &made[at].call, theirs, &claim.types)?));
        match likely.into_iter().filter_map(suggest).find(|(_, lemma)| !claim.unproved.contains(lemma)) {
            Some(_) if claim.lemmas.len() == MOST_LEMMAS => Err(Halt::Stuck),
            Some((at, lemma)) => {
                claim.lemmas.push(lemma);
                Ok(Some(at))
            }
            None => Ok(None),
        }
    }

    /// Learns more of a value that the reference has got, by opening its call. Returns whether there was one to open.
    fn open_ours(&mut self) -> Step<bool> {
        let next = self.made.iter_mut().find(|made| !made.is_opened).filter(|_| self.opened < MOST_OPENED);
        let Some(Made { call, outcome: Ok(value), is_opened }) = next else { return Ok(false) };
        let (call, value) = (call.clone(), value.clone());
        (*is_opened, self.opened, self.side) = (true, self.opened + 1, Side::Ours);
        match self.open(&call) {
            Ok(opened) if self.case.may_hold_function(&opened) => Err(Halt::Stuck),
            Ok(opened) => assumed(self.case.store.unify(&opened, &value)).map(|()| true),
            Err(Halt::Raised(_) | Halt::NoResult) => Err(Halt::Impossible),
            Err(halt) => Err(halt),
        }
    }
}
