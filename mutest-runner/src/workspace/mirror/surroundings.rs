//! What the copy holds of the project around the workspace, in place of links.
//!
//! A build script may write there, as cbindgen does with `../include/app.h`. In the copy it reads other
//! sources than the user's, so what it writes must stay in the copy.

use super::{LARGE, is_build_output};
use crate::process::is_bulky;
use std::{
    collections::HashSet,
    ffi::OsString,
    path::{Path, PathBuf},
};

#[derive(Default)]
pub struct Surroundings {
    /// The workspace's repository, or the folder above the workspace if that holds more.
    project: PathBuf,
    /// All that could be a part of a path in a build script.
    names: HashSet<OsString>,
}

impl Surroundings {
    pub fn named_in(scripts: &[String], root: &Path) -> Self {
        let repository = root.ancestors().find(|folder| folder.join(".git").exists());
        let project = repository.filter(|&folder| folder != root).or(root.parent()).unwrap_or(root);
        let names = scripts.iter().flat_map(|text| text.split(['"', '/', '\\']));
        Self { project: project.into(), names: names.map(OsString::from).collect() }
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
