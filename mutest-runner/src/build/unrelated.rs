//! The members whose tests a build has no use for, and which are therefore compiled from an empty file.
//!
//! Cargo still gets the whole selection, so features stay as they are and no dependency is compiled again.

use crate::{
    index::Crate,
    workspace::{Workspace, nextest::Nextest},
};
use cargo_metadata::DependencyKind;
use serde::Deserialize;
use std::{
    collections::{BTreeSet, HashSet},
    fs,
    path::Path,
};

/// Each by its name.
#[derive(Default)]
pub struct Unrelated {
    pub untested: BTreeSet<String>,
    /// Those among them that nothing else needs.
    pub unused: BTreeSet<String>,
}

/// The tests that a build is for.
pub enum Needed<'a> {
    /// All that can reach these files.
    Reaching(HashSet<&'a str>),
    /// Only those in these files.
    Within(HashSet<&'a str>),
}

/// A package's name, and that of one which it depends on.
type Link<'a> = (&'a str, &'a str);

#[derive(Deserialize)]
struct LockFile {
    package: Vec<LockedPackage>,
}

#[derive(Deserialize)]
struct LockedPackage {
    name: String,
    /// Each starts with a name.
    #[serde(default)]
    dependencies: Vec<String>,
}

impl Unrelated {
    /// In doubt, no member is.
    pub fn to(needed: &Needed, workspace: &Workspace) -> Self {
        Self::find(needed, workspace).unwrap_or_default()
    }

    fn find(needed: &Needed, workspace: &Workspace) -> Option<Self> {
        let Workspace { members, index, root, .. } = workspace;
        // A setup script may start any program for any test.
        if members.len() == 1 || Nextest::load(workspace).ok()?.is_some_and(|it| !it.scripts.is_empty()) {
            return None;
        }
        // Only the lock file shows a way from one member to another through a package that is none.
        let lock: LockFile = toml::from_str(&fs::read_to_string(root.join("Cargo.lock")).ok()?).ok()?;
        let mut links = Vec::new();
        for LockedPackage { name, dependencies } in &lock.package {
            links.extend(dependencies.iter().filter_map(|to| Some((&**name, to.split(' ').next()?))));
        }
        for member in members {
            links.extend(member.dependencies.iter().map(|to| (&**member.name, &*to.name)));
        }

        let programs = Vec::from_iter(index.crates.iter().filter(|krate| is_program(krate)));
        let packages_where = |holds: &dyn Fn(&Crate) -> bool| {
            Vec::from_iter(index.crates.iter().filter(|krate| holds(krate)).map(|krate| &*krate.package))
        };
        let (Needed::Reaching(files) | Needed::Within(files)) = needed;
        let owners = packages_where(&|krate| compiles_any(krate, files));
        let starters = packages_where(&|krate| may_start_any(krate, &programs));
        let reversed = Vec::from_iter(links.iter().map(|&(user, used)| (used, user)));
        let tested = match needed {
            Needed::Reaching(_) => reachable([&owners[..], &starters].concat(), &reversed),
            Needed::Within(_) => owners.iter().copied().collect(),
        };

        let mut wanted = Vec::from_iter(tested.iter().copied());
        if reachable(wanted.clone(), &links).iter().any(|name| starters.contains(name)) {
            wanted.extend(programs.iter().map(|krate| &*krate.package));
        }
        // Every build script runs as it is.
        let dependencies = members.iter().flat_map(|member| &member.dependencies);
        wanted.extend(dependencies.filter(|to| to.kind == DependencyKind::Build).map(|to| &*to.name));
        let members_outside = |names: &HashSet<&str>| {
            members.iter().map(|it| it.name.to_string()).filter(|name| !names.contains(&**name)).collect()
        };
        let unused = members_outside(&reachable(wanted, &links));
        (!owners.is_empty()).then(|| Self { untested: members_outside(&tested), unused })
    }

    pub fn is_empty(&self) -> bool {
        self.untested.is_empty()
    }
}

/// With those that it starts from.
fn reachable<'a>(mut open: Vec<&'a str>, links: &[Link<'a>]) -> HashSet<&'a str> {
    let mut found = HashSet::new();
    while let Some(name) = open.pop() {
        if found.insert(name) {
            open.extend(links.iter().filter(|(from, _)| *from == name).map(|(_, to)| to));
        }
    }
    found
}

/// A test can start or load it without depending on it.
fn is_program(krate: &Crate) -> bool {
    let target = &krate.target;
    target.is_bin() || target.is_example() || target.is_cdylib() || target.is_dylib()
}

fn compiles_any(krate: &Crate, files: &HashSet<&str>) -> bool {
    let names = || files.iter().filter_map(|file| Path::new(file).file_name()?.to_str());
    krate.modules().iter().any(|module| {
        let text = &module.text;
        let may_include = text.contains("include!") || text.contains("#[path");
        files.contains(&*krate.name_of(&module.file))
            || (may_include && names().any(|name| text.contains(&format!("{name}\""))))
    })
}

/// It either starts programs itself, or names one of another package for a library that does.
fn may_start_any(krate: &Crate, programs: &[&Crate]) -> bool {
    let others = programs.iter().filter(|program| program.member != krate.member);
    let mut signs = vec!["Command".to_owned()];
    for name in others.flat_map(|program| [&program.target.name, &program.package]) {
        signs.extend(["\"", "/", "lib"].map(|before| format!("{before}{name}")));
    }
    let has_sign = |text: &str| signs.iter().any(|sign| text.contains(sign));
    !krate.target.is_custom_build() && krate.modules().iter().any(|module| has_sign(&module.text))
}
