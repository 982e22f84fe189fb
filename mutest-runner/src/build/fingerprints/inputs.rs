//! What a build was made from and with, besides the items of its code.

use super::files::{self, Read};
use crate::{
    build::{
        invoke::{Invocation, Output},
        switch,
    },
    campaign::combined,
    process::Protection,
    settings::Settings,
};
use mutest_core::{mutant::Digest, paths};
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs,
    path::{Path, PathBuf},
};

/// The compiler, cargo, the standard library and test libraries read these without the code naming them.
const READ_BY_TOOLS: &str = "RUSTFLAGS RUSTDOCFLAGS RUST_MIN_STACK RUST_LOG CARGO_ENCODED_ CARGO_PROFILE_ CARGO_BUILD_ CARGO_TARGET_ \
     PROPTEST_ QUICKCHECK_ INSTA_ TZ LANG LC_ CFLAGS CXXFLAGS";
/// A shell, a terminal or a CI system gives these another value in each run.
const VOLATILE: &str = "PWD OLDPWD SHLVL TERM SSH_ XDG_SESSION_ TMUX WINDOWID GITHUB_ RUNNER_ ACTIONS_ CI_ \
    INVOCATION_ID JOURNAL_STREAM HOSTNAME MUTEST_";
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
        for path in files::under(folders.iter())?.union(&read_files) {
            let name = paths::relative(path, &self.mirror);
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
        inputs.extend(variables(&quoted, index.graph().computes_variable_names()));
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

/// Most variables, such as the number of a CI job, differ in every run and are read by no test.
/// Those that cargo adds follow from the manifests and its configuration.
pub(super) fn variables(quoted: &HashSet<&str>, computes_names: bool) -> Vec<(String, Digest)> {
    let (mut named, mut others) = (Vec::new(), BTreeSet::new());
    // A shell sets `_` to the program that it starts, and much code quotes that character.
    for (name, value) in std::env::vars_os().filter(|(name, _)| name != "_") {
        let name = name.to_string_lossy();
        let digest = Digest::of([name.as_bytes(), value.as_encoded_bytes()]);
        if is_quoted(&name, quoted) || starts_with_any(&name, READ_BY_TOOLS) {
            named.push((format!("the variable {name}"), digest));
        } else if !starts_with_any(&name, VOLATILE) {
            others.insert(digest);
        }
    }
    if computes_names {
        named.push(("the environment, as the code computes names of variables".into(), combined(others)));
    }
    named
}

fn starts_with_any(name: &str, starts: &str) -> bool {
    starts.split(' ').any(|start| name.starts_with(start))
}

/// Libraries for settings take the first words of their variables' names as a prefix.
fn is_quoted(variable: &str, quoted: &HashSet<&str>) -> bool {
    let starts = variable.match_indices('_').filter(|(at, _)| *at > 0).map(|(at, _)| &variable[..=at]);
    let first_word = variable.split('_').next().filter(|word| word.len() > 1);
    starts.chain(first_word).chain([variable]).any(|part| quoted.contains(part))
}
