//! The code that the user asked for: files, and the lines and tests of a change.

use super::{
    arguments::Part,
    place::Place,
    project::{Project, current_folder},
};
use crate::{
    change::git::{Commit, Repository},
    change::{ChangedLines, ChangedTests, lines_in_diff, sources},
    error::{Context, Error, Result},
    policy::baseline,
    report::Report,
};
use mutest_core::mutant::{Catalog, Id, Location, Mutant};
use std::{
    collections::HashSet,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

pub struct Asked {
    /// Files and folders from the workspace root. None means all.
    files: Vec<Place>,
    /// Mutants outside those files that a baseline guards.
    guarded: HashSet<Id>,
    pub change: Option<Change>,
}

pub struct Change {
    lines: ChangedLines,
    pub tests: ChangedTests,
    pub base: Option<(Repository, Commit)>,
    /// The mutants that the changed tests reach or reached.
    pub reached: HashSet<Id>,
    /// The present source's mutants, found without building.
    pub listed: Vec<Catalog>,
}

impl Asked {
    pub fn resolve(project: &Project, files: &[PathBuf], part: &Part) -> Result<Self> {
        let root = &project.workspace.root;
        let place = |written: &PathBuf| {
            let place = Place::parse(written).map_err(Error::Usage)?;
            if place.lines.is_some() && [&place.path, &root.join(&place.path)].iter().any(|it| it.is_dir()) {
                return Err(Error::Usage(format!(
                    "`{}` is a folder, and has no lines",
                    place.path.display()
                )));
            }
            Ok(Place { path: from_root(&place.path, root)?, ..place })
        };
        let files = files.iter().map(place).collect::<Result<_>>()?;
        let change = match (&part.since, &part.in_diff) {
            (Some(revision), _) => Some(Change::since(project, revision)?),
            (None, Some(path)) => Some(Change::in_diff(project, path)?),
            (None, None) => None,
        };
        Ok(Self { files, guarded: HashSet::new(), change })
    }

    /// Refuses a named file that is no source of the selected packages.
    pub fn check_files(&self, catalogs: &[Catalog]) -> Result<()> {
        let is_known =
            |file: &&PathBuf| catalogs.iter().any(|catalog| Path::new(&catalog.file).starts_with(file));
        match self.files.iter().map(|place| &place.path).find(|file| !is_known(file)) {
            None => Ok(()),
            Some(file) => Err(Error::Usage(format!(
                "`{}` is not production code of the selected packages; -p and --workspace select others",
                file.display()
            ))),
        }
    }

    /// Naming files must not hide a loss from the baseline. Returns how many mutants that adds.
    pub fn guard(&mut self, earlier: &Report, catalogs: &[Catalog]) -> usize {
        let outside =
            baseline::guarded(earlier, catalogs).filter(|mutant| !self.names(&mutant.file, mutant.location));
        self.guarded = outside.map(|mutant| mutant.id).collect();
        self.guarded.len()
    }

    pub fn names(&self, file: &str, edit: Location) -> bool {
        self.files.is_empty() || self.files.iter().any(|place| place.holds(file, edit))
    }

    pub fn holds_place(&self, file: &str, location: Location) -> bool {
        self.names(file, location)
            && self.change.as_ref().is_none_or(|it| it.lines.touch_place(file, location))
    }

    pub fn holds(&self, mutant: &Mutant) -> bool {
        let touches = |change: &Change| change.lines.touch(mutant) || change.reached.contains(&mutant.id);
        (self.names(&mutant.file, mutant.location) || self.guarded.contains(&mutant.id))
            && self.change.as_ref().is_none_or(touches)
    }
}

impl Change {
    fn since(project: &Project, revision: &str) -> Result<Self> {
        let root = &project.workspace.root;
        let repository = Repository::open(root)?;
        let commit = repository.merge_base(revision)?;
        let files = repository.changes(&commit)?;
        let listed = project.workspace.list(&project.settings)?;
        let production = listed.iter().filter(|it| !it.mutants.is_empty()).map(|it| &*it.file).collect();
        let tests = ChangedTests::find(&files, &sources::read(root), &production)?;
        let base = Some((repository, commit));
        Ok(Self { lines: ChangedLines::of(&files), tests, base, reached: HashSet::new(), listed })
    }

    fn in_diff(project: &Project, path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = match path.to_str() {
            Some("-") => io::stdin().read_to_end(&mut bytes),
            _ => fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
        };
        read.when_asked_to(format_args!("read the diff {}", path.display()))?;
        let lines =
            lines_in_diff(&String::from_utf8_lossy(&bytes), &project.workspace.root, &current_folder()?)?;
        let listed = project.workspace.list(&project.settings)?;
        Ok(Self { lines, tests: ChangedTests::default(), base: None, reached: HashSet::new(), listed })
    }
}

/// A path may start at the current folder or, as the paths in reports do, at the workspace root.
fn from_root(file: &Path, root: &Path) -> Result<PathBuf> {
    let real_root = root.canonicalize().to(format_args!("find {}", root.display()))?;
    let candidates: Vec<_> =
        [file.into(), root.join(file)].into_iter().filter_map(|it: PathBuf| real(&it)).collect();
    if let Some(inside) = candidates.iter().find_map(|path| path.strip_prefix(&real_root).ok()) {
        return Ok(inside.into());
    }
    let name = file.display();
    Err(Error::Usage(match (candidates.is_empty(), file.extension()) {
        (false, _) => format!("`{name}` is outside the workspace {}", root.display()),
        (true, Some(_)) => format!("there is no file `{name}`"),
        (true, None) => {
            format!("there is no file `{name}`; a command comes before any flag, and --help lists them")
        }
    }))
}

/// Resolves all but a link to a file, which the compiler knows by the link's own name.
fn real(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    // Windows also has to mend the letter case of the file's own name.
    if path.is_file() && (!cfg!(windows) || path.is_symlink()) {
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    } else {
        path.canonicalize().ok()
    }
}
