//! What a build was made from and with, besides the text of its code.

use super::{Bodies, files::Read, vocabulary::Vocabulary};
use crate::{
    campaign::combined,
    cargo::{Workspace, bench_only::BenchOnly, invoke::Output, sources::folder_of, suite::target_name},
    process::Protection,
    settings::Settings,
};
use cargo_metadata::{DependencyKind, Package, Target};
use mutest_core::{mutant::Digest, paths};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

const VERDICTS: &str = "mutest/verdicts.json";
/// The compiler, cargo, the standard library and test libraries read these without the code naming them.
const READ_BY_TOOLS: &str = "RUSTFLAGS RUSTDOCFLAGS RUST_MIN_STACK RUST_LOG CARGO_ENCODED_ CARGO_PROFILE_ CARGO_BUILD_ CARGO_TARGET_ \
     PROPTEST_ QUICKCHECK_ INSTA_ TZ LANG LC_ CFLAGS CXXFLAGS";
/// A shell, a terminal or a CI system gives these another value in each run.
const VOLATILE: &str = "PWD OLDPWD SHLVL TERM SSH_ XDG_SESSION_ TMUX WINDOWID GITHUB_ RUNNER_ ACTIONS_ CI_ \
    INVOCATION_ID JOURNAL_STREAM HOSTNAME MUTEST_";

#[derive(Default)]
pub struct Surroundings {
    pub(super) mirror: PathBuf,
    pub(super) verdicts: PathBuf,
    pub(super) traces: PathBuf,
    pub(super) bodies: Bodies,
    /// The mirror, and the packages outside it that no checksum stands for.
    pub(super) folders: BTreeSet<PathBuf>,
    /// Each file that the compiler read for those, with the integration tests that hold it, if nothing else does.
    pub(super) compiled: BTreeMap<PathBuf, Option<BTreeSet<String>>>,
    compile_time_folders: Vec<PathBuf>,
    facts: BTreeMap<String, Digest>,
}

impl Surroundings {
    pub(in crate::cargo) fn of(
        workspace: &Workspace,
        mirror: &Path,
        output: &Output,
        bench_only: &BenchOnly,
        bodies: Bodies,
    ) -> Self {
        let mirror = paths::normalize(mirror);
        let in_mirror = |member| paths::normalize(&mirror.join(workspace.name_of(folder_of(member))));
        let mut all = Self {
            verdicts: workspace.target_directory.join(VERDICTS),
            traces: workspace.build_directory().join("traces"),
            bodies,
            folders: [mirror.clone()].into(),
            compile_time_folders: run_by_the_compiler(&workspace.members)
                .into_iter()
                .map(in_mirror)
                .collect(),
            mirror: mirror.clone(),
            ..Self::default()
        };
        let members = workspace.artifacts_of_members(&mirror, output);
        let mut compiled_in = BTreeSet::new();
        for artifact in output.artifacts.iter().filter(|it| it.package_id.repr.starts_with("path+")) {
            let folder = paths::normalize(paths::folder_of(artifact.manifest_path.as_ref()));
            all.folders.extend((!folder.starts_with(&mirror)).then_some(folder));
            let member = members.iter().find(|(_, it)| std::ptr::eq(*it, artifact) && it.target.is_test());
            let read = Read::for_crate(artifact, &mirror);
            for file in read.files {
                let holders = all.compiled.entry(file).or_insert(Some(BTreeSet::new()));
                match (holders.as_mut(), member) {
                    (Some(targets), Some((package, _))) => {
                        _ = targets.insert(target_name(package, &artifact.target))
                    }
                    _ => *holders = None,
                }
            }
            compiled_in.extend(read.variables);
        }
        for variable in compiled_in {
            let name = variable.split('=').next().unwrap_or_default();
            let fact = all.facts.entry(format!("the variable {name} of the build")).or_default();
            *fact = Digest::of([fact.to_string(), variable]);
        }
        let packages = output.artifacts.iter().map(|it| format!("{} {:?}", it.package_id, it.features));
        let scripts = output
            .scripts
            .iter()
            .map(|it| format!("{} {:?} {:?} {:?}", it.package_id, it.cfgs, it.env, it.linked_libs));
        let (selection, toolchain) = (&workspace.selection, &workspace.toolchain);
        // Two builds of one version differ too.
        let size = std::env::current_exe().and_then(std::fs::metadata).map_or(0, |it| it.len());
        let facts = [
            ("the dependencies or their features", Digest::of(BTreeSet::from_iter(packages))),
            ("what only benchmarks need", Digest::of(&bench_only.packages)),
            ("what build scripts print", Digest::of(BTreeSet::from_iter(scripts))),
            ("cargo's flags", Digest::of(selection.cargo_arguments())),
            ("the test arguments", Digest::of(&selection.test_arguments)),
            ("the toolchain", Digest::of([&toolchain.description])),
            ("cargo's configuration", toolchain.configuration.digest()),
            ("mutest's version", Digest::of([env!("CARGO_PKG_VERSION"), &size.to_string()])),
        ];
        all.facts.extend(facts.map(|(name, digest)| (name.into(), digest)));
        all
    }

    pub(super) fn facts(&self, settings: &Settings) -> BTreeMap<String, Digest> {
        // A setting counts unless it is known only to choose mutants and tests, or to act on verdicts.
        let unset = Settings::default();
        let deciding = Settings {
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
        };
        let described = format!("{deciding:?} {:?}", Protection::under(settings));
        self.facts.clone().into_iter().chain([("the settings".into(), Digest::of([described]))]).collect()
    }

    /// Its functions may shape the build, without any test entering them.
    pub(super) fn runs_in_the_compiler(&self, file: &Path) -> bool {
        self.compile_time_folders.iter().any(|folder| file.starts_with(folder))
    }
}

/// Most variables, such as the number of a CI job, differ in every run and are read by no test.
/// Those that cargo adds follow from the manifests and its configuration.
pub(super) fn variables(code: &Vocabulary) -> Vec<(String, Digest)> {
    let starts_with_any = |name: &str, starts: &str| starts.split(' ').any(|start| name.starts_with(start));
    let (mut named, mut others) = (Vec::new(), BTreeSet::new());
    // A shell sets `_` to the program that it starts, and much code quotes that character.
    for (name, value) in std::env::vars_os().filter(|(name, _)| name != "_") {
        let name = name.to_string_lossy();
        let digest = Digest::of([name.as_bytes(), value.as_encoded_bytes()]);
        if code.quotes_variable(&name) || starts_with_any(&name, READ_BY_TOOLS) {
            named.push((format!("the variable {name}"), digest));
        } else if !starts_with_any(&name, VOLATILE) {
            others.insert(digest);
        }
    }
    if code.computes_variable_names {
        named.push(("the environment, as the code computes names of variables".into(), combined(others)));
    }
    named
}

/// The members that a procedural macro or a build script depends on.
fn run_by_the_compiler(members: &[Package]) -> Vec<&Package> {
    let mut found: Vec<&Package> = Vec::new();
    loop {
        let is_needed = |member: &&Package| {
            members.iter().any(|user| {
                let runs = user.targets.iter().any(Target::is_proc_macro) || found.contains(&user);
                let mut uses = user.dependencies.iter().filter(|it| it.name == *member.name);
                uses.any(|it| it.kind == DependencyKind::Build || (runs && it.kind == DependencyKind::Normal))
            })
        };
        match members.iter().filter(|member| !found.contains(member)).find(is_needed) {
            Some(member) => found.push(member),
            None => return found,
        }
    }
}
