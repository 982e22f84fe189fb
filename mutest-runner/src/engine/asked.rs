//! The code that the user asked for: files, and the lines and tests of a change.

use super::{Engine, current_folder, place::Place};
use crate::{
    baseline,
    change::{ChangedLines, Changeset, Impact, Versions, lines_in_diff},
    error::{Context, Error, Result},
    events::Note,
    name_filter::{Pattern, admits_function},
    rebuildable::rebuildable,
    report::Report,
};
use mutest_core::mutant::{Catalog, Id, Location, Mutant};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

pub struct Asked {
    /// Files and folders from the workspace root. None means all.
    files: Vec<Place>,
    /// Mutants outside those files that a baseline guards.
    guarded: HashSet<Id>,
    pub change: Option<Change>,
}

/// What tells the change.
pub enum ChangeSource<'a> {
    Since(&'a str),
    Diff(String),
}

pub struct Change {
    lines: ChangedLines,
    /// The files and places of the functions that name a changed constant.
    constant_users: Vec<(Arc<str>, Location)>,
    pub(super) since: Option<Since>,
    /// The mutants that the changed tests reach or reached.
    pub(super) reached: HashSet<Id>,
}

pub struct Since {
    pub changeset: Changeset,
    pub tests: Impact,
}

impl Asked {
    pub fn resolve(engine: &Engine, files: &[PathBuf], change: Option<ChangeSource>) -> Result<Self> {
        let root = &engine.workspace.root;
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
        let change = change.map(|source| Change::from(source, engine)).transpose()?;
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

    pub fn names_file(&self, file: &str) -> bool {
        self.files.is_empty() || self.files.iter().any(|place| Path::new(file).starts_with(&place.path))
    }

    pub fn holds_place(&self, file: &str, location: Location) -> bool {
        self.names(file, location) && self.change.as_ref().is_none_or(|it| it.touches(file, location))
    }

    /// As far as is known before the trace, which shows what changed tests reach.
    pub fn may_hold(&self) -> impl Fn(&Mutant) -> bool + Sync {
        let change = self.change.as_ref().filter(|change| !change.touches_tests());
        move |mutant| {
            self.names(&mutant.file, mutant.location)
                && change.is_none_or(|it| it.touches(&mutant.file, mutant.location))
        }
    }

    pub fn holds(&self, mutant: &Mutant) -> bool {
        let touches = |change: &Change| {
            change.touches(&mutant.file, mutant.location) || change.reached.contains(&mutant.id)
        };
        (self.names(&mutant.file, mutant.location) || self.guarded.contains(&mutant.id))
            && self.change.as_ref().is_none_or(touches)
    }
}

impl Engine {
    /// Refuses a pattern that matches nothing in the selected packages, as it is likely misspelt.
    pub fn check_functions(&self, patterns: &[Pattern]) -> Result<()> {
        for pattern in patterns {
            let has_match = |catalog: &Catalog| {
                let matches =
                    |name: &str| admits_function(std::slice::from_ref(pattern), &[], &catalog.file, name);
                catalog.functions.iter().any(|it| matches(&it.name))
                    || catalog.mutants.iter().any(|it| matches(&it.function))
                    || rebuildable(catalog).iter().any(|it| matches(&it.function))
            };
            if !self.list()?.iter().any(has_match) {
                return Err(Error::Usage(format!(
                    "no function matches `{}`; `cargo mutest list` shows their names",
                    pattern.as_str()
                )));
            }
        }
        Ok(())
    }
}

impl Change {
    fn from(source: ChangeSource, engine: &Engine) -> Result<Self> {
        let workspace = &engine.workspace;
        let revision = match source {
            ChangeSource::Since(revision) => revision,
            ChangeSource::Diff(diff) => {
                let lines = lines_in_diff(&diff, &workspace.root, &current_folder()?)?;
                return Ok(Self { lines, constant_users: Vec::new(), since: None, reached: HashSet::new() });
            }
        };
        let changeset = Changeset::since(revision, workspace)?;
        let versions = Versions::new(&workspace.index, &changeset.files);
        let tests = versions.impact_on_tests();
        if !tests.inputs.is_empty() {
            workspace.frontend.tell(Note::InputsNotFollowed(tests.inputs.clone()));
        }
        Ok(Self {
            lines: ChangedLines::of(&changeset.files),
            constant_users: versions.users_of_changed_constants(),
            since: Some(Since { changeset, tests }),
            reached: HashSet::new(),
        })
    }

    pub fn touches_tests(&self) -> bool {
        self.since.as_ref().is_some_and(|since| since.tests.touches_tests())
    }

    fn touches(&self, file: &str, place: Location) -> bool {
        let holds = |(path, function): &(Arc<str>, Location)| {
            **path == *file && function.spans_line(place.start.line)
        };
        self.lines.touch_place(file, place) || self.constant_users.iter().any(holds)
    }
}

/// A path may start at the current folder or, as the paths in reports do, at the workspace root.
fn from_root(file: &Path, root: &Path) -> Result<PathBuf> {
    let real_root = root.canonicalize().context(format_args!("find {}", root.display()))?;
    let candidates: Vec<_> =
        [file.into(), root.join(file)].into_iter().filter_map(|it: PathBuf| real(&it)).collect();
    if let Some(inside) = candidates.iter().find_map(|path| path.strip_prefix(&real_root).ok()) {
        return Ok(inside.into());
    }
    if candidates.is_empty() {
        return Err(Error::NoSuchFile(file.into()));
    }
    Err(Error::Usage(format!("`{}` is outside the workspace {}", file.display(), root.display())))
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
