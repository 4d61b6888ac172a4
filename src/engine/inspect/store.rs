//! The engine's unknowns and constraints, for an analysis that evaluates in its own way.

use std::rc::Rc;
use std::sync::Arc;

use super::{Comparison, NoWitness, Style};
use crate::core::{Arithmetic, CtorId, FunctionId, Literal, Order, Program, Type, TypeId, Variant};
use crate::engine::answer::Answer;
use crate::engine::meter::Meter;
use crate::engine::state::{Kinds, Mark, State, Step, Stop, Task};
use crate::engine::value::{Value, View};
use crate::engine::{Engine, Handle, Limits, Stats, Term};
use crate::solver::{Int, Operand, Relation};
use crate::syntax::deep;

/// The outermost part of a value, or its kind.
#[derive(Clone, Debug)]
pub enum Head {
    Ctor(CtorId),
    Literal(Literal),
    AnyInt,
    AnyString,
}

/// What is known of the top of a value.
pub enum Form {
    Open,
    /// An integer, and its value if that is known.
    Int(Option<Int>),
    String(Arc<str>),
    Data(CtorId),
    Closure(FunctionId),
}

pub struct Store {
    state: State,
    program: Arc<Program>,
    /// No code runs here, so a closure is data that can be unified: this constructor, of its function and its list.
    closure: CtorId,
}

pub struct StoreMark(Mark);

impl Store {
    /// Its work is counted apart from the engine's.
    pub fn new(engine: &Engine) -> Self {
        let (meter, program) = (Rc::new(Meter::new(engine.world().clone())), engine.program.clone());
        meter.begin(&Limits::default(), &Stats::default());
        let closure = CtorId(program.ctors.iter().len() as u32);
        Self { state: State::new(engine.types.clone(), meter, false), program, closure }
    }

    pub fn mark(&mut self) -> StoreMark {
        StoreMark(self.state.mark())
    }

    pub fn rollback(&mut self, mark: StoreMark) {
        self.state.rollback(mark.0);
    }

    /// The fuel that it has used since it was last asked.
    pub fn take_work(&mut self) -> u64 {
        self.state.meter.fuel.take() + self.state.solver.take_work() + crate::work::collect().0
    }

    pub fn type_id(&self, ty: &Type) -> TypeId {
        self.state.types.of(&self.program, ty)
    }

    pub fn fresh(&mut self) -> Handle {
        Handle(self.state.store.fresh())
    }

    pub fn wildcard() -> Handle {
        Handle(Value::WILDCARD)
    }

    pub fn literal(literal: &Literal) -> Handle {
        Handle(Value::literal(literal))
    }

    pub fn data(&self, ctor: CtorId, fields: &[Handle]) -> Handle {
        Handle(Value::data(ctor, fields.len(), |index| self.state.resolved(&fields[index].0)))
    }

    pub fn closure(&self, function: FunctionId, held: &[Handle]) -> Handle {
        let held = Value::list(held.iter().map(|part| self.state.resolved(&part.0)));
        Handle(Value::pair(self.closure, Value::int(function.0.into()), held))
    }

    /// None if the program lacks one of its constructors.
    pub fn import(&self, term: &Term) -> Option<Handle> {
        Value::of_term(term, |name, arity| self.program.ctors.find(name, arity)).map(Handle)
    }

    pub fn form(&self, value: &Handle) -> Form {
        let value = self.state.resolve(&value.0);
        match value.view() {
            View::Data(ctor, [function, _]) if ctor == self.closure => {
                Form::Closure(FunctionId(function.small().unwrap_or_default() as u32))
            }
            View::Data(ctor, _) => Form::Data(ctor),
            View::Text(text) => Form::String(text.into()),
            _ if self.state.kinds(value) == Kinds::INT => Form::Int(value.to_int()),
            _ => Form::Open,
        }
    }

    /// The fields of a constructor, or what a closure holds.
    pub fn fields(&self, value: &Handle) -> Vec<Handle> {
        let value = self.state.resolve(&value.0);
        match value.fields_of(self.closure) {
            Some([_, held]) => held.tails().filter_map(|tail| tail.parts().first()).map(Value::handle).collect(),
            _ => value.parts().iter().map(Value::handle).collect(),
        }
    }

