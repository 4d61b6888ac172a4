//! Tabled functions: a call asks its table, and the table runs the body.

use super::{Compiler, Target};
use crate::core::{CtorId, FunctionId};
use crate::engine::code::{Mode, Op, Operand, Procedure};
use crate::engine::state::{Inquiry, TableRequest, Task};
use crate::engine::value::Value;

impl Compiler<'_> {
    /// A call of a tabled function, which asks its table.
    pub(super) fn tabled(&mut self, id: FunctionId) {
        let function = &self.program[id];
        self.take_arguments(&function.captures);
        self.take_arguments(&function.params);
        let (arguments, target) = (self.next_register, self.take_target(!self.traces_calls()));
        self.as_call(id, arguments, target, |this| {
            let (to, mode) = (this.reserve(1), this.mode);
            this.emit(Op::Close { to, function: id, captures: (0..arguments).map(Operand::register).collect() });
            let wanted =
                target.wanted().unwrap_or_else(|| this.constant(mode.truth().map_or(Value::EMPTY, Value::bool)));
            let request = TableRequest::Given(if mode == Mode::Value { Mode::Term } else { mode });
            this.emit(Op::Decide { to, task: Task::Table(request), args: [Operand::register(to), wanted].into() });
            if mode == Mode::Value {
                this.emit(Op::Uncatch { outcome: to });
                this.deliver(Operand::temporary(to), target);
            } else {
                this.after_call(to, target);
            }
        });
    }

    /// See `Procedure::Caught`.
    pub(super) fn caught(&mut self, id: FunctionId) {
        let function = &self.program[id];
        let arguments = (function.captures.len() + function.params.len()) as u32;
        let (to, rest, handler) = (self.reserve(arguments as usize + 1) + arguments, self.reserve(1), self.label());
        self.emit(Op::Try { error: to, handler, is_asserts: false });
        self.call(Procedure::Body(id), (0..arguments).map(Operand::register).collect(), Target::Register(to), false);
        self.emit(Op::EndTry);
        let give = |this: &mut Self, second: Operand| {
            this.emit(Op::Pair { to, ctor: CtorId::CONS, first: Operand::temporary(to), second });
            this.emit_return(Operand::temporary(to));
        };
        let nil = self.constant(Value::NIL);
        give(self, nil);
        self.place(handler);
        self.emit(Op::Decide { to: rest, task: Task::Inquiry(Inquiry::RaisedAt), args: Box::default() });
        give(self, Operand::temporary(rest));
    }
}
