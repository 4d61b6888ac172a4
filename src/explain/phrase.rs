//! Puts the parts of a path into the user's words: values, calls, source with its variables filled in, and goals.
//!
//! Invariant: every phrase is one short line with no control character, however large what it describes.

use std::cell::RefCell;

use super::path::{Frame, Path};
use crate::core::{
    Conditional, CtorId, ExprId, ExprKind, FunctionId, LocalId, PatternId, PatternKind, Primitive, Program,
};
use crate::engine::{Cause, GoalId, GoalKind, Handle, Printer, Var};
use crate::syntax::{self, Span};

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
    function
        .name
        .clone()
        .unwrap_or_else(|| in_brackets(program, function.span, one_line(program.sources.text(function.span), 30)))
}

/// `text`, which stands for the source at `span`, in brackets unless that has its own.
fn in_brackets(program: &Program, span: Span, text: String) -> String {
    let source = program.sources.text(span);
    if source.starts_with('(') && source.ends_with(')') { text } else { format!("({text})") }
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
        self.names.now(&self.cursor, var)
    }

    pub fn value(&self, value: &Handle) -> String {
        self.value_in(Tense::Now, value)
    }

    pub fn value_in(&self, tense: Tense, value: &Handle) -> String {
        self.phrase(tense, value, false, &RefCell::default())
    }

    /// The names in the text are added to `names`.
    fn phrase(&self, tense: Tense, value: &Handle, is_argument: bool, names: &RefCell<Vec<String>>) -> String {
        let program = self.program();
        let value = if tense == Tense::Now { self.cursor.glimpse(value) } else { value.clone() };
        let noted = |name: String| {
            names.borrow_mut().push(name.clone());
            name
        };
        if let Some(function) = value.function() {
            let name = noted(function_name(program, function));
            return if value.parts().len() > program[function].captures.len() { format!("({name} …)") } else { name };
        }
        let name = |var| noted(if tense == Tense::Now { self.name(var) } else { self.names.then(&self.cursor, var) });
        let mut printer = Printer::new(&program.ctors, LONGEST_VALUE);
        printer.names = Some(&name);
        if is_argument { printer.show_argument(&value) } else { printer.show(&value) }
    }

    /// A call and its arguments, with no word of its result.
    pub fn application(&self, tense: Tense, call: usize) -> String {
        let call = &self.calls[call];
        let args = call.args.iter().map(|arg| self.phrase(tense, arg, true, &RefCell::default()));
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
        let taken = RefCell::default();
        let mut edits = self.values_for(tense, holes, frame, &taken);
        // A variable that the source binds itself must not be taken for an unknown of the same name.
        for (span, local) in binders.into_iter().filter(|(_, local)| taken.borrow().contains(&program[*local].name)) {
            edits.push((span, local, format!("{}'", program[local].name)));
        }
        edited(program, program[expr].span, edits)
    }

    /// The source of a pattern that has just been entered, with its variables as the path names them.
    pub fn pattern(&self, pattern: PatternId, frame: Frame) -> String {
        let program = self.program();
        let is_compound = matches!(program[pattern].kind, PatternKind::Construct(CtorId::CONS, _));
        let holes = program.pattern_locals(pattern).into_iter().map(|local| (program[local].span, local, is_compound));
        edited(
            program,
            program[pattern].span,
            self.values_for(Tense::Then, holes.collect(), frame, &RefCell::default()),
        )
    }

    /// The text for the first few uses of variables. Each use tells whether it must be read as one argument.
    fn values_for(
        &self,
        tense: Tense,
        mut uses: Vec<(Span, LocalId, bool)>,
        frame: Frame,
        names: &RefCell<Vec<String>>,
    ) -> Vec<Edit> {
        uses.sort_unstable();
        let edit = |(span, local, is_tight)| {
            let value = self.local(frame, local)?;
            // Only the top of a variable's value was noted as it stood.
            Some((
                span,
                local,
                self.phrase(if value.var().is_some() { tense } else { Tense::Now }, value, is_tight, names),
            ))
        };
        uses.into_iter().take(LONGEST_SOURCE / 2).filter_map(edit).collect()
    }

    /// Whether a variable of `expr` is an unknown in `frame`.
    pub fn names_an_unknown(&self, expr: ExprId, frame: Frame) -> bool {
        let is_unknown = |value: &Handle| self.cursor.resolve(value).var().is_some();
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
        self.place(self.cursor.goal(goal).origin, self.home(goal))
    }

    /// What a parked goal is to decide.
    pub fn goal(&self, goal: GoalId) -> String {
        let (program, parked, frame) = (self.program(), self.cursor.goal(goal), self.home(goal));
        let (origin, call) = (parked.origin, self.shown(frame).map(|call| self.call_text(Tense::Now, call)));
        let source = |expr| self.source(Tense::Now, expr, frame);
        let is_denied = parked.args.last().is_some_and(|result| self.cursor.resolve(result).truth() == Some(false));
        match (parked.kind, &program[origin].kind, call) {
            (_, _, Some(call)) if !self.is_users(origin) => call,
            (GoalKind::Misfit(arm), ExprKind::Match { subject, arms }, _) => {
                let pattern = one_line(program.sources.text(program[arms[arm].pattern].span), LONGEST_VALUE);
                format!("{} does not fit the arm {pattern}", source(*subject))
            }
            (GoalKind::Arms | GoalKind::Call | GoalKind::Tabled, _, Some(call)) => call,
            (GoalKind::Arms, ExprKind::Match { subject, .. }, _) => format!("match {} with …", source(*subject)),
            (GoalKind::Arms, ExprKind::If { condition, written: Conditional::If, .. }, _) => {
                format!("if {} then …", source(*condition))
            }
            (GoalKind::Claim, ..) if is_denied => {
                format!("not {}", in_brackets(program, program[origin].span, source(origin)))
            }
            _ => source(origin),
        }
    }

    /// The parked goals, left to right. The goals of one call count once.
    pub fn waiting(&self, most: usize) -> Vec<String> {
        let mut goals: Vec<GoalId> = self.cursor.parked().collect();
        goals.dedup_by_key(|&mut goal| {
            let (parked, call) = (self.cursor.goal(goal), self.shown(self.home(goal)));
            let is_call = !self.is_users(parked.origin) || matches!(parked.kind, GoalKind::Arms | GoalKind::Call);
            call.filter(|_| is_call).ok_or(goal)
        });
        first_few(goals.iter().map(|&goal| self.goal(goal)), goals.len(), most)
    }

    /// Such as `x = 1 :: rest`, for each unknown of the query that something is known of.
    pub fn bindings(&self) -> Vec<String> {
        let is_known = |(_, name, value): &&(LocalId, String, Handle)| {
            self.cursor.resolve(value).var().is_none_or(|root| self.name(root) != *name)
        };
        let known: Vec<_> = self.unknowns.iter().filter(is_known).collect();
        let lines: Vec<String> =
            known.iter().map(|(_, name, value)| format!("{name} = {}", self.value(value))).collect();
        first_few(lines, known.len(), 12)
    }

    /// What is required of the unknowns that have been shown.
    pub fn constraints(&mut self) -> Vec<String> {
        let mut roots = self.names.open(&self.cursor);
        roots.truncate(UNKNOWNS_CONSTRAINED);
        self.constraints_on(&roots)
    }

    /// `constraints`, after a step that has failed. A solver that has met a conflict can tell only its bounds.
    pub fn last_constraints(&mut self) -> Vec<String> {
        if !matches!(self.cursor.cause(), Cause::Arithmetic) {
            return self.constraints();
        }
        let bounds = self.names.open(&self.cursor).into_iter().take(UNKNOWNS_CONSTRAINED).flat_map(|root| {
            let (least, greatest) = self.cursor.bounds(root);
            let name = self.name(root);
            if least == greatest {
                return [least.map(|value| format!("{name} = {value}")), None];
            }
            [least.map(|least| format!("{least} <= {name}")), greatest.map(|greatest| format!("{name} <= {greatest}"))]
        });
        bounds.flatten().map(|bound| cut(bound, LONGEST_SOURCE)).collect()
    }

    pub fn constraints_on(&mut self, roots: &[Var]) -> Vec<String> {
        let names: Vec<String> = roots.iter().map(|&root| self.name(root)).collect();
        let constraints = self.cursor.constraints(roots, &names);
        first_few(constraints.iter().map(|constraint| cut(constraint.clone(), LONGEST_SOURCE)), constraints.len(), 12)
    }
}
