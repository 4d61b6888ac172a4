//! What an editor asks about a file: its errors and warnings, what its names mean, and what can be typed next.
//!
//! Offsets are bytes of the text that [`decode`](crate::text::decode) gives.
//!
//! ```
//! use std::sync::Arc;
//! use relish::editor::Document;
//! use relish::{Source, System};
//!
//! let text = "let double n = 2 * n\nexists x. double x == [4]";
//! let document = Document::new(Arc::new(System), Source::text("a.rel", text))?;
//! assert_eq!(document.messages()[0].summary(), "these two sides can never be equal");
//! assert_eq!(document.symbol_at(33).unwrap().home.unwrap().bytes, 4..10);
//! # Ok::<(), relish::Error>(())
//! ```

mod lens;
mod offers;
mod symbols;

use std::sync::Arc;

pub use self::lens::try_query;
pub use self::offers::{Entry, Hover, Role, Suggestion};
pub use self::symbols::Symbol;
use crate::analysis::flow;
use crate::core::{LIBRARIES, Loaded, PRELUDE};
use crate::syntax::Diagnostic;
use crate::tools::as_prelude;
use crate::{Error, Message, Session, Source, World};

/// A file that has been checked as far as it can be. None of it has run.
pub struct Document {
    session: Session,
    loaded: Loaded,
    errors: Vec<Diagnostic>,
    /// How many constructors the prelude has.
    built_in_ctors: usize,
}

impl Document {
    /// # Errors
    /// If the source cannot be read, or is not text.
    pub fn new(world: Arc<dyn World>, source: Source<'_>) -> Result<Self, Error> {
        let mut session = Session::in_world(world);
        let built_in_ctors = session.engine().program().ctors.iter().len();
        let (loaded, errors) = match as_prelude(&session, source) {
            Some(loaded) => (loaded, Vec::new()),
            None => session.examine(source)?,
        };
        Ok(Self { session, loaded, errors, built_in_ctors })
    }

    /// Its errors and warnings, in order. Those of the files that it imports come first.
    pub fn messages(&self) -> Vec<Message> {
        let mistakes = flow::mistakes(self.session.engine().program(), &self.loaded, &self.errors);
        let mut all = [&self.errors[..], &self.loaded.warnings, &mistakes].concat();
        all.sort_by_key(|each| each.span.filter(|span| span.file == self.loaded.file));
        all.into_iter().map(|each| self.session.message(each)).collect()
    }

    fn text(&self) -> Arc<str> {
        self.session.engine().program().sources.file(self.loaded.file).text.clone()
    }
}

/// The text of the prelude or of a `std/` library, by the name that a [`Place`](crate::Place) has for it.
pub fn library_source(name: &str) -> Option<&'static str> {
    LIBRARIES.iter().chain(&[("prelude", PRELUDE)]).find(|library| library.0 == name).map(|library| library.1)
}
