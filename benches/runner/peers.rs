//! The systems that relish is compared with, each set up to run at its best. A missing one is reported, never fatal.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::chez::Chez;
use crate::gecode::Gecode;
use crate::process::{self, Measured};

pub const SET_UP_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy)]
pub enum Peer {
    MiniKanren,
    Barliman,
    Prolog,
    Gecode,
}

impl Peer {
    pub fn name(self) -> &'static str {
        match self {
            Self::MiniKanren => "miniKanren",
            Self::Barliman => "Barliman",
            Self::Prolog => "SWI-Prolog",
            Self::Gecode => "Gecode",
        }
    }

    /// What the name of a program for it ends with.
    pub fn extension(self) -> &'static str {
        match self {
            Self::MiniKanren | Self::Barliman => "scm",
            Self::Prolog => "pl",
            Self::Gecode => "mzn",
        }
    }
}

/// Each peer is looked for when it is first needed.
#[derive(Default)]
pub struct Peers {
    minikanren: OnceCell<Option<Chez>>,
    barliman: OnceCell<Option<Chez>>,
    prolog: OnceCell<Option<&'static str>>,
    gecode: OnceCell<Option<Gecode>>,
    compiled_workloads: OnceCell<Option<PathBuf>>,
}

impl Peers {
    /// The command that runs the peer's query of that name, or that only starts it. None if the peer is missing.
    pub fn command(&self, peer: Peer, query: Option<&str>) -> Option<Command> {
        match peer {
            Peer::MiniKanren => {
                let chez = self.minikanren()?;
                let object = self.compiled_workloads.get_or_init(|| reported(peer, chez.compile_workloads()));
                let mut command = chez.run(object.as_ref()?);
                command.args(query);
                Some(command)
            }
            Peer::Barliman | Peer::Gecode => None,
            Peer::Prolog => {
                let goal = query.map_or("true".to_owned(), |name| format!("measure(print_answers('{name}'))"));
                self.prolog(&goal, Path::new("benches/peers/prolog.pl"))
            }
        }
    }

    /// The command that runs the `main` of a file, or why the file cannot be run. None if the peer is missing.
    pub fn program(&self, peer: Peer, file: &Path) -> Option<Measured<Command>> {
        let compiled = |chez: &Chez| Ok(chez.run(&chez.compile_program(file)?));
        match peer {
            Peer::MiniKanren => self.minikanren().map(compiled),
            Peer::Barliman => self.barliman().map(compiled),
            Peer::Prolog => self.prolog("measure_main", file).map(Ok),
            Peer::Gecode => {
                self.gecode.get_or_init(|| reported(peer, Gecode::new())).as_ref().map(|it| it.program(file))
            }
        }
    }

    fn minikanren(&self) -> Option<&Chez> {
        self.minikanren.get_or_init(|| reported(Peer::MiniKanren, Chez::with_minikanren())).as_ref()
    }

    fn barliman(&self) -> Option<&Chez> {
        self.barliman.get_or_init(|| reported(Peer::Barliman, Chez::with_barliman())).as_ref()
    }

    fn prolog(&self, goal: &str, file: &Path) -> Option<Command> {
        let mut command = Command::new((*self.prolog.get_or_init(|| reported(Peer::Prolog, installed(&["swipl"]))))?);
        command.args(["-O", "-g", goal, "-t", "halt", "benches/peers/measure.pl"]).arg(file);
        Some(command)
    }
}

fn reported<T>(peer: Peer, found: Measured<T>) -> Option<T> {
    found.inspect_err(|reason| eprintln!("note: {} is left out: {reason}", peer.name())).ok()
}

/// The first of a program's names that runs.
pub fn installed(names: &[&'static str]) -> Measured<&'static str> {
    let runs = |name: &&str| process::run(Command::new(name).arg("--version"), SET_UP_TIMEOUT).is_ok();
    names.iter().copied().find(runs).ok_or_else(|| format!("`{}` is not installed", names[0]))
}
