//! Puts the parts of a path into the user's words: values, calls, source with its variables filled in, and goals.
//!
//! Invariant: every phrase is one short line with no control character, however large what it describes.

use super::path::{Frame, Path};
use crate::core::{
    Conditional, CtorId, ExprId, ExprKind, FunctionId, LocalId, PatternId, PatternKind, Primitive, Program,
};
use crate::engine::state::{Cause, GoalId, Task};
use crate::engine::{Answer, Printer, Value, Var, View};
use crate::syntax::{self, Span, tokens};

const LONGEST_VALUE: usize = 60;
const LONGEST_SOURCE: usize = 80;
const LONGEST_CALL: usize = 160;

/// Only this much of a piece of source is read, since no more could be shown.
const SOURCE_READ: usize = 1000;

/// Constraints are stated for this many unknowns.
const UNKNOWNS_CONSTRAINED: usize = 24;

/// Whether a value is shown as an event noted it, or as it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tense {
    Then,
    Now,
}

pub fn cut(mut text: String, longest: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(longest) {
        text.truncate(end);
        text.push('…');
    }
    text
}

/// Source without its comments, line breaks and control characters, cut to `longest` characters.
pub fn one_line(source: &str, longest: usize) -> String {
    let source = &source[..source.floor_char_boundary(SOURCE_READ)];
    cut(syntax::one_line(source).replace(char::is_control, "\u{FFFD}"), longest)
}

/// The first few of `items`, and then how many are left out.
pub fn first_few(items: impl IntoIterator<Item = String>, total: usize, most: usize) -> Vec<String> {
    let rest = (total > most).then(|| format!("and {} more", total - most));
    items.into_iter().take(most).chain(rest).collect()
}

/// Such as `lists.rel:3`.
pub fn file_and_line(program: &Program, span: Span) -> String {
    let name = program.sources.file(span.file).name.replace(char::is_control, "\u{FFFD}");
    format!("{name}:{}", program.sources.locate(span).line)
}

pub fn function_name(program: &Program, function: FunctionId) -> String {
    let function = &program[function];
    function.name.clone().unwrap_or_else(|| {
        let source = one_line(program.sources.text(function.span), 30);
        if source.starts_with('(') && source.ends_with(')') { source } else { format!("({source})") }
    })
}

/// A constructor with `_` for each field, or else the literal `head`.
pub fn with_blanks(program: &Program, head: &Value) -> Value {
    match head.view() {
        View::Data(ctor, _) => Value::data(ctor, program.ctors[ctor].arity, |_| Value::WILDCARD),
        _ => head.clone(),
    }
}

/// The text of a value, in brackets if it would not be read as one argument.
fn as_argument(text: String) -> String {
    let mut depth = 0;
    let is_split = tokens(&text).into_iter().any(|(range, _)| {
        depth +=
            i32::from(matches!(&text[range.clone()], "(" | "[")) - i32::from(matches!(&text[range.clone()], ")" | "]"));
        depth == 0 && matches!(&text[range], "::" | "-")
    });
    if is_split || text.starts_with('-') { format!("({text})") } else { text }
}

/// A place where a variable is written, and the text to put there.
type Edit = (Span, LocalId, String);

fn edited(program: &Program, whole: Span, mut edits: Vec<Edit>) -> String {
    let (mut text, mut rest) = (String::new(), whole);
    edits.sort_unstable();
    for (span, local, replacement) in edits {
        if rest.contains(span)
            && text.len() <= SOURCE_READ
            && program.sources.text(span).trim_matches(['(', ')']) == program[local].name
        {
            text.extend([program.sources.text(Span { end: span.start, ..rest }), &replacement]);
            rest.start = span.end;
        }
    }
    let rest = program.sources.text(rest);
    one_line(&(text + &rest[..rest.floor_char_boundary(SOURCE_READ)]), LONGEST_SOURCE)
}

impl Path {
    pub fn name(&self, var: Var) -> String {
        self.names.now(self.program(), self.state(), var)
    }

    pub fn value(&self, value: &Value) -> String {
        self.value_in(Tense::Now, value)
    }

    pub fn value_in(&self, tense: Tense, value: &Value) -> String {
        let (program, state) = (self.program(), self.state());
        let value = if tense == Tense::Now { state.glimpse(value) } else { value.clone() };
        if let View::Function(function, held) = value.view() {
            let name = function_name(program, function);
            return if held.len() > program[function].captures.len() { format!("({name} …)") } else { name };
        }
        let name = |var| if tense == Tense::Now { self.name(var) } else { self.names.then(program, state, var) };
        let mut printer = Printer::new(program, LONGEST_VALUE);
        printer.names = Some(&name);
        printer.print(&value)
    }

