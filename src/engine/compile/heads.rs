//! What all of a function's results have in common. One constructor lets look-ahead drop an arm without making its calls.

use crate::core::{CtorId, ExprKind, FunctionId, Primitive};
use crate::engine::Engine;

/// How many expressions are looked at, in the function and in those that it ends by calling.
const BUDGET: usize = 256;

impl Engine {
    #[inline]
    pub(in crate::engine) fn result_head(&self, function: FunctionId) -> Option<CtorId> {
        *self.code.functions[function.0 as usize].result_head.get_or_init(|| self.only_head(function))
    }

    /// Whether it plainly has results, and none of them is a Boolean.
    pub(in crate::engine) fn gives_no_boolean(&self, function: FunctionId) -> bool {
        *self.code.functions[function.0 as usize].gives_no_boolean.get_or_init(|| {
            let program = self.program();
            let (mut entered, mut pending, mut has_result) = (vec![function], vec![program[function].body], false);
            for _ in 0..BUDGET {
                let Some(expr) = pending.pop() else { return has_result };
                match &program[expr].kind {
                    ExprKind::Primitive(Primitive::Raise | Primitive::Fail, _) => {}
                    ExprKind::Construct(CtorId::TRUE | CtorId::FALSE, _) => return false,
                    ExprKind::Construct(..)
                    | ExprKind::Literal(_)
                    | ExprKind::Primitive(Primitive::Arithmetic(_), _) => has_result = true,
                    ExprKind::Apply(callee, args) if let Some(called) = program.saturated_callee(*callee, args) => {
                        pending.extend((!entered.contains(&called)).then(|| program[*entered.push_mut(called)].body));
                    }
                    _ if let Some(tails) = program.tails(expr) => pending.extend(tails),
                    _ => return false,
                }
            }
            false
        })
    }

    fn only_head(&self, function: FunctionId) -> Option<CtorId> {
        let program = self.program();
        let (mut entered, mut pending, mut head) = (vec![function], vec![program[function].body], None);
        for _ in 0..BUDGET {
            // A tabled call can be `false` by its cycle alone.
            let is_true_or_false = || head == Some(CtorId::TRUE) && entered.iter().any(|&each| program[each].is_tabled);
            let Some(expr) = pending.pop() else { return head.filter(|_| !is_true_or_false()) };
            match &program[expr].kind {
                ExprKind::Primitive(Primitive::Raise | Primitive::Fail, _) => {}
                ExprKind::Construct(ctor, _) if head.is_none_or(|other| other == *ctor) => head = Some(*ctor),
                ExprKind::Apply(callee, args) if let Some(called) = program.saturated_callee(*callee, args) => {
                    if !entered.contains(&called) {
                        entered.push(called);
                        pending.push(program[called].body);
                    }
                }
                _ => pending.extend(program.tails(expr)?),
            }
        }
        None
    }
}
