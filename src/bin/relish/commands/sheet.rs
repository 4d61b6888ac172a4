//! Where `--csv` writes a table of verdicts.

use std::path::Path;

use anyhow::{Result, bail};
use relish::{Error, System, World};

use crate::console;

#[derive(Clone, Copy)]
pub struct Sheet<'a>(Option<&'a Path>);

impl<'a> Sheet<'a> {
    /// A bad name must not cost a whole run, so it is tried now.
    pub fn new(path: Option<&'a Path>) -> Result<Self> {
        if let Some(path) = path.filter(|_| !Self(path).is_the_output()) {
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rel")) {
                bail!(
                    "`--csv` would overwrite {}; give it the name of the table, such as verdicts.csv",
                    path.display()
                );
            }
            System::check_writable(path).map_err(cannot_write(path))?;
        }
        Ok(Self(path))
    }

    /// Nothing else may then be printed there.
    pub fn is_the_output(self) -> bool {
        self.0 == Some(Path::new("-"))
    }

    pub fn write(self, csv: &str) -> Result<(), Error> {
        match self.0 {
            _ if self.is_the_output() => console::out(csv.trim_end_matches('\n')),
            Some(path) => System.write(path, csv).map_err(cannot_write(path)),
            None => Ok(()),
        }
    }
}

fn cannot_write(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    Error::io(format!("write {}", path.display()))
}