    /// A call and its arguments, with no word of its result.
    pub fn application(&self, tense: Tense, call: usize) -> String {
        let call = &self.calls[call];
        let args = call.args.iter().map(|arg| as_argument(self.value_in(tense, arg)));
        let words: Vec<String> = [function_name(self.program(), call.function)].into_iter().chain(args).collect();
        cut(words.join(" "), LONGEST_CALL)
    }

    /// A call as the goal that it stands for, such as `append x y == [1]`.
    pub fn call_text(&self, tense: Tense, call: usize) -> String {
        let text = self.application(tense, call);
        match &self.calls[call].wanted {
            Some(wanted) if wanted.truth() == Some(false) => format!("not ({text})"),
            Some(wanted) if wanted.truth().is_none() => format!("{text} == {}", self.value_in(tense, wanted)),
            _ => text,
        }
    }

    /// The source of `expr`, with the values that its variables have in `frame`.
    pub fn source(&self, tense: Tense, expr: ExprId, frame: Frame) -> String {
        let program = self.program();
        let free = program.free_locals([expr]);
        let mut uses = vec![(expr, false)];
        for outer in program.descendants(expr).take(SOURCE_READ) {
            let binds_tightly = |index| match program[outer].kind {
                ExprKind::Apply(..) => true,
                ExprKind::Primitive(primitive, _) => {
                    !matches!(primitive, Primitive::Equal | Primitive::NotEqual | Primitive::Order(_))
                }
                ExprKind::Construct(ctor, _) => ctor == CtorId::CONS && index == 0,
                _ => false,
            };
            uses.extend(program.parts(outer).into_iter().enumerate().map(|(index, part)| (part, binds_tightly(index))));
        }
        let (mut holes, mut binders) = (Vec::new(), Vec::new());
        for (part, is_tight) in uses {
            match program[part].kind {
                ExprKind::Local(local) if free.contains(&local) => holes.push((program[part].span, local, is_tight)),
                ExprKind::Local(local) => binders.extend([(program[part].span, local), (program[local].span, local)]),
                _ => {}
            }
        }
        let mut edits = self.values_for(tense, holes, frame);
        // A variable that the source binds itself must not be taken for an unknown of the same name.
        let words =
            |text: &String| tokens(text).into_iter().map(|(range, _)| text[range].to_owned()).collect::<Vec<_>>();
        let taken: Vec<String> = edits.iter().flat_map(|(.., text)| words(text)).collect();
        for (span, local) in binders.into_iter().filter(|(_, local)| taken.contains(&program[*local].name)) {
            edits.push((span, local, format!("{}'", program[local].name)));
        }
        edited(program, program[expr].span, edits)
    }

    /// The source of a pattern that has just been entered, with its variables as the path names them.
    pub fn pattern(&self, pattern: PatternId, frame: Frame) -> String {
        let program = self.program();
        let is_compound = matches!(program[pattern].kind, PatternKind::Construct(CtorId::CONS, _));
        let holes = program.pattern_locals(pattern).into_iter().map(|local| (program[local].span, local, is_compound));
        edited(program, program[pattern].span, self.values_for(Tense::Then, holes.collect(), frame))
    }

    /// The text for the first few uses of variables. Each use tells whether it must be read as one argument.
    fn values_for(&self, tense: Tense, mut uses: Vec<(Span, LocalId, bool)>, frame: Frame) -> Vec<Edit> {
        uses.sort_unstable();
        let edit = |(span, local, is_tight)| {
            let value = self.local(frame, local)?;
            // Only the top of a variable's value was noted as it stood.
            let text = self.value_in(if value.var().is_some() { tense } else { Tense::Now }, value);
            Some((span, local, if is_tight { as_argument(text) } else { text }))
        };
        uses.into_iter().take(LONGEST_SOURCE / 2).filter_map(edit).collect()
    }

    /// Whether a variable of `expr` is an unknown in `frame`.
    pub fn names_an_unknown(&self, expr: ExprId, frame: Frame) -> bool {
        let is_unknown = |value: &Value| self.state().resolve(value).var().is_some();
        self.program().free_locals([expr]).into_iter().any(|local| self.local(frame, local).is_some_and(is_unknown))
    }

    pub fn is_users(&self, expr: ExprId) -> bool {
        !self.program().is_built_in(self.program()[expr].span)
    }

    /// Where `expr` is or, if that is in a library, the user's call that led there.
    pub fn place(&self, expr: ExprId, frame: Frame) -> Option<Span> {
        let expr = if self.is_users(expr) { expr } else { self.calls[frame?].site? };
        Some(self.program()[expr].span)
    }

    pub fn place_of_goal(&self, goal: GoalId) -> Option<Span> {
        self.place(self.state().agenda[goal].origin, self.home(goal))
    }

