//! Frames: the calls that are open when the target is reached, built from the innermost outwards.
//!
//! A frame's inputs start out unknown. The route from its body down to a site says what must hold for the site to be
//! evaluated, and linking it to a caller says where its inputs come from. Neither involves a choice.

use super::machine::{Arms, Machine, Scope, Task, Want};
use super::symbols::{Need, Step, Stop, Symbol};
use super::target::Places;
use crate::analysis::flow::Edge;
use crate::core::{ExprId, ExprKind, FunctionId, Global, Spec};

#[derive(Clone)]
pub struct Frame {
    pub function: FunctionId,
    /// What the function captures, then its arguments.
    pub inputs: Vec<Symbol>,
}

impl Machine<'_> {
    /// A call of `function` that gets to `site`, and the scope there.
    pub fn frame(&mut self, places: &Places, function: FunctionId, site: ExprId) -> Step<(Frame, Scope)> {
        let inputs: Vec<Symbol> = (0..self.input_count(function)).map(|_| self.symbols.fresh()).collect();
        let mut scope = self.body_scope(function, &inputs, Scope::default());
        for pair in places.route(site).windows(2) {
            scope = self.descend(pair[0], pair[1], scope)?;
        }
        Ok((Frame { function, inputs }, scope))
    }

    /// Requires the evaluation of `expr` to get to its direct part `part`.
    fn descend(&mut self, expr: ExprId, part: ExprId, scope: Scope) -> Step<Scope> {
        self.symbols.spend(1)?;
        let operands = self.operands(expr);
        if let Some(position) = operands.iter().position(|&operand| operand == part) {
            self.values(&operands[..position], scope, Need::Nothing)?;
            return Ok(scope);
        }
        match &self.program[expr].kind {
            ExprKind::Let { local, value, .. } => {
                let value = self.value(*value, scope, Need::Nothing)?;
                Ok(self.bind(scope, *local, value))
            }
            ExprKind::If { condition, then, .. } => self.assume(*condition, scope, part == *then).map(|()| scope),
            ExprKind::Match { subject, .. } => {
                let subject = self.value(*subject, scope, Need::Nothing)?;
                self.select_arm(expr, subject, part, scope)
            }
            ExprKind::Try { body, error, .. } if part != *body => {
                let raised = self.symbols.fresh();
                self.eval(*body, scope, Want::Raise(raised))?;
                let scope = self.bind(scope, *error, raised);
                self.select_arm(expr, raised, part, scope)
            }
            ExprKind::Free { unknowns, .. } | ExprKind::Exists { unknowns, .. } => self.bind_unknowns(unknowns, scope),
            ExprKind::Grab { query, .. } => self.bind_unknowns(&query.unknowns, scope),
            _ => Ok(scope),
        }
    }

    /// Requires the arms at `site` to get to `part`, which is a guard or a body.
    fn select_arm(&mut self, site: ExprId, subject: Symbol, part: ExprId, scope: Scope) -> Step<Scope> {
        let arms = self.arms_of(site);
        let position = arms.iter().position(|arm| arm.body == part || arm.guard == Some(part)).ok_or(Stop)?;
        let inner = self.destructure(arms[position].pattern, subject, scope)?;
        let passed = Want::Value(self.symbols.truth(true));
        self.start(site, Task::Arms(Arms { subject, next: 0, until: Some(position) }), scope, passed)?;
        if let Some(guard) = arms[position].guard.filter(|&guard| guard != part) {
            self.assume(guard, inner, true)?;
        }
        Ok(inner)
    }

    /// The frame of the caller that enters `frame` by `edge`.
    pub fn caller(&mut self, places: &Places, frame: &Frame, edge: Edge) -> Step<Frame> {
        let (site, function) = edge.site.zip(edge.caller).ok_or(Stop)?;
        let (caller, scope) = self.frame(places, function, site)?;
        let operands = self.values(&self.operands(site), scope, Need::Nothing)?;
        self.link(site, operands[0], &operands[1..], frame, edge)?;
        Ok(caller)
    }

    /// Requires `inputs` to meet the precondition of `spec`. With an edge, that call is the one that enters the frame.
    pub fn root(&mut self, spec: &Spec, inputs: &[Symbol], entry: Option<(&Frame, Edge)>) -> Step {
        let locals = spec.inputs.iter().zip(inputs);
        let scope = locals.fold(Scope::default(), |scope, ((local, _), &term)| self.bind(scope, *local, term));
        spec.precondition.map_or(Ok(()), |precondition| self.assume(precondition, scope, true))?;
        let Some((frame, edge)) = entry else { return Ok(()) };
        let callee = match spec.target {
            Global::Function(function) => self.closure(function, scope),
            Global::Constant(constant) => self.constant(constant)?,
        };
        self.link(self.program[frame.function].body, callee, inputs, frame, edge)
    }

    fn link(&mut self, site: ExprId, mut callee: Symbol, args: &[Symbol], frame: &Frame, edge: Edge) -> Step {
        let taken = args.get(edge.start..edge.start + edge.count).ok_or(Stop)?;
        if edge.start > 0 {
            let (result, earlier) = (self.symbols.fresh(), args[..edge.start].into());
            self.start(site, Task::Apply(callee, earlier), Scope::default(), Want::Value(result))?;
            callee = result;
        }
        let (held, given) = frame.inputs.split_at(frame.inputs.len() - edge.count);
        let closure = self.symbols.closure(frame.function, held);
        self.symbols.unify(callee, closure)?;
        given.iter().zip(taken).try_for_each(|(&input, &arg)| self.symbols.unify(input, arg))
    }
}
