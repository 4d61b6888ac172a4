//! `analyze`, of a file or of one name.

use std::sync::Arc;

use crate::analysis::flow::{self, Report, Summary};
use crate::analysis::specs;
use crate::core::{Input, Loaded};
use crate::syntax::{FileId, Sources, decode};
use crate::{Error, Message, Session, Source, Status, World};

/// What functions can return and raise, for all inputs at once, and what can go wrong in them.
pub struct Analysis {
    report: Report,
    sources: Sources,
}

impl Analysis {
    /// Analyses the functions in `only`, or else the whole source. None of it is run.
    ///
    /// # Errors
    /// If the source does not load, or does not define one of `only`.
    pub fn new(
        world: Arc<dyn World>,
        source: Source<'_>,
        only: &[String],
        warn: &dyn Fn(&Message),
    ) -> Result<Self, Error> {
        let mut session = Session::in_world(world);
        let loaded = match session.load_quietly(source) {
            Ok(script) => {
                script.warnings().iter().for_each(warn);
                script.loaded
            }
            Err(error) => as_prelude(&session, source).ok_or(error)?,
        };
        let engine = session.engine();
        let (program, mut picked) = (engine.program(), Vec::new());
        for name in only {
            let global = specs::lookup(program, &loaded, name).map_err(Error::misuse)?;
            if picked.iter().all(|(_, other)| *other != global) {
                picked.push((name.clone(), global));
            }
        }
        let (globals, items) = if only.is_empty() { (&loaded.defined, &loaded.items[..]) } else { (&picked, &[][..]) };
        Ok(Self::run(flow::Analysis { program, file: Some(loaded.file), specs: loaded.scope.specs(), globals, items }))
    }

    /// Analyses one name in a session. It has no summary unless it is a function.
    ///
    /// # Errors
    /// If the name is not in scope.
    pub fn of_name(session: &Session, name: &str) -> Result<Self, Error> {
        let global = session.scope.lookup(name).ok_or_else(|| session.undefined(name, std::iter::empty()))?;
        let (engine, specs, globals) = (session.engine(), session.scope.specs(), &[(name.to_owned(), global)]);
        Ok(Self::run(flow::Analysis { program: engine.program(), file: None, specs, globals, items: &[] }))
    }

    fn run(analysis: flow::Analysis<'_>) -> Self {
        Self { report: analysis.run(), sources: analysis.program.sources.clone() }
    }

    /// One for each function and each bare expression, in order.
    pub fn summaries(&self) -> &[Summary] {
        &self.report.summaries
    }

    /// Each after the name of its kind, such as `no-return`.
    pub fn warnings(&self) -> impl Iterator<Item = (&'static str, Message)> {
        self.report.warnings.iter().map(|each| (each.kind.name(), Message::new(each.diagnostic(), &self.sources)))
    }

    /// An object for each summary, and then for each warning.
    pub fn to_json(&self) -> impl Iterator<Item = serde_json::Value> {
        let warnings = self.report.warnings.iter().map(|warning| warning.to_json(&self.sources));
        self.summaries().iter().map(|summary| summary.to_json(&self.sources)).chain(warnings)
    }

    /// An error if there is a warning, and else stopped if a function was too large to analyse.
    pub fn status(&self) -> Status {
        if !self.report.warnings.is_empty() {
            Status::Error
        } else if self.summaries().iter().any(|summary| summary.gave_up) {
            Status::Stopped
        } else {
            Status::Success
        }
    }
}

/// The prelude's source names primitives, so it does not load as a script. Its built-in copy serves instead.
pub(crate) fn as_prelude(session: &Session, source: Source<'_>) -> Option<Loaded> {
    let (Input::File(path), file, scope) = (source.0, FileId::default(), session.scope.clone()) else { return None };
    // A pipe can be read only once.
    let is_prelude = session.world.is_file(path)
        && decode(&session.world.read(path).ok()?).ok()? == *session.engine().program().sources.file(file).text;
    let defined = scope.names().map(|(name, global)| (name.to_owned(), global)).collect();
    is_prelude.then_some(Loaded {
        file,
        items: Vec::new(),
        scope,
        defined,
        imports: Vec::new(),
        warnings: Vec::new(),
        suspects: Vec::new(),
    })
}