    pub fn is_unknown(&self, value: &Handle) -> bool {
        self.state.resolve(&value.0).var().is_some()
    }

    /// The unbound unknowns in a value.
    pub fn unknowns(&self, value: &Handle) -> impl Iterator<Item = Handle> + use<> {
        let unknowns = if value.is_ground() { Vec::new() } else { self.state.unknowns(std::slice::from_ref(&value.0)) };
        unknowns.into_iter().map(Handle::from)
    }

    /// The head as a value, or else as a kind.
    fn split(head: &Head) -> Result<Value, Kinds> {
        match head {
            Head::Ctor(ctor) => Ok(Value::atom(*ctor)),
            Head::Literal(literal) => Ok(Value::literal(literal)),
            Head::AnyInt => Err(Kinds::INT),
            Head::AnyString => Err(Kinds::TEXT),
        }
    }

    /// Whether the value has this head, if that is known.
    pub fn has(&self, value: &Handle, head: &Head) -> Option<bool> {
        let value = self.state.resolve(&value.0);
        match (Self::split(head), value.var()) {
            (Ok(head), Some(root)) => (!self.state.admits(root, &head)).then_some(false),
            (Ok(head), None) => Some(value.head().same_atom(&head)),
            (Err(kinds), _) => [true, false].into_iter().find(|&has| !self.state.kinds(value).meets(kinds.when(!has))),
        }
    }

    /// Requires that the value has this head, or that it lacks it.
    pub fn decide(&mut self, value: &Handle, head: &Head, has_it: bool) -> Step {
        match Self::split(head) {
            Ok(head) if has_it => self.state.unify(&value.0, &head.with_blanks(&self.program.ctors)),
            Ok(head) => self.state.exclude(&value.0, &head),
            Err(kinds) => self.state.restrict(&value.0, kinds.when(has_it)),
        }
    }

    /// The first constructor that an unknown of a declared type can still have.
    pub fn first_ctor(&self, value: &Handle) -> Option<CtorId> {
        self.state.variants_left(self.state.resolve(&value.0).var()?).first().map(|variant| variant.ctor)
    }

    pub fn unify(&mut self, a: &Handle, b: &Handle) -> Step {
        self.state.unify(&a.0, &b.0)
    }

    pub fn compare(&self, a: &Handle, b: &Handle) -> Comparison {
        self.state.compare_handles(a, b)
    }

    pub fn require_type(&mut self, value: &Handle, ty: TypeId) -> Step {
        self.state.require_type(&value.0, ty)
    }

    /// Whether the value is known to be of this type.
    pub fn has_type(&self, value: &Handle, ty: TypeId) -> bool {
        let (types, resolved) = (&self.state.types, self.state.resolve(&value.0));
        match (ty, resolved.var(), self.form(value)) {
            (TypeId::ANY, ..) => true,
            (TypeId::INT, ..) => self.state.kinds(resolved) == Kinds::INT,
            (TypeId::TEXT, ..) => self.state.kinds(resolved) == Kinds::TEXT,
            (_, Some(root), _) => {
                let own = self.state.store.facts(root).ty;
                own != TypeId::ANY && types.both(own, ty) == own
            }
            (_, None, Form::Data(ctor)) => {
                types.variants(ty).iter().find(|each| each.ctor == ctor).is_some_and(|variant| {
                    deep(|| self.fields(value).iter().zip(&variant.fields).all(|(field, &ty)| self.has_type(field, ty)))
                })
            }
            _ => false,
        }
    }

    /// The types of the fields of all its constructors.
    pub fn field_types(&self, ty: TypeId) -> Vec<TypeId> {
        let variants = (!ty.is_scalar()).then(|| self.state.types.variants(ty));
        variants.iter().flat_map(|variants| variants.iter()).flat_map(|each| each.fields.clone()).collect()
    }

    /// `a op b`, where that is an integer.
    pub fn calculate(&mut self, op: Arithmetic, a: &Handle, b: &Handle) -> Step<Handle> {
        [a, b].into_iter().try_for_each(|operand| self.state.touch(&operand.0))?;
        if matches!(op, Arithmetic::Divide | Arithmetic::Remainder) && self.state.resolve(&b.0).small() == Some(0) {
            return Err(Stop::Fail);
        }
        self.state.arithmetic(op, &a.0, &b.0).map(Handle)
    }

