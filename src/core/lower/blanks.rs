//! Gives each `_` in a call to the nearest call that has all its arguments, and writes that call's `Projection`.

use super::Lowering;
use crate::core::{
    Conditional, CtorId, ExprId, ExprKind, Literal, LocalId, Primitive, Projection, Query, QueryForm, Unknown,
};
use crate::syntax::tree::Name;
use crate::syntax::{Span, deep, shorten};

/// An argument is named by this many characters of its source, for a message that says what a negation waits on.
const LONGEST_NAME: usize = 40;

/// What the arguments of a call hold.
#[derive(Default)]
struct Found {
    blanks: Vec<ExprId>,
    maybe_partial: Vec<(ExprId, u32)>,
    /// The parts with no `_` of this call's, left to right. Each is evaluated once, before the call.
    fixed: Vec<ExprId>,
}

impl Lowering<'_> {
    /// `call`, or what stands for it if it has a `_`.
    pub(super) fn project(&mut self, call: ExprId) -> ExprId {
        let (span, mut found) = (self.program[call].span, Found::default());
        if self.is_partial(call) || !self.find_in_parts(call, &mut found) {
            return call;
        }
        self.join_calls(call);
        let callee = match &self.program[call].kind {
            ExprKind::Apply(callee, args) if self.is_variable(*callee) => Some((*callee, args.len() as u32)),
            _ => None,
        };
        let fixed: Vec<_> = found.fixed.iter().filter_map(|&part| self.hoist(part)).collect();
        let unknowns: Vec<_> =
            found.blanks.iter().map(|&blank| Unknown { local: self.name(blank), ty: None }).collect();
        let only_if_partial = if unknowns.is_empty() { found.maybe_partial } else { Vec::new() };
        let projection = Writer { lowering: self, span, call, unknowns: &unknowns }.projection(only_if_partial);
        let free =
            self.program.expr(span, ExprKind::Free { unknowns, body: call, projection: Some(projection.into()) });
        let bind = |body, (local, value)| self.program.expr(span, ExprKind::Let { local, value, body });
        let whole = fixed.into_iter().rfold(free, bind);
        self.maybe_partial.extend(callee.map(|callee| (whole, callee)));
        whole
    }

    fn is_variable(&self, expr: ExprId) -> bool {
        matches!(self.program[expr].kind, ExprKind::Local(_) | ExprKind::Constant(_))
    }

    /// Whether `expr` is a call that is known to lack an argument.
    fn is_partial(&self, mut expr: ExprId) -> bool {
        let mut given = 0;
        while let ExprKind::Apply(callee, args) = &self.program[expr].kind {
            (expr, given) = (*callee, given + args.len());
        }
        matches!(self.program[expr].kind, ExprKind::Function(id) if (1..self.program[id].params.len()).contains(&given))
    }

    /// Makes `(f a) b` into `f a b`, where `f a` is partial.
    fn join_calls(&mut self, call: ExprId) {
        while let ExprKind::Apply(callee, later) = &self.program[call].kind
            && let ExprKind::Apply(function, earlier) = &self.program[*callee].kind
            && self.is_partial(*callee)
        {
            self.program[call].kind = ExprKind::Apply(*function, [&earlier[..], later].concat());
        }
    }

    fn find_in_parts(&self, expr: ExprId, found: &mut Found) -> bool {
        let mut has_blank = false;
        for (index, part) in self.program.parts(expr).into_iter().enumerate() {
            let before = found.fixed.len();
            let is_open = deep(|| self.find(part, found));
            // What follows `&&` or `||` may not be evaluated at all, so it stays in its place.
            let is_lazy = index > 0 && matches!(self.program[expr].kind, ExprKind::If { .. });
            if is_lazy || !is_open {
                found.fixed.truncate(before);
                found.fixed.extend((!is_lazy).then_some(part));
            }
            has_blank |= is_open;
        }
        has_blank
    }

    /// Whether `expr` has a `_` that no call in it has taken for certain.
    fn find(&self, expr: ExprId, found: &mut Found) -> bool {
        use Primitive::{Arithmetic, Equal, NotEqual, Order};
        match &self.program[expr].kind {
            ExprKind::Fresh => {
                found.blanks.push(expr);
                true
            }
            _ if let Some(&callee) = self.maybe_partial.get(&expr) => {
                found.maybe_partial.push(callee);
                true
            }
            ExprKind::Construct(..)
            | ExprKind::Primitive(Arithmetic(_) | Order(_) | Equal | NotEqual, _)
            | ExprKind::If { written: Conditional::And | Conditional::Or, .. } => self.find_in_parts(expr, found),
            ExprKind::Apply(callee, _) if self.is_partial(expr) || self.source(self.program[*callee].span) == "++" => {
                self.find_in_parts(expr, found)
            }
            _ => false,
        }
    }

    /// Puts a new name in the place of `expr`.
    fn name(&mut self, expr: ExprId) -> LocalId {
        let span = self.program[expr].span;
        let local = self.new_local(Name { text: &shorten(self.source(span), LONGEST_NAME), span });
        self.program[expr].kind = ExprKind::Local(local);
        local
    }

    /// Moves `part` out, under a name. Data with nothing to run stays.
    fn hoist(&mut self, part: ExprId) -> Option<(LocalId, ExprId)> {
        use ExprKind::{Constant, Construct, Function, Literal, Local, Wildcard};
        let mut data = vec![part];
        let mut is_written_out = true;
        while let Some(next) = data.pop() {
            match &self.program[next].kind {
                // A wildcard has a meaning only in its comparison.
                Wildcard => return None,
                Construct(_, fields) => data.extend(fields),
                kind => is_written_out &= matches!(kind, Literal(_) | Local(_) | Constant(_) | Function(_)),
            }
        }
        let value = (!is_written_out).then(|| self.program.add_expr(self.program[part].clone()))?;
        Some((self.name(part), value))
    }
}

