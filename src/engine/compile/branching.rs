//! `if` and `match`. Tests on known values are compiled in line; anything else goes to the site, which can park.

use super::expression::task_of;
use super::{Compiler, Target};
use crate::core::{CtorId, ExprId, ExprKind, LocalId, Order, PatternId, PatternKind, Primitive};
use crate::engine::code::{Follows, Jump, Mode, Op, Operand, Otherwise, Procedure, Reg, Row, RowPattern, SiteKey};
use crate::engine::value::Value;
use crate::syntax::deep;

/// An arm is compiled again when its site enters it, so without a bound a long chain would cost quadratic code.
pub(super) const MOST_NESTING_IN_LINE: u32 = 24;

/// Beyond this many arms, the site's index is quicker than trying each.
pub(super) const MOST_ARMS_IN_LINE: usize = 16;

/// Where a test goes if it fails, and if it meets an unknown.
#[derive(Clone, Copy)]
struct Exits {
    otherwise: Jump,
    stuck: Jump,
}

impl Compiler<'_> {
    pub(super) fn choose(&mut self, key: SiteKey, mut subjects: Vec<Operand>, target: Target) {
        let site = self.engine.site_id(key);
        subjects.extend(self.locals_of(&self.engine.site(site).captures));
        self.call(Procedure::Choose(site), subjects, target, true);
    }

    /// Whether `branch` plainly cannot give what the target wants.
    fn is_ruled_out(&self, branch: ExprId, target: Target) -> bool {
        match (&self.program[branch].kind, target) {
            (ExprKind::Primitive(Primitive::Fail, _), _) => target.mode() != Mode::Value,
            (ExprKind::Construct(ctor, _), Target::Bool { truth, .. }) => *ctor == CtorId::of_bool(!truth),
            (ExprKind::Construct(ctor, _), Target::Term { never_false, .. }) => never_false && *ctor == CtorId::FALSE,
            _ => false,
        }
    }

    pub(super) fn conditional(&mut self, expr: ExprId, [condition, then, otherwise]: [ExprId; 3], target: Target) {
        for (truth, taken, other) in [(true, then, otherwise), (false, otherwise, then)] {
            if self.is_ruled_out(other, target) {
                let follows = self.what_follows(condition, taken);
                let outer = std::mem::replace(&mut self.follows, follows);
                self.expr(
                    condition,
                    if truth && target.is_monotone() { Target::PROOF } else { Target::condition(truth) },
                );
                self.follows = outer;
                return self.expr(taken, target);
            }
        }
        if target.is_monotone() && self.is_literally(then, true) && self.has_two_ways(condition, otherwise) {
            return self.branching(expr, |this| this.ways(expr, [condition, then, otherwise], target));
        }
        self.branch(expr, [condition, then, otherwise], target);
    }

    /// An `if` whose condition is evaluated.
    pub(super) fn branch(&mut self, expr: ExprId, [condition, then, otherwise]: [ExprId; 3], target: Target) {
        if let ExprKind::Local(coin) = self.program[condition].kind
            && self.engine.code.coins.borrow().contains(&coin)
            && target.mode() == Mode::Value
            && self.nesting < MOST_NESTING_IN_LINE
            && !self.is_watched(condition)
        {
            return self.toss(expr, coin, [then, otherwise], target);
        }
        self.branching(expr, |this| {
            if this.nesting > MOST_NESTING_IN_LINE {
                let verdict = this.operand(condition);
                return this.choose_by_verdict(SiteKey::Arms(expr), condition, verdict, &[], target);
            }
            let (exits, end) = (Exits { otherwise: this.label(), stuck: this.label() }, this.label());
            let first_free = this.next_register;
            let slow = this.test(condition, exits);
            let after_test = std::mem::replace(&mut this.next_register, first_free);
            for (label, branch) in [(slow.passed, then), (exits.otherwise, otherwise)] {
                this.place(label);
                this.expr(branch, target);
                this.leave(end, target);
            }
            this.next_register = after_test;
            let verdict = this.finish_test(slow, exits);
            this.choose_by_verdict(SiteKey::Arms(expr), condition, verdict, &[], target);
            this.place(end);
        });
    }

    /// Takes the unknowns of `goal` as mentioned, and tells whether the first goal of `rest` uses one that is new.
    fn what_follows(&mut self, goal: ExprId, mut rest: ExprId) -> Follows {
        if self.unmentioned.is_empty() {
            return Follows::Other;
        }
        loop {
            rest = match self.program[rest].kind {
                ExprKind::If { condition: first, .. } | ExprKind::Exists { body: first, .. } => first,
                _ => break,
            };
        }
        let (mentioned, used) = (self.engine.free(goal), self.engine.free(rest));
        let new = mentioned.iter().filter(|local| self.unmentioned.remove(local));
        if new.filter(|local| used.binary_search(local).is_ok()).count() > 0 { Follows::Use } else { Follows::Other }
    }

    /// An `if` on a coin: see `Engine::note_coins`.
    fn toss(&mut self, expr: ExprId, coin: LocalId, arms: [ExprId; 2], target: Target) {
        let unmade = self.unmade.remove(&coin);
        self.locals.extend(unmade.map(|register| (coin, Operand::register(register))));
        self.branching(expr, |this| {
            let (site, [otherwise, stuck, end]) =
                (this.engine.site_id(SiteKey::Arms(expr)), [(); 3].map(|()| this.label()));
            this.emit(Op::Toss { site, otherwise, stuck });
            for (arm, after) in arms.into_iter().zip([otherwise, stuck]) {
                this.expr(arm, target);
                this.leave(end, target);
                this.place(after);
            }
            unmade.into_iter().for_each(|to| this.emit(Op::Fresh { to }));
            this.choose_by_verdict(SiteKey::Arms(expr), expr, this.locals[&coin], &[], target);
            this.place(end);
        });
    }

    pub(super) fn leave(&mut self, end: Jump, target: Target) {
        if !target.is_tail() {
            self.emit(Op::Jump { to: end });
        }
    }

    pub(super) fn choose_by_verdict(
        &mut self,
        key: SiteKey,
        test: ExprId,
        verdict: Operand,
        rest: &[Reg],
        target: Target,
    ) {
        let origin = std::mem::replace(&mut self.origin, test);
        self.emit(Op::Boolean { from: verdict });
        self.origin = origin;
        self.choose(
            key,
            [verdict].into_iter().chain(rest.iter().map(|&subject| Operand::register(subject))).collect(),
            target,
        );
    }

    /// Emits the quick part of a condition. `finish_test` emits the rest, out of the way.
    fn test(&mut self, condition: ExprId, Exits { otherwise, stuck }: Exits) -> SlowTest {
        let passed = self.label();
        if let ExprKind::Primitive(primitive @ (Primitive::Order(_) | Primitive::Equal | Primitive::NotEqual), operands) =
            &self.program[condition].kind
            && !self.is_watched(condition)
        {
            let (a, b) = (self.operand(operands[0]), self.operand(operands[1]));
            let small = self
                .constant_of(b)
                .and_then(Value::small)
                .and_then(|n| i32::try_from(n).ok())
                .filter(|&n| n < i32::MAX);
            let op = match *primitive {
                Primitive::Order(order) if let Some(n) = small.filter(|_| !a.is_constant()) => Op::BranchBelow {
                    negated: matches!(order, Order::Greater | Order::AtLeast),
                    from: a.index() as Reg,
                    bound: n + i32::from(matches!(order, Order::AtMost | Order::Greater)),
                    otherwise,
                    stuck,
                },
                Primitive::Order(order) => {
                    let (a, b) = (self.register_of(a), self.register_of(b));
                    let (a, b) = if matches!(order, Order::Less | Order::AtLeast) { (a, b) } else { (b, a) };
                    Op::BranchLess { negated: matches!(order, Order::AtLeast | Order::AtMost), a, b, otherwise, stuck }
                }
                _ => Op::BranchEqual { equal: *primitive == Primitive::Equal, a, b, otherwise, stuck },
            };
            self.emit(op);
            return SlowTest { condition, passed, verdict: Err((*primitive, [a, b])) };
        }
        let on = self.operand(condition);
        self.emit(Op::Branch { on, otherwise, stuck });
        SlowTest { condition, passed, verdict: Ok(on) }
    }

    /// Returns the operand that holds the result of the condition, which is neither `true` nor `false`.
    fn finish_test(&mut self, test: SlowTest, exits: Exits) -> Operand {
        self.place(exits.stuck);
        test.verdict.unwrap_or_else(|(primitive, args)| {
            // The arms above do not clear this register, but they are entered only if it holds a plain Boolean.
            let (to, stuck) = (self.reserve(1), self.label());
            let origin = std::mem::replace(&mut self.origin, test.condition);
            self.emit(Op::Decide { to, task: task_of(primitive), args: args.into() });
            self.origin = origin;
            self.emit(Op::Branch { on: Operand::register(to), otherwise: exits.otherwise, stuck });
            self.emit(Op::Jump { to: test.passed });
            self.place(stuck);
            Operand::temporary(to)
        })
    }

    /// The arms of the `match` or `try` at `expr`.
    pub(super) fn arms(&mut self, expr: ExprId, subjects: Vec<Reg>, target: Target) {
        let site = self.engine.site(self.engine.site_id(SiteKey::Arms(expr)));
        let registers = || subjects.iter().map(|&subject| Operand::register(subject));
        if self.nesting > MOST_NESTING_IN_LINE || site.rows.len() > MOST_ARMS_IN_LINE {
            return self.choose(site.key, registers().collect(), target);
        }
        let end = self.label();
        // Once a guard has been tried it must not be tried again, so the arms after it go to a site that skips it.
        let mut stuck_at = vec![(self.label(), None)];
        let mut rows: Vec<&Row> = site.rows.iter().collect();
        // A recursion meets `[]` once, and `::` each other time.
        if let [first, second, ..] = &mut rows[..]
            && self.flat_arity(first) == Some(0)
            && self.flat_arity(second) > Some(0)
        {
            std::mem::swap(first, second);
        }
        for (index, row) in rows.into_iter().enumerate() {
            let first_free = self.next_register;
            let exits = Exits { otherwise: self.label(), stuck: stuck_at[stuck_at.len() - 1].0 };
            if row.guard.is_some() && index + 1 == site.rows.len() && target.mode() != Mode::Value {
                // The site can make this guard true, where code in line would have to ask.
                self.emit(Op::Jump { to: exits.stuck });
                break;
            }
            for (pattern, &subject) in row.patterns.iter().zip(&subjects) {
                if let RowPattern::Written(pattern) = pattern {
                    self.pattern(*pattern, subject, exits);
                }
            }
            let guard_exits = Exits { otherwise: exits.otherwise, stuck: self.label() };
            let guard = row.guard.map(|guard| self.test(guard, guard_exits));
            guard.iter().for_each(|guard| self.place(guard.passed));
            self.expr(row.body, target);
            self.leave(end, target);
            if let Some(guard) = guard {
                let (test, verdict) = (guard.condition, self.finish_test(guard, guard_exits));
                self.choose_by_verdict(SiteKey::Guard(expr, row.arm), test, verdict, &subjects, target);
                self.leave(end, target);
                stuck_at.push((self.label(), Some(row.arm)));
            }
            self.place(exits.otherwise);
            self.next_register = first_free;
        }
        self.emit(match site.otherwise {
            Otherwise::RaiseAgain => Op::Raise { from: Operand::register(subjects[0]), again: true },
            _ => Op::Unmatched { subjects: registers().collect() },
        });
        for (label, guarded) in stuck_at {
            self.place(label);
            let verdict = guarded.map(|_| self.constant(Value::FALSE));
            let key = guarded.map_or(site.key, |arm| SiteKey::Guard(expr, arm));
            self.choose(key, verdict.into_iter().chain(registers()).collect(), target);
            self.leave(end, target);
        }
        self.place(end);
    }

    /// The arity of a row's constructor, if that is all that the row tests.
    fn flat_arity(&self, row: &Row) -> Option<usize> {
        let (&[RowPattern::Written(pattern)], None) = (&*row.patterns, row.guard) else { return None };
        let PatternKind::Construct(_, parts) = &self.program[pattern].kind else { return None };
        let is_name = |&part: &PatternId| matches!(self.program[part].kind, PatternKind::Any | PatternKind::Bind(_));
        parts.iter().all(is_name).then_some(parts.len())
    }

    fn pattern(&mut self, pattern: PatternId, from: Reg, exits @ Exits { otherwise, stuck }: Exits) {
        let atom = match &self.program[pattern].kind {
            PatternKind::Any => return,
            PatternKind::Bind(local) => return self.bind(*local, Operand::register(from)),
            PatternKind::Literal(literal) => Value::literal(literal),
            PatternKind::Construct(ctor, parts) if parts.is_empty() => Value::atom(*ctor),
            PatternKind::Construct(ctor, parts) => {
                let fields = self.reserve(parts.len());
                self.emit(Op::Unpack { from, ctor: *ctor, fields, otherwise, stuck });
                return parts.iter().zip(fields..).for_each(|(&part, field)| deep(|| self.pattern(part, field, exits)));
            }
        };
        self.emit(Op::IsAtom { from, atom, otherwise, stuck });
    }
}

#[derive(Clone, Copy)]
struct SlowTest {
    condition: ExprId,
    passed: Jump,
    /// Where the result is, or else the comparison that is still to be made.
    verdict: Result<Operand, (Primitive, [Operand; 2])>,
}
