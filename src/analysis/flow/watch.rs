//! What the user's calls, operators and matches were given and gave, in each context, for the warnings at load.
//!
//! Invariant: the root covers every run of the code in the region, so what holds in all the sightings of a place there
//! holds whenever a run gets to it.

use std::collections::BTreeMap;

use super::Flow;
use super::calls::{Body, ContextId};
use super::effects::{Effects, Hazard};
use super::roots::{Definitions, Root};
use super::store::CellId;
use super::value::Value;
use crate::core::{ExprId, Program};
use crate::syntax::{FileId, Span};

const MOST_CONTEXTS: usize = 12;

pub struct Watch {
    pub region: Span,
    /// Whether all but the region and the prelude is taken to give anything.
    is_shallow: bool,
    /// The last in each context, which is the one on all its inputs.
    seen: BTreeMap<(ExprId, ContextId), Sighting>,
}

#[derive(Clone, Default)]
pub struct Sighting {
    /// The arguments, the operands or the subject.
    pub operands: Vec<Value>,
    pub value: Value,
    /// For a call: what is called, the context if that is one function, and the hazard if it can only go wrong.
    pub callee: Value,
    pub context: Option<ContextId>,
    pub doom: Option<Hazard>,
}

impl Sighting {
    pub fn of(operands: Vec<Value>, value: Value) -> Self {
        Self { operands, value, ..Self::default() }
    }

    pub fn of_call(
        callee: Value,
        operands: Vec<Value>,
        (value, effects): (&Value, &Effects),
        context: Option<ContextId>,
    ) -> Self {
        let raises_its_own = !effects.raises.keeping(|cell| cell != CellId::NO_MATCH).is_empty();
        let doom = effects.hazards.first().copied().filter(|_| value.is_empty() && !effects.fails && !raises_its_own);
        Self { operands, value: value.clone(), callee, context, doom }
    }
}

impl<'p> Flow<'p> {
    /// Analyses the root, which is the first context. See `gave_up` for whether the effort was enough.
    pub(super) fn watched(
        (program, definitions): (&'p Program, &'p Definitions),
        (region, root): (Span, Root<'p>),
        effort: usize,
        is_shallow: bool,
    ) -> Self {
        let watch = Some(Watch { region, is_shallow, seen: BTreeMap::new() });
        let (file, max_contexts) = (Some(region.file), Some(MOST_CONTEXTS));
        let mut flow = Self { file, max_contexts, watch, ..Self::new(program, definitions, effort) };
        flow.add_context(Body::Root(root));
        flow.settle();
        flow
    }

    pub(super) fn is_out_of_sight(&self, definition: Span) -> bool {
        let is_hidden = |watch: &Watch| watch.is_shallow && !watch.region.contains(definition);
        self.watch.as_ref().is_some_and(is_hidden) && definition.file != FileId::default()
    }

    #[inline]
    pub(super) fn note(&mut self, site: ExprId, sighting: impl FnOnce() -> Sighting) {
        if self.watch.is_some() && !self.is_built_in(site) {
            let key = (site, self.store.reader);
            self.watch.iter_mut().next().map(|watch| watch.seen.insert(key, sighting()));
        }
    }

    /// The places in the region that have been seen, inner ones first.
    pub(super) fn sites(&self) -> Vec<ExprId> {
        let is_own =
            |&site: &ExprId| self.watch.as_ref().is_some_and(|watch| watch.region.contains(self.program[site].span));
        let mut sites = Vec::from_iter(self.all_sites().filter(is_own));
        sites.dedup();
        sites
    }

    pub(super) fn all_sites(&self) -> impl Iterator<Item = ExprId> {
        self.watch.iter().flat_map(|watch| watch.seen.keys().map(|key| key.0))
    }

    pub(super) fn sightings(&self, site: ExprId) -> impl Iterator<Item = (ContextId, &Sighting)> {
        let from_site = self.watch.iter().flat_map(move |watch| watch.seen.range((site, ContextId::default())..));
        from_site.take_while(move |(key, _)| key.0 == site).map(|(key, sighting)| (key.1, sighting))
    }

    /// What `test` makes of the first sighting of a place, if it makes something of them all.
    pub(super) fn always<T>(&self, site: ExprId, test: impl Fn(&Sighting) -> Option<T>) -> Option<T> {
        let mut findings = self.sightings(site).map(|(_, sighting)| test(sighting));
        let first = findings.next()??;
        findings.all(|finding| finding.is_some()).then_some(first)
    }

    /// Whether a call that the program does not make has a result.
    pub(super) fn would_return(&mut self, callee: &Value, args: &[Value], effort: usize) -> bool {
        let (watch, reader) = (self.watch.take(), self.add_context(Body::Root(Root::Specs(&[]))));
        (self.effort, self.store.reader) = (effort, reader);
        self.contexts_made.clear();
        self.apply(None, callee, (args, 0));
        self.settle();
        let returns = !self.apply(None, callee, (args, 0)).is_empty() && !self.gave_up();
        (self.watch, self.effort) = (watch, effort);
        returns
    }
}