/// Writes the expressions of one `Projection`.
struct Writer<'w, 'a> {
    lowering: &'w mut Lowering<'a>,
    span: Span,
    call: ExprId,
    unknowns: &'w [Unknown],
}

impl Writer<'_, '_> {
    fn projection(&mut self, only_if_partial: Vec<(ExprId, u32)>) -> Projection {
        let (call, unknowns) = (self.call, self.unknowns.to_vec());
        let [yes, no, nil] =
            [CtorId::TRUE, CtorId::FALSE, CtorId::NIL].map(|ctor| self.lowering.constant(self.span, ctor));
        let nothing = self.add(ExprKind::Primitive(Primitive::Fail, vec![nil]));

        // A test that only raises, or fails, is not `false` either.
        let is_true = self.add(ExprKind::Exists { unknowns: unknowns.clone(), body: call });
        let negated = self.when(call, no, yes);
        let ways = self.first_way(None, negated);
        let can_be_false = self.add(ExprKind::Primitive(Primitive::NotEqual, vec![ways, nil]));
        let otherwise = self.when(can_be_false, no, nothing);
        let test = self.when(is_true, yes, otherwise);

        // Errors cannot leave an `exists`, so the call gives its `true` and its errors in place.
        let body = self.when(call, yes, nothing);
        let in_place = self.add(ExprKind::Free { unknowns: unknowns.clone(), body, projection: None });
        let refuted = self.when(is_true, nothing, otherwise);
        let (coin, tossed) = self.local();
        let body = self.when(tossed, in_place, refuted);
        let raising_test =
            self.add(ExprKind::Free { unknowns: vec![Unknown { local: coin, ty: None }], body, projection: None });

        let list = unknowns.iter().rfold(nil, |rest, unknown| {
            let item = self.add(ExprKind::Local(unknown.local));
            self.add(ExprKind::Construct(CtorId::CONS, vec![item, rest]))
        });
        let [(way, found), (blanks, chosen)] = [(); 2].map(|()| self.local());
        let (gives_true, gives_false, is_listed) =
            (self.equal(call, yes), self.equal(call, no), self.equal(found, list));
        let goal = self.when(is_listed, gives_false, no);
        let (first, only) =
            (self.first_way(Some(way), goal), self.add(ExprKind::Construct(CtorId::CONS, vec![chosen, nil])));
        let is_first = self.equal(first, only);
        let once = self.when(is_first, no, nothing);
        let can_be_true = self.add(ExprKind::Exists { unknowns, body: gives_true });
        let denial = self.when(can_be_true, nothing, once);
        Projection { only_if_partial, test, raising_test, blanks: (list, blanks), denial }
    }

    fn add(&mut self, kind: ExprKind) -> ExprId {
        self.lowering.program.expr(self.span, kind)
    }

    fn local(&mut self) -> (LocalId, ExprId) {
        let local = self.lowering.new_local(Name { text: "_", span: self.span });
        (local, self.add(ExprKind::Local(local)))
    }

    fn when(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        self.add(ExprKind::If { condition, then, otherwise, written: Conditional::If })
    }

    fn equal(&mut self, a: ExprId, b: ExprId) -> ExprId {
        self.add(ExprKind::Primitive(Primitive::Equal, vec![a, b]))
    }

    /// `grab 1 (exists reported unknowns. body)`
    fn first_way(&mut self, reported: Option<LocalId>, body: ExprId) -> ExprId {
        let unknowns = reported.map(|local| Unknown { local, ty: None }).into_iter().chain(self.unknowns.to_vec());
        let (unknowns, reported) = (unknowns.collect(), Vec::from_iter(reported));
        let query = Query { unknowns, reported, ..Query::of(QueryForm::Exists, body) };
        let count = Some(self.add(ExprKind::Literal(Literal::Int(1.into()))));
        self.add(ExprKind::Grab { count, query })
    }
}
