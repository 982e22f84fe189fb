//! What a build was made from and with, besides the items of its code.

use super::{
    files::{self, Read},
    variables::{Readers, starts_with_any},
};
use crate::{
    build::{
        additions,
        invoke::{Invocation, Output},
        switch,
    },
    process::Protection,
    settings::Settings,
};
use mutest_core::{mutant::Digest, paths};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

/// Cargo sets these from the manifests, which count by themselves, and we set the last.
const SET_FOR_CRATES: &str =
    "CARGO_PKG_ CARGO_MANIFEST_ CARGO_BIN_ CARGO_CRATE_NAME CARGO_TARGET_TMPDIR __MUTEST_";

pub struct BuildInputs<'a> {
    pub(super) cargo: Invocation<'a>,
    output: &'a Output,
    mirror: PathBuf,
}

impl<'a> BuildInputs<'a> {
    pub fn of(cargo: Invocation<'a>, output: &'a Output) -> Self {
        Self { cargo, output, mirror: paths::normalize(cargo.mirror) }
    }

    /// By a name that a user knows each by. `None` if there are too many files.
    /// It reads the mirror, which holds what was built even if the user has edited on.
    pub(super) fn digests(&self, is_instrumented: impl Fn(&str) -> bool) -> Option<BTreeMap<String, Digest>> {
        let mut inputs = BTreeMap::from_iter(self.facts().map(|(name, digest)| (name.to_owned(), digest)));
        let (mut folders, mut read_files, mut compiled_in) =
            (BTreeSet::from([self.mirror.clone()]), BTreeSet::new(), BTreeSet::new());
        let switch_folder = paths::normalize(&self.cargo.workspace.build_directory().join(switch::FOLDER));
        // A checksum stands for the other packages.
        for artifact in self.output.artifacts.iter().filter(|it| it.package_id.repr.starts_with("path+")) {
            let folder = paths::normalize(paths::folder_of(artifact.manifest_path.as_ref()));
            if !folder.starts_with(&self.mirror) {
                folders.insert(folder);
            }
            let read = Read::for_crate(artifact, &self.mirror);
            read_files.extend(read.files.into_iter().filter(|file| !file.starts_with(&switch_folder)));
            compiled_in.extend(read.variables.into_iter().filter(|it| !starts_with_any(it, SET_FOR_CRATES)));
        }
        for variable in compiled_in {
            let name = variable.split('=').next().unwrap_or_default();
            let fact = inputs.entry(format!("the variable {name} of the build")).or_default();
            *fact = Digest::of([fact.to_string(), self.portable(&variable)]);
        }
        let index = &self.cargo.workspace.index;
        let (modules, quoted) = (index.texts(), index.graph().quoted());
        let (present, mut readers) = (files::under(folders.iter())?, Readers::in_graph(index.graph()));
        for path in present.union(&read_files) {
            let name = paths::relative(path, &self.mirror);
            if read_files.contains(path) && !modules.contains_key(&name) && !name.contains(additions::PREFIX)
            {
                readers.add_code(path);
            }
            let is_as_indexed =
                |text: &&str| is_instrumented(&name) || fs::read_to_string(path).is_ok_and(|it| it == *text);
            let is_data_too = path.file_name().is_some_and(|it| quoted.contains(&*it.to_string_lossy()));
            if is_data_too || !modules.get(&name).is_some_and(is_as_indexed) {
                let is_generated = path.starts_with(self.build_output());
                inputs.insert(
                    if is_generated { self.portable(&path.to_string_lossy()) } else { name },
                    files::digest(path),
                );
            }
        }
        readers.add_scripts(&present, &self.mirror);
        inputs.extend(readers.variables());
        Some(inputs)
    }

    fn build_output(&self) -> PathBuf {
        self.cargo.workspace.build_directory().join("cargo")
    }

    /// Without the paths that differ between two checkouts.
    fn portable(&self, text: &str) -> String {
        let workspace = self.cargo.workspace;
        let without = |text: String, folder: &Path| text.replace(&*folder.to_string_lossy(), "");
        [&self.mirror, &self.build_output(), &workspace.root]
            .into_iter()
            .fold(text.into(), |text, it| without(text, it))
    }

    fn facts(&self) -> impl Iterator<Item = (&'static str, Digest)> {
        let Invocation { workspace, settings, bench_only, .. } = self.cargo;
        // The files of a package that has a path count by themselves.
        let package = |id: &cargo_metadata::PackageId| match id.repr.strip_prefix("path+") {
            Some(place) => place.rsplit(['#', '@']).next().unwrap_or_default().to_owned(),
            None => id.repr.clone(),
        };
        let packages = self
            .output
            .artifacts
            .iter()
            .map(|it| format!("{} {} {:?}", package(&it.package_id), it.target.name, it.features));
        let scripts = self.output.scripts.iter().map(|it| {
            self.portable(&format!(
                "{} {:?} {:?} {:?}",
                package(&it.package_id),
                it.cfgs,
                it.env,
                it.linked_libs
            ))
        });
        let settings = format!("{:?} {:?}", deciding(settings), Protection::under(settings));
        [
            ("the dependencies or their features", Digest::of(BTreeSet::from_iter(packages))),
            ("what only benchmarks need", Digest::of(&bench_only.packages)),
            ("what build scripts print", Digest::of(BTreeSet::from_iter(scripts))),
            ("cargo's flags", Digest::of(workspace.selection.cargo_arguments())),
            ("the test arguments", Digest::of(&workspace.selection.test_arguments)),
            ("the toolchain", Digest::of([&workspace.toolchain.description])),
            ("cargo's configuration", workspace.toolchain.configuration.digest()),
            ("the settings", Digest::of([self.portable(&settings)])),
        ]
        .into_iter()
    }
}

/// A setting counts unless it is known only to choose mutants and tests, or to act on verdicts.
fn deciding(settings: &Settings) -> Settings {
    let unset = Settings::default();
    Settings {
        break_at: unset.break_at,
        out: unset.out,
        format: unset.format,
        peer_patterns: unset.peer_patterns,
        jobs: unset.jobs,
        slots: unset.slots,
        operators: unset.operators,
        exclude: unset.exclude,
        function: unset.function,
        exclude_function: unset.exclude_function,
        rebuild: unset.rebuild,
        exclude_tests: unset.exclude_tests,
        doctests: unset.doctests,
        incremental: unset.incremental,
        time: unset.time,
        ..settings.clone()
    }
}
