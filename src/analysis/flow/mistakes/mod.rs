//! The warnings at load: what is certain to go wrong.
//!
//! Each definition is analysed on any arguments, and each query as it stands. Invariant: a warning says only what holds of
//! every run that gets to its place, and where the effort runs out there is none. One mistake gets one warning.

mod calls;
mod patterns;
mod recursion;
mod shapes;
mod slips;

pub use self::recursion::lacks_a_base_case;
use super::Flow;
use super::roots::{Definitions, Root};
use crate::core::{Conditional, Count, ExprId, ExprKind, FunctionId, Global, ItemKind, Loaded, Program, QueryForm};
use crate::syntax::limits::MOST_DIAGNOSTICS;
use crate::syntax::{Diagnostic, DiagnosticKind, Span};

/// The effort for a file: so much for each definition and query, within these bounds. A unit is about 200 ns.
const EFFORT_PER_REGION: usize = 50;
const FILE_EFFORT: (usize, usize) = (16_000, 60_000);

/// One definition or query may take this part of what is left, and this much if it does not look beyond itself.
const DEEP_SHARE: usize = 8;
const SHALLOW_EFFORT: usize = 2_000;

/// A definition or a query.
struct Region<'p> {
    span: Span,
    root: Root<'p>,
    /// The functions that it defines, inner ones too.
    functions: &'p [FunctionId],
    /// Its own expression if it is no function, and whether that must be a Boolean.
    top: Option<(ExprId, bool)>,
    /// Whether it is a query in which a path that raises is just no answer.
    is_search: bool,
}

/// The judgement of one region.
struct Review<'r, 'p> {
    program: &'p Program,
    region: &'r Region<'p>,
    flow: Flow<'p>,
    /// All its expressions.
    exprs: &'r [ExprId],
    found: &'r mut Found,
}

#[derive(Default)]
struct Found {
    warnings: Vec<Diagnostic>,
    /// The code whose failure is accounted for.
    blamed: Vec<Span>,
}

impl Found {
    fn add(&mut self, blamed: Span, warning: Diagnostic) {
        self.blamed.push(blamed);
        self.warnings.push(warning);
    }

    fn accounts_for(&self, place: Span) -> bool {
        self.blamed.iter().any(|blamed| blamed.contains(place))
    }

    fn has_some_in(&self, place: Span) -> bool {
        self.blamed.iter().any(|&blamed| place.contains(blamed))
    }
}

/// For the file's own code, less the items that hold one of `errors`.
pub fn mistakes(program: &Program, loaded: &Loaded, errors: &[Diagnostic]) -> Vec<Diagnostic> {
    let is_own = |&id: &FunctionId| program[id].span.file == loaded.file;
    let all = (0..program.functions.len() as u32).rev().map(FunctionId);
    let mut functions = Vec::from_iter(all.skip_while(|id| !is_own(id)).take_while(is_own));
    functions.sort_by_key(|&id| program[id].span);
    let (definitions, mut regions) = (Definitions::of_items(&loaded.items), regions(program, loaded, &functions));
    regions.retain(|region| !errors.iter().any(|error| error.span.is_some_and(|span| region.span.contains(span))));
    let mut found = Found { blamed: loaded.warnings.iter().filter_map(|it| it.span).collect(), ..Found::default() };
    let mut deep_effort = (regions.len() * EFFORT_PER_REGION).clamp(FILE_EFFORT.0, FILE_EFFORT.1);
    let mut shallow_effort = FILE_EFFORT.1;
    for region in &regions {
        if found.warnings.len() >= MOST_DIAGNOSTICS || shallow_effort == 0 {
            break;
        }
        let analyse = |left: &mut usize, most: usize, is_shallow: bool| {
            let flow = Flow::watched((program, &definitions), (region.span, region.root), most, is_shallow);
            *left -= most - flow.effort;
            (!flow.gave_up()).then_some(flow)
        };
        let (deep, shallow) = (deep_effort / DEEP_SHARE, shallow_effort.min(SHALLOW_EFFORT));
        let flow = analyse(&mut deep_effort, deep, false).or_else(|| analyse(&mut shallow_effort, shallow, true));
        let bodies = region.functions.iter().map(|&id| program[id].body).chain(region.top.map(|top| top.0));
        let exprs = Vec::from_iter(bodies.flat_map(|body| program.descendants(body)).take(FILE_EFFORT.1));
        shallow_effort = shallow_effort.saturating_sub(1 + exprs.len() / 8);
        patterns::review(program, region, &exprs, &mut found);
        let Some(flow) = flow else { continue };
        let (before, mut review) =
            (found.warnings.len(), Review { program, region, flow, exprs: &exprs, found: &mut found });
        review.slips(&loaded.suspects);
        review.shapes();
        let first_fault = review.found.warnings.len().max(before);
        review.goals();
        review.faults();
        review.recursions();
        review.calls();
        if region.top.is_some() && !region.is_search {
            found.warnings[first_fault..].iter_mut().for_each(|warning| warning.kind = DiagnosticKind::Foretold);
        }
    }
    found.warnings
}

fn regions<'p>(program: &Program, loaded: &'p Loaded, functions: &'p [FunctionId]) -> Vec<Region<'p>> {
    let region = |span: Span, root, top, is_search| {
        let from = &functions[functions.partition_point(|&id| program[id].span.start < span.start)..];
        let functions = &from[..from.partition_point(|&id| program[id].span.start < span.end)];
        Region { span, root, functions, top, is_search }
    };
    let defined = loaded.defined.iter().filter(|(_, global)| matches!(global, Global::Function(_)));
    let mut regions = Vec::from_iter(
        defined.map(|&(_, global)| region(program.span_of(global), Root::Call(global, None), None, false)),
    );
    for item in loaded.items.iter().filter(|item| item.span.file == loaded.file) {
        regions.push(match &item.kind {
            ItemKind::Define(it) => region(item.span, Root::Expr(it.value), Some((it.value, false)), false),
            ItemKind::Assert(goal) => region(item.span, Root::Expr(*goal), Some((*goal, true)), false),
            ItemKind::Ask { count, query } => {
                let top = Some((query.body, query.form == QueryForm::Exists));
                region(item.span, Root::Query(query), top, !matches!(count, Count::Bare))
            }
            ItemKind::Import(..) => continue,
        });
    }
    regions.sort_by_key(|region| region.span);
    regions
}

impl Review<'_, '_> {
    fn is_inside(&self, site: ExprId, is_wanted: impl Fn(&ExprKind) -> bool) -> bool {
        let outer = self.exprs.iter().map(|&expr| &self.program[expr]);
        outer.filter(|outer| outer.span.contains(self.program[site].span)).any(|outer| is_wanted(&outer.kind))
    }

    fn is_in_search(&self, site: ExprId) -> bool {
        self.region.is_search
            || self.is_inside(site, |kind| {
                matches!(kind, ExprKind::Exists { .. } | ExprKind::Either(_) | ExprKind::Grab { .. })
            })
    }

    fn is_denied(&self, site: ExprId) -> bool {
        self.is_inside(site, |kind| matches!(kind, ExprKind::If { written: Conditional::Not, .. }))
    }

    fn source(&self, expr: ExprId) -> String {
        crate::syntax::excerpt(self.program.sources.text(self.program[expr].span))
    }
}
