//! What a submission may import: `std/`, what the reference imports, and what the teacher allows.
//!
//! Invariant: no other file is opened, and a refusal is the same whether or not the file exists. Otherwise a submission
//! could pass by importing the reference, or have a private file quoted in its report.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::world::{Found, Refused, World, as_stored, without_dots};

/// The world as a submission is loaded from it.
pub struct ImportRule {
    world: Arc<dyn World>,
    /// Files and folders. All paths here are canonical.
    allowed: Vec<PathBuf>,
    /// To allow a folder that holds it does not allow it.
    reference: Option<PathBuf>,
}

impl ImportRule {
    pub fn new<'a>(
        world: Arc<dyn World>,
        allowed: impl IntoIterator<Item = &'a PathBuf>,
        reference: Option<&Path>,
    ) -> Self {
        let allowed = allowed.into_iter().filter_map(|path| world.canonical(path).ok()).collect();
        Self { allowed, reference: reference.and_then(|path| world.canonical(path).ok()), world }
    }

    fn admit(&self, path: PathBuf) -> Result<Found, Refused> {
        let identity = self.world.canonical(&path).map_err(|_| Refused::Forbidden)?;
        let is_reference = self.reference.as_ref() == Some(&identity);
        let covers =
            |allowed: &PathBuf| if is_reference { *allowed == identity } else { identity.starts_with(allowed) };
        if self.allowed.iter().any(covers) && self.world.is_file(&identity) {
            Ok(Found { path, identity })
        } else {
            Err(Refused::Forbidden)
        }
    }
}

impl World for ImportRule {
    /// An archive can hold a link, which does what an import would. A link such as `/dev/stdin` is the teacher's own.
    fn find(&self, path: &Path) -> Result<Found, Refused> {
        let is_handed_in = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rel"));
        if is_handed_in && self.world.is_link(path) { self.admit(path.to_owned()) } else { self.world.find(path) }
    }

    fn find_import(&self, folder: &Path, written: &str) -> Result<Found, Refused> {
        // On disk, `private/../allowed.rel` is found only if `private` exists, so `..` is resolved as text.
        self.admit(as_stored(&*self.world, folder, &without_dots(Path::new(written))))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.world.read(path)
    }

    fn read_data(&self, path: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        self.world.read_data(path, most_bytes)
    }

    fn now(&self) -> Duration {
        self.world.now()
    }
}
