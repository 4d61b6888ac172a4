//! Whether two functions are the same code but for their names, which is the one proof that covers searches too.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::flow::Definitions;
use crate::core::{
    Arm, ConstantId, DataId, ExprId, ExprKind, FunctionId, Global, LocalId, PatternId, PatternKind, Type, Unknown,
};
use crate::engine::Engine;
use crate::syntax::deep;

pub fn are_twins(engine: &Engine, ours: Global, theirs: Global) -> bool {
    let (functions, their_functions, locals, types, pending, definitions) = Default::default();
    let mut twins = Twins { engine, definitions, functions, their_functions, locals, types, pending };
    let mut agree = match (ours, theirs) {
        (Global::Function(a), Global::Function(b)) => twins.function(a, b),
        (Global::Constant(a), Global::Constant(b)) => twins.constant(a, b),
        _ => false,
    };
    while agree && let Some((a, b)) = twins.pending.pop() {
        agree = twins.expr(a, b);
    }
    agree
}

/// Each function has at most one twin, so each local has too.
struct Twins<'a> {
    engine: &'a Engine,
    definitions: Option<Definitions>,
    functions: FxHashMap<FunctionId, FunctionId>,
    their_functions: FxHashSet<FunctionId>,
    locals: FxHashMap<LocalId, LocalId>,
    types: FxHashSet<(DataId, DataId)>,
    pending: Vec<(ExprId, ExprId)>,
}

fn pairwise<T>(a: &[T], b: &[T], mut agree: impl FnMut(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b))
}

impl Twins<'_> {
    fn bind(&mut self, a: LocalId, b: LocalId) -> bool {
        *self.locals.entry(a).or_insert(b) == b
    }

    fn function(&mut self, a: FunctionId, b: FunctionId) -> bool {
        if let Some(&twin) = self.functions.get(&a).or((a == b).then_some(&a)) {
            return twin == b;
        }
        self.functions.insert(a, b);
        let program = self.engine.program();
        let (ours, theirs) = (&program[a], &program[b]);
        self.pending.push((ours.body, theirs.body));
        // The engine has shortcuts for some of its own functions, which may change the order of a search.
        self.their_functions.insert(b)
            && !program.is_built_in(ours.span)
            && !program.is_built_in(theirs.span)
            && ours.is_tabled == theirs.is_tabled
            && pairwise(&ours.params, &theirs.params, |&a, &b| self.bind(a, b))
    }

    fn constant(&mut self, a: ConstantId, b: ConstantId) -> bool {
        let Some((ours, theirs)) = self.engine.value_of(a).zip(self.engine.value_of(b)) else { return false };
        if !ours.holds_function() && !theirs.holds_function() {
            return ours.is_same(&theirs);
        }
        let definitions = self.definitions.get_or_insert_with(|| Definitions::of(self.engine.program()));
        let Some(((ours, at), (theirs, their_at))) = definitions.get(a).zip(definitions.get(b)) else { return false };
        self.pending.push((ours, theirs));
        at == their_at
    }

    /// Compares the outermost parts, and leaves the others pending.
    fn expr(&mut self, a: ExprId, b: ExprId) -> bool {
        use ExprKind as K;
        let program = self.engine.program();
        let (ours, theirs) = (program.parts(a), program.parts(b));
        let are_as_many = ours.len() == theirs.len();
        self.pending.extend(ours.into_iter().zip(theirs));
        are_as_many
            && match (&program[a].kind, &program[b].kind) {
                (K::Literal(a), K::Literal(b)) => a == b,
                (K::Local(a), K::Local(b)) => self.locals.get(a) == Some(b),
                (K::Constant(a), K::Constant(b)) => a == b || self.constant(*a, *b),
                (K::Function(a), K::Function(b)) => self.function(*a, *b),
                (K::Fresh, K::Fresh) | (K::Wildcard, K::Wildcard) => true,
                (K::Apply(..), K::Apply(..)) | (K::Either(_), K::Either(_)) => true,
                (K::Construct(a, _), K::Construct(b, _)) => a == b,
                (K::Primitive(a, _), K::Primitive(b, _)) => a == b,
                (K::Let { local: a, .. }, K::Let { local: b, .. }) => self.bind(*a, *b),
                (K::If { written: a, .. }, K::If { written: b, .. }) => a == b,
                (K::Match { arms: a, .. }, K::Match { arms: b, .. }) => self.arms(a, b),
                (K::Try { error, arms: a, .. }, K::Try { error: theirs, arms: b, .. }) => {
                    self.bind(*error, *theirs) && self.arms(a, b)
                }
                (K::Free { unknowns: a, projection, .. }, K::Free { unknowns: b, projection: theirs, .. }) => {
                    projection.is_some() == theirs.is_some() && self.unknowns(a, b)
                }
                (K::Exists { unknowns: a, .. }, K::Exists { unknowns: b, .. }) => self.unknowns(a, b),
                (K::Grab { query: a, .. }, K::Grab { query: b, .. }) => {
                    (a.form, a.is_distinct, a.key.is_some()) == (b.form, b.is_distinct, b.key.is_some())
                        && self.unknowns(&a.unknowns, &b.unknowns)
                        && pairwise(&a.reported, &b.reported, |a, b| self.locals.get(a) == Some(b))
                }
                _ => false,
            }
    }

    fn arms(&mut self, a: &[Arm], b: &[Arm]) -> bool {
        pairwise(a, b, |a, b| a.guard.is_some() == b.guard.is_some() && self.pattern(a.pattern, b.pattern))
    }

    fn pattern(&mut self, a: PatternId, b: PatternId) -> bool {
        let program = self.engine.program();
        match (&program[a].kind, &program[b].kind) {
            (PatternKind::Bind(a), PatternKind::Bind(b)) => self.bind(*a, *b),
            (PatternKind::Any | PatternKind::Bind(_), PatternKind::Any | PatternKind::Bind(_)) => true,
            (PatternKind::Literal(a), PatternKind::Literal(b)) => a == b,
            (PatternKind::Construct(ctor, a), PatternKind::Construct(theirs, b)) => {
                ctor == theirs && deep(|| pairwise(a, b, |&a, &b| self.pattern(a, b)))
            }
            _ => false,
        }
    }

    fn unknowns(&mut self, a: &[Unknown], b: &[Unknown]) -> bool {
        pairwise(a, b, |a, b| {
            self.bind(a.local, b.local) && pairwise(a.ty.as_slice(), b.ty.as_slice(), |a, b| self.ty(a, b))
        })
    }

    fn ty(&mut self, a: &Type, b: &Type) -> bool {
        let (program, all) = (self.engine.program(), |this: &mut Self, a: &[Type], b: &[Type]| {
            deep(|| pairwise(a, b, |a, b| this.ty(a, b)))
        });
        match (a, b) {
            (Type::List(a), Type::List(b)) => self.ty(a, b),
            (Type::Tuple(a), Type::Tuple(b)) => all(self, a, b),
            (&Type::Data(ours, ref a), &Type::Data(theirs, ref b)) => {
                all(self, a, b)
                    && (!self.types.insert((ours, theirs))
                        || pairwise(&program[ours].variants, &program[theirs].variants, |a, b| {
                            a.0 == b.0 && all(self, &a.1, &b.1)
                        }))
            }
            _ => a == b,
        }
    }
}
