//! Has dependencies compiled once. Before a build of ours, its folder takes over what cargo has compiled
//! in the user's own, or in another of ours. Cargo still decides what is fresh.

use super::{BUILD, SEARCH, Workspace, lock::wait_for};
use crate::{
    error::{Context, Result},
    output,
    process::{self, DirtyBuild, Protection},
    reading,
};
use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// Cargo has a folder here for each unit that it has compiled, named `PACKAGE-HASH`.
const UNITS: &str = ".fingerprint";

impl Workspace {
    /// `build` is a target directory of ours.
    pub fn share_dependencies(&self, build: &Path) -> Result<()> {
        let triples = self.toolchain.targets(&self.selection);
        let profiles = triples
            .iter()
            .map(String::as_str)
            .chain([""])
            .map(|triple| Path::new(triple).join(self.selection.profile_folder()));
        for profile in profiles {
            for donor in self.build_folders().iter().filter(|&it| it != build && !DirtyBuild::is_marked(it)) {
                self.take_over(&donor.join(&profile), &build.join(&profile))?;
            }
        }
        Ok(())
    }

    /// The user's comes first.
    fn build_folders(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.users_build.clone()];
        // The target directory of an earlier revision lies inside the user's.
        let base = self.target_directory.parent().filter(|folder| folder.ends_with("mutest-base"));
        let top = base.and_then(Path::parent).unwrap_or(&self.target_directory);
        for ours in names_in(top).iter().filter(|name| name.starts_with("mutest")) {
            let ours = top.join(ours);
            for build in [ours.join("build"), ours.join("target").join(BUILD)] {
                folders.extend([build.join("cargo"), build.join(SEARCH).join("cargo")]);
            }
            folders.push(ours.join("target"));
        }
        folders
    }

    fn take_over(&self, from: &Path, to: &Path) -> Result<()> {
        let present = self.units(to);
        if self.units(from).keys().all(|unit| present.contains_key(unit)) {
            return Ok(());
        }
        let Ok(lock) = File::open(from.join(".cargo-lock")) else { return Ok(()) };
        wait_for(|| lock.try_lock_shared(), from, &self.frontend)?;
        let offered = self.units(from);
        // A crate links only with the very compilations of others that it was compiled against.
        if offered.iter().any(|(unit, compiled)| present.get(unit).is_some_and(|other| other != compiled)) {
            return Ok(());
        }
        let units = Vec::from_iter(offered.into_keys().filter(|unit| !present.contains_key(unit)));
        output::log(format_args!("to take {} compiled units from {}", units.len(), from.display()));
        copy_units(&units, from, to).context(format_args!("take the dependencies from {}", from.display()))
    }

    /// Those of other packages than the members, each with the time of its compilation.
    fn units(&self, profile: &Path) -> BTreeMap<String, SystemTime> {
        let is_member = |name: &str| self.members.iter().any(|member| member.name == name);
        let unit = |name: String| {
            let stamp = profile.join(UNITS).join(&name).join("invoked.timestamp");
            // The run of a build script is stamped beside its output.
            let stamp = fs::metadata(stamp)
                .or_else(|_| fs::metadata(profile.join("build").join(&name).join("invoked.timestamp")));
            let compiled = stamp.and_then(|it| it.modified()).ok()?;
            (!is_member(name.rsplit_once('-')?.0)).then_some((name, compiled))
        };
        names_in(&profile.join(UNITS)).into_iter().filter_map(unit).collect()
    }
}

fn copy_units(units: &[String], from: &Path, to: &Path) -> io::Result<()> {
    let hashes: HashSet<_> = units.iter().filter_map(|unit| unit.rsplit('-').next()).collect();
    let is_wanted = |file: &&String| {
        file.split('.').next().and_then(|it| it.rsplit('-').next()).is_some_and(|it| hashes.contains(it))
    };
    fs::create_dir_all(to.join("deps"))?;
    for file in names_in(&from.join("deps")).iter().filter(is_wanted) {
        copy(&from.join("deps").join(file), &to.join("deps").join(file))?;
    }
    // Its fingerprint comes last, so that cargo compiles a unit that was copied only in part.
    for folder in ["build", UNITS] {
        fs::create_dir_all(to.join(folder))?;
        for unit in units.iter().filter(|unit| from.join(folder).join(unit).exists()) {
            copy(&from.join(folder).join(unit), &to.join(folder).join(unit))?;
        }
    }
    Ok(())
}

/// Keeps the times of files, by which cargo tells what is fresh.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    process::remove(to)?;
    let found = from.symlink_metadata()?;
    if found.is_symlink() {
        return mutest_core::system::link(&fs::read_link(from)?, to);
    }
    if found.is_dir() {
        fs::create_dir(to)?;
        return fs::read_dir(from)?
            .flatten()
            .try_for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
    }
    // The compiler replaces these and never writes into them, and the watch undoes the link before a test does.
    let is_library = from.extension().is_some_and(|it| it == "rlib" || it == "rmeta");
    if is_library && Protection::of_system().watch && fs::hard_link(from, to).is_ok() {
        return Ok(());
    }
    fs::copy(from, to)?;
    process::set_modified(to, found.modified()?)
}

fn names_in(folder: &Path) -> Vec<String> {
    reading::entries(folder).flat_map(|it| it.file_name().into_string()).collect()
}
