//! The whole programs in `benches/field/`: a folder for each family, and two files for each program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::gecode;
use crate::peers::Peer;
use crate::process::{Finished, Measured};

pub struct Family {
    pub name: String,
    pub peer: Peer,
    pub programs: Vec<Program>,
}

pub struct Program {
    /// Its family's name and its own, as in `terms/ski-t`.
    pub name: String,
    pub ours: Script,
    pub theirs: Script,
}

/// A file, and what it says that it prints.
pub struct Script {
    pub path: PathBuf,
    output: Vec<String>,
}

/// A family for each folder in `folder` that holds a `.rel` file.
pub fn families(folder: &str) -> Result<Vec<Family>> {
    let mut families = Vec::new();
    for folder in entries(&crate::root().join(folder))?.iter().filter(|path| path.is_dir()) {
        let mut files = entries(folder)?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "rel"));
        let Some(first) = files.first() else { continue };
        let name = stem(folder);
        let peer = peer_of(&name, first)?;
        let programs = files.iter().map(|file| program(&name, file, peer)).collect::<Result<_>>()?;
        families.push(Family { name, peer, programs });
    }
    Ok(families)
}

/// The file beside a program tells its peer. Two peers read Scheme, so Barliman's family is known by its name.
fn peer_of(family: &str, file: &Path) -> Result<Peer> {
    let peers: &[Peer] =
        if family == "barliman" { &[Peer::Barliman] } else { &[Peer::MiniKanren, Peer::Prolog, Peer::Gecode] };
    let peer = peers.iter().find(|peer| file.with_extension(peer.extension()).exists());
    peer.copied().with_context(|| format!("{} has no program for a peer beside it", file.display()))
}

fn program(family: &str, file: &Path, peer: Peer) -> Result<Program> {
    let ours = Script::read(file.to_owned())?;
    ensure!(!ours.output.is_empty(), "{} does not give its output after `--> `", file.display());
    let theirs = Script::read(file.with_extension(peer.extension()))?;
    Ok(Program { name: format!("{family}/{}", stem(file)), ours, theirs })
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Script {
    fn read(path: PathBuf) -> Result<Self> {
        let text = std::fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let output = text.lines().filter_map(|line| line.trim_start_matches([';', '%']).strip_prefix("--> "));
        Ok(Self { output: output.map(str::to_owned).collect(), path })
    }

    /// The cost of a run, if it printed the right lines.
    pub fn cost(&self, run: Finished) -> Measured {
        let run = run.succeeded()?;
        let run = if self.path.extension().is_some_and(|it| it == Peer::Gecode.extension()) {
            gecode::plain(run)?
        } else {
            run
        };
        if self.fits(run.stdout.lines().collect()) { run.total_cost() } else { Err("wrong output".to_owned()) }
    }

    /// The lines may come in any order, and `*` stands for any one. A file that gives none must only find something.
    fn fits(&self, mut printed: Vec<&str>) -> bool {
        if self.output.is_empty() {
            return !matches!(printed[..], [] | ["()"]);
        }
        let same_count = printed.len() == self.output.len();
        let mut take = |line| printed.iter().position(|each| each == line).map(|at| printed.swap_remove(at)).is_some();
        same_count && self.output.iter().filter(|line| *line != "*").all(&mut take)
    }
}