    /// Requires that two values are integers in this order.
    pub fn order(&mut self, order: Order, a: &Handle, b: &Handle) -> Step {
        [a, b].into_iter().try_for_each(|operand| self.state.touch(&operand.0))?;
        self.state.post_order(order, &a.0, &b.0)
    }

    /// Whether two integers are in this order, if that is known.
    pub fn is_in_order(&self, order: Order, a: &Handle, b: &Handle) -> Option<bool> {
        self.state.order_is_settled(order, &a.0, &b.0)
    }

    /// Whether two unknown integers must be equal.
    pub fn are_equal(&self, a: &Handle, b: &Handle) -> bool {
        let [a, b] = [a, b].map(|value| self.state.int_var(self.state.resolve(&value.0).var()?).map(Operand::Var));
        a.zip(b).is_some_and(|(a, b)| self.state.solver.entailed(Relation::Equal, &a, &b) == Some(true))
    }

    /// Requires that two integers differ.
    pub fn keep_apart(&mut self, a: &Handle, b: &Handle) -> Step {
        self.state.relate(Relation::NotEqual, &a.0, &b.0)
    }

    pub fn bounds(&self, value: &Handle) -> (Option<Int>, Option<Int>) {
        self.state.bounds(&value.0)
    }

    /// Fails if the integer constraints are shown to have no solution.
    pub fn check(&mut self) -> Step {
        self.state.check_integers()
    }

    /// Marks an unbound unknown, and so every one that it comes to equal.
    pub fn tag(&mut self, unknown: &Handle, tag: u32) {
        let goal = self.state.agenda.constrain(Task::Tag(tag), self.state.origin, [unknown.0.clone()]);
        self.state.watch_value(&unknown.0, goal);
    }

    /// The tags of an unbound unknown. They are whole only after `take_changed`.
    pub fn tags(&self, unknown: &Handle) -> impl Iterator<Item = u32> {
        let State { store, agenda, .. } = &self.state;
        let watchers = store.resolve(&unknown.0).var().map(|root| store.watchers_of(root)).unwrap_or_default();
        store
            .watchers(watchers)
            .filter_map(|goal| if let Task::Tag(tag) = agenda[goal].task { Some(tag) } else { None })
    }

    /// The tags whose unknowns have been bound, joined or narrowed since this was last asked.
    pub fn take_changed(&mut self) -> Vec<u32> {
        let mut changed = Vec::new();
        while let Some(goal) = self.state.agenda.next_woken() {
            let Task::Tag(tag) = self.state.agenda[goal].task else { continue };
            self.state.watch_value(&self.state.agenda.args(goal)[0].clone(), goal);
            changed.push(tag);
        }
        changed
    }

    /// The values of an answer, on unknowns of this store. Its integers must have been given values.
    pub fn adopt(&mut self, answer: &Answer) -> Step<Vec<Handle>> {
        let first = answer.impose(&mut self.state)?;
        Ok(answer.values().map(|value| Handle(State::import(&value.0, first))).collect())
    }

    pub fn variants(&self, ty: TypeId) -> Rc<[Variant]> {
        self.state.types.variants(ty)
    }

    /// A value of a type, if it has one. The store is left as it was.
    pub fn value_of(&mut self, ty: TypeId, style: Style<'_>) -> Option<Term> {
        self.state.meter.stop_checking();
        let (mark, unknown) = (self.state.mark(), self.fresh());
        let typed = self.require_type(&unknown, ty).ok();
        let found = typed.and_then(|()| self.state.generate(&self.program.ctors, &[unknown], None, style).ok());
        self.state.meter.collect();
        self.state.rollback(mark);
        found?.pop()
    }

    /// Terms for `values` that meet the constraints, found within this much fuel. The store is left as it was.
    pub fn generate(&mut self, values: &[Handle], style: Style<'_>, fuel: u64) -> Result<Vec<Term>, NoWitness> {
        let meter = self.state.meter.clone();
        meter.begin(&Limits { max_fuel: Some(fuel), ..Limits::default() }, &Stats::default());
        let found = self.state.generate(&self.program.ctors, values, None, style);
        meter.collect();
        meter.begin(&Limits::default(), &Stats::default());
        found
    }
}