    /// What a parked goal is to decide.
    pub fn goal(&self, goal: GoalId) -> String {
        let (program, agenda, frame) = (self.program(), &self.state().agenda, self.home(goal));
        let (origin, call) = (agenda[goal].origin, self.shown(frame).map(|call| self.call_text(Tense::Now, call)));
        let source = |expr| self.source(Tense::Now, expr, frame);
        let is_denied =
            agenda.args(goal).last().is_some_and(|result| self.state().resolve(result).truth() == Some(false));
        match (agenda[goal].task, &program[origin].kind, call) {
            (_, _, Some(call)) if !self.is_users(origin) => call,
            (Task::Misfit(site, row), ExprKind::Match { subject, arms }, _) => {
                let pattern = arms[self.engine.site(site).rows[row as usize].arm as usize].pattern;
                let pattern = one_line(program.sources.text(program[pattern].span), LONGEST_VALUE);
                format!("{} does not fit the arm {pattern}", source(*subject))
            }
            (Task::Choose(..) | Task::Continue(_), _, Some(call)) => call,
            (Task::Choose(..), ExprKind::Match { subject, .. }, _) => format!("match {} with …", source(*subject)),
            (Task::Choose(..), ExprKind::If { condition, written: Conditional::If, .. }, _) => {
                format!("if {} then …", source(*condition))
            }
            (Task::Truth(_) | Task::Absent, ..) if is_denied => {
                let text = source(origin);
                if text.starts_with('(') { format!("not {text}") } else { format!("not ({text})") }
            }
            _ => source(origin),
        }
    }

    /// The parked goals, left to right. The goals of one call count once.
    pub fn waiting(&self, most: usize) -> Vec<String> {
        let mut goals: Vec<GoalId> = self.state().agenda.parked().collect();
        goals.dedup_by_key(|&mut goal| {
            let (parked, call) = (&self.state().agenda[goal], self.shown(self.home(goal)));
            let is_call = !self.is_users(parked.origin) || matches!(parked.task, Task::Choose(..) | Task::Continue(_));
            call.filter(|_| is_call).ok_or(goal)
        });
        first_few(goals.iter().map(|&goal| self.goal(goal)), goals.len(), most)
    }

    /// Such as `x = 1 :: rest`, for each unknown of the query that something is known of.
    pub fn bindings(&self) -> Vec<String> {
        let known = self.unknowns.iter().map(|(_, name, value)| (name, self.value(value)));
        let known: Vec<_> = known.filter(|(name, value)| *name != value).collect();
        first_few(known.iter().map(|(name, value)| format!("{name} = {value}")), known.len(), 12)
    }

    /// What is required of the unknowns that have been shown.
    pub fn constraints(&mut self) -> Vec<String> {
        let mut roots = self.names.open(self.state());
        roots.truncate(UNKNOWNS_CONSTRAINED);
        self.constraints_on(&roots)
    }

    /// `constraints`, after a step that has failed. A solver that has met a conflict can tell only its bounds.
    pub fn last_constraints(&mut self) -> Vec<String> {
        if !matches!(self.state().cause, Cause::Arithmetic) {
            return self.constraints();
        }
        let bounds = self.names.open(self.state()).into_iter().take(UNKNOWNS_CONSTRAINED).flat_map(|root| {
            let (least, greatest) =
                self.state().int_var(root).map_or((None, None), |int| self.state().solver.bounds(int));
            let name = self.name(root);
            if least == greatest {
                return [least.map(|value| format!("{name} = {value}")), None];
            }
            [least.map(|least| format!("{least} <= {name}")), greatest.map(|greatest| format!("{name} <= {greatest}"))]
        });
        bounds.flatten().map(|bound| cut(bound, LONGEST_SOURCE)).collect()
    }

    pub fn constraints_on(&mut self, roots: &[Var]) -> Vec<String> {
        let unknowns: Vec<Value> = roots.iter().copied().map(Value::unknown).collect();
        let answer =
            Answer::export(&mut self.machine.state, self.engine.program(), &unknowns, true).unwrap_or_default();
        // An answer numbers its unknowns in order of appearance, which is the order of `roots`.
        let rename = |constraint: &str| {
            let mut text = constraint[..constraint.floor_char_boundary(SOURCE_READ)].to_owned();
            for (range, _) in tokens(&text).into_iter().rev() {
                let Some(number) = text[range.clone()].strip_prefix('_').and_then(|digits| digits.parse().ok()) else {
                    continue;
                };
                let hidden = || format!("_n{}", number - roots.len());
                text.replace_range(range, &roots.get::<usize>(number).map_or_else(hidden, |&root| self.name(root)));
            }
            cut(text, LONGEST_SOURCE)
        };
        let text = answer.text(&self.engine, &[]);
        first_few(text.constraints().map(rename), text.constraints().len(), 12)
    }
}
