//! What a submission may import: `std/`, what the reference imports, and what the teacher allows.
//!
//! Invariant: no other file is opened, and a refusal is the same whether or not the file exists. Otherwise a submission
//! could pass by importing the reference, or have a private file quoted in its report.

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::core::{Disk, Files, Found, Refused, as_on_disk};

#[derive(Clone, Debug)]
pub struct ImportRule {
    /// Files and folders. All paths here are canonical.
    allowed: Vec<PathBuf>,
    /// To allow a folder that holds it does not allow it.
    reference: Option<PathBuf>,
}

impl ImportRule {
    pub fn new<'a>(allowed: impl IntoIterator<Item = &'a PathBuf>, reference: Option<&Path>) -> Self {
        let allowed = allowed.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
        Self { allowed, reference: reference.and_then(|path| path.canonicalize().ok()) }
    }

    fn admit(&self, path: PathBuf) -> Result<Found, Refused> {
        let identity = path.canonicalize().map_err(|_| Refused::Forbidden)?;
        let is_reference = self.reference.as_ref() == Some(&identity);
        let covers =
            |allowed: &PathBuf| if is_reference { *allowed == identity } else { identity.starts_with(allowed) };
        if self.allowed.iter().any(covers) && identity.is_file() {
            Ok(Found { path, identity })
        } else {
            Err(Refused::Forbidden)
        }
    }
}

impl Files for ImportRule {
    /// An archive can hold a link, which does what an import would. A link such as `/dev/stdin` is the teacher's own.
    fn find(&self, path: &Path) -> Result<Found, Refused> {
        let is_handed_in = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rel"));
        if is_handed_in && path.is_symlink() { self.admit(path.to_owned()) } else { Disk.find(path) }
    }

    fn find_import(&self, folder: &Path, written: &str) -> Result<Found, Refused> {
        // On disk, `private/../allowed.rel` is found only if `private` exists, so `..` is resolved as text.
        let mut plain = PathBuf::new();
        for part in Path::new(written).components() {
            match (part, plain.components().next_back()) {
                (Component::ParentDir, Some(Component::Normal(_))) => _ = plain.pop(),
                _ => plain.push(part),
            }
        }
        self.admit(as_on_disk(folder, &plain))
    }

    fn read(&self, file: &Found) -> io::Result<Vec<u8>> {
        Disk.read(file)
    }
}
