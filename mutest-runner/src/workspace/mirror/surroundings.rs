//! What the copy holds of the project around the workspace, in place of links.
//!
//! A build script may write there, as cbindgen does with `../include/app.h`. In the copy it reads other
//! sources than the user's, so what it writes must stay in the copy.

use super::{LARGE, is_build_output};
use crate::process::is_bulky;
use std::{
    cell::RefCell,
    collections::{BTreeSet, HashSet},
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

#[derive(Default)]
pub struct Surroundings {
    /// The workspace's repository, or the folder above the workspace if that holds more.
    project: PathBuf,
    /// All that could be a part of a path in a build script.
    names: HashSet<OsString>,
    scripts: Vec<PathBuf>,
    outdated: RefCell<BTreeSet<PathBuf>>,
}

impl Surroundings {
    /// `scripts` are the members' build scripts. An edit may hold an earlier version of one.
    pub fn of(scripts: Vec<PathBuf>, root: &Path, edits: &[(&Path, Option<&[u8]>)]) -> Self {
        let repository = root.ancestors().find(|folder| folder.join(".git").exists());
        let project = repository.filter(|&folder| folder != root).or(root.parent()).unwrap_or(root);
        let mut texts = Vec::from_iter(scripts.iter().flat_map(fs::read_to_string));
        for (_, bytes) in edits.iter().filter(|(path, _)| scripts.contains(&root.join(path))) {
            texts.extend(bytes.map(|bytes| String::from_utf8_lossy(bytes).into()));
        }
        let names = texts.iter().flat_map(|text| text.split(['"', '/', '\\'])).map(OsString::from).collect();
        Self { project: project.into(), scripts, names, outdated: RefCell::default() }
    }

    /// A script may have written that file of the copy, and cargo would not run it again for the loss.
    pub fn note_reverted(&self, path: &Path) {
        let of_dependency = path.ancestors().map(|folder| folder.join("build.rs")).find(|it| it.is_file());
        self.outdated.borrow_mut().extend(self.scripts.iter().cloned().chain(of_dependency));
    }

    pub fn outdated_scripts(&self) -> BTreeSet<PathBuf> {
        self.outdated.take()
    }

    /// A script may make up the names of its files, so the small ones of a folder that it names are copied too.
    pub fn is_copied(&self, path: &Path) -> bool {
        let is_small_file = || path.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGE);
        self.is_named(path) || path.parent().is_some_and(|folder| self.is_named(folder)) && is_small_file()
    }

    fn is_named(&self, path: &Path) -> bool {
        let name = path.strip_prefix(&self.project).ok().and_then(Path::file_name);
        name.is_some_and(|name| self.names.contains(name) && !is_bulky(name)) && !is_build_output(path)
    }
}
